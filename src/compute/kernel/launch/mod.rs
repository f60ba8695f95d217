//! Launches a safe kernel.

#![allow(unsafe_code)]

mod arguments;
mod image;
mod output;
mod parameter;
mod range;
mod translation;

use std::{any::TypeId, ptr};

use smallvec::SmallVec;

use self::{
    arguments::Arguments,
    parameter::{List, WorkItem},
    translation::{Definition, MAX_ARGUMENT_BYTES, Translation},
};
pub use self::{
    image::ColorPixel, output::Output, parameter::Parameter, translation::Translations,
};
use super::{
    signature::{Arrangement, LOOP_PROBE, SIZE_BITS, SMALL_SIZE_BITS, Target},
    syntax::Described,
};
use crate::{
    compute::{
        engine::{ProgramInfo, build_cached},
        ir::{Op, Storage, WORDS_IN_AN_ARGUMENT, reciprocal_word},
    },
    device::{Capabilities, Driver, Plan, Strategy, Warps},
    error::{Error, LaunchProblem, Requirement, Result},
    kernel::{Arg, Value},
    queue::Queue,
};

/// The lowering counts on no tile being larger.
const MAX_LOCAL_BYTES: u64 = 1 << 24;

/// The struct that stands for a kernel.
#[allow(missing_docs, reason = "hidden from users")]
pub trait KernelFunction: Described + 'static {
    type WorkItem: WorkItem;
    type Parameters: List;
    const NAMES: &'static [&'static str];
    const GROUP: Option<&'static [usize]>;
    const HALO: Option<&'static [usize]>;
    const DEBUG: bool;

    fn translations() -> &'static Translations;
}

const fn definition<K: KernelFunction>() -> Definition {
    let (axes, is_group) = (K::WorkItem::AXES, K::WorkItem::IS_GROUP);
    let (mut size, mut halo, mut axis) = ([1; 3], [0; 3], 0);
    assert!(
        K::GROUP.is_some() || !is_group,
        "a kernel that takes a `Group` needs a size, as in `#[safecl::kernel(group = 256)]`"
    );
    assert!(K::HALO.is_none() || is_group, "only a kernel that takes a `Group` can have a `halo`");
    while axis < axes {
        if let Some(given) = K::GROUP {
            assert!(given.len() == axes, "`group` needs one size for each axis of the range");
            size[axis] = given[axis];
        }
        if let Some(given) = K::HALO {
            assert!(given.len() == axes, "`halo` needs one size for each axis of the range");
            halo[axis] = given[axis];
        }
        assert!(
            0 < size[axis] && size[axis] <= 1 << 13,
            "a group has 1 to 8,192 work-items along an axis"
        );
        assert!(halo[axis] < size[axis].div_ceil(2), "the halo leaves nothing of the group");
        axis += 1;
    }
    Definition {
        describe: K::describe,
        describe_parameters: K::Parameters::describe,
        names: K::NAMES,
        arrangement: Arrangement { axes, group: if is_group { Some(size) } else { None }, halo },
        preferred_group: if K::GROUP.is_some() { Some(size) } else { None },
        debug: K::DEBUG,
    }
}

/// Fails to compile if the attribute's `group` or `halo` does not suit the kernel.
pub const fn check_sizes<K: KernelFunction>() {
    definition::<K>();
}

#[allow(missing_docs, reason = "hidden from users")]
#[inline]
pub fn launch<'a, K: KernelFunction>(
    queue: &Queue,
    range: <K::WorkItem as Parameter>::Argument<'a>,
    values: <K::Parameters as List>::Arguments<'a>,
) -> Result<()> {
    let definition = const { &definition::<K>() };
    let range = K::WorkItem::range(range);
    let mut arguments = Arguments::new(definition.arrangement, range);
    arguments.lengths(&range[..K::WorkItem::AXES]);
    K::Parameters::bind(values, &mut arguments)
        .map_err(|problem| definition.refuse(Some(arguments.count), problem))?;
    enqueue(queue, definition, (K::translations(), TypeId::of::<K>()), &mut arguments)
}

