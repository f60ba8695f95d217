//! Allocations that are the host's own memory.

#![allow(unsafe_code)]

use std::any::Any;

use super::Allocation;
use crate::{
    device::{Capabilities, Device, DeviceKind},
    error::Result,
    ffi::Raw,
    runtime::{ContextState, QueueState},
};

/// The host's memory behind a block.
pub(super) struct HostBacking {
    address: usize,
    /// What frees it, unless it is borrowed.
    pub(super) owner: Option<Box<dyn Any + Send + Sync>>,
}

impl Device {
    /// Whether this is the host's own processor, whose buffers are plain memory of the process.
    pub(crate) fn is_host(&self) -> bool {
        self.kind() == DeviceKind::Cpu
            && self.capabilities().contains(Capabilities::EXEC_NATIVE_KERNEL)
            && !self.is_simulator()
    }
}

impl ContextState {
    /// Whether all the devices can use the host's memory where it is.
    pub(crate) fn shares_host_memory(&self) -> bool {
        let shares = |device: &Device| device.capabilities().contains(Capabilities::UNIFIED_MEMORY);
        self.devices.iter().all(shares)
    }
}

impl Allocation {
    /// An allocation of the host's `bytes` bytes at `start`, which are not none.
    ///
    /// # Safety
    ///
    /// They must be initialised, and stay so until the allocation's last command has ended. If
    /// `writable`, nothing else may use them meanwhile; otherwise nothing may write them.
    pub(crate) unsafe fn over(
        queue: &QueueState,
        start: Raw,
        bytes: usize,
        writable: bool,
    ) -> Result<Self> {
        let context = &queue.context;
        context.check()?;
        context.pool.check_size(bytes as u128)?;
        // SAFETY: the caller's promise.
        let memory = unsafe { context.handle.create_buffer_over(start, bytes, writable)? };
        let mut allocation = Self::adopt(context, memory);
        allocation.host = Some(Box::new(HostBacking { address: start.0.addr(), owner: None }));
        Ok(allocation)
    }

    /// Where the allocation starts, if it is the host's memory.
    pub(crate) fn host_address(&self) -> Option<usize> {
        self.host.as_ref().map(|host| host.address)
    }

    /// Keeps `owner` for as long as commands may use the host's memory, if the allocation is that.
    pub(crate) fn keep_owner(&mut self, owner: impl Any + Send + Sync) {
        if let Some(host) = &mut self.host {
            host.owner = Some(Box::new(owner));
        }
    }

    pub(crate) fn is_owned_by<O: Any>(&self) -> bool {
        self.host.as_ref().and_then(|host| host.owner.as_ref()).is_some_and(|owner| owner.is::<O>())
    }

    /// The allocation must [have such an owner](Self::is_owned_by), and no command now or later.
    pub(crate) fn take_owner<O: Any>(&mut self) -> O {
        let owner = self.host.take().and_then(|host| host.owner?.downcast().ok());
        *owner.expect("the allocation has such an owner")
    }
}
