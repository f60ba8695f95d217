//! Each place of an output is written by its owner, and nothing around it changes.

use safecl::{
    Buffer, Queue,
    compute::{Block, Grid, GridViewMut, Group, Item, Out, PerGroup, PerRow, Strided},
};

use super::support::{buffer, refusal, translations};
use crate::support::{assert_refused, queue};

const SENTINEL: u32 = 1_000_000;

/// A grid in the middle of a larger one, which lies in a view at an odd offset.
struct Framed {
    all: Buffer<u32>,
    shape: [usize; 2],
}

impl Framed {
    fn new(queue: &Queue, shape: [usize; 2]) -> Self {
        let all = Buffer::filled(queue, 3 + (shape[0] + 3) * (shape[1] + 2), SENTINEL).unwrap();
        Self { all, shape }
    }

    fn with<R>(&mut self, launch: impl FnOnce(&mut GridViewMut<'_, u32>) -> R) -> R {
        let mut view = self.all.slice_mut(3..).unwrap();
        let whole = view.grid_mut([self.shape[0] + 3, self.shape[1] + 2]).unwrap();
        launch(&mut whole.part([2, 1], self.shape).unwrap())
    }

    /// Asserts that each element has grown by `added(x, y)`, and that the frame is as it was.
    #[track_caller]
    fn assert_added(&self, queue: &Queue, added: impl Fn(usize, usize) -> usize) {
        let ([width, height], mut expected) = (self.shape, vec![SENTINEL; self.all.len()]);
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            expected[3 + (y + 1) * (width + 3) + x + 2] += added(x, y) as u32;
        }
        assert_eq!(self.all.to_vec(queue).unwrap(), expected, "{:?}", self.shape);
    }
}

#[safecl::kernel]
fn items(item: Item<2>, one: Out<u32>, blocks: Out<u32, Block<3, 2>>, chunk: &mut [u32]) {
    let own = item.index() as u32 + 1;
    one.set(one.get() + own);
    for y in 0..2 {
        for x in 0..3 {
            let [across, down] = blocks.position_at([x, y]);
            blocks.set_at(
                [x, y],
                blocks.get_at([x, y]) + own * 10_000 + (down * 100 + across) as u32,
            );
        }
    }
    for (offset, place) in chunk.iter_mut().enumerate() {
        *place += own * 10 + offset as u32;
    }
}

#[test]
fn items_own_an_element_a_block_and_a_chunk() {
    for queue in translations() {
        for range @ [width, height] in [[1usize, 1], [19, 3], [2, 9], [0, 4], [4, 0]] {
            let cut_short = [(3 * width).saturating_sub(2), (2 * height).saturating_sub(1)];
            let [mut one, mut blocks] = [range, cut_short].map(|shape| Framed::new(&queue, shape));
            let len = 3 * width * height;
            let mut chunks = Buffer::filled(&queue, len + 2, SENTINEL).unwrap();
            let mut inner = chunks.slice_mut(1..=len).unwrap();
            one.with(|one| blocks.with(|blocks| items(&queue, range, one, blocks, &mut inner)))
                .unwrap();

            one.assert_added(&queue, |x, y| y * width + x + 1);
            blocks.assert_added(&queue, |x, y| (y / 2 * width + x / 3 + 1) * 10_000 + y * 100 + x);
            let added = (0..len as u32).map(|i| (i / 3 + 1) * 10 + i % 3);
            let expected = [0].into_iter().chain(added).chain([0]).map(|added| SENTINEL + added);
            assert_eq!(chunks.to_vec(&queue).unwrap(), Vec::from_iter(expected));
        }
    }
}

#[safecl::kernel(group = [4, 3])]
fn groups(
    group: Group<2>,
    strided: Out<u32, Strided<2, 2>>,
    rows: Out<u32, PerRow>,
    whole: Out<u32, PerGroup>,
    chunk: &mut [u32],
) {
    for place in [[0, 0], [1, 0], [0, 1], [1, 1]] {
        strided.set_at(place, strided.get_at(place) + group.local_index() as u32 + 1);
    }
    rows.set(rows.get() + group.index() as u32 + 1);
    whole.set(whole.get() + (group.group_index() + group.local_index()) as u32 + 1);
    for place in chunk {
        *place += 1;
    }
}

#[test]
fn groups_own_strided_sets_rows_and_single_elements() {
    for queue in translations() {
        for range @ [width, height] in [[8usize, 3], [9, 7], [1, 1], [0, 2]] {
            let across = width.div_ceil(4);
            let shapes = [
                [(2 * width).saturating_sub(1), 2 * height],
                [across, height],
                [across, height.div_ceil(3)],
            ];
            let [mut strided, mut rows, mut whole] = shapes.map(|shape| Framed::new(&queue, shape));
            let mut chunks = Buffer::zeroed(&queue, 2 * width * height + 1).unwrap();
            let mut inner = chunks.slice_mut(..2 * width * height).unwrap();
            let launched = strided.with(|strided| {
                rows.with(|rows| {
                    whole.with(|whole| groups(&queue, range, strided, rows, whole, &mut inner))
                })
            });
            launched.unwrap();

            strided.assert_added(&queue, |x, y| y % 3 * 4 + x % 4 + 1);
            rows.assert_added(&queue, |x, y| y * width + 4 * x + 1);
            whole.assert_added(&queue, |x, y| y * across + x + 1);
            let expected = [[1, 1].repeat(width * height), vec![0]].concat();
            assert_eq!(chunks.to_vec(&queue).unwrap(), expected);
        }
    }
}

