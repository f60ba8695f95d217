//! Images, shared memory and the other objects beyond buffers.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use super::{Fake, device, fail_each_call, queue, skip};
use crate::{
    Addressing, Buffer, Capabilities, Context, Coordinates, Dim2, Error, Filter, Image1d, Image2d,
    Pipe, Pixel, Queue, QueuePool, Result, Sampler, Svm, UserEvent,
    error::Status,
    ffi::sys,
    pixel::{Rgba, Unorm16},
};

/// Clean-up in a drop has nobody to tell, and a flush or a poll is made again by the wait.
const OPTIONAL: [&str; 5] =
    ["clFinish", "clFlush", "clGetEventInfo", "clEnqueueUnmapMemObject", "clEnqueueSVMUnmap"];

fn has(needed: Capabilities) -> bool {
    let has = device(&Fake::start()).unwrap().capabilities().contains(needed);
    if !has {
        skip(format_args!("the device lacks {needed}"));
    }
    has
}

fn fail_each_call_on_a_queue(also_optional: &[&str], scenario: impl Fn(&Queue) -> Result<()>) {
    let optional = [&OPTIONAL, also_optional].concat();
    fail_each_call(&optional, |device| {
        let queue = Queue::new(&Context::new(device)?)?;
        scenario(&queue).and_then(|()| queue.finish())
    });
}

#[test]
fn every_failed_call_on_images_is_an_error_and_leaks_nothing() {
    let by_marker = ["clEnqueueMarkerWithWaitList", "clWaitForEvents"];
    fail_each_call_on_a_queue(&by_marker, |queue| {
        Sampler::new(queue.context(), Coordinates::Pixels, Addressing::Clamp, Filter::Linear)?;
        let mut image = Image2d::<Rgba<Unorm16>>::filled(queue, [2, 1], [1; 4])?;
        image.map_host(queue)?.rows_mut().for_each(|row| row[1] = [2; 4]);
        let mut row = Image1d::zeroed(queue, 2)?;
        row.copy_rect_from(queue, 0, &image, [0, 0], 2)?;
        assert_eq!(row.start_read(queue, vec![[0; 4]; 2])?.wait()?, [[1; 4], [2; 4]]);
        Ok(())
    });
}

#[test]
fn every_failed_call_on_shared_memory_is_an_error_and_leaks_nothing() {
    if !has(Capabilities::SVM) {
        return;
    }
    // A failed allocation is tried again. A second queue makes the drop wait for single commands,
    // so that a failed `clFinish` does not force it to leak.
    fail_each_call_on_a_queue(&["clSVMAlloc"], |queue| {
        let other = Queue::new(queue.context())?;
        let mut shared = Svm::filled(queue, 2, 1u32)?;
        shared.map_host(&other)?[1] = 2;
        assert_eq!(shared.to_vec(queue)?, [1, 2]);
        Ok(())
    });
}

#[test]
fn every_failed_call_on_the_other_objects_is_an_error_and_leaks_nothing() {
    let by_marker = ["clEnqueueMarkerWithWaitList", "clWaitForEvents"];
    fail_each_call_on_a_queue(&by_marker, |queue| {
        let (device, mut buffer) = (queue.device(), Buffer::<u8>::zeroed(queue, 1)?);
        if device.capabilities().contains(Capabilities::EXEC_NATIVE_KERNEL) {
            assert_eq!(queue.run_native((&mut buffer,), |(bytes,)| bytes.len())?.wait()?, 1);
        }
        if device.capabilities().contains(Capabilities::PIPES) {
            Pipe::<u8>::new(queue.context(), 1)?;
        }
        if device.capabilities().contains(Capabilities::SUB_DEVICES) {
            device.split_by_counts(&[1, 1])?;
        }
        // SAFETY: the event is ended at once.
        unsafe { UserEvent::new(queue.context()) }?.complete()?;
        queue.migrate((&buffer,))
    });
}

#[test]
fn shared_memory_that_may_be_in_use_is_leaked_and_not_freed() {
    if !has(Capabilities::SVM) {
        return;
    }
    let fake = Fake::start();
    let queue = queue(&fake);
    let shared = Svm::<u8>::zeroed(&queue, 1).unwrap();
    fake.script(|call| (call.name == "clFinish").then_some(Status::OUT_OF_HOST_MEMORY.code()));
    drop(shared);
    assert!(queue.context().is_poisoned());
    fake.script(|_| None);
    drop(queue);
    assert_eq!(fake.live_objects(), 1);
}

#[test]
fn an_unknown_channel_order_is_listed_and_named_by_its_number() {
    let fake = Fake::start();
    let queue = queue(&fake);
    let image = Image2d::<Rgba<f32>>::zeroed(&queue, [1, 1]).unwrap();
    let formats = [[268_435_462, sys::CL_FLOAT], [sys::CL_RGBA, sys::CL_FLOAT]];
    fake.script(move |call| match call.name {
        "clGetSupportedImageFormats" => call.answer_list(&formats),
        _ if call.asks("clGetImageInfo", sys::CL_IMAGE_FORMAT) => {
            call.answer(bytemuck::bytes_of(&formats[0]))
        }
        _ => None,
    });
    queue.context().trim();
    let listed = queue.context().image_formats::<Dim2>().unwrap();
    assert_eq!((listed[0].order.code(), listed[1]), (268_435_462, Rgba::<f32>::FORMAT));

    // SAFETY: the image is alive, and is refused.
    let adopted = unsafe { Image2d::<Rgba<f32>>::from_raw(queue.context(), image.as_raw()) };
    assert!(adopted.unwrap_err().to_string().contains("unknown (268435462) / CL_FLOAT"));
    let unlisted = Image2d::<Rgba<u8>>::zeroed(&queue, [1, 1]).unwrap_err();
    assert!(unlisted.to_string().contains("needs the image format CL_RGBA / CL_UNSIGNED_INT8"));
}

