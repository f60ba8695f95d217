//! Shared virtual memory.

use super::{
    Fake,
    support::{fail_each_call_on_a_queue, has, queue},
};
use crate::{Capabilities, Queue, Svm, error::Status};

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
