//! Recognises a driver, for the tables of its bugs and its tuning.

use super::Version;

/// The drivers that the crate knows by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Driver {
    Nvidia,
    Pocl,
    Rusticl,
    Oclgrind,
    Intel,
    Other,
}

/// What a table's rules may look at.
#[derive(Clone, Copy)]
pub(super) struct Identity<'a> {
    pub(super) driver: Driver,
    pub(super) platform: &'a str,
    /// The device's name, or empty for a whole platform.
    pub(super) device: &'a str,
    /// The driver's own version, if it is known.
    pub(super) release: Option<Version>,
}

impl<'a> Identity<'a> {
    pub(super) fn of_platform(platform: &'a str) -> Self {
        let known = [
            ("NVIDIA CUDA", Driver::Nvidia),
            ("Portable Computing Language", Driver::Pocl),
            ("rusticl", Driver::Rusticl),
            ("Oclgrind", Driver::Oclgrind),
            ("Intel", Driver::Intel),
        ];
        let found = known.into_iter().find(|(name, _)| platform.starts_with(name));
        let driver = found.map_or(Driver::Other, |(_, driver)| driver);
        Self { driver, platform, device: "", release: None }
    }

    pub(super) fn is(self, driver: Driver) -> bool {
        self.driver == driver
    }

    #[cfg(feature = "algorithms")]
    pub(super) fn is_pocl_on_x87(self) -> bool {
        self.is(Driver::Pocl) && self.device.contains("-i686")
    }

    pub(super) fn is_intel_cpu_runtime(self) -> bool {
        self.is(Driver::Intel) && !self.platform.contains("Graphics")
    }

    /// PoCL's `basic` device, under its old or its new name.
    pub(super) fn is_pocl_basic(self) -> bool {
        self.is(Driver::Pocl)
            && ["basic", "cpu-minimal"].iter().any(|name| self.device.starts_with(name))
    }
}

/// Declares a struct of flags. Each entry is a flag, and its rule over an [`Identity`].
macro_rules! driver_table {
    (
        $(#[$doc:meta])+ $table:ident($identity:ident):
        $($(#[$attribute:meta])+ $flag:ident = $rule:expr;)+
    ) => {
        $(#[$doc])+
        #[derive(Clone, Copy)]
        pub(crate) struct $table {
            $($(#[$attribute])+ pub(crate) $flag: bool,)+
        }

        impl $table {
            #[allow(unused_doc_comments, reason = "they come along with any `cfg`")]
            pub(super) fn of($identity: Identity<'_>) -> Self {
                Self { $($(#[$attribute])+ $flag: $rule,)+ }
            }
        }

        /// Lists the flags that are set.
        impl std::fmt::Debug for $table {
            #[allow(unused_doc_comments, reason = "they come along with any `cfg`")]
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let flags = [$($(#[$attribute])+ (stringify!($flag), self.$flag),)+];
                let set = flags.iter().filter_map(|&(name, is_set)| is_set.then_some(name));
                f.write_str(&set.collect::<Vec<_>>().join(" "))
            }
        }
    };
}
pub(super) use driver_table;
