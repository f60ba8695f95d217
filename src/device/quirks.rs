//! Every driver workaround, in one table.

use crate::device::Version;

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

/// Where a driver departs from the specification, or can be trusted beyond it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quirks {
    pub(crate) driver: Driver,
    /// A checking simulator. It claims every device type, aborts if called from two threads at
    /// once, and can only find stray accesses in buffers of exact size that are never reused.
    pub(crate) simulator: bool,
    /// Creating a buffer always succeeds; its first use allocates, or fails.
    pub(crate) allocates_lazily: bool,
    /// A buffer or image is allocated at its first use, which crashes if memory has run out.
    pub(crate) crashes_allocating_lazily: bool,
    /// A fill writes wrong data unless it returns an event.
    pub(crate) fills_need_events: bool,
    /// The device has no threads, and runs a command on whichever thread makes it ready. Its waits
    /// return early, or hang, if that is not the thread that enqueued the command.
    pub(crate) runs_commands_inline: bool,
    /// In a context of several devices, a mapping can overtake the commands that it waits for.
    pub(crate) maps_overtake_other_devices: bool,
    /// A pipe's size in bytes is cut to 32 bits.
    pub(crate) narrow_pipe_sizes: bool,
    /// A blocking transfer returns an error if a command failed, so it needs no event.
    pub(crate) blocking_calls_report_failure: bool,
    /// Copies between a buffer and a 1D image array are refused past the first layer.
    pub(crate) cannot_copy_1d_array_layers: bool,
    /// Filling or copying an image crashes on a sub-device.
    pub(crate) no_images_on_sub_devices: bool,
    /// A sub-device of a sub-device is not counted among its programs' devices.
    pub(crate) no_nested_sub_devices: bool,
    /// The driver's threads use a sub-device after its last command has ended, so none is released.
    pub(crate) uses_released_sub_devices: bool,
    /// A sub-buffer may start at any offset.
    pub(crate) unaligned_sub_buffers: bool,
    /// A CPU's kernels can follow any host pointer, though the device does not say so.
    pub(crate) hides_system_svm: bool,
    /// `CL_KERNEL_WORK_GROUP_SIZE` is one small number even for kernels that run in larger groups.
    pub(crate) understates_group_size: bool,
    /// Work sizes are cut to 32 bits, whatever the address width.
    pub(crate) narrow_work_sizes: bool,
    /// `clFinish` and blocking calls do not wait for commands that were flushed before.
    pub(crate) finish_skips_flushed: bool,
    /// On a CPU, a thread that runs an out-of-order queue can end up waiting for itself.
    pub(crate) out_of_order_hangs: bool,
    /// Fills run at 60% of the memory's rate, and at 6% with a pattern of more than 4 bytes.
    pub(crate) slow_fills: bool,
    /// A fill is fastest with a pattern of one byte.
    pub(crate) fastest_fill_is_bytewise: bool,
    /// A launch crashes if its only memory object is an image made from a buffer.
    pub(crate) lone_buffer_image_crashes: bool,
    /// Work-groups are counted in 32 bits, and the rest are silently left out.
    pub(crate) narrow_group_count: bool,
    /// The driver's destructors crash or hang if the process exits with work in flight.
    pub(crate) crashes_at_exit: bool,
    /// Overlapping sub-buffers must be destroyed last to first, or the driver crashes.
    pub(crate) fragile_sub_buffers: bool,
    /// Once a buffer has a sub-buffer, the driver adds its own, and frees them under their commands.
    pub(crate) frees_used_sub_buffers: bool,
    /// Fills and rectangles cut their offsets to a signed 32-bit number, and go astray past that.
    pub(crate) narrow_offsets: bool,
    /// Asking for argument info fails the build if a kernel has no parameters.
    pub(crate) cannot_describe_no_parameters: bool,
    /// The compiler overflows its stack on a recursive function.
    pub(crate) crashes_on_recursion: bool,
    /// A program's binary is a short header and a SPIR-V module, and costs nothing to ask for.
    pub(crate) binaries_hold_spirv: bool,
    /// `-Werror` stays on for the whole process, or does nothing.
    pub(crate) unreliable_werror: bool,
    /// The compiler crashes on `fmod` in an unrolled sum of floats.
    #[cfg(feature = "algorithms")]
    pub(crate) crashes_vectorising_fmod: bool,
    /// The compiler takes inline PTX.
    #[cfg(feature = "algorithms")]
    pub(crate) takes_ptx: bool,
    /// The words of sub-group shuffles that follow each other get mixed up.
    #[cfg(feature = "algorithms")]
    pub(crate) mixes_up_shuffles: bool,
    /// Fetching even one word from the device's own memory takes longer than a short kernel does.
    #[cfg(feature = "algorithms")]
    pub(crate) slow_small_reads: bool,
    /// A build that starts during another moves to a thread that runs kernels, and blocks it until
    /// the first has ended. The optimiser has also hung, and only while builds overlapped.
    pub(crate) builds_must_take_turns: bool,
    /// A kernel with the name of a built-in function, such as `step`, becomes `_cl_step`.
    pub(crate) renames_kernels_like_built_ins: bool,
    /// A struct that is passed by value must lack the padding at its end.
    pub(crate) drops_struct_padding: bool,
    /// The compiler fails on `-g`.
    pub(crate) refuses_debug_option: bool,
    /// Asking for a binary costs next to nothing, and loading it beats the driver's own cache.
    pub(crate) caching_pays: bool,
    /// Parameters are described only if the linker is asked too, which other drivers refuse.
    pub(crate) links_need_argument_info: bool,
}

