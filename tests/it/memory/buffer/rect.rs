use safecl::{Buffer, Window};

use crate::support::{assert_refused, queue};

/// An array that holds a rectangle, at an offset into its memory.
struct Array {
    offset: usize,
    shape: [usize; 3],
    origin: [usize; 3],
    values: Vec<u16>,
}

impl Array {
    fn around(size: [usize; 3], random: &mut fastrand::Rng) -> Self {
        let origin = size.map(|_| random.usize(..3));
        let shape = [0, 1, 2].map(|d| origin[d] + size[d] + random.usize(..3));
        let offset = random.usize(..40);
        let values =
            (0..offset + shape.iter().product::<usize>()).map(|_| random.u16(..)).collect();
        Self { offset, shape, origin, values }
    }

    fn window(&self) -> Window {
        Window::new(self.shape).at(self.origin)
    }

    fn index(&self, at: [usize; 3]) -> usize {
        let [x, y, z] = [0, 1, 2].map(|d| self.origin[d] + at[d]);
        self.offset + (z * self.shape[1] + y) * self.shape[0] + x
    }
}

#[test]
fn rectangles_move_as_on_the_host() {
    let queue = queue();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..150 {
        let size = [random.usize(..6), random.usize(1..5), random.usize(1..4)];
        let (from, to) = (Array::around(size, &mut random), Array::around(size, &mut random));
        let mut expected = to.values.clone();
        for index in 0..size.iter().product() {
            let at = [index % size[0], index / size[0] % size[1], index / size[0] / size[1]];
            expected[to.index(at)] = from.values[from.index(at)];
        }

        let source = Buffer::from_slice(&queue, &from.values).unwrap();
        let source = source.slice(from.offset..).unwrap();
        let mut host = to.values.clone();
        source.read_rect(&queue, from.window(), &mut host[to.offset..], to.window(), size).unwrap();
        assert_eq!(host, expected);

        for on_device in [false, true] {
            let mut target = Buffer::from_slice(&queue, &to.values).unwrap();
            let mut view = target.slice_mut(to.offset..).unwrap();
            if on_device {
                view.copy_rect_from(&queue, to.window(), &source, from.window(), size).unwrap();
            } else {
                view.write_rect(
                    &queue,
                    to.window(),
                    &from.values[from.offset..],
                    from.window(),
                    size,
                )
                .unwrap();
            }
            assert_eq!(target.to_vec(&queue).unwrap(), expected);
        }
    }
}

#[test]
fn rectangles_outside_their_arrays_are_refused() {
    let queue = queue();
    let buffer = Buffer::<u32>::zeroed(&queue, 12).unwrap();
    let read = |from, to, size: [usize; 2]| buffer.read_rect(&queue, from, &mut [0; 4], to, size);
    let (grid, small) = (Window::new([4, 3]), Window::new([2, 2]));
    assert_refused(read(grid.at([3, 0]), small, [2, 2]), &["source", "[2, 2, 1] at [3, 0, 0]"]);
    assert_refused(read(grid, small, [3, 1]), &["destination", "[2, 2, 1]"]);
    assert_refused(read(grid.at([usize::MAX, 0]), small, [2, 2]), &["does not fit"]);
    assert_refused(read(Window::new([4, 4]), small, [1, 1]), &["source", "12 elements"]);
    assert_refused(
        read(grid, Window::new([usize::MAX / 4, usize::MAX / 4]), [1, 1]),
        &["destination", "4 elements"],
    );
}

#[test]
fn a_rectangle_moves_within_its_buffer() {
    let queue = queue();
    let mut grid = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6u8]).unwrap();
    let rows = Window::new([3, 2]);
    grid.copy_rect_within(&queue, rows, rows.at([1, 0]), [2, 2]).unwrap();
    assert_refused(grid.copy_rect_within(&queue, rows, rows.at([2, 0]), [2, 2]), &["destination"]);
    assert_refused(grid.copy_rect_within(&queue, rows, rows, [usize::MAX, 2]), &["source"]);
    grid.copy_rect_within(&queue, rows, rows, [0, 2]).unwrap();
    assert_eq!(grid.to_vec(&queue).unwrap(), [1, 1, 2, 4, 4, 5]);
}
