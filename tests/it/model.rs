//! Runs seeded random programs, and compares every buffer with a vector on the host.

use std::{
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    pin::Pin,
    sync::RwLock,
    task::{self, Waker},
};

use fastrand::Rng;
use safecl::{
    Buffer, Capabilities, Context, Device, Kernel, Pending, Queue, SameAs, View, ViewMut,
    kernel::KernelArg, memory::Source,
};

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
        let model = noise(len, random);
        match random.u8(..3) {
            0 => Self { buffer: Buffer::zeroed(queue, len).unwrap(), model: vec![0; len] },
            1 => Self { buffer: Buffer::from_slice(queue, &model).unwrap(), model },
            _ => Self { buffer: Buffer::from_vec(queue, model.clone()).unwrap(), model },
        }
    }

    fn part(&mut self) -> Part<'_> {
        Part { view: self.buffer.slice_mut(..).unwrap(), model: &mut self.model, is_split: false }
    }
}

/// Elements that one thread may write, and what they should be.
struct Part<'a> {
    view: ViewMut<'a, u32>,
    model: &'a mut [u32],
    is_split: bool,
}

impl Part<'_> {
    fn slice(&mut self, range: Range<usize>) -> Part<'_> {
        let view = self.view.slice_mut(range.clone()).unwrap();
        Part { view, model: &mut self.model[range], is_split: self.is_split }
    }

    fn split(&mut self, random: &mut Rng) -> Vec<Part<'_>> {
        let part = |(view, model)| Part { view, model, is_split: true };
        let len = self.model.len();
        if random.bool() {
            let mid = place(len, 0, random).start;
            let views: [_; 2] = self.view.split_at_mut(mid).unwrap().into();
            let models: [_; 2] = self.model.split_at_mut(mid).into();
            views.into_iter().zip(models).map(part).collect()
        } else {
            let size = (len / 3 + 1).next_multiple_of(if random.bool() { 256 } else { 1 });
            self.view.chunks_mut(size).unwrap().zip(self.model.chunks_mut(size)).map(part).collect()
        }
    }
}

/// `len` of `total` elements. Mostly aligned, so that sub-buffers are used as well as copies.
fn place(total: usize, len: usize, random: &mut Rng) -> Range<usize> {
    let start = random.usize(..=total - len) & if random.u8(..4) > 0 { !255 } else { !0 };
    start..start + len
}

