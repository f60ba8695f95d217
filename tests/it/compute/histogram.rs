use safecl::{Buffer, range};

use crate::{
    compute::support::{Placed, assert_gives, best, every_shape, for_each_len, in_runs},
    support::{assert_refused, is_simulator},
};

#[test]
fn histograms_count_the_items_in_range() {
    // Local memory holds the first two, and on no device the last.
    let sizes = [1, 300, if is_simulator() { 9000 } else { 1 << 20 }];
    for_each_len(every_shape(), |queue, rng, len| {
        let bins = sizes[len % 3];
        let x = in_runs(rng, len, |rng| rng.i32(-2..bins as i32 + 2));
        let xs = Placed::new(queue, rng, &x);
        let mut expected = vec![0; bins];
        for &x in x.iter().filter(|&&x| x % 7 != 3) {
            expected.get_mut(x as usize).into_iter().for_each(|count| *count += 1);
        }
        let found = xs.view().iter().filter(|x| (x % 7).ne(3)).histogram(queue, bins);
        assert_gives(queue, "histogram", found, expected);
    });
    assert!(range(0..9u8).histogram(&best()[0], 0).unwrap().is_empty());
}

#[test]
fn float_bins_include_their_start_and_not_their_end() {
    let queue = &best()[0];
    let x = [-1.0, -1.5, 0.0, 0.99, 3f32.next_down(), 3.0, f32::NAN, f32::INFINITY];
    let x = Buffer::from_slice(queue, &x).unwrap();
    assert_gives(queue, "histogram", x.iter().histogram_in(queue, -1.0..3.0, 4), [1, 2, 0, 1]);
    for range in [1.0..1.0, 2.0..1.0, 0.0..f32::NAN, f32::MIN..f32::MAX, 0.0..1e-44] {
        assert_refused(x.iter().histogram_in(queue, range, 4), &["4 bins", "width"]);
    }
}
