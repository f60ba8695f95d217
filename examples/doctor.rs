//! Checks every device against the host, and prints a report for a bug report.
//!
//! `cargo run --features doctor --example doctor [SECONDS]` takes at most that long, by default 55.

use std::{env, error::Error, io, process::ExitCode, time::Duration};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let seconds = env::args().nth(1).map_or(Ok(55), |text| text.parse());
    let seconds = seconds.map_err(|_| "the argument is a time limit in whole seconds")?;
    let is_healthy = safecl::doctor::write_report(&mut io::stdout(), Duration::from_secs(seconds))?;
    Ok(if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
