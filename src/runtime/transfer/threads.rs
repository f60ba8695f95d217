//! The threads of transfers. They are kept, as starting one takes as long as moving a video frame.

use std::{
    hint,
    sync::{
        Arc, Condvar, Mutex, PoisonError, RwLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crate::{fork, lock::Lock};

/// How long an idle helper stays awake: about as long as the bus takes to empty a ring. Uploads take
/// up to twice as long if the helpers sleep before then.
const SPIN: Duration = Duration::from_millis(1);

/// A thread that is joined when this is dropped. It must have been told to end.
pub(super) struct Joined(Option<JoinHandle<()>>);

impl Joined {
    pub(super) fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> Option<Self> {
        thread::Builder::new().name(name.into()).spawn(body).ok().map(|thread| Self(Some(thread)))
    }
}

impl Drop for Joined {
    fn drop(&mut self) {
        let Some(thread) = self.0.take() else { return };
        if fork::is_child() {
            std::mem::forget(thread);
        } else if cfg!(unix) && thread.thread().id() != thread::current().id() {
            // On Windows, a thread that drops its locals holds a lock that another needs to end.
            let _ = thread.join();
        }
    }
}

/// Work in pieces, which any thread may claim.
struct Job {
    run: Box<dyn Fn(usize) + Send + Sync>,
    pieces: usize,
    next: AtomicUsize,
    done: AtomicUsize,
}

impl Job {
    fn has_pieces(&self) -> bool {
        self.next.load(SeqCst) < self.pieces
    }

    fn help(&self) {
        while let piece = self.next.fetch_add(1, SeqCst)
            && piece < self.pieces
        {
            (self.run)(piece);
            self.done.fetch_add(1, SeqCst);
        }
    }
}

/// What the helpers share. No logger or driver is called under its locks.
#[derive(Default)]
struct Board {
    /// Oldest first.
    jobs: RwLock<Vec<Arc<Job>>>,
    /// Counts the reasons to look at the board again.
    calls: AtomicUsize,
    closed: AtomicBool,
    sleepers: Mutex<usize>,
    wake: Condvar,
}

impl Board {
    fn call(&self) {
        self.calls.fetch_add(1, SeqCst);
        if *self.sleepers.lock().unwrap_or_else(PoisonError::into_inner) > 0 {
            self.wake.notify_all();
        }
    }

    fn serve(&self) {
        loop {
            let calls = self.calls.load(SeqCst);
            if self.closed.load(SeqCst) {
                return;
            }
            let jobs = self.jobs.read().unwrap_or_else(PoisonError::into_inner);
            let job = jobs.iter().find(|job| job.has_pieces()).cloned();
            drop(jobs);
            match job {
                Some(job) => job.help(),
                None => self.wait_while(|| self.calls.load(SeqCst) == calls),
            }
        }
    }

    fn wait_while(&self, idle: impl Fn() -> bool) {
        if spin_while(&idle) {
            let mut sleepers = self.sleepers.lock().unwrap_or_else(PoisonError::into_inner);
            *sleepers += 1;
            let woken = self.wake.wait_while(sleepers, |_| idle());
            *woken.unwrap_or_else(PoisonError::into_inner) -= 1;
        }
    }
}

/// Tells whether `condition` still holds after [`SPIN`].
fn spin_while(condition: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while condition() {
        if start.elapsed() > SPIN {
            return true;
        }
        hint::spin_loop();
    }
    false
}

/// Threads that help to copy. They start when they are first needed.
#[derive(Default)]
pub(super) struct Helpers(Lock<Crew>);

#[derive(Default)]
struct Crew {
    board: Arc<Board>,
    threads: Vec<Joined>,
}

impl Drop for Crew {
    fn drop(&mut self) {
        if !fork::is_child() {
            self.board.closed.store(true, SeqCst);
            self.board.call();
        }
    }
}

impl Helpers {
    /// Wakes them, with at least `count` started, as work is about to come.
    pub(super) fn wake(&self, count: usize) {
        self.board(count).call();
    }

    /// Has `run` called once for each piece, by the helpers or at the result's drop.
    pub(super) fn post(
        &self,
        count: usize,
        pieces: usize,
        run: impl Fn(usize) + Send + Sync + 'static,
    ) -> Posted {
        let board = self.board(count);
        let job = Arc::new(Job { run: Box::new(run), pieces, next: 0.into(), done: 0.into() });
        board.jobs.write().unwrap_or_else(PoisonError::into_inner).push(job.clone());
        board.call();
        Posted { board, job }
    }

    fn board(&self, count: usize) -> Arc<Board> {
        let mut crew = self.0.lock();
        while crew.threads.len() < count {
            let board = crew.board.clone();
            let Some(thread) = Joined::spawn("safecl-copy", move || board.serve()) else { break };
            crew.threads.push(thread);
        }
        crew.board.clone()
    }

    /// Ends the threads. Whoever posted a job does what they leave of it.
    pub(super) fn dismiss(&self) {
        let crew = std::mem::take(&mut *self.0.lock());
        drop(crew);
    }
}

/// A job in progress. Dropping it helps with the job, and waits until all of it is done.
pub(super) struct Posted {
    board: Arc<Board>,
    job: Arc<Job>,
}

impl Drop for Posted {
    fn drop(&mut self) {
        let Self { board, job } = self;
        job.help();
        let mut jobs = board.jobs.write().unwrap_or_else(PoisonError::into_inner);
        jobs.retain(|other| !Arc::ptr_eq(other, job));
        drop(jobs);
        let unfinished = || job.done.load(SeqCst) < job.pieces;
        if spin_while(unfinished) {
            while unfinished() {
                thread::yield_now();
            }
        }
    }
}
