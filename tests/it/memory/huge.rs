//! Offsets and sizes that do not fit in 32 bits.

use safecl::{Buffer, Capabilities, DeviceKind, Image2d, Queue, Svm, Window, pixel::Rgba};

use crate::support::{lacks, queue, skip};

/// Pixels or elements of 16 bytes, in 4 GiB and a row.
const SIZE: [usize; 2] = [1 << 14, (1 << 14) + 1];
const LEN: usize = SIZE[0] * SIZE[1];

fn roomy_queue() -> Option<Queue> {
    let queue = queue();
    let device = queue.device();
    if device.kind() == DeviceKind::Gpu
        && device.max_mem_alloc_size() > 16 * LEN as u64
        && device.global_mem_size() > 64 * LEN as u64
        && device.image2d_max_height().unwrap() >= SIZE[1]
    {
        return Some(queue);
    }
    skip("it needs a GPU with room for images of more than 4 GiB");
    None
}

#[test]
fn images_are_filled_and_copied_past_4_gib() {
    let Some(queue) = roomy_queue() else { return };
    let corner = SIZE.map(|extent| extent - 1);
    let mut image = Image2d::<Rgba<u32>>::filled(&queue, SIZE, [1; 4]).unwrap();
    image.fill_rect(&queue, corner, [1, 1], [2; 4]).unwrap();
    let mut buffer = image.to_buffer(&queue).unwrap();
    let end = |buffer: &Buffer<[u32; 4]>| buffer.slice(LEN - 2..).unwrap().to_vec(&queue).unwrap();
    assert_eq!(end(&buffer), [[1; 4], [2; 4]]);

    image.copy_rect_from_buffer(&queue, [0, 0], &buffer.slice(LEN - 1..).unwrap(), [1, 1]).unwrap();
    image
        .copy_rect_to_buffer(&queue, [0, 0], &mut buffer.slice_mut(LEN - 2..).unwrap(), [2, 1])
        .unwrap();
    assert_eq!(end(&buffer), [[2; 4], [1; 4]]);

    image.copy_from_buffer(&queue, &buffer).unwrap();
    let mut last = [[0; 4]];
    image.read_rect(&queue, corner, &mut last, Window::new(1), [1, 1]).unwrap();
    assert_eq!(last, [[1; 4]]);
}

#[test]
fn shared_memory_is_filled_past_4_gib() {
    let Some(queue) = roomy_queue().filter(|_| !lacks(Capabilities::SVM)) else { return };
    let mut shared = Svm::filled(&queue, 4 * LEN, 7u32).unwrap();
    let mapped = shared.map_host(&queue).unwrap();
    assert!(mapped.iter().rev().step_by(1021).all(|&element| element == 7));
}
