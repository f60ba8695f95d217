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
    };
    loop {
        let before = (analysis.values.clone(), analysis.private_arrays.clone());
        analysis.pass()?;
        if before.0 == analysis.values && before.1 == analysis.private_arrays {
            return Ok(analysis.values);
        }
    }
}

struct Analysis<'a> {
    kernel: &'a Kernel,
    values: Vec<Variance>,
    private_arrays: Vec<Variance>,
}

impl Analysis<'_> {
    fn pass(&mut self) -> Result<(), u32> {
        // The open blocks, each with the variance of its control flow at this point.
        let mut open = Vec::<(Id, Variance)>::new();
        let mut last_site = 0;
        for (id, node) in self.kernel.ids().zip(&self.kernel.nodes) {
            let control = open.last().map_or(Variance::empty(), |block| block.1);
            let operands = Variance::from_iter(node.operands().map(|id| self.values[id as usize]));
            let [first, second, third] = node.args;
            let mut own = operands;
            match node.op {
                Op::GlobalId | Op::LocalId => own = Variance::from_bits_retain(1 << first),
                Op::Shared => own = Variance::OTHER,
                Op::Atomic | Op::Faulted => own |= Variance::OTHER,
                Op::Load => own |= self.contents(first),
                Op::Assign => self.values[first as usize] |= operands | control,
                Op::Store => {
                    self.private_arrays[self.kernel.memory_of(first)] |= operands | control
                }
                Op::Loop | Op::If | Op::Block => {
                    let inside = control | operands | self.values[id as usize];
                    open.push((id, inside));
                }
                Op::End => _ = open.pop(),
                Op::Break | Op::Continue => {
                    for (block, inside) in open.iter_mut().filter(|block| block.0 >= first) {
                        *inside |= control;
                        if self.kernel.node(*block).op == Op::Loop {
                            self.values[*block as usize] |= control;
                        }
                    }
                }
                // For the pass that replaces it.
                Op::LeaveOnFault => own = control,
                Op::RequireUniform => {
                    last_site = third;
                    if (operands | control).intersects(Variance::from_bits_retain(second)) {
                        return Err(third);
                    }
                }
                Op::Barrier if !control.is_empty() => return Err(first),
                Op::Shuffle if !control.is_empty() => return Err(last_site),
                Op::Shuffle => own = Variance::from_bits_retain(third),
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
