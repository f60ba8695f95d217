//! Transfers of rectangles between 2D and 3D arrays.

#![allow(unsafe_code)]

use super::Relocated;
use crate::{
    element::Element,
    error::Result,
    ffi::{Direction, RectLayout},
    memory::Window,
    queue::Queue,
    runtime::{Access, Command, Completion, Span},
};

/// Where a driver cannot reach a rectangle, it is moved in pieces that span about this much.
const PIECE_BYTES: usize = 64 << 20;

/// The memory of an array.
#[derive(Clone, Copy)]
enum Memory<'a> {
    Host { start: *mut u8, bytes: usize },
    Device(Span<'a>),
}

/// One end of a transfer. The layout's origin counts from the start of the whole allocation.
#[derive(Clone, Copy)]
struct End<'a> {
    memory: Memory<'a>,
    layout: RectLayout,
}

pub(super) fn read<T: Element>(
    queue: &Queue,
    span: Span<'_>,
    from: Window,
    host: &mut [T],
    to: Window,
    size: [usize; 3],
) -> Result<()> {
    let host = Memory::Host { start: host.as_mut_ptr().cast(), bytes: size_of_val(host) };
    transfer::<T>(queue, (Memory::Device(span), from), (host, to), size)
}

pub(super) fn write<T: Element>(
    queue: &Queue,
    span: Span<'_>,
    to: Window,
    host: &[T],
    from: Window,
    size: [usize; 3],
) -> Result<()> {
    let host = Memory::Host { start: host.as_ptr().cast_mut().cast(), bytes: size_of_val(host) };
    transfer::<T>(queue, (host, from), (Memory::Device(span), to), size)
}

pub(super) fn copy<T: Element>(
    queue: &Queue,
    target: Span<'_>,
    to: Window,
    source: Span<'_>,
    from: Window,
    size: [usize; 3],
) -> Result<()> {
    transfer::<T>(queue, (Memory::Device(source), from), (Memory::Device(target), to), size)
}

/// Host memory is borrowed until this returns, and exclusively if it is the destination.
fn transfer<T>(
    queue: &Queue,
    from: (Memory<'_>, Window),
    to: (Memory<'_>, Window),
    size: [usize; 3],
) -> Result<()> {
    let ends = [End::new::<T>("source", from, size)?, End::new::<T>("destination", to, size)?];
    let [Some(from), Some(to)] = ends else {
        return [from.0, to.0]
            .iter()
            .try_for_each(|memory| queue.state.prepare_access(memory.access(false).as_slice()));
    };
    let region = [size[0] * size_of::<T>(), size[1], size[2]];
    let reaches =
        |end: &End<'_>| i32::try_from(end.layout.offset_of([0; 3]) + end.extent(region)).is_ok();
    if !queue.device().bugs().narrow_offsets || (reaches(&from) && reaches(&to)) {
        return enqueue(queue, from, to, region);
    }

    let pitches = [
        1,
        from.layout.row_pitch.max(to.layout.row_pitch),
        from.layout.slice_pitch.max(to.layout.slice_pitch),
    ];
    let steps = pitches.map(|pitch| (PIECE_BYTES / pitch).max(1));
    let starts = |d: usize| (0..region[d]).step_by(steps[d]);
    let mut corners =
        starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
    corners.try_for_each(|corner| {
        let piece = [0, 1, 2].map(|d| steps[d].min(region[d] - corner[d]));
        from.with_piece_at_start(queue, corner, piece, false, |from| {
            to.with_piece_at_start(queue, corner, piece, true, |to| enqueue(queue, from, to, piece))
        })
    })
}

impl<'a> Memory<'a> {
    fn access(self, writes: bool) -> Option<Access<'a>> {
        let Self::Device(span) = self else { return None };
        Some(Access { writes, ..span.read() })
    }
}

impl<'a> End<'a> {
    /// `None` if the rectangle is empty.
    fn new<T>(
        name: &'static str,
        (memory, window): (Memory<'a>, Window),
        size: [usize; 3],
    ) -> Result<Option<Self>> {
        let (offset, bytes) = match memory {
            Memory::Host { bytes, .. } => (0, bytes),
            Memory::Device(span) => (span.offset, span.bytes),
        };
        Ok(window.layout::<T>(name, offset, bytes, size)?.map(|layout| Self { memory, layout }))
    }

    /// The bytes from a rectangle's first to its last.
    fn extent(&self, [width, height, depth]: [usize; 3]) -> usize {
        width + (height - 1) * self.layout.row_pitch + (depth - 1) * self.layout.slice_pitch
    }

    /// Runs `transfer` with the piece at `corner` at the very start of some memory.
    fn with_piece_at_start(
        &self,
        queue: &Queue,
        corner: [usize; 3],
        piece: [usize; 3],
        writes: bool,
        transfer: impl FnOnce(End<'_>) -> Result<()>,
    ) -> Result<()> {
        let (offset, bytes) = (self.layout.offset_of(corner), self.extent(piece));
        // A pitch that the piece never steps by may itself be too large.
        let row_pitch = if piece[1] * piece[2] > 1 { self.layout.row_pitch } else { piece[0] };
        let slice_pitch = if piece[2] > 1 { self.layout.slice_pitch } else { row_pitch * piece[1] };
        let layout = RectLayout { origin: [0; 3], row_pitch, slice_pitch };
        match self.memory {
            Memory::Host { start, .. } => transfer(End {
                memory: Memory::Host { start: start.wrapping_add(offset), bytes },
                layout,
            }),
            Memory::Device(span) => {
                // The driver wants room for the whole of the last row and slice.
                let part = span.part(offset - span.offset, bytes);
                let moved = Relocated::with_room(queue, part, slice_pitch * piece[2])?;
                transfer(End { memory: Memory::Device(moved.span()), layout })?;
                if writes { moved.write_back(queue) } else { Ok(()) }
            }
        }
    }
}

fn enqueue(queue: &Queue, from: End<'_>, to: End<'_>, region: [usize; 3]) -> Result<()> {
    let accesses = [from.memory.access(false), to.memory.access(true)];
    let accesses: smallvec::SmallVec<[_; 2]> = accesses.into_iter().flatten().collect();
    let (label, direction, buffer, host) = match (from.memory, to.memory) {
        (Memory::Device(source), Memory::Device(target)) => {
            let (from, to) = (
                (source.allocation.memory(), from.layout),
                (target.allocation.memory(), to.layout),
            );
            let command = Command::new("copy", &accesses).bytes(region.iter().product());
            return queue
                .state
                .submit(command, |args| args.copy_buffer_rect(from, to, region))
                .map(drop);
        }
        (Memory::Device(span), Memory::Host { start, .. }) => (
            "read",
            Direction::Download,
            (span.allocation.memory(), from.layout),
            (start, to.layout),
        ),
        (Memory::Host { start, .. }, Memory::Device(span)) => (
            "write",
            Direction::Upload,
            (span.allocation.memory(), to.layout),
            (start, from.layout),
        ),
        (Memory::Host { .. }, Memory::Host { .. }) => unreachable!("one end is a buffer"),
    };
    let command = Command::new(label, &accesses)
        .bytes(region.iter().product())
        .completion(Completion::Blocking);
    // SAFETY: the rectangle lies within the host's array, which is borrowed while the call blocks.
    let done = queue.state.submit(command, |args| unsafe {
        args.transfer_buffer_rect(direction, buffer, host, region)
    });
    done.map(drop)
}
