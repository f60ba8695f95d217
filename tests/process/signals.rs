//! The program's signal handlers, after a driver has been loaded and has compiled.

use std::{
    ffi::c_int,
    hint::black_box,
    mem, ptr,
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
};

use safecl::Buffer;

use crate::{Case, cases, new_kernel, queue};

pub fn cases() -> impl Iterator<Item = Case> {
    let surviving = cases![|output| output.status.success();
        handlers_from_before_and_after_are_run,
    ];
    let overflowing = cases![
        |output| String::from_utf8_lossy(&output.stderr).contains("has overflowed its stack");
        rust_reports_a_stack_overflow,
    ];
    surviving.into_iter().chain(overflowing)
}

/// Also shows that PoCL keeps the handler with which it survives a division by zero.
fn build_and_divide_by_zero() {
    let queue = queue();
    let mut x = Buffer::<i32>::zeroed(&queue, 2).unwrap();
    // SAFETY: there is one work-item, which uses two elements. OpenCL C allows the division.
    unsafe { new_kernel(&queue, "x[1] /= x[0]; x[0] = 7;").launch(&queue, 1, (&mut x,)).unwrap() };
    assert_eq!(x.to_vec(&queue).unwrap()[0], 7);
}

fn handler_of(signal: c_int) -> usize {
    // SAFETY: zeroes are a valid action, and the call only reads.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction
    }
}

fn handlers_from_before_and_after_are_run() {
    static CAUGHT: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn count(_: c_int) {
        CAUGHT.fetch_add(1, SeqCst);
    }
    // SAFETY: the handler only counts.
    let catch = |signal| unsafe { libc::signal(signal, count as *const () as usize) };
    let handlers = || (1..32).filter(|&s| s != libc::SIGFPE).map(handler_of).collect::<Vec<_>>();

    catch(libc::SIGTERM);
    let before = handlers();
    build_and_divide_by_zero();
    assert_eq!(handlers(), before);
    // Tokio calls the handler that it replaces, so that must not be one that ends the process.
    assert_eq!(catch(libc::SIGINT), before[libc::SIGINT as usize - 1]);
    build_and_divide_by_zero();
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGTERM, libc::SIGINT] {
        // SAFETY: the signal is caught.
        unsafe { libc::raise(signal) };
    }
    assert_eq!(CAUGHT.load(SeqCst), 4);
}

fn rust_reports_a_stack_overflow() {
    fn descend(depth: u64) -> u64 {
        if black_box(depth) == u64::MAX { 0 } else { black_box(descend(depth + 1)) + 1 }
    }
    let no_core_file = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it is a valid limit.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &no_core_file) };
    build_and_divide_by_zero();
    descend(0);
}
