//! Which formats a context's devices have, and for which access.

use super::{ImageFormat, ImageKind};
use crate::{
    context::Context,
    device::{Capabilities, Device, Version},
    error::{Result, Status},
    ffi::sys,
    runtime::{ImageFormats, KernelAccess},
};

impl Context {
    /// The formats that images of kind `K` can have on all the context's devices, vendors' own
    /// included. Kernels can only read some, such as sRGB on most devices, and a launch that would
    /// write one is refused.
    ///
    /// ```
    /// use safecl::{Dim2, Pixel, pixel::Rgba};
    /// # let context = safecl::Context::new(&safecl::Device::best()?)?;
    ///
    /// assert!(context.image_formats::<Dim2>()?.contains(&Rgba::<f32>::FORMAT));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "clGetSupportedImageFormats")]
    pub fn image_formats<K: ImageKind>(&self) -> Result<Vec<ImageFormat>> {
        Ok(formats(self, K::CODE)?.iter().map(|entry| ImageFormat::from_codes(entry.0)).collect())
    }
}

/// `None` if the context has no images of this kind and format.
pub(super) fn kernel_access<K: ImageKind>(
    context: &Context,
    format: ImageFormat,
) -> Result<Option<KernelAccess>> {
    let formats = formats(context, K::CODE)?;
    Ok(formats.iter().find(|entry| ImageFormat::from_codes(entry.0) == format).map(|entry| entry.1))
}

fn formats(context: &Context, kind: u32) -> Result<ImageFormats> {
    crate::fork::check()?;
    context.require("an image", Capabilities::IMAGES)?;
    if let Some(known) = context.0.image_formats.lock().get(&kind) {
        return Ok(known.clone());
    }
    // A driver lists what any device of a context has, so unlike devices are asked one by one.
    let alike = |device: &Device| device.name() == context.device().name();
    let mut formats = ask_driver(context, kind)?;
    if !context.devices().iter().all(alike) {
        for device in context.devices() {
            let own = ask_driver(&Context::new(device)?, kind)?;
            formats.retain_mut(|(format, access)| {
                let Some((_, own)) = own.iter().find(|own| own.0 == *format) else { return false };
                access.read_only &= own.read_only;
                access.write_only &= own.write_only;
                access.read_write &= own.read_write;
                access.read_only || access.write_only
            });
        }
    }
    Ok(context.0.image_formats.lock().entry(kind).or_insert(formats.into()).clone())
}

fn ask_driver(context: &Context, kind: u32) -> Result<Vec<([u32; 2], KernelAccess)>> {
    let list = |flags| context.0.handle.supported_image_formats(flags, kind);
    let (readable, writable) = (list(sys::CL_MEM_READ_ONLY)?, list(sys::CL_MEM_WRITE_ONLY)?);
    let mut both = Vec::new();
    if context.devices().iter().all(|device| device.version() >= Version::V2_0) {
        // The flag is optional in OpenCL 3.0.
        match list(sys::CL_MEM_KERNEL_READ_AND_WRITE) {
            Err(error) if error.status() == Some(Status::INVALID_VALUE) => {}
            listed => both = listed?,
        }
    }
    let only_writable = writable.iter().filter(|format| !readable.contains(format));
    let with_access = |format: &[u32; 2]| {
        let (read_only, write_only) = (readable.contains(format), writable.contains(format));
        // Where there is no such list, the compiler decides whether `read_write` exists at all.
        let read_write = read_only && write_only && (both.is_empty() || both.contains(format));
        (*format, KernelAccess { read_only, write_only, read_write })
    };
    Ok(readable.iter().chain(only_writable).map(with_access).collect())
}
