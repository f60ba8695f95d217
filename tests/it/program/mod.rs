//! Sources, options, diagnostics, types, binaries and the cache.

mod cache;
mod corpus;
mod diagnostics;
#[cfg(feature = "embed")]
mod embedded;
mod includes;
mod loading;
mod options;
mod recursion;
mod sharing;
mod sources;
mod spirv;
mod structs;
mod types;

use std::{
    fs,
    path::{Path, PathBuf},
};

use safecl::{
    Buffer, Context, Element, Error, Program, ProgramBuildFailure, ProgramBuilder, Queue,
    error::Severity,
};

use crate::support::device;

const USES_N: &str = "kernel void k(global int* x) { *x = N; }";

fn context() -> Context {
    Context::new(&device()).unwrap()
}

fn source(text: &str) -> ProgramBuilder {
    Program::builder().source("k.cl", text)
}

/// Writes a file, and the folders that it needs.
fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

/// What the program's kernel `k` writes to its one argument, which has `len` elements.
fn output<T: Element>(program: &Program, len: usize) -> Vec<T> {
    let queue = Queue::new(program.context()).unwrap();
    let mut out = Buffer::<T>::zeroed(&queue, len).unwrap();
    // SAFETY: the tests' kernels write at most `len` elements.
    unsafe { program.kernel("k").unwrap().launch(&queue, 1, (&mut out,)) }.unwrap();
    out.to_vec(&queue).unwrap()
}

fn value(program: safecl::Result<Program>) -> i32 {
    output(&program.unwrap(), 1)[0]
}

#[track_caller]
fn failure<T>(result: safecl::Result<T>) -> ProgramBuildFailure {
    match result {
        Err(Error::ProgramBuildFailure(failure)) => failure,
        Err(other) => panic!("expected a build failure, found: {other}"),
        Ok(_) => panic!("expected a build failure"),
    }
}

/// The first error's `file:line:column`, without the file's folder.
#[track_caller]
fn first_error<T>(result: safecl::Result<T>) -> String {
    let failure = failure(result);
    let error = failure.diagnostics().iter().find(|found| found.severity() == Severity::Error);
    let place = error.and_then(|error| {
        let file = Path::new(error.file()?).file_name()?.display();
        Some(format!("{file}:{}:{}", error.line()?, error.column()?))
    });
    place.unwrap_or_else(|| panic!("no error has a place in: {}", failure.build_log()))
}
