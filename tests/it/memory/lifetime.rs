//! Everything that a command uses may be dropped before the command runs.

use safecl::{
    Addressing, Buffer, Coordinates, Filter, Image1dBuffer, Image2d, Queue, Sampler, UserEvent,
    pixel::Rgba,
};

use crate::support::{kernel, queue, second_queue, within_a_minute};

const SOURCE: &str = "
kernel void gather(global uint* out, read_only image1d_buffer_t row, read_only image2d_t picture,
                   sampler_t sampler, global const uint* view) {
    out[0] = read_imageui(row, 1).x;
    out[1] = read_imageui(picture, sampler, (int2)(5, 5)).x;
    out[2] = *view;
}";

#[test]
fn a_launch_keeps_its_kernel_and_arguments_alive() {
    drop_before_the_launch_runs(queue());
    drop_before_the_launch_runs(second_queue(&queue()));
}

fn drop_before_the_launch_runs(queue: Queue) {
    let objects = |value: u32, addressing| {
        let row = Buffer::filled(&queue, 2, [value; 4]).unwrap();
        (
            Image1dBuffer::<Rgba<u32>>::new(row).unwrap(),
            Image2d::<Rgba<u32>>::filled(&queue, [2, 2], [value + 1; 4]).unwrap(),
            Sampler::new(queue.context(), Coordinates::Pixels, addressing, Filter::Nearest)
                .unwrap(),
            Buffer::filled(&queue, 2048, value + 2).unwrap(),
        )
    };
    let gather = kernel(&queue, SOURCE, "gather");
    let mut out = Buffer::<u32>::zeroed(&queue, 3).unwrap();
    let (row, picture, sampler, buffer) = objects(1, Addressing::ClampToEdge);
    // SAFETY: the event is set below, before any wait, and the one work-item stays within bounds.
    let gate = unsafe {
        let gate = UserEvent::new(queue.context()).unwrap();
        queue.wait_for(gate.event()).unwrap();
        let args = (&mut out, &row, &picture, &sampler, buffer.slice(1024..).unwrap());
        gather.launch(&queue, 1, args).unwrap();
        gate
    };
    drop((gather, row, picture, sampler, buffer));
    // These would take the places of what was freed.
    let _others = objects(7, Addressing::Clamp);
    gate.complete().unwrap();
    assert_eq!(out.to_vec(&queue).unwrap(), [1, 2, 3]);
}

#[test]
fn thousands_of_samplers_come_and_go_beside_an_out_of_order_queue() {
    within_a_minute(|| {
        let queue = second_queue(&queue());
        let mut x = Buffer::<u32>::zeroed(&queue, 1).unwrap();
        // SAFETY: the event is set below, before any wait.
        let gate = unsafe { UserEvent::new(queue.context()) }.unwrap();
        queue.wait_for(gate.event()).unwrap();
        x.fill(&queue, 7).unwrap();
        for _ in 0..5000 {
            Sampler::new(queue.context(), Coordinates::Pixels, Addressing::Clamp, Filter::Nearest)
                .unwrap();
        }
        gate.complete().unwrap();
        assert_eq!(x.to_vec(&queue).unwrap(), [7]);
    });
}
