use safecl::{Buffer, Capabilities, Event, Queue, UserEvent, error::Status};

use crate::support::{
    Ptr, assert_poisoned, c_function, in_new_process, is_simulator, lacks, queue, second_queue,
    skip, within_a_minute,
};

/// A buffer of zeros, with a fill of sevens held back by the event.
fn gated_fill(queue: &Queue) -> (UserEvent, Buffer<u32>) {
    let mut buffer = Buffer::zeroed(queue, 4).unwrap();
    queue.finish().unwrap();
    // SAFETY: no test waits for the queue before it has ended the event.
    let gate = unsafe { UserEvent::new(queue.context()) }.unwrap();
    queue.wait_for(gate.event()).unwrap();
    buffer.fill(queue, 7).unwrap();
    (gate, buffer)
}

#[test]
fn commands_wait_until_the_event_is_complete() {
    within_a_minute(|| {
        let queue = queue();
        let (gate, buffer) = gated_fill(&queue);
        let event = gate.event().clone();
        assert!(!event.is_complete().unwrap());
        gate.complete().unwrap();
        pollster::block_on(event).unwrap();
        assert_eq!(buffer.to_vec(&second_queue(&queue)).unwrap(), [7; 4]);
    });
}

#[test]
fn a_second_wait_does_not_cancel_the_first() {
    within_a_minute(|| {
        if lacks(Capabilities::OUT_OF_ORDER_QUEUES) || is_simulator() {
            return;
        }
        let queue = second_queue(&queue());
        let mut buffer = Buffer::<u32>::zeroed(&queue, 4).unwrap();
        let over = queue.marker().unwrap();
        over.wait().unwrap();
        // SAFETY: nothing waits for the queue before the event has ended.
        let gate = unsafe { UserEvent::new(queue.context()) }.unwrap();
        queue.wait_for(gate.event()).unwrap();
        queue.wait_for(&over).unwrap();
        let write = buffer.start_write(&queue, vec![7; 4]).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(50));
        let ran_early = write.is_complete().unwrap();
        gate.complete().unwrap();
        assert!(!ran_early);
    });
}

/// Enqueues `commands` behind a user event, which the driver is then told has failed.
fn behind_a_failure<T>(queue: &Queue, commands: impl FnOnce() -> T) -> T {
    // SAFETY: these are the functions' signatures, and the event ends before any wait.
    unsafe {
        let create: unsafe extern "system" fn(Ptr, *mut i32) -> Ptr =
            c_function("clCreateUserEvent");
        let end: unsafe extern "system" fn(Ptr, i32) -> i32 = c_function("clSetUserEventStatus");
        let raw = create(queue.context().as_raw(), &mut 0);
        queue.wait_for(&Event::from_raw(queue.context(), raw).unwrap()).unwrap();
        let enqueued = commands();
        assert_eq!(end(raw, Status::OUT_OF_RESOURCES.code()), 0);
        enqueued
    }
}

/// `look` is the first to meet the failure, given the queue, the buffer and a later marker.
fn a_failure_is_seen_by(look: fn(&Queue, &mut Buffer<u32>, Event) -> safecl::Result<()>) {
    in_new_process(&[], || {
        within_a_minute(move || {
            let queue = queue();
            let mut buffer = Buffer::<u32>::zeroed(&queue, 4).unwrap();
            queue.finish().unwrap();
            let marker = behind_a_failure(&queue, || {
                buffer.fill(&queue, 7).unwrap();
                queue.marker().unwrap()
            });
            assert_poisoned(look(&queue, &mut buffer, marker.clone()));
            assert_poisoned(buffer.to_vec(&queue));
            assert_poisoned(pollster::block_on(marker));
            assert_poisoned(queue.finish());
        });
    });
}

macro_rules! failures {
    ($($test:ident: $look:expr;)+) => {$(
        #[test]
        fn $test() {
            a_failure_is_seen_by($look);
        }
    )+};
}

failures! {
    a_failed_command_fails_a_read: |queue, buffer, _| buffer.to_vec(queue).map(drop);
    a_failed_command_fails_a_mapping: |queue, buffer, _| buffer.map_host(queue).map(drop);
    a_failed_command_fails_a_finish: |queue, _, _| queue.finish();
    a_failed_command_fails_a_wait: |_, _, marker| marker.wait();
    a_failed_command_fails_an_await: |_, _, marker| pollster::block_on(marker);
    a_failed_command_fails_a_later_transfer:
        |queue, buffer, _| pollster::block_on(buffer.start_read(queue, vec![0; 4])?).map(drop);
    a_failed_command_fails_another_queue:
        |queue, buffer, _| buffer.to_vec(&Queue::new(queue.context())?).map(drop);
}

#[test]
fn a_failed_command_ends_the_transfers_that_wait_for_it_on_other_queues() {
    if is_simulator() {
        return skip("Oclgrind runs commands in a flush, which would wait for the user event");
    }
    within_a_minute(|| {
        let queue = queue();
        let other = Queue::new(queue.context()).unwrap();
        let mut buffer = Buffer::<u32>::zeroed(&queue, 4).unwrap();
        let read = behind_a_failure(&queue, || {
            buffer.fill(&queue, 7).unwrap();
            buffer.start_read(&other, vec![0; 4]).unwrap()
        });
        assert_poisoned(pollster::block_on(read));
        assert_poisoned(buffer.to_vec(&other));
    });
}

#[test]
fn an_event_that_is_dropped_or_failed_poisons_and_hangs_nothing() {
    within_a_minute(|| {
        for end in [drop, UserEvent::fail] {
            let queue = queue();
            let (gate, buffer) = gated_fill(&queue);
            let (event, marker) = (gate.event().clone(), queue.marker().unwrap());
            end(gate);
            assert_poisoned(event.wait());
            assert_poisoned(pollster::block_on(marker));
            assert_poisoned(buffer.to_vec(&queue));
            assert_poisoned(queue.finish());
        }
    });
}
