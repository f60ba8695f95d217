//! Arrays that every work-item may write.

use safecl::{
    Buffer, Capabilities, Element, Queue,
    compute::{AtomicInteger, AtomicNumber, Atomics, Group, Item, Out, Scalar},
};

use super::support::{buffer, translations};
use crate::{
    compute::support::is_exhaustive,
    support::{assert_refused, device, lacks, queue, skip},
};

fn has_wide_atomics() -> bool {
    let has = device().has_extension("cl_khr_int64_extended_atomics");
    if !has {
        skip("the device has no atomics of 64 bits");
    }
    has
}

#[safecl::device]
fn contend<T: AtomicInteger + Scalar>(cells: &Atomics<T>, own: T) {
    let one: T = 1u32.cast();
    cells[0].fetch_add(own);
    cells[1].fetch_sub(one);
    cells[2].fetch_min(own);
    cells[3].fetch_max(own);
    cells[4].fetch_and(own);
    cells[5].fetch_or(own);
    cells[6].fetch_xor(own);
    // Whatever the order, each value is given back once or stays, and one exchange succeeds.
    cells[8].fetch_add(cells[7].swap(own));
    if cells[9].compare_and_swap(50u32.cast(), one) != one {
        cells[10].fetch_add(one);
    }
}

#[safecl::kernel(group = 20)]
fn integers<T: AtomicInteger + Scalar + Element>(
    group: Group,
    copy: Out<T>,
    global: &Atomics<T>,
    values: &[T],
) {
    let local = group.atomics([11], 50u32.cast());
    contend(global, values[group.index()]);
    contend(local, values[group.index()]);
    group.barrier();
    if let Some(cell) = local.get(group.local_index()) {
        copy.set(cell.load());
    }
}

fn check_integers<T: AtomicInteger + Scalar + Element>(queue: &Queue, first: i64) {
    let values = Vec::from_iter((0..40).map(|i| first + 7 * i));
    let mut copy = Buffer::<T>::zeroed(queue, 40).unwrap();
    let mut global = Buffer::filled(queue, 11, 50u32.cast()).unwrap();
    let input = buffer(queue, values.iter().map(|value| value.cast::<T>()));
    integers::<T>(queue, 40, &mut copy, &mut global, &input).unwrap();
    let (copy, global) = (copy.to_vec(queue).unwrap(), global.to_vec(queue).unwrap());
    for (cells, values) in
        [(&global[..], &values[..]), (&copy, &values[..20]), (&copy[20..], &values[20..])]
    {
        let cells = Vec::from_iter(cells.iter().map(|cell| cell.cast::<i64>()));
        let fold = |step: fn(i64, i64) -> i64| values.iter().copied().fold(50, step);
        let (sum, left) = (fold(|a, b| a + b), 50 - values.len() as i64);
        assert_eq!(cells[..4], [sum, left, fold(i64::min), fold(i64::max)]);
        assert_eq!(cells[4..7], [fold(|a, b| a & b), fold(|a, b| a | b), fold(|a, b| a ^ b)]);
        assert_eq!([cells[7] + cells[8], cells[9], cells[10]], [sum + 50, 1, 51]);
    }
}

#[test]
fn integers_are_updated_atomically_in_buffers_and_in_groups() {
    translations().iter().for_each(|queue| check_integers::<i32>(queue, -100));
    let queue = queue();
    check_integers::<u32>(&queue, 3);
    if has_wide_atomics() {
        check_integers::<i64>(&queue, -1 << 40);
        if is_exhaustive() {
            check_integers::<u64>(&queue, 1 << 40);
        }
    }
}

#[safecl::kernel(group = 16)]
fn floats<T: AtomicNumber + Scalar + Element>(group: Group, totals: &Atomics<T, 2>) {
    let local = group.atomics([1], T::default());
    local[0].fetch_add(0.5f64.cast());
    group.barrier();
    if group.local_index() == 0 {
        totals[[0, 0]].fetch_add(local[0].swap(T::default()));
    }
    totals[[totals.shape()[0] - 1, 1]].fetch_add(0.25f64.cast());
}

#[test]
fn floats_are_summed_atomically() {
    fn check<T: AtomicNumber + Scalar + Element>(queue: &Queue) {
        let mut totals = Buffer::<T>::zeroed(queue, 4).unwrap();
        assert_refused(floats::<T>(queue, 64, &mut totals), &["a grid with 2 axes"]);
        floats::<T>(queue, 64, &mut totals.grid_mut([2, 2]).unwrap()).unwrap();
        let totals = totals.to_vec(queue).unwrap().into_iter().map(Scalar::cast::<f64>);
        assert_eq!(Vec::from_iter(totals), [32.0, 0.0, 0.0, 16.0]);
    }
    check::<f32>(&queue());
    if !lacks(Capabilities::FP64) && has_wide_atomics() {
        check::<f64>(&queue());
    }
}

#[safecl::kernel]
fn relaxed(item: Item, bytes: &Atomics<u8>, winner: &Atomics<u32>) {
    if !bytes.is_empty() {
        let own = &bytes[bytes.len() - 1 - item.index()];
        own.store(own.load() + item.index() as u8);
    }
    winner[0].store(0x0101_0101 * (item.index() as u32 + 1));
}

#[test]
fn a_race_leaves_one_of_the_stored_values() {
    for queue in translations() {
        let (mut bytes, mut winner) = (buffer(&queue, [1; 100]), buffer(&queue, [0]));
        relaxed(&queue, 100, &mut bytes, &mut winner).unwrap();
        assert_eq!(bytes.to_vec(&queue).unwrap(), Vec::from_iter((1..=100).rev()));
        let winner = winner.to_vec(&queue).unwrap()[0];
        assert!(winner % 0x0101_0101 == 0 && (1..=100).contains(&(winner & 255)), "{winner:x}");
    }
}

#[safecl::kernel(group = 8)]
fn rotate(group: Group, old: Out<u32>, cells: &Atomics<u32>) {
    let next = cells[group.origin()[0] + (group.local_index() + 1) % 8].load();
    let own = old.get();
    old.set(0);
    group.barrier();
    cells[group.index()].store(next);
    group.barrier();
    old.set(old.get() + own + next);
}

/// PoCL 7 would rather load a value again than keep it across a barrier.
#[test]
fn a_value_loaded_before_a_barrier_stays_as_it_was() {
    for queue in translations() {
        let (mut old, mut cells) = (buffer(&queue, [100; 16]), buffer(&queue, 0..16));
        rotate(&queue, 16, &mut old, &mut cells).unwrap();
        let next = (0..16).map(|i| i / 8 * 8 + (i + 1) % 8);
        assert_eq!(cells.to_vec(&queue).unwrap(), Vec::from_iter(next.clone()));
        assert_eq!(old.to_vec(&queue).unwrap(), Vec::from_iter(next.map(|next| next + 100)));
    }
}
