//! Tries the constants of staging, through variables that the library reads for now.

use std::time::Duration;

use safecl::{Queue, Result};

use crate::{
    support::race,
    targets::{buffer_pair, read, start_read, start_write, write},
};

#[allow(clippy::type_complexity)]
pub fn run(queue: &Queue) -> Result<()> {
    const K: usize = 1 << 10;
    const M: usize = 1 << 20;
    let pairs = [M, 2 * M, 4 * M, 8 * M, 32 * M, 256 * M].map(|n| buffer_pair(queue, n).unwrap());
    let settings: [(usize, &[(&str, usize)], std::ops::Range<usize>); 16] = [
        (12, &[("MIN", 1)], 0..6),
        (1, &[], 0..4),
        (4, &[("MIN", 1)], 0..4),
        (8, &[("MIN", 1)], 0..6),
        (15, &[], 2..6),
        (12, &[("PARTS", 2)], 1..4),
        (12, &[("PARTS", 8)], 2..4),
        (12, &[("PIECE", 64 * K)], 2..4),
        (12, &[("PIECE", 512 * K)], 3..6),
        (12, &[("SPIN", 30)], 2..5),
        (12, &[("SPIN", 2000)], 2..6),
        (12, &[("CHUNK", 2 * M)], 4..6),
        (12, &[("RING", 32 * M)], 4..6),
        (12, &[("RING", 32 * M), ("CHUNK", 4 * M)], 5..6),
        (12, &[("RING", 64 * M), ("PIECE", M)], 5..6),
        (12, &[("FAULT", 0)], 3..3),
    ];
    println!("\nµs of write/read/start_write/start_read, after a pause of 300 µs");
    for (threads, variables, sizes) in settings {
        for (name, value) in variables {
            // SAFETY: no other thread reads the environment between transfers.
            unsafe { std::env::set_var(format!("SAFECL_TUNE_{name}"), value.to_string()) };
        }
        queue.context().set_transfer_threads(threads);
        print!("{threads} threads {variables:?}:");
        for pair in &pairs[sizes] {
            let len = pair.device.borrow().len();
            let ways: [&dyn Fn(&mut _, &mut _); 4] =
                [&write(queue), &read(queue), &start_write(queue), &start_read(queue)];
            let times = ways.map(|way| {
                let times = (0..if len > 32 * M { 3 } else { 7 }).map(|_| {
                    let pause = std::time::Instant::now();
                    while pause.elapsed() < Duration::from_micros(300) {}
                    let start = std::time::Instant::now();
                    pair.run(way);
                    start.elapsed().as_secs_f64()
                });
                format!("{:.0}", crate::support::median(times.collect()) * 1e6)
            });
            print!("  {}M {}", len / M, times.join("/"));
        }
        if threads == 12 && variables.iter().all(|(name, _)| ["MIN", "FAULT"].contains(name)) {
            for pair in &pairs[3..] {
                let mut to_vec = || drop(pair.device.borrow().to_vec(queue).unwrap());
                print!("  to_vec {:.0}", race(Duration::ZERO, [&mut to_vec])[0] * 1e6);
            }
        }
        println!();
        for (name, _) in variables {
            // SAFETY: as above.
            unsafe { std::env::remove_var(format!("SAFECL_TUNE_{name}")) };
        }
    }
    Ok(())
}
