//! What a case is, and how it is timed.

use std::{hint::black_box, time::Duration};

use safecl::{Queue, Result};

use crate::support;

#[derive(Clone, Copy, PartialEq)]
pub enum Set {
    /// The eleven workloads.
    Main,
    /// Other shapes, types and keys.
    Untuned,
    Cpu,
}

impl Set {
    pub const ALL: [Self; 3] = [Self::Main, Self::Untuned, Self::Cpu];

    pub fn option(self) -> &'static str {
        match self {
            Self::Main => "--main",
            Self::Untuned => "--untuned",
            Self::Cpu => "--cpu",
        }
    }

    pub fn case(self, name: &'static str, run: fn(&Bench) -> Result<Timing>) -> Case {
        Case { name, set: self, run }
    }
}

pub struct Case {
    pub name: &'static str,
    pub set: Set,
    /// Makes the data, times the work, and panics if its result is wrong.
    pub run: fn(&Bench) -> Result<Timing>,
}

pub struct Timing {
    pub seconds: f64,
    pub peer: Peer,
}

pub enum Peer {
    /// A call of a function in `benches/peers/torch_workloads.py`.
    Torch(String),
    /// A name, and the seconds that it took.
    Timed(&'static str, f64),
}

impl Timing {
    pub fn beside_torch(seconds: f64, call: String) -> Self {
        Self { seconds, peer: Peer::Torch(call) }
    }
}

pub struct Bench {
    pub queue: Queue,
    pub is_small: bool,
}

impl Bench {
    /// A number of items, or far fewer with `--small`.
    pub fn len(&self, full: usize) -> usize {
        if self.is_small { full.div_ceil(256) } else { full }
    }

    fn budget(&self, milliseconds: u64) -> Duration {
        Duration::from_millis(if self.is_small { 0 } else { milliseconds })
    }

    /// The median seconds until `run` has completed on the device, and its last result.
    pub fn time<O>(&self, mut run: impl FnMut() -> Result<O>) -> Result<(f64, O)> {
        self.time_with(|| Ok(()), |()| run())
    }

    /// The same, where each run gets what `prepare` returns, which is not timed.
    pub fn time_with<I, O>(
        &self,
        prepare: impl FnMut() -> Result<I>,
        run: impl FnMut(I) -> Result<O>,
    ) -> Result<(f64, O)> {
        support::time_to_idle(&self.queue, self.budget(20), prepare, run)
    }

    /// Times `ours` and a peer in turns, each until the queue is idle. Gives their last results.
    pub fn race<A, B>(
        &self,
        mut ours: impl FnMut() -> Result<A>,
        peer_name: &'static str,
        mut peer: impl FnMut() -> Result<B>,
    ) -> Result<(Timing, A, B)> {
        let (mut our_result, mut peer_result) = (ours()?, peer()?);
        let finish = || self.queue.finish().expect("the work completes");
        let mut our_turn = || {
            our_result = black_box(ours().expect("it ran before"));
            finish();
        };
        let mut peer_turn = || {
            peer_result = black_box(peer().expect("it ran before"));
            finish();
        };
        let [seconds, theirs] = support::race(self.budget(300), [&mut our_turn, &mut peer_turn]);
        Ok((Timing { seconds, peer: Peer::Timed(peer_name, theirs) }, our_result, peer_result))
    }
}
