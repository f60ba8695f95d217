use fastrand::Rng;
use safecl::{Buffer, Queue, compute::Offsets};

use super::support::{Case, for_each_case, shapes};
use crate::{
    compute::support::{
        Placed, Sample, assert_gives, assert_same, best, compose, compose_on_host, every_shape,
        queues, running,
    },
    support::queue,
};

#[test]
fn sums_are_right_and_repeat_bit_for_bit() {
    for_each_case(every_shape(), |queue, rng, case| {
        let x: Vec<_> = (0..case.len()).map(|_| f32::summand(rng)).collect();
        let sums: Vec<f32> = case.split(&x).iter().map(|segment| segment.iter().sum()).collect();
        let (xs, mut found) =
            (Placed::new(queue, rng, &x), Placed::new(queue, rng, &vec![7.0; sums.len()]));
        case.divide(xs.view().iter()).sum_into(queue, &mut found.view_mut()).unwrap();
        found.assert_holds(queue, "sums", &sums);

        let rough: Vec<_> = (0..case.len()).map(|_| f32::ordinary(rng)).collect();
        let sum = |rng: &mut _| {
            case.divide(Placed::new(queue, rng, &rough).view().iter()).sum(queue).unwrap()
        };
        assert_same(queue, "sums again", &sum(rng), &sum(rng).to_vec(queue).unwrap());
    });
}

#[test]
fn reductions_and_scans_keep_the_order_of_operands() {
    for_each_case(queues(), |queue, rng, case| {
        let [a, b]: [Vec<_>; 2] =
            [1, 0].map(|odd| (0..case.len()).map(|_| rng.u32(..) | odd).collect());
        let [ax, bx] = [&a, &b].map(|values| Placed::new(queue, rng, values));
        let maps = case.divide(ax.view().iter()).zip(bx.view());
        let segments = case.split(&a.into_iter().zip(b).collect::<Vec<_>>());
        let scans: Vec<_> =
            segments.into_iter().map(|maps| running(maps, compose_on_host)).collect();

        let found = maps.reduce(queue, (1, 0), compose).map(|totals| totals.1);
        assert_gives(queue, "totals", found, scans.iter().map(|s| s.last().map_or(0, |t| t.1)));

        let start = (rng.u32(..), rng.u32(..));
        let found = maps.exclusive_scan(queue, start, compose).map(|totals| totals.1);
        let expected = case.join(scans.iter().map(|totals| {
            let later = totals.iter().map(|&total| compose_on_host(start, total));
            [start].into_iter().chain(later).take(totals.len()).map(|total| total.1).collect()
        }));
        assert_gives(queue, "exclusive scan", found, expected);
    });
}

#[test]
fn scans_start_again_with_each_segment() {
    fn check<T: Sample>(queue: &Queue, rng: &mut Rng, case: &Case) {
        let x: Vec<_> = (0..case.len()).map(|_| T::summand(rng)).collect();
        let (xs, mut found) = (Placed::new(queue, rng, &x), Placed::new(queue, rng, &x));
        case.divide(xs.view().iter())
            .scan_into(queue, &mut found.view_mut(), |a, b| a + b)
            .unwrap();
        let scans = case.split(&x).into_iter().map(|segment| running(segment, T::plus));
        found.assert_holds(queue, "scan", &case.join(scans));
    }
    for_each_case(best(), check::<i16>);
    for_each_case(best(), check::<f32>);
}

#[test]
fn the_last_of_the_largest_numbers_is_found() {
    for_each_case(best(), |queue, rng, case| {
        let draw = |_| rng.choice([f32::NAN, -1.0, 0.5, 2.0]).unwrap();
        let x: Vec<_> = (0..case.len()).map(draw).collect();
        let found = case.divide(Placed::new(queue, rng, &x).view().iter()).position_max(queue);
        let expected = case.split(&x).into_iter().map(|segment| {
            let rank = |i: &usize| if segment[*i].is_nan() { -9 } else { segment[*i] as i32 };
            (0..segment.len()).max_by_key(rank).map_or(u64::MAX, |i| i as u64)
        });
        assert_gives(queue, "position_max", found, expected);
    });
}

#[test]
fn items_meet_their_positions_and_their_segments_values() {
    for_each_case(best(), |queue, rng, case| {
        let values: Vec<_> = case.members.iter().map(|_| rng.u64(..)).collect();
        let device = Placed::new(queue, rng, &values);
        let items = case.divide(safecl::range(0..case.len())).enumerate().broadcast(device.view());
        let found = items.map(|((position, _), value)| position + value).collect(queue);
        let expected = case.members.iter().zip(values).map(|(members, value)| {
            (0..members.len() as u64).map(|position| position.wrapping_add(value)).collect()
        });
        assert_gives(queue, "broadcast", found, case.join(expected));
    });
}

#[test]
fn a_matrix_times_a_vector_is_a_sum_of_each_row() {
    let mut rng = Rng::with_seed(2);
    for queue in &queues() {
        for shape @ [width, height] in shapes(&mut rng) {
            let [a, x, scales]: [Vec<_>; 3] =
                [width * height, width, height].map(|len| (0..len).map(|_| rng.u32(..)).collect());
            let [matrix, vector, factors] =
                [&a, &x, &scales].map(|x| Placed::new(queue, &mut rng, x));
            let rows =
                matrix.view().grid(shape).unwrap().rows().zip(vector.view().iter().repeat(height));
            let found =
                rows.broadcast(factors.view()).map(|((a, x), scale)| a * x * scale).sum(queue);
            let expected = (0..height).map(|y| {
                let terms = (0..width).map(|k| a[y * width + k].wrapping_mul(x[k]));
                terms.fold(0, u32::wrapping_add).wrapping_mul(scales[y])
            });
            assert_gives(queue, "product", found, expected);
        }
    }
}

#[test]
fn filtered_and_empty_segments_give_identities() {
    let queue = queue();
    let x = Buffer::from_slice(&queue, &[4u8, 2, 2, 9, 7, 1]).unwrap();
    let offsets = Buffer::from_slice(&queue, &[0u8, 3, 3, 5, 6]).unwrap();
    let offsets = Offsets::new(&queue, &offsets).unwrap();
    assert_eq!((offsets.segment_count(), offsets.item_count()), (4, 6));
    let segments = x.iter().segments(&offsets);
    assert_gives(&queue, "min", segments.filter(|x| x.gt(2)).min(&queue), [4, 255, 7, 255]);
    assert_gives(&queue, "position_min", segments.position_min(&queue), [1, u64::MAX, 1, 0]);

    let nothing = x.slice(..0).unwrap();
    assert_gives(&queue, "rows", nothing.grid([0, 3]).unwrap().rows().product(&queue), [1; 3]);
}
