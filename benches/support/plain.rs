//! A buffer used through bare C calls.

use std::{
    mem::ManuallyDrop,
    ops::Range,
    ptr::{null, null_mut},
};

use safecl::{Buffer, Kernel, Queue};

use super::bare::{Ptr, call, create, enqueue, ok, set_arg, wait};

pub struct Plain {
    queue: Ptr,
    memory: Ptr,
    offset: usize,
    bytes: usize,
}

impl Plain {
    /// It must be dropped before `queue`.
    pub fn new(queue: &Queue, bytes: usize) -> Self {
        Self::with_flags(queue, bytes, 0)
    }

    pub fn with_flags(queue: &Queue, bytes: usize, flags: u64) -> Self {
        // SAFETY: the context is alive.
        let memory =
            unsafe { create!(clCreateBuffer(queue.context().as_raw(), flags, bytes, null_mut())) };
        Self { queue: queue.as_raw(), memory, offset: 0, bytes }
    }

    /// The same device memory as `buffer`, so that its placement favours neither side. It must be
    /// dropped first.
    pub fn sharing(queue: &Queue, buffer: &Buffer<u8>) -> ManuallyDrop<Self> {
        Self::sharing_part(queue, buffer, 0..buffer.len())
    }

    pub fn sharing_part(
        queue: &Queue,
        buffer: &Buffer<u8>,
        part: Range<usize>,
    ) -> ManuallyDrop<Self> {
        let (offset, bytes) = (part.start, part.len());
        ManuallyDrop::new(Self { queue: queue.as_raw(), memory: buffer.as_raw(), offset, bytes })
    }

    pub fn write(&self, host: &[u8]) {
        let (bytes, start) = (host.len(), host.as_ptr().cast());
        // SAFETY: the call blocks, and the driver checks the length.
        unsafe {
            enqueue!(clEnqueueWriteBuffer(self.queue, self.memory, 1, self.offset, bytes, start))
        }
    }

    pub fn read(&self, host: &mut [u8]) {
        let (bytes, start) = (host.len(), host.as_mut_ptr().cast());
        // SAFETY: the call blocks, and the driver checks the length.
        unsafe {
            enqueue!(clEnqueueReadBuffer(self.queue, self.memory, 1, self.offset, bytes, start))
        }
    }

    /// Starts a write without blocking, and waits for its event.
    pub fn start_write_and_wait(&self, host: &[u8]) {
        let (&Self { queue, memory, offset, .. }, start) = (self, host.as_ptr().cast());
        // SAFETY: `host` is borrowed until the event has ended, and the driver checks the length.
        unsafe {
            wait(
                enqueue!(clEnqueueWriteBuffer(queue, memory, 0, offset, host.len(), start) after &[]),
            )
        }
    }

    /// Starts a read without blocking, and waits for its event.
    pub fn start_read_and_wait(&self, host: &mut [u8]) {
        let (&Self { queue, memory, offset, .. }, start) = (self, host.as_mut_ptr().cast());
        // SAFETY: `host` is borrowed until the event has ended, and the driver checks the length.
        unsafe {
            wait(
                enqueue!(clEnqueueReadBuffer(queue, memory, 0, offset, host.len(), start) after &[]),
            )
        }
    }

    pub fn fill(&self, pattern: &[u8]) {
        let (Self { queue, memory, offset, bytes }, start) = (self, pattern.as_ptr().cast());
        // SAFETY: the driver copies the pattern, and checks the length.
        unsafe {
            enqueue!(clEnqueueFillBuffer(*queue, *memory, start, pattern.len(), *offset, *bytes))
        }
    }

    pub fn zero(&self) {
        self.fill(&[0; 4]);
    }

    pub fn copy_from(&self, source: &Self) {
        let (from, to) = (source.offset, self.offset);
        // SAFETY: the driver checks the lengths.
        unsafe {
            enqueue!(clEnqueueCopyBuffer(
                self.queue,
                source.memory,
                self.memory,
                from,
                to,
                self.bytes
            ))
        }
    }

    /// Maps all of it, for reading and writing, while `visit` runs.
    pub fn map(&self, visit: impl FnOnce(&mut [u8])) {
        let Self { queue, memory, offset, bytes } = *self;
        // SAFETY: the driver checks the length, and the slice ends before the mapping.
        unsafe {
            let start = create!(clEnqueueMapBuffer(
                queue,
                memory,
                1,
                3,
                offset,
                bytes,
                0,
                null(),
                null_mut()
            ));
            visit(std::slice::from_raw_parts_mut(start.cast(), bytes));
            enqueue!(clEnqueueUnmapMemObject(queue, memory, start));
        }
    }

    /// # Safety
    ///
    /// The kernel must take one pointer, and stay within the buffer.
    pub unsafe fn launch(&self, kernel: &Kernel, items: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            set_arg(kernel.as_raw(), 0, &self.memory);
            enqueue!(clEnqueueNDRangeKernel(
                self.queue,
                kernel.as_raw(),
                1,
                null(),
                &items,
                null()
            ));
        }
    }

    pub fn finish(&self) {
        // SAFETY: the queue is alive.
        ok(unsafe { call!(clFinish(self.queue)) });
    }
}

impl Drop for Plain {
    fn drop(&mut self) {
        // SAFETY: this is the one reference.
        ok(unsafe { call!(clReleaseMemObject(self.memory)) });
    }
}
