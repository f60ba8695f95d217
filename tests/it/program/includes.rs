//! The compiler's own preprocessor decides what is included.

use safecl::Program;

use super::{USES_N, context, first_error, output, source, value, write};
use crate::support::assert_refused;

const STRINGIFY: &str = "#define SPELL(x) #x\n#define STRINGIFY(x) SPELL(x)\n";

#[test]
fn includes_behave_as_in_c() {
    let text = r#"
        #ifndef __OPENCL_VERSION__
        #include <stdint.h>
        #include "host_only.h"
        #endif
        #if 0
        #include "once.h"
        #endif
        #include "once.h"
        #include "once.h"
        #include "a.h"
        #define CHOSEN "chosen.h"
        #include CHOSEN
        kernel void k(global int* x) {
            x[0] = once() + a() + b() + chosen();
            #include "step.h"
            #include "step.h"
            #if __has_include("step.h") && !__has_include("missing.h")
            x[2] = __LINE__;
            #endif
            #include "self.h"
            x[4] = sizeof(__FILE__);
        }"#;
    let builder = source(text)
        .define("SHIFTS_NO_LINE", 1)
        .header("once.h", "#pragma once\nint once() { return 1; }")
        .header("a.h", "#ifndef A\n#define A\n#include \"b.h\"\nint a() { return 2; }\n#endif")
        .header(
            "b.h",
            "int b();\n#ifndef B\n#define B\n#include \"a.h\"\nint b() { return 4; }\n#endif",
        )
        .header("chosen.h", "int chosen() { return 8; }")
        .header("step.h", "x[1] += 1;")
        .header("self.h", "x[3] += 1;\n#if !AGAIN\n#define AGAIN 1\n#include \"self.h\"\n#endif");
    assert_eq!(output::<i32>(&builder.build(&context()).unwrap(), 5), [15, 2, 19, 2, 5]);
}

#[test]
fn a_macro_include_finds_its_header_in_a_folder_with_a_space() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "my kernels/v.h", b"\xef\xbb\xbf// caf\xe9\r\n#define N 5");
    let text = format!("{STRINGIFY}#include STRINGIFY(v.h)\n{USES_N}");
    let path = write(folder.path(), "my kernels/k.cl", text);
    assert_eq!(value(Program::from_file(&context(), path)), 5);
}

#[test]
fn a_macro_include_keeps_the_backslashes_of_a_windows_path() {
    let (context, name) = (context(), r"users\table\x.h");
    for operand in [format!("<{name}>"), format!("\"{name}\"")] {
        let builder = source(&format!("#include HEADER\n{USES_N}")).header(name, "#define N 6");
        assert_eq!(value(builder.define("HEADER", operand).build(&context)), 6);
    }
}

/// Oclgrind's compiler treats a probe differently if its report has 15 bytes.
#[test]
fn a_macro_include_may_have_a_name_of_any_length() {
    let context = context();
    for name in (3..=8).map(|len| "h".repeat(len)) {
        let builder = source(&format!("#include HEADER\n{USES_N}")).header(&name, "#define N 6");
        assert_eq!(value(builder.define("HEADER", format!("<{name}>")).build(&context)), 6);
    }
}

#[test]
fn a_missing_header_is_named_at_its_include() {
    let context = context();
    for (text, place) in [
        ("\n#include \"gone.h\"", "k.cl:2:10"),
        ("#if 1\n\n  #include \"gone.h\"\n#endif", "k.cl:3:12"),
        ("#include <gone.h>", "k.cl:1:10"),
    ] {
        let built = source(text).build(&context);
        assert_eq!(first_error(built.clone()), place);
        assert_refused(built, &["'gone.h' file not found"]);
    }
}

#[test]
fn an_include_cycle_is_spelt_out() {
    let context = context();
    for a in [
        "#include \"b.h\"",
        "#if 1\n#include \"b.h\"\n#include \"b.h\"\n#endif",
        "#define B \"b.h\"\n#include B",
    ] {
        let builder = source("#include \"a.h\"").header("a.h", a).header("b.h", "#include \"a.h\"");
        assert_refused(builder.build(&context), &["include cycle: a.h -> b.h -> a.h"]);
    }
}

