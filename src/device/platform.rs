use std::{
    ffi::{CString, c_void},
    fmt,
    ptr::NonNull,
};

use super::{Bugs, Identity, Version};
use crate::{
    error::{Error, Requirement, Result, Unsupported},
    ffi::{self, Api, Calls, InfoValue, PlatformId, sys},
    lock::Lock,
    logging::report,
};

/// Drivers set themselves up during the first listing, and PoCL does so without a lock.
pub(super) static DISCOVERY: Lock<()> = Lock::new(());

/// One vendor's OpenCL driver.
///
/// ```
/// for platform in safecl::Platform::all()? {
///     println!("{} has {} devices", platform.name(), platform.devices()?.len());
/// }
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "cl_platform_id")]
pub struct Platform {
    pub(crate) id: PlatformId,
    name: String,
    version: Version,
}

assert_send_sync!(Platform);

impl Platform {
    /// Every platform that answers. One that does not is skipped with a warning.
    ///
    /// # Errors
    ///
    /// [`Error::NoDriver`] if there is none, so the list is never empty.
    #[doc(alias = "clGetPlatformIDs")]
    pub fn all() -> Result<Vec<Self>> {
        Self::discover(ffi::load()?)
    }

    pub(crate) fn discover(api: &'static Api) -> Result<Vec<Self>> {
        let _discovery = DISCOVERY.lock();
        let listed = PlatformId::all(api)?;
        if listed.is_empty() {
            return Err(Error::NoDriver("the OpenCL loader found no platform".into()));
        }
        skip_broken("platform", listed.into_iter().map(Self::describe))
    }

    /// The platform that other code found.
    ///
    /// # Safety
    ///
    /// `raw` must be a `cl_platform_id` of the system's OpenCL library.
    #[allow(unsafe_code)]
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        Self::describe(unsafe { PlatformId::from_raw(raw)? })
    }

    pub(super) fn describe(id: PlatformId) -> Result<Self> {
        let name = id.info::<String>(sys::CL_PLATFORM_NAME)?.trim().to_owned();
        let id = match Bugs::of(Identity::of_platform(&name)) {
            Bugs { parallel_calls_abort: true, .. } => id.serialized(Calls::All),
            Bugs { parallel_builds_hang: true, .. } => id.serialized(Calls::Builds),
            _ => id,
        };
        let version = Version::parse(&id.info::<String>(sys::CL_PLATFORM_VERSION)?);
        Ok(Self { id, name, version: version.unwrap_or_default() })
    }

    fn info<T: InfoValue>(&self, name: u32) -> Result<T> {
        self.id.info(name)
    }

    fn require_version(&self, operation: &'static str, needed: Version) -> Result<()> {
        require_version(operation, &self.name, needed, self.version)
    }

    /// The platform's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The OpenCL version, or 0.0 if the driver's text holds none.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The version as the driver words it.
    pub fn version_text(&self) -> Result<String> {
        self.info(sys::CL_PLATFORM_VERSION)
    }

    /// The vendor's name.
    pub fn vendor(&self) -> Result<String> {
        self.info(sys::CL_PLATFORM_VENDOR)
    }

    /// `FULL_PROFILE` or `EMBEDDED_PROFILE`.
    pub fn profile(&self) -> Result<String> {
        self.info(sys::CL_PLATFORM_PROFILE)
    }

    /// The extensions that all the platform's devices have.
    pub fn extensions(&self) -> Result<Vec<String>> {
        Ok(words(&self.info::<String>(sys::CL_PLATFORM_EXTENSIONS)?))
    }

    /// The extensions with their versions. Needs OpenCL 3.0.
    pub fn extensions_with_version(&self) -> Result<Vec<(String, Version)>> {
        self.require_version("`extensions_with_version`", Version::V3_0)?;
        self.info(sys::CL_PLATFORM_EXTENSIONS_WITH_VERSION).map(versioned_names)
    }

    /// The host timer's resolution in nanoseconds, or 0 if it has none. Needs OpenCL 2.1.
    pub fn host_timer_resolution(&self) -> Result<u64> {
        self.require_version("`host_timer_resolution`", Version::V2_1)?;
        self.info(sys::CL_PLATFORM_HOST_TIMER_RESOLUTION)
    }

    /// The address of an extension's function, such as `clCreateProgramWithILKHR`, if the platform
    /// has it. Call it only on devices that [have the extension](crate::Device::has_extension).
    #[doc(alias = "clGetExtensionFunctionAddressForPlatform")]
    pub fn extension_function(&self, name: &str) -> Result<Option<NonNull<c_void>>> {
        self.require_version("`extension_function`", Version::V1_2)?;
        let name = CString::new(name)
            .map_err(|_| Error::invalid_input(format_args!("{name:?} is not a function's name")))?;
        self.id.extension_function(&name)
    }

    /// The `cl_platform_id`.
    pub fn as_raw(&self) -> *mut c_void {
        self.id.raw()
    }
}

impl PartialEq for Platform {
    fn eq(&self, other: &Self) -> bool {
        self.as_raw() == other.as_raw()
    }
}

impl Eq for Platform {}

impl std::hash::Hash for Platform {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.as_raw().hash(state);
    }
}

impl fmt::Debug for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Platform")
            .field("name", &self.name)
            .field("version", &self.version)
            .finish()
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

/// Keeps one broken driver from hiding the others. It is an error only if all are broken.
pub(crate) fn skip_broken<T>(what: &str, found: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut failure = None;
    let working: Vec<T> = found
        .filter_map(|item| {
            item.map_err(|error| {
                report!(Warning, "skipping a {what}: {error}");
                failure = Some(error);
            })
            .ok()
        })
        .collect();
    failure.filter(|_| working.is_empty()).map_or(Ok(working), Err)
}

pub(crate) fn require_version(
    operation: &'static str,
    device: &str,
    needed: Version,
    found: Version,
) -> Result<()> {
    if found >= needed {
        return Ok(());
    }
    let missing = Requirement::Version { needed, found };
    Err(Unsupported { operation, device: device.to_owned(), missing }.into())
}

/// Splits one of OpenCL's lists of names, which use spaces or semicolons.
pub(crate) fn words(list: &str) -> Vec<String> {
    list.split([' ', ';']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Reads `cl_name_version` entries: a packed version, then 64 bytes of name.
pub(crate) fn versioned_names(entries: Vec<[u32; 17]>) -> Vec<(String, Version)> {
    let read = |[version, name @ ..]: [u32; 17]| {
        let name = bytemuck::bytes_of(&name).split(|&byte| byte == 0).next().unwrap_or_default();
        (String::from_utf8_lossy(name).into_owned(), Version::from_packed(version))
    };
    entries.into_iter().map(read).collect()
}
