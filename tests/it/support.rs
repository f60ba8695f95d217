//! What tests of every area share. They run on `Device::best()`, and fail if there is none.

use std::{io::Write, path::PathBuf, process::Command};

use safecl::{Capabilities, Context, Device, Kernel, Program, Queue};

pub fn device() -> Device {
    Device::best().unwrap()
}

/// A queue in a context of its own.
pub fn queue() -> Queue {
    Queue::new(&Context::new(&device()).unwrap()).unwrap()
}

pub fn kernel(queue: &Queue, source: &str, name: &str) -> Kernel {
    Program::build(queue.context(), source).unwrap().kernel(name).unwrap()
}

/// Oclgrind is thousands of times slower than a driver, so tests give it less to do.
pub fn is_simulator() -> bool {
    device().platform().name() == "Oclgrind"
}

/// Says aloud, past the test runner's capture, that the current test is cut short.
pub fn skip(reason: &str) {
    let thread = std::thread::current();
    let _ = writeln!(std::io::stderr(), "SKIPPED {}: {reason}", thread.name().unwrap_or("a test"));
}

/// Whether the test must be skipped on this device. Another driver in CI must be able to run it.
pub fn lacks(needed: Capabilities) -> bool {
    let missing = needed - device().capabilities();
    if !missing.is_empty() {
        skip(&format!("the device lacks {missing}"));
    }
    !missing.is_empty()
}

/// Whether a test of loops without a known limit must be skipped.
#[cfg(feature = "algorithms")]
pub fn cuts_loops_short() -> bool {
    let llvmpipe = device().name().starts_with("llvmpipe");
    if llvmpipe {
        skip("the device takes no loop without a known limit");
    }
    llvmpipe
}

/// Asserts that `result` is an error whose message holds every one of `parts`.
#[track_caller]
pub fn assert_refused<T>(result: safecl::Result<T>, parts: &[&str]) {
    let Err(error) = result else { panic!("expected an error with {parts:?}") };
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "`{part}` is missing from: {message}");
    }
}

/// Like `assert_refused`, and returns the value that the call was given.
#[track_caller]
pub fn handed_back<T, V>(result: Result<T, safecl::error::Refused<V>>, parts: &[&str]) -> V {
    let Err(refused) = result else { panic!("expected an error with {parts:?}") };
    assert_refused::<()>(Err(refused.cause), parts);
    refused.value
}

/// The folder of the kernels in Debian's `ufo-filters-data`.
pub fn ufo_kernels() -> PathBuf {
    let folder =
        PathBuf::from(std::env::var_os("UFO_KERNEL_PATH").unwrap_or("/usr/share/ufo".into()));
    assert!(folder.is_dir(), "install ufo-filters-data, or set UFO_KERNEL_PATH");
    folder
}

/// What a test printed in a process of its own.
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

/// Runs `body` in a new process with these variables, for a test that needs fresh global state.
///
/// The process runs the current test again. There, the first call with these same variables runs
/// `body` and exits, and earlier calls return `None`.
pub fn in_new_process(variables: &[(&str, &str)], body: impl FnOnce()) -> Option<Printed> {
    const MARKER: &str = "SAFECL_TEST_CHILD";
    let identity = format!("{variables:?}");
    if let Ok(wanted) = std::env::var(MARKER) {
        if wanted == identity {
            body();
            std::process::exit(0);
        }
        return None;
    }

    let thread = std::thread::current();
    let output = Command::new(std::env::current_exe().unwrap())
        .args([thread.name().unwrap(), "--exact", "--nocapture"])
        .env(MARKER, identity)
        .env_remove("SAFECL_LOG")
        .env_remove("RUST_LOG")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "with {variables:?}: {}\n{stdout}\n{stderr}", output.status);
    assert!(!stdout.contains("test result"), "the new process never reached the body:\n{stdout}");
    Some(Printed { stdout, stderr })
}
