//! Sharing with graphics, which no driver in CI offers. Ordinary memory stands in for the shared
//! memory, and markers for the commands.

use std::{
    ptr::without_provenance_mut,
    sync::{Arc, Mutex},
};

use super::support::{device, skip};
use crate::{
    Buffer, Capabilities, Context, Error, Image2d, Queue,
    ffi::{
        fake::{Call, Fake},
        sys,
    },
    interop::{GlContext, Shared},
    pixel::Rgba,
};

const EXTENSIONS: &[u8] =
    b"cl_khr_gl_sharing cl_khr_external_memory_opaque_fd cl_khr_external_semaphore_opaque_fd\0";
const SEMAPHORE: usize = 0x5E;
const ACQUIRE_GL: &str = "clEnqueueAcquireGLObjects";
const RELEASE_GL: &str = "clEnqueueReleaseGLObjects";
const FILL: &str = "clEnqueueFillBuffer";

fn gl() -> GlContext {
    GlContext::Egl { display: without_provenance_mut(0xD1), context: without_provenance_mut(0xC0) }
}

fn claim_extensions(call: &Call<'_>) -> Option<i32> {
    call.asks("clGetDeviceInfo", sys::CL_DEVICE_EXTENSIONS).then(|| call.answer(EXTENSIONS))?
}

fn queue(fake: &Fake) -> Queue {
    fake.script(claim_extensions);
    super::support::queue(fake)
}

/// A call, with the arguments that say what is shared.
type Entry = (&'static str, Vec<u64>);

/// The calls that matter here.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<Entry>>>);

impl Log {
    /// From now on, each call that would share memory gives `memory`.
    fn start(fake: &Fake, memory: *mut std::ffi::c_void) -> Self {
        let (log, memory) = (Self::default(), memory as usize);
        let entries = log.0.clone();
        fake.script(move |call| {
            let (details, answer) = match call.name {
                name if name.starts_with("clCreateFromGL") => (
                    call.args[2..].iter().map(|&arg| arg as u64).collect(),
                    call.answer_with(memory),
                ),
                "clCreateBufferWithProperties" | "clCreateImageWithProperties" => {
                    (call.list(1, 6), call.answer_with(memory))
                }
                "clCreateSemaphoreWithPropertiesKHR" => {
                    (call.list(1, 5), call.answer_object(SEMAPHORE))
                }
                "clReleaseSemaphoreKHR" => (Vec::new(), Some(sys::CL_SUCCESS)),
                name if name.ends_with("GLObjects") || name.ends_with("KHR") => {
                    let object = if name.contains("Semaphores") { SEMAPHORE } else { memory };
                    assert_eq!((call.args[1], call.list::<usize>(2, 1)[0]), (1, object));
                    (Vec::new(), call.answer_with_marker())
                }
                FILL => (Vec::new(), None),
                _ => return None,
            };
            entries.lock().unwrap().push((call.name, details));
            answer
        });
        log
    }

    fn take(&self) -> Vec<Entry> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    fn take_names(&self) -> Vec<&'static str> {
        self.take().into_iter().map(|(name, _)| name).collect()
    }
}

#[test]
fn a_context_names_its_opengl_context() {
    let fake = Fake::start();
    let plain = queue(&fake);
    let (device, context) = (plain.device(), plain.context().as_raw() as usize);
    let (id, platform) = (device.as_raw() as usize, device.platform().as_raw() as isize);
    let (gl_context, display) = (sys::CL_GL_CONTEXT_KHR, sys::CL_EGL_DISPLAY_KHR);
    let expected = [sys::CL_CONTEXT_PLATFORM, platform, gl_context, 0xC0, display, 0xD1, 0];
    fake.script(move |call| match call.name {
        "clCreateContext" if call.list::<isize>(0, 7) == expected => call.answer_with(context),
        "clGetGLContextInfoKHR" if call.list::<isize>(0, 7) == expected => {
            call.answer(&id.to_ne_bytes())
        }
        "clCreateContext" | "clGetGLContextInfoKHR" => Some(sys::CL_INVALID_VALUE),
        _ => None,
    });
    // SAFETY: the fake follows neither handle.
    unsafe {
        assert!(gl().runs_on(device).unwrap());
        assert_eq!(Context::sharing_with_gl(device, gl()).unwrap().as_raw() as usize, context);

        let foreign = sys::CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
        fake.script(move |call| (call.name == "clGetGLContextInfoKHR").then_some(foreign));
        assert!(!gl().runs_on(device).unwrap());
    }
    drop(plain);
    assert_eq!(fake.live_objects(), 0);
}

