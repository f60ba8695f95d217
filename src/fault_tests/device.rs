//! Finding and choosing devices.

use std::sync::{Arc, Mutex};

use super::{Fake, device};
use crate::{Context, Device, DeviceKind, Error, Platform, Version, error::Status, ffi::sys};

/// Lists a made-up platform before the real ones, whose `failing` function returns `status`.
fn devices_behind_a_bad_platform(failing: &'static str, status: Status) -> Vec<Device> {
    const MADE_UP: usize = 0x10;
    let real = Platform::all().unwrap().into_iter().map(|platform| platform.as_raw() as usize);
    let platforms: Vec<usize> = [MADE_UP].into_iter().chain(real).collect();
    let fake = Fake::start();
    fake.script(move |call| match call.name {
        "clGetPlatformIDs" => call.answer_list(&platforms),
        _ if call.args[0] != MADE_UP => None,
        name if name == failing => Some(status.code()),
        _ => call.answer(b"OpenCL 1.2 \0"),
    });
    Device::of_platforms(&Platform::discover(fake.api()).unwrap()).unwrap()
}

#[test]
fn an_empty_or_broken_platform_does_not_hide_the_others() {
    for (failing, status) in [
        ("clGetDeviceIDs", Status::DEVICE_NOT_FOUND),
        ("clGetDeviceIDs", Status::OUT_OF_RESOURCES),
        ("clGetPlatformInfo", Status::INVALID_PLATFORM),
    ] {
        assert_eq!(devices_behind_a_bad_platform(failing, status), Device::all().unwrap());
    }
}

#[test]
fn platforms_without_devices_say_what_to_install() {
    let fake = Fake::start();
    fake.script(|call| (call.name == "clGetDeviceIDs").then_some(sys::CL_DEVICE_NOT_FOUND));
    let advice = if cfg!(target_os = "linux") { "apt install pocl-opencl-icd" } else { "Install" };
    assert!(device(&fake).unwrap_err().to_string().contains(advice));
}

#[test]
fn an_unknown_status_is_shown_by_number() {
    let fake = Fake::start();
    let device = device(&fake).unwrap();
    fake.script(|call| (call.name == "clCreateContext").then_some(-4321));
    let error = Context::new(&device).unwrap_err();
    assert_eq!(error.to_string(), "clCreateContext failed with unknown status (-4321)");
    assert_eq!(error.status().map(Status::code), Some(-4321));
}

#[test]
fn an_old_device_is_unsupported_and_gets_no_newer_call() {
    for (text, version) in [("OpenCL 1.1 old\0", Version::V1_1), ("", Version::new(0, 0))] {
        let fake = Fake::start();
        let calls = Arc::new(Mutex::new(Vec::new()));
        let seen = calls.clone();
        fake.script(move |call| {
            seen.lock().unwrap().push((call.name, call.args[1] as u32));
            call.asks("clGetDeviceInfo", sys::CL_DEVICE_VERSION)
                .then(|| call.answer(text.as_bytes()))?
        });

        let device = device(&fake).unwrap();
        assert_eq!(device.version(), version);
        let error = Context::new(&device).unwrap_err();
        assert!(matches!(error, Error::Unsupported(_)));
        assert!(
            error.to_string().contains(&format!("needs OpenCL 1.2, but has {version}")),
            "{error}"
        );
        assert!(matches!(device.built_in_kernels(), Err(Error::Unsupported(_))));

        for (name, query) in calls.lock().unwrap().iter() {
            assert!(name.starts_with("clGet"), "{name}");
            assert!(
                *name != "clGetDeviceInfo" || *query <= sys::CL_DEVICE_OPENCL_C_VERSION,
                "{query:x}"
            );
        }
    }
}

#[test]
fn the_best_device_is_the_strongest_gpu() {
    // Each is a type, whether its memory is unified, and its compute units.
    let (cpu, gpu) = (sys::CL_DEVICE_TYPE_CPU, sys::CL_DEVICE_TYPE_GPU);
    let line_up = [(cpu, 1u32, 256u32), (gpu, 1, 96), (gpu, 0, 20), (gpu, 0, 80), (gpu, 0, 40)];
    let fake = Fake::start();
    let platform = device(&fake).unwrap().platform().clone();
    let devices = line_up.map(|(kind, unified, units)| {
        fake.script(move |call| match call.name {
            "clGetDeviceInfo" => match call.args[1] as u32 {
                sys::CL_DEVICE_TYPE => call.answer(&kind.to_ne_bytes()),
                sys::CL_DEVICE_HOST_UNIFIED_MEMORY => call.answer(&unified.to_ne_bytes()),
                sys::CL_DEVICE_MAX_COMPUTE_UNITS => call.answer(&units.to_ne_bytes()),
                _ => None,
            },
            _ => None,
        });
        platform.devices().unwrap().remove(0)
    });

    let units = |name| Device::selector().choose(&devices, name).unwrap().max_compute_units();
    assert_eq!(["", "GPU", "cpu", "1", "4"].map(units), [80, 80, 256, 96, 40]);
    let cpu_only = Device::selector().kind(DeviceKind::Cpu);
    assert_eq!(cpu_only.choose(&devices, "").unwrap().max_compute_units(), 256);
}

#[test]
fn a_whole_name_wins_over_a_part_of_a_stronger_devices_name() {
    let fake = Fake::start();
    let platform = device(&fake).unwrap().platform().clone();
    let devices = [("Card 100 Ti", 80u32), ("Card 100", 20)].map(|(name, units)| {
        fake.script(move |call| {
            if call.asks("clGetDeviceInfo", sys::CL_DEVICE_NAME) {
                return call.answer(name.as_bytes());
            }
            call.asks("clGetDeviceInfo", sys::CL_DEVICE_MAX_COMPUTE_UNITS)
                .then(|| call.answer(&units.to_ne_bytes()))?
        });
        platform.devices().unwrap().remove(0)
    });
    let chosen = |name| Device::selector().choose(&devices, name).unwrap().name().to_owned();
    assert_eq!(["card 100", "card 10"].map(chosen), ["Card 100", "Card 100 Ti"]);
}
