//! The process belongs to the user: its exit, its forks, its threads and its signal handlers.
//!
//! Each case ends a process of its own, often from the main thread, which the test harness would keep.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod exit;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod fork;
#[cfg(unix)]
mod signals;

use std::process::{Command, Output};

use safecl::{Context, Device, Kernel, Program, Queue};

/// The status of a case that does not apply to the device. It says why on stderr.
const SKIPPED: i32 = 77;

struct Case {
    name: &'static str,
    /// Runs in the new process.
    body: fn(),
    /// Judges how that ended.
    check: fn(&Output) -> bool,
}

/// Makes a case of each function, with one check for all.
macro_rules! cases {
    ($check:expr; $($body:ident),+ $(,)?) => {
        [$($crate::Case { name: stringify!($body), body: $body, check: $check }),+]
    };
}
use cases;

fn queue() -> Queue {
    Queue::new(&Context::new(&Device::best().unwrap()).unwrap()).unwrap()
}

/// A kernel that no cache has, so the driver's compiler must run.
fn new_kernel(queue: &Queue, body: &str) -> Kernel {
    let salt = fastrand::u32(..);
    let source = format!("kernel void k(global volatile int* x) {{ x[1] = {salt}u; {body} }}");
    Program::build(queue.context(), &source).unwrap().kernel("k").unwrap()
}

fn main() {
    let mut cases = Vec::<Case>::new();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    cases.extend(exit::cases().chain(fork::cases()));
    #[cfg(unix)]
    cases.extend(signals::cases());

    if let Ok(name) = std::env::var("SAFECL_TEST_CASE") {
        #[cfg(unix)]
        // SAFETY: this only ends a case that hangs.
        unsafe {
            libc::alarm(120)
        };
        return (cases.iter().find(|case| case.name == name).unwrap().body)();
    }

    let words: Vec<_> = std::env::args().skip(1).collect();
    let has = |flag| words.iter().any(|word| word == flag);
    let is_filter = |word: &&String| !word.starts_with('-') && word.parse::<u32>().is_err();
    let filters: Vec<_> = words.iter().filter(is_filter).collect();
    cases.retain(|case| {
        !has("--ignored")
            && (filters.is_empty() || filters.iter().any(|part| case.name.contains(*part)))
    });
    if has("--list") {
        return cases.iter().for_each(|case| println!("{}: test", case.name));
    }
    for Case { name, check, .. } in cases {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.env("SAFECL_TEST_CASE", name).output().unwrap();
        if output.status.code() == Some(SKIPPED) {
            eprint!("SKIPPED {name}: {}", String::from_utf8_lossy(&output.stderr));
            continue;
        }
        assert!(check(&output), "{name}: {output:?}");
        println!("test {name} ... ok");
    }
}
