use safecl::{Buffer, Result, compute::Offsets, range};

use crate::support::queue;

#[track_caller]
fn assert_refused<T>(result: Result<T>, expected: &str) {
    let message = result.err().expect("it is refused").to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn bad_offsets_are_named() {
    let queue = queue();
    let new = |offsets: &[i64]| Offsets::new(&queue, &Buffer::from_slice(&queue, offsets).unwrap());
    assert_refused(new(&[]), "one more than there are segments, but got 0");
    assert_refused(new(&[1, 2]), "the first offset must be 0, but it is 1");
    assert_refused(new(&[-1]), "the first offset must be 0, but it is -1");
    assert_refused(new(&[0, 5, 4, 3]), "offset 2 is 4 and the one before is 5");
    assert_refused(new(&[0, -3, 4]), "offset 1 is -3 and the one before is 0");
    assert_refused(new(&[0, 1 << 32]), "offset 1 is 4294967296, and the limit is 4294967295");

    let (offsets, mut x) = (new(&[0, 2, 9]).unwrap(), Buffer::<i32>::zeroed(&queue, 8).unwrap());
    let message = "the last offset is 9, but there are 8 items";
    assert_refused(x.iter().segments(&offsets).sum(&queue), message);
    assert_refused(x.iter().segments(&offsets).scan(&queue, |a, b| a + b), message);
    assert_refused(x.iter().segments(&offsets).enumerate().items().count(&queue), message);
    assert_refused(x.segments_mut(&offsets).sort(&queue), message);
}

#[test]
fn lengths_must_fit_the_shape() {
    let queue = queue();
    let mut x = Buffer::<i32>::zeroed(&queue, 6).unwrap();
    let mut three = Buffer::<i32>::zeroed(&queue, 3).unwrap();
    assert_refused(x.iter().rows(4).sum(&queue), "6 items do not make whole rows of 4");
    assert_refused(x.iter().columns(0).max(&queue), "6 items do not make whole rows of 0");
    assert_refused(x.iter().columns(usize::MAX).max(&queue), "6 items do not make whole rows");
    assert_refused(x.iter().transpose(&queue, 5), "6 items do not make whole rows of 5");
    assert_refused(x.iter().zip(&three).rows(3).count(&queue), "`zip` needs equal lengths");
    assert_refused(range(0..u64::MAX).repeat(2).sum(&queue), "too many");

    let rows = x.grid([3, 2]).unwrap().rows();
    assert_refused(
        rows.broadcast(&three).collect(&queue),
        "`broadcast` needs equal lengths, but got 2 and 3",
    );
    assert_refused(
        rows.sum_into(&queue, &mut three),
        "`sum_into` needs equal lengths, but got 2 and 3",
    );
    let mut grid = x.grid_mut([3, 2]).unwrap();
    assert_refused(grid.rows_mut().sort_with_values(&queue, &mut three), "but got 6 and 3");
}
