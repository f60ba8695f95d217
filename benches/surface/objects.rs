//! Discovery, contexts, queues, events, and work that the host does on their behalf.

use std::{
    ffi::c_void,
    hint::black_box,
    ptr::{null, null_mut},
    thread,
};

use opencl_sys as sys;
use safecl::{
    Buffer, Capabilities, Context, Device, Pipe, Platform, Queue, QueuePool, Result, UserEvent,
};

use crate::{
    case::{Case, Measured, Operation},
    support::{
        bare::{Ptr, call, create, enqueue, ok, wait},
        plain::Plain,
    },
};

pub const OPERATIONS: &[Operation] = &[
    Operation::fixed("platform-all", platforms),
    Operation::fixed("device-all", |case| devices(case, Device::all)),
    Operation::fixed("device-best", |case| devices(case, || Ok(vec![Device::best()?]))),
    Operation::fixed("device-query", query),
    Operation::fixed("device-split", split).needs(Capabilities::SUB_DEVICES),
    Operation::fixed("context-new", context),
    Operation::fixed("queue-new", queue),
    Operation::fixed("queue-flush", flush),
    Operation::fixed("queue-finish", finish),
    Operation::fixed("queue-barrier", barrier),
    Operation::fixed("queue-wait-for", wait_for),
    Operation::linear("queue-migrate", migrate),
    Operation::fixed("event-wait", marker::<false>),
    Operation::fixed("event-await", marker::<true>),
    Operation::fixed("event-is-complete", is_complete),
    Operation::fixed("event-user", user_event),
    Operation::fixed("pipe-new", pipe).needs(Capabilities::PIPES),
    Operation::linear("native-kernel", native).needs(Capabilities::EXEC_NATIVE_KERNEL),
    Operation::linear("queue-pool-map", pool).divisor(10_000),
];

/// What a `clGet...Info` or `clGet...IDs` function gives, after asking how much that is.
fn listed<T: Copy, N: Copy + Default + TryInto<usize>>(
    blank: T,
    get: impl Fn(N, *mut T, *mut N) -> i32,
) -> Vec<T> {
    let mut count = N::default();
    let status = get(N::default(), null_mut(), &mut count);
    if status == sys::CL_DEVICE_NOT_FOUND {
        return Vec::new();
    }
    ok(status);
    let mut all = vec![blank; count.try_into().unwrap_or(0)];
    ok(get(count, all.as_mut_ptr(), null_mut()));
    black_box(all)
}

/// Lists the platforms, with the name and version of each.
fn bare_platforms() -> Vec<Ptr> {
    // SAFETY: `listed` gives room for as much as it says.
    unsafe {
        let platforms =
            listed(null_mut(), |room, ids, count| call!(clGetPlatformIDs(room, ids, count)));
        for &id in &platforms {
            for name in [sys::CL_PLATFORM_NAME, sys::CL_PLATFORM_VERSION] {
                listed(0u8, |room, text, len| {
                    call!(clGetPlatformInfo(id, name, room, text.cast(), len))
                });
            }
        }
        platforms
    }
}

fn device_info(device: Ptr, name: u32) {
    // SAFETY: `listed` gives room for as much as it says.
    listed(0u8, |room, value, len| unsafe {
        call!(clGetDeviceInfo(device, name, room, value.cast(), len))
    });
}

fn platforms(case: &Case) -> Result<Measured> {
    let is_right = |all: Vec<_>| Ok(all.contains(case.queue.device().platform()));
    case.making(Platform::all, is_right, || drop(bare_platforms()))
}

/// C asks what it takes to choose a device and to check work against it.
fn describe(device: Ptr) {
    const NAMES: [u32; 14] = [
        sys::CL_DEVICE_NAME,
        sys::CL_DEVICE_TYPE,
        sys::CL_DEVICE_VERSION,
        sys::CL_DEVICE_EXTENSIONS,
        sys::CL_DEVICE_AVAILABLE,
        sys::CL_DEVICE_MAX_COMPUTE_UNITS,
        sys::CL_DEVICE_GLOBAL_MEM_SIZE,
        sys::CL_DEVICE_LOCAL_MEM_SIZE,
        sys::CL_DEVICE_MAX_MEM_ALLOC_SIZE,
        sys::CL_DEVICE_MAX_WORK_GROUP_SIZE,
        sys::CL_DEVICE_MAX_WORK_ITEM_SIZES,
        sys::CL_DEVICE_EXECUTION_CAPABILITIES,
        sys::CL_DEVICE_IMAGE_SUPPORT,
        sys::CL_DEVICE_DOUBLE_FP_CONFIG,
    ];
    NAMES.iter().for_each(|&name| device_info(device, name));
}

