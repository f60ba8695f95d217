//! The memory in which a kernel's groups leave their totals. See `device/accumulator.cl`.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::{module::Scalar, shape::words};
use crate::{
    error::{AlgorithmError, Result},
    expr::{Kind, Traced, kinds},
    kernel::Arg,
    lock::Lock,
    memory::{Buffer, Source},
    queue::Queue,
};

const MIN_WORDS: u64 = 1 << 12;
/// Anything larger is given back after use. Beside a job that needs it, clearing it is nothing.
const MAX_KEPT_WORDS: usize = 1 << 20;

/// A ticket counter at zero, and then words that no epoch above `epoch` has written.
struct Slots {
    words: Buffer<u64>,
    epoch: u32,
}

/// One for each algorithm that has been in progress on the queue at the same time.
#[derive(Default)]
struct Idle(Lock<Vec<Slots>>);

/// Slots for one run of an algorithm, all of them not ready.
pub(super) struct Scratch<'q> {
    queue: &'q Queue,
    idle: Arc<Idle>,
    slots: Option<Slots>,
}

impl<'q> Scratch<'q> {
    /// At least `count` slots for accumulators with these fields.
    pub(super) fn take(queue: &'q Queue, count: u64, accumulator: &[Kind]) -> Result<Self> {
        let needed = 1 + count * words(accumulator) as u64;
        let idle = queue.attachment::<Idle>();
        let used = idle.0.lock().pop();
        let usable = used.filter(|used| used.words.len() as u64 >= needed && used.epoch < u32::MAX);
        let slots = match usable {
            Some(Slots { words, epoch }) => Slots { words, epoch: epoch + 1 },
            None => {
                let len = AlgorithmError::fit_usize(needed.max(MIN_WORDS).next_power_of_two())?;
                Slots { words: Buffer::zeroed(queue, len)?, epoch: 1 }
            }
        };
        Ok(Self { queue, idle, slots: Some(slots) })
    }

    fn slots(&self) -> &Slots {
        self.slots.as_ref().expect("only `drop` takes the slots")
    }

    /// The arguments for `SLOTS_PARAMS`.
    pub(super) fn args(&self) -> [Arg<'_>; 2] {
        let Slots { words, epoch } = self.slots();
        [Arg::allocation(words.as_view().span, true), epoch.arg()]
    }

    /// Waits for the kernels, and reads the leading fields of the total in slot 0.
    pub(super) fn total<A: Traced>(self) -> Result<A::Host> {
        let mut tagged: SmallVec<[u64; 8]> = smallvec![0; words(&kinds::<A>())];
        let slot = self.slots().words.slice(1..=tagged.len())?;
        slot.read(self.queue, &mut tagged)?;
        let mut halves = tagged.into_iter().map(|word| word & u64::from(u32::MAX));
        Ok(A::host_from_words(&mut |kind| {
            let own = halves.by_ref().take(words(&[kind]));
            own.zip([0, 32]).map(|(half, shift)| half << shift).sum()
        }))
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        let kept = self.slots.take().filter(|slots| slots.words.len() <= MAX_KEPT_WORDS);
        self.idle.0.lock().extend(kept);
    }
}
