//! Counts memory against the device's, and makes room when it runs out.

use std::sync::Arc;

use super::ContextState;
use crate::{
    error::{Error, Result, Status},
    logging::report,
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
    pub(super) fn make_rounded<T>(
        context: &Arc<ContextState>,
        bytes: usize,
        rounded: usize,
        mut create: impl FnMut(Self) -> Result<T>,
    ) -> Result<T> {
        if let Some(made) = Self::attempt(context, rounded, &mut create)? {
            return Ok(made);
        }
        report!(Warning, "out of memory for {bytes} bytes; emptying the pool and trying again");
        context.pool.shrink_to(0);
        // The driver frees memory once its commands are done.
        context.roster.lanes().iter().try_for_each(|lane| context.finish(lane))?;
        let made = Self::attempt(context, bytes, create)?;
        made.ok_or_else(|| context.pool.out_of_memory(bytes as u128))
    }

    /// `None` if memory has run out.
    pub(super) fn attempt<T>(
        context: &Arc<ContextState>,
        bytes: usize,
        create: impl FnOnce(Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if !context.pool.reserve(bytes) {
            return Ok(None);
        }
        match create(Self { context: context.clone(), bytes }) {
            Err(error) if means_out_of_memory(&error) => Ok(None),
            other => other.map(Some),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Leaves it to the caller to give the bytes back to the pool.
    pub(super) fn into_bytes(mut self) -> usize {
        std::mem::take(&mut self.bytes)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.context.pool.give_back(self.bytes, None);
    }
}

pub(super) fn means_out_of_memory(error: &Error) -> bool {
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
