//! Giving up on commands. `scripts/check-memory` also runs those with a
//! running kernel under valgrind, and counts leaks.

use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use safecl::{
    Buffer, Capabilities, Error, Event, FineSvm, Flag, Image2d, Pinned, Queue, Result, Svm, Window,
    error::PoisonCause, pixel::Rgba, with_timeout,
};

use crate::support::{
    assert_poisoned, assert_refused, gate, kernel, lacks, queue, second_queue, skip,
    within_a_minute,
};

const SHORT: Duration = Duration::from_millis(5);
const LONG: Duration = Duration::from_secs(600);

/// Ends when it is told, or else after ten seconds or more, and says which.
const SPIN: &str = "
kernel void spin(global uint* out, volatile global const uint* stop, uint rounds) {
    uint noise = rounds;
    for (uint round = 0; round < rounds && !*stop; round++) {
        for (uint i = 0; i < 1000; i++) noise = noise * noise + i;
    }
    out[0] = *stop ? 1 : 2;
    out[1] = noise;
}";

/// A kernel that runs until this is stopped or dropped.
struct Spinning {
    stop: Flag,
    out: Buffer<u32>,
    event: Event,
}

impl Spinning {
    fn start(queue: &Queue) -> Option<Self> {
        let stop = Flag::new(queue.context()).unwrap();
        if !stop.reaches_running_kernels() {
            skip("a running kernel sees no flag");
            return None;
        }
        let mut out = Buffer::zeroed(queue, 2).unwrap();
        let args = (&mut out, &stop, 10_000_000u32);
        // SAFETY: the one work-item writes the two elements, and its loops end.
        let event = unsafe { kernel(queue, SPIN, "spin").launch_with_event(queue, 1, args) };
        Some(Self { event: event.unwrap(), stop, out })
    }
}

impl Drop for Spinning {
    fn drop(&mut self) {
        self.stop.raise();
    }
}

#[track_caller]
fn assert_times_out<T>(wait: impl FnOnce() -> Result<T>) {
    let error = with_timeout(SHORT, wait).err();
    assert!(matches!(error, Some(Error::TimedOut)), "expected `TimedOut`, got {error:?}");
}

/// Waits, with no call to the crate, until the helper thread has dropped its share.
fn wait_until_freed<T: ?Sized>(shared: &Arc<T>) {
    while Arc::strong_count(shared) > 1 {
        std::thread::sleep(SHORT);
    }
}

#[test]
fn a_timeout_and_a_cancelled_future_return_while_the_kernel_runs() {
    let queue = queue();
    let mut buffer = Buffer::<u32>::zeroed(&queue, 1000).unwrap();
    let pinned = Pinned::<u32>::zeroed(&queue, 2).unwrap();
    let Some(spinning) = Spinning::start(&queue) else { return };

    assert!(matches!(spinning.event.wait_timeout(SHORT), Err(Error::TimedOut)));
    assert!(matches!(queue.finish_timeout(SHORT), Err(Error::TimedOut)));
    assert_times_out(|| spinning.out.to_vec(&queue));
    let host: Arc<[u32]> = vec![7; 1000].into();
    let writing = buffer.start_write(&queue, host.clone()).unwrap();
    let reading = spinning.out.start_read(&queue, pinned).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    runtime.block_on(async {
        assert!(tokio::time::timeout(SHORT, writing).await.is_err());
        assert!(tokio::time::timeout(SHORT, reading).await.is_err());
    });
    let late = buffer.start_read(&queue, vec![0; 1000]).unwrap().wait_timeout(SHORT).unwrap_err();
    assert!(matches!(late.cause, Error::TimedOut));
    assert!(!spinning.event.is_complete().unwrap());
    assert_eq!(Arc::strong_count(&host), 2);

    spinning.stop.raise();
    assert_eq!(late.value.wait_timeout(LONG).unwrap(), [7; 1000]);
    queue.finish().unwrap();
    assert_eq!(Arc::strong_count(&host), 1);
    assert_eq!(spinning.out.to_vec(&queue).unwrap()[0], 1);
}

