//! Gives a native kernel the addresses of its buffers.
//!
//! `clEnqueueNativeKernel` offers to look them up, but PoCL sorts that list and then hands each
//! argument another one's address. So each buffer is mapped before the command and unmapped after
//! it, which copies nothing on a device that runs host code.

use std::sync::Arc;

use crate::{
    element::ElementType,
    error::{Requirement, Result},
    ffi::Raw,
    queue::Queue,
    runtime::{Access, Command, Fence, Span, enqueue},
};

/// Mappings that end, in queue order, when this is dropped.
pub(super) struct Lease<'a> {
    queue: &'a Queue,
    mappings: Vec<(Raw, Raw, Access<'a>)>,
    /// What the next command on the mappings must wait for.
    pub(super) after: Vec<Arc<Fence>>,
}

impl<'a> Lease<'a> {
    pub(super) fn new(queue: &'a Queue) -> Self {
        Self { queue, mappings: Vec::new(), after: Vec::new() }
    }

    /// Where the elements will be once `after` has ended, and their size in bytes. The host does
    /// not wait for that.
    pub(super) fn map(
        &mut self,
        (span, writes, element): (Span<'a>, bool, &ElementType),
    ) -> Result<(Raw, usize)> {
        let (memory, access, mut start) =
            (Raw(span.allocation.raw()), Access { writes, ..span.read() }, Raw::NULL);
        if span.bytes > 0 {
            let fence = self.queue.state.submit_fenced(Command::new("map", &[access]), |s| {
                start = span.enqueue_map(s, writes)?;
                Ok(())
            })?;
            self.after.push(fence);
            self.mappings.push((memory, start, access));
        }
        if start.0.addr().is_multiple_of(element.align()) {
            return Ok((start, span.bytes));
        }
        let missing = format!("memory aligned to {} bytes for `{element}`", element.align());
        Err(self.queue.device().unsupported("this native kernel", Requirement::Feature(missing)))
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let queue = &self.queue.state;
        for &(memory, start, access) in &self.mappings {
            let accesses = [access];
            let command = Command { after: &self.after, ..Command::new("unmap", &accesses) };
            // SAFETY: this undoes one mapping, after the last command that uses it.
            let unmapped = queue.submit_unchecked(command, |s| unsafe {
                enqueue!(s.clEnqueueUnmapMemObject(memory.0, start.0))
            });
            // The device would miss what the closure wrote.
            queue.context.poison_on_error(unmapped.map(drop));
        }
    }
}
