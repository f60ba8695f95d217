//! What is known of drivers that cannot run here, from their sources and from reports. A real driver
//! poses as each, so these show what the crate does with such answers, and not that they are given.

use super::{
    Fake, device, queue,
    support::{SOURCE, skip},
};
use crate::{
    Buffer, Context, Device, Error, Kernel, NdRange, Program, Queue, Result,
    error::LaunchProblem,
    ffi::{fake::Call, sys},
};

/// Has the fake answer queries of the platform and the device with `answers`, and pass other calls
/// to `script`. No two such queries have one number.
fn pose(
    fake: &Fake,
    answers: Vec<(u32, Vec<u8>)>,
    script: impl Fn(&Call<'_>) -> Option<i32> + Send + Sync + 'static,
) -> Device {
    fake.script(move |call| {
        let asks =
            |name| call.asks("clGetPlatformInfo", name) || call.asks("clGetDeviceInfo", name);
        let answer = answers.iter().find(|(name, _)| asks(*name));
        answer.map_or_else(|| script(call), |(_, bytes)| call.answer(bytes))
    });
    device(fake).unwrap()
}

/// The fake, if the real driver's name starts with `platform`. Each driver needs its own workarounds,
/// which it loses along with its name.
fn fake_of(platform: &str) -> Option<Fake> {
    let fake = Fake::start();
    let is_right = device(&fake).unwrap().platform().name().starts_with(platform);
    if !is_right {
        skip(format_args!("it needs the platform `{platform}`"));
    }
    is_right.then_some(fake)
}

const POCL: &str = "Portable Computing Language";

#[test]
fn apple_silicon_counts_ticks_and_other_macs_nanoseconds() {
    let Some(fake) = fake_of(POCL) else { return };
    for (name, nanoseconds) in [("Apple M2 Max", 1_000_000), ("AMD Radeon Pro 560", 24_000)] {
        let names =
            vec![(sys::CL_PLATFORM_NAME, b"Apple".into()), (sys::CL_DEVICE_NAME, name.into())];
        let device = pose(&fake, names, |call| {
            let is_end = call.asks("clGetEventProfilingInfo", sys::CL_PROFILING_COMMAND_END);
            let count = (1u64 << 58) / 3 * 3 + if is_end { 24_000 } else { 0 };
            (call.name == "clGetEventProfilingInfo").then(|| call.answer(&count.to_ne_bytes()))?
        });
        let context = Context::new(&device).unwrap();
        let queue = Queue::builder(&context).profiling(true).build().unwrap();
        let buffer = Buffer::<u32>::zeroed(&queue, 4).unwrap();
        let read = buffer.start_read(&queue, vec![0; 4]).unwrap();
        assert_eq!(read.event().timing().unwrap().duration().as_nanos(), nanoseconds);
        let profile = queue.take_profile().unwrap();
        assert_eq!(profile.commands().last().unwrap().timing.duration().as_nanos(), nanoseconds);
    }
}

#[test]
fn only_an_old_rusticl_gets_a_larger_group_than_a_kernel_reports() {
    let Some(fake) = fake_of("rusticl") else { return };
    for (release, is_refused) in [("22.3.6", false), ("25.1.0", true)] {
        let device = pose(&fake, vec![(sys::CL_DRIVER_VERSION, release.into())], |call| {
            call.asks("clGetKernelWorkGroupInfo", sys::CL_KERNEL_WORK_GROUP_SIZE)
                .then(|| call.answer(&32usize.to_ne_bytes()))?
        });
        let queue = Queue::new(&Context::new(&device).unwrap()).unwrap();
        let add = Program::build(queue.context(), SOURCE).unwrap().kernel("add").unwrap();
        let mut x = Buffer::<u32>::zeroed(&queue, 64).unwrap();
        // SAFETY: each work-item touches its own element.
        match unsafe { add.launch(&queue, NdRange::new(64).local(64), (&mut x, 1u32)) } {
            Err(Error::Launch(refusal)) if is_refused => {
                assert!(matches!(refusal.problem, LaunchProblem::GroupSize { limit: 32, .. }));
            }
            launched => assert!(launched.is_ok() && !is_refused, "{release}: {launched:?}"),
        }
    }
}

/// Describes every parameter as a pointer to global memory with this type and access.
fn describe_as(fake: &Fake, type_name: &'static str, access: u32) {
    fake.script(move |call| {
        if call.name != "clGetKernelArgInfo" {
            return None;
        }
        match call.args[2] as u32 {
            sys::CL_KERNEL_ARG_NAME => call.answer(b"arg0"),
            sys::CL_KERNEL_ARG_TYPE_NAME => call.answer(type_name.as_bytes()),
            sys::CL_KERNEL_ARG_ACCESS_QUALIFIER => call.answer(&access.to_ne_bytes()),
            sys::CL_KERNEL_ARG_TYPE_QUALIFIER => call.answer(&0u64.to_ne_bytes()),
            _ => call.answer(&sys::CL_KERNEL_ARG_ADDRESS_GLOBAL.to_ne_bytes()),
        }
    });
}

/// What a kernel that writes four bytes to its only argument leaves there.
fn written<T: crate::Element>(queue: &Queue, kernel: &Kernel) -> Result<T> {
    let mut x = Buffer::<T>::zeroed(queue, 1)?;
    // SAFETY: the tests pass types of at least four bytes.
    unsafe { kernel.launch(queue, 1, (&mut x,))? };
    Ok(x.to_vec(queue)?[0])
}

#[test]
fn an_opaque_pointer_of_an_intel_gpu_takes_a_buffer_and_no_number() {
    let fake = Fake::start();
    let queue = queue(&fake);
    let built = Program::build(queue.context(), "kernel void k(global uint* x) { *x = 5; }");
    let binaries = built.unwrap().device_binaries().unwrap();
    describe_as(&fake, "__opaque_ptr;8", sys::CL_KERNEL_ARG_ACCESS_READ_WRITE);
    // SAFETY: the binaries are this driver's.
    let loaded = unsafe { Program::from_device_binaries(queue.context(), &binaries) };
    let kernel = loaded.unwrap().kernel("k").unwrap();
    assert_eq!(written::<u32>(&queue, &kernel).unwrap(), 5);
    assert!(kernel.typed::<(u64,)>().is_err());
}

#[path = "../../tests/it/program/spirv.rs"]
mod spirv;

#[test]
fn an_integer_of_spirv_has_a_size_but_no_sign() {
    let Some(fake) = fake_of("Intel") else { return };
    let queue = queue(&fake);
    describe_as(&fake, "int*", sys::CL_KERNEL_ARG_ACCESS_NONE);
    // SAFETY: the module is valid.
    let program = unsafe { Program::from_il(queue.context(), &spirv::spirv()) };
    let kernel = program.unwrap().kernel("k").unwrap();
    assert_eq!(written::<u32>(&queue, &kernel).unwrap(), 5);
    assert_eq!(written::<i32>(&queue, &kernel).unwrap(), 5);
    assert!(written::<f32>(&queue, &kernel).is_err() && written::<u64>(&queue, &kernel).is_err());
}

#[cfg(feature = "algorithms")]
mod strategies {
    use super::*;
    use crate::{
        Strategy,
        device::{Plan, Warps},
    };

    const WAVEFRONT_WIDTH: u32 = 0x4043;

    /// A GPU of this version, with these extensions, which answers the query `name` with `bytes`.
    fn gpu(fake: &Fake, version: &str, extensions: &str, (name, bytes): (u32, &[u8])) -> Device {
        let answers = vec![
            (sys::CL_DEVICE_TYPE, sys::CL_DEVICE_TYPE_GPU.to_ne_bytes().into()),
            (sys::CL_DEVICE_VERSION, format!("OpenCL {version}").into()),
            (sys::CL_DEVICE_EXTENSIONS, extensions.into()),
            (name, bytes.into()),
        ];
        pose(fake, answers, |_| None)
    }

    #[test]
    fn a_gpu_with_shuffles_is_tuned_for_a_size_that_it_offers() {
        const SUB_GROUP_SIZES: u32 = 0x4108;
        const INTEL: &str = "cl_intel_subgroups cl_intel_required_subgroup_size";
        const MESA: &str = "cl_khr_subgroup_shuffle cl_intel_required_subgroup_size";
        let Some(fake) = fake_of("Intel") else { return };
        for (extensions, sizes, warps) in [
            (INTEL, &[8usize, 16, 32][..], Warps::SubGroup(16)),
            (MESA, &[32, 64], Warps::SubGroup(32)),
            (MESA, &[8], Warps::Emulated),
            ("cl_khr_subgroup_shuffle", &[16], Warps::Emulated),
        ] {
            let device =
                gpu(&fake, "3.0", extensions, (SUB_GROUP_SIZES, bytemuck::cast_slice(sizes)));
            let best = Strategy::supported(&device)[0];
            assert_eq!(best == Strategy::Gpu, warps != Warps::Emulated, "{extensions} {sizes:?}");
            assert_eq!(Plan::new(&device, best, usize::MAX).warps, warps);
        }
    }

    /// Intel's compiler obeys the templates, so its sub-groups are as wide as the crate's warps.
    fn amd_queue(fake: &Fake, width: u32) -> Queue {
        let extensions = "cl_khr_subgroups cl_amd_device_attribute_query";
        let device = gpu(fake, "2.0", extensions, (WAVEFRONT_WIDTH, &width.to_ne_bytes()));
        Queue::new(&Context::new(&device).unwrap()).unwrap()
    }

    /// Intel's compiler takes minutes over so many barriers in wider sub-groups.
    #[test]
    fn an_amd_gpu_exchanges_words_through_local_memory() {
        let Some(fake) = fake_of("Intel") else { return };
        let queue = amd_queue(&fake, 16);
        let plan = Plan::of(&queue);
        assert!(plan.warps == Warps::SubGroup(16) && !plan.has_shuffles && !plan.look_back);

        let mut random = fastrand::Rng::with_seed(1);
        let mut host = Vec::from_iter((0..30_011).map(|_| random.u32(..)));
        let mut x = Buffer::from_slice(&queue, &host).unwrap();
        let sum = x.iter().map(|x| x.cast::<u64>()).sum(&queue).unwrap();
        assert_eq!(sum, host.iter().copied().map(u64::from).sum::<u64>());
        // This scans too.
        x.sort(&queue).unwrap();
        host.sort_unstable();
        assert!(x.to_vec(&queue).unwrap() == host);
    }

    #[test]
    fn a_wavefront_of_64_holds_two_warps_and_another_size_gets_the_portable_strategy() {
        let Some(fake) = fake_of("Intel") else { return };
        for (reported, strategy) in [(64usize, Strategy::Gpu), (16, Strategy::Portable)] {
            let queue = amd_queue(&fake, 64);
            assert_eq!(Plan::of(&queue).warps, Warps::SubGroup(32));
            fake.script(move |call| match call.name {
                "clGetKernelSubGroupInfo" => call.answer(&reported.to_ne_bytes()),
                _ => call
                    .asks("clGetDeviceInfo", WAVEFRONT_WIDTH)
                    .then(|| call.answer(&64u32.to_ne_bytes()))?,
            });
            let x = crate::range(0..1000u32).collect(&queue).unwrap();
            assert!(x.to_vec(&queue).unwrap().into_iter().eq(0..1000));
            assert_eq!(queue.strategy(), strategy);
        }
    }
}
