//! Runs seeded random programs, and compares every buffer with a vector on the host.

use std::{
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    pin::Pin,
    sync::RwLock,
    task::{self, Waker},
};

use fastrand::Rng;
use safecl::{Buffer, Capabilities, Context, Device, Kernel, Pending, Queue};

use crate::support::{device, in_new_process, is_simulator, kernel, lacks, skip};

const MIX: &str = "kernel void mix_in(global uint* to, global const uint* from, uint salt) {
    size_t i = get_global_id(0);
    to[i] = to[i] * 31 + from[i] + salt;
}";

struct Pair {
    buffer: Buffer<u32>,
    model: Vec<u32>,
}

impl Pair {
    fn new(queue: &Queue, random: &mut Rng) -> Self {
        let len = [0, 1, 64, 1000, 1024, 30_000, 30_500]
            [random.usize(..if is_simulator() { 4 } else { 7 })];
        if random.bool() {
            Self { buffer: Buffer::zeroed(queue, len).unwrap(), model: vec![0; len] }
        } else {
            let model = noise(len, random);
            Self { buffer: Buffer::from_slice(queue, &model).unwrap(), model }
        }
    }

    /// Mostly aligned, so that sub-buffers are used as well as copies.
    fn range(&self, len: usize, random: &mut Rng) -> Range<usize> {
        let start =
            random.usize(..=self.model.len() - len) & if random.u8(..4) > 0 { !255 } else { !0 };
        start..start + len
    }
}

fn noise(len: usize, random: &mut Rng) -> Vec<u32> {
    (0..len).map(|_| random.u32(..)).collect()
}

/// One thread's part of a program.
struct Actor<'a> {
    random: Rng,
    context: &'a Context,
    queues: Vec<Queue>,
    pairs: &'a [RwLock<Pair>],
    mix: &'a Kernel,
    reads: Vec<(Pending<Vec<u32>>, Vec<u32>)>,
    writes: Vec<Pending<Vec<u32>>>,
}

impl Actor<'_> {
    fn step(&mut self) {
        let queue = self.queues[self.random.usize(..self.queues.len())].clone();
        let index = self.random.usize(..self.pairs.len());
        match self.random.u32(..100) {
            0..25 => self.read(&queue, &self.pairs[index].read().unwrap()),
            25..55 => self.write(&queue, &mut self.pairs[index].write().unwrap()),
            55..85 => self.combine(&queue, index),
            85..90 => *self.pairs[index].write().unwrap() = Pair::new(&queue, &mut self.random),
            90..96 => self.end_transfer(),
            96..98 if self.queues.len() < 3 => {
                let device = self.random.choice(self.context.devices()).unwrap();
                let able = device.capabilities().contains(Capabilities::OUT_OF_ORDER_QUEUES);
                let builder = Queue::builder(self.context).device(device);
                let builder = builder.out_of_order(able && self.random.bool());
                self.queues.push(builder.build().unwrap());
            }
            _ => self.queues.truncate(1),
        }
    }

    fn read(&mut self, queue: &Queue, pair: &Pair) {
        let range = pair.range(self.random.usize(..=pair.model.len()), &mut self.random);
        let (view, expected) =
            (pair.buffer.slice(range.clone()).unwrap(), pair.model[range].to_vec());
        if self.random.u8(..3) == 0 {
            assert!(view.to_vec(queue).unwrap() == expected);
        } else {
            self.reads.push((view.start_read(queue, vec![0; view.len()]).unwrap(), expected));
        }
    }

    fn write(&mut self, queue: &Queue, pair: &mut Pair) {
        let range = pair.range(self.random.usize(..=pair.model.len()), &mut self.random);
        let (mut view, model) =
            (pair.buffer.slice_mut(range.clone()).unwrap(), &mut pair.model[range]);
        let mut values = noise(model.len(), &mut self.random);
        match self.random.u8(..7) {
            0 => view.write(queue, &values).unwrap(),
            1 | 2 => self.writes.push(view.start_write(queue, values.clone()).unwrap()),
            3 | 4 => {
                let value = self.random.u32(..);
                values.fill(value);
                view.fill(queue, value).unwrap();
            }
            _ => {
                let mut mapped = view.map_host(queue).unwrap();
                assert!(*mapped == *model);
                mapped.copy_from_slice(&values);
                match self.random.u8(..3) {
                    0 => std::mem::forget(mapped),
                    1 => panic_with(mapped),
                    _ => drop(mapped),
                }
            }
        }
        model.copy_from_slice(&values);
    }

    fn combine(&mut self, queue: &Queue, index: usize) {
        let mut to = self.pairs[index].write().unwrap();
        // Not waiting for the second lock rules out a deadlock of the test's own.
        let Ok(from) = self.pairs[self.random.usize(..self.pairs.len())].try_read() else { return };
        let len = self.random.usize(..=to.model.len().min(from.model.len()));
        let (target, source) = (to.range(len, &mut self.random), from.range(len, &mut self.random));
        let input = from.buffer.slice(source.clone()).unwrap();
        let mut output = to.buffer.slice_mut(target.clone()).unwrap();
        if self.random.bool() {
            output.copy_from(queue, &input).unwrap();
            to.model[target].copy_from_slice(&from.model[source]);
        } else {
            let salt = self.random.u32(..);
            // Groups of one spare PoCL a compilation for each size that it would pick.
            let range = safecl::NdRange::new(len).local(1);
            // SAFETY: each work-item touches its own element of each view.
            unsafe { self.mix.launch(queue, range, (output, input, salt)).unwrap() };
            for (to, from) in to.model[target].iter_mut().zip(&from.model[source]) {
                *to = to.wrapping_mul(31).wrapping_add(*from).wrapping_add(salt);
            }
        }
    }

    fn end_transfer(&mut self) {
        match (self.writes.pop(), self.random.u8(..8)) {
            (Some(write), 0) => std::mem::forget(write),
            (write, 1) => panic_with(write),
            (write, _) => drop(write),
        }
        let Some((mut read, expected)) = self.reads.pop() else { return };
        match self.random.u8(..4) {
            0 => {
                let polled =
                    Pin::new(&mut read).poll(&mut task::Context::from_waker(Waker::noop()));
                assert!(
                    !matches!(polled, task::Poll::Ready(values) if *values.as_ref().unwrap() != expected)
                );
            }
            1 => assert!(pollster::block_on(read).unwrap() == expected),
            _ => assert!(read.wait().unwrap() == expected),
        }
    }
}

