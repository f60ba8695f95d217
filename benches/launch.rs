//! Times a launch with four arguments beside bare C calls, `opencl3` and `ocl`.
//!
//! A turn is 1,000 launches of one work-item, each with its arguments set anew, and then a read
//! of the result.
//!
//! Name `wrappers` or `queues` on the command line to run only that section.

mod support;

use std::{cell::Cell, ptr::null, time::Duration};

use safecl::{Buffer, Context, Device, In, InOut, Kernel, Program, Queue, TypedKernel};
use support::{
    allocations::Counting,
    bare::{Ptr, enqueue, set_arg},
};

const SOURCE: &str = include_str!("support/add.cl");
const LAUNCHES: u32 = 1000;
/// What a launch adds, with `x`, `a` and `b` of 1, 2 and 3.
const STEP: u32 = 5;
const TARGET: Option<f64> = Some(1.05);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// A way to launch, with a queue and buffers of its own.
trait Wrapper {
    fn launch(&mut self);
    /// Waits for the launches, and reads `y`.
    fn read(&mut self) -> u32;
}

struct Safecl {
    queue: Queue,
    kernel: Kernel,
    y: Buffer<u32>,
    x: Buffer<u32>,
}

impl Safecl {
    fn new(device: &Device) -> Self {
        let queue = Queue::new(&Context::new(device).unwrap()).unwrap();
        let kernel = Program::build(queue.context(), SOURCE).unwrap().kernel("add").unwrap();
        let [y, x] = [0, 1].map(|value| Buffer::filled(&queue, 1, value).unwrap());
        Self { queue, kernel, y, x }
    }
}

impl Wrapper for Safecl {
    fn launch(&mut self) {
        // SAFETY: the one work-item stays within the buffers.
        unsafe { self.kernel.launch(&self.queue, 1, (&mut self.y, &self.x, 2u32, 3u32)).unwrap() }
    }

    fn read(&mut self) -> u32 {
        self.y.to_vec(&self.queue).unwrap()[0]
    }
}

struct Typed(Safecl, TypedKernel<(InOut<u32>, In<u32>, u32, u32)>);

impl Typed {
    fn new(objects: Safecl) -> Self {
        let kernel = objects.kernel.typed().unwrap();
        Self(objects, kernel)
    }
}

impl Wrapper for Typed {
    fn launch(&mut self) {
        let Safecl { queue, y, x, .. } = &mut self.0;
        // SAFETY: the one work-item stays within the buffers.
        unsafe { self.1.launch(queue, 1, (y, x, 2, 3)).unwrap() }
    }

    fn read(&mut self) -> u32 {
        self.0.read()
    }
}

struct BareC {
    objects: Safecl,
    handles: [Ptr; 4],
}

impl BareC {
    fn new(objects: Safecl) -> Self {
        let Safecl { queue, kernel, y, x } = &objects;
        let handles = [queue.as_raw(), kernel.as_raw(), y.as_raw(), x.as_raw()];
        Self { objects, handles }
    }
}

impl Wrapper for BareC {
    fn launch(&mut self) {
        let [queue, kernel, y, x] = self.handles;
        // SAFETY: the arguments are the kernel's, and the one work-item stays within the buffers.
        unsafe {
            set_arg(kernel, 0, &y);
            set_arg(kernel, 1, &x);
            set_arg(kernel, 2, &2u32);
            set_arg(kernel, 3, &3u32);
            enqueue!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &1, null()));
        }
    }

    fn read(&mut self) -> u32 {
        self.objects.read()
    }
}

struct Opencl3 {
    queue: opencl3::command_queue::CommandQueue,
    kernel: opencl3::kernel::Kernel,
    buffers: [opencl3::memory::Buffer<u32>; 2],
    _context: opencl3::context::Context,
}

impl Opencl3 {
    fn new(device: &Device) -> Self {
        use opencl3::{command_queue, context, kernel, memory, program};

        let context = context::Context::from_device(&device.as_raw().into()).unwrap();
        let program = program::Program::create_and_build_from_source(&context, SOURCE, "").unwrap();
        // SAFETY: each buffer copies the one value that it is given.
        let buffers = [0u32, 1].map(|mut value| unsafe {
            memory::Buffer::create(
                &context,
                memory::CL_MEM_COPY_HOST_PTR,
                1,
                (&raw mut value).cast(),
            )
            .unwrap()
        });
        #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
        let queue = command_queue::CommandQueue::create_default(&context, 0).unwrap();
        Self {
            queue,
            kernel: kernel::Kernel::create(&program, "add").unwrap(),
            buffers,
            _context: context,
        }
    }
}

impl Wrapper for Opencl3 {
    fn launch(&mut self) {
        let [y, x] = &self.buffers;
        let mut launch = opencl3::kernel::ExecuteKernel::new(&self.kernel);
        // SAFETY: the arguments are the kernel's, and the one work-item stays within the buffers.
        unsafe {
            launch.set_arg(y).set_arg(x).set_arg(&2u32).set_arg(&3u32);
            launch.set_global_work_size(1).enqueue_nd_range(&self.queue).unwrap();
        }
    }

