//! What makes the crate faster on one driver. Every program is right without these.

use super::driver::{Driver::*, Identity, driver_table};

driver_table! {
    /// What is slow on a device's driver, and what it can do beyond the specification.
    Tuning(d):

    /// A blocking transfer returns an error if a command failed, so it needs no event.
    blocking_calls_report_failure = d.is(Nvidia);
    /// A sub-buffer may start at any offset.
    unaligned_sub_buffers = d.is(Nvidia);
    /// A CPU's kernels can follow any host pointer, though the device does not say so.
    hides_system_svm = d.is(Pocl) && d.release.is_some_and(|v| v.major < 4);
    /// A CPU's buffer over a page of the host's memory is that very page, even while kernels run.
    uses_host_memory_in_place = d.is(Pocl) || d.is_intel_cpu_runtime();
    /// Fills run at 60% of the memory's rate, and at 6% with a pattern of more than 4 bytes.
    slow_fills = d.is(Nvidia);
    /// A fill is fastest with a pattern of one byte.
    fastest_fill_is_bytewise = d.is(Pocl);
    /// The compiler takes inline PTX.
    #[cfg(feature = "algorithms")]
    takes_ptx = d.is(Nvidia);
    /// Fetching even one word from the device's own memory takes longer than a short kernel does.
    /// The way round that, host memory which the card writes, is not known to work on Windows.
    #[cfg(feature = "algorithms")]
    slow_small_reads = d.is(Nvidia) && !cfg!(windows);
    /// The maths functions are calls, around which the compiler vectorises no loop. The x87 has no
    /// vectors, and the crate's own functions need exact rounding, which it lacks.
    #[cfg(feature = "algorithms")]
    maths_stops_vectoriser = d.is(Pocl) && !d.is_pocl_on_x87();
    /// Asking for a binary costs next to nothing, and loading it beats the driver's own cache.
    caching_pays = matches!(d.driver, Nvidia | Intel);
}
