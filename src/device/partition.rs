//! Splitting a device into sub-devices.

use super::{AffinityDomains, Device, PartitionScheme};
use crate::{
    device::{Capabilities, platform},
    error::{Error, Requirement, Result},
    ffi::{Handle, sys},
    lock::Lock,
};

impl Device {
    /// As many sub-devices of `units` compute units each as fit. Needs
    /// [`Capabilities::SUB_DEVICES`].
    ///
    /// ```
    /// use safecl::{Capabilities, Device};
    ///
    /// let device = Device::best()?;
    /// if device.capabilities().contains(Capabilities::SUB_DEVICES) {
    ///     let parts = device.split_equally(1)?;
    ///     assert_eq!(parts[0].max_compute_units(), 1);
    ///     assert_eq!(parts[0].parent(), Some(&device));
    /// }
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "clCreateSubDevices")]
    pub fn split_equally(&self, units: u32) -> Result<Vec<Self>> {
        self.require_scheme(PartitionScheme::Equally)?;
        self.check_units(&[units])?;
        self.split(&[sys::CL_DEVICE_PARTITION_EQUALLY, units as isize, 0])
    }

    /// One sub-device for each entry of `units`, with that many compute units.
    pub fn split_by_counts(&self, units: &[u32]) -> Result<Vec<Self>> {
        self.require_scheme(PartitionScheme::ByCounts)?;
        self.check_units(units)?;
        let mut properties = vec![sys::CL_DEVICE_PARTITION_BY_COUNTS];
        properties.extend(units.iter().map(|&units| units as isize));
        properties.extend([sys::CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0]);
        self.split(&properties)
    }

    /// One sub-device for each NUMA node or cache of the one level in `domain`.
    pub fn split_by_affinity(&self, domain: AffinityDomains) -> Result<Vec<Self>> {
        if domain.bits().count_ones() != 1 {
            return Err(Error::invalid_input(format_args!(
                "a split needs exactly one affinity domain, not {domain:?}"
            )));
        }
        self.require_scheme(PartitionScheme::ByAffinityDomain)?;
        if !self.partition_affinity_domain()?.contains(domain) {
            return Err(self.unsupported("splitting", Requirement::Feature(format!("{domain:?}"))));
        }
        self.split(&[sys::CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain.bits() as isize, 0])
    }

    /// The device that this one was split from; `None` for a root device.
    pub fn parent(&self) -> Option<&Self> {
        self.0.lineage.as_ref().map(|(_, parent)| parent)
    }

    fn require_scheme(&self, scheme: PartitionScheme) -> Result<()> {
        self.require("splitting", Capabilities::SUB_DEVICES)?;
        if self.partition_properties()?.contains(&scheme) {
            return Ok(());
        }
        Err(self.unsupported(
            "splitting",
            Requirement::Feature(format!("the partition scheme {scheme:?}")),
        ))
    }

    fn check_units(&self, units: &[u32]) -> Result<()> {
        let total = self.max_compute_units();
        let asked: u64 = units.iter().copied().map(u64::from).sum();
        if asked == 0 || units.contains(&0) || asked > total.into() {
            return Err(Error::invalid_input(format_args!(
                "cannot split {units:?} compute units off `{}`: each part needs at least 1, and there are {total} in all",
                self.name()
            )));
        }
        Ok(())
    }

    fn split(&self, properties: &[isize]) -> Result<Vec<Self>> {
        /// Each split that was made, by parent and properties, so that asking again costs nothing.
        type Splits = Vec<(Device, Vec<isize>, Vec<Device>)>;
        static KEPT: Lock<Splits> = Lock::new(Vec::new());

        if !self.quirks().uses_released_sub_devices {
            return self.create_sub_devices(properties);
        }
        let mut kept = KEPT.lock();
        let same = |parent: &Self| parent == self && std::ptr::eq(parent.api(), self.api());
        if let Some((.., parts)) = kept.iter().find(|split| same(&split.0) && split.1 == properties)
        {
            return Ok(parts.clone());
        }
        let parts = self.create_sub_devices(properties)?;
        kept.push((self.clone(), properties.to_vec(), parts.clone()));
        Ok(parts)
    }

    fn create_sub_devices(&self, properties: &[isize]) -> Result<Vec<Self>> {
        let api = self.api();
        // SAFETY: the properties end in 0, and `list` passes room for `capacity` devices.
        let created = platform::list(|capacity, ids, count| unsafe {
            api.clCreateSubDevices(self.as_raw(), properties.as_ptr(), capacity, ids, count)
        })?;
        // SAFETY: each new device's reference is ours.
        let handles: Vec<_> =
            created.iter().map(|raw| unsafe { Handle::own(api, raw.0) }).collect();
        // SAFETY: these are devices of this platform, which their handles keep alive.
        let describe = |(raw, handle)| unsafe {
            Self::describe(self.platform(), raw, Some((handle, self.clone())))
        };
        created.into_iter().zip(handles).map(describe).collect()
    }
}