    fn read(&mut self) -> u32 {
        let mut y = [0];
        // SAFETY: the call blocks.
        unsafe { self.queue.enqueue_read_buffer(&self.buffers[0], 1, 0, &mut y, &[]).unwrap() };
        y[0]
    }
}

struct Ocl {
    kernel: ocl::Kernel,
    buffers: [ocl::Buffer<u32>; 2],
}

impl Ocl {
    fn new(device: &Device) -> Self {
        // SAFETY: both are live handles.
        let (platform, device) = unsafe {
            (
                ocl::core::PlatformId::from_raw(device.platform().as_raw()),
                ocl::core::DeviceId::from_raw(device.as_raw()),
            )
        };
        let mut builder = ocl::ProQue::builder();
        let all = builder
            .platform(platform.into())
            .device(ocl::Device::from(device))
            .src(SOURCE)
            .dims(1)
            .build()
            .unwrap();
        let buffers = [0u32, 1].map(|value| all.buffer_builder().fill_val(value).build().unwrap());
        let kernel = all
            .kernel_builder("add")
            .arg(&buffers[0])
            .arg(&buffers[1])
            .arg(2u32)
            .arg(3u32)
            .build()
            .unwrap();
        Self { kernel, buffers }
    }
}

impl Wrapper for Ocl {
    fn launch(&mut self) {
        self.kernel.set_arg(0, &self.buffers[0]).unwrap();
        self.kernel.set_arg(1, &self.buffers[1]).unwrap();
        self.kernel.set_arg(2, 2u32).unwrap();
        self.kernel.set_arg(3, 3u32).unwrap();
        // SAFETY: the one work-item stays within the buffers.
        unsafe { self.kernel.enq().unwrap() }
    }

    fn read(&mut self) -> u32 {
        let mut y = [0];
        self.buffers[0].read(&mut y[..]).enq().unwrap();
        y[0]
    }
}

/// One checked turn, which notes how often its launches allocated.
fn turn(mut wrapper: impl Wrapper, allocations: &Cell<u64>) -> impl FnMut() {
    let mut expected = 0u32;
    move || {
        allocations.set(ALLOCATOR.during(|| (0..LAUNCHES).for_each(|_| wrapper.launch())));
        expected = expected.wrapping_add(LAUNCHES * STEP);
        assert_eq!(wrapper.read(), expected);
    }
}

/// Each row has a name, its seconds, and the target for their ratio to the first row's.
fn print_table<const N: usize>(
    rows: [(&str, Option<f64>); N],
    seconds: [f64; N],
    allocations: &[Cell<u64>; N],
) {
    let over = format!("/ {}", rows[0].0);
    println!(
        "\n{:14} {:>10} {over:>11} {:>7} {:>19}",
        "", "µs/launch", "target", "allocations/launch"
    );
    for (index, (name, target)) in rows.into_iter().enumerate() {
        let (micros, ratio) =
            (seconds[index] * 1e6 / f64::from(LAUNCHES), seconds[index] / seconds[0]);
        let allocations = allocations[index].get() as f64 / f64::from(LAUNCHES);
        let target = target.map(|target| target.to_string()).unwrap_or_default();
        println!("{name:14} {micros:10.3} {ratio:11.3} {target:>7} {allocations:19}");
    }
}

fn wrappers(device: &Device) {
    let allocations = [const { Cell::new(0) }; 5];
    let seconds = support::race(
        Duration::from_secs(5),
        [
            &mut turn(BareC::new(Safecl::new(device)), &allocations[0]),
            &mut turn(Safecl::new(device), &allocations[1]),
            &mut turn(Typed::new(Safecl::new(device)), &allocations[2]),
            &mut turn(Opencl3::new(device), &allocations[3]),
            &mut turn(Ocl::new(device), &allocations[4]),
        ],
    );
    let rows = [
        ("bare C", None),
        ("safecl", TARGET),
        ("safecl, typed", TARGET),
        ("opencl3", None),
        ("ocl", None),
    ];
    print_table(rows, seconds, &allocations);
}

/// A launch in a context with a second queue, on which one of its buffers was written.
fn queues(device: &Device) {
    let mut shared = Safecl::new(device);
    let second = Queue::new(shared.queue.context()).unwrap();
    shared.x.write(&second, &[1]).unwrap();
    let allocations = [const { Cell::new(0) }; 2];
    let seconds = support::race(
        Duration::from_millis(500),
        [&mut turn(Safecl::new(device), &allocations[0]), &mut turn(shared, &allocations[1])],
    );
    print_table([("one queue", None), ("two queues", TARGET)], seconds, &allocations);
}

fn main() {
    let device = Device::best().unwrap();
    println!("{device}");
    if support::wanted("wrappers") {
        wrappers(&device);
    }
    if support::wanted("queues") {
        queues(&device);
    }
}
