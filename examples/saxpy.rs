//! Computes `y += a * x` on the best device.

use safecl::{Buffer, Context, Device, Program, Queue};

const SOURCE: &str = "
kernel void saxpy(global float* y, global const float* x, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}";

fn main() -> safecl::Result<()> {
    let context = Context::new(&Device::best()?)?;
    let queue = Queue::new(&context)?;
    let saxpy = Program::build(&context, SOURCE)?.kernel("saxpy")?;

    let x = Buffer::from_slice(&queue, &[1.0f32, 2.0, 3.0])?;
    let mut y = Buffer::<f32>::zeroed(&queue, 3)?;
    // SAFETY: each work-item touches its own element of `x` and `y`.
    unsafe { saxpy.launch(&queue, x.len(), (&mut y, &x, 2.0f32))? };

    let y = y.to_vec(&queue)?;
    assert_eq!(y, [2.0, 4.0, 6.0]);
    println!("{y:?} on {}", queue.device());
    Ok(())
}
