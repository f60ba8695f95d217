//! Pools of queues whose devices fail.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::{Fake, support::device};
use crate::{Buffer, QueuePool, error::Status};

#[test]
fn a_pool_replaces_the_queues_of_devices_whose_driver_refuses_calls() {
    let fake = Fake::start();
    let (device, first) = (device(&fake).unwrap(), AtomicBool::new(true));
    let gone = Status::DEVICE_NOT_AVAILABLE.code();
    fake.script(move |call| {
        (call.name == "clCreateContext" && first.swap(false, SeqCst)).then_some(gone)
    });
    let pool = QueuePool::new(&vec![device; 2]).unwrap();
    assert_eq!(pool.queues().len(), 1);
    assert!(pool.map(0..1, |_| Ok(()), |_, (), _| Ok(())).failures.is_empty());
    assert_eq!(pool.queues().len(), 2);

    // Kept, so that no new queue gets its address.
    let broken_queue = pool.queues()[0].clone();
    let broken = broken_queue.as_raw().addr();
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
    assert_eq!(outcome.failures.len(), 1);
    assert!(!pool.queues().contains(&broken_queue));
    assert_eq!(outcome.results.iter().flatten().count(), 19);
}

#[test]
fn a_device_that_refuses_to_start_a_transfer_has_failed() {
    let fake = Fake::start();
    let pool = QueuePool::new(&[device(&fake).unwrap()]).unwrap();
    let gone = Status::DEVICE_NOT_AVAILABLE.code();
    fake.script(move |call| (call.name == "clEnqueueWriteBuffer").then_some(gone));
    let outcome = pool.map(
        0..3,
        |queue| Buffer::<u32>::zeroed(queue, 1),
        |queue, buffer, job| buffer.start_write(queue, vec![job])?.wait(),
    );
    assert_eq!(outcome.failures.len(), 3);
}
