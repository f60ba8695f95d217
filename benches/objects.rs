//! Image transfers, and launches with images or shared memory, beside bare C on the same objects.
//!
//! `cargo bench --bench objects [-- transfers|launches]`

mod support;

use std::{
    cell::RefCell,
    ptr::{null, null_mut},
    time::Duration,
};

use safecl::{
    Addressing, Capabilities, Context, Coordinates, Device, Filter, Image2d, Kernel, Program,
    Queue, Result, Sampler, Svm, pixel::Rgba,
};
use support::{
    bare::{Ptr, function, ok},
    race, wanted,
};

type Picture = Image2d<Rgba<u8>>;
type Sizes = *const usize;
type Transfer = unsafe extern "system" fn(
    Ptr,
    Ptr,
    u32,
    Sizes,
    Sizes,
    usize,
    usize,
    Ptr,
    u32,
    *const Ptr,
    *mut Ptr,
) -> i32;
type CopyImage =
    unsafe extern "system" fn(Ptr, Ptr, Ptr, Sizes, Sizes, Sizes, u32, *const Ptr, *mut Ptr) -> i32;
type Launch =
    unsafe extern "system" fn(Ptr, Ptr, u32, Sizes, Sizes, Sizes, u32, *const Ptr, *mut Ptr) -> i32;

const BUDGET: Duration = Duration::from_millis(600);
/// Commands that do not block are timed in batches of this many, with one wait.
const BATCH: usize = 100;

const SOURCE: &str = "
kernel void step_image(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, at, (read_imageui(in, sampler, at) + 1) % 256);
}
kernel void add_shared(global uint* y, global const uint* x) {
    y[get_global_id(0)] += x[get_global_id(0)];
}";

struct C {
    queue: Ptr,
    read_image: Transfer,
    write_image: Transfer,
    copy_image: CopyImage,
    set_arg: unsafe extern "system" fn(Ptr, u32, usize, *const Ptr) -> i32,
    launch: Launch,
    finish: unsafe extern "system" fn(Ptr) -> i32,
}

fn main() -> Result<()> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    // SAFETY: the fields have these functions' signatures.
    let c = unsafe {
        C {
            queue: queue.as_raw(),
            read_image: function("clEnqueueReadImage"),
            write_image: function("clEnqueueWriteImage"),
            copy_image: function("clEnqueueCopyImage"),
            set_arg: function("clSetKernelArg"),
            launch: function("clEnqueueNDRangeKernel"),
            finish: function("clFinish"),
        }
    };
    println!(
        "{}\n\n{:<32}{:>12}{:>12}{:>8}",
        queue.device(),
        "median µs",
        "safecl",
        "bare C",
        "ratio"
    );
    if wanted("transfers") {
        [16, 256, 1000, 4096].into_iter().try_for_each(|side| transfers(&queue, &c, side))?;
    }
    if wanted("launches") {
        let program = Program::build(queue.context(), SOURCE)?;
        for side in [8, 128] {
            image_launches(&queue, &c, &program.kernel("step_image")?, side)?;
        }
        if queue.device().capabilities().contains(Capabilities::SVM) {
            for len in [64, 1 << 16] {
                shared_launches(&queue, &c, &program.kernel("add_shared")?, len)?;
            }
        }
    }
    Ok(())
}

fn compare(name: &str, commands: usize, ours: &mut dyn FnMut(), bare: &mut dyn FnMut()) {
    let [ours, bare] = race(BUDGET, [ours, bare]).map(|seconds| seconds * 1e6 / commands as f64);
    println!("{name:<32}{ours:>12.2}{bare:>12.2}{:>8.3}", ours / bare);
}

