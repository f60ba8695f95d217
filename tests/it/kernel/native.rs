use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use safecl::{Buffer, Capabilities, Error, Queue};

use crate::support::{
    SLOW_INCREMENT, assert_poisoned, assert_refused, is_simulator, kernel, queue_with,
    second_queue, slow_iterations, within_a_minute,
};

pub fn native_queue() -> Option<Queue> {
    queue_with(Capabilities::EXEC_NATIVE_KERNEL, |queue| queue.run_native((), |()| {}))
}

#[test]
fn a_closure_runs_between_the_kernels_around_it() {
    let Some(queue) = native_queue() else { return };
    let other = second_queue(&queue);
    let increment = kernel(&queue, SLOW_INCREMENT, "slow_increment");
    let mut x = Buffer::<u32>::zeroed(&queue, 256).unwrap();
    // SAFETY: each work-item touches its own element.
    let increment = |x: &mut Buffer<u32>| unsafe {
        increment.launch(&queue, 256, (x, slow_iterations())).unwrap()
    };
    increment(&mut x);
    let task = other.run_native((&mut x,), |(x,)| {
        x.iter_mut().for_each(|element| *element *= 10);
        x.iter().sum::<u32>()
    });
    increment(&mut x);
    assert_eq!(x.to_vec(&other).unwrap(), [11; 256]);
    assert_eq!(pollster::block_on(task.unwrap()).unwrap(), 2560);
}

#[test]
fn views_empty_buffers_and_repeats_arrive_as_slices() {
    let Some(queue) = native_queue() else { return };
    let x = Buffer::from_slice(&queue, &[1u16, 2, 3, 4]).unwrap();
    let mut y = Buffer::<f64>::zeroed(&queue, 4).unwrap();
    let empty = Buffer::<u8>::zeroed(&queue, 0).unwrap();
    let args = (&empty, x.slice(1..3).unwrap(), y.slice_mut(2..).unwrap(), &x);
    let task = queue.run_native(args, |(empty, part, y, x)| {
        y.iter_mut().zip(part).for_each(|(y, &x)| *y = x.into());
        (empty.len(), x.to_vec())
    });
    drop(x);
    assert_eq!(task.unwrap().wait().unwrap(), (0, vec![1, 2, 3, 4]));
    assert_eq!(y.to_vec(&queue).unwrap(), [0.0, 0.0, 2.0, 3.0]);
    assert_eq!(queue.run_native((), |()| 5).unwrap().wait().unwrap(), 5);
    assert_refused(crate::support::queue().run_native((&y,), |_| {}), &["different contexts"]);
}

#[test]
fn each_argument_gets_its_own_buffer_in_any_order() {
    let Some(queue) = native_queue() else { return };
    let buffers = [0u8, 1, 2].map(|value| Buffer::filled(&queue, 1, value).unwrap());
    for queue in [second_queue(&queue), queue] {
        for [a, b, c] in [[0, 1, 2], [2, 1, 0], [1, 2, 0], [1, 1, 1]] {
            let args = (&buffers[a], &buffers[b], &buffers[c]);
            let task = queue.run_native(args, |(a, b, c)| [a[0], b[0], c[0]].map(usize::from));
            assert_eq!(task.unwrap().wait().unwrap(), [a, b, c]);
        }
    }
}

#[test]
fn threads_with_queues_of_their_own_share_a_buffer() {
    let Some(first) = native_queue() else { return };
    let x = Buffer::filled(&first, 1, 7u8).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let queue = Queue::new(first.context()).unwrap();
                let start = |_| queue.run_native((&x,), |(x,)| x[0]).unwrap();
                let tasks: Vec<_> =
                    (0..if is_simulator() { 20 } else { 2000 }).map(start).collect();
                assert!(tasks.into_iter().all(|task| task.wait().unwrap() == 7));
            });
        }
    });
}

#[test]
fn a_panic_becomes_an_error_and_hides_the_half_written_data() {
    let Some(queue) = native_queue() else { return };
    let mut x = Buffer::<u32>::zeroed(&queue, 2).unwrap();
    let panicking = queue.run_native((&mut x,), |(x,)| {
        x[0] = 1;
        panic!("stopped after {}", x[0])
    });
    let ran = Arc::new(AtomicBool::new(false));
    let noted = ran.clone();
    let later = queue.run_native((&x,), move |_| noted.store(true, SeqCst));
    let cause = safecl::error::PoisonCause::NativeKernelPanic("stopped after 1".into());
    let refused = |x: &mut Buffer<u32>| x.start_write(&queue, vec![0; 2]).unwrap_err().cause;
    for error in [x.to_vec(&queue).unwrap_err(), refused(&mut x)] {
        assert!(error.to_string().contains("panicked: stopped after 1"), "{error}");
        assert!(matches!(error, Error::Poisoned(found) if found == cause));
    }
    assert_poisoned(later.and_then(|task| task.wait()));
    assert!(!ran.load(SeqCst));
    let error: safecl::Result<()> = panicking.unwrap().wait();
    assert!(
        matches!(&error, Err(Error::NativeKernelPanic(text)) if &**text == "stopped after 1"),
        "{error:?}"
    );
}

