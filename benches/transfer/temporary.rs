//! Creates a buffer, launches a kernel on it, finishes and drops it.

use std::time::Duration;

use safecl::{Buffer, Program, Queue, Result};

use crate::support::{plain::Plain, race};

const SOURCE: &str = "kernel void mark(global uint* x) { x[get_global_id(0)] = 7; }";

pub fn run(queue: &Queue) -> Result<()> {
    let mark = Program::build(queue.context(), SOURCE)?.kernel("mark")?;
    println!(
        "\nA temporary: µs, and how many times faster than plain use with and without zeroing"
    );
    println!("{:>10} {:>10} {:>10} {:>7} {:>9}", "bytes", "written", "µs", "zeroed", "unzeroed");
    let whole = [4, 4000, 1 << 20, 10_240_000, 64 << 20].map(|bytes| (bytes, bytes));
    for (bytes, written) in whole.into_iter().chain([(64 << 20, 4)]) {
        let marked = || -> Result<Buffer<u32>> {
            let mut buffer = Buffer::zeroed(queue, bytes / 4)?;
            // SAFETY: each work-item writes its own element.
            unsafe { mark.launch(queue, written / 4, (&mut buffer,))? };
            queue.finish().map(|()| buffer)
        };
        let plain = |zeroed: bool| {
            let buffer = Plain::new(queue, bytes);
            if zeroed {
                buffer.zero();
            }
            // SAFETY: as above.
            unsafe { buffer.launch(&mark, written / 4) };
            buffer.finish();
        };
        let [ours, zeroed, unzeroed] = race(
            Duration::from_millis(300),
            [&mut || drop(marked().unwrap()), &mut || plain(true), &mut || plain(false)],
        );
        assert_eq!(marked()?.to_vec(queue)?.iter().sum::<u32>() as usize, written / 4 * 7);
        println!(
            "{bytes:10} {written:10} {:10.1} {:6.2}x {:8.2}x",
            ours * 1e6,
            zeroed / ours,
            unzeroed / ours
        );
    }
    Ok(())
}
