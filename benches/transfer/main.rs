//! Times transfers and allocation beside plain use of the C API, which is what other wrappers do.
//!
//! Name sections on the command line to run only those: `copies`, `temporary`, `pipeline`, `await`.
//! `targets` is those that print a target for GPUs: `frames`, `rectangles`, `large`, `prompt`, `video`.

mod copies;
mod overlap;
#[path = "../support/mod.rs"]
mod support;
mod targets;
mod temporary;
mod video;

use safecl::{Context, Device, Queue};

fn main() -> safecl::Result<()> {
    let device = Device::best()?;
    println!("{device}");
    type Section = fn(&Queue) -> safecl::Result<()>;
    let sections: [(&str, Section); 9] = [
        ("copies", copies::run),
        ("temporary", temporary::run),
        ("pipeline", overlap::pipeline),
        ("await", overlap::awaiting),
        ("targets: frames", targets::frames),
        ("targets: rectangles", targets::rectangles),
        ("targets: large", targets::large),
        ("targets: prompt", targets::prompt),
        ("targets: video", video::run),
    ];
    let queue = Queue::new(&Context::new(&device)?)?;
    for (_, run) in sections.into_iter().filter(|(name, _)| support::wanted(name)) {
        run(&queue)?;
        queue.context().trim();
    }
    Ok(())
}