#[test]
fn an_abandoned_context_is_dropped_while_the_kernel_runs() {
    let queue = queue();
    let mut buffer = Buffer::<u8>::zeroed(&queue, 3).unwrap();
    let pinned = Pinned::<u8>::zeroed(&queue, 3).unwrap();
    let shared = Svm::<u8>::zeroed(&queue, 3).ok();
    let Some(spinning) = Spinning::start(&queue) else { return };
    let host: Arc<[u8]> = Arc::new([1, 2, 3]);
    let writing = buffer.start_write(&queue, host.clone()).unwrap();
    let awaited = spinning.event.clone();
    let future = std::thread::spawn(move || pollster::block_on(awaited));

    queue.context().abandon();
    assert!(matches!(future.join().unwrap(), Err(Error::Poisoned(PoisonCause::Abandoned))));
    assert_poisoned(queue.finish());
    assert_poisoned(writing.wait());
    drop((buffer, pinned, shared, queue));
    assert_eq!(Arc::strong_count(&host), 2);

    drop(spinning);
    within_a_minute(move || wait_until_freed(&host));
}

#[test]
fn blocking_transfers_that_time_out_change_nothing() {
    let first = queue();
    transfers_time_out(&first);
    transfers_time_out(&second_queue(&first));
}

fn transfers_time_out(queue: &Queue) {
    let mut buffer = Buffer::filled(queue, 4, 1u32).unwrap();
    let mut large = Buffer::filled(queue, 9 << 20, 1u8).unwrap();
    let mut image = Image2d::<Rgba<u8>>::filled(queue, [1, 1], [1; 4]).unwrap();
    let mut shared = FineSvm::filled(queue, 1, 1u32).ok();
    let (mut host, window, twos) = ([0; 4], Window::new([2, 2]), vec![2; large.len()]);
    let Some(gate) = gate(queue) else { return };
    buffer.fill(queue, 3).unwrap();

    assert_times_out(|| buffer.read(queue, &mut host));
    assert_times_out(|| buffer.read_rect(queue, window, &mut host, window, [2, 2]));
    assert_times_out(|| buffer.map_host(queue).map(drop));
    assert_times_out(|| large.write(queue, &twos));
    assert_times_out(|| image.to_vec(queue));
    if let Some(shared) = &mut shared {
        shared.fill(queue, 3).unwrap();
        assert_times_out(|| shared.as_slice().map(drop));
        assert_times_out(|| shared.to_vec(queue));
    }
    // The earlier limit holds, whichever is inside.
    assert_times_out(|| with_timeout(LONG, || queue.finish()));
    assert!(matches!(with_timeout(LONG, || queue.finish_timeout(SHORT)), Err(Error::TimedOut)));

    gate.complete().unwrap();
    queue.finish().unwrap();
    assert_eq!(host, [0; 4]);
    with_timeout(LONG, || {
        assert!(large.to_vec(queue).unwrap() == vec![1; large.len()]);
        buffer.map_host(queue).unwrap()[1] = 4;
        assert_eq!(buffer.to_vec(queue).unwrap(), [3, 4, 3, 3]);
        image.write(queue, &[[5; 4]]).unwrap();
        assert_eq!(image.to_vec(queue).unwrap(), [[5; 4]]);
        assert!(shared.as_ref().is_none_or(|shared| shared.as_slice().unwrap() == [3]));
    });
}

#[test]
fn waits_that_end_in_time_give_their_results() {
    let queue = queue();
    let mut buffer = Buffer::filled(&queue, 2, 1u8).unwrap();
    for timeout in [LONG, Duration::MAX] {
        with_timeout(timeout, || buffer.map_host(&queue).unwrap()[0] += 1);
        queue.finish_timeout(timeout).unwrap();
    }
    assert_eq!(with_timeout(LONG, || buffer.to_vec(&queue)).unwrap(), [3, 1]);
    let ended = queue.marker().unwrap();
    ended.wait().unwrap();
    ended.wait_timeout(Duration::ZERO).unwrap();

    // A panic ends the limit too.
    std::panic::catch_unwind(|| with_timeout(Duration::ZERO, || panic!("on purpose"))).unwrap_err();
    assert_eq!(buffer.to_vec(&queue).unwrap(), [3, 1]);
}

