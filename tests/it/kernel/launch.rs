use safecl::{Args, Buffer, Float3, In, InOut, Local, NdRange, Queue};

use crate::support::{assert_refused, is_simulator, kernel, queue};

const SAXPY: &str = "kernel void saxpy(global float* y, global float* x, float a) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}";

#[test]
fn ranges_have_up_to_three_dimensions_an_offset_and_a_local_size() {
    let queue = queue();
    let source = "kernel void ids(global uint* out) {
        size_t i = 0;
        for (int d = 2; d >= 0; d--)
            i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);
        out[i] = get_global_id(0) + 10 * get_global_id(1) + 100 * get_global_id(2) + 1000 * get_local_size(0);
    }";
    let ids = kernel(&queue, source, "ids");
    let run = |range: NdRange, len| {
        let mut out = Buffer::<u32>::zeroed(&queue, len).unwrap();
        // SAFETY: each work-item writes its own element.
        unsafe { ids.launch(&queue, range, (&mut out,)).unwrap() };
        out.to_vec(&queue).unwrap()
    };
    assert_eq!(run(NdRange::new(4).local(2).offset(5), 4), [2005, 2006, 2007, 2008]);
    assert_eq!(run(NdRange::new((2, 2)).local([1, 2]), 4), [1000, 1001, 1010, 1011]);
    assert_eq!(run(NdRange::new([1, 1, 2]).offset([1, 2, 3]), 2), [1321, 1421]);
    assert_eq!(run([3, 0].into(), 1), [0]);
}

#[test]
fn views_work_as_arguments_at_any_offset() {
    let queue = queue();
    let saxpy = kernel(&queue, SAXPY, "saxpy");
    let ramp: Vec<f32> = (0..600).map(|index| index as f32).collect();
    let x = Buffer::from_slice(&queue, &ramp).unwrap();
    let mut y = Buffer::<f32>::zeroed(&queue, 600).unwrap();
    let mut expected = vec![0.0; 600];
    for (to, from) in [(0, 0), (1, 3), (32, 256), (256, 7), (512, 512), (256, 7)] {
        let args = (y.slice_mut(to..to + 50).unwrap(), x.slice(from..from + 50).unwrap(), 2.0f32);
        // SAFETY: each work-item touches its own element of each view.
        unsafe { saxpy.launch(&queue, 50, args).unwrap() };
        (0..50).for_each(|index| expected[to + index] += 2.0 * ramp[from + index]);
        assert_eq!(y.to_vec(&queue).unwrap(), expected);
    }
}

#[test]
fn views_at_odd_offsets_outlive_their_buffer_and_may_be_constant() {
    let queue = queue();
    queue.context().set_pool_limit(0);
    let source = "kernel void add(global uint* y, constant uint* a, global const uint* b) {
        y[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
    }";
    let add = kernel(&queue, source, "add");
    let mut y = Buffer::<u32>::zeroed(&queue, 4).unwrap();
    let x = Buffer::filled(&queue, 1 << 20, 4u32).unwrap();
    let args = (y.slice_mut(1..).unwrap(), x.slice(1..4).unwrap(), x.slice(1..).unwrap());
    // SAFETY: each work-item touches its own element of each view.
    unsafe { add.launch(&queue, 3, args).unwrap() };
    drop(x);
    assert_eq!(y.to_vec(&queue).unwrap(), [0, 8, 8, 8]);
}

#[test]
fn hundreds_of_overlapping_views_come_and_go() {
    let queue = queue();
    let source =
        "kernel void add(global uint* sum, global uint* a, global uint* b) { *sum += *a + *b; }";
    let add = kernel(&queue, source, "add");
    let step = queue.device().mem_base_addr_align() as usize / 32;
    let ramp = Buffer::from_slice(&queue, &(0..603 * step as u32).collect::<Vec<_>>()).unwrap();
    let mut sum = Buffer::<u32>::zeroed(&queue, 1).unwrap();
    let window = |index: usize| ramp.slice(index * step..(index + 3) * step).unwrap();
    for index in 0..600 {
        // SAFETY: the one work-item touches the first element of each.
        unsafe { add.launch(&queue, 1, (&mut sum, window(index), window(index + 1))).unwrap() };
    }
    drop(ramp);
    queue.context().trim();
    assert_eq!(sum.to_vec(&queue).unwrap(), [600 * 600 * step as u32]);
}

