//! Runs one work-item or one group, and panics at whatever would be undefined in OpenCL C.

use std::collections::BTreeMap;

use crate::compute::ir::{Id, Kernel, Node, Op, Sharing, Storage, evaluate};

pub struct Launch {
    pub arguments: Vec<u64>,
    /// The global id of the first work-item, and how many run.
    pub first: u64,
    pub items: u64,
}

#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    /// What was written to the output, by index.
    pub output: BTreeMap<u64, u64>,
    pub faulted: bool,
}

/// `None` if it takes more than this many steps.
pub fn run(kernel: &Kernel, launch: &Launch, steps: usize) -> Option<Outcome> {
    let mut partners = kernel.block_ends();
    let mut open = Vec::new();
    for (id, node) in kernel.ids().zip(&kernel.nodes) {
        match node.op {
            op if op.opens_block() => open.push(id),
            Op::Else => {
                let branch = open[open.len() - 1] as usize;
                partners[id as usize] = std::mem::replace(&mut partners[branch], id);
            }
            Op::End => partners[id as usize] = open.pop().unwrap(),
            _ => {}
        }
    }
    let (outcome, local) = Default::default();
    let mut group = Group { kernel, launch, partners, steps, outcome, local };
    let values = vec![None; kernel.nodes.len()];
    let item = |local_id| Item { local_id, next: 0, values: values.clone(), faulted: false };
    let mut items = Vec::from_iter((0..launch.items).map(item));
    // Each runs to a barrier before the next starts, so a missing one shows as a wrong value.
    while items[0].next < kernel.ids().end {
        let stops: Option<Vec<_>> = items.iter_mut().map(|item| group.resume(item)).collect();
        assert!(stops?.is_sorted_by(|a, b| a == b), "the work-items diverge at a barrier");
    }
    Some(group.outcome)
}

struct Group<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch,
    /// From an opener or an `Else` to the next `Else` or `End`, and from an `End` to its opener.
    partners: Vec<Id>,
    steps: usize,
    outcome: Outcome,
    local: BTreeMap<(usize, u64), u64>,
}

struct Item {
    local_id: u64,
    next: Id,
    values: Vec<Option<u64>>,
    faulted: bool,
}

impl Item {
    fn get(&self, id: Id) -> u64 {
        self.values[id as usize].unwrap_or_else(|| panic!("node {id} is out of scope"))
    }
}

