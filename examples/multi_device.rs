//! Counts primes on every device of every platform at once. Faster devices take more of the jobs.

use std::{collections::HashMap, error::Error};

use safecl::{Buffer, Device, Program, QueuePool};

const SOURCE: &str = "
kernel void count_primes(global uint* count, uint first) {
    uint n = first + get_global_id(0);
    bool prime = n == 2 || (n > 2 && n % 2 == 1);
    for (uint d = 3; prime && d * d <= n; d += 2) prime = n % d != 0;
    if (prime) atomic_inc(count);
}";

const JOBS: u32 = 64;
const NUMBERS_PER_JOB: u32 = 1 << 16;
/// The number of primes below 2²².
const EXPECTED: u32 = 295_947;

fn main() -> Result<(), Box<dyn Error>> {
    let devices = Device::all()?;
    let outcome = QueuePool::new(&devices)?.map(
        0..JOBS,
        |queue| Program::build(queue.context(), SOURCE)?.kernel("count_primes"),
        |queue, count_primes, job| {
            let mut count = Buffer::<u32>::zeroed(queue, 1)?;
            let args = (&mut count, job * NUMBERS_PER_JOB);
            // SAFETY: the work-items touch only the one counter, and do so atomically.
            unsafe { count_primes.launch(queue, NUMBERS_PER_JOB as usize, args)? };
            Ok((count.to_vec(queue)?[0], queue.device().clone()))
        },
    );
    for failure in &outcome.failures {
        eprintln!("failed {failure}");
    }

    let (mut primes, mut jobs_done) = (0, HashMap::new());
    for (count, device) in outcome.into_results()? {
        primes += count;
        *jobs_done.entry(device).or_insert(0) += 1;
    }
    for device in &devices {
        println!("{:2} jobs on {device}", jobs_done.get(device).unwrap_or(&0));
    }
    println!("{primes} primes below {}", JOBS * NUMBERS_PER_JOB);
    assert_eq!(primes, EXPECTED);
    Ok(())
}
