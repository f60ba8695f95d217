use safecl::{Error, Program, error::SourceError};

use super::{USES_N, context, failure, output, source, value, write};
use crate::support::{assert_refused, is_simulator, skip};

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
fn a_long_expression_does_not_overflow_the_callers_stack() {
    let sum = " + a".repeat(3000);
    let text = format!("kernel void k(global uint* x) {{ uint a = *x; *x = a{sum}; }}");
    let small = std::thread::Builder::new().stack_size(256 << 10);
    let context = context();
    let build = small.spawn(move || Program::build(&context, &text)).unwrap();
    assert_eq!(build.join().unwrap().unwrap().kernel_names(), ["k"]);
}
