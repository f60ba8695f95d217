//! One text with its options.

use std::{hash::Hash, sync::Arc};

use xxhash_rust::xxh3::Xxh3Default;

use super::{driver::ProgramHandle, options};
use crate::{
    context::Context,
    error::Result,
    logging::report,
    program::{
        cache::{ProgramCache, SharedBuilds},
        source::Flattened,
    },
};

/// Makes drivers describe kernels' parameters.
pub(in crate::program) const ARGUMENT_INFO: &str = "-cl-kernel-arg-info";

/// All that a compiler is given.
#[derive(Clone)]
pub(in crate::program) struct Unit {
    pub(in crate::program) source: Flattened,
    pub(in crate::program) options: String,
    pub(in crate::program) cache: ProgramCache,
    /// The other parts, if it is one part of a linked program.
    pub(in crate::program) link_with: Vec<Arc<Part>>,
}

/// A unit that has been compiled.
pub(in crate::program) struct Part {
    pub(in crate::program) handle: Arc<ProgramHandle>,
    pub(in crate::program) unit: Unit,
}

impl Unit {
    pub(in crate::program) fn new(source: Flattened, options: &str, cache: ProgramCache) -> Self {
        let mut options = format!("{ARGUMENT_INFO} {options}").trim_end().to_owned();
        for folder in &source.folders {
            let folder = if folder.as_os_str().is_empty() { Some(".") } else { folder.to_str() };
            match folder.filter(|folder| options::is_plain_word(folder)) {
                Some(folder) => options += &format!(" -I{folder}"),
                None => report!(Debug, "drivers cannot take {folder:?} as an include folder"),
            }
        }
        Self { source, options, cache, link_with: Vec::new() }
    }

    /// Calls `build`, unless the same unit is being built in this context, or is still in use there.
    pub(in crate::program) fn share<T>(
        &self,
        builds: &SharedBuilds<T>,
        context: &Context,
        build: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        // A forked child must not wait for a build of its parent.
        crate::fork::check()?;
        if self.hidden_input().is_some() {
            return build().map(Arc::new);
        }
        let mut hasher = Xxh3Default::new();
        let Flattened { text, files, .. } = &self.source;
        (context.0.id, text, files, &self.options, &self.cache).hash(&mut hasher);
        builds.get_or_build(hasher.digest128(), || build().map(Arc::new))
    }

    /// Has the context keep what [`share`](Self::share) gave, if it could give that again.
    pub(in crate::program) fn keep<T: Send + Sync + 'static>(
        &self,
        context: &Context,
        built: &Arc<T>,
    ) {
        if self.hidden_input().is_none() {
            context.0.programs.keep(built.clone());
        }
    }

    /// Why the same text and options could give another program, if they could.
    pub(in crate::program) fn hidden_input(&self) -> Option<&'static str> {
        let reads_files = !options::are_self_contained(&self.options);
        self.source.unknown.or(reads_files.then_some("an option may read a file"))
    }
}
