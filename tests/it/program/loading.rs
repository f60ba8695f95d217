//! Programs that are linked, or come from anything but source.

use safecl::{
    Buffer, Capabilities, Context, Error, Program, ProgramCache, ProgramObject, Queue, Version,
};

use super::{context, failure, first_error, output, source, spirv::spirv, value};
use crate::support::{assert_refused, device, is_simulator, lacks, skip};

const REAL: &str = "typedef float real; kernel void k(global real* x) { *x = 2; }";

/// Asserts that the kernel of `REAL` works, and knows its parameter's type.
fn assert_real(program: &Program) {
    assert_eq!(output::<f32>(program, 1), [2.0]);
    let queue = Queue::new(program.context()).unwrap();
    let mut wrong = Buffer::<i32>::zeroed(&queue, 1).unwrap();
    // SAFETY: the launch is refused.
    let launched = unsafe { program.kernel("k").unwrap().launch(&queue, 1, (&mut wrong,)) };
    assert_refused(launched, &["expected `Buffer<f32>`"]);
}

#[test]
fn objects_and_libraries_link_and_keep_their_types() {
    let context = context();
    let compile = |text| source(text).header("one.h", "#define ONE 1").compile(&context).unwrap();
    let one = compile("#include \"one.h\"\ntypedef int real; real one() { return ONE; }");
    // Signed arithmetic in one object alone makes rusticl mix versions of SPIR-V, and fail.
    let two = compile("int one(); int two() { return 2u * one(); }");
    let main =
        compile("typedef float real; int two(); kernel void k(global real* x) { *x = two(); }");
    let library = ProgramObject::library(&context, &[&one, &two]).unwrap();
    assert_real(&Program::link(&context, &[&main, &library, &one]).unwrap());
}

#[test]
fn a_kernel_without_parameters_leaves_the_others_checked() {
    let context = context();
    let builder = source(REAL).source("bare.cl", "kernel void a() {} kernel void z(void) {}");
    let linked = Program::link(&context, &[&builder.compile(&context).unwrap()]);
    for program in [builder.build(&context).unwrap(), linked.unwrap()] {
        assert_real(&program);
        let queue = Queue::new(&context).unwrap();
        // SAFETY: the kernel does nothing.
        unsafe { program.kernel("z").unwrap().launch(&queue, 1, ()) }.unwrap();
        queue.finish().unwrap();
    }
}

#[test]
fn compile_and_link_failures_are_one_type() {
    let context = context();
    assert_eq!(first_error(source("\n oops f();").define("A", 1).compile(&context)), "k.cl:2:2");
    let a = source("int nowhere(int); kernel void k(global int* x) { *x = nowhere(1); }");
    let a = a.compile(&context).unwrap();
    if is_simulator() {
        skip("Oclgrind links a call to a function that is defined nowhere");
    } else {
        let shown = failure(Program::link(&context, &[&a])).to_string();
        assert!(shown.contains("nowhere"), "{shown}");
    }

    assert_refused(Program::link(&context, &[]), &["at least one"]);
    assert_refused(Program::link(&super::context(), &[&a]), &["another context"]);
}

#[test]
fn a_name_that_is_defined_twice_does_not_end_the_process() {
    if !is_simulator() {
        return skip("only Oclgrind would exit");
    }
    let (context, private) = (context(), source("static int own() { return 1; }"));
    for text in ["int again() { return own(); }", "constant int again[2] = {1, 2};"] {
        let [a, b] =
            [(); 2].map(|()| private.clone().source("b.cl", text).compile(&context).unwrap());
        assert_refused(Program::link(&context, &[&a, &b]), &["`again` is defined twice"]);
    }
}

#[test]
fn a_saved_binary_loads_in_another_context_with_its_types() {
    let bytes = source(REAL).build(&context()).unwrap().to_binary().unwrap();
    // SAFETY: the bytes are from `to_binary`.
    let loaded = unsafe { Program::from_binary(&context(), &bytes) }.unwrap();
    assert_real(&loaded);
    // SAFETY: as above.
    assert_real(
        &unsafe { Program::from_binary(&context(), &loaded.to_binary().unwrap()) }.unwrap(),
    );
}

#[test]
fn a_truncated_or_flipped_binary_never_reaches_the_driver() {
    let context = context();
    let bytes = source(REAL).build(&context).unwrap().to_binary().unwrap();
    // SAFETY: the bytes are damaged, not forged.
    let load = |bytes: &[u8]| unsafe { Program::from_binary(&context, bytes) };
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let at = random.usize(8..bytes.len());
        assert_refused(load(&bytes[..at]), &["truncated or damaged"]);
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << random.u8(..8);
        assert_refused(load(&flipped), &["truncated or damaged"]);
    }
    assert_refused(load(b""), &["to_binary"]);
}

#[test]
fn the_drivers_own_binaries_load() {
    let context = context();
    let binaries = source(REAL).build(&context).unwrap().device_binaries().unwrap();
    // SAFETY: the binaries are as the driver gave them, or refused before it sees them.
    unsafe {
        let loaded = Program::from_device_binaries(&context, &binaries).unwrap();
        assert_eq!(output::<f32>(&loaded, 1), [2.0]);
        assert_refused(Program::from_device_binaries(&context, &[b""]), &["a binary for each"]);
    }
}

