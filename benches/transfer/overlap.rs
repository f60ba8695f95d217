//! Work that overlaps: stages on separate queues, and the host while it awaits a kernel.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use safecl::{Buffer, Context, Kernel, Pinned, Program, Queue, Result};

use crate::support::race;

const SOURCE: &str = "kernel void churn(global uint* x, uint turns) {
    uint value = x[get_global_id(0)];
    for (uint turn = 0; turn < turns; turn++) value = value * value + turn;
    x[get_global_id(0)] = value;
}";

pub fn churned(value: u32, turns: u32) -> u32 {
    (0..turns).fold(value, |value, turn| value.wrapping_mul(value).wrapping_add(turn))
}

pub struct Churn(Kernel);

impl Churn {
    pub fn new(context: &Context) -> Result<Self> {
        Ok(Self(Program::build(context, SOURCE)?.kernel("churn")?))
    }

    pub fn launch(&self, queue: &Queue, buffer: &mut Buffer<u32>, turns: u32) -> Result<()> {
        // SAFETY: each work-item touches its own element.
        unsafe { self.0.launch(queue, buffer.len(), (buffer, turns)) }
    }

    /// The number of turns with which a launch takes about `seconds`.
    pub fn turns_for(&self, queue: &Queue, buffer: &mut Buffer<u32>, seconds: f64) -> u32 {
        (0..4).fold(64, |turns, _| {
            let mut launch =
                || self.launch(queue, buffer, turns).and_then(|()| queue.finish()).unwrap();
            launch();
            let start = Instant::now();
            launch();
            (f64::from(turns) * (seconds / start.elapsed().as_secs_f64()).min(100.0)).ceil() as u32
        })
    }
}

const CHUNKS: usize = 24;
const CHUNK_LEN: usize = 4 << 20;
const DEVICE_BUFFERS: usize = 4;

/// Chunks that stream through upload, kernel and download, each stage on the queue given for it.
struct Stream {
    queues: [Queue; 3],
    churn: Churn,
    buffers: Vec<Buffer<u32>>,
    hosts: VecDeque<[Pinned<u32>; 2]>,
}

impl Stream {
    fn new(queues: [Queue; 3]) -> Result<Self> {
        let queue = &queues[0];
        let hosts = (0..CHUNKS as u32).map(|chunk| {
            Ok([
                Pinned::from_slice(queue, &vec![chunk; CHUNK_LEN])?,
                Pinned::zeroed(queue, CHUNK_LEN)?,
            ])
        });
        Ok(Self {
            churn: Churn::new(queue.context())?,
            buffers: (0..DEVICE_BUFFERS)
                .map(|_| Buffer::zeroed(queue, CHUNK_LEN))
                .collect::<Result<_>>()?,
            hosts: hosts.collect::<Result<_>>()?,
            queues,
        })
    }

    fn run(&mut self, turns: u32) -> Result<()> {
        let [upload, compute, download] = &self.queues;
        let mut transfers = Vec::new();
        for (chunk, [input, output]) in self.hosts.drain(..).enumerate() {
            let buffer = &mut self.buffers[chunk % DEVICE_BUFFERS];
            let input = buffer.start_write(upload, input)?;
            self.churn.launch(compute, buffer, turns)?;
            transfers.push((input, buffer.start_read(download, output)?));
        }
        for (input, output) in transfers {
            self.hosts.push_back([input.wait()?, output.wait()?]);
        }
        Ok(())
    }

    fn check(&self, turns: u32) {
        for (chunk, [_, output]) in (0..).zip(&self.hosts) {
            let expected = churned(chunk, turns);
            assert!(output.iter().all(|&value| value == expected));
        }
    }
}

