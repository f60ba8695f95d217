use safecl::{
    Buffer, Error,
    compute::{Count, DeviceScalar, Fold, Max, Min, Sum},
};

use crate::{
    compute::support::{Sample, compose, compose_on_host, every_shape, for_each_view, queues},
    support::queue,
};

#[test]
fn several_reductions_share_a_pass() {
    for queue in queues() {
        for_each_view(&queue, i16::any, |view, host| {
            let odd = || host.iter().copied().filter(|x| x & 1 == 1);
            let expected = (odd().count(), odd().fold(0, i16::plus), odd().min(), odd().max());
            let odd = view.iter().filter(|x| (x & 1).eq(1));
            assert_eq!(odd.aggregate(&queue, (Count, Sum, Min, Max)).unwrap(), expected);
        });
    }
}

/// The fold is not commutative, so the whole tuple must keep the order.
#[test]
fn a_tuple_stays_on_the_device() {
    for queue in every_shape() {
        for_each_view(&queue, u32::any, |view, host| {
            let items = view.iter().map(|x| ((x | 1, x), x.cast::<u8>(), x));
            let reductions = (Fold::new((1u32, 0u32), compose), Min, Count);
            let ((scale, shift), least, count) =
                items.aggregate_on_device(&queue, reductions).unwrap();

            let composed = host.iter().map(|&x| (x | 1, x)).fold((1, 0), compose_on_host);
            assert_eq!((scale.get(&queue).unwrap(), shift.get(&queue).unwrap()), composed);
            let expected = host.iter().map(|&x| x as u8).min().unwrap_or(u8::MAX);
            assert_eq!(least.get(&queue).unwrap(), expected);
            assert_eq!(count.get(&queue).unwrap(), host.len() as u64);
        });
    }
}

#[test]
fn a_sum_on_the_device_has_the_hosts_bits_and_feeds_a_closure() {
    for queue in queues() {
        for_each_view(
            &queue,
            |rng| rng.f32(),
            |view, host| {
                let total = view.iter().aggregate_on_device(&queue, Sum).unwrap();
                let rests = view.iter().with_scalar(&total).map(|(x, total)| total - x);
                let found = rests.collect(&queue).unwrap().to_vec(&queue).unwrap();
                let total = view.iter().sum(&queue).unwrap();
                assert_eq!(found, Vec::from_iter(host.iter().map(|x| total - x)));
            },
        );
    }
}

#[test]
fn a_scalar_of_another_context_is_refused() {
    let (queue, other) = (queue(), queue());
    let scalar = DeviceScalar::new(&other, 1u32).unwrap();
    let x = Buffer::from_slice(&queue, &[1u32]).unwrap();
    let result = x.iter().with_scalar(&scalar).map(|(x, scalar)| x + scalar).sum(&queue);
    assert!(matches!(result, Err(Error::WrongContext(_))), "{result:?}");
}

#[cfg(feature = "kernels")]
#[test]
fn a_kernel_reads_a_scalar() {
    use safecl::compute::{Item, Out};

    #[safecl::kernel]
    fn subtract(_item: Item, x: Out<i32>, least: &[i32]) {
        x.set(x.get() - least[0]);
    }

    let queue = queue();
    let mut x = Buffer::from_slice(&queue, &[5, 3, 9]).unwrap();
    let least = x.iter().aggregate_on_device(&queue, Min).unwrap();
    subtract(&queue, 3, &mut x, &least).unwrap();
    assert_eq!(x.to_vec(&queue).unwrap(), [2, 0, 6]);
}
