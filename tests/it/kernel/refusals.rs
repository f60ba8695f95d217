//! Launches that crash or mislead drivers, and so must never reach one.

use safecl::{
    Buffer, Error, In, InOut, Kernel, Local, NdRange, Queue, Result, error::LaunchProblem,
    kernel::KernelArgs,
};

use crate::support::{assert_refused, kernel, queue};

/// The kernels here do nothing, so any launch is sound.
fn launch(
    kernel: &Kernel,
    queue: &Queue,
    range: impl Into<NdRange>,
    args: impl KernelArgs,
) -> Result<()> {
    // SAFETY: see above.
    unsafe { kernel.launch(queue, range, args) }
}

#[test]
fn wrong_arguments_name_the_parameter_and_both_types() {
    let queue = queue();
    let blur = kernel(
        &queue,
        "kernel void blur(global float* x, local int* tile, float sigma) {}",
        "blur",
    );
    let (x, ints) =
        (Buffer::<f32>::zeroed(&queue, 1).unwrap(), Buffer::<i32>::zeroed(&queue, 1).unwrap());
    let tile = Local::<i32>::new(1);
    launch(&blur, &queue, 1, (&x, tile, 1f32)).unwrap();

    assert_eq!(
        launch(&blur, &queue, 1, (&x, tile, 2.5)).unwrap_err().to_string(),
        "kernel `blur`, argument 2 (`float sigma`): expected `f32`, found `f64`"
    );
    assert_refused(launch(&blur, &queue, 1, (&x, tile, 1)), &["sigma", "`f32`", "`i32`"]);
    assert_refused(
        launch(&blur, &queue, 1, (&ints, tile, 1f32)),
        &["global float* x", "Buffer<f32>", "Buffer<i32>"],
    );
    assert_refused(launch(&blur, &queue, 1, (None::<&Buffer<i32>>, tile, 1f32)), &["Buffer<i32>"]);
    assert_refused(
        launch(&blur, &queue, 1, (8u64, tile, 1f32)),
        &["argument 0", "Buffer<f32>", "`u64`"],
    );
    assert_refused(
        launch(&blur, &queue, 1, (&x, &ints, 1f32)),
        &["argument 1", "Local<i32>", "Buffer<i32>"],
    );
    assert_refused(launch(&blur, &queue, 1, (&x, tile, &x)), &["argument 2", "Buffer<f32>"]);
    assert_refused(
        launch(&blur, &queue, 1, (&x, tile)),
        &["expected 3 arguments", "float sigma", "found 2"],
    );
    assert_refused(launch(&blur, &queue, 0, ()), &["found 0"]);
    queue.finish().unwrap();
}

#[test]
fn swapped_borrows_are_refused() {
    let queue = queue();
    for qualifiers in ["global const", "constant"] {
        let source =
            format!("kernel void k({qualifiers} float* x, global float* y, global int* z) {{}}");
        let k = kernel(&queue, &source, "k");
        let [mut x, mut y] = [(); 2].map(|()| Buffer::<f32>::zeroed(&queue, 1).unwrap());
        let z = Buffer::<i32>::zeroed(&queue, 1).unwrap();
        // Either contradiction alone is ordinary, as is one for each of two types.
        launch(&k, &queue, 0, (&x, &mut y, &z)).unwrap();
        launch(&k, &queue, 0, (&x, &y, &z)).unwrap();
        launch(&k, &queue, 0, (&mut x, &mut y, &z)).unwrap();
        let parts = ["argument 0", "swapped with argument 1 (`global float* y`)"];
        assert_refused(launch(&k, &queue, 0, (&mut y, &x, &z)), &parts);
        assert_refused(k.typed::<(InOut<f32>, In<f32>, In<i32>)>(), &parts);
        k.typed::<(In<f32>, InOut<f32>, In<i32>)>().unwrap();
    }
}

#[test]
fn a_buffer_is_not_an_image_nor_a_number_a_sampler() {
    let queue = queue();
    let source = "kernel void image(read_only image2d_t i) {} kernel void sampler(sampler_t s) {}";
    let buffer = Buffer::<f32>::zeroed(&queue, 1).unwrap();
    assert_refused(
        launch(&kernel(&queue, source, "image"), &queue, 1, (&buffer,)),
        &["image2d_t", "Buffer<f32>"],
    );
    assert_refused(
        launch(&kernel(&queue, source, "sampler"), &queue, 1, (1u64,)),
        &["sampler_t", "u64"],
    );
}

