//! From generated source to kernels that are checked and cached.

use super::{check::Verdict, maths, options::build_options};
use crate::{
    compute::ir::{DIVIDE, Node},
    context::Context,
    device::{Device, Version},
    error::{Requirement, Result},
    logging::report,
    program::Program,
    queue::Queue,
    runtime::{CachedKernels, InternalKernel},
};

/// What the engine must know about a generated program, besides its source.
pub(crate) struct ProgramInfo<'a> {
    /// For the log.
    pub name: &'a str,
    /// The lists of generated operations in it.
    pub nodes: &'a [&'a [Node]],
    /// The size of sub-group that its kernels require, if they use sub-groups.
    pub sub_group_size: Option<usize>,
    /// Whether the compiler must not optimise it.
    pub is_fragile: bool,
}

/// The kernels of a generated program, from the context's cache or else built from `source`.
///
/// Two programs must differ in `key` if they differ in source or in `info`. `source` is told
/// whether to make its values [opaque](crate::compute::ir::semantics). A hit allocates nothing.
#[inline]
pub(crate) fn build_cached(
    queue: &Queue,
    key: &[u8],
    info: &ProgramInfo<'_>,
    source: impl FnOnce(bool) -> Result<String>,
) -> Result<CachedKernels> {
    let context = queue.context();
    context.0.check()?;
    context.0.kernels.get_or_build(key, || {
        let opaque = check_drivers(context, info.nodes)?;
        build(context, info, &(libraries(context, info.nodes) + &source(opaque)?))
    })
}

/// Whether values must be opaque. One program serves all the context's devices.
#[cold]
fn check_drivers(context: &Context, lists: &[&[Node]]) -> Result<bool> {
    let mut opaque = false;
    for device in context.devices() {
        let verdict = Verdict::of(context, device)?;
        // Even a program with no such list computes indices.
        [&[][..]].iter().chain(lists).try_for_each(|nodes| verdict.check(device, nodes))?;
        opaque |= verdict.opaque;
    }
    Ok(opaque)
}

/// The functions that only some programs call. Each takes a compiler a while to read.
#[cold]
fn libraries(context: &Context, lists: &[&[Node]]) -> String {
    let has = |test: fn(&Node) -> bool| lists.iter().copied().flatten().any(test);
    let mut source = String::new();
    if has(Node::has_reciprocal) {
        source += DIVIDE;
    }
    if context.device().tuning().maths_stops_vectoriser && has(maths::is_used_by) {
        source += &maths::source();
    }
    source
}

#[cold]
fn build(context: &Context, info: &ProgramInfo<'_>, source: &str) -> Result<Vec<InternalKernel>> {
    let mut options = build_options(context, !info.nodes.is_empty())?;
    if info.is_fragile {
        options += " -cl-opt-disable";
    }
    if info.sub_group_size.is_some() {
        let has_3 = context.devices().iter().all(|device| device.version() >= Version::V3_0);
        options += if has_3 { " -cl-std=CL3.0" } else { " -cl-std=CL2.0" };
    }
    report!(Debug, "compiling a generated {} kernel", info.name);
    report!(Trace, "its options are `{options}`, and its source is:\n{source}");
    let program = Program::build_with_options(context, source, &options)?;
    if let Some(size) = info.sub_group_size {
        context.devices().iter().try_for_each(|device| check_sub_groups(&program, device, size))?;
    }
    let handles = program.built().handle.create_all_kernels()?;
    handles.into_iter().map(|handle| InternalKernel::new(handle, context.devices())).collect()
}

/// With sub-groups of another size, shuffles would give wrong values and stray indices.
fn check_sub_groups(program: &Program, device: &Device, required: usize) -> Result<()> {
    for name in program.kernel_names() {
        let kernel = program.kernel(name)?;
        let limits = kernel.work_group_info(device)?;
        // A larger group is refused at launch, and then built again.
        let group = limits.required_size.map_or(required, |size| size[0]).min(limits.max_size);
        let size = kernel.sub_group_info(device, group)?.size;
        if size != required && group > 1 && device.wavefront_width() != Some(size) {
            let missing = Requirement::SubGroupSize { needed: required, found: size };
            return Err(device.unsupported("`Strategy::Gpu`", missing));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::{ProgramInfo, build_cached};
    use crate::{
        Context, Device, Queue, Strategy,
        device::{Plan, Warps},
    };

    #[test]
    fn sub_groups_of_another_size_than_required_are_an_error() {
        let queue = Queue::new(&Context::new(&Device::best().unwrap()).unwrap()).unwrap();
        let Warps::SubGroup(required) = Plan::new(queue.device(), Strategy::Gpu, 256).warps else {
            writeln!(std::io::stderr(), "SKIPPED: the device has no sub-groups to require")
                .unwrap();
            return;
        };
        let build = |size: usize| {
            let info = ProgramInfo {
                name: "test",
                nodes: &[],
                sub_group_size: Some(required),
                is_fragile: false,
            };
            build_cached(&queue, &size.to_ne_bytes(), &info, |_| {
                Ok(format!(
                    "__attribute__((reqd_work_group_size(64, 1, 1), intel_reqd_sub_group_size({size})))
                     kernel void k(global uint* x) {{ x[get_global_id(0)] = get_sub_group_id(); }}"
                ))
            })
        };
        assert_eq!(build(required).unwrap().len(), 1);
        let message = build(required / 2).err().unwrap().to_string();
        assert!(message.contains(&format!("made sub-groups of {}", required / 2)), "{message}");
    }
}
