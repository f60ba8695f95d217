//! A buffer used through bare C calls.

use std::{
    mem::ManuallyDrop,
    ptr::{null, null_mut},
};

use safecl::{Buffer, Kernel, Queue};

use crate::support::bare::{CALLS, Ptr, Transfer, ok};

pub struct Plain {
    queue: Ptr,
    memory: Ptr,
    bytes: usize,
}

impl Plain {
    /// It must be dropped before `queue`.
    pub fn new(queue: &Queue, bytes: usize) -> Self {
        let mut status = 0;
        // SAFETY: the context is alive.
        let memory =
            unsafe { (CALLS.create)(queue.context().as_raw(), 0, bytes, null_mut(), &mut status) };
        ok(status);
        Self { queue: queue.as_raw(), memory, bytes }
    }

    /// The same device memory as `buffer`, so that its placement favours neither side. It must be
    /// dropped first.
    pub fn sharing(queue: &Queue, buffer: &Buffer<u8>) -> ManuallyDrop<Self> {
        ManuallyDrop::new(Self {
            queue: queue.as_raw(),
            memory: buffer.as_raw(),
            bytes: buffer.len(),
        })
    }

    /// Starts a read or a write without blocking, and waits for its event.
    pub fn start_and_wait(&self, transfer: Transfer, host: &mut [u8]) {
        let (start, mut event): (Ptr, Ptr) = (host.as_mut_ptr().cast(), null_mut());
        // SAFETY: `host` is borrowed until the event has ended, and the driver checks the length.
        unsafe {
            ok(transfer(
                self.queue,
                self.memory,
                0,
                0,
                host.len(),
                start,
                0,
                null_mut(),
                (&raw mut event).cast(),
            ));
            ok((CALLS.wait)(1, &event));
            ok((CALLS.release_event)(event));
        }
    }

    pub fn write(&self, host: &[u8]) {
        let start = host.as_ptr().cast_mut().cast();
        // SAFETY: the call blocks, and the driver checks the length.
        ok(unsafe {
            (CALLS.write)(
                self.queue,
                self.memory,
                1,
                0,
                host.len(),
                start,
                0,
                null_mut(),
                null_mut(),
            )
        });
    }

    pub fn read(&self, host: &mut [u8]) {
        let start = host.as_mut_ptr().cast();
        // SAFETY: the call blocks, and the driver checks the length.
        ok(unsafe {
            (CALLS.read)(
                self.queue,
                self.memory,
                1,
                0,
                host.len(),
                start,
                0,
                null_mut(),
                null_mut(),
            )
        });
    }

    pub fn zero(&self) {
        // SAFETY: the driver copies the pattern, and checks the length.
        ok(unsafe {
            (CALLS.fill)(
                self.queue,
                self.memory,
                [0; 4].as_ptr(),
                4,
                0,
                self.bytes,
                0,
                null_mut(),
                null_mut(),
            )
        });
    }

    /// # Safety
    ///
    /// The kernel must take one pointer, and stay within the buffer.
    pub unsafe fn launch(&self, kernel: &Kernel, items: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            ok((CALLS.set_arg)(
                kernel.as_raw(),
                0,
                size_of::<Ptr>(),
                (&raw const self.memory).cast(),
            ));
            ok((CALLS.launch)(
                self.queue,
                kernel.as_raw(),
                1,
                null(),
                &items,
                null(),
                0,
                null_mut(),
                null_mut(),
            ));
        }
    }

    pub fn finish(&self) {
        // SAFETY: the queue is alive.
        ok(unsafe { (CALLS.finish)(self.queue) });
    }
}

impl Drop for Plain {
    fn drop(&mut self) {
        // SAFETY: this is the one reference.
        ok(unsafe { (CALLS.release)(self.memory) });
    }
}