#[test]
fn typed_kernels_take_buffers_and_views() {
    let queue = queue();
    let saxpy = kernel(&queue, SAXPY, "saxpy");
    assert_refused(saxpy.typed::<(InOut<f32>, In<i32>, f32)>(), &["argument 1", "Buffer<i32>"]);
    assert_refused(saxpy.typed::<(InOut<f32>,)>(), &["expected 3 arguments", "found 1"]);

    let saxpy = saxpy.typed::<(InOut<f32>, In<f32>, f32)>().unwrap();
    let x = Buffer::from_slice(&queue, &[1.0, 2.0]).unwrap();
    let mut y = Buffer::zeroed(&queue, 2).unwrap();
    // SAFETY: each work-item touches its own element of `x` and `y`.
    unsafe {
        saxpy.launch(&queue, 2, (&mut y, &x, 2.0)).unwrap();
        let args = (&mut y.slice_mut(..1).unwrap() as _, &x.slice(1..).unwrap() as _, 1.0);
        saxpy.launch_with_event(&queue, 1, args).unwrap().wait().unwrap();
    }
    assert_eq!(y.to_vec(&queue).unwrap(), [4.0, 4.0]);
}

#[test]
fn local_memory_constant_memory_vectors_and_null_pointers() {
    let queue = queue();
    let source = "kernel __attribute__((reqd_work_group_size(4, 1, 1)))
    void mirror(global float* out, constant float* in, global float* bias, local float* tile, float3 scale) {
        tile[get_local_id(0)] = in[get_global_id(0)] * scale.z;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[3 - get_local_id(0)] + (bias ? *bias : 0);
    }";
    let mirror = kernel(&queue, source, "mirror");
    assert_eq!(mirror.work_group_info(queue.device()).unwrap().required_size, Some([4, 1, 1]));
    let input = Buffer::from_slice(&queue, &[1.0f32, 2.0, 3.0, 4.0]).unwrap();
    for (bias, expected) in [(None, [8.0, 6.0, 4.0, 2.0]), (Some(&input), [9.0, 7.0, 5.0, 3.0])] {
        let mut out = Buffer::<f32>::zeroed(&queue, 4).unwrap();
        let args = (&mut out, &input, bias, Local::<f32>::new(4), Float3::new([0.0, 1.0, 2.0]));
        // SAFETY: one group of four, which is the length of every array.
        unsafe { mirror.launch(&queue, 4, args).unwrap() };
        assert_eq!(out.to_vec(&queue).unwrap(), expected);
    }
}

#[test]
fn a_small_kernel_runs_in_the_devices_largest_group() {
    let queue = queue();
    let source = "kernel void mirror(global uint* out, local uint* tile) {
        tile[get_local_id(0)] = get_local_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    }";
    let size = queue.device().max_work_group_size().min(1024);
    let mut out = Buffer::<u32>::zeroed(&queue, size).unwrap();
    let (range, args) = (NdRange::new(size).local(size), (&mut out, Local::<u32>::new(size)));
    // SAFETY: one group, as large as both arrays.
    unsafe { kernel(&queue, source, "mirror").launch(&queue, range, args).unwrap() };
    assert!(out.to_vec(&queue).unwrap().into_iter().eq((0..size as u32).rev()));
}

#[test]
fn nearly_all_of_local_memory_can_be_used() {
    let queue = queue();
    let source = "kernel void ends(global uchar* out, local uchar* a, local uchar* b, uint n) {
        a[0] = 1; b[n - 1] = 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = a[0] + b[n - 1];
    }";
    let ends = kernel(&queue, source, "ends");
    let own = ends.work_group_info(queue.device()).unwrap().local_mem_size;
    let mut out = Buffer::<u8>::zeroed(&queue, 1).unwrap();
    for spare in [0, 256] {
        let n = queue.device().local_mem_size() - own - 1 - spare;
        let args = (&mut out, Local::<u8>::new(1), Local::<u8>::new(n as usize), n as u32);
        // SAFETY: one work-item, within each array.
        let launched = unsafe { ends.launch(&queue, 1, args) };
        // A driver may need some padding, but must not crash for the lack of it.
        assert!(launched.is_ok() || spare == 0, "{launched:?}");
    }
    assert_eq!(out.to_vec(&queue).unwrap(), [3]);
}

