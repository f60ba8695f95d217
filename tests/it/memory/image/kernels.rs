use safecl::{
    Addressing, Buffer, Coordinates, Dim2, Filter, Image, Image1d, Image1dBuffer, Image2d, In,
    InOut, Pixel, Sampler,
    memory::image::{Dim1, Dim1Array, Dim2Array, Dim3, ImageKind},
    pixel::{Rgba, Srgba, Unorm8},
};

use crate::support::{
    assert_refused, assert_unsupported, handed_back, kernel, queue, second_queue, skip,
};

const INVERT: &str = "
kernel void invert(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, 1.0f - read_imagef(in, sampler, at));
}";

type Picture = Image2d<Rgba<Unorm8>>;

fn nearest(queue: &safecl::Queue) -> Sampler {
    Sampler::new(queue.context(), Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)
        .unwrap()
}

#[test]
fn typed_launches_read_and_write_images_across_queues() {
    let queue = queue();
    let other = second_queue(&queue);
    let invert = kernel(&queue, INVERT, "invert");
    let invert = invert.typed::<(InOut<Picture>, In<Picture>, In<Sampler>)>().unwrap();
    let pixels: Vec<_> = (0..64u8).map(|i| [i, 2 * i, 3 * i, 255]).collect();
    let mut a = Picture::from_slice(&queue, [16, 4], &pixels).unwrap();
    let mut b = Picture::zeroed(&queue, [16, 4]).unwrap();
    for queue in [&queue, &other, &queue] {
        // SAFETY: each work-item writes its own pixel.
        unsafe { invert.launch(queue, a.size(), (&mut b, &a, &nearest(queue))).unwrap() };
        std::mem::swap(&mut a, &mut b);
    }
    let inverted: Vec<_> = pixels.iter().map(|pixel| pixel.map(|channel| 255 - channel)).collect();
    assert_eq!(a.to_vec(&other).unwrap(), inverted);
}

fn kernels_see_the_last_pixel<K: ImageKind>(opencl_type: &str, size: K::Size, last: &str) {
    let queue = queue();
    if !queue.context().image_formats::<K>().unwrap().contains(&Rgba::<u32>::FORMAT) {
        skip(&format!("the device has no {opencl_type}"));
        return assert_unsupported(Image::<Rgba<u32>, K>::zeroed(&queue, size));
    }
    let source = format!(
        "kernel void last(global uint* out, read_only {opencl_type} in) {{ *out = read_imageui(in, {last}).y; }}"
    );
    let pixels: Vec<_> = (0..24).map(|i| [0, i, 0, 0]).collect();
    let image = Image::<Rgba<u32>, K>::from_slice(&queue, size, &pixels).unwrap();
    let mut out = Buffer::<u32>::zeroed(&queue, 1).unwrap();
    // SAFETY: the one work-item reads a pixel of the image, and writes the one element.
    unsafe { kernel(&queue, &source, "last").launch(&queue, 1, (&mut out, &image)).unwrap() };
    assert_eq!(out.to_vec(&queue).unwrap(), [23], "{opencl_type}");
}

#[test]
fn each_kind_is_passed_for_its_own_type() {
    kernels_see_the_last_pixel::<Dim1>("image1d_t", 24, "23");
    kernels_see_the_last_pixel::<Dim1Array>("image1d_array_t", [8, 3], "(int2)(7, 2)");
    kernels_see_the_last_pixel::<Dim2>("image2d_t", [8, 3], "(int2)(7, 2)");
    kernels_see_the_last_pixel::<Dim2Array>("image2d_array_t", [4, 3, 2], "(int4)(3, 2, 1, 0)");
    kernels_see_the_last_pixel::<Dim3>("image3d_t", [4, 3, 2], "(int4)(3, 2, 1, 0)");
}

