//! Gives a command the host's addresses of its buffers. Each is mapped before the command and
//! unmapped after it, which copies nothing on a device that runs host code.
//!
//! `clEnqueueNativeKernel` offers to look them up, but PoCL sorts that list and then hands each
//! argument another one's address.

#![allow(unsafe_code)]

use std::sync::Arc;

use crate::{
    device::{Capabilities, Device, DeviceKind, SvmCapabilities},
    error::Result,
    ffi::{self, MapAccess, Mapping, Raw},
    lock::Locked,
    queue::Queue,
    runtime::{Access, Command, Span, TrackedEvent},
};

/// Mappings that end, in queue order, when this is dropped.
pub(crate) struct ScopedMappings<'a> {
    queue: &'a Queue,
    mappings: Vec<(Mapping, Access<'a>)>,
    /// What the next command on the mappings must wait for.
    pub(crate) after: Vec<Arc<TrackedEvent>>,
    /// Held from the first shared mapping until the last unmapping is enqueued. PoCL knows a mapping
    /// by its address alone, so one thread could end another's before that has begun.
    lock: Option<Locked<'a, ()>>,
}

impl<'a> ScopedMappings<'a> {
    /// Whether the device is the host's own processor, whose kernels can follow any host pointer.
    pub(crate) fn suits(device: &Device) -> Result<bool> {
        Ok(device.kind() == DeviceKind::Cpu
            && device.capabilities().contains(Capabilities::EXEC_NATIVE_KERNEL | Capabilities::SVM)
            && (device.tuning().hides_system_svm
                || device.svm_capabilities()?.contains(SvmCapabilities::FINE_GRAIN_SYSTEM)))
    }

    pub(crate) fn new(queue: &'a Queue) -> Self {
        Self { queue, mappings: Vec::new(), after: Vec::new(), lock: None }
    }

    /// Where `span` will be once `after` has ended.
    ///
    /// All the command's memory must have been through `prepare_access`, since that can wait and
    /// this takes a lock.
    pub(crate) fn map(&mut self, span: Span<'a>, writes: bool) -> Result<Raw> {
        let (queue, access, mut start) = (&self.queue.state, span.access(writes), Raw::NULL);
        if span.bytes > 0 {
            if !writes && self.lock.is_none() {
                // A driver may call back on the very thread that holds the lock.
                ffi::check_not_in_callback()?;
                self.lock = Some(queue.context.map_lock.lock());
            }
            let mode = if writes { MapAccess::ReadWrite } else { MapAccess::Read };
            queue.prepare_map(access)?;
            let event = queue.submit_with_event(Command::new("map", &[access]), |args| {
                let mapping = span.enqueue_map(args, mode)?;
                self.mappings.push((mapping, access));
                start = mapping.start;
                Ok(())
            })?;
            self.after.push(event);
        }
        Ok(start)
    }
}

impl Drop for ScopedMappings<'_> {
    fn drop(&mut self) {
        let queue = &self.queue.state;
        for &(mapping, access) in &self.mappings {
            let accesses = [access];
            let command = Command { after: &self.after, ..Command::new("unmap", &accesses) };
            // SAFETY: this undoes one mapping, after the last command that uses it.
            let unmapped = queue.submit_unchecked(command, |args| unsafe { args.unmap(mapping) });
            // The device would miss what the command wrote.
            queue.context.poison_on_error(unmapped.map(drop));
        }
    }
}
