//! Works out a device's [`Capabilities`], asking only what its version can answer.

use super::{Capabilities, QueueProperties, SvmCapabilities, Version};
use crate::{
    error::Result,
    ffi::{DeviceId, sys},
};

pub(super) fn capabilities(
    id: &DeviceId,
    version: Version,
    extensions: &[String],
) -> Result<Capabilities> {
    let has = |name: &str| extensions.iter().any(|extension| extension == name);
    let flag_since = |since, name| if version >= since { id.info(name) } else { Ok(false) };
    let count_since = |since, name| if version >= since { id.info(name) } else { Ok(0u32) };
    // OpenCL 3.0 made optional what 2.x demands.
    let optional_in_3 = |name| {
        if version >= Version::V3_0 { id.info(name) } else { Ok(version >= Version::V2_0) }
    };

    let queues = QueueProperties::from_bits_retain(id.info(sys::CL_DEVICE_QUEUE_PROPERTIES)?);
    let svm = SvmCapabilities::from_bits_retain(if version >= Version::V2_0 {
        id.info(sys::CL_DEVICE_SVM_CAPABILITIES)?
    } else {
        0
    });
    let il = version >= Version::V2_1
        && !id.info::<String>(sys::CL_DEVICE_IL_VERSION)?.trim().is_empty();
    let sub_groups = has("cl_khr_subgroups")
        || count_since(Version::V2_1, sys::CL_DEVICE_MAX_NUM_SUB_GROUPS)? > 0;

    let execution: u64 = id.info(sys::CL_DEVICE_EXECUTION_CAPABILITIES)?;
    let executes = Capabilities::EXEC_KERNEL | Capabilities::EXEC_NATIVE_KERNEL;
    let features = [
        (Capabilities::COMPILER, id.info(sys::CL_DEVICE_COMPILER_AVAILABLE)?),
        (Capabilities::LINKER, flag_since(Version::V1_2, sys::CL_DEVICE_LINKER_AVAILABLE)?),
        (Capabilities::IL, il),
        (Capabilities::FP64, has("cl_khr_fp64")),
        (Capabilities::FP16, has("cl_khr_fp16")),
        (Capabilities::INT64_ATOMICS, has("cl_khr_int64_base_atomics")),
        (Capabilities::IMAGES, id.info(sys::CL_DEVICE_IMAGE_SUPPORT)?),
        (Capabilities::SVM, svm.contains(SvmCapabilities::COARSE_GRAIN_BUFFER)),
        (Capabilities::SVM_FINE_GRAIN, svm.contains(SvmCapabilities::FINE_GRAIN_BUFFER)),
        (Capabilities::SUB_GROUPS, sub_groups),
        (Capabilities::PIPES, optional_in_3(sys::CL_DEVICE_PIPE_SUPPORT)?),
        (Capabilities::OUT_OF_ORDER_QUEUES, queues.contains(QueueProperties::OUT_OF_ORDER)),
        (
            Capabilities::UNIFIED_MEMORY,
            flag_since(Version::V1_1, sys::CL_DEVICE_HOST_UNIFIED_MEMORY)?,
        ),
        (
            Capabilities::SUB_DEVICES,
            count_since(Version::V1_2, sys::CL_DEVICE_PARTITION_MAX_SUB_DEVICES)? > 1,
        ),
        (
            Capabilities::NON_UNIFORM_WORK_GROUPS,
            optional_in_3(sys::CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT)?,
        ),
        (Capabilities::ERROR_CORRECTION, id.info(sys::CL_DEVICE_ERROR_CORRECTION_SUPPORT)?),
    ];
    let present = features.into_iter().filter_map(|(flag, present)| present.then_some(flag));
    let claimed = (Capabilities::from_bits_truncate(execution) & executes) | present.collect();
    Ok(claimed - id.unreachable_capabilities())
}