/// Drops `value` during a panic, without the noise of one.
fn panic_with<T>(value: T) {
    let unwound = catch_unwind(AssertUnwindSafe(move || {
        let _held = value;
        resume_unwind(Box::new(()))
    }));
    assert!(unwound.is_err());
}

#[test]
fn random_programs_match_the_model() {
    run_programs(&[device()], if is_simulator() { 3 } else { 12 });
}

#[test]
fn sub_devices_match_the_model() {
    // The fault of Intel's runtime that this guards against needs a few tries.
    let seeds = if device().platform().name().starts_with("Intel") { 12 } else { 2 };
    if !lacks(Capabilities::SUB_DEVICES) {
        run_programs(&device().split_by_counts(&[1, 1]).unwrap(), seeds);
    }
}

/// PoCL's `basic` device has no threads, and runs each command on whichever thread makes it ready.
#[test]
fn the_basic_device_of_pocl_matches_the_model() {
    if device().platform().name() != "Portable Computing Language" {
        return skip("only PoCL can be told which devices to have");
    }
    for devices in ["pthread basic", "basic"] {
        in_new_process(&[("POCL_DEVICES", devices)], || {
            run_programs(&device().platform().devices().unwrap(), 3);
        });
    }
}

fn run_programs(devices: &[Device], seeds: u64) {
    let steps = if is_simulator() { 150 } else { 1200 };
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let mut context = Context::with_devices(devices).unwrap();
        if seed % 3 == 2 {
            // SAFETY: the context is alive.
            context = unsafe { Context::from_raw(context.as_raw()) }.unwrap();
        }
        let queue = Queue::new(&context).unwrap();
        let mix = kernel(&queue, MIX, "mix_in");
        let pairs: Vec<_> = (0..6).map(|_| RwLock::new(Pair::new(&queue, &mut random))).collect();
        std::thread::scope(|scope| {
            for _ in 0..=seed % 3 {
                let (context, queues) = (queue.context(), vec![queue.clone()]);
                let mut actor = Actor {
                    random: random.fork(),
                    context,
                    queues,
                    pairs: &pairs,
                    mix: &mix,
                    reads: Vec::new(),
                    writes: Vec::new(),
                };
                scope.spawn(move || {
                    (0..steps).for_each(|_| actor.step());
                    for (read, expected) in actor.reads {
                        assert!(read.wait().unwrap() == expected);
                    }
                });
            }
        });
        for pair in pairs {
            let Pair { buffer, model } = pair.into_inner().unwrap();
            assert!(buffer.to_vec(&queue).unwrap() == model);
        }
    }
}
