use safecl::{Buffer, Capabilities, In, InOut, Pipe, Program, Version};

use crate::support::{assert_refused, queue_with, second_queue};

const SOURCE: &str = "
kernel void produce(write_only pipe uint out, global const uint* x) {
    uint packet = x[get_global_id(0)];
    write_pipe(out, &packet);
}
kernel void consume(read_only pipe uint in, global uint* y) {
    uint packet;
    if (read_pipe(in, &packet) == 0) y[get_global_id(0)] = packet;
}";

#[test]
fn packets_pass_from_one_kernel_to_the_next() {
    let Some(queue) = queue_with(Capabilities::PIPES, |queue| Pipe::<u32>::new(queue.context(), 4))
    else {
        return;
    };
    let (context, other) = (queue.context(), second_queue(&queue));
    let program = Program::builder()
        .source("pipe.cl", SOURCE)
        .language(Version::V2_0)
        .build(context)
        .unwrap();
    let produce =
        program.kernel("produce").unwrap().typed::<(InOut<Pipe<u32>>, In<u32>)>().unwrap();
    let consume = program.kernel("consume").unwrap();
    let values: Vec<u32> = (1..=64).collect();
    let (x, mut y) =
        (Buffer::from_slice(&queue, &values).unwrap(), Buffer::<u32>::zeroed(&queue, 64).unwrap());
    let created = Pipe::<u32>::new(context, 64).unwrap();
    // SAFETY: the pipe is alive and idle, and its first owner is not used again.
    let (mut pipe, wide) = unsafe {
        (
            Pipe::<u32>::from_raw(context, created.as_raw()).unwrap(),
            Pipe::<u64>::from_raw(context, created.as_raw()),
        )
    };
    drop(created);
    assert_refused(wide, &["packets of 4 bytes", "`u64` takes 8"]);
    assert_eq!(pipe.capacity(), 64);

    // SAFETY: each work-item touches its own element, and the wrong launches are refused.
    unsafe {
        produce.launch(&queue, 64, (&mut pipe, &x)).unwrap();
        assert_refused(consume.launch(&queue, 64, (&x, &mut y)), &["argument 0", "Buffer<u32>"]);
        let mut floats = Pipe::<f32>::new(context, 1).unwrap();
        assert_refused(
            consume.launch(&queue, 64, (&mut floats, &mut y)),
            &["argument 0", "pipe uint"],
        );
        consume.launch(&other, 64, (&mut pipe, &mut y)).unwrap();
    }
    let mut received = y.to_vec(&queue).unwrap();
    received.sort();
    assert_eq!(received, values);
    if queue.device().platform().name().starts_with("Intel") {
        assert_refused(Pipe::<i32>::new(context, 1_073_741_793), &["4294967172 bytes"]);
    }
    assert_refused(Pipe::<u32>::new(context, 0), &["at least one packet"]);
    assert_refused(Pipe::<[u8; 1 << 20]>::new(context, 1), &["packets of 1048576 bytes"]);
}
