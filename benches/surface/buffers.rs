//! Buffers and views: making, transfers, copies, fills and mapping. An element is four bytes.

use std::{hint::black_box, mem};

use opencl_sys::CL_MEM_ALLOC_HOST_PTR;
use safecl::{Buffer, Element, Pinned, Result};

use crate::{
    case::{Case, Measured, Operation},
    support::{self, plain::Plain},
};

/// Where views start, in bytes. At 0, the buffer itself is used.
const ALIGNED: usize = 4096;
const ODD: usize = 4099;

pub const OPERATIONS: &[Operation] = &[
    Operation::linear("buffer-zeroed", zeroed),
    Operation::linear("buffer-from-slice", from_slice),
    Operation::linear("buffer-to-buffer", to_buffer),
    Operation::linear("buffer-to-vec", to_vec::<0>),
    Operation::linear("buffer-to-vec-odd-view", to_vec::<ODD>),
    Operation::linear("buffer-write", write::<0>),
    Operation::linear("buffer-write-view", write::<ALIGNED>),
    Operation::linear("buffer-write-odd-view", write::<ODD>),
    Operation::linear("buffer-read", read::<0>),
    Operation::linear("buffer-read-view", read::<ALIGNED>),
    Operation::linear("buffer-read-odd-view", read::<ODD>),
    Operation::linear("buffer-start-write", start_write::<false>),
    Operation::linear("buffer-start-write-await", start_write::<true>),
    Operation::linear("buffer-start-read", start_read::<false>),
    Operation::linear("buffer-start-read-await", start_read::<true>),
    Operation::linear("buffer-copy", copy::<0>),
    Operation::linear("buffer-copy-view", copy::<ALIGNED>),
    Operation::linear("buffer-copy-odd-view", copy::<ODD>),
    Operation::linear("buffer-copy-within-overlapping", copy_within),
    Operation::linear("buffer-map", map::<0>),
    Operation::linear("buffer-map-odd-view", map::<ODD>),
    Operation::linear("buffer-fill-1", fill::<1, 0>),
    Operation::linear("buffer-fill-2", fill::<2, 0>),
    Operation::linear("buffer-fill-3", fill::<3, 0>),
    Operation::linear("buffer-fill-4", fill::<4, 0>),
    Operation::linear("buffer-fill-8", fill::<8, 0>),
    Operation::linear("buffer-fill-12", fill::<12, 0>),
    Operation::linear("buffer-fill-16", fill::<16, 0>),
    Operation::linear("buffer-fill-32", fill::<32, 0>),
    Operation::linear("buffer-fill-64", fill::<64, 0>),
    Operation::linear("buffer-fill-128", fill::<128, 0>),
    Operation::linear("buffer-fill-1-odd-view", fill::<1, ODD>),
    Operation::linear("buffer-fill-4-odd-view", fill::<4, ODD>),
    Operation::linear("pinned-zeroed", pinned_zeroed).divisor(10),
    Operation::linear("pinned-write", pinned_write),
    Operation::linear("pinned-read", pinned_read),
];

/// Runs `$body` on the buffer if `$start` is 0, and otherwise on the view from there on.
macro_rules! part {
    ($buffer:ident[$start:ident..], |$part:ident| $body:expr) => {
        if $start == 0 {
            let $part = &mut *$buffer;
            $body
        } else {
            let $part = &mut $buffer.slice_mut($start..)?;
            $body
        }
    };
}

pub fn noise(bytes: usize) -> Vec<u8> {
    let words = support::random_values(bytes.div_ceil(8), 1, |bits| bits);
    bytemuck::cast_slice(&words)[..bytes].to_vec()
}

/// The data, a buffer with room for it from `start` on, and that room for bare calls.
fn empty(case: &Case, start: usize) -> Result<(Vec<u8>, Buffer<u8>, mem::ManuallyDrop<Plain>)> {
    let buffer = Buffer::zeroed(&case.queue, start + 4 * case.len)?;
    let plain = Plain::sharing_part(&case.queue, &buffer, start..buffer.len());
    Ok((noise(4 * case.len), buffer, plain))
}

/// The same, with the data in place.
fn loaded(case: &Case, start: usize) -> Result<(Vec<u8>, Buffer<u8>, mem::ManuallyDrop<Plain>)> {
    empty(case, start).inspect(|(data, _, plain)| plain.write(data))
}

/// Whether the buffer ends with `data`.
fn holds(case: &Case, buffer: &Buffer<u8>, data: &[u8]) -> Result<bool> {
    Ok(buffer.to_vec(&case.queue)?.ends_with(data))
}

fn zeroed(case: &Case) -> Result<Measured> {
    let bytes = 4 * case.len;
    case.making(
        || Buffer::zeroed(&case.queue, bytes),
        |buffer| holds(case, &buffer, &vec![0; bytes]),
        || Plain::new(&case.queue, bytes).zero(),
    )
}

fn from_slice(case: &Case) -> Result<Measured> {
    let data = noise(4 * case.len);
    case.making(
        || Buffer::from_slice(&case.queue, &data),
        |buffer| holds(case, &buffer, &data),
        || Plain::new(&case.queue, data.len()).write(&data),
    )
}

fn to_buffer(case: &Case) -> Result<Measured> {
    let (data, buffer, plain) = loaded(case, 0)?;
    case.making(
        || buffer.to_buffer(&case.queue),
        |copy| holds(case, &copy, &data),
        || Plain::new(&case.queue, data.len()).copy_from(&plain),
    )
}

fn to_vec<const START: usize>(case: &Case) -> Result<Measured> {
    let (data, mut buffer, plain) = loaded(case, START)?;
    let buffer = &mut buffer;
    case.making(
        || part!(buffer[START..], |part| part.to_vec(&case.queue)),
        |found| Ok(found == data),
        || plain.read(black_box(&mut vec![0; data.len()])),
    )
}

