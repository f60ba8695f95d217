//! Commands that the crate does not enqueue itself.

use std::ffi::c_void;

use crate::{
    error::Result,
    kernel::{KernelArgs, accesses_of},
    queue::Queue,
    runtime::{Access, Command, Completion},
};

impl Queue {
    /// Calls `enqueue` with the `cl_command_queue`, and orders whatever it enqueues there as one
    /// command that uses `memory`: a tuple such as `(&a, &b, &mut c)` of buffers, views, images,
    /// pipes and shared memory.
    ///
    /// Take the raw handles first, as `memory` borrows their owners.
    ///
    /// ```
    /// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
    /// # fn library_scale(_: *mut std::ffi::c_void, _: *mut std::ffi::c_void) -> i32 { 0 }
    /// let mut x = safecl::Buffer::from_slice(&queue, &[1.0f32, 2.0])?;
    /// let raw = x.as_raw();
    /// let status = queue.run_foreign((&mut x,), |queue| library_scale(queue, raw))?;
    /// assert_eq!(status, 0);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn run_foreign<R>(
        &self,
        memory: impl KernelArgs,
        enqueue: impl FnOnce(*mut c_void) -> R,
    ) -> Result<R> {
        memory.with_args(|memory| {
            let accesses = accesses_of(memory)?;
            self.state.context.verify_checked_launches()?;
            if self.needs_no_record() {
                self.state.prepare_access(&accesses)?;
            } else {
                let start = Command::new("foreign start", &accesses);
                self.enqueue_barrier(start.completion(Completion::Recorded))?;
            }
            let end = End { queue: self, accesses: &accesses };
            let value = enqueue(self.as_raw());
            drop(end);
            self.state.context.check().map(|()| value)
        })
    }

    fn needs_no_record(&self) -> bool {
        self.state.has_single_queue() && !self.is_profiling()
    }
}

/// Records the end of foreign commands, even if their code panics.
struct End<'a> {
    queue: &'a Queue,
    accesses: &'a [Access<'a>],
}

impl Drop for End<'_> {
    fn drop(&mut self) {
        let Self { queue, accesses } = *self;
        // A queue that is made later waits for all that this one has by then.
        if queue.needs_no_record() {
            return;
        }
        // A marker with a wait list waits for that list alone, so one without comes first.
        let recorded = queue.marker().and_then(|all| {
            let after = std::slice::from_ref(&all.0.event);
            queue.enqueue_barrier(Command { after, ..Command::new("foreign end", accesses) })
        });
        if recorded.is_err() {
            // Later commands cannot be told to wait, so the host does. A failure poisons.
            let _ = queue.state.finish();
        }
    }
}
