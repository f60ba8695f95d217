use super::{Fake, fail_each_call, queue};
use crate::{Buffer, Context, Kernel, Pinned, Program, ProgramCache, Queue, Result, Window};

const SOURCE: &str = "kernel void add(global uint* x, uint n) { x[get_global_id(0)] += n; }";

fn add(kernel: &Kernel, queue: &Queue, buffer: &mut Buffer<u32>, from: usize) -> Result<()> {
    let view = buffer.slice_mut(from..)?;
    // SAFETY: each work-item touches its own element.
    unsafe { kernel.launch(queue, view.len(), (view, 1u32)) }
}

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
fn every_failed_call_in_transfers_is_an_error_and_leaks_nothing() {
    // Clean-up in a drop has nobody to tell, and a flush or a poll is made again by the wait.
    let optional = ["clEnqueueUnmapMemObject", "clFlush", "clGetEventInfo"];
    fail_each_call(&optional, |device| {
        let context = Context::new(device)?;
        let first = Queue::new(&context)?;
        let mut buffer = Buffer::from_slice(&first, &[1u32, 2, 3, 4])?;
        let second = Queue::new(&context)?;
        buffer.map_host(&second)?[0] = 5;
        let host = buffer.start_read(&first, Pinned::zeroed(&first, 4)?)?.wait()?;
        buffer.copy_within(&second, 2.., 1)?;
        buffer.write_rect(
            &first,
            Window::new([2, 2]).at([1, 1]),
            &host,
            Window::new([2, 2]),
            [1, 1],
        )?;
        second.wait_for(&first.marker()?)?;
        assert_eq!(pollster::block_on(buffer.start_read(&second, vec![0; 4])?)?, [5, 3, 4, 5]);
        Ok(())
    });
}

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
fn a_reused_block_does_not_keep_a_dropped_queue() {
    let fake = Fake::start();
    let first = queue(&fake);
    let objects_with_one_buffer = || {
        let _buffer = Buffer::<u8>::zeroed(&first, 64).unwrap();
        first.finish().unwrap();
        fake.live_objects()
    };
    let before = objects_with_one_buffer();
    let second = Queue::new(first.context()).unwrap();
    // Until the marker that a second queue brings has ended, the pool counts the block as busy.
    first.finish().unwrap();
    drop((Buffer::<u8>::zeroed(&second, 64).unwrap(), second));
    assert_eq!(objects_with_one_buffer(), before);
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
fn a_million_operations_leave_memory_and_objects_flat() {
    let fake = Fake::start();
    let first = queue(&fake);
    let kernel = Program::build(first.context(), SOURCE).unwrap().kernel("add").unwrap();
    // The other drivers take several times as long for each command.
    let driver = first.device().quirks().driver;
    let operations = if driver == crate::device::Driver::Pocl { 1_000_000 } else { 20_000 };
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
                970..985 => drop(buffer.start_read(queue, vec![0; 256]).unwrap()),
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
fn a_launch_allocates_nothing() {
    let queue = Queue::new(&Context::new(&crate::Device::best().unwrap()).unwrap()).unwrap();
    let kernel = Program::build(queue.context(), SOURCE).unwrap().kernel("add").unwrap();
    let mut buffer = Buffer::zeroed(&queue, 512).unwrap();
    // A view that cannot be a sub-buffer needs events.
    let start = if queue.device().quirks().frees_used_sub_buffers { 0 } else { 256 };
    let mut launch_twice =
        || [0, start].map(|from| add(&kernel, &queue, &mut buffer, from).unwrap());
    launch_twice();
    let before = heap::allocations_by_this_thread();
    launch_twice();
    assert_eq!(heap::allocations_by_this_thread(), before);
}

/// Counts for each thread, as other tests run alongside.
mod heap {
    use std::{
        alloc::{GlobalAlloc, Layout, System},
        cell::Cell,
    };

    thread_local! {
        static HELD: Cell<isize> = const { Cell::new(0) };
        static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    }

    pub(super) fn held_by_this_thread() -> isize {
        HELD.get()
    }

    pub(super) fn allocations_by_this_thread() -> usize {
        ALLOCATIONS.get()
    }

    struct Counting;

    #[global_allocator]
    static ALLOCATOR: Counting = Counting;

    // SAFETY: the system's allocator does all the work.
    unsafe impl GlobalAlloc for Counting {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            HELD.set(HELD.get() + layout.size() as isize);
            ALLOCATIONS.set(ALLOCATIONS.get() + 1);
            // SAFETY: the caller's contract is the same.
            unsafe { System.alloc(layout) }
        }

        unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
            HELD.set(HELD.get() - layout.size() as isize);
            // SAFETY: the caller's contract is the same.
            unsafe { System.dealloc(pointer, layout) }
        }
    }
}
