//! Times from a program in `benches/peers`.
//!
//! It takes names and lengths as arguments, and ignores the names that it does not know. It prints
//! `# DEVICE`, and then the name, length and microseconds of each measurement.

use std::{
    collections::{BTreeMap, BTreeSet},
    error::Error,
    path::Path,
    process::{Command, Stdio},
};

use safecl::Device;

use crate::{case::Reference, report::Row};

/// Notes the program's time in each row where no other peer was faster.
pub fn add_times(program: &Path, device: &Device, rows: &mut [Row]) -> Result<(), Box<dyn Error>> {
    let shown = program.display();
    let mut lengths = BTreeMap::<_, Vec<_>>::new();
    for row in rows.iter().filter(|row| matches!(row.measured.reference, Reference::Traffic(_))) {
        lengths.entry(row.operation.name).or_default().push(row.len.to_string());
    }
    for shared in BTreeSet::from_iter(lengths.values()) {
        let names = lengths.iter().filter(|(_, own)| *own == shared).map(|(name, _)| name);
        let output = Command::new(program)
            .args(names)
            .args(shared)
            .env("BOOST_COMPUTE_DEFAULT_DEVICE", device.name())
            .stderr(Stdio::inherit())
            .output()
            .map_err(|error| format!("{shown}: {error}"))?;
        if !output.status.success() {
            return Err(format!("{shown} failed: {}", output.status).into());
        }
        let text = String::from_utf8(output.stdout)?;
        let mut lines = text.lines();
        if lines.next().and_then(|line| line.strip_prefix('#')).map(str::trim)
            != Some(device.name())
        {
            return Err(format!("{shown} did not run on {}", device.name()).into());
        }
        for line in lines {
            let [name, len, micros] = Vec::from_iter(line.split('\t'))[..] else {
                return Err(format!("{shown} printed `{line}`, which is no measurement").into());
            };
            let (case, seconds) = ((name, len.parse()?), micros.parse::<f64>()? / 1e6);
            for row in rows.iter_mut().filter(|row| (row.operation.name, row.len) == case) {
                row.peer = Some(row.peer.map_or(seconds, |other| other.min(seconds)));
            }
        }
    }
    Ok(())
}
