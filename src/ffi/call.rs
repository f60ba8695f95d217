//! What is done around a call that needs more than a jump: tracing, locks, and care for the process.

use std::{fmt, panic::resume_unwind, thread, time::Instant};

use super::{
    callback::check_not_in_callback,
    process::{self, DriverInUse},
};
use crate::{
    error::{Error, Result},
    lock::Lock,
    logging::report,
};

/// The calls that a driver must not be given by two threads at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Calls {
    All,
    Builds,
}

/// What a function may do besides its job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CallKind {
    /// It may load and start a driver.
    StartUp,
    /// It runs the compiler.
    Build,
    /// It needs no context, so no context tells the exit that the driver is in use.
    NoContext,
    Ordinary,
}

impl CallKind {
    pub(super) const fn of(function: &str) -> Self {
        match function.as_bytes() {
            b"clGetPlatformIDs" | b"clGetDeviceIDs" | b"clCreateContext" => Self::StartUp,
            b"clBuildProgram" | b"clCompileProgram" | b"clLinkProgram" => Self::Build,
            b"clGetPlatformInfo"
            | b"clGetExtensionFunctionAddressForPlatform"
            | b"clGetDeviceInfo"
            | b"clCreateSubDevices"
            | b"clRetainDevice"
            | b"clReleaseDevice" => Self::NoContext,
            _ => Self::Ordinary,
        }
    }
}

/// Makes a call with all the care that it may need.
#[cold]
pub(super) fn call_slowly<R: fmt::Debug>(
    one_at_a_time: Option<Calls>,
    (name, kind): (&str, CallKind),
    arguments: &dyn fmt::Display,
    call: &mut dyn FnMut() -> R,
) -> Result<R> {
    check_not_in_callback()?;
    report!(Trace, "{name}");
    let (start, mut result) = (Instant::now(), None);
    surround(one_at_a_time, kind, &mut || result = Some(call()))?;
    let result = result.expect("the call was made");
    report!(DebugTrace, "{name}({arguments} ) = {result:?} in {:?}", start.elapsed());
    Ok(result)
}

fn surround(one_at_a_time: Option<Calls>, kind: CallKind, call: &mut dyn FnMut()) -> Result<()> {
    static ALL: Lock<()> = Lock::new(());
    static BUILDS: Lock<()> = Lock::new(());

    let _in_use = (kind != CallKind::Ordinary).then(DriverInUse::new).transpose()?;
    let _lock = match (one_at_a_time, kind) {
        (Some(Calls::All), _) => Some(ALL.lock()),
        (Some(Calls::Builds), CallKind::Build) => Some(BUILDS.lock()),
        _ => None,
    };
    // A call that needs no context may be one to Oclgrind, before we know it by name.
    let may_be_oclgrind = one_at_a_time == Some(Calls::All)
        || matches!(kind, CallKind::StartUp | CallKind::NoContext);
    let mut call = || {
        if may_be_oclgrind && thread_is_ending() {
            return on_new_thread(call);
        }
        call();
        Ok(())
    };
    match kind {
        CallKind::StartUp | CallKind::Build => process::while_loading(call),
        CallKind::NoContext | CallKind::Ordinary => call(),
    }
}

/// Whether the thread-locals that a driver has made on this thread may have been destroyed. Oclgrind
/// would go on using its own, and corrupt the heap.
///
/// Locals are destroyed last to first, and ours is made right before the thread's first call. So none
/// of the user's is destroyed after the driver's and before ours.
fn thread_is_ending() -> bool {
    struct Witness;
    impl Drop for Witness {
        fn drop(&mut self) {}
    }
    thread_local!(static WITNESS: Witness = const { Witness });
    // On Windows, a thread that is ending holds a lock that a new one needs.
    cfg!(unix) && WITNESS.try_with(|_| {}).is_err()
}

fn on_new_thread(call: &mut dyn FnMut()) -> Result<()> {
    struct Call<'a>(&'a mut dyn FnMut());
    // SAFETY: it is a call of an OpenCL function, which any thread may make, and its own thread
    // waits meanwhile.
    unsafe impl Send for Call<'_> {}

    let call = Call(call);
    thread::scope(|scope| {
        let thread = thread::Builder::new().spawn_scoped(scope, move || ({ call }.0)());
        let thread = thread.map_err(|error| {
            Error::invalid_input(format_args!("cannot call OpenCL while a thread ends: {error}"))
        })?;
        thread.join().unwrap_or_else(|panic| resume_unwind(panic));
        Ok(())
    })
}
