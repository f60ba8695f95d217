//! Copying through the host, where memory cannot be shared.

use std::sync::mpsc;

use wgpu::BufferUsages;

use super::{
    Transport,
    side::{WgpuSide, failure},
};
use crate::{
    element::Element,
    error::Result,
    memory::{Buffer, Pinned},
    queue::Queue,
};

pub(super) struct Copied<T: Element> {
    buffer: Buffer<T>,
    host: Pinned<T>,
}

impl<T: Element> Copied<T> {
    pub(super) fn zeroed(queue: &Queue, len: usize) -> Result<Self> {
        Ok(Self { buffer: Buffer::zeroed(queue, len)?, host: Pinned::zeroed(queue, len)? })
    }
}

pub(super) fn read_back(wgpu: &WgpuSide, lent: &wgpu::Buffer, host: &mut [u8]) -> Result<()> {
    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    let descriptor = wgpu::BufferDescriptor { usage, ..wgpu.descriptor };
    let readable = wgpu.catching(|| wgpu.device.create_buffer(&descriptor))?;
    wgpu.submit(|encoder| encoder.copy_buffer_to_buffer(lent, 0, &readable, 0, None))?;
    let (sender, mapped) = mpsc::channel();
    readable.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
    wgpu.wait()?;
    mapped.recv().map_err(failure)?.map_err(failure)?;
    let bytes = readable.get_mapped_range(..).map_err(failure)?;
    host.copy_from_slice(&bytes);
    Ok(())
}

impl<T: Element> Transport<T> for Copied<T> {
    fn buffer(&mut self) -> &mut Buffer<T> {
        &mut self.buffer
    }

    fn lend(&mut self, queue: &Queue, wgpu: &WgpuSide) -> Result<wgpu::Buffer> {
        self.buffer.read(queue, &mut self.host)?;
        wgpu.catching(|| {
            let lent = wgpu.device.create_buffer(&wgpu.descriptor);
            wgpu.queue.write_buffer(&lent, 0, bytemuck::cast_slice(&self.host));
            lent
        })
    }

    fn take_back(
        &mut self,
        queue: &Queue,
        wgpu: &WgpuSide,
        lent: &wgpu::Buffer,
        keeps: bool,
    ) -> Result<()> {
        if keeps {
            read_back(wgpu, lent, bytemuck::cast_slice_mut(&mut self.host))?;
            self.buffer.write(queue, &self.host)?;
        }
        // The queue holds our write back, with its memory, until something is submitted.
        wgpu.submit(|_| {})?;
        lent.destroy();
        Ok(())
    }
}
