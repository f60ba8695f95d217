//! Reductions, scans and broadcasts over a group, or over each of its rows.
//!
//! All come from one inclusive scan, which keeps the order of the values. Where warps can exchange
//! words it runs in registers. A CPU has one work-item run through the others' values, since each
//! barrier costs it a loop over the group. Elsewhere it takes a step for each power of two.

use std::cell::Cell;

use super::{Flow, Lowering, emit::DIVERGENT, grid::Grid, slot::Slot, value::Value};
use crate::compute::{
    ir::{Id, Kind, LoopKind, Op, Sharing, Variance},
    kernel::syntax::BinaryOp,
};

const WARP: usize = 32;

#[derive(Clone, Copy)]
enum Combine<'a> {
    Closure(&'a Value),
    Operator(BinaryOp),
}

/// The work-items that combine their values.
#[derive(Clone, Copy)]
struct Segment {
    len: usize,
    /// The local index of the first, and this work-item's position among them.
    first: Id,
    position: Id,
    /// How a result that they all share can still vary within the group.
    variance: Variance,
}

impl Lowering {
    pub(super) fn collective(
        &mut self,
        by_rows: bool,
        name: &str,
        arguments: &[Value],
    ) -> Flow<Value> {
        self.require_uniform(None, Variance::all(), DIVERGENT);
        let segment = self.segment(by_rows);
        let [value, rest @ ..] = arguments else { return self.unsupported(&format!("`{name}`")) };
        self.type_of(value)?;
        match (name, rest) {
            ("reduce", [combine]) => self.scan(segment, value, Combine::Closure(combine), true),
            ("sum", []) => self.scan(segment, value, Combine::Operator(BinaryOp::Add), true),
            ("any", []) => self.scan(segment, value, Combine::Operator(BinaryOp::BitOr), true),
            ("all", []) => self.scan(segment, value, Combine::Operator(BinaryOp::BitAnd), true),
            ("scan", [combine]) => self.scan(segment, value, Combine::Closure(combine), false),
            ("exclusive_scan", [start, combine]) => {
                let scanned = self.scan(segment, value, Combine::Closure(combine), false)?;
                let shared = self.publish(&scanned)?;
                let is_first = self.compare_to(Op::Equal, segment.position, 0);
                self.branch(
                    is_first,
                    |_| Ok(start.clone()),
                    |this| {
                        let previous = this.apply_to(Op::Sub, this.item.local_index, 1);
                        let earlier = this.fetch(&shared, previous)?;
                        this.call_closure(combine, vec![start.clone(), earlier])
                    },
                )
            }
            ("broadcast", [from]) => {
                let (from, len) = (self.scalar(from, Kind::U64)?, self.size(segment.len));
                let (inside, zero) = (self.check_index(from, len), self.size(0));
                let (shared, from) = (self.publish(value)?, self.choose(inside, from, zero));
                let index = self.apply(Op::Add, segment.first, from);
                self.fetch(&shared, index)
            }
            _ => self.unsupported(&format!("`{name}`")),
        }
    }

    fn segment(&mut self, by_rows: bool) -> Segment {
        let (zero, shape) = (self.size(0), self.group_shape());
        match self.arrangement.group {
            Some([len, ..]) if by_rows && len < self.group_len() => {
                let start = [&[zero], &self.item.local[1..]].concat();
                let (first, position) = (self.flatten(&start, &shape), self.item.local[0]);
                Segment { len, first, position, variance: Variance::Y | Variance::Z }
            }
            _ => Segment {
                len: self.group_len(),
                first: zero,
                position: self.item.local_index,
                variance: Variance::empty(),
            },
        }
    }

    fn combine(&mut self, combine: Combine<'_>, earlier: Value, later: Value) -> Flow<Value> {
        match combine {
            Combine::Closure(closure) => self.call_closure(closure, vec![earlier, later]),
            Combine::Operator(op) => self.binary(op, &earlier, &later),
        }
    }

    /// Puts `earlier` before what `total` holds.
    fn prepend(&mut self, combine: Combine<'_>, earlier: Value, total: &Slot) -> Flow<()> {
        let later = self.read_slot(total)?;
        let both = self.combine(combine, earlier, later)?;
        self.write_slot(total, &both)
    }

    fn scratch(&mut self, value: &Value, len: usize) -> Flow<Grid> {
        let shape = [self.size(len)];
        self.tile_view(
            &Cell::new(None),
            Sharing::Published,
            self.type_of(value)?,
            &shape,
            self.formulas(&shape)?,
        )
    }

    /// Every work-item's value, by local index.
    fn publish(&mut self, value: &Value) -> Flow<Grid> {
        let all = self.scratch(value, self.group_len())?;
        self.republish(&all, value)?;
        Ok(all)
    }

    fn republish(&mut self, all: &Grid, value: &Value) -> Flow<()> {
        self.barrier();
        self.put(all, &[self.item.local_index], value)?;
        self.barrier();
        Ok(())
    }

    fn fetch(&mut self, all: &Grid, index: Id) -> Flow<Value> {
        let always = self.truth(true);
        let address = self.grid_address(all, &[index], always);
        self.load(&address)
    }

