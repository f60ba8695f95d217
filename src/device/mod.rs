//! Devices: finding them, describing them and choosing one.
//!
//! [`Device::best`] suits most programs. [`Device::selector`] states what a device must have, and
//! [`Device::all`] lists those of every [`Platform`]. Optional parts of OpenCL are [`Capabilities`].

mod bugs;
mod detect;
mod driver;
mod info;
mod partition;
#[cfg(feature = "algorithms")]
mod plan;
mod platform;
mod properties;
mod selector;
#[cfg(feature = "algorithms")]
mod strategy;
mod summary;
mod timer;
mod tuning;

use std::{ffi::c_void, fmt, sync::Arc};

use self::driver::Identity;
#[cfg(feature = "algorithms")]
#[doc(hidden)]
pub use self::strategy::Strategy;
pub(crate) use self::{bugs::Bugs, driver::Driver, tuning::Tuning};
#[cfg(feature = "algorithms")]
pub(crate) use self::{plan::Plan, strategy::Warps};
pub use self::{
    platform::Platform,
    properties::{
        AffinityDomains, AtomicCapabilities, CacheKind, DeviceEnqueueCapabilities, DeviceKind,
        FloatConfig, IntegerDotProduct, LocalMemoryKind, PartitionScheme, PciAddress,
        QueueProperties, SvmCapabilities, Uuid,
    },
    selector::DeviceSelector,
    summary::DeviceInfo,
    timer::Timestamps,
};
pub use crate::{capabilities::Capabilities, version::Version};
use crate::{
    error::{Error, Requirement, Result, Unsupported},
    ffi::{Api, DeviceId, InfoValue, Raw, sys},
    fork,
};

/// A GPU, CPU or accelerator. Clones are cheap and refer to the same device.
///
/// What every program needs is read once and returned without a `Result`; the other methods ask
/// the driver.
///
/// ```
/// use safecl::{Capabilities, Device};
///
/// let device = Device::best()?;
/// println!("{} runs OpenCL {}", device.name(), device.version());
/// assert!(device.capabilities().contains(Capabilities::EXEC_KERNEL));
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "cl_device_id", alias = "clGetDeviceInfo")]
pub struct Device(Arc<DeviceData>);

assert_send_sync!(Device);

struct DeviceData {
    id: DeviceId,
    platform: Platform,
    parent: Option<Device>,
    driver: Driver,
    bugs: Bugs,
    tuning: Tuning,
    name: String,
    kind: DeviceKind,
    version: Version,
    extensions: Vec<String>,
    capabilities: Capabilities,
    max_compute_units: u32,
    max_work_group_size: usize,
    max_work_item_sizes: [usize; 3],
    address_bits: u32,
    global_mem_size: u64,
    max_mem_alloc_size: u64,
    local_mem_size: u64,
    max_constant_buffer_size: u64,
    mem_base_addr_align: u32,
}

impl Platform {
    /// The platform's devices; there may be none.
    #[doc(alias = "clGetDeviceIDs")]
    pub fn devices(&self) -> Result<Vec<Device>> {
        fork::check()?;
        let _discovery = platform::DISCOVERY.lock();
        let described =
            DeviceId::all(self.id)?.into_iter().map(|id| Device::describe(self, id, None));
        platform::skip_broken("device", described)
    }
}

impl Device {
    /// The devices of all platforms, in the order that `SAFECL_DEVICE` numbers them.
    pub fn all() -> Result<Vec<Self>> {
        Self::of_platforms(&Platform::all()?)
    }

    pub(crate) fn of_platforms(platforms: &[Platform]) -> Result<Vec<Self>> {
        Ok(platform::skip_broken("platform", platforms.iter().map(Platform::devices))?.concat())
    }

    /// The strongest GPU of any platform, or else the strongest other device.
    ///
    /// `SAFECL_DEVICE` overrides the choice; see [`DeviceSelector::best`].
    pub fn best() -> Result<Self> {
        Self::selector().best()
    }

