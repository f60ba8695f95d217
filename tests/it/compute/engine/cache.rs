use std::{sync::Barrier, thread};

use safecl::{Buffer, Queue, range};

use crate::support::{in_new_process, queue};

/// How many generated programs `body` builds, in a process of its own.
fn builds(body: impl FnOnce()) -> usize {
    let printed = in_new_process(&[("SAFECL_LOG", "debug")], body).unwrap();
    printed.stderr.matches("compiling a generated").count()
}

#[test]
fn a_chain_is_built_once_for_all_values_lengths_offsets_and_queues() {
    let count = builds(|| {
        let first = queue();
        let queues = [Queue::new(first.context()).unwrap(), first];
        let ones = Buffer::filled(&queues[0], 3000, 1u32).unwrap();
        for (queue, factor) in queues.iter().cycle().zip(1..7) {
            let view = ones.slice(factor as usize..500 * factor as usize).unwrap();
            assert_eq!(view.iter().map(|x| x * factor).sum(queue).unwrap(), 499 * factor * factor);
        }
    });
    assert_eq!(count, 1);
}

#[test]
fn threads_that_first_use_a_chain_together_build_it_once() {
    let count = builds(|| {
        let (shared, start) = (queue(), Barrier::new(32));
        let work = || {
            let own = Queue::new(shared.context()).unwrap();
            start.wait();
            assert_eq!(range(0..5u32).sum(&own).unwrap(), 10);
        };
        thread::scope(|scope| (0..32).for_each(|_| drop(scope.spawn(work))));
    });
    assert_eq!(count, 1);
}

#[test]
fn trim_empties_the_cache_even_while_its_kernels_are_queued() {
    let count = builds(|| {
        let queue = queue();
        let mut x = Buffer::<u32>::zeroed(&queue, 1000).unwrap();
        for _ in 0..2 {
            (0..3).for_each(|_| x.map_in_place(&queue, |x| x + 1).unwrap());
            queue.context().trim();
        }
        assert_eq!(x.to_vec(&queue).unwrap(), [6; 1000]);
    });
    assert_eq!(count, 2);
}

#[test]
fn divisors_and_exponents_that_change_cost_two_more_builds_at_most() {
    let count = builds(|| {
        let queue = queue();
        // One value after another starts to change.
        for call in 0..12u32 {
            let [a, b, c, n] = [2, 4, 6, 8].map(|start| 1 + call.saturating_sub(start));
            let found = range(0..50u32).map(|x| x % a + x / b + x % c + x.pow(n) / 7).sum(&queue);
            let expected = (0..50u32).map(|x| x % a + x / b + x % c + x.pow(n) / 7).sum();
            assert_eq!(found.ok(), Some(expected));
        }
    });
    assert_eq!(count, 3);
}

#[test]
fn literal_divisors_stay_literals_beside_a_captured_value() {
    let printed = in_new_process(&[("SAFECL_LOG", "trace")], || {
        let queue = queue();
        for k in 0..3 {
            let found = range(20..21u32).map(|x| x % 10 + x / 7 + k).sum(&queue);
            assert_eq!(found.unwrap(), 2 + k);
        }
    });
    let log = printed.unwrap().stderr;
    assert_eq!(log.matches("compiling a generated").count(), 1);
    assert!(log.contains("(uint)10UL") && !log.contains("= remainder_uint("), "{log}");
}
