//! Work-group memory that is published, and then only read.

use safecl::{
    Buffer,
    compute::{Grid, Group, Out},
};

use super::support::{buffer, refusal, translations};
use crate::support::{assert_refused, queue};

#[safecl::kernel(group = 6)]
fn passed_round(group: Group, values: Out<u32>, rounds: u32) {
    let (mut tile, mut pairs) = (group.tile(), group.tile());
    let (own, mut value) = (group.local_index(), values.get());
    for _ in 0..rounds {
        value = tile.share(value)[(own + 1) % 6] * 3 + 1;
    }
    // What was read of older contents must outlast the next ones. PoCL 7 would read it again.
    let earlier = tile.share(value)[5 - own];
    let later = tile.share(7)[0];
    let (half, flag) = pairs.share((own as u16, Some(own > 2)))[5 - own];
    values.set(earlier + later + u32::from(half) + if flag == Some(true) { 100 } else { 0 });
}

#[test]
fn a_tile_is_shared_again_in_a_loop() {
    for queue in translations() {
        for rounds in [0, 1, 4] {
            let mut values = buffer(&queue, 1..=10);
            passed_round(&queue, 10, &mut values, rounds).unwrap();
            let expected = (0..10).map(|i| {
                let mirror = 5 - i % 6;
                let source = i / 6 * 6 + (mirror + rounds) % 6;
                let first = if source < 10 { source + 1 } else { 0 };
                let value = (0..rounds).fold(first, |value, _| value * 3 + 1);
                value + 7 + mirror + if mirror > 2 { 100 } else { 0 }
            });
            assert_eq!(values.to_vec(&queue).unwrap(), Vec::from_iter(expected));
        }
    }
}

#[safecl::kernel(group = [4, 3])]
fn box_sums(group: Group<2>, sums: Out<u32>, values: &Grid<u32>, radius: usize) {
    let ([left, top], [width, height]) = (group.origin(), group.size());
    let mut tile = group.tile();
    let near = tile.fill([width + 2 * radius, height + 2 * radius], |[x, y]| {
        values.clamped([left + x - radius, top + y - radius])
    });
    let ([x, y], mut sum) = (group.local_position(), 0);
    for down in 0..=2 * radius {
        sum += near.row(y + down)[x..=x + 2 * radius].iter().sum::<u32>();
    }
    sums.set(sum);
}

#[test]
fn a_tile_takes_its_shape_from_the_launch() {
    for queue in translations() {
        let (values, mut sums) = (buffer(&queue, 0..63), Buffer::zeroed(&queue, 63).unwrap());
        let grid = values.grid([9, 7]).unwrap();
        for radius in [0, 3, 1] {
            box_sums(&queue, [9, 7], &mut sums, &grid, radius as usize).unwrap();
            let near = |at: i32, last| (at - radius..=at + radius).map(move |i| i.clamp(0, last));
            let sum = |i| near(i / 9, 6).flat_map(|y| near(i % 9, 8).map(move |x| 9 * y + x)).sum();
            let expected = Vec::from_iter((0..63).map(sum).map(|sum: i32| sum as u32));
            assert_eq!(sums.to_vec(&queue).unwrap(), expected);
        }
        assert_refused(box_sums(&queue, [9, 7], &mut sums, &grid, 1 << 29), &["local memory"]);
    }
}

#[test]
fn a_tile_that_no_launch_could_size_or_hold_is_refused() {
    #[safecl::kernel(group = 4)]
    fn sized_by_data(group: Group, out: Out<u32>, sizes: &[u32]) {
        out.set(group.tile().fill([sizes[0] as usize], |_| 1)[0]);
    }
    #[safecl::kernel(group = 4)]
    fn own_value(group: Group, out: Out<u32>) {
        out.set(group.tile().fill([9], |_| group.local_index() as u32)[0]);
    }
    #[safecl::kernel(group = 4)]
    fn product_wraps(group: Group, out: Out<u32>) {
        out.set(group.tile().fill([(1u64 << 32) as usize, (1u64 << 32) as usize], |_| 1)[[5, 5]]);
    }

    let queue = queue();
    assert!(refusal(sized_by_data::source(&queue)).1.contains("the kernel's arguments alone"));
    assert!(refusal(own_value::source(&queue)).1.contains("work-item's own position"));
    assert_refused(product_wraps(&queue, 1, &mut buffer(&queue, [0])), &["local memory"]);
}
