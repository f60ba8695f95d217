//! The cache's files. Entries appear by renaming, so any number of processes share them unlocked.

use std::{
    cmp::Reverse,
    fmt, fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

#[cfg(unix)]
use crate::ffi::os;

/// Of entries and of half-written files alike. No other file is ever removed.
const SUFFIX: &str = ".safecl";
/// Keeps the listing after each write far cheaper than a build.
const MAX_ENTRIES: usize = 1024;
/// A hit renews an entry's time at most this often.
const RENEWAL: Duration = Duration::from_secs(3600);

/// The place of one entry.
pub(in crate::program) struct CacheEntry {
    folder: PathBuf,
    path: PathBuf,
    key: u128,
    max_bytes: u64,
}

impl CacheEntry {
    pub(super) fn new(folder: PathBuf, key: u128, max_bytes: u64) -> Self {
        Self { path: folder.join(format!("{key:032x}{SUFFIX}")), folder, key, max_bytes }
    }

    pub(in crate::program) fn key(&self) -> u128 {
        self.key
    }

    pub(in crate::program) fn read(&self) -> io::Result<Vec<u8>> {
        check_private(&fs::metadata(&self.folder)?)?;
        let mut file = fs::File::open(&self.path)?;
        // The folder could have been swapped since, so the open file is checked too.
        let metadata = file.metadata()?;
        check_private(&metadata)?;
        self.check_size(metadata.len())?;
        let mut bytes = vec![0; metadata.len() as usize];
        file.read_exact(&mut bytes)?;
        if metadata.modified()?.elapsed().is_ok_and(|age| age > RENEWAL) {
            // An entry that cannot be renewed is only evicted sooner.
            let writable = fs::File::options().write(true).open(&self.path);
            let _ = writable.and_then(|file| file.set_modified(SystemTime::now()));
        }
        Ok(bytes)
    }

    /// Nothing is synced: the checksum finds an entry that a power cut has torn.
    pub(in crate::program) fn write(&self, bytes: &[u8]) -> io::Result<()> {
        self.check_size(bytes.len() as u64)?;
        check_file_size_limit(bytes.len())?;
        create_private(&self.folder)?;
        check_private(&fs::metadata(&self.folder)?)?;
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.folder)?;
        file.write_all(bytes)?;
        file.persist(&self.path)?;
        self.evict()
    }

    fn check_size(&self, bytes: u64) -> io::Result<()> {
        if bytes > self.max_bytes {
            return Err(io::Error::other("the entry is larger than the whole cache may be"));
        }
        Ok(())
    }

    /// Keeps this entry, and the newest others that fit.
    fn evict(&self) -> io::Result<()> {
        let listed = fs::read_dir(&self.folder)?.filter_map(|entry| {
            let entry = entry.ok()?;
            let is_ours = entry.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes());
            let metadata = entry.metadata().ok().filter(|_| is_ours)?;
            Some((entry.path(), metadata.modified().ok()?, metadata.len()))
        });
        let mut entries: Vec<_> = listed.collect();
        entries.sort_by_cached_key(|(path, modified, _)| (*path != self.path, Reverse(*modified)));
        let mut total = 0u64;
        for (rank, (path, _, bytes)) in entries.into_iter().enumerate() {
            total = total.saturating_add(bytes);
            if total > self.max_bytes || rank >= MAX_ENTRIES {
                // Another process may have been quicker.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

impl fmt::Display for CacheEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Writing past the limit of `ulimit -f` would end the process with `SIGXFSZ`.
#[cfg(unix)]
fn check_file_size_limit(bytes: usize) -> io::Result<()> {
    if bytes as libc::rlim_t > os::file_size_limit()? {
        return Err(io::Error::other("the entry is larger than this process's files may be"));
    }
    Ok(())
}

#[cfg(not(unix))]
fn check_file_size_limit(_: usize) -> io::Result<()> {
    Ok(())
}

/// A binary is code that may run in this process, so nobody else may have written it.
#[cfg(unix)]
fn check_private(metadata: &fs::Metadata) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;

    if metadata.uid() != os::effective_user() || metadata.mode() & 0o022 != 0 {
        return Err(io::Error::other("another user could write to it"));
    }
    Ok(())
}

/// On Windows, a folder inherits the access list of the user's profile.
#[cfg(not(unix))]
fn check_private(_: &fs::Metadata) -> io::Result<()> {
    Ok(())
}
