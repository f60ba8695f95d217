//! Choices between two outcomes, and among many by Walker's alias method: one read for each choice,
//! however many weights there are.

use super::{
    generator::Random,
    philox::{halves, scale},
};
use crate::{
    compute::{
        iter::{IndexedChain, Iter},
        trace::Expr,
    },
    error::{Error, Result},
    memory::Buffer,
    queue::Queue,
};

/// The weights of a discrete distribution, prepared on the device for [`Random::discrete`].
///
/// ```
/// # use safecl::{Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// let weights = safecl::Weights::new(&queue, &[1, 0, 3])?;
/// assert!(safecl::Weights::new(&queue, &[1, -1]).is_err());
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Debug)]
pub struct Weights {
    /// Equally likely columns. The low half of each is the fraction of it that belongs to its own
    /// index, and the high half is the index that has the rest.
    columns: Buffer<u64>,
}

impl Weights {
    /// Takes weights of any scale. It is an error if one is negative or not finite, if none is
    /// positive, or if there are more than `u32::MAX`.
    pub fn new(queue: &Queue, weights: &[impl Copy + Into<f64>]) -> Result<Self> {
        let refuse = |problem: String| Err(Error::invalid_input(format!("`Weights`: {problem}")));
        if u32::try_from(weights.len()).is_err() {
            return refuse(format!("there are {}, and the limit is {}", weights.len(), u32::MAX));
        }
        let weights = Vec::from_iter(weights.iter().map(|&weight| weight.into()));
        if let Some(index) = weights.iter().position(|w| !(0.0..f64::INFINITY).contains(w)) {
            let weight = weights[index];
            return refuse(format!(
                "weight {index} is {weight:?}, which is negative or not finite"
            ));
        }
        if weights.iter().all(|&weight| weight == 0.0) {
            return refuse(format!("none of the {} weights is positive", weights.len()));
        }
        Ok(Self { columns: Buffer::from_slice(queue, &columns(weights))? })
    }
}

fn columns(mut heights: Vec<f64>) -> Vec<u64> {
    // Dividing by the largest first keeps the total finite.
    let largest = heights.iter().copied().fold(0.0, f64::max);
    let mean = heights.iter().map(|height| height / largest).sum::<f64>() / heights.len() as f64;
    heights.iter_mut().for_each(|height| *height = *height / largest / mean);

    // A column that is left over is full but for rounding. One of no weight never keeps itself.
    let heaviest = heights.iter().position(|&height| height >= 1.0).unwrap_or(0);
    let unpaired = |(index, &height)| (if height > 0.0 { index } else { heaviest } as u64) << 32;
    let mut columns = Vec::from_iter(heights.iter().enumerate().map(unpaired));
    let (mut short, mut tall): (Vec<_>, Vec<_>) =
        (0..heights.len()).partition(|&index| heights[index] < 1.0);
    while let (Some(taker), Some(&giver)) = (short.pop(), tall.last()) {
        let own = (heights[taker] * (1u64 << 32) as f64).round() as u32;
        columns[taker] = (giver as u64) << 32 | u64::from(own);
        heights[giver] -= 1.0 - heights[taker];
        if heights[giver] < 1.0 {
            short.extend(tall.pop());
        }
    }
    columns
}

impl Random {
    /// `len` values that are each `true` with this probability, which must be from 0 to 1.
    ///
    /// ```
    /// # use safecl::{Context, Device, Queue, Random};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let hits = Random::new(1).bernoulli(1000, 0.25)?.filter(|hit| hit);
    /// assert!(hits.count(&queue)?.abs_diff(250) < 70);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "bernoulli_distribution")]
    pub fn bernoulli(
        &mut self,
        len: usize,
        probability: f64,
    ) -> Result<Iter<impl IndexedChain<Item = Expr<bool>> + Copy + use<>>> {
        if !(0.0..=1.0).contains(&probability) {
            return Err(Error::invalid_input(format_args!(
                "`bernoulli` needs a probability from 0 to 1, but got {probability:?}"
            )));
        }
        // With 63 bits, certainty has a threshold too.
        let threshold = (probability * (1u64 << 63) as f64) as u64;
        Ok(self.draw(len, move |stream, index| {
            (stream.captured().integer::<u64>(index) >> Expr::literal(1u32))
                .lt(Expr::captured(threshold))
        }))
    }

    /// `len` indices into `weights`, each with a probability in proportion to its weight.
    ///
    /// ```
    /// # use safecl::{Context, Device, Queue, Random, Weights};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let weights = Weights::new(&queue, &[1.0, 0.0, 3.0])?;
    /// let choices = Random::new(1).discrete(4000, &weights);
    /// assert_eq!(choices.filter(|choice| choice.eq(1)).count(&queue)?, 0);
    /// assert!(choices.filter(|choice| choice.eq(2)).count(&queue)?.abs_diff(3000) < 150);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("discrete_distribution", "categorical", "weighted"))]
    pub fn discrete<'w>(
        &mut self,
        len: usize,
        weights: &'w Weights,
    ) -> Iter<impl IndexedChain<Item = Expr<u32>> + Copy + use<'w>> {
        self.bits::<u64>(len).with(&weights.columns).map(|(bits, columns)| {
            let (column, fraction) = scale(bits, columns.len().cast::<u32>().cast());
            let [own, other] = halves(columns.get_or(column, 0));
            halves(fraction)[1].lt(own).select(column.cast::<u32>(), other)
        })
    }
}
