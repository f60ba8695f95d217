mod several;
mod timer;

use safecl::{
    Capabilities, Context, Device, DeviceKind, Error, Platform, Queue, Version, device::Uuid,
};

use crate::support::{assert_refused, device, in_new_process};

#[test]
fn versions_are_read_as_drivers_write_them() {
    for (text, expected) in [
        ("OpenCL 2.0 AMD-APP (2431.0)", Some((2, 0))),
        ("OpenCL 1.2 build 1.1", Some((1, 2))),
        ("OpenCL 3.0 ", Some((3, 0))),
        ("OpenCL C 1.2 PoCL", Some((1, 2))),
        ("OpenCL 1.2(custom)", Some((1, 2))),
        ("", None),
        ("OpenCL", None),
        ("OpenCL 99999999999.0", None),
    ] {
        assert_eq!(
            Version::parse(text).map(|version| (version.major, version.minor)),
            expected,
            "{text}"
        );
    }
}

#[test]
fn versions_survive_printing_and_any_tail() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let version = Version::new(random.u32(..), random.u32(..));
        let tail: String = (0..random.usize(..12))
            .map(|_| random.choice("1. Cé\0-".chars().collect::<Vec<_>>()).unwrap())
            .collect();
        assert_eq!(Version::parse(&format!("OpenCL {version} {tail}")), Some(version));
        assert!(Version::parse(&tail).is_none() || tail.contains("1.1"));
    }
}

#[test]
fn capabilities_keep_opencls_bits_and_have_names() {
    assert_eq!([Capabilities::EXEC_KERNEL.bits(), Capabilities::EXEC_NATIVE_KERNEL.bits()], [1, 2]);
    for (name, flag) in Capabilities::all().iter_names() {
        assert_eq!(Capabilities::from_name(name), Some(flag));
        assert_eq!(Capabilities::from_bits(flag.bits()), Some(flag));
        assert_eq!(flag.to_string(), name);
    }
    assert_eq!(Capabilities::from_bits(4), None);
    assert_eq!(Capabilities::empty().to_string(), "none");
}

#[test]
fn a_device_describes_itself() {
    let device = device();
    assert!(device.platform().devices().unwrap().contains(&device));
    assert!(device.capabilities().contains(Capabilities::EXEC_KERNEL | Capabilities::COMPILER));
    assert!(device.version() >= Version::V1_2 && device.max_compute_units() > 0);
    assert!(!device.name().is_empty() && !device.name().contains('\0'));
    assert_eq!(Version::parse(&device.version_text().unwrap()), Some(device.version()));
    assert_eq!(device.double_fp_config().unwrap().is_empty(), !device.has_extension("cl_khr_fp64"));
    assert!(!device.has_extension("cl_khr"));
    if let Some(uuid) = device.uuid().unwrap() {
        assert_eq!(uuid.to_string().parse::<Uuid>().unwrap(), uuid);
        assert!(Device::selector().uuid(uuid).all().unwrap().contains(&device));
    }
    assert_eq!(
        device.pci_address().unwrap().is_some(),
        device.has_extension("cl_khr_pci_bus_info")
    );
}

/// Each query answers, or says that it is unsupported exactly when the version is too old.
macro_rules! assert_answers {
    ($object:ident since $version:ident: $($query:ident)+) => {$(
        match $object.$query() {
            Ok(_) => assert!($object.version() >= Version::$version, stringify!($query)),
            Err(Error::Unsupported(_)) => assert!($object.version() < Version::$version, stringify!($query)),
            Err(error) => panic!("{}: {error}", stringify!($query)),
        }
    )+};
}

