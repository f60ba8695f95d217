//! The cost of launching a safe kernel, beside bare C calls.
//!
//! A turn is 1,000 launches of one work-item, each with its four arguments set anew, and then a read
//! of the result. Both sides give the size of a group, which a driver takes time to choose.

use std::{ptr::null, time::Duration};

use safecl::{
    Buffer, Program, Queue, Result,
    compute::{Item, Out},
};

use crate::{
    case::typical,
    support::{
        allocations::Counting,
        bare::{enqueue, set_arg},
        take_turns,
    },
};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const LAUNCHES: u32 = 1000;

#[safecl::kernel]
fn add(item: Item, y: Out<u32>, x: &[u32], a: u32, b: u32) {
    y.set(y.get() + a * x[item.index()] + b);
}

pub fn run(queue: &Queue) -> Result<()> {
    let peer = Program::build(queue.context(), include_str!("../support/add.cl"))?.kernel("add")?;
    let x = Buffer::filled(queue, 1, 1u32)?;
    let (mut safe_y, bare_y) = (Buffer::zeroed(queue, 1)?, Buffer::<u32>::zeroed(queue, 1)?);
    let [raw_queue, kernel, raw_y, raw_x] =
        [queue.as_raw(), peer.as_raw(), bare_y.as_raw(), x.as_raw()];

    let (mut allocations, mut safe_sum, mut bare_sum) = (0, 0, 0);
    let mut safe = || {
        allocations = ALLOCATOR.during(|| {
            (0..LAUNCHES).for_each(|_| add(queue, 1, &mut safe_y, &x, 2, 3).unwrap());
        });
        safe_sum += 5 * LAUNCHES;
        assert_eq!(safe_y.to_vec(queue).unwrap(), [safe_sum]);
    };
    let mut bare = || {
        for _ in 0..LAUNCHES {
            // SAFETY: the arguments are the kernel's, and the one work-item stays within the buffers.
            unsafe {
                set_arg(kernel, 0, &raw_y);
                set_arg(kernel, 1, &raw_x);
                set_arg(kernel, 2, &2u32);
                set_arg(kernel, 3, &3u32);
                enqueue!(clEnqueueNDRangeKernel(raw_queue, kernel, 1, null(), &1, &1));
            }
        }
        bare_sum += 5 * LAUNCHES;
        assert_eq!(bare_y.to_vec(queue).unwrap(), [bare_sum]);
    };
    let times = take_turns(Duration::from_secs(1), [&mut safe, &mut bare]);
    let [safe, bare] = times.map(|times| typical(times) * 1e6 / f64::from(LAUNCHES));
    println!(
        "\nA launch takes {safe:.3} µs, which is {:.3} times the {bare:.3} µs of bare C.\n\
         {LAUNCHES} launches made {allocations} heap allocations.",
        safe / bare
    );
    Ok(())
}
