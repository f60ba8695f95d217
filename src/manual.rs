//! The manual. Begin with the [`guide`], and then [`kernels`] or [`algorithms`].
//!
//! These are the pages of the repository's `docs` folder.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

/// Each entry is a module, its page in `docs`, and the sections that other pages link to.
///
/// Pages link by reference, and define their references as files. In Markdown the first definition
/// wins, so those that are put in front here lead to modules instead. Doctests do without them,
/// which keeps their line numbers right.
macro_rules! pages {
    ($($module:ident: $page:literal [$($section:literal)*],)+) => {
        macro_rules! links {
            () => {
                concat!($(
                    "[", $page, "]: crate::manual::", stringify!($module), "\n",
                    $("[", $page, "#", $section, "]: crate::manual::", stringify!($module), "#", $section, "\n",)*
                )+)
            };
        }

        $(
            #[cfg_attr(not(doctest), doc = links!())]
            #[doc = include_str!(concat!("../docs/", $page, ".md"))]
            pub mod $module {}
        )+
    };
}

pages! {
    algorithms: "algorithms" ["ordinary-syntax" "what-operations-mean"],
    api_coverage: "api-coverage" [],
    architecture: "architecture" [],
    devices: "devices" ["a-pool-of-queues" "one-context-on-several-devices" "shared-virtual-memory"],
    drivers: "drivers" ["checking-device-code" "faults-that-remain"],
    from_boost_compute: "from-boost-compute" [],
    from_other_wrappers: "from-other-wrappers" [],
    graphics: "graphics" [],
    groups: "groups" [],
    guide: "guide" ["choosing-a-device" "errors" "fast-transfers" "logging" "the-memory-pool-and-other-caches"],
    images: "images" [],
    interop: "interop" [],
    kernels: "kernels" ["faults" "limits" "parameters" "the-rust-that-is-allowed" "uniformity"],
    performance: "performance" ["algorithms" "builds" "every-other-operation"],
    programs: "programs" ["limits-of-drivers" "the-disk-cache" "types"],
    random: "random" ["seeds-and-streams"],
    rows: "rows" [],
    safety: "safety" ["the-launch-contract" "the-rest-of-the-process"],
    sequences: "sequences" ["runs-of-equal-keys" "sorted-input"],
    services: "services" ["a-pool-as-a-service" "abandoning-a-queue-or-a-context" "deadlines" "stopping-a-kernel"],
    sorting: "sorting" ["with-values"],
    structs: "structs" [],
}
