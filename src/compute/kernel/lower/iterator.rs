//! Iterators. Each knows its length and the item at any position, so a loop only counts, and no
//! step can wrap.

use std::rc::Rc;

use super::{
    Flow, Lowering,
    grid::Grid,
    place::Place,
    value::{Form, Object, Value},
};
use crate::compute::{
    ir::{Id, Kind, LoopKind, Op, Type},
    kernel::syntax::BinaryOp,
};

#[derive(Clone)]
pub(super) enum Iter {
    Range {
        start: Id,
        end: Option<Id>,
        inclusive: bool,
    },
    /// Of a slice or an array. With `borrows`, references to them, which may be `&mut`.
    Elements {
        place: Place,
        borrows: Option<bool>,
    },
    Rev(Rc<Self>),
    StepBy(Rc<Self>, Id),
    Skip(Rc<Self>, Id),
    Take(Rc<Self>, Id),
    Enumerate(Rc<Self>),
    Copied(Rc<Self>),
    Map(Rc<Self>, Value),
    Zip(Rc<Self>, Rc<Self>),
}

impl Iter {
    pub fn elements(grid: &Grid, mutable: bool) -> Self {
        Self::Elements { place: Place::Temporary(grid.clone().into()), borrows: Some(mutable) }
    }
}

impl Lowering {
    pub(super) fn iterator(&mut self, value: &Value) -> Flow<Iter> {
        match (value, value.as_object()) {
            (_, Some(Object::Iter(iter))) => Ok(iter.clone()),
            (_, Some(&Object::Range { start: Some(start), end, inclusive }))
                if self.kind(start).is_integer()
                    && end.is_none_or(|end| self.kind(end) == self.kind(start)) =>
            {
                Ok(Iter::Range { start, end, inclusive })
            }
            (_, Some(Object::Grid(grid))) if grid.axes.len() == 1 => {
                Ok(Iter::elements(grid, grid.array.writable))
            }
            (&Value::Reference { mutable, .. }, _) => {
                self.elements(Place::Temporary(value.clone()), Some(mutable))
            }
            _ => self.elements(Place::Temporary(value.clone()), None),
        }
    }

    pub(super) fn elements(&mut self, place: Place, borrows: Option<bool>) -> Flow<Iter> {
        let place = match self.resolve(place)? {
            // It stays in its variables, where `iter_mut` can write it.
            short if self.is_in_variables(&short) => short,
            array => Place::Temporary(self.as_grid(array)?.into()),
        };
        Ok(Iter::Elements { place, borrows })
    }

    /// Whether there are 2⁶⁴ items, one more than the length can say. `None` if there cannot be.
    fn exceeds_len(&mut self, iter: &Iter) -> Option<Id> {
        let (inner, keeps_all) = match iter {
            &Iter::Range { start, end: Some(end), inclusive: true }
                if self.kind(start).bits() == 64 =>
            {
                let [low, high] =
                    [start, self.larger(start, end)].map(|bound| self.cast(bound, Kind::U64));
                let (distance, most) =
                    (self.apply(Op::Sub, high, low), self.literal(Kind::U64, u64::MAX));
                return Some(self.compare(Op::LessOrEqual, most, distance));
            }
            Iter::Range { .. } | Iter::Elements { .. } | Iter::Take(..) => return None,
            Iter::Rev(inner)
            | Iter::Enumerate(inner)
            | Iter::Copied(inner)
            | Iter::Map(inner, _) => return self.exceeds_len(inner),
            Iter::StepBy(inner, step) => {
                (self.exceeds_len(inner)?, self.compare_to(Op::LessOrEqual, *step, 1))
            }
            Iter::Skip(inner, count) => {
                (self.exceeds_len(inner)?, self.compare_to(Op::LessOrEqual, *count, 0))
            }
            Iter::Zip(a, b) => (self.exceeds_len(a)?, self.exceeds_len(b)?),
        };
        Some(self.all([inner, keeps_all]))
    }

    /// Adds to `count` the item of `iter` that its length leaves out, if any. It stops at 2⁶⁴ - 1.
    fn add_excess(&mut self, count: Id, iter: &Iter) -> Id {
        let Some(exceeds) = self.exceeds_len(iter) else { return count };
        let most = self.literal(Kind::U64, u64::MAX - 1);
        let capped = self.smaller(count, most);
        let more = self.apply_to(Op::Add, capped, 1);
        self.choose(exceeds, more, count)
    }

