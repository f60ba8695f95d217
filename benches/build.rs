//! What a program's first and second builds cost, beside plain `clBuildProgram`.
//!
//! A build is timed from the source text until a kernel exists, which is then run and checked. A
//! cold build has a source that no cache has seen. A warm one repeats it in a new process, so plain
//! `clBuildProgram` has the driver's own cache. Each process builds two different programs, since
//! the first also pays for whatever the driver sets up on first use.
//!
//! `binary` is the floor: bare C calls that load a binary which is already in memory.

mod support;

use std::{
    env,
    ffi::c_char,
    fs,
    path::Path,
    process::Command,
    ptr::{null, null_mut},
    time::{Duration, Instant},
};

use safecl::{Buffer, Context, Device, Program, Queue};
use support::{
    bare::{Ptr, function, ok},
    median, wanted,
};

/// Each one's name, and its `SAFECL_CACHE`.
const CONTESTANTS: [(&str, &str); 4] =
    [("plain", "off"), ("safecl", "auto"), ("forced", "on"), ("binary", "off")];

fn main() -> safecl::Result<()> {
    if let Ok(contestant) = env::var("BENCH_CONTESTANT") {
        return build_two(&contestant);
    }
    let rounds = env::var("BENCH_ROUNDS").map_or(9, |text| text.parse().expect("a number"));
    let cache = tempfile::tempdir().expect("a folder for the cache");
    let chosen = CONTESTANTS.into_iter().filter(|&(name, _)| name == "plain" || wanted(name));
    let chosen: Vec<_> = chosen.collect();
    println!("{}\nms, median of {rounds} processes, and speed relative to plain", Device::best()?);
    println!("kernels {:>26}{:>18}{:>18}", "cold", "warm, first", "warm, next");
    for kernels in [1, 20] {
        let mut times = vec![[const { Vec::new() }; 3]; chosen.len()];
        for round in 0..rounds {
            for turn in 0..chosen.len() {
                let (index, seed) = ((turn + round) % chosen.len(), fastrand::u32(..u32::MAX));
                let [cold, warm] =
                    [(); 2].map(|()| in_new_process(chosen[index], cache.path(), kernels, seed));
                for (column, time) in times[index].iter_mut().zip([cold[0], warm[0], warm[1]]) {
                    column.push(time);
                }
            }
        }
        let medians: Vec<_> = times.into_iter().map(|columns| columns.map(median)).collect();
        for ((name, _), row) in chosen.iter().zip(&medians) {
            let cells = row.iter().zip(medians[0]);
            let cells = cells.map(|(time, plain)| format!("{time:>10.3}{:>7.2}x", plain / time));
            println!("{kernels:>7}  {name:<7}{}", cells.collect::<String>());
        }
    }
    Ok(())
}

fn in_new_process((name, switch): (&str, &str), cache: &Path, kernels: u32, seed: u32) -> Vec<f64> {
    let output = Command::new(env::current_exe().expect("this program's path"))
        .args([kernels.to_string(), seed.to_string()])
        .envs([("BENCH_CONTESTANT", name), ("SAFECL_CACHE", switch)])
        .env("SAFECL_CACHE_DIR", cache)
        .output()
        .expect("the process starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8_lossy(&output.stdout);
    printed.lines().map(|line| line.parse().expect("a time")).collect()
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

/// Prints the milliseconds that each of two builds takes.
fn build_two(contestant: &str) -> safecl::Result<()> {
    let [kernels, seed] =
        [1, 2].map(|index| env::args().nth(index).and_then(|n| n.parse().ok()).expect("a number"));
    let folder = env::var_os("SAFECL_CACHE_DIR").expect("the cache's folder");
    let context = Context::new(&Device::best()?)?;
    let queue = Queue::new(&context)?;

    let mut built = Vec::new();
    for seed in [seed, seed + 1] {
        let (source, saved) = (source(kernels, seed), Path::new(&folder).join(seed.to_string()));
        let (elapsed, kernel) = if matches!(contestant, "plain" | "binary") {
            let binary = fs::read(&saved).ok();
            let (elapsed, raw) = build_bare(&context, &source, binary.as_deref());
            // SAFETY: the program is alive and built.
            let program = unsafe { Program::from_raw(&context, raw)? };
            if contestant == "binary" {
                fs::write(saved, &program.device_binaries()?[0]).expect("the binary is saved");
            }
            (elapsed, program.kernel("k")?)
        } else {
            let start = Instant::now();
            let kernel = Program::build(&context, &source)?.kernel("k")?;
            (start.elapsed(), kernel)
        };
        built.push((seed, elapsed, kernel));
    }

    for (seed, elapsed, kernel) in built {
        let mut x = Buffer::<u32>::zeroed(&queue, 1)?;
        // SAFETY: the one work-item touches the one element.
        unsafe { kernel.launch(&queue, 1, (&mut x,))? };
        assert_eq!(x.to_vec(&queue)?, [seed]);
        println!("{}", elapsed.as_secs_f64() * 1e3);
    }
    Ok(())
}

/// Builds `binary` if there is one, and else `source`. The objects last until the process ends.
fn build_bare(context: &Context, source: &str, binary: Option<&[u8]>) -> (Duration, Ptr) {
    type Bytes = *const *const u8;
    type FromSource = unsafe extern "system" fn(Ptr, u32, Bytes, *const usize, *mut i32) -> Ptr;
    type FromBinary =
        unsafe extern "system" fn(Ptr, u32, *const Ptr, *const usize, Bytes, Ptr, *mut i32) -> Ptr;
    type Build = unsafe extern "system" fn(Ptr, u32, *const Ptr, *const c_char, Ptr, Ptr) -> i32;
    type CreateKernel = unsafe extern "system" fn(Ptr, *const c_char, *mut i32) -> Ptr;

    // SAFETY: these are the functions' signatures, and each call gets live objects and valid input.
    unsafe {
        let from_source: FromSource = function("clCreateProgramWithSource");
        let from_binary: FromBinary = function("clCreateProgramWithBinary");
        let build: Build = function("clBuildProgram");
        let create_kernel: CreateKernel = function("clCreateKernel");
        let (raw, device, mut status) = (context.as_raw(), context.device().as_raw(), 0);

        let start = Instant::now();
        let program = match binary {
            Some(b) => from_binary(raw, 1, &device, &b.len(), &b.as_ptr(), null_mut(), &mut status),
            None => from_source(raw, 1, &source.as_ptr(), &source.len(), &mut status),
        };
        ok(status);
        ok(build(program, 0, null(), null(), null_mut(), null_mut()));
        create_kernel(program, c"k".as_ptr(), &mut status);
        ok(status);
        (start.elapsed(), program)
    }
}
