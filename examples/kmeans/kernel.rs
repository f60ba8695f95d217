//! The two halves of a round of k-means, on the colours of pixels.

use safecl::{
    Float3, UChar4,
    compute::{Atomics, Group, Item, Out},
};

pub const GROUP: usize = 256;
/// How many pixels a work-item of [`add_up`] takes.
pub const PIXELS_FOR_AN_ITEM: usize = 16;

/// The index of the centre that is nearest to the pixel's colour.
#[safecl::device]
pub fn nearest(pixel: UChar4, centres: &[Float3]) -> u8 {
    let colour = Float3::new([pixel.x() as f32, pixel.y() as f32, pixel.z() as f32]);
    let (mut best, mut least) = (0, f32::INFINITY);
    for (index, &centre) in centres.iter().enumerate() {
        let gap = colour - centre;
        let distance = gap.x().mul_add(gap.x(), gap.y().mul_add(gap.y(), gap.z() * gap.z()));
        if distance < least {
            (best, least) = (index as u8, distance);
        }
    }
    best
}

#[safecl::kernel]
pub fn assign(item: Item, labels: Out<u8>, pixels: &[UChar4], centres: &[Float3]) {
    labels.set(nearest(pixels[item.index()], centres));
}

/// Adds four totals for each label: of red, of green, of blue, and the number of pixels. A group
/// adds in its own memory first, where far fewer work-items compete.
#[safecl::kernel(group = GROUP)]
pub fn add_up(group: Group, totals: &Atomics<u32>, pixels: &[UChar4], labels: &[u8]) {
    let subtotals = group.atomics([totals.len()], 0u32);
    let first = group.group_index() * GROUP * PIXELS_FOR_AN_ITEM + group.local_index();
    for k in 0..PIXELS_FOR_AN_ITEM {
        let index = first + k * GROUP;
        if index < pixels.len() {
            let (pixel, start) = (pixels[index], 4 * labels[index] as usize);
            for channel in 0..3 {
                subtotals[start + channel].fetch_add(pixel[channel] as u32);
            }
            subtotals[start + 3].fetch_add(1);
        }
    }
    group.barrier();
    for index in (group.local_index()..totals.len()).step_by(GROUP) {
        totals[index].fetch_add(subtotals[index].load());
    }
}

/// The same totals, computed by the host.
pub fn add_up_on_host(pixels: &[UChar4], labels: &[u8], centres: usize) -> Vec<u32> {
    let mut totals = vec![[0; 4]; centres];
    for (pixel, &label) in pixels.iter().zip(labels) {
        let terms = [pixel.x(), pixel.y(), pixel.z(), 1];
        for (total, term) in totals[label as usize].iter_mut().zip(terms) {
            *total += u32::from(term);
        }
    }
    totals.into_flattened()
}
