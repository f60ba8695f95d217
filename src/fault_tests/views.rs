//! Split buffers, and buffers over the host's memory.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use super::{
    Fake,
    support::{NVIDIA, SOURCE, add, device, fail_each_call_on_a_queue, has, queue_posing_as},
};
use crate::{Buffer, Capabilities, Context, Program, Queue, UserEvent, ffi::sys, with_timeout};

#[test]
fn every_failed_call_on_host_memory_is_an_error_and_leaks_nothing() {
    fail_each_call_on_a_queue(&[], |queue| {
        let mut owned = Buffer::from_vec(queue, vec![1u32, 2])?;
        let mut host = [0; 2];
        queue.host_scope(|scope| {
            scope.view_mut(&mut host)?.copy_from(queue, &owned)?;
            owned.copy_from(queue, &scope.view(&[3, 4])?)
        })?;
        assert_eq!((host, owned.into_vec(queue)?), ([1, 2], vec![3, 4]));
        Ok(())
    });
}

/// Two parts of a CPU pose as GPUs, whose driver would move the whole buffer from one to the other.
#[test]
fn devices_with_separate_memories_take_turns_on_a_split_buffer() {
    if !has(Capabilities::SUB_DEVICES) {
        return;
    }
    let (fake, wait_lists) = (Fake::start(), Arc::new(Mutex::new(Vec::new())));
    let read_on = Arc::new(Mutex::new(0));
    let (noted, reader) = (wait_lists.clone(), read_on.clone());
    fake.script(move |call| {
        assert_ne!(call.name, "clEnqueueMapBuffer");
        if call.name == "clEnqueueCopyBuffer" {
            noted.lock().unwrap().push(call.args[6]);
        }
        if call.name == "clEnqueueReadBuffer" {
            *reader.lock().unwrap() = call.args[0];
        }
        let asks_kind = call.asks("clGetDeviceInfo", sys::CL_DEVICE_TYPE);
        asks_kind.then(|| call.answer(&sys::CL_DEVICE_TYPE_GPU.to_ne_bytes()))?
    });
    // PoCL's sub-devices are kept as they were first described, so no other test may split this way.
    let devices = device(&fake).unwrap().split_equally(1).unwrap();
    let context = Context::with_devices(&devices[..2]).unwrap();
    let queues = [0, 1].map(|i| Queue::builder(&context).device(&devices[i]).build().unwrap());
    let mut buffer = Buffer::from_slice(&queues[0], &[1u32, 0, 2, 0]).unwrap();
    queues[0].finish().unwrap();

    let (mut left, mut right) = buffer.split_at_mut(2).unwrap();
    left.copy_within(&queues[0], ..1, 1).unwrap();
    right.copy_within(&queues[1], ..1, 1).unwrap();
    assert_eq!(*wait_lists.lock().unwrap(), [0, 1]);
    // A read with a deadline takes its turn too, which it could not on a queue of its own.
    assert_eq!(with_timeout(Duration::from_secs(600), || left.to_vec(&queues[0])).unwrap(), [1, 1]);
    assert_eq!(*read_on.lock().unwrap(), queues[0].as_raw().addr());
    std::thread::scope(|scope| {
        for (mut part, queue) in [left, right].into_iter().zip(&queues) {
            scope.spawn(move || (0..20).for_each(|_| part.map_host(queue).unwrap()[1] += 1));
        }
    });
    assert_eq!(buffer.to_vec(&queues[0]).unwrap(), [1, 21, 2, 22]);
}

/// NVIDIA's sub-buffers may be released only after their commands.
#[test]
#[allow(unsafe_code)]
fn a_buffer_whose_view_is_in_use_is_dropped_in_time() {
    let fake = Fake::start();
    let Some(queue) = queue_posing_as(&fake, NVIDIA) else { return };
    let kernel = Program::build(queue.context(), SOURCE).unwrap().kernel("add").unwrap();
    let mut buffer = Buffer::<u32>::zeroed(&queue, 2048).unwrap();
    queue.context().set_pool_limit(0);
    // SAFETY: nothing waits without a timeout until the gate is open.
    let gate = unsafe { UserEvent::new(queue.context()) }.unwrap();
    queue.wait_for(gate.event()).unwrap();
    add(&kernel, &queue, &mut buffer, 1024).unwrap();
    with_timeout(Duration::ZERO, || drop(buffer));
    gate.complete().unwrap();
    queue.finish().unwrap();
}
