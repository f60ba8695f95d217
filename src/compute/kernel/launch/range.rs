//! Turns a kernel's range into the work sizes of its launch.

use super::translation::{Definition, Translation};
use crate::{device::Plan, kernel::NdRange};

/// The work-items in a group, where the kernel leaves that open.
const GROUP: usize = 256;
/// With several axes, a group is at most this wide, so that its rows share what they read.
const WIDEST_ROW: usize = 64;
/// A CPU's core gets this many parts of the range, which evens out their costs.
const PARTS_FOR_A_CORE: usize = 16;
/// A part of a row is a multiple of this, which suits any width of vector.
const VECTOR: usize = 16;

pub(super) struct WorkSizes {
    pub range: NdRange,
    /// How much of the range each work-item loops over, if it does.
    pub part: [usize; 3],
}

/// The range must not be empty, and no axis may be near the limit of a `usize`.
#[inline]
pub(super) fn work_sizes(
    definition: &Definition,
    translation: &Translation,
    plan: &Plan,
    largest_group: usize,
    range: [usize; 3],
) -> WorkSizes {
    let arrangement = definition.arrangement;
    let (local, part) = match (arrangement.group, definition.preferred_group) {
        (Some(size), _) => (size, [0, 1, 2].map(|axis| arrangement.stride(axis))),
        _ if translation.has_loops => ([1; 3], part_for_cpu(range, plan.compute_units)),
        (None, Some(size)) => (size, size),
        (None, None) => {
            let size =
                group_for(range, arrangement.axes, GROUP.min(plan.max_group).min(largest_group));
            (size, size)
        }
    };
    let [x, y, z] =
        [0, 1, 2].map(|axis| range[axis].div_ceil(part[axis]).saturating_mul(local[axis]));
    let range = match arrangement.axes {
        1 => NdRange::new(x).local(local[0]),
        2 => NdRange::new([x, y]).local([local[0], local[1]]),
        _ => NdRange::new([x, y, z]).local(local),
    };
    WorkSizes { range, part }
}

/// Fits the group to the range, so that few work-items idle even in a narrow one.
#[inline]
fn group_for(range: [usize; 3], axes: usize, items: usize) -> [usize; 3] {
    if axes == 1 {
        return [items, 1, 1];
    }
    let [width, height, depth] = range.map(usize::next_power_of_two);
    let narrowest = width.min(WIDEST_ROW).min(items);
    let y = height.min(items / narrowest);
    let z = depth.min(items / (narrowest * y)).min(WIDEST_ROW);
    [width.min(items / (y * z)), y, z]
}

#[inline]
fn part_for_cpu([width, height, depth]: [usize; 3], cores: usize) -> [usize; 3] {
    let items =
        width.saturating_mul(height).saturating_mul(depth).div_ceil(cores * PARTS_FOR_A_CORE);
    let x = width.min(if items < VECTOR { items } else { items - items % VECTOR });
    let y = (items / x).clamp(1, height);
    [x, y, (items / x / y).clamp(1, depth)]
}
