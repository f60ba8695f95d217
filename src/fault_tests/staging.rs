//! Staging is for devices behind a bus, so the fake passes the CPU off as one.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use super::{Fake, queue, support::skip};
use crate::{
    Buffer, Capabilities, Error, Image2d, Image3d, Pinned, Queue, UserEvent, Window, ffi::sys,
    pixel::Rgba,
};

/// More than a ring holds.
const LEN: usize = (21 << 20) + 12345;

fn discrete_queue(fake: &Fake) -> Queue {
    fake.script(|call| match call.name {
        "clGetDeviceInfo" => match call.args[1] as u32 {
            sys::CL_DEVICE_TYPE => call.answer(&sys::CL_DEVICE_TYPE_GPU.to_ne_bytes()),
            sys::CL_DEVICE_HOST_UNIFIED_MEMORY => call.answer(&0u32.to_ne_bytes()),
            _ => None,
        },
        _ => None,
    });
    let queue = queue(fake);
    queue.context().set_transfer_threads(3);
    queue
}

fn noise(len: usize) -> Vec<u8> {
    // A prime, so that no two chunks or rows are alike.
    let mut period = vec![0; 65_537];
    fastrand::Rng::with_seed(len as u64).fill(&mut period);
    let mut bytes = period.repeat(len.div_ceil(period.len()));
    bytes.truncate(len);
    bytes
}

/// Counts the driver's transfers, and fails the one numbered `victim`.
fn count_transfers(fake: &Fake, victim: usize) -> Arc<AtomicUsize> {
    let transfers = Arc::new(AtomicUsize::new(0));
    let counted = transfers.clone();
    fake.script(move |call| {
        let transfer =
            call.name.starts_with("clEnqueueRead") || call.name.starts_with("clEnqueueWrite");
        (transfer && counted.fetch_add(1, SeqCst) == victim).then_some(sys::CL_OUT_OF_HOST_MEMORY)
    });
    transfers
}

#[test]
fn staged_transfers_move_every_byte() {
    let fake = Fake::start();
    let first = discrete_queue(&fake);
    let transfers = count_transfers(&fake, usize::MAX);
    let mut expected = noise(LEN);
    let mut buffer = Buffer::from_slice(&first, &expected).unwrap();
    assert!(transfers.load(SeqCst) > 1);

    let second = Queue::new(first.context()).unwrap();
    let part = noise(LEN - 1001);
    buffer.slice_mut(1..LEN - 1000).unwrap().write(&second, &part).unwrap();
    expected[1..LEN - 1000].copy_from_slice(&part);
    std::thread::scope(|scope| {
        for queue in [&first, &second] {
            scope.spawn(|| assert!(buffer.to_vec(queue).unwrap() == expected));
        }
    });
    drop((buffer, first, second));
    assert_eq!(fake.live_objects(), 0);
}

#[test]
fn pinned_memory_and_a_single_thread_are_not_staged() {
    let fake = Fake::start();
    let queue = discrete_queue(&fake);
    let pinned = Pinned::from_slice(&queue, &noise(LEN)).unwrap();
    let transfers = count_transfers(&fake, usize::MAX);
    let buffer = Buffer::from_slice(&queue, &pinned[1..]).unwrap();
    queue.context().set_transfer_threads(1);
    assert!(buffer.to_vec(&queue).unwrap() == pinned[1..]);
    assert_eq!(transfers.load(SeqCst), 2);
}

#[test]
fn a_transfer_works_when_nothing_can_be_pinned() {
    let fake = Fake::start();
    let queue = discrete_queue(&fake);
    fake.script(|call| (call.name == "clEnqueueMapBuffer").then_some(sys::CL_OUT_OF_HOST_MEMORY));
    let expected = noise(LEN);
    assert!(Buffer::from_slice(&queue, &expected).unwrap().to_vec(&queue).unwrap() == expected);
}

