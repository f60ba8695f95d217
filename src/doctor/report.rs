//! The text for a bug report.

use std::{
    env,
    io::{self, Write},
    time::{Duration, Instant},
};

use super::check;
use crate::{
    device::{Device, Strategy},
    error::Result,
};

/// Variables that start like this choose or change a driver, or this crate's use of it.
const VARIABLES: [&str; 5] = ["SAFECL_", "OCL_ICD_", "POCL_", "RUSTICL_", "OCLGRIND_"];

/// Describes the system and every device, [checks](check) each, and returns whether there is a device
/// and no check failed. The devices share `time_limit`.
///
/// Each line is flushed as soon as it is known, so the report shows how far it got even if a driver
/// ends the process.
///
/// ```no_run
/// let mut file = std::fs::File::create("opencl-report.txt")?;
/// let is_healthy = safecl::doctor::write_report(&mut file, std::time::Duration::from_secs(50))?;
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write_report(out: &mut impl Write, time_limit: Duration) -> io::Result<bool> {
    let start = Instant::now();
    let mut line = |text: &str| writeln!(out, "{text}").and_then(|()| out.flush());
    let (os, arch) = (env::consts::OS, env::consts::ARCH);
    line(&format!("safecl {} on {os}, {arch}", env!("CARGO_PKG_VERSION")))?;
    for (name, value) in env::vars_os() {
        if VARIABLES.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
            line(&format!("{}={}", name.display(), value.display()))?;
        }
    }

    // `best` explains why there is no device.
    let devices = Device::all()
        .and_then(|all| if all.is_empty() { Device::best().map(|_| all) } else { Ok(all) });
    let devices = match devices {
        Ok(devices) => devices,
        Err(error) => return line(&format!("\nFAILED: {error}")).map(|()| false),
    };
    let mut failures = 0;
    for (index, device) in devices.iter().enumerate() {
        line(&format!("\ndevice {index}: {device}"))?;
        for (name, value) in facts(device) {
            failures += usize::from(value.is_err());
            line(&format!(
                "  {name:<14}{}",
                value.unwrap_or_else(|error| format!("FAILED: {error}"))
            ))?;
        }
        line("")?;
        let share = time_limit.saturating_sub(start.elapsed()) / (devices.len() - index) as u32;
        for finding in check(device, share) {
            failures += usize::from(finding.outcome.is_failure());
            line(&format!("  {}", finding.to_string().replace('\n', "\n    ")))?;
        }
    }
    line(&match failures {
        0 => "\nno check failed".to_owned(),
        _ => format!("\nchecks that failed or ran out of time: {failures}"),
    })?;
    Ok(failures == 0)
}

fn facts(device: &Device) -> [(&'static str, Result<String>); 9] {
    let limits = format!(
        "{} units, groups of {}, {}-bit addresses",
        device.max_compute_units(),
        device.max_work_group_size(),
        device.address_bits(),
    );
    let memory = format!(
        "{} MiB, {} MiB in a buffer, {} KiB local",
        device.global_mem_size() >> 20,
        device.max_mem_alloc_size() >> 20,
        device.local_mem_size() >> 10,
    );
    [
        ("platform", device.platform().version_text()),
        ("version", device.version_text()),
        ("driver", device.driver_version()),
        ("limits", Ok(limits)),
        ("memory", Ok(memory)),
        ("capabilities", Ok(device.capabilities().to_string())),
        ("extensions", Ok(device.extensions().join(" "))),
        ("strategies", Ok(format!("{:?}", Strategy::supported(device)))),
        ("workarounds", Ok(format!("{:?} {:?}", device.bugs(), device.tuning()))),
    ]
}
