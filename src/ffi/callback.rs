//! Rust code that a driver calls.

use std::cell::Cell;

use crate::{
    error::{Error, Result},
    logging,
};

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs `body`, which must not unwind, with no logger and no OpenCL calls. The driver may hold its
/// own locks meanwhile, and a wait from inside a command would be a wait for itself.
pub(crate) fn as_callback(body: impl FnOnce()) {
    let outer = IN_CALLBACK.replace(true);
    logging::muted(body);
    IN_CALLBACK.set(outer);
}

#[inline]
pub(super) fn check_not_in_callback() -> Result<()> {
    #[cold]
    fn refusal() -> Error {
        Error::invalid_input("a native kernel cannot use OpenCL, as the driver is waiting for it")
    }

    if IN_CALLBACK.get() { Err(refusal()) } else { Ok(()) }
}
