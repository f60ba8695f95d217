//! Puts back the signal handlers that a driver's LLVM replaces.
//!
//! LLVM takes some fifteen signals, once in each process, to delete its temporary files and print a
//! stack trace. Its handler then ends the process, even if the program's own runs before it.
//!
//! Only LLVM's handlers are removed. Those that drivers need stay, such as PoCL's for `SIGFPE`, which
//! lets a kernel divide by zero. So does one that another thread has set meanwhile.

use std::{array, ffi::c_int, mem, ptr};

/// The handlers of the standard signals. Dropping this undoes what LLVM has done to them since.
pub(super) struct SavedHandlers([libc::sigaction; 32]);

impl SavedHandlers {
    pub(super) fn new() -> Self {
        Self(array::from_fn(|signal| {
            // SAFETY: zeroes are a valid action. The call only reads, and refuses signal 0.
            unsafe {
                let mut action = mem::zeroed();
                libc::sigaction(signal as c_int, ptr::null(), &mut action);
                action
            }
        }))
    }
}

impl Drop for SavedHandlers {
    fn drop(&mut self) {
        let (before, now) = (&self.0, mem::ManuallyDrop::new(Self::new()));
        let is_new = |signal: usize| now.0[signal].sa_sigaction != before[signal].sa_sigaction;
        let has = |signal: usize, flags: c_int| now.0[signal].sa_flags as c_int & flags == flags;
        // LLVM is linked into some drivers, so it is known by its flags and not by its library.
        let fatal = libc::SA_NODEFER | libc::SA_RESETHAND | libc::SA_ONSTACK;
        let mut taken: Vec<_> =
            (1..before.len()).filter(|&signal| is_new(signal) && has(signal, fatal)).collect();
        // On this one it reports its progress, with other flags.
        let progress = libc::SIGUSR1 as usize;
        if !taken.is_empty() && is_new(progress) && !has(progress, libc::SA_RESTART) {
            taken.push(progress);
        }
        for signal in taken {
            // SAFETY: this very action was in force a moment ago.
            unsafe { libc::sigaction(signal as c_int, &before[signal], ptr::null_mut()) };
        }
    }
}
