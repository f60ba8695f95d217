//! The device queries that are passed to the driver when asked.

use super::{
    AffinityDomains, AtomicCapabilities, CacheKind, Device, DeviceEnqueueCapabilities, FloatConfig,
    IntegerDotProduct, LocalMemoryKind, PartitionScheme, PciAddress, QueueProperties,
    SvmCapabilities, Uuid,
};
use crate::{
    device::{
        Capabilities, Version,
        platform::{versioned_names, words},
    },
    error::Result,
    ffi::sys,
};

/// Each line is `method: Type = CL_NAME`, then the version that added it and a conversion, if any.
macro_rules! queries {
    ($(
        $(#[$doc:meta])+
        $method:ident: $value:ty = $name:ident $(since $since:ident)? $(=> $convert:expr)?;
    )+) => {
        impl Device {$(
            $(#[$doc])+
            #[doc = concat!("\n\nReads `", stringify!($name), "`.")]
            $(#[doc = concat!("Needs [`Version::", stringify!($since), "`].")])?
            pub fn $method(&self) -> Result<$value> {
                $(self.require_version(concat!("`", stringify!($method), "`"), Version::$since)?;)?
                self.info(sys::$name)$(.map($convert))?
            }
        )+}
    };
}

queries! {
    /// The vendor's name.
    vendor: String = CL_DEVICE_VENDOR;
    /// The vendor's PCI or Khronos number.
    vendor_id: u32 = CL_DEVICE_VENDOR_ID;
    /// The driver's own version.
    driver_version: String = CL_DRIVER_VERSION;
    /// The OpenCL version as the driver words it.
    version_text: String = CL_DEVICE_VERSION;
    /// `FULL_PROFILE` or `EMBEDDED_PROFILE`.
    profile: String = CL_DEVICE_PROFILE;
    /// Whether the device can take commands now.
    is_available: bool = CL_DEVICE_AVAILABLE;
    /// Whether the lowest byte of a number comes first.
    is_little_endian: bool = CL_DEVICE_ENDIAN_LITTLE;
    /// The newest OpenCL C that the compiler has in full.
    opencl_c_version: Version = CL_DEVICE_OPENCL_C_VERSION since V1_1 => |text: String| Version::parse(&text).unwrap_or_default();
    /// The highest clock rate, in MHz.
    max_clock_frequency: u32 = CL_DEVICE_MAX_CLOCK_FREQUENCY;
    /// The most dimensions in a range.
    max_work_item_dimensions: u32 = CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS;
    /// The most bytes in all of a kernel's arguments.
    max_parameter_size: usize = CL_DEVICE_MAX_PARAMETER_SIZE;
    /// The most `constant` pointers among a kernel's parameters.
    max_constant_args: u32 = CL_DEVICE_MAX_CONSTANT_ARGS;
    /// The most bytes that one launch can print.
    printf_buffer_size: usize = CL_DEVICE_PRINTF_BUFFER_SIZE since V1_2;
    /// The device timer's resolution, in nanoseconds.
    profiling_timer_resolution: usize = CL_DEVICE_PROFILING_TIMER_RESOLUTION;
    /// Whether the user should synchronise memory that is shared with a graphics API.
    preferred_interop_user_sync: bool = CL_DEVICE_PREFERRED_INTEROP_USER_SYNC since V1_2;
    /// The preferred number of components in a vector of `char`.
    preferred_vector_width_char: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR;
    /// The preferred number of components in a vector of `short`.
    preferred_vector_width_short: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT;
    /// The preferred number of components in a vector of `int`.
    preferred_vector_width_int: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT;
    /// The preferred number of components in a vector of `long`.
    preferred_vector_width_long: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG;
    /// The preferred number of components in a vector of `half`.
    preferred_vector_width_half: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF since V1_1;
    /// The preferred number of components in a vector of `float`.
    preferred_vector_width_float: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT;
    /// The preferred number of components in a vector of `double`.
    preferred_vector_width_double: u32 = CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE;
    /// The native number of components in a vector of `char`.
    native_vector_width_char: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR since V1_1;
    /// The native number of components in a vector of `short`.
    native_vector_width_short: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT since V1_1;
    /// The native number of components in a vector of `int`.
    native_vector_width_int: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_INT since V1_1;
    /// The native number of components in a vector of `long`.
    native_vector_width_long: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG since V1_1;
    /// The native number of components in a vector of `half`.
    native_vector_width_half: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF since V1_1;
    /// The native number of components in a vector of `float`.
    native_vector_width_float: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT since V1_1;
    /// The native number of components in a vector of `double`.
    native_vector_width_double: u32 = CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE since V1_1;
    /// How the device computes with `float`.
    single_fp_config: FloatConfig = CL_DEVICE_SINGLE_FP_CONFIG => FloatConfig::from_bits_retain;
    /// The cache in front of global memory.
    global_mem_cache_type: CacheKind = CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => CacheKind::from_code;
    /// Bytes in a line of that cache.
    global_mem_cacheline_size: u32 = CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE;
    /// Bytes in that cache.
    global_mem_cache_size: u64 = CL_DEVICE_GLOBAL_MEM_CACHE_SIZE;
    /// What backs local memory.
    local_mem_type: LocalMemoryKind = CL_DEVICE_LOCAL_MEM_TYPE => LocalMemoryKind::from_code;
    /// The alignment, in bytes, that suits every built-in type.
    min_data_type_align_size: u32 = CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE;
    /// The most `read_only` images among a kernel's parameters.
    max_read_image_args: u32 = CL_DEVICE_MAX_READ_IMAGE_ARGS;
    /// The most `write_only` images among a kernel's parameters.
    max_write_image_args: u32 = CL_DEVICE_MAX_WRITE_IMAGE_ARGS;
    /// The most `read_write` images among a kernel's parameters.
    max_read_write_image_args: u32 = CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS since V2_0;
    /// The most samplers in a kernel.
    max_samplers: u32 = CL_DEVICE_MAX_SAMPLERS;
    /// The greatest width of a 2D image, in pixels.
    image2d_max_width: usize = CL_DEVICE_IMAGE2D_MAX_WIDTH;
    /// The greatest height of a 2D image, in pixels.
    image2d_max_height: usize = CL_DEVICE_IMAGE2D_MAX_HEIGHT;
    /// The greatest width of a 3D image, in pixels.
    image3d_max_width: usize = CL_DEVICE_IMAGE3D_MAX_WIDTH;
    /// The greatest height of a 3D image, in pixels.
    image3d_max_height: usize = CL_DEVICE_IMAGE3D_MAX_HEIGHT;
    /// The greatest depth of a 3D image, in pixels.
    image3d_max_depth: usize = CL_DEVICE_IMAGE3D_MAX_DEPTH;
    /// The most pixels in a 1D image made from a buffer.
    image_max_buffer_size: usize = CL_DEVICE_IMAGE_MAX_BUFFER_SIZE since V1_2;
    /// The most images in an array.
    image_max_array_size: usize = CL_DEVICE_IMAGE_MAX_ARRAY_SIZE since V1_2;
    /// The row alignment, in pixels, of a 2D image made from a buffer.
    image_pitch_alignment: u32 = CL_DEVICE_IMAGE_PITCH_ALIGNMENT since V2_0;
    /// The start alignment, in pixels, of a 2D image made from a buffer.
    image_base_address_alignment: u32 = CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT since V2_0;
    /// The most pipes among a kernel's parameters.
    max_pipe_args: u32 = CL_DEVICE_MAX_PIPE_ARGS since V2_0;
    /// The most open reservations on a pipe for one work-item.
    pipe_max_active_reservations: u32 = CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS since V2_0;
    /// The most bytes in a pipe's packet.
    pipe_max_packet_size: u32 = CL_DEVICE_PIPE_MAX_PACKET_SIZE since V2_0;
    /// The most bytes in one program-scope variable.
    max_global_variable_size: usize = CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE since V2_0;
    /// How many bytes of program-scope variables stay fast.
    global_variable_preferred_total_size: usize = CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE since V2_0;
    /// The kinds of queue that the host can create.
    queue_properties: QueueProperties = CL_DEVICE_QUEUE_PROPERTIES => QueueProperties::from_bits_retain;
    /// The kinds of queue that kernels can enqueue on.
    queue_on_device_properties: QueueProperties = CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES since V2_0 => QueueProperties::from_bits_retain;
    /// The best size of such a queue, in bytes.
    queue_on_device_preferred_size: u32 = CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE since V2_0;
    /// The largest size of such a queue, in bytes.
    queue_on_device_max_size: u32 = CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE since V2_0;
    /// The most such queues in a context.
    max_on_device_queues: u32 = CL_DEVICE_MAX_ON_DEVICE_QUEUES since V2_0;
    /// The most events in use by such a queue.
    max_on_device_events: u32 = CL_DEVICE_MAX_ON_DEVICE_EVENTS since V2_0;
    /// Whether kernels can enqueue kernels.
    device_enqueue_capabilities: DeviceEnqueueCapabilities = CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES since V3_0 => DeviceEnqueueCapabilities::from_bits_retain;
    /// The kinds of shared virtual memory.
    svm_capabilities: SvmCapabilities = CL_DEVICE_SVM_CAPABILITIES since V2_0 => SvmCapabilities::from_bits_retain;
    /// The best alignment of atomics in fine-grained shared memory, in bytes; 0 for their own size.
    preferred_platform_atomic_alignment: u32 = CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT since V2_0;
    /// The best alignment of atomics in global memory, in bytes; 0 for their own size.
    preferred_global_atomic_alignment: u32 = CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT since V2_0;
    /// The best alignment of atomics in local memory, in bytes; 0 for their own size.
    preferred_local_atomic_alignment: u32 = CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT since V2_0;
    /// The orders and scopes of atomic operations.
    atomic_memory_capabilities: AtomicCapabilities = CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES since V3_0 => AtomicCapabilities::from_bits_retain;
    /// The orders and scopes of fences.
    atomic_fence_capabilities: AtomicCapabilities = CL_DEVICE_ATOMIC_FENCE_CAPABILITIES since V3_0 => AtomicCapabilities::from_bits_retain;
    /// The most sub-groups in a work-group.
    max_num_sub_groups: u32 = CL_DEVICE_MAX_NUM_SUB_GROUPS since V2_1;
    /// Whether sub-groups make progress independently of each other.
    sub_group_independent_forward_progress: bool = CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS since V2_1;
    /// The number that group sizes should be a multiple of.
    preferred_work_group_size_multiple: usize = CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE since V3_0;
    /// Whether kernels have `work_group_reduce_add` and its kin.
    work_group_collective_functions_support: bool = CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT since V3_0;
    /// Whether kernels have pointers without an address space.
    generic_address_space_support: bool = CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT since V3_0;
    /// The most sub-devices in one split.
    partition_max_sub_devices: u32 = CL_DEVICE_PARTITION_MAX_SUB_DEVICES since V1_2;
    /// The ways in which the device can be split.
    partition_properties: Vec<PartitionScheme> = CL_DEVICE_PARTITION_PROPERTIES since V1_2 => |codes: Vec<isize>| codes.into_iter().filter_map(PartitionScheme::from_code).collect();
    /// The affinity domains along which it can be split.
    partition_affinity_domain: AffinityDomains = CL_DEVICE_PARTITION_AFFINITY_DOMAIN since V1_2 => AffinityDomains::from_bits_retain;
    /// The way in which this sub-device was made; `None` for a root device.
    partition_type: Option<PartitionScheme> = CL_DEVICE_PARTITION_TYPE since V1_2 => |codes: Vec<isize>| PartitionScheme::from_code(*codes.first()?);
    /// The driver's count of references, for debugging.
    reference_count: u32 = CL_DEVICE_REFERENCE_COUNT since V1_2;
    /// The names of the kernels that need no source.
    built_in_kernels: Vec<String> = CL_DEVICE_BUILT_IN_KERNELS since V1_2 => |list: String| words(&list);
    /// The intermediate languages, such as `SPIR-V_1.2`.
    il_versions: Vec<String> = CL_DEVICE_IL_VERSION since V2_1 => |list: String| words(&list);
    /// The extensions with their versions.
    extensions_with_version: Vec<(String, Version)> = CL_DEVICE_EXTENSIONS_WITH_VERSION since V3_0 => versioned_names;
    /// The intermediate languages with their versions.
    ils_with_version: Vec<(String, Version)> = CL_DEVICE_ILS_WITH_VERSION since V3_0 => versioned_names;
    /// The built-in kernels with their versions.
    built_in_kernels_with_version: Vec<(String, Version)> = CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION since V3_0 => versioned_names;
    /// Every version of OpenCL C that the compiler takes.
    opencl_c_all_versions: Vec<(String, Version)> = CL_DEVICE_OPENCL_C_ALL_VERSIONS since V3_0 => versioned_names;
    /// The optional features of OpenCL C that the compiler has.
    opencl_c_features: Vec<(String, Version)> = CL_DEVICE_OPENCL_C_FEATURES since V3_0 => versioned_names;
    /// The newest conformance suite that the device has passed.
    latest_conformance_version_passed: String = CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED since V3_0;
    /// The SPIR-V capabilities, by their numbers in its specification.
    spirv_capabilities: Vec<u32> = CL_DEVICE_SPIRV_CAPABILITIES since V3_1;
    /// The inputs of the integer dot products.
    integer_dot_product_capabilities: IntegerDotProduct = CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES since V3_1 => IntegerDotProduct::from_bits_retain;
}

impl Device {
    /// How the device computes with `double`; empty without [`Capabilities::FP64`].
    pub fn double_fp_config(&self) -> Result<FloatConfig> {
        self.float_config(Capabilities::FP64, sys::CL_DEVICE_DOUBLE_FP_CONFIG)
    }

    /// How the device computes with `half`; empty without [`Capabilities::FP16`].
    pub fn half_fp_config(&self) -> Result<FloatConfig> {
        self.float_config(Capabilities::FP16, sys::CL_DEVICE_HALF_FP_CONFIG)
    }

    fn float_config(&self, precision: Capabilities, name: u32) -> Result<FloatConfig> {
        let bits = if self.capabilities().contains(precision) { self.info(name)? } else { 0 };
        Ok(FloatConfig::from_bits_retain(bits))
    }

    /// The SPIR-V extensions that the device takes. Needs [`Version::V3_1`].
    pub fn spirv_extensions(&self) -> Result<Vec<String>> {
        self.require_version("`spirv_extensions`", Version::V3_1)?;
        self.id().spirv_extensions()
    }

    /// The extended SPIR-V instruction sets that the device takes. Needs [`Version::V3_1`].
    pub fn spirv_extended_instruction_sets(&self) -> Result<Vec<String>> {
        self.require_version("`spirv_extended_instruction_sets`", Version::V3_1)?;
        self.id().spirv_extended_instruction_sets()
    }

    /// The device's UUID, if the driver offers it.
    pub fn uuid(&self) -> Result<Option<Uuid>> {
        self.offers_uuids().then(|| self.info(sys::CL_DEVICE_UUID).map(Uuid)).transpose()
    }

    /// The driver's UUID, if it offers one.
    pub fn driver_uuid(&self) -> Result<Option<Uuid>> {
        self.offers_uuids().then(|| self.info(sys::CL_DRIVER_UUID).map(Uuid)).transpose()
    }

    /// The identifier and node mask by which Direct3D knows the device, if it does.
    pub fn luid(&self) -> Result<Option<([u8; 8], u32)>> {
        if !self.offers_uuids() || !self.info(sys::CL_DEVICE_LUID_VALID)? {
            return Ok(None);
        }
        Ok(Some((self.info(sys::CL_DEVICE_LUID)?, self.info(sys::CL_DEVICE_NODE_MASK)?)))
    }

    fn offers_uuids(&self) -> bool {
        self.version() >= Version::V3_1 || self.has_extension("cl_khr_device_uuid")
    }

    /// The device's place on the PCI bus, if the driver offers it.
    pub fn pci_address(&self) -> Result<Option<PciAddress>> {
        if !self.has_extension("cl_khr_pci_bus_info") {
            return Ok(None);
        }
        let [domain, bus, device, function] =
            self.info::<[u32; 4]>(sys::CL_DEVICE_PCI_BUS_INFO_KHR)?;
        Ok(Some(PciAddress { domain, bus, device, function }))
    }
}
