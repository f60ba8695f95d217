//! A kernel of the UFO tomography framework, read from its installed package.

use std::f32::consts::PI;

use safecl::Buffer;

use crate::support::{kernel, queue, ufo_kernels};

const WIDTH: usize = 32;
const ANGLES: usize = 24;
/// The kernel reads past a row's ends for the slice's corners, so there is an empty row on each side.
const ROWS: usize = ANGLES + 2;

#[test]
fn a_sinogram_becomes_the_slice_that_the_host_computes() {
    let axis = WIDTH as f32 / 2.0;
    // Multiples of 1/256 keep the kernel's index arithmetic exact, with or without fused operations.
    let table = |function: fn(f32) -> f32| -> Vec<f32> {
        let value = |angle| (function(PI * angle as f32 / ANGLES as f32) * 256.0).round() / 256.0;
        [0.0].into_iter().chain((0..ANGLES).map(value)).chain([0.0]).collect()
    };
    let (sin, cos) = (table(f32::sin), table(f32::cos));
    // The shadows of a disc of radius 4 at (5, -3).
    let mut sinogram = vec![0.0f32; ROWS * WIDTH];
    for (index, value) in sinogram.iter_mut().enumerate().skip(WIDTH).take(ANGLES * WIDTH) {
        let (row, column) = (index / WIDTH, (index % WIDTH) as f32);
        let distance = column + 0.5 - axis - (5.0 * cos[row] - 3.0 * sin[row]);
        *value = 2.0 * (16.0 - distance * distance).max(0.0).sqrt();
    }

    let queue = queue();
    let source = std::fs::read_to_string(ufo_kernels().join("backproject.cl")).unwrap();
    let backproject = kernel(&queue, &source, "backproject_nearest");
    let [input, sines, cosines] =
        [&sinogram, &sin, &cos].map(|values| Buffer::from_slice(&queue, values).unwrap());
    let mut slice = Buffer::<f32>::zeroed(&queue, WIDTH * WIDTH).unwrap();
    let args = (&input, &mut slice, &sines, &cosines, 0u32, 0u32, 0u32, ROWS as u32, axis);
    // SAFETY: the host's loop below reads the same indices with bounds checks, and each work-item
    // writes its own pixel.
    unsafe { backproject.launch(&queue, [WIDTH, WIDTH], args).unwrap() };
    let slice = slice.to_vec(&queue).unwrap();

    for (index, found) in slice.iter().enumerate() {
        let [x, y] = [index % WIDTH, index / WIDTH].map(|place| place as f32 - axis + 0.5);
        let ray = |row: usize| {
            sinogram[((row * WIDTH) as f32 + axis + x * cos[row] + y * sin[row]) as usize]
        };
        let expected = (0..ROWS).map(ray).sum::<f32>() * PI / ROWS as f32;
        assert!((found - expected).abs() < 1e-4, "pixel {index}: {found}, not {expected}");
    }
    let brightest = (0..slice.len()).max_by(|&a, &b| slice[a].total_cmp(&slice[b])).unwrap();
    assert!((brightest % WIDTH).abs_diff(21) <= 1 && (brightest / WIDTH).abs_diff(13) <= 1);
}
