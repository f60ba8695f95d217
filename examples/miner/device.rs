//! The puzzle, and the work of one device on it.

use std::{ops::Range, time::Duration};

use safecl::{Buffer, EmbeddedFolder, Flag, Kernel, Queue};
use sha1_smol::Sha1;

static KERNELS: EmbeddedFolder = safecl::embed!("examples/miner/kernels");

const NONCES_PER_ITEM: usize = 64;
/// How often a thread that waits looks whether it should stop.
pub const TICK: Duration = Duration::from_millis(20);

#[derive(Debug, thiserror::Error)]
pub enum MineError {
    #[error(transparent)]
    OpenCl(#[from] safecl::Error),
    #[error("the search was stopped")]
    Stopped,
}

/// As in Hashcash: find a nonce with which a text's SHA-1 hash starts with many zero bits.
pub struct Puzzle {
    seed: [u8; 20],
    /// The most that the hash's first 64 bits may be.
    target: u64,
}

impl Puzzle {
    pub fn new(text: &str, zero_bits: u32) -> Self {
        let target = u64::MAX.checked_shr(zero_bits).unwrap_or(0);
        Self { seed: Sha1::from(text).digest().bytes(), target }
    }

    /// Computed on the host.
    pub fn hash(&self, nonce: u64) -> sha1_smol::Digest {
        Sha1::from([&self.seed[..], &nonce.to_be_bytes()].concat()).digest()
    }

    pub fn is_solved_by(&self, nonce: u64) -> bool {
        self.hash(nonce).bytes()[..8] <= self.target.to_be_bytes()[..]
    }
}

pub struct Miner {
    scan: Kernel,
    seed: Buffer<u32>,
    target: u64,
    stop: Flag,
}

impl Miner {
    pub fn new(queue: &Queue, puzzle: &Puzzle) -> Result<Self, MineError> {
        let seed = puzzle.seed.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word));
        Ok(Self {
            scan: KERNELS.build(queue.context(), "miner.cl")?.kernel("scan")?,
            seed: Buffer::from_slice(queue, &Vec::from_iter(seed))?,
            target: puzzle.target,
            stop: Flag::new(queue.context())?,
        })
    }

    /// The lowest of at most 2³¹ `nonces` that solves the puzzle.
    pub fn scan(
        &self,
        queue: &Queue,
        nonces: Range<u64>,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Option<u64>, MineError> {
        let count = (nonces.end - nonces.start) as u32;
        let items = (count as usize).div_ceil(NONCES_PER_ITEM);
        let mut found = Buffer::filled(queue, 1, u32::MAX)?;
        let args = (&mut found, &self.seed, self.target, nonces.start, count, &self.stop);
        // SAFETY: the kernel reads the five words of the seed, and writes `found` atomically.
        unsafe { self.scan.launch(queue, items, args)? };
        let scanned = queue.marker()?;

        while !should_stop() {
            if !matches!(scanned.wait_timeout(TICK), Err(safecl::Error::TimedOut)) {
                let at = found.to_vec(queue)?[0];
                return Ok((at < count).then(|| nonces.start + u64::from(at)));
            }
        }
        // The kernel ends early, so what it has found may not be the lowest.
        self.stop.raise();
        Err(MineError::Stopped)
    }
}
