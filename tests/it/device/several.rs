//! Contexts of several devices, and sub-devices.

use safecl::{
    Buffer, Capabilities, Context, Device, Image2d, Queue,
    device::{AffinityDomains, PartitionScheme},
    pixel::Rgba,
};

use crate::support::{
    SLOW_INCREMENT, assert_refused, assert_unsupported, device, in_new_process, kernel, queue_with,
    skip, slow_iterations,
};

/// Increments a buffer on each device of one context in turn.
fn pass_around(devices: &[Device]) {
    let context = Context::with_devices(devices).unwrap();
    let queues: Vec<_> = devices
        .iter()
        .map(|device| Queue::builder(&context).device(device).build().unwrap())
        .collect();
    let increment = kernel(&queues[0], SLOW_INCREMENT, "slow_increment");
    let mut x = Buffer::<u32>::zeroed(&queues[0], 64).unwrap();
    let image = Image2d::<Rgba<u8>>::filled(&queues[0], [2, 2], [3; 4]);
    if !devices[0].capabilities().contains(Capabilities::IMAGES) {
        assert_unsupported(image.as_ref().map_err(Clone::clone));
    }
    let empty = Buffer::<u32>::zeroed(&queues[0], 0).unwrap();
    for queue in queues.iter().cycle().take(4) {
        queue.migrate((&x, &empty, &x)).unwrap();
        // SAFETY: each work-item touches its own element.
        unsafe { increment.launch(queue, 64, (&mut x, slow_iterations())).unwrap() };
        if devices[0].capabilities().contains(Capabilities::IMAGES) {
            let image = image.as_ref().unwrap();
            queue.migrate((image,)).unwrap();
            assert_eq!(image.to_vec(queue).unwrap(), [[3; 4]; 4]);
        }
    }
    queues[0].migrate_to_host((&x,)).unwrap();
    assert_refused(queues[0].migrate((&x, 1u32)), &["item 1 is `u32`"]);
    assert_eq!(x.to_vec(&queues[0]).unwrap(), [4; 64]);
}

#[test]
fn memory_migrates_between_the_devices_of_a_context() {
    in_new_process(&[("POCL_DEVICES", "pthread pthread")], || {
        let devices = device().platform().devices().unwrap();
        assert!(devices.len() > 1 || device().platform().name() != "Portable Computing Language");
        pass_around(&devices);
    });
}

#[test]
fn sub_devices_compute_and_outlive_their_handles() {
    let Some(queue) =
        queue_with(Capabilities::SUB_DEVICES, |queue| queue.device().split_equally(1))
    else {
        return;
    };
    let (whole, units) = (queue.device(), queue.device().max_compute_units());
    let parts = whole.split_by_counts(&[1, units - 1]).unwrap();
    assert_eq!(parts.iter().map(Device::max_compute_units).collect::<Vec<_>>(), [1, units - 1]);
    assert_eq!(parts[1].partition_type().unwrap(), Some(PartitionScheme::ByCounts));
    assert_eq!((parts[0].parent(), whole.parent()), (Some(whole), None));
    // SAFETY: the sub-device is alive.
    let adopted = unsafe { Device::from_raw(parts[0].as_raw()) }.unwrap();
    drop(parts);
    assert_eq!(adopted.parent(), Some(whole));
    pass_around(&[adopted]);

    let halves = whole.split_equally(units / 2).unwrap();
    assert!(halves.len() >= 2);
    pass_around(&halves);
}

#[test]
fn impossible_splits_are_refused() {
    let Some(queue) =
        queue_with(Capabilities::SUB_DEVICES, |queue| queue.device().split_by_counts(&[1]))
    else {
        return;
    };
    let (whole, units) = (queue.device(), queue.device().max_compute_units());
    let total = format!("{units} in all");
    assert_refused(whole.split_equally(0), &["at least 1"]);
    assert_refused(whole.split_equally(units + 1), &[&total]);
    assert_refused(whole.split_by_counts(&[]), &["at least 1"]);
    assert_refused(whole.split_by_counts(&[u32::MAX, 2]), &[&total]);
    assert_refused(whole.split_by_affinity(AffinityDomains::all()), &["exactly one"]);
    match whole.split_by_affinity(AffinityDomains::NUMA) {
        Ok(nodes) => assert!(nodes.iter().all(|node| node.parent() == Some(whole))),
        refused => assert_unsupported(refused),
    }
}

#[test]
fn a_second_split_computes_or_is_refused() {
    let Some(queue) =
        queue_with(Capabilities::SUB_DEVICES, |queue| queue.device().split_equally(2))
    else {
        return;
    };
    let part = match queue.device().split_equally(2) {
        Ok(parts) => parts[0].clone(),
        // Intel refuses to make one part of a whole device.
        Err(error) => return skip(&format!("the first split is refused: {error}")),
    };
    match part.split_equally(1) {
        Ok(parts) => pass_around(&parts[1..]),
        refused => assert_unsupported(refused),
    }
}
