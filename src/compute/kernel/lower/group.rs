//! What a work-item can ask about itself, and the memory of its group.

use std::cell::Cell;

use super::{
    Flow, Lowering,
    grid::Grid,
    place::Address,
    value::{Form, Object, Value},
};
use crate::compute::ir::{
    Formula, Id, Kind, LoopKind, Memory, Op, Sharing, Storage, Type, Variance,
};

/// No device has a tile with a longer axis, and a launch refuses one that does not fit.
const LONGEST_TILE: usize = 1 << 24;

impl Lowering {
    pub(super) fn work_item_method(&mut self, name: &str, arguments: &[Value]) -> Flow<Value> {
        let (item, array) = (self.item.clone(), |ids: Vec<Id>| Value::scalars(Form::Array, ids));
        Ok(match (name, arguments, self.arrangement.group) {
            ("position", [], _) => array(item.position),
            ("range", [], _) => array(item.range),
            ("index", [], _) => Value::Scalar(self.flatten(&item.position, &item.range)),
            (_, _, None) => return self.unsupported(&format!("`{name}`")),
            ("is_inside", [], _) => Value::Scalar(item.inside),
            ("local_position", [], _) => array(item.local),
            ("local_index", [], _) => Value::Scalar(item.local_index),
            ("group_position", [], _) => array(item.group),
            ("group_index", [], _) => {
                let counts = Vec::from_iter(item.range.iter().enumerate().map(|(axis, &len)| {
                    let stride = self.arrangement.stride(axis);
                    let rounded = self.apply_to(Op::Add, len, stride - 1);
                    self.apply_to(Op::Div, rounded, stride)
                }));
                Value::Scalar(self.flatten(&item.group, &counts))
            }
            ("origin", [], _) => array(item.origin),
            ("size", [], _) => array(self.group_shape()),
            ("row", [], _) => Object::Row.into(),
            ("tile", [], _) => Object::Tile(Cell::new(None)).into(),
            ("barrier", [], _) => {
                self.barrier();
                Value::unit()
            }
            ("atomics", [shape, first], _) => {
                let grid = self.fill(&Cell::new(None), Sharing::Atomic, shape, &mut |_, _| {
                    Ok(first.clone())
                })?;
                Grid { is_atomic: true, ..grid }.into()
            }
            _ => self.collective(false, name, arguments)?,
        })
    }

    /// The index of a position when the first axis runs fastest.
    pub(super) fn flatten(&mut self, position: &[Id], shape: &[Id]) -> Id {
        let outermost = position[position.len() - 1];
        position.iter().zip(shape).rev().skip(1).fold(outermost, |outer, (&along, &len)| {
            let skipped = self.apply(Op::Mul, outer, len);
            self.apply(Op::Add, skipped, along)
        })
    }

    pub(super) fn group_shape(&mut self) -> Vec<Id> {
        let size = self.arrangement.group.unwrap_or([1; 3]);
        size[..self.arrangement.axes].iter().map(|&len| self.size(len)).collect()
    }

    pub(super) fn group_len(&self) -> usize {
        self.arrangement.group.map_or(1, |size| size.iter().product())
    }

    pub(super) fn tile_method(
        &mut self,
        memory: &Cell<Option<Id>>,
        name: &str,
        arguments: &[Value],
    ) -> Flow<Value> {
        match (name, arguments) {
            ("share", [value]) => self.share(memory, value).map(Value::from),
            ("fill", [shape, value_at]) => {
                let mut value_at =
                    |this: &mut Self, position| this.call_closure(value_at, vec![position]);
                self.fill(memory, Sharing::Published, shape, &mut value_at).map(Value::from)
            }
            _ => self.unsupported(&format!("`{name}`")),
        }
    }

    /// A view of a tile, whose memory is made or grown to hold it.
    pub(super) fn tile_view(
        &mut self,
        memory: &Cell<Option<Id>>,
        sharing: Sharing,
        element: Type,
        shape: &[Id],
        formulas: Vec<Formula>,
    ) -> Flow<Grid> {
        let id = memory.get().unwrap_or_else(|| {
            let storage = Storage::Local { shapes: Vec::new() };
            self.add_memory(Memory { name: "tile", element: element.clone(), storage, sharing })
        });
        memory.set(Some(id));
        let number = self.kernel.memory_of(id);
        match &mut self.kernel.memories[number] {
            Memory { element: held, storage: Storage::Local { shapes }, .. }
                if held.is_like(&element) =>
            {
                shapes.push(formulas)
            }
            _ => return self.unsupported("this tile"),
        }
        let element = self.kernel.memories[number].element.clone();
        // An address of its own keeps the view within the block that writes it.
        let id = self.push(self.node(id));
        Ok(self.dense_grid(id, element, shape))
    }