#[test]
fn a_buffer_becomes_an_image_without_a_copy() {
    let queue = queue();
    let source =
        "kernel void swap(write_only image1d_buffer_t out, read_only image1d_buffer_t in) {
        int x = get_global_id(0);
        write_imageui(out, x, read_imageui(in, x).wzyx);
    }";
    let wrap = |len| {
        Image1dBuffer::<Rgba<u16>>::new(Buffer::zeroed(&queue, len).unwrap())
            .map_err(safecl::Error::from)
    };
    let (mut out, mut input) = (wrap(100).unwrap(), wrap(100).unwrap());
    input.buffer_mut().fill(&queue, [1, 2, 3, 4]).unwrap();
    let swap = kernel(&queue, source, "swap");
    // SAFETY: each work-item writes its own pixel.
    unsafe { swap.launch(&second_queue(&queue), 100, (&mut out, &input)).unwrap() };
    assert_eq!(out.into_buffer().to_vec(&queue).unwrap(), [[4, 3, 2, 1]; 100]);
    let empty = Image1dBuffer::<Rgba<u16>>::new(Buffer::zeroed(&queue, 0).unwrap());
    assert!(handed_back::<_, Buffer<[u16; 4]>>(empty, &["at least one pixel"]).is_empty());
}

#[test]
fn samplers_filter_and_address_as_asked() {
    let queue = queue();
    let source =
        "kernel void sample(global float* out, read_only image2d_t in, sampler_t s, float x) {
        *out = read_imagef(in, s, (float2)(x, 0.5f)).x;
    }";
    let sample = kernel(&queue, source, "sample");
    let image =
        Image2d::<Rgba<f32>>::from_slice(&queue, [4, 1], &[[1.0; 4], [2.0; 4], [4.0; 4], [8.0; 4]])
            .unwrap();
    let mut out = Buffer::<f32>::zeroed(&queue, 1).unwrap();
    for (coordinates, addressing, filter, x, expected) in [
        (Coordinates::Pixels, Addressing::None, Filter::Nearest, 2.5f32, 4.0),
        (Coordinates::Pixels, Addressing::ClampToEdge, Filter::Linear, 2.0, 3.0),
        (Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest, 9.0, 8.0),
        (Coordinates::Pixels, Addressing::Clamp, Filter::Nearest, 9.0, 0.0),
        (Coordinates::Normalized, Addressing::Repeat, Filter::Nearest, 1.375, 2.0),
        (Coordinates::Normalized, Addressing::MirroredRepeat, Filter::Nearest, 1.375, 4.0),
    ] {
        let sampler = Sampler::new(queue.context(), coordinates, addressing, filter).unwrap();
        // SAFETY: the one work-item samples as its sampler allows, and writes the one element.
        unsafe { sample.launch(&queue, 1, (&mut out, &image, &sampler, x)).unwrap() };
        assert_eq!(out.to_vec(&queue).unwrap(), [expected], "{sampler:?}");
    }
    let repeat =
        Sampler::new(queue.context(), Coordinates::Pixels, Addressing::Repeat, Filter::Nearest);
    assert_refused(repeat, &["Repeat", "Normalized"]);
}

