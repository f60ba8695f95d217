//! The times of one command.

use std::time::Duration;

use crate::{
    device::Device,
    error::{Requirement, Result},
};

/// When a command passed each stage, in nanoseconds on its device's clock.
///
/// [`Event::timing`](crate::Event::timing) gives it for a command of a profiling queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The host enqueued it.
    pub queued: u64,
    /// The driver passed it to the device.
    pub submitted: u64,
    /// The device began it.
    pub started: u64,
    /// The device finished it.
    pub ended: u64,
}

impl Timing {
    /// The times that the numbers of `device`'s driver stand for.
    pub(crate) fn in_nanoseconds(self, device: &Device) -> Result<Self> {
        let mut counts = [self.queued, self.submitted, self.started, self.ended];
        // rusticl 22.3 gives these for every command.
        if counts == [0, 1, 2, 3] {
            let missing = Requirement::Feature("a driver that measures times".into());
            return Err(device.unsupported("timing a command", missing));
        }
        if device.bugs().times_in_ticks {
            counts = counts.map(|ticks| (u128::from(ticks) * 125 / 3) as u64);
        }
        let [queued, submitted, started, ended] = counts;
        // Intel's runtime leaves it out for a marker.
        let queued = if queued == 0 { submitted } else { queued };
        Ok(Self { queued, submitted, started, ended })
    }

    /// How long the device worked on the command.
    pub fn duration(&self) -> Duration {
        Duration::from_nanos(self.ended.saturating_sub(self.started))
    }
}
