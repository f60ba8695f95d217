//! What the tests share.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use crate::{
    Buffer, Capabilities, Context, Device, Kernel, Platform, Queue, Result,
    error::Status,
    ffi::{fake::Fake, sys},
};

/// The best device, reached through the fake.
pub(crate) fn device(fake: &Fake) -> Result<Device> {
    let requested = std::env::var("SAFECL_DEVICE").unwrap_or_default();
    Device::selector().choose(&Device::of_platforms(&Platform::discover(fake.api())?)?, &requested)
}

pub(crate) fn queue(fake: &Fake) -> Queue {
    Queue::new(&Context::new(&device(fake).unwrap()).unwrap()).unwrap()
}

/// Says aloud, past the test runner's capture, that the current test is cut short.
pub(super) fn skip(reason: impl std::fmt::Display) {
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
    assert!(kept == 0 || device.bugs().uses_released_sub_devices && kept == 2, "{kept} leaked");
    // A dropped queue finishes its work, and has nobody to tell if that fails.
    let finishing: &[&str] = if device.bugs().finish_skips_flushed {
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

pub(super) const SOURCE: &str =
    "kernel void add(global uint* x, uint n) { x[get_global_id(0)] += n; }";

pub(super) fn add(
    kernel: &Kernel,
    queue: &Queue,
    buffer: &mut Buffer<u32>,
    from: usize,
) -> Result<()> {
    let view = buffer.slice_mut(from..)?;
    // SAFETY: each work-item touches its own element.
    unsafe { kernel.launch(queue, view.len(), (view, 1u32)) }
}

/// Clean-up in a drop has nobody to tell, and a flush or a poll is made again by the wait.
const OPTIONAL: [&str; 5] =
    ["clFinish", "clFlush", "clGetEventInfo", "clEnqueueUnmapMemObject", "clEnqueueSVMUnmap"];

pub(super) fn has(needed: Capabilities) -> bool {
    let has = device(&Fake::start()).unwrap().capabilities().contains(needed);
    if !has {
        skip(format_args!("the device lacks {needed}"));
    }
    has
}

pub(super) fn fail_each_call_on_a_queue(
    also_optional: &[&str],
    scenario: impl Fn(&Queue) -> Result<()>,
) {
    let optional = [&OPTIONAL, also_optional].concat();
    fail_each_call(&optional, |device| {
        let queue = Queue::new(&Context::new(device)?)?;
        scenario(&queue).and_then(|()| queue.finish())
    });
}

pub(super) const NVIDIA: &[u8] = b"NVIDIA CUDA";

/// A queue of the real driver, which the fake passes off as another, to try its workarounds.
pub(super) fn queue_posing_as(fake: &Fake, platform: &'static [u8]) -> Option<Queue> {
    if device(fake).unwrap().is_simulator() {
        skip("the simulator aborts unless it is known for what it is");
        return None;
    }
    fake.script(move |call| {
        call.asks("clGetPlatformInfo", sys::CL_PLATFORM_NAME).then(|| call.answer(platform))?
    });
    Some(queue(fake))
}
