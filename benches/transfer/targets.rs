//! The transfers that applications make, each beside its target for a GPU.

use std::{
    cell::RefCell,
    time::{Duration, Instant},
};

use safecl::{Buffer, Capabilities, Image2d, Queue, Result, Window, pixel::Rgba};

use crate::{
    overlap::{Churn, churned},
    support::{bare::enqueue, plain::Plain, race, random_values},
};

const BUDGET: Duration = Duration::from_millis(40);

fn print(name: &str, [ours, other]: [f64; 2], ratio: String, target: String, met: bool) {
    let verdict = if met { "met" } else { "missed" };
    println!(
        "{name:>28} {:9.1} {:9.1} {ratio:>17}   target {target}: {verdict}",
        ours * 1e6,
        other * 1e6
    );
}

/// Prints our seconds beside another's, which we should beat `target` times.
pub fn faster(name: &str, times @ [ours, other]: [f64; 2], target: f64) {
    let ratio = other / ours;
    print(name, times, format!("{ratio:.2}x as fast"), format!("{target}x"), ratio >= target);
}

/// The same, where we may take `target` times as long.
fn within(name: &str, times @ [ours, other]: [f64; 2], target: f64) {
    let ratio = ours / other;
    print(name, times, format!("{ratio:.2}x the time"), format!("{target}x"), ratio <= target);
}

/// Device memory, and host memory that moves to and from it.
struct Pair<D> {
    queue: Queue,
    device: RefCell<D>,
    host: RefCell<Vec<u32>>,
}

type Move<'a, D> = &'a dyn Fn(&mut D, &mut Vec<u32>);

impl<D> Pair<D> {
    fn new(queue: &Queue, device: D, len: usize) -> Self {
        let host = random_values(len, 1, |bits| bits as u32).into();
        Self { queue: queue.clone(), device: device.into(), host }
    }

    fn run(&self, transfer: Move<'_, D>) {
        transfer(&mut self.device.borrow_mut(), &mut self.host.borrow_mut());
        self.queue.finish().unwrap();
    }

    /// Checks that new values survive a `write` and a `read`. The rest of the host's array is 0.
    fn check(&self, write: Move<'_, D>, read: Move<'_, D>, moves: impl Fn(usize) -> bool) {
        let seed = fastrand::u32(..);
        let value = |i| if moves(i) { (i as u32 ^ seed).wrapping_mul(0x9e37_79b1) } else { 0 };
        self.host.borrow_mut().iter_mut().enumerate().for_each(|(i, x)| *x = value(i));
        self.run(write);
        self.host.borrow_mut().fill(0);
        self.run(read);
        assert!(self.host.borrow().iter().enumerate().all(|(i, x)| *x == value(i)));
    }

    fn race(&self, ours: Move<'_, D>, other: Move<'_, D>) -> [f64; 2] {
        race(BUDGET, [&mut || self.run(ours), &mut || self.run(other)])
    }

