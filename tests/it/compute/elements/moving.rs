use safecl::{Buffer, Random};

use super::support::{Data, assert_holds, packed, particle};
use crate::{
    compute::support::{best, for_each_len, queues},
    support::queue,
};

#[test]
fn structs_are_sorted_by_their_fields_stably() {
    for_each_len(best(), |queue, rng, len| {
        Data::new(queue, rng, len, particle).change(
            queue,
            |view| view.sort_by_key(queue, |p| p.labels.map(|label| label.kind)),
            |host| host.sort_by_key(|p| p.labels.map(|label| label.kind)),
        );
    });
}

#[test]
fn structs_are_reversed_and_rotated() {
    fn check<T: safecl::compute::Traceable + PartialEq + std::fmt::Debug>(
        draw: fn(&mut fastrand::Rng) -> T,
    ) {
        for_each_len(queues(), |queue, rng, len| {
            let (len, count) = (len.min(9000), rng.usize(..=len.min(9000)));
            let mut data = Data::new(queue, rng, len, draw);
            data.change(queue, |view| view.reverse(queue), <[T]>::reverse);
            data.change(
                queue,
                |view| view.rotate_left(queue, count),
                |host| host.rotate_left(count),
            );
        });
    }
    check(|rng| [(); 3].map(|()| rng.u8(..)));
    // A tile of these is too large for a GPU's local memory.
    check(|rng| [(); 36].map(|()| rng.u32(..)));
}

#[test]
fn structs_are_gathered_and_scattered() {
    for_each_len(queues(), |queue, rng, len| {
        let mut target = Data::new(queue, rng, len.min(5000) + 1, packed);
        let places = target.host().len() as u32;
        let indices = Data::new(queue, rng, len, |rng| rng.u32(..places));
        let values = Data::new(queue, rng, len, packed);
        let pairs = indices.host().iter().zip(values.host());
        target.change(
            queue,
            |view| view.scatter(queue, indices.view().iter().zip(values.view())),
            |host| pairs.for_each(|(&index, &value)| host[index as usize] = value),
        );
        let gathered = target.view().gather(queue, indices.view()).unwrap();
        assert_holds(queue, &gathered, indices.host().iter().map(|&i| target.host()[i as usize]));
    });
}

#[test]
fn arrays_are_partitioned_thinned_and_shuffled() {
    let queue = queue();
    let host = [[1u16, 0, 0], [2, 0, 5], [2, 0, 5], [2, 1, 5], [3, 9, 9], [4, 0, 0]];
    let mut x = Buffer::from_slice(&queue, &host).unwrap();
    x.dedup(&queue).unwrap();
    assert_holds(&queue, &x, [0, 1, 3, 4, 5].map(|i| host[i]));
    assert_eq!(x.partition_in_place(&queue, |[a, ..]| (a % 2).eq(0)).unwrap(), 3);
    assert_holds(&queue, &x, [1, 3, 5, 0, 4].map(|i| host[i]));
    x.retain(&queue, |[.., c]| c.gt(0)).unwrap();
    assert_holds(&queue, &x, [1, 3, 4].map(|i| host[i]));

    let order = Random::new(3).permutation(host.len()).unwrap().collect(&queue).unwrap();
    let mut x = Buffer::from_slice(&queue, &host).unwrap();
    x.shuffle(&queue, &mut Random::new(3)).unwrap();
    assert_holds(&queue, &x, order.to_vec(&queue).unwrap().into_iter().map(|i| host[i as usize]));
}
