use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    ptr::{null, null_mut},
};

use safecl::{
    Addressing, Buffer, Capabilities, Context, Coordinates, Device, Event, Filter, Image1d,
    Image2d, Kernel, Local, Platform, Queue, Sampler, Svm, pixel::Rgba,
};

use crate::support::{
    Ptr, SLOW_INCREMENT, assert_refused, c_function, in_new_process, is_simulator, kernel, queue,
    queue_with, second_queue, slow_iterations,
};

/// Enqueues a copy of `bytes` bytes as a C library would, and returns its status.
fn c_copy(queue: Ptr, from: Ptr, to: Ptr, bytes: usize) -> i32 {
    type Copy = unsafe extern "system" fn(
        Ptr,
        Ptr,
        Ptr,
        usize,
        usize,
        usize,
        u32,
        *const Ptr,
        *mut Ptr,
    ) -> i32;
    // SAFETY: the tests pass live objects, and the driver checks the size.
    unsafe {
        c_function::<Copy>("clEnqueueCopyBuffer")(
            queue,
            from,
            to,
            0,
            0,
            bytes,
            0,
            null(),
            null_mut(),
        )
    }
}

#[test]
fn adopted_objects_work_after_their_first_owners_are_gone() {
    let first = Queue::builder(queue().context()).profiling(true).build().unwrap();
    let buffer = Buffer::from_slice(&first, &[1u32, 2, 3, 4]).unwrap();
    let image = Image2d::<Rgba<u8>>::filled(&first, [3, 2], [7; 4]).unwrap();
    let sampler =
        Sampler::new(first.context(), Coordinates::Normalized, Addressing::Repeat, Filter::Linear)
            .unwrap();
    let event = first.marker().unwrap();
    first.finish().unwrap();
    // SAFETY: the objects are alive and idle, and their first owners are dropped.
    let (queue, mut buffer, image, sampler, event) = unsafe {
        assert_eq!(
            &Platform::from_raw(first.device().platform().as_raw()).unwrap(),
            first.device().platform()
        );
        assert_eq!(&Device::from_raw(first.device().as_raw()).unwrap(), first.device());
        let context = Context::from_raw(first.context().as_raw()).unwrap();
        let adopted = (
            Queue::from_raw(&context, first.as_raw()).unwrap(),
            Buffer::<u32>::from_raw(&context, buffer.as_raw(), 3).unwrap(),
            Image2d::<Rgba<u8>>::from_raw(&context, image.as_raw()).unwrap(),
            Sampler::from_raw(&context, sampler.as_raw()).unwrap(),
            Event::from_raw(&context, event.as_raw()).unwrap(),
        );
        drop((first, buffer, image, sampler, event));
        adopted
    };
    assert!(queue.is_profiling() && !queue.is_out_of_order());
    assert_eq!(
        (sampler.coordinates(), sampler.addressing(), sampler.filter()),
        (Coordinates::Normalized, Addressing::Repeat, Filter::Linear)
    );
    queue.wait_for(&event).unwrap();
    let increment = kernel(&queue, SLOW_INCREMENT, "slow_increment");
    // SAFETY: each work-item touches its own element.
    unsafe { increment.launch(&queue, 3, (&mut buffer, 0u32)).unwrap() };
    assert_eq!(buffer.to_vec(&queue).unwrap(), [2, 3, 4]);
    assert_eq!((image.size(), image.to_vec(&queue).unwrap()), ([3, 2], vec![[7; 4]; 6]));
    pollster::block_on(event).unwrap();
}

#[test]
fn an_adopted_kernel_forgets_its_old_arguments() {
    let queue = queue();
    let source =
        "kernel void k(global uint* x, local uint* scratch) { *scratch = 5; *x += *scratch; }";
    let first = kernel(&queue, source, "k");
    let mut x = Buffer::<u32>::zeroed(&queue, 1).unwrap();
    let most = Local::<u32>::new(queue.device().local_mem_size() as usize / 6);
    // SAFETY: one work-item touches the first element of each, and the kernels take turns.
    unsafe {
        first.launch(&queue, 1, (&mut x, most)).unwrap();
        assert_refused(
            Kernel::from_raw(
                kernel(&queue, SLOW_INCREMENT, "slow_increment").program(),
                first.as_raw(),
            ),
            &["another program"],
        );
        let adopted = Kernel::from_raw(first.program(), first.as_raw()).unwrap();
        assert_eq!(adopted.as_raw(), first.as_raw());
        drop(first);
        adopted.launch(&queue, 1, (&mut x, most)).unwrap();
    }
    assert_eq!(x.to_vec(&queue).unwrap(), [10]);
}

#[test]
fn adopted_shared_memory_is_used_and_freed() {
    let Some(queue) = queue_with(Capabilities::SVM, |queue| Svm::<u8>::zeroed(queue, 1)) else {
        return;
    };
    let first = std::mem::ManuallyDrop::new(Svm::from_slice(&queue, &[1u32, 2]).unwrap());
    // SAFETY: the memory is idle, and its first owner is never dropped.
    let adopted = unsafe { Svm::<u32>::from_raw(queue.context(), first.as_raw(), 2) }.unwrap();
    assert_eq!(adopted.to_vec(&queue).unwrap(), [1, 2]);
}

