//! Counts memory against the device's, and makes room when it runs out.

use std::{hint::black_box, sync::Arc};

use crate::{
    device::{Device, DeviceKind},
    error::{Error, OutOfMemory, Result, Status},
    ffi::sys,
    logging::report,
    runtime::ContextState,
};

pub(crate) struct Reservation {
    context: Arc<ContextState>,
    bytes: usize,
}

impl Reservation {
    /// Calls `create` for an object of this size, and again with the pool emptied if memory has
    /// run out. The object keeps its reservation.
    pub(crate) fn make<T>(
        context: &Arc<ContextState>,
        bytes: u128,
        create: impl FnMut(Self) -> Result<T>,
    ) -> Result<T> {
        context.check()?;
        let bytes = context.pool.check_size(bytes)?;
        Self::make_rounded(context, bytes, bytes, create)
    }

    /// Like [`make`](Self::make), but the first attempt is for `rounded` bytes.
    pub(crate) fn make_rounded<T>(
        context: &Arc<ContextState>,
        bytes: usize,
        rounded: usize,
        mut create: impl FnMut(Self) -> Result<T>,
    ) -> Result<T> {
        if let Some(made) = Self::attempt(context, rounded, &mut create)? {
            return Ok(made);
        }
        context.make_room(bytes)?;
        let made = Self::attempt(context, bytes, create)?;
        made.ok_or_else(|| context.pool.out_of_memory(bytes as u128))
    }

    /// `None` if memory has run out.
    pub(crate) fn attempt<T>(
        context: &Arc<ContextState>,
        bytes: usize,
        create: impl FnOnce(Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if !context.may_allocate(bytes) || !context.pool.reserve(bytes) {
            return Ok(None);
        }
        match create(Self { context: context.clone(), bytes }) {
            Err(error) if means_out_of_memory(&error) => Ok(None),
            other => other.map(Some),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Leaves it to the caller to give the bytes back to the pool.
    pub(crate) fn into_bytes(mut self) -> usize {
        std::mem::take(&mut self.bytes)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.context.pool.give_back(self.bytes, None);
    }
}

impl ContextState {
    /// Flags for a new buffer or image that make the driver allocate it now, while running out can
    /// still be reported.
    pub(crate) fn allocation_flags(&self) -> u64 {
        let needed = |device: &Device| {
            device.bugs().crashes_allocating_lazily && device.kind() == DeviceKind::Cpu
        };
        if self.devices.iter().all(needed) { sys::CL_MEM_ALLOC_HOST_PTR } else { 0 }
    }

    /// Oclgrind throws a C++ exception if the host refuses it memory, so there we try first.
    pub(crate) fn may_allocate(&self, bytes: usize) -> bool {
        let mut trial = Vec::<u8>::new();
        !self.devices[0].is_simulator() || black_box(&mut trial).try_reserve_exact(bytes).is_ok()
    }

    /// Calls `allocate` for `bytes` of the host's memory, and again after making room if it gives
    /// `None`. The pool of a CPU device holds that same memory.
    pub(crate) fn allocate_on_host<T>(
        &self,
        bytes: usize,
        mut allocate: impl FnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        if let Some(made) = allocate()? {
            return Ok(made);
        }
        self.make_room(bytes)?;
        allocate()?.ok_or_else(|| OutOfMemory::Host { requested: bytes as u128 }.into())
    }

    fn make_room(&self, bytes: usize) -> Result<()> {
        report!(Warning, "out of memory for {bytes} bytes; emptying the pool and trying again");
        // Scratch blocks go back to the pool, so they are released first.
        #[cfg(feature = "algorithms")]
        self.scratch.clear();
        self.pool.shrink_to(0);
        self.staging.trim();
        // The driver frees memory once its commands are done.
        self.queues.all().iter().try_for_each(|queue| self.finish_in_time(queue))
    }
}

pub(crate) fn means_out_of_memory(error: &Error) -> bool {
    matches!(
        error,
        Error::Call {
            status: Status::MEM_OBJECT_ALLOCATION_FAILURE
                | Status::OUT_OF_RESOURCES
                | Status::OUT_OF_HOST_MEMORY,
            ..
        }
    )
}
