//! Ends the process with work in flight. That takes the main thread, which the test harness keeps.

use std::{
    ffi::c_int,
    process::{Command, exit},
    thread,
    time::Duration,
};

use safecl::{Buffer, Context, Device, Program, Queue};

const WAYS: [(&str, fn()); 4] = [
    ("exit on the main thread", || {
        leave_work_running(0);
        exit(0)
    }),
    ("exit on the working thread", || {
        on_another_thread(|| {
            leave_work_running(0);
            exit(0)
        })
    }),
    ("the end of an idle main thread", || on_another_thread(|| leave_work_running(0))),
    ("exit on an idle thread", || {
        leave_work_running(2);
        on_another_thread(|| exit(0))
    }),
];

/// Other libraries' clean-up gives a driver's threads the time to trip over what is destroyed.
extern "C" fn linger() {
    thread::sleep(Duration::from_millis(200));
}

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

fn on_another_thread(body: fn()) {
    thread::spawn(body).join().unwrap();
}

/// Launches new kernels, and waits for the first `finished` of them but not for one more.
fn leave_work_running(finished: u32) {
    let queue = Queue::new(&Context::new(&Device::best().unwrap()).unwrap()).unwrap();
    let mut buffer = Buffer::<f32>::zeroed(&queue, 1 << 15).unwrap();
    let mut launch = || {
        // A new source each time keeps the driver's compiler busy after the launch has returned.
        let salt = fastrand::u32(..);
        let source =
            format!("kernel void k(global float* x) {{ x[get_global_id(0)] = sin({salt}.0f); }}");
        let kernel = Program::build(queue.context(), &source).unwrap().kernel("k").unwrap();
        // SAFETY: each work-item writes its own element.
        unsafe { kernel.launch_with_event(&queue, buffer.len(), (&mut buffer,)).unwrap() }
    };
    (0..finished).for_each(|_| launch().wait().unwrap());
    launch();
    queue.flush().unwrap();
    std::mem::forget(queue);
}

fn main() {
    if let Ok(way) = std::env::var("SAFECL_TEST_WAY") {
        assert_eq!(atexit(linger), 0);
        return WAYS.iter().find(|(name, _)| *name == way).unwrap().1();
    }
    // Test runners ask for a list first.
    if std::env::args().any(|word| word == "--list") {
        if !std::env::args().any(|word| word == "--ignored") {
            println!("exit_with_work_in_flight: test");
        }
        return;
    }
    for (way, _) in WAYS.iter().cycle().take(2 * WAYS.len()) {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let status = child.env("SAFECL_TEST_WAY", way).status().unwrap();
        assert!(status.success(), "{way} ended with {status}");
    }
    println!("test exit_with_work_in_flight ... ok");
}