fn any_range(total: usize, random: &mut Rng) -> Range<usize> {
    place(total, random.usize(..=total), random)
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

impl<'a> Actor<'a> {
    fn new(random: Rng, queues: Vec<Queue>, pairs: &'a [RwLock<Pair>], mix: &'a Kernel) -> Self {
        let context = mix.program().context();
        Self { random, context, queues, pairs, mix, reads: Vec::new(), writes: Vec::new() }
    }

    fn queue(&mut self) -> Queue {
        self.queues[self.random.usize(..self.queues.len())].clone()
    }

    fn step(&mut self) {
        let queue = self.queue();
        let pair = &self.pairs[self.random.usize(..self.pairs.len())];
        match self.random.u32(..100) {
            0..22 => {
                let pair = pair.read().unwrap();
                self.read(&queue, pair.buffer.as_view(), &pair.model);
            }
            22..48 => self.write(&queue, &mut pair.write().unwrap().part()),
            48..76 => self.combine_with_any(&queue, &mut pair.write().unwrap().part()),
            76..80 => self.work_on_parts(&mut pair.write().unwrap().part(), 2),
            80..82 => self.share_parts(&mut pair.write().unwrap().part()),
            82..85 => self.borrow(&queue, &mut pair.write().unwrap().part()),
            85..90 => {
                let new = Pair::new(&queue, &mut self.random);
                let Pair { buffer, model } = std::mem::replace(&mut *pair.write().unwrap(), new);
                assert!(self.random.bool() || buffer.into_vec(&queue).unwrap() == model);
            }
            90..96 => self.end_transfer(),
            96..98 if self.queues.len() < 3 => self.add_queue(),
            _ => self.queues.truncate(1),
        }
    }

    fn add_queue(&mut self) {
        let device = self.random.choice(self.context.devices()).unwrap();
        let able = device.capabilities().contains(Capabilities::OUT_OF_ORDER_QUEUES);
        let builder = Queue::builder(self.context).device(device);
        self.queues.push(builder.out_of_order(able && self.random.bool()).build().unwrap());
    }

    fn read(&mut self, queue: &Queue, view: View<u32>, model: &[u32]) {
        let range = any_range(model.len(), &mut self.random);
        let (view, expected) = (view.slice(range.clone()).unwrap(), model[range].to_vec());
        if self.random.u8(..3) == 0 {
            assert_same(&view.to_vec(queue).unwrap(), &expected);
        } else {
            self.reads.push((view.start_read(queue, vec![0; view.len()]).unwrap(), expected));
        }
    }

    fn write(&mut self, queue: &Queue, part: &mut Part) {
        let Part { mut view, model, is_split } =
            part.slice(any_range(part.model.len(), &mut self.random));
        let mut values = noise(model.len(), &mut self.random);
        match self.random.u8(..8) {
            0 => view.write(queue, &values).unwrap(),
            1 | 2 => self.writes.push(view.start_write(queue, values.clone()).unwrap()),
            3 | 4 => {
                let value = self.random.u32(..);
                values.fill(value);
                view.fill(queue, value).unwrap();
            }
            5 => {
                assert!(*view.map_read(queue).unwrap() == *model);
                view.map_zeroed(queue).unwrap().copy_from_slice(&values);
            }
            _ => {
                let mut mapped = view.map_host(queue).unwrap();
                assert_same(&mapped, model);
                mapped.copy_from_slice(&values);
                match self.random.u8(..3) {
                    // Elsewhere a part may be lent as a copy, whose changes would be forgotten too.
                    0 if !is_split || is_host(self.context) => std::mem::forget(mapped),
                    1 => panic_with(mapped),
                    _ => drop(mapped),
                }
            }
        }
        model.copy_from_slice(&values);
    }

    fn combine_with_any(&mut self, queue: &Queue, to: &mut Part) {
        // Not waiting for the second lock rules out a deadlock of the test's own.
        match self.pairs[self.random.usize(..self.pairs.len())].try_read() {
            Ok(from) => self.combine(queue, to, from.buffer.as_view(), &from.model),
            Err(_) => {
                let to = to.slice(any_range(to.model.len(), &mut self.random));
                let from = to.model.to_vec();
                self.launch(queue, to, SameAs(0), &from);
            }
        }
    }

    fn combine(&mut self, queue: &Queue, to: &mut Part, from: View<u32>, model: &[u32]) {
        let len = self.random.usize(..=to.model.len().min(model.len()));
        let mut to = to.slice(place(to.model.len(), len, &mut self.random));
        let source = place(model.len(), len, &mut self.random);
        let (from, model) = (from.slice(source.clone()).unwrap(), &model[source]);
        if self.random.bool() {
            to.view.copy_from(queue, &from).unwrap();
            to.model.copy_from_slice(model);
        } else {
            self.launch(queue, to, from, model);
        }
    }

    fn launch(&mut self, queue: &Queue, to: Part, from: impl KernelArg, model: &[u32]) {
        let salt = self.random.u32(..);
        // Groups of one spare PoCL a compilation for each size that it would pick.
        let range = safecl::NdRange::new(model.len()).local(1);
        // SAFETY: each work-item touches its own element of each view.
        unsafe { self.mix.launch(queue, range, (to.view, from, salt)).unwrap() };
        for (to, from) in to.model.iter_mut().zip(model) {
            *to = to.wrapping_mul(31).wrapping_add(*from).wrapping_add(salt);
        }
    }

    /// One command of any kind on `part`.
    fn touch(&mut self, part: &mut Part) {
        let queue = self.queue();
        match self.random.u8(..3) {
            0 => self.read(&queue, part.view.as_view(), part.model),
            1 => self.write(&queue, part),
            _ => self.combine_with_any(&queue, part),
        }
    }

    /// Splits `whole`, and uses its parts together and on different queues.
    fn work_on_parts(&mut self, whole: &mut Part, depth: u32) {
        let mut parts = whole.split(&mut self.random);
        for _ in 0..4 {
            self.random.shuffle(&mut parts);
            let ([first, second, ..], queue) = (&mut parts[..], self.queue()) else { return };
            match self.random.u8(..6) {
                0 if depth > 1 => self.work_on_parts(first, depth - 1),
                1 | 2 => self.combine(&queue, first, second.view.as_view(), second.model),
                3 => {
                    let mut mapped = first.view.map_host(&queue).unwrap();
                    self.touch(second);
                    mapped.reverse();
                    first.model.reverse();
                }
                _ => self.touch(first),
            }
        }
    }

    /// Gives each part of `whole` to a thread, which may make a queue of its own.
    fn share_parts(&mut self, whole: &mut Part) {
        std::thread::scope(|scope| {
            for mut part in whole.split(&mut self.random) {
                let mut actor =
                    Actor::new(self.random.fork(), vec![self.queue()], self.pairs, self.mix);
                scope.spawn(move || {
                    if actor.random.bool() {
                        actor.add_queue();
                    }
                    (0..4).for_each(|_| actor.touch(&mut part));
                    actor.finish();
                });
            }
        });
    }

    /// Lends two slices, which are freed as soon as the scope has ended.
    fn borrow(&mut self, queue: &Queue, other: &mut Part) {
        let len = other.model.len();
        let (input, mut output) = (noise(len, &mut self.random), noise(len, &mut self.random));
        let (mut model, range) = (output.clone(), any_range(len, &mut self.random));
        let ended = catch_unwind(AssertUnwindSafe(|| {
            queue.host_scope(|scope| {
                let view = scope.view_mut(&mut output[range.clone()])?;
                let mut part = Part { view, model: &mut model[range], is_split: false };
                let (lent, queue) = (scope.view(&input)?, self.queue());
                self.combine(&queue, &mut part, lent, &input);
                self.touch(&mut part);
                self.combine(&queue, other, part.view.as_view(), part.model);
                self.work_on_parts(&mut part, 1);
                self.combine(&queue, other, lent, &input);
                if self.random.u8(..4) == 0 { resume_unwind(Box::new(())) } else { Ok(()) }
            })
        }));
        match ended {
            Ok(ended) => ended.unwrap(),
            Err(panic) => assert!(panic.is::<()>()),
        }
        assert_same(&output, &model);
    }

    fn finish(self) {
        for (read, expected) in self.reads {
            assert!(read.wait().unwrap() == expected);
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

/// Tells where the values differ, without printing them all.
#[track_caller]
fn assert_same(values: &[u32], model: &[u32]) {
    assert_eq!(values.len(), model.len());
    let wrong = Vec::from_iter((0..model.len()).filter(|&i| values[i] != model[i]));
    if let (Some(first), Some(last)) = (wrong.first(), wrong.last()) {
        panic!("{} of {} values are wrong, from {first} to {last}", wrong.len(), model.len());
    }
}

fn is_host(context: &Context) -> bool {
    let host = Capabilities::EXEC_NATIVE_KERNEL | Capabilities::UNIFIED_MEMORY;
    matches!(context.devices(), [device] if device.capabilities().contains(host))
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
    let steps = if is_simulator() { 150 } else { 800 };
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
                let mut actor = Actor::new(random.fork(), vec![queue.clone()], &pairs, &mix);
                scope.spawn(move || {
                    (0..steps).for_each(|_| actor.step());
                    actor.finish();
                });
            }
        });
        for pair in pairs {
            let Pair { buffer, model } = pair.into_inner().unwrap();
            assert_same(&buffer.to_vec(&queue).unwrap(), &model);
        }
    }
}