    /// Each of `ours` and `plain` is a write and a read. Ours are checked against the plain ones.
    fn compare(
        &self,
        name: &str,
        [ours, plain]: [[Move<'_, D>; 2]; 2],
        moves: impl Fn(usize) -> bool,
        targets: [f64; 2],
    ) {
        self.check(ours[0], plain[1], moves);
        let written = self.host.replace_with(|host| vec![0; host.len()]);
        self.run(ours[1]);
        assert!(*self.host.borrow() == written);
        for (index, direction) in ["write", "read"].into_iter().enumerate() {
            let times = self.race(ours[index], plain[index]);
            faster(&format!("{direction} {name}"), times, targets[index]);
        }
    }
}

fn buffer_pair(queue: &Queue, bytes: usize) -> Result<Pair<Buffer<u8>>> {
    Ok(Pair::new(queue, Buffer::zeroed(queue, bytes)?, bytes / 4))
}

fn write(queue: &Queue) -> impl Fn(&mut Buffer<u8>, &mut Vec<u32>) {
    |buffer, host| buffer.write(queue, bytemuck::cast_slice(host)).unwrap()
}

fn read(queue: &Queue) -> impl Fn(&mut Buffer<u8>, &mut Vec<u32>) {
    |buffer, host| buffer.read(queue, bytemuck::cast_slice_mut(host)).unwrap()
}

fn start_write(queue: &Queue) -> impl Fn(&mut Buffer<u8>, &mut Vec<u32>) {
    |buffer, host| {
        let pending = buffer.reinterpret_mut().unwrap().start_write(queue, std::mem::take(host));
        *host = pending.unwrap().wait().unwrap();
    }
}

fn start_read(queue: &Queue) -> impl Fn(&mut Buffer<u8>, &mut Vec<u32>) {
    |buffer, host| {
        let pending = buffer.reinterpret().unwrap().start_read(queue, std::mem::take(host));
        *host = pending.unwrap().wait().unwrap();
    }
}

fn compare_buffers(queue: &Queue, mib: usize, targets: [f64; 2]) -> Result<Pair<Buffer<u8>>> {
    let pair = buffer_pair(queue, mib << 20)?;
    let plain = Plain::sharing(queue, &pair.device.borrow());
    let theirs: [Move<'_, _>; 2] =
        [&|_, host| plain.write(bytemuck::cast_slice(host)), &|_, host| {
            plain.read(bytemuck::cast_slice_mut(host))
        }];
    pair.compare(&format!("{mib} MiB"), [[&write(queue), &read(queue)], theirs], |_| true, targets);
    Ok(pair)
}

pub fn frames(queue: &Queue) -> Result<()> {
    println!("\nA few bytes and frames, beside plain calls: µs");
    let tiny = buffer_pair(queue, 16)?;
    let plain = Plain::sharing(queue, &tiny.device.borrow());
    tiny.check(&write(queue), &read(queue), |_| true);
    let theirs: Move<'_, _> = &|_, host| plain.write(bytemuck::cast_slice(host));
    within("write 16 bytes, and finish", tiny.race(&write(queue), theirs), 1.05);
    [4, 6, 8].into_iter().try_for_each(|mib| compare_buffers(queue, mib, [2.0; 2]).map(drop))
}

pub fn large(queue: &Queue) -> Result<()> {
    println!("\nA large Vec, beside plain calls and then beside the blocking calls: µs");
    let pair = compare_buffers(queue, 256, [4.5, 2.7])?;
    pair.check(&start_write(queue), &start_read(queue), |_| true);
    within("start_write 256 MiB", pair.race(&start_write(queue), &write(queue)), 1.15);
    within("start_read 256 MiB", pair.race(&start_read(queue), &read(queue)), 1.15);
    Ok(())
}

pub fn rectangles(queue: &Queue) -> Result<()> {
    const SIZE: [usize; 2] = [4096, 2048];
    const HOST_WIDTH: usize = 4200;
    const DEVICE_WIDTH: usize = 4352;
    println!("\nRectangles and images of 32 MiB, beside plain calls: µs");
    let (raw_queue, origin) = (queue.as_raw(), [0usize; 3]);
    let origin = origin.as_ptr();

    let buffer = Buffer::<u32>::zeroed(queue, DEVICE_WIDTH * SIZE[1])?;
    let (raw, region) = (buffer.as_raw(), [4 * SIZE[0], SIZE[1], 1]);
    let [on_device, on_host] =
        [DEVICE_WIDTH, HOST_WIDTH].map(|width| Window::new([width, SIZE[1]]));
    macro_rules! plain_rect {
        ($function:ident) => {
            // SAFETY: the call blocks, and the rectangle lies within both arrays.
            &|_, host| unsafe {
                let (size, host) = (region.as_ptr(), host.as_mut_ptr().cast());
                let [a, b] = [4 * DEVICE_WIDTH, 4 * HOST_WIDTH];
                enqueue!($function(raw_queue, raw, 1, origin, origin, size, a, 0, b, 0, host))
            }
        };
    }
    Pair::new(queue, buffer, HOST_WIDTH * SIZE[1]).compare(
        "a rectangle",
        [
            [
                &|buffer, host| buffer.write_rect(queue, on_device, host, on_host, SIZE).unwrap(),
                &|buffer, host| buffer.read_rect(queue, on_device, host, on_host, SIZE).unwrap(),
            ],
            [plain_rect!(clEnqueueWriteBufferRect), plain_rect!(clEnqueueReadBufferRect)],
        ],
        |index| index % HOST_WIDTH < SIZE[0],
        [2.5; 2],
    );

    if !queue.device().capabilities().contains(Capabilities::IMAGES) {
        return Ok(());
    }
    let image = Image2d::<Rgba<u8>>::zeroed(queue, SIZE)?;
    let (raw, region) = (image.as_raw(), [SIZE[0], SIZE[1], 1]);
    macro_rules! plain_image {
        ($function:ident) => {
            // SAFETY: the call blocks, and `host` has as many pixels as the image.
            &|_, host| unsafe {
                let (size, host) = (region.as_ptr(), host.as_mut_ptr().cast());
                enqueue!($function(raw_queue, raw, 1, origin, size, 0, 0, host))
            }
        };
    }
    Pair::new(queue, image, SIZE[0] * SIZE[1]).compare(
        "an image",
        [
            [
                &|image, host| image.write(queue, bytemuck::cast_slice(host)).unwrap(),
                &|image, host| image.read(queue, bytemuck::cast_slice_mut(host)).unwrap(),
            ],
            [plain_image!(clEnqueueWriteImage), plain_image!(clEnqueueReadImage)],
        ],
        |_| true,
        [2.5; 2],
    );
    Ok(())
}

/// How long calls take to return while a kernel runs.
pub fn prompt(queue: &Queue) -> Result<()> {
    const LEN: usize = 8 << 20;
    println!("\nUntil the call returns, beside the kernel that it is queued behind: µs");
    let (churn, mut busy) = (Churn::new(queue.context())?, Buffer::zeroed(queue, 1)?);
    let turns = churn.turns_for(queue, &mut busy, 0.01);
    let (mut buffer, values) = (Buffer::<u32>::zeroed(queue, LEN)?, vec![7; LEN]);
    type Call<'a> =
        &'a dyn Fn(&mut Buffer<u32>, Vec<u32>) -> Result<Option<safecl::Pending<Vec<u32>>>>;
    let calls: [(&str, Call<'_>); 3] = [
        ("write 16 bytes", &|buffer, host| {
            buffer.slice_mut(..4)?.write(queue, &host[..4])?;
            Ok(None)
        }),
        ("start_write 32 MiB", &|buffer, host| Ok(Some(buffer.start_write(queue, host)?))),
        ("start_read 32 MiB", &|buffer, host| Ok(Some(buffer.start_read(queue, host)?))),
    ];
    for ((name, call), len) in calls.into_iter().zip([4, LEN, LEN]) {
        let (mut host, mut times) = (values[..len].to_vec(), [Vec::new(), Vec::new()]);
        for _ in 0..3 {
            busy.fill(queue, 3)?;
            churn.launch(queue, &mut busy, turns)?;
            queue.flush()?;
            let start = Instant::now();
            let pending = call(&mut buffer, host)?;
            times[0].push(start.elapsed().as_secs_f64());
            host = pending.map_or_else(|| Ok(vec![7; len]), safecl::Pending::wait)?;
            queue.finish()?;
            times[1].push(start.elapsed().as_secs_f64());
        }
        assert!(host == values[..len] && buffer.slice(..len)?.to_vec(queue)? == host);
        within(name, times.map(crate::support::median), 0.1);
    }
    assert_eq!(busy.to_vec(queue)?, [churned(3, turns)]);
    Ok(())
}
