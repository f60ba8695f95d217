//! Times the algorithms on `Device::best()`, and checks their results.
//!
//! Arguments are cell names and lengths, in any order; `all` stands for every cell, and `portable`
//! forces that strategy. The output is a line with the device's name, then the cell, length and
//! microseconds of each measurement. The programs in `benches/peers` follow the same method, and
//! `scripts/compare-algorithms` runs them all.

mod support;

use std::{fmt::Debug, process::ExitCode, time::Duration};

use safecl::{
    Buffer, Context, Device, DeviceKind, Expr, NdRange, Program, Queue, Result, Strategy,
    compute::Integer,
};

type Cell = (&'static str, fn(&Bench) -> Result<f64>);

const MAIN_CELLS: [Cell; 9] = [
    ("saxpy", Bench::saxpy),
    ("sum", Bench::sum),
    ("dot", Bench::dot),
    ("scan", Bench::scan::<u32>),
    ("filter", Bench::filter::<u32>),
    ("sort", Bench::sort::<u32>),
    ("sort-pairs", Bench::sort_pairs),
    ("fused", Bench::fused),
    ("read", Bench::read),
];

/// Other types and keys, where a cliff would show.
const FURTHER_CELLS: [Cell; 10] = [
    ("sum-u8", Bench::sum_integers::<u8>),
    ("sum-u64", Bench::sum_integers::<u64>),
    ("scan-u8", Bench::scan::<u8>),
    ("scan-u64", Bench::scan::<u64>),
    ("filter-u8", Bench::filter::<u8>),
    ("filter-u64", Bench::filter::<u64>),
    ("sort-u8", Bench::sort::<u8>),
    ("sort-u64", Bench::sort::<u64>),
    ("sort-sorted", Bench::sort_sorted),
    ("sort-equal", Bench::sort_equal),
];

/// Reads two buffers once and does next to nothing with them: the floor for a fused chain.
const READ_SOURCE: &str = "
kernel void read_both(global const uint* x, global const uint* y, ulong len, ulong share, global uint* all) {
    local uint group_bits;
    if (get_local_id(0) == 0) group_bits = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 bits = 0;
    const ulong start = get_group_id(0) * share, end = min(start + share, len / 4);
    #pragma unroll 4
    for (ulong i = start + get_local_id(0); i < end; i += get_local_size(0))
        bits ^= ((global const uint4*)x)[i] ^ ((global const uint4*)y)[i];
    if (get_global_id(0) == 0)
        for (ulong i = len / 4 * 4; i < len; i++) bits.x ^= x[i] ^ y[i];
    atomic_xor(&group_bits, bits.x ^ bits.y ^ bits.z ^ bits.w);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_xor(all, group_bits);
}";

/// An unsigned integer, computed with as a `u64`.
trait Unsigned: Integer + Ord + Debug + Into<u64> {
    fn wrap(bits: u64) -> Self;

    fn plus(self, other: Self) -> Self {
        Self::wrap(self.into().wrapping_add(other.into()))
    }
}

macro_rules! unsigned {
    ($($type:ty),*) => {$(
        impl Unsigned for $type {
            fn wrap(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}

unsigned!(u8, u32, u64);

fn mix(x: u64) -> u64 {
    let x = (x ^ x >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x ^ x >> 32
}

struct Bench {
    queue: Queue,
    len: usize,
}

impl Bench {
    fn random<T>(&self, seed: u64, from_bits: impl Fn(u64) -> T) -> Vec<T> {
        (0..self.len as u64).map(|i| from_bits(mix((seed << 48) + i))).collect()
    }

    /// Uniform over [-1, 1), on the host and on the device.
    fn floats(&self, seed: u64) -> Result<(Vec<f32>, Buffer<f32>)> {
        let host = self.random(seed, |bits| (bits >> 40) as f32 / (1 << 23) as f32 - 1.0);
        Buffer::from_slice(&self.queue, &host).map(|device| (host, device))
    }

    fn integers<T: Unsigned>(&self, seed: u64) -> Result<(Vec<T>, Buffer<T>)> {
        let host = self.random(seed, T::wrap);
        Buffer::from_slice(&self.queue, &host).map(|device| (host, device))
    }

    /// Microseconds until `run` has completed, and its last result. Each run gets what `prepare`
    /// returns, which is not timed.
    fn median_with<I, O>(
        &self,
        prepare: impl FnMut() -> Result<I>,
        run: impl FnMut(I) -> Result<O>,
    ) -> Result<(f64, O)> {
        let budget = Duration::from_millis(100);
        let (seconds, output) = support::time_to_idle(&self.queue, budget, prepare, run)?;
        Ok((seconds * 1e6, output))
    }

    fn median<O>(&self, mut run: impl FnMut() -> Result<O>) -> Result<(f64, O)> {
        self.median_with(|| Ok(()), |()| run())
    }

    /// Times a float sum, and checks it against its exact `terms`.
    fn total(
        &self,
        run: impl FnMut() -> Result<f32>,
        terms: impl Iterator<Item = f32>,
    ) -> Result<f64> {
        let (time, found) = self.median(run)?;
        let exact: f64 = terms.map(f64::from).sum();
        let tolerance = 2e-3 * (self.len as f64).sqrt();
        assert!((f64::from(found) - exact).abs() <= tolerance, "{found} is not {exact}");
        Ok(time)
    }

    fn saxpy(&self) -> Result<f64> {
        let ((x, xs), (y, mut ys), a) = (self.floats(1)?, self.floats(2)?, 2.0f32);
        let saxpy = |ys: &mut Buffer<f32>| ys.update(&self.queue, xs.iter(), |y, x| a * x + y);
        saxpy(&mut ys)?;
        assert!(ys.to_vec(&self.queue)?.into_iter().eq(x.iter().zip(y).map(|(x, y)| a * x + y)));
        Ok(self.median(|| saxpy(&mut ys))?.0)
    }

    fn sum(&self) -> Result<f64> {
        let (x, xs) = self.floats(1)?;
        self.total(|| xs.iter().sum(&self.queue), x.into_iter())
    }

    fn sum_integers<T: Unsigned>(&self) -> Result<f64> {
        let (x, xs) = self.integers::<T>(1)?;
        let (time, found) = self.median(|| xs.iter().sum(&self.queue))?;
        assert_eq!(Some(found), x.into_iter().reduce(T::plus));
        Ok(time)
    }

    fn dot(&self) -> Result<f64> {
        let ((x, xs), (y, ys)) = (self.floats(1)?, self.floats(2)?);
        let dot = || xs.iter().zip(ys.iter()).map(|(x, y)| x * y).sum(&self.queue);
        self.total(dot, x.iter().zip(y).map(|(x, y)| x * y))
    }

    fn fused(&self) -> Result<f64> {
        let ((x, xs), (y, ys)) = (self.floats(1)?, self.floats(2)?);
        let products = xs.iter().zip(ys.iter()).map(|(x, y)| x * y);
        let fused = || products.filter(|p| p.abs().gt(0.2)).sum(&self.queue);
        self.total(fused, x.iter().zip(y).map(|(x, y)| x * y).filter(|p| p.abs() > 0.2))
    }

    fn read(&self) -> Result<f64> {
        let (queue, (x, xs), (y, ys)) = (&self.queue, self.integers::<u32>(1)?, self.integers(2)?);
        let kernel = Program::build(queue.context(), READ_SOURCE)?.kernel("read_both")?;
        let is_cpu = queue.device().kind() == DeviceKind::Cpu;
        let (group, share) = if is_cpu { (1, 16_384) } else { (256, 1024) };
        let range = NdRange::new(self.len.div_ceil(4 * share) * group).local(group);
        let mut all = Buffer::<u32>::zeroed(queue, 1)?;
        let mut read = || {
            let args = (&xs, &ys, self.len as u64, share as u64, &mut all);
            // SAFETY: the kernel reads `len` words of each input, and updates `all` atomically.
            unsafe { kernel.launch(queue, range, args)? };
            all.to_vec(queue)
        };
        assert_eq!(read()?, [x.into_iter().chain(y).fold(0, |all, bits| all ^ bits)]);
        Ok(self.median(read)?.0)
    }

    fn scan<T: Unsigned>(&self) -> Result<f64> {
        let (mut x, xs) = self.integers::<T>(1)?;
        let mut out = Buffer::zeroed(&self.queue, self.len)?;
        let (time, ()) =
            self.median(|| xs.iter().scan_into(&self.queue, &mut out, |a, b| a + b))?;
        (1..self.len).for_each(|i| x[i] = x[i].plus(x[i - 1]));
        assert!(out.to_vec(&self.queue)? == x);
        Ok(time)
    }

    fn filter<T: Unsigned>(&self) -> Result<f64> {
        let (mut x, xs) = self.integers::<T>(1)?;
        let is_even = |x: Expr<T>| (x & T::wrap(1)).eq(T::wrap(0));
        let (time, kept) = self.median(|| xs.iter().filter(is_even).collect(&self.queue))?;
        x.retain(|&x| x.into() % 2 == 0);
        assert!(kept.to_vec(&self.queue)? == x);
        Ok(time)
    }

    fn sort_keys<T: Unsigned>(&self, keys: &[T]) -> Result<f64> {
        let unsorted = Buffer::from_slice(&self.queue, keys)?;
        let sort = |mut keys: Buffer<T>| keys.sort(&self.queue).map(|()| keys);
        let (time, sorted) = self.median_with(|| unsorted.to_buffer(&self.queue), sort)?;
        let sorted = sorted.to_vec(&self.queue)?;
        let digest = |all: &[T]| all.iter().map(|&key| mix(key.into())).fold(0, u64::wrapping_add);
        assert!(sorted.is_sorted() && digest(&sorted) == digest(keys));
        Ok(time)
    }

    fn sort<T: Unsigned>(&self) -> Result<f64> {
        self.sort_keys(&self.random(1, T::wrap))
    }

    fn sort_sorted(&self) -> Result<f64> {
        let len = self.len as u64;
        self.sort_keys(&Vec::from_iter((0..len).map(|i| ((i << 32) / len) as u32)))
    }

    fn sort_equal(&self) -> Result<f64> {
        self.sort_keys(&vec![0x1234_5678u32; self.len])
    }

    fn sort_pairs(&self) -> Result<f64> {
        let (queue, (key, unsorted)) = (&self.queue, self.integers::<u32>(1)?);
        let indices = safecl::range(0..self.len as u32).collect(queue)?;
        let prepare = || Ok((unsorted.to_buffer(queue)?, indices.to_buffer(queue)?));
        let (time, (keys, values)) = self.median_with(prepare, |(mut keys, mut values)| {
            keys.sort_with_values(queue, &mut values).map(|()| (keys, values))
        })?;
        let pairs = Vec::from_iter(keys.to_vec(queue)?.into_iter().zip(values.to_vec(queue)?));
        assert!(pairs.is_sorted_by(|a, b| a < b));
        assert!(pairs.iter().all(|&(found, index)| found == key[index as usize]));
        Ok(time)
    }
}

fn main() -> Result<ExitCode> {
    let device = Device::best()?;
    let queue = Queue::new(&Context::new(&device)?)?;
    let all = || MAIN_CELLS.into_iter().chain(FURTHER_CELLS);
    let (mut cells, mut lengths) = (Vec::new(), Vec::new());
    for word in std::env::args().skip(1).filter(|word| word != "--bench") {
        if let Ok(len @ 1..) = word.parse::<usize>() {
            lengths.push(len);
        } else if word == "portable" {
            queue.set_strategy(Strategy::Portable)?;
        } else if word == "all" || all().any(|(name, _)| name == word) {
            cells.extend(all().filter(|(name, _)| word == "all" || *name == word));
        } else {
            let names = Vec::from_iter(all().map(|(name, _)| name)).join(", ");
            eprintln!("`{word}` is not a positive length, `portable`, `all`, or one of {names}");
            return Ok(ExitCode::FAILURE);
        }
    }

    if cells.is_empty() {
        cells.extend(MAIN_CELLS);
    }
    if lengths.is_empty() {
        let largest = if device.kind() == DeviceKind::Cpu { 1 << 22 } else { 1 << 26 };
        lengths.extend([1 << 10, 1 << 20, largest]);
    }

    println!("# {}", device.name());
    for (name, measure) in cells {
        for &len in &lengths {
            println!("{name}\t{len}\t{:.1}", measure(&Bench { queue: queue.clone(), len })?);
        }
    }
    Ok(ExitCode::SUCCESS)
}
