use crate::{
    compute::support::{Placed, Sorted, best, for_each_len, is_exhaustive},
    support::is_simulator,
};

fn nth<T: Sorted>() {
    let mut check = |queue: &safecl::Queue, rng: &mut fastrand::Rng, len| {
        let sorted = T::sorted(rng, len);
        let mut x = sorted.clone();
        rng.shuffle(&mut x);
        let mut xs = Placed::new(queue, rng, &x);
        let n = rng.usize(..len.max(1));
        for n in if is_simulator() { vec![n] } else { vec![0, n, len.saturating_sub(1), len] } {
            let found = xs.view().iter().nth_smallest(queue, n).unwrap();
            assert_eq!(found.is_some(), n < len);
            assert!(found.is_none_or(|found| found.order(&sorted[n]).is_eq()), "{n} of {len}");
        }
        if len > 0 {
            let nth = xs.view_mut().select_nth_unstable(queue, n).unwrap();
            let mut x = xs.view().to_vec(queue).unwrap();
            assert!(nth.same(sorted[n]) && nth.same(x[n]));
            x[..n].sort_by(T::order);
            x[n + 1..].sort_by(T::order);
            assert!(x.iter().zip(&sorted).all(|(a, &b)| a.same(b)));
        }
    };
    if is_simulator() {
        return check(&best()[0], &mut fastrand::Rng::with_seed(1), 4200);
    }
    for_each_len(best(), &mut check);
}

#[test]
fn nth_of_floats() {
    nth::<f32>();
}

#[test]
fn nth_of_integers() {
    nth::<i16>();
    if is_exhaustive() {
        nth::<u8>();
        nth::<u64>();
    }
}