    /// Starts a search for devices that meet given needs.
    pub fn selector() -> DeviceSelector {
        DeviceSelector::default()
    }

    /// Takes a new reference to a device or sub-device that other code found or made.
    ///
    /// # Safety
    ///
    /// `raw` must be a live `cl_device_id` of the system's OpenCL library. On PoCL, a sub-device
    /// must keep a reference of its creator's for good, as the driver uses it after its release.
    #[allow(unsafe_code)]
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: a root device lives as long as the process, and a sub-device is retained below.
        let id = unsafe { DeviceId::from_raw(raw)? };
        let platform = Platform::describe(id.platform()?)?;
        let device = Self::describe(&platform, id.through(platform.id), None)?;
        let may_have_parent = device.version() >= Version::V1_2;
        let parent =
            if may_have_parent { device.info(sys::CL_DEVICE_PARENT_DEVICE)? } else { Raw::NULL };
        if parent == Raw::NULL {
            return Ok(device);
        }
        // SAFETY: a sub-device keeps its parent alive.
        let parent = unsafe { Self::from_raw(parent.0)? };
        Self::describe(&platform, device.id().retain()?, Some(parent))
    }

    fn describe(platform: &Platform, id: DeviceId, parent: Option<Self>) -> Result<Self> {
        let version =
            Version::parse(&id.info::<String>(sys::CL_DEVICE_VERSION)?).unwrap_or_default();
        let extensions = platform::words(&id.info::<String>(sys::CL_DEVICE_EXTENSIONS)?);
        let item_sizes: Vec<usize> = id.info(sys::CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
        let name = id.info::<String>(sys::CL_DEVICE_NAME)?.trim().to_owned();
        let release = Version::parse(&id.info::<String>(sys::CL_DRIVER_VERSION)?);
        let identity =
            Identity { device: &name, release, ..Identity::of_platform(platform.name()) };
        let bugs = Bugs::of(identity);
        let mut capabilities = detect::capabilities(&id, version, &extensions)?;
        if parent.is_some() && bugs.no_images_on_sub_devices {
            capabilities.remove(Capabilities::IMAGES);
        }
        if parent.is_some() && bugs.no_nested_sub_devices {
            capabilities.remove(Capabilities::SUB_DEVICES);
        }
        Ok(Self(Arc::new(DeviceData {
            platform: platform.clone(),
            parent,
            driver: identity.driver,
            bugs,
            tuning: Tuning::of(identity),
            name,
            kind: DeviceKind::from_bits(id.info(sys::CL_DEVICE_TYPE)?),
            version,
            capabilities,
            extensions,
            max_compute_units: id.info(sys::CL_DEVICE_MAX_COMPUTE_UNITS)?,
            max_work_group_size: id.info(sys::CL_DEVICE_MAX_WORK_GROUP_SIZE)?,
            max_work_item_sizes: std::array::from_fn(|d| item_sizes.get(d).copied().unwrap_or(1)),
            address_bits: id.info(sys::CL_DEVICE_ADDRESS_BITS)?,
            global_mem_size: id.info(sys::CL_DEVICE_GLOBAL_MEM_SIZE)?,
            max_mem_alloc_size: id.info(sys::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            local_mem_size: id.info(sys::CL_DEVICE_LOCAL_MEM_SIZE)?,
            max_constant_buffer_size: id.info(sys::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            mem_base_addr_align: id.info(sys::CL_DEVICE_MEM_BASE_ADDR_ALIGN)?,
            id,
        })))
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The platform that the device belongs to.
    pub fn platform(&self) -> &Platform {
        &self.0.platform
    }

    /// The names of the device's extensions.
    pub fn extensions(&self) -> &[String] {
        &self.0.extensions
    }

    /// Whether the device has the extension of exactly this name.
    pub fn has_extension(&self, name: &str) -> bool {
        self.0.extensions.iter().any(|extension| extension == name)
    }

    /// The `cl_device_id`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.id.raw()
    }

    #[inline]
    pub(crate) fn id(&self) -> &DeviceId {
        &self.0.id
    }

    pub(crate) fn api(&self) -> &'static Api {
        self.0.id.api()
    }

    #[inline]
    pub(crate) fn bugs(&self) -> &Bugs {
        &self.0.bugs
    }

    #[inline]
    pub(crate) fn tuning(&self) -> &Tuning {
        &self.0.tuning
    }

    #[inline]
    pub(crate) fn driver(&self) -> Driver {
        self.0.driver
    }

    /// Whether this is Oclgrind, a checking simulator. It claims every device type, and can only find
    /// stray accesses in buffers of exact size that are never reused.
    #[inline]
    pub(crate) fn is_simulator(&self) -> bool {
        self.driver() == Driver::Oclgrind
    }

    /// Whether this is Mesa's software renderer. It reports more compute units than there are
    /// cores, and stops looping once a work-item has made 65,535 iterations in all.
    pub(crate) fn is_llvmpipe(&self) -> bool {
        self.driver() == Driver::Rusticl && self.kind() == DeviceKind::Cpu
    }

    pub(crate) fn info<T: InfoValue>(&self, name: u32) -> Result<T> {
        self.0.id.info(name)
    }

    pub(crate) fn unsupported(&self, operation: &'static str, missing: Requirement) -> Error {
        Unsupported { operation, device: self.name().to_owned(), missing }.into()
    }

    pub(crate) fn require(&self, operation: &'static str, needed: Capabilities) -> Result<()> {
        match needed - self.capabilities() {
            missing if missing.is_empty() => Ok(()),
            missing => Err(self.unsupported(operation, Requirement::Capabilities(missing))),
        }
    }

    /// Any one of `names` will do. The error names the first.
    pub(crate) fn require_extension(&self, operation: &'static str, names: &[&str]) -> Result<()> {
        if names.iter().any(|name| self.has_extension(name)) {
            return Ok(());
        }
        Err(self
            .unsupported(operation, Requirement::Feature(format!("the extension {}", names[0]))))
    }

    pub(crate) fn require_version(&self, operation: &'static str, needed: Version) -> Result<()> {
        platform::require_version(operation, self.name(), needed, self.version())
    }
}

macro_rules! getters {
    ($($(#[$doc:meta])+ $name:ident: $value:ty;)+) => {
        impl Device {$(
            $(#[$doc])+
            #[inline]
            pub fn $name(&self) -> $value {
                self.0.$name
            }
        )+}
    };
}

getters! {
    /// Whether this is a GPU, a CPU or something else.
    kind: DeviceKind;
    /// The OpenCL version, or 0.0 if the driver's text holds none.
    version: Version;
    /// What the device can do.
    capabilities: Capabilities;
    /// How many work-groups can run side by side, at the least.
    max_compute_units: u32;
    /// The most work-items in a group. A kernel's own limit can be lower.
    max_work_group_size: usize;
    /// The largest local size in each dimension.
    max_work_item_sizes: [usize; 3];
    /// The width of a pointer and of `size_t` on the device.
    address_bits: u32;
    /// Bytes of global memory.
    global_mem_size: u64;
    /// The most bytes in one buffer.
    max_mem_alloc_size: u64;
    /// Bytes of local memory for a work-group.
    local_mem_size: u64;
    /// The most bytes behind a `constant` pointer.
    max_constant_buffer_size: u64;
    /// The alignment of buffers and sub-buffers, in bits.
    mem_base_addr_align: u32;
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.as_raw() == other.as_raw()
    }
}

impl Eq for Device {}

impl std::hash::Hash for Device {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.as_raw().hash(state);
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&format_args!("{self}")).finish()
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} ({}, OpenCL {}, {})",
            self.name(),
            self.kind(),
            self.version(),
            self.platform()
        )
    }
}
