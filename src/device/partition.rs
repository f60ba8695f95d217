//! Splitting a device into sub-devices.

use super::{AffinityDomains, Capabilities, Device, PartitionScheme};
use crate::{
    error::{Error, Requirement, Result},
    ffi::Partition,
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
        self.split(Partition::Equally(units))
    }

    /// One sub-device for each entry of `units`, with that many compute units.
    pub fn split_by_counts(&self, units: &[u32]) -> Result<Vec<Self>> {
        self.require_scheme(PartitionScheme::ByCounts)?;
        self.check_units(units)?;
        self.split(Partition::ByCounts(units.to_vec()))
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
        self.split(Partition::ByAffinityDomain(domain.bits()))
    }

    /// The device that this one was split from; `None` for a root device.
    pub fn parent(&self) -> Option<&Self> {
        self.0.parent.as_ref()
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

    fn split(&self, partition: Partition) -> Result<Vec<Self>> {
        /// The sub-devices that must never be released. Asking for them again makes no more.
        static KEPT: Lock<Vec<(Device, Partition, Vec<Device>)>> = Lock::new(Vec::new());

        if !self.bugs().uses_released_sub_devices {
            return self.create_sub_devices(&partition);
        }
        crate::fork::check()?;
        let mut kept = KEPT.lock();
        let same = |parent: &Self| parent == self && std::ptr::eq(parent.api(), self.api());
        if let Some((.., parts)) = kept.iter().find(|split| same(&split.0) && split.1 == partition)
        {
            return Ok(parts.clone());
        }
        let parts = self.create_sub_devices(&partition)?;
        kept.push((self.clone(), partition, parts.clone()));
        Ok(parts)
    }

    fn create_sub_devices(&self, partition: &Partition) -> Result<Vec<Self>> {
        let describe = |id| Self::describe(self.platform(), id, Some(self.clone()));
        self.id().split(partition)?.into_iter().map(describe).collect()
    }
}
