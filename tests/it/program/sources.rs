use safecl::{Error, Program, error::SourceError};

use super::{context, failure, first_error, output, source, value, write};
use crate::support::{assert_refused, is_simulator, skip};

const USES_N: &str = "kernel void k(global int* x) { *x = N; }";

#[test]
fn a_file_finds_the_headers_beside_it_whatever_its_path() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "my kernels/größe.h", "#include \"sub dir/n.h\"");
    write(folder.path(), "my kernels/sub dir/n.h", "#include \"m.h\"\n#include <top.h>");
    write(folder.path(), "my kernels/sub dir/m.h", "#define N (TOP + 2)");
    write(folder.path(), "my kernels/top.h", "#define TOP 40");
    let path = write(folder.path(), "my kernels/k é.cl", format!("#include \"größe.h\"\n{USES_N}"));
    assert_eq!(value(Program::from_file(&context(), path)), 42);
}

#[test]
fn files_work_as_people_save_them() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "n.h", b"\xef\xbb\xbf// caf\xe9\r\n#define N \\\r\n  7 // the end \\");
    let first =
        write(folder.path(), "a.cl", b"\xef\xbb\xbf/* \xfc */\r#include \"n.h\"\r// no newline");
    let kernel =
        b"\xef\xbb\xbfkernel void k(global int* x) {\r\n x[0] = N; x[1] = sizeof(\"\xe9\"); }";
    let second = write(folder.path(), "b.cl", kernel);
    let builder = Program::builder().define("UNUSED", 1).file(first).file(second);
    assert_eq!(output::<i32>(&builder.build(&context()).unwrap(), 2), [7, 2]);
}

