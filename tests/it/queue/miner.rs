//! The `miner` example, on devices that fail.

#[path = "../../../examples/miner/device.rs"]
mod device;
#[path = "../../../examples/miner/search.rs"]
mod search;

use std::sync::{
    Mutex,
    atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

use safecl::{Error, QueuePool};

use self::{
    device::{MineError, Miner, Puzzle},
    search::{Report, search},
};
use crate::support::{device, poison};

const BATCH_SIZE: u64 = 64;

/// The batch with the answer poisons its device, which then comes back if it `recovers`.
fn lose_a_device(devices: usize, recovers: bool) {
    let puzzle = Puzzle::new("safecl", 9);
    let expected = (0..).find(|&nonce| puzzle.is_solved_by(nonce)).unwrap();
    assert!(expected > BATCH_SIZE, "the search would end in its first batch");
    let (lost_thread, failures) = (Mutex::new(None), Mutex::new(Vec::new()));
    let this_thread = || Some(std::thread::current().id());

    let progress = search(
        QueuePool::new(&vec![device(); devices]).unwrap(),
        BATCH_SIZE,
        |queue| match !recovers && *lost_thread.lock().unwrap() == this_thread() {
            true => Err(Error::NoDevice("unplugged".into()).into()),
            false => Miner::new(queue, &puzzle),
        },
        |miner, queue, nonces, should_stop| {
            if nonces.contains(&expected) && lost_thread.lock().unwrap().is_none() {
                *lost_thread.lock().unwrap() = this_thread();
                poison(queue)?;
            }
            miner.scan(queue, nonces, should_stop)
        },
        || false,
        |report| match report {
            Report::Failure(failure) => failures.lock().unwrap().push(failure),
            Report::Progress(progress) => assert!(progress.answer().is_none_or(|n| n == expected)),
        },
    );
    assert_eq!(progress.unwrap().answer(), Some(expected));
    assert!(lost_thread.into_inner().unwrap().is_some());
    // Another device may find the answer before the failure is told.
    let failures = failures.into_inner().unwrap();
    assert!(devices > 1 || matches!(failures[0].error, MineError::OpenCl(Error::Poisoned(_))));
}

#[test]
fn the_answer_is_the_same_if_a_device_is_lost_for_good() {
    lose_a_device(2, false);
}

#[test]
fn the_answer_is_the_same_if_the_only_device_is_set_up_again() {
    lose_a_device(1, true);
}

#[test]
fn a_hopeless_search_stops_when_it_is_told_or_has_no_device() {
    let (puzzle, pool) = (Puzzle::new("safecl", 64), QueuePool::new(&[device()]).unwrap());
    let stop = AtomicBool::new(false);
    let set_up = |queue: &_| Miner::new(queue, &puzzle);
    let stop_now = |_| stop.store(true, SeqCst);
    let stopped =
        search(pool.clone(), BATCH_SIZE, set_up, Miner::scan, || stop.load(SeqCst), stop_now);
    assert!(
        matches!(stopped, Ok(progress) if progress.tried == BATCH_SIZE && progress.best.is_none())
    );

    let failures = AtomicUsize::new(0);
    let count =
        |report| _ = failures.fetch_add(matches!(report, Report::Failure(_)).into(), SeqCst);
    let unplugged = |_: &_| Err(Error::NoDevice("unplugged".into()).into());
    let error = search(pool, BATCH_SIZE, unplugged, Miner::scan, || false, count).unwrap_err();
    assert!(error.to_string().contains("unplugged") && failures.into_inner() == 1, "{error}");
}
