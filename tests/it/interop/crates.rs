//! The optional features.

#[cfg(feature = "image")]
#[test]
fn image_buffers_come_back_as_they_went() {
    use image::{ImageBuffer, Luma};
    use safecl::{Image2d, pixel::*};

    let queue = crate::support::queue();
    let picture = ImageBuffer::from_fn(5, 3, |x, y| image::Rgba([x as f32, y as f32, -1.5, 1.0]));
    let image = Image2d::<Rgba<f32>>::from_image(&queue, &picture).unwrap();
    assert_eq!((image.size(), image.to_vec(&queue).unwrap()[7]), ([5, 3], [2.0, 1.0, -1.5, 1.0]));
    assert_eq!(image.to_image(&queue).unwrap(), picture);

    let oversized = ImageBuffer::<Luma<u8>, _>::from_raw(2, 2, &[1, 2, 3, 4, 5][..]).unwrap();
    let grey = Image2d::<R<Unorm8>>::from_image(&queue, &oversized).unwrap();
    assert_eq!(grey.to_image(&queue).unwrap().into_raw(), [1, 2, 3, 4]);
    let empty = Image2d::<R<Unorm8>>::from_image(&queue, &ImageBuffer::new(0, 3));
    crate::support::assert_refused(empty, &["[0, 3]"]);
}

#[cfg(feature = "ndarray")]
#[test]
fn arrays_of_any_strides_arrive_in_row_major_order() {
    use ndarray::{Array, s};
    use safecl::{Buffer, Image2d, Image3d, pixel::Rgba};

    let queue = crate::support::queue();
    let volume = Array::from_shape_fn((2, 3, 4), |(z, y, x)| [x as u8, y as u8, z as u8, 0]);
    let part = volume.slice(s![..;-1, 1, ..;2]);
    let buffer = Buffer::from_array(&queue, &part).unwrap();
    assert_eq!(
        buffer.to_vec(&queue).unwrap(),
        [[0, 1, 1, 0], [2, 1, 1, 0], [0, 1, 0, 0], [2, 1, 0, 0]]
    );
    assert_eq!(buffer.to_array(&queue, (2, 2)).unwrap(), part);
    crate::support::assert_refused(buffer.to_array(&queue, (usize::MAX, 3)), &["4 elements"]);

    let layer = volume.slice(s![1, .., ..]);
    let image = Image2d::<Rgba<u8>>::from_array(&queue, &layer).unwrap();
    assert_eq!((image.size(), image.to_array(&queue).unwrap().view()), ([4, 3], layer));
    let image = Image3d::<Rgba<u8>>::from_array(&queue, &volume).unwrap();
    assert_eq!((image.size(), image.to_array(&queue).unwrap()), ([4, 3, 2], volume));
}

#[cfg(feature = "half")]
#[test]
fn halves_are_elements() {
    use half::f16;
    use safecl::{Buffer, Half3};

    let queue = crate::support::queue();
    let source = "kernel void triple(global half* x) {
        vstore_half(3.0f * vload_half(get_global_id(0), x), get_global_id(0), x);
    }";
    let triple = crate::support::kernel(&queue, source, "triple");
    let lanes = |values: [f32; 3]| Half3::new(values.map(f16::from_f32));
    let mut x = Buffer::filled(&queue, 2, lanes([0.5, -2.0, 7.0])).unwrap();
    let mut floats = Buffer::<f32>::zeroed(&queue, 8).unwrap();
    // SAFETY: each work-item touches its own lane, and the second launch is refused.
    unsafe {
        triple.launch(&queue, 8, (x.reinterpret_mut::<f16>().unwrap(),)).unwrap();
        crate::support::assert_refused(triple.launch(&queue, 8, (&mut floats,)), &["f16", "f32"]);
    }
    assert_eq!(x.to_vec(&queue).unwrap(), [lanes([1.5, -6.0, 21.0]); 2]);
}

#[cfg(feature = "serde")]
#[test]
fn device_info_levels_and_capabilities_pass_through_json() {
    use safecl::{Capabilities, DeviceInfo, LogLevel};
    use serde_json::{from_value, json, to_value};

    let device = crate::support::device();
    let summary = device.summary().unwrap();
    let stored = to_value(&summary).unwrap();
    assert_eq!(stored["name"], device.name());
    assert_eq!(from_value::<DeviceInfo>(stored).unwrap(), summary);

    assert_eq!(to_value(LogLevel::DebugTrace).unwrap(), "debug_trace");
    assert_eq!(from_value::<LogLevel>(json!("quiet")).unwrap(), LogLevel::Quiet);
    let wanted = Capabilities::FP64 | Capabilities::IMAGES;
    assert_eq!(to_value(wanted).unwrap(), "FP64 | IMAGES");
    assert_eq!(from_value::<Capabilities>(json!("IMAGES | FP64")).unwrap(), wanted);
    assert!(from_value::<Capabilities>(json!("FP65")).is_err());
}

#[cfg(feature = "ndarray")]
#[test]
fn a_huge_broadcast_is_refused_before_it_is_copied() {
    let one = ndarray::array![1u8];
    let huge = one.broadcast((1 << 22, 1 << 22)).unwrap();
    let refusal = safecl::Buffer::from_array(&crate::support::queue(), &huge);
    crate::support::assert_refused(refusal, &["out of memory"]);
}
