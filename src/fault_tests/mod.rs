//! Faults that a real driver cannot be made to show, played by [`Fake`] in front of one.

#![allow(unsafe_code)]

mod discovery;
mod execution;
mod lifetime;
mod objects;
mod staging;
mod workarounds;

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

pub(crate) use crate::ffi::fake::Fake;
use crate::{Context, Device, Platform, Queue, Result, error::Status};

/// The best device, reached through the fake.
pub(crate) fn device(fake: &Fake) -> Result<Device> {
    let wish = std::env::var("SAFECL_DEVICE").unwrap_or_default();
    Device::selector().choose(&Device::of_platforms(&Platform::discover(fake.api())?)?, &wish)
}

pub(crate) fn queue(fake: &Fake) -> Queue {
    Queue::new(&Context::new(&device(fake).unwrap()).unwrap()).unwrap()
}

/// Says aloud, past the test runner's capture, that the current test is cut short.
fn skip(reason: impl std::fmt::Display) {
    use std::io::Write;

    let thread = std::thread::current();
    let _ = writeln!(std::io::stderr(), "SKIPPED {}: {reason}", thread.name().unwrap_or("a test"));
}

/// Runs `scenario` again and again, with its first call failing, then its second, and so on.
///
/// No run may leak. Each must end in an error, unless the failed call is one of `optional`, which
/// the scenario can do without. Releases are spared: nothing could be done if one failed.
pub(crate) fn fail_each_call(optional: &[&str], scenario: impl Fn(&Device) -> Result<()>) {
    let fake = Fake::start();
    let device = device(&fake).unwrap();
    scenario(&device).unwrap();
    let kept = fake.live_objects();
    assert!(kept == 0 || device.quirks().uses_released_sub_devices && kept == 2, "{kept} leaked");
    // A dropped queue finishes its work, and has nobody to tell if that fails.
    let finishing: &[&str] = if device.quirks().finish_skips_flushed {
        &["clEnqueueMarkerWithWaitList", "clFlush", "clWaitForEvents"]
    } else {
        &["clFinish"]
    };
    let optional = [optional, finishing].concat();
    for victim in 0.. {
        let (calls, failed) = (AtomicUsize::new(0), Arc::new(Mutex::new(None)));
        let noted = failed.clone();
        fake.script(move |call| {
            let spared = call.name.starts_with("clRelease") || call.name == "clSVMFree";
            (!spared && calls.fetch_add(1, SeqCst) == victim).then(|| {
                *noted.lock().unwrap() = Some(call.name);
                Status::INVALID_OPERATION.code()
            })
        });
        let outcome = scenario(&device);
        let failed = *failed.lock().unwrap();
        assert_eq!(fake.live_objects(), kept, "leaked after call {victim}, {failed:?}, failed");
        match failed {
            Some(name) => assert!(
                outcome.is_err() || optional.contains(&name),
                "call {victim}, {name}, failed unnoticed"
            ),
            None => return assert!(outcome.is_ok() && victim > 0, "{outcome:?}"),
        }
    }
}