#[test]
fn a_failed_chunk_fails_its_transfer() {
    let fake = Fake::start();
    let queue = discrete_queue(&fake);
    let expected = noise(LEN);
    let buffer = Buffer::from_slice(&queue, &expected).unwrap();
    for victim in 0..4 {
        count_transfers(&fake, victim);
        assert!(buffer.to_vec(&queue).is_err());
        assert!(buffer.to_vec(&queue).unwrap() == expected);
    }
    drop((buffer, queue));
    assert_eq!(fake.live_objects(), 0);
}

/// `None` where a transfer that is only started is not staged.
fn queue_with_gates(fake: &Fake) -> Option<Queue> {
    let queue = discrete_queue(fake);
    if queue.device().is_simulator() {
        skip("Oclgrind would wait for a gate in a flush");
        return None;
    }
    Some(queue)
}

#[test]
fn started_transfers_return_at_once_and_keep_their_place() {
    let fake = Fake::start();
    let Some(first) = queue_with_gates(&fake) else { return };
    let out_of_order = first.device().capabilities().contains(Capabilities::OUT_OF_ORDER_QUEUES);
    let second = Queue::builder(first.context()).out_of_order(out_of_order).build().unwrap();
    let (old, new) = (noise(LEN + 1)[1..].to_vec(), noise(LEN));
    let mut buffer = Buffer::from_slice(&first, &old).unwrap();
    for [reader, writer] in [[&first, &first], [&first, &second], [&second, &first]] {
        buffer.write(writer, &old).unwrap();
        let transfers = count_transfers(&fake, usize::MAX);
        // SAFETY: nothing waits before the event has ended.
        let gate = unsafe { UserEvent::new(first.context()) }.unwrap();
        reader.wait_for(gate.event()).unwrap();
        let before = buffer.start_read(reader, vec![0; LEN]).unwrap();
        let write = buffer.start_write(writer, new.clone()).unwrap();
        let after = buffer.start_read(reader, vec![0; LEN]).unwrap();
        buffer.fill(writer, 0).unwrap();
        first.context().trim();
        assert!(transfers.load(SeqCst) > 3 * 4 && !write.is_complete().unwrap());
        gate.complete().unwrap();
        assert!(pollster::block_on(after).unwrap() == new);
        assert!(before.wait().unwrap() == old && write.wait().unwrap() == new);
    }
    drop((buffer, first, second));
    assert_eq!(fake.live_objects(), 0);
}

#[test]
fn transfers_beyond_the_last_ring_are_left_to_the_driver() {
    let fake = Fake::start();
    let Some(queue) = queue_with_gates(&fake) else { return };
    let expected = noise(2 << 20);
    let buffer = Buffer::from_slice(&queue, &expected).unwrap();
    let transfers = count_transfers(&fake, usize::MAX);
    // SAFETY: nothing waits before the event has ended.
    let gate = unsafe { UserEvent::new(queue.context()) }.unwrap();
    queue.wait_for(gate.event()).unwrap();
    let reads = [(); 18].map(|()| buffer.start_read(&queue, vec![0; 2 << 20]).unwrap());
    gate.complete().unwrap();
    assert_eq!(transfers.load(SeqCst), 16 * 2 + 2);
    assert!(reads.into_iter().all(|read| read.wait().unwrap() == expected));
}

#[test]
fn a_started_transfer_that_is_refused_hands_its_memory_back() {
    for (victim, writes) in [(0, false), (0, true), (2, false), (2, true)] {
        let fake = Fake::start();
        let Some(queue) = queue_with_gates(&fake) else { return };
        let expected = noise(LEN);
        let mut buffer = Buffer::from_slice(&queue, &expected).unwrap();
        count_transfers(&fake, victim);
        let started = match writes {
            true => buffer.start_write(&queue, vec![0; LEN]),
            false => buffer.start_read(&queue, vec![0; LEN]),
        };
        assert_eq!(started.unwrap_err().value.len(), LEN);
        // A part that has run cannot be taken back.
        match buffer.to_vec(&queue) {
            Ok(contents) => assert!(victim == 0 && contents == expected),
            Err(error) => assert!(victim > 0 && matches!(error, Error::Poisoned(_))),
        }
    }
}

