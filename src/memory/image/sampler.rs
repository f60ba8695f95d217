//! Samplers, and the rules that they read by.

#![allow(unsafe_code)]

use std::{
    ffi::c_void,
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

use crate::{
    context::Context,
    device::Capabilities,
    error::{Error, Result},
    ffi::{Handle, kind, sys},
    runtime::Retained,
};

/// The unit of the positions that a kernel samples at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coordinates {
    /// From 0 to the image's size.
    Pixels,
    /// From 0 to 1.
    Normalized,
}

/// What a kernel reads outside the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Addressing {
    /// The kernel promises not to.
    None = sys::CL_ADDRESS_NONE,
    /// The nearest pixel.
    ClampToEdge = sys::CL_ADDRESS_CLAMP_TO_EDGE,
    /// Black, which is transparent if the image has alpha.
    Clamp = sys::CL_ADDRESS_CLAMP,
    /// The image again. Needs [`Coordinates::Normalized`].
    Repeat = sys::CL_ADDRESS_REPEAT,
    /// The image again, every other time mirrored. Needs [`Coordinates::Normalized`].
    MirroredRepeat = sys::CL_ADDRESS_MIRRORED_REPEAT,
}

/// What a kernel reads between the centres of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Filter {
    /// The nearest pixel.
    Nearest = sys::CL_FILTER_NEAREST,
    /// A weighted mean of the neighbours. Only `read_imagef` has it.
    Linear = sys::CL_FILTER_LINEAR,
}

/// How a kernel reads an image. Pass `&sampler` for a `sampler_t`. Clones are cheap and equal.
///
/// ```
/// use safecl::{Addressing, Coordinates, Filter, Sampler};
/// # let context = safecl::Context::new(&safecl::Device::best()?)?;
///
/// let sampler = Sampler::new(&context, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Linear)?;
/// assert_eq!(sampler.filter(), Filter::Linear);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "cl_sampler")]
pub struct Sampler {
    handle: Arc<Retained<kind::Sampler>>,
    pub(crate) context: Context,
    coordinates: Coordinates,
    addressing: Addressing,
    filter: Filter,
}

assert_send_sync!(Sampler);

impl Sampler {
    /// A sampler with these rules. Needs [`Capabilities::IMAGES`].
    #[doc(alias = "clCreateSampler")]
    pub fn new(
        context: &Context,
        coordinates: Coordinates,
        addressing: Addressing,
        filter: Filter,
    ) -> Result<Self> {
        context.require("a sampler", Capabilities::IMAGES)?;
        let normalized = coordinates == Coordinates::Normalized;
        if matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat) && !normalized {
            return Err(Error::invalid_input(format_args!(
                "`Addressing::{addressing:?}` needs `Coordinates::Normalized`"
            )));
        }
        let handle =
            context.0.handle.create_sampler(normalized, addressing as u32, filter as u32)?;
        let handle = Arc::new(Retained::new(&context.0, handle));
        Ok(Self { handle, context: context.clone(), coordinates, addressing, filter })
    }

    /// Takes a new reference to a sampler that other code made in this context.
    ///
    /// # Safety
    ///
    /// `raw` must be a live `cl_sampler`.
    #[doc(alias = "clGetSamplerInfo")]
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the object.
        let handle = unsafe { context.0.handle.adopt(raw, sys::CL_SAMPLER_CONTEXT, "sampler")? };
        let normalized = handle.info(sys::CL_SAMPLER_NORMALIZED_COORDS)?;
        Ok(Self {
            coordinates: if normalized { Coordinates::Normalized } else { Coordinates::Pixels },
            addressing: match handle.info(sys::CL_SAMPLER_ADDRESSING_MODE)? {
                sys::CL_ADDRESS_CLAMP_TO_EDGE => Addressing::ClampToEdge,
                sys::CL_ADDRESS_CLAMP => Addressing::Clamp,
                sys::CL_ADDRESS_REPEAT => Addressing::Repeat,
                sys::CL_ADDRESS_MIRRORED_REPEAT => Addressing::MirroredRepeat,
                _ => Addressing::None,
            },
            filter: match handle.info(sys::CL_SAMPLER_FILTER_MODE)? {
                sys::CL_FILTER_LINEAR => Filter::Linear,
                _ => Filter::Nearest,
            },
            handle: Arc::new(Retained::new(&context.0, handle)),
            context: context.clone(),
        })
    }

    /// The unit of positions.
    pub fn coordinates(&self) -> Coordinates {
        self.coordinates
    }

    /// What is read outside the image.
    pub fn addressing(&self) -> Addressing {
        self.addressing
    }

    /// What is read between pixels.
    pub fn filter(&self) -> Filter {
        self.filter
    }

    #[inline]
    pub(crate) fn handle(&self) -> &Handle<kind::Sampler> {
        &self.handle
    }

    /// The `cl_sampler`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.raw()
    }
}

impl PartialEq for Sampler {
    fn eq(&self, other: &Self) -> bool {
        self.as_raw() == other.as_raw()
    }
}

impl Eq for Sampler {}

impl Hash for Sampler {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_raw().hash(state);
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sampler")
            .field(&self.coordinates)
            .field(&self.addressing)
            .field(&self.filter)
            .finish()
    }
}
