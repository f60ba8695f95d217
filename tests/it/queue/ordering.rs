//! Launches that have no events, while their context has several queues.

use std::{sync::mpsc, thread};

use safecl::{Buffer, Capabilities, Kernel, Queue, UserEvent};

use crate::support::{is_simulator, kernel, lacks, queue, skip, within_a_minute};

const ADD: &str = "kernel void add(global uint* sum, global const uint* x) { *sum += *x; }";

fn two_queues() -> ([Queue; 2], Kernel) {
    let first = queue();
    let (second, add) = (Queue::new(first.context()).unwrap(), kernel(&first, ADD, "add"));
    ([first, second], add)
}

fn launch(add: &Kernel, queue: &Queue, sum: &mut Buffer<u32>, x: &Buffer<u32>) {
    // SAFETY: the one work-item stays within the one element of each.
    unsafe { add.launch(queue, 1, (sum, x)).unwrap() }
}

#[test]
fn another_queue_does_not_wait_behind_a_later_user_event() {
    if is_simulator() {
        return skip("Oclgrind runs commands in a flush, which would wait for the user event");
    }
    within_a_minute(|| {
        let ([first, second], add) = two_queues();
        let [mut early, mut late, one] = [0, 0, 1].map(|x| Buffer::filled(&first, 1, x).unwrap());
        launch(&add, &first, &mut early, &one);
        // SAFETY: the one wait before the event ends is for a command that it does not hold back.
        let gate = unsafe { UserEvent::new(first.context()) }.unwrap();
        first.wait_for(gate.event()).unwrap();
        launch(&add, &first, &mut late, &one);
        assert_eq!(early.to_vec(&second).unwrap(), [1]);
        let held_back = late.start_read(&second, vec![0]).unwrap();
        assert!(!held_back.is_complete().unwrap());
        gate.complete().unwrap();
        assert_eq!(held_back.wait().unwrap(), [1]);
    });
}

#[test]
fn another_queue_does_not_wait_behind_a_later_native_kernel() {
    if lacks(Capabilities::EXEC_NATIVE_KERNEL) {
        return;
    }
    // Intel's runtime counts the waiting thread among its units, which it does not always put to work.
    let device = crate::support::device();
    let waiters = u32::from(device.platform().name().starts_with("Intel"));
    if is_simulator() || device.max_compute_units() < 2 + waiters {
        return skip("no command can overtake a native kernel");
    }
    within_a_minute(|| {
        let ([first, second], add) = two_queues();
        let [mut sum, one] = [0, 1].map(|x| Buffer::filled(&first, 1, x).unwrap());
        launch(&add, &first, &mut sum, &one);
        let (release, released) = mpsc::channel::<()>();
        let task = first.run_native((), move |()| released.recv().is_err()).unwrap();
        assert_eq!(sum.to_vec(&second).unwrap(), [1]);
        drop(release);
        assert!(task.wait().unwrap());
    });
}

/// Threads read one buffer on two queues, while another keeps ending the queues' batches.
#[test]
fn a_write_follows_the_reads_of_all_threads() {
    within_a_minute(|| {
        let (queues, add) = two_queues();
        let mut x = Buffer::<u32>::zeroed(&queues[0], 1).unwrap();
        let mut sums = [0, 1, 2, 3].map(|i| Buffer::<u32>::zeroed(&queues[i % 2], 1).unwrap());
        for round in 1..=20 {
            x.fill(&queues[round as usize % 2], round).unwrap();
            thread::scope(|scope| {
                for (sum, queue) in sums.iter_mut().zip(queues.iter().cycle()) {
                    scope.spawn(|| (0..round).for_each(|_| launch(&add, queue, sum, &x)));
                }
                queues.iter().cycle().take(6).for_each(|queue| drop(queue.marker().unwrap()));
            });
        }
        x.fill(&queues[1], 1 << 20).unwrap();
        for sum in &sums {
            assert_eq!(sum.to_vec(&queues[1]).unwrap(), [(1..=20).map(|n| n * n).sum::<u32>()]);
        }
    });
}

#[test]
fn small_writes_wait_for_nothing_and_keep_their_place() {
    within_a_minute(|| {
        let queue = queue();
        let add = kernel(&queue, ADD, "add");
        let [mut sum, mut x] = [0, 0].map(|x| Buffer::filled(&queue, 1, x).unwrap());
        // SAFETY: nothing waits before the event has ended.
        let gate = unsafe { UserEvent::new(queue.context()) }.unwrap();
        queue.wait_for(gate.event()).unwrap();
        let mut add_each = |values: std::ops::Range<u32>| {
            for value in values {
                x.write(&queue, &[value]).unwrap();
                launch(&add, &queue, &mut sum, &x);
            }
        };
        add_each(0..10);
        gate.complete().unwrap();
        // More than may wait at once.
        add_each(10..1100);
        assert_eq!(sum.to_vec(&queue).unwrap(), [(0..1100).sum::<u32>()]);
    });
}

#[test]
fn another_queue_follows_the_writes_to_many_parts() {
    if is_simulator() {
        return skip("Oclgrind runs commands in a flush, which would wait for the user event");
    }
    within_a_minute(|| {
        let first = queue();
        let second = Queue::new(first.context()).unwrap();
        let mut buffer = Buffer::<u32>::zeroed(&first, 300).unwrap();
        // SAFETY: nothing waits before the event has ended.
        let gate = unsafe { UserEvent::new(first.context()) }.unwrap();
        first.wait_for(gate.event()).unwrap();
        let mut parts: Vec<_> = buffer.chunks_mut(1).unwrap().collect();
        (1..).zip(&mut parts).for_each(|(value, part)| part.write(&first, &[value]).unwrap());
        let reads = [0, 150, 299].map(|index| parts[index].start_read(&second, vec![0]).unwrap());
        assert!(!reads[0].is_complete().unwrap());
        gate.complete().unwrap();
        assert_eq!(reads.map(|read| read.wait().unwrap()[0]), [1, 151, 300]);
    });
}
