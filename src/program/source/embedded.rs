//! A folder of sources inside the executable.

use std::{
    fmt,
    path::{Component, Path, PathBuf},
};

use super::{follow, tidy};

/// A file's path in its folder, a number that it shares with links to it, and its bytes.
type Entry = (&'static str, usize, &'static [u8]);
/// The path of a link to a folder, and that of its target if that is embedded under its own name.
type Link = (&'static str, Option<&'static str>);

/// A folder of OpenCL C that `safecl::embed!` has put in the executable.
///
/// Its programs are built as they would be from that folder on disk, but see no other file.
///
/// ```
/// use safecl::{Context, Device, EmbeddedFolder};
///
/// static KERNELS: EmbeddedFolder = safecl::embed!("docs/kernels");
///
/// let context = Context::new(&Device::best()?)?;
/// let program = KERNELS.build(&context, "scale.cl")?;
/// assert_eq!(program.kernel_names(), ["scale"]);
///
/// let integers = KERNELS.builder().file("scale.cl").define("REAL", "int").build(&context)?;
/// assert_ne!(integers, program);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct EmbeddedFolder {
    /// As it was given to the macro.
    pub(super) path: &'static str,
    /// In the order of their paths.
    files: &'static [Entry],
    links: &'static [Link],
}

/// Puts a folder of OpenCL C in the executable, as an [`EmbeddedFolder`].
///
/// The path starts at the folder of the crate's `Cargo.toml`. Cargo builds the crate again when
/// one of the files changes. [The manual](crate::manual::programs#shipping-kernels) says which
/// files are left out, and what holds for a new one.
///
/// ```
/// let kernels = safecl::embed!("docs/kernels");
/// assert!(kernels.names().eq(["real.h", "scale.cl"]));
/// ```
///
/// A folder that is missing or empty is an error:
///
/// ```compile_fail
/// let kernels = safecl::embed!("docs/kenrels");
/// ```
#[cfg(feature = "embed")]
#[macro_export]
macro_rules! embed {
    ($folder:literal $(,)?) => {
        const { $crate::EmbeddedFolder::new($folder, $crate::embedded_files!($folder)) }
    };
}

impl EmbeddedFolder {
    #[doc(hidden)]
    pub const fn new(
        path: &'static str,
        (files, links): (&'static [Entry], &'static [Link]),
    ) -> Self {
        Self { path, files, links }
    }

    /// The files' paths in the folder, in order, with `/` between their parts.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.files.iter().map(|&(name, ..)| name)
    }

    /// The number and the bytes of the file at `path` in the folder.
    pub(super) fn find(&self, path: &Path) -> Option<(usize, &'static [u8])> {
        // A path may leave the folder and come back.
        let path = self.resolve(path)?;
        let path = path.strip_prefix(tidy(self.path.as_ref())).ok()?;
        let at = self.files.binary_search_by(|(name, ..)| Path::new(name).cmp(path)).ok()?;
        Some((self.files[at].1, self.files[at].2))
    }

    /// Where `path` in the folder is in the crate, which is where an editor finds it.
    pub(super) fn locate(&self, path: &Path) -> PathBuf {
        self.resolve(path).unwrap_or_else(|| Path::new(self.path).join(path))
    }

    /// As on disk, `..` after a link is the parent of its target. That is unknown if the target is
    /// elsewhere.
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let (root, mut resolved) = (tidy(self.path.as_ref()), PathBuf::new());
        for component in Path::new(self.path).join(path).components() {
            if component == Component::ParentDir
                && let Some((_, target)) =
                    self.links.iter().find(|(link, _)| root.join(link) == resolved)
            {
                resolved = root.join((*target)?);
            }
            follow(&mut resolved, component);
        }
        Some(resolved)
    }
}

impl fmt::Debug for EmbeddedFolder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EmbeddedFolder")
            .field("path", &self.path)
            .field("files", &self.names().collect::<Vec<_>>())
            .finish()
    }
}
