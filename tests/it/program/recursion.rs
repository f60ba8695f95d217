use safecl::Program;

use super::{context, source, value};
use crate::support::{assert_refused, skip};

#[test]
fn recursion_never_reaches_a_compiler_that_crashes_on_it() {
    let context = context();
    let main = "kernel void k(global int* x) { *x = f(3); }";
    for functions in [
        "int f(int n) {\n#if 0\nreturn f(n);\n#endif\nreturn n; }",
        "#define CHECK(x)\nint f(int n) { CHECK(f(n - 1)); return n; }",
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
fn hidden_recursion_is_found_too() {
    let context = context();
    if !matches!(context.device().platform().name(), "rusticl" | "Portable Computing Language") {
        return skip("recursion is left to this compiler");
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
