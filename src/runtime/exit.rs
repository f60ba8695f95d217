//! Finishes the work of queues that are never dropped, before the process ends.
//!
//! Exit destroys a CPU driver's compiler while the driver's threads still use it. An exit handler
//! would come too late, as the compiler registers its own all the time and the last runs first.
//! The main thread's locals are dropped before any of them.

use std::sync::{Arc, Weak};

use super::Lane;
use crate::{lock::Lock, logging};

static LANES: Lock<Vec<Weak<Lane>>> = Lock::new(Vec::new());

thread_local! {
    static GUARD: Option<FinishOnDrop> =
        (std::thread::current().name() == Some("main")).then(|| FinishOnDrop);
}

pub(super) fn finish_at_exit(lane: &Arc<Lane>) {
    let mut lanes = LANES.lock();
    lanes.retain(|lane| lane.strong_count() > 0);
    lanes.push(Arc::downgrade(lane));
    arm();
}

/// Makes the exit wait, if this is the main thread.
#[inline]
pub(super) fn arm() {
    // This fails only if the thread is already ending.
    let _ = GUARD.try_with(|_| {});
}

struct FinishOnDrop;

impl Drop for FinishOnDrop {
    fn drop(&mut self) {
        // The logger's own locals may be gone by now.
        logging::muted(|| {
            let lanes: Vec<_> = LANES.lock().iter().filter_map(Weak::upgrade).collect();
            for lane in lanes {
                // A marker, since `clFinish` would also wait for what other threads keep adding.
                let _ = lane.marker().and_then(|marker| marker.wait());
            }
        });
    }
}
