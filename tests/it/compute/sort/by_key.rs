use std::cmp::Reverse;

use safecl::Buffer;

use super::support::{assert_bits, in_view, long, random_keys};
use crate::{compute::support::queues, support::queue};

#[test]
fn distinct_values_by_their_high_half() {
    for queue in queues() {
        let highs = random_keys::<u32>(long(&queue));
        let join = |(high, i): (u32, u32)| u64::from(high % 999) << 32 | u64::from(!i);
        let mut values: Vec<u64> = highs.into_iter().zip(0..).map(join).collect();
        let found = in_view(&queue, &values, |mut view| {
            view.sort_by_key(&queue, |x| (x >> 32u32).cast::<u32>()).unwrap();
        });
        values.sort_by_key(|x| x >> 32);
        assert_bits(&queue, &found, &values, "values");
    }
}

#[test]
fn descending_keeps_equal_keys_in_order() {
    let queue = queue();
    let mut values = random_keys::<i32>(long(&queue));
    let mut buffer = Buffer::from_slice(&queue, &values).unwrap();
    for divisor in [7, -300] {
        buffer.sort_by_key_descending(&queue, |x| x % divisor).unwrap();
        values.sort_by_key(|x| Reverse(x % divisor));
        assert_bits(&queue, &buffer.to_vec(&queue).unwrap(), &values, "values");
    }
}

#[test]
fn float_keys_are_in_total_order() {
    let queue = queue();
    let mut values = random_keys::<f32>(900);
    let found = in_view(&queue, &values, |mut view| view.sort_by_key(&queue, |x| x).unwrap());
    values.sort_by(f32::total_cmp);
    assert_bits(&queue, &found, &values, "values");
}

#[test]
fn bools_and_tuples() {
    let queue = queue();
    let mut values = random_keys::<i32>(900);
    let mut buffer = Buffer::from_slice(&queue, &values).unwrap();
    buffer.sort_by_key(&queue, |x| x.lt(0)).unwrap();
    values.sort_by_key(|&x| x < 0);
    assert_bits(&queue, &buffer.to_vec(&queue).unwrap(), &values, "by a bool");

    buffer.sort_by_key_descending(&queue, |x| (x % 3, (x.gt(0), x % 5))).unwrap();
    values.sort_by_key(|&x| Reverse((x % 3, (x > 0, x % 5))));
    assert_bits(&queue, &buffer.to_vec(&queue).unwrap(), &values, "by a tuple");

    buffer.sort_by_key(&queue, |_| 1).unwrap();
    assert_bits(&queue, &buffer.to_vec(&queue).unwrap(), &values, "by a constant");
}
