use safecl::{Buffer, range};

use crate::{
    compute::support::{assert_gives, every_strategy, running},
    support::queue,
};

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

/// The other tests take only the best strategy unless the run is exhaustive.
#[test]
fn each_strategy_runs_each_kind_of_kernel() {
    let len = if crate::support::is_simulator() { 2100 } else { 20_011u32 };
    let host = Vec::from_iter((0..len).map(|i| i * 7919 % len));
    for queue in &every_strategy() {
        let mut x = Buffer::from_slice(queue, &host).unwrap();
        assert_eq!(x.iter().sum(queue).unwrap(), host.iter().sum::<u32>());
        let totals = running(host.clone(), |a, b| a + b);
        assert_gives(queue, "scan", x.iter().scan(queue, |a, b| a + b), totals);
        let low = host.iter().copied().filter(|&x| x < 999);
        assert_gives(queue, "filter", x.iter().filter(|x| x.lt(999)).collect(queue), low);
        assert_gives(queue, "histogram", x.iter().histogram(queue, 50), [1; 50]);

        let mut sorted = Buffer::<u32>::zeroed(queue, host.len()).unwrap();
        sorted.scatter(queue, x.iter().zip(&x)).unwrap();
        x.sort(queue).unwrap();
        assert_gives(queue, "merge", x.iter().merge(queue, &sorted), (0..2 * len).map(|i| i / 2));
        x.reverse(queue).unwrap();
        assert_gives(queue, "reverse", Ok(x), (0..len).rev());
    }
}
