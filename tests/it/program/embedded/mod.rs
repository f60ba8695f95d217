//! `folder` holds files as people save them. `scripts/check-embedding` tests links and rebuilds.

use std::path::Path;

use safecl::{EmbeddedFolder, Program, ProgramBuilder};

use super::{USES_N, context, failure, first_error, value, write};
use crate::support::assert_refused;

static FOLDER: EmbeddedFolder = safecl::embed!("tests/it/program/embedded/folder");
const PATH: &str = "tests/it/program/embedded/folder";

fn embedded(text: &str) -> ProgramBuilder {
    FOLDER.builder().source("main.cl", text)
}

#[test]
fn editors_files_are_left_out() {
    let names = [
        "broken.cl",
        "k.cl",
        "logo.png",
        "my headers/größe.h",
        "my headers/table.def",
        "once.h",
        "wide.h",
    ];
    assert_eq!(Vec::from_iter(FOLDER.names()), names);
}

#[test]
fn files_behave_as_they_do_on_disk() {
    let context = context();
    for (builder, root) in [(FOLDER.builder(), Path::new("")), (Program::builder(), PATH.as_ref())]
    {
        let good = builder.clone().file(root.join("k.cl")).include_dir(root.join("my headers"));
        let good = good.define("NEXT", "<table.def>");
        let program = good.build(&context);
        let files = program.as_ref().unwrap().files().len();
        assert_eq!((value(program), files), (113, if root == PATH { 5 } else { 0 }));
        assert_refused(good.define("WIDE", 1).build(&context), &["wide.h", "line 1", "UTF-16"]);

        let binary = builder.clone().file(root.join("logo.png")).build(&context);
        assert_refused(binary, &["logo.png", "NUL byte on line 3"]);
        let failure = failure(builder.file(root.join("broken.cl")).build(&context));
        let error = &failure.diagnostics()[0];
        assert_eq!(Path::new(error.file().unwrap()), Path::new(PATH).join("broken.cl"));
        assert_eq!((error.line(), error.source_line()), (Some(2), Some(" oops f();")));
    }
}

#[test]
fn a_file_on_disk_is_not_found() {
    let context = context();
    let built = FOLDER.build(&context, "Cargo.toml");
    assert_refused(built, &["`Cargo.toml` is not in the embedded folder", PATH, "touch"]);

    let disk = tempfile::tempdir().unwrap();
    let header = write(disk.path(), "n.h", "#define N 1").display().to_string();
    let [quoted, angled] = [format!("\"{header}\""), format!("<{header}>")];
    for name in [&quoted, &angled, "\"n.h\"", "<Cargo.toml>", "\"../mod.rs\"", "HEADER"] {
        let builder = embedded(&format!("#include {name}\n{USES_N}")).define("HEADER", &*angled);
        let built = builder.include_dir(disk.path()).build(&context);
        assert_eq!(first_error(built.clone()), "main.cl:1:10");
        assert_refused(built, &["file not found", "the embedded folder"]);
    }
}

#[test]
fn the_driver_is_not_left_to_read_a_file() {
    let (context, disk) = (context(), tempfile::tempdir().unwrap());
    let header = write(disk.path(), "n.h", "#define N 1").display().to_string();
    for (start, end, why) in [
        ("#include_next ", "", "cannot use this directive"),
        ("#import ", "", "cannot use this directive"),
        ("#inc\\\nlude ", "", "cannot use this directive"),
        ("#pragma GCC dependency ", "", "cannot use this directive"),
        ("??=include ", "", "file not found"),
        ("\u{a0}#include ", "", "file not found"),
        ("#define HAS(x) __has_include(x)\n#if HAS(", ")\n#endif", "needs_a_plain_name"),
    ] {
        let built = embedded(&format!("{start}\"{header}\"{end}\n")).build(&context);
        assert_refused(built, &[why]);
    }
    // SAFETY: the option is refused.
    let with_option = unsafe { embedded(USES_N).raw_options("-include n.h") };
    assert_refused(with_option.build(&context), &["-include", "reads no file"]);

    // What the compiler skips does no harm.
    let text = format!(
        "#ifndef __OPENCL_VERSION__\n#include <stdint.h>\n#include_next <math.h>\n#endif
        #if defined(__has_include) && __has_include(<once.h>) && !__has_include(<{header}>)
        #define N 7\n#endif\n{USES_N}"
    );
    let program = embedded(&text).build(&context).unwrap();
    assert_eq!(program.warnings(), []);
    assert!(!program.build_options(context.device()).unwrap().contains("-I"));
    assert_eq!(value(Ok(program)), 7);
}
