//! Runs the code in the README and the manual as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)+) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )+};
}

pages! {
    readme: "README.md",
    algorithm_performance: "docs/algorithm-performance.md",
    algorithms: "docs/algorithms.md",
    api_coverage: "docs/api-coverage.md",
    architecture: "docs/architecture.md",
    devices: "docs/devices.md",
    drivers: "docs/drivers.md",
    from_boost_compute: "docs/from-boost-compute.md",
    from_other_wrappers: "docs/from-other-wrappers.md",
    guide: "docs/guide.md",
    images: "docs/images.md",
    interop: "docs/interop.md",
    performance: "docs/performance.md",
    programs: "docs/programs.md",
    random: "docs/random.md",
    safety: "docs/safety.md",
    sequences: "docs/sequences.md",
    sorting: "docs/sorting.md",
    surface: "docs/surface.md",
}
