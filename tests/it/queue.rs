mod deadline;
#[cfg(feature = "embed")]
mod miner;
mod ordering;
mod pool;
mod profile;
mod recovery;

use std::time::Duration;

use safecl::{Buffer, Capabilities, Error, Event, Kernel, Queue, queue::Profile};

use crate::support::{assert_refused, in_new_process, is_simulator, kernel, queue};

/// Takes a while, and then sets `x[0]` to `value`. llvmpipe cuts longer loops short.
const SLOW: &str = "kernel void slow(global uint* x, uint value, uint iterations) {
    uint noise = get_global_id(0);
    for (uint i = 0; i < iterations; i++) noise = noise * noise + i;
    x[get_global_id(0)] = get_global_id(0) ? noise : value;
}";

fn slowly_set(slow: &Kernel, queue: &Queue, buffer: &mut Buffer<u32>, value: u32) -> Event {
    let iterations: u32 = if is_simulator() { 2 } else { 50_000 };
    // SAFETY: each work-item writes its own element.
    unsafe { slow.launch_with_event(queue, buffer.len(), (buffer, value, iterations)).unwrap() }
}

#[test]
fn a_new_queue_waits_for_work_from_before_it_existed() {
    let first = queue();
    let slow = kernel(&first, SLOW, "slow");
    let mut buffer = Buffer::zeroed(&first, 512).unwrap();
    for value in 1..4 {
        slowly_set(&slow, &first, &mut buffer, value);
        let second = Queue::new(first.context()).unwrap();
        assert_eq!(buffer.to_vec(&second).unwrap()[0], value);
    }
}

#[test]
fn a_write_waits_for_reads_on_other_queues() {
    let first = queue();
    let second = Queue::new(first.context()).unwrap();
    let slow = kernel(&first, SLOW, "slow");
    let mut source = Buffer::filled(&first, 512, 1).unwrap();
    let mut target = Buffer::zeroed(&first, 512).unwrap();
    slowly_set(&slow, &first, &mut target, 5);
    target.copy_from(&first, &source).unwrap();
    source.fill(&second, 2).unwrap();
    assert_eq!(source.to_vec(&second).unwrap()[0], 2);
    assert_eq!(target.to_vec(&second).unwrap()[0], 1);
}

#[test]
fn explicit_waits_order_unrelated_commands() {
    let first = queue();
    let second = Queue::new(first.context()).unwrap();
    let mut buffer = Buffer::zeroed(&first, 512).unwrap();
    let event = slowly_set(&kernel(&first, SLOW, "slow"), &first, &mut buffer, 1);
    second.wait_for(&event).unwrap();
    second.barrier().unwrap();
    second.marker().unwrap().wait().unwrap();
    assert!(event.is_complete().unwrap());
}

#[test]
fn an_out_of_order_queue_works_or_names_the_capability() {
    let context = queue().context().clone();
    let built = Queue::builder(&context).out_of_order(true).build();
    if !context.device().capabilities().contains(Capabilities::OUT_OF_ORDER_QUEUES) {
        assert!(matches!(built, Err(Error::Unsupported(_))));
        return assert_refused(built, &["OUT_OF_ORDER_QUEUES", context.device().name()]);
    }
    let queue = built.unwrap();
    let mut buffer = Buffer::zeroed(&queue, 512).unwrap();
    slowly_set(&kernel(&queue, SLOW, "slow"), &queue, &mut buffer, 9);
    let copies: Vec<_> = (0..40).map(|_| buffer.to_buffer(&queue).unwrap()).collect();
    buffer.fill(&queue, 0).unwrap();
    assert!(copies.iter().all(|copy| copy.to_vec(&queue).unwrap()[0] == 9));
}

#[test]
fn one_context_spans_two_devices() {
    in_new_process(&[("POCL_DEVICES", "pthread pthread")], || {
        let devices = crate::support::device().platform().devices().unwrap();
        let context = safecl::Context::with_devices(&devices).unwrap();
        let [first, last] = [&devices[0], &devices[devices.len() - 1]]
            .map(|device| Queue::builder(&context).device(device).build().unwrap());
        let slow = kernel(&first, SLOW, "slow");
        let mut buffer = Buffer::zeroed(&first, 512).unwrap();
        slowly_set(&slow, &last, &mut buffer, 3);
        assert_eq!(buffer.to_vec(&first).unwrap()[0], 3);
    });
}

