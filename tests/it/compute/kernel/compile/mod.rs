//! What rustc says about kernels. The files beside this one are its input, and are not modules.

use std::{
    cmp::Reverse,
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Output},
    time::SystemTime,
};

use crate::support::skip;

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

/// Checks `source` as a library that depends on `safecl`. `None` if there is no such compiler.
fn check(compiler: &str, safecl: &Path, source: &str) -> Option<Output> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("input.rs"), source).unwrap();
    Command::new(compiler)
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=short"])
        .arg(format!("--extern=safecl={}", safecl.display()))
        .arg(format!("-Ldependency={}", safecl.parent()?.display()))
        .arg("--out-dir")
        .args([folder.path(), &folder.path().join("input.rs")])
        .output()
        .ok()
}

/// The latest build of the crate that has kernels, and that the compiler can read.
fn library(compiler: &str, folder: &Path) -> Option<PathBuf> {
    let is_ours = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("libsafecl-") && name.ends_with(".rlib")
    };
    let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let mut builds = Vec::from_iter(paths.filter(is_ours));
    builds.sort_by_key(|path| Reverse(modified(path)));
    let has_kernels = |path: &PathBuf| {
        check(compiler, path, "pub use safecl::compute::Item;")
            .is_some_and(|run| run.status.success())
    };
    builds.into_iter().find(has_kernels)
}

/// Asserts that the compiler says the text of each `//~` comment about its line, and nothing else.
fn assert_diagnostics(compiler: &str, source: &str) {
    // No driver takes part, so once is enough for each build of the tests.
    let program = env::current_exe().unwrap();
    let passed = program.with_extension(format!("{compiler}-passed"));
    if modified(&passed) > modified(&program) {
        return skip("it has passed since the tests were built");
    }
    let Some(safecl) = library(compiler, program.parent().unwrap()) else {
        return skip(&format!("there is no {compiler}, or no build of the crate for it"));
    };
    let printed = String::from_utf8(check(compiler, &safecl, source).unwrap().stderr).unwrap();
    let mut said = Vec::from_iter(printed.lines().filter(|line| line.contains(".rs:")));
    let comments = (1..)
        .zip(source.lines())
        .flat_map(|(number, line)| line.split(" //~ ").skip(1).map(move |text| (number, text)));
    for (number, text) in comments {
        let place = format!("input.rs:{number}:");
        let found = said.iter().position(|said| said.contains(&place) && said.contains(text));
        said.remove(found.unwrap_or_else(|| panic!("no `{text}` on line {number}:\n{printed}")));
    }
    assert!(said.is_empty(), "unexpected:\n{}", said.join("\n"));
    assert_eq!(printed.is_empty(), !source.contains("//~"), "{printed}");
    fs::write(passed, compiler).unwrap();
}

#[test]
fn each_mistake_gets_a_plain_error_on_its_line() {
    assert_diagnostics("rustc", include_str!("mistakes.rs"));
}

#[test]
fn the_expanded_code_causes_no_warning() {
    assert_diagnostics("clippy-driver", include_str!("strict.rs"));
}
