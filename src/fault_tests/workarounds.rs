//! The workarounds for one driver, run on another that the fake passes off as it.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::{Fake, device, queue, skip};
use crate::{Buffer, Image1dArray, Queue, Window, ffi::sys, pixel::Rgba};

const NVIDIA: &[u8] = b"NVIDIA CUDA";

fn queue_posing_as(fake: &Fake, platform: &'static [u8]) -> Option<Queue> {
    if device(fake).unwrap().quirks().simulator {
        skip("the simulator aborts unless it is known for what it is");
        return None;
    }
    fake.script(move |call| {
        call.asks("clGetPlatformInfo", sys::CL_PLATFORM_NAME).then(|| call.answer(platform))?
    });
    Some(queue(fake))
}

/// rusticl can end a marker just before it marks the earlier commands complete.
#[test]
fn an_event_that_lags_behind_its_queue_is_complete_after_finish() {
    let fake = Fake::start();
    let Some(queue) = queue_posing_as(&fake, b"rusticl") else { return };
    let event = queue.marker().unwrap();
    let (lagging, awaited) = (event.as_raw().addr(), AtomicBool::new(false));
    fake.script(move |call| {
        // SAFETY: a wait has a list of at least one event.
        if call.name == "clWaitForEvents" && unsafe { *(call.args[1] as *const usize) } == lagging {
            awaited.store(true, SeqCst);
        }
        let asked = call.asks("clGetEventInfo", sys::CL_EVENT_COMMAND_EXECUTION_STATUS);
        (asked && call.args[0] == lagging && !awaited.load(SeqCst))
            .then(|| call.answer(&sys::CL_RUNNING.to_ne_bytes()))?
    });
    assert!(!event.is_complete().unwrap());
    queue.finish().unwrap();
    assert!(event.is_complete().unwrap());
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
fn layers_that_nvidia_refuses_to_copy_pass_through_the_host() {
    let fake = Fake::start();
    let Some(queue) = queue_posing_as(&fake, NVIDIA) else { return };
    fake.script(|call| {
        matches!(call.name, "clEnqueueCopyBufferToImage" | "clEnqueueCopyImageToBuffer")
            .then_some(sys::CL_INVALID_VALUE)
    });
    let mut layers = Image1dArray::<Rgba<u8>>::zeroed(&queue, [2, 3]).unwrap();
    let pixels = Buffer::from_slice(&queue, &[[1; 4], [2; 4]]).unwrap();
    layers.copy_rect_from_buffer(&queue, [1, 1], &pixels, [1, 2]).unwrap();
    let copied = layers.to_buffer(&queue).unwrap().to_vec(&queue).unwrap();
    assert_eq!(copied, [0, 0, 0, 1, 0, 2].map(|value| [value; 4]));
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