#[test]
fn a_closure_cannot_wait_for_itself() {
    within_a_minute(|| {
        let Some(queue) = native_queue() else { return };
        let x = Buffer::<u32>::zeroed(&queue, 2).unwrap();
        let inner = queue.clone();
        let task = queue.run_native((), move |()| {
            inner.marker().and_then(|event| event.wait()).map(|()| x.len())
        });
        // The closure now holds the last handle of the queue.
        drop(queue);
        assert_refused(task.unwrap().wait().unwrap(), &["native kernel cannot use OpenCL"]);
    });
}

#[test]
fn what_a_closure_drops_is_freed_afterwards() {
    let Some(queue) = native_queue() else { return };
    let other = second_queue(&queue);
    let mut busy = Buffer::<u32>::zeroed(&other, 256).unwrap();
    let increment = kernel(&other, SLOW_INCREMENT, "slow_increment");
    // SAFETY: each work-item touches its own element.
    unsafe { increment.launch(&other, 256, (&mut busy, slow_iterations())).unwrap() };
    let host: Arc<[u32]> = Arc::new([7]);
    let writing = busy.slice_mut(..1).unwrap().start_write(&other, host.clone()).unwrap();
    let mut awaited = Some(busy.slice_mut(..1).unwrap().start_write(&other, host.clone()).unwrap());

    let mut doomed =
        Some((other, writing, increment, safecl::Pinned::<u8>::zeroed(&queue, 9).unwrap()));
    let task = queue.run_native((), move |()| {
        drop(doomed.take());
        awaited.take().unwrap().wait()
    });
    assert_refused(task.unwrap().wait().unwrap(), &["native kernel cannot use OpenCL"]);
    assert_eq!(Arc::strong_count(&host), 1);
    assert_eq!(busy.to_vec(&queue).unwrap()[..2], [7, 1]);
}

#[test]
fn a_closure_that_asks_about_a_context_does_not_poison_it() {
    let Some(queue) = native_queue() else { return };
    let other = second_queue(&queue);
    let buffer = Buffer::filled(&other, 1, 5u8).unwrap();
    let task =
        queue.run_native((), move |()| (other.context().is_poisoned(), buffer.to_vec(&other)));
    let (poisoned, read) = task.unwrap().wait().unwrap();
    assert!(!poisoned && !queue.context().is_poisoned());
    assert_refused(read, &["a native kernel cannot use OpenCL"]);
}

#[test]
fn elements_aligned_beyond_the_devices_memory_are_refused() {
    #[derive(Clone, Copy)]
    #[repr(C, align(65536))]
    struct Page([u8; 65536]);
    // SAFETY: it is bytes without padding.
    unsafe impl safecl::bytemuck::Zeroable for Page {}
    // SAFETY: as above.
    unsafe impl safecl::bytemuck::Pod for Page {}
    impl safecl::Element for Page {}

    let Some(queue) = native_queue() else { return };
    let pages = Buffer::<Page>::zeroed(&queue, 1).unwrap();
    let take = kernel(&queue, "kernel void take(global void* x) {}", "take");
    // SAFETY: the kernel does nothing.
    assert_refused(unsafe { take.launch(&queue, 1, (&pages,)) }, &["aligned to 65536 bytes"]);

    /// A refusal drops the closure, and so this, which must find nothing locked.
    struct RunsAnother(safecl::Queue);
    impl Drop for RunsAnother {
        fn drop(&mut self) {
            let bytes = Buffer::<u8>::zeroed(&self.0, 1).unwrap();
            self.0.run_native((&bytes,), |_| {}).unwrap().wait().unwrap();
        }
    }
    let owned = RunsAnother(queue.clone());
    let is_aligned = move |(pages,): (&[Page],)| {
        let _ = &owned;
        pages.as_ptr().is_aligned()
    };
    // The driver's address may happen to be aligned.
    match queue.run_native((&pages,), is_aligned) {
        Ok(task) => assert!(task.wait().unwrap()),
        refused => assert_refused(refused, &["aligned to 65536 bytes"]),
    }
    queue.finish().unwrap();
}
