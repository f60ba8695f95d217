//! The calls on command queues.

use super::{DeviceId, Handle, kind};
use crate::error::Result;

impl Handle<kind::Context> {
    /// The driver refuses a device that is not the context's.
    pub(crate) fn create_queue(
        &self,
        device: &DeviceId,
        properties: u64,
    ) -> Result<Handle<kind::Queue>> {
        let api = self.api();
        // SAFETY: both objects are alive, and the new reference is ours.
        unsafe {
            Ok(Handle::own(api, api.clCreateCommandQueue(self.raw(), device.raw(), properties)?))
        }
    }
}

impl Handle<kind::Queue> {
    pub(crate) fn flush(&self) -> Result<()> {
        // SAFETY: we hold a reference to the queue.
        unsafe { self.api().clFlush(self.raw()) }
    }

    pub(crate) fn finish(&self) -> Result<()> {
        // SAFETY: we hold a reference to the queue.
        unsafe { self.api().clFinish(self.raw()) }
    }
}
