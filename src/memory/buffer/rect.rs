//! Transfers of rectangles between 2D and 3D arrays.

#![allow(unsafe_code)]

use std::sync::Arc;

use super::Relocated;
use crate::{
    element::Element,
    error::{Refused, Result},
    ffi::{Direction, RectLayout},
    memory::{HostMemory, HostMemoryMut, Pending, Window},
    queue::Queue,
    runtime::{Access, Command, HostRect, Span, TrackedEvent, Transfer},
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
    transfer::<T>(queue, (Memory::Device(span), from), (Memory::host(&raw mut *host), to), size)
}

pub(super) fn write<T: Element>(
    queue: &Queue,
    span: Span<'_>,
    to: Window,
    host: &[T],
    from: Window,
    size: [usize; 3],
) -> Result<()> {
    transfer::<T>(queue, (Memory::host(host), from), (Memory::Device(span), to), size)
}

pub(super) fn start_read<H: HostMemoryMut>(
    queue: &Queue,
    span: Span<'_>,
    from: Window,
    host: H,
    to: Window,
    size: [usize; 3],
) -> Result<Pending<H>, Refused<H>> {
    Pending::new(queue, host, |host| {
        let (from, to) = ((Memory::Device(span), from), (Memory::host(&raw mut **host), to));
        // SAFETY: `Pending` keeps the memory until the event has ended.
        unsafe { start::<H::Element>(queue, from, to, size) }
    })
}

pub(super) fn start_write<H: HostMemory>(
    queue: &Queue,
    span: Span<'_>,
    to: Window,
    host: H,
    from: Window,
    size: [usize; 3],
) -> Result<Pending<H>, Refused<H>> {
    Pending::new(queue, host, |host| {
        let (from, to) = ((Memory::host(&raw const **host), from), (Memory::Device(span), to));
        // SAFETY: as in `start_read`, and the source is only read.
        unsafe { start::<H::Element>(queue, from, to, size) }
    })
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

/// # Safety
///
/// One end is the host's, whose memory must suit the transfer until the event has ended.
unsafe fn start<T>(
    queue: &Queue,
    from: (Memory<'_>, Window),
    to: (Memory<'_>, Window),
    size: [usize; 3],
) -> Result<Arc<TrackedEvent>> {
    if let Some((from, to, region)) = ends::<T>(from, to, size)?
        && is_within_reach(queue, [from, to], region)
    {
        // SAFETY: the caller's promise.
        return with_transfer(from, to, region, |transfer| unsafe { transfer.start(&queue.state) });
    }
    // Pieces are moved before this returns, as no one event would tell when the host's memory is
    // free after a failure.
    transfer::<T>(queue, from, to, size).and_then(|()| queue.state.marker())
}

/// Checks both ends, and gives them with the size whose width is in bytes. `None` if it is empty.
fn ends<'a, T>(
    from: (Memory<'a>, Window),
    to: (Memory<'a>, Window),
    size: [usize; 3],
) -> Result<Option<(End<'a>, End<'a>, [usize; 3])>> {
    let (from, to) =
        (End::new::<T>("source", from, size)?, End::new::<T>("destination", to, size)?);
    Ok(from.zip(to).map(|(from, to)| (from, to, [size[0] * size_of::<T>(), size[1], size[2]])))
}

fn is_within_reach(queue: &Queue, ends: [End<'_>; 2], region: [usize; 3]) -> bool {
    let reaches =
        |end: &End<'_>| i32::try_from(end.layout.offset_of([0; 3]) + end.extent(region)).is_ok();
    !queue.device().bugs().narrow_offsets || ends.iter().all(reaches)
}

/// Host memory is borrowed until this returns, and exclusively if it is the destination.
fn transfer<T>(
    queue: &Queue,
    from: (Memory<'_>, Window),
    to: (Memory<'_>, Window),
    size: [usize; 3],
) -> Result<()> {
    let Some((from, to, region)) = ends::<T>(from, to, size)? else {
        return [from.0, to.0]
            .iter()
            .try_for_each(|memory| queue.state.prepare_access(memory.access(false).as_slice()));
    };
    if is_within_reach(queue, [from, to], region) {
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
    fn host<T>(array: *const [T]) -> Self {
        Self::Host { start: array.cast::<u8>().cast_mut(), bytes: array.len() * size_of::<T>() }
    }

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
    let (Memory::Device(source), Memory::Device(target)) = (from.memory, to.memory) else {
        // SAFETY: the rectangle lies within the host's array, which is borrowed while this blocks.
        return with_transfer(from, to, region, |transfer| unsafe { transfer.run(&queue.state) });
    };
    let accesses = [source.read(), target.write()];
    let (from, to) = ((source.start().0, from.layout), (target.start().0, to.layout));
    let command = Command::new("copy", &accesses).bytes(region.iter().product());
    queue.state.submit(command, |args| args.copy_buffer_rect(from, to, region)).map(drop)
}

/// Describes a transfer between a buffer and the host.
fn with_transfer<R>(
    from: End<'_>,
    to: End<'_>,
    region: [usize; 3],
    submit: impl FnOnce(Transfer<'_>) -> R,
) -> R {
    let (label, direction, buffer, host) = match to.memory {
        Memory::Device(_) => ("write", Direction::Upload, to, from),
        Memory::Host { .. } => ("read", Direction::Download, from, to),
    };
    let (Memory::Device(span), Memory::Host { start, .. }) = (buffer.memory, host.memory) else {
        unreachable!("one end is a buffer, and the other the host");
    };
    submit(Transfer {
        label,
        direction,
        access: if direction == Direction::Upload { span.write() } else { span.read() },
        host: HostRect::within(start, host.layout, region),
        element: 1,
        enqueue: &|args, corner, host| {
            let origin = [0, 1, 2].map(|d| buffer.layout.origin[d] + corner[d]);
            let buffer = (span.start().0, RectLayout { origin, ..buffer.layout });
            // SAFETY: a transfer gives memory that lasts until the command has ended.
            unsafe {
                args.transfer_buffer_rect(
                    direction,
                    buffer,
                    (host.start(), host.layout()),
                    host.size,
                )
            }
        },
    })
}
