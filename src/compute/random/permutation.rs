//! Random orders, in which each index finds its place alone.
//!
//! The indices are laid out in a grid that is about square, and whose last row may be short. A
//! round rotates each row by a random amount, and then each column. That is a Feistel network on
//! exactly the wanted indices, so nothing is rejected or sorted.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    generator::Random,
    philox::{Stream, halves, widening_mul},
};
use crate::{
    compute::{
        engine::Strategy,
        iter::{IndexedChain, Iter},
        trace::{Expr, ExprOf, Table, Traceable, zeroed},
    },
    error::{AlgorithmError, Result},
    memory::{Sink, ViewMut},
    queue::Queue,
};

/// Up to here, twice the side of the grid fits a `u32`.
const MAX_LEN: u64 = 1 << 60;

impl Random {
    /// The numbers `0..len` in a random order. Gather by them to shuffle several buffers alike.
    ///
    /// It is an error if `len` is above 2⁶⁰.
    ///
    /// ```
    /// # use safecl::{Context, Device, Queue, Random};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut order = Random::new(1).permutation(5)?.collect(&queue)?.to_vec(&queue)?;
    /// order.sort();
    /// assert_eq!(order, [0, 1, 2, 3, 4]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn permutation(
        &mut self,
        len: usize,
    ) -> Result<Iter<impl IndexedChain<Item = Expr<u64>> + Copy + use<>>> {
        if len as u64 > MAX_LEN {
            return Err(AlgorithmError::TooLong { len: len as u64, limit: MAX_LEN }.into());
        }
        Ok(self.draw(len, move |stream, index| permute(stream, index, len as u64)))
    }
}

fn permute(stream: Stream, index: Expr<u64>, len: u64) -> Expr<u64> {
    let width_bits = len.max(1).ilog2().div_ceil(2);
    // Two indices keep their distance through a round with a chance of one in the grid's side.
    let rounds = match width_bits {
        8.. => 4,
        5.. => 8,
        _ => 24,
    };
    let [shift, width, full_rows, last_width] =
        [width_bits.into(), 1 << width_bits, len >> width_bits, len % (1 << width_bits)]
            .map(|value| Expr::captured(value as u32));

    let mut row = (index >> shift).cast::<u32>();
    let mut column = index.cast::<u32>() - (row << shift);
    for round in 0..rounds {
        let name = [stream.number, round].map(u64::to_le_bytes);
        let keys = halves(Expr::captured(xxh3_64_with_seed(name.as_flattened(), stream.seed)));
        column = rotate(column, row.lt(full_rows).select(width, last_width), row ^ keys[0]);
        row = rotate(row, full_rows + column.lt(last_width).cast::<u32>(), column ^ keys[1]);
    }
    row.cast::<u64>() << shift | column.cast::<u64>()
}

/// Moves `place` around a line of `len` places, by an amount that is a hash of `line`.
fn rotate(place: Expr<u32>, len: Expr<u32>, line: Expr<u32>) -> Expr<u32> {
    let literal = Expr::<u32>::literal;
    // The multipliers of MurmurHash3's finaliser. Only the high bits of the hash count here.
    let hash = line * literal(0x85eb_ca6b);
    let hash = (hash ^ hash >> literal(15)) * literal(0xc2b2_ae35);
    let moved = place + halves(widening_mul(hash, len))[1];
    moved.min(moved - len)
}

fn shuffle<T: Traceable>(
    queue: &Queue,
    mut target: ViewMut<'_, T>,
    random: &mut Random,
) -> Result<()> {
    // As bits, all types of a size share a kernel, and `f64` needs no support from the device.
    match const { size_of::<T>() } {
        1 => shuffle_as::<u8>(queue, target.reinterpret_mut()?, random),
        2 => shuffle_as::<u16>(queue, target.reinterpret_mut()?, random),
        4 => shuffle_as::<u32>(queue, target.reinterpret_mut()?, random),
        8 => shuffle_as::<u64>(queue, target.reinterpret_mut()?, random),
        _ => shuffle_as(queue, target, random),
    }
}

fn shuffle_as<T: Traceable>(
    queue: &Queue,
    mut target: ViewMut<'_, T>,
    random: &mut Random,
) -> Result<()> {
    let old = target.to_buffer(queue)?;
    let order = random.permutation(old.len())?;
    let fetch = |(index, old): (Expr<u64>, Table<T>)| old.get_or(index, zeroed::<ExprOf<T>>());
    if queue.strategy() == Strategy::Cpu {
        // Apart from the scattered reads, the arithmetic is vectorised and the reads overlap.
        let order = order.collect(queue)?;
        return order.iter().with(&old).map(fetch).collect_into(queue, &mut target);
    }
    order.with(&old).map(fetch).collect_into(queue, &mut target)
}

for_sinks! {
    T: Traceable;

    /// Puts the elements in the order of the next [`Random::permutation`]. While it runs,
    /// it takes as much device memory again, and on a CPU eight more bytes for each element.
    ///
    /// ```
    /// # use safecl::{Context, Device, Queue, Random};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut cards = safecl::range(0..52u8).collect(&queue)?;
    /// cards.shuffle(&queue, &mut Random::new(1))?;
    /// assert!(!cards.to_vec(&queue)?.is_sorted());
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "random_shuffle")]
    pub fn shuffle(&mut self, queue: &Queue, random: &mut Random) -> Result<()> {
        shuffle(queue, self.as_view_mut(), random)
    }
}
