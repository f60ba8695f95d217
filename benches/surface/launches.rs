//! One kernel, launched in each way and on each kind of queue. C sets every argument each time.

use std::ptr::{null, null_mut};

use opencl_sys as sys;
use safecl::{
    Args, Buffer, Capabilities, Context, In, InOut, Kernel, Local, NdRange, Program, Queue, Result,
};

use crate::{
    case::{Case, Measured, Operation},
    support::bare::{Ptr, call, enqueue, ok, set_arg, wait},
};

pub const OPERATIONS: &[Operation] = &[
    Operation::linear("launch", untyped),
    Operation::linear("launch-typed", typed),
    Operation::linear("launch-list", list),
    Operation::linear("launch-view", views::<1024>),
    Operation::linear("launch-odd-view", views::<1027>),
    Operation::linear("launch-local", local),
    Operation::linear("launch-event", with_event),
    Operation::linear("launch-two-queues", two_queues),
    Operation::linear("launch-beside-idle-queue", beside_idle_queue),
    Operation::linear("launch-out-of-order", out_of_order).needs(Capabilities::OUT_OF_ORDER_QUEUES),
    Operation::linear("launch-sub-device", on_sub_device).needs(Capabilities::SUB_DEVICES),
    Operation::linear("launch-profiled", profiled),
    Operation::linear("launch-foreign", foreign),
];

pub const SOURCE: &str = "
kernel void add(global uint* y, global const uint* x, uint a) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}
kernel void add_staged(global uint* y, global const uint* x, uint a, local uint* staged) {
    staged[get_local_id(0)] = x[get_global_id(0)];
    y[get_global_id(0)] += a * staged[get_local_id(0)];
}";
pub const FACTOR: u32 = 3;

/// A kernel and its input. All launches in this file are sound because each work-item touches only
/// its own elements, and `x` and `y` have one for each.
struct Job<'a> {
    case: &'a Case,
    kernel: Kernel,
    x: Buffer<u32>,
    /// The first element that is used.
    start: usize,
    len: usize,
}

impl<'a> Job<'a> {
    /// The job, and its `y`. The length is rounded to whole groups, as a careful user would.
    fn new(case: &'a Case, name: &str, start: usize) -> Result<(Self, Buffer<u32>)> {
        let (queue, len) = (&case.queue, case.len.next_multiple_of(64));
        let kernel = Program::build(queue.context(), SOURCE)?.kernel(name)?;
        let x = Buffer::filled(queue, start + len, 5)?;
        Ok((Self { case, kernel, x, start, len }, Buffer::zeroed(queue, start + len)?))
    }

    fn ran(&self, y: &Buffer<u32>, times: u32) -> Result<bool> {
        let found = y.slice(self.start..)?.to_vec(&self.case.queue)?;
        Ok(found.iter().all(|&sum| sum == 5 * FACTOR * times))
    }

    fn launch(&self, queue: &Queue, y: &mut Buffer<u32>) -> Result<()> {
        // SAFETY: see `Job`.
        unsafe { self.kernel.launch(queue, self.len, (y, &self.x, FACTOR)) }
    }

    fn set_bare_args(&self, y: Ptr) -> Ptr {
        let kernel = self.kernel.as_raw();
        // SAFETY: these are the kernels' first parameters.
        unsafe {
            set_arg(kernel, 0, &y);
            set_arg(kernel, 1, &self.x.as_raw());
            set_arg(kernel, 2, &FACTOR);
        }
        kernel
    }

    fn launch_bare(&self, y: Ptr) {
        let (queue, kernel) = (self.case.queue.as_raw(), self.set_bare_args(y));
        // SAFETY: see `Job`.
        unsafe {
            enqueue!(clEnqueueNDRangeKernel(queue, kernel, 1, &self.start, &self.len, null()))
        }
    }

    /// Launches after the event `last`, if there is one, and replaces it.
    fn launch_bare_after(&self, queue: &Queue, y: Ptr, last: &mut LastEvent) {
        let (queue, kernel) = (queue.as_raw(), self.set_bare_args(y));
        // SAFETY: see `Job`.
        let event = unsafe {
            enqueue!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &self.len, null()) after last.0.as_slice())
        };
        *last = LastEvent(Some(event));
    }

    /// Races `ours` against one plain launch.
    fn race(
        &self,
        y: Buffer<u32>,
        ours: impl FnMut(&mut Buffer<u32>) -> Result<()>,
    ) -> Result<Measured> {
        self.case.beside_c(y, ours, |y| self.ran(y, 1), |y| self.launch_bare(y.as_raw()))
    }
}

struct LastEvent(Option<Ptr>);

impl Drop for LastEvent {
    fn drop(&mut self) {
        // SAFETY: this is the reference that the launch gave.
        self.0.into_iter().for_each(|event| ok(unsafe { call!(clReleaseEvent(event)) }));
    }
}

fn untyped(case: &Case) -> Result<Measured> {
    let (job, y) = Job::new(case, "add", 0)?;
    job.race(y, |y| job.launch(&case.queue, y))
}

fn typed(case: &Case) -> Result<Measured> {
    let (job, y) = Job::new(case, "add", 0)?;
    let kernel = job.kernel.typed::<(InOut<u32>, In<u32>, u32)>()?;
    // SAFETY: see `Job`.
    job.race(y, |y| unsafe { kernel.launch(&case.queue, job.len, (y, &job.x, FACTOR)) })
}

