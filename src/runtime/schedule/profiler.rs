//! Collects the device times of a profiling queue's commands.

use std::{
    collections::VecDeque,
    mem::take,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use crate::{
    error::Result,
    ffi::WorkSizes,
    lock::Lock,
    logging::report,
    runtime::{Timing, TrackedEvent},
};

/// The most commands whose records a queue keeps.
const MAX_RECORDS: usize = 1 << 20;

/// One finished command of a profiling queue.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommandRecord {
    /// The kernel's name, or a word such as `read` or `fill`.
    pub name: String,
    /// When it ran.
    pub timing: Timing,
    /// How many bytes it read, wrote, copied or filled, if it is such a command.
    pub bytes: Option<usize>,
    /// The [build](crate::Program::build_number) that its kernel comes from, if it is a launch.
    pub build: Option<u64>,
    /// Empty unless it is a launch.
    global_size: Sizes,
    local_size: Sizes,
}

type Sizes = smallvec::SmallVec<[usize; 3]>;

impl CommandRecord {
    /// The record of a command that has yet to run.
    fn new(name: &str, work: Work<'_>) -> Self {
        let mut record = Self {
            name: name.to_owned(),
            timing: Timing { queued: 0, submitted: 0, started: 0, ended: 0 },
            bytes: None,
            build: None,
            global_size: Sizes::new(),
            local_size: Sizes::new(),
        };
        match work {
            Work::Other => {}
            Work::Bytes(bytes) => record.bytes = Some(bytes),
            Work::Launch { sizes, build } => {
                let given = |all: [usize; 3]| Sizes::from(&all[..sizes.dimensions as usize]);
                record.build = Some(build);
                record.global_size = given(sizes.global);
                record.local_size = sizes.local.map(given).unwrap_or_default();
            }
        }
        record
    }

    /// The work-items of a launch, in each of its dimensions.
    pub fn global_size(&self) -> Option<&[usize]> {
        Some(&*self.global_size).filter(|size| !size.is_empty())
    }

    /// The size of a launch's work-groups, unless the driver chose it.
    pub fn local_size(&self) -> Option<&[usize]> {
        Some(&*self.local_size).filter(|size| !size.is_empty())
    }
}

/// What a command does, as far as a profile tells.
#[derive(Clone, Copy)]
pub(crate) enum Work<'a> {
    Other,
    Bytes(usize),
    Launch { sizes: &'a WorkSizes, build: u64 },
}

/// A number that no other build of this process has.
pub(crate) fn next_build_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

pub(crate) struct Profiler {
    limit: usize,
    commands: Lock<Commands>,
}

#[derive(Default)]
struct Commands {
    running: VecDeque<(CommandRecord, Arc<TrackedEvent>)>,
    finished: VecDeque<CommandRecord>,
    /// How many commands have lost their records.
    omitted: u64,
}

impl Default for Profiler {
    fn default() -> Self {
        Self::with_limit(MAX_RECORDS)
    }
}

impl Profiler {
    fn with_limit(limit: usize) -> Self {
        Self { limit, commands: Lock::default() }
    }

    /// At the limit, this takes the place of the oldest command.
    pub(crate) fn add(&self, name: &str, work: Work<'_>, event: &Arc<TrackedEvent>) -> Result<()> {
        let mut commands = self.commands.lock();
        if commands.running.len() + commands.finished.len() == self.limit {
            if commands.finished.pop_front().is_none() {
                commands.running.pop_front();
            }
            commands.omitted += 1;
        }
        commands.running.push_back((CommandRecord::new(name, work), event.clone()));
        commands.collect()
    }

    /// The commands that have finished since the last call, and how many more there were.
    pub(crate) fn take(&self) -> Result<(Vec<CommandRecord>, u64)> {
        let mut commands = self.commands.lock();
        commands.collect()?;
        Ok((take(&mut commands.finished).into(), take(&mut commands.omitted)))
    }

    /// Discards the records of finished commands.
    pub(crate) fn trim(&self) -> Result<()> {
        let mut commands = self.commands.lock();
        commands.collect()?;
        commands.running.shrink_to_fit();
        commands.omitted += take(&mut commands.finished).len() as u64;
        Ok(())
    }
}

impl Commands {
    /// Swaps events for their times as soon as possible, since drivers hold only so many.
    fn collect(&mut self) -> Result<()> {
        while self.running.front().map(|(_, event)| event.poll()).transpose()? == Some(true) {
            let Some((record, event)) = self.running.pop_front() else { break };
            match event.timing() {
                Ok(timing) => self.finished.push_back(CommandRecord { timing, ..record }),
                Err(error) => {
                    report!(Warning, "`{}` is missing from the profile: {error}", record.name);
                    self.omitted += 1;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Profiler, Work};
    use crate::{Context, Device, Queue};

    #[test]
    fn the_oldest_records_make_way_and_are_counted() {
        let context = Context::new(&Device::best().unwrap()).unwrap();
        let queue = Queue::builder(&context).profiling(true).build().unwrap();
        let profiler = Profiler::with_limit(2);
        for name in ["a", "b", "c", "d", "e"] {
            let marker = queue.state.marker().unwrap();
            marker.wait().unwrap();
            profiler.add(name, Work::Other, &marker).unwrap();
        }
        let (records, omitted) = profiler.take().unwrap();
        assert_eq!(records.iter().map(|record| &*record.name).collect::<Vec<_>>(), ["d", "e"]);
        assert_eq!(omitted, 3);
    }
}