    /// The number of items. It stops at 2⁶⁴ - 1, which no loop lives to see. `rev`, `skip` and
    /// `step_by` can reach the end at once, so they count the item that this leaves out.
    fn iterator_len(&mut self, iter: &Iter) -> Flow<Id> {
        Ok(match iter {
            &Iter::Range { start, end, inclusive } => {
                let Some(end) = end else { return Ok(self.literal(Kind::U64, u64::MAX)) };
                let [low, high] =
                    [start, self.larger(start, end)].map(|bound| self.cast(bound, Kind::U64));
                let distance = self.apply(Op::Sub, high, low);
                if !inclusive {
                    return Ok(distance);
                }
                let (has_items, most) = (
                    self.compare(Op::LessOrEqual, start, end),
                    self.literal(Kind::U64, u64::MAX - 1),
                );
                let (capped, last) =
                    (self.smaller(distance, most), self.cast(has_items, Kind::U64));
                self.apply(Op::Add, capped, last)
            }
            Iter::Elements { place, .. } => match self.form(place) {
                Some((_, len)) => self.size(len),
                None => self.as_grid(place.clone())?.axes[0].0,
            },
            Iter::Rev(inner)
            | Iter::Enumerate(inner)
            | Iter::Copied(inner)
            | Iter::Map(inner, _) => self.iterator_len(inner)?,
            Iter::StepBy(inner, step) => {
                let len = self.iterator_len(inner)?;
                // Rounding up is cheaper, and ranges nearly always show that it cannot wrap.
                let spare = self.apply_to(Op::Sub, *step, 1);
                let rounded = self.apply(Op::Add, len, spare);
                let (fits, count) = (
                    self.compare(Op::LessOrEqual, len, rounded),
                    self.apply(Op::Div, rounded, *step),
                );
                let last = self.apply_to(Op::Sub, len, 1);
                let steps = self.apply(Op::Div, last, *step);
                let count_of_many = self.apply_to(Op::Add, steps, 1);
                let count = self.choose(fits, count, count_of_many);
                let Some(exceeds) = self.exceeds_len(inner) else { return Ok(count) };
                let steps = self.apply(Op::Div, len, *step);
                let count_of_all = self.add_excess(steps, inner);
                self.choose(exceeds, count_of_all, count)
            }
            Iter::Skip(inner, count) => {
                let len = self.iterator_len(inner)?;
                let skipped = self.smaller(*count, len);
                let rest = self.apply(Op::Sub, len, skipped);
                self.add_excess(rest, inner)
            }
            Iter::Take(inner, count) => {
                self.iterator_len(inner).map(|len| self.smaller(len, *count))?
            }
            Iter::Zip(a, b) => {
                let (a, b) = (self.iterator_len(a)?, self.iterator_len(b)?);
                self.smaller(a, b)
            }
        })
    }

    /// The item at `position`, which must be less than the length.
    fn item(&mut self, iter: &Iter, position: Id) -> Flow<Value> {
        Ok(match iter {
            &Iter::Range { start, end, inclusive } => {
                let offset = self.cast(position, self.kind(start));
                let item = self.apply(Op::Add, start, offset);
                Value::Scalar(match end {
                    Some(end) if !inclusive && !self.kind(start).is_signed() => {
                        self.apply(Op::Bounded, item, end)
                    }
                    _ => item,
                })
            }
            Iter::Elements { place, borrows } => {
                let element = match self.form(place) {
                    Some(_) => Place::Lane { whole: place.clone().into(), index: position },
                    None => {
                        let (grid, inside) = (self.as_grid(place.clone())?, self.truth(true));
                        let position = self.apply(Op::Bounded, position, grid.axes[0].0);
                        self.grid_element(&grid, &[position], inside)
                    }
                };
                match *borrows {
                    Some(mutable) => self.borrow(element, mutable)?,
                    None => self.read(&element)?,
                }
            }
            Iter::Rev(inner) => {
                let len = self.iterator_len(inner)?;
                let from_end = self.apply_to(Op::Add, position, 1);
                let position = self.apply(Op::Sub, len, from_end);
                let position = self.add_excess(position, inner);
                self.item(inner, position)?
            }
            Iter::StepBy(inner, step) => {
                let position = self.apply(Op::Mul, position, *step);
                self.item(inner, position)?
            }
            Iter::Skip(inner, count) => {
                let position = self.apply(Op::Add, position, *count);
                self.item(inner, position)?
            }
            Iter::Take(inner, _) => self.item(inner, position)?,
            Iter::Enumerate(inner) => {
                Value::tuple(vec![Value::Scalar(position), self.item(inner, position)?])
            }
            Iter::Copied(inner) => self.item(inner, position).and_then(|item| self.copy(&item))?,
            Iter::Map(inner, map) => {
                self.item(inner, position).and_then(|item| self.call_closure(map, vec![item]))?
            }
            Iter::Zip(a, b) => {
                // Rust may take one more item from the first than the second has.
                let (first, effects) = self.with_effects(|this| this.item(a, position))?;
                if effects.any() {
                    return self.refuse(
                        "`zip` cannot follow a `map` that changes something; put `zip` first",
                    );
                }
                Value::tuple(vec![first, self.item(b, position)?])
            }
        })
    }

