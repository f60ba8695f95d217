use std::fmt::Write;

use super::{Device, DeviceKind, Uuid};
use crate::{
    device::{Capabilities, Version},
    error::{Error, Result},
    logging::report,
};

/// Finds the devices that meet all of some needs.
///
/// ```
/// use safecl::{Capabilities, Device, Version};
///
/// let device = Device::selector()
///     .capabilities(Capabilities::COMPILER)
///     .min_version(Version::V1_2)
///     .best()?;
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DeviceSelector {
    needs: Vec<Need>,
}

#[derive(Clone, Debug)]
enum Need {
    Kind(DeviceKind),
    Capabilities(Capabilities),
    Extension(String),
    Version(Version),
    Name(String),
    WholeName(String),
    Uuid(Uuid),
    Index(usize),
}

impl Need {
    /// Numbers of three digits and more are model names, such as `4090`.
    fn from_environment(text: &str, devices: &[Device]) -> Self {
        match (text.to_lowercase().as_str(), text.parse()) {
            ("gpu", _) => Self::Kind(DeviceKind::Gpu),
            ("cpu", _) => Self::Kind(DeviceKind::Cpu),
            (_, Ok(index @ ..100)) => Self::Index(index),
            _ if devices.iter().any(|device| names(device).contains(&text.to_lowercase())) => {
                Self::WholeName(text.to_owned())
            }
            _ => Self::Name(text.to_owned()),
        }
    }

    fn is_met(&self, position: usize, device: &Device) -> bool {
        match self {
            Self::Kind(kind) => device.kind() == *kind,
            Self::Capabilities(needed) => device.capabilities().contains(*needed),
            Self::Extension(name) => device.has_extension(name),
            Self::Version(oldest) => device.version() >= *oldest,
            Self::Name(part) => {
                names(device).iter().any(|name| name.contains(&part.to_lowercase()))
            }
            Self::WholeName(name) => names(device).contains(&name.to_lowercase()),
            Self::Uuid(uuid) => device.uuid().is_ok_and(|found| found == Some(*uuid)),
            Self::Index(index) => position == *index,
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Kind(kind) => format!("kind {kind}"),
            Self::Capabilities(needed) => format!("capabilities {needed}"),
            Self::Extension(name) => format!("extension {name}"),
            Self::Version(oldest) => format!("OpenCL {oldest} or later"),
            Self::Name(part) => format!("`{part}` in its name"),
            Self::WholeName(name) => format!("the name `{name}`"),
            Self::Uuid(uuid) => format!("UUID {uuid}"),
            Self::Index(index) => format!("index {index}"),
        }
    }
}

/// The device's name and its platform's, in lower case.
fn names(device: &Device) -> [String; 2] {
    [device.name(), device.platform().name()].map(str::to_lowercase)
}

impl DeviceSelector {
    fn with(mut self, need: Need) -> Self {
        self.needs.push(need);
        self
    }

    /// Keeps devices of this kind.
    pub fn kind(self, kind: DeviceKind) -> Self {
        self.with(Need::Kind(kind))
    }

    /// Keeps devices with all these capabilities.
    pub fn capabilities(self, capabilities: Capabilities) -> Self {
        self.with(Need::Capabilities(capabilities))
    }

    /// Keeps devices with this extension.
    pub fn extension(self, name: impl Into<String>) -> Self {
        self.with(Need::Extension(name.into()))
    }

    /// Keeps devices of this OpenCL version or a later one.
    pub fn min_version(self, version: Version) -> Self {
        self.with(Need::Version(version))
    }

    /// Keeps devices whose name, or whose platform's name, contains `part` in any letter case.
    pub fn name(self, part: impl Into<String>) -> Self {
        self.with(Need::Name(part.into()))
    }

    /// Keeps the device with this UUID.
    pub fn uuid(self, uuid: Uuid) -> Self {
        self.with(Need::Uuid(uuid))
    }

    /// All the devices that meet the needs, strongest first. `SAFECL_DEVICE` plays no part.
    pub fn all(&self) -> Result<Vec<Device>> {
        Ok(self.rank(&Device::all()?))
    }

    /// The strongest device that meets the needs.
    ///
    /// The environment variable `SAFECL_DEVICE` overrides the choice among them. It holds an index
    /// into [`Device::all`], `gpu`, `cpu`, or part of a device's or platform's name, in any
    /// letter case. A whole name wins over a part of another.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`], which lists the devices that there are.
    pub fn best(&self) -> Result<Device> {
        let requested = std::env::var_os("SAFECL_DEVICE").unwrap_or_default();
        self.choose(&Device::all()?, requested.to_string_lossy().trim())
    }

    pub(crate) fn choose(&self, devices: &[Device], requested: &str) -> Result<Device> {
        if devices.is_empty() {
            return Err(Error::NoDriver("the installed OpenCL platforms have no device".into()));
        }
        let mut selector = self.clone();
        selector
            .needs
            .extend((!requested.is_empty()).then(|| Need::from_environment(requested, devices)));
        if let Some(device) = selector.rank(devices).into_iter().next() {
            report!(Info, "chose {device}");
            return Ok(device);
        }

        let needs: Vec<_> = selector.needs.iter().map(Need::describe).collect();
        let mut message = format!("no OpenCL device has {}", needs.join(" and "));
        if !requested.is_empty() {
            let _ = write!(message, " (SAFECL_DEVICE={requested})");
        }
        message.push_str("; the devices are:");
        for (index, device) in devices.iter().enumerate() {
            let _ = write!(message, "\n  {index}: {device}");
        }
        Err(Error::NoDevice(message.into()))
    }

    fn rank(&self, devices: &[Device]) -> Vec<Device> {
        let mut suitable: Vec<Device> = (devices.iter().enumerate())
            .filter(|(index, device)| self.needs.iter().all(|need| need.is_met(*index, device)))
            .map(|(_, device)| device.clone())
            .collect();
        suitable.sort_by_cached_key(|device| std::cmp::Reverse(strength(device)));
        suitable
    }
}

/// Compute units of different vendors are not alike, so a card with its own memory is preferred
/// before they are counted.
fn strength(device: &Device) -> impl Ord + use<> {
    let usable = device.version() >= Version::V1_2
        && device.capabilities().contains(Capabilities::COMPILER)
        && device.is_available().unwrap_or(false);
    let gpu = device.kind() == DeviceKind::Gpu;
    let discrete = gpu && !device.capabilities().contains(Capabilities::UNIFIED_MEMORY);
    let clock = device.max_clock_frequency().unwrap_or(0).max(1);
    (
        usable,
        (!device.is_simulator(), !device.is_llvmpipe()),
        (gpu, discrete, device.kind() == DeviceKind::Accelerator),
        u64::from(device.max_compute_units()) * u64::from(clock),
        device.global_mem_size(),
    )
}