fn transfers(queue: &Queue, c: &C, side: usize) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let pixels: Vec<_> = (0..side * side).map(|_| random.u32(..).to_ne_bytes()).collect();
    let (mut first, mut second) =
        (Picture::zeroed(queue, [side; 2])?, Picture::zeroed(queue, [side; 2])?);
    let (from, to, origin, region) = (first.as_raw(), second.as_raw(), [0; 3], [side, side, 1]);
    // SAFETY: the region is the whole image, `host` holds as many pixels, and the call blocks.
    let transfer = |call: Transfer, image, host: *const [u8; 4]| unsafe {
        ok(call(
            c.queue,
            image,
            1,
            origin.as_ptr(),
            region.as_ptr(),
            0,
            0,
            host.cast_mut().cast(),
            0,
            null(),
            null_mut(),
        ));
    };

    compare(
        &format!("write {side} x {side}"),
        1,
        &mut || first.write(queue, &pixels).unwrap(),
        &mut || transfer(c.write_image, from, pixels.as_ptr()),
    );
    let copies = if side <= 256 { BATCH } else { 4 };
    compare(
        &format!("copy {side} x {side}"),
        copies,
        &mut || {
            (0..copies).for_each(|_| second.copy_from(queue, &first).unwrap());
            queue.finish().unwrap();
        },
        // SAFETY: the region is the whole of both images.
        &mut || unsafe {
            for _ in 0..copies {
                ok((c.copy_image)(
                    c.queue,
                    from,
                    to,
                    origin.as_ptr(),
                    origin.as_ptr(),
                    region.as_ptr(),
                    0,
                    null(),
                    null_mut(),
                ));
            }
            ok((c.finish)(c.queue));
        },
    );
    // Both read into the same memory, so that its place in the caches favours neither.
    let host = RefCell::new(vec![[0; 4]; pixels.len()]);
    compare(
        &format!("read {side} x {side}"),
        1,
        &mut || second.read(queue, &mut host.borrow_mut()).unwrap(),
        &mut || transfer(c.read_image, to, host.borrow_mut().as_mut_ptr()),
    );
    assert!(host.into_inner() == pixels && second.to_vec(queue)? == pixels);
    Ok(())
}

fn image_launches(queue: &Queue, c: &C, kernel: &Kernel, side: usize) -> Result<()> {
    let sampler = Sampler::new(
        queue.context(),
        Coordinates::Pixels,
        Addressing::ClampToEdge,
        Filter::Nearest,
    )?;
    let (mut a, mut b) = (Picture::zeroed(queue, [side; 2])?, Picture::zeroed(queue, [side; 2])?);
    let (raw_a, raw_b, raw_sampler, raw_kernel) =
        (a.as_raw(), b.as_raw(), sampler.as_raw(), kernel.as_raw());
    let (size, mut ours, mut bare) = ([side; 2], 0, 0);
    compare(
        &format!("launch, images of {side} x {side}"),
        BATCH,
        // SAFETY: each work-item touches its own pixel.
        &mut || unsafe {
            for _ in 0..BATCH / 2 {
                kernel.launch(queue, size, (&mut b, &a, &sampler)).unwrap();
                kernel.launch(queue, size, (&mut a, &b, &sampler)).unwrap();
            }
            queue.finish().unwrap();
            ours += BATCH;
        },
        // SAFETY: as above.
        &mut || unsafe {
            for turn in 0..BATCH {
                let [out, input] = if turn % 2 == 0 { [raw_b, raw_a] } else { [raw_a, raw_b] };
                for (index, argument) in (0..).zip([out, input, raw_sampler]) {
                    ok((c.set_arg)(raw_kernel, index, size_of::<Ptr>(), &argument));
                }
                ok((c.launch)(
                    c.queue,
                    raw_kernel,
                    2,
                    null(),
                    size.as_ptr(),
                    null(),
                    0,
                    null(),
                    null_mut(),
                ));
            }
            ok((c.finish)(c.queue));
            bare += BATCH;
        },
    );
    assert!(a.to_vec(queue)?.iter().all(|&pixel| pixel == [(ours + bare) as u8; 4]));
    Ok(())
}

fn shared_launches(queue: &Queue, c: &C, kernel: &Kernel, len: usize) -> Result<()> {
    // SAFETY: this is its signature.
    let set_pointer: unsafe extern "system" fn(Ptr, u32, Ptr) -> i32 =
        unsafe { function("clSetKernelArgSVMPointer") };
    let (mut y, x) = (Svm::<u32>::zeroed(queue, len)?, Svm::filled(queue, len, 1u32)?);
    let (raw_y, raw_x, raw_kernel) = (y.as_raw(), x.as_raw(), kernel.as_raw());
    let (mut ours, mut bare) = (0, 0);
    compare(
        &format!("launch, SVM of {len}"),
        BATCH,
        &mut || {
            // SAFETY: each work-item touches its own elements.
            (0..BATCH).for_each(|_| unsafe { kernel.launch(queue, len, (&mut y, &x)).unwrap() });
            queue.finish().unwrap();
            ours += BATCH;
        },
        // SAFETY: as above.
        &mut || unsafe {
            for _ in 0..BATCH {
                ok(set_pointer(raw_kernel, 0, raw_y));
                ok(set_pointer(raw_kernel, 1, raw_x));
                ok((c.launch)(c.queue, raw_kernel, 1, null(), &len, null(), 0, null(), null_mut()));
            }
            ok((c.finish)(c.queue));
            bare += BATCH;
        },
    );
    assert!(y.to_vec(queue)?.iter().all(|&sum| sum as usize == ours + bare));
    Ok(())
}
