//! What the lowering and the launch must agree on: a kernel's parameters and the device it is for.
//!
//! A launch passes its plain values as 64-bit words, in this order: the range; the words of each
//! parameter; for a CPU, the size of a work-item's part of the range; [`LOOP_PROBE`]; and the
//! reciprocals of divisors.

use crate::compute::ir::{Kind, Type};

/// Sizes up to this power of two are computed in 32 bits, with room to add a few of them.
pub(super) const SMALL_SIZE_BITS: u32 = 30;
/// No range or buffer may be larger than this power of two.
pub(super) const SIZE_BITS: u32 = 48;
/// The count of a loop whose result shows whether the driver has begun to cut loops short.
pub(super) const LOOP_PROBE: u64 = 2;

#[derive(Clone, Debug)]
#[allow(unnameable_types, reason = "sealed traits name it")]
pub enum ParameterType {
    /// A word for each number, and whether each is a `usize`.
    Value(Type, Vec<bool>),
    /// The words are the start, the length of each axis, and the pitch of each but the first.
    Input {
        element: Type,
        axes: usize,
    },
    /// The same.
    Atomics {
        element: Type,
        axes: usize,
    },
    /// The same, with the axes of the range.
    Out {
        element: Type,
        places: Places,
    },
    /// The words are the start, and the length of a work-item's part.
    Chunk {
        element: Type,
    },
    /// A word for each axis.
    Texture {
        channel: Kind,
        axes: usize,
    },
    OutImage {
        channel: Kind,
    },
    /// The seed, and the stream's number.
    Random,
    Flag,
}

/// What a closure is given.
#[derive(Clone, Debug)]
#[allow(unnameable_types, reason = "sealed traits name it")]
pub enum InputType {
    /// A word for each number.
    Value(Type),
    Reference(Box<InputType>),
    Tuple(Vec<InputType>),
    /// A slice of such elements. The word is its length.
    Table(Type),
}

/// How the elements of an output are dealt out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(unnameable_types, reason = "sealed traits name it")]
pub enum Places {
    Block([usize; 3]),
    Strided([usize; 3]),
    PerRow,
    PerGroup,
}

/// How a kernel's work-items are arranged.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrangement {
    pub axes: usize,
    /// `None` for a kernel that takes an `Item`.
    pub group: Option<[usize; 3]>,
    /// How many work-items at each side of a group belong to its neighbours.
    pub halo: [usize; 3],
}

impl Arrangement {
    /// How far apart groups begin along an axis.
    pub fn stride(&self, axis: usize) -> usize {
        self.group.map_or(1, |group| group[axis] - 2 * self.halo[axis])
    }
}

/// Everything besides the kernel itself that decides its translation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Target {
    /// Whether a work-item should loop, as on a CPU.
    pub is_cpu: bool,
    /// Whether the driver vectorises across work-items even around their inner loops.
    pub vectorises_outer_loops: bool,
    pub has_shuffles: bool,
    pub limits_loops: bool,
    pub repeats_loads: bool,
    /// Whether it may read a private array at an index that no work-item uses.
    pub speculates_private_loads: bool,
    /// Whether the driver reports data races, intended or not.
    pub is_simulator: bool,
    /// Whether every size of the launch is at most 2 to the [`SMALL_SIZE_BITS`].
    pub is_small: bool,
    /// Whether checks may be left to the host, as preconditions of the launch.
    pub has_preconditions: bool,
}
