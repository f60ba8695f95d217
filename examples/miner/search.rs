//! Shares batches of nonces among a pool's devices, and repeats those that a failure loses.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use safecl::{
    Queue, QueuePool,
    queue::{DeviceError, PoolEvent, PoolResults},
};

use super::device::{MineError, Miner, TICK};

/// A batch that is lost this often ends the search.
const MAX_ATTEMPTS: u32 = 8;

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// Every nonce below this has been tried.
    pub tried: u64,
    /// The lowest solution so far.
    pub best: Option<u64>,
}

impl Progress {
    /// The lowest solution of all, once that is known. It is the same whichever devices took part.
    pub fn answer(&self) -> Option<u64> {
        self.best.filter(|&best| best < self.tried)
    }
}

pub enum Report {
    Progress(Progress),
    Failure(DeviceError<MineError>),
}

#[derive(Clone, Copy)]
struct Batch {
    first: u64,
    attempts: u32,
}

/// The batches that have no result yet.
#[derive(Default)]
struct Ledger {
    /// By the pool's number for the job.
    running: HashMap<u64, Batch>,
    lost: Vec<Batch>,
    untouched: u64,
}

impl Ledger {
    fn hand_out(&mut self, job: u64, size: u64) -> Range<u64> {
        let Batch { first, attempts } = self.lost.pop().unwrap_or_else(|| {
            self.untouched += size;
            Batch { first: self.untouched - size, attempts: 0 }
        });
        self.running.insert(job, Batch { first, attempts: attempts + 1 });
        first..first + size
    }

    fn lowest_open(&self) -> u64 {
        self.running
            .values()
            .chain(&self.lost)
            .map(|batch| batch.first)
            .fold(self.untouched, u64::min)
    }
}

/// Runs until there is an [answer](Progress::answer), or until `should_stop` says so.
pub fn search(
    pool: QueuePool,
    batch_size: u64,
    set_up: impl Fn(&Queue) -> Result<Miner, MineError> + Sync,
    scan: impl Fn(&Miner, &Queue, Range<u64>, &dyn Fn() -> bool) -> Result<Option<u64>, MineError>
    + Sync,
    should_stop: impl Fn() -> bool,
    report: impl FnMut(Report),
) -> Result<Progress, DeviceError<MineError>> {
    let (ledger, is_over) = (Mutex::new(Ledger::default()), AtomicBool::new(false));
    let (outcome, _) = pool.error_type().unordered().stream(
        (0..).map(|job| ledger.lock().unwrap().hand_out(job, batch_size)),
        set_up,
        |queue, miner, nonces| scan(miner, queue, nonces, &|| is_over.load(Relaxed)),
        |results| {
            let outcome = follow(results, &ledger, should_stop, report);
            is_over.store(true, Relaxed);
            outcome
        },
    );
    outcome
}

fn follow(
    results: &mut PoolResults<'_, Option<u64>, MineError>,
    ledger: &Mutex<Ledger>,
    should_stop: impl Fn() -> bool,
    mut report: impl FnMut(Report),
) -> Result<Progress, DeviceError<MineError>> {
    let mut progress = Progress::default();
    while progress.answer().is_none() && !should_stop() {
        match results.next_event_timeout(TICK) {
            Ok(Some(PoolEvent::Done { job, result })) => {
                let mut ledger = ledger.lock().unwrap();
                let batch = ledger.running.remove(&job).expect("each job has one result");
                match result {
                    Ok(found) => progress.best = progress.best.into_iter().chain(found).min(),
                    Err(error) if batch.attempts == MAX_ATTEMPTS => return Err(error),
                    Err(_) => ledger.lost.push(batch),
                }
                progress.tried = ledger.lowest_open();
                drop(ledger);
                report(Report::Progress(progress));
            }
            Ok(Some(PoolEvent::Restarting(failure) | PoolEvent::Stopped(failure))) => {
                report(Report::Failure(failure));
            }
            Ok(None) => unreachable!("the jobs never end"),
            Err(_timed_out) => {}
        }
    }
    Ok(progress)
}