fn devices(case: &Case, find: fn() -> Result<Vec<Device>>) -> Result<Measured> {
    case.making(
        find,
        |found| Ok(found.contains(case.queue.device())),
        || {
            for platform in bare_platforms() {
                // SAFETY: `listed` gives room for as much as it says.
                let devices = listed(null_mut(), |room, ids, count| unsafe {
                    call!(clGetDeviceIDs(platform, sys::CL_DEVICE_TYPE_ALL, room, ids, count))
                });
                devices.into_iter().for_each(describe);
            }
        },
    )
}

fn query(case: &Case) -> Result<Measured> {
    let device = case.queue.device();
    let bare = || device_info(device.as_raw(), sys::CL_DRIVER_VERSION);
    case.making(|| device.driver_version(), |text| Ok(!text.is_empty()), bare)
}

fn split(case: &Case) -> Result<Measured> {
    let (device, properties) = (case.queue.device(), [sys::CL_DEVICE_PARTITION_EQUALLY, 1, 0]);
    case.making(
        || device.split_equally(1),
        |parts| Ok(parts.len() == device.max_compute_units() as usize),
        // SAFETY: `listed` gives room for as much as it says, and the new references are ours.
        || unsafe {
            let parts = listed(null_mut(), |room, ids, count| {
                call!(clCreateSubDevices(device.as_raw(), properties.as_ptr(), room, ids, count))
            });
            for part in parts {
                describe(part);
                ok(call!(clReleaseDevice(part)));
            }
        },
    )
}

fn context(case: &Case) -> Result<Measured> {
    let device = case.queue.device();
    // SAFETY: the device is alive, and the new reference is ours.
    let bare = || unsafe {
        let context = create!(clCreateContext(null(), 1, &device.as_raw(), None, null_mut()));
        ok(call!(clReleaseContext(context)));
    };
    case.making(|| Context::new(device), |context| Ok(context.device() == device), bare)
}

fn queue(case: &Case) -> Result<Measured> {
    let context = case.queue.context();
    // SAFETY: both objects are alive, and the new reference is ours.
    let bare = || unsafe {
        let queue = create!(clCreateCommandQueue(context.as_raw(), context.device().as_raw(), 0));
        ok(call!(clFinish(queue)));
        ok(call!(clReleaseCommandQueue(queue)));
    };
    case.making(|| Queue::new(context), |queue| Ok(queue.context() == context), bare)
}

/// For commands that have no result but their status.
fn command(case: &Case, ours: impl FnMut() -> Result<()>, bare: impl Fn(Ptr)) -> Result<Measured> {
    let is_right = |()| case.queue.finish().map(|()| !case.queue.context().is_poisoned());
    case.making(ours, is_right, || bare(case.queue.as_raw()))
}

fn flush(case: &Case) -> Result<Measured> {
    // SAFETY: the queue is alive.
    command(case, || case.queue.flush(), |queue| ok(unsafe { call!(clFlush(queue)) }))
}

fn finish(case: &Case) -> Result<Measured> {
    // SAFETY: the queue is alive.
    command(case, || case.queue.finish(), |queue| ok(unsafe { call!(clFinish(queue)) }))
}

fn barrier(case: &Case) -> Result<Measured> {
    // SAFETY: the queue is alive.
    let bare = |queue| unsafe { enqueue!(clEnqueueBarrierWithWaitList(queue)) };
    command(case, || case.queue.barrier(), bare)
}

fn wait_for(case: &Case) -> Result<Measured> {
    let other = Queue::new(case.queue.context())?;
    // SAFETY: the queues are alive, and the event's reference is ours.
    let bare = |queue| unsafe {
        let event = enqueue!(clEnqueueMarkerWithWaitList(other.as_raw()) after &[]);
        ok(call!(clFlush(other.as_raw())));
        ok(call!(clEnqueueBarrierWithWaitList(queue, 1, &event, null_mut())));
        ok(call!(clReleaseEvent(event)));
    };
    command(case, || case.queue.wait_for(&other.marker()?), bare)
}

fn migrate(case: &Case) -> Result<Measured> {
    let (host, buffer) = case.input(1, |bits| bits as u32)?;
    case.making(
        || case.queue.migrate((&buffer,)),
        |()| Ok(buffer.to_vec(&case.queue)? == host),
        // SAFETY: both objects are alive.
        || unsafe {
            enqueue!(clEnqueueMigrateMemObjects(case.queue.as_raw(), 1, &buffer.as_raw(), 0))
        },
    )
}

