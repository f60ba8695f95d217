//! A fill by a host function in the queue, for elements that the driver's own cannot take. Copies
//! would need a command for each doubling, and read as much as they write.

#![allow(unsafe_code)]

use std::ffi::c_void;

use super::doublings;
use crate::{
    error::Result,
    memory::ScopedMappings,
    queue::Queue,
    runtime::{Command, Span},
};

/// The rest is copied from this much of the start, which stays in the fastest cache.
const TILE: usize = 16 << 10;

/// The span's address and size, and the element's size. The element follows it.
type Header = [usize; 3];

/// The device must [share the host's addresses](ScopedMappings::suits), and the span must not be empty.
pub(super) fn fill(queue: &Queue, span: Span<'_>, element: &[u8]) -> Result<()> {
    let mut mappings = ScopedMappings::new(queue);
    let start = mappings.map(span, true)?;
    let header: Header = [start.0.expose_provenance(), span.bytes, element.len()];
    let mut block = [bytemuck::bytes_of(&header), element].concat();
    let accesses = [span.write()];
    let command =
        Command { after: &mappings.after, ..Command::new("fill", &accesses).bytes(span.bytes) };
    // SAFETY: the driver copies the block, and the mapping ends after this command.
    let event = queue
        .state
        .submit_with_event(command, |args| unsafe { args.native_kernel(run, &mut block) })?;
    mappings.after = vec![event];
    Ok(())
}

/// # Safety
///
/// `block` must be a [`Header`] and its element, and the span must be the caller's to write.
unsafe extern "system" fn run(block: *mut c_void) {
    // SAFETY: the caller's promise. Each copy stays within the span, and ends before its target.
    unsafe {
        let [start, total, size] = block.cast::<Header>().read_unaligned();
        let start = std::ptr::with_exposed_provenance_mut::<u8>(start);
        start.copy_from_nonoverlapping(block.cast::<Header>().add(1).cast(), size);
        // Copies between addresses that differ by whole cache lines are several times faster.
        let tile = TILE.next_multiple_of(size * 64).min(total);
        let rest = (tile..total).step_by(tile).map(|at| (at, tile.min(total - at)));
        for (at, bytes) in doublings(size, tile).chain(rest) {
            start.add(at).copy_from_nonoverlapping(start, bytes);
        }
    }
}
