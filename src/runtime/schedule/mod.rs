//! When commands run: submitting them, ordering them across queues, and seeing how they end.

mod batch;
mod deadline;
mod event;
mod faults;
mod ordering;
mod profiler;
mod reaper;
mod registry;
mod resource;
mod retained;
mod submit;
mod timing;
mod waiter;
mod waiting;

#[cfg(feature = "kernels")]
pub(crate) use self::faults::CheckedLaunch;
pub(crate) use self::{
    deadline::{deadline, without_deadline},
    event::{RawQueue, Staged, TrackedEvent, WriteCopies},
    faults::{FaultRecord, UnverifiedLaunches},
    ordering::Usage,
    profiler::{Profiler, Work, next_build_number},
    reaper::{CleanUp, Reaper},
    registry::QueueRegistry,
    resource::{Access, ByteRange, Resource},
    retained::Retained,
    submit::{Command, Completion},
    waiter::Waiter,
    waiting::Waiting,
};
pub use self::{
    deadline::{with_deadline, with_timeout},
    profiler::CommandRecord,
    timing::Timing,
};
