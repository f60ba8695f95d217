use safecl::{Queue, Strategy};

use super::sample::{Sample, is_supported};
use crate::support::{device, queue, skip};

/// Whether to test every type, strategy and length, which `SAFECL_TEST_ALL=1` asks for. Each type and
/// strategy costs a build, so by default most tests take one of each, and fewer lengths.
pub fn is_exhaustive() -> bool {
    std::env::var_os("SAFECL_TEST_ALL").is_some_and(|value| value != "0")
}

/// Whether a slow test must be skipped, because the run is not exhaustive.
pub fn skips_slow_tests() -> bool {
    if !is_exhaustive() {
        skip("it is slow, and runs with SAFECL_TEST_ALL=1");
    }
    !is_exhaustive()
}

/// The best strategy, and in an exhaustive run the others too.
pub fn queues() -> Vec<Queue> {
    if is_exhaustive() { every_strategy() } else { best() }
}

/// A queue for each strategy that the device supports, the best first.
pub fn every_strategy() -> Vec<Queue> {
    let strategies = Strategy::supported(&device()).into_iter();
    let with = |strategy| {
        let queue = queue();
        queue.set_strategy(strategy).unwrap();
        queue
    };
    strategies.map(with).collect()
}

/// In an exhaustive run, queues that act as if the device's largest group were small or odd.
pub fn small_group_queues() -> Vec<Queue> {
    let mut small_group = Vec::new();
    for (strategy, limit) in [
        (Strategy::Portable, 1),
        (Strategy::Portable, 12),
        (Strategy::Portable, 64),
        (Strategy::Gpu, 40),
    ] {
        let queue = queue();
        if is_exhaustive() && Strategy::supported(queue.device()).contains(&strategy) {
            queue.set_strategy(strategy).unwrap();
            queue.limit_group_size(limit).unwrap();
            small_group.push(queue);
        }
    }
    small_group
}

/// The queues to test `T` on. Strategies differ by the size of a type only, so the device's best
/// one gets all types and the others one of each size.
pub fn queues_for<T: Sample>() -> Vec<Queue> {
    let mut queues = queues();
    if !["u8", "i16", "f32", "u64"].contains(&std::any::type_name::<T>()) {
        queues.truncate(1);
    }
    queues.retain(|_| is_supported::<T>());
    queues
}

/// One queue, with the device's best strategy.
pub fn best() -> Vec<Queue> {
    vec![crate::support::queue()]
}

/// Every strategy and some small groups, for the algorithms that have kernels of their own.
pub fn every_shape() -> Vec<Queue> {
    queues().into_iter().chain(small_group_queues().into_iter().take(2)).collect()
}
