//! Places: what can be read, assigned, borrowed and indexed.

use super::{
    Flow, Lowering,
    slot::{SHORT_ARRAY, Slot, Stored},
    value::{Form, MAX_PARTS, Object, Value},
};
use crate::compute::ir::{Id, Kind, LoopKind, Op, Type};

#[derive(Clone)]
pub(super) enum Place {
    /// A value that cannot change.
    Temporary(Value),
    Slot(Slot),
    Memory(Address),
    /// The number at `index` of a vector or a short array. A bad index names none.
    Lane {
        whole: Box<Place>,
        index: Id,
    },
}

#[derive(Clone, PartialEq)]
pub(super) struct Address {
    pub id: Id,
    pub ty: Type,
    /// Unless this holds, a read gives zeros and a write does nothing.
    pub valid: Id,
    pub writable: bool,
}

impl Lowering {
    pub(super) fn read(&mut self, place: &Place) -> Flow<Value> {
        match place {
            Place::Temporary(value) => Ok(value.clone()),
            Place::Slot(slot) => self.read_slot(slot),
            Place::Memory(address) => self.load(address),
            Place::Lane { whole, index } => {
                let whole = self.read(whole)?;
                self.pick(&whole, *index)
            }
        }
    }

    pub(super) fn write(&mut self, place: &Place, value: &Value) -> Flow<()> {
        match place {
            Place::Slot(slot) => self.write_slot(slot, value),
            Place::Memory(address) if address.writable => self.store(address, value),
            Place::Lane { whole, index } => {
                let Value::Parts(form, old) = self.read(whole)? else {
                    return self.unsupported("indexing");
                };
                let lanes = old.iter().enumerate().map(|(lane, old)| {
                    let is_here = self.compare_to(Op::Equal, *index, lane);
                    self.select(is_here, value, old)
                });
                let new = Value::Parts(form, lanes.collect::<Flow<_>>()?);
                self.write(whole, &new)
            }
            _ => self.refuse_write(),
        }
    }

    pub(super) fn refuse_write<T>(&self) -> Flow<T> {
        self.refuse(format!(
            "this cannot be assigned to in a kernel; a range of a vector, or of an array of up to \
             {SHORT_ARRAY} numbers, can only be read, so index the whole instead"
        ))
    }

    /// One of a few parts, by comparing the index with each position.
    fn pick(&mut self, whole: &Value, index: Id) -> Flow<Value> {
        let Value::Parts(_, parts) = whole else { return self.unsupported("indexing") };
        let Some(first) = parts.first() else {
            return self.refuse("an empty array cannot be indexed");
        };
        if let Some(part) = self.known(index).and_then(|index| parts.get(index as usize)) {
            return Ok(part.clone());
        }
        parts.iter().enumerate().skip(1).try_fold(first.clone(), |picked, (position, part)| {
            let is_here = self.compare_to(Op::Equal, index, position);
            self.select(is_here, part, &picked)
        })
    }

    /// The address of an array's element or a struct's field. The caller has checked the position.
    fn inner_address(&mut self, address: &Address, position: usize) -> Address {
        let (id, ty) = match &address.ty {
            Type::Struct(_, fields) => (
                self.statement(Op::Member, &[address.id, position as u32]),
                fields[position].1.clone(),
            ),
            _ => {
                let index = self.size(position);
                return self.element_address(address, index);
            }
        };
        Address { id, ty, ..*address }
    }

    fn element_address(&mut self, array: &Address, index: Id) -> Address {
        let Type::Array(element, _) = &array.ty else {
            unreachable!("the caller matched an array")
        };
        Address {
            id: self.statement(Op::Element, &[array.id, index]),
            ty: Type::clone(element),
            ..*array
        }
    }

    pub(super) fn load(&mut self, address: &Address) -> Flow<Value> {
        let count = match &address.ty {
            ty if ty.size() > MAX_PARTS => {
                return self.refuse("this value is too large to copy; borrow it, or index it");
            }
            Type::Scalar(kind) => {
                return Ok(Value::Scalar(self.op(Op::Load, *kind, &[address.id, address.valid])));
            }
            &Type::Vector(kind, lanes) => {
                let vector = self.op(Op::Load, kind, &[address.id, address.valid]);
                let lanes = (0..lanes as u32).map(|lane| self.op(Op::Lane, kind, &[vector, lane]));
                return Ok(Value::scalars(Form::Vector, lanes));
            }
            Type::Array(_, len) => *len,
            Type::Struct(_, fields) => fields.len(),
        };
        let parts = (0..count).map(|position| {
            let part = self.inner_address(address, position);
            self.load(&part)
        });
        Ok(Value::Parts(Form::of(&address.ty).expect("it has parts"), parts.collect::<Flow<_>>()?))
    }

    pub(super) fn store(&mut self, address: &Address, value: &Value) -> Flow<()> {
        self.when(address.valid, |this| this.store_parts(address, value))
    }

    fn store_parts(&mut self, address: &Address, value: &Value) -> Flow<()> {
        self.check_mistakes()?;
        let (kind, lanes) = match (&address.ty, value) {
            (&Type::Scalar(kind), _) => (kind, 1),
            (&Type::Vector(kind, lanes), _) => (kind, lanes),
            (&Type::Array(_, len), Value::Parts(_, parts))
                if len == parts.len()
                    && len > SHORT_ARRAY
                    && parts.iter().all(|part| part.is(&parts[0])) =>
            {
                let all = [self.size(0), self.size(len)];
                return self.count(all, LoopKind::Internal, |this, index| {
                    let element = this.element_address(address, index);
                    this.store_parts(&element, &parts[0])
                });
            }
            (ty, Value::Parts(_, parts)) if self.part_count(ty) == parts.len() => {
                return parts.iter().enumerate().try_for_each(|(position, part)| {
                    let inner = self.inner_address(address, position);
                    self.store_parts(&inner, part)
                });
            }
            _ => return self.unsupported("this assignment"),
        };
        let numbers = self.numbers(value, kind, lanes)?;
        let packed = self.pack(&numbers);
        self.statement(Op::Store, &[address.id, packed]);
        Ok(())
    }

