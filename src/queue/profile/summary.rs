//! A profile as a table.

use std::{collections::BTreeMap, fmt, time::Duration};

use super::Profile;
use crate::runtime::CommandRecord;

/// The commands of one name and build.
#[derive(Default)]
struct Row {
    count: u64,
    total: Duration,
    max: Duration,
    /// The bytes of the commands that have any, and the time that those took.
    bytes: u64,
    moving: Duration,
}

impl Row {
    fn add(&mut self, command: &CommandRecord) {
        let time = command.timing.duration();
        self.count += 1;
        self.total += time;
        self.max = self.max.max(time);
        if let Some(bytes) = command.bytes {
            self.bytes += bytes as u64;
            self.moving += time;
        }
    }
}

impl Profile {
    /// Each row with its title, the longest in time first. A name that several builds have is
    /// followed by the build's number.
    fn summary(&self) -> Vec<(String, Row)> {
        let mut by_name = BTreeMap::<&str, BTreeMap<Option<u64>, Row>>::new();
        for command in self.commands() {
            by_name
                .entry(&command.name)
                .or_default()
                .entry(command.build)
                .or_default()
                .add(command);
        }
        let mut rows = Vec::new();
        for (name, builds) in by_name {
            let is_ambiguous = builds.len() > 1;
            rows.extend(builds.into_iter().map(|(build, row)| match build {
                Some(build) if is_ambiguous => (format!("{name}#{build}"), row),
                _ => (name.to_owned(), row),
            }));
        }
        rows.sort_by_key(|(_, row)| std::cmp::Reverse(row.total));
        rows
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.summary();
        let width = rows.iter().map(|row| row.0.len()).fold("command".len(), usize::max);
        write!(
            f,
            "{:width$} {:>8} {:>10} {:>10} {:>10} {:>14} {:>8}",
            "command", "count", "total", "mean", "max", "bytes", "GB/s"
        )?;
        for (title, Row { count, total, max, bytes, moving }) in rows {
            let mean = total.div_f64(count as f64);
            write!(f, "\n{title:width$} {count:>8} {total:>10.1?} {mean:>10.1?} {max:>10.1?}")?;
            if bytes > 0 {
                write!(f, " {bytes:>14}")?;
                if !moving.is_zero() {
                    write!(f, " {:>8.2}", bytes as f64 / moving.as_nanos() as f64)?;
                }
            }
        }
        match self.omitted() {
            0 => Ok(()),
            omitted => write!(f, "\ncommands omitted: {omitted}"),
        }
    }
}
