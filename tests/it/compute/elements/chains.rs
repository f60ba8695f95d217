use safecl::{
    Buffer, Expr, ExprOf, Float2, Float3, Int3,
    compute::{Max, Min, VectorExpr},
};

use super::support::{Data, Packed, Particle, assert_holds, packed, particle, point, whole};
use crate::{
    compute::support::{best, for_each_len, queues, running},
    support::queue,
};

#[test]
fn fields_are_read_and_written_by_name_in_any_layout() {
    for_each_len(queues(), |queue, rng, len| {
        let particles = Data::new(queue, rng, len, particle);
        let records = Data::new(queue, rng, len, packed);
        let pixels = Data::new(queue, rng, len, |rng| [(); 3].map(|()| rng.u8(..)));
        let all = particles.view().iter().zip(records.view()).zip(pixels.view());
        let mixed = all.map(|((mut p, record), [r, g, b])| {
            p.labels.swap(0, 1);
            p.labels[0].charge = record.last;
            let wide = record.wide - p.labels[1].rank.cast::<i64>();
            (p, ExprOf::<Packed> { tag: g, wide, ..record }, [b, record.tag, r], [p.mass; 3])
        });
        let found = mixed.collect(queue).unwrap();

        let (p, records, pixels) = (particles.host(), records.host(), pixels.host());
        let swapped = |i: usize| {
            let mut labels = [p[i].labels[1], p[i].labels[0]];
            labels[0].charge = records[i].last;
            Particle { labels, ..p[i] }
        };
        let wide = |i: usize| records[i].wide.wrapping_sub(p[i].labels[0].rank.into());
        let changed = |i: usize| Packed { tag: pixels[i][1], wide: wide(i), ..records[i] };
        assert_holds(queue, &found.0, (0..len).map(swapped));
        assert_holds(queue, &found.1, (0..len).map(changed));
        assert_holds(
            queue,
            &found.2,
            (0..len).map(|i| [pixels[i][2], records[i].tag, pixels[i][0]]),
        );
        assert_holds(queue, &found.3, p.iter().map(|p| [p.mass; 3]));
    });
}

#[test]
fn small_elements_are_updated_in_runs() {
    for_each_len(queues(), |queue, rng, len| {
        let mut triples = Data::new(queue, rng, len, |rng| [(); 3].map(|()| whole(rng)));
        let pixels = Data::new(queue, rng, len, |rng| [(); 3].map(|()| rng.i8(..)));
        triples.change(
            queue,
            |view| view.update(queue, pixels.view(), |[x, y, _], p| [y, p[2].cast(), x]),
            |host| {
                host.iter_mut().zip(pixels.host()).for_each(|(t, p)| *t = [t[1], p[2].into(), t[0]])
            },
        );
    });
}

#[test]
fn structs_are_filtered_and_scanned() {
    for_each_len(queues(), |queue, rng, len| {
        let particles = Data::new(queue, rng, len, particle);
        let heavy = particles.view().iter().filter(|p| p.mass.gt(0.0)).collect(queue).unwrap();
        assert_holds(queue, &heavy, particles.host().iter().copied().filter(|p| p.mass > 0.0));

        // The earlier operand gives the tag, so the order shows.
        let records = Data::new(queue, rng, len, packed);
        let add =
            |a: Packed, b: Packed| Packed { tag: a.tag, wide: a.wide.wrapping_add(b.wide), ..b };
        Data::new(queue, rng, len, packed).change(
            queue,
            |totals| {
                let add = |a: ExprOf<Packed>, b: ExprOf<Packed>| ExprOf::<Packed> {
                    tag: a.tag,
                    wide: a.wide + b.wide,
                    ..b
                };
                records.view().iter().scan_into(queue, totals, add)
            },
            |totals| totals.copy_from_slice(&running(records.host().iter().copied(), add)),
        );
    });
}

safecl::element_struct! {
    #[derive(Debug, PartialEq)]
    struct Bounds { low: Float3, high: Float3 }
}

#[test]
fn structs_and_vectors_are_reduced() {
    for_each_len(queues(), |queue, rng, len| {
        let particles = Data::new(queue, rng, len, particle);
        let (device, host) = (particles.view().iter(), particles.host().iter().copied());
        let moment = host.clone().fold(Float3::splat(0.0), |sum, p| sum + p.mass * p.position);
        assert_eq!(device.map(|p| p.mass * p.position).sum(queue).unwrap(), moment);

        let boxes = device.map(|p| ExprOf::<Bounds> { low: p.position, high: p.position });
        let found = boxes.reduce(queue, |a, b| ExprOf::<Bounds> {
            low: a.low.min(b.low),
            high: a.high.max(b.high),
        });
        let boxes = host.clone().map(|p| Bounds { low: p.position, high: p.position });
        let bounds =
            boxes.reduce(|a, b| Bounds { low: a.low.min(b.low), high: a.high.max(b.high) });
        assert_eq!(found.unwrap(), bounds);

        let found =
            device.filter(|p| p.mass.ne(0.0)).min_by_key(queue, |p| (p.labels[1].kind, p.mass));
        let least =
            host.filter(|p| p.mass != 0.0).min_by_key(|p| (p.labels[1].kind, p.mass as i32));
        assert_eq!(found.unwrap(), least);
    });
}