#[test]
fn a_device_without_the_extension_is_refused() {
    let fake = Fake::start();
    fake.script(|call| {
        call.asks("clGetDeviceInfo", sys::CL_DEVICE_EXTENSIONS).then(|| call.answer(b"\0"))?
    });
    let device = device(&fake).unwrap();
    // SAFETY: the handles are refused before they are used.
    let error = unsafe { Context::sharing_with_gl(&device, gl()) }.unwrap_err();
    assert!(
        matches!(error, Error::Unsupported(_)) && error.to_string().contains("cl_khr_gl_sharing")
    );
}

#[test]
fn commands_stand_between_an_acquire_and_a_release() {
    let fake = Fake::start();
    let queue = queue(&fake);
    let stand_in = Buffer::from_slice(&queue, &[1u32; 1024]).unwrap();
    let log = Log::start(&fake, stand_in.as_raw());
    // SAFETY: the stand-in is initialised, and is used only while this is released.
    let mut shared = unsafe { Shared::<Buffer<u32>>::from_gl_buffer(queue.context(), 7) }.unwrap();
    assert_eq!(log.take(), [("clCreateFromGLBuffer", vec![7])]);

    // The release waits for another queue's work too.
    let other = Queue::new(queue.context()).unwrap();
    shared.acquire(&queue).unwrap().fill(&other, 5).unwrap();
    assert_eq!(log.take_names(), [ACQUIRE_GL, FILL, RELEASE_GL]);
    assert_eq!(stand_in.to_vec(&queue).unwrap(), [5; 1024]);

    std::mem::forget(shared.acquire(&queue).unwrap());
    std::mem::forget(shared.acquire(&queue).unwrap());
    drop(shared);
    assert_eq!(log.take_names(), [ACQUIRE_GL, RELEASE_GL]);
    drop((stand_in, queue, other));
    assert_eq!(fake.live_objects(), 0);
}

#[test]
fn textures_and_renderbuffers_are_checked() {
    const GL_TEXTURE_2D: u32 = 0x0DE1;
    let fake = Fake::start();
    let queue = queue(&fake);
    if !queue.device().capabilities().contains(Capabilities::IMAGES) {
        return skip("the device lacks images");
    }
    let stand_in = Image2d::<Rgba<u8>>::filled(&queue, [3, 2], [1, 2, 3, 4]).unwrap();
    queue.finish().unwrap();
    let (log, context) = (Log::start(&fake, stand_in.as_raw()), queue.context());
    // SAFETY: the stand-in is initialised, and is only read.
    unsafe {
        let mut texture =
            Shared::<Image2d<Rgba<u8>>>::from_gl_texture(context, GL_TEXTURE_2D, 2, 9).unwrap();
        assert_eq!(log.take(), [("clCreateFromGLTexture", vec![GL_TEXTURE_2D.into(), 2, 9])]);
        let pixels = texture.acquire(&queue).unwrap().to_vec(&queue).unwrap();
        assert_eq!(pixels, stand_in.to_vec(&queue).unwrap());
        assert_eq!(log.take_names(), [ACQUIRE_GL, RELEASE_GL]);

        let error = Shared::<Image2d<Rgba<f32>>>::from_gl_renderbuffer(context, 4).unwrap_err();
        assert!(error.to_string().contains("has the format"), "{error}");
        assert_eq!(log.take(), [("clCreateFromGLRenderbuffer", vec![4])]);
    }
}

#[cfg(unix)]
mod external {
    use std::{
        io::{ErrorKind, Read},
        os::{
            fd::{AsRawFd, FromRawFd, OwnedFd},
            unix::net::UnixStream,
        },
    };

    use super::*;
    use crate::interop::{ExternalHandle, Semaphore};