#[test]
fn headers_in_memory_come_first_and_then_folders_in_order() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "first one/b.h", "#define B 20");
    write(folder.path(), "second/a.h", "#error hidden by the header in memory");
    write(folder.path(), "second/b.h", "#error hidden by the first folder");
    write(folder.path(), "second/c.h", "#define C 3");
    let builder = source(&format!("#include \"a.h\"\n#include <b.h>\n#include \"c.h\"\n{USES_N}"))
        .header("a.h", "#include \"lib/a.h\"")
        .header("lib/a.h", "#include \"n.h\"")
        .header("lib/n.h", "#define N (100 + B + C)")
        .include_dir(folder.path().join("first one"))
        .include_dir(folder.path().join("second"));
    assert_eq!(value(builder.build(&context())), 123);
}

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
fn an_include_that_only_the_compiler_can_work_out_is_left_to_it() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "n5.h", "#define N 5\n");
    let text = format!("#define QUOTE(x) #x\n#define H(n) QUOTE(n.h)\n#include H(n5)\n{USES_N}");
    assert_eq!(value(Program::from_file(&context(), write(folder.path(), "k.cl", text))), 5);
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
    for a in ["#include \"b.h\"", "#if 1\n#include \"b.h\"\n#endif"] {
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
fn unreadable_sources_are_refused_with_the_cause() {
    let (context, folder) = (context(), tempfile::tempdir().unwrap());
    let missing = Program::from_file(&context, folder.path().join("gone.cl")).unwrap_err();
    assert!(missing.to_string().contains("gone.cl"));
    let Error::Source(source_error) = missing else { panic!("{missing}") };
    let SourceError::Read { cause, .. } = *source_error else { panic!("{source_error}") };
    assert_eq!(cause.kind(), std::io::ErrorKind::NotFound);

    assert_refused(Program::from_file(&context, folder.path()), &["cannot read"]);
    assert_refused(Program::build(&context, "\n// a\0b"), &["NUL byte on line 2"]);
    write(folder.path(), "wide.h", b"\xff\xfei\0n\0t\0");
    let path = write(folder.path(), "k.cl", "#include \"wide.h\"");
    assert_refused(Program::from_file(&context, path), &["wide.h", "UTF-16"]);
    assert_refused(Program::builder().build(&context), &["no source"]);
}

#[test]
fn more_than_64_mib_is_refused() {
    let (context, folder) = (context(), tempfile::tempdir().unwrap());
    assert_refused(Program::build(&context, &" ".repeat((64 << 20) + 1)), &["64 MiB"]);
    let path = folder.path().join("huge.cl");
    std::fs::File::create(&path).unwrap().set_len(1 << 30).unwrap();
    assert_refused(Program::from_file(&context, path), &["huge.cl", "64 MiB"]);
    let repeated = source(&"#include \"h\"\n".repeat(65)).header("h", " ".repeat(1 << 20));
    assert_refused(repeated.build(&context), &["64 MiB"]);
}

#[test]
fn a_program_may_have_no_kernels() {
    let context = context();
    for text in ["", "// nothing", "int helper(int x) { return x; }"] {
        let program = Program::build(&context, text).unwrap();
        assert!(program.kernel_names().is_empty());
        assert_refused(program.kernel("k"), &["no kernel `k`", "has no kernels"]);
    }
}

#[test]
fn a_misspelt_kernel_gets_a_suggestion_and_any_other_a_list() {
    let program =
        Program::build(&context(), "kernel void saxpy() {} kernel void blur() {}").unwrap();
    for name in ["saxyp", "SAXPY", "saxpy\0"] {
        assert_refused(program.kernel(name), &["did you mean `saxpy`?"]);
    }
    assert_refused(program.kernel("transpose"), &["it has `blur`, `saxpy`"]);
}

#[test]
fn a_function_that_is_defined_nowhere_is_named() {
    let text = "int nowhere(int); kernel void k(global int* x) { *x = nowhere(1); }";
    if is_simulator() {
        return skip("Oclgrind builds a call to a function that is defined nowhere");
    }
    assert!(failure(Program::build(&context(), text)).to_string().contains("nowhere"));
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
fn a_long_expression_does_not_overflow_the_callers_stack() {
    let sum = " + a".repeat(3000);
    let text = format!("kernel void k(global uint* x) {{ uint a = *x; *x = a{sum}; }}");
    let small = std::thread::Builder::new().stack_size(256 << 10);
    let context = context();
    let build = small.spawn(move || Program::build(&context, &text)).unwrap();
    assert_eq!(build.join().unwrap().unwrap().kernel_names(), ["k"]);
}

#[test]
fn recursion_never_reaches_a_compiler_that_crashes_on_it() {
    let context = context();
    let main = "kernel void k(global int* x) { *x = f(3); }";
    for functions in [
        "int f(int n) {\n#if 0\nreturn f(n);\n#endif\nreturn n; }",
        "int g(int n) { return n; } int f(int n) { if (n) { return g(g(n)); } return g(0); }",
        "int f(int n) { return n + sizeof(f(n)) - 4; }",
        "__attribute__((overloadable)) int f(long n) { return n; }
         __attribute__((overloadable)) int f(int n) { return f((long)n); }",
    ] {
        assert_eq!(value(source(functions).source("main.cl", main).build(&context)), 3);
    }
    if !matches!(context.device().platform().name(), "rusticl" | "Portable Computing Language") {
        return skip("recursion is left to this compiler");
    }
    for (functions, cycle) in [
        ("int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }", "f -> f"),
        ("int f(int); int g(int n) { return f(n); } int f(int n) { return g(n); }", "f -> g -> f"),
    ] {
        assert_refused(source(functions).source("main.cl", main).build(&context), &[cycle]);
    }
}

#[test]
fn hidden_recursion_never_reaches_rusticls_kernels() {
    let context = context();
    if context.device().platform().name() != "rusticl" {
        return skip("only rusticl crashes on creating a recursive kernel");
    }
    let main = "int f(int); kernel void k(global int* x) { *x = f(*x); }";
    for function in [
        "#define AGAIN(n) f(n)\nint f(int n) { return n ? AGAIN(n - 1) : 0; }",
        "#define DEFINE(name) int name(int n) { return n ? name(n - 1) : 0; }\nDEFINE(f)",
        "#ifndef GUARD\n#define GUARD\nint f(int n) { return n ? f(n - 1) : 0; }\n#endif",
        "__attribute__((overloadable)) int g(int n) { return n; }
         int f(int n) { return n ? f(g(n) - 1) : 0; }",
    ] {
        assert_refused(source(function).source("main.cl", main).build(&context), &["f -> f"]);
    }
    let f = source("int g(int); int f(int n) { return g(n); }").compile(&context).unwrap();
    let g = source(main).source("g.cl", "int g(int n) { return f(n); }").compile(&context).unwrap();
    assert_refused(Program::link(&context, &[&f, &g]), &["f -> g -> f"]);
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
