//! Shared virtual memory. The bare calls are sound because every array has `len` words.

use std::ptr::null;

use opencl_sys as sys;
use safecl::{Capabilities, Program, Result, Svm};

use crate::{
    case::{Case, Measured, Operation},
    launches::{FACTOR, SOURCE},
    support::bare::{Ptr, call, enqueue, ok, set_arg},
};

const fn shared(name: &'static str, measure: fn(&Case) -> Result<Measured>) -> Operation {
    Operation::linear(name, measure).needs(Capabilities::SVM)
}

pub const OPERATIONS: &[Operation] = &[
    shared("svm-filled", filled),
    shared("svm-write", write),
    shared("svm-read", read),
    shared("svm-copy", copy),
    shared("svm-fill", fill),
    shared("svm-map", map),
    shared("svm-launch", launch),
];

const VALUE: u32 = 0x0102_0304;

fn loaded(case: &Case) -> Result<(Vec<u32>, Svm<u32>)> {
    let data = case.random(1, |bits| bits as u32);
    Svm::from_slice(&case.queue, &data).map(|memory| (data, memory))
}

/// Races two ways to get `expected` into zeroed memory.
fn race_into(
    case: &Case,
    expected: &[u32],
    ours: impl FnMut(&mut Svm<u32>) -> Result<()>,
    bare: impl Fn(Ptr),
) -> Result<Measured> {
    let is_right = |memory: &mut Svm<u32>| Ok(memory.to_vec(&case.queue)? == expected);
    case.beside_c(Svm::zeroed(&case.queue, case.len)?, ours, is_right, |memory| {
        bare(memory.as_raw())
    })
}

unsafe fn fill_bare(case: &Case, memory: Ptr) {
    let (queue, pattern) = (case.queue.as_raw(), VALUE.to_ne_bytes());
    // SAFETY: see the top of the file.
    unsafe {
        enqueue!(clEnqueueSVMMemFill(queue, memory, pattern.as_ptr().cast(), 4, 4 * case.len))
    }
}

unsafe fn copy_bare(case: &Case, blocking: u32, to: Ptr, from: Ptr) {
    // SAFETY: see the top of the file.
    unsafe { enqueue!(clEnqueueSVMMemcpy(case.queue.as_raw(), blocking, to, from, 4 * case.len)) }
}

fn filled(case: &Case) -> Result<Measured> {
    let (queue, context) = (&case.queue, case.queue.context().as_raw());
    case.making(
        || Svm::filled(queue, case.len, VALUE),
        |memory| Ok(memory.to_vec(queue)? == vec![VALUE; case.len]),
        // SAFETY: the memory is freed after the fill has ended.
        || unsafe {
            let memory = call!(clSVMAlloc(context, sys::CL_MEM_READ_WRITE, 4 * case.len, 0));
            fill_bare(case, memory);
            ok(call!(clFinish(queue.as_raw())));
            call!(clSVMFree(context, memory));
        },
    )
}

fn write(case: &Case) -> Result<Measured> {
    let data = case.random(1, |bits| bits as u32);
    // SAFETY: the call blocks.
    let bare = |memory| unsafe { copy_bare(case, 1, memory, data.as_ptr().cast_mut().cast()) };
    race_into(case, &data, |memory| memory.write(&case.queue, &data), bare)
}

fn read(case: &Case) -> Result<Measured> {
    let (data, memory) = loaded(case)?;
    case.beside_c(
        vec![0; case.len],
        |host| memory.read(&case.queue, host),
        |host| Ok(*host == data),
        // SAFETY: the call blocks.
        |host| unsafe { copy_bare(case, 1, host.as_mut_ptr().cast(), memory.as_raw()) },
    )
}

fn copy(case: &Case) -> Result<Measured> {
    let (data, source) = loaded(case)?;
    // SAFETY: see the top of the file.
    let bare = |memory| unsafe { copy_bare(case, 0, memory, source.as_raw()) };
    race_into(case, &data, |memory| memory.copy_from(&case.queue, &source), bare)
}

fn fill(case: &Case) -> Result<Measured> {
    // SAFETY: see the top of the file.
    let bare = |memory| unsafe { fill_bare(case, memory) };
    race_into(case, &vec![VALUE; case.len], |memory| memory.fill(&case.queue, VALUE), bare)
}

fn map(case: &Case) -> Result<Measured> {
    let ((data, memory), queue) = (loaded(case)?, case.queue.as_raw());
    case.beside_c(
        memory,
        |memory| memory.map_host(&case.queue)?.unmap(),
        |memory| Ok(*memory.map_host(&case.queue)? == data),
        // SAFETY: see the top of the file.
        |memory| unsafe {
            let flags = sys::CL_MAP_READ | sys::CL_MAP_WRITE;
            enqueue!(clEnqueueSVMMap(queue, 1, flags, memory.as_raw(), 4 * case.len));
            enqueue!(clEnqueueSVMUnmap(queue, memory.as_raw()));
        },
    )
}

fn launch(case: &Case) -> Result<Measured> {
    // Whole groups, as for buffers.
    let case = &Case { len: case.len.next_multiple_of(64), ..case.on(case.queue.clone()) };
    let (queue, x) = (&case.queue, Svm::filled(&case.queue, case.len, 1u32)?);
    let kernel = Program::build(queue.context(), SOURCE)?.kernel("add")?;
    race_into(
        case,
        &vec![FACTOR; case.len],
        // SAFETY: each work-item touches its own elements.
        |y| unsafe { kernel.launch(queue, case.len, (y, &x, FACTOR)) },
        // SAFETY: as above.
        |y| unsafe {
            let (queue, kernel) = (queue.as_raw(), kernel.as_raw());
            ok(call!(clSetKernelArgSVMPointer(kernel, 0, y)));
            ok(call!(clSetKernelArgSVMPointer(kernel, 1, x.as_raw())));
            set_arg(kernel, 2, &FACTOR);
            enqueue!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &case.len, null()));
        },
    )
}
