use safecl::{Buffer, Queue, ViewMut, compute::SegmentsMut};

use super::support::{Case, Division, for_each_case};
use crate::{
    compute::support::{Placed, Sample, assert_same, best, queues},
    support::queue,
};

fn with_segments<T: Sample>(
    case: &Case,
    mut keys: ViewMut<'_, T>,
    sort: impl FnOnce(SegmentsMut<'_, T>) -> safecl::Result<()>,
) {
    match &case.division {
        Division::Rows(shape) => sort(keys.grid_mut(*shape).unwrap().rows_mut()),
        Division::Columns(shape) => sort(keys.grid_mut(*shape).unwrap().columns_mut()),
        Division::Offsets(offsets) => sort(keys.segments_mut(offsets)),
    }
    .unwrap();
}

#[test]
fn each_segment_is_sorted_in_total_order() {
    for_each_case(queues(), |queue, rng, case| {
        let x: Vec<_> = (0..case.len()).map(|_| f32::any(rng)).collect();
        let mut keys = Placed::new(queue, rng, &x);
        with_segments(case, keys.view_mut(), |mut segments| segments.sort(queue));
        let mut expected = case.split(&x);
        expected.iter_mut().for_each(|segment| segment.sort_by(f32::total_cmp));
        keys.assert_holds(queue, "keys", &case.join(expected));
    });
}

#[test]
fn values_of_equal_keys_keep_their_order() {
    for_each_case(best(), |queue, rng, case| {
        let pairs: Vec<_> = (0..case.len()).map(|_| (rng.i8(..), rng.f32())).collect();
        let (x, y): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        let (mut keys, mut values) = (Placed::new(queue, rng, &x), Placed::new(queue, rng, &y));
        with_segments(case, keys.view_mut(), |mut segments| {
            segments.sort_with_values_descending(queue, &mut values.view_mut())
        });
        let mut expected = case.split(&pairs);
        expected.iter_mut().for_each(|segment| segment.sort_by_key(|pair| !pair.0));
        let (x, y): (Vec<_>, Vec<_>) = case.join(expected).into_iter().unzip();
        keys.assert_holds(queue, "keys", &x);
        values.assert_holds(queue, "values", &y);
    });
}

#[test]
fn sorting_part_of_a_grid_leaves_the_rest() {
    let queue: Queue = queue();
    let falling: Vec<_> = (0..12u8).rev().map(f32::from).collect();
    let mut x = Buffer::from_slice(&queue, &falling).unwrap();
    let mut corner = x.grid_mut([4, 3]).unwrap().part([1, 1], [3, 2]).unwrap();
    corner.rows_mut().sort(&queue).unwrap();
    corner.part([1, 0], [2, 2]).unwrap().columns_mut().sort(&queue).unwrap();
    assert_same(&queue, "grid", &x, &[11u8, 10, 9, 8, 7, 4, 1, 2, 3, 0, 5, 6].map(f32::from));
}