#[test]
fn nothing_runs_on_from_one_file_into_the_next() {
    let context = context();
    let main = source("#if 1\n#include \"h.h\"\n/* */\n#endif\n#if 1\n#endif");
    for (header, place) in [("\n  /* open", "h.h:2:3"), ("#if 1", "h.h:1:2"), ("#endif", "h.h:1:2")]
    {
        assert_eq!(first_error(main.clone().header("h.h", header).build(&context)), place);
    }
}

#[test]
fn a_file_may_include_itself_once_for_each_type() {
    let each = ["char", "short", "int", "long", "float"]
        .map(|ty| format!("#define T {ty}\n#include \"t.h\"\n#undef T\n"));
    let template = format!("#ifdef T\n+ sizeof(T)\n#else\n{}#endif", each.concat());
    let builder = source("kernel void k(global int* x) { *x = 0\n#include \"t.h\"\n; }");
    assert_eq!(value(builder.header("t.h", template).build(&context())), 19);
}

#[test]
fn a_macro_chooses_among_headers_under_a_condition() {
    let choose = "#if FAST\n#define H \"fast.h\"\n#else\n#define H \"slow.h\"\n#endif\n";
    let builder = source(&format!("{choose}#include H\n#include H\n{USES_N}"))
        .header("fast.h", "#pragma once\nenum { N = 1 };")
        .header("slow.h", "#pragma once\nenum { N = 2 };");
    for (fast, expected) in [(true, 1), (false, 2)] {
        assert_eq!(value(builder.clone().define("FAST", fast).build(&context())), expected);
    }
}

#[test]
fn pragma_once_holds_however_a_header_is_reached() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "types.h", "#pragma once\ntypedef struct { int a, b; } pair;");
    write(folder.path(), "impl.h", "#include \"./types.h\"\n#define N sizeof(pair)");
    let text = format!("{STRINGIFY}#include \"types.h\"\n#include STRINGIFY(impl.h)\n{USES_N}");
    assert_eq!(value(Program::from_file(&context(), write(folder.path(), "k.cl", text))), 8);
}

#[test]
fn a_header_may_choose_the_next_one_and_its_conditions() {
    let text = format!(
        "{STRINGIFY}#include STRINGIFY(first.h)\n#if AT_LEAST(2)\n#include NEXT\n#endif\n{USES_N}"
    );
    let builder = source(&text)
        .header("first.h", "#define AT_LEAST(n) (n <= 2)\n#define NEXT <second.h>")
        .header("second.h", "#define N 6");
    assert_eq!(value(builder.build(&context())), 6);
}

#[test]
fn a_header_may_count_its_own_passes() {
    let each = ["char", "short", "int", "long"]
        .map(|ty| format!("#define T {ty}\n#include \"t.h\"\n#undef T\n"));
    let template = format!(
        "#if PASS == 0\n#undef PASS\n#define PASS 1\n{}#else\n+ sizeof(T)\n#endif",
        each.concat()
    );
    let builder = source("kernel void k(global int* x) { *x = 0\n#include \"t.h\"\n; }");
    assert_eq!(value(builder.header("t.h", template).build(&context())), 15);
}

#[test]
fn a_bad_header_counts_only_if_it_is_reached() {
    let (context, text) = (context(), "#ifdef _WIN32\n#include \"wide.h\"\n#endif\n#define N 1\n");
    let builder = source(&format!("{text}{USES_N}")).header("wide.h", b"\xff\xfei\0n\0t\0");
    assert_eq!(value(builder.build(&context)), 1);
    assert_refused(builder.define("_WIN32", 1).build(&context), &["wide.h", "UTF-16"]);
}

#[test]
fn errors_at_and_behind_a_macro_include_have_their_place() {
    let context = context();
    for (text, place, message) in [
        ("#include STRINGIFY(bad.h)", "bad.h:2:2", "oops"),
        ("#include STRINGIFY(gone.h)", "k.cl:3:10", "'gone.h' file not found"),
        ("#include UNDEFINED", "k.cl:3:10", "found `UNDEFINED`"),
        ("#include STRINGIFY(bad.h)\n#if 1 +\n#endif", "k.cl:4:8", "expected value"),
    ] {
        let builder = source(&format!("{STRINGIFY}{text}")).header("bad.h", "\n oops f();");
        let built = builder.build(&context);
        assert_eq!(first_error(built.clone()), place);
        assert_refused(built, &[message]);
    }
}
