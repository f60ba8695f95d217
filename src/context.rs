use std::{
    ffi::c_void,
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

use crate::{
    device::{Capabilities, Device, Version},
    element::ElementType,
    error::{Error, Requirement, Result},
    ffi::Handle,
    runtime::{ContextState, PoolStats},
};

/// One or more devices of a platform that share memory and programs. Clones are cheap and refer
/// to the same context, which lives as long as anything made in it.
///
/// A command that fails while it runs *poisons* its context: every later operation returns
/// [`Error::Poisoned`], never stale data. An operation that is refused beforehand does no harm.
///
/// What the driver reports about a context goes to the log at [`LogLevel::Error`](crate::LogLevel),
/// with the next wait or failed call.
///
/// ```
/// use safecl::{Context, Device};
///
/// let device = Device::best()?;
/// let context = Context::new(&device)?;
/// assert_eq!(context.devices(), [device]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "cl_context")]
pub struct Context(pub(crate) Arc<ContextState>);

assert_send_sync!(Context);

impl Context {
    /// A context of one device, which needs OpenCL 1.2 or later.
    #[doc(alias = "clCreateContext")]
    pub fn new(device: &Device) -> Result<Self> {
        Self::with_devices(std::slice::from_ref(device))
    }

    /// A context of several devices of one platform. One that is listed twice counts once.
    pub fn with_devices(devices: &[Device]) -> Result<Self> {
        let first = devices
            .first()
            .ok_or_else(|| Error::invalid_input("a context needs at least one device"))?;
        let mut distinct = Vec::new();
        for device in devices {
            device.require_version("computing", Version::V1_2)?;
            if device.platform() != first.platform() {
                return Err(Error::invalid_input(format_args!(
                    "{first} and {device} are on different platforms, so each needs its own context"
                )));
            }
            if !distinct.contains(device) {
                distinct.push(device.clone());
            }
        }

        let ids: Vec<_> = distinct.iter().map(Device::id).collect();
        let create = |platform| Handle::create_context(platform, &ids);
        ContextState::new(distinct.clone(), create).map(Self)
    }

    /// The context's first device.
    pub fn device(&self) -> &Device {
        &self.0.devices[0]
    }

    /// All the context's devices.
    pub fn devices(&self) -> &[Device] {
        &self.0.devices
    }

    /// Whether a command is known to have failed.
    pub fn is_poisoned(&self) -> bool {
        matches!(self.0.check_failures(), Err(Error::Poisoned(_)))
    }

    /// Gives the context up without waiting for its commands.
    ///
    /// It is poisoned from now on. Futures and waits with a timeout end at once, and dropping what
    /// was made in it does not block: a helper thread frees that when its commands have ended. OpenCL
    /// cannot cancel them, so raise a [`Flag`](crate::Flag) to end a kernel sooner.
    ///
    /// ```
    /// let context = safecl::Context::new(&safecl::Device::best()?)?;
    /// let queue = safecl::Queue::new(&context)?;
    /// context.abandon();
    /// assert!(matches!(queue.finish(), Err(safecl::Error::Poisoned(_))));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn abandon(&self) {
        self.0.abandon();
    }

    /// What the memory pool holds, and how often it has helped.
    ///
    /// The memory of a dropped [`Buffer`](crate::Buffer) goes to its context's pool, and later
    /// buffers of about that size reuse it. A forked child has no pool, and gets zeros.
    pub fn pool_stats(&self) -> PoolStats {
        self.0.pool.stats()
    }

    /// Sets the most bytes that the pool keeps; 0 turns it off. The default is an eighth of the
    /// device's memory, and at most 4 GiB.
    pub fn set_pool_limit(&self, bytes: u64) {
        self.0.pool.set_limit(bytes);
    }

    /// Empties the context's caches: the pool, idle staging threads and memory, scratch memory, recent programs, the
    /// kernels that the crate has built for itself,
    /// the sub-buffers of views, and the events and
    /// [profile records](crate::queue::Profile::omitted) of finished commands. It may wait for
    /// commands that use them.
    pub fn trim(&self) {
        self.0.trim();
    }

    /// How many host threads copy for a large transfer. One is the transfer's own, and the context's
    /// transfers share the rest.
    pub fn transfer_threads(&self) -> usize {
        self.0.staging.threads()
    }

    /// Limits [`transfer_threads`](Self::transfer_threads). With 1, the driver copies alone.
    pub fn set_transfer_threads(&self, threads: usize) {
        self.0.staging.set_threads(threads);
    }

    /// The `cl_context`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle.raw()
    }

    /// What lives in a context may be used on any of its devices.
    pub(crate) fn require(&self, operation: &'static str, needed: Capabilities) -> Result<()> {
        self.devices().iter().try_for_each(|device| device.require(operation, needed))
    }

    pub(crate) fn require_extension(&self, operation: &'static str, names: &[&str]) -> Result<()> {
        self.devices().iter().try_for_each(|device| device.require_extension(operation, names))
    }

    /// Refuses to let a device's code see elements that its memory is not aligned for.
    pub(crate) fn check_alignment(&self, element: &ElementType) -> Result<()> {
        let loose = |device: &&Device| element.align() > device.mem_base_addr_align() as usize / 8;
        self.devices().iter().find(loose).map_or(Ok(()), |device| {
            let missing = format!("memory aligned to {} bytes for `{element}`", element.align());
            Err(device.unsupported("such an element", Requirement::Feature(missing)))
        })
    }

    pub(crate) fn index_of(&self, device: &Device) -> Result<usize> {
        self.devices().iter().position(|member| member == device).ok_or_else(|| {
            Error::invalid_input(format_args!("{device} is not one of this context's devices"))
        })
    }
}

impl PartialEq for Context {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Context {}

impl Hash for Context {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.id.hash(state);
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("devices", &self.devices()).finish()
    }
}
