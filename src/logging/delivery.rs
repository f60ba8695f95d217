//! Hands messages to the logger. A logger is user code: it may panic, block or call this crate.
//! So it never runs under one of our locks, and its panics stop here.

use std::{
    cell::{Cell, RefCell},
    fmt,
    io::Write,
    marker::PhantomData,
    panic::{AssertUnwindSafe, catch_unwind},
};

use super::{LogLevel, chosen_level};

thread_local! {
    static DEFERRALS: Cell<u32> = const { Cell::new(0) };
    // Apart from `BACKLOG`, whose destructor makes it slower to reach.
    static HAS_BACKLOG: Cell<bool> = const { Cell::new(false) };
    static BACKLOG: RefCell<Vec<(LogLevel, String)>> = const { RefCell::new(Vec::new()) };
    static IN_LOGGER: Cell<bool> = const { Cell::new(false) };
}

/// Holds back this thread's messages while it lives.
pub(crate) struct Deferral(PhantomData<*const ()>);

impl Deferral {
    #[inline]
    pub(crate) fn begin() -> Self {
        DEFERRALS.set(DEFERRALS.get() + 1);
        Self(PhantomData)
    }
}

impl Drop for Deferral {
    #[inline]
    fn drop(&mut self) {
        DEFERRALS.set(DEFERRALS.get() - 1);
        if HAS_BACKLOG.get() && DEFERRALS.get() == 0 {
            deliver_backlog();
        }
    }
}

/// Drops the messages of `body`, which must not unwind.
pub(crate) fn muted(body: impl FnOnce()) {
    let outer = IN_LOGGER.replace(true);
    body();
    IN_LOGGER.set(outer);
}

/// Whether a message of this thread would not reach the logger at once.
pub(crate) fn is_held_back() -> bool {
    IN_LOGGER.get() || DEFERRALS.get() > 0
}

/// Returns the messages of `body`, for another thread to [`emit`].
pub(crate) fn collected<T>(body: impl FnOnce() -> T) -> (T, Vec<(LogLevel, String)>) {
    let _deferral = Deferral::begin();
    (body(), BACKLOG.take())
}

#[cold]
pub(crate) fn emit(level: LogLevel, message: fmt::Arguments<'_>) {
    // A logger that uses this crate would otherwise log its own calls without end.
    if IN_LOGGER.get() {
        return;
    }
    let message = message.to_string();
    if DEFERRALS.get() == 0 {
        deliver(level, &message);
    } else {
        let kept = BACKLOG.try_with(|backlog| backlog.borrow_mut().push((level, message)));
        HAS_BACKLOG.set(kept.is_ok());
    }
}

#[cold]
fn deliver_backlog() {
    HAS_BACKLOG.set(false);
    for (level, message) in BACKLOG.try_with(RefCell::take).unwrap_or_default() {
        deliver(level, &message);
    }
}

fn deliver(level: LogLevel, message: &str) {
    IN_LOGGER.set(true);
    // The panic hook has reported any panic. Unwinding further could abandon a transfer that
    // still uses borrowed memory, or abort in a destructor.
    let _ = catch_unwind(AssertUnwindSafe(|| match level.filter().to_level() {
        Some(severity) if logger_takes(level) => {
            log::log!(target: level.target(), severity, "{message}");
        }
        _ if chosen_level().is_some() => to_stderr(level, message),
        _ => {}
    }));
    IN_LOGGER.set(false);
}

pub(super) fn logger_takes(level: LogLevel) -> bool {
    let severity = level.filter().to_level();
    severity.is_some_and(|severity| log::log_enabled!(target: level.target(), severity))
}

pub(super) fn to_stderr(level: LogLevel, message: &str) {
    // `eprintln!` would panic on a closed pipe.
    let _ = writeln!(std::io::stderr(), "safecl {level}: {message}");
}