#[test]
fn dropping_the_last_handle_finishes_the_work() {
    let queue = queue();
    let mut buffer = Buffer::zeroed(&queue, 512).unwrap();
    let event = slowly_set(&kernel(&queue, SLOW, "slow"), &queue, &mut buffer, 1);
    drop((buffer, queue));
    assert!(event.is_complete().unwrap());
}

#[test]
fn futures_run_under_tokio_and_pollster() {
    async fn job(queue: Queue, slow: Kernel, value: u32) -> safecl::Result<u32> {
        let mut buffer = Buffer::zeroed(&queue, 512)?;
        let host = buffer.start_write(&queue, vec![0; 512])?.await?;
        let event = slowly_set(&slow, &queue, &mut buffer, value);
        let host = buffer.start_read(&queue, host)?.await?;
        event.await.map(|()| host[0])
    }

    let queue = queue();
    let slow = kernel(&queue, SLOW, "slow");
    assert_eq!(pollster::block_on(job(queue.clone(), slow.clone(), 9)).unwrap(), 9);

    let runtime = tokio::runtime::Builder::new_multi_thread().enable_time().build().unwrap();
    let tasks: Vec<_> =
        (0..4).map(|value| runtime.spawn(job(queue.clone(), slow.clone(), value))).collect();
    runtime.block_on(async {
        // Cancelled halfway, or finished.
        let hurried =
            tokio::time::timeout(Duration::from_millis(1), job(queue.clone(), slow, 7)).await;
        assert!(!matches!(hurried, Ok(Err(_))));
        for (value, task) in (0..).zip(tasks) {
            assert_eq!(task.await.unwrap().unwrap(), value);
        }
    });
}

#[test]
fn a_profile_lists_commands_and_writes_a_trace() {
    let plain = queue();
    assert_refused(plain.take_profile(), &["profiling(true)"]);

    let label = "say \"hi\"\\\n\u{1}";
    let queue = Queue::builder(plain.context()).profiling(true).label(label).build().unwrap();
    if queue.device().profiling_timer_resolution().unwrap() == 0 {
        assert!(matches!(queue.marker().unwrap().timing(), Err(Error::Unsupported(_))));
        return assert_refused(queue.take_profile(), &["unsupported", "measures times"]);
    }
    let slow = kernel(&queue, SLOW, "slow");
    let mut buffer = Buffer::zeroed(&queue, 512).unwrap();
    queue.take_profile().unwrap();
    slowly_set(&slow, &queue, &mut buffer, 1);
    let timing = slowly_set(&slow, &queue, &mut buffer, 2).timing().unwrap();
    buffer.to_vec(&queue).unwrap();

    let profile: Profile = [queue.take_profile().unwrap()].into_iter().collect();
    let commands: Vec<_> = profile.commands().collect();
    assert_eq!(
        commands.iter().map(|command| &command.name).collect::<Vec<_>>(),
        ["slow", "slow", "read"]
    );
    assert_eq!(commands[1].timing, timing);
    let table = profile.to_string();
    assert!(table.lines().any(|line| line.split_whitespace().take(2).eq(["slow", "2"])), "{table}");

    let mut trace = Vec::new();
    profile.write_trace(&mut trace).unwrap();
    let trace: serde_json::Value = serde_json::from_slice(&trace).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    assert!(events.iter().any(|event| event["args"]["name"] == label));
    assert_eq!(
        events.iter().filter(|event| event["ph"] == "X" && event["dur"].is_number()).count(),
        3
    );

    buffer.to_vec(&queue).unwrap();
    queue.context().trim();
    let trimmed = queue.take_profile().unwrap();
    assert_eq!((trimmed.commands().count(), trimmed.omitted(), profile.omitted()), (0, 1, 0));
    assert!(trimmed.to_string().ends_with("commands omitted: 1"));
}

#[test]
#[allow(clippy::mutable_key_type, reason = "a handle's hash is its identity")]
fn handles_are_equal_to_their_clones_alone() {
    fn check<T: Clone + Eq + std::hash::Hash>(first: T, second: T) {
        let all = std::collections::HashSet::from([first.clone(), second, first.clone()]);
        assert!(all.len() == 2 && all.contains(&first));
    }
    let (first, second) = (queue(), queue());
    check(first.context().clone(), second.context().clone());
    check(first.marker().unwrap(), first.marker().unwrap());
    let [up, down] = [(); 2].map(|()| safecl::Flag::new(first.context()).unwrap());
    check(up, down);
    check(Queue::new(first.context()).unwrap(), first);
}
