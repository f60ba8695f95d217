//! A context's queues, and the commands on them whose success has yet to be seen.
//!
//! A single in-order queue orders everything by itself, so commands then make no events and
//! resources record nothing. When a second queue joins, a new *generation* begins: one marker, its
//! *baseline*, takes the place of all the unrecorded commands.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    },
};

use crate::{
    error::Result,
    lock::Lock,
    runtime::{Profiler, RawQueue, TrackedEvent},
};

#[derive(Default)]
pub(crate) struct QueueRegistry {
    /// Whether commands are recorded.
    tracking: AtomicBool,
    generation: AtomicU64,
    /// Whether any queue has watched events.
    watching: AtomicBool,
    members: Lock<Members>,
}

#[derive(Default)]
struct Members {
    queues: Vec<Member>,
    /// Ends after all the work of earlier generations.
    baseline: Option<Arc<TrackedEvent>>,
}

struct Member {
    queue: Arc<RawQueue>,
    /// Commands that have not been seen to succeed, oldest first.
    watched: VecDeque<Watched>,
    profiler: Option<Arc<Profiler>>,
}

struct Watched {
    event: Arc<TrackedEvent>,
    /// An object that this command, or one before it in the list, may be using.
    held: Option<Arc<dyn Send + Sync>>,
}

impl QueueRegistry {
    #[inline]
    pub(crate) fn has_single_queue(&self) -> bool {
        !self.tracking.load(SeqCst)
    }

    #[inline]
    pub(crate) fn generation(&self) -> u64 {
        self.generation.load(SeqCst)
    }

    /// The generation and its baseline, read together.
    pub(crate) fn baseline(&self) -> (u64, Option<Arc<TrackedEvent>>) {
        let members = self.members.lock();
        (self.generation(), members.baseline.clone())
    }

    pub(crate) fn all(&self) -> Vec<Arc<RawQueue>> {
        self.members.lock().queues.iter().map(|member| member.queue.clone()).collect()
    }

    pub(crate) fn contains(&self, queue: &Arc<RawQueue>) -> bool {
        self.members.lock().queues.iter().any(|member| Arc::ptr_eq(&member.queue, queue))
    }

    pub(crate) fn join(
        &self,
        queue: &Arc<RawQueue>,
        profiler: Option<Arc<Profiler>>,
    ) -> Result<()> {
        let mut members = self.members.lock();
        if self.has_single_queue() && !(members.queues.is_empty() && queue.in_order) {
            // The order matters. A command that is enqueued after the marker must find that
            // tracking is on, and the generation new, when it looks afterwards.
            self.tracking.store(true, SeqCst);
            self.generation.fetch_add(1, SeqCst);
            let marker = members.queues.first().map(|first| first.queue.marker()).transpose();
            members.baseline = marker.inspect_err(|_| self.tracking.store(false, SeqCst))?;
        }
        members.queues.push(Member { queue: queue.clone(), watched: VecDeque::new(), profiler });
        Ok(())
    }

    /// The queue's work must be finished.
    pub(crate) fn leave(&self, queue: &Arc<RawQueue>) {
        let mut members = self.members.lock();
        members.queues.retain(|member| !Arc::ptr_eq(&member.queue, queue));
        if members.queues.len() <= 1 && members.queues.iter().all(|member| member.queue.in_order) {
            self.tracking.store(false, SeqCst);
            members.baseline = None;
        }
    }

    /// Keeps `event` until it has ended, so that a failure is noticed even if nobody waits for it.
    pub(crate) fn watch(&self, queue: &Arc<RawQueue>, event: Arc<TrackedEvent>) -> Result<()> {
        self.update(queue, |member| member.push(Watched { event, held: None }))
    }

    /// Keeps `object` until `event`, which is on `queue`, has ended.
    pub(crate) fn hold_until(
        &self,
        queue: &Arc<RawQueue>,
        event: Arc<TrackedEvent>,
        object: Arc<dyn Send + Sync>,
    ) -> Result<()> {
        self.update(queue, |member| member.push(Watched { event, held: Some(object) }))
    }

    /// Keeps `object` until the commands that are on `queue` now have ended.
    pub(crate) fn hold(&self, queue: &Arc<RawQueue>, object: Arc<dyn Send + Sync>) -> Result<()> {
        // All the commands of an out-of-order queue are watched, so it needs no marker. On PoCL,
        // thousands of markers there take minutes.
        let marker = queue.in_order.then(|| queue.marker()).transpose()?;
        // Some drivers run nothing until flushed, and the object would be kept for ever. But this
        // is called in drops, which must not wait.
        if !queue.flush_waits {
            queue.flush()?;
        }
        self.update(queue, |member| {
            let last = marker.or_else(|| Some(member.watched.back()?.event.clone()));
            last.map_or(Ok(()), |event| member.push(Watched { event, held: Some(object) }))
        })
    }

    /// Does nothing if the queue has left, since its work is finished then.
    fn update(
        &self,
        queue: &Arc<RawQueue>,
        change: impl FnOnce(&mut Member) -> Result<()>,
    ) -> Result<()> {
        let mut members = self.members.lock();
        self.watching.store(true, SeqCst);
        let member = members.queues.iter_mut().find(|member| Arc::ptr_eq(&member.queue, queue));
        member.map_or(Ok(()), change)
    }

    pub(crate) fn watched(&self, queue: &Arc<RawQueue>) -> Vec<Arc<TrackedEvent>> {
        let members = self.members.lock();
        let member = members.queues.iter().find(|member| Arc::ptr_eq(&member.queue, queue));
        let watched = member.into_iter().flat_map(|member| &member.watched);
        watched.map(|watched| watched.event.clone()).collect()
    }

    /// Forgets the watched commands that have succeeded, and reports one that has failed.
    pub(crate) fn retire(&self) -> Result<()> {
        if self.watching.load(SeqCst) {
            let mut members = self.members.lock();
            members.queues.iter_mut().try_for_each(Member::retire)?;
            self.watching.store(members.queues.iter().any(|m| !m.watched.is_empty()), SeqCst);
        }
        Ok(())
    }

    /// Forgets all the commands that have succeeded, and their records in profiles.
    pub(crate) fn trim(&self) -> Result<()> {
        let mut members = self.members.lock();
        members.queues.iter_mut().try_for_each(|member| {
            member.profiler.as_deref().map_or(Ok(()), Profiler::trim)?;
            member.sweep().map(|()| member.watched.shrink_to(2 * member.watched.len()))
        })
    }
}

impl Member {
    fn push(&mut self, watched: Watched) -> Result<()> {
        // Sweeping only a full list keeps this linear.
        let full = self.watched.len() == self.watched.capacity();
        let retired = if full && !self.queue.in_order { self.sweep() } else { self.retire() };
        self.watched.push_back(watched);
        retired
    }

    /// Like [`retire`](Self::retire), and also past a command that is still running.
    fn sweep(&mut self) -> Result<()> {
        self.watched
            .retain(|Watched { event, held }| held.is_some() || !matches!(event.poll(), Ok(true)));
        self.watched.reserve(self.watched.len());
        self.retire()
    }

    fn retire(&mut self) -> Result<()> {
        while let Some(Watched { event: oldest, .. }) = self.watched.front() {
            if !oldest.was_awaited() && !oldest.poll()? {
                break;
            }
            self.watched.pop_front();
        }
        Ok(())
    }
}
