use super::{Error, Result};

/// Input that an algorithm cannot take. No buffer was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AlgorithmError {
    /// Two sequences must be equally long, and are not.
    #[error("`{operation}` needs equal lengths, but got {left} and {right}")]
    LengthMismatch {
        /// The method that was called.
        operation: &'static str,
        /// The length of what it was called on.
        left: u64,
        /// The length of its argument.
        right: u64,
    },

    /// A sequence has more items than the algorithm can take on this device.
    #[error("{len} items are too many for one algorithm; the limit here is {limit}")]
    TooLong {
        /// How many items there are.
        len: u64,
        /// How many there may be.
        limit: u64,
    },

    /// An index does not name an element.
    #[error("`{operation}` got the index {index}, which is out of bounds for {len} elements")]
    IndexOutOfBounds {
        /// The method that was called.
        operation: &'static str,
        /// The first such index.
        index: i128,
        /// How many elements there are.
        len: u64,
    },

    /// A sequence must be sorted, and is not.
    #[error(
        "`{operation}` needs sorted input, but item {position} of its {operand} sequence is less \
         than the one before; `sort` it first"
    )]
    NotSorted {
        /// The method that was called.
        operation: &'static str,
        /// `"first"` for what it was called on, and `"second"` for its argument.
        operand: &'static str,
        /// The first item that is out of order.
        position: u64,
    },

    /// The closures of a chain do too much.
    #[error(
        "the closures make more than {limit} operations; a Rust loop repeats its body in the \
         kernel, so use `repeat`, or `collect` part of the chain first"
    )]
    TooManyOperations {
        /// How many operations there may be.
        limit: usize,
    },

    /// Loops on the device are nested too deeply.
    #[error("`repeat` and `repeat_while` are nested more than {limit} deep")]
    LoopsTooDeep {
        /// How deep they may be nested.
        limit: usize,
    },

    /// A chain reads and writes too many buffers.
    #[error("the chain uses {count} buffers, and the limit is {limit}; `collect` part of it first")]
    TooManyBuffers {
        /// How many it uses, counting each use.
        count: usize,
        /// How many it may use.
        limit: usize,
    },

    /// An [`Expr`](crate::Expr) was used where it does not exist.
    #[error(
        "an `Expr` was used outside the closure or loop that made it; return it from there, or \
         capture a plain number instead"
    )]
    EscapedExpr,

    /// The body of a loop on the device changes something on the host.
    #[error(
        "the closure of a `repeat` or `repeat_while` changes a value outside itself, which the \
         device would not repeat; make that value part of the loop's state"
    )]
    LoopChangesOuterState,

    /// A `closure!` breaks one of the rules that rustc cannot check.
    #[error("a closure cannot run on a device, because of {file}:{line}: {reason}")]
    Untranslatable {
        /// The Rust file of the code that breaks the rule.
        file: &'static str,
        /// Its line.
        line: u32,
        /// What is wrong.
        reason: String,
    },
}

impl AlgorithmError {
    /// The length, if the two are the same.
    pub(crate) fn equal_lengths(operation: &'static str, left: u64, right: u64) -> Result<u64> {
        if left == right {
            return Ok(left);
        }
        Err(Self::LengthMismatch { operation, left, right }.into())
    }

    pub(crate) fn fit_usize(len: u64) -> Result<usize> {
        let limit = usize::MAX as u64;
        usize::try_from(len).map_err(|_| Error::from(Self::TooLong { len, limit }))
    }
}
