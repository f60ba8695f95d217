//! Outputs. The position of a place follows from its owner's, so no two work-items share one.

use super::{
    Flow, Lowering,
    grid::Grid,
    place::Address,
    value::{Form, Value},
};
use crate::compute::{
    ir::{Id, Kind, Op, Variance},
    kernel::signature::Places,
};

pub(super) struct Out {
    pub grid: Grid,
    pub places: Places,
}

impl Lowering {
    pub(super) fn out_method(&mut self, out: &Out, name: &str, arguments: &[Value]) -> Flow<Value> {
        let (within, value) = match (name, arguments) {
            ("get", []) => (None, None),
            ("set", [value]) => (None, Some(value)),
            ("get_at" | "position_at", [within]) => (Some(within), None),
            ("set_at", [within, value]) => (Some(within), Some(value)),
            _ => return self.unsupported(&format!("`{name}`")),
        };
        let (position, owns) = self.owned_position(out, within)?;
        if name == "position_at" {
            return Ok(Value::scalars(Form::Array, position));
        }
        let address = Address { writable: true, ..self.grid_address(&out.grid, &position, owns) };
        let Some(value) = value else { return self.load(&address) };
        let ways = match out.places {
            Places::PerRow => Variance::X | Variance::OTHER,
            Places::PerGroup => Variance::all(),
            _ => Variance::empty(),
        };
        self.require_uniform(
            None,
            ways,
            "this output belongs to a whole row or group, so all its work-items must call `set`; \
             the first one's value is kept, and `broadcast` can give it another's",
        );
        self.store(&address, value).map(|()| Value::unit())
    }

    /// Where one of the work-item's places is, and whether it has that place.
    fn owned_position(&mut self, out: &Out, within: Option<&Value>) -> Flow<(Vec<Id>, Id)> {
        let item = self.item.clone();
        let block = match out.places {
            Places::Block(block) | Places::Strided(block) => block,
            Places::PerGroup => {
                return Ok((item.group, self.compare_to(Op::Equal, item.local_index, 0)));
            }
            Places::PerRow => {
                let is_first = self.compare_to(Op::Equal, item.local[0], 0);
                let owns =
                    self.all([is_first].into_iter().chain(item.inside_along[1..].iter().copied()));
                return Ok(([&item.group[..1], &item.position[1..]].concat(), owns));
            }
        };
        let mut offsets = within
            .map(|value| self.owned(value))
            .transpose()?
            .map(|value| value.leaves())
            .unwrap_or_default();
        if offsets.len() > 3 || offsets.iter().any(|&id| self.kind(id) != Kind::U64) {
            return self.unsupported("this position");
        }
        offsets.resize(3, self.size(0));
        let mut conditions = Vec::from_iter((0..3).map(|axis| {
            let len = self.size(block[axis]);
            self.check_index(offsets[axis], len)
        }));
        let mut position = Vec::new();
        for (axis, &(len, _)) in out.grid.axes.iter().enumerate() {
            let (corner, step) = match (out.places, self.arrangement.group) {
                (Places::Strided(_), Some(size)) => {
                    let origin = self.apply_to(Op::Mul, item.group[axis], size[axis] * block[axis]);
                    // The launch has no group whose places all lie outside.
                    let origin = self.apply(Op::Bounded, origin, len);
                    (self.apply(Op::Add, origin, item.local[axis]), size[axis])
                }
                _ => {
                    conditions.push(item.inside_along[axis]);
                    (self.apply_to(Op::Mul, item.position[axis], block[axis]), 1)
                }
            };
            let offset = self.apply_to(Op::Mul, offsets[axis], step);
            position.push(self.apply(Op::Add, corner, offset));
            // The launch has checked that there is an element for each work-item of the range.
            if block[axis] > 1 || matches!(out.places, Places::Strided(_)) {
                conditions.push(self.compare(Op::InBounds, position[axis], len));
            }
        }
        Ok((position, self.all(conditions)))
    }
}
