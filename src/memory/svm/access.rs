//! Reading and writing shared memory.

#![allow(unsafe_code)]

use std::{ffi::c_void, slice};

use super::{FineSvm, Grain, SharedSlice};
use crate::{
    element::Element,
    error::Result,
    memory::{MAX_PATTERN, Mapped, check_lengths, doublings, filled_vec, host_seed},
    queue::Queue,
    runtime::{ByteRange, Command, Completion},
};

impl<T: Element, G: Grain> SharedSlice<T, G> {
    /// Waits for earlier writes, and copies the elements into a new vector.
    pub fn to_vec(&self, queue: &Queue) -> Result<Vec<T>> {
        // SAFETY: the vector has room for the elements, all of which are copied.
        unsafe {
            filled_vec(queue, self.len(), |bytes| self.download(queue, bytes.as_mut_ptr().cast()))
        }
    }

    /// Waits for earlier writes, and copies the elements into `host`, which has their number.
    #[doc(alias = "clEnqueueSVMMemcpy")]
    pub fn read(&self, queue: &Queue, host: &mut [T]) -> Result<()> {
        check_lengths("read", self.len(), host.len())?;
        // SAFETY: the lengths agree.
        unsafe { self.download(queue, host.as_mut_ptr().cast()) }
    }

    unsafe fn download(&self, queue: &Queue, host: *mut c_void) -> Result<()> {
        let accesses = [self.resource.read()];
        let command = Command::new("read", &accesses).completion(Completion::Blocking);
        // SAFETY: the caller gives room for the elements, and the call blocks.
        unsafe { copy(queue, command, host, self.start.0, self.bytes()) }
    }

    /// Overwrites the elements with `host`, which has their number.
    pub fn write(&mut self, queue: &Queue, host: &[T]) -> Result<()> {
        check_lengths("write", host.len(), self.len())?;
        self.write_start(queue, bytemuck::cast_slice(host))
    }

    fn write_start(&mut self, queue: &Queue, host: &[u8]) -> Result<()> {
        assert!(host.len() <= self.bytes());
        let accesses = [self.resource.write()];
        let command = Command::new("write", &accesses).completion(Completion::Blocking);
        // SAFETY: `host` fits, and is borrowed while the call blocks.
        unsafe { copy(queue, command, self.start.0, host.as_ptr().cast(), host.len()) }
    }

    /// Enqueues a copy from `source`, which has as many elements.
    pub fn copy_from(&mut self, queue: &Queue, source: &SharedSlice<T, impl Grain>) -> Result<()> {
        check_lengths("copy", source.len(), self.len())?;
        let accesses = [source.resource.read(), self.resource.write()];
        // SAFETY: the lengths agree, and each side outlives the commands that use it.
        unsafe {
            copy(queue, Command::new("copy", &accesses), self.start.0, source.start.0, self.bytes())
        }
    }

    /// Sets every element to `value`. With an element of 1, 2 or 4 bytes and under 2 GiB in all,
    /// that is only enqueued; otherwise it may wait for earlier commands.
    #[doc(alias = "clEnqueueSVMMemFill")]
    pub fn fill(&mut self, queue: &Queue, value: T) -> Result<()> {
        self.fill_with(queue, bytemuck::bytes_of(&value))
    }

    /// `pattern` is an element or one byte.
    pub(super) fn fill_with(&mut self, queue: &Queue, pattern: &[u8]) -> Result<()> {
        let (start, bytes, size) = (self.start.0, self.bytes(), pattern.len());
        let tiles =
            size <= MAX_PATTERN && size.is_power_of_two() && start.addr().is_multiple_of(size);
        let bugs = queue.device().bugs();
        let too_far = bugs.narrow_offsets && i32::try_from(bytes).is_err();
        if bytes == 0 || !tiles || too_far || (queue.device().tuning().slow_fills && size > 4) {
            return self.fill_by_doubling(queue, pattern);
        }
        // SAFETY: the range is ours and is tiled by the pattern, which the driver copies.
        queue.state.submit_fill("fill", self.resource.write(), bytes, |args| unsafe {
            args.svm_fill(self.start, bytes, pattern)
        })
    }

    fn fill_by_doubling(&mut self, queue: &Queue, pattern: &[u8]) -> Result<()> {
        let seed = host_seed(pattern, self.bytes());
        self.write_start(queue, &seed)?;
        let (start, accesses) = (self.start.0, [self.resource.write()]);
        // SAFETY: both ranges are ours, and the first ends before the second starts.
        doublings(seed.len(), self.bytes()).try_for_each(|(at, bytes)| unsafe {
            copy(queue, Command::new("fill", &accesses), start.byte_add(at), start, bytes)
        })
    }

    /// Waits for earlier commands, and lends the elements to the host at their shared address.
    #[doc(alias = "clEnqueueSVMMap", alias = "clEnqueueSVMUnmap")]
    pub fn map_host(&mut self, queue: &Queue) -> Result<Mapped<'_, T>> {
        let (start, bytes, accesses) = (self.start, self.bytes(), [self.resource.write()]);
        if bytes == 0 {
            queue.state.prepare_access(&accesses)?;
        } else {
            // SAFETY: the range is ours, the result keeps the borrow, and our drop unmaps.
            unsafe {
                self.resource
                    .map(&queue.state, "map", ByteRange::ALL, |args| args.svm_map(start, bytes))?
            };
        }
        // SAFETY: the aligned elements are mapped, and we borrow them exclusively.
        Ok(unsafe { Mapped::lend(&self.resource, start, self.len()) })
    }
}

impl<T: Element> FineSvm<T> {
    /// Waits for earlier writes, and borrows the elements where they are. Kernels may go on
    /// reading them meanwhile.
    ///
    /// Nothing can write them during the borrow:
    ///
    /// ```compile_fail,E0502
    /// # fn f(queue: &safecl::Queue, mut shared: safecl::FineSvm<u32>) -> safecl::Result<u32> {
    /// let elements = shared.as_slice()?;
    /// shared.fill(queue, 1)?;
    /// Ok(elements[0])
    /// # }
    /// ```
    pub fn as_slice(&self) -> Result<&[T]> {
        self.wait_for_commands(false)?;
        // SAFETY: every write has ended, and a new one needs `&mut self`.
        Ok(unsafe { slice::from_raw_parts(self.start.0.cast(), self.len()) })
    }

    /// Waits for earlier commands, and borrows the elements mutably where they are.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.wait_for_commands(true)?;
        // SAFETY: every command has ended, and a new one needs a borrow.
        Ok(unsafe { slice::from_raw_parts_mut(self.start.0.cast(), self.len()) })
    }

    fn wait_for_commands(&self, writes: bool) -> Result<()> {
        self.resource.unmap()?;
        // If a command may still be running, the context is now poisoned.
        self.resource.wait_in_time(writes)?;
        self.resource.context.check_failures()
    }
}

/// # Safety
///
/// The ranges must be apart, and valid until the command has ended.
unsafe fn copy(
    queue: &Queue,
    command: Command<'_>,
    to: *mut c_void,
    from: *const c_void,
    bytes: usize,
) -> Result<()> {
    if bytes == 0 {
        return queue.state.prepare_access(command.accesses);
    }
    // SAFETY: the caller's promise.
    queue
        .state
        .submit(command.bytes(bytes), |args| unsafe {
            args.svm_copy(from.cast(), to.cast(), bytes)
        })
        .map(drop)
}