fn write<const START: usize>(case: &Case) -> Result<Measured> {
    let (data, buffer, plain) = empty(case, START)?;
    case.beside_c(
        buffer,
        |buffer| part!(buffer[START..], |part| part.write(&case.queue, &data)),
        |buffer| holds(case, buffer, &data),
        |_| plain.write(&data),
    )
}

fn read<const START: usize>(case: &Case) -> Result<Measured> {
    let (data, mut buffer, plain) = loaded(case, START)?;
    let buffer = &mut buffer;
    case.beside_c(
        vec![0; data.len()],
        |host| part!(buffer[START..], |part| part.read(&case.queue, host)),
        |host| Ok(*host == data),
        |host| plain.read(host),
    )
}

fn conclude<H: Send>(pending: safecl::Pending<H>, as_future: bool) -> Result<H> {
    if as_future { pollster::block_on(pending) } else { pending.wait() }
}

fn start_write<const AWAIT: bool>(case: &Case) -> Result<Measured> {
    let (data, buffer, plain) = empty(case, 0)?;
    case.beside_c(
        (buffer, data),
        |(buffer, data)| {
            *data = conclude(buffer.start_write(&case.queue, mem::take(data))?, AWAIT)?;
            Ok(())
        },
        |(buffer, data)| holds(case, buffer, data),
        |(_, data)| plain.start_write_and_wait(data),
    )
}

fn start_read<const AWAIT: bool>(case: &Case) -> Result<Measured> {
    let (data, buffer, plain) = loaded(case, 0)?;
    case.beside_c(
        vec![0; data.len()],
        |host| {
            *host = conclude(buffer.start_read(&case.queue, mem::take(host))?, AWAIT)?;
            Ok(())
        },
        |host| Ok(*host == data),
        |host| plain.start_read_and_wait(host),
    )
}

fn copy<const START: usize>(case: &Case) -> Result<Measured> {
    let ((data, source, from), (_, target, to)) = (loaded(case, 0)?, empty(case, START)?);
    case.beside_c(
        target,
        |target| part!(target[START..], |part| part.copy_from(&case.queue, &source)),
        |target| holds(case, target, &data),
        |_| to.copy_from(&from),
    )
}

/// OpenCL refuses a copy that overlaps, so C goes through a spare buffer, which it keeps.
fn copy_within(case: &Case) -> Result<Measured> {
    let (data, buffer, from) = loaded(case, 100)?;
    let to = Plain::sharing_part(&case.queue, &buffer, 0..data.len());
    let spare = Plain::new(&case.queue, data.len());
    case.beside_c(
        buffer,
        |buffer| buffer.copy_within(&case.queue, 100.., 0),
        |buffer| Ok(buffer.to_vec(&case.queue)?.starts_with(&data)),
        |_| {
            spare.copy_from(&from);
            to.copy_from(&spare);
        },
    )
}

fn map<const START: usize>(case: &Case) -> Result<Measured> {
    let (mut data, buffer, plain) = loaded(case, START)?;
    data[0] ^= 1;
    case.beside_c(
        buffer,
        |buffer| {
            part!(buffer[START..], |part| part.map_host(&case.queue).map(|mut all| all[0] ^= 1))
        },
        |buffer| holds(case, buffer, &data),
        |_| plain.map(|all| all[0] ^= 1),
    )
}

/// Fills with elements of `WIDTH` bytes, from element `START` on. OpenCL has no fill for a width
/// that is not a power of two, so there C fills as many bytes with a narrower pattern.
fn fill<const WIDTH: usize, const START: usize>(case: &Case) -> Result<Measured>
where
    [u8; WIDTH]: Element,
{
    let (len, value) = ((4 * case.len).div_ceil(WIDTH), std::array::from_fn(|i| i as u8 + 1));
    let bytes = Buffer::<u8>::zeroed(&case.queue, (START + len) * WIDTH)?;
    let plain = Plain::sharing_part(&case.queue, &bytes, START * WIDTH..bytes.len());
    case.beside_c(
        bytes.into_reinterpreted::<[u8; WIDTH]>()?,
        |buffer| part!(buffer[START..], |part| part.fill(&case.queue, value)),
        |buffer| Ok(buffer.to_vec(&case.queue)?[START..].iter().all(|found| *found == value)),
        |_| plain.fill(&value[..1 << WIDTH.trailing_zeros()]),
    )
}

fn pinned_zeroed(case: &Case) -> Result<Measured> {
    let bytes = 4 * case.len;
    case.making(
        || Pinned::<u8>::zeroed(&case.queue, bytes),
        |pinned| Ok(*pinned == vec![0; bytes]),
        || Plain::with_flags(&case.queue, bytes, CL_MEM_ALLOC_HOST_PTR).map(|all| all.fill(0)),
    )
}

fn pinned_write(case: &Case) -> Result<Measured> {
    let (data, buffer, plain) = empty(case, 0)?;
    let pinned = Pinned::from_slice(&case.queue, &data)?;
    case.beside_c(
        buffer,
        |buffer| buffer.write(&case.queue, &pinned),
        |buffer| holds(case, buffer, &data),
        |_| plain.write(&pinned),
    )
}

fn pinned_read(case: &Case) -> Result<Measured> {
    let (data, buffer, plain) = loaded(case, 0)?;
    case.beside_c(
        Pinned::zeroed(&case.queue, data.len())?,
        |pinned| buffer.read(&case.queue, pinned),
        |pinned| Ok(**pinned == data),
        |pinned| plain.read(pinned),
    )
}
