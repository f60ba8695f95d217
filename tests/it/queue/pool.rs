use std::{
    collections::HashSet,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Barrier, Mutex,
        atomic::{AtomicUsize, Ordering::SeqCst},
        mpsc,
    },
};

use safecl::{Buffer, Device, Error, Program, Queue, QueuePool, Result};

use crate::support::{assert_refused, device, poison, queue, within_a_minute};

fn pool(queues: usize) -> QueuePool {
    QueuePool::new(&vec![device(); queues]).unwrap()
}

fn echo(queue: &Queue, job: u32) -> Result<u32> {
    Ok(Buffer::filled(queue, 1, job)?.to_vec(queue)?[0])
}

#[test]
fn results_come_in_order_from_the_devices_of_every_platform() {
    let devices = [Device::all().unwrap(), vec![device()]].concat();
    let (all_have_one, used) = (Barrier::new(devices.len()), Mutex::new(HashSet::new()));
    let outcome = QueuePool::new(&devices).unwrap().map(
        0..50,
        |queue| {
            Program::build(queue.context(), "kernel void square(global uint* x) { *x *= *x; }")?
                .kernel("square")
        },
        |queue, square, job: u32| {
            if used.lock().unwrap().insert(queue.as_raw().addr()) {
                all_have_one.wait();
            }
            let mut x = Buffer::filled(queue, 1, job)?;
            // SAFETY: the one work-item touches the one element.
            unsafe { square.launch(queue, 1, (&mut x,))? };
            Ok(x.to_vec(queue)?[0])
        },
    );
    assert!(outcome.failures.is_empty());
    assert!(outcome.into_results().unwrap().into_iter().eq((0..50).map(|job| job * job)));
    assert_eq!(used.into_inner().unwrap().len(), devices.len());
}

#[test]
fn a_free_device_takes_the_jobs_of_a_busy_one() {
    within_a_minute(|| {
        let (last_done, wait_for_last) = mpsc::channel();
        let wait_for_last = Mutex::new(wait_for_last);
        let outcome = pool(2).map(
            0..300,
            |_| Ok(()),
            |queue, (), job| {
                match job {
                    0 => wait_for_last.lock().unwrap().recv().unwrap(),
                    299 => last_done.send(()).unwrap(),
                    _ => {}
                }
                Ok(queue.as_raw().addr())
            },
        );
        let queues = outcome.into_results().unwrap();
        assert!(queues[1..].iter().all(|&queue| queue != queues[0]));
    });
}

#[test]
fn a_failed_device_costs_only_the_job_that_it_had() {
    let pool = pool(3);
    let run = |bad: u32| {
        pool.map(
            0..40,
            |_| Ok(()),
            |queue, (), job| {
                if job == bad { poison(queue).map(|()| job) } else { echo(queue, job) }
            },
        )
    };
    let outcome = run(7);
    for (job, result) in (0..).zip(&outcome.results) {
        match result {
            Ok(value) => assert!(*value == job && job != 7),
            Err(failure) => assert!(job == 7 && matches!(failure.error, Error::Poisoned(_))),
        }
    }
    assert_eq!((outcome.results.len(), outcome.failures.len()), (40, 1));
    assert!(outcome.failures[0].to_string().contains(device().name()));

    let again = run(u32::MAX);
    assert!(again.failures.is_empty());
    assert!(again.into_results().unwrap().into_iter().eq(0..40));
}

#[test]
fn a_failed_set_up_costs_no_job_and_a_bad_job_no_device() {
    let pool = pool(2);
    let is_first = |queue: &Queue| queue.context() == pool.queues()[0].context();
    let outcome = pool.map(
        0..6,
        |queue| Buffer::<u8>::zeroed(queue, if is_first(queue) { usize::MAX } else { 3 }),
        |_, buffer, job| buffer.slice(..job % 5).map(|view| view.len()),
    );
    let results: Vec<_> = outcome.results.into_iter().map(Result::ok).collect();
    assert_eq!(results, [Some(0), Some(1), Some(2), Some(3), None, Some(0)]);
    assert!(matches!(&outcome.failures[..], [only] if matches!(only.error, Error::OutOfMemory(_))));
}

#[test]
fn every_job_has_an_answer_when_all_devices_fail() {
    within_a_minute(|| {
        let pool = QueuePool::from_queues([queue(), queue()]).unwrap();
        let outcome = pool.map(0..100, |_| Ok(()), |queue, (), _| poison(queue));
        assert_eq!((outcome.results.len(), outcome.failures.len()), (100, 2));
        assert!(outcome.results.iter().all(Result::is_err));
        assert_refused(QueuePool::new(&[]), &["at least one device"]);
    });
}

#[test]
fn an_endless_stream_is_read_only_a_little_ahead() {
    let taken = AtomicUsize::new(0);
    let jobs = (0..).inspect(|_| _ = taken.fetch_add(1, SeqCst));
    let (first, failures) = pool(2).lookahead(5).stream(
        jobs,
        |_| Ok(()),
        |queue, (), job| echo(queue, job),
        |results| results.take(20).map(Result::unwrap).collect::<Vec<_>>(),
    );
    assert!(first.into_iter().eq(0..20) && failures.is_empty());
    assert!(taken.load(SeqCst) <= 25, "{taken:?} jobs were taken");
}

#[test]
fn a_panic_reaches_the_caller_and_leaves_the_pool_usable() {
    within_a_minute(|| {
        let pool = pool(2);
        for place in ["jobs", "set-up", "work"] {
            let trap = |here: &str, armed: bool| assert!(here != place || !armed, "in {place}");
            let jobs = (0..20).inspect(|&job| trap("jobs", job == 9));
            let set_up = |_: &Queue| {
                trap("set-up", true);
                Ok(())
            };
            let work = |queue: &Queue, (): &mut (), job| {
                echo(queue, job).inspect(|_| trap("work", job == 9))
            };
            let panic =
                catch_unwind(AssertUnwindSafe(|| pool.map(jobs, set_up, work))).unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&format!("in {place}")));
        }
        let outcome = pool.map(0..3, |_| Ok(()), |queue, (), job| echo(queue, job));
        assert_eq!(outcome.into_results().unwrap(), [0, 1, 2]);
    });
}

#[test]
fn a_job_may_depend_on_the_result_before_it() {
    let pool = QueuePool::new(&[crate::support::device()]).unwrap();
    let (requests, jobs) = std::sync::mpsc::channel();
    let double = |_: &safecl::Queue, (): &mut (), job: u32| Ok(2 * job);
    let (last, _) = pool.stream(
        jobs,
        |_| Ok(()),
        double,
        move |results| {
            (0..5).fold(1, |value, _| {
                requests.send(value).unwrap();
                results.next().unwrap().unwrap()
            })
        },
    );
    assert_eq!(last, 32);
}
