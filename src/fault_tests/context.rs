//! Every object of a context is released in the end.

use super::{
    Fake, heap,
    support::{SOURCE, add, fail_each_call_on_a_queue, queue},
};
use crate::{Buffer, Capabilities, Pipe, Program, Queue, UserEvent};

#[test]
fn creating_launching_and_dropping_leaves_no_object() {
    let fake = Fake::start();
    for _ in 0..5 {
        let queue = queue(&fake);
        let kernel = Program::build(queue.context(), SOURCE).unwrap().kernel("add").unwrap();
        let mut buffer = Buffer::zeroed(&queue, 64).unwrap();
        add(&kernel, &queue, &mut buffer, 32).unwrap();
        std::mem::forget(buffer.map_host(&queue).unwrap());
        assert!(fake.live_objects() >= 5);
        drop((queue, kernel, buffer));
        assert_eq!(fake.live_objects(), 0);
    }
}

#[test]
fn trim_releases_every_object_that_is_only_kept_for_later() {
    let fake = Fake::start();
    let queue = queue(&fake);
    let kernel = Program::build(queue.context(), SOURCE).unwrap().kernel("add").unwrap();
    let mut buffer = Buffer::zeroed(&queue, 4096).unwrap();
    let objects_after_trim = || {
        queue.finish().unwrap();
        queue.context().trim();
        fake.live_objects()
    };
    let before = objects_after_trim();
    for from in [1024, 2048, 3072] {
        add(&kernel, &queue, &mut buffer, from).unwrap();
    }
    drop((Buffer::<u8>::zeroed(&queue, 1 << 20).unwrap(), queue.marker().unwrap()));
    assert_eq!(objects_after_trim(), before);
    add(&kernel, &queue, &mut buffer, 3072).unwrap();
    assert_eq!(buffer.slice(3071..3073).unwrap().to_vec(&queue).unwrap(), [2, 4]);
}

#[test]
fn many_operations_leave_memory_and_objects_flat() {
    let fake = Fake::start();
    let first = queue(&fake);
    let kernel = Program::build(first.context(), SOURCE).unwrap().kernel("add").unwrap();
    // The other drivers take several times as long for each command.
    let driver = first.device().driver();
    let exhaustive = std::env::var_os("SAFECL_TEST_ALL").is_some();
    let operations =
        if exhaustive && driver == crate::device::Driver::Pocl { 1_000_000 } else { 20_000 };
    let mut random = fastrand::Rng::with_seed(4);
    let mut buffer = Buffer::<u32>::zeroed(&first, 256).unwrap();
    let mut queues = vec![first];

    let mut run = |operations: usize| {
        for _ in 0..operations {
            let queue = &queues[random.usize(..queues.len())];
            match random.u32(..1000) {
                0..300 => drop(Buffer::<u8>::zeroed(queue, random.usize(..2000)).unwrap()),
                300..500 => buffer.fill(queue, 1).unwrap(),
                500..700 => add(&kernel, queue, &mut buffer, 32 * random.usize(..8)).unwrap(),
                700..850 => drop(buffer.to_buffer(queue).unwrap()),
                850..950 => drop(queue.marker().unwrap()),
                950..970 => drop(buffer.to_vec(queue).unwrap()),
                970..985 => drop(buffer.start_read(queue, vec![0; 256]).unwrap().wait().unwrap()),
                985..998 => std::mem::forget(buffer.map_host(queue).unwrap()),
                _ if queues.len() == 1 => queues.push(Queue::new(queue.context()).unwrap()),
                _ => queues.truncate(1),
            }
        }
        queues.truncate(1);
        buffer = Buffer::zeroed(&queues[0], 256).unwrap();
        queues[0].finish().unwrap();
        queues[0].context().trim();
        (fake.live_objects(), heap::held_by_this_thread())
    };
    let (objects_before, bytes_before) = run(operations / 10);
    let (objects_after, bytes_after) = run(operations - operations / 10);
    assert_eq!(objects_after, objects_before);
    assert!(bytes_after < bytes_before + (256 << 10), "{bytes_before} bytes became {bytes_after}");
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
