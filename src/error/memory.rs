use std::fmt;

/// A size or range that does not fit a buffer. All counts are in elements.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum MemoryError {
    /// A range reaches past the end, or ends before it starts.
    #[error("range {start}..{end} is out of bounds for {len} elements")]
    OutOfBounds { start: u128, end: u128, len: usize },

    /// The two sides of a transfer differ in length.
    #[error(
        "cannot {operation} {from} elements into {to}: the lengths must be equal, so slice the \
         longer side"
    )]
    LengthMismatch { operation: &'static str, from: usize, to: usize },

    /// A rectangle reaches outside its array.
    #[error(
        "a rectangle of size {size:?} at {origin:?} does not fit in the {side}'s shape {shape:?}"
    )]
    RectOutOfBounds { side: &'static str, origin: [usize; 3], size: [usize; 3], shape: [usize; 3] },

    /// An array's shape has more elements than the memory that should hold it.
    #[error("the {side}'s shape {shape:?} needs more than the {len} elements that it has")]
    ShapeTooLarge { side: &'static str, shape: [usize; 3], len: usize },

    /// Memory does not divide into whole, aligned elements of another type.
    #[error("cannot reinterpret {bytes} bytes at byte {offset} as `{target}`, which takes {size}")]
    Reinterpret { bytes: usize, offset: usize, target: &'static str, size: usize },

    /// The host's memory behind a buffer or a view is too loosely aligned for another type.
    #[error("cannot reinterpret host memory as `{target}`, as it is not aligned to {align} bytes")]
    HostAlignment { target: &'static str, align: usize },
}

/// An allocation that failed even after the pool had given its memory back.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum OutOfMemory {
    /// The device's memory is exhausted. All counts are in bytes.
    #[error(
        "out of memory on `{device}`: asked for {}; it allows {} in one allocation and has {} in \
         all, of which this context uses {}",
        Bytes(*requested), Bytes((*max_allocation).into()), Bytes((*total).into()),
        Bytes((*in_use).into())
    )]
    Device { device: String, requested: u128, max_allocation: u64, total: u64, in_use: u64 },

    /// The host's memory is exhausted.
    #[error("out of memory on the host: asked for {}", Bytes(*requested))]
    Host { requested: u128 },
}

/// Prints a size exactly, and also in a unit that can be taken in at a glance.
struct Bytes(u128);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0)?;
        match [(40, "TiB"), (30, "GiB"), (20, "MiB")].iter().find(|unit| self.0 >> unit.0 > 0) {
            Some(&(shift, unit)) => write!(f, " ({:.1} {unit})", self.0 as f64 / 2f64.powi(shift)),
            None => Ok(()),
        }
    }
}
