use safecl::{Queue, Strategy};

use super::sample::{Sample, is_supported};
use crate::support::{device, queue};

/// A queue for each strategy that the device supports, the best first.
pub fn queues() -> Vec<Queue> {
    let strategies = Strategy::supported(&device()).into_iter();
    let with = |strategy| {
        let queue = queue();
        queue.set_strategy(strategy).unwrap();
        queue
    };
    strategies.map(with).collect()
}

/// Queues that act as if the device's largest group were small or odd.
pub fn cramped_queues() -> Vec<Queue> {
    let mut cramped = Vec::new();
    for (strategy, limit) in [
        (Strategy::Portable, 1),
        (Strategy::Portable, 12),
        (Strategy::Portable, 64),
        (Strategy::Gpu, 40),
    ] {
        let queue = queue();
        if Strategy::supported(queue.device()).contains(&strategy) {
            queue.set_strategy(strategy).unwrap();
            queue.limit_group_size(limit).unwrap();
            cramped.push(queue);
        }
    }
    cramped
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
    queues().into_iter().chain(cramped_queues().into_iter().take(2)).collect()
}
