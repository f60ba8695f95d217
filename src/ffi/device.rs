//! The calls on devices.

use std::ffi::{CStr, c_void};

use super::{
    Api, Handle, InfoValue, PlatformId, Raw, check_not_null, kind, list, load, query, sys,
};
use crate::{capabilities::Capabilities, error::Result};

/// A live `cl_device_id`.
pub(crate) struct DeviceId {
    api: &'static Api,
    raw: Raw,
    /// Keeps a sub-device alive. Root devices are not counted.
    _reference: Option<Handle<kind::Device>>,
}

/// How to split a device.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Partition {
    /// Into parts of this many compute units.
    Equally(u32),
    /// Into one part for each count of compute units.
    ByCounts(Vec<u32>),
    /// Along this `cl_device_affinity_domain`.
    ByAffinityDomain(u64),
}

impl DeviceId {
    /// The root devices of `platform`; there may be none.
    pub(crate) fn all(platform: PlatformId) -> Result<Vec<Self>> {
        let api = platform.api;
        // SAFETY: the platform is alive, and `list` passes room for `capacity` handles.
        let listed = list(|capacity, ids, count| unsafe {
            api.clGetDeviceIDs(platform.raw(), sys::CL_DEVICE_TYPE_ALL, capacity, ids, count)
        })?;
        // SAFETY: root devices live as long as their platform.
        Ok(listed.into_iter().map(|raw| unsafe { Self::uncounted(api, raw) }).collect())
    }

    /// # Safety
    ///
    /// `raw` must be a device of `api` that outlives the result.
    unsafe fn uncounted(api: &'static Api, raw: Raw) -> Self {
        Self { api, raw, _reference: None }
    }

    fn counted(handle: Handle<kind::Device>) -> Self {
        Self { api: handle.api(), raw: Raw(handle.raw()), _reference: Some(handle) }
    }

    /// Takes no reference; [`retain`](Self::retain) does.
    ///
    /// # Safety
    ///
    /// `raw` must be null, or a device of the system's OpenCL library that outlives the result.
    pub(crate) unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        check_not_null(raw, "device")?;
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::uncounted(load()?, Raw(raw)) })
    }

    /// The same device, called as those of `platform` are.
    pub(crate) fn through(self, platform: PlatformId) -> Self {
        Self { api: platform.api, ..self }
    }

    /// Takes a reference to a sub-device. Needs OpenCL 1.2.
    pub(crate) fn retain(&self) -> Result<Self> {
        // SAFETY: the device is alive.
        unsafe { Handle::retain(self.api, self.raw()) }.map(Self::counted)
    }

    pub(crate) fn api(&self) -> &'static Api {
        self.api
    }

    #[inline]
    /// The capabilities whose functions the loader lacks. One for OpenCL 1.2 can front a newer driver.
    pub(crate) fn unreachable_capabilities(&self) -> Capabilities {
        let table = &self.api.table;
        let missing = [
            (table.clSVMAlloc.is_none(), Capabilities::SVM | Capabilities::SVM_FINE_GRAIN),
            (table.clCreatePipe.is_none(), Capabilities::PIPES),
            (table.clCreateProgramWithIL.is_none(), Capabilities::IL),
        ];
        missing.into_iter().filter_map(|(is_missing, flags)| is_missing.then_some(flags)).collect()
    }

    pub(crate) fn raw(&self) -> *mut c_void {
        self.raw.0
    }

    pub(crate) fn info<T: InfoValue>(&self, name: u32) -> Result<T> {
        // SAFETY: the device is alive, and `query` passes room for `size` bytes.
        query(|size, value, needed| unsafe {
            self.api.clGetDeviceInfo(self.raw(), name, size, value, needed)
        })
    }

    pub(crate) fn platform(&self) -> Result<PlatformId> {
        Ok(PlatformId { api: self.api, raw: self.info(sys::CL_DEVICE_PLATFORM)? })
    }

    /// Needs OpenCL 3.1.
    pub(crate) fn spirv_extensions(&self) -> Result<Vec<String>> {
        // SAFETY: this query gives C strings.
        unsafe { self.strings(sys::CL_DEVICE_SPIRV_EXTENSIONS) }
    }

    /// Needs OpenCL 3.1.
    pub(crate) fn spirv_extended_instruction_sets(&self) -> Result<Vec<String>> {
        // SAFETY: this query gives C strings.
        unsafe { self.strings(sys::CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS) }
    }

    /// # Safety
    ///
    /// The query `name` must give pointers to C strings that the driver keeps.
    unsafe fn strings(&self, name: u32) -> Result<Vec<String>> {
        // SAFETY: the caller's promise.
        let read = |text: Raw| unsafe { CStr::from_ptr(text.0.cast()) }.to_string_lossy().into();
        Ok(self.info::<Vec<Raw>>(name)?.into_iter().map(read).collect())
    }

    /// Needs OpenCL 1.2.
    pub(crate) fn split(&self, partition: &Partition) -> Result<Vec<Self>> {
        let mut properties = match partition {
            Partition::Equally(units) => vec![sys::CL_DEVICE_PARTITION_EQUALLY, *units as isize],
            Partition::ByCounts(counts) => [sys::CL_DEVICE_PARTITION_BY_COUNTS]
                .into_iter()
                .chain(counts.iter().map(|&units| units as isize))
                .chain([sys::CL_DEVICE_PARTITION_BY_COUNTS_LIST_END])
                .collect(),
            Partition::ByAffinityDomain(domain) => {
                vec![sys::CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, *domain as isize]
            }
        };
        properties.push(0);
        // SAFETY: the properties end in 0, and `list` passes room for `capacity` devices.
        let created = list(|capacity, ids, count| unsafe {
            self.api.clCreateSubDevices(self.raw(), properties.as_ptr(), capacity, ids, count)
        })?;
        // SAFETY: each new device's reference is ours.
        let own = |raw: Raw| Self::counted(unsafe { Handle::own(self.api, raw.0) });
        Ok(created.into_iter().map(own).collect())
    }

    /// The device's clock and the host's. Needs OpenCL 2.1.
    pub(crate) fn device_and_host_time(&self) -> Result<(u64, u64)> {
        let (mut device, mut host) = (0, 0);
        // SAFETY: the device is alive.
        unsafe { self.api.clGetDeviceAndHostTimer(self.raw(), &mut device, &mut host)? };
        Ok((device, host))
    }

    /// Needs OpenCL 2.1.
    pub(crate) fn host_time(&self) -> Result<u64> {
        let mut host = 0;
        // SAFETY: the device is alive.
        unsafe { self.api.clGetHostTimer(self.raw(), &mut host)? };
        Ok(host)
    }
}
