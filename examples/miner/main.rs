//! Searches for a hash on all devices, as a service would: from embedded source, past failing
//! devices, and only until Ctrl-C or a deadline.
//!
//! Usage: `miner [ZERO_BITS [SECONDS [TEXT]]]`

mod device;
mod search;

use std::{
    error::Error,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use safecl::{Device, QueuePool};

use self::{
    device::{Miner, Puzzle},
    search::{Report, search},
};

const BATCH_SIZE: u64 = 1 << 20;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let bits = args.next().map_or(Ok(26), |text| text.parse()).ok().filter(|&bits| bits <= 64);
    let bits = bits.ok_or("ZERO_BITS must be a whole number up to 64")?;
    let seconds = args.next().map_or(Ok(60.0), |text| text.parse()).ok();
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = time.ok_or("SECONDS must be a number that is not negative")?;
    let puzzle = Puzzle::new(&args.next().unwrap_or("safecl".into()), bits);

    catch_ctrl_c();
    let (start, devices) = (Instant::now(), Device::all()?);
    devices.iter().enumerate().for_each(|(index, device)| println!("device {index}: {device}"));
    let style = ProgressStyle::with_template("{spinner} {human_pos} hashes, {per_sec}")?;
    let bar = ProgressBar::no_length().with_style(style);
    let progress = search(
        QueuePool::new(&devices)?,
        BATCH_SIZE,
        |queue| Miner::new(queue, &puzzle),
        Miner::scan,
        || INTERRUPTED.load(Relaxed) || start.elapsed() >= time,
        |report| match report {
            Report::Progress(progress) => bar.set_position(progress.tried),
            Report::Failure(failure) => bar.suspend(|| eprintln!("failure {failure}")),
        },
    )
    .map_err(|error| error.to_string())?;
    bar.finish_and_clear();

    let ending = match progress.answer() {
        Some(_) => "finished",
        None if INTERRUPTED.load(Relaxed) => "interrupted",
        None => "out of time",
    };
    println!("{ending} after {} hashes in {:.2?}", progress.tried, start.elapsed());
    match progress.best {
        Some(nonce) => {
            assert!(puzzle.is_solved_by(nonce), "the host disagrees about nonce {nonce}");
            println!("nonce {nonce} gives {}, checked on the host", puzzle.hash(nonce));
        }
        None => println!("none of them starts with {bits} zero bits"),
    }
    Ok(())
}

/// Elsewhere than on Unix, Ctrl-C just ends the process.
fn catch_ctrl_c() {
    #[cfg(unix)]
    {
        extern "C" fn on_signal(_: libc::c_int) {
            INTERRUPTED.store(true, Relaxed);
        }
        // SAFETY: the handler only stores to an atomic.
        unsafe { libc::signal(libc::SIGINT, on_signal as *const () as usize) };
    }
}