    /// The values up to the work-item's own, combined; or with `whole`, all of them.
    fn scan(
        &mut self,
        segment: Segment,
        value: &Value,
        combine: Combine<'_>,
        whole: bool,
    ) -> Flow<Value> {
        let fits_warps = segment.len.is_multiple_of(WARP) || WARP.is_multiple_of(segment.len);
        if self.target.has_shuffles && fits_warps && self.group_len().is_multiple_of(WARP) {
            return self.scan_by_warps(segment, value, combine, whole);
        }
        let all = self.publish(value)?;
        if self.target.is_cpu {
            let is_first = self.compare_to(Op::Equal, segment.position, 0);
            self.when(is_first, |this| {
                let total = this.run_through(&all, segment.first, segment.len, combine, !whole)?;
                let last = this.apply_to(Op::Add, segment.first, segment.len - 1);
                this.put(&all, &[last], &total)
            })?;
            self.barrier();
        } else {
            let total = self.new_slot(None, value)?;
            let (one, steps) = (self.size(1), [0, distances(segment.len).count()]);
            let steps = steps.map(|step| self.size(step));
            self.count(steps, LoopKind::Internal, |this, step| {
                let distance = this.apply(Op::Shl, one, step);
                let has_earlier = this.compare(Op::LessOrEqual, distance, segment.position);
                this.when(has_earlier, |this| {
                    let index = this.apply(Op::Sub, this.item.local_index, distance);
                    this.fetch(&all, index)
                        .and_then(|earlier| this.prepend(combine, earlier, &total))
                })?;
                this.read_slot(&total).and_then(|total| this.republish(&all, &total))
            })?;
        }
        let index = if whole {
            self.apply_to(Op::Add, segment.first, segment.len - 1)
        } else {
            self.item.local_index
        };
        self.fetch(&all, index)
    }

    /// Combines `len` values in order. With `keeps`, each is replaced by the total so far.
    fn run_through(
        &mut self,
        all: &Grid,
        first: Id,
        len: usize,
        combine: Combine<'_>,
        keeps: bool,
    ) -> Flow<Value> {
        let total = self.fetch(all, first).and_then(|first| self.new_slot(None, &first))?;
        let rest = [self.size(1), self.size(len)];
        self.count(rest, LoopKind::Internal, |this, offset| {
            let index = this.apply(Op::Add, first, offset);
            let (so_far, next) = (this.read_slot(&total)?, this.fetch(all, index)?);
            let both = this.combine(combine, so_far, next)?;
            this.write_slot(&total, &both)?;
            if keeps { this.put(all, &[index], &both) } else { Ok(()) }
        })?;
        self.read_slot(&total)
    }

    fn scan_by_warps(
        &mut self,
        segment: Segment,
        value: &Value,
        combine: Combine<'_>,
        whole: bool,
    ) -> Flow<Value> {
        let (width, total) = (segment.len.min(WARP), self.new_slot(None, value)?);
        let lane = self.apply_to(Op::Rem, self.item.local_index, WARP);
        let in_segment = self.apply_to(Op::Rem, lane, width);
        // The order of an operator's operands does not matter, so pairs of lanes can swap values
        // and both keep the result. An `f64` sum would keep the bits of whichever NaN comes first.
        let swaps = whole
            && matches!(combine, Combine::Operator(_))
            && value.leaves().iter().all(|&id| self.kind(id) != Kind::F64);
        for distance in distances(width) {
            let (distance, own) = (self.size(distance), self.read_slot(&total)?);
            let (source, takes) = match swaps {
                true => (self.apply(Op::Xor, lane, distance), self.truth(true)),
                false => (
                    self.apply(Op::Sub, lane, distance),
                    self.compare(Op::LessOrEqual, distance, in_segment),
                ),
            };
            let other = self.shuffle(&own, source);
            self.when(takes, |this| this.prepend(combine, other, &total))?;
        }
        let (mut own, warps) = (self.read_slot(&total)?, segment.len / WARP);
        if warps <= 1 && !whole {
            return Ok(own);
        }
        if warps <= 1 {
            if !swaps {
                let last = self.apply_to(Op::Or, lane, width - 1);
                own = self.shuffle(&own, last);
            }
            let variance = segment.variance.bits();
            return Ok(
                own.map_leaves(&mut |id| self.op(Op::WithVariance, self.kind(id), &[id, variance]))
            );
        }
        let totals = self.scratch(value, self.group_len() / WARP)?;
        let [warp, first] =
            [self.item.local_index, segment.first].map(|index| self.apply_to(Op::Div, index, WARP));
        let is_last = self.compare_to(Op::Equal, lane, WARP - 1);
        self.barrier();
        self.when(is_last, |this| this.put(&totals, &[warp], &own))?;
        self.barrier();
        if whole {
            return self.run_through(&totals, first, warps, combine, false);
        }
        for back in (0..warps - 1).rev() {
            let index = self.apply_to(Op::Add, first, back);
            let is_earlier = self.compare(Op::Less, index, warp);
            self.when(is_earlier, |this| {
                this.fetch(&totals, index)
                    .and_then(|earlier| this.prepend(combine, earlier, &total))
            })?;
        }
        self.read_slot(&total)
    }

    /// The value that another lane of the warp has.
    fn shuffle(&mut self, value: &Value, lane: Id) -> Value {
        let lane = self.cast(lane, Kind::U32);
        value.map_leaves(&mut |number| {
            let kind = self.kind(number);
            let bits = self.reinterpret(number, kind.unsigned());
            let mut result = self.literal(kind.unsigned(), 0);
            for shift in (0..kind.bits() as usize).step_by(32) {
                let part = self.apply_to(Op::Shr, bits, shift);
                let word = self.cast(part, Kind::U32);
                let word = self.op(Op::Shuffle, Kind::U32, &[word, lane]);
                let word = self.cast(word, kind.unsigned());
                let part = self.apply_to(Op::Shl, word, shift);
                result = self.apply(Op::Or, result, part);
            }
            self.reinterpret(result, kind)
        })
    }
}

/// The powers of two below `len`.
fn distances(len: usize) -> impl Iterator<Item = usize> {
    (0..usize::BITS).map(|power| 1 << power).take_while(move |&distance| distance < len)
}