#[allow(missing_docs, reason = "hidden from users")]
pub fn source<K: KernelFunction>(queue: &Queue) -> Result<String> {
    let key = (TypeId::of::<K>(), target(queue, &Plan::of(queue), true));
    let translation =
        K::translations().get(key, const { &definition::<K>() }).map_err(Error::Launch)?;
    Ok(translation.source(false))
}

#[inline]
fn target(queue: &Queue, plan: &Plan, is_small: bool) -> Target {
    Target {
        is_cpu: plan.strategy == Strategy::Cpu,
        vectorises_outer_loops: queue.device().driver() == Driver::Intel,
        has_shuffles: plan.warps == Warps::Ptx,
        limits_loops: plan.limits_loops,
        repeats_loads: queue.device().bugs().repeats_loads,
        speculates_private_loads: queue.device().bugs().speculates_private_loads,
        is_simulator: queue.device().is_simulator(),
        is_small,
        has_preconditions: true,
    }
}

fn enqueue(
    queue: &Queue,
    definition: &Definition,
    (translations, generics): (&'static Translations, TypeId),
    arguments: &mut Arguments<'_>,
) -> Result<()> {
    let refuse = |problem| Error::from(definition.refuse(None, problem));
    let (plan, range) = (Plan::of(queue), arguments.range);
    let items = range.iter().fold(1u64, |items, &len| items.saturating_mul(len as u64));
    if items.max(arguments.largest_length) > 1 << SIZE_BITS {
        let (global, limit) =
            (arguments.range().to_vec(), usize::try_from(1u64 << SIZE_BITS).unwrap_or(usize::MAX));
        return Err(refuse(LaunchProblem::GlobalSize {
            offset: vec![0; global.len()],
            global,
            limit,
        }));
    }
    let is_small = arguments.largest_length.max(arguments.largest_value) <= 1 << SMALL_SIZE_BITS;
    let target = target(queue, &plan, is_small);
    let translate =
        |target| translations.get((generics, target), definition).map_err(Error::Launch);
    let mut translation = translate(target)?;
    if !translation.kernel.preconditions.iter().flatten().all(|one| one.holds(&arguments.words)) {
        translation = translate(Target { has_preconditions: false, ..target })?;
    }
    if items == 0 {
        let accesses =
            Vec::from_iter(arguments.objects.iter().filter_map(|arg| arg.value.access()));
        return queue.state.prepare_access(&accesses);
    }

    let info = ProgramInfo {
        name: translation.name,
        nodes: &[&translation.kernel.nodes],
        sub_group_size: None,
        is_fragile: queue.device().bugs().crashes_on_many_barriers && translation.has_many_barriers,
    };
    // A translation never moves or ends, so its address tells it from any other program.
    let key = [ptr::from_ref(translation).addr(), 0];
    let kernels = build_cached(queue, bytemuck::cast_slice(&key), &info, |opaque| {
        check_device(queue, definition, translation)?;
        let cpu = format!("#define CPU {}\n", u8::from(target.is_cpu));
        Ok(cpu + &translation.kernel.prelude() + &translation.source(opaque))
    })?;
    let (kernel, Arguments { words, objects, .. }) = (&kernels[0], arguments);
    let limits = &kernel.work_groups[queue.state.device_index];

    let sizes = range::work_sizes(definition, translation, &plan, limits.max_size, range);
    if translation.has_loops {
        sizes.part[..definition.arrangement.axes].iter().for_each(|&len| words.push(len as u64));
    }
    if target.limits_loops {
        words.push(LOOP_PROBE);
    }
    for divisor in &translation.kernel.divisors {
        words.push(reciprocal_word(divisor, words));
    }
    assert_eq!(
        words.len(),
        translation.kernel.argument_words,
        "the words of `{}`",
        translation.name
    );
    words.push(translation.first_site);
    words.resize(words.len().next_multiple_of(WORDS_IN_AN_ARGUMENT), 0);

    let record = translation.needs_fault_record.then(|| queue.state.fault_record()).transpose()?;
    let mut all = SmallVec::<[Arg<'_>; 36]>::new();
    objects.iter().for_each(|&object| all.push(object));
    let mut local_bytes = u128::from(limits.local_mem_size);
    for &number in &translation.sized_at_launch {
        let memory = &translation.kernel.memories[number];
        let bytes =
            u128::from(memory.local_len(words).unwrap_or(u64::MAX)) * memory.element.size() as u128;
        local_bytes += bytes.next_multiple_of(128);
        check_local_memory(queue, local_bytes).map_err(refuse)?;
        all.push(Arg { ty: None, value: Value::Local { bytes } });
    }
    if let Some(record) = &record {
        all.push(Arg::fault_record(record));
    }
    for vector in words.chunks(WORDS_IN_AN_ARGUMENT) {
        all.push(Arg::bytes(bytemuck::cast_slice(vector)));
    }
    // SAFETY: the generated code checks every index that it cannot prove to be in bounds, writes
    // only places that the work-item owns or that are atomic, and has uniform barriers. The
    // arguments come from the same types as its parameters, and their shapes have been checked.
    let outcome = unsafe { kernel.launch(queue, sizes.range, &all) };
    outcome.map_err(|error| match error {
        Error::Launch(refusal) => refuse(refusal.problem),
        other => other,
    })
}

fn check_local_memory(queue: &Queue, bytes: u128) -> Result<(), LaunchProblem> {
    let limit = queue.device().local_mem_size().min(MAX_LOCAL_BYTES);
    if bytes > limit.into() { Err(LaunchProblem::LocalMemory { bytes, limit }) } else { Ok(()) }
}

/// Refuses what a compiler would fail on with a worse message, or crash on.
#[cold]
fn check_device(queue: &Queue, definition: &Definition, translation: &Translation) -> Result<()> {
    let (device, kernel) = (queue.device(), &translation.kernel);
    let refuse = |problem| Error::from(definition.refuse(None, problem));
    if kernel.uses_f64() {
        device.require("computing with `f64`", Capabilities::FP64)?;
    }
    if kernel.nodes.iter().any(|node| node.op == Op::Atomic && node.kind.bytes() == 8) {
        let extensions = ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];
        if let Some(missing) = extensions.into_iter().find(|name| !device.has_extension(name)) {
            return Err(device.unsupported(
                "an atomic operation on 64 bits",
                Requirement::Feature(missing.into()),
            ));
        }
    }
    if let Some(size) = kernel.group
        && size.iter().product::<usize>() > device.max_work_group_size()
    {
        let local = size[..definition.arrangement.axes].to_vec();
        return Err(refuse(LaunchProblem::GroupSize {
            local,
            limit: device.max_work_group_size(),
        }));
    }
    let tiles = kernel.memories.iter().filter(
        |memory| matches!(&memory.storage, Storage::Local { shapes } if !shapes.is_empty()),
    );
    let bytes = tiles
        .map(|tile| u128::from(tile.local_len(&[]).unwrap_or(0)) * tile.element.size() as u128);
    check_local_memory(queue, bytes.sum()).map_err(refuse)?;

    let objects = kernel
        .memories
        .iter()
        .filter(|memory| matches!(memory.storage, Storage::Global { .. } | Storage::Image { .. }));
    let words = [objects.count() + translation.sized_at_launch.len(), kernel.argument_words];
    // The first lot has the fault record too, and the second the number of the first site.
    let bytes =
        words.iter().map(|count| 8 * (count + 1).next_multiple_of(WORDS_IN_AN_ARGUMENT)).sum();
    if bytes > MAX_ARGUMENT_BYTES {
        return Err(refuse(LaunchProblem::ArgumentBytes { bytes, limit: MAX_ARGUMENT_BYTES }));
    }
    Ok(())
}
