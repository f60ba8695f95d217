//! The doctor, on a driver that is broken.

use std::{
    sync::{Mutex, mpsc},
    thread,
    time::Duration,
};

use super::{Fake, device};
use crate::{
    doctor::{Outcome, check},
    error::Status,
    ffi::sys,
};

#[test]
fn a_wrong_value_is_named_and_the_next_check_still_runs() {
    let fake = Fake::start();
    let device = device(&fake).unwrap();
    // A copy that wants no event can be left out unnoticed. The others fail.
    fake.script(|call| {
        let wants_event = call.args[call.args.len() - 1] != 0;
        let status = if wants_event { Status::INVALID_OPERATION.code() } else { sys::CL_SUCCESS };
        (call.name == "clEnqueueCopyBuffer").then_some(status)
    });
    let findings = Vec::from_iter(check(&device, Duration::MAX).take(2).map(|f| f.to_string()));
    assert!(findings[0].contains("FAILED: a copy on the device: item 2001 of"), "{findings:?}");
    assert!(findings[1].contains("FAILED: clEnqueueCopyBuffer failed"), "{findings:?}");
}

#[test]
fn a_driver_that_hangs_does_not_hold_up_the_findings() {
    let fake = Fake::start();
    let device = device(&fake).unwrap();
    let ((release, released), (enter, entered)) = (mpsc::channel::<()>(), mpsc::channel());
    let released = Mutex::new(released);
    fake.script(move |call| {
        (call.name == "clCreateContext").then(|| {
            enter.send(thread::current().id()).unwrap();
            let _ = released.lock().unwrap().recv();
            Status::OUT_OF_RESOURCES.code()
        })
    });
    let outcomes = Vec::from_iter(check(&device, Duration::from_millis(1)).map(|f| f.outcome));
    assert_eq!(outcomes, [const { Outcome::TimedOut }; 7]);
    // The thread that was left behind must not meet the next test's script.
    assert_ne!(entered.recv().unwrap(), thread::current().id());
    drop(release);
}
