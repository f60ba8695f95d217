//! What no real driver can be made to do on demand.

#![allow(unsafe_code)]

use std::{
    io::Write,
    path::Path,
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use crate::{
    Buffer, BuildOption, Context, Error, Program, ProgramBuilder, ProgramCache,
    error::Status,
    fault_tests::{Fake, device, fail_each_call, queue},
    ffi::sys,
};

fn builder(cache: ProgramCache) -> ProgramBuilder {
    let source = "typedef float real; kernel void k(global real* x) { *x = 2; }";
    Program::builder().source("k.cl", source).cache(cache)
}

/// Goes to the disk cache in `folder`, and not to what the context has kept.
fn build_through(folder: &Path, context: &Context) -> Program {
    context.trim();
    builder(ProgramCache::in_folder(folder)).build(context).unwrap()
}

fn failure_with_log(log: &'static [u8]) -> Error {
    let fake = Fake::start();
    let queue = queue(&fake);
    fake.script(move |call| match call.name {
        "clBuildProgram" => Some(Status::BUILD_PROGRAM_FAILURE.code()),
        _ if call.asks("clGetProgramBuildInfo", sys::CL_PROGRAM_BUILD_LOG) => call.answer(log),
        _ => None,
    });
    builder(ProgramCache::off()).build(queue.context()).unwrap_err()
}

#[test]
fn a_log_with_nuls_and_invalid_utf8_is_shown_in_full() {
    let unknown_shape = failure_with_log(b"first\n\0second \xff\xfe third\0\0").to_string();
    assert!(unknown_shape.ends_with("first\nsecond \u{fffd}\u{fffd} third"), "{unknown_shape}");

    let known_shape = failure_with_log(b"k.cl:1:9: error: caf\xe9\n\0the rest\0").to_string();
    for part in ["error: caf\u{fffd}", "k.cl:1:9", "typedef float real", "the rest"] {
        assert!(known_shape.contains(part), "{known_shape}");
    }
}

#[test]
fn positions_outside_the_source_are_still_shown() {
    let log = b"<kernel>:0:0: error: a\n<kernel>:900:900: error: b\nk.cl:1:900: error: c\nk.cl:0:0: error: d";
    let Error::ProgramBuildFailure(failure) = failure_with_log(log) else { panic!() };
    assert_eq!(failure.diagnostics().len(), 4);
    assert_eq!(failure.to_string().matches("error: ").count(), 4);
}

#[test]
fn another_driver_version_misses_the_cache_and_refuses_a_saved_binary() {
    let (fake, folder) = (Fake::start(), tempfile::tempdir().unwrap());
    let queue = queue(&fake);
    let build = || build_through(folder.path(), queue.context());
    let saved = build().to_binary().unwrap();
    assert!(build().is_from_cache());

    fake.script(|call| {
        call.asks("clGetDeviceInfo", sys::CL_DRIVER_VERSION).then(|| call.answer(b"99.1\0"))?
    });
    assert!(!build().is_from_cache());
    assert!(build().is_from_cache());
    // SAFETY: the bytes are from `to_binary`.
    let error = unsafe { Program::from_binary(queue.context(), &saved) }.unwrap_err();
    assert!(error.to_string().contains("another device or driver version"), "{error}");
}

#[test]
fn a_cached_binary_that_the_driver_refuses_is_built_from_source() {
    let (fake, folder) = (Fake::start(), tempfile::tempdir().unwrap());
    let queue = queue(&fake);
    let build = || build_through(folder.path(), queue.context());
    build();
    fake.script(|call| {
        (call.name == "clCreateProgramWithBinary").then_some(Status::INVALID_BINARY.code())
    });
    assert!(!build().is_from_cache());
}

#[test]
fn without_argument_info_a_correct_launch_runs_and_the_count_is_checked() {
    let fake = Fake::start();
    let queue = queue(&fake);
    fake.script(|call| {
        (call.name == "clGetKernelArgInfo").then_some(Status::KERNEL_ARG_INFO_NOT_AVAILABLE.code())
    });
    let kernel = builder(ProgramCache::off()).build(queue.context()).unwrap().kernel("k").unwrap();
    assert_eq!(kernel.signature().to_string(), "kernel void k(?)");
    let mut x = Buffer::<f32>::zeroed(&queue, 1).unwrap();
    // SAFETY: the kernel writes one `float`, and the second launch is refused.
    unsafe {
        kernel.launch(&queue, 1, (&mut x,)).unwrap();
        assert!(kernel.launch(&queue, 1, (&mut x, 1)).is_err());
    }
    assert_eq!(x.to_vec(&queue).unwrap(), [2.0]);
}

#[test]
fn a_probe_that_fails_refuses_no_correct_launch() {
    let fake = Fake::start();
    let queue = queue(&fake);
    let kernel = builder(ProgramCache::off()).build(queue.context()).unwrap().kernel("k").unwrap();
    fake.script(|call| (call.name == "clBuildProgram").then_some(Status::OUT_OF_RESOURCES.code()));
    let mut x = Buffer::<f32>::zeroed(&queue, 1).unwrap();
    // SAFETY: the kernel writes one `float`.
    unsafe { kernel.launch(&queue, 1, (&mut x,)) }.unwrap();
    assert_eq!(x.to_vec(&queue).unwrap(), [2.0]);
}

#[test]
fn four_structs_of_a_macro_cost_one_build() {
    crate::element_struct! {
        struct Pair { re: f32, im: f32 }
        struct Other { first: i32, second: i32 }
    }
    let fake = Fake::start();
    let queue = queue(&fake);
    let text = "#define PAIR(T, N) typedef struct { T re, im; } N;
        PAIR(float, A) PAIR(float, B) PAIR(float, C) PAIR(float, D) PAIR(int, E)
        kernel void four(A a, B b, C c, D d) {} kernel void more(D d, E e) {}";
    let program =
        builder(ProgramCache::off()).source("more.cl", text).build(queue.context()).unwrap();
    let builds = Arc::new(Mutex::new(0));
    let counted = builds.clone();
    fake.script(move |call| {
        *counted.lock().unwrap() += usize::from(call.name == "clBuildProgram");
        None
    });
    let (pair, other) = (Pair { re: 0.0, im: 0.0 }, Other { first: 0, second: 0 });
    program.kernel("four").unwrap().typed::<(Pair, Pair, Pair, Pair)>().unwrap();
    // SAFETY: the kernel is empty.
    unsafe { program.kernel("more").unwrap().launch(&queue, 0, (pair, other)) }.unwrap();
    assert_eq!(*builds.lock().unwrap(), 1);
}

#[test]
fn types_are_probed_once_only_when_needed_and_without_a_queue() {
    let fake = Fake::start();
    let queue = queue(&fake);
    let calls = Arc::new(Mutex::new(Vec::new()));
    let noted = calls.clone();
    fake.script(move |call| {
        noted.lock().unwrap().push(call.name);
        None
    });
    let count = |name| calls.lock().unwrap().iter().filter(|&&call| call == name).count();
    let more =
        "typedef int A; typedef uint B; kernel void plain(int a) {} kernel void named(A a, B b) {}";
    let program =
        builder(ProgramCache::off()).source("more.cl", more).build(queue.context()).unwrap();
    let mut x = Buffer::<f32>::zeroed(&queue, 1).unwrap();
    // SAFETY: two kernels are empty, and the third writes one `float`.
    unsafe {
        program.kernel("plain").unwrap().launch(&queue, 1, (1,)).unwrap();
        assert_eq!(count("clBuildProgram"), 1);
        program.kernel("named").unwrap().launch(&queue, 1, (1, 1u32)).unwrap();
        program.kernel("named").unwrap().launch(&queue, 1, (1, 1)).unwrap_err();
        program.kernel("k").unwrap().launch(&queue, 1, (&mut x,)).unwrap();
    }
    assert_eq!((count("clBuildProgram"), count("clCreateCommandQueue")), (2, 0));
}

#[test]
fn every_failed_call_in_linking_saving_and_loading_is_an_error_and_leaks_nothing() {
    let builder = Program::builder().source("k.cl", "kernel void k() {}");
    let built = OnceLock::new();
    fail_each_call(&[], |device| {
        let context = Context::new(device)?;
        // The first run has no failure. PoCL takes long to give a binary, so it is asked only then.
        let bytes = built.get_or_init(|| builder.build(&context).unwrap().to_binary().unwrap());
        // SAFETY: the bytes are from `to_binary`.
        unsafe { Program::from_binary(&context, bytes) }?.to_binary().map(drop)
    });
    fail_each_call(&[], |device| {
        let context = Context::new(device)?;
        Program::link(&context, &[&builder.compile(&context)?]).map(drop)
    });
}

/// A simulator that poses as another driver would be called by several threads at once.
fn cannot_pose(fake: &Fake) -> bool {
    let simulator = device(fake).unwrap().is_simulator();
    if simulator {
        let _ = writeln!(std::io::stderr(), "SKIPPED a fault test: a simulator cannot pose");
    }
    simulator
}

#[test]
fn builds_never_overlap_on_intels_cpu_runtime() {
    static BUILDING: Mutex<()> = Mutex::new(());

    let fake = Fake::start();
    if cannot_pose(&fake) {
        return;
    }
    fake.script(|call| match call.name {
        "clBuildProgram" => Some(match BUILDING.try_lock() {
            Ok(_building) => {
                std::thread::sleep(Duration::from_millis(50));
                Status::BUILD_PROGRAM_FAILURE.code()
            }
            Err(_) => Status::INVALID_OPERATION.code(),
        }),
        _ if call.asks("clGetPlatformInfo", sys::CL_PLATFORM_NAME) => {
            call.answer(b"Intel(R) OpenCL\0")
        }
        _ => None,
    });
    let context = Context::new(&device(&fake).unwrap()).unwrap();
    let build = |n: i32| builder(ProgramCache::off()).define("N", n).build(&context).unwrap_err();
    let statuses = std::thread::scope(|scope| {
        [1, 2, 3, 4]
            .map(|n| scope.spawn(move || build(n)))
            .map(|thread| thread.join().unwrap().status())
    });
    assert_eq!(statuses, [Some(Status::BUILD_PROGRAM_FAILURE); 4]);
}

fn counting_builds(fake: &Fake) -> (Context, Arc<Mutex<usize>>) {
    let context = Context::new(&device(fake).unwrap()).unwrap();
    let builds = Arc::new(Mutex::new(0));
    let counted = builds.clone();
    fake.script(move |call| {
        *counted.lock().unwrap() += usize::from(call.name == "clBuildProgram");
        None
    });
    (context, builds)
}

#[test]
fn headers_that_all_include_each_other_cost_one_probe_and_are_put_in_once() {
    let fake = Fake::start();
    let (context, builds) = counting_builds(&fake);
    let includes: String = (0..40).map(|other| format!("#include \"h{other}\"\n")).collect();
    let main = builder(ProgramCache::off()).source("all.cl", &includes);
    let all = (0..40).fold(main, |all, n| {
        let text = format!("#ifndef G{n}\n#define G{n}\n{includes}enum {{ E{n} }};\n#endif");
        all.header(format!("h{n}"), text)
    });
    let source = all.build(&context).unwrap().source().unwrap();
    let declarations = source.lines().filter(|line| line.starts_with("enum")).count();
    let builds = *builds.lock().unwrap();
    assert_eq!((declarations, builds), (40, 2));
}

#[test]
fn a_field_that_is_named_like_something_else_in_the_source_costs_no_failed_build() {
    crate::element_struct! {
        struct Point { x: f32, y: f32 }
    }
    let fake = Fake::start();
    let (context, builds) = counting_builds(&fake);
    let text = "typedef struct { float re, im; } Complex; struct Other { int y; };
        kernel void pair(Complex x) {}";
    let program = builder(ProgramCache::off()).source("pair.cl", text).build(&context).unwrap();
    *builds.lock().unwrap() = 0;
    program.kernel("pair").unwrap().typed::<(Point,)>().unwrap();
    assert_eq!(*builds.lock().unwrap(), 1);
}

#[test]
fn a_cycle_whose_macro_keeps_changing_is_refused_after_few_probes() {
    let fake = Fake::start();
    let (context, builds) = counting_builds(&fake);
    let header = "#undef NEXT
        #ifdef ODD
        #undef ODD
        #define NEXT \"a.h\"
        #else
        #define ODD
        #define NEXT \"b.h\"
        #endif
        #include NEXT";
    let main = builder(ProgramCache::off()).source("cycle.cl", "#include \"a.h\"");
    let error = main.header("a.h", header).header("b.h", header).build(&context).unwrap_err();
    assert!(error.to_string().contains("include cycle: a.h -> b.h -> a.h"), "{error}");
    assert!(*builds.lock().unwrap() <= 20, "{builds:?}");
}

#[test]
fn threads_that_want_the_same_program_build_it_once() {
    let fake = Fake::start();
    let (context, builds) = counting_builds(&fake);
    let build = || builder(ProgramCache::off()).build(&context).unwrap();
    let programs = std::thread::scope(|scope| {
        [(); 16].map(|()| scope.spawn(build)).map(|thread| thread.join().unwrap())
    });
    assert_eq!(*builds.lock().unwrap(), 1);
    assert!(programs.iter().all(|program| *program == programs[0]));
}

#[test]
fn a_context_keeps_a_program_and_its_probes_until_it_is_trimmed_or_dropped() {
    let fake = Fake::start();
    let (context, builds) = counting_builds(&fake);
    let builder =
        builder(ProgramCache::off()).source("m.cl", "#define H <h>\n#include H").header("h", "");
    let builds_for_another = || {
        builder.build(&context).unwrap();
        std::mem::take(&mut *builds.lock().unwrap())
    };
    let (bare, first) = (fake.live_objects(), builds_for_another());
    assert!(first > 1);
    assert_eq!(builds_for_another(), 0);
    context.trim();
    assert_eq!(fake.live_objects(), bare);
    assert_eq!(builds_for_another(), first);
    drop(context);
    assert_eq!(fake.live_objects(), 0);
}

#[test]
fn nvidia_is_never_shown_the_options_that_stick_to_the_process() {
    let fake = Fake::start();
    if cannot_pose(&fake) {
        return;
    }
    fake.script(|call| match call.name {
        "clBuildProgram" => {
            // SAFETY: the fourth argument is the options, which end in NUL.
            let options = unsafe { std::ffi::CStr::from_ptr(call.args[3] as *const _) };
            let sticks =
                options.to_string_lossy().split(' ').any(|w| matches!(w, "-w" | "-Werror"));
            sticks.then_some(Status::INVALID_BUILD_OPTIONS.code())
        }
        _ if call.asks("clGetPlatformInfo", sys::CL_PLATFORM_NAME) => call.answer(b"NVIDIA CUDA\0"),
        _ if call.asks("clGetProgramBuildInfo", sys::CL_PROGRAM_BUILD_LOG) => {
            call.answer(b"<kernel>:2:9: warning: careful\n\0")
        }
        _ => None,
    });
    let context = Context::new(&device(&fake).unwrap()).unwrap();
    let build = |option| builder(ProgramCache::off()).option(option).build(&context);
    build(BuildOption::NoWarnings).unwrap();
    let error = build(BuildOption::WarningsAsErrors).unwrap_err().to_string();
    assert!(error.contains("error: careful") && error.contains("k.cl:1:9"), "{error}");
}
