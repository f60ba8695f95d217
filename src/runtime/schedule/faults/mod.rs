//! How a kernel that checks its own indices reports a fault to the host.
//!
//! Each queue has a record of four 64-bit words, which stay 0 unless a kernel faults: a word that
//! the first faulting work-item claims, the fault's site, the index and the length. The site is
//! written last. A launch that was given the record is *unverified* until the host has seen it end
//! with the record clean. While any is, every check for failures looks at its record.

mod sites;
#[cfg(all(test, feature = "kernels"))]
#[allow(unsafe_code)]
mod tests;

use std::sync::{
    Arc,
    atomic::{
        AtomicBool,
        Ordering::{Acquire, Relaxed},
    },
};

use smallvec::SmallVec;

use crate::{
    error::{Error, KernelFault, PoisonCause, Result},
    ffi::{EnqueueArgs, Handle, kind, sys},
    lock::Lock,
    runtime::{ContextState, QueueState, RawQueue, SharedWords, TrackedEvent},
};

const BYTES: usize = size_of::<[u64; 4]>();

pub(crate) enum FaultRecord {
    /// Kernels write memory that the host can load from.
    OnHost(SharedWords),
    /// It is read on a queue of its own, so that the read waits for no other command.
    OnDevice { memory: Handle<kind::Memory>, reader: Arc<RawQueue> },
}

impl FaultRecord {
    #[allow(unsafe_code)]
    fn new(queue: &QueueState) -> Result<Self> {
        let context = &queue.context;
        // SAFETY: only this queue's commands use the record, and it keeps it until they have ended.
        if let Some(shared) = unsafe { SharedWords::new(context)? } {
            return Ok(Self::OnHost(shared));
        }
        let memory = context.handle.create_buffer_with(sys::CL_MEM_READ_WRITE, &[0; BYTES])?;
        Ok(Self::OnDevice { memory, reader: RawQueue::create(&context.handle, &queue.device, 0)? })
    }

    fn check(&self) -> Result<()> {
        let [_, site, index, len] = match self {
            // In this order, a site comes with its index and length.
            Self::OnHost(shared) => std::array::from_fn(|word| shared.words()[word].load(Acquire)),
            Self::OnDevice { memory, reader } => {
                let mut words = [0u64; 4];
                let read = EnqueueArgs::new(&reader.handle, true).with_event(&[], |args| {
                    args.read_buffer(memory, bytemuck::bytes_of_mut(&mut words))
                });
                reader.track(read?).wait()?;
                words
            }
        };
        if site == 0 {
            return Ok(());
        }
        Err(Error::Poisoned(match KernelFault::from_record([site, index, len]) {
            Some(fault) => PoisonCause::KernelFault(fault.into()),
            None => PoisonCause::Other("a kernel wrote to memory that was not its own".into()),
        }))
    }
}

/// A queue's record, for one launch. Drop this after the launch has been enqueued.
pub(crate) struct CheckedLaunch<'a> {
    pub(crate) queue: &'a QueueState,
    record: &'a Arc<FaultRecord>,
}

impl CheckedLaunch<'_> {
    #[cfg_attr(
        not(all(test, feature = "kernels")),
        allow(dead_code, reason = "only safe kernels report faults")
    )]
    pub(crate) fn memory(&self) -> &Handle<kind::Memory> {
        match &**self.record {
            FaultRecord::OnHost(shared) => shared.memory(),
            FaultRecord::OnDevice { memory, .. } => memory,
        }
    }
}

impl Drop for CheckedLaunch<'_> {
    fn drop(&mut self) {
        let (unverified, queue) = (&self.queue.context.unverified, &self.queue.raw);
        let mut state = unverified.state.lock();
        state.launches += 1;
        let launch = state.launches;
        match state.entry(queue) {
            Some(entry) => (entry.launch, entry.marker) = (launch, None),
            None => {
                let (queue, record) = (queue.clone(), self.record.clone());
                state.entries.push(Entry { queue, record, launch, marker: None });
            }
        }
        unverified.any.store(true, Relaxed);
    }
}