#[test]
fn an_abandoned_queue_still_orders_its_commands() {
    let other = queue();
    let mut buffer = Buffer::<u8>::zeroed(&other, 2).unwrap();
    for (value, is_abandoned) in [(1, true), (2, false)] {
        let queue = Queue::new(other.context()).unwrap();
        let Some(gate) = gate(&queue) else { return };
        buffer.fill(&queue, value).unwrap();
        if is_abandoned {
            queue.abandon()
        } else {
            with_timeout(SHORT, || drop(queue))
        }
        assert_times_out(|| buffer.to_vec(&other));
        gate.complete().unwrap();
        assert_eq!(buffer.to_vec(&other).unwrap(), [value; 2]);
    }
}

#[test]
fn a_dropped_native_task_still_runs_and_is_freed() {
    if lacks(Capabilities::EXEC_NATIVE_KERNEL) {
        return;
    }
    let (queue, captured) = (queue(), Arc::new(7));
    let Some(gate) = gate(&queue) else { return };
    let ((sender, receiver), value) = (mpsc::channel(), captured.clone());
    drop(queue.run_native((), move |()| sender.send(*value)).unwrap());
    assert_eq!(Arc::strong_count(&captured), 2);
    gate.complete().unwrap();
    queue.finish().unwrap();
    assert_eq!(receiver.try_recv(), Ok(7));
    within_a_minute(move || wait_until_freed(&captured));
}

#[test]
fn a_launch_sees_a_flag_as_it_is_on_any_device() {
    let queue = queue();
    let (spin, stop) = (kernel(&queue, SPIN, "spin"), Flag::new(queue.context()).unwrap());
    let mut out = Buffer::<u32>::zeroed(&queue, 2).unwrap();
    let mut run = |stop: &Flag| {
        // SAFETY: the one work-item writes the two elements.
        unsafe { spin.launch(&queue, 1, (&mut out, stop, 2u32))? };
        Ok(out.to_vec(&queue)?[0])
    };
    assert_eq!((run(&stop).unwrap(), stop.is_raised()), (2, false));
    stop.clone().raise();
    assert_eq!((run(&stop).unwrap(), stop.is_raised()), (1, true));
    stop.lower();
    assert_eq!(run(&stop).unwrap(), 2);
    assert_refused(run(&Flag::new(crate::support::queue().context()).unwrap()), &["context"]);
}

#[test]
fn flags_and_safe_launches_wait_for_no_kernel_on_another_queue() {
    #[cfg(feature = "kernels")]
    #[safecl::kernel]
    fn look_up(_: safecl::compute::Item, out: safecl::compute::Out<u32>, table: &[u32]) {
        out.set(table[out.get() as usize]);
    }
    let queue = queue();
    if queue.device().kind() != safecl::DeviceKind::Cpu {
        return skip("only a CPU's threads can all be taken");
    }
    let (other, stop) = (second_queue(&queue), Flag::new(queue.context()).unwrap());
    if !stop.reaches_running_kernels() {
        return skip("a running kernel sees no flag");
    }
    #[cfg(feature = "kernels")]
    let [mut out, table] = [(); 2].map(|()| Buffer::<u32>::zeroed(&queue, 1).unwrap());
    #[cfg(feature = "kernels")]
    look_up(&queue, 1, &mut out, &table).unwrap();
    let source = "kernel void wait(volatile global const uint* stop) { while (!*stop); }";
    let range = safecl::NdRange::new(256).local(1);
    // SAFETY: it ends when the flag is raised.
    let event =
        unsafe { kernel(&queue, source, "wait").launch_with_event(&queue, range, (&stop,)) };
    queue.flush().unwrap();
    let spinning =
        Spinning { stop, out: Buffer::zeroed(&other, 0).unwrap(), event: event.unwrap() };

    within_a_minute(move || {
        drop(Flag::new(other.context()).unwrap());
        #[cfg(feature = "kernels")]
        look_up(&other, 1, &mut out, &table).unwrap();
        other.abandon();
    });
    assert!(!spinning.event.is_complete().unwrap());
}

#[test]
fn a_vector_stays_in_its_buffer_after_a_timeout() {
    let queue = queue();
    let mut buffer = Buffer::from_vec(&queue, vec![1u32; 4]).unwrap();
    let Some(gate) = gate(&queue) else { return };
    buffer.fill(&queue, 2).unwrap();
    let late = with_timeout(SHORT, || buffer.into_vec(&queue).unwrap_err());
    assert!(matches!(late.cause, Error::TimedOut));
    gate.complete().unwrap();
    assert_eq!(late.value.into_vec(&queue).unwrap(), [2; 4]);
}