/// Copies a box of `size` bytes from `origin` of an array whose rows and slices have `shape`.
fn cut(array: &[u8], shape: [usize; 3], origin: [usize; 3], size: [usize; 3]) -> Vec<u8> {
    let rows = (0..size[2]).flat_map(|z| (0..size[1]).map(move |y| (y + origin[1], z + origin[2])));
    let rows = rows.map(|(y, z)| &array[(z * shape[1] + y) * shape[0] + origin[0]..][..size[0]]);
    rows.collect::<Vec<_>>().concat()
}

#[test]
fn rectangles_are_staged_in_slices_rows_or_parts_of_rows() {
    let fake = Fake::start();
    let queue = discrete_queue(&fake);
    for size in [[301, 99, 77], [3001, 399, 2], [1_100_001, 2, 1]] {
        let (shape, origin) = (size.map(|n| n + 3), [2, 1, 3]);
        let (host, window) = (noise(shape.iter().product()), Window::new(shape));
        let expected = cut(&host, shape, origin, size);
        let mut buffer = Buffer::<u8>::zeroed(&queue, host.len()).unwrap();
        let transfers = count_transfers(&fake, usize::MAX);
        buffer.write_rect(&queue, window.at([1, 3, 2]), &host, window.at(origin), size).unwrap();
        assert!(transfers.load(SeqCst) >= 3);
        assert!(cut(&buffer.to_vec(&queue).unwrap(), shape, [1, 3, 2], size) == expected);

        let zeros = vec![0; host.len()];
        let read = buffer.start_read_rect(&queue, window.at([1, 3, 2]), zeros, window, size);
        let read = read.unwrap().wait().unwrap();
        assert!(cut(&read, shape, [0; 3], size) == expected);
        let beside = cut(&read, shape, [size[0], 0, 0], [3, shape[1], shape[2]]);
        assert!(beside == vec![0; beside.len()]);
    }
}

#[test]
fn images_are_staged() {
    let fake = Fake::start();
    let queue = discrete_queue(&fake);
    let (shape, size) = ([403, 401], [399, 390]);
    let bytes = noise(16 * shape[0] * shape[1]);
    let mut pixels = vec![[0u32; 4]; shape[0] * shape[1]];
    bytemuck::cast_slice_mut(&mut pixels).copy_from_slice(&bytes);
    let mut flat = Image2d::<Rgba<u32>>::zeroed(&queue, shape).unwrap();
    let transfers = count_transfers(&fake, usize::MAX);
    let window = Window::new(shape);
    let write = flat.start_write_rect(&queue, [1, 2], pixels.clone(), window.at([3, 4]), size);
    let mut read = vec![[0; 4]; size[0] * size[1]];
    flat.read_rect(&queue, [1, 2], &mut read, Window::new(size), size).unwrap();
    let expected =
        cut(&bytes, [16 * shape[0], shape[1], 1], [16 * 3, 4, 0], [16 * size[0], size[1], 1]);
    assert!(bytemuck::cast_slice::<_, u8>(&read) == expected);
    assert!(transfers.swap(0, SeqCst) >= 4 && write.unwrap().wait().is_ok());

    let deep = Image3d::<Rgba<u32>>::from_slice(&queue, [31, 13, 401], &pixels).unwrap();
    assert!(transfers.load(SeqCst) >= 3);
    assert!(deep.start_read(&queue, vec![[0; 4]; pixels.len()]).unwrap().wait().unwrap() == pixels);
}

