//! The expected places are the same for every driver.

use safecl::{
    Program, ProgramBuildFailure, ProgramCache,
    error::{Severity, Status},
};

use super::{context, failure, first_error, source, write};
use crate::support::{device, in_new_process, skip};

#[test]
fn an_error_on_line_1_stays_there_behind_defines_with_the_cache_on_and_off() {
    let (context, folder) = (context(), tempfile::tempdir().unwrap());
    let builder = source("kernel void k() { int x = ; }").define("A", 1).define("B", 2.0f32);
    for cache in [ProgramCache::off(), ProgramCache::in_folder(folder.path())] {
        assert_eq!(first_error(builder.clone().cache(cache).build(&context)), "k.cl:1:27");
    }
}

#[test]
fn errors_are_placed_in_the_file_that_has_them() {
    let context = context();
    let place = |text: &str| {
        let builder = Program::builder()
            .source("first.cl", "int a();\nint b();")
            .source("k.cl", text)
            .header("good.h", "int c();\n\n\nint d();")
            .header("bad.h", "#include \"good.h\"\n  oops e();")
            .define("BROKEN", "1 +");
        first_error(builder.build(&context))
    };
    assert_eq!(place("\n#include \"bad.h\""), "bad.h:2:3");
    assert_eq!(place("#include \"good.h\"\n oops f();"), "k.cl:2:2");
    assert_eq!(place("#if 0\n#include \"good.h\"\n#else\n oops f();\n#endif"), "k.cl:4:2");
    assert_eq!(place("#if 0\n#include \"good.h\"\n#endif\n oops f();"), "k.cl:4:2");
    assert_eq!(place("\t/* größe */ oops f();"), "k.cl:1:14");
    assert_eq!(place("#define ID(x) x\nint f() { return ID(oops); }"), "k.cl:2:21");
    assert_eq!(place("#define BAD oops\nint f() { return BAD; }"), "k.cl:2:18");
    assert_eq!(place("int f() { return BROKEN; }"), "k.cl:1:24");
    assert_eq!(place("int f() {\n  return 1;"), "k.cl:2:12");
    assert_eq!(place("#line 70 \"made.y\"\n\n oops f();"), "made.y:71:2");
}

#[test]
fn an_error_in_a_macro_shows_its_definition() {
    let context = context();
    let builder =
        source("#include \"m.h\"\nint f(int x) { return TWICE(x); }\nint g() { return N; }")
            .header("m.h", "\n#define TWICE(x) \\\n    (x + quantity)")
            .define("N", "1 + nope");
    let failure = failure(builder.build(&context));
    let places =
        failure.diagnostics().iter().map(|d| (d.severity(), d.file(), d.line(), d.column()));
    let expected = [
        (Severity::Error, "k.cl", 2, 23),
        (Severity::Note, "m.h", 3, 10),
        (Severity::Error, "k.cl", 3, 18),
        (Severity::Note, "<defines>", 1, 15),
    ];
    let expected = expected
        .map(|(severity, file, line, column)| (severity, Some(file), Some(line), Some(column)));
    assert!(places.eq(expected), "{failure}\n{}", failure.build_log());
    assert!(failure.to_string().contains("3 |     (x + quantity)"), "{failure}");
}

#[test]
fn no_name_is_mistaken_for_the_drivers_own() {
    let context = context();
    for name in ["input.cl", "<kernel>", "1", "", "a \"b\": error: c\\d\n??/"] {
        let builder =
            Program::builder().define("A", 1).source(name, "\n").source(name, " oops f();");
        let failure = failure(builder.build(&context));
        let error = &failure.diagnostics()[0];
        assert_eq!((error.file(), error.line(), error.column()), (Some(name), Some(1), Some(2)));
        assert_eq!(error.source_line(), Some(" oops f();"));
    }
}

#[test]
fn a_saved_file_is_named_by_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "my é/k.cl", b"\xef\xbb\xbf\r\n\r\n/* \xe9 */ oops f();\r\n");
    let failure = failure(Program::from_file(&context(), &path));
    let error = &failure.diagnostics()[0];
    assert_eq!((error.file(), error.line(), error.column()), (path.to_str(), Some(3), Some(9)));
}

#[test]
fn a_failure_prints_as_rustc_does_and_keeps_the_log() {
    let text = "kernel void k(global int* x) {\n    *x = quantity;\n}";
    let failure = failure(source(text).build(&context()));
    let expected = "\
the program failed to build with CL_BUILD_PROGRAM_FAILURE (-11)

error: use of undeclared identifier 'quantity'
 --> k.cl:2:10
  |
2 |     *x = quantity;
  |          ^^^^^^^^";
    assert_eq!(failure.to_string(), expected);
    assert!(failure.build_log().contains("undeclared identifier 'quantity'"));
}

#[test]
fn a_log_of_unknown_shape_is_shown_whole() {
    let log = "Compilation started\nline 3 is wrong\n  ^\nk.cl:1:1: warning: beside the point";
    let failure = ProgramBuildFailure::new(Status::BUILD_PROGRAM_FAILURE, log);
    assert!(failure.to_string().ends_with(log));
}

#[test]
fn an_error_is_shown_after_any_number_of_warnings() {
    let warnings: String = (1..=500).map(|line| format!("k.cl:{line}:1: warning: hm\n")).collect();
    let log = warnings + "k.cl:501:1: error: the cause";
    let shown = ProgramBuildFailure::new(Status::BUILD_PROGRAM_FAILURE, log).to_string();
    assert!(shown.contains("error: the cause") && shown.ends_with("and 450 more diagnostics"));
}

#[test]
fn a_clean_build_has_no_warnings() {
    let text = "kernel void k(global float* x) { x[get_global_id(0)] *= 2; }";
    assert_eq!(source(text).build(&context()).unwrap().warnings(), []);
}

#[test]
fn warnings_can_be_read_and_are_logged() {
    if device().platform().name() == "rusticl" {
        return skip("rusticl gives no log for a good build");
    }
    // NVIDIA's own cache forgets warnings.
    let variables = [("SAFECL_LOG", "debug"), ("SAFECL_CACHE", "off"), ("CUDA_CACHE_DISABLE", "1")];
    let printed = in_new_process(&variables, || {
        let builder = source("\n#warning careful\nkernel void k() {}").define("A", 1);
        let program = builder.build(&context()).unwrap();
        let [warning] = program.warnings() else { panic!("{:?}", program.warnings()) };
        assert_eq!((warning.severity(), warning.line()), (Severity::Warning, Some(2)));
        assert!(program.build_log(&device()).unwrap().contains("careful"));
    });
    let Some(printed) = printed else { return };
    for part in
        ["warning: careful", "k.cl:2:2", "built a program", "compiler options", "turned off"]
    {
        assert!(printed.stderr.contains(part), "`{part}` is missing from: {}", printed.stderr);
    }
    assert!(!printed.stderr.contains("noinline") && !printed.stderr.contains("Compilation"));
}
