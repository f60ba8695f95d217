use std::time::Duration;

use safecl::doctor::{self, Outcome};

use crate::support::device;

fn report(time_limit: Duration) -> (bool, String) {
    let mut text = Vec::new();
    let is_healthy = doctor::write_report(&mut text, time_limit).unwrap();
    (is_healthy, String::from_utf8(text).unwrap())
}

#[test]
fn a_working_device_passes() {
    let findings = Vec::from_iter(doctor::check(&device(), Duration::MAX));
    let passed = findings.iter().filter(|finding| finding.outcome == Outcome::Passed);
    let expected = ["transfers", "two queues", "OpenCL C", "images", "safe kernels", "algorithms"];
    assert!(passed.map(|finding| finding.name).take(6).eq(expected), "{findings:#?}");
    assert!(!findings.iter().any(|finding| finding.outcome.is_failure()), "{findings:#?}");
}

#[test]
fn a_report_describes_the_device_even_without_time_to_check_it() {
    let (is_healthy, text) = report(Duration::ZERO);
    assert!(!is_healthy);
    let driver = device().driver_version().unwrap();
    for part in ["safecl 0.", device().name(), &driver, "workarounds", "OUT OF TIME"] {
        assert!(text.contains(part), "`{part}` is missing from: {text}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_without_a_driver_says_what_to_install() {
    let variables = [("OCL_ICD_VENDORS", "/nonexistent/"), ("OCL_ICD_FILENAMES", "")];
    crate::support::in_new_process(&variables, || {
        let (is_healthy, text) = report(Duration::MAX);
        assert!(!is_healthy && text.contains("OCL_ICD_VENDORS=/nonexistent/"), "{text}");
        assert!(text.contains("no OpenCL driver") && text.contains("apt install"), "{text}");
    });
}
