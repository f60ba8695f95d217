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
    watched: VecDeque<Arc<TrackedEvent>>,
    profiler: Option<Arc<Profiler>>,
}

impl QueueRegistry {
    #[inline]
    pub(crate) fn has_single_queue(&self) -> bool {
        !self.tracking.load(SeqCst)
    }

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
        let mut members = self.members.lock();
        self.watching.store(true, SeqCst);
        members.queues.iter_mut().filter(|member| Arc::ptr_eq(&member.queue, queue)).try_for_each(
            |member| {
                // Sweeping only a full list keeps this linear.
                let full = member.watched.len() == member.watched.capacity();
                let retired =
                    if full && !queue.in_order { member.sweep() } else { member.retire() };
                member.watched.push_back(event.clone());
                retired
            },
        )
    }

    pub(crate) fn watched(&self, queue: &Arc<RawQueue>) -> Vec<Arc<TrackedEvent>> {
        let members = self.members.lock();
        let member = members.queues.iter().find(|member| Arc::ptr_eq(&member.queue, queue));
        member.map_or_else(Vec::new, |member| member.watched.iter().cloned().collect())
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
    /// Like [`retire`](Self::retire), and also past a command that is still running.
    fn sweep(&mut self) -> Result<()> {
        self.watched.retain(|event| !matches!(event.poll(), Ok(true)));
        self.watched.reserve(self.watched.len());
        self.retire()
    }

    fn retire(&mut self) -> Result<()> {
        while let Some(oldest) = self.watched.front() {
            if !oldest.was_awaited() && !oldest.poll()? {
                break;
            }
            self.watched.pop_front();
        }
        Ok(())
    }
}
