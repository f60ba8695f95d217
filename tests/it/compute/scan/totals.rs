use safecl::{Buffer, Queue, range};

use crate::{
    compute::support::{
        Sample, assert_same, compose, compose_on_host, for_each_type, for_each_view, queues,
        queues_for, running, small_group_queues,
    },
    support::{is_simulator, queue},
};

/// Enough tiles for all levels of the look-back tree that short inputs do not reach.
#[test]
fn scans_of_thousands_of_tiles() {
    for queue in queues().into_iter().filter(|_| !is_simulator()) {
        let len = (1 << 23) + (1 << 18) + 12_345;
        let counts = range(0..len).map(|_| 1u32).scan(&queue, |a, b| a + b);
        let counts = counts.unwrap().to_vec(&queue).unwrap();
        assert!(counts.into_iter().eq(1..=len), "{:?}", queue.strategy());
    }
}

fn prefix_sum<T: Sample>() {
    for queue in queues_for::<T>() {
        for_each_view(&queue, T::summand, |view, host| {
            let found = view.iter().scan(&queue, |a, b| a + b).unwrap();
            assert_same(&queue, "scan", &found, &running(host.to_vec(), T::plus));
        });
    }
}
for_each_type!(prefix_sum, quick: i16 f32);

#[test]
fn a_scan_keeps_the_order_of_operands() {
    for queue in queues().into_iter().chain(small_group_queues()) {
        for_each_view(&queue, u32::summand, |view, host| {
            let found = view.iter().map(|x| (x | 1, x)).scan(&queue, compose).unwrap();
            let expected = running(host.iter().map(|&x| (x | 1, x)), compose_on_host);
            let (factors, terms): (Vec<_>, Vec<_>) = expected.into_iter().unzip();
            assert_same(&queue, "factors", &found.0, &factors);
            assert_same(&queue, "terms", &found.1, &terms);
        });
    }
}

#[test]
fn an_exclusive_scan_skips_what_a_filter_dropped() {
    for queue in queues().into_iter().chain(small_group_queues()) {
        for_each_view(&queue, u32::summand, |view, host| {
            let start = (3, host.len() as u32);
            let found = view.iter().filter(|x| (x & 6).eq(0)).map(|x| (x | 1, x));
            let (_, found) = found.exclusive_scan(&queue, start, compose).unwrap();
            let kept = host.iter().filter(|&x| x & 6 == 0).map(|&x| (x | 1, x));
            let mut expected = running([start].into_iter().chain(kept), compose_on_host);
            expected.pop();
            let terms: Vec<_> = expected.into_iter().map(|(_, term)| term).collect();
            assert_same(&queue, "terms", &found, &terms);
        });
    }
}

#[test]
fn scans_write_only_their_view() {
    for queue in queues() {
        for_each_view(&queue, i16::summand, |view, host| {
            let (len, offset) = (host.len(), host.len() % 3);
            let mut expected = vec![77; offset + 2 * len + 20];
            let mut buffer = Buffer::from_slice(&queue, &expected).unwrap();

            let mut target = buffer.slice_mut(offset..offset + len).unwrap();
            (view.iter().scan_into(&queue, &mut target, |a, b| a + b)).unwrap();
            expected[offset..][..len].copy_from_slice(&running(host.to_vec(), i16::plus));

            let mut target = buffer.slice_mut(len + 9..2 * len + 9).unwrap();
            (view.iter().exclusive_scan_into(&queue, &mut target, 5, |a, b| a + b)).unwrap();
            let exclusive = running([&[5], host].concat(), i16::plus);
            expected[len + 9..][..len].copy_from_slice(&exclusive[..len]);

            assert_same(&queue, "scans", &buffer, &expected);
        });
    }
}

#[test]
fn threads_can_share_a_queue_even_out_of_order() {
    let in_order = queue();
    let mut shared = vec![in_order.clone()];
    shared.extend(Queue::builder(in_order.context()).out_of_order(true).build().ok());
    for queue in &shared {
        let len = if is_simulator() { 300 } else { 150_000u32 };
        let work = |first: u32| {
            for round in 0..5 {
                let items = first + round..len;
                let sums = range(items.clone()).scan(queue, |a, b| a + b).unwrap();
                let expected = running(items, u32::plus).into_iter().fold(0, u32::plus);
                assert_eq!(sums.iter().sum(queue).unwrap(), expected);
            }
        };
        std::thread::scope(|scope| {
            for first in 0..4 {
                scope.spawn(move || work(first));
            }
        });
    }
}