#[test]
fn the_greatest_key_is_the_last_and_is_nan_only_if_all_are() {
    let queue = queue();
    let greatest = |keys: &[f32]| {
        let keys = Buffer::from_slice(&queue, keys).unwrap();
        keys.iter().enumerate().max_by_key(&queue, |(_, key)| key).unwrap().map(|(index, _)| index)
    };
    assert_eq!(greatest(&[f32::NAN, 2.0, 1.0, 2.0, f32::NAN]), Some(3));
    assert_eq!(greatest(&[f32::NAN, f32::NEG_INFINITY]), Some(1));
    assert_eq!(greatest(&[f32::NAN; 3]), Some(2));
    assert_eq!(greatest(&[]), None);
}

#[test]
fn a_bounding_box_stays_on_the_device() {
    let queue = queue();
    let points = [[1, 9], [-3, 4], [2, 5]].map(safecl::Int2::new);
    let points = Buffer::from_slice(&queue, &points).unwrap();
    let (low, high) = points.iter().aggregate_on_device(&queue, (Min, Max)).unwrap();
    let gaps =
        points.iter().with_scalar((&low, &high)).map(|(p, (low, high))| (p - low).min(high - p));
    let expected = [[1, 0], [0, 0], [0, 1]].map(safecl::Int2::new);
    assert_holds(&queue, &gaps.collect(&queue).unwrap(), expected);
}

#[test]
fn tables_and_neighbours_give_whole_elements() {
    for_each_len(queues(), |queue, rng, len| {
        let particles = Data::new(queue, rng, len, particle);
        let (view, host, spare) = (particles.view(), particles.host(), particle(rng));
        let looked_up = view.iter().rev().enumerate().with(&view);
        let looked_up = looked_up.map(|((i, p), all)| (p.id, all.get_or(i * 2 - 3, spare)));
        let (ids, found) = looked_up.collect(queue).unwrap();
        assert_holds(queue, &ids, host.iter().rev().map(|p| p.id));
        let expected = (0..len).map(|i| *host.get((i * 2).wrapping_sub(3)).unwrap_or(&spare));
        assert_holds(queue, &found, expected);
    });
}

#[test]
fn vectors_compute_as_on_the_host() {
    for_each_len(best(), |queue, rng, len| {
        let (a, b) = (Data::new(queue, rng, len, point), Data::new(queue, rng, len, point));
        let shift = point(rng);
        let results = a.view().iter().zip(b.view()).map(|(a, mut b)| {
            b += 1.0;
            (
                (shift - a.cross(b) * 2.0 + a.z() * -b.abs()).mul_add(b, shift * a.y()),
                VectorExpr::new([a.dot(b), (3.0 * a).max(b).x()]),
                a.clamp(-2.0, 5.0).cast::<i32>() / Int3::new([1, 2, -3]),
                a.eq(b),
                (b.normalize() * b.length() - b).map(Expr::abs).dot(1.0).gt(1e-3),
            )
        });
        let found = results.collect(queue).unwrap();
        let pairs = || a.host().iter().zip(b.host()).map(|(&a, &b)| (a, b + 1.0));
        let long = |(a, b): (Float3, Float3)| {
            (shift - a.cross(b) * 2.0 + a.z() * -b.abs()).mul_add(b, shift * a.y())
        };
        assert_holds(queue, &found.0, pairs().map(long));
        assert_holds(
            queue,
            &found.1,
            pairs().map(|(a, b)| Float2::new([a.dot(b), (3.0 * a).max(b).x()])),
        );
        let whole = |a: Float3| Int3::new(a.map(|x| x.clamp(-2.0, 5.0) as i32));
        assert_holds(queue, &found.2, pairs().map(|(a, _)| whole(a) / Int3::new([1, 2, -3])));
        assert_holds(queue, &found.3, pairs().map(|(a, b)| u8::from(a == b)));
        assert_holds(queue, &found.4, vec![0; len]);
    });
}

#[test]
fn the_hidden_lane_of_a_vector_of_three_is_written() {
    for queue in queues() {
        let mut points = Buffer::filled(&queue, 3000, Float3::splat(7.0)).unwrap();
        let counted = safecl::range(0..3000).map(|i| VectorExpr::<f32, 3>::splat(i.cast()));
        counted.collect_into(&queue, &mut points).unwrap();
        let lanes = points.reinterpret::<[f32; 4]>().unwrap().to_buffer(&queue).unwrap();
        assert_holds(&queue, &lanes, (0..3000).map(|i| [i as f32, i as f32, i as f32, 0.0]));
    }
}