#[test]
fn every_query_answers_or_names_the_version_it_needs() {
    let device = device();
    let platform = device.platform();
    assert_answers!(platform since V1_2: vendor profile extensions version_text);
    assert_answers!(platform since V2_1: host_timer_resolution);
    assert_answers!(platform since V3_0: extensions_with_version);
    assert_answers!(device since V1_2:
        vendor vendor_id driver_version version_text profile is_available is_little_endian
        opencl_c_version max_clock_frequency max_work_item_dimensions max_parameter_size
        max_constant_args printf_buffer_size profiling_timer_resolution preferred_interop_user_sync
        preferred_vector_width_char preferred_vector_width_short preferred_vector_width_int
        preferred_vector_width_long preferred_vector_width_half preferred_vector_width_float
        preferred_vector_width_double native_vector_width_char native_vector_width_short
        native_vector_width_int native_vector_width_long native_vector_width_half
        native_vector_width_float native_vector_width_double single_fp_config global_mem_cache_type
        global_mem_cacheline_size global_mem_cache_size local_mem_type min_data_type_align_size
        max_read_image_args max_write_image_args max_samplers image2d_max_width image2d_max_height
        image3d_max_width image3d_max_height image3d_max_depth image_max_buffer_size
        image_max_array_size queue_properties partition_max_sub_devices partition_properties
        partition_affinity_domain partition_type reference_count built_in_kernels half_fp_config
        driver_uuid luid
    );
    assert_answers!(device since V2_0:
        max_read_write_image_args image_pitch_alignment image_base_address_alignment max_pipe_args
        pipe_max_active_reservations pipe_max_packet_size max_global_variable_size
        global_variable_preferred_total_size queue_on_device_properties
        queue_on_device_preferred_size queue_on_device_max_size max_on_device_queues
        max_on_device_events svm_capabilities preferred_platform_atomic_alignment
        preferred_global_atomic_alignment preferred_local_atomic_alignment
    );
    assert_answers!(device since V2_1:
        max_num_sub_groups sub_group_independent_forward_progress il_versions
    );
    assert_answers!(device since V3_0:
        device_enqueue_capabilities atomic_memory_capabilities atomic_fence_capabilities
        preferred_work_group_size_multiple work_group_collective_functions_support
        generic_address_space_support extensions_with_version ils_with_version
        built_in_kernels_with_version opencl_c_all_versions opencl_c_features
        latest_conformance_version_passed
    );
    assert_answers!(device since V3_1:
        spirv_capabilities integer_dot_product_capabilities spirv_extensions
        spirv_extended_instruction_sets
    );
}

#[test]
fn a_selector_filters_and_lists_what_there_is() {
    let device = device();
    let exact = Device::selector()
        .kind(device.kind())
        .capabilities(device.capabilities())
        .extension(&device.extensions()[0])
        .min_version(device.version())
        .name(device.name().to_uppercase());
    assert!(exact.all().unwrap().contains(&device));

    for (selector, need) in [
        (exact.clone().kind(DeviceKind::Custom), "kind custom"),
        (exact.clone().extension("cl_made_up"), "extension cl_made_up"),
        (exact.clone().min_version(Version::new(9, 0)), "OpenCL 9.0"),
        (exact.clone().name("abacus"), "`abacus`"),
        (exact.clone().uuid(Uuid([7; 16])), "07070707-0707-"),
    ] {
        assert_eq!(selector.all().unwrap(), []);
        assert_refused(selector.best(), &[need, device.name()]);
    }
}

#[test]
fn the_environment_overrides_the_choice() {
    let devices = Device::all().unwrap();
    let last = devices.last().unwrap();
    let (index, kind) = ((devices.len() - 1).to_string(), last.kind().to_string());
    in_new_process(&[("SAFECL_DEVICE", &index)], || assert_eq!(&device(), last));
    in_new_process(&[("SAFECL_DEVICE", &kind)], || assert_eq!(device().kind(), last.kind()));
    let name = last.name()[1..].to_uppercase();
    in_new_process(&[("SAFECL_DEVICE", &name)], || assert_eq!(device().name(), last.name()));
    for wish in ["99", "abacus"] {
        in_new_process(&[("SAFECL_DEVICE", wish)], || {
            assert_refused(Device::best(), &[&format!("SAFECL_DEVICE={wish}"), "0: ", last.name()]);
        });
    }
}

#[test]
fn an_empty_vendors_folder_says_what_to_install() {
    let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/no-vendors");
    std::fs::create_dir_all(folder).unwrap();
    in_new_process(&[("OCL_ICD_VENDORS", folder), ("OCL_ICD_FILENAMES", "")], || {
        assert_refused(Platform::all(), &["no OpenCL driver", "apt install pocl-opencl-icd"]);
        assert!(matches!(Device::best(), Err(Error::NoDriver(_))));
    });
}

#[test]
fn the_first_discovery_may_come_from_many_threads() {
    in_new_process(&[], || {
        let start = std::sync::Barrier::new(8);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    start.wait();
                    let device = device();
                    assert!(device.max_mem_alloc_size() > 0 && device.max_work_group_size() > 0);
                });
            }
        });
    });
}

#[test]
fn a_context_takes_devices_of_one_platform() {
    let device = device();
    assert_refused(Context::with_devices(&[]), &["at least one device"]);
    let context = Context::with_devices(&[device.clone(), device.clone()]).unwrap();
    assert_eq!(context.devices().len(), 1);
    for other in
        Device::all().unwrap().into_iter().filter(|other| other.platform() != device.platform())
    {
        assert_refused(
            Context::with_devices(&[device.clone(), other.clone()]),
            &["different platforms"],
        );
        assert_refused(
            Queue::builder(&context).device(&other).build(),
            &["not one of this context's"],
        );
    }
}
