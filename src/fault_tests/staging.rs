//! Staging is for devices behind a bus, so the fake passes the CPU off as one.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use super::{Fake, queue};
use crate::{Buffer, Pinned, Queue, ffi::sys};

const LEN: usize = (9 << 20) + 12345;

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
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(len as u64).fill(&mut bytes);
    bytes
}

/// Counts the driver's transfers, and fails the one numbered `victim`.
fn count_transfers(fake: &Fake, victim: usize) -> Arc<AtomicUsize> {
    let transfers = Arc::new(AtomicUsize::new(0));
    let counted = transfers.clone();
    fake.script(move |call| {
        let transfer = matches!(call.name, "clEnqueueReadBuffer" | "clEnqueueWriteBuffer");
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
