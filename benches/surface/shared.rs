//! Shared virtual memory. The bare calls are sound because every array has `len` words.

use std::ptr::null;

use opencl_sys as sys;
use safecl::{
    Capabilities, FineSvm, Program, Result, Svm,
    memory::svm::{Coarse, Fine, Grain, SharedSlice},
};

use crate::{
    case::{Case, Measured, Operation},
    launches::{FACTOR, SOURCE},
    support::bare::{Ptr, call, enqueue, ok, set_arg},
};

const fn shared(name: &'static str, measure: fn(&Case) -> Result<Measured>) -> Operation {
    Operation::linear(name, measure).needs(Capabilities::SVM)
}

const fn fine(name: &'static str, measure: fn(&Case) -> Result<Measured>) -> Operation {
    Operation::linear(name, measure).needs(Capabilities::SVM_FINE_GRAIN)
}

pub const OPERATIONS: &[Operation] = &[
    shared("svm-filled", filled),
    shared("svm-write", write::<Coarse>),
    shared("svm-read", read::<Coarse>),
    shared("svm-copy", copy::<Coarse>),
    shared("svm-fill", fill::<Coarse>),
    shared("svm-map", map),
    shared("svm-launch", launch::<Coarse>),
    fine("svm-fine-write", write::<Fine>),
    fine("svm-fine-read", read::<Fine>),
    fine("svm-fine-copy", copy::<Fine>),
    fine("svm-fine-fill", fill::<Fine>),
    fine("svm-fine-launch", launch::<Fine>),
    fine("svm-fine-as-mut-slice", borrow),
];

const VALUE: u32 = 0x0102_0304;

fn loaded<G: Grain>(case: &Case) -> Result<(Vec<u32>, SharedSlice<u32, G>)> {
    let data = case.random(1, |bits| bits as u32);
    SharedSlice::from_slice(&case.queue, &data).map(|memory| (data, memory))
}

/// Races two ways to get `expected` into zeroed memory.
fn race_into<G: Grain>(
    case: &Case,
    expected: &[u32],
    ours: impl FnMut(&mut SharedSlice<u32, G>) -> Result<()>,
    bare: impl Fn(Ptr),
) -> Result<Measured> {
    let is_right = |memory: &mut SharedSlice<u32, G>| Ok(memory.to_vec(&case.queue)? == expected);
    case.beside_c(SharedSlice::zeroed(&case.queue, case.len)?, ours, is_right, |memory| {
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

fn write<G: Grain>(case: &Case) -> Result<Measured> {
    let data = case.random(1, |bits| bits as u32);
    // SAFETY: the call blocks.
    let bare = |memory| unsafe { copy_bare(case, 1, memory, data.as_ptr().cast_mut().cast()) };
    race_into::<G>(case, &data, |memory| memory.write(&case.queue, &data), bare)
}

fn read<G: Grain>(case: &Case) -> Result<Measured> {
    let (data, memory) = loaded::<G>(case)?;
    case.beside_c(
        vec![0; case.len],
        |host| memory.read(&case.queue, host),
        |host| Ok(*host == data),
        // SAFETY: the call blocks.
        |host| unsafe { copy_bare(case, 1, host.as_mut_ptr().cast(), memory.as_raw()) },
    )
}

fn copy<G: Grain>(case: &Case) -> Result<Measured> {
    let (data, source) = loaded::<G>(case)?;
    // SAFETY: see the top of the file.
    let bare = |memory| unsafe { copy_bare(case, 0, memory, source.as_raw()) };
    race_into::<G>(case, &data, |memory| memory.copy_from(&case.queue, &source), bare)
}

fn fill<G: Grain>(case: &Case) -> Result<Measured> {
    // SAFETY: see the top of the file.
    let bare = |memory| unsafe { fill_bare(case, memory) };
    race_into::<G>(case, &vec![VALUE; case.len], |memory| memory.fill(&case.queue, VALUE), bare)
}

fn map(case: &Case) -> Result<Measured> {
    let ((data, memory), queue) = (loaded::<Coarse>(case)?, case.queue.as_raw());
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

/// C must finish the queue before it looks.
fn borrow(case: &Case) -> Result<Measured> {
    case.beside_c(
        FineSvm::<u32>::zeroed(&case.queue, case.len)?,
        |memory| memory.as_mut_slice().map(|all| all[0] = VALUE),
        |memory| Ok(memory.to_vec(&case.queue)?[0] == VALUE),
        // SAFETY: see the top of the file; no command is running.
        |memory| unsafe {
            ok(call!(clFinish(case.queue.as_raw())));
            memory.as_raw().cast::<u32>().write(VALUE);
        },
    )
}

fn launch<G: Grain>(case: &Case) -> Result<Measured> {
    // Whole groups, as for buffers.
    let case = &Case { len: case.len.next_multiple_of(64), ..case.on(case.queue.clone()) };
    let (queue, x) = (&case.queue, SharedSlice::<_, G>::filled(&case.queue, case.len, 1u32)?);
    let kernel = Program::build(queue.context(), SOURCE)?.kernel("add")?;
    race_into::<G>(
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
