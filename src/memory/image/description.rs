//! Checks an image's format and size, and has the driver create it.

use super::{ImageKind, Pixel, kind::padded, supported};
use crate::{
    context::Context,
    error::{Error, Requirement, Result},
    ffi::{Handle, kind, sys},
    runtime::KernelAccess,
};

/// Also tells what kernels may do with such an image.
pub(super) fn check<P: Pixel, K: ImageKind>(
    context: &Context,
    size: K::Size,
) -> Result<KernelAccess> {
    let Some(access) = supported::kernel_access::<K>(context, P::FORMAT)? else {
        let format = Requirement::Feature(format!("the image format {}", P::FORMAT));
        return Err(context.device().unsupported(K::NAME, format));
    };
    let shape = padded(size, 1);
    if shape.contains(&0) {
        return Err(Error::invalid_input(format_args!(
            "an image cannot have the size {size:?}, as it needs at least one pixel"
        )));
    }
    for device in context.devices() {
        for (dimension, (&(_, query), extent)) in K::AXES.iter().zip(shape).enumerate() {
            let limit: usize = device.info(query)?;
            if extent > limit {
                let size =
                    format!("{extent} pixels in dimension {dimension}, but its limit is {limit}");
                return Err(device.unsupported(K::NAME, Requirement::Feature(size)));
            }
        }
    }
    Ok(access)
}

/// The codes of the format, and the width, height, depth and number of layers.
pub(super) fn layout<P: Pixel, K: ImageKind>(size: K::Size) -> ([u32; 2], [usize; 4]) {
    let extent =
        |query| K::AXES.iter().position(|axis| axis.0 == query).map_or(0, |d| padded(size, 1)[d]);
    let axes =
        [sys::CL_IMAGE_WIDTH, sys::CL_IMAGE_HEIGHT, sys::CL_IMAGE_DEPTH, sys::CL_IMAGE_ARRAY_SIZE];
    ([P::FORMAT.order.code(), P::FORMAT.channel_type.code()], axes.map(extent))
}

/// A new image, uninitialised unless it is made of a buffer, with these bytes from row to row.
pub(super) fn create<P: Pixel, K: ImageKind>(
    context: &Context,
    size: K::Size,
    access: KernelAccess,
    buffer: Option<(&Handle<kind::Memory>, usize)>,
) -> Result<Handle<kind::Memory>> {
    let (format, extents) = layout::<P, K>(size);
    let flags = match (access.read_only, access.write_only) {
        (true, false) => sys::CL_MEM_READ_ONLY,
        (false, true) => sys::CL_MEM_WRITE_ONLY,
        // An image made of a buffer takes that one's access.
        _ if buffer.is_some() => 0,
        _ => sys::CL_MEM_READ_WRITE,
    } | if buffer.is_none() { context.0.allocation_flags() } else { 0 };
    context.0.handle.create_image(flags, format, K::CODE, extents, buffer)
}
