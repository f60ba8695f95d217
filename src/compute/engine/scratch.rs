//! The memory in which a kernel's groups leave their partial totals. See `device/accumulator.cl`.

use super::{argument::Scalar, result::zeroed_words, shape::words};
use crate::{
    compute::{ir::Kind, trace::Traced},
    device::Plan,
    error::{AlgorithmError, Result},
    kernel::Arg,
    queue::Queue,
    runtime::{ResultWords, ScratchBlock, Words},
};

/// The words in a cache line. The first line of a block holds a ticket counter.
const LINE: usize = 16;
const MIN_WORDS: u64 = 1 << 12;

fn new_partials(queue: &Queue, words: u64) -> Result<Words> {
    zeroed_words(queue, AlgorithmError::fit_usize(words.max(MIN_WORDS).next_power_of_two())?)
}

/// Room for the partial totals of one run of an algorithm, none of them ready, and for its result.
pub(crate) struct Scratch<'q> {
    queue: &'q Queue,
    block: Option<Box<ScratchBlock>>,
    has_partials: bool,
}

impl<'q> Scratch<'q> {
    /// Room for at least `count` accumulators with these fields. A single group needs none.
    pub(crate) fn take(
        queue: &'q Queue,
        plan: &Plan,
        count: u64,
        accumulator: &[Kind],
    ) -> Result<Self> {
        let each = words(accumulator);
        let stride = if plan.look_back { each.next_multiple_of(LINE) } else { each };
        let needed = LINE as u64 + count * stride as u64;
        let mut block = match queue.state.context.scratch.take(&queue.state.raw) {
            Some(used) if used.result.words.len >= each && used.epoch < u32::MAX => used,
            _ => Box::new(ScratchBlock {
                partials: new_partials(queue, needed)?,
                result: ResultWords::new(queue, each)?,
                epoch: 0,
            }),
        };
        if (block.partials.len as u64) < needed {
            block.partials = new_partials(queue, needed)?;
        }
        block.epoch += 1;
        Ok(Self { queue, block: Some(block), has_partials: count > 1 })
    }

    fn block(&self) -> &ScratchBlock {
        self.block.as_ref().expect("taken only by `drop`")
    }

    /// The arguments for `PARTIALS_PARAMS`. Each buffer slows a launch down, so unused ones are
    /// null.
    pub(crate) fn args(&self, reports: bool) -> [Arg<'_>; 3] {
        let ScratchBlock { partials, result, epoch } = self.block();
        let only_if = |used, span| if used { Arg::allocation(span, true) } else { Arg::NULL };
        [
            only_if(self.has_partials, partials.span()),
            epoch.arg(),
            only_if(reports, result.words.span()),
        ]
    }

    /// Waits for the leading fields of the total that the kernels report.
    pub(crate) fn total<A: Traced>(self) -> Result<A::Host> {
        let ScratchBlock { result, epoch, .. } = self.block();
        result.read::<A>(self.queue, *epoch)
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        if let Some(block) = self.block.take() {
            self.queue.state.context.scratch.give_back(&self.queue.state.raw, block);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::{Kind, Plan, Scratch};
    use crate::{Context, Device, Queue, range};

    fn queue() -> Queue {
        Queue::new(&Context::new(&Device::best().unwrap()).unwrap()).unwrap()
    }

    fn take(queue: &Queue, count: u64) -> Scratch<'_> {
        let plan = Plan { look_back: false, ..Plan::of(queue) };
        Scratch::take(queue, &plan, count, &[Kind::U32]).unwrap()
    }

    #[test]
    fn a_block_is_replaced_before_its_epoch_wraps() {
        let queue = queue();
        let check = |start: u64| {
            let items = start..start + 70_000;
            assert_eq!(range(items.clone()).sum(&queue).unwrap(), items.sum::<u64>());
        };
        check(0);
        take(&queue, 0).block.as_mut().unwrap().epoch = u32::MAX - 2;
        (1..4).for_each(check);
        assert!(take(&queue, 0).block().epoch < 10);
    }

    #[test]
    fn idle_blocks_make_room_when_memory_runs_out() {
        let queue = queue();
        let context = &queue.context().0;
        drop(take(&queue, 1000));
        let once_there_is_room = || Ok((context.scratch.idle_bytes() == 0).then_some(()));
        assert_eq!(once_there_is_room().unwrap(), None);
        context.allocate_on_host(1, once_there_is_room).unwrap();
    }

    #[test]
    fn idle_blocks_are_bounded_and_end_with_a_trim_or_their_queue() {
        let queue = queue();
        let context = queue.context().clone();
        drop([(); 9].map(|()| take(&queue, 1_000_000)));
        assert_eq!(context.0.scratch.idle_bytes(), 64 << 20);
        context.trim();
        assert_eq!(context.0.scratch.idle_bytes(), 0);

        drop(take(&queue, 2));
        drop(queue);
        assert_eq!(Arc::strong_count(&context.0), 1);
    }
}
