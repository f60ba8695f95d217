//! Holds what drivers report from their own threads, until one of the user's threads can log it.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use super::{LogLevel, enabled, report};

/// A faulty kernel can make a driver report every work-item.
const MAX_KEPT: usize = 64;

static ANY: AtomicBool = AtomicBool::new(false);
/// The first notices, and how many came after them.
static NOTICES: Mutex<(Vec<String>, usize)> = Mutex::new((Vec::new(), 0));

pub(crate) fn keep_notice(notice: &str) {
    if enabled(LogLevel::Error) {
        let (kept, more) = &mut *NOTICES.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.len() < MAX_KEPT {
            kept.push(notice.trim().to_owned());
        } else {
            *more += 1;
        }
        ANY.store(true, Relaxed);
    }
}

#[inline]
pub(crate) fn log_notices() {
    if ANY.load(Relaxed) && ANY.swap(false, Relaxed) {
        let (kept, more) =
            std::mem::take(&mut *NOTICES.lock().unwrap_or_else(PoisonError::into_inner));
        for notice in kept {
            report!(Error, "the driver reports: {notice}");
        }
        if more > 0 {
            report!(Error, "the driver made {more} more reports");
        }
    }
}