#[test]
fn wrong_kinds_and_access_never_reach_the_driver() {
    let queue = queue();
    let (invert, sampler) = (kernel(&queue, INVERT, "invert"), nearest(&queue));
    let [mut out, input] = [0; 2].map(|_| Picture::zeroed(&queue, [1, 1]).unwrap());
    let row = Image1d::<Rgba<Unorm8>>::zeroed(&queue, 1).unwrap();
    let buffer = Buffer::<f32>::zeroed(&queue, 4).unwrap();
    let elsewhere = crate::support::queue();
    let stranger = Picture::zeroed(&elsewhere, [1, 1]).unwrap();
    let pointer = kernel(&queue, "kernel void pointer(global float* x) {}", "pointer");
    macro_rules! refused {
        ($kernel:ident, $args:expr, $parts:expr) => {
            // SAFETY: the launch is refused.
            assert_refused(unsafe { $kernel.launch(&queue, [1, 1], $args) }, &$parts)
        };
    }
    refused!(
        invert,
        (&mut out, &buffer, &sampler),
        ["`invert`, argument 1", "image2d_t", "Buffer<f32>"]
    );
    refused!(invert, (&mut out, &row, &sampler), ["argument 1", "image2d_t", "&Image1d"]);
    refused!(invert, (&mut out, 0u64, &sampler), ["argument 1", "u64"]);
    refused!(invert, (&mut out, &sampler, &sampler), ["argument 1", "&Sampler"]);
    refused!(invert, (&out, &input, &sampler), ["argument 0", "write_only", "&Image2d"]);
    refused!(invert, (&mut out, &input, 0u64), ["argument 2", "sampler_t", "u64"]);
    refused!(invert, (&mut out, &input, &input), ["argument 2", "sampler_t"]);
    refused!(invert, (&mut out, &stranger, &sampler), ["argument 1", "another context"]);
    refused!(invert, (&mut out, &input, &nearest(&elsewhere)), ["argument 2", "another context"]);
    refused!(pointer, (&input,), ["argument 0", "&Image2d"]);
    assert_refused(invert.typed::<(In<Picture>, In<Picture>, In<Sampler>)>(), &["argument 0"]);

    // SAFETY: the one work-item writes the one pixel.
    unsafe { invert.launch(&queue, [1, 1], (&mut out, &input, &sampler)).unwrap() };
    assert_eq!(out.to_vec(&queue).unwrap(), [[255; 4]]);
}

#[test]
fn a_format_that_is_listed_for_reading_only_can_be_read_and_not_written() {
    let queue = queue();
    if !queue.context().image_formats::<Dim2>().unwrap().contains(&Srgba::FORMAT) {
        assert!(!queue.device().platform().name().starts_with("Intel"));
        return skip("the device has no sRGB images");
    }
    let mut image = Image2d::<Srgba>::from_slice(&queue, [1, 1], &[[0, 188, 255, 255]]).unwrap();
    let mut out = Picture::zeroed(&queue, [1, 1]).unwrap();
    let (invert, sampler) = (kernel(&queue, INVERT, "invert"), nearest(&queue));
    // SAFETY: the one work-item writes the one pixel.
    let written = unsafe {
        invert.launch(&queue, [1, 1], (&mut out, &image, &sampler)).unwrap();
        invert.launch(&queue, [1, 1], (&mut image, &out, &sampler))
    };
    assert_eq!(out.to_vec(&queue).unwrap(), [[255, 127, 0, 0]]);
    if !queue.device().extensions().iter().any(|name| name == "cl_khr_srgb_image_writes") {
        assert_refused(written, &["argument 0", "format"]);
    }
}

#[test]
fn a_buffer_image_goes_with_a_view_at_any_offset() {
    let queue = crate::support::queue();
    let source = "kernel void set(write_only image1d_buffer_t image, global int* x) { write_imagei(image, 0, (int4)(*x)); }";
    let x = Buffer::from_slice(&queue, &[1, 2]).unwrap();
    let mut image = Image1dBuffer::<Rgba<i32>>::new(Buffer::zeroed(&queue, 1).unwrap()).unwrap();
    let args = (&mut image, x.slice(1..).unwrap());
    // SAFETY: the one work-item reads the one element and writes the one pixel.
    unsafe { kernel(&queue, source, "set").launch(&queue, 1, args).unwrap() };
    assert_eq!(image.buffer().to_vec(&queue).unwrap(), [[2; 4]]);
}

#[test]
fn a_lone_buffer_image_runs_or_is_unsupported() {
    let queue = crate::support::queue();
    let source = "kernel void set(write_only image1d_buffer_t image) { write_imagei(image, 0, (int4)(11)); }";
    let pixels = Buffer::zeroed(&queue, 1).unwrap();
    let mut image = safecl::Image1dBuffer::<safecl::pixel::Rgba<i32>>::new(pixels).unwrap();
    // SAFETY: the one work-item writes the one pixel.
    match unsafe { kernel(&queue, source, "set").launch(&queue, 1, (&mut image,)) } {
        Ok(()) => assert_eq!(image.buffer().to_vec(&queue).unwrap(), [[11; 4]]),
        refused => crate::support::assert_refused(refused, &["Image1dBuffer", "PoCL 7"]),
    }
}

