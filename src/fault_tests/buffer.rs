//! Transfers, fills and the memory pool.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use super::{
    Fake,
    support::{NVIDIA, fail_each_call, queue, queue_posing_as, skip},
};
use crate::{Buffer, Context, Error, Image1dArray, Pinned, Queue, Window, ffi::sys, pixel::Rgba};

#[test]
fn running_out_of_memory_empties_the_pool_and_tries_again() {
    let fake = Fake::start();
    let queue = queue(&fake);
    queue.context().set_pool_limit(1 << 20);
    drop(Buffer::<u8>::zeroed(&queue, 1 << 17).unwrap());
    let refusals = Arc::new(AtomicUsize::new(1));
    let left = refusals.clone();
    fake.script(move |call| {
        let refuse = call.name == "clCreateBuffer"
            && left.fetch_update(SeqCst, SeqCst, |n| n.checked_sub(1)).is_ok();
        refuse.then_some(sys::CL_MEM_OBJECT_ALLOCATION_FAILURE)
    });

    let kept = Buffer::filled(&queue, 100_000, 1u8).unwrap();
    assert_eq!(queue.context().pool_stats().held_bytes, 0);

    refusals.store(2, SeqCst);
    let error = Buffer::<u8>::zeroed(&queue, 777_777).unwrap_err();
    assert!(
        matches!(error, Error::OutOfMemory(_)) && error.to_string().contains("777777 bytes"),
        "{error}"
    );
    assert_eq!(queue.context().pool_stats().used_bytes, 100_000);
    assert_eq!(kept.to_vec(&queue).unwrap(), [1; 100_000]);
}

#[test]
fn every_failed_call_in_transfers_is_an_error_and_leaks_nothing() {
    // Clean-up in a drop has nobody to tell, and a flush or a poll is made again by the wait.
    let optional = ["clEnqueueUnmapMemObject", "clFlush", "clGetEventInfo"];
    fail_each_call(&optional, |device| {
        let context = Context::new(device)?;
        let first = Queue::new(&context)?;
        let mut buffer = Buffer::from_slice(&first, &[1u32, 2, 3, 4])?;
        let second = Queue::new(&context)?;
        buffer.map_host(&second)?[0] = 5;
        let host = buffer.start_read(&first, Pinned::zeroed(&first, 4)?)?.wait()?;
        buffer.copy_within(&second, 2.., 1)?;
        buffer.write_rect(
            &first,
            Window::new([2, 2]).at([1, 1]),
            &host,
            Window::new([2, 2]),
            [1, 1],
        )?;
        second.wait_for(&first.marker()?)?;
        assert_eq!(pollster::block_on(buffer.start_read(&second, vec![0; 4])?)?, [5, 3, 4, 5]);
        Ok(())
    });
}

#[test]
fn a_reused_block_does_not_keep_a_dropped_queue() {
    let fake = Fake::start();
    let first = queue(&fake);
    let objects_with_one_buffer = || {
        let _buffer = Buffer::<u8>::zeroed(&first, 64).unwrap();
        first.finish().unwrap();
        fake.live_objects()
    };
    let before = objects_with_one_buffer();
    let second = Queue::new(first.context()).unwrap();
    // Until the marker that a second queue brings has ended, the pool counts the block as busy.
    first.finish().unwrap();
    drop((Buffer::<u8>::zeroed(&second, 64).unwrap(), second));
    assert_eq!(objects_with_one_buffer(), before);
}

#[test]
fn fills_are_right_on_a_driver_whose_own_are_slow() {
    fn check<T: crate::Element + PartialEq>(queue: &Queue, bytes: usize, value: T) {
        let len = bytes / size_of::<T>();
        let mut buffer = Buffer::<T>::zeroed(queue, len).unwrap();
        buffer.slice_mut(1..len - 2).unwrap().fill(queue, value).unwrap();
        let mut expected = vec![value; len];
        [expected[0], expected[len - 2], expected[len - 1]] = [T::zeroed(); 3];
        let found = buffer.to_vec(queue).unwrap();
        assert!(bytemuck::cast_slice::<T, u8>(&found) == bytemuck::cast_slice(&expected));
    }

    let fake = Fake::start();
    let Some(queue) = queue_posing_as(&fake, NVIDIA) else { return };
    for bytes in [3_000_000, 17_000_003] {
        check(&queue, bytes, 0x0102u16);
        check(&queue, bytes, 1.5f64);
        check(&queue, bytes, [1u8, 2, 3]);
        check(&queue, bytes, [1u32, 2, 3, 4, 5, 6, 7]);
        check(&queue, bytes, [1u16, 2, 3, 4, 5, 6, 7, 8, 9]);
        check(&queue, bytes, [1u64, 2, 3, 4]);
    }
    drop(queue);
    assert_eq!(fake.live_objects(), 0);
}

#[test]
fn far_rectangles_move_in_pieces() {
    const FAR: usize = 1 << 31;
    let fake = Fake::start();
    let Some(queue) = queue_posing_as(&fake, NVIDIA) else { return };
    if queue.device().max_mem_alloc_size() < 3 << 30 {
        return skip("the device's buffers are too small");
    }
    // SAFETY: nothing is read that has not been written.
    let mut buffer = unsafe { Buffer::<u8>::uninit(&queue, FAR + (200 << 20)).unwrap() };
    let mut far = buffer.slice_mut(FAR + 1..).unwrap();
    let (size, packed) = ([2, 3, 2], Window::new([2, 3, 2]));
    let values: [u8; 12] = std::array::from_fn(|index| index as u8);
    for shape in [[5, 4, 3], [25 << 20, 3, 2]] {
        let window = Window::new(shape).at([1, 0, 0]);
        far.write_rect(&queue, window, &values, packed, size).unwrap();
        let last = (shape[1] + 2) * shape[0] + 2;
        assert_eq!(far.slice(last - 1..=last).unwrap().to_vec(&queue).unwrap(), [10, 11]);

        let (mut host, mut near) = ([0; 12], Buffer::zeroed(&queue, 12).unwrap());
        far.read_rect(&queue, window, &mut host, packed, size).unwrap();
        near.copy_rect_from(&queue, packed, &far, window, size).unwrap();
        assert_eq!((host, near.to_vec(&queue).unwrap()), (values, values.to_vec()));
    }
}

#[test]
fn fills_return_events_on_a_driver_that_needs_them() {
    let fake = Fake::start();
    let Some(queue) = queue_posing_as(&fake, b"Apple") else { return };
    // Such a fill reports success, and does not write the pattern.
    fake.script(|call| {
        let no_event = call.args.last() == Some(&0);
        (call.name.starts_with("clEnqueueFill") && no_event).then_some(sys::CL_SUCCESS)
    });
    let mut buffer = Buffer::filled(&queue, 100_000, 7u32).unwrap();
    buffer.slice_mut(1..).unwrap().fill(&queue, 9).unwrap();
    assert_eq!(
        buffer.slice(..2).unwrap().start_read(&queue, vec![0; 2]).unwrap().wait().unwrap(),
        [7, 9]
    );
    drop(buffer);
    let reused = Buffer::<u32>::zeroed(&queue, 100_000).unwrap();
    assert!(reused.start_read(&queue, vec![1; 100_000]).unwrap().wait().unwrap() == [0; 100_000]);
    let image = Image1dArray::<Rgba<u8>>::filled(&queue, [1, 1], [5; 4]).unwrap();
    assert_eq!(image.to_vec(&queue).unwrap(), [[5; 4]]);
}
