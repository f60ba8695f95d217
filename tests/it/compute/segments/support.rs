use fastrand::Rng;
use safecl::{
    Buffer, Iter, Queue,
    compute::{IndexedChain, Offsets, Segments},
};

use crate::{compute::support::is_exhaustive, support::is_simulator};

/// Widths and heights: empty, thin either way, and around the sizes of teams, parts and tiles.
pub fn shapes(rng: &mut Rng) -> Vec<[usize; 2]> {
    let mut shapes = vec![[0, 0], [0, 3], [3, 0], [1, 1], [1, 9], [9, 1], [3, 300], [70, 5]];
    if is_simulator() {
        shapes.push([2100, 2]);
        return shapes;
    }
    shapes.extend([[3, 50_001], [70_001, 3], [64, 129], [1025, 130], [8193, 5]]);
    if is_exhaustive() {
        shapes.extend((0..8).map(|_| [rng.usize(1..400), rng.usize(1..400)]));
    }
    shapes
}

/// The lengths of segments: none, empty ones, short ones, long ones, and a few long among short.
fn segment_lengths(rng: &mut Rng) -> Vec<Vec<usize>> {
    let (many, long) = if is_simulator() { (150, 2200) } else { (5000, 150_001) };
    let mut draw = |count, most| (0..count).map(|_| rng.usize(..=most)).collect::<Vec<_>>();
    let mut skewed = draw(many, 5);
    (skewed[0], skewed[7], skewed[8], skewed[many - 1]) = (70, long, 33, long / 16);
    let mut all = vec![vec![], vec![0, 0], draw(many / 20, 100), skewed];
    if !is_simulator() {
        all.extend([draw(many, 9), draw(3, long / 2)]);
    }
    all
}

/// A way to divide a sequence.
#[derive(Debug)]
pub enum Division {
    Rows([usize; 2]),
    Columns([usize; 2]),
    Offsets(Box<Offsets>),
}

/// A division, and the indices of the items in each of its segments.
pub struct Case {
    pub division: Division,
    pub members: Vec<Vec<usize>>,
}

impl Case {
    pub fn len(&self) -> usize {
        self.members.iter().map(Vec::len).sum()
    }

    pub fn divide<C: IndexedChain>(&self, items: Iter<C>) -> Segments<'_, C> {
        match &self.division {
            Division::Rows([width, _]) => items.rows(*width),
            Division::Columns([width, _]) => items.columns(*width),
            Division::Offsets(offsets) => items.segments(offsets),
        }
    }

    /// The items of each segment.
    pub fn split<T: Copy>(&self, items: &[T]) -> Vec<Vec<T>> {
        self.members.iter().map(|indices| indices.iter().map(|&i| items[i]).collect()).collect()
    }

    /// The inverse of [`split`](Self::split).
    pub fn join<T: Copy + Default>(&self, segments: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
        let mut items = vec![T::default(); self.len()];
        for (&index, item) in self.members.iter().flatten().zip(segments.into_iter().flatten()) {
            items[index] = item;
        }
        items
    }
}

/// Calls `check` for each queue, with rows and columns of each shape, and with unequal segments.
pub fn for_each_case(queues: Vec<Queue>, mut check: impl FnMut(&Queue, &mut Rng, &Case)) {
    let mut rng = Rng::with_seed(5);
    for queue in &queues {
        let mut cases = Vec::new();
        // Only a grid can tell how many rows of no items there are.
        for shape @ [width, height] in shapes(&mut rng).into_iter().filter(|&shape| shape != [0, 3])
        {
            let members = (0..height).map(|y| (y * width..(y + 1) * width).collect()).collect();
            cases.push(Case { division: Division::Rows(shape), members });
            let members =
                (0..width).map(|x| (0..height).map(|y| y * width + x).collect()).collect();
            cases.push(Case { division: Division::Columns(shape), members });
        }
        for lengths in segment_lengths(&mut rng) {
            let mut starts = vec![0];
            lengths.iter().for_each(|len| starts.push(starts[starts.len() - 1] + *len as i64));
            let offsets =
                Offsets::new(queue, &Buffer::from_slice(queue, &starts).unwrap()).unwrap();
            let members = starts.windows(2).map(|s| (s[0] as usize..s[1] as usize).collect());
            cases.push(Case {
                division: Division::Offsets(offsets.into()),
                members: members.collect(),
            });
        }
        for case in &cases {
            println!("{:?}", case.division);
            check(queue, &mut rng, case);
        }
    }
}