impl Quirks {
    /// Adds what holds for only some of a driver's devices.
    pub(crate) fn for_device(self, name: &str) -> Self {
        // PoCL's `basic` device, under its old and its new name.
        let basic = name.starts_with("basic") || name.starts_with("cpu-minimal");
        Self { runs_commands_inline: self.driver == Driver::Pocl && basic, ..self }
    }

    /// `release` is the driver's own version, where that is known.
    pub(crate) fn of(platform_name: &str, release: Option<Version>) -> Self {
        let known = [
            ("NVIDIA CUDA", Driver::Nvidia),
            ("Portable Computing Language", Driver::Pocl),
            ("rusticl", Driver::Rusticl),
            ("Oclgrind", Driver::Oclgrind),
            ("Intel", Driver::Intel),
        ];
        let found = known.into_iter().find(|(name, _)| platform_name.starts_with(name));
        let driver = found.map_or(Driver::Other, |(_, driver)| driver);
        Self {
            driver,
            simulator: driver == Driver::Oclgrind,
            allocates_lazily: matches!(driver, Driver::Nvidia | Driver::Other),
            crashes_allocating_lazily: driver == Driver::Pocl,
            fills_need_events: platform_name.starts_with("Apple"),
            runs_commands_inline: false,
            maps_overtake_other_devices: driver == Driver::Intel
                && !platform_name.contains("Graphics"),
            narrow_pipe_sizes: driver == Driver::Intel,
            blocking_calls_report_failure: driver == Driver::Nvidia,
            cannot_copy_1d_array_layers: driver == Driver::Nvidia,
            no_nested_sub_devices: driver == Driver::Pocl,
            no_images_on_sub_devices: driver == Driver::Pocl,
            unaligned_sub_buffers: driver == Driver::Nvidia,
            hides_system_svm: driver == Driver::Pocl
                && release.is_some_and(|release| release.major < 4),
            understates_group_size: matches!(driver, Driver::Nvidia | Driver::Rusticl),
            narrow_work_sizes: driver == Driver::Rusticl,
            finish_skips_flushed: driver == Driver::Rusticl,
            out_of_order_hangs: driver == Driver::Intel,
            lone_buffer_image_crashes: driver == Driver::Pocl
                && release.is_none_or(|release| release.major < 7),
            narrow_group_count: driver == Driver::Pocl,
            slow_fills: driver == Driver::Nvidia,
            fastest_fill_is_bytewise: driver == Driver::Pocl,
            crashes_at_exit: matches!(
                driver,
                Driver::Pocl | Driver::Rusticl | Driver::Intel | Driver::Oclgrind
            ),
            fragile_sub_buffers: driver == Driver::Nvidia,
            frees_used_sub_buffers: driver == Driver::Pocl
                && release.is_none_or(|release| release.major >= 7),
            narrow_offsets: driver == Driver::Nvidia,
            uses_released_sub_devices: driver == Driver::Pocl,
            cannot_describe_no_parameters: driver == Driver::Nvidia,
            crashes_on_recursion: matches!(driver, Driver::Pocl | Driver::Rusticl),
            binaries_hold_spirv: driver == Driver::Rusticl,
            unreliable_werror: matches!(driver, Driver::Nvidia | Driver::Oclgrind),
            #[cfg(feature = "algorithms")]
            crashes_vectorising_fmod: driver == Driver::Intel,
            #[cfg(feature = "algorithms")]
            takes_ptx: driver == Driver::Nvidia,
            #[cfg(feature = "algorithms")]
            mixes_up_shuffles: driver == Driver::Pocl,
            #[cfg(feature = "algorithms")]
            slow_small_reads: driver == Driver::Nvidia,
            builds_must_take_turns: driver == Driver::Intel && !platform_name.contains("Graphics"),
            renames_kernels_like_built_ins: driver == Driver::Pocl,
            drops_struct_padding: driver == Driver::Rusticl,
            refuses_debug_option: driver == Driver::Rusticl,
            caching_pays: matches!(driver, Driver::Nvidia | Driver::Intel),
            links_need_argument_info: driver == Driver::Pocl,
        }
    }
}
