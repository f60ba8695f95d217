use crate::compute::support::{Placed, for_each_len, queues};

#[test]
fn one_item_out_of_order_is_noticed_anywhere() {
    for_each_len(queues(), |queue, rng, len| {
        for flaw in [None, Some(-1.0), Some(f32::NAN)] {
            let mut x: Vec<_> = (0..len).map(|i| (i / 2) as f32).collect();
            if let Some(value) = flaw.filter(|_| len > 0) {
                let places = [len - 1, len / 2, rng.usize(..len)];
                x[rng.choice(places).unwrap()] = value;
            }
            let xs = Placed::new(queue, rng, &x);
            assert_eq!(xs.view().is_sorted(queue).unwrap(), x.is_sorted());
            let by_key = xs.view().iter().is_sorted_by_key(queue, |x| x.gt(9.0)).unwrap();
            assert_eq!(by_key, x.is_sorted_by_key(|&x| x > 9.0));
        }
    });
}
