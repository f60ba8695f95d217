//! The operations.

use super::kind::Kind;

/// A position in a graph's list of nodes.
pub(crate) type Id = u32;

/// What a node does. Its `args` are the nodes of its operands, followed by any plain numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Hash)]
pub(crate) enum Op {
    /// The low and the high half of the bits.
    Literal,
    /// The number of a captured value, and 1 if it may be a literal in a closure that captures others.
    Captured,
    /// The number of a parameter's name.
    Parameter,
    /// The same, and the number of a field of that struct.
    Field,
    /// The number of a table.
    TableLen,
    /// The table's `TableLen`, the index, and the value for an index out of bounds.
    TableGetOr,
    /// The table's `TableLen`, the index, and whether to read at all, unless that is certain.
    TableGetIf,
    /// The next field of the function's result.
    Return,

    /// The number of one of a kernel's argument words; an exponent `n`, if the word is known to be
    /// at most 2ⁿ; and 1 if it is the length of something.
    Argument,
    /// The axis, and an exponent `n` for which the range is at most 2ⁿ.
    GlobalId,
    /// The axis, and an exponent `n` for which there are at most 2ⁿ groups along it.
    GroupId,
    /// The axis, and the size of the group along it.
    LocalId,
    /// The number of a memory. This and the next two are addresses.
    Memory,
    /// The address of an array, and an index.
    Element,
    /// The address of a struct, and the number of a field.
    Member,

    /// A value that can change, with its first value. Without one, it is zero and belongs to the
    /// whole kernel.
    Variable,
    /// A value as it is now.
    Snapshot,
    /// The variable, and its new value.
    Assign,
    /// Opens a loop, and is its counter: the end, the start unless that is 0, and a [`LoopKind`].
    /// Without an end, it goes on until it is left.
    Loop,
    /// The condition.
    If,
    Else,
    /// Opens something that `Break` can leave.
    Block,
    /// Closes the innermost `Loop`, `If` or `Block`.
    End,
    /// The `Loop` or `Block` to leave.
    Break,
    /// The `Loop`.
    Continue,
    /// Leaves the innermost loop unless its operand holds.
    BreakUnless,

    /// The address, and whether to read at all, unless that is certain. Otherwise it gives zeros.
    Load,
    /// The address, and the value.
    Store,
    /// The address, the operand, and an [`AtomicOp`](super::AtomicOp). It gives the old value.
    Atomic,
    /// The image, the position, and 1 to blend the nearest pixels.
    ImageRead,
    /// The image, the position, and the colour.
    ImageWrite,
    /// Its site.
    Barrier,
    /// A word, and the lane of the warp to take it from.
    Shuffle,
    /// A condition; the index and the length to report, if any; and the site to report if the
    /// condition fails. The work-item goes on either way.
    Check,
    /// Whether a `Check` of this work-item has failed, or it has learnt of another fault on its queue.
    /// An operand is the number of iterations that follow before the next of these, if that is not 1.
    Faulted,
    /// Leaves the `Loop` that is its operand if a `Check` has failed.
    LeaveOnFault,
    /// Stands for that in a `Loop` which a fault can make long only by way of its bounds.
    SkipOnFault,
    /// A value, if any; the [`Variance`](super::Variance) that neither it nor the control flow here
    /// may have; and the site to blame.
    RequireUniform,

    /// The next input of the `Call` that follows.
    Pass,
    /// Whether to make the call at all, unless that is certain, and the number of a graph's closure.
    Call,
    /// The `Call`, and the number of one of its results.
    Outcome,

    // From here on, the result depends on the operands alone.
    /// A list: its earlier part, and its last value. It makes vectors and positions.
    Pack,
    /// A vector, and the number of a lane.
    Lane,
    /// The first operand, which is known to be less than the second.
    Bounded,
    /// The operand, and the [`Variance`](super::Variance) that it is to be taken to have.
    WithVariance,
    /// `Less` of an index and a length, which is expected to hold.
    InBounds,
    /// C's own operators, where they are known to be defined.
    PlainAdd,
    PlainSub,
    PlainMul,
    PlainDiv,
    PlainRem,
    /// `a * b + c` as part of an address. It is computed only where that address is used, which is
    /// where it is known not to overflow.
    FlatIndex,

    Select,
    Cast,
    Reinterpret,
    Less,
    LessOrEqual,
    Equal,
    Add,
    Sub,
    Mul,
    /// For integers, this and the next may have the divisor's [reciprocal](super::reciprocal()) too.
    Div,
    Rem,
    Neg,
    Abs,
    Pow,

    And,
    Or,
    Xor,
    Not,
    Shl,
    Shr,
    CountOnes,
    LeadingZeros,
    /// The halves of a block of Philox4x32-10, from the halves of the counter and from the key.
    PhiloxLow,
    PhiloxHigh,

    Powi,
    Fma,
    Copysign,
    Floor,
    Ceil,
    Round,
    Rint,
    Trunc,
    Sqrt,
    Rsqrt,

    // From here on, each is a long routine.
    Cbrt,
    Hypot,
    Exp,
    Exp2,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
}

