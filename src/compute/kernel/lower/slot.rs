//! Storage for what can change: `let mut` variables, and the results of branches and loops.

use std::{cell::RefCell, collections::HashSet, rc::Rc};

use super::{
    Flow, Lowering,
    place::{Address, Place},
    value::{Form, Value},
};
use crate::compute::ir::{Id, Memory, Node, Op, Sharing, Storage, Type};

/// The bytes of arrays that a work-item may have, and a whole group. CPU drivers keep them on a
/// thread's stack, and crash when it overflows.
const MAX_PRIVATE_BYTES: usize = 8 << 10;
const MAX_GROUP_PRIVATE_BYTES: usize = 1 << 20;
/// A struct or a tuple of more bytes counts as an array.
const LARGE_VALUE: usize = 256;
/// An array of up to this many numbers is kept in variables, as a vector is.
pub(super) const SHORT_ARRAY: usize = 4;

/// It takes its shape from the first value that is written to it.
#[derive(Clone)]
pub(super) struct Slot {
    name: Option<&'static str>,
    stored: Rc<RefCell<Option<Stored>>>,
}

#[derive(Clone)]
pub(super) enum Stored {
    Variable(Id),
    Parts(Form, Rc<[Slot]>),
    Array(Address),
    /// A shared reference, as a copy of what it refers to, which cannot change meanwhile.
    Shared(Slot),
    /// Something that exists only while lowering, and so can never be replaced.
    Fixed(Value),
}

impl Slot {
    pub fn new(name: Option<&'static str>) -> Self {
        Self { name, stored: Rc::default() }
    }

    pub fn stored(&self) -> Option<Stored> {
        self.stored.borrow().clone()
    }
}

impl Lowering {
    /// A slot that is declared here, and holds `value`.
    pub(super) fn new_slot(&mut self, name: Option<&'static str>, value: &Value) -> Flow<Slot> {
        let slot = Slot::new(name);
        self.fill_slot(&slot, value, true)?;
        Ok(slot)
    }

    pub(super) fn write_slot(&mut self, slot: &Slot, value: &Value) -> Flow<()> {
        self.fill_slot(slot, value, false)
    }

    /// Unless `is_here`, the slot may be read outside the current block.
    fn fill_slot(&mut self, slot: &Slot, value: &Value, is_here: bool) -> Flow<()> {
        let stored = match (slot.stored(), value) {
            (Some(stored), _) => stored,
            (None, &Value::Scalar(first)) if is_here => {
                let variable =
                    self.variable(slot, Node::new(Op::Variable, self.kind(first), &[first]));
                slot.stored.replace(Some(variable));
                return Ok(());
            }
            (None, _) => self.shape(slot, value, is_here)?,
        };
        slot.stored.replace(Some(stored.clone()));
        match (stored, value) {
            (Stored::Variable(variable), &Value::Scalar(new))
                if self.kind(variable) == self.kind(new) =>
            {
                self.statement(Op::Assign, &[variable, new]);
                Ok(())
            }
            (Stored::Parts(_, slots), Value::Parts(_, parts)) if slots.len() == parts.len() => {
                slots
                    .iter()
                    .zip(&parts[..])
                    .try_for_each(|(slot, part)| self.fill_slot(slot, part, is_here))
            }
            (Stored::Array(address), _) => self.store(&address, value),
            (Stored::Shared(copy), Value::Reference { place, .. }) => {
                let referent = self.read(place)?;
                let first = self.kernel.nodes.len();
                self.fill_slot(&copy, &referent, is_here)?;
                self.reference_writes.extend(first..self.kernel.nodes.len());
                Ok(())
            }
            (Stored::Fixed(fixed), _) if fixed.is(value) => Ok(()),
            _ => self.refuse_choice(),
        }
    }

    fn variable(&mut self, slot: &Slot, node: Node) -> Stored {
        let variable = self.push(node);
        self.kernel.labels.extend(slot.name.map(|name| (variable, name)));
        Stored::Variable(variable)
    }

    fn shape(&mut self, slot: &Slot, value: &Value, is_here: bool) -> Flow<Stored> {
        let is_short = |parts: &[Value]| {
            parts.len() <= SHORT_ARRAY && parts.iter().all(|part| matches!(part, Value::Scalar(_)))
        };
        Ok(match value {
            Value::Scalar(id) => self.variable(slot, Node::new(Op::Variable, self.kind(*id), &[])),
            Value::Parts(Form::Array, parts) if !is_short(parts) => {
                Stored::Array(self.private_array(slot.name, self.type_of(value)?, !is_here)?)
            }
            Value::Parts(form, parts) => {
                Stored::Parts(form.clone(), parts.iter().map(|_| Slot::new(slot.name)).collect())
            }
            Value::Reference { mutable: false, .. } => Stored::Shared(Slot::new(slot.name)),
            _ => Stored::Fixed(value.clone()),
        })
    }

    fn count_private(&mut self, bytes: usize) -> Flow<()> {
        let group = self.arrangement.group.map_or(1, |size| size.iter().product());
        let limit = MAX_PRIVATE_BYTES.min(MAX_GROUP_PRIVATE_BYTES / group);
        self.private_bytes = self.private_bytes.saturating_add(bytes);
        if self.private_bytes > limit {
            return self.refuse(format!(
                "the arrays of a work-item need {} bytes, counting each call of a helper, and the \
                 limit is {limit}; {}",
                self.private_bytes,
                self.room_for_arrays()
            ));
        }
        Ok(())
    }

    /// Across a barrier, a value takes as much of a group's stack as an array does. Constants and the
    /// kernel's arguments take none.
    pub(super) fn count_if_large(&mut self, value: &Value) -> Flow<()> {
        if self.is_closure || self.arrangement.group.is_none() {
            return Ok(());
        }
        let mut own = value.leaves();
        own.retain(|&id| {
            id > self.kernel_block && self.known(id).is_none() && !self.counted.contains(&id)
        });
        let own = HashSet::<Id>::from_iter(own);
        let bytes = own.iter().map(|&id| self.kind(id).bytes()).sum();
        if bytes <= LARGE_VALUE {
            return Ok(());
        }
        self.counted.extend(own);
        self.count_private(bytes)
    }

    pub(super) fn private_array(
        &mut self,
        name: Option<&'static str>,
        ty: Type,
        zeroed: bool,
    ) -> Flow<Address> {
        let Type::Array(element, len) = &ty else { return self.unsupported("indexing") };
        self.count_private(ty.size())?;
        let id = self.add_memory(Memory {
            name: name.unwrap_or("array"),
            element: Type::clone(element),
            storage: Storage::Private { len: *len, zeroed },
            sharing: Sharing::Owned,
        });
        Ok(Address { id, ty, valid: self.truth(true), writable: true })
    }

    pub(super) fn read_slot(&mut self, slot: &Slot) -> Flow<Value> {
        Ok(match slot.stored() {
            Some(Stored::Variable(variable)) => {
                Value::Scalar(self.op(Op::Snapshot, self.kind(variable), &[variable]))
            }
            Some(Stored::Parts(form, slots)) => Value::Parts(
                form,
                slots.iter().map(|slot| self.read_slot(slot)).collect::<Flow<_>>()?,
            ),
            Some(Stored::Array(address)) => self.load(&address)?,
            Some(Stored::Shared(copy)) => Value::shared(Place::Temporary(self.read_slot(&copy)?)),
            Some(Stored::Fixed(value)) => value,
            None => return self.refuse("this variable has no value here"),
        })
    }
}
