//! The sub-buffers of one block, kept because a launch should not have to create one.
//!
//! NVIDIA's driver crashes if overlapping sub-buffers are destroyed in any order but last to
//! first, and a running command can delay the destruction of one. So they are only ever released
//! all together, in that order, and on that driver when no command uses them.

use std::sync::{Arc, OnceLock, Weak};

use crate::{
    error::Result,
    ffi::{self, Handle, kind},
    lock::{Lock, Locked},
    runtime::{ContextState, QueueState, RawQueue},
};

const MAX_SUB_BUFFERS: usize = 256;

/// A launch holds this until it is enqueued.
pub(crate) type SubBuffer = Arc<Handle<kind::Memory>>;

#[derive(Default)]
pub(crate) struct SubBuffers(OnceLock<Arc<Lock<Cache>>>);

/// The caches of all a context's blocks that have had sub-buffers.
#[derive(Default)]
pub(crate) struct SubBufferCaches(Lock<Vec<Weak<Lock<Cache>>>>);

impl SubBufferCaches {
    fn add(&self) -> Arc<Lock<Cache>> {
        let (cache, mut all) = (Arc::default(), self.0.lock());
        // Sweeping only a full list keeps this linear.
        if all.len() == all.capacity() {
            all.retain(|cache| cache.strong_count() > 0);
            let live = all.len();
            all.reserve(live);
        }
        all.push(Arc::downgrade(&cache));
        cache
    }

    /// Releases the sub-buffers, except those of a block that another thread is launching with.
    pub(crate) fn trim(&self, context: &ContextState) -> Result<()> {
        let mut all = self.0.lock();
        all.retain(|cache| cache.strong_count() > 0);
        all.shrink_to_fit();
        let caches: Vec<_> = all.iter().filter_map(Weak::upgrade).collect();
        drop(all);
        caches.iter().try_for_each(|cache| empty(context, cache, cache.lock()).map(drop))
    }
}

/// Releases all the entries of `cache`, which `locked` guards. `None` if other threads use some.
fn empty<'a>(
    context: &ContextState,
    cache: &'a Lock<Cache>,
    locked: Locked<'a, Cache>,
) -> Result<Option<Locked<'a, Cache>>> {
    if locked.entries.iter().any(|entry| Arc::strong_count(&entry.1) > 1) {
        return Ok(None);
    }
    let (users, uses) = (locked.users.clone(), locked.uses);
    drop(locked);
    users.iter().try_for_each(|user| context.finish_in_time(user))?;
    let mut locked = cache.lock();
    Ok((locked.uses == uses).then(|| {
        locked.release();
        locked
    }))
}

impl Drop for SubBuffers {
    /// A `trim` may hold the cache for longer than its parent lives.
    fn drop(&mut self) {
        if let Some(cache) = self.0.take() {
            ffi::clean_up(move || {
                let entries = std::mem::take(&mut *cache.lock());
                drop(entries);
            });
        }
    }
}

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
    /// The queues that a drop waits for.
    pub(super) fn users(&self) -> Vec<Arc<RawQueue>> {
        self.0.get().map_or_else(Vec::new, |cache| cache.lock().users.clone())
    }

    /// The range must lie within `parent`. `None` if there is no room, as other threads are using
    /// the sub-buffers that would have to go.
    pub(crate) fn get(
        &self,
        queue: &QueueState,
        parent: &Handle<kind::Memory>,
        range @ (origin, size): (usize, usize),
    ) -> Result<Option<SubBuffer>> {
        let lock = self.0.get_or_init(|| queue.context.sub_buffers.add());
        let mut cache = lock.lock();
        let known =
            cache.entries.iter().rfind(|entry| entry.0 == range).map(|entry| entry.1.clone());
        let sub_buffer = if let Some(known) = known {
            known
        } else {
            if cache.entries.len() == MAX_SUB_BUFFERS {
                let Some(emptied) = empty(&queue.context, lock, cache)? else { return Ok(None) };
                cache = emptied;
            }
            let created = Arc::new(parent.create_sub_buffer(origin, size)?);
            cache.entries.push((range, created.clone()));
            created
        };

        cache.uses += 1;
        if queue.device.bugs().fragile_sub_buffers
            && !cache.users.iter().any(|user| Arc::ptr_eq(user, &queue.raw))
        {
            // A dropped queue has finished its work.
            cache.users.retain(|user| queue.context.queues.contains(user));
            cache.users.push(queue.raw.clone());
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
