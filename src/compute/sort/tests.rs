use super::radix::{Direction, sort_with_offsets};
use crate::{Buffer, Context, Device, Queue, Strategy, memory::Sink};

/// The public methods use 64-bit offsets only from 2^30 elements on.
#[test]
fn wide_offsets_sort_as_narrow_ones_do() {
    let device = Device::best().unwrap();
    let queue = Queue::new(&Context::new(&device).unwrap()).unwrap();
    let len = if device.is_simulator() { 5_000 } else { 100_003 };
    let mut rng = fastrand::Rng::with_seed(1);
    let mut pairs: Vec<(u16, [u32; 3])> = (0..len).map(|i| (rng.u16(..), [i, !i, 7])).collect();
    let (keys, values): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    pairs.sort_by_key(|pair| pair.0);

    for strategy in Strategy::supported(&device) {
        queue.set_strategy(strategy).unwrap();
        let mut keys = Buffer::from_slice(&queue, &keys).unwrap();
        let mut values = Buffer::from_slice(&queue, &values).unwrap();
        let (k, v) = (keys.as_view_mut(), Some(values.as_view_mut()));
        sort_with_offsets::<u64, _, _>(&queue, k, v, Direction::Ascending).unwrap();
        let found = keys.to_vec(&queue).unwrap().into_iter().zip(values.to_vec(&queue).unwrap());
        assert!(found.eq(pairs.iter().copied()), "{strategy:?}");
    }
}
