//! A device's main facts as plain data.

use super::{Device, DeviceKind, PciAddress, Uuid};
use crate::{
    device::{Capabilities, Version},
    error::Result,
};

/// Each line is a field, which the `Device` method of the same name fills.
macro_rules! summary {
    ($($field:ident: $value:ty = |$read:pat_param| $convert:expr;)+) => {
        /// What identifies a device and what limits it, apart from the device itself. With the
        /// feature `serde` it can be stored or sent.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub struct DeviceInfo {$(
            #[doc = concat!("From [`Device::", stringify!($field), "`].")]
            pub $field: $value,
        )+}

        impl Device {
            /// The device's main facts, for a report or a configuration file.
            pub fn summary(&self) -> Result<DeviceInfo> {
                Ok(DeviceInfo {$(
                    $field: {
                        let $read = self.$field();
                        $convert
                    },
                )+})
            }
        }
    };
}

summary! {
    name: String = |name| name.to_owned();
    platform: String = |platform| platform.name().to_owned();
    vendor: String = |vendor| vendor?;
    driver_version: String = |version| version?;
    kind: DeviceKind = |kind| kind;
    version: Version = |version| version;
    uuid: Option<Uuid> = |uuid| uuid?;
    pci_address: Option<PciAddress> = |address| address?;
    capabilities: Capabilities = |capabilities| capabilities;
    extensions: Vec<String> = |extensions| extensions.to_vec();
    max_compute_units: u32 = |units| units;
    max_clock_frequency: u32 = |rate| rate?;
    max_work_group_size: usize = |size| size;
    max_work_item_sizes: [usize; 3] = |sizes| sizes;
    address_bits: u32 = |bits| bits;
    global_mem_size: u64 = |bytes| bytes;
    max_mem_alloc_size: u64 = |bytes| bytes;
    local_mem_size: u64 = |bytes| bytes;
    max_constant_buffer_size: u64 = |bytes| bytes;
}
