//! A round of the `kmeans` example: a search in a loop, and then atomic sums.

#[path = "../../examples/kmeans/kernel.rs"]
mod kernel;

use kernel::{GROUP, PIXELS_FOR_AN_ITEM, add_up, add_up_on_host, assign, nearest};
use safecl::{Buffer, Float3, Local, Result, UChar4};

use crate::{
    case::{Bench, Case, cover, samples},
    support::random_values,
};

pub const CASE: Case = Case {
    name: "kmeans",
    source: |queue| Ok(assign::source(queue)? + &add_up::source(queue)?),
    run,
};

const CENTRES: usize = 32;

fn run(bench @ Bench { queue, .. }: &Bench) -> Result<[f64; 2]> {
    let len = bench.size(1 << 24, 1 << 16);
    let picture = random_values(len, 1, |bits| UChar4::new((bits as u32).to_le_bytes()));
    let centre = |bits: u64| Float3::new([0, 8, 16].map(|shift| f32::from((bits >> shift) as u8)));
    let palette = random_values(CENTRES, 2, centre);
    let pixels = Buffer::from_slice(queue, &picture)?;
    let centres = Buffer::from_slice(queue, &palette)?;
    let program = bench.build(include_str!("kmeans.cl"))?;
    let (peer_assign, peer_add_up) = (program.kernel("assign")?, program.kernel("add_up")?);
    let adders = len.div_ceil(PIXELS_FOR_AN_ITEM);
    bench.compare(
        &|| Ok((Buffer::<u8>::zeroed(queue, len)?, Buffer::<u32>::zeroed(queue, 4 * CENTRES)?)),
        [
            &|(labels, totals)| {
                assign(queue, len, labels, &pixels, &centres)?;
                add_up(queue, adders, totals, &pixels, labels)
            },
            // SAFETY: the kernels stay below the lengths, and labels are below `CENTRES`.
            &|(labels, totals)| unsafe {
                let arguments = (&mut *labels, &pixels, &centres, len as u32, CENTRES as u32);
                peer_assign.launch(queue, cover([len], [GROUP]), arguments)?;
                let (subtotals, count) = (Local::<u32>::new(totals.len()), totals.len() as u32);
                let arguments = (totals, subtotals, &pixels, &*labels, len as u32, count);
                peer_add_up.launch(queue, cover([adders], [GROUP]), arguments)
            },
        ],
        |(labels, totals)| {
            let labels = labels.to_vec(queue)?;
            assert!(samples(len, 2000).all(|i| labels[i] == nearest(picture[i], &palette)));
            assert_eq!(totals.to_vec(queue)?, add_up_on_host(&picture, &labels, CENTRES));
            Ok(())
        },
    )
}
