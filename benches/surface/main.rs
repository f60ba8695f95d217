//! Times every public operation on `Device::best()`, checks its result, and ranks the operations
//! by how far they are from their targets. `docs/performance.md` describes the method.

mod algorithms;
mod buffers;
mod builds;
mod case;
mod conversions;
mod floor;
mod images;
mod launches;
mod objects;
mod options;
mod peer;
mod random;
mod rectangles;
mod report;
mod shared;
#[path = "../../tests/it/program/spirv.rs"]
mod spirv;
#[path = "../support/mod.rs"]
mod support;

use std::{error::Error, process::ExitCode};

use safecl::{Context, Device, DeviceKind, Queue};

use crate::{
    case::{Case, Operation, Reference},
    floor::Floor,
    options::Options,
    report::Row,
};

const GROUPS: &[&[Operation]] = &[
    buffers::OPERATIONS,
    builds::OPERATIONS,
    #[cfg(feature = "ndarray")]
    conversions::arrays::OPERATIONS,
    #[cfg(feature = "image")]
    conversions::pictures::OPERATIONS,
    images::OPERATIONS,
    launches::OPERATIONS,
    objects::OPERATIONS,
    random::OPERATIONS,
    rectangles::OPERATIONS,
    shared::OPERATIONS,
    algorithms::OPERATIONS,
];

fn run() -> Result<(), Box<dyn Error>> {
    let options = Options::parse(std::env::args().skip(1))?;
    let operations = options.select(GROUPS.iter().copied().flatten())?;
    if options.list {
        operations.iter().for_each(|operation| println!("{}", operation.name));
        return Ok(());
    }

    let device = Device::best()?;
    let is_cpu = device.kind() == DeviceKind::Cpu;
    let context = Context::new(&device)?;
    let mut floor = Floor::new(&context)?;
    let mut rows = Vec::new();
    for operation in operations {
        if !device.capabilities().contains(operation.needs) {
            eprintln!("{}: left out, as the device lacks {:?}", operation.name, operation.needs);
            continue;
        }
        for len in options.lengths(operation, is_cpu) {
            // A queue and a pool without history, so that the case's memory is all its own.
            let case = Case { queue: Queue::new(&context)?, len, budget: options.budget() };
            context.trim();
            let measured = (operation.measure)(&case)
                .map_err(|error| format!("{} of {len}: {error}", operation.name))?;
            let reference = match measured.reference {
                Reference::BareC(seconds) => seconds,
                Reference::Traffic(bytes) => floor.seconds(&case, bytes)?,
            };
            let [ours, theirs] = [measured.seconds, reference].map(|seconds| seconds * 1e6);
            eprintln!("{}\t{len}\t{ours:.2}\t{theirs:.2}", operation.name);
            rows.push(Row { operation, len, measured, reference, peer: None });
        }
    }
    for program in &options.peers {
        peer::add_times(program, &device, &mut rows)?;
    }

    println!("{device}");
    report::print_ranking(&rows, is_cpu);
    report::print_growth(&rows);
    Ok(())
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