#[test]
fn objects_of_another_context_are_refused() {
    let (own, other) = (queue(), queue());
    let take = kernel(&own, "kernel void take(global int* x) {}", "take");
    let foreign = Buffer::<i32>::zeroed(&other, 1).unwrap();
    assert_refused(launch(&take, &own, 1, (&foreign,)), &["argument 0", "another context"]);
    assert_refused(launch(&take, &other, 1, (&foreign,)), &["kernel", "different contexts"]);
}

#[test]
fn impossible_work_sizes_are_refused() {
    let queue = queue();
    let idle = kernel(&queue, "kernel void idle() {}", "idle");
    let refused = |range: NdRange, part: &str| {
        assert_refused(launch(&idle, &queue, range, ()), &["kernel `idle`", part])
    };
    let most = queue.device().max_work_group_size();
    refused(
        NdRange::new(100).local(64),
        "local size 64 does not divide global size 100 in dimension 0",
    );
    refused(NdRange::new([4, 4]).local([4, 0]), "local size 0 in dimension 1");
    refused(NdRange::new(0).local(0), "local size 0");
    refused(NdRange::new(1 << 30).local(1 << 30), "is not between 1 and");
    refused(NdRange::new([most, 2]).local([most, 2]), "work-items in a group");
    refused(NdRange::new([1 << 31, 1 << 31, 4]), "exceeds the device's limit");
    refused(NdRange::new(2).offset(usize::MAX), "exceeds the device's limit");
    refused(NdRange::new([4, 4]).local(4), "local size has 1 dimensions");
    refused(NdRange::new(4).offset([1, 1]), "offset has 2 dimensions");
    #[cfg(target_pointer_width = "64")]
    if queue.device().platform().name() == "Portable Computing Language" {
        refused(NdRange::new((1 << 32) + 15).local(1), "4294967311 work-groups");
        // It is a prime.
        refused(NdRange::new((1 << 32) + 15), "4294967311 work-groups");
    }
    launch(&idle, &queue, 1, ()).unwrap();
}

#[test]
fn a_required_group_size_is_enforced() {
    let queue = queue();
    let source = "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void tiled() {}";
    let tiled = kernel(&queue, source, "tiled");
    assert_refused(
        launch(&tiled, &queue, NdRange::new([8, 8]).local([2, 2]), ()),
        &["[2, 2, 1]", "[4, 2, 1]"],
    );
    assert_refused(
        launch(&tiled, &queue, [6, 2], ()),
        &["local size 4 does not divide global size 6"],
    );
    assert_refused(launch(&tiled, &queue, 8, ()), &["dimension 1"]);
    launch(&tiled, &queue, [8, 4], ()).unwrap();
}

#[test]
fn too_much_local_or_constant_memory_is_refused() {
    let queue = queue();
    let source = "kernel void use(local uchar* a, local ulong* b, constant uchar* c) {}";
    let kernel = kernel(&queue, source, "use");
    let (limit, null) = (queue.device().local_mem_size() as usize, None::<&Buffer<u8>>);
    for (a, b) in [(limit, 1), (1, limit / 8), (usize::MAX, usize::MAX)] {
        let refusal = launch(&kernel, &queue, 1, (Local::<u8>::new(a), Local::<u64>::new(b), null));
        let Err(Error::Launch(error)) = refusal else { panic!("{refusal:?}") };
        assert!(matches!(error.problem, LaunchProblem::LocalMemory { .. }), "{error}");
    }

    let limit = queue.device().max_constant_buffer_size() as usize;
    let large = Buffer::<u8>::zeroed(&queue, limit + 1).unwrap();
    let with = |view| launch(&kernel, &queue, 1, (Local::<u8>::new(1), Local::<u64>::new(0), view));
    assert_refused(with(large.slice(..).unwrap()), &["argument 2", "`constant` memory"]);
    with(large.slice(..limit).unwrap()).unwrap();
    queue.finish().unwrap();
}