    /// A handle, its number, and the other end of its pair, which tells whether it is open.
    fn handle() -> (ExternalHandle, i32, UnixStream) {
        let (end, watcher) = UnixStream::pair().unwrap();
        watcher.set_nonblocking(true).unwrap();
        let number = end.as_raw_fd();
        (ExternalHandle::OpaqueFd(end.into()), number, watcher)
    }

    /// Closes a descriptor that the driver should own by now.
    fn assert_left_open(number: i32, mut watcher: UnixStream) {
        assert_eq!(watcher.read(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
        // SAFETY: it is open, and the fake does not use it.
        drop(unsafe { OwnedFd::from_raw_fd(number) });
    }

    #[test]
    fn semaphores_enclose_the_acquire_and_the_release() {
        let fake = Fake::start();
        let queue = queue(&fake);
        let stand_in = Buffer::from_slice(&queue, &[1u32; 8]).unwrap();
        let (log, context) = (Log::start(&fake, stand_in.as_raw()), queue.context());

        let (memory, number, watcher) = handle();
        // SAFETY: the stand-in is initialised, and is used only while this is released.
        let mut shared =
            unsafe { Shared::<Buffer<u32>>::import_buffer(context, memory, 32, 6) }.unwrap();
        let properties = vec![0x2060, number as u64, 0x2051, queue.device().as_raw() as u64, 0, 0];
        assert_eq!(log.take(), [("clCreateBufferWithProperties", properties)]);
        assert_left_open(number, watcher);

        let (semaphore, number, watcher) = handle();
        // SAFETY: the fake does not use the handle.
        let semaphore = unsafe { Semaphore::import(context, semaphore) }.unwrap();
        assert_eq!(log.take()[0].1, [0x203D, 1, 0x2055, number as u64, 0]);
        assert_left_open(number, watcher);

        let mut acquired = shared.acquire_after(&queue, &semaphore).unwrap();
        acquired.fill(&queue, 5).unwrap();
        acquired.release_and_signal(&semaphore).unwrap();
        let expected = [
            "clEnqueueWaitSemaphoresKHR",
            "clEnqueueAcquireExternalMemObjectsKHR",
            FILL,
            "clEnqueueReleaseExternalMemObjectsKHR",
            "clEnqueueSignalSemaphoresKHR",
        ];
        assert_eq!(log.take_names(), expected);
        assert_eq!(stand_in.to_vec(&queue).unwrap(), [5, 5, 5, 5, 5, 5, 1, 1]);
        drop((shared, semaphore, stand_in, queue));
        assert_eq!(fake.live_objects(), 0);
    }

    #[test]
    fn an_imported_image_has_the_size_that_was_given() {
        let fake = Fake::start();
        let queue = queue(&fake);
        if !queue.device().capabilities().contains(Capabilities::IMAGES) {
            return skip("the device lacks images");
        }
        let stand_in = Image2d::<Rgba<u8>>::zeroed(&queue, [3, 2]).unwrap();
        let log = Log::start(&fake, stand_in.as_raw());
        let (memory, number, watcher) = handle();
        // SAFETY: the stand-in is such an image, and is not used again.
        let imported =
            unsafe { Shared::<Image2d<Rgba<u8>>>::import_image(queue.context(), memory, [3, 2]) };
        assert_eq!(imported.unwrap().acquire(&queue).unwrap().size(), [3, 2]);
        assert_eq!(log.take_names()[0], "clCreateImageWithProperties");
        assert_left_open(number, watcher);
    }

    #[test]
    fn a_refused_handle_is_closed() {
        let fake = Fake::start();
        let queue = queue(&fake);
        let refuse = |call: &Call<'_>| {
            call.name.ends_with("WithProperties").then_some(sys::CL_INVALID_VALUE)
        };
        fake.script(refuse);
        for (len, cause) in [(8, "CL_INVALID_VALUE"), (9, "9 elements"), (0, "0 elements")] {
            let (memory, _, mut watcher) = handle();
            // SAFETY: the import is refused.
            let result =
                unsafe { Shared::<Buffer<u32>>::import_buffer(queue.context(), memory, 32, len) };
            assert!(result.unwrap_err().to_string().contains(cause));
            // A child process of another test may hold a copy for a moment, so this waits.
            watcher.set_nonblocking(false).unwrap();
            watcher.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
            assert_eq!(watcher.read(&mut [0]).unwrap(), 0);
        }
    }
}
