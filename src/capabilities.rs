use std::fmt;

bitflags::bitflags! {
    /// What a device can do beyond the minimum.
    ///
    /// List flags with [`iter_names`](Self::iter_names), and look them up with
    /// [`from_name`](Self::from_name) and [`from_bits`](Self::from_bits).
    ///
    /// ```
    /// use safecl::Capabilities;
    ///
    /// let wanted = Capabilities::EXEC_KERNEL | Capabilities::FP64;
    /// assert_eq!(wanted.to_string(), "EXEC_KERNEL | FP64");
    /// assert_eq!(Capabilities::from_name("FP64"), Some(Capabilities::FP64));
    /// assert_eq!(Capabilities::from_bits(2), Some(Capabilities::EXEC_NATIVE_KERNEL));
    /// ```
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[cfg_attr(feature = "serde", serde(transparent))]
    pub struct Capabilities: u64 {
        /// Runs OpenCL kernels. The bit is `CL_EXEC_KERNEL`.
        const EXEC_KERNEL = 1 << 0;
        /// Runs host functions in queue order. The bit is `CL_EXEC_NATIVE_KERNEL`.
        const EXEC_NATIVE_KERNEL = 1 << 1;

        // Bits 2 to 7 are left for execution capabilities that OpenCL may add.

        /// Builds programs from source.
        const COMPILER = 1 << 8;
        /// Links separately compiled programs.
        const LINKER = 1 << 9;
        /// Builds programs from an intermediate language such as SPIR-V.
        const IL = 1 << 10;
        /// Computes with `double`.
        const FP64 = 1 << 11;
        /// Computes with `half`.
        const FP16 = 1 << 12;
        /// Has atomic operations on 64-bit integers.
        const INT64_ATOMICS = 1 << 13;
        /// Has images and samplers.
        const IMAGES = 1 << 14;
        /// Has shared virtual memory, at least coarse-grained.
        const SVM = 1 << 15;
        /// Has fine-grained shared virtual memory.
        const SVM_FINE_GRAIN = 1 << 16;
        /// Has sub-groups.
        const SUB_GROUPS = 1 << 17;
        /// Has pipes.
        const PIPES = 1 << 18;
        /// Has queues that run independent commands in any order.
        const OUT_OF_ORDER_QUEUES = 1 << 19;
        /// Shares its memory with the host, so mapping copies nothing.
        const UNIFIED_MEMORY = 1 << 20;
        /// Can be split into sub-devices.
        const SUB_DEVICES = 1 << 21;
        /// Takes a local size that does not divide the global size, from OpenCL C 2.0 on.
        const NON_UNIFORM_WORK_GROUPS = 1 << 22;
        /// Corrects memory errors.
        const ERROR_CORRECTION = 1 << 23;
    }
}

impl fmt::Display for Capabilities {
    /// Joins the names with ` | `; no flag at all is `none`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() { f.write_str("none") } else { bitflags::parser::to_writer(self, f) }
    }
}
