use safecl::range;

use crate::support::queue;

#[test]
fn a_strategy_that_changes_during_a_call_does_not_affect_it() {
    let (queue, done) = (queue(), std::sync::atomic::AtomicBool::new(false));
    let strategies = safecl::Strategy::supported(queue.device());
    let calls = if crate::support::is_simulator() { 5 } else { 300 };
    let sums = std::thread::scope(|scope| {
        scope.spawn(|| {
            for &strategy in strategies.iter().cycle() {
                queue.set_strategy(strategy).unwrap();
                std::thread::yield_now();
                if done.load(std::sync::atomic::Ordering::Relaxed) {
                    break;
                }
            }
        });
        let sums = Vec::from_iter((0..calls).map(|n| range(n..n + 1000u64).sum(&queue)));
        done.store(true, std::sync::atomic::Ordering::Relaxed);
        sums
    });
    assert!(sums.into_iter().zip(0..).all(|(sum, n)| sum.unwrap() == 1000 * n + 499_500));
}
