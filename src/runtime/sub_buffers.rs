//! The sub-buffers of one block, kept because a launch should not have to create one.
//!
//! NVIDIA's driver crashes if overlapping sub-buffers are destroyed in any order but last to
//! first, and a running command can put off the destruction of one. So they are only ever released
//! all together, in that order, and on that driver when no command uses them.

use std::sync::Arc;

use super::{QueueState, RawQueue};
use crate::{
    error::Result,
    ffi::{self, Handle, kind, sys},
    lock::Lock,
};

const MAX_SUB_BUFFERS: usize = 256;

/// A launch holds this until it is enqueued.
pub(crate) type SubBuffer = Arc<Handle<kind::Memory>>;

#[derive(Default)]
pub(super) struct SubBuffers(Lock<Cache>);

#[derive(Default)]
struct Cache {
    /// By offset and size, oldest first.
    entries: Vec<((usize, usize), SubBuffer)>,
    /// The queues that must be finished before a release.
    users: Vec<Arc<RawQueue>>,
    /// How often an entry has been handed out.
    uses: u64,
}

impl SubBuffers {
    /// The range must lie within `parent`. `None` if there is no room, as other threads are using
    /// the sub-buffers that would have to go.
    pub(super) fn get(
        &self,
        queue: &QueueState,
        parent: &Handle<kind::Memory>,
        range @ (origin, size): (usize, usize),
    ) -> Result<Option<SubBuffer>> {
        let mut cache = self.0.lock();
        let known =
            cache.entries.iter().rfind(|entry| entry.0 == range).map(|entry| entry.1.clone());
        let sub_buffer = if let Some(known) = known {
            known
        } else {
            if cache.entries.len() == MAX_SUB_BUFFERS {
                if cache.entries.iter().any(|entry| Arc::strong_count(&entry.1) > 1) {
                    return Ok(None);
                }
                let (users, uses) = (cache.users.clone(), cache.uses);
                drop(cache);
                users.iter().try_for_each(|user| queue.context.finish(user))?;
                cache = self.0.lock();
                if cache.uses != uses {
                    return Ok(None);
                }
                cache.release();
            }
            let (api, region) = (parent.api(), sys::cl_buffer_region { origin, size });
            let kind = sys::CL_BUFFER_CREATE_TYPE_REGION;
            // SAFETY: the region lies within the parent, and the new reference is ours.
            let created = Arc::new(unsafe {
                Handle::own(
                    api,
                    api.clCreateSubBuffer(parent.raw(), 0, kind, (&raw const region).cast())?,
                )
            });
            cache.entries.push((range, created.clone()));
            created
        };

        cache.uses += 1;
        if queue.device.quirks().fragile_sub_buffers
            && !cache.users.iter().any(|user| Arc::ptr_eq(user, &queue.lane))
        {
            // A dropped queue has finished its work.
            cache.users.retain(|user| queue.context.roster.contains(user));
            cache.users.push(queue.lane.clone());
        }
        Ok(Some(sub_buffer))
    }
}

impl Cache {
    fn release(&mut self) {
        while self.entries.pop().is_some() {}
        self.users.clear();
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        let users = std::mem::take(&mut self.users);
        // A queue that cannot finish runs nothing more.
        ffi::clean_up(move || users.iter().for_each(|user| drop(user.finish())));
        self.release();
    }
}
