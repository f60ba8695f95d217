//! Slices and grids: arrays whose size is known only when the kernel runs.

use super::{
    Flow, Lowering,
    iterator::Iter,
    place::{Address, Place},
    value::{Form, Object, Value},
};
use crate::compute::ir::{Id, Kind, Op, Type};

#[derive(Clone, PartialEq)]
pub(super) struct Grid {
    /// The address of the array that it lies in, with the type of an element.
    pub array: Address,
    /// Zero if there are several axes.
    pub offset: Id,
    /// The length of each axis, and how far apart its elements are.
    pub axes: Vec<(Id, Id)>,
    pub is_atomic: bool,
}

impl From<Grid> for Value {
    fn from(grid: Grid) -> Self {
        Object::Grid(grid).into()
    }
}

impl Lowering {
    /// A grid with no gaps, in the array at the address `id`.
    pub(super) fn dense_grid(&mut self, id: Id, element: Type, shape: &[Id]) -> Grid {
        let mut pitch = self.size(1);
        let axes = Vec::from_iter(shape.iter().map(|&len| {
            let next = self.apply(Op::Mul, pitch, len);
            (len, std::mem::replace(&mut pitch, next))
        }));
        let array = Address { id, ty: element, valid: self.truth(true), writable: false };
        Grid { array, offset: self.size(0), axes, is_atomic: false }
    }

    /// A resolved place as a grid. An array is a slice.
    pub(super) fn as_grid(&mut self, place: Place) -> Flow<Grid> {
        if let Place::Temporary(value) = &place
            && let Some(Object::Grid(grid)) = value.as_object()
        {
            return Ok(grid.clone());
        }
        let array = self.array_address(&place)?;
        let Type::Array(element, len) = &array.ty else { unreachable!("it is an array's address") };
        let len = self.size(*len);
        let grid = self.dense_grid(array.id, Type::clone(element), &[len]);
        Ok(Grid {
            array: Address { valid: array.valid, writable: array.writable, ..grid.array },
            ..grid
        })
    }

    /// The address at `position`, which must be inside the grid wherever `inside` holds.
    pub(super) fn grid_address(&mut self, grid: &Grid, position: &[Id], inside: Id) -> Address {
        let index = match (&grid.axes[..], position) {
            // The launch has checked that every element of the grid has an index that fits.
            ([_, later @ ..], [first, rest @ ..])
                if self.target.is_small
                    && later.iter().any(|axis| self.known(axis.1).is_none()) =>
            {
                let first = self.cast(*first, Kind::I32);
                later.iter().zip(rest).fold(first, |index, (&(_, pitch), &along)| {
                    let [along, pitch] = [along, pitch].map(|id| self.cast(id, Kind::I32));
                    self.op(Op::FlatIndex, Kind::I32, &[along, pitch, index])
                })
            }
            (axes, _) => {
                axes.iter().zip(position).rev().fold(grid.offset, |index, (axis, &along)| {
                    let step = self.apply(Op::Mul, along, axis.1);
                    self.apply(Op::Add, index, step)
                })
            }
        };
        let id = self.statement(Op::Element, &[grid.array.id, index]);
        Address { id, valid: self.all([grid.array.valid, inside]), ..grid.array.clone() }
    }

    pub(super) fn grid_element(&mut self, grid: &Grid, position: &[Id], inside: Id) -> Place {
        let address = self.grid_address(grid, position, inside);
        if grid.is_atomic {
            Place::Temporary(Object::Atomic(address).into())
        } else {
            Place::Memory(address)
        }
    }

    fn position(&mut self, grid: &Grid, position: &Value) -> Flow<Vec<Id>> {
        match self.owned(position)? {
            // Only a user's own `Index` takes one, and that is host code.
            Value::Parts(Form::Struct(..) | Form::Vector, _) => self.unsupported("this index"),
            position => self.numbers(&position, Kind::U64, grid.axes.len()),
        }
    }

    /// Each axis is checked by itself: one check of the whole could let a position into a gap.
    pub(super) fn checked_element(&mut self, grid: &Grid, position: &Value) -> Flow<Place> {
        let position = self.position(grid, position)?;
        let checks = Vec::from_iter(
            position.iter().zip(&grid.axes).map(|(&i, &(len, _))| self.check_index(i, len)),
        );
        let inside = self.all(checks);
        Ok(self.grid_element(grid, &position, inside))
    }

    pub(super) fn is_inside(&mut self, grid: &Grid, position: &[Id]) -> Id {
        let tests = position
            .iter()
            .zip(&grid.axes)
            .map(|(&i, &(len, _))| self.compare(Op::InBounds, i, len));
        let tests = Vec::from_iter(tests);
        self.all(tests)
    }

