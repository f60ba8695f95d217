use safecl::Buffer;

use crate::support::{assert_refused, queue};

#[test]
fn unequal_lengths_are_refused_and_nothing_moves() {
    let queue = queue();
    let mut keys = Buffer::from_slice(&queue, &[3u32, 1, 2]).unwrap();
    let mut values = Buffer::from_slice(&queue, &[7u8, 8]).unwrap();
    assert_refused(keys.sort_with_values(&queue, &mut values), &["sort_with_values", "3", "2"]);
    assert_eq!(keys.to_vec(&queue).unwrap(), [3, 1, 2]);
    assert_eq!(values.to_vec(&queue).unwrap(), [7, 8]);
}

#[test]
fn buffers_of_another_context_are_refused_and_nothing_moves() {
    let (queue, other) = (queue(), queue());
    for len in [0, 1, 3] {
        let unsorted = &[3u32, 1, 2][..len];
        let mut keys = Buffer::from_slice(&queue, unsorted).unwrap();
        let mut narrow = Buffer::<u32>::zeroed(&other, len).unwrap();
        let mut wide = Buffer::<[u32; 3]>::zeroed(&other, len).unwrap();
        assert_refused(keys.sort(&other), &["context"]);
        assert_refused(keys.sort_with_values(&queue, &mut narrow), &["context"]);
        assert_refused(keys.sort_with_values(&queue, &mut wide), &["context"]);
        assert_eq!(keys.to_vec(&queue).unwrap(), unsorted);
    }
}
