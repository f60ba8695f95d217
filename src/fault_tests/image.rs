//! Images and their formats.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use super::{
    Fake,
    support::{NVIDIA, device, fail_each_call_on_a_queue, has, queue, queue_posing_as, skip},
};
use crate::{
    Addressing, Buffer, Capabilities, Context, Coordinates, Dim2, Error, Filter, Image1d,
    Image1dArray, Image2d, Pixel, Sampler,
    error::Status,
    ffi::sys,
    pixel::{Rgba, Unorm16},
};

#[test]
fn every_failed_call_on_images_is_an_error_and_leaks_nothing() {
    let by_marker = ["clEnqueueMarkerWithWaitList", "clWaitForEvents"];
    fail_each_call_on_a_queue(&by_marker, |queue| {
        Sampler::new(queue.context(), Coordinates::Pixels, Addressing::Clamp, Filter::Linear)?;
        let mut image = Image2d::<Rgba<Unorm16>>::filled(queue, [2, 1], [1; 4])?;
        image.map_host(queue)?.rows_mut().for_each(|row| row[1] = [2; 4]);
        let mut row = Image1d::zeroed(queue, 2)?;
        row.copy_rect_from(queue, 0, &image, [0, 0], 2)?;
        assert_eq!(row.start_read(queue, vec![[0; 4]; 2])?.wait()?, [[1; 4], [2; 4]]);
        Ok(())
    });
}

#[test]
fn an_unknown_channel_order_is_listed_and_named_by_its_number() {
    let fake = Fake::start();
    let queue = queue(&fake);
    let image = Image2d::<Rgba<f32>>::zeroed(&queue, [1, 1]).unwrap();
    let formats = [[268_435_462, sys::CL_FLOAT], [sys::CL_RGBA, sys::CL_FLOAT]];
    fake.script(move |call| match call.name {
        "clGetSupportedImageFormats" => call.answer_list(&formats),
        _ if call.asks("clGetImageInfo", sys::CL_IMAGE_FORMAT) => {
            call.answer(bytemuck::bytes_of(&formats[0]))
        }
        _ => None,
    });
    queue.context().trim();
    let listed = queue.context().image_formats::<Dim2>().unwrap();
    assert_eq!((listed[0].order.code(), listed[1]), (268_435_462, Rgba::<f32>::FORMAT));

    // SAFETY: the image is alive, and is refused.
    let adopted = unsafe { Image2d::<Rgba<f32>>::from_raw(queue.context(), image.as_raw()) };
    assert!(adopted.unwrap_err().to_string().contains("unknown (268435462) / CL_FLOAT"));
    let unlisted = Image2d::<Rgba<u8>>::zeroed(&queue, [1, 1]).unwrap_err();
    assert!(unlisted.to_string().contains("needs the image format CL_RGBA / CL_UNSIGNED_INT8"));
}

#[test]
fn a_device_without_images_or_native_kernels_gets_no_such_call() {
    let fake = Fake::start();
    fake.script(|call| {
        assert!(!["Image", "Sampler", "Native"].iter().any(|word| call.name.contains(word)));
        if call.asks("clGetDeviceInfo", sys::CL_DEVICE_EXECUTION_CAPABILITIES) {
            return call.answer(&1u64.to_ne_bytes());
        }
        call.asks("clGetDeviceInfo", sys::CL_DEVICE_IMAGE_SUPPORT).then(|| call.answer(&[0; 4]))?
    });
    let queue = queue(&fake);
    for error in [
        Image2d::<Rgba<u8>>::zeroed(&queue, [1, 1]).err(),
        Sampler::new(queue.context(), Coordinates::Pixels, Addressing::None, Filter::Nearest).err(),
        queue.run_native((), |()| {}).err(),
    ] {
        assert!(matches!(error, Some(Error::Unsupported(_))), "{error:?}");
    }
}

#[test]
fn an_image_that_does_not_fit_empties_the_pool_and_tries_again() {
    let fake = Fake::start();
    let queue = queue(&fake);
    drop(Buffer::<u8>::zeroed(&queue, 1024).unwrap());
    let full = Arc::new(AtomicBool::new(true));
    fake.script(move |call| {
        (call.name == "clCreateImage" && full.swap(false, SeqCst))
            .then_some(Status::MEM_OBJECT_ALLOCATION_FAILURE.code())
    });
    let _image = Image2d::<Rgba<u8>>::zeroed(&queue, [2, 2]).unwrap();
    let stats = queue.context().pool_stats();
    assert_eq!((stats.held_bytes, stats.used_bytes), (0, 16));
}

#[test]
fn a_format_counts_only_if_every_device_has_it() {
    if !has(Capabilities::SUB_DEVICES | Capabilities::IMAGES) {
        return;
    }
    let fake = Fake::start();
    let whole = device(&fake).unwrap();
    fake.script(|call| {
        call.asks("clGetDeviceInfo", sys::CL_DEVICE_NAME).then(|| call.answer(b"another"))?
    });
    let part = whole.split_by_counts(&[1]).unwrap().remove(0);
    if !part.capabilities().contains(Capabilities::IMAGES) {
        return skip("sub-devices have no images");
    }
    let context = Context::with_devices(&[whole, part]).unwrap();
    let formats = [[sys::CL_RGBA, sys::CL_FLOAT], [sys::CL_RGBA, sys::CL_UNORM_INT16]];
    let contexts_made = std::sync::atomic::AtomicUsize::new(0);
    fake.script(move |call| {
        let made = contexts_made.fetch_add((call.name == "clCreateContext").into(), SeqCst);
        let listed = if made == 2 { &formats[..1] } else { &formats };
        (call.name == "clGetSupportedImageFormats").then(|| call.answer_list(listed))?
    });
    assert_eq!(context.image_formats::<Dim2>().unwrap(), [Rgba::<f32>::FORMAT]);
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
