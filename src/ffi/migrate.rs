//! The commands that move memory between devices.

use std::ptr::null;

use super::{EnqueueArgs, ObjectRef, Raw, enqueue, sys};
use crate::error::Result;

fn flags(to_host: bool) -> u64 {
    if to_host { sys::CL_MIGRATE_MEM_OBJECT_HOST } else { 0 }
}

impl EnqueueArgs<'_> {
    /// # Safety
    ///
    /// `objects` must be memory objects of the queue's context.
    pub(crate) unsafe fn migrate(self, objects: &[ObjectRef<'_>], to_host: bool) -> Result<()> {
        let (count, list) = (objects.len() as u32, objects.as_ptr().cast());
        // SAFETY: the caller's promise, and these flags keep the contents.
        unsafe { enqueue!(self.clEnqueueMigrateMemObjects(count, list, flags(to_host))) }
    }

    /// # Safety
    ///
    /// Each pointer must start shared memory of the queue's context, which outlives the command.
    pub(crate) unsafe fn migrate_svm(self, pointers: &[Raw], to_host: bool) -> Result<()> {
        let (count, list) = (pointers.len() as u32, pointers.as_ptr().cast());
        // SAFETY: the caller's promise. Without sizes, each allocation moves whole.
        unsafe { enqueue!(self.clEnqueueSVMMigrateMem(count, list, null(), flags(to_host))) }
    }
}