impl QueueState {
    /// The record for a launch on this queue of a kernel that checks its own indices.
    #[cfg_attr(
        not(all(test, feature = "kernels")),
        allow(dead_code, reason = "only safe kernels report faults")
    )]
    pub(crate) fn fault_record(&self) -> Result<CheckedLaunch<'_>> {
        self.context.check()?;
        let record = match self.fault_record.get() {
            Some(record) => record,
            None => {
                let made = Arc::new(FaultRecord::new(self)?);
                self.fault_record.get_or_init(|| made)
            }
        };
        Ok(CheckedLaunch { queue: self, record })
    }
}

/// The queues of a context that have unverified launches.
#[derive(Default)]
pub(crate) struct UnverifiedLaunches {
    /// Whoever can reach a launch's results has borrowed them after it, so relaxed loads suffice.
    any: AtomicBool,
    state: Lock<State>,
}

#[derive(Default)]
struct State {
    launches: u64,
    entries: Vec<Entry>,
}

#[derive(Clone)]
struct Entry {
    queue: Arc<RawQueue>,
    record: Arc<FaultRecord>,
    /// The number of the queue's latest checked launch.
    launch: u64,
    /// Ends after that launch.
    marker: Option<Arc<TrackedEvent>>,
}

impl State {
    fn entry(&mut self, queue: &Arc<RawQueue>) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| Arc::ptr_eq(&entry.queue, queue))
    }
}

impl UnverifiedLaunches {
    /// The number of the latest launch on `queue`, if it is unverified.
    pub(crate) fn latest(&self, queue: &Arc<RawQueue>) -> Option<u64> {
        self.any.load(Relaxed).then(|| Some(self.state.lock().entry(queue)?.launch))?
    }

    /// `launch` must have ended before its record was last found clean.
    pub(crate) fn mark_verified(&self, launch: u64) {
        let mut state = self.state.lock();
        let index = state.entries.iter().position(|entry| entry.launch == launch);
        let verified = index.map(|index| state.entries.swap_remove(index));
        self.any.store(!state.entries.is_empty(), Relaxed);
        drop(state);
        // Freeing a record can wait for the driver.
        drop(verified);
    }

    /// Fails if a kernel has reported a fault. It waits for none.
    pub(crate) fn check(&self) -> Result<()> {
        for Entry { queue, record, launch, marker } in self.entries() {
            let ended = marker.as_ref().filter(|marker| marker.has_ended());
            ended.map_or(Ok(()), |marker| marker.wait())?;
            record.check()?;
            if ended.is_some() {
                self.mark_verified(launch);
            } else if marker.is_none() && matches!(*record, FaultRecord::OnDevice { .. }) {
                // Each look costs a command, so a marker tells when to stop looking.
                let marker = queue.marker()?;
                if let Some(entry) = self.state.lock().entry(&queue).filter(|e| e.launch == launch)
                {
                    entry.marker = Some(marker);
                }
            }
        }
        Ok(())
    }

    fn entries(&self) -> SmallVec<[Entry; 2]> {
        if !self.any.load(Relaxed) {
            return SmallVec::new();
        }
        self.state.lock().entries.iter().cloned().collect()
    }
}

impl ContextState {
    /// Waits for the unverified launches, and fails if one had a fault. This comes before their
    /// results can reach code that trusts them, such as a user's OpenCL C.
    #[inline(always)]
    pub(crate) fn verify_checked_launches(&self) -> Result<()> {
        #[cold]
        fn verify(context: &ContextState) -> Result<()> {
            context.check()?;
            context
                .unverified
                .entries()
                .iter()
                .try_for_each(|entry| context.finish_in_time(&entry.queue))
        }

        if self.unverified.any.load(Relaxed) { verify(self) } else { Ok(()) }
    }
}
