//! Keeps built programs: on disk between runs, and in memory while they are in use or recent.

mod entry;
mod package;
#[cfg(feature = "algorithms")]
mod record;
mod shared;

use std::{env, hash::Hash, path::PathBuf};

use etcetera::BaseStrategy;
use xxhash_rust::xxh3::Xxh3Default;

#[cfg(feature = "algorithms")]
pub(crate) use self::record::DriverRecord;
pub(super) use self::{entry::CacheEntry, package::Package, shared::SharedBuilds};
use crate::{
    context::Context,
    error::{Error, Result},
    logging::report,
};

/// Variables that start like this can change what a driver compiles to.
const DRIVER_VARIABLES: [&str; 12] = [
    "AMD_OCL_",
    "CLC_",
    "CL_CONFIG_",
    "CUDA_FORCE_",
    "IGC_",
    "NEOReadDebugKeys",
    "OCLGRIND_",
    "OCL_BUILD_",
    "POCL_",
    "RUSTICL_",
    "VOLCANO_",
    "__NV_",
];

/// Whether and where built programs are kept between runs.
///
/// By default the cache is on for the drivers where it pays, NVIDIA's and Intel's, and lives in
/// `safecl` in the user's cache directory. `SAFECL_CACHE_DIR` moves it, and `SAFECL_CACHE=off` or
/// `on` turns it off or on for every driver. Any trouble with it means a build from source.
///
/// ```
/// use safecl::{Context, Device, Program, ProgramCache};
///
/// let context = Context::new(&Device::best()?)?;
/// let builder = Program::builder().source("k.cl", "kernel void k() {}").cache(ProgramCache::off());
/// assert!(!builder.build(&context)?.is_from_cache());
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProgramCache {
    enabled: Option<bool>,
    folder: Option<PathBuf>,
    max_bytes: u64,
}

impl Default for ProgramCache {
    fn default() -> Self {
        Self { enabled: None, folder: None, max_bytes: 256 << 20 }
    }
}

impl ProgramCache {
    /// No cache. The driver may still have one of its own.
    pub fn off() -> Self {
        Self { enabled: Some(false), ..Self::default() }
    }

    /// The cache in its usual place, on any driver.
    pub fn on() -> Self {
        Self { enabled: Some(true), ..Self::default() }
    }

    /// A cache below `folder`, on any driver.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::on() }
    }

    /// Bounds the size of all entries together; by default to 256 MiB. Those that have gone unused
    /// the longest make room.
    #[must_use]
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    /// Where the program that `inputs` describe is cached, unless it should not be. `objection` says
    /// why they do not describe it fully, if they do not.
    pub(super) fn entry(
        &self,
        context: &Context,
        inputs: impl Hash,
        objection: Option<&str>,
    ) -> Option<CacheEntry> {
        self.try_entry(context, inputs, objection)
            .inspect_err(|why| report!(Debug, "not using the cache: {why}"))
            .ok()
    }

    fn try_entry(
        &self,
        context: &Context,
        inputs: impl Hash,
        objection: Option<&str>,
    ) -> Result<CacheEntry> {
        let pays = context.device().tuning().caching_pays;
        let objection = match self.enabled.or_else(enabled_by_environment) {
            Some(false) => Some("it is turned off"),
            None if !pays => Some("it is off by default on this driver"),
            _ => objection,
        };
        if let Some(objection) = objection {
            return Err(Error::invalid_input(objection));
        }
        let root = self.folder.clone().map_or_else(default_folder, Ok)?;
        Ok(CacheEntry::new(root.join("programs"), key(context, inputs)?, self.max_bytes))
    }
}

fn enabled_by_environment() -> Option<bool> {
    let value = env::var_os("SAFECL_CACHE")?.to_string_lossy().trim().to_ascii_lowercase();
    match &*value {
        "on" | "1" | "true" | "yes" => Some(true),
        "off" | "0" | "false" | "no" => Some(false),
        "" | "auto" => None,
        _ => {
            report!(Warning, "ignoring SAFECL_CACHE={value}; it takes `on`, `off` or `auto`");
            None
        }
    }
}

fn default_folder() -> Result<PathBuf> {
    if let Some(moved) = env::var_os("SAFECL_CACHE_DIR").filter(|folder| !folder.is_empty()) {
        return Ok(moved.into());
    }
    let strategy = etcetera::base_strategy::choose_native_strategy();
    Ok(strategy.map_err(Error::invalid_input)?.cache_dir().join("safecl"))
}

/// Covers `inputs`, the versions of crate and driver, and the driver's settings.
fn key(context: &Context, inputs: impl Hash) -> Result<u128> {
    let mut variables: Vec<_> = env::vars_os()
        .filter(|(name, _)| {
            DRIVER_VARIABLES
                .iter()
                .any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
        })
        .collect();
    variables.sort();
    let mut hasher = Xxh3Default::new();
    (env!("CARGO_PKG_VERSION"), devices_key(context)?, variables, inputs).hash(&mut hasher);
    Ok(hasher.digest128())
}

/// Covers all about the context's devices that decides whether a binary fits them.
pub(super) fn devices_key(context: &Context) -> Result<u128> {
    let mut identity = String::new();
    for device in context.devices() {
        let platform = device.platform();
        let parts = [
            platform.name(),
            &platform.version_text()?,
            device.name(),
            &device.version_text()?,
            &device.driver_version()?,
            &device.extensions().join(" "),
            // Virtual machines give processors with different instructions one name.
            &format!("{} {}", device.address_bits(), device.native_vector_width_float()?),
        ];
        identity.extend(parts.into_iter().flat_map(|part| [part, "\0"]));
    }
    Ok(xxhash_rust::xxh3::xxh3_128(identity.as_bytes()))
}
