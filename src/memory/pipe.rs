//! Pipes between kernels.

#![allow(unsafe_code)]

use std::{ffi::c_void, fmt, marker::PhantomData};

use crate::{
    context::Context,
    device::Capabilities,
    element::{Element, type_of},
    error::{Error, Requirement, Result},
    ffi::{Handle, kind, sys},
    runtime::{Reservation, Resource},
};

/// A first-in, first-out queue of packets from one kernel to another. The host cannot see them.
///
/// Both ends take `&mut pipe`, since reading removes packets. The program must be built for
/// OpenCL C 2.0 or later.
///
/// ```
/// use safecl::{Capabilities, Pipe};
/// # let context = safecl::Context::new(&safecl::Device::best()?)?;
///
/// if context.device().capabilities().contains(Capabilities::PIPES) {
///     assert_eq!(Pipe::<f32>::new(&context, 1024)?.capacity(), 1024);
/// }
/// # Ok::<(), safecl::Error>(())
/// ```
pub struct Pipe<T> {
    pub(crate) memory: Handle<kind::Memory>,
    capacity: u32,
    pub(crate) resource: Resource,
    _reservation: Option<Reservation>,
    packet: PhantomData<T>,
}

assert_send_sync!(Pipe<f32>);

impl<T: Element> Pipe<T> {
    /// An empty pipe with room for `capacity` packets. Needs [`Capabilities::PIPES`].
    #[doc(alias = "clCreatePipe")]
    pub fn new(context: &Context, capacity: u32) -> Result<Self> {
        context.require("a pipe", Capabilities::PIPES)?;
        let size = type_of::<T>().size();
        for device in context.devices() {
            let limit = device.pipe_max_packet_size()?;
            if size > limit as usize {
                let packets = format!("packets of {size} bytes, but its limit is {limit}");
                return Err(device.unsupported("a pipe", Requirement::Feature(packets)));
            }
        }
        if capacity == 0 {
            return Err(Error::invalid_input("a pipe needs room for at least one packet"));
        }
        let bytes = size as u128 * u128::from(capacity);
        let narrow = context.devices().iter().find(|device| device.bugs().narrow_pipe_sizes);
        if let Some(device) = narrow.filter(|_| i32::try_from(bytes).is_err()) {
            let room = format!("a pipe of {bytes} bytes, but its limit is {}", i32::MAX);
            return Err(device.unsupported("such a long pipe", Requirement::Feature(room)));
        }
        Reservation::make(&context.0, bytes, |reservation| {
            let memory = context.0.handle.create_pipe(size as u32, capacity)?;
            Ok(Self::wrap(context, memory, capacity, Some(reservation)))
        })
    }

    /// Takes a new reference to a pipe that other code made. Its context and packet size are checked.
    ///
    /// # Safety
    ///
    /// `raw` must be a live `cl_mem` with no command pending, which no other `Pipe` shares. From
    /// now on, other code may use it only within [`Queue::run_foreign`](crate::Queue::run_foreign).
    #[doc(alias = "clGetPipeInfo")]
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the object.
        let memory =
            unsafe { context.0.handle.adopt_memory(raw, sys::CL_MEM_OBJECT_PIPE, "Pipe")? };
        let info = |name| memory.pipe_info(name);
        let (size, capacity) = (info(sys::CL_PIPE_PACKET_SIZE)?, info(sys::CL_PIPE_MAX_PACKETS)?);
        if size as usize != size_of::<T>() {
            return Err(Error::invalid_input(format_args!(
                "the pipe has packets of {size} bytes, but `{}` takes {}",
                T::TYPE,
                size_of::<T>()
            )));
        }
        Ok(Self::wrap(context, memory, capacity, None))
    }

    fn wrap(
        context: &Context,
        memory: Handle<kind::Memory>,
        capacity: u32,
        reservation: Option<Reservation>,
    ) -> Self {
        let resource = Resource::new(&context.0, "pipe");
        Self { memory, capacity, resource, _reservation: reservation, packet: PhantomData }
    }

    /// The most packets that the pipe holds.
    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// The `cl_mem`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.memory.raw()
    }
}

impl<T: Element> fmt::Debug for Pipe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pipe<{}>({} packets)", T::TYPE, self.capacity)
    }
}