fn marker<const AWAIT: bool>(case: &Case) -> Result<Measured> {
    let ours = || {
        let event = case.queue.marker()?;
        if AWAIT { pollster::block_on(event) } else { event.wait() }
    };
    // SAFETY: the queue is alive, and the event's reference is ours.
    command(case, ours, |queue| unsafe {
        wait(enqueue!(clEnqueueMarkerWithWaitList(queue) after &[]))
    })
}

fn is_complete(case: &Case) -> Result<Measured> {
    let (event, mut state) = (case.queue.marker()?, 0i32);
    case.queue.finish()?;
    // SAFETY: the event is alive, and its state is four bytes.
    case.making(
        || event.is_complete(),
        Ok,
        || unsafe {
            let (name, state) = (sys::CL_EVENT_COMMAND_EXECUTION_STATUS, (&raw mut state).cast());
            ok(call!(clGetEventInfo(event.as_raw(), name, 4, state, null_mut())));
        },
    )
}

fn user_event(case: &Case) -> Result<Measured> {
    let context = case.queue.context();
    // SAFETY: the event is completed at once, and its reference is ours.
    unsafe {
        command(
            case,
            || UserEvent::new(context)?.complete(),
            |_| {
                let event = create!(clCreateUserEvent(context.as_raw()));
                ok(call!(clSetUserEventStatus(event, sys::CL_COMPLETE)));
                ok(call!(clReleaseEvent(event)));
            },
        )
    }
}

fn pipe(case: &Case) -> Result<Measured> {
    let context = case.queue.context();
    // SAFETY: the context is alive, and the new reference is ours.
    let bare = || unsafe {
        ok(call!(clReleaseMemObject(create!(clCreatePipe(context.as_raw(), 0, 4, 1000, null())))));
    };
    case.making(|| Pipe::<u32>::new(context, 1000), |pipe| Ok(pipe.capacity() == 1000), bare)
}

fn native(case: &Case) -> Result<Measured> {
    #[inline(never)]
    fn increment(all: &mut [u32]) {
        all.iter_mut().for_each(|x| *x = x.wrapping_add(1));
    }
    #[repr(C)]
    struct Slice(Ptr, usize);
    unsafe extern "C" fn run(arguments: *mut c_void) {
        // SAFETY: this is a copy of the `Slice` below, in which the driver has put the address.
        unsafe {
            let Slice(start, len) = arguments.cast::<Slice>().read_unaligned();
            increment(std::slice::from_raw_parts_mut(start.cast(), len));
        }
    }
    case.beside_c(
        Buffer::<u32>::zeroed(&case.queue, case.len)?,
        |buffer| case.queue.run_native((buffer,), |(all,)| increment(all))?.wait(),
        |buffer| Ok(buffer.to_vec(&case.queue)? == vec![1; case.len]),
        // SAFETY: the block starts with the one buffer, which has that many elements.
        |buffer| unsafe {
            let (queue, memory) = (case.queue.as_raw(), buffer.as_raw());
            let mut slice = Slice(memory, case.len);
            let (block, size): (Ptr, _) = ((&raw mut slice).cast(), size_of::<Slice>());
            let place = &mut block.cast_const();
            wait(enqueue!(clEnqueueNativeKernel(queue, Some(run), block, size, 1, &memory, place) after &[]));
        },
    )
}

/// `len` jobs on two queues, each of which fills a small buffer and reads it. C has a thread for
/// each queue, and gives each half of the jobs.
fn pool(case: &Case) -> Result<Measured> {
    const BYTES: usize = 4000;
    let pool = QueuePool::from_queues([case.queue.clone(), Queue::new(case.queue.context())?])?;
    let work = |queue: &Queue, buffer: &mut Buffer<u8>, job: usize| {
        buffer.fill(queue, job as u8)?;
        Ok(buffer.to_vec(queue)?[BYTES - 1])
    };
    let bare_work = |queue: &Queue, first: usize| {
        let (buffer, mut host) = (Plain::new(queue, BYTES), [0; BYTES]);
        for job in (first..case.len).step_by(2) {
            buffer.fill(&[job as u8; 4]);
            buffer.read(&mut host);
        }
    };
    case.making(
        || Ok(pool.map(0..case.len, |queue| Buffer::zeroed(queue, BYTES), work).into_results()),
        |results| {
            Ok(results.is_ok_and(|all| all.into_iter().eq((0..case.len).map(|job| job as u8))))
        },
        || {
            thread::scope(|scope| {
                for (first, queue) in pool.queues().into_iter().enumerate() {
                    scope.spawn(move || bare_work(&queue, first));
                }
            })
        },
    )
}
