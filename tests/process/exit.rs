//! Exits while a driver is at work.

use std::{
    cell::RefCell,
    process::{Output, exit},
    sync::mpsc,
    thread,
    time::Duration,
};

use safecl::{Buffer, Capabilities, Device, DeviceKind, Queue};

use crate::{Case, SKIPPED, cases, new_kernel, queue};

pub fn cases() -> impl Iterator<Item = Case> {
    let returning = cases![|output| is_clean(output, 0);
        main_returns_with_nothing_left,
        main_returns_with_a_queue_forgotten,
        main_returns_while_a_thread_computes,
        main_returns_while_a_thread_builds,
        main_returns_while_a_thread_makes_contexts,
        threads_end_with_objects_in_their_locals,
    ];
    let exiting = cases![|output| is_clean(output, 3);
        exit_on_the_thread_that_launched,
        exit_on_a_thread_that_never_used_opencl,
        exit_that_makes_another_thread_crash,
        exit_during_an_endless_kernel,
        exit_within_a_native_kernel,
    ];
    returning.into_iter().chain(exiting)
}

/// Both handlers ran once and in order, C's buffered output arrived, and nothing else was said.
pub fn is_clean(output: &Output, status: i32) -> bool {
    output.status.code() == Some(status)
        && output.stdout == b"later handler\nearlier handler\n"
        && output.stderr.is_empty()
}

/// A queue, with one exit handler from before the driver was loaded and one from after.
pub fn queue_between_handlers() -> Queue {
    extern "C" fn earlier() {
        // This gives a driver's threads the time to trip over what has been destroyed.
        thread::sleep(Duration::from_millis(100));
        // SAFETY: it is a C string.
        unsafe { libc::puts(c"earlier handler".as_ptr()) };
    }
    extern "C" fn later() {
        // SAFETY: it is a C string.
        unsafe { libc::puts(c"later handler".as_ptr()) };
    }
    // SAFETY: the handlers may run on any thread.
    unsafe {
        libc::atexit(earlier);
        let queue = queue();
        libc::atexit(later);
        queue
    }
}

fn skip_on_a_gpu(queue: &Queue, reason: &str) {
    let device = queue.device();
    if device.kind() == DeviceKind::Gpu && device.platform().name() != "Oclgrind" {
        eprintln!("{reason}");
        exit(SKIPPED);
    }
}

/// Starts a new kernel, which the driver may still be compiling when this returns.
fn start_kernel(queue: &Queue, body: &str, on_enqueued: impl FnOnce()) {
    let mut x = Buffer::<i32>::zeroed(queue, 2).unwrap();
    // SAFETY: there is one work-item, which uses two elements.
    unsafe { new_kernel(queue, body).launch(queue, 1, (&mut x,)).unwrap() };
    on_enqueued();
    queue.flush().unwrap();
}

/// Returns once `work` has been done once on another thread, which goes on repeating it.
pub fn repeat_on_a_thread(mut work: impl FnMut() + Send + 'static) {
    let (done, first) = mpsc::channel();
    thread::spawn(move || {
        work();
        done.send(()).unwrap();
        loop {
            work();
        }
    });
    first.recv().unwrap();
    thread::sleep(Duration::from_micros(fastrand::u64(..20_000)));
}

fn main_returns_with_nothing_left() {
    start_kernel(&queue_between_handlers(), "", || {});
}

fn main_returns_with_a_queue_forgotten() {
    let work = || start_kernel(Box::leak(Box::new(queue_between_handlers())), "", || {});
    thread::spawn(work).join().unwrap();
}

fn main_returns_while_a_thread_computes() {
    let queue = queue_between_handlers();
    let (kernel, mut x) = (new_kernel(&queue, ""), Buffer::<i32>::zeroed(&queue, 2).unwrap());
    repeat_on_a_thread(move || {
        // SAFETY: there is one work-item, which uses two elements.
        unsafe { kernel.launch(&queue, 1, (&mut x,)).unwrap() };
        x.to_vec(&queue).unwrap();
    });
}

fn main_returns_while_a_thread_builds() {
    let queue = queue_between_handlers();
    repeat_on_a_thread(move || drop(new_kernel(&queue, "")));
}

fn main_returns_while_a_thread_makes_contexts() {
    drop(queue_between_handlers());
    repeat_on_a_thread(|| drop(queue()));
}

/// These locals are made before the driver's own, and so are destroyed after them.
fn threads_end_with_objects_in_their_locals() {
    struct Kept(Queue, Buffer<u32>);
    impl Drop for Kept {
        fn drop(&mut self) {
            assert_eq!(self.1.to_vec(&self.0).unwrap(), [7; 100]);
            assert_eq!(&Device::best().unwrap(), self.0.device());
        }
    }
    thread_local!(static KEPT: RefCell<Option<Kept>> = const { RefCell::new(None) });

    drop(queue_between_handlers());
    let keep = || {
        KEPT.with_borrow_mut(|kept| {
            let queue = queue();
            *kept = Some(Kept(queue.clone(), Buffer::filled(&queue, 100, 7).unwrap()));
        })
    };
    (0..4).for_each(|_| thread::spawn(keep).join().unwrap());
    keep();
}

fn exit_on_the_thread_that_launched() {
    let work = || {
        let queue = queue_between_handlers();
        start_kernel(&queue, "", || {});
        exit(3)
    };
    thread::spawn(work).join().unwrap()
}

fn exit_on_a_thread_that_never_used_opencl() {
    let queue = queue_between_handlers();
    start_kernel(&queue, "", || {});
    queue.finish().unwrap();
    start_kernel(&queue, "", || {});
    thread::spawn(|| exit(3)).join().unwrap()
}

/// As a compiler can in its first build, if the exit is on a thread that has never used OpenCL.
fn exit_that_makes_another_thread_crash() {
    extern "C" fn crash_another_thread() {
        // SAFETY: this stands in for the compiler's crash.
        thread::spawn(|| unsafe { libc::abort() });
    }
    let queue = queue_between_handlers();
    skip_on_a_gpu(&queue, "a GPU's driver may be left to the ordinary exit");
    // SAFETY: the handler may run on any thread.
    unsafe { libc::atexit(crash_another_thread) };
    // This puts the crate's handler in front, as a build does when it ends.
    Device::best().unwrap();
    thread::spawn(|| exit(3)).join().unwrap()
}

fn exit_during_an_endless_kernel() {
    let (queue, (enqueued, launch)) = (queue_between_handlers(), mpsc::channel());
    skip_on_a_gpu(&queue, "an endless kernel would block the GPU for other programs");
    // Oclgrind runs the kernel within the flush.
    thread::spawn(move || start_kernel(&queue, "while (!x[0]);", || enqueued.send(()).unwrap()));
    launch.recv().unwrap();
    thread::sleep(Duration::from_millis(300));
    exit(3)
}

fn exit_within_a_native_kernel() {
    let queue = queue_between_handlers();
    if !queue.device().capabilities().contains(Capabilities::EXEC_NATIVE_KERNEL) {
        exit(3);
    }
    queue.run_native((), |()| -> () { exit(3) }).unwrap().wait().unwrap();
}