#[test]
fn thirty_two_arguments_as_a_tuple_or_a_list() {
    let queue = queue();
    let parameters: String = (1..32).map(|index| format!(", int a{index}")).collect();
    let terms: String = (1..32).map(|index| format!(" + {index} * a{index}")).collect();
    let source = format!("kernel void sum(global int* out{parameters}) {{ *out = *out{terms}; }}");
    let sum = kernel(&queue, &source, "sum");
    let mut out = Buffer::<i32>::zeroed(&queue, 1).unwrap();
    // SAFETY: the one work-item touches the one element.
    unsafe {
        let all = (
            &mut out, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
            22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
        );
        sum.launch(&queue, 1, all).unwrap();
        let mut args = Args::new();
        args.push(&mut out).extend(1..32);
        sum.launch(&queue, 1, &mut args).unwrap();
        sum.launch(&queue, 1, args).unwrap();
    }
    assert_eq!(out.to_vec(&queue).unwrap(), [3 * (1..32).map(|n| n * n).sum::<i32>()]);
}

#[test]
fn threads_with_queues_of_their_own_share_a_view_at_an_odd_offset() {
    let first = queue();
    let saxpy = kernel(&first, SAXPY, "saxpy");
    let x = Buffer::filled(&first, 17, 1.0f32).unwrap();
    let rounds = if is_simulator() { 20 } else { 2000 };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let queue = Queue::new(first.context()).unwrap();
                let mut y = Buffer::<f32>::zeroed(&queue, 16).unwrap();
                for _ in 0..rounds {
                    let args = (&mut y, x.slice(1..).unwrap(), 1.0f32);
                    // SAFETY: each work-item touches its own element of the view and of `y`.
                    unsafe { saxpy.launch(&queue, 16, args).unwrap() };
                }
                assert_eq!(y.to_vec(&queue).unwrap(), [rounds as f32; 16]);
            });
        }
    });
}

#[test]
fn threads_share_one_kernel() {
    let shared = queue();
    let saxpy = kernel(&shared, SAXPY, "saxpy");
    let x = Buffer::filled(&shared, 16, 1.0f32).unwrap();
    let rounds = if is_simulator() { 20 } else { 300 };
    std::thread::scope(|scope| {
        for thread in 1..=6 {
            let (shared, saxpy, x) = (&shared, &saxpy, &x);
            scope.spawn(move || {
                let queue = if thread % 2 == 0 {
                    shared.clone()
                } else {
                    Queue::new(shared.context()).unwrap()
                };
                let mut y = Buffer::<f32>::zeroed(&queue, 16).unwrap();
                for _ in 0..rounds {
                    // SAFETY: each work-item touches its own element of `x` and `y`.
                    unsafe { saxpy.launch(&queue, 16, (&mut y, x, thread as f32)).unwrap() };
                }
                assert_eq!(y.to_vec(&queue).unwrap(), [(thread * rounds) as f32; 16]);
            });
        }
    });
}

#[test]
fn a_kernel_may_have_the_name_of_a_built_in_function() {
    let queue = queue();
    let source = "kernel void step(global int* x) { *x = 7; } kernel void advance(int n) {}";
    let step = kernel(&queue, source, "step");
    assert_eq!((step.name(), step.program().kernel_names()), ("step", vec!["advance", "step"]));
    let mut x = Buffer::<i32>::zeroed(&queue, 1).unwrap();
    // SAFETY: the kernel writes one element.
    unsafe { step.launch(&queue, 1, (&mut x,)) }.unwrap();
    assert_eq!(x.to_vec(&queue).unwrap(), [7]);
}