#[test]
fn adoption_checks_what_it_can() {
    let (queue, elsewhere) = (queue(), queue());
    let context = queue.context();
    let buffer = Buffer::<u8>::zeroed(&queue, 64).unwrap();
    let image = Image2d::<Rgba<u8>>::zeroed(&queue, [2, 2]).unwrap();
    // SAFETY: each handle is null or a live object of the right C type, and each is refused.
    unsafe {
        assert_refused(Platform::from_raw(null_mut()), &["platform", "null"]);
        assert_refused(Device::from_raw(null_mut()), &["device", "null"]);
        assert_refused(Context::from_raw(null_mut()), &["context", "null"]);
        assert_refused(Event::from_raw(context, null_mut()), &["event", "null"]);
        assert_refused(Queue::from_raw(context, elsewhere.as_raw()), &["queue", "another context"]);
        assert_refused(
            Buffer::<u8>::from_raw(elsewhere.context(), buffer.as_raw(), 1),
            &["another context"],
        );
        assert_refused(
            Buffer::<u64>::from_raw(context, buffer.as_raw(), 9),
            &["64 bytes", "9 elements"],
        );
        assert_refused(Buffer::<u8>::from_raw(context, image.as_raw(), 1), &["no `Buffer`"]);
        assert_refused(Image2d::<Rgba<u8>>::from_raw(context, buffer.as_raw()), &["no `Image2d`"]);
        assert_refused(Image1d::<Rgba<u8>>::from_raw(context, image.as_raw()), &["no `Image1d`"]);
        assert_refused(
            Image2d::<Rgba<f32>>::from_raw(context, image.as_raw()),
            &["CL_UNSIGNED_INT8, not CL_RGBA / CL_FLOAT"],
        );
    }
}

#[test]
fn foreign_commands_are_ordered_between_the_crates_own() {
    // Oclgrind takes calls from one thread at a time, which only the crate's own calls ensure.
    in_new_process(&[], || {
        let queue = queue();
        let other = second_queue(&queue);
        let increment = kernel(&queue, SLOW_INCREMENT, "slow_increment");
        let len = if is_simulator() { 16 } else { 1024 };
        let [mut x, mut y] = [0; 2].map(|_| Buffer::<u32>::zeroed(&queue, len).unwrap());
        let (from, to) = (x.as_raw(), y.as_raw());
        for (round, panics) in [(1, false), (2, true), (3, false)] {
            // SAFETY: each work-item touches its own element.
            unsafe { increment.launch(&queue, len, (&mut x, slow_iterations())).unwrap() };
            let copy = |raw| {
                assert_eq!(c_copy(raw, from, to, 4 * len), 0);
                assert!(!panics, "after enqueuing");
            };
            let outcome =
                catch_unwind(AssertUnwindSafe(|| other.run_foreign((&x, &mut y), copy).unwrap()));
            assert_eq!(outcome.is_err(), panics);
            assert_eq!(y.to_vec(&queue).unwrap(), vec![round; len]);
        }
        assert_refused(queue.run_foreign((&x, 2u8), |_| unreachable!()), &["item 1 is `u8`"]);
    });
}

#[test]
fn extension_functions_are_found_by_name() {
    let queue = queue();
    let platform = queue.device().platform();
    assert_eq!(platform.extension_function("clNoSuchFunctionXYZ").unwrap(), None);
    assert_refused(platform.extension_function("cl\0"), &["not a function's name"]);
    if is_simulator() {
        return crate::support::skip("Oclgrind offers no function by name");
    }
    let address = platform.extension_function("clIcdGetPlatformIDsKHR").unwrap().unwrap();
    type List = unsafe extern "system" fn(u32, *mut Ptr, *mut u32) -> i32;
    let (mut found, mut count) = (null_mut(), 0);
    // SAFETY: every installable driver has this function, with this signature.
    let status =
        unsafe { std::mem::transmute::<Ptr, List>(address.as_ptr())(1, &mut found, &mut count) };
    assert_eq!((status, found), (0, platform.as_raw()));
}

#[test]
fn what_a_driver_reports_reaches_the_log() {
    if !is_simulator() {
        return crate::support::skip("only Oclgrind reports refused calls to the context");
    }
    let printed = in_new_process(&[("SAFECL_LOG", "error")], || {
        let queue = queue();
        let [x, y] = [0; 2].map(|_| Buffer::<u8>::zeroed(&queue, 4).unwrap());
        assert_ne!(c_copy(queue.as_raw(), x.as_raw(), y.as_raw(), 5), 0);
        queue.finish().unwrap();
    });
    let stderr = printed.unwrap().stderr;
    assert!(stderr.contains("the driver reports: ") && stderr.contains("exceeds"), "{stderr}");
}