#[safecl::kernel(group = [7, 5], halo = [2, 1])]
fn overlapping(group: Group<2>, sums: Out<u32>, values: &Grid<u32>) {
    let mut tile = group.tile();
    let near = tile.share(values.get_or(group.position(), 0));
    let [x, y] = group.local_position();
    sums.set(sums.get() + near.clamped([x - 2, y - 1]) + near.clamped([x + 2, y + 1]));
}

#[test]
fn overlapping_groups_own_only_their_interiors() {
    for queue in translations() {
        for shape @ [width, height] in [[10, 7], [3, 3], [1, 1]] {
            let values = buffer(&queue, 1..=(width * height) as u32);
            let (grid, mut sums) = (values.grid(shape).unwrap(), Framed::new(&queue, shape));
            sums.with(|sums| overlapping(&queue, shape, sums, &grid)).unwrap();
            let at = |x, y| if x < width && y < height { y * width + x + 1 } else { 0 };
            sums.assert_added(&queue, |x, y| {
                at(x.wrapping_sub(2), y.wrapping_sub(1)) + at(x + 2, y + 1)
            });
        }
    }
}

#[safecl::kernel]
fn turned(item: Item<3>, out: Out<u32>, values: &Grid<u32, 3>) {
    let [x, y, z] = item.position();
    out.set(values.wrapped([x - 1, y + item.range()[1] + 1, z]) + 1000 * values[[x, y, z]]);
}

#[test]
fn a_range_has_three_axes() {
    for queue in translations() {
        let (input, mut both) = (buffer(&queue, 0..30), buffer(&queue, 0..60));
        let mut output = both.slice_mut(30..).unwrap();
        turned(&queue, [5, 3, 2], &mut output, &input.grid([5, 3, 2]).unwrap()).unwrap();
        let turned = (0..30).map(|i| (i + 4) % 5 + (i / 5 + 1) % 3 * 5 + i / 15 * 15 + 1000 * i);
        assert_eq!(both.to_vec(&queue).unwrap(), Vec::from_iter((0..30).chain(turned)));
    }
}

#[test]
fn an_output_of_another_shape_is_refused() {
    let queue = queue();
    let zeros = |len| Buffer::<u32>::zeroed(&queue, len).unwrap();
    let launch = |[one, blocks, chunk]: [usize; 3]| {
        items(&queue, [2, 2], &mut zeros(one), &mut zeros(blocks), &mut zeros(chunk))
    };
    assert_refused(launch([3, 24, 4]), &["`items`", "one", "[2, 2] elements", "[3]"]);
    assert_refused(launch([5, 24, 4]), &["one", "[5]"]);
    assert_refused(launch([4, 23, 4]), &["blocks", "[6, 4] elements"]);
    assert_refused(launch([4, 24, 6]), &["chunk", "divides evenly among 4"]);

    let (mut four, mut blocks, mut chunk) = (zeros(4), zeros(24), zeros(4));
    let mut column = four.grid_mut([1, 4]).unwrap();
    assert_refused(items(&queue, [2, 2], &mut column, &mut blocks, &mut chunk), &["[1, 4]"]);
    // The product of this range wraps to 4.
    let wrapping = [usize::MAX / 2 + 3, 2];
    assert_refused(items(&queue, wrapping, &mut four, &mut blocks, &mut chunk), &["one"]);
    assert_refused(four.grid(wrapping), &["do not make a grid"]);
    assert_refused(four.grid([2, 2]).unwrap().part([usize::MAX, 0], [2, 1]), &["does not fit"]);
}

#[test]
fn a_layout_that_the_range_cannot_give_is_refused() {
    #[safecl::kernel]
    fn no_group(_: Item, _out: Out<u32, PerGroup>) {}
    #[safecl::kernel]
    fn too_few_axes(_: Item, _out: Out<u32, Block<2, 2>>) {}
    #[safecl::kernel(group = 4, halo = 1)]
    fn strided_halo(_: Group, _out: Out<u32, Strided<2>>) {}

    let queue = queue();
    assert!(refusal(no_group::source(&queue)).1.contains("takes a `Group`"));
    assert!(refusal(too_few_axes::source(&queue)).1.contains("more axes than the range"));
    assert!(refusal(strided_halo::source(&queue)).1.contains("with a halo"));
}
