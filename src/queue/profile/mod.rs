//! Profiles, as tables and as traces.

mod summary;

use std::{collections::HashMap, io};

use tinyjson::JsonValue;

use crate::runtime::CommandRecord;

/// The device times of the commands of one or more queues. It displays as a table, with a row for
/// each kind of command and each build of a kernel.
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
                for command @ CommandRecord { name, timing, .. } in row {
                    let args = details(command).stringify().map_err(io::Error::other)?;
                    let start = (timing.started - origin) as f64 / 1e3;
                    let (name, length) = (quote(name)?, timing.duration().as_nanos() as f64 / 1e3);
                    write!(
                        out,
                        ",\n{{\"ph\":\"X\",{place},\"name\":{name},\"ts\":{start},\"dur\":{length},\"args\":{args}}}"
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

/// What a viewer shows for a selected command.
fn details(command: &CommandRecord) -> JsonValue {
    let number = |value: usize| JsonValue::Number(value as f64);
    let sizes = |sizes: &[usize]| JsonValue::Array(sizes.iter().copied().map(number).collect());
    let details = [
        ("bytes", command.bytes.map(number)),
        ("build", command.build.map(|build| JsonValue::Number(build as f64))),
        ("global size", command.global_size().map(sizes)),
        ("local size", command.local_size().map(sizes)),
    ];
    let known = details.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    HashMap::from_iter(known).into()
}
