//! wgpu's device and queue, with their failures as our errors.

use std::{
    fmt::Display,
    pin::pin,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use wgpu::{BufferUsages, ErrorFilter};

use crate::error::{Error, Result};

pub(super) struct WgpuSide {
    pub(super) descriptor: wgpu::BufferDescriptor<'static>,
    pub(super) queue: wgpu::Queue,
    pub(super) device: wgpu::Device,
}

pub(super) fn failure(cause: impl Display) -> Error {
    Error::Graphics(cause.to_string().into())
}

impl WgpuSide {
    pub(super) fn new(
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        size: u64,
        usage: BufferUsages,
    ) -> Result<Self> {
        let always = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let in_shaders = BufferUsages::STORAGE | BufferUsages::UNIFORM;
        let in_draws = BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::INDIRECT;
        let (others, limit) =
            (usage - always - in_shaders - in_draws, device.limits().max_buffer_size);
        if !others.is_empty() {
            let cause = format_args!("a buffer that is shared with OpenCL cannot have {others:?}");
            return Err(Error::invalid_input(cause));
        } else if size > limit {
            let cause = format_args!("{size} bytes are over wgpu's `max_buffer_size` of {limit}");
            return Err(Error::invalid_input(cause));
        }
        let own_queue = device.as_core().and_then(|device| device.get_queue());
        if own_queue.as_ref().map(Arc::as_ptr) != queue.as_core().as_ref().map(Arc::as_ptr) {
            return Err(Error::invalid_input("the wgpu queue is not that of the wgpu device"));
        }
        let label = Some("shared with OpenCL");
        let usage = usage | always;
        let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        Ok(Self { descriptor, queue: queue.clone(), device: device.clone() })
    }

    /// Gives the first error of `work`, which wgpu would otherwise panic on.
    pub(super) fn catching<R>(&self, work: impl FnOnce() -> R) -> Result<R> {
        let filters = [ErrorFilter::Validation, ErrorFilter::OutOfMemory, ErrorFilter::Internal];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let mut result = Ok(work());
        for scope in scopes.into_iter().rev() {
            // Outside a browser, the answer is ready at once.
            let answer = pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop()));
            if let Poll::Ready(Some(error)) = answer {
                result = result.and(Err(failure(error)));
            }
        }
        result
    }

    /// Submits the commands that `record` writes, after any writes that the queue has held back.
    pub(super) fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        self.catching(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()]);
        })
    }

    /// Waits for all that has been submitted.
    pub(super) fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(failure)
    }
}
