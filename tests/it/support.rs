//! What tests of every area share. They run on `Device::best()`, and fail if there is none.

use std::{
    ffi::c_void,
    io::Write,
    path::PathBuf,
    process::Command,
    sync::{LazyLock, mpsc},
    time::Duration,
};

use safecl::{Capabilities, Context, Device, Error, Kernel, Program, Queue, Result, UserEvent};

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

pub type Ptr = *mut c_void;

/// A queue if the device has `needed`. If it does not, `attempt` must say so.
pub fn queue_with<T>(
    needed: Capabilities,
    attempt: impl FnOnce(&Queue) -> Result<T>,
) -> Option<Queue> {
    let queue = queue();
    if lacks(needed) {
        assert_unsupported(attempt(&queue));
        return None;
    }
    Some(queue)
}

#[track_caller]
pub fn assert_unsupported<T>(result: Result<T>) {
    let error = result.err();
    assert!(matches!(error, Some(Error::Unsupported(_))), "expected `Unsupported`, got {error:?}");
}

#[track_caller]
pub fn assert_poisoned<T>(result: Result<T>) {
    let error = result.err();
    assert!(matches!(error, Some(Error::Poisoned(_))), "expected `Poisoned`, got {error:?}");
}

pub fn poison(queue: &Queue) -> Result<()> {
    // SAFETY: the event is ended at once.
    unsafe { UserEvent::new(queue.context()) }.map(UserEvent::fail)
}

/// Holds a queue's commands back. After a minute it poisons their context, so that a wait which should
/// have timed out fails its test and does not hang.
pub struct Gate(mpsc::Sender<()>, std::thread::JoinHandle<Result<()>>);

impl Gate {
    pub fn complete(self) -> Result<()> {
        let _ = self.0.send(());
        self.1.join().unwrap()
    }
}

pub fn gate(queue: &Queue) -> Option<Gate> {
    if is_simulator() {
        skip("the simulator runs its commands within a flush");
        return None;
    }
    // SAFETY: the thread that ends the event waits for no command.
    let event = unsafe { UserEvent::new(queue.context()) }.unwrap();
    queue.wait_for(event.event()).unwrap();
    let (open, opened) = mpsc::channel();
    let keeper = std::thread::spawn(move || match opened.recv_timeout(Duration::from_secs(60)) {
        Ok(()) => event.complete(),
        Err(_) => Err(Error::TimedOut),
    });
    Some(Gate(open, keeper))
}

/// Another queue of the same context, out of order if the device can.
pub fn second_queue(queue: &Queue) -> Queue {
    let out_of_order = queue.device().capabilities().contains(Capabilities::OUT_OF_ORDER_QUEUES);
    Queue::builder(queue.context()).out_of_order(out_of_order).build().unwrap()
}

/// A function of the OpenCL library, for the part of a C library.
///
/// # Safety
///
/// `F` must be the function's signature.
pub unsafe fn c_function<F: Copy>(name: &str) -> F {
    const NAME: &str = if cfg!(windows) { "OpenCL.dll" } else { "libOpenCL.so.1" };
    static LIBRARY: LazyLock<libloading::Library> = LazyLock::new(|| {
        // SAFETY: the OpenCL library has no initialiser with preconditions.
        unsafe { libloading::Library::new(NAME) }.unwrap()
    });
    // SAFETY: the caller gives the signature, and the library is never unloaded.
    *unsafe { LIBRARY.get::<F>(name.as_bytes()) }.unwrap()
}

/// Fails the test, where it would otherwise hang.
pub fn within_a_minute(body: impl FnOnce() + Send + 'static) {
    let (done, finished) = mpsc::channel::<()>();
    let name = std::thread::current().name().unwrap_or_default().to_owned();
    let thread = std::thread::Builder::new().name(name).spawn(move || {
        let _done = done;
        body();
    });
    let ended = finished.recv_timeout(Duration::from_secs(60));
    assert_eq!(ended, Err(mpsc::RecvTimeoutError::Disconnected), "the test hangs");
    thread.unwrap().join().unwrap();
}

/// A kernel that takes a while, and then adds 1 to each element.
pub const SLOW_INCREMENT: &str = "
kernel void slow_increment(global uint* x, uint iterations) {
    uint noise = get_global_id(0);
    for (uint i = 0; i < iterations; i++) noise = noise * 1664525u + 1013904223u;
    x[get_global_id(0)] += noise == 0x12345678u && iterations == 1 ? 2 : 1;
}";

/// Enough iterations of [`SLOW_INCREMENT`] for a missing wait to show.
pub fn slow_iterations() -> u32 {
    if is_simulator() { 2 } else { 20_000 }
}
