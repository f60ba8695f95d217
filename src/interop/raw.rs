//! Adopting the core objects from other code. Each adoption takes a reference of its own.

#![allow(unsafe_code)]

use std::{ffi::c_void, sync::Arc};

use crate::{
    context::Context,
    device::{Device, Version},
    element::Element,
    error::{Error, Result},
    ffi::{Handle, Raw, kind, sys},
    memory::Buffer,
    queue::{Event, Queue},
    runtime::{Allocation, ContextState, QueueState, RawQueue, TrackedEvent},
};

impl Context {
    /// Takes a new reference to a context that other code made.
    ///
    /// Each call gives a separate `Context`, whose objects cannot be mixed with another's. So adopt
    /// a context once, and clone the result.
    ///
    /// # Safety
    ///
    /// `raw` must be a live `cl_context` of the system's OpenCL library.
    ///
    /// ```compile_fail,E0133
    /// safecl::Context::from_raw(std::ptr::null_mut());
    /// ```
    #[doc(alias = "clGetContextInfo")]
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the context.
        let ids = unsafe { Handle::devices_of(raw)? };
        // SAFETY: a context keeps its devices alive.
        let devices = ids.iter().map(|id| unsafe { Device::from_raw(id.0) });
        let devices = devices.collect::<Result<Vec<_>>>()?;
        if devices.is_empty() {
            return Err(Error::invalid_input("the context has no device"));
        }
        devices.iter().try_for_each(|device| device.require_version("computing", Version::V1_2))?;
        // SAFETY: the caller vouches for the context.
        ContextState::new(devices, |platform| unsafe { Handle::retain_context(platform, raw) })
            .map(Self)
    }
}

impl Queue {
    /// Takes a new reference to a queue that other code made in this context.
    ///
    /// That code may go on using the queue. What it enqueues for memory that this crate owns goes
    /// through [`run_foreign`](Self::run_foreign).
    ///
    /// # Safety
    ///
    /// `raw` must be a live `cl_command_queue` for the host, whose properties no longer change.
    #[doc(alias = "clGetCommandQueueInfo")]
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the object.
        let handle: Handle<kind::Queue> =
            unsafe { context.0.handle.adopt(raw, sys::CL_QUEUE_CONTEXT, "queue")? };
        let Raw(device) = handle.info(sys::CL_QUEUE_DEVICE)?;
        let index = context.devices().iter().position(|member| member.as_raw() == device);
        let index = index.ok_or_else(|| {
            Error::invalid_input("the queue's device is not one of the context's")
        })?;
        let properties: u64 = handle.info(sys::CL_QUEUE_PROPERTIES)?;
        let queue = RawQueue::new(
            handle,
            &context.devices()[index],
            properties & sys::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0,
        );
        let profiling = properties & sys::CL_QUEUE_PROFILING_ENABLE != 0;
        QueueState::new(&context.0, queue, index, profiling).map(Self::from_state)
    }
}

impl<T: Element> Buffer<T> {
    /// Takes a new reference to a buffer that other code made in this context, as its first `len`
    /// elements. Its size is checked.
    ///
    /// # Safety
    ///
    /// `raw` must be a live `cl_mem` with those elements initialised and no command pending, whose
    /// memory no other `Buffer` or `Image` shares. From now on, other code may use it only within
    /// [`Queue::run_foreign`].
    ///
    /// ```compile_fail,E0133
    /// # fn f(context: &safecl::Context, raw: *mut std::ffi::c_void) {
    /// safecl::Buffer::<u8>::from_raw(context, raw, 1);
    /// # }
    /// ```
    #[doc(alias = "clGetMemObjectInfo")]
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void, len: usize) -> Result<Self> {
        // SAFETY: the caller vouches for the object.
        let memory =
            unsafe { context.0.handle.adopt_memory(raw, sys::CL_MEM_OBJECT_BUFFER, "Buffer")? };
        let bytes: usize = memory.info(sys::CL_MEM_SIZE)?;
        if len > bytes / size_of::<T>() {
            return Err(Error::invalid_input(format_args!(
                "the buffer's {bytes} bytes are too few for {len} elements of `{}`",
                T::TYPE
            )));
        }
        // SAFETY: the memory is large enough, and the caller says that it is initialised.
        Ok(unsafe { Self::from_allocation(Allocation::adopt(&context.0, memory), len) })
    }
}

impl Event {
    /// Takes a new reference to an event that other code made in this context, and flushes its
    /// queue so that it will end.
    ///
    /// # Safety
    ///
    /// `raw` must be a live `cl_event` whose queue is alive too. For a user event, the contract of
    /// [`UserEvent::new`](crate::UserEvent::new) holds, and many drivers hang or abort if it fails.
    #[doc(alias = "clGetEventInfo")]
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the object.
        let handle: Handle<kind::Event> =
            unsafe { context.0.handle.adopt(raw, sys::CL_EVENT_CONTEXT, "event")? };
        // SAFETY: the caller says that the queue is alive.
        unsafe { handle.flush_foreign_queue()? };
        Ok(Self::new(&context.0, Arc::new(TrackedEvent::foreign(handle))))
    }
}