#[test]
fn a_failure_does_not_end_a_started_transfer_that_is_still_copying() {
    let fake = Fake::start();
    let Some(queue) = queue_with_gates(&fake) else { return };
    let buffer = Buffer::<u8>::zeroed(&queue, LEN).unwrap();
    // SAFETY: nothing waits before the event has ended.
    let gate = unsafe { UserEvent::new(queue.context()) }.unwrap();
    queue.wait_for(gate.event()).unwrap();
    let read = buffer.start_read(&queue, vec![1; LEN]).unwrap();
    let last = read.event().as_raw().addr();
    fake.script(move |call| {
        let asked = call.asks("clGetEventInfo", sys::CL_EVENT_COMMAND_EXECUTION_STATUS);
        (asked && call.args[0] == last)
            .then(|| call.answer(&sys::CL_OUT_OF_RESOURCES.to_ne_bytes()))?
    });
    assert!(!read.event().0.event.has_ended());
    gate.complete().unwrap();
    assert!(matches!(read.event().wait(), Err(Error::Poisoned(_))));
    assert_eq!(read.into_host().unwrap().len(), LEN);
}

#[test]
fn trim_frees_the_rings_and_transfers_go_on() {
    let fake = Fake::start();
    let queue = discrete_queue(&fake);
    let mut buffer = Buffer::<u8>::zeroed(&queue, LEN).unwrap();
    let trimmed_objects = || {
        queue.finish().unwrap();
        queue.context().trim();
        fake.live_objects()
    };
    // The context keeps the queue on which it pins memory.
    drop(Pinned::<u8>::zeroed(&queue, 1).unwrap());
    let (before, mut expected) = (trimmed_objects(), noise(LEN));
    for round in 0..2 {
        expected[LEN - 1] = round;
        expected = buffer.start_write(&queue, expected).unwrap().wait().unwrap();
        assert!(buffer.to_vec(&queue).unwrap() == expected);
        assert!(fake.live_objects() > before);
        assert_eq!(trimmed_objects(), before);
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_forked_child_does_not_wait_for_threads_that_it_lacks() {
    let fake = Fake::start();
    let queue = discrete_queue(&fake);
    let mut buffer = Buffer::<u8>::zeroed(&queue, LEN).unwrap();
    let mut host = buffer.start_write(&queue, noise(LEN)).unwrap().wait().unwrap();
    buffer.read(&queue, &mut host).unwrap();
    // SAFETY: the child needs only glibc's allocator, which works after a fork, and never returns.
    unsafe {
        let (child, mut status) = (libc::fork(), -1);
        if child == 0 {
            libc::alarm(60);
            let errors = [buffer.read(&queue, &mut host).err(), buffer.to_vec(&queue).err()];
            queue.context().trim();
            drop((buffer, queue));
            libc::_exit(i32::from(!matches!(errors, [Some(Error::Forked), Some(Error::Forked)])));
        }
        libc::waitpid(child, &mut status, 0);
        assert_eq!(status, 0);
    }
}

#[test]
fn staged_transfers_can_be_given_up() {
    let fake = Fake::start();
    let Some(queue) = queue_with_gates(&fake) else { return };
    let (ones, mut host) = (Arc::<[u8]>::from(vec![1; LEN]), vec![2; LEN]);
    let mut buffer = Buffer::<u8>::zeroed(&queue, LEN).unwrap();
    // SAFETY: nothing waits without a timeout before the event has ended.
    let gate = unsafe { UserEvent::new(queue.context()) }.unwrap();
    queue.wait_for(gate.event()).unwrap();
    let read = crate::with_timeout(std::time::Duration::ZERO, || buffer.read(&queue, &mut host));
    assert!(matches!(read, Err(Error::TimedOut)) && host == vec![2; LEN]);

    drop(buffer.start_write(&queue, ones.clone()).unwrap());
    drop(buffer.start_read(&queue, host).unwrap());
    queue.context().abandon();
    drop((buffer, queue));
    assert_eq!(Arc::strong_count(&ones), 2);
    gate.complete().unwrap();
    assert!(fake.wait_for_releases());
}
