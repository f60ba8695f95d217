//! Counts memory that is not a buffer's, and so is never pooled, against the device's.

use std::sync::Arc;

use super::{ContextState, allocation::means_out_of_memory};
use crate::error::Result;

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
        mut create: impl FnMut(Self) -> Result<T>,
    ) -> Result<T> {
        context.check()?;
        let size = context.pool.check_size(bytes)?;
        let mut attempt = || {
            let reserved = context.pool.reserve(size);
            let created = reserved.then(|| create(Self { context: context.clone(), bytes: size }));
            created.filter(|created| !created.as_ref().is_err_and(means_out_of_memory))
        };
        attempt().unwrap_or_else(|| {
            context.reclaim()?;
            attempt().unwrap_or_else(|| Err(context.pool.out_of_memory(bytes)))
        })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.context.pool.give_back(self.bytes, None);
    }
}
