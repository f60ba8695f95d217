//! What a program's first and second builds cost, beside plain `clBuildProgram`.
//!
//! Every build is the first in a process of its own, and is timed from the source text until a
//! kernel exists. A cold build has a source that no cache has seen; a warm one repeats it, so plain
//! `clBuildProgram` has the driver's own cache. Each process then runs the kernel and checks it.

mod support;

use std::{
    env,
    ffi::c_char,
    path::Path,
    process::Command,
    ptr::{null, null_mut},
    time::Instant,
};

use safecl::{Buffer, Context, Device, Program, Queue};
use support::{
    bare::{Ptr, function, ok},
    median,
};

/// Each one's name, and its `SAFECL_CACHE`.
const CONTESTANTS: [(&str, &str); 4] =
    [("plain", "off"), ("safecl", "auto"), ("cache off", "off"), ("cache on", "on")];
const ROUNDS: usize = 9;

fn main() -> safecl::Result<()> {
    if let Ok(contestant) = env::var("BENCH_CONTESTANT") {
        return build_once(&contestant);
    }
    let rounds = env::var("BENCH_ROUNDS").map_or(ROUNDS, |text| text.parse().expect("a number"));
    let cache = tempfile::tempdir().expect("a folder for the cache");
    println!("{}\nmedian of {rounds} processes, in ms", Device::best()?);
    println!(
        "{:>7}  {:<10}{:>10}{:>10}{:>12}{:>14}",
        "kernels", "", "cold", "warm", "cold/plain", "plain/warm"
    );
    for kernels in [1, 20] {
        let mut times = CONTESTANTS.map(|_| [Vec::new(), Vec::new()]);
        for round in 0..rounds {
            for turn in 0..CONTESTANTS.len() {
                let (index, seed) = ((turn + round) % CONTESTANTS.len(), fastrand::u32(..));
                for temperature in &mut times[index] {
                    temperature.push(in_new_process(
                        CONTESTANTS[index],
                        cache.path(),
                        kernels,
                        seed,
                    ));
                }
            }
        }
        let medians = times.map(|both| both.map(median));
        let [plain_cold, plain_warm] = medians[0];
        for ((name, _), [cold, warm]) in CONTESTANTS.into_iter().zip(medians) {
            let (cost, gain) = (cold / plain_cold, plain_warm / warm);
            println!("{kernels:>7}  {name:<10}{cold:>10.2}{warm:>10.3}{cost:>11.2}x{gain:>13.1}x");
        }
    }
    Ok(())
}

fn in_new_process((name, switch): (&str, &str), cache: &Path, kernels: usize, seed: u32) -> f64 {
    let output = Command::new(env::current_exe().expect("this program's path"))
        .args([kernels.to_string(), seed.to_string()])
        .envs([("BENCH_CONTESTANT", name), ("SAFECL_CACHE", switch)])
        .env("SAFECL_CACHE_DIR", cache)
        .output()
        .expect("the process starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().parse().expect("a time")
}

fn source(kernels: u32, seed: u32) -> String {
    let filters = (1..kernels).map(|radius| {
        format!(
            "kernel void blur{radius}(global float* out, global const float* in, int n, float sigma) {{
                int i = get_global_id(0);
                float sum = 0;
                for (int d = -{radius}; d <= {radius}; d++)
                    sum += exp(-d * d / sigma) * in[clamp(i + d, 0, n - 1)];
                out[i] = sum;
            }}\n"
        )
    });
    let checked = format!("kernel void k(global uint* x) {{ x[get_global_id(0)] += {seed}u; }}\n");
    filters.chain([checked]).collect()
}

/// Prints the milliseconds that one build takes.
fn build_once(contestant: &str) -> safecl::Result<()> {
    let [kernels, seed] =
        [1, 2].map(|index| env::args().nth(index).and_then(|n| n.parse().ok()).expect("a number"));
    let source = source(kernels, seed);
    let context = Context::new(&Device::best()?)?;
    let queue = Queue::new(&context)?;

    let (elapsed, kernel) = if contestant == "plain" {
        let (elapsed, raw) = build_plainly(&context, &source);
        // SAFETY: the program is alive and built.
        (elapsed, unsafe { Program::from_raw(&context, raw)? }.kernel("k")?)
    } else {
        let start = Instant::now();
        let kernel = Program::build(&context, &source)?.kernel("k")?;
        (start.elapsed(), kernel)
    };

    let mut x = Buffer::<u32>::zeroed(&queue, 1)?;
    // SAFETY: the one work-item touches the one element.
    unsafe { kernel.launch(&queue, 1, (&mut x,))? };
    assert_eq!(x.to_vec(&queue)?, [seed]);
    println!("{}", elapsed.as_secs_f64() * 1e3);
    Ok(())
}

/// The objects are left to the end of the process.
fn build_plainly(context: &Context, source: &str) -> (std::time::Duration, Ptr) {
    type Create =
        unsafe extern "system" fn(Ptr, u32, *const *const u8, *const usize, *mut i32) -> Ptr;
    type Build = unsafe extern "system" fn(Ptr, u32, *const Ptr, *const c_char, Ptr, Ptr) -> i32;
    type CreateKernel = unsafe extern "system" fn(Ptr, *const c_char, *mut i32) -> Ptr;

    // SAFETY: these are the functions' signatures, and each call gets live objects and valid text.
    unsafe {
        let create: Create = function("clCreateProgramWithSource");
        let build: Build = function("clBuildProgram");
        let create_kernel: CreateKernel = function("clCreateKernel");
        let mut status = 0;

        let start = Instant::now();
        let program = create(context.as_raw(), 1, &source.as_ptr(), &source.len(), &mut status);
        ok(status);
        ok(build(program, 0, null(), null(), null_mut(), null_mut()));
        create_kernel(program, c"k".as_ptr(), &mut status);
        ok(status);
        (start.elapsed(), program)
    }
}
