use std::{fmt, io, path::PathBuf, sync::Arc};

/// Source or options that were refused before the compiler saw them.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum SourceError {
    /// A file could not be read.
    #[error("cannot read `{}`: {cause}", path.display())]
    Read { path: PathBuf, cause: Arc<io::Error> },

    /// An embedded folder lacks a program's source file.
    #[error("`{}` is not in the embedded folder `{folder}`{}", path.display(), Self::IF_NEWLY_ADDED)]
    NotEmbedded { path: PathBuf, folder: &'static str },

    /// A file holds a NUL byte, at which drivers would stop reading.
    #[error("`{file}` has a NUL byte on line {line}; if it is saved as UTF-16, save it as UTF-8")]
    Nul { file: String, line: usize },

    /// The source, with its headers put in, is too long.
    #[error("with `{file}`, the program's source exceeds the limit of {} MiB", limit >> 20)]
    TooLarge { file: String, limit: usize },

    /// Headers are included too often.
    #[error("in `{file}`, the program exceeds the limit of {limit} includes; add include guards")]
    TooManyIncludes { file: String, limit: usize },

    /// A kernel reaches a function that calls itself.
    #[error("OpenCL C does not allow recursion, but the program calls {cycle}; use a loop")]
    Recursion { cycle: String },

    /// A define would not stay on its own line.
    #[error("cannot define {name:?}: {reason}")]
    Define { name: String, reason: &'static str },

    /// A raw compiler option is of a form that crashes drivers.
    #[error("cannot pass the compiler option {option:?}: {reason}")]
    Option { option: String, reason: &'static str },
}

impl SourceError {
    /// Cargo watches the embedded files, but not their folder.
    pub(crate) const IF_NEWLY_ADDED: &str =
        "; if it is new there, touch the Rust file that embeds the folder";
}

/// A kernel name that a program does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct UnknownKernel {
    /// The name that was asked for.
    pub name: String,
    /// The names that there are.
    pub kernels: Vec<String>,
}

impl UnknownKernel {
    /// The kernel whose name is close enough to have been meant.
    pub fn suggestion(&self) -> Option<&str> {
        let name = self.name.to_lowercase();
        let tolerance = (name.len() / 3).max(1);
        let near = self.kernels.iter().filter(|k| k.len().abs_diff(name.len()) <= tolerance);
        let distances = near.map(|k| (strsim::osa_distance(&name, &k.to_lowercase()), k.as_str()));
        distances.min().filter(|&(distance, _)| distance <= tolerance).map(|(_, kernel)| kernel)
    }
}

impl fmt::Display for UnknownKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 12;
        write!(f, "no kernel `{}` in this program", self.name)?;
        if let Some(suggestion) = self.suggestion() {
            return write!(f, "; did you mean `{suggestion}`?");
        }
        match self.kernels.len() {
            0 => f.write_str(", which has no kernels"),
            count @ ..=LISTED => write!(f, "; it has `{}`", self.kernels[..count].join("`, `")),
            count => {
                let listed = self.kernels[..LISTED].join("`, `");
                write!(f, "; it has `{listed}` and {} more", count - LISTED)
            }
        }
    }
}