/// How the passes may treat a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopKind {
    /// A user's loop, which a fault must end.
    User,
    /// One of the crate's own, which always ends soon enough.
    Internal,
    /// One over work-items, whose iterations may run in any order.
    WorkItems,
}

impl Op {
    pub(crate) fn cost(self) -> usize {
        match self {
            Self::Literal | Self::Captured | Self::Parameter | Self::Field | Self::Return => 0,
            Self::Pass | Self::Call | Self::Outcome => 0,
            Self::Loop => 2048,
            Self::PhiloxLow | Self::PhiloxHigh => 30,
            Self::Div | Self::Rem | Self::Pow | Self::Powi | Self::Sqrt | Self::Rsqrt => 10,
            _ if self >= Self::Cbrt => 100,
            _ => 1,
        }
    }

    /// How many of a node's `args` are nodes.
    pub(crate) fn operand_count(self) -> usize {
        use Op::*;
        match self {
            Literal | Captured | Parameter | Field | TableLen | Argument | GlobalId | GroupId
            | LocalId | Memory | Barrier => 0,
            Member | Lane | RequireUniform | WithVariance | Call | Outcome => 1,
            Loop | Atomic | ImageRead | Shuffle | Check => 2,
            _ => 3,
        }
    }

    /// Whether it has no effect, and gives the same value wherever it is.
    pub(crate) fn is_pure(self) -> bool {
        self >= Self::Pack || (self <= Self::Member && self != Self::Return)
    }

    /// Whether it reads something that can change, and does nothing else.
    pub(crate) fn only_reads(self) -> bool {
        matches!(self, Self::Snapshot | Self::Load | Self::ImageRead | Self::Faulted)
    }

    pub(crate) fn opens_block(self) -> bool {
        matches!(self, Self::Loop | Self::If | Self::Block)
    }

    pub(crate) fn is_jump(self) -> bool {
        matches!(self, Self::Break | Self::Continue)
    }

    /// Whether all of a group must reach it together.
    pub(crate) fn is_collective(self) -> bool {
        matches!(self, Self::Barrier | Self::Shuffle)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub op: Op,
    /// The type of the result, or of each of its lanes.
    pub kind: Kind,
    pub args: [u32; 3],
}

impl Node {
    /// Fills the places in `args` that an operation does not use.
    pub const UNUSED: u32 = u32::MAX;

    pub fn new(op: Op, kind: Kind, given: &[u32]) -> Self {
        let mut args = [Self::UNUSED; 3];
        args[..given.len()].copy_from_slice(given);
        Self { op, kind, args }
    }

    /// An operation that has no result.
    pub fn statement(op: Op, args: &[u32]) -> Self {
        Self::new(op, Kind::Bool, args)
    }

    pub fn literal(kind: Kind, bits: u64) -> Self {
        let bits = kind.truncate(bits);
        Self::new(Op::Literal, kind, &[bits as u32, (bits >> 32) as u32])
    }

    pub fn literal_bits(&self) -> Option<u64> {
        (self.op == Op::Literal).then(|| u64::from(self.args[1]) << 32 | u64::from(self.args[0]))
    }

    pub fn arg(&self, position: usize) -> Option<u32> {
        Some(self.args[position]).filter(|&arg| arg != Self::UNUSED)
    }

    pub fn operands(&self) -> impl Iterator<Item = Id> + use<> {
        self.args.into_iter().take(self.op.operand_count()).filter(|&arg| arg != Self::UNUSED)
    }

    pub fn map_operands(mut self, mut map: impl FnMut(Id) -> Id) -> Self {
        for arg in &mut self.args[..self.op.operand_count()] {
            if *arg != Self::UNUSED {
                *arg = map(*arg);
            }
        }
        self
    }

    /// Whether it can be used anywhere in a kernel, whichever block it stands in.
    pub fn belongs_to_kernel(&self) -> bool {
        matches!(self.op, Op::Literal | Op::Memory)
            || (self.op == Op::Variable && self.arg(0).is_none())
    }

    pub fn is_loop(&self, kind: LoopKind) -> bool {
        self.op == Op::Loop && self.args[2] == kind as u32
    }

    /// Whether the driver's library has a long routine for it.
    pub fn is_long_routine(&self) -> bool {
        self.op >= Op::Cbrt || (self.kind.is_float() && matches!(self.op, Op::Rem | Op::Pow))
    }

    pub(super) fn is_straight(&self, has_own_maths: bool) -> bool {
        match self.is_long_routine() {
            true => has_own_maths && self.op != Op::Rem,
            false => self.op != Op::Loop && self.own_turns() == 0,
        }
    }

    pub(super) fn cost(&self) -> usize {
        match self.op {
            Op::Rem if self.kind.is_float() => self.own_turns() as usize / 3,
            op => op.cost(),
        }
    }

    /// The most turns of the loop inside the operation. `fmod` makes one for each binade.
    pub(super) fn own_turns(&self) -> u64 {
        match (self.op, self.kind) {
            (Op::Rem, Kind::F32) => 300,
            (Op::Rem, Kind::F64) => 2100,
            (Op::Pow | Op::Powi, _) => 32,
            _ => 0,
        }
    }
}