    /// Lowers a loop over the items. `body` gets the loop's node and an item.
    pub(super) fn for_each(
        &mut self,
        iter: &Iter,
        body: impl FnOnce(&mut Self, Id, Value) -> Flow<()>,
    ) -> Flow<()> {
        // C's own loop is as safe for a plain range, and easier to read.
        if let &Iter::Range { start, end: Some(end), inclusive: false } = iter {
            return self.count([start, end], LoopKind::User, |this, counter| {
                body(this, counter, Value::Scalar(counter))
            });
        }
        let all = [self.size(0), self.iterator_len(iter)?];
        self.count(all, LoopKind::User, |this, counter| {
            let item = this.item(iter, counter)?;
            body(this, counter, item)
        })
    }

    pub(super) fn iterator_method(
        &mut self,
        iter: Iter,
        name: &str,
        arguments: &[Value],
        ty: Option<&Type>,
    ) -> Flow<Value> {
        // Rust would run a closure for the items that these pass over, and a kernel would not.
        if matches!(name, "step_by" | "skip" | "rev") && has_closure(&iter) {
            return self.refuse(format!("`{name}` cannot follow `map` in a kernel; put it first"));
        }
        let inner = Rc::new(iter);
        let adaptor = match (name, arguments) {
            ("into_iter", []) => Iter::clone(&inner),
            ("rev", []) => Iter::Rev(inner),
            ("enumerate", []) => Iter::Enumerate(inner),
            ("copied" | "cloned", []) => Iter::Copied(inner),
            ("map", [map]) => Iter::Map(inner, map.clone()),
            ("zip", [other]) => Iter::Zip(inner, self.iterator(other)?.into()),
            ("skip", [count]) => Iter::Skip(inner, self.scalar(count, Kind::U64)?),
            ("take", [count]) => Iter::Take(inner, self.scalar(count, Kind::U64)?),
            ("step_by", [step]) => {
                let (step, one) = (self.scalar(step, Kind::U64)?, self.size(1));
                let is_positive = self.compare(Op::LessOrEqual, one, step);
                self.check(is_positive, "`step_by` got a step of 0");
                Iter::StepBy(inner, self.larger(step, one))
            }
            ("len", []) => return self.iterator_len(&inner).map(Value::Scalar),
            ("fold", [start, step]) => {
                return self.fold(&inner, start, |this, total, item| {
                    this.call_closure(step, vec![total, item])
                });
            }
            ("sum", []) if let Some(&Type::Scalar(kind)) = ty => {
                let zero = Value::Scalar(
                    self.literal(kind, if kind.is_float() { kind.sign_bit() } else { 0 }),
                );
                return self.fold(&inner, &zero, |this, total, item| {
                    this.binary(BinaryOp::Add, &total, &item)
                });
            }
            _ => return self.unsupported(&format!("`{name}`")),
        };
        Ok(Object::Iter(adaptor).into())
    }

    fn fold(
        &mut self,
        iter: &Iter,
        start: &Value,
        step: impl FnOnce(&mut Self, Value, Value) -> Flow<Value>,
    ) -> Flow<Value> {
        let total = self.new_slot(Some("total"), start)?;
        self.for_each(iter, |this, _, item| {
            let so_far = this.read_slot(&total)?;
            let next = step(this, so_far, item)?;
            this.write_slot(&total, &next)
        })?;
        self.read_slot(&total)
    }

    /// Whether a resolved place is a vector or a short array, which has no address.
    pub(super) fn is_in_variables(&self, place: &Place) -> bool {
        match self.form(place) {
            Some((Form::Vector, _)) => true,
            Some((Form::Array, _)) => matches!(place, Place::Slot(_)),
            _ => false,
        }
    }
}

fn has_closure(iter: &Iter) -> bool {
    match iter {
        Iter::Range { .. } | Iter::Elements { .. } => false,
        Iter::Map(..) => true,
        Iter::Zip(a, b) => has_closure(a) || has_closure(b),
        Iter::Rev(inner)
        | Iter::StepBy(inner, _)
        | Iter::Skip(inner, _)
        | Iter::Take(inner, _)
        | Iter::Enumerate(inner)
        | Iter::Copied(inner) => has_closure(inner),
    }
}
