//! Small facts about a driver that are remembered between runs.

use super::{CacheEntry, Package, ProgramCache, default_folder, enabled_by_environment, key};
use crate::{context::Context, logging::report};

/// A small named entry in the cache folder, valid for one version of the crate, the context's
/// devices and their driver. It is kept on every driver, unless `SAFECL_CACHE` is `off`.
pub(crate) struct DriverRecord(Option<CacheEntry>);

impl DriverRecord {
    pub(crate) fn new(context: &Context, name: &str) -> Self {
        let entry = || {
            let folder = default_folder().ok()?.join("drivers");
            Some(CacheEntry::new(
                folder,
                key(context, name).ok()?,
                ProgramCache::default().max_bytes,
            ))
        };
        Self((enabled_by_environment() != Some(false)).then(entry).flatten())
    }

    /// What was last written, unless it is missing or damaged.
    pub(crate) fn read(&self) -> Option<Vec<u8>> {
        let entry = self.0.as_ref()?;
        let bytes = entry.read().ok()?;
        Some(Package::decode(&bytes, entry.key()).ok()?.binaries.first()?.to_vec())
    }

    /// A failure is only logged: the next run finds no record.
    pub(crate) fn write(&self, bytes: &[u8]) {
        let Some(entry) = &self.0 else { return };
        let package = Package { binaries: vec![bytes], ..Package::default() };
        if let Err(why) = entry.write(&package.encode(entry.key())) {
            report!(Debug, "not recorded as {entry}: {why}");
        }
    }
}
