//! Profiles, as tables and as traces.

use std::{collections::HashMap, fmt, io, time::Duration};

use tinyjson::JsonValue;

use crate::runtime::CommandRecord;

/// The device times of the commands of one or more queues. It displays as a table by name.
///
/// ```
/// use safecl::{Buffer, Context, Device, Queue};
///
/// let context = Context::new(&Device::best()?)?;
/// let queue = Queue::builder(&context).profiling(true).label("upload").build()?;
/// Buffer::<f32>::zeroed(&queue, 1000)?.write(&queue, &[1.0; 1000])?;
///
/// # if context.device().profiling_timer_resolution()? == 0 { return Ok(()) }
/// let profile = queue.take_profile()?;
/// println!("{profile}");
/// let mut trace = Vec::new();
/// profile.write_trace(&mut trace)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Collect the profiles of several queues into one to see them side by side.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    tracks: Vec<Track>,
}

#[derive(Clone, Debug)]
struct Track {
    label: String,
    commands: Vec<CommandRecord>,
    omitted: u64,
}

impl Profile {
    pub(crate) fn new(label: String, commands: Vec<CommandRecord>, omitted: u64) -> Self {
        Self { tracks: vec![Track { label, commands, omitted }] }
    }

    /// Every command, queue by queue, in the order of enqueueing.
    pub fn commands(&self) -> impl Iterator<Item = &CommandRecord> {
        self.tracks.iter().flat_map(|track| &track.commands)
    }

    /// How many commands are left out, because their queue had reached its limit of records or
    /// [`Context::trim`](crate::Context::trim) discarded them.
    pub fn omitted(&self) -> u64 {
        self.tracks.iter().map(|track| track.omitted).sum()
    }

    /// Writes a trace in the Trace Event Format, which Perfetto opens, with a track for each queue.
    pub fn write_trace(&self, writer: impl io::Write) -> io::Result<()> {
        use io::Write;

        let mut out = io::BufWriter::new(writer);
        let quote =
            |text: &str| JsonValue::String(text.to_owned()).stringify().map_err(io::Error::other);
        let origin = self.commands().map(|command| command.timing.started).min().unwrap_or(0);
        write!(
            out,
            r#"{{"traceEvents":[{{"ph":"M","pid":1,"name":"process_name","args":{{"name":"OpenCL"}}}}"#
        )?;
        let mut thread = 0;
        for track in &self.tracks {
            for row in track.rows() {
                thread += 1;
                let (place, label) = (format!(r#""pid":1,"tid":{thread}"#), quote(&track.label)?);
                write!(
                    out,
                    ",\n{{\"ph\":\"M\",{place},\"name\":\"thread_name\",\"args\":{{\"name\":{label}}}}}"
                )?;
                for CommandRecord { name, timing, .. } in row {
                    let start = (timing.started - origin) as f64 / 1e3;
                    let (name, length) = (quote(name)?, timing.duration().as_nanos() as f64 / 1e3);
                    write!(
                        out,
                        ",\n{{\"ph\":\"X\",{place},\"name\":{name},\"ts\":{start},\"dur\":{length}}}"
                    )?;
                }
            }
        }
        writeln!(out, "]}}")?;
        out.flush()
    }
}

impl Track {
    /// Viewers drop overlapping commands in one row, and an out-of-order queue has such.
    fn rows(&self) -> Vec<Vec<&CommandRecord>> {
        let mut commands: Vec<_> = self.commands.iter().collect();
        commands.sort_by_key(|command| command.timing.started);
        let mut rows: Vec<Vec<&CommandRecord>> = vec![Vec::new()];
        for command in commands {
            let is_free = |row: &&mut Vec<&CommandRecord>| {
                row.last().is_none_or(|last| last.timing.ended <= command.timing.started)
            };
            match rows.iter_mut().find(is_free) {
                Some(row) => row.push(command),
                None => rows.push(vec![command]),
            }
        }
        rows
    }
}

impl FromIterator<Self> for Profile {
    fn from_iter<I: IntoIterator<Item = Self>>(profiles: I) -> Self {
        Self { tracks: profiles.into_iter().flat_map(|profile| profile.tracks).collect() }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut by_name = HashMap::<&str, Vec<Duration>>::new();
        for command in self.commands() {
            by_name.entry(&command.name).or_default().push(command.timing.duration());
        }
        let mut rows: Vec<_> = (by_name.into_iter())
            .map(|(name, times)| (times.iter().sum::<Duration>(), name, times))
            .collect();
        rows.sort_by(|a, b| b.0.cmp(&a.0).then(a.1.cmp(b.1)));

        let width = rows.iter().map(|row| row.1.len()).fold("command".len(), usize::max);
        write!(
            f,
            "{:width$} {:>8} {:>10} {:>10} {:>10}",
            "command", "count", "total", "mean", "max"
        )?;
        for (total, name, times) in rows {
            let (count, max) = (times.len(), times.into_iter().max().unwrap_or_default());
            let mean = total.div_f64(count as f64);
            write!(f, "\n{name:width$} {count:>8} {total:>10.1?} {mean:>10.1?} {max:>10.1?}")?;
        }
        match self.omitted() {
            0 => Ok(()),
            omitted => write!(f, "\ncommands omitted: {omitted}"),
        }
    }
}
