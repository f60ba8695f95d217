//! What a driver needs of a kernel's text.

#[derive(Clone, Copy)]
pub(crate) struct KernelStyle<'a> {
    pub name: &'a str,
    /// The Rust line of each site.
    pub lines: &'a [u32],
    /// See [`semantics`](crate::compute::ir::semantics).
    pub opaque: bool,
    /// Whether the work-items that fault must agree on one of them to report.
    pub reports_once: bool,
    /// Whether the compiler may repeat a load after a barrier, when the memory may have changed.
    pub repeats_loads: bool,
    /// Whether the vectoriser may read a private array at an index that no work-item uses.
    pub speculates_private_loads: bool,
    /// Whether the spare lanes of a vector run too, as on llvmpipe. They load only zeros, and so
    /// can keep a loop going after every work-item has left it.
    pub runs_spare_lanes: bool,
    /// Whether a variable that lives across a barrier is kept in memory, as on a CPU.
    pub spills_at_barriers: bool,
}
