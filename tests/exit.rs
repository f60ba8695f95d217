//! Ends the process with work in flight. That takes the main thread, which the test harness keeps.

use std::process::Command;

use safecl::{Buffer, Context, Device, Program, Queue};

fn leave_work_running(salt: &str) -> safecl::Result<()> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    // A new source each time keeps the driver's compiler busy after the launch has returned.
    let source =
        format!("kernel void k(global float* x) {{ x[get_global_id(0)] = sin({salt}.0f); }}");
    let kernel = Program::build(queue.context(), &source)?.kernel("k")?;
    let mut buffer = Buffer::<f32>::zeroed(&queue, 1 << 15)?;
    // SAFETY: each work-item writes its own element.
    unsafe { kernel.launch(&queue, buffer.len(), (&mut buffer,))? };
    queue.flush()?;
    std::process::exit(0)
}

fn main() -> safecl::Result<()> {
    if let Ok(salt) = std::env::var("SAFECL_TEST_SALT") {
        return leave_work_running(&salt);
    }
    // Test runners ask for a list first.
    if std::env::args().any(|word| word == "--list") {
        if !std::env::args().any(|word| word == "--ignored") {
            println!("exit_with_work_in_flight: test");
        }
        return Ok(());
    }
    for run in 0..6 {
        let salt = format!("{}{run}", std::process::id());
        let mut child = Command::new(std::env::current_exe().unwrap());
        let status = child.env("SAFECL_TEST_SALT", salt).status().unwrap();
        assert!(status.success(), "run {run} ended with {status}");
    }
    println!("test exit_with_work_in_flight ... ok");
    Ok(())
}
