//! Launches.

use super::{
    heap,
    support::{SOURCE, add, fail_each_call, skip},
};
use crate::{Buffer, Context, Program, ProgramCache, Queue};

#[test]
fn every_failed_call_in_a_launch_is_an_error_and_leaks_nothing() {
    // A build does without its warnings, and a failed poll is followed by a wait.
    let optional = ["clGetProgramBuildInfo", "clGetEventInfo"];
    fail_each_call(&optional, |device| {
        let queue = Queue::new(&Context::new(device)?)?;
        let builder = Program::builder().source("add.cl", SOURCE).cache(ProgramCache::off());
        let kernel = builder.build(queue.context())?.kernel("add")?;
        let mut buffer = Buffer::zeroed(&queue, 64)?;
        add(&kernel, &queue, &mut buffer, 0)?;
        add(&kernel, &queue, &mut buffer, 1)?;
        add(&kernel, &queue, &mut buffer, 32)?;
        let values = buffer.to_vec(&queue)?;
        assert_eq!([values[0], values[1], values[63]], [1, 2, 3]);
        Ok(())
    });
}

#[test]
fn a_launch_allocates_nothing() {
    let queue = Queue::new(&Context::new(&crate::Device::best().unwrap()).unwrap()).unwrap();
    if queue.device().is_simulator() {
        return skip("the simulator's views are copied, so that stray accesses show");
    }
    let kernel = Program::build(queue.context(), SOURCE).unwrap().kernel("add").unwrap();
    let mut buffer = Buffer::zeroed(&queue, 512).unwrap();
    // A view that cannot be a sub-buffer needs events.
    let start = if queue.device().bugs().frees_used_sub_buffers { 0 } else { 256 };
    let mut launch_twice =
        || [0, start].map(|from| add(&kernel, &queue, &mut buffer, from).unwrap());
    launch_twice();
    let before = heap::allocations_by_this_thread();
    launch_twice();
    assert_eq!(heap::allocations_by_this_thread(), before);
}

#[test]
fn a_launch_by_name_or_with_bound_arguments_allocates_nothing() {
    let queue = Queue::new(&Context::new(&crate::Device::best().unwrap()).unwrap()).unwrap();
    let kernel = Program::build(queue.context(), SOURCE).unwrap().kernel("add").unwrap();
    let mut bound = kernel.bind(crate::args! { n: 2u32 }).unwrap();
    let mut x = Buffer::<u32>::zeroed(&queue, 1).unwrap();
    // SAFETY: the one work-item touches the one element.
    let mut launch = || unsafe {
        kernel.launch(&queue, 1, crate::args! { n: 1u32, x: &mut x }).unwrap();
        bound.launch(&queue, 1, crate::args! { x: &mut x }).unwrap();
        bound.launch(&queue, 1, (&mut x,)).unwrap();
    };
    launch();
    let before = heap::allocations_by_this_thread();
    launch();
    assert_eq!(heap::allocations_by_this_thread(), before);
    assert_eq!(x.to_vec(&queue).unwrap(), [10]);
}
