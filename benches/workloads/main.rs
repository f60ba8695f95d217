//! Times whole workloads through the safe API, each beside a peer in the same run, and checks them.
//!
//! `cargo bench --bench workloads -- [OPTION]... [NAME]...` runs the cases whose names contain a
//! `NAME`. Without a choice of sets, a CPU runs `--cpu` and other devices run the other two.
//!
//! | Option | Effect |
//! |---|---|
//! | `--main` | runs the eleven workloads, beside PyTorch if `python3` has it with CUDA |
//! | `--untuned` | runs other shapes, types and skewed keys, where a cliff would show |
//! | `--cpu` | runs the cases for a CPU, beside rayon or the peer that each names |
//! | `--no-torch` | leaves PyTorch out |
//! | `--small` | shrinks the data and the time spent, to try the checks |

#[path = "../support/mod.rs"]
mod support;

mod case;
mod closures;
mod data;
mod elements;
mod flat;
mod groups;
mod rows;
mod solvers;
mod torch;

use case::{Bench, Case, Peer, Set};
use safecl::{Context, Device, DeviceKind, Queue, Result};
use support::{has_option, wanted};
use torch::Torch;

fn main() -> Result<()> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    let is_cpu = queue.device().kind() == DeviceKind::Cpu;
    let mut sets = Vec::from_iter(Set::ALL.into_iter().filter(|set| has_option(set.option())));
    if sets.is_empty() {
        sets.extend(Set::ALL.into_iter().filter(|&set| (set == Set::Cpu) == is_cpu));
    }
    let mut torch = if is_cpu || has_option("--no-torch") { None } else { Torch::start() };
    println!("{}", queue.device());

    let bench = Bench { queue, is_small: has_option("--small") };
    let all = [
        flat::cases(),
        elements::cases(),
        groups::cases(),
        rows::cases(),
        closures::cases(),
        solvers::cases(),
    ];
    for set in sets {
        let cases = all.iter().flatten().filter(|case| case.set == set && wanted(case.name));
        compare(&bench, set, cases, &mut torch)?;
    }
    Ok(())
}

fn compare<'a>(
    bench: &Bench,
    set: Set,
    cases: impl Iterator<Item = &'a Case>,
    torch: &mut Option<Torch>,
) -> Result<()> {
    println!(
        "\n{:36}{:>12}{:>12}{:>14}  peer",
        set.option(),
        "safecl, µs",
        "peer, µs",
        "times as fast"
    );
    let mut ratios = Vec::new();
    for case in cases {
        let timing = (case.run)(bench)?;
        print!("{:36}{:12.1}", case.name, timing.seconds * 1e6);
        let peer = match timing.peer {
            Peer::Timed(name, seconds) => Some((name, seconds)),
            Peer::Torch(call) => {
                torch.as_mut().and_then(|torch| torch.time(&call)).map(|time| ("PyTorch", time))
            }
        };
        if let Some((name, seconds)) = peer {
            ratios.push(seconds / timing.seconds);
            print!("{:12.1}{:14.2}  {name}", seconds * 1e6, seconds / timing.seconds);
        }
        println!();
    }
    if let Some(worst) = ratios.iter().copied().reduce(f64::min) {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("{:60}{mean:14.2}", format!("geometric mean of {}", ratios.len()));
        println!("{:60}{worst:14.2}", "worst");
    }
    Ok(())
}
