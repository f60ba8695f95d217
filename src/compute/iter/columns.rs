//! New buffers for the output of an algorithm.

#![allow(unsafe_code)]

use crate::{
    compute::{
        engine::Bindings,
        trace::{Expr, Stored, Traced, for_tuples},
    },
    element::Element,
    error::{AlgorithmError, Result},
    memory::Buffer,
    queue::Queue,
};

/// An item that can be stored: a number, vector, array or struct, a `bool`, or a tuple of such
/// items.
pub trait Collect: Traced {
    /// Where items go: `Buffer<T>` for `ExprOf<T>`, `Buffer<u8>` of zeros and ones for
    /// `Expr<bool>`, and a tuple of these for a tuple.
    type Buffers: Columns;
}

/// A buffer, or a tuple of `Columns` of one length.
pub trait Columns: Sized {
    const ITEM_BYTES: usize;

    /// # Safety
    /// The elements must be written before they are read.
    unsafe fn uninit(queue: &Queue, len: usize) -> Result<Self>;

    fn bind<'a>(&'a mut self, bindings: &mut Bindings<'a>);

    /// Drops all but the first `len` elements, and the memory behind them if that is most of it.
    fn shrink(&mut self, queue: &Queue, len: usize) -> Result<()>;
}

impl<V: Stored> Collect for V {
    type Buffers = Buffer<V::Host>;
}

impl Collect for Expr<bool> {
    type Buffers = Buffer<u8>;
}

impl<T: Element> Columns for Buffer<T> {
    const ITEM_BYTES: usize = size_of::<T>();

    unsafe fn uninit(queue: &Queue, len: usize) -> Result<Self> {
        // SAFETY: the caller writes the elements first.
        unsafe { Buffer::uninit(queue, len) }
    }

    fn bind<'a>(&'a mut self, bindings: &mut Bindings<'a>) {
        bindings.output(self);
    }

    fn shrink(&mut self, queue: &Queue, len: usize) -> Result<()> {
        const HARMLESS_BYTES: usize = 1 << 16;
        let wasteful = len < self.len() / 4 && self.len() * size_of::<T>() > HARMLESS_BYTES;
        self.truncate(len);
        if wasteful {
            *self = self.to_buffer(queue)?;
        }
        Ok(())
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Collect),*> Collect for ($($part,)*) {
            type Buffers = ($($part::Buffers,)*);
        }

        impl<$($part: Columns),*> Columns for ($($part,)*) {
            const ITEM_BYTES: usize = 0 $(+ $part::ITEM_BYTES)*;

            unsafe fn uninit(queue: &Queue, len: usize) -> Result<Self> {
                // SAFETY: the caller writes the elements first.
                unsafe { Ok(($($part::uninit(queue, len)?,)*)) }
            }

            fn bind<'a>(&'a mut self, bindings: &mut Bindings<'a>) {
                $(self.$index.bind(bindings);)*
            }

            fn shrink(&mut self, queue: &Queue, len: usize) -> Result<()> {
                $(self.$index.shrink(queue, len)?;)*
                Ok(())
            }
        }
    )*};
}

for_tuples!(tuples);

fn write_new<V: Collect, R>(
    queue: &Queue,
    len: u64,
    write: impl FnOnce(Bindings<'_>) -> Result<R>,
) -> Result<(V::Buffers, R)> {
    // SAFETY: the callers below hand out only the elements that `write` wrote.
    let mut buffers = unsafe { V::Buffers::uninit(queue, AlgorithmError::fit_usize(len)?)? };
    let mut bindings = Bindings::default();
    buffers.bind(&mut bindings);
    let result = write(bindings)?;
    Ok((buffers, result))
}

/// Buffers of `len` items, all of which `write` writes.
pub(crate) fn collect_all<V: Collect>(
    queue: &Queue,
    len: u64,
    write: impl FnOnce(Bindings<'_>) -> Result<()>,
) -> Result<V::Buffers> {
    Ok(write_new::<V, _>(queue, len, write)?.0)
}

/// Buffers of at most `most` items. `write` writes as many as fit, and returns how many there are.
pub(crate) fn collect_some<V: Collect>(
    queue: &Queue,
    most: u64,
    write: impl Fn(Bindings<'_>) -> Result<u64>,
) -> Result<V::Buffers> {
    // One pass is enough if room for all items can be spared. If not, the first pass only counts.
    let device = queue.device();
    let spare_bytes = (device.global_mem_size() / 8).min(device.max_mem_alloc_size());
    let mut room = if most <= spare_bytes / V::Buffers::ITEM_BYTES as u64 { most } else { 0 };
    loop {
        let (mut buffers, count) = write_new::<V, _>(queue, room, &write)?;
        if count <= room {
            buffers.shrink(queue, count as usize)?;
            return Ok(buffers);
        }
        room = count;
    }
}
