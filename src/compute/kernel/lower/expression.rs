//! Evaluates expressions, as values or as places.

use super::{
    Flow, Lowering, Stop,
    place::Place,
    slot::Stored,
    value::{Form, MAX_PARTS, Object, Value},
};
use crate::compute::{
    ir::{Id, Kind, Op, Type},
    kernel::{syntax::Expr, value::TUPLE_FIELDS},
};

/// Limits on the lowering's own stack and time, which only recursion or a huge kernel reaches.
const MAX_RECURSION: usize = 1500;
const MAX_STEPS: usize = 2_000_000;

impl Lowering {
    pub(super) fn value(&mut self, expr: &'static Expr) -> Flow<Value> {
        self.steps += 1;
        if self.recursion == MAX_RECURSION || self.steps > MAX_STEPS {
            return self.refuse(
                "the kernel is too large or too deeply nested, counting each call of a helper",
            );
        }
        self.recursion += 1;
        let value = self.evaluate(expr);
        self.recursion -= 1;
        value
    }

    pub(super) fn values(&mut self, exprs: &'static [Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub(super) fn condition(&mut self, expr: &'static Expr) -> Flow<Id> {
        let value = self.value(expr)?;
        self.scalar(&value, Kind::Bool)
    }

    fn at<T>(&mut self, line: u32, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let outer = std::mem::replace(&mut self.line, line);
        let result = lower(self);
        self.line = outer;
        self.check_mistakes().and(result)
    }

    fn evaluate(&mut self, expr: &'static Expr) -> Flow<Value> {
        match *expr {
            Expr::At(line, inner) => self.at(line, |this| this.value(inner)),
            Expr::Constant(index) => self.constant(index),
            Expr::Variable(_) | Expr::Deref(_) | Expr::Field(..) | Expr::Index(..) => {
                self.place(expr).and_then(|place| self.read(&place))
            }
            Expr::Borrow { mutable, place } => {
                self.place(place).and_then(|place| self.borrow(place, mutable))
            }
            Expr::Negate(inner) => self.value(inner).and_then(|value| self.unary(Op::Neg, value)),
            Expr::Not(inner) => self.value(inner).and_then(|value| self.unary(Op::Not, value)),
            Expr::Binary(op, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(op, &left, &right)
            }
            Expr::Cast(inner, ty) => {
                let (value, ty) = (self.value(inner)?, self.named_type(ty)?);
                self.convert(&value, &ty)
            }
            Expr::Assign(place, value) => self
                .value(value)
                .and_then(|value| self.assign(place, &value))
                .map(|()| Value::unit()),
            Expr::Update(op, place, value) => {
                let (value, right) = self.with_effects(|this| this.value(value))?;
                let (place, left) = self.with_effects(|this| this.place(place))?;
                // Which side Rust evaluates first depends on the types as they were written.
                if left.interfere_with(&right) {
                    return self.refuse(
                        "one side of this assignment changes what the other uses; compute the \
                         index in a `let` first",
                    );
                }
                let old = self.read(&place)?;
                let new = self.binary(op, &old, &value)?;
                self.write(&place, &new).map(|()| Value::unit())
            }
            Expr::Sequence(statements) => {
                statements.iter().try_fold(Value::unit(), |_, statement| self.value(statement))
            }
            Expr::Tuple(_)
            | Expr::Array(_)
            | Expr::Repeat(..)
            | Expr::Struct { .. }
            | Expr::Some(_)
            | Expr::Range { .. }
            | Expr::Closure(..) => self.construct(expr),
            Expr::Call(callee, arguments) => {
                self.values(arguments).and_then(|values| self.call(callee, values))
            }
            Expr::CallClosure(closure, arguments) => {
                let (closure, arguments) = (self.value(closure)?, self.values(arguments)?);
                self.call_closure(&closure, arguments)
            }
            Expr::Method { receiver, name, arguments, ty } => {
                self.method_call(receiver, name, arguments, ty)
            }
            Expr::Associated { name, arguments, ty } => {
                let (arguments, ty) = (self.values(arguments)?, self.named_type(ty)?);
                self.associated(name, &arguments, &ty)
            }
            Expr::Assert(condition, message) => {
                let condition = self.condition(condition)?;
                self.check(condition, message);
                Ok(Value::unit())
            }
            Expr::Panic(message) => {
                let never = self.truth(false);
                self.check(never, message);
                self.statement(Op::Break, &[self.kernel_block]);
                Err(Stop::Diverged)
            }
            _ => self.control(expr),
        }
    }