    fn part_count(&self, ty: &Type) -> usize {
        match ty {
            Type::Scalar(_) => 0,
            Type::Vector(_, count) | Type::Array(_, count) => *count,
            Type::Struct(_, fields) => fields.len(),
        }
    }

    /// What a place refers to, if it holds a reference, and whether that is `&mut`.
    pub(super) fn referent(&mut self, place: &Place) -> Flow<Option<(Place, bool)>> {
        let holds_reference = match place {
            Place::Slot(slot) => {
                matches!(slot.stored(), Some(Stored::Shared(_) | Stored::Fixed(_)))
            }
            other => matches!(other, Place::Temporary(_)),
        };
        Ok(match holds_reference.then(|| self.read(place)).transpose()? {
            Some(Value::Reference { place, mutable }) => Some((Place::clone(&place), mutable)),
            _ => None,
        })
    }

    /// Follows references, as `.` and `[]` do. An array in a slot becomes its address.
    pub(super) fn resolve(&mut self, place: Place) -> Flow<Place> {
        if let Some((inner, _)) = self.referent(&place)? {
            return self.resolve(inner);
        }
        Ok(match &place {
            Place::Slot(slot) => match slot.stored() {
                Some(Stored::Array(address)) => Place::Memory(address),
                Some(Stored::Fixed(value)) => Place::Temporary(value),
                _ => place,
            },
            _ => place,
        })
    }

    /// The form of a resolved place, and how many parts it has.
    pub(super) fn form(&self, place: &Place) -> Option<(Form, usize)> {
        match place {
            Place::Temporary(Value::Parts(form, parts)) => Some((form.clone(), parts.len())),
            Place::Slot(slot) if let Some(Stored::Parts(form, slots)) = slot.stored() => {
                Some((form, slots.len()))
            }
            Place::Memory(address) => Some((Form::of(&address.ty)?, self.part_count(&address.ty))),
            _ => None,
        }
    }

    /// A part of a resolved place. The caller has checked the position against [`form`](Self::form).
    pub(super) fn part(&mut self, place: &Place, position: usize) -> Place {
        match place {
            Place::Temporary(Value::Parts(_, parts)) => Place::Temporary(parts[position].clone()),
            Place::Slot(slot) if let Some(Stored::Parts(_, slots)) = slot.stored() => {
                Place::Slot(slots[position].clone())
            }
            Place::Memory(address) if !matches!(address.ty, Type::Vector(..)) => {
                Place::Memory(self.inner_address(address, position))
            }
            _ => Place::Lane { whole: place.clone().into(), index: self.size(position) },
        }
    }

    pub(super) fn field(&mut self, place: Place, name: &str) -> Flow<Place> {
        let place = self.resolve(place)?;
        match self.form(&place) {
            Some((Form::Struct(_, names), _))
                if let Some(position) = names.iter().position(|&n| n == name) =>
            {
                Ok(self.part(&place, position))
            }
            _ => self.unsupported(&format!("the field `{name}`")),
        }
    }

    pub(super) fn index(&mut self, place: Place, index: &Value) -> Flow<Place> {
        let place = self.resolve(place)?;
        if let (Some((form @ (Form::Vector | Form::Array), len)), Value::Scalar(_)) =
            (self.form(&place), index)
        {
            let index = self.scalar(index, Kind::U64)?;
            if let Some(position) = self.known(index).filter(|&position| position < len as u64) {
                return Ok(self.part(&place, position as usize));
            }
            if form == Form::Vector || (len <= SHORT_ARRAY && !matches!(place, Place::Memory(_))) {
                let len = self.size(len);
                self.check_index(index, len);
                let lane = Place::Lane { whole: place.clone().into(), index };
                return if let Place::Temporary(_) = place {
                    self.read(&lane).map(Place::Temporary)
                } else {
                    Ok(lane)
                };
            }
        }
        let grid = self.as_grid(place)?;
        match index.as_object() {
            Some(&Object::Range { start, end, inclusive }) => {
                let (fits, part) = self.subslice(&grid, start, end, inclusive)?;
                self.check(fits, "range out of bounds");
                Ok(Place::Temporary(part.into()))
            }
            _ => self.checked_element(&grid, index),
        }
    }

    /// The address of an array that a resolved place holds, or of a copy of it that is only read.
    pub(super) fn array_address(&mut self, place: &Place) -> Flow<Address> {
        let value = match place {
            Place::Memory(address) if matches!(address.ty, Type::Array(..)) => {
                return Ok(address.clone());
            }
            _ => match self.read(place)? {
                Value::Parts(Form::Array | Form::Vector, parts) => Value::Parts(Form::Array, parts),
                _ => return self.unsupported("this operation"),
            },
        };
        let ty = self.type_of(&value)?;
        if let Some(table) = self.constant_table(&value, &ty)? {
            return Ok(table);
        }
        let copy = self.private_array(None, ty, false)?;
        self.store(&copy, &value)?;
        Ok(Address { writable: false, ..copy })
    }
}
