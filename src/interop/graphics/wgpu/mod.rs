//! One buffer for OpenCL and wgpu.
//!
//! A `wgpu::Buffer` can be cloned, so no borrow can keep wgpu away while OpenCL has the memory. A
//! race could lead an algorithm that reads a value twice out of bounds. So each turn of wgpu gets a
//! `wgpu::Buffer` of its own, which is destroyed when the turn ends.

mod copied;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod imported;
mod side;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod vulkan;

use std::fmt;

use wgpu::BufferUsages;

use self::{copied::Copied, side::WgpuSide};
use crate::{
    element::Element,
    error::{Error, Result},
    memory::{Buffer, Sink, ViewMut},
    queue::Queue,
};

/// How the elements get from one side to the other.
trait Transport<T: Element>: Send + Sync {
    fn buffer(&mut self) -> &mut Buffer<T>;

    /// Waits for OpenCL, and gives wgpu the elements.
    fn lend(&mut self, queue: &Queue, wgpu: &WgpuSide) -> Result<wgpu::Buffer>;

    /// Destroys `lent`, and gives OpenCL the memory. If `keeps` is set, what wgpu wrote comes along.
    fn take_back(
        &mut self,
        queue: &Queue,
        wgpu: &WgpuSide,
        lent: &wgpu::Buffer,
        keeps: bool,
    ) -> Result<()>;
}

/// A buffer that OpenCL and wgpu use in turns, with no `unsafe`.
///
/// Where both run on one device, through Vulkan and `cl_khr_external_memory_opaque_fd`, they use the
/// same memory. Elsewhere the elements are copied through the host at each change of turn.
///
/// ```
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// # let instance = wgpu::Instance::default();
/// # let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
/// # let (device, wgpu_queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
/// use safecl::interop::WgpuBuffer;
///
/// let usage = wgpu::BufferUsages::STORAGE;
/// let mut shared = WgpuBuffer::<u8>::zeroed(&queue, (&device, &wgpu_queue), 8, usage)?;
/// shared.opencl()?.fill(&queue, 1)?;
/// wgpu_queue.write_buffer(shared.wgpu()?, 4, &[2, 3, 4, 5]);
/// assert_eq!(shared.opencl()?.to_vec(&queue)?, [1, 1, 1, 1, 2, 3, 4, 5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct WgpuBuffer<T: Element> {
    /// Present during wgpu's turn.
    lent: Option<wgpu::Buffer>,
    transport: Box<dyn Transport<T>>,
    shares_memory: bool,
    queue: Queue,
    /// Last, since Vulkan's memory must be freed before its device.
    wgpu: WgpuSide,
}

assert_send_sync!(WgpuBuffer<f32>);

impl<T: Element> WgpuBuffer<T> {
    /// `len` zeros, in shared memory if the drivers allow it. Their size in bytes must be a multiple
    /// of 4, and not 0.
    ///
    /// `usage` may hold `STORAGE`, `UNIFORM`, `VERTEX`, `INDEX` and `INDIRECT`. `COPY_SRC` and
    /// `COPY_DST` are always added.
    pub fn zeroed(
        queue: &Queue,
        wgpu: (&wgpu::Device, &wgpu::Queue),
        len: usize,
        usage: BufferUsages,
    ) -> Result<Self> {
        #[cfg(any(target_os = "linux", target_os = "android"))]
        {
            let side = WgpuSide::new(wgpu, byte_size::<T>(len)?, usage)?;
            if let Some(imported) = imported::Imported::zeroed(queue, &side, len)? {
                return Ok(Self::new(queue, side, Box::new(imported), true));
            }
        }
        Self::zeroed_unshared(queue, wgpu, len, usage)
    }

    /// The same, but always copied, as it would be on a machine whose drivers cannot share.
    pub fn zeroed_unshared(
        queue: &Queue,
        wgpu: (&wgpu::Device, &wgpu::Queue),
        len: usize,
        usage: BufferUsages,
    ) -> Result<Self> {
        let side = WgpuSide::new(wgpu, byte_size::<T>(len)?, usage)?;
        Ok(Self::new(queue, side, Box::new(Copied::zeroed(queue, len)?), false))
    }

    fn new(
        queue: &Queue,
        wgpu: WgpuSide,
        transport: Box<dyn Transport<T>>,
        shares_memory: bool,
    ) -> Self {
        Self { lent: None, transport, shares_memory, queue: queue.clone(), wgpu }
    }

    /// Whether both sides use the same memory, so that a change of turn copies nothing.
    pub fn shares_memory(&self) -> bool {
        self.shares_memory
    }

    /// The elements for OpenCL, on any queue of the context. If it was wgpu's turn, this waits for
    /// the work that has been submitted there.
    pub fn opencl(&mut self) -> Result<ViewMut<'_, T>> {
        self.take_back(true)
    }

    /// Like [`opencl`](Self::opencl), but what wgpu wrote may be missing. That saves a copy if the
    /// memory is not shared, so use it when wgpu only reads.
    pub fn opencl_for_overwriting(&mut self) -> Result<ViewMut<'_, T>> {
        self.take_back(false)
    }

    fn take_back(&mut self, keeps: bool) -> Result<ViewMut<'_, T>> {
        if let Some(lent) = &self.lent {
            self.transport.take_back(&self.queue, &self.wgpu, lent, keeps)?;
            self.lent = None;
        }
        Ok(self.transport.buffer().as_view_mut())
    }

    /// The elements for wgpu. If it was OpenCL's turn, this waits for the commands that use them.
    ///
    /// The buffer is destroyed when OpenCL's next turn begins. So make its bind groups anew, and
    /// submit their commands, in each turn.
    pub fn wgpu(&mut self) -> Result<&wgpu::Buffer> {
        let lent = match self.lent.take() {
            Some(lent) => lent,
            None => self.transport.lend(&self.queue, &self.wgpu)?,
        };
        Ok(self.lent.insert(lent))
    }
}

fn byte_size<T: Element>(len: usize) -> Result<u64> {
    match (len as u64).checked_mul(size_of::<T>() as u64) {
        Some(bytes @ 1..) if bytes.is_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT) => Ok(bytes),
        _ => Err(Error::invalid_input(format_args!(
            "wgpu cannot use {len} elements of `{}`: their bytes must be a multiple of 4, from 4 to 2^64",
            T::TYPE
        ))),
    }
}

impl<T: Element> fmt::Debug for WgpuBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WgpuBuffer")
            .field("bytes", &self.wgpu.descriptor.size)
            .field("shares_memory", &self.shares_memory)
            .finish_non_exhaustive()
    }
}
