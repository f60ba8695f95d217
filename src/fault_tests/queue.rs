//! Ordering, waiting, and commands that fail.

use std::{
    collections::HashSet,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use super::{
    Fake,
    support::{fail_each_call_on_a_queue, queue, queue_posing_as},
};
use crate::{
    Buffer, Error, Flag, Pinned, Program, Queue,
    error::{PoisonCause, Status},
    ffi::sys,
    with_timeout,
};

const STATUS: u32 = sys::CL_EVENT_COMMAND_EXECUTION_STATUS;

#[test]
fn waiting_and_awaiting_flush_first() {
    let fake = Fake::start();
    let queue = queue(&fake);
    let unflushed = AtomicBool::new(false);
    fake.script(move |call| {
        if call.name.starts_with("clEnqueue") || call.name == "clFlush" {
            unflushed.store(call.name != "clFlush", SeqCst);
        }
        match unflushed.load(SeqCst) {
            // A real driver would hang.
            true if call.name == "clWaitForEvents" => Some(sys::CL_INVALID_OPERATION),
            true if call.asks("clGetEventInfo", STATUS) => {
                call.answer(&sys::CL_QUEUED.to_ne_bytes())
            }
            _ => None,
        }
    });

    queue.marker().unwrap().wait().unwrap();
    pollster::block_on(queue.marker().unwrap()).unwrap();
    let buffer = Buffer::filled(&queue, 2, 5u8).unwrap();
    assert_eq!(pollster::block_on(buffer.start_read(&queue, vec![0; 2]).unwrap()).unwrap(), [5, 5]);
}

#[test]
fn one_queue_makes_no_events_and_two_wait_only_for_what_they_share() {
    let fake = Fake::start();
    let first = queue(&fake);
    if first.device().is_simulator() {
        return super::support::skip("the simulator's launches read copies of their arguments");
    }
    let source = "kernel void copy(global int* to, global int* from) { *to = *from; }";
    let copy = Program::build(first.context(), source).unwrap().kernel("copy").unwrap();
    // For each launch: how many events it waits for, and whether it makes one.
    let launches = Arc::new(Mutex::new(Vec::new()));
    let seen = launches.clone();
    fake.script(move |call| {
        if let ("clEnqueueNDRangeKernel", &[.., waits, _, event]) = (call.name, call.args) {
            seen.lock().unwrap().push((waits, event != 0));
        }
        None
    });
    let launch = |queue: &Queue, to: &mut Buffer<i32>, from: &Buffer<i32>| {
        // SAFETY: the one work-item stays within the one element of each.
        unsafe { copy.launch(queue, 1, (to, from)).unwrap() };
        launches.lock().unwrap().pop().unwrap()
    };
    let new = |queue: &Queue| Buffer::<i32>::zeroed(queue, 1).unwrap();

    let (mut a, b) = (new(&first), new(&first));
    assert_eq!(launch(&first, &mut a, &b), (0, false));

    let second = Queue::new(first.context()).unwrap();
    let (mut c, mut d) = (new(&second), new(&second));
    d.fill(&second, 1).unwrap();
    assert_eq!(launch(&second, &mut c, &d), (0, false));
    assert_eq!(launch(&first, &mut a, &b), (0, false));
    assert_eq!(launch(&first, &mut a, &c), (1, true));

    // `c` has moved, so it gets events, until it has stayed for a while.
    assert_eq!(launch(&second, &mut c, &d), (1, true));
    assert_eq!(launch(&second, &mut c, &d), (0, true));
    let settled = (0..20).map(|_| launch(&second, &mut c, &d)).last();
    assert_eq!(settled, Some((0, false)));

    // Each queue waits once for what both of them only read.
    assert_eq!(launch(&first, &mut a, &d), (1, true));
    for _ in 0..3 {
        assert_eq!(launch(&first, &mut a, &d), (0, false));
    }

    drop(second);
    assert_eq!(launch(&first, &mut a, &c), (0, false));
}

#[test]
fn a_failed_command_poisons_its_context_and_no_other() {
    let fake = Fake::start();
    let (queue, healthy) = (queue(&fake), queue(&fake));
    let mut buffer = Buffer::from_slice(&queue, &[1u32, 2]).unwrap();
    let writing = buffer.start_write(&queue, vec![3, 4]).unwrap();
    let event = queue.marker().unwrap();
    let failed = event.as_raw() as usize;
    fake.script(move |call| {
        let asked = call.asks("clGetEventInfo", STATUS) && call.args[0] == failed;
        asked.then(|| call.answer(&sys::CL_OUT_OF_RESOURCES.to_ne_bytes()))?
    });

    // Nobody has waited for the failed command itself.
    let poisoned = |error| {
        matches!(error, Some(Error::Poisoned(PoisonCause::Status(Status::OUT_OF_RESOURCES))))
    };
    assert!(poisoned(buffer.to_vec(&queue).err()));
    assert!(poisoned(pollster::block_on(event).err()));
    assert!(poisoned(buffer.fill(&queue, 0).err()));
    assert!(poisoned(writing.event().wait().err()));
    let refused = buffer.start_write(&queue, writing.into_host().unwrap()).unwrap_err();
    assert!(poisoned(Some(refused.cause)));
    assert_eq!(refused.value, [3, 4]);
    assert!(poisoned(buffer.map_host(&queue).err()));
    assert!(poisoned(Buffer::<u8>::zeroed(&queue, 0).err()));
    assert!(poisoned(Queue::new(queue.context()).err()));
    assert!(poisoned(queue.finish().err()));
    assert!(queue.context().is_poisoned());
    assert_eq!(Buffer::filled(&healthy, 1, 3u8).unwrap().to_vec(&healthy).unwrap(), [3]);
}

#[test]
fn a_refused_call_leaves_everything_usable() {
    let fake = Fake::start();
    let queue = queue(&fake);
    let mut buffer = Buffer::from_slice(&queue, &[1u32, 2]).unwrap();
    // Some drivers are finished with a marker, and a failure to finish does poison.
    let refused = Mutex::new(HashSet::from(["clEnqueueMarkerWithWaitList"]));
    fake.script(move |call| {
        let first = call.name.starts_with("clEnqueue") && refused.lock().unwrap().insert(call.name);
        first.then_some(sys::CL_OUT_OF_HOST_MEMORY)
    });

    assert!(buffer.fill(&queue, 9).is_err());
    assert_eq!(buffer.start_write(&queue, vec![9, 9]).unwrap_err().value, [9, 9]);
    assert!(buffer.to_vec(&queue).is_err());
    assert!(buffer.map_host(&queue).is_err());
    let mut mapped = buffer.map_host(&queue).unwrap();
    mapped[0] = 7;
    assert!(mapped.unmap().is_err());
    assert_eq!(buffer.to_vec(&Queue::new(queue.context()).unwrap()).unwrap(), [7, 2]);
}

/// rusticl can end a marker just before it marks the earlier commands complete.
#[test]
fn an_event_that_lags_behind_its_queue_is_complete_after_finish() {
    let fake = Fake::start();
    let Some(queue) = queue_posing_as(&fake, b"rusticl") else { return };
    let event = queue.marker().unwrap();
    let (lagging, awaited) = (event.as_raw().addr(), AtomicBool::new(false));
    fake.script(move |call| {
        // SAFETY: a wait has a list of at least one event.
        if call.name == "clWaitForEvents" && unsafe { *(call.args[1] as *const usize) } == lagging {
            awaited.store(true, SeqCst);
        }
        let asked = call.asks("clGetEventInfo", sys::CL_EVENT_COMMAND_EXECUTION_STATUS);
        (asked && call.args[0] == lagging && !awaited.load(SeqCst))
            .then(|| call.answer(&sys::CL_RUNNING.to_ne_bytes()))?
    });
    assert!(!event.is_complete().unwrap());
    queue.finish().unwrap();
    assert!(event.is_complete().unwrap());
}

#[test]
fn a_long_command_does_not_keep_the_events_of_later_ones() {
    let fake = Fake::start();
    let context = queue(&fake).context().clone();
    let built = Queue::builder(&context).out_of_order(true).build().ok();
    let device = context.device();
    let runs_two = device.capabilities().contains(crate::Capabilities::EXEC_NATIVE_KERNEL)
        && device.max_compute_units() > 1
        && !device.is_simulator();
    let Some(queue) = built.filter(|queue| queue.is_out_of_order() && runs_two) else {
        return super::support::skip("no command can overtake a native kernel");
    };
    let [mut busy, mut free] = [(); 2].map(|()| Buffer::<u8>::zeroed(&queue, 1).unwrap());
    let (release, released) = std::sync::mpsc::channel::<()>();
    let task = queue.run_native((&mut busy,), move |_| released.recv().is_err()).unwrap();
    let before = fake.live_objects();
    for _ in 0..200 {
        free.start_write(&queue, vec![1]).unwrap().wait().unwrap();
    }
    let after = fake.live_objects();
    drop(release);
    assert!(task.wait().unwrap());
    assert!(after < before + 30, "{before} objects became {after}");
}

#[test]
fn what_is_dropped_early_leaves_no_object_once_its_commands_have_ended() {
    let fake = Fake::start();
    let queue = queue(&fake);
    let buffer = Buffer::<u8>::zeroed(&queue, 3).unwrap();
    let (flag, pinned) = (Flag::new(queue.context()).unwrap(), Pinned::zeroed(&queue, 3).unwrap());
    let reading = buffer.start_read(&queue, pinned).unwrap();
    fake.script(|call| {
        call.asks("clGetEventInfo", STATUS).then(|| call.answer(&sys::CL_RUNNING.to_ne_bytes()))?
    });
    assert!(matches!(queue.finish_timeout(Duration::ZERO), Err(Error::TimedOut)));
    queue.context().abandon();
    drop((reading, flag, buffer, queue));
    assert!(fake.live_objects() > 0);

    fake.script(|_| None);
    assert!(fake.wait_for_releases());
}

#[test]
fn every_failed_call_under_a_deadline_is_an_error_and_leaks_nothing() {
    fail_each_call_on_a_queue(&["clEnqueueMarkerWithWaitList", "clWaitForEvents"], |queue| {
        let mut buffer = Buffer::<u8>::zeroed(queue, 2)?;
        with_timeout(Duration::from_secs(600), || {
            buffer.map_host(queue)?[1] = 7;
            assert_eq!(buffer.to_vec(queue)?, [0, 7]);
            queue.finish()
        })
    });
}
