//! PyTorch, in a child process that times one workload for each line that it is sent.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

/// Embedded, so that the benchmark's binary runs without the sources.
const SCRIPT: &str = include_str!("../peers/torch_workloads.py");

pub struct Torch {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Torch {
    /// `None` without `python3`. PyTorch loads while the first case compiles.
    pub fn start() -> Option<Self> {
        let mut command = Command::new("python3");
        command.args(["-c", SCRIPT]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().inspect_err(|error| eprintln!("python3: {error}")).ok()?;
        let replies = BufReader::new(child.stdout.take()?);
        Some(Self { child, replies })
    }

    /// The median seconds of a workload. `None` if the script could not run it, and has said why.
    pub fn time(&mut self, call: &str) -> Option<f64> {
        writeln!(self.child.stdin.as_mut()?, "{call}").ok()?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply).ok()?;
        reply.trim().parse().ok()
    }
}

impl Drop for Torch {
    fn drop(&mut self) {
        // This closes the script's input, which ends it.
        let _ = self.child.wait();
    }
}
