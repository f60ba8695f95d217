//! Finds which values and which control flow can differ between the work-items of a group.
//!
//! A value varies if it comes from a work-item's position or from memory that the kernel writes,
//! or if it is assigned under varying control. A varying jump makes the rest of every block that it
//! leaves vary, and the whole of every loop.

use super::{Kernel, Sharing, Storage};
use crate::compute::ir::{Id, Op};

bitflags::bitflags! {
    /// What a value can differ by within a group.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Variance: u32 {
        const X = 1;
        const Y = 2;
        const Z = 4;
        /// Anything other than the work-item's position.
        const OTHER = 8;
    }
}

/// The variance of each value, and for each loop that of its control flow. An error is the site of
/// the first operation that needs more uniformity than it has.
pub(super) fn analyse(kernel: &Kernel) -> Result<Vec<Variance>, u32> {
    let mut analysis = Analysis {
        kernel,
        values: vec![Variance::empty(); kernel.nodes.len()],
        private_arrays: vec![Variance::empty(); kernel.memories.len()],
        changes: 0,
    };
    analysis.run()?;
    Ok(analysis.values)
}

struct Analysis<'a> {
    kernel: &'a Kernel,
    values: Vec<Variance>,
    private_arrays: Vec<Variance>,
    /// How often a variable, an array or a loop has been found to vary in a new way.
    changes: usize,
}

struct OpenBlock {
    id: Id,
    /// The variance of its control flow at this point.
    control: Variance,
    changes_before: usize,
}

/// Adds `more` to `known`, and counts 1 if that is news.
fn widen(known: &mut Variance, more: Variance) -> usize {
    let is_news = !known.contains(more);
    *known |= more;
    is_news.into()
}

impl Analysis<'_> {
    /// Goes through each loop again until that shows nothing new.
    fn run(&mut self) -> Result<(), u32> {
        let (mut open, mut next, mut last_site) = (Vec::<OpenBlock>::new(), 0, 0);
        while let Some(node) = self.kernel.nodes.get(next as usize) {
            let id = next;
            next += 1;
            let control = open.last().map_or(Variance::empty(), |block| block.control);
            let operands = Variance::from_iter(node.operands().map(|id| self.values[id as usize]));
            let [first, second, third] = node.args;
            let mut own = operands;
            match node.op {
                Op::GlobalId | Op::LocalId => own = Variance::from_bits_retain(1 << first),
                Op::WithVariance => own = Variance::from_bits_retain(second),
                Op::Atomic | Op::Faulted => own |= Variance::OTHER,
                Op::Load => own |= self.contents(first),
                Op::Assign => {
                    self.changes += widen(&mut self.values[first as usize], operands | control);
                }
                Op::Store => {
                    let array = &mut self.private_arrays[self.kernel.memory_of(first)];
                    self.changes += widen(array, operands | control);
                }
                Op::Loop | Op::If | Op::Block => {
                    let control = control | operands | self.values[id as usize];
                    open.push(OpenBlock { id, control, changes_before: self.changes });
                }
                Op::End => {
                    let block = open.pop().expect("blocks are whole");
                    if self.kernel.node(block.id).op == Op::Loop
                        && self.changes > block.changes_before
                    {
                        next = block.id;
                    }
                }
                Op::Break | Op::Continue => {
                    for block in open.iter_mut().filter(|block| block.id >= first) {
                        block.control |= control;
                        if self.kernel.node(block.id).op == Op::Loop {
                            self.changes += widen(&mut self.values[block.id as usize], control);
                        }
                    }
                }
                // For the pass that replaces it.
                Op::LeaveOnFault | Op::SkipOnFault => own = control,
                Op::RequireUniform => {
                    last_site = third;
                    if (operands | control).intersects(Variance::from_bits_retain(second)) {
                        return Err(third);
                    }
                }
                Op::Barrier if !control.is_empty() => return Err(first),
                Op::Shuffle if !control.is_empty() => return Err(last_site),
                Op::Shuffle => own = Variance::all(),
                _ => {}
            }
            self.values[id as usize] |= own;
        }
        Ok(())
    }

    /// How what work-items read at one address can differ.
    fn contents(&self, address: Id) -> Variance {
        let number = self.kernel.memory_of(address);
        let memory = &self.kernel.memories[number];
        match (&memory.storage, memory.sharing) {
            (Storage::Private { .. }, _) => self.private_arrays[number],
            (_, Sharing::ReadOnly | Sharing::Published) => Variance::empty(),
            (_, Sharing::Owned | Sharing::Atomic) => Variance::OTHER,
        }
    }
}
