//! A pool of queues as a service.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Barrier, Mutex,
        atomic::{AtomicUsize, Ordering::SeqCst},
        mpsc,
    },
    time::Duration,
};

use safecl::{Buffer, Error, Queue, QueuePool, queue::PoolEvent, with_timeout};

use crate::support::{device, gate, poison, queue, within_a_minute};

const SHORT: Duration = Duration::from_millis(5);

fn pool(queues: usize) -> QueuePool {
    QueuePool::new(&vec![device(); queues]).unwrap()
}

#[derive(Debug, thiserror::Error)]
enum JobError {
    #[error(transparent)]
    OpenCl(#[from] Error),
    #[error("job {0} is odd")]
    Odd(u32),
    #[error("no licence")]
    NoLicence,
}

#[test]
fn unordered_results_pass_a_slow_job() {
    within_a_minute(|| {
        let (release, released) = mpsc::channel::<()>();
        let released = Mutex::new(released);
        let (jobs, _) = pool(2).lookahead(2).unordered().stream(
            0..20u64,
            |_| Ok(()),
            |_, (), job| Ok((job, job == 0 && released.lock().unwrap().recv().is_ok())),
            |results| {
                let mut jobs = Vec::new();
                while let Some(PoolEvent::Done { job, result }) = results.next_event() {
                    assert_eq!(result.unwrap(), (job, job == 0));
                    jobs.push(job);
                    if job == 19 {
                        assert!(matches!(results.next_event_timeout(SHORT), Err(Error::TimedOut)));
                        release.send(()).unwrap();
                    }
                }
                jobs
            },
        );
        assert!(jobs.into_iter().eq((1..20).chain([0])));
    });
}

#[test]
fn a_poisoned_device_is_set_up_again_unless_its_queue_was_given() {
    let set_ups = AtomicUsize::new(0);
    let run = |pool: QueuePool| {
        let outcome = pool.map(
            0..6u8,
            |queue| Buffer::zeroed(queue, 1).inspect(|_| _ = set_ups.fetch_add(1, SeqCst)),
            |queue, buffer, job| {
                if (1..4).contains(&job) {
                    poison(queue)?;
                }
                buffer.fill(queue, job)?;
                Ok(buffer.to_vec(queue)?[0])
            },
        );
        let blamed = Vec::from_iter(outcome.failures.iter().map(|failure| failure.job.unwrap()));
        (Vec::from_iter(outcome.results.into_iter().flatten()), blamed, set_ups.swap(0, SeqCst))
    };
    assert_eq!(run(pool(1)), (vec![0, 4, 5], vec![1, 2, 3], 4));
    assert_eq!(run(QueuePool::from_queues([queue()]).unwrap()), (vec![0], vec![1], 1));
}

#[test]
fn a_failed_set_up_reaches_the_consumer_before_any_job_comes() {
    within_a_minute(|| {
        let pool = pool(2).error_type::<JobError>();
        let (second, (requests, jobs)) = (pool.queues()[1].clone(), mpsc::channel());
        let ((), unseen) = pool.stream(
            jobs,
            |queue| if *queue == second { Err(JobError::NoLicence) } else { Ok(()) },
            |_, (), job: u32| Ok(job),
            move |results| {
                let Some(PoolEvent::Stopped(failure)) = results.next_event() else { panic!() };
                assert!(matches!(failure.error, JobError::NoLicence));
                assert_eq!((failure.index, failure.job), (1, None));
                requests.send(5).unwrap();
                assert_eq!(results.next().unwrap().unwrap(), 5);
            },
        );
        assert!(unseen.is_empty());
    });
}

#[test]
fn errors_have_the_users_type_and_tell_identical_devices_apart() {
    let (pool, both) = (pool(2).error_type::<JobError>(), Barrier::new(2));
    let outcome = pool.map(
        [1, 3],
        |_| Ok(()),
        |_, (), job| -> Result<(), _> {
            both.wait();
            Err(JobError::Odd(job))
        },
    );
    assert!(outcome.failures.is_empty());
    let errors = Vec::from_iter(outcome.results.into_iter().map(Result::unwrap_err));
    assert_eq!(errors[0].index + errors[1].index, 1);
    let expected = format!("on device {}, {}: job 3 is odd", errors[1].index, device());
    assert_eq!((errors[1].to_string(), errors[1].job), (expected, Some(1)));

    let outcome = pool.map(0..2, |_| Err::<(), _>(JobError::NoLicence), |_, (), _| Ok(()));
    assert_eq!(outcome.failures.len(), 2);
    assert!(outcome.into_results().unwrap_err().to_string().ends_with("no licence"));
}

#[test]
fn a_stuck_device_holds_up_neither_the_next_job_nor_the_end_of_the_run() {
    if gate(&queue()).map(|gate| gate.complete().unwrap()).is_none() {
        return;
    }
    let gates = Mutex::new(Vec::new());
    let block = |queue: &Queue| gates.lock().unwrap().extend(gate(queue));

    let outcome = pool(1).job_timeout(SHORT).map(
        0..2,
        |_| Ok(()),
        |queue, (), _| {
            block(queue);
            Ok(())
        },
    );
    let timed_out = |error: &Error| matches!(error, Error::TimedOut);
    assert!(outcome.results.iter().all(|result| timed_out(&result.as_ref().unwrap_err().error)));
    assert_eq!((outcome.failures.len(), gates.lock().unwrap().len()), (2, 2));

    // The pool cannot tell that this error is a timeout.
    let outcome = pool(1).error_type::<JobError>().map(
        [()],
        |_| Ok(()),
        |queue, (), ()| {
            block(queue);
            Ok(queue.finish_timeout(SHORT)?)
        },
    );
    assert!(matches!(outcome.into_results().unwrap_err().error, JobError::OpenCl(Error::TimedOut)));

    let set_up = |queue: &Queue| {
        block(queue);
        Ok(())
    };
    let outcome = with_timeout(SHORT, || pool(1).map(0..3, set_up, |_, (), job| Ok(job)));
    assert_eq!(outcome.results.len(), 3);
    assert!(outcome.results.iter().all(|result| timed_out(&result.as_ref().unwrap_err().error)));
    gates.into_inner().unwrap().into_iter().for_each(|gate| gate.complete().unwrap());
}

#[test]
fn a_command_that_one_run_leaves_behind_does_not_hold_up_the_next() {
    if gate(&queue()).map(|gate| gate.complete().unwrap()).is_none() {
        return;
    }
    within_a_minute(|| {
        let (pool, gates) = (pool(1), Mutex::new(Vec::new()));
        let fail = |queue: &Queue| {
            gates.lock().unwrap().extend(gate(queue));
            Buffer::<u8>::zeroed(queue, 1)?.slice(2..).map(drop)
        };
        let assert_works = || {
            let outcome = pool.map([7], |_| Ok(()), |_, (), job| Ok(job));
            assert_eq!(outcome.into_results().unwrap(), [7]);
        };

        assert!(pool.map([()], |_| Ok(()), |queue, (), ()| fail(queue)).into_results().is_err());
        assert_works();
        assert!(pool.map([()], fail, |_, (), ()| Ok(())).into_results().is_err());
        assert_works();
        let panics =
            |queue: &Queue, (): &mut (), ()| fail(queue).inspect_err(|error| panic!("{error}"));
        assert!(catch_unwind(AssertUnwindSafe(|| pool.map([()], |_| Ok(()), panics))).is_err());
        assert_works();
        gates.into_inner().unwrap().into_iter().for_each(|gate| gate.complete().unwrap());
    });
}