    pub(super) fn formulas(&self, shape: &[Id]) -> Flow<Vec<Formula>> {
        let formulas: Option<_> =
            shape.iter().map(|&len| Formula::of(&self.kernel.nodes, len)).collect();
        formulas.map_or_else(
            || self.refuse("the shape of a tile must follow from constants and the kernel's arguments alone, through no `let mut`"),
            Ok,
        )
    }

    pub(super) fn put(&mut self, tile: &Grid, position: &[Id], value: &Value) -> Flow<()> {
        let always = self.truth(true);
        let address = Address { writable: true, ..self.grid_address(tile, position, always) };
        self.store(&address, value)
    }

    pub(super) fn share(&mut self, memory: &Cell<Option<Id>>, value: &Value) -> Flow<Grid> {
        let (shape, element) = (self.group_shape(), self.type_of(value)?);
        let tile =
            self.tile_view(memory, Sharing::Published, element, &shape, self.formulas(&shape)?)?;
        self.barrier();
        self.put(&tile, &self.item.local.clone(), value)?;
        self.barrier();
        Ok(tile)
    }

    fn fill(
        &mut self,
        memory: &Cell<Option<Id>>,
        sharing: Sharing,
        shape: &Value,
        value_at: &mut dyn FnMut(&mut Self, Value) -> Flow<Value>,
    ) -> Flow<Grid> {
        let shape = self.owned(shape)?.leaves();
        if !(1..=3).contains(&shape.len()) || shape.iter().any(|&len| self.kind(len) != Kind::U64) {
            return self.refuse("a tile has one to three axes");
        }
        let formulas = self.formulas(&shape)?;
        let shape = Vec::from_iter(
            shape.into_iter().map(|len| self.apply_to(Op::Bounded, len, LONGEST_TILE + 1)),
        );
        let mut tile = None;
        self.barrier();
        self.for_each_position(&shape, &mut |this, position| {
            let value = value_at(this, Value::scalars(Form::Array, position.to_vec()))?;
            for number in value.leaves() {
                this.require_uniform(
                    Some(number),
                    Variance::all() - Variance::OTHER,
                    "any work-item may compute any element of a tile, so its value must not depend on \
                     the work-item's own position; `share` publishes a value from each",
                );
            }
            let view = this.tile_view(memory, sharing, this.type_of(&value)?, &shape, formulas.clone())?;
            tile = Some(view.array.clone());
            this.put(&view, position, &value)
        })?;
        self.barrier();
        // The view is made again, as the first belongs to the loop.
        let Some(array) = tile else {
            return self.refuse("the closure of `fill` never gives a value");
        };
        let id = self.push(self.node(array.id));
        Ok(self.dense_grid(id, array.ty, &shape))
    }

    /// Has the group as a whole visit each position of `shape` once.
    fn for_each_position(
        &mut self,
        shape: &[Id],
        visit: &mut dyn FnMut(&mut Self, &[Id]) -> Flow<()>,
    ) -> Flow<()> {
        // Any work-item could do any position, so what follows does not count as depending on its own.
        let own =
            self.op(Op::WithVariance, Kind::U64, &[self.item.local_index, Variance::OTHER.bits()]);
        let zero = self.size(0);
        // A CPU runs a group's work-items one after another, so one of them may as well do it all.
        if self.target.is_cpu {
            let is_first = self.compare(Op::Equal, own, zero);
            let spans = Vec::from_iter(shape.iter().map(|&len| [zero, len]));
            return self.when(is_first, |this| this.for_each_item(&spans, &[], visit));
        }
        let (group, one) = (self.group_len(), self.size(1));
        let total = shape.iter().fold(one, |total, &len| self.apply(Op::Mul, total, len));
        let total = self.apply_to(Op::Bounded, total, LONGEST_TILE + 1);
        let rounded = self.apply_to(Op::Add, total, group - 1);
        let rounds = self.apply_to(Op::Div, rounded, group);
        self.count([zero, rounds], LoopKind::Internal, |this, round| {
            let done = this.apply_to(Op::Mul, round, group);
            let mut rest = this.apply(Op::Add, done, own);
            let is_inside = this.compare(Op::Less, rest, total);
            this.when(is_inside, |this| {
                let mut position = Vec::new();
                for (axis, &len) in shape.iter().enumerate() {
                    let along =
                        if axis + 1 < shape.len() { this.apply(Op::Rem, rest, len) } else { rest };
                    position.push(this.apply(Op::Bounded, along, len));
                    rest = this.apply(Op::Div, rest, len);
                }
                visit(this, &position)
            })
        })
    }

    /// Nested loops over `spans`, of which the first is the innermost. `outer` has the later axes.
    pub(super) fn for_each_item(
        &mut self,
        spans: &[[Id; 2]],
        outer: &[Id],
        visit: &mut dyn FnMut(&mut Self, &[Id]) -> Flow<()>,
    ) -> Flow<()> {
        let [inner @ .., span] = spans else { return visit(self, outer) };
        self.count(*span, LoopKind::WorkItems, |this, along| {
            this.for_each_item(inner, &[&[along], outer].concat(), visit)
        })
    }
}
