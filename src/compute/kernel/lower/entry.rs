//! The frame around a kernel's body: which work-items run it.

use std::collections::HashMap;

use super::{
    Flow, Frame, Lowered, Lowering, Refusal, Stop, reached,
    value::{Object, Value},
};
use crate::compute::{
    ir::{Id, Kernel, Kind, LoopKind, Node, Op},
    kernel::{
        signature::{Arrangement, LOOP_PROBE, ParameterType, Target},
        syntax::Instance,
    },
};

/// Where the work-item is. The lists have an entry for each axis.
#[derive(Clone, Default)]
pub(super) struct WorkItem {
    pub range: Vec<Id>,
    pub position: Vec<Id>,
    /// Whether it is within the range and outside the halo, along each axis and along all.
    pub inside_along: Vec<Id>,
    pub inside: Id,
    /// The rest is for a kernel that takes a `Group`.
    pub local: Vec<Id>,
    pub local_index: Id,
    pub group: Vec<Id>,
    pub origin: Vec<Id>,
}

/// With `has_loops`, each work-item of the launch runs the body for a part of the range.
pub(crate) fn lower(
    instance: Instance,
    parameters: &[(&'static str, ParameterType)],
    (arrangement, target): (Arrangement, Target),
    (debug, has_loops): (bool, bool),
) -> Result<Lowered, Refusal> {
    let lowering = Lowering::new(instance, (arrangement, target), debug);
    lowering.run(has_loops, |this| this.kernel(parameters, has_loops))
}

impl Lowering {
    pub(super) fn new(
        instance: Instance,
        (arrangement, target): (Arrangement, Target),
        debug: bool,
    ) -> Self {
        Self {
            target,
            arrangement,
            debug,
            is_closure: false,
            kernel: Kernel {
                preconditions: target.has_preconditions.then(Vec::new),
                ..Kernel::default()
            },
            in_scope: Vec::new(),
            literals: HashMap::new(),
            mistake: None,
            sites: Vec::new(),
            site_numbers: HashMap::new(),
            line: instance.syntax.line,
            frame: Frame::new(instance, &[]),
            labels: Vec::new(),
            recursion: 0,
            nesting: 0,
            steps: 0,
            private_bytes: 0,
            counted: Default::default(),
            reference_writes: Default::default(),
            constants: Default::default(),
            item: WorkItem::default(),
            kernel_block: Node::UNUSED,
        }
    }

    pub(super) fn run(
        mut self,
        has_loops: bool,
        body: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Result<Lowered, Refusal> {
        // The first site is for the barriers that the passes add.
        self.site(super::emit::DIVERGENT, false);
        let outcome = body(&mut self).and_then(|()| self.check_mistakes());
        match outcome {
            Err(Stop::Refused(refusal)) => Err(*refusal),
            _ => Ok(Lowered { kernel: self.kernel, sites: self.sites, has_loops }),
        }
    }

    fn kernel(
        &mut self,
        parameters: &[(&'static str, ParameterType)],
        has_loops: bool,
    ) -> Flow<()> {
        let axes = self.arrangement.axes;
        self.item.range = self.lengths("range", axes);
        let values = parameters.iter().map(|(name, ty)| self.parameter(name, ty));
        let values: Vec<_> = values.collect::<Flow<_>>()?;
        let ids = |this: &mut Self| {
            Vec::from_iter(
                (0..axes as u32)
                    .map(|axis| this.op(Op::GlobalId, Kind::U64, &[axis, this.size_bits()])),
            )
        };
        let mut run = |this: &mut Self, position: &[Id]| {
            let always = this.truth(true);
            (this.item.position, this.item.inside_along, this.item.inside) =
                (position.to_vec(), vec![always; axes], always);
            this.body(parameters, &values)
        };
        if self.arrangement.group.is_some() {
            self.locate_in_group();
            self.body(parameters, &values)?;
        } else if has_loops {
            let (parts, ids) = (self.lengths("part", axes), ids(self));
            let spans = Vec::from_iter((0..axes).map(|axis| {
                let (start, len) =
                    (self.apply(Op::Mul, ids[axis], parts[axis]), self.item.range[axis]);
                let start = self.apply(Op::Bounded, start, len);
                let end = self.apply(Op::Add, start, parts[axis]);
                [start, self.smaller(end, len)]
            }));
            self.for_each_item(&spans, &[], &mut run)?;
        } else {
            let position = ids(self);
            let inside = Vec::from_iter(
                (0..axes).map(|axis| self.compare(Op::Less, position[axis], self.item.range[axis])),
            );
            let inside = self.all(inside);
            self.when(inside, |this| run(this, &position))?;
        }
        if self.target.limits_loops {
            let count = self.word(Kind::U32, None, false);
            if self.kernel.has(Op::Loop) {
                self.probe_loops(count)?;
            }
        }
        Ok(())
    }

    fn locate_in_group(&mut self) {
        let Arrangement { axes, group: Some(size), halo } = self.arrangement else { return };
        for axis in 0..axes {
            let bits = self.size_bits() - self.arrangement.stride(axis).ilog2();
            let group = self.op(Op::GroupId, Kind::U64, &[axis as u32, bits]);
            self.item.group.push(group);
            let local = self.op(Op::LocalId, Kind::U64, &[axis as u32, size[axis] as u32]);
            // The launch has no group that begins outside the range.
            let start =
                self.apply_to(Op::Mul, self.item.group[axis], self.arrangement.stride(axis));
            let start = self.apply(Op::Bounded, start, self.item.range[axis]);
            let origin = self.apply_to(Op::Sub, start, halo[axis]);
            let (position, past_halo) =
                (self.apply(Op::Add, origin, local), self.apply_to(Op::Sub, local, halo[axis]));
            let tests = [
                self.compare_to(Op::Less, past_halo, self.arrangement.stride(axis)),
                self.compare(Op::Less, position, self.item.range[axis]),
            ];
            let inside = self.all(tests);
            self.item.local.push(local);
            self.item.origin.push(origin);
            self.item.position.push(position);
            self.item.inside_along.push(inside);
        }
        let shape = self.group_shape();
        self.item.local_index = self.flatten(&self.item.local.clone(), &shape);
        self.item.inside = self.all(self.item.inside_along.clone());
    }

    fn body(&mut self, parameters: &[(&'static str, ParameterType)], values: &[Value]) -> Flow<()> {
        let mut arguments = vec![Object::WorkItem.into()];
        for ((_, ty), value) in parameters.iter().zip(values) {
            arguments.push(match (ty, value.as_object()) {
                (ParameterType::Chunk { .. }, Some(Object::Grid(all))) => {
                    self.own_chunk(all).into()
                }
                _ => value.clone(),
            });
        }
        self.whole_body(arguments, |_, _| Ok(()))
    }

    /// Lowers the function, in a block that a panic can leave. `finish` gets its result.
    pub(super) fn whole_body(
        &mut self,
        arguments: Vec<Value>,
        finish: impl FnOnce(&mut Self, Value) -> Flow<()>,
    ) -> Flow<()> {
        self.kernel_block = self.open(Node::statement(Op::Block, &[]));
        let syntax = self.frame.instance.syntax;
        let result = self.enter(self.frame.clone(), syntax.parameters, &syntax.body, arguments);
        reached(result.and_then(|result| finish(self, result)))?;
        self.close(self.kernel_block, Op::End);
        Ok(())
    }

    /// llvmpipe lets a work-item make 65,535 iterations in all, and then ends every loop after one.
    /// A last loop of two, whose result no compiler can predict, shows whether that has happened.
    fn probe_loops(&mut self, count: Id) -> Flow<()> {
        let (state, zero) =
            (self.push(Node::new(Op::Variable, Kind::U32, &[count])), self.literal(Kind::U32, 0));
        self.count([zero, count], LoopKind::Internal, |this, _| {
            let old = this.op(Op::Snapshot, Kind::U32, &[state]);
            let square = this.apply(Op::Mul, old, old);
            this.statement(Op::Assign, &[state, square]);
            Ok(())
        })?;
        let result = self.op(Op::Snapshot, Kind::U32, &[state]);
        let is_whole = self.compare_to(Op::Equal, result, LOOP_PROBE.pow(4) as usize);
        self.check(
            is_whole,
            "its loops ran more than 65,535 times in a work-item, and this driver cuts them short",
        );
        Ok(())
    }
}