#[test]
fn a_context_of_two_devices_builds_saves_and_caches() {
    if device().platform().name() != "Portable Computing Language" {
        return skip("only PoCL makes up a second device");
    }
    let kind = if device().name().starts_with("pthread") { "pthread pthread" } else { "cpu cpu" };
    crate::support::in_new_process(&[("POCL_DEVICES", kind)], || {
        let context = Context::with_devices(&device().platform().devices().unwrap()).unwrap();
        assert_eq!(context.devices().len(), 2);
        let cache = tempfile::tempdir().unwrap();
        let builder = source(REAL).cache(ProgramCache::in_folder(cache.path()));
        let bytes = builder.build(&context).unwrap().to_binary().unwrap();
        // SAFETY: the bytes are from `to_binary`.
        assert_real(&unsafe { Program::from_binary(&context, &bytes) }.unwrap());
        context.trim();
        assert!(builder.build(&context).unwrap().is_from_cache());

        let broken = failure(source("oops f();").build(&context));
        assert_eq!((broken.device_logs().len(), broken.diagnostics().len()), (2, 1));
    });
}

#[test]
fn spirv_builds_with_specialization_constants() {
    let (context, module) = (context(), spirv());
    // SAFETY: the module is valid, and the others are refused before the driver sees them.
    unsafe {
        if lacks(Capabilities::IL) {
            return assert_refused(Program::from_il(&context, &module), &["unsupported", "IL"]);
        }
        let plain = Program::from_il(&context, &module).unwrap();
        assert_eq!(output::<u32>(&plain, 1), [5]);
        assert_eq!(plain.il().unwrap(), module);
        let specialized = Program::builder().specialize(7, 42u32).build_il(&context, &module);
        assert_eq!(output::<u32>(&specialized.unwrap(), 1), [42]);

        let unknown = Program::builder().specialize(8, 1u32).build_il(&context, &module);
        assert_refused(unknown, &["specialization constant 8"]);
        assert_refused(source("").build_il(&context, &module), &["no sources"]);
        for bad in [&b""[..], REAL.as_bytes(), &module[..module.len() - 1]] {
            assert_refused(Program::from_il(&context, bad), &["not SPIR-V"]);
        }
    }
}

#[test]
fn built_in_kernels_are_offered_or_unsupported() {
    let context = context();
    let missing = Program::from_built_in_kernels(&context, &["no.such.kernel"]).unwrap_err();
    assert!(matches!(missing, Error::Unsupported(_)), "{missing}");
    assert!(missing.to_string().contains("`no.such.kernel`"));

    let name = "pocl.add.i8";
    if !device().built_in_kernels().unwrap().iter().any(|offered| offered == name) {
        return skip("the device has no built-in kernel that this test knows");
    }
    let program = match Program::from_built_in_kernels(&context, &[name]) {
        Err(Error::ProgramBuildFailure(_)) => {
            return skip("this package of PoCL lists built-in kernels, but lacks their source");
        }
        program => program.unwrap(),
    };
    let queue = Queue::new(&context).unwrap();
    let a = Buffer::from_slice(&queue, &[1i8, 2]).unwrap();
    let mut sum = Buffer::<i8>::zeroed(&queue, 2).unwrap();
    // SAFETY: each work-item adds its own elements.
    unsafe { program.kernel(name).unwrap().launch(&queue, 2, (&a, &a, &mut sum)) }.unwrap();
    assert_eq!(sum.to_vec(&queue).unwrap(), [2, 4]);
}

#[test]
fn an_adopted_program_outlives_its_first_owner() {
    let context = context();
    let original = source(REAL).cache(ProgramCache::off()).build(&context).unwrap();
    let unlinked = source(REAL).compile(&context).unwrap();
    // SAFETY: the programs are alive, and are not built again.
    let adopted = unsafe {
        assert_refused(
            Program::from_raw(&super::context(), original.as_raw()),
            &["another context"],
        );
        assert_refused(Program::from_raw(&context, unlinked.as_raw()), &["not built"]);
        assert_refused(Program::from_raw(&context, std::ptr::null_mut()), &["null"]);
        Program::from_raw(&context, original.as_raw()).unwrap()
    };
    drop(original);
    assert_real(&adopted);
}

#[test]
fn a_program_answers_queries() {
    let (context, device) = (context(), device());
    let builder = source("kernel void k(global int* x) { *x = N; }").define("N", 3);
    let builder = builder.language(Version::V1_2).cache(ProgramCache::off());
    let program = builder.build(&context).unwrap();
    assert!(program.source().unwrap().contains("#define N 3\n"));
    assert!(program.build_options(&device).unwrap().contains("-cl-std=CL1.2"));
    match program.global_variable_size(&device) {
        Err(Error::Unsupported(_)) => assert!(device.version() < Version::V2_0),
        size => assert_eq!(size.unwrap(), 0),
    }
    assert_eq!(value(Ok(program)), 3);
}
