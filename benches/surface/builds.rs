//! Programs and kernels.

use std::ptr::{null, null_mut};

use safecl::{Capabilities, Context, In, InOut, Program, Result};

use crate::{
    case::{Case, Measured, Operation},
    launches::SOURCE,
    spirv::spirv,
    support::bare::{Ptr, call, create, ok},
};

pub const OPERATIONS: &[Operation] = &[
    Operation::fixed("program-build-new", new),
    Operation::fixed("program-build-again", again),
    Operation::fixed("program-from-binary", from_binary),
    Operation::fixed("program-from-il", from_il).needs(Capabilities::IL),
    Operation::fixed("program-link", link).needs(Capabilities::LINKER),
    Operation::fixed("kernel-new", kernel::<false>),
    Operation::fixed("kernel-new-typed", kernel::<true>),
];

fn is_right(program: Program) -> Result<bool> {
    Ok(program.kernel("add")?.name() == "add" && program.kernel_names().len() == 2)
}

fn bare_program(context: &Context, source: &str) -> Ptr {
    let (mut text, len) = (source.as_ptr().cast(), source.len());
    // SAFETY: there is one string, of that length.
    unsafe { create!(clCreateProgramWithSource(context.as_raw(), 1, &mut text, &len)) }
}

/// Builds a program and releases it.
///
/// # Safety
///
/// The caller must own a reference to it.
unsafe fn build_bare(program: Ptr) {
    // SAFETY: the caller's promise.
    unsafe {
        ok(call!(clBuildProgram(program, 0, null(), c"".as_ptr(), None, null_mut())));
        ok(call!(clReleaseProgram(program)));
    }
}

/// Source that no cache has seen.
fn new(case: &Case) -> Result<Measured> {
    let context = case.queue.context();
    let source = || format!("{SOURCE}\nulong unique_{}(void) {{ return 1; }}", fastrand::u64(..));
    // SAFETY: the new reference is ours.
    let bare = || unsafe { build_bare(bare_program(context, &source())) };
    case.making(|| Program::build(context, &source()), is_right, bare)
}

fn again(case: &Case) -> Result<Measured> {
    let context = case.queue.context();
    // SAFETY: the new reference is ours.
    let bare = || unsafe { build_bare(bare_program(context, SOURCE)) };
    case.making(|| Program::build(context, SOURCE), is_right, bare)
}

fn from_binary(case: &Case) -> Result<Measured> {
    let (context, device) = (case.queue.context(), case.queue.device().as_raw());
    let program = Program::build(context, SOURCE)?;
    let (package, binary) = (program.to_binary()?, program.device_binaries()?.remove(0));
    // SAFETY: both binaries come from this device, and the new reference is ours.
    unsafe {
        case.making(
            || Program::from_binary(context, &package),
            is_right,
            || {
                let (context, len, mut bytes) = (context.as_raw(), binary.len(), binary.as_ptr());
                build_bare(create!(clCreateProgramWithBinary(
                    context,
                    1,
                    &device,
                    &len,
                    &mut bytes,
                    null_mut()
                )));
            },
        )
    }
}

fn from_il(case: &Case) -> Result<Measured> {
    let (context, module) = (case.queue.context(), spirv());
    let (start, len) = (module.as_ptr().cast(), module.len());
    // SAFETY: the module is valid, and the new reference is ours.
    unsafe {
        case.making(
            || Program::from_il(context, &module),
            |program| Ok(program.kernel("k")?.name() == "k"),
            || build_bare(create!(clCreateProgramWithIL(context.as_raw(), start, len))),
        )
    }
}

fn link(case: &Case) -> Result<Measured> {
    let context = case.queue.context();
    let ours = || {
        Program::link(context, &[&Program::builder().source("add.cl", SOURCE).compile(context)?])
    };
    // SAFETY: both new references are ours.
    case.making(ours, is_right, || unsafe {
        let (object, options) = (bare_program(context, SOURCE), c"".as_ptr());
        ok(call!(clCompileProgram(
            object,
            0,
            null(),
            options,
            0,
            null(),
            null_mut(),
            None,
            null_mut()
        )));
        let program = create!(clLinkProgram(
            context.as_raw(),
            0,
            null(),
            options,
            1,
            &object,
            None,
            null_mut()
        ));
        [program, object].into_iter().for_each(|program| ok(call!(clReleaseProgram(program))));
    })
}

fn kernel<const TYPED: bool>(case: &Case) -> Result<Measured> {
    let program = Program::build(case.queue.context(), SOURCE)?;
    let ours = || {
        let kernel = program.kernel("add")?;
        if TYPED {
            kernel.typed::<(InOut<u32>, In<u32>, u32)>()?;
        }
        Ok(kernel)
    };
    // SAFETY: the program is alive, and the new reference is ours.
    case.making(
        ours,
        |kernel| Ok(kernel.name() == "add"),
        || unsafe {
            ok(call!(clReleaseKernel(create!(clCreateKernel(program.as_raw(), c"add".as_ptr())))));
        },
    )
}