#[test]
fn a_buffer_is_a_picture_with_a_pitch() {
    type Rows = safecl::Image2dBuffer<Rgba<Unorm8>>;
    let queue = queue();
    if !queue.device().has_extension("cl_khr_image2d_from_buffer") {
        skip("the device makes no 2D image of a buffer");
        return assert_unsupported(Rows::pitch_for(queue.context(), 3));
    }
    let pitch = Rows::pitch_for(queue.context(), 3).unwrap();
    let pixels = Vec::from_iter((0..2 * pitch).map(|i| [(i / pitch * 10 + i % pitch) as u8; 4]));
    let buffer = Buffer::from_slice(&queue, &pixels).unwrap();
    let buffer = handed_back(Rows::new(buffer, [3, 3], pitch), &["needs more than"]);
    let buffer = handed_back(Rows::new(buffer, [pitch + 1, 2], pitch), &["does not fit"]);
    let (input, mut out) =
        (Rows::new(buffer, [3, 2], pitch).unwrap(), Picture::zeroed(&queue, [3, 2]).unwrap());
    let invert = kernel(&queue, INVERT, "invert");
    // SAFETY: each work-item writes its own pixel.
    unsafe { invert.launch(&queue, [3, 2], (&mut out, &input, &nearest(&queue))).unwrap() };
    assert_eq!(out.to_vec(&queue).unwrap(), [0, 1, 2, 10, 11, 12].map(|value| [255 - value; 4]));
}

#[test]
fn a_depth_image_is_its_own_type() {
    type Depth = safecl::pixel::Depth<f32>;
    let queue = queue();
    let has_format = queue.context().image_formats::<Dim2>().unwrap().contains(&Depth::FORMAT);
    if !has_format || !queue.device().has_extension("cl_khr_depth_images") {
        return skip("the device has no depth images");
    }
    let source = "#pragma OPENCL EXTENSION cl_khr_depth_images : enable
        kernel void k(global float* out, read_only image2d_depth_t in) { *out = read_imagef(in, (int2)(1, 0)); }";
    let (read, mut out) = (kernel(&queue, source, "k"), Buffer::<f32>::zeroed(&queue, 1).unwrap());
    let depth = Image2d::<Depth>::from_slice(&queue, [2, 1], &[0.25, 0.5]).unwrap();
    let colour = Picture::zeroed(&queue, [2, 1]).unwrap();
    // SAFETY: the one work-item reads a pixel that exists.
    unsafe {
        assert_refused(read.launch(&queue, 1, (&mut out, &colour)), &["argument 1"]);
        read.launch(&queue, 1, (&mut out, &depth)).unwrap();
    }
    assert_eq!(out.to_vec(&queue).unwrap(), [0.5]);
}

#[test]
fn a_rectangle_is_mapped_and_moved_within_its_image() {
    let queue = queue();
    let pixels = [1, 2, 3, 4, 5, 6].map(|value| [value; 4]);
    let mut image = Picture::from_slice(&queue, [3, 2], &pixels).unwrap();
    image.copy_rect_within(&queue, [0, 0], [1, 0], [2, 2]).unwrap();
    for row in image.map_rect(&queue, [1, 1], [2, 1]).unwrap().rows_mut() {
        row.reverse();
    }
    assert_eq!(image.map_rect(&queue, [1, 1], [0, 1]).unwrap().rows().len(), 0);
    assert_refused(image.map_rect(&queue, [2, 0], [2, 1]), &["does not fit"]);
    assert_eq!(image.to_vec(&queue).unwrap(), [1, 1, 2, 4, 5, 4].map(|value| [value; 4]));
}
