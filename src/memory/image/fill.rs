//! Filling images. The driver takes a colour and converts it, while the user gives a stored pixel.

use super::{ChannelOrder, ChannelType, Image, ImageFormat, ImageKind, Pixel};
use crate::{
    error::Result,
    ffi::{Colour, Region},
    memory::{Buffer, sealed::Source as _},
    queue::Queue,
};

impl<P: Pixel, K: ImageKind> Image<P, K> {
    /// Enqueues the setting of every pixel to exactly `value`.
    #[doc(alias = "clEnqueueFillImage")]
    pub fn fill(&mut self, queue: &Queue, value: P::Value) -> Result<()> {
        self.fill_region(queue, self.whole(), value)
    }

    /// Enqueues the setting of the rectangle of `size` at `origin` to exactly `value`.
    pub fn fill_rect(
        &mut self,
        queue: &Queue,
        origin: K::Size,
        size: K::Size,
        value: P::Value,
    ) -> Result<()> {
        self.fill_region(queue, self.region("image", origin, size)?, value)
    }

    fn fill_region(&mut self, queue: &Queue, region: Region, value: P::Value) -> Result<()> {
        let colour = colour(P::FORMAT, bytemuck::bytes_of(&value));
        let Some(colour) = colour.filter(|_| region.pixels() > 0) else {
            let pixels = Buffer::filled(queue, region.pixels(), value)?;
            return self.region_from_span(queue, region, pixels.span());
        };
        queue.state.submit_fill(
            "fill image",
            self.resource.write(),
            region.pixels() * size_of::<P::Value>(),
            |args| args.fill_image(&self.memory, region, colour),
        )
    }
}

/// The colour that a driver turns into exactly `pixel`, if there is sure to be one.
fn colour(format: ImageFormat, pixel: &[u8]) -> Option<Colour> {
    let channels = match format.order {
        _ if pixel.iter().all(|&byte| byte == 0) => return Some(Colour([0; 4])),
        ChannelOrder::R => 1,
        ChannelOrder::RG => 2,
        ChannelOrder::RGBA => 4,
        _ => return None,
    };
    let mut colour = [0; 4];
    for (channel, bytes) in colour.iter_mut().zip(pixel.chunks(pixel.len() / channels)) {
        *channel = match (format.channel_type, bytes) {
            (ChannelType::UNORM_INT8, &[a]) => (f32::from(a) / 255.0).to_bits(),
            (ChannelType::UNSIGNED_INT8, &[a]) => a.into(),
            (ChannelType::SIGNED_INT8, &[a]) => a as i8 as u32,
            (ChannelType::UNSIGNED_INT16, &[a, b]) => u16::from_ne_bytes([a, b]).into(),
            (ChannelType::SIGNED_INT16, &[a, b]) => i16::from_ne_bytes([a, b]) as u32,
            (_, &[a, b, c, d]) => u32::from_ne_bytes([a, b, c, d]),
            _ => return None,
        };
    }
    Some(Colour(colour))
}
