//! Collects the device times of a profiling queue's commands.

use std::{collections::VecDeque, mem::take, sync::Arc};

use crate::{
    error::Result,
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
}

pub(crate) struct Profiler {
    limit: usize,
    commands: Lock<Commands>,
}

#[derive(Default)]
struct Commands {
    running: VecDeque<(String, Arc<TrackedEvent>)>,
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
    pub(crate) fn add(&self, name: &str, event: &Arc<TrackedEvent>) -> Result<()> {
        let mut commands = self.commands.lock();
        if commands.running.len() + commands.finished.len() == self.limit {
            if commands.finished.pop_front().is_none() {
                commands.running.pop_front();
            }
            commands.omitted += 1;
        }
        commands.running.push_back((name.to_owned(), event.clone()));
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
            let Some((name, event)) = self.running.pop_front() else { break };
            match event.timing() {
                Ok(timing) => self.finished.push_back(CommandRecord { name, timing }),
                Err(error) => {
                    report!(Warning, "`{name}` is missing from the profile: {error}");
                    self.omitted += 1;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Profiler;
    use crate::{Context, Device, Queue};

    #[test]
    fn the_oldest_records_make_way_and_are_counted() {
        let context = Context::new(&Device::best().unwrap()).unwrap();
        let queue = Queue::builder(&context).profiling(true).build().unwrap();
        let profiler = Profiler::with_limit(2);
        for name in ["a", "b", "c", "d", "e"] {
            let marker = queue.state.marker().unwrap();
            marker.wait().unwrap();
            profiler.add(name, &marker).unwrap();
        }
        let (records, omitted) = profiler.take().unwrap();
        assert_eq!(records.iter().map(|record| &*record.name).collect::<Vec<_>>(), ["d", "e"]);
        assert_eq!(omitted, 3);
    }
}
