use safecl::{Buffer, BuildOption, Capabilities, DefineValue, Error, Queue, Version};

use super::{context, output, source, value, write};
use crate::support::{assert_refused, device, is_simulator, lacks, skip};

#[test]
fn defines_keep_their_type_and_value() {
    let text = "
        #if LANES != 4 || !YES || NO || SMALLEST >= 0
        #error numbers must work in conditions
        #endif
        #define PASTE(a, b) a##b
        #define VECTOR(n) PASTE(float, n)
        kernel void k(global long* x) {
            long all[] = {
                SMALLEST, sizeof(SMALLEST), 1-NEGATIVE, LARGEST, sizeof(LARGEST), LONG, sizeof(WIDE),
                as_int(TENTH), as_int(TINY), as_int(LOW), isnan(NOT_A_NUMBER), sizeof(VECTOR(LANES)),
                sizeof(TYPE), TWICE(4), sizeof(TEXT), AGAIN EMPTY,
            };
            for (int i = 0; i < 16; i++) x[i] = all[i];
        }";
    let builder = source(text)
        .define("SMALLEST", i32::MIN)
        .define("NEGATIVE", -1)
        .define("LARGEST", u32::MAX)
        .define("LONG", i64::MIN)
        .define("WIDE", 1u64)
        .define("TENTH", 0.1f32)
        .define("TINY", -1e-30f32)
        .define("LOW", f32::NEG_INFINITY)
        .define("NOT_A_NUMBER", f32::NAN)
        .define("LANES", 4usize)
        .define("YES", true)
        .define("NO", false)
        .define("TYPE", "unsigned short")
        .define("TWICE(x)", "(2 * (x)) // -D -I")
        .define("TEXT", DefineValue::string("a\"\n??/*\\"))
        .define("EMPTY", "")
        .define("AGAIN", 1)
        .define("AGAIN", 2);
    let bits = |value: f32| i64::from(value.to_bits() as i32);
    let (tenth, tiny, low) = (bits(0.1), bits(-1e-30), bits(f32::NEG_INFINITY));
    let (smallest, largest) = (i32::MIN.into(), u32::MAX.into());
    assert_eq!(
        output::<i64>(&builder.build(&context()).unwrap(), 16),
        [smallest, 4, 2, largest, 4, i64::MIN, 8, tenth, tiny, low, 1, 16, 2, 8, 9, 2]
    );
}

#[test]
fn a_double_define_is_exact() {
    if lacks(Capabilities::FP64) {
        return;
    }
    let builder = source("kernel void k(global double* x) { x[0] = A; x[1] = B; }");
    let program = builder.define("A", 0.1).define("B", f64::MAX).build(&context()).unwrap();
    assert_eq!(output::<f64>(&program, 2), [0.1, f64::MAX]);
}

#[test]
fn a_define_cannot_leave_its_line() {
    let (context, builder) = (context(), source("kernel void k() {}"));
    for value in ["1\nkernel void extra() {}", "1\r#error", "1\0", "1 \\", "1 \\ ", "1 ??/", "1 /*"]
    {
        assert_refused(
            builder.clone().define("V", value).build(&context),
            &["cannot define \"V\""],
        );
    }
    for name in ["", "1A", "A B", "A=1", "A\n", "-w", "F(", "F(a b)", "F(/*)"] {
        assert_refused(builder.clone().define(name, 1).build(&context), &["cannot define"]);
    }
    let program = builder.define("V", "1 -Werror -I \"").build(&context).unwrap();
    assert!(!program.build_options(context.device()).unwrap().contains("-Werror"));
}

#[test]
fn every_switch_is_taken_or_unsupported() {
    let (context, builder) = (context(), source("kernel void k(global int* x) { *x = 1; }"));
    for option in BuildOption::ALL {
        match builder.clone().option(option).build(&context) {
            Err(Error::Unsupported(_)) if option == BuildOption::CorrectlyRoundedDivideSqrt => {}
            built => assert_eq!(
                built.unwrap_or_else(|error| panic!("{option:?}: {error}")).kernel_names(),
                ["k"]
            ),
        }
    }
}

