//! Collects the device times of a profiling queue's commands.

use std::{collections::VecDeque, sync::Arc};

use super::{Timing, TrackedEvent};
use crate::{error::Result, lock::Lock, logging::report};

/// One finished command of a profiling queue.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommandRecord {
    /// The kernel's name, or a word such as `read` or `fill`.
    pub name: String,
    /// When it ran.
    pub timing: Timing,
}

#[derive(Default)]
pub(crate) struct Profiler(Lock<Commands>);

#[derive(Default)]
struct Commands {
    running: VecDeque<(String, Arc<TrackedEvent>)>,
    finished: Vec<CommandRecord>,
}

impl Profiler {
    pub(super) fn add(&self, name: &str, fence: &Arc<TrackedEvent>) -> Result<()> {
        let mut commands = self.0.lock();
        commands.running.push_back((name.to_owned(), fence.clone()));
        commands.collect()
    }

    /// The commands that have finished since the last call.
    pub(crate) fn take(&self) -> Result<Vec<CommandRecord>> {
        let mut commands = self.0.lock();
        commands.collect()?;
        Ok(std::mem::take(&mut commands.finished))
    }
}

impl Commands {
    /// Swaps events for their times as soon as possible, since drivers hold only so many.
    fn collect(&mut self) -> Result<()> {
        while self.running.front().map(|(_, fence)| fence.poll()).transpose()? == Some(true) {
            let Some((name, fence)) = self.running.pop_front() else { break };
            match fence.timing() {
                Ok(timing) => self.finished.push(CommandRecord { name, timing }),
                Err(error) => report!(Warning, "`{name}` is missing from the profile: {error}"),
            }
        }
        Ok(())
    }
}
