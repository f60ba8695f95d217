//! The types of device info.

use std::fmt;

use crate::ffi::sys;

/// Declares plain data that can be compared, and with the `serde` feature stored.
macro_rules! data {
    ($($item:item)+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        $item
    )+};
}

data! {
    /// What sort of hardware a device is.
    #[non_exhaustive]
    pub enum DeviceKind {
        /// A graphics processor.
        Gpu,
        /// The host's processor, or a simulator on it.
        Cpu,
        /// Another device that runs OpenCL C.
        Accelerator,
        /// A device that runs only its built-in kernels.
        Custom,
    }

    /// The cache in front of a device's global memory.
    pub enum CacheKind {
        /// There is none.
        None,
        /// It caches reads.
        ReadOnly,
        /// It caches reads and writes.
        ReadWrite,
    }

    /// What backs a device's local memory.
    pub enum LocalMemoryKind {
        /// There is none.
        None,
        /// Fast memory of its own.
        Dedicated,
        /// Global memory.
        Global,
    }

    /// A way to split a device into sub-devices.
    #[non_exhaustive]
    pub enum PartitionScheme {
        /// Into parts of one size.
        Equally,
        /// Into parts of given sizes.
        ByCounts,
        /// Along the memory hierarchy.
        ByAffinityDomain,
    }

    /// An identifier of a device or driver that is the same in every process and API.
    pub struct Uuid(pub [u8; 16]);

    /// Where a device sits on the PCI bus. It displays as `lspci -D` does.
    pub struct PciAddress {
        /// The PCI domain.
        pub domain: u32,
        /// The bus within the domain.
        pub bus: u32,
        /// The slot on the bus.
        pub device: u32,
        /// The function within the slot.
        pub function: u32,
    }
}

impl DeviceKind {
    /// CPU comes first because a simulator claims every type.
    pub(super) fn from_bits(bits: u64) -> Self {
        let kinds = [
            (sys::CL_DEVICE_TYPE_CPU, Self::Cpu),
            (sys::CL_DEVICE_TYPE_GPU, Self::Gpu),
            (sys::CL_DEVICE_TYPE_ACCELERATOR, Self::Accelerator),
        ];
        kinds.into_iter().find(|(bit, _)| bits & bit != 0).map_or(Self::Custom, |(_, kind)| kind)
    }
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gpu => "GPU",
            Self::Cpu => "CPU",
            Self::Accelerator => "accelerator",
            Self::Custom => "custom",
        })
    }
}

impl CacheKind {
    pub(super) fn from_code(code: u32) -> Self {
        match code {
            sys::CL_READ_ONLY_CACHE => Self::ReadOnly,
            sys::CL_READ_WRITE_CACHE => Self::ReadWrite,
            _ => Self::None,
        }
    }
}

impl LocalMemoryKind {
    pub(super) fn from_code(code: u32) -> Self {
        match code {
            sys::CL_LOCAL => Self::Dedicated,
            sys::CL_GLOBAL => Self::Global,
            _ => Self::None,
        }
    }
}

impl PartitionScheme {
    pub(super) fn from_code(code: isize) -> Option<Self> {
        match code {
            sys::CL_DEVICE_PARTITION_EQUALLY => Some(Self::Equally),
            sys::CL_DEVICE_PARTITION_BY_COUNTS => Some(Self::ByCounts),
            sys::CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN => Some(Self::ByAffinityDomain),
            _ => None,
        }
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hex = format!("{:032x}", u128::from_be_bytes(self.0));
        f.pad(&[&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
    }
}

impl std::str::FromStr for Uuid {
    type Err = crate::error::Error;

    /// Reads 32 hexadecimal digits, with or without hyphens and the `GPU-` of `nvidia-smi`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let hex = text.trim_start_matches("GPU-").replace('-', "");
        match u128::from_str_radix(&hex, 16) {
            Ok(number) if hex.len() == 32 && !hex.starts_with('+') => {
                Ok(Self(number.to_be_bytes()))
            }
            _ => Err(Self::Err::invalid_input(format!(
                "`{text}` is not a UUID of 32 hexadecimal digits"
            ))),
        }
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}:{:02x}:{:02x}.{:x}", self.domain, self.bus, self.device, self.function)
    }
}

