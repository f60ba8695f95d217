//! A staged transfer that the caller does not wait for.
//!
//! All its commands are enqueued at once, so that later ones are ordered after them as usual. Each
//! that needs the host to be ready waits for a user event, its *gate*. The ring's thread does the
//! copies and opens the gates.

#![allow(unsafe_code)]

use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use super::{Transfer, pipeline::Pipeline, staging::Ring};
use crate::{
    error::{Error, Result},
    ffi::Direction,
    runtime::{Command, ContextState, QueueState, Staged, TrackedEvent},
};

/// A user event that is sure to end, since drivers hang on one that does not.
#[derive(Default)]
struct Gate(Option<Arc<TrackedEvent>>);

impl Gate {
    fn closed(context: &ContextState) -> Result<Self> {
        Ok(Self(Some(Arc::new(TrackedEvent::foreign(context.handle.create_user_event()?)))))
    }

    fn open(&mut self) -> Result<()> {
        self.0.iter().try_for_each(|event| event.handle.complete_user_event())?;
        self.0 = None;
        Ok(())
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        // A failure has been logged, and there is no other way to end the event.
        let _ = self.open();
    }
}

/// A command that is enqueued.
struct Step {
    gate: Gate,
    event: Arc<TrackedEvent>,
}

/// Gives the event of the transfer's last command, or `None` if it is not staged after all.
///
/// # Safety
///
/// As for [`Transfer::start`].
pub(super) unsafe fn start(
    queue: &QueueState,
    transfer: &Transfer<'_>,
    mut ring: Ring,
) -> Result<Option<Arc<TrackedEvent>>> {
    let (context, pipeline) = (&queue.context, Pipeline::new(transfer, &ring));
    // Until one command is enqueued, a refusal leaves everything as it was.
    let first = ring.runner().map(|runner| Ok((runner, enqueue(queue, transfer, &pipeline, 0)?)));
    let Some(Ok((runner, first))) = first else {
        context.staging.give_back(ring);
        return first.transpose().map(|_| None);
    };

    let ((steps, received), work) = (mpsc::channel(), Arc::new(()));
    let staged = Staged { first: first.event.clone(), host_work: Arc::downgrade(&work) };
    let task = Task { context: context.clone(), pipeline, ring, steps: received, work };
    // SAFETY: the caller keeps the memory until the last command has ended. Its gate opens after
    // the last copy, and `host_work` covers a failure.
    runner.send(Box::new(move || unsafe { task.run() })).expect("a ring's thread outlives it");
    drop(runner);

    let enqueued = enqueue_rest(queue, transfer, &pipeline, first, &steps);
    // After a refusal, a part of the transfer has run and the rest never will.
    let enqueued = enqueued.map_err(|error| context.poison(&error));
    drop(steps);
    match enqueued {
        Ok(last) => {
            last.staged.get_or_init(|| staged);
            Ok(Some(last))
        }
        Err(error) => {
            while staged.host_work.upgrade().is_some() {
                thread::yield_now();
            }
            Err(error)
        }
    }
}

/// Hands each step to the task as it is made, so that the copying starts at once.
fn enqueue_rest(
    queue: &QueueState,
    transfer: &Transfer<'_>,
    pipeline: &Pipeline,
    first: Step,
    steps: &Sender<Step>,
) -> Result<Arc<TrackedEvent>> {
    let send = |step: Step| {
        let event = step.event.clone();
        steps.send(step).map(|()| event).expect("the task takes every step")
    };
    // A download has one step more, which ends after the last copy.
    let count = pipeline.chunk_count() + usize::from(pipeline.direction == Direction::Download);
    (1..count).try_fold(send(first), |_, index| enqueue(queue, transfer, pipeline, index).map(send))
}

fn enqueue(
    queue: &QueueState,
    transfer: &Transfer<'_>,
    pipeline: &Pipeline,
    index: usize,
) -> Result<Step> {
    let is_chunk = index < pipeline.chunk_count();
    let slot_is_ready = pipeline.direction == Direction::Download && index < pipeline.slot_count();
    let gate =
        if is_chunk && slot_is_ready { Gate::default() } else { Gate::closed(&queue.context)? };
    let after = gate.0.as_slice();
    let event = if is_chunk {
        pipeline.submit(queue, transfer, index, after)?
    } else {
        let end = Command { after, ..Command::new("marker", &[]) };
        queue.submit_with_event(end, |args| args.marker())?
    };
    Ok(Step { gate, event })
}

struct Task {
    context: Arc<ContextState>,
    pipeline: Pipeline,
    ring: Ring,
    steps: Receiver<Step>,
    /// Held while the task may touch the host's memory, or holds the context.
    work: Arc<()>,
}

impl Task {
    /// # Safety
    ///
    /// The host's memory must suit the transfer until `work` is dropped.
    unsafe fn run(self) {
        let Self { context, pipeline, mut ring, steps, work } = self;
        let mut held_back = Vec::new();
        let release = |index| {
            let abandoned = |_| Error::invalid_input("a transfer was only partly enqueued");
            let mut step = steps.recv().map_err(abandoned)?;
            let event = step.event.clone();
            let is_last =
                pipeline.direction == Direction::Upload && index + 1 == pipeline.chunk_count();
            let opened = if is_last { Ok(()) } else { step.gate.open() };
            if step.gate.0.is_some() {
                held_back.push(step);
            }
            opened.map(|()| event)
        };
        let mut has_begun = false;
        let wait = |event: &TrackedEvent| {
            if !std::mem::replace(&mut has_begun, true) {
                sleep_until_end(&context, event)?;
            }
            event.wait()
        };
        // SAFETY: the caller's promise, and the gates keep commands from slots that are not ready.
        let outcome = unsafe { pipeline.run(&context.staging, &mut ring, release, wait) };
        held_back.extend(steps);
        // After a failure, the remaining commands run on whatever the ring holds.
        context.poison_on_error(outcome);

        // Once the last gate is open, the caller may start another transfer, or drop the context.
        ring.in_flight.extend(held_back.iter().map(|step| step.event.clone()));
        context.staging.give_back(ring);
        drop(context);
        drop(work);
        drop(held_back);
    }
}

/// A transfer's first command may be behind a long kernel, and some drivers spin in a wait.
fn sleep_until_end(context: &ContextState, event: &TrackedEvent) -> Result<()> {
    const EAGER: Duration = Duration::from_micros(500);
    const LONGEST_SLEEP: Duration = Duration::from_millis(1);
    let start = Instant::now();
    while !context.is_ready(event) {
        context.check()?;
        match start.elapsed() {
            age if age < EAGER => thread::yield_now(),
            age => thread::sleep((age / 8).min(LONGEST_SLEEP)),
        }
    }
    Ok(())
}
