//! The calls on the events of commands.

use super::{Handle, kind, query};
use crate::error::Result;

impl Handle<kind::Event> {
    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: we hold a reference to the one event in the list.
        unsafe { self.api().clWaitForEvents(1, &self.raw()) }
    }

    /// One of the command's times, in nanoseconds.
    pub(crate) fn profiling_info(&self, name: u32) -> Result<u64> {
        // SAFETY: we hold a reference, and `query` passes room for `size` bytes.
        query(|size, value, needed| unsafe {
            self.api().clGetEventProfilingInfo(self.raw(), name, size, value, needed)
        })
    }
}