    fn construct(&mut self, expr: &'static Expr) -> Flow<Value> {
        Ok(match *expr {
            Expr::Tuple(parts) if parts.len() <= TUPLE_FIELDS.len() => {
                Value::tuple(self.values(parts)?)
            }
            Expr::Array(parts) => Value::Parts(Form::Array, self.values(parts)?.into()),
            Expr::Repeat(part, len) => {
                let (part, len) = (self.value(part)?, self.constant(len)?);
                let len = self.number(&len).map(|len| self.known(len).unwrap_or(u64::MAX))?;
                let size = self.type_of(&part).map_or(1, |ty| ty.size() as u64);
                if len.saturating_mul(size) > MAX_PARTS as u64 {
                    let advice = self.room_for_arrays();
                    return self
                        .refuse(format!("this array is too large for a work-item; {advice}"));
                }
                Value::Parts(Form::Array, vec![part; len as usize].into())
            }
            Expr::Struct { ty, fields, rest } => self.structure(ty, fields, rest)?,
            Expr::Some([value]) => Value::option(self.truth(true), self.value(value)?),
            Expr::Range { start, end, inclusive } => {
                let mut bound = |bound: Option<_>| {
                    bound.map(|b| self.value(b).and_then(|v| self.number(&v))).transpose()
                };
                Object::Range { start: bound(start)?, end: bound(end)?, inclusive }.into()
            }
            Expr::Closure(parameters, body) => {
                Object::Closure { parameters, body, frame: self.frame.copy() }.into()
            }
            _ => {
                return self.refuse(format!(
                    "a tuple in a kernel has at most {} parts",
                    TUPLE_FIELDS.len()
                ));
            }
        })
    }

    fn structure(
        &mut self,
        ty: usize,
        given: &'static [(&str, Expr)],
        rest: Option<&'static Expr>,
    ) -> Flow<Value> {
        let Some(Form::Struct(name, names)) = Form::of(&self.named_type(ty)?) else {
            return self.unsupported("a struct expression");
        };
        let values: Vec<_> =
            given.iter().map(|(_, value)| self.value(value)).collect::<Flow<_>>()?;
        let rest = rest.map(|rest| self.place(rest)).transpose()?;
        let fields = names.iter().map(|&name| {
            match (given.iter().position(|field| field.0 == name), &rest) {
                (Some(position), _) => Ok(values[position].clone()),
                (None, Some(rest)) => {
                    self.field(rest.clone(), name).and_then(|field| self.read(&field))
                }
                (None, None) => self.unsupported("a struct expression"),
            }
        });
        let fields = fields.collect::<Flow<_>>()?;
        Ok(Value::Parts(Form::Struct(name, names), fields))
    }

    pub(super) fn place(&mut self, expr: &'static Expr) -> Flow<Place> {
        match *expr {
            Expr::At(line, inner) => self.at(line, |this| this.place(inner)),
            Expr::Variable(variable) => {
                let place = self.frame.variables.borrow().get(variable).cloned().flatten();
                place.map_or_else(|| self.refuse("this variable has no value here"), Ok)
            }
            Expr::Deref(inner) => self.place(inner).and_then(|place| self.dereference(place)),
            Expr::Field(base, name) => self.place(base).and_then(|place| self.field(place, name)),
            Expr::Index(base, index) => {
                let base = self.place(base)?;
                let (index, effects) = self.with_effects(|this| this.value(index))?;
                // Whether Rust follows a reference before or after the index depends on its type.
                if effects.assigns_reference {
                    return self
                        .refuse("this index assigns to a reference; compute it in a `let` first");
                }
                self.index(base, &index)
            }
            _ => self.value(expr).map(Place::Temporary),
        }
    }

    /// A vector dereferences to its lanes. An object is the same as a reference to it, and so is the
    /// number that `max` makes of two references.
    pub(super) fn dereference(&mut self, place: Place) -> Flow<Place> {
        if let Some((referent, _)) = self.referent(&place)? {
            return Ok(referent);
        }
        let place = self.resolve(place)?;
        match (&place, self.form(&place)) {
            (Place::Temporary(Value::Object(_) | Value::Scalar(_)), _) => Ok(place),
            (_, Some((Form::Vector, _))) => Ok(place),
            _ => self.unsupported("`*`"),
        }
    }

    pub(super) fn borrow(&mut self, place: Place, mutable: bool) -> Flow<Value> {
        let held = match &place {
            Place::Temporary(value) => Some(value.clone()),
            Place::Slot(slot) if let Some(Stored::Fixed(value)) = slot.stored() => Some(value),
            _ => None,
        };
        let place = match held {
            Some(Value::Object(object)) => match *object {
                Object::Range { .. } | Object::Iter(_) if mutable => {
                    return self
                        .refuse("an iterator cannot be borrowed in a kernel; make it again");
                }
                _ => return Ok(Value::Object(object)),
            },
            Some(value) if mutable && matches!(place, Place::Temporary(_)) => {
                Place::Slot(self.new_slot(None, &value)?)
            }
            _ => place,
        };
        Ok(Value::Reference { place: place.into(), mutable })
    }

    fn assign(&mut self, target: &'static Expr, value: &Value) -> Flow<()> {
        match (target, value) {
            (Expr::Ignored, _) => Ok(()),
            (Expr::Tuple(targets), Value::Parts(_, parts)) if targets.len() == parts.len() => {
                targets
                    .iter()
                    .zip(&parts[..])
                    .try_for_each(|(target, part)| self.assign(target, part))
            }
            _ => self.place(target).and_then(|place| self.write(&place, value)),
        }
    }

    pub(super) fn named_type(&self, index: usize) -> Flow<Type> {
        match self.frame.instance.types.get(index) {
            Some(ty) => ty.0.clone().or_else(|reason| self.refuse(reason)),
            None => self.unsupported("this operation"),
        }
    }
}