impl Group<'_> {
    /// Runs to the next barrier, and gives its position.
    fn resume(&mut self, item: &mut Item) -> Option<Id> {
        while let Some(&node) = self.kernel.nodes.get(item.next as usize) {
            self.steps = self.steps.checked_sub(1)?;
            let id = item.next;
            item.next += 1;
            if node.op == Op::Barrier {
                return Some(id);
            }
            self.step(item, id, node);
        }
        Some(item.next)
    }

    fn integer(&self, item: &Item, id: Id) -> i128 {
        self.kernel.node(id).kind.integer(item.get(id))
    }

    /// Goes on after the node `last`, and forgets the values of the block that it ends.
    fn leave(&self, item: &mut Item, opener: Id, last: Id) {
        item.values[opener as usize..last as usize].fill(None);
        item.next = last + 1;
    }

    fn iterate(&self, item: &mut Item, id: Id, counter: i128) {
        let node = self.kernel.node(id);
        self.leave(item, id, self.partners[id as usize]);
        if node.arg(0).is_none_or(|end| counter < self.integer(item, end)) {
            (item.values[id as usize], item.next) =
                (Some(node.kind.truncate(counter as u64)), id + 1);
        }
    }

    fn step(&mut self, item: &mut Item, id: Id, node: Node) {
        let ([a, b, _], partner) = (node.args, self.partners[id as usize]);
        match node.op {
            Op::Loop => self.iterate(item, id, node.arg(1).map_or(0, |b| self.integer(item, b))),
            Op::If if item.get(a) == 0 => item.next = partner + 1,
            Op::Else => item.next = partner,
            Op::End if self.kernel.node(partner).op == Op::Loop => {
                self.iterate(item, partner, self.integer(item, partner) + 1);
            }
            Op::End => self.leave(item, partner, id),
            Op::Break => self.leave(item, a, self.partners[a as usize]),
            Op::Continue => item.next = self.partners[a as usize],
            Op::Assign => item.values[a as usize] = Some(item.get(b)),
            Op::Check => {
                item.faulted |= item.get(a) == 0;
                self.outcome.faulted |= item.faulted;
            }
            Op::Store => {
                let (memory, index) = self.locate(item, a);
                match self.kernel.memories[memory].sharing {
                    Sharing::Owned => self.outcome.output.insert(index, item.get(b)),
                    _ => self.local.insert((memory, index), item.get(b)),
                };
            }
            Op::If | Op::Block | Op::Memory | Op::Element | Op::Pack => {}
            _ => item.values[id as usize] = Some(self.value(item, node)),
        }
    }

    fn locate(&self, item: &Item, address: Id) -> (usize, u64) {
        let number = self.kernel.memory_of(address);
        let (memory, arguments) = (&self.kernel.memories[number], &self.launch.arguments);
        let len = match memory.storage {
            Storage::Global { start } => arguments[start as usize],
            _ => memory.local_len(arguments).unwrap(),
        };
        let index = self.integer(item, self.kernel.node(address).args[1]);
        assert!((0..len.into()).contains(&index), "node {address} has index {index} of {len}");
        (number, index as u64)
    }

    fn value(&self, item: &Item, node: Node) -> u64 {
        let [a, b, _] = node.args;
        let exact = |value: u64| {
            assert_eq!(node.kind.integer(node.kind.truncate(value)) as u64, value, "{node:?}");
            node.kind.truncate(value)
        };
        match node.op {
            Op::Argument if node.arg(1).is_some() => exact(self.launch.arguments[a as usize]),
            Op::Argument => node.kind.truncate(self.launch.arguments[a as usize]),
            Op::GlobalId => exact(self.launch.first + item.local_id),
            Op::LocalId => item.local_id,
            Op::Variable => node.arg(0).map_or(0, |a| item.get(a)),
            Op::Snapshot => item.get(a),
            Op::Faulted => item.faulted.into(),
            Op::Load if node.arg(1).is_some_and(|guard| item.get(guard) == 0) => 0,
            Op::Load => {
                let (memory, index) = self.locate(item, a);
                match self.kernel.memories[memory].sharing {
                    Sharing::ReadOnly => (index * 7 + memory as u64) % 23,
                    Sharing::Owned => self.outcome.output.get(&index).copied().unwrap_or(0),
                    _ => *self.local.get(&(memory, index)).expect("it has been written"),
                }
            }
            _ => {
                if (Op::Bounded..=Op::PlainRem).contains(&node.op) {
                    self.assert_defined(node, [a, b].map(|id| self.integer(item, id)));
                }
                evaluate(&node, |id| Some((self.kernel.node(id).kind, item.get(id)))).unwrap()
            }
        }
    }

    fn assert_defined(&self, node: Node, [a, b]: [i128; 2]) {
        let [left, right] = [0, 1].map(|i| self.kernel.node(node.args[i]).kind);
        let fits =
            |value: i128| !left.is_signed() || left.integer(left.truncate(value as u64)) == value;
        let is_defined = match node.op {
            Op::Bounded => a < b,
            Op::PlainAdd => fits(a + b),
            Op::PlainSub => fits(a - b),
            Op::PlainMul => fits(a.wrapping_mul(b)),
            Op::PlainDiv | Op::PlainRem => b != 0 && fits(a / b),
            _ => true,
        };
        assert!(is_defined && left == right, "{node:?} of {a} and {b}");
    }
}