    /// Whether the range fits, and its slice, which is otherwise empty.
    pub(super) fn subslice(
        &mut self,
        grid: &Grid,
        start: Option<Id>,
        end: Option<Id>,
        inclusive: bool,
    ) -> Flow<(Id, Grid)> {
        let [(len, pitch)] = grid.axes[..] else { return self.unsupported("a range") };
        if [start, end].into_iter().flatten().any(|id| self.kind(id) != Kind::U64) {
            return self.unsupported("this range");
        }
        let (zero, mut end) = (self.size(0), end.unwrap_or(len));
        let (start, end_fits) = (
            start.unwrap_or(zero),
            self.compare(if inclusive { Op::Less } else { Op::LessOrEqual }, end, len),
        );
        if inclusive {
            end = self.apply_to(Op::Add, end, 1);
        }
        let is_ordered = self.compare(Op::LessOrEqual, start, end);
        let fits = self.all([is_ordered, end_fits]);
        let (count, limit) = (self.apply(Op::Sub, end, start), self.apply_to(Op::Add, len, 1));
        let [start, count] = [start, count].map(|value| {
            let value = self.choose(fits, value, zero);
            self.apply(Op::Bounded, value, limit)
        });
        let skipped = self.apply(Op::Mul, start, pitch);
        let offset = self.apply(Op::Add, grid.offset, skipped);
        Ok((fits, Grid { offset, axes: vec![(count, pitch)], ..grid.clone() }))
    }

    pub(super) fn grid_method(
        &mut self,
        grid: &Grid,
        name: &str,
        arguments: &[Value],
    ) -> Flow<Value> {
        let lengths = Vec::from_iter(grid.axes.iter().map(|axis| axis.0));
        Ok(match (name, arguments, &lengths[..]) {
            ("shape", [], _) => Value::scalars(Form::Array, lengths),
            ("len", [], &[len]) | ("width", [], &[len, ..]) | ("height", [], &[_, len, ..]) => {
                Value::Scalar(len)
            }
            ("is_empty", [], &[len]) => Value::Scalar(self.compare_to(Op::Equal, len, 0)),
            ("iter" | "into_iter", [], [_]) => Object::Iter(Iter::elements(grid, false)).into(),
            ("iter_mut", [], [_]) if grid.array.writable => {
                Object::Iter(Iter::elements(grid, true)).into()
            }
            ("iter_mut", [], [_]) => return self.refuse_write(),
            ("get", [range], _)
                if let Some(&Object::Range { start, end, inclusive }) = range.as_object() =>
            {
                let (fits, part) = self.subslice(grid, start, end, inclusive)?;
                Value::option(fits, part.into())
            }
            ("get", [position], _) => {
                let position = self.position(grid, position)?;
                let inside = self.is_inside(grid, &position);
                let element = self.grid_element(grid, &position, inside);
                Value::option(inside, self.borrow(element, false)?)
            }
            ("get_or", [position, default], _) if !grid.is_atomic => {
                let position = self.position(grid, position)?;
                let inside = self.is_inside(grid, &position);
                let address = self.grid_address(grid, &position, inside);
                self.load(&address).and_then(|element| self.select(inside, &element, default))?
            }
            ("clamped" | "wrapped", [position], _) if !grid.is_atomic => {
                let (mut position, zero) = (self.position(grid, position)?, self.size(0));
                let filled = Vec::from_iter(lengths.iter().map(|&len| self.check_index(zero, len)));
                for (along, &len) in position.iter_mut().zip(&lengths) {
                    *along = if name == "clamped" {
                        self.clamp_index(*along, len)
                    } else {
                        self.wrap_index(*along, len)?
                    };
                }
                let is_filled = self.all(filled);
                let address = self.grid_address(grid, &position, is_filled);
                self.load(&address)?
            }
            ("row", [y], [_, height]) => {
                let y = self.scalar(y, Kind::U64)?;
                let inside = self.check_index(y, *height);
                let skipped = self.apply(Op::Mul, y, grid.axes[1].1);
                let array =
                    Address { valid: self.all([grid.array.valid, inside]), ..grid.array.clone() };
                let offset = self.apply(Op::Add, grid.offset, skipped);
                Grid { array, offset, axes: vec![grid.axes[0]], is_atomic: grid.is_atomic }.into()
            }
            ("swap", [a, b], [_]) if !grid.is_atomic => {
                let (a, b) = (self.checked_element(grid, a)?, self.checked_element(grid, b)?);
                self.swap(&a, &b)?
            }
            _ => return self.unsupported(&format!("`{name}`")),
        })
    }

    /// The nearest index below `len`, where one that has wrapped below zero counts as negative.
    pub(super) fn clamp_index(&mut self, index: Id, len: Id) -> Id {
        let [index, len] = [index, len].map(|id| self.cast(id, Kind::I64));
        let (zero, last) = (self.literal(Kind::I64, 0), self.apply_to(Op::Sub, len, 1));
        let raised = self.larger(index, zero);
        let nearest = self.smaller(raised, last);
        self.cast(nearest, Kind::U64)
    }

    /// Dividing is slow, so it is done only for an index outside.
    fn wrap_index(&mut self, index: Id, len: Id) -> Flow<Id> {
        let slot = self.new_slot(None, &Value::Scalar(index))?;
        let inside = self.compare(Op::InBounds, index, len);
        let outside = self.not(inside);
        self.when(outside, |this| {
            let operands = [index, len].map(|id| Value::Scalar(this.cast(id, Kind::I64)));
            let remainder = this.number_method("rem_euclid", &operands)?;
            let remainder = this.number(&remainder)?;
            let remainder = Value::Scalar(this.cast(remainder, Kind::U64));
            this.write_slot(&slot, &remainder)
        })?;
        let wrapped = self.read_slot(&slot)?;
        self.number(&wrapped)
    }
}
