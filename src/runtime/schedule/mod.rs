//! When commands run: submitting them, ordering them across queues, and seeing how they end.

mod event;
mod ordering;
mod profiler;
mod registry;
mod resource;
mod retained;
mod submit;
mod waiter;

pub use self::{event::Timing, profiler::CommandRecord};
pub(crate) use self::{
    event::{RawQueue, TrackedEvent},
    ordering::Usage,
    profiler::Profiler,
    registry::QueueRegistry,
    resource::{Access, KernelAccess, Resource},
    retained::Retained,
    submit::{Command, Completion},
    waiter::{Waiter, Waiting},
};
