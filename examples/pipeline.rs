//! Streams more data than its device buffers hold through upload, kernel and download, each on a
//! queue of its own, and writes a trace that <https://ui.perfetto.dev> opens.
//!
//! `cargo run --release --example pipeline [TRACE.json]`

use std::{collections::VecDeque, error::Error, fs::File};

use indicatif::ProgressBar;
use safecl::{Buffer, Context, Device, Pending, Pinned, Program, Queue, queue::Profile};

const SOURCE: &str = "kernel void square(global uint* x) {
    x[get_global_id(0)] *= x[get_global_id(0)];
}";
const CHUNK_LEN: usize = 1 << 20;
const CHUNKS: usize = 128;
/// One chunk for each stage.
const IN_FLIGHT: usize = 3;

/// The memory that one chunk passes through.
struct Slot {
    input: Pinned<u32>,
    device: Buffer<u32>,
    output: Pinned<u32>,
}

/// A slot whose commands are enqueued.
struct BusySlot {
    input: Pending<Pinned<u32>>,
    device: Buffer<u32>,
    output: Pending<Pinned<u32>>,
}

impl BusySlot {
    fn wait_and_check(self) -> safecl::Result<Slot> {
        let (input, output) = (self.input.wait()?, self.output.wait()?);
        assert!(input.iter().zip(&*output).all(|(x, square)| x.wrapping_mul(*x) == *square));
        Ok(Slot { input, device: self.device, output })
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let trace_path = std::env::args().nth(1).unwrap_or("pipeline.json".into());
    let context = Context::new(&Device::best()?)?;
    let queue = |label| Queue::builder(&context).profiling(true).label(label).build();
    let queues @ [upload, compute, download] =
        &[queue("upload")?, queue("compute")?, queue("download")?];
    let square = Program::build(&context, SOURCE)?.kernel("square")?;

    let progress = ProgressBar::new(CHUNKS as u64);
    let mut busy = VecDeque::<BusySlot>::new();
    for chunk in progress.wrap_iter(0..CHUNKS) {
        let oldest = if busy.len() == IN_FLIGHT { busy.pop_front() } else { None };
        let Slot { mut input, mut device, output } = match oldest {
            Some(slot) => slot.wait_and_check()?,
            None => Slot {
                input: Pinned::zeroed(upload, CHUNK_LEN)?,
                device: Buffer::zeroed(upload, CHUNK_LEN)?,
                output: Pinned::zeroed(download, CHUNK_LEN)?,
            },
        };
        input.iter_mut().zip((chunk * CHUNK_LEN) as u32..).for_each(|(x, value)| *x = value);

        // No events: the borrows of `device` order these three across their queues.
        let input = device.start_write(upload, input)?;
        // SAFETY: each work-item touches its own element.
        unsafe { square.launch(compute, CHUNK_LEN, (&mut device,))? };
        let output = device.start_read(download, output)?;
        busy.push_back(BusySlot { input, device, output });
    }
    for slot in busy {
        slot.wait_and_check()?;
    }
    progress.finish_and_clear();

    println!("squared {CHUNKS} chunks of {CHUNK_LEN} numbers on {}", compute.device());
    match queues.iter().map(Queue::take_profile).collect::<Result<Profile, _>>() {
        Err(safecl::Error::Unsupported(reason)) => println!("wrote no trace: {reason}"),
        profile => {
            let profile = profile?;
            profile.write_trace(File::create(&trace_path)?)?;
            println!("\n{profile}\n\nwrote {trace_path}");
        }
    }
    Ok(())
}