fn list(case: &Case) -> Result<Measured> {
    let (job, y) = Job::new(case, "add", 0)?;
    job.race(y, |y| {
        let mut args = Args::new();
        args.push(y).push(&job.x).push(FACTOR);
        // SAFETY: see `Job`.
        unsafe { job.kernel.launch(&case.queue, job.len, args) }
    })
}

/// C reaches the same elements with a global offset, which costs it nothing.
fn views<const START: usize>(case: &Case) -> Result<Measured> {
    let (job, y) = Job::new(case, "add", START)?;
    job.race(y, |y| {
        let args = (&mut y.slice_mut(START..)?, &job.x.slice(START..)?, FACTOR);
        // SAFETY: see `Job`.
        unsafe { job.kernel.launch(&case.queue, job.len, args) }
    })
}

fn local(case: &Case) -> Result<Measured> {
    const GROUP: usize = 64;
    let (job, y) = Job::new(case, "add_staged", 0)?;
    let (range, staged) = (NdRange::new(job.len).local(GROUP), || Local::<u32>::new(GROUP));
    case.beside_c(
        y,
        // SAFETY: see `Job`.
        |y| unsafe { job.kernel.launch(&case.queue, range, (y, &job.x, FACTOR, staged())) },
        |y| job.ran(y, 1),
        // SAFETY: see `Job`.
        |y| unsafe {
            let (queue, kernel) = (case.queue.as_raw(), job.set_bare_args(y.as_raw()));
            ok(call!(clSetKernelArg(kernel, 3, 4 * GROUP, null())));
            enqueue!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &job.len, &GROUP));
        },
    )
}

fn with_event(case: &Case) -> Result<Measured> {
    let (job, y) = Job::new(case, "add", 0)?;
    case.beside_c(
        y,
        // SAFETY: see `Job`.
        |y| unsafe { job.kernel.launch_with_event(&case.queue, job.len, (y, &job.x, FACTOR))?.wait() },
        |y| job.ran(y, 1),
        // SAFETY: see `Job`.
        |y| unsafe {
            let (queue, kernel) = (case.queue.as_raw(), job.set_bare_args(y.as_raw()));
            wait(enqueue!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &job.len, null()) after &[]));
        },
    )
}

/// Two launches that depend on each other, one on each queue.
fn two_queues(case: &Case) -> Result<Measured> {
    let (job, y) = Job::new(case, "add", 0)?;
    let (other, mut last) = (Queue::new(case.queue.context())?, LastEvent(None));
    case.beside_c(
        y,
        |y| job.launch(&other, y).and_then(|()| job.launch(&case.queue, y)),
        |y| job.ran(y, 2),
        |y| {
            for queue in [&other, &case.queue] {
                job.launch_bare_after(queue, y.as_raw(), &mut last);
                // SAFETY: the queue is alive.
                ok(unsafe { call!(clFlush(queue.as_raw())) });
            }
        },
    )
}

/// C knows that the other queue will not need these buffers, and makes no events.
fn beside_idle_queue(case: &Case) -> Result<Measured> {
    let _idle = Queue::new(case.queue.context())?;
    untyped(case)
}

fn out_of_order(case: &Case) -> Result<Measured> {
    let case = case.on(Queue::builder(case.queue.context()).out_of_order(true).build()?);
    let ((job, y), mut last) = (Job::new(&case, "add", 0)?, LastEvent(None));
    case.beside_c(
        y,
        |y| job.launch(&case.queue, y),
        |y| job.ran(y, 1),
        |y| job.launch_bare_after(&case.queue, y.as_raw(), &mut last),
    )
}

fn on_sub_device(case: &Case) -> Result<Measured> {
    let parts = case.queue.device().split_equally(1)?;
    untyped(&case.on(Queue::new(&Context::new(&parts[0])?)?))
}

/// A launch, and the reading of its four times.
fn profiled(case: &Case) -> Result<Measured> {
    let case = case.on(Queue::builder(case.queue.context()).profiling(true).build()?);
    let (job, y) = Job::new(&case, "add", 0)?;
    case.queue.take_profile()?;
    case.beside_c(
        y,
        |y| {
            job.launch(&case.queue, y)?;
            assert!(case.queue.take_profile()?.commands().next().is_some());
            Ok(())
        },
        |y| job.ran(y, 1),
        // SAFETY: the event is alive, and each time is eight bytes.
        |y| unsafe {
            let (mut last, mut time) = (LastEvent(None), 0u64);
            job.launch_bare_after(&case.queue, y.as_raw(), &mut last);
            ok(call!(clFinish(case.queue.as_raw())));
            for name in sys::CL_PROFILING_COMMAND_QUEUED..=sys::CL_PROFILING_COMMAND_END {
                let time = (&raw mut time).cast();
                ok(call!(clGetEventProfilingInfo(last.0.unwrap(), name, 8, time, null_mut())));
            }
        },
    )
}

fn foreign(case: &Case) -> Result<Measured> {
    let (job, y) = Job::new(case, "add", 0)?;
    job.race(y, |y| {
        let raw = y.as_raw();
        case.queue.run_foreign((y, &job.x), |_| job.launch_bare(raw))
    })
}
