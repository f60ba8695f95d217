//! A square of bytes within a wider buffer, moved to and from packed memory.

use safecl::{Buffer, Result, Window};

use crate::{
    buffers::noise,
    case::{Case, Measured, Operation},
    support::bare::enqueue,
};

pub const OPERATIONS: &[Operation] = &[
    Operation::linear("rect-write", write),
    Operation::linear("rect-read", read),
    Operation::linear("rect-copy", copy),
];

const CORNER: [usize; 3] = [3, 2, 0];
const ZERO: [usize; 3] = [0; 3];

struct Square {
    size: [usize; 3],
    pitch: usize,
    wide: Window,
    packed: Window,
    data: Vec<u8>,
}

impl Square {
    fn new(case: &Case) -> Result<(Self, Buffer<u8>)> {
        let side = (4 * case.len).isqrt();
        let pitch = side + 7;
        let (wide, packed) = (Window::new([pitch; 2]).at(CORNER), Window::new([side; 2]));
        let square = Self { size: [side, side, 1], pitch, wide, packed, data: noise(side * side) };
        Ok((square, Buffer::zeroed(&case.queue, pitch * pitch)?))
    }

    fn is_in(&self, case: &Case, buffer: &Buffer<u8>) -> Result<bool> {
        let (all, side) = (buffer.to_vec(&case.queue)?, self.size[0]);
        let rows = all.chunks(self.pitch).skip(CORNER[1]).map(|row| &row[CORNER[0]..][..side]);
        Ok(rows.take(side).eq(self.data.chunks(side)))
    }
}

fn write(case: &Case) -> Result<Measured> {
    let (square, buffer) = Square::new(case)?;
    let Square { size, pitch, wide, packed, ref data } = square;
    case.beside_c(
        buffer,
        |buffer| buffer.write_rect(&case.queue, wide, data, packed, size),
        |buffer| square.is_in(case, buffer),
        // SAFETY: the square lies within both, and the call blocks.
        |buffer| unsafe {
            let (queue, memory, host) =
                (case.queue.as_raw(), buffer.as_raw(), data.as_ptr().cast());
            let [to, from, size] = [&CORNER, &ZERO, &size].map(|sizes| sizes.as_ptr());
            enqueue!(clEnqueueWriteBufferRect(
                queue, memory, 1, to, from, size, pitch, 0, 0, 0, host
            ));
        },
    )
}

fn read(case: &Case) -> Result<Measured> {
    let (Square { size, pitch, wide, packed, data }, mut buffer) = Square::new(case)?;
    buffer.write_rect(&case.queue, wide, &data, packed, size)?;
    case.beside_c(
        vec![0; data.len()],
        |host| buffer.read_rect(&case.queue, wide, host, packed, size),
        |host| Ok(*host == data),
        // SAFETY: the square lies within both, and the call blocks.
        |host| unsafe {
            let (queue, memory, host) =
                (case.queue.as_raw(), buffer.as_raw(), host.as_mut_ptr().cast());
            let [from, to, size] = [&CORNER, &ZERO, &size].map(|sizes| sizes.as_ptr());
            enqueue!(clEnqueueReadBufferRect(
                queue, memory, 1, from, to, size, pitch, 0, 0, 0, host
            ));
        },
    )
}

fn copy(case: &Case) -> Result<Measured> {
    let (square, buffer) = Square::new(case)?;
    let Square { size, pitch, wide, packed, .. } = square;
    let source = Buffer::from_slice(&case.queue, &square.data)?;
    case.beside_c(
        buffer,
        |buffer| buffer.copy_rect_from(&case.queue, wide, &source, packed, size),
        |buffer| square.is_in(case, buffer),
        // SAFETY: the square lies within both.
        |buffer| unsafe {
            let (queue, source, target) = (case.queue.as_raw(), source.as_raw(), buffer.as_raw());
            let [from, to, size] = [&ZERO, &CORNER, &size].map(|sizes| sizes.as_ptr());
            enqueue!(clEnqueueCopyBufferRect(
                queue, source, target, from, to, size, 0, 0, pitch, 0
            ));
        },
    )
}