pub fn pipeline(queue: &Queue) -> Result<()> {
    let mut serial = Stream::new([queue.clone(), queue.clone(), queue.clone()])?;
    let context = Context::new(queue.device())?;
    let mut overlapped =
        Stream::new([Queue::new(&context)?, Queue::new(&context)?, Queue::new(&context)?])?;

    let Stream { buffers, hosts, churn, .. } = &mut serial;
    let [upload] = race(Duration::ZERO, [&mut || buffers[0].write(queue, &hosts[0][0]).unwrap()]);
    let turns = churn.turns_for(queue, &mut buffers[0], upload);
    let [one, three] = race(
        Duration::from_millis(500),
        [&mut || serial.run(turns).unwrap(), &mut || overlapped.run(turns).unwrap()],
    );
    serial.check(turns);
    overlapped.check(turns);
    println!(
        "\nA pipeline of {CHUNKS} chunks, {:.0} µs a stage: {:.1} ms on one queue, {:.1} ms on three, {:.2}x",
        upload * 1e6,
        one * 1e3,
        three * 1e3,
        one / three
    );
    Ok(())
}

/// The processor time of this thread and the crate's own, and that of the whole process. On a CPU
/// device, the second includes the kernel.
fn processor_seconds() -> std::io::Result<[f64; 2]> {
    let mut seconds = [0.0; 2];
    for thread in std::fs::read_dir("/proc/self/task")? {
        let thread = thread?.path();
        let stat = std::fs::read_to_string(thread.join("stat"))?;
        // After the name come the fields from the third on. The 14th and 15th count hundredths.
        let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
        let spent =
            fields.skip(11).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>()
                / 100.0;
        seconds[1] += spent;
        if thread.ends_with(std::process::id().to_string()) || stat.contains("(safecl-") {
            seconds[0] += spent;
        }
    }
    Ok(seconds)
}

pub fn awaiting(queue: &Queue) -> Result<()> {
    let churn = Churn::new(queue.context())?;
    let turns = churn.turns_for(queue, &mut Buffer::zeroed(queue, 1)?, 0.1) * 10;
    println!("\nAwaiting a kernel of about a second: per cent of a core");
    println!("{:>32} {:>8} {:>8} {:>14}", "", "seconds", "awaiting", "whole process");

    type Await<'a> = &'a dyn Fn(&mut Buffer<u32>) -> Result<u32>;
    let read = |buffer: &Buffer<u32>| {
        Ok(pollster::block_on(buffer.start_read(queue, vec![0; buffer.len()])?)?[0])
    };
    let write = |buffer: &mut Buffer<u32>| {
        let mut rest = buffer.slice_mut(1..)?;
        pollster::block_on(rest.start_write(queue, vec![0; rest.len()])?)?;
        read(buffer)
    };
    let ways: [(&str, usize, Await<'_>); 6] = [
        ("an event", 1, &|buffer| pollster::block_on(queue.marker()?).and_then(|()| read(buffer))),
        ("a read into pinned memory", 1, &|buffer| {
            Ok(pollster::block_on(buffer.start_read(queue, Pinned::zeroed(queue, 1)?)?)?[0])
        }),
        ("a read into a small Vec", 1, &|buffer| read(buffer)),
        ("a read into a large Vec", 2 << 20, &|buffer| read(buffer)),
        ("a write from a small Vec", 2, &write),
        ("a write from a large Vec", 2 << 20, &write),
    ];
    let expected = churned(3, turns);
    for (name, len, wait) in ways {
        let mut buffer = Buffer::filled(queue, len, 3)?;
        let Ok(before) = processor_seconds() else { return Ok(()) };
        let start = Instant::now();
        // SAFETY: the one work-item touches the first element.
        unsafe { churn.0.launch(queue, 1, (&mut buffer, turns))? };
        assert_eq!(wait(&mut buffer)?, expected);
        let (wall, after) = (start.elapsed().as_secs_f64(), processor_seconds().unwrap_or(before));
        let [own, all] = [0, 1].map(|index| (after[index] - before[index]) / wall * 100.0);
        println!("{name:>32} {wall:8.2} {own:8.1} {all:14.1}");
    }
    Ok(())
}
