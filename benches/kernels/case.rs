//! How a safe kernel and its unchecked peer are built, checked and timed.

use std::{cell::RefCell, time::Duration};

use safecl::{DeviceKind, NdRange, Program, Queue, Result, device::FloatConfig};

use crate::support::{has_option, median, mix, random_values, take_turns};

pub struct Case {
    pub name: &'static str,
    /// The OpenCL C that the safe side becomes.
    pub source: fn(&Queue) -> Result<String>,
    /// The seconds that the safe side and the unchecked side take.
    pub run: fn(&Bench) -> Result<[f64; 2]>,
}

/// Whether sizes are multiples of every group's, or of none.
#[derive(Clone, Copy)]
pub enum Fit {
    Whole,
    Odd,
}

pub struct Bench {
    pub queue: Queue,
    pub fit: Fit,
}

/// Enqueues one side's work on the outputs `O`.
pub type Side<'a, O> = &'a dyn Fn(&mut O) -> Result<()>;

impl Bench {
    pub fn is_gpu(&self) -> bool {
        self.queue.device().kind() == DeviceKind::Gpu
    }

    /// One of two sizes that fill whole groups, made odd if that is asked for.
    pub fn size(&self, on_gpu: usize, on_cpu: usize) -> usize {
        let size = if self.is_gpu() { on_gpu } else { on_cpu };
        match self.fit {
            Fit::Whole => size,
            Fit::Odd => size - 5,
        }
    }

    /// Builds unchecked C with the arithmetic of generated code: `fma` only where it is written, and
    /// quotients and roots that round correctly. `CPU` and `NVIDIA` are defined as 0 or 1.
    pub fn build(&self, source: &str) -> Result<Program> {
        let device = self.queue.device();
        let mut builder = Program::builder()
            .source("unchecked.cl", format!("#pragma OPENCL FP_CONTRACT OFF\n{source}"))
            .define("CPU", i32::from(!self.is_gpu()))
            .define("NVIDIA", i32::from(device.has_extension("cl_nv_compiler_options")));
        if device.single_fp_config()?.contains(FloatConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT) {
            // SAFETY: the option changes only how floats round.
            builder = unsafe { builder.raw_options("-cl-fp32-correctly-rounded-divide-sqrt") };
        }
        builder.build(self.queue.context())
    }

    /// Checks what each side makes of new outputs, and then times them all on the same memory, so
    /// that its placement favours none. `check` panics at a wrong result.
    pub fn compare<O, const N: usize>(
        &self,
        new_outputs: &dyn Fn() -> Result<O>,
        sides: [Side<'_, O>; N],
        check: impl Fn(&O) -> Result<()>,
    ) -> Result<[f64; N]> {
        for side in sides {
            let mut outputs = new_outputs()?;
            side(&mut outputs)?;
            check(&outputs)?;
        }
        // Several runs to a turn keep the wait for a GPU from diluting the ratio.
        let (runs, milliseconds) = if self.is_gpu() { (8, 150) } else { (1, 600) };
        let outputs = &RefCell::new(new_outputs()?);
        let mut turns = sides.map(|side| {
            move || {
                (0..runs).for_each(|_| side(&mut outputs.borrow_mut()).unwrap());
                self.queue.finish().unwrap();
            }
        });
        let turns = turns.each_mut().map(|turn| turn as &mut dyn FnMut());
        let times = take_turns(Duration::from_millis(milliseconds), turns);
        Ok(times.map(|times| typical(times) / f64::from(runs)))
    }
}

/// The one time that is reported for a side's turns.
pub fn typical(times: Vec<f64>) -> f64 {
    if has_option("--fastest") { times.into_iter().fold(f64::MAX, f64::min) } else { median(times) }
}

/// The whole groups that cover `size`.
pub fn cover<const D: usize>(size: [usize; D], group: [usize; D]) -> NdRange
where
    [usize; D]: safecl::memory::Extent,
{
    let global: [usize; D] = std::array::from_fn(|axis| size[axis].next_multiple_of(group[axis]));
    NdRange::new(global).local(group)
}

/// Numbers that are spread evenly over `0.0..1.0`.
pub fn random_floats(len: usize, seed: u64) -> Vec<f32> {
    random_values(len, seed, |bits| (bits >> 40) as f32 / (1 << 24) as f32)
}

/// Indices at which to check a result that is too costly to compute on the host: `count` at each
/// end, and as many anywhere.
pub fn samples(len: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count.min(len)).flat_map(move |k| [k, len - 1 - k, mix(k as u64) as usize % len])
}

#[track_caller]
pub fn assert_close(found: f32, expected: f32, index: usize) {
    let is_close = (found - expected).abs() <= 1e-4 * expected.abs().max(1.0);
    assert!(is_close, "the result at {index} is {found}, but the host has {expected}");
}
