//! Times transfers and allocation beside plain use of the C API, which is what other wrappers do.
//!
//! Name sections on the command line to run only those: `copies`, `temporary`, `pipeline`, `await`.

mod copies;
mod overlap;
#[path = "../support/mod.rs"]
mod support;
mod temporary;

use safecl::{Context, Device, Queue};

fn main() -> safecl::Result<()> {
    let device = Device::best()?;
    println!("{device}");
    type Section = fn(&Queue) -> safecl::Result<()>;
    let sections: [(&str, Section); 4] = [
        ("copies", copies::run),
        ("temporary", temporary::run),
        ("pipeline", overlap::pipeline),
        ("await", overlap::awaiting),
    ];
    for (_, run) in sections.into_iter().filter(|(name, _)| support::wanted(name)) {
        run(&Queue::new(&Context::new(&device)?)?)?;
    }
    Ok(())
}
