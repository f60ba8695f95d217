//! The targets, and the tables that hold the measurements against them.

use crate::case::{Growth, Measured, Operation, Reference};

const OVER_BARE_C: f64 = 1.05;
const OVER_FLOOR: f64 = 1.15;
/// How many times faster than a peer an algorithm should be on a GPU.
const GPU_SPEEDUP: f64 = 2.0;
/// Allows for the pool's rounding, and for an input that has outgrown a cache.
const GROWTH_SLACK: f64 = 1.25;

pub struct Row {
    pub operation: &'static Operation,
    pub len: usize,
    pub measured: Measured,
    /// The seconds of bare C, or of the floor.
    pub reference: f64,
    /// The seconds of the fastest peer.
    pub peer: Option<f64>,
}

impl Row {
    /// The time as a multiple of the target.
    fn gap(&self, is_cpu: bool) -> f64 {
        let speedup = if is_cpu { 1.0 } else { GPU_SPEEDUP };
        let target = match self.measured.reference {
            Reference::BareC(_) => OVER_BARE_C * self.reference,
            Reference::Traffic(_) => {
                (OVER_FLOOR * self.reference).max(self.peer.unwrap_or(0.0) / speedup)
            }
        };
        self.measured.seconds / target
    }
}

pub fn print_ranking(rows: &[Row], is_cpu: bool) {
    let mut ranked = Vec::from_iter(rows);
    ranked.sort_by(|a, b| b.gap(is_cpu).total_cmp(&a.gap(is_cpu)));
    println!("\nMedian µs. The gap is the time over the target: 1 or less meets it.");
    let line = |name: &str, cells: [&str; 6]| {
        println!("{name:<36}{}", cells.map(|cell| format!("{cell:>12}")).concat());
    };
    line("operation", ["length", "safecl", "bare C", "floor", "peer", "gap"]);
    for row in &ranked {
        let micros = |seconds: f64| format!("{:.2}", seconds * 1e6);
        let (bare, floor) = match row.measured.reference {
            Reference::BareC(_) => (micros(row.reference), String::new()),
            Reference::Traffic(_) => (String::new(), micros(row.reference)),
        };
        let sized = row.operation.growth != Growth::Fixed;
        let len = if sized { row.len.to_string() } else { String::new() };
        let (ours, peer) = (micros(row.measured.seconds), row.peer.map(micros).unwrap_or_default());
        let gap = format!("{:.2}", row.gap(is_cpu));
        line(row.operation.name, [&len, &ours, &bare, &floor, &peer, &gap]);
    }
    let met = ranked.iter().filter(|row| row.gap(is_cpu) <= 1.0).count();
    println!("\n{met} of {} cases meet their target.", rows.len());
}

/// Lists the operations whose time or memory grows faster than it may at ten times the input.
pub fn print_growth(rows: &[Row]) {
    let (mut checked, mut within) = (0, 0);
    for [small, large] in rows.array_windows() {
        if small.operation.name != large.operation.name || large.len != 10 * small.len {
            continue;
        }
        let depth = match small.operation.growth {
            Growth::Linearithmic => (large.len as f64).log(small.len.max(2) as f64),
            Growth::Fixed | Growth::Linear => 1.0,
        };
        // Where the reference itself grows faster, the cause is the device's caches.
        let allowed = (large.reference / small.reference).max(10.0) * depth;
        let time = large.measured.seconds / small.measured.seconds;
        let memory = large.measured.device_bytes as f64 / small.measured.device_bytes.max(1) as f64;
        checked += 1;
        if time <= allowed * GROWTH_SLACK && memory <= 10.0 * GROWTH_SLACK {
            within += 1;
        } else {
            println!(
                "{} from {} to {}: {time:.1}x the time (of {allowed:.1}x), {memory:.1}x the memory",
                small.operation.name, small.len, large.len
            );
        }
    }
    println!("{within} of {checked} operations grow no faster than their complexity.");
}
