//! Mapping, pinned memory and non-blocking transfers.

use std::sync::Arc;

use safecl::{Buffer, Double16, Error, Pinned, Queue};

use crate::support::{assert_refused, queue};

#[test]
fn a_mapping_reads_and_writes() {
    let queue = queue();
    let mut buffer = Buffer::from_slice(&queue, &[1u16, 2, 3, 4]).unwrap();
    let mut middle = buffer.slice_mut(1..3).unwrap();
    let mut mapped = middle.map_host(&queue).unwrap();
    assert_eq!(*mapped, [2, 3]);
    mapped.reverse();
    mapped.unmap().unwrap();
    assert_eq!(buffer.to_vec(&queue).unwrap(), [1, 3, 2, 4]);
    assert!(Buffer::<u64>::zeroed(&queue, 0).unwrap().map_host(&queue).unwrap().is_empty());
}

#[test]
fn host_memory_is_aligned_for_its_elements() {
    let queue = queue();
    let value = Double16::splat(1.0);
    for len in 1..20 {
        let mut buffer = Buffer::<Double16>::zeroed(&queue, len).unwrap();
        let mut mapped = buffer.map_host(&queue).unwrap();
        assert!(mapped.as_ptr().is_aligned());
        mapped.fill(value);
        drop(mapped);
        let pinned = buffer
            .start_read(&queue, Pinned::zeroed(&queue, len).unwrap())
            .unwrap()
            .wait()
            .unwrap();
        assert!(pinned.as_ptr().is_aligned());
        assert_eq!(*pinned, vec![value; len]);
    }
}

#[test]
fn a_forgotten_mapping_ends_at_the_next_use() {
    let queue = queue();
    let mut buffer = Buffer::<u32>::zeroed(&queue, 2).unwrap();
    let short_lived = Queue::new(queue.context()).unwrap();
    let mut mapped = buffer.map_host(&short_lived).unwrap();
    mapped[1] = 5;
    std::mem::forget(mapped);
    drop(short_lived);
    assert_eq!(buffer.to_buffer(&queue).unwrap().to_vec(&queue).unwrap(), [0, 5]);
}

#[test]
fn pinned_memory_outlives_its_queue_and_serves_any_context() {
    let mut pinned = Pinned::from_slice(&queue(), &[1i64, 2, 3]).unwrap();
    let queue = queue();
    Buffer::from_slice(&queue, &pinned[1..]).unwrap().read(&queue, &mut pinned[..2]).unwrap();
    assert_eq!(*pinned, [2, 3, 3]);
    assert!(Pinned::<u8>::zeroed(&queue, 0).unwrap().is_empty());
    assert_refused(Pinned::<u64>::zeroed(&queue, usize::MAX), &["out of memory"]);
}

#[test]
fn transfers_hand_their_memory_back_and_keep_their_order() {
    let queue = queue();
    for len in [0, 3, 300_000, 2_500_001] {
        let mut buffer = Buffer::<u32>::zeroed(&queue, len).unwrap();
        let ones: Arc<[u32]> = vec![1; len].into();
        let first_write = buffer.start_write(&queue, ones.clone()).unwrap();
        let first_read = buffer.start_read(&queue, vec![0; len].into_boxed_slice()).unwrap();
        let second_write = buffer.start_write(&queue, vec![2; len]).unwrap();
        let second_read = buffer.start_read(&queue, vec![0; len]).unwrap();
        drop(buffer);

        assert!(second_read.wait().unwrap() == second_write.wait().unwrap());
        assert!(*first_read.wait().unwrap() == *ones);
        assert!(first_write.is_complete().unwrap());
        assert!(Arc::ptr_eq(&first_write.wait().unwrap(), &ones));
    }
}

#[test]
fn a_refusal_hands_its_value_back_and_passes_its_cause_on() {
    let queue = queue();
    let buffer = Buffer::filled(&queue, 2, 7).unwrap();
    assert_eq!(buffer.start_read(&queue, vec![5u8]).unwrap_err().value, [5]);
    let read = |host: Vec<u8>| buffer.start_read(&queue, host)?.wait();
    assert!(matches!(read(vec![5]), Err(Error::Memory(_))));
}

#[test]
fn a_dropped_or_forgotten_write_still_happens() {
    let queue = queue();
    let mut buffer = Buffer::<u32>::zeroed(&queue, 100_000).unwrap();
    drop(buffer.start_write(&queue, vec![1; 100_000]).unwrap());
    std::mem::forget(buffer.slice_mut(..1).unwrap().start_write(&queue, vec![2]).unwrap());
    let values = buffer.to_vec(&queue).unwrap();
    assert_eq!(values.iter().sum::<u32>(), 100_001);
}
