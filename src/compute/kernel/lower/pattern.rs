//! Patterns. Matching has no effects, so every variable is bound whether the match succeeds or not.

use super::{
    Flow, Lowering,
    place::Place,
    slot::{SHORT_ARRAY, Slot},
    value::{Form, MAX_PARTS, Value},
};
use crate::compute::{
    ir::{Id, Kind, Op},
    kernel::{
        syntax::{BinaryOp, Bound, Pattern},
        value::OPTION,
    },
};

impl Pattern {
    pub(super) fn has_alternatives(&self) -> bool {
        match *self {
            Self::Or(_) => true,
            Self::Bind { pattern, .. } | Self::Deref(pattern) | Self::Some(pattern) => {
                pattern.has_alternatives()
            }
            Self::Parts(parts) => parts.iter().any(Self::has_alternatives),
            Self::Struct(fields) => fields.iter().any(|field| field.1.has_alternatives()),
            _ => false,
        }
    }
}

impl Lowering {
    pub(super) fn bind(&mut self, pattern: &Pattern, value: Value) -> Flow<()> {
        self.matches(pattern, Place::Temporary(value), None).map(drop)
    }

    /// Binds the pattern's variables, and gives whether it matches. `borrows` is set within a
    /// reference, where variables are references too, and tells if they are `&mut`.
    pub(super) fn matches(
        &mut self,
        pattern: &Pattern,
        mut place: Place,
        mut borrows: Option<bool>,
    ) -> Flow<Id> {
        match *pattern {
            Pattern::Any | Pattern::Rest => return Ok(self.truth(true)),
            Pattern::Bind { variable, name, mutable, pattern } => {
                let value = match borrows {
                    Some(mutable) => self.borrow(place.clone(), mutable)?,
                    None => self.read(&place)?,
                };
                let stored = self.keep(name, value, mutable)?;
                self.set_variable(variable, stored)?;
                return self.matches(pattern, place, borrows);
            }
            Pattern::Deref(inner) => {
                let referent = self.dereference(place)?;
                return self.matches(inner, referent, None);
            }
            Pattern::Or(cases) => {
                return cases.iter().try_fold(self.truth(false), |any, case| {
                    let this = self.matches(case, place.clone(), borrows)?;
                    Ok(self.apply(Op::Or, any, this))
                });
            }
            _ => {}
        }
        while let Some((referent, mutable)) = self.referent(&place)? {
            (place, borrows) = (referent, Some(mutable && borrows != Some(false)));
        }
        let place = self.resolve(place)?;
        let tests = match (pattern, self.form(&place)) {
            (Pattern::Equal(bound), _) => vec![self.compare_with(BinaryOp::Eq, &place, bound)?],
            (&Pattern::Range { start, end, inclusive }, _) => {
                let ends = [
                    (BinaryOp::Ge, start),
                    (if inclusive { BinaryOp::Le } else { BinaryOp::Lt }, end),
                ];
                let tests = ends
                    .into_iter()
                    .filter_map(|(op, end)| Some(self.compare_with(op, &place, end?)));
                tests.collect::<Flow<_>>()?
            }
            (Pattern::Parts(parts), Some((_, len))) if parts.len() <= len + 1 => {
                let rest = parts.iter().position(|part| matches!(part, Pattern::Rest));
                if rest.is_none() && parts.len() != len {
                    return self.unsupported("this pattern");
                }
                let named = parts.iter().enumerate().filter(|&(i, _)| Some(i) != rest);
                let tests = named.map(|(i, part)| {
                    let inner = self.part(
                        &place,
                        if rest.is_some_and(|rest| i > rest) { i + len - parts.len() } else { i },
                    );
                    self.matches(part, inner, borrows)
                });
                tests.collect::<Flow<_>>()?
            }
            (Pattern::Struct(fields), _) => {
                let tests = fields.iter().map(|(name, part)| {
                    let inner = self.field(place.clone(), name)?;
                    self.matches(part, inner, borrows)
                });
                tests.collect::<Flow<_>>()?
            }
            (Pattern::Some(_) | Pattern::None, Some((Form::Struct(OPTION, _), 2))) => {
                let (flag, value) = (self.part(&place, 0), self.part(&place, 1));
                let flag = self.read(&flag)?;
                let is_some = self.scalar(&flag, Kind::Bool)?;
                match pattern {
                    Pattern::Some(inner) => vec![is_some, self.matches(inner, value, borrows)?],
                    _ => vec![self.not(is_some)],
                }
            }
            _ => return self.unsupported("this pattern"),
        };
        Ok(self.all(tests))
    }

    fn compare_with(&mut self, op: BinaryOp, place: &Place, bound: &Bound) -> Flow<Id> {
        let value = self.read(place)?;
        let bound = match *bound {
            Bound::Constant(index) => self.constant(index)?,
            Bound::Integer(integer) => {
                let number = self.number(&value)?;
                Value::Scalar(self.literal(self.kind(number), integer as u64))
            }
        };
        let result = self.binary(op, &value, &bound)?;
        self.number(&result)
    }

    /// Where a variable keeps its value. A long array gets memory once, and not at each index.
    fn keep(&mut self, name: &'static str, value: Value, mutable: bool) -> Flow<Place> {
        let is_long =
            matches!(&value, Value::Parts(Form::Array, parts) if parts.len() > SHORT_ARRAY);
        let needs_memory = is_long
            && self.type_of(&value).is_ok_and(|ty| {
                ty.size() > MAX_PARTS || value.leaves().iter().any(|&id| self.known(id).is_none())
            });
        if mutable || needs_memory {
            return Ok(Place::Slot(self.new_slot(Some(name), &value)?));
        }
        self.count_if_large(&value)?;
        if let Value::Scalar(id) = value
            && self.known(id).is_none()
        {
            self.kernel.labels.entry(id).or_insert(name);
        }
        Ok(Place::Temporary(value))
    }

    /// `let` without a value.
    pub(super) fn declare(&mut self, pattern: &Pattern) -> Flow<()> {
        match *pattern {
            Pattern::Bind { variable, name, .. } => {
                self.set_variable(variable, Place::Slot(Slot::new(Some(name))))
            }
            Pattern::Parts(parts) => parts.iter().try_for_each(|part| self.declare(part)),
            _ => Ok(()),
        }
    }

    fn set_variable(&mut self, variable: usize, place: Place) -> Flow<()> {
        match self.frame.variables.borrow_mut().get_mut(variable) {
            Some(entry) => *entry = Some(place),
            None => return self.unsupported("this variable"),
        }
        Ok(())
    }
}
