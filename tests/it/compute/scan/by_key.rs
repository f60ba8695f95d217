use crate::compute::support::{
    Placed, assert_gives, best, compose, compose_on_host, for_each_len, in_runs, queues, running,
};

#[test]
fn dedup_and_run_lengths_follow_float_equality() {
    for_each_len(best(), |queue, rng, len| {
        let x = in_runs(rng, len, |rng| rng.choice([0.0, -0.0, 1.5, -2.0, f32::NAN]).unwrap());
        let xs = Placed::new(queue, rng, &x);
        let firsts = x.chunk_by(|a, b| a == b).map(|run| run[0]);
        assert_gives(queue, "dedup", xs.view().iter().dedup().collect(queue), firsts);

        let (items, lengths) = xs.view().iter().run_lengths(queue).unwrap();
        assert_gives(
            queue,
            "items",
            Ok(items),
            x.chunk_by(|a, b| a == b).map(|run| run[run.len() - 1]),
        );
        let expected = x.chunk_by(|a, b| a == b).map(|run| run.len() as u64);
        assert_gives(queue, "lengths", Ok(lengths), expected);
    });
}

#[test]
fn totals_by_key_keep_the_order_of_operands() {
    for_each_len(queues(), |queue, rng, len| {
        let keys = in_runs(rng, len, |rng| rng.u8(..3));
        let [a, b]: [Vec<_>; 2] = [1, 0].map(|odd| (0..len).map(|_| rng.u32(..) | odd).collect());
        let device = Placed::new(queue, rng, &keys);
        let [ax, bx] = [&a, &b].map(|values| Placed::new(queue, rng, values));
        let (device, maps) = (device.view().iter(), ax.view().iter().zip(bx.view()));

        let mut values = a.iter().copied().zip(b.iter().copied());
        let scan = |run: &[u8]| running(values.by_ref().take(run.len()), compose_on_host);
        let scans: Vec<_> = keys.chunk_by(u8::eq).map(scan).collect();

        let (found_keys, totals) = device.reduce_by_key(queue, maps, compose).unwrap();
        assert_gives(queue, "keys", Ok(found_keys), keys.chunk_by(u8::eq).map(|run| run[0]));
        assert_gives(queue, "totals", Ok(totals.1), scans.iter().map(|run| run.last().unwrap().1));

        let found = device.scan_by_key(queue, maps, compose).map(|totals| totals.1);
        assert_gives(queue, "scan", found, scans.iter().flatten().map(|total| total.1));

        let start = (rng.u32(..), rng.u32(..));
        let found =
            device.exclusive_scan_by_key(queue, maps, start, compose).map(|totals| totals.1);
        let expected = scans.iter().flat_map(|run| {
            let later = run[..run.len() - 1].iter().map(|&total| compose_on_host(start, total));
            [start].into_iter().chain(later).map(|total| total.1)
        });
        assert_gives(queue, "exclusive scan", found, expected);
    });
}
