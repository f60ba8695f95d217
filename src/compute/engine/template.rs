//! Device code with macros that the host defines.

use crate::compute::ir::Kind;

/// Device code with macros left for the host to define. It is compiled after the defines,
/// `device/warp.cl` and any traced functions.
pub(crate) struct Template {
    /// Unique among all templates, since it stands for the sources in a cache key.
    pub name: &'static str,
    pub sources: &'static [&'static str],
}

/// The value of a macro in a [`Template`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Define {
    Number(u64),
    Type(Kind),
}

impl Define {
    pub(crate) fn flag(set: bool) -> Self {
        Self::Number(set.into())
    }
}
