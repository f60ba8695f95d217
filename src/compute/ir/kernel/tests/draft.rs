//! Writes kernels in the shapes that the lowering gives them.

use crate::compute::ir::{
    Formula, Id, Kernel, Kind, LoopKind, Memory, Node, Op, Sharing, Storage, Type,
};

/// The work-items in a group.
pub const GROUP: u64 = 4;

#[derive(Default)]
pub struct Draft(pub Kernel);

/// The address of a memory, and its length.
#[derive(Clone, Copy)]
pub struct Array {
    pub id: Id,
    pub len: Id,
}

impl Draft {
    pub fn push(&mut self, node: Node) -> Id {
        self.0.nodes.push(node);
        self.0.nodes.len() as Id - 1
    }

    pub fn op(&mut self, op: Op, kind: Kind, args: &[u32]) -> Id {
        self.push(Node::new(op, kind, args))
    }

    /// A statement, an address or a condition.
    pub fn add(&mut self, op: Op, args: &[u32]) -> Id {
        self.push(Node::statement(op, args))
    }

    pub fn kind(&self, id: Id) -> Kind {
        self.0.node(id).kind
    }

    pub fn size(&mut self, size: u64) -> Id {
        self.push(Node::literal(Kind::U64, size))
    }

    pub fn apply(&mut self, op: Op, a: Id, b: Id) -> Id {
        self.op(op, self.kind(a), &[a, b])
    }

    pub fn apply_to(&mut self, op: Op, a: Id, b: u64) -> Id {
        let b = self.push(Node::literal(self.kind(a), b));
        self.apply(op, a, b)
    }

    /// The smaller of two values, or the larger.
    pub fn extreme(&mut self, a: Id, b: Id, larger: bool) -> Id {
        let less = self.add(Op::Less, &[a, b]);
        self.op(Op::Select, self.kind(a), &if larger { [less, b, a] } else { [less, a, b] })
    }

    /// The next argument. With `bits`, it is a length of at most 2 to that power.
    pub fn argument(&mut self, kind: Kind, bits: Option<u32>) -> Id {
        self.0.argument_words += 1;
        let number = self.0.argument_words as u32 - 1;
        self.op(Op::Argument, kind, &[number, bits.unwrap_or(Node::UNUSED), bits.is_some().into()])
    }

    pub fn local_id(&mut self) -> Id {
        self.op(Op::LocalId, Kind::U64, &[0, GROUP as u32])
    }

    fn array(&mut self, len: Id, storage: Storage, sharing: Sharing) -> Array {
        let element = Type::Scalar(Kind::U64);
        self.0.memories.push(Memory { name: "array", element, storage, sharing });
        Array { id: self.add(Op::Memory, &[self.0.memories.len() as u32 - 1]), len }
    }

    /// The interpreter finds its length in the word where a launch would put its start.
    pub fn buffer(&mut self, sharing: Sharing, bits: u32) -> Array {
        let start = self.0.argument_words as u32;
        let len = self.argument(Kind::U64, Some(bits));
        self.array(len, Storage::Global { start }, sharing)
    }

    pub fn tile(&mut self) -> Array {
        let len = self.size(GROUP);
        let shapes = vec![Vec::from_iter(Formula::of(&self.0.nodes, len))];
        self.array(len, Storage::Local { shapes }, Sharing::Published)
    }

    pub fn load(&mut self, array: Array, index: Id, guard: Option<Id>) -> Id {
        let address = self.add(Op::Element, &[array.id, index]);
        self.op(Op::Load, Kind::U64, &[address, guard.unwrap_or(Node::UNUSED)])
    }

    pub fn store(&mut self, array: Array, index: Id, value: Id) {
        let address = self.add(Op::Element, &[array.id, index]);
        self.add(Op::Store, &[address, value]);
    }

    /// `array[index]`.
    pub fn checked(&mut self, array: Array, index: Id) -> Id {
        let inside = self.add(Op::InBounds, &[index, array.len]);
        self.add(Op::Check, &[inside, Node::UNUSED, 0]);
        self.load(array, index, Some(inside))
    }

    pub fn barrier(&mut self) {
        self.add(Op::Barrier, &[0]);
    }

    pub fn share(&mut self, tile: Array, value: Id) {
        let own = self.local_id();
        self.barrier();
        self.store(tile, own, value);
        self.barrier();
    }

    /// Opens a loop, and gives its counter.
    pub fn count(&mut self, start: Id, end: Id, kind: LoopKind) -> Id {
        self.op(Op::Loop, self.kind(end), &[end, start, kind as u32])
    }

    pub fn endless(&mut self) -> Id {
        self.add(Op::Loop, &[Node::UNUSED, Node::UNUSED, LoopKind::User as u32])
    }

    pub fn end(&mut self) {
        self.add(Op::End, &[]);
    }

    pub fn jump_if(&mut self, condition: Id, jump: Op, target: Id) {
        self.add(Op::If, &[condition]);
        self.add(jump, &[target]);
        self.end();
    }
}
