//! Which items belong together.

use super::offsets::Offsets;
use crate::{
    compute::{
        engine::Bindings,
        grid::{check_rows, coordinates},
        iter::{Chain, checked_extent},
        trace::{Expr, Integer},
    },
    error::{Error, Result},
    memory::Source,
};

/// A grid is given by its width and height.
#[derive(Clone, Copy, Debug)]
pub(super) enum Layout<'o> {
    Rows([u64; 2]),
    Columns([u64; 2]),
    Offsets(&'o Offsets),
}

impl<'o> Layout<'o> {
    pub(super) fn segment_count(self) -> u64 {
        match self {
            Self::Rows([_, count]) | Self::Columns([count, _]) => count,
            Self::Offsets(offsets) => offsets.segment_count() as u64,
        }
    }

    /// The same segments, as rows if they are columns whose items are neighbours.
    pub(super) fn simplified(self) -> Self {
        match self {
            Self::Columns([width, height]) if width <= 1 || height == 0 => {
                Self::Rows([height, width])
            }
            _ => self,
        }
    }

    /// The length of the chain, if the segments cover exactly that.
    pub(super) fn check(self, chain: &impl Chain) -> Result<u64> {
        let len = checked_extent(chain)?;
        match self {
            Self::Rows(shape) | Self::Columns(shape) => check_rows(len, shape).map(|()| len),
            Self::Offsets(offsets) if offsets.item_count() as u64 == len => Ok(len),
            Self::Offsets(offsets) => Err(Error::invalid_input(format_args!(
                "the last offset is {}, but there are {len} items",
                offsets.item_count()
            ))),
        }
    }

    /// [`check`](Self::check), for a chain that is going to ask for the segments of its items.
    pub(super) fn prepare(self, chain: &impl Chain) -> Result<u64> {
        let len = self.check(chain)?;
        if let Self::Offsets(offsets) = self {
            offsets.owners()?;
        }
        Ok(len)
    }

    /// The segment of the item at `index`, which is below the count of segments if the item exists.
    pub(super) fn segment_of(self, index: Expr<u64>, bindings: &mut Bindings<'o>) -> Expr<u64> {
        match self {
            Self::Rows(shape) => coordinates(index, shape, bindings)[1],
            Self::Columns(shape) => coordinates(index, shape, bindings)[0],
            Self::Offsets(offsets) => match offsets.known_owners() {
                Some(owners) => bindings.stream(owners).cast(),
                // A chain that `prepare` has refused does not run.
                None => Expr::literal(0),
            },
        }
    }

    /// Where the item at `index` lies within its `segment`.
    pub(super) fn position_of(
        self,
        index: Expr<u64>,
        segment: Expr<u64>,
        bindings: &mut Bindings<'o>,
    ) -> Expr<u64> {
        match self {
            Self::Rows([width, _]) => index - segment * Expr::captured(width),
            Self::Columns([width, _]) => index / Expr::captured(width),
            Self::Offsets(offsets) => {
                let starts = bindings.table(offsets.starts.as_view());
                index - starts.get_or(segment, Expr::literal(0)).cast::<u64>()
            }
        }
    }

    /// Whether the item at `index` is the first of its segment.
    pub(super) fn is_start(self, index: Expr<u64>, bindings: &mut Bindings<'o>) -> Expr<bool> {
        match self {
            Self::Rows([width, height]) if u32::try_from(width * height).is_ok() => {
                is_multiple(index.cast::<u32>(), width.max(1))
            }
            Self::Rows([width, _]) => is_multiple(index, width),
            _ => {
                let segment = self.segment_of(index, bindings);
                self.position_of(index, segment, bindings).eq(Expr::literal(0))
            }
        }
    }
}

/// Multiplying by the inverse of the divisor's odd part, and rotating its factors of two away,
/// turns each multiple into its quotient and every other number into something larger.
fn is_multiple<N: Integer>(number: Expr<N>, divisor: u64) -> Expr<bool> {
    let twos = divisor.trailing_zeros();
    let odd = divisor >> twos;
    // Each step of Newton's method doubles the number of bits that are right.
    let inverse = (0..5).fold(odd, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x))));
    let [inverse, largest] =
        [inverse, N::KIND.truncate(u64::MAX) / divisor].map(|n| Expr::captured(N::from_word(n)));
    (number * inverse).rotate_right(Expr::captured(twos)).le(largest)
}
