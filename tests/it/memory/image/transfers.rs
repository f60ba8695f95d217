use bytemuck::{Pod, cast_slice};
use safecl::{
    Buffer, Dim2, Error, Image, Image1d, Image2d, Image2dArray, Image3d, Pixel, Queue, Window,
    memory::image::{Dim1, Dim1Array, Dim2Array, Dim3, ImageKind},
    pixel::*,
};

use crate::support::{assert_refused, assert_unsupported, handed_back, queue, second_queue, skip};

type Grey = R<u8>;

/// Random bytes, of which no four make a NaN, an infinity or a subnormal number.
fn noise<T: Pod>(random: &mut fastrand::Rng, len: usize) -> Vec<T> {
    let mut byte = || if random.bool() { random.u8(1..0x7c) } else { random.u8(0x81..0xfc) };
    let bytes: Vec<u8> = (0..len * size_of::<T>()).map(|_| byte()).collect();
    bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

/// The indices of a rectangle's pixels in an array of this shape.
fn indices(shape: [usize; 3], origin: [usize; 3], size: [usize; 3]) -> Vec<usize> {
    let at = |i: usize| [i % size[0], i / size[0] % size[1], i / size[0] / size[1]];
    let index = |[x, y, z]: [usize; 3]| {
        ((origin[2] + z) * shape[1] + origin[1] + y) * shape[0] + origin[0] + x
    };
    (0..size.iter().product()).map(at).map(index).collect()
}

/// Applies random operations to an image and to a vector, which must stay alike.
fn follows_its_model<P: Pixel, K: ImageKind>(
    queue: &Queue,
    shape: [usize; 3],
    narrow: fn([usize; 3]) -> K::Size,
) {
    if !queue.context().image_formats::<K>().unwrap().contains(&P::FORMAT) {
        return assert_unsupported(Image::<P, K>::zeroed(queue, narrow(shape)));
    }
    let random = &mut fastrand::Rng::with_seed(7);
    let len = shape.iter().product();
    let (mut model, others) = (noise::<P::Value>(random, len), noise(random, len));
    let mut image = Image::<P, K>::from_slice(queue, narrow(shape), &model).unwrap();
    let other = Image::<P, K>::from_slice(queue, narrow(shape), &others).unwrap();
    assert_eq!((image.size(), image.pixel_count()), (narrow(shape), len));
    let bytes = |pixels: &[P::Value]| cast_slice::<_, u8>(pixels).to_vec();

    for step in 0..40 {
        let size = shape.map(|extent| random.usize(usize::from(step < 32)..=extent));
        let size = std::array::from_fn(|d| if shape[d] == 1 { 1 } else { size[d] });
        let [here, there] =
            [0; 2].map(|_| std::array::from_fn(|d| random.usize(..=shape[d] - size[d])));
        let (targets, sources) = (indices(shape, here, size), indices(shape, there, size));
        let pick =
            |pixels: &[P::Value], at: &[usize]| at.iter().map(|&i| pixels[i]).collect::<Vec<_>>();
        let (origin, extent, window) = (narrow(here), narrow(size), Window::new(shape).at(there));
        let mut written = pick(&others, &sources);
        match step % 8 {
            0 => image.write_rect(queue, origin, &others, window, extent).unwrap(),
            1 => image.copy_rect_from(queue, origin, &other, narrow(there), extent).unwrap(),
            2 => {
                let buffer = Buffer::from_slice(queue, &[&others[..3], &written].concat()).unwrap();
                image
                    .copy_rect_from_buffer(queue, origin, &buffer.slice(3..).unwrap(), extent)
                    .unwrap();
            }
            3 | 4 => {
                let value =
                    if step % 16 == 4 { bytemuck::Zeroable::zeroed() } else { others[step % len] };
                written.fill(value);
                image.fill_rect(queue, origin, extent, value).unwrap();
            }
            5 => {
                let mut mapped = image.map_host(queue).unwrap();
                assert_eq!(
                    bytes(&mapped.rows().collect::<Vec<_>>().concat()),
                    bytes(&model),
                    "{mapped:?}"
                );
                let mut pixels: Vec<_> = mapped.rows_mut().flatten().collect();
                targets.iter().zip(&written).for_each(|(&i, &value)| *pixels[i] = value);
            }
            6 => {
                written = pick(&model, &targets);
                let (mut host, mut expected) = (others.clone(), others.clone());
                image.read_rect(queue, origin, &mut host, window, extent).unwrap();
                sources.iter().zip(&written).for_each(|(&i, &value)| expected[i] = value);
                assert_eq!(bytes(&host), bytes(&expected), "{image:?}, {size:?} at {here:?}");
            }
            _ => {
                written = pick(&model, &targets);
                let mut buffer = Buffer::zeroed(queue, written.len() + 3).unwrap();
                image
                    .copy_rect_to_buffer(queue, origin, &mut buffer.slice_mut(3..).unwrap(), extent)
                    .unwrap();
                assert_eq!(
                    bytes(&buffer.to_vec(queue).unwrap()[3..]),
                    bytes(&written),
                    "{image:?}"
                );
            }
        }
        targets.iter().zip(written).for_each(|(&i, value)| model[i] = value);
        assert_eq!(
            bytes(&image.to_vec(queue).unwrap()),
            bytes(&model),
            "{image:?}, step {step}, {size:?} at {here:?}"
        );
    }
}

macro_rules! kinds {
    ($($test:ident: $kind:ty, $shape:expr, $narrow:expr;)+) => {$(
        #[test]
        fn $test() {
            let queue = queue();
            follows_its_model::<Rgba<Unorm8>, $kind>(&queue, $shape, $narrow);
            follows_its_model::<Rgba<f32>, $kind>(&queue, $shape, $narrow);
            follows_its_model::<Grey, $kind>(&queue, $shape, $narrow);
        }
    )+};
}

kinds! {
    a_1d_image_follows_its_model: Dim1, [13, 1, 1], |[x, ..]| x;
    a_1d_array_follows_its_model: Dim1Array, [7, 5, 1], |[x, y, _]| [x, y];
    a_2d_image_follows_its_model: Dim2, [7, 5, 1], |[x, y, _]| [x, y];
    a_2d_array_follows_its_model: Dim2Array, [7, 5, 3], |size| size;
    a_3d_image_follows_its_model: Dim3, [7, 5, 3], |size| size;
}

#[test]
fn every_format_keeps_its_bits_or_is_unsupported() {
    let queue = queue();
    macro_rules! check {
        ($($pixel:ty),+) => { $(follows_its_model::<$pixel, Dim2>(&queue, [5, 3, 1], |[x, y, _]| [x, y]);)+ };
    }
    macro_rules! channels {
        ($($order:ident),+) => {$(
            check!($order<Unorm8>, $order<Unorm16>, $order<Snorm8>, $order<Snorm16>, $order<f32>);
            check!($order<u8>, $order<u16>, $order<u32>, $order<i8>, $order<i16>, $order<i32>);
            #[cfg(feature = "half")]
            check!($order<half::f16>);
        )+};
    }
    channels!(R, Rg, Rgba);
    check!(
        A<Unorm8>,
        Ra<u16>,
        Intensity<f32>,
        Luminance<Unorm16>,
        Bgra<Unorm8>,
        Argb<u8>,
        Abgr<i8>
    );
    check!(Srgba, Sbgra, Rgb565, Rgb555, Rgb101010);
}

#[test]
fn fills_are_exact_at_the_edges_of_each_channel_type() {
    fn check<P: Pixel>(queue: &Queue, values: impl IntoIterator<Item = P::Value>) {
        let mut image = Image2d::<P>::zeroed(queue, [1, 1]).unwrap();
        for value in values {
            image.fill(queue, value).unwrap();
            assert_eq!(
                cast_slice::<_, u8>(&image.to_vec(queue).unwrap()),
                bytemuck::bytes_of(&value),
                "{image:?}"
            );
        }
    }
    let queue = queue();
    check::<Rgba<Unorm8>>(&queue, (0..64).map(|i| [0, 1, 2, 3].map(|channel| 4 * i + channel)));
    check::<Rgba<Unorm16>>(&queue, [[0, 1, 32768, u16::MAX]]);
    check::<Rgba<i8>>(&queue, [[i8::MIN, -1, 1, i8::MAX]]);
    check::<Rgba<u16>>(&queue, [[0, 1, 32768, u16::MAX]]);
    check::<Rgba<u32>>(&queue, [[0, 1, 1 << 31, u32::MAX]]);
    check::<Rgba<i32>>(&queue, [[i32::MIN, -1, 1, i32::MAX]]);
    check::<Rgba<f32>>(
        &queue,
        [[-0.0, f32::INFINITY, f32::from_bits(1), f32::from_bits(0x7fc0_1234)]],
    );
}

#[test]
fn whole_images_move_between_queues_buffers_and_the_host() {
    let queue = queue();
    let pixels: Vec<[u8; 4]> = noise(&mut fastrand::Rng::with_seed(1), 64 * 32);
    let mut first = Image2d::<Rgba<u8>>::zeroed(&queue, [64, 32]).unwrap();
    assert_eq!(first.to_vec(&queue).unwrap(), [[0; 4]; 64 * 32]);
    let mut second = Image2d::<Rgba<u8>>::filled(&queue, [64, 32], [1; 4]).unwrap();
    let other = second_queue(&queue);

    let upload = first.start_write(&queue, pixels.clone()).unwrap();
    second.copy_from(&other, &first).unwrap();
    first.fill(&queue, [9; 4]).unwrap();
    let mut buffer = second.to_buffer(&queue).unwrap();
    first.copy_from_buffer(&other, &buffer).unwrap();
    buffer.fill(&queue, [0; 4]).unwrap();
    first.copy_to_buffer(&other, &mut buffer).unwrap();
    let download = first.start_read(&queue, vec![[0; 4]; pixels.len()]).unwrap();
    drop(first);
    assert_eq!(pollster::block_on(download).unwrap(), pixels);
    assert_eq!(upload.wait().unwrap(), buffer.to_vec(&queue).unwrap());
}

#[test]
fn copies_cross_kinds() {
    let queue = queue();
    let picture =
        Image2d::<Rgba<u8>>::from_slice(&queue, [2, 2], &[[1; 4], [2; 4], [3; 4], [4; 4]]).unwrap();
    let mut layers = Image2dArray::<Rgba<u8>>::zeroed(&queue, [2, 2, 2]).unwrap();
    layers.copy_rect_from(&queue, [0, 0, 1], &picture, [0, 0], [2, 2]).unwrap();
    let mut row = Image1d::<Rgba<u8>>::zeroed(&queue, 3).unwrap();
    row.copy_rect_from(&queue, 1, &layers, [0, 1, 1], 2).unwrap();
    assert_eq!(row.to_vec(&queue).unwrap(), [[0; 4], [3; 4], [4; 4]]);
    assert_refused(
        row.copy_rect_from(&queue, 0, &picture, [0, 0], [2, 2]),
        &["destination's shape [3, 1, 1]"],
    );
}

#[test]
fn a_forgotten_mapping_ends_at_the_next_use() {
    let queue = queue();
    let mut image = Image2d::<Rgba<u8>>::zeroed(&queue, [1, 2]).unwrap();
    let mut mapped = image.map_host(&queue).unwrap();
    mapped.rows_mut().next_back().unwrap()[0] = [7; 4];
    std::mem::forget(mapped);
    assert_eq!(image.to_vec(&queue).unwrap(), [[0; 4], [7; 4]]);
    std::mem::forget(image.map_host(&queue).unwrap());
}

#[test]
fn sizes_and_regions_are_checked_and_a_refusal_changes_nothing() {
    type Picture = Image2d<Rgba<u8>>;
    let queue = queue();
    let limit = queue.device().image2d_max_width().unwrap();
    assert_refused(Picture::zeroed(&queue, [4, 0]), &["[4, 0]", "at least one pixel"]);
    assert_refused(Picture::zeroed(&queue, [limit + 1, 1]), &["dimension 0", &limit.to_string()]);
    assert_unsupported(Picture::zeroed(&queue, [usize::MAX; 2]));
    assert_refused(Picture::from_slice(&queue, [2, 2], &[[0; 4]; 3]), &["3 elements into 4"]);

    let mut image = Picture::filled(&queue, [4, 3], [5; 4]).unwrap();
    let (mut host, window) = ([[0; 4]; 6], Window::new([3, 2]));
    assert_refused(image.read(&queue, &mut host), &["12 elements into 6"]);
    assert_eq!(
        handed_back::<_, Vec<[u8; 4]>>(
            image.start_write(&queue, host.to_vec()),
            &["6 elements into 12"]
        ),
        host
    );
    assert_eq!(
        handed_back::<_, Vec<[u8; 4]>>(
            image.start_read(&queue, host.to_vec()),
            &["12 elements into 6"]
        ),
        host
    );
    assert_refused(
        image.read_rect(&queue, [3, 0], &mut host, window, [2, 2]),
        &["source's shape [4, 3, 1]"],
    );
    assert_refused(
        image.read_rect(&queue, [0, 0], &mut host, window, [4, 1]),
        &["destination's shape [3, 2, 1]"],
    );
    assert_refused(
        image.write_rect(&queue, [0, 0], &host, Window::new([4, 2]), [1, 1]),
        &["more than the 6"],
    );
    assert_refused(image.fill_rect(&queue, [usize::MAX, 0], [2, 1], [0; 4]), &["does not fit"]);
    assert_refused(
        image.copy_from(&queue, &Picture::zeroed(&queue, [3, 4]).unwrap()),
        &["[3, 4]", "[4, 3]"],
    );
    assert_refused(
        image.copy_from_buffer(&queue, &Buffer::zeroed(&queue, 11).unwrap()),
        &["11 elements into 12"],
    );
    assert_refused(image.fill(&crate::support::queue(), [0; 4]), &["image", "different contexts"]);
    assert_eq!(image.to_vec(&queue).unwrap(), [[5; 4]; 12]);
}

#[test]
fn images_count_against_the_memory_of_the_device() {
    let queue = queue();
    let used = || queue.context().pool_stats().used_bytes;
    let image = Image2d::<Rgba<f32>>::zeroed(&queue, [16, 8]).unwrap();
    assert_eq!(used(), 16 * 8 * 16);
    drop(image);
    assert_eq!(used(), 0);

    let side = queue.device().image3d_max_depth().unwrap().min(2048);
    match Image3d::<Rgba<f32>>::zeroed(&queue, [side; 3]) {
        Err(Error::Unsupported(reason)) => skip(&reason.to_string()),
        huge => assert_refused(huge, &["out of memory"]),
    }
    assert_eq!(used(), 0);
}