#[test]
fn switches_reach_the_compiler() {
    let context = context();
    let single = source("kernel void k(global int* x) { *x = sizeof(0.1); }");
    if is_simulator() {
        skip("Oclgrind ignores the switches for arithmetic");
    } else {
        assert_eq!(value(single.option(BuildOption::SinglePrecisionConstant).build(&context)), 4);
    }
    let warns = source("#warning careful\nkernel void k() {}");
    let quiet = warns.clone().option(BuildOption::NoWarnings).build(&context).unwrap();
    assert_eq!(quiet.warnings(), []);
    let strict = source("kernel void k(global int* x) { *x = 1 / 0; }");
    let strict = strict.option(BuildOption::WarningsAsErrors);
    // Neither the quiet build before nor the driver's own cache may hide the warning.
    for _ in 0..2 {
        assert_refused(strict.build(&context), &["error: division by zero", "k.cl:1:39"]);
    }
    // Nor may strictness stay on for another program.
    source(&format!("#warning {}", fastrand::u64(..))).build(&context).unwrap();
}

#[test]
fn the_language_version_is_set_or_refused() {
    let context = context();
    let builder = source("kernel void k(global int* x) { *x = __OPENCL_C_VERSION__; }");
    let build = |version| builder.clone().language(version).build(&context);
    assert_eq!(value(build(Version::V1_1)), 110);
    assert_eq!(value(build(Version::V1_2)), 120);
    if device().version() >= Version::V3_0 {
        assert_eq!(value(build(Version::V3_0)), 300);
    } else {
        assert_refused(build(Version::V3_0), &["unsupported", "OpenCL 3.0"]);
    }
    assert_refused(build(Version::new(1, 7)), &["OpenCL C 1.7"]);
}

#[test]
fn groups_may_be_uneven_from_opencl_c_2_on() {
    if lacks(Capabilities::NON_UNIFORM_WORK_GROUPS) {
        return;
    }
    let queue = Queue::new(&context()).unwrap();
    let old = source("kernel void k(global int* x) { x[get_global_id(0)] = get_local_size(0); }");
    let new = old.clone().language(Version::V3_0);
    let uniform = new.clone().option(BuildOption::UniformWorkGroupSize);
    let mut x = Buffer::<i32>::zeroed(&queue, 3).unwrap();
    let [old, uniform, new] = [old, uniform, new].map(|builder| {
        let kernel = builder.build(queue.context()).unwrap().kernel("k").unwrap();
        // SAFETY: each work-item writes its own element.
        unsafe { kernel.launch(&queue, safecl::NdRange::new(3).local(2), (&mut x,)) }
    });
    assert_refused(old, &["does not divide"]);
    assert_refused(uniform, &["does not divide"]);
    new.unwrap();
    assert_eq!(x.to_vec(&queue).unwrap(), [2, 2, 1]);
}

#[test]
fn raw_options_that_crash_drivers_never_reach_them() {
    let (context, folder) = (context(), tempfile::tempdir().unwrap());
    write(folder.path(), "a b/h.h", "#define H 100");
    let builder =
        source("#include <h.h>\nkernel void k(global int* x) { *x = H + ONE + sizeof(V); }");
    // SAFETY: each option is either standard, or refused before the driver sees it.
    let build = |options: &str| unsafe { builder.clone().raw_options(options) }.build(&context);

    let good = format!(
        r#"-D V="unsigned short" -DONE -I "{}/a b" -cl-mad-enable"#,
        folder.path().display()
    );
    assert_eq!(value(build(&good)), 103);
    assert_refused(build("-DA -D"), &["\"-D\"", "needs a value"]);
    assert_refused(build("-I"), &["\"-I\"", "needs a value"]);
    assert_refused(build("-w stray"), &["\"stray\""]);
    assert_refused(build("-D V=\"a"), &["not closed"]);
    assert_refused(build("-w\0"), &["cannot pass"]);
}

#[test]
fn raw_options_define_and_undefine_in_order() {
    let text = "#ifndef A\n#define A 7\n#endif\nkernel void k(global int* x) { *x = A; }";
    let (context, builder) = (context(), source(text).define("A", 3));
    for (options, expected) in [("-DA=1 -UA", 7), ("-U A -DA=2", 2), ("-UA", 7)] {
        // SAFETY: none of the options reaches the driver.
        let builder = unsafe { builder.clone().raw_options(options) };
        assert_eq!(value(builder.build(&context)), expected, "{options}");
    }
}

#[test]
fn an_unknown_option_is_a_build_failure() {
    // SAFETY: drivers parse this, and refuse it.
    let builder = unsafe { source("kernel void k() {}").raw_options("-cl-no-such-option") };
    let status = super::failure(builder.build(&context())).status();
    assert!(matches!(status.code(), -11 | -43), "{status}");
}
