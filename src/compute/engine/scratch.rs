//! The memory in which a kernel's groups leave their totals. See `device/accumulator.cl`.

use super::{argument::Scalar, plan::Plan, result::ResultBuffer, shape::words};
use crate::{
    compute::{ir::Kind, trace::Traced},
    error::{AlgorithmError, Result},
    kernel::Arg,
    lock::Lock,
    memory::{Buffer, Source},
    queue::Queue,
};

/// The words in a cache line.
const LINE: usize = 16;
const MIN_WORDS: u64 = 1 << 12;
/// Anything larger is given back after use. Beside a job that needs it, clearing it is nothing.
const MAX_KEPT_WORDS: usize = 1 << 20;

struct Memory {
    /// A ticket counter at zero, and then words that no epoch above `epoch` has written.
    slots: Buffer<u64>,
    /// It never goes back, since `result` keeps the words of earlier runs.
    epoch: u32,
    result: ResultBuffer,
}

impl Memory {
    fn new_slots(queue: &Queue, words: u64) -> Result<Buffer<u64>> {
        Buffer::zeroed(queue, AlgorithmError::fit_usize(words.max(MIN_WORDS).next_power_of_two())?)
    }
}

/// One for each algorithm that has been in progress on the queue at the same time.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "each call takes one out and puts it back")]
struct Idle(Lock<Vec<Box<Memory>>>);

/// Slots for one run of an algorithm, all of them not ready, and room for its result.
pub(crate) struct Scratch<'q> {
    queue: &'q Queue,
    idle: &'q Idle,
    memory: Option<Box<Memory>>,
    has_slots: bool,
}

impl<'q> Scratch<'q> {
    /// At least `count` slots for accumulators with these fields. A lone group needs none.
    pub(crate) fn take(
        queue: &'q Queue,
        plan: &Plan,
        count: u64,
        accumulator: &[Kind],
    ) -> Result<Self> {
        let each = words(accumulator);
        let stride = if plan.look_back { each.next_multiple_of(LINE) } else { each };
        let needed = LINE as u64 + count * stride as u64;
        let idle = queue.attachment::<Idle>();
        let used = idle.0.lock().pop();
        let mut memory = match used {
            Some(used) if used.result.len() >= each && used.epoch < u32::MAX => used,
            _ => Box::new(Memory {
                slots: Memory::new_slots(queue, needed)?,
                epoch: 0,
                result: ResultBuffer::new(queue, each)?,
            }),
        };
        if (memory.slots.len() as u64) < needed {
            memory.slots = Memory::new_slots(queue, needed)?;
        }
        memory.epoch += 1;
        Ok(Self { queue, idle, memory: Some(memory), has_slots: count > 1 })
    }

    fn memory(&self) -> &Memory {
        self.memory.as_ref().expect("taken only by `drop`")
    }

    /// The arguments for `SLOTS_PARAMS`. Each buffer slows a launch down, so unused ones are null.
    pub(crate) fn args(&self, reports: bool) -> [Arg<'_>; 3] {
        let Memory { slots, epoch, result } = self.memory();
        let slots = Arg::allocation(slots.as_view().span, true);
        let only_if = |used, arg| if used { arg } else { Arg::NULL };
        [only_if(self.has_slots, slots), epoch.arg(), only_if(reports, result.arg())]
    }

    /// Waits for the leading fields of the total that the kernels report.
    pub(crate) fn total<A: Traced>(self) -> Result<A::Host> {
        let Memory { epoch, result, .. } = self.memory();
        result.read::<A>(self.queue, *epoch)
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        if let Some(kept) = self.memory.take_if(|memory| memory.slots.len() <= MAX_KEPT_WORDS) {
            self.idle.0.lock().push(kept);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Idle;
    use crate::{Context, Device, Queue, range};

    #[test]
    fn slots_are_cleared_when_the_epoch_wraps() {
        let queue = Queue::new(&Context::new(&Device::best().unwrap()).unwrap()).unwrap();
        let check = |start: u64| {
            let items = start..start + 70_000;
            assert_eq!(range(items.clone()).sum(&queue).unwrap(), items.sum::<u64>());
        };
        check(0);
        let idle = queue.attachment::<Idle>();
        idle.0.lock()[0].epoch = u32::MAX - 2;
        (1..4).for_each(check);
        assert!(idle.0.lock()[0].epoch < 10);
    }
}
