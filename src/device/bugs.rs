//! Every driver bug that the crate works around.
//!
//! To add one, describe it here, and test its flag where the workaround is.

use super::driver::{Driver::*, Identity, driver_table};

driver_table! {
    /// Where a device's driver departs from the specification.
    Bugs(d):

    // Contexts, queues and the process

    /// The device has no threads, and runs a command on whichever thread makes it ready. Its waits
    /// return early, or hang, if that is not the thread that enqueued the command.
    runs_commands_inline = d.is_pocl_basic();
    /// In a context of several devices, a mapping can overtake the commands that it waits for.
    maps_overtake_other_devices = d.is_intel_cpu_runtime();
    /// While two devices have parts of one buffer mapped, an unmapping can overtake a kernel.
    unmaps_overtake_kernels = d.is_intel_cpu_runtime();
    /// Filling or copying an image crashes on a sub-device.
    no_images_on_sub_devices = d.is(Pocl);
    /// A sub-device of a sub-device is not counted among its programs' devices.
    no_nested_sub_devices = d.is(Pocl);
    /// The driver's threads use a sub-device after its last command has ended, so none is released.
    uses_released_sub_devices = d.is(Pocl);
    /// `clFinish` and blocking calls do not wait for commands that were flushed before.
    finish_skips_flushed = d.is(Rusticl);
    /// `clFlush` runs the commands, and returns only when they have ended.
    flush_waits = d.is(Oclgrind);
    /// On a CPU, a thread that runs an out-of-order queue can end up waiting for itself.
    out_of_order_hangs = d.is(Intel);
    /// The driver's destructors crash or hang if the process exits with work in flight.
    crashes_at_exit = matches!(d.driver, Pocl | Rusticl | Intel | Oclgrind);
    /// The driver aborts if two threads call it at once.
    parallel_calls_abort = d.is(Oclgrind);
    /// Profiling counts the ticks of a 24 MHz clock, and not nanoseconds.
    times_in_ticks = d.platform.starts_with("Apple") && d.device.starts_with("Apple");

    // Building

    /// Asking for argument info fails the build if a kernel has no parameters.
    cannot_describe_no_parameters = d.is(Nvidia);
    /// The compiler overflows its stack on a recursive function.
    crashes_on_recursion = matches!(d.driver, Pocl | Rusticl);
    /// A program's binary is a short header and a SPIR-V module, and costs nothing to ask for.
    binaries_hold_spirv = d.is(Rusticl);
    /// `-Werror` stays on for the whole process, or does nothing.
    unreliable_werror = matches!(d.driver, Nvidia | Oclgrind);
    /// The compiler crashes on `fmod` in an unrolled sum of floats.
    #[cfg(feature = "algorithms")]
    crashes_vectorising_fmod = d.is(Intel);
    /// `floor`, `exp` and the like give an undefined value if the compiler knows that they get NaN.
    #[cfg(feature = "algorithms")]
    loses_constant_nan = d.is(Pocl);
    /// It computes on the x87, and rounds a float to its type only when it stores it.
    #[cfg(feature = "algorithms")]
    keeps_excess_precision = d.is_pocl_on_x87();
    /// The words of sub-group shuffles that follow each other get mixed up.
    #[cfg(feature = "algorithms")]
    mixes_up_shuffles = d.is(Pocl);
    /// A load that is not volatile may be repeated after a barrier, when its memory has changed.
    #[cfg(feature = "algorithms")]
    repeats_loads = d.is(Pocl) && d.release.is_none_or(|v| v.major >= 7);
    /// The vectoriser reads a private array even where no work-item does, at whatever index.
    #[cfg(feature = "kernels")]
    speculates_private_loads = d.is_intel_cpu_runtime();
    /// With AVX-512, the vectoriser loses updates in a loop whose index wraps, as in `a[i & 7] += x`.
    #[cfg(feature = "algorithms")]
    vectorises_dependent_updates = d.is_intel_cpu_runtime();
    /// The optimiser writes to freed memory in a kernel with some dozens of barriers.
    #[cfg(feature = "kernels")]
    crashes_on_many_barriers = d.is_intel_cpu_runtime();
    /// A build that starts during another moves to a thread that runs kernels, and blocks it until
    /// the first has ended. The optimiser has also hung, and only while builds overlapped.
    parallel_builds_hang = d.is_intel_cpu_runtime();
    /// The check for uninitialised values crashes on a program with a constant table, unless it is
    /// built on the thread that made the context.
    builds_on_one_thread = d.is(Oclgrind) && std::env::var_os("OCLGRIND_UNINITIALIZED").is_some();
    /// A kernel with the name of a built-in function, such as `step`, becomes `_cl_step`.
    renames_kernels_like_built_ins = d.is(Pocl);
    /// Without `-cl-std`, the compiler takes OpenCL C 3.0 with `global` variables, and not 1.2.
    defaults_to_opencl_c_3 = d.is(Pocl) && d.release.is_none_or(|v| v.major >= 4);
    /// Programs of OpenCL C 2.0 with the same text and options share their `global` variables.
    equal_programs_share_variables = d.is(Pocl) && d.release.is_none_or(|v| v.major < 4);
    /// The compiler fails on `-g`.
    refuses_debug_option = d.is(Rusticl);
    /// Parameters are described only if the linker is asked too, which other drivers refuse.
    links_need_argument_info = d.is(Pocl);

    // Launching

    /// `CL_KERNEL_WORK_GROUP_SIZE` is one small number even for kernels that run in larger groups.
    understates_group_size = d.is(Nvidia) || (d.is(Rusticl) && d.release.is_none_or(|v| v.major < 24));
    /// Work sizes are cut to 32 bits, whatever the address width.
    narrow_work_sizes = d.is(Rusticl);
    /// A launch crashes if its only memory object is an image made from a buffer.
    lone_buffer_image_crashes = d.is(Pocl) && d.release.is_none_or(|v| v.major < 7);
    /// Work-groups are counted in 32 bits, and the rest are silently left out.
    narrow_group_count = d.is(Pocl);
    /// A struct that is passed by value must lack the padding at its end.
    drops_struct_padding = d.is(Rusticl);

    // Memory

    /// Creating a buffer always succeeds; its first use allocates, or fails.
    allocates_lazily = matches!(d.driver, Nvidia | Other);
    /// A buffer or image is allocated at its first use, which crashes if memory has run out.
    crashes_allocating_lazily = d.is(Pocl);
    /// A fill writes wrong data unless it returns an event.
    fills_need_events = d.platform.starts_with("Apple");
    /// A pipe's size in bytes is cut to 32 bits.
    narrow_pipe_sizes = d.is(Intel);
    /// Copies between a buffer and a 1D image array are refused past the first layer.
    cannot_copy_1d_array_layers = d.is(Nvidia);
    /// Overlapping sub-buffers must be destroyed last to first, or the driver crashes.
    fragile_sub_buffers = d.is(Nvidia);
    /// Once a buffer has a sub-buffer, the driver adds its own, and frees them under their commands.
    frees_used_sub_buffers = d.is(Pocl) && d.release.is_none_or(|v| v.major >= 7);
    /// Fills and rectangles cut their offsets to a signed 32-bit number, and go astray past that.
    narrow_offsets = d.is(Nvidia);
}
