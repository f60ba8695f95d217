//! What the driver says about a program that it has built, and how that is cached.

use super::{
    checks,
    driver::{self, ProgramHandle},
};
use crate::{
    context::Context,
    error::Result,
    logging::report,
    program::{
        cache::{CacheEntry, Package},
        diagnostics,
        signature::{self, Signature},
    },
};

/// A program that is ready to make kernels.
pub(in crate::program) struct Executable {
    pub(in crate::program) handle: ProgramHandle,
    pub(in crate::program) signatures: Vec<Signature>,
    /// One for each device.
    pub(in crate::program) logs: Vec<String>,
    pub(in crate::program) from_cache: bool,
}

impl Executable {
    pub(in crate::program) fn describe(context: &Context, handle: ProgramHandle) -> Result<Self> {
        checks::check_binary(context, &handle)?;
        let signatures = driver::on_large_stack(context, || signature::read_all(&handle))?;
        let logs = diagnostics::logs(context, &handle)?;
        Ok(Self { handle, signatures, logs, from_cache: false })
    }

    #[allow(unsafe_code)]
    pub(in crate::program) fn load(context: &Context, entry: &CacheEntry) -> Option<Self> {
        let bytes =
            entry.read().inspect_err(|why| report!(Debug, "cache miss for {entry}: {why}")).ok()?;
        let loaded = Package::decode(&bytes, entry.key()).and_then(|package| {
            // SAFETY: the key and the checksum show that these are the bytes that this driver gave for
            // these devices, and only this user can write to the folder.
            let handle = unsafe { driver::load_binaries(context, &package.binaries)? };
            let Package { signatures, logs, .. } = package;
            Ok(Self { handle, signatures, logs, from_cache: true })
        });
        match &loaded {
            Ok(_) => report!(Debug, "cache hit for {entry}"),
            Err(why) => report!(Debug, "cache miss for {entry}: {why}"),
        }
        loaded.ok()
    }

    pub(in crate::program) fn store(&self, context: &Context, entry: &CacheEntry) {
        let binaries = driver::binaries(context, &self.handle).unwrap_or_default();
        if binaries.is_empty() || binaries.iter().any(Vec::is_empty) {
            report!(Debug, "not cached: the driver gave no binary");
            return;
        }
        let package = Package {
            binaries: binaries.iter().map(Vec::as_slice).collect(),
            signatures: self.signatures.clone(),
            logs: self.logs.clone(),
            ..Package::default()
        };
        match entry.write(&package.encode(entry.key())) {
            Ok(()) => report!(Debug, "cached as {entry}"),
            Err(why) => report!(Debug, "not cached as {entry}: {why}"),
        }
    }
}
