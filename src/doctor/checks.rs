//! The checks. They use the crate as an application would.

#![allow(unsafe_code)]

use std::{error, fmt::Debug};

use super::Outcome;
use crate::{
    Addressing, Buffer, Capabilities, Context, Coordinates, Device, Error, Filter, Image2d, Local,
    NdRange, Program, ProgramBuilder, Queue, Sampler, Strategy,
    compute::{Atomics, Grid, Group, Item, Out},
    pixel::Rgba,
};

type Checked<T = Outcome> = Result<T, Box<dyn error::Error>>;

pub(super) struct Check {
    pub(super) name: &'static str,
    body: fn(&Queue) -> Checked,
}

/// The later ones rely on what the earlier ones check.
pub(super) static CHECKS: [Check; 7] = [
    Check { name: "transfers", body: transfers },
    Check { name: "two queues", body: two_queues },
    Check { name: "OpenCL C", body: opencl_c },
    Check { name: "images", body: images },
    Check { name: "safe kernels", body: safe_kernels },
    Check { name: "algorithms", body: algorithms },
    Check { name: "portable algorithms", body: portable_algorithms },
];

impl Check {
    pub(super) fn run(&self, device: &Device) -> Outcome {
        let run = || (self.body)(&Queue::new(&Context::new(device)?)?);
        run().unwrap_or_else(|error| Outcome::Failed(error.to_string()))
    }
}

/// Fails with the first difference.
fn compare<T: PartialEq + Debug>(what: &str, device: &[T], host: &[T]) -> Checked<()> {
    let Some(at) = (0..device.len().max(host.len())).find(|&at| device.get(at) != host.get(at))
    else {
        return Ok(());
    };
    let [found, expected] = [device, host]
        .map(|items| items.get(at).map_or("nothing".into(), |item| format!("{item:?}")));
    Err(format!("{what}: item {at} of {} is {found}, and should be {expected}", host.len()).into())
}

/// `len` values in no order, or a few thousand for a simulator.
fn values(queue: &Queue, len: u32) -> Vec<u32> {
    let len = if queue.device().is_simulator() { len.min(3001) } else { len };
    (1..=len).map(|index| index.wrapping_mul(0x9e37_79b9)).collect()
}

fn transfers(queue: &Queue) -> Checked {
    // Large enough to be staged through pinned memory, where that is done.
    let large = values(queue, 2_500_003);
    compare("a large copy", &Buffer::from_slice(queue, &large)?.to_vec(queue)?, &large)?;

    let mut host = values(queue, 100_003);
    let mut buffer = Buffer::zeroed(queue, host.len())?;
    compare("a new buffer", &buffer.to_vec(queue)?, &vec![0; host.len()])?;
    buffer.write(queue, &host)?;
    compare("a write", &buffer.to_vec(queue)?, &host)?;
    buffer.slice_mut(3..1000)?.fill(queue, 7)?;
    host[3..1000].fill(7);
    compare("a fill", &buffer.to_vec(queue)?, &host)?;
    buffer.copy_within(queue, 990..1100, 2001)?;
    host.copy_within(990..1100, 2001);
    compare("a copy on the device", &buffer.to_vec(queue)?, &host)?;

    let mut mapped = buffer.map_host(queue)?;
    compare("a mapping", &mapped, &host)?;
    mapped.reverse();
    host.reverse();
    mapped.unmap()?;
    let read = buffer.start_read(queue, vec![0; host.len()]).map_err(Error::from)?;
    compare("a write through a mapping", &read.wait()?, &host)?;

    let triples = Buffer::filled(queue, 1001, [1u32, 2, 3])?;
    compare("a fill of 12 bytes", &triples.to_vec(queue)?, &[[1, 2, 3]; 1001])?;
    Ok(Outcome::Passed)
}

fn two_queues(first: &Queue) -> Checked {
    let second = Queue::new(first.context())?;
    let (mut from, mut to) = (Buffer::zeroed(first, 100_000)?, Buffer::zeroed(first, 100_000)?);
    for value in 1..=4u32 {
        from.fill(first, value)?;
        to.copy_from(&second, &from)?;
        from.fill(first, 0)?;
        compare("a copy between two fills", &to.to_vec(first)?, &vec![value; to.len()])?;
    }
    Ok(Outcome::Passed)
}

fn program() -> ProgramBuilder {
    Program::builder().source("checks.cl", include_str!("checks.cl"))
}

crate::element_struct! {
    struct Line { factor: u32, offset: u32 }
}

