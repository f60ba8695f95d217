use safecl::{Buffer, Error, Queue};

use crate::support::{assert_refused, queue};

fn pooled_queue() -> Queue {
    let queue = queue();
    queue.context().set_pool_limit(1 << 20);
    queue
}

#[test]
fn reused_memory_never_shows_old_contents() {
    let first = pooled_queue();
    let second = Queue::new(first.context()).unwrap();
    for (round, queue) in
        [&first, &first, &second, &first, &second, &second].into_iter().cycle().take(30).enumerate()
    {
        let mut buffer = Buffer::<u8>::zeroed(queue, 100_000 + round).unwrap();
        assert!(buffer.to_vec(queue).unwrap().iter().all(|&byte| byte == 0));
        // Dropped with this still in flight.
        buffer.fill(queue, 0xff).unwrap();
    }
    let stats = first.context().pool_stats();
    assert!(stats.misses <= 5 && stats.hits + stats.misses == 30, "{stats:?}");
}

#[test]
fn at_most_an_eighth_is_wasted() {
    let queue = pooled_queue();
    let mut random = fastrand::Rng::with_seed(2);
    for bytes in (1..40).chain((0..200).map(|_| random.u64(1..1 << 20) >> random.u32(..6))) {
        let _buffer = Buffer::<u8>::zeroed(&queue, bytes as usize).unwrap();
        let used = queue.context().pool_stats().used_bytes;
        assert!((bytes..=bytes + bytes / 8).contains(&used), "{used} for {bytes}");
    }
}

#[test]
fn the_pool_is_bounded_and_can_be_emptied() {
    let queue = pooled_queue();
    let context = queue.context();
    let buffers: Vec<_> = (0..20).map(|_| Buffer::<u8>::zeroed(&queue, 1 << 17).unwrap()).collect();
    drop((buffers, Buffer::<u8>::zeroed(&queue, 2 << 20)));
    let stats = context.pool_stats();
    assert_eq!((stats.used_bytes, stats.held_bytes, stats.held_blocks), (0, 1 << 20, 8));

    context.trim();
    assert_eq!(context.pool_stats().held_bytes, 0);
    context.set_pool_limit(0);
    drop(Buffer::<u8>::zeroed(&queue, 1 << 17));
    assert_eq!(context.pool_stats().held_blocks, 0);
}

#[test]
fn memory_that_foreign_code_has_seen_is_not_reused() {
    let queue = pooled_queue();
    assert!(!Buffer::<u8>::zeroed(&queue, 1 << 17).unwrap().as_raw().is_null());
    assert_eq!(queue.context().pool_stats().held_blocks, 0);
}

#[test]
fn an_impossible_size_names_the_limits() {
    let queue = queue();
    let limit = queue.device().max_mem_alloc_size();
    let (total, limit_text) = (queue.device().global_mem_size().to_string(), limit.to_string());
    assert_refused(
        Buffer::<u8>::zeroed(&queue, limit as usize + 1),
        &[&(limit + 1).to_string(), &limit_text, &total],
    );
    assert_refused(
        Buffer::<u64>::zeroed(&queue, usize::MAX),
        &[&(usize::MAX as u128 * 8).to_string()],
    );
    assert_eq!(Buffer::filled(&queue, 1, 4u8).unwrap().to_vec(&queue).unwrap(), [4]);
}

#[test]
fn exhausting_the_device_leaves_the_context_usable() {
    let queue = queue();
    let total = queue.device().global_mem_size();
    if queue.device().kind() != safecl::DeviceKind::Gpu && total > 4 << 30 {
        return crate::support::skip("the device's memory is most of the host's");
    }
    let mut held = Vec::new();
    let error = loop {
        match Buffer::<u8>::zeroed(&queue, total as usize / 9) {
            Ok(buffer) => held.push(buffer),
            Err(error) => break error,
        }
    };
    assert!(matches!(error, Error::OutOfMemory(_)) && held.len() <= 9, "{error}");

    // This needs the memory that the pool then holds.
    held.truncate(held.len() - 2);
    let buffer = Buffer::filled(&queue, total as usize / 5, 3u8).unwrap();
    assert_eq!(buffer.slice(buffer.len() - 1..).unwrap().to_vec(&queue).unwrap(), [3]);
}
