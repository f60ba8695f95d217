use crate::compute::support::{Placed, best, for_each_len};

#[test]
fn comparisons_agree_with_slices() {
    for_each_len(best(), |queue, rng, len| {
        let x: Vec<_> = (0..len).map(|_| f32::from(rng.i8(..))).collect();
        for change in [None, Some(0.5), Some(f32::NAN)] {
            let mut y = x.clone();
            y.resize(rng.choice([len, len, len / 2, len + 1]).unwrap(), 1.0);
            if let Some(value) = change.filter(|_| !y.is_empty()) {
                let at = rng.usize(..y.len());
                y[at] = value;
            }
            let (xs, ys) = (Placed::new(queue, rng, &x), Placed::new(queue, rng, &y));
            let (xs, ys) = (xs.view(), ys.view());
            assert_eq!(xs.iter().eq(queue, ys).unwrap(), x == y);
            assert_eq!(xs.iter().partial_cmp(queue, ys).unwrap(), x.partial_cmp(&y));
            let mismatch = (0..len.max(y.len())).find(|&i| x.get(i) != y.get(i));
            assert_eq!(xs.iter().mismatch(queue, ys).unwrap(), mismatch);
            assert_eq!(xs.starts_with(queue, &ys).unwrap(), x.starts_with(&y));
            assert_eq!(xs.ends_with(queue, &ys).unwrap(), x.ends_with(&y));
            assert!(xs.ends_with(queue, &xs.slice(len / 3..).unwrap()).unwrap());
            assert_eq!(ys.contains(queue, 0.5).unwrap(), y.contains(&0.5));
            let last = xs.iter().rposition(queue, |x| x.gt(100.0)).unwrap();
            assert_eq!(last, x.iter().rposition(|&x| x > 100.0));
        }
    });
}

#[test]
fn integers_have_an_order() {
    let queue = &best()[0];
    for (a, b) in [(0..5, 0..5), (0..5, 0..6), (1..2, 0..9), (-1..9, 0..1), (0..0, 0..0)] {
        let found = safecl::range(a.clone()).cmp(queue, safecl::range(b.clone())).unwrap();
        assert_eq!(found, a.cmp(b));
    }
}