#[test]
fn a_device_without_images_or_native_kernels_gets_no_such_call() {
    let fake = Fake::start();
    fake.script(|call| {
        assert!(!["Image", "Sampler", "Native"].iter().any(|word| call.name.contains(word)));
        if call.asks("clGetDeviceInfo", sys::CL_DEVICE_EXECUTION_CAPABILITIES) {
            return call.answer(&1u64.to_ne_bytes());
        }
        call.asks("clGetDeviceInfo", sys::CL_DEVICE_IMAGE_SUPPORT).then(|| call.answer(&[0; 4]))?
    });
    let queue = queue(&fake);
    for error in [
        Image2d::<Rgba<u8>>::zeroed(&queue, [1, 1]).err(),
        Sampler::new(queue.context(), Coordinates::Pixels, Addressing::None, Filter::Nearest).err(),
        queue.run_native((), |()| {}).err(),
    ] {
        assert!(matches!(error, Some(Error::Unsupported(_))), "{error:?}");
    }
}

#[test]
fn an_image_that_does_not_fit_empties_the_pool_and_tries_again() {
    let fake = Fake::start();
    let queue = queue(&fake);
    drop(Buffer::<u8>::zeroed(&queue, 1024).unwrap());
    let full = Arc::new(AtomicBool::new(true));
    fake.script(move |call| {
        (call.name == "clCreateImage" && full.swap(false, SeqCst))
            .then_some(Status::MEM_OBJECT_ALLOCATION_FAILURE.code())
    });
    let _image = Image2d::<Rgba<u8>>::zeroed(&queue, [2, 2]).unwrap();
    let stats = queue.context().pool_stats();
    assert_eq!((stats.held_bytes, stats.used_bytes), (0, 16));
}

#[test]
fn a_pool_goes_on_without_devices_whose_driver_refuses_calls() {
    let fake = Fake::start();
    let (device, first) = (device(&fake).unwrap(), AtomicBool::new(true));
    let gone = Status::DEVICE_NOT_AVAILABLE.code();
    fake.script(move |call| {
        (call.name == "clCreateContext" && first.swap(false, SeqCst)).then_some(gone)
    });
    let pool = QueuePool::new(&vec![device; 3]).unwrap();
    let broken = pool.queues()[0].as_raw().addr();
    fake.script(move |call| {
        (call.name.starts_with("clEnqueue")
            && call.name.ends_with("Buffer")
            && call.args[0] == broken)
            .then_some(gone)
    });

    let both_have_one = std::sync::Barrier::new(2);
    let outcome = pool.map(
        0..20,
        |_| Ok(()),
        |queue, (), job| {
            if job < 2 {
                both_have_one.wait();
            }
            Buffer::filled(queue, 1, job)?.to_vec(queue)
        },
    );
    assert_eq!(outcome.failures.len(), 2);
    assert_eq!(outcome.results.iter().flatten().count(), 19);
}

#[test]
fn a_pool_retires_a_device_that_refuses_to_start_a_transfer() {
    let fake = Fake::start();
    let pool = QueuePool::new(&[device(&fake).unwrap()]).unwrap();
    let gone = Status::DEVICE_NOT_AVAILABLE.code();
    fake.script(move |call| (call.name == "clEnqueueWriteBuffer").then_some(gone));
    let outcome = pool.map(
        0..3,
        |queue| Buffer::<u32>::zeroed(queue, 1),
        |queue, buffer, job| buffer.start_write(queue, vec![job])?.wait(),
    );
    assert_eq!(outcome.failures.len(), 1);
}

#[test]
fn a_format_counts_only_if_every_device_has_it() {
    if !has(Capabilities::SUB_DEVICES | Capabilities::IMAGES) {
        return;
    }
    let fake = Fake::start();
    let whole = device(&fake).unwrap();
    fake.script(|call| {
        call.asks("clGetDeviceInfo", sys::CL_DEVICE_NAME).then(|| call.answer(b"another"))?
    });
    let part = whole.split_by_counts(&[1]).unwrap().remove(0);
    if !part.capabilities().contains(Capabilities::IMAGES) {
        return skip("sub-devices have no images");
    }
    let context = Context::with_devices(&[whole, part]).unwrap();
    let formats = [[sys::CL_RGBA, sys::CL_FLOAT], [sys::CL_RGBA, sys::CL_UNORM_INT16]];
    let contexts_made = std::sync::atomic::AtomicUsize::new(0);
    fake.script(move |call| {
        let made = contexts_made.fetch_add((call.name == "clCreateContext").into(), SeqCst);
        let listed = if made == 2 { &formats[..1] } else { &formats };
        (call.name == "clGetSupportedImageFormats").then(|| call.answer_list(listed))?
    });
    assert_eq!(context.image_formats::<Dim2>().unwrap(), [Rgba::<f32>::FORMAT]);
}
