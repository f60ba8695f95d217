use safecl::{Buffer, Error, Result, range};

use crate::support::{assert_refused, queue};

#[test]
fn lengths_and_indices_are_checked() {
    let queue = &queue();
    let mut x = Buffer::from_slice(queue, &[3, 1, 2]).unwrap();
    let mut y = Buffer::from_slice(queue, &[1, 2]).unwrap();
    assert_refused(x.iter().reduce_by_key(queue, &y, |a, b| a + b), &["reduce_by_key", "3 and 2"]);
    assert_refused(x.iter().scan_by_key(queue, &y, |a, b| a + b), &["scan_by_key", "3 and 2"]);
    assert_refused(x.swap_with(queue, &mut y), &["swap_with", "3 and 2"]);
    assert_refused(x.rotate_left(queue, 4), &["rotate_left", "4", "3 elements"]);
    assert_refused(x.rotate_right(queue, usize::MAX), &["rotate_right", "3 elements"]);
    assert_refused(x.select_nth_unstable(queue, 3), &["select_nth_unstable", "3 elements"]);
    assert_refused(x.iter().zip(&y).rev().dedup().count(queue), &["zip", "3 and 2"]);
    assert_refused(x.iter().histogram(queue, usize::MAX), &["out of memory"]);
    assert_eq!(x.to_vec(queue).unwrap(), [3, 1, 2]);
}

#[test]
fn endless_ranges_are_refused_at_once() {
    let (queue, endless) = (&queue(), range(0..u64::MAX));
    let mut x = Buffer::from_slice(queue, &[0u64]).unwrap();
    assert_refused(endless.chain(endless).is_sorted(queue), &["too many"]);
    assert_refused(endless.chain(range(0..10u64)).count(queue), &["too many"]);
    assert_refused(endless.merge(queue, endless), &["too many"]);
    assert_refused(endless.histogram(queue, 1), &["too many"]);
    assert_refused(endless.run_lengths(queue), &["too many"]);
    assert_refused(x.gather(queue, endless), &["too many"]);
    assert_refused(x.scatter(queue, endless.zip(endless)), &["too many"]);
}

#[test]
fn a_long_chain_with_a_refused_side_writes_nothing() {
    let (own, other) = (&queue(), &queue());
    let foreign = Buffer::from_slice(other, &[1u32]).unwrap();
    let mut x = Buffer::<u32>::zeroed(own, 70_000).unwrap();
    let refusal = range(1..70_000u32).chain(&foreign).collect_into(own, &mut x);
    assert!(matches!(refusal, Err(Error::WrongContext(_))));
    assert_eq!(x.to_vec(own).unwrap(), [0; 70_000]);
}

#[test]
fn a_buffer_of_another_context_is_refused() {
    let (own, other) = (&queue(), &queue());
    let mut x = Buffer::from_slice(own, &[1u32, 2, 3]).unwrap();
    let results: [Result<()>; 7] = [
        x.reverse(other),
        x.rotate_left(other, 0),
        x.scatter(other, range(0..0u32).zip(range(0..0u32))),
        x.gather(other, range(0..1u32)).map(drop),
        x.iter().merge(other, range(0..1u32)).map(drop),
        x.iter().histogram(other, 0).map(drop),
        x.partition_in_place(other, |x| x.gt(1)).map(drop),
    ];
    assert!(results.iter().all(|result| matches!(result, Err(Error::WrongContext(_)))));
}