fn opencl_c(queue: &Queue) -> Checked {
    let mirror = program().build(queue.context())?.kernel("mirror")?;
    let group = mirror.work_group_info(queue.device())?.max_size.clamp(1, 64);
    let (len, host) = (20 * group, values(queue, 2000));
    let input = Buffer::from_slice(queue, &host)?;
    let (mut out, mut groups) =
        (Buffer::<u32>::zeroed(queue, len)?, Buffer::<u32>::zeroed(queue, 1)?);
    // The view starts where no sub-buffer can.
    let (view, line) = (input.slice(1..=len)?, Line { factor: 3, offset: 5 });
    let arguments = (&mut out, &view, Local::<u32>::new(group), line, &mut groups);
    // SAFETY: there is an element for each work-item, and the counter is atomic.
    unsafe { mirror.launch(queue, NdRange::new(len).local(group), arguments)? };

    let mirrored = host[1..=len].chunks(group).flat_map(|chunk| chunk.iter().rev());
    let expected = Vec::from_iter(mirrored.map(|x| x.wrapping_mul(3).wrapping_add(5)));
    compare("a kernel with local memory", &out.to_vec(queue)?, &expected)?;
    compare("an atomic counter", &groups.to_vec(queue)?, &[20])?;
    Ok(Outcome::Passed)
}

fn images(queue: &Queue) -> Checked {
    const SIZE: [usize; 2] = [37, 21];
    if !queue.device().capabilities().contains(Capabilities::IMAGES) {
        return Ok(Outcome::Skipped("the device has no images"));
    }
    let [width, height] = SIZE;
    let pixels =
        Vec::from_iter(values(queue, (width * height) as u32).into_iter().map(u32::to_le_bytes));
    let image = Image2d::<Rgba<u8>>::from_slice(queue, SIZE, &pixels)?;
    compare("an image", &image.to_vec(queue)?, &pixels)?;

    let context = queue.context();
    let transpose = program().define("IMAGES", 1).build(context)?.kernel("transpose")?;
    let sampler =
        Sampler::new(context, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?;
    let mut out = Image2d::<Rgba<u8>>::zeroed(queue, [height, width])?;
    // SAFETY: each work-item writes its own pixel, and the sampler keeps reads inside the image.
    unsafe { transpose.launch(queue, out.size(), (&mut out, &image, &sampler))? };
    let expected =
        Vec::from_iter((0..pixels.len()).map(|at| pixels[at % height * width + at / height]));
    compare("a kernel on images", &out.to_vec(queue)?, &expected)?;
    Ok(Outcome::Passed)
}

#[crate::device]
fn blend(left: u32, above: u32) -> f32 {
    // Every step is exact, so a device has no choice in rounding.
    ((left >> 20) + (above % 1000)) as f32 * 0.25
}

#[crate::kernel]
fn stencil(item: Item<2>, out: Out<f32>, grid: &Grid<u32>) {
    let [x, y] = item.position();
    out.set(blend(grid.clamped([x - 1, y]), grid.clamped([x, y - 1])));
}

#[crate::kernel(group = 32)]
fn add_up(group: Group, total: &Atomics<u32>, values: &[u32]) {
    let sum = group.sum(values[group.index()] >> 12);
    if group.local_index() == 0 {
        total[0].fetch_add(sum);
    }
}

fn safe_kernels(queue: &Queue) -> Checked {
    let (width, host) = (48, values(queue, 48 * 40));
    let input = Buffer::from_slice(queue, &host)?;
    let mut out = Buffer::zeroed(queue, host.len())?;
    stencil(queue, [width, 40], &mut out, &input.grid([width, 40])?)?;
    let expected = Vec::from_iter((0..host.len()).map(|at| {
        blend(host[at - (at % width).min(1)], host[at.checked_sub(width).unwrap_or(at)])
    }));
    compare("a stencil", &out.to_vec(queue)?, &expected)?;

    let mut total = Buffer::zeroed(queue, 1)?;
    add_up(queue, host.len(), &mut total, &input)?;
    compare("sums of groups", &total.to_vec(queue)?, &[host.iter().map(|x| x >> 12).sum()])?;
    Ok(Outcome::Passed)
}

fn algorithms(queue: &Queue) -> Checked {
    let mut host = values(queue, 100_003);
    let mut buffer = Buffer::from_slice(queue, &host)?;
    let sum: u64 = host.iter().copied().map(u64::from).sum();
    compare("a sum", &[buffer.iter().map(|x| x.cast::<u64>()).sum(queue)?], &[sum])?;

    let scanned = buffer.iter().scan(queue, |a, b| a ^ b)?;
    let expected = Vec::from_iter(host.iter().scan(0, |total, x| {
        *total ^= x;
        Some(*total)
    }));
    compare("a scan", &scanned.to_vec(queue)?, &expected)?;

    let small = buffer.iter().filter(|x| x.lt(1 << 30)).collect(queue)?;
    let expected = Vec::from_iter(host.iter().copied().filter(|&x| x < 1 << 30));
    compare("a filter", &small.to_vec(queue)?, &expected)?;

    buffer.sort(queue)?;
    host.sort_unstable();
    compare("a sort", &buffer.to_vec(queue)?, &host)?;
    Ok(Outcome::Passed)
}

/// Tells a fault of a GPU's tuned kernels from one of the device.
fn portable_algorithms(queue: &Queue) -> Checked {
    if queue.strategy() != Strategy::Gpu {
        return Ok(Outcome::Skipped("it is for devices that use `Strategy::Gpu`"));
    }
    queue.set_strategy(Strategy::Portable)?;
    algorithms(queue)
}