/// Declares one of OpenCL's bit fields, from the position of each bit.
macro_rules! flags {
    ($($(#[$doc:meta])+ $name:ident { $(#[doc = $flag_doc:literal] $flag:ident = $bit:literal;)+ })+) => {
        bitflags::bitflags! {$(
            $(#[$doc])+
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
            #[cfg_attr(feature = "serde", serde(transparent))]
            pub struct $name: u64 {
                $(#[doc = $flag_doc] const $flag = 1 << $bit;)+
            }
        )+}
    };
}

flags! {
    /// How a device computes with one floating-point type. Empty if it lacks the type.
    FloatConfig {
        /// Subnormal numbers are kept.
        DENORM = 0;
        /// Infinities and NaNs exist.
        INF_NAN = 1;
        /// It can round to the nearest even number.
        ROUND_TO_NEAREST = 2;
        /// It can round towards zero.
        ROUND_TO_ZERO = 3;
        /// It can round towards either infinity.
        ROUND_TO_INF = 4;
        /// It has IEEE 754's fused multiply-add.
        FMA = 5;
        /// The basic operations are done in software.
        SOFT_FLOAT = 6;
        /// Division and square root can be correctly rounded.
        CORRECTLY_ROUNDED_DIVIDE_SQRT = 7;
    }
    /// The kinds of queue that a device has.
    QueueProperties {
        /// Independent commands may run in any order.
        OUT_OF_ORDER = 0;
        /// Commands can be timed.
        PROFILING = 1;
        /// Kernels can enqueue on it.
        ON_DEVICE = 2;
        /// It is the default queue for kernels to enqueue on.
        ON_DEVICE_DEFAULT = 3;
    }
    /// The kinds of shared virtual memory that a device has.
    SvmCapabilities {
        /// Allocations that the host maps before use.
        COARSE_GRAIN_BUFFER = 0;
        /// Allocations that the host uses without mapping.
        FINE_GRAIN_BUFFER = 1;
        /// All the host's memory.
        FINE_GRAIN_SYSTEM = 2;
        /// Atomic operations between host and device.
        ATOMICS = 3;
    }
    /// The memory orders and scopes of a device's atomic operations or fences.
    AtomicCapabilities {
        /// Relaxed order.
        ORDER_RELAXED = 0;
        /// Acquire and release order.
        ORDER_ACQ_REL = 1;
        /// Sequentially consistent order.
        ORDER_SEQ_CST = 2;
        /// Within a work-item.
        SCOPE_WORK_ITEM = 3;
        /// Within a work-group.
        SCOPE_WORK_GROUP = 4;
        /// Within the device.
        SCOPE_DEVICE = 5;
        /// Across devices.
        SCOPE_ALL_DEVICES = 6;
    }
    /// Whether kernels can enqueue kernels.
    DeviceEnqueueCapabilities {
        /// They can.
        SUPPORTED = 0;
        /// Their default queue can be replaced.
        REPLACEABLE_DEFAULT = 1;
    }
    /// The parts of the memory hierarchy along which a device can be split.
    AffinityDomains {
        /// NUMA nodes.
        NUMA = 0;
        /// Level 4 caches.
        L4_CACHE = 1;
        /// Level 3 caches.
        L3_CACHE = 2;
        /// Level 2 caches.
        L2_CACHE = 3;
        /// Level 1 caches.
        L1_CACHE = 4;
        /// The outermost of these that is not yet split.
        NEXT_PARTITIONABLE = 5;
    }
    /// The inputs that a device's integer dot products take.
    IntegerDotProduct {
        /// Four 8-bit lanes packed in a `uint`.
        INPUT_4X8_BIT_PACKED = 0;
        /// `char4` and `uchar4`.
        INPUT_4X8_BIT = 1;
    }
}
