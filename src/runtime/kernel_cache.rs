//! The kernels that the crate builds for itself, kept with their context.

use std::{
    collections::BTreeMap,
    mem,
    ops::Deref,
    sync::{Arc, OnceLock},
};

use crate::{
    device::Device,
    error::Result,
    ffi::{Handle, WorkGroupInfo, kind, sys},
    lock::Lock,
};

/// The most programs that a context keeps. Drivers take 0.1 to 2 MB for each.
const MAX_PROGRAMS: usize = 256;

/// A kernel that does not hold its context, as a public `Kernel` does.
#[cfg_attr(not(feature = "algorithms"), expect(dead_code))]
pub(crate) struct InternalKernel {
    pub(crate) name: String,
    /// Tells it apart from other kernels of this name in profiles.
    pub(crate) build: u64,
    pub(crate) handle: Handle<kind::Kernel>,
    /// Whether there has been a launch. It is locked from a launch's first argument until that is
    /// enqueued, as the driver keeps arguments in the kernel.
    pub(crate) has_launched: Lock<bool>,
    pub(crate) parameter_count: usize,
    /// For each of the context's devices.
    pub(crate) work_groups: Box<[WorkGroupInfo]>,
}

impl InternalKernel {
    /// `handle` has no arguments set yet, and `devices` are those of its context.
    pub(crate) fn new(handle: Handle<kind::Kernel>, devices: &[Device]) -> Result<Self> {
        let work_groups = devices.iter().map(|device| handle.work_group_info(device.id()));
        Ok(Self {
            name: handle.info(sys::CL_KERNEL_FUNCTION_NAME)?,
            build: super::next_build_number(),
            has_launched: Lock::new(false),
            parameter_count: handle.info::<u32>(sys::CL_KERNEL_NUM_ARGS)? as usize,
            work_groups: work_groups.collect::<Result<_>>()?,
            handle,
        })
    }
}

/// The kernels of one program. They stay usable if the cache drops them.
#[derive(Clone)]
pub(crate) struct CachedKernels(Arc<Entry>);

impl Deref for CachedKernels {
    type Target = [InternalKernel];

    #[inline]
    fn deref(&self) -> &[InternalKernel] {
        self.0.kernels.get().expect("only built entries are handed out")
    }
}

#[derive(Default)]
struct Entry {
    kernels: OnceLock<Vec<InternalKernel>>,
    /// Held by the thread that builds them, so that the others wait for it.
    building: Lock<()>,
}

/// Programs by key. When it is full, the least recently used one makes room.
#[derive(Default)]
pub(crate) struct KernelCache(Lock<Entries>);

#[derive(Default)]
struct Entries {
    /// Each entry with the time of its last use. Comparing keys is quicker than hashing them.
    by_key: BTreeMap<Box<[u8]>, (Arc<Entry>, u64)>,
    clock: u64,
}

impl KernelCache {
    /// The kernels under `key`. However many threads ask for missing ones, one runs `build`. A
    /// failure is not kept.
    #[inline]
    pub(crate) fn get_or_build(
        &self,
        key: &[u8],
        build: impl FnOnce() -> Result<Vec<InternalKernel>>,
    ) -> Result<CachedKernels> {
        let entry = self.entry(key);
        if entry.kernels.get().is_none() {
            let _building = entry.building.lock();
            if entry.kernels.get().is_none() {
                let kernels = build()?;
                entry.kernels.get_or_init(|| kernels);
            }
        }
        Ok(CachedKernels(entry))
    }

    fn entry(&self, key: &[u8]) -> Arc<Entry> {
        // Declared first, so that the driver releases it after the lock is.
        let _evicted;
        let Entries { by_key, clock } = &mut *self.0.lock();
        *clock += 1;
        if let Some((entry, last_use)) = by_key.get_mut(key) {
            *last_use = *clock;
            return entry.clone();
        }
        if by_key.len() == MAX_PROGRAMS {
            let oldest = by_key.iter().min_by_key(|(_, (_, last_use))| last_use);
            _evicted = oldest.map(|(key, _)| key.clone()).and_then(|key| by_key.remove(&key));
        }
        by_key.entry(key.into()).or_insert((Arc::default(), *clock)).0.clone()
    }

    pub(super) fn clear(&self) {
        let entries = mem::take(&mut *self.0.lock());
        drop(entries);
    }
}

#[cfg(test)]
mod tests {
    use super::{KernelCache, MAX_PROGRAMS};
    use crate::Error;

    #[test]
    fn the_least_recently_used_program_makes_room() {
        let cache = KernelCache::default();
        let builds = |key: usize| {
            let mut built = false;
            let build = || {
                built = true;
                Ok(Vec::new())
            };
            cache.get_or_build(&key.to_ne_bytes(), build).unwrap();
            built
        };
        assert!((0..MAX_PROGRAMS).all(builds));
        assert_eq!([0, MAX_PROGRAMS, 0, 2, 1].map(builds), [false, true, false, false, true]);
        assert_eq!(cache.0.lock().by_key.len(), MAX_PROGRAMS);
    }

    #[test]
    fn a_failed_build_is_tried_again() {
        let cache = KernelCache::default();
        assert!(cache.get_or_build(b"key", || Err(Error::invalid_input("no"))).is_err());
        assert!(cache.get_or_build(b"key", || Ok(Vec::new())).is_ok());
    }
}
