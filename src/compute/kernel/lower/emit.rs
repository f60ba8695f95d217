//! Adding nodes to the kernel.

use super::{Flow, Lowering, Site, Stop, reached};
use crate::compute::{
    ir::{Id, Kind, LoopKind, Memory, Node, Op, Storage, Variance, evaluate},
    trace::Fragment,
};

pub(super) const MAX_OPERATIONS: usize = 200_000;
/// Compilers limit the nesting of braces.
const MAX_NESTING: usize = 100;

pub(super) const DIVERGENT: &str = "the work-items of a group may not all reach this together, as it is under an `if`, \
     `match`, loop or `return` that can differ between them";

impl Lowering {
    fn note_mistake(&mut self, message: impl Into<String>) {
        if self.mistake.is_none() {
            self.mistake = Some(self.refusal(message));
        }
    }

    /// Fails if a mistake has been noted.
    pub(super) fn check_mistakes(&mut self) -> Flow<()> {
        self.mistake.take().map_or(Ok(()), |mistake| Err(Stop::Refused(mistake.into())))
    }

    /// An array that a closed block was to fill may never have been written.
    fn is_usable(&self, id: Id) -> bool {
        let node = self.node(id);
        let starts_unwritten = node.op == Op::Memory
            && matches!(
                self.kernel.memories[node.args[0] as usize].storage,
                Storage::Local { .. } | Storage::Private { zeroed: false, .. }
            );
        self.in_scope[id as usize] || (node.belongs_to_kernel() && !starts_unwritten)
    }

    pub(super) fn push(&mut self, node: Node) -> Id {
        if node.operands().any(|id| !self.is_usable(id)) {
            self.note_mistake(
                "a reference that was made in a branch or a loop cannot leave it; pass its index out instead",
            );
        }
        if self.kernel.nodes.len() == MAX_OPERATIONS {
            self.note_mistake(format!("the kernel has more than {MAX_OPERATIONS} operations"));
        }
        self.kernel.nodes.push(node);
        self.in_scope.push(true);
        self.kernel.nodes.len() as Id - 1
    }

    pub(super) fn node(&self, id: Id) -> Node {
        self.kernel.node(id)
    }

    pub(super) fn kind(&self, id: Id) -> Kind {
        self.node(id).kind
    }

    pub(super) fn known(&self, id: Id) -> Option<u64> {
        self.node(id).literal_bits()
    }

    pub(super) fn literal(&mut self, kind: Kind, bits: u64) -> Id {
        let node = Node::literal(kind, bits);
        self.literals.get(&node).copied().unwrap_or_else(|| {
            let id = self.push(node);
            *self.literals.entry(node).or_insert(id)
        })
    }

    pub(super) fn size(&mut self, size: usize) -> Id {
        self.literal(Kind::U64, size as u64)
    }

    pub(super) fn truth(&mut self, truth: bool) -> Id {
        self.literal(Kind::Bool, truth.into())
    }

    /// Adds an operation, or its result if that is known already.
    pub(super) fn op(&mut self, op: Op, kind: Kind, args: &[u32]) -> Id {
        let node = Node::new(op, kind, args);
        match evaluate(&node, |id| Some((self.kind(id), self.known(id)?))) {
            Some(bits) => self.literal(kind, bits),
            None => self.push(node),
        }
    }

    pub(super) fn statement(&mut self, op: Op, args: &[u32]) -> Id {
        self.push(Node::statement(op, args))
    }

    /// An operation whose result has the type of its first operand.
    pub(super) fn apply(&mut self, op: Op, a: Id, b: Id) -> Id {
        self.op(op, self.kind(a), &[a, b])
    }

    /// The same, with a number of that type for the second.
    pub(super) fn apply_to(&mut self, op: Op, a: Id, b: usize) -> Id {
        let b = self.literal(self.kind(a), b as u64);
        self.apply(op, a, b)
    }

    pub(super) fn compare(&mut self, op: Op, a: Id, b: Id) -> Id {
        self.op(op, Kind::Bool, &[a, b])
    }

    pub(super) fn compare_to(&mut self, op: Op, a: Id, b: usize) -> Id {
        let b = self.literal(self.kind(a), b as u64);
        self.compare(op, a, b)
    }

    pub(super) fn not(&mut self, condition: Id) -> Id {
        self.op(Op::Not, Kind::Bool, &[condition])
    }

    pub(super) fn all(&mut self, conditions: impl IntoIterator<Item = Id>) -> Id {
        let always = self.truth(true);
        let open = conditions.into_iter().filter(|&condition| condition != always);
        open.reduce(|a, b| self.apply(Op::And, a, b)).unwrap_or(always)
    }

    pub(super) fn choose(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        self.op(Op::Select, self.kind(then), &[condition, then, otherwise])
    }

    pub(super) fn smaller(&mut self, a: Id, b: Id) -> Id {
        let is_less = self.compare(Op::Less, a, b);
        self.choose(is_less, a, b)
    }

    pub(super) fn larger(&mut self, a: Id, b: Id) -> Id {
        let is_less = self.compare(Op::Less, a, b);
        self.choose(is_less, b, a)
    }

    pub(super) fn cast(&mut self, value: Id, kind: Kind) -> Id {
        if self.kind(value) == kind { value } else { self.op(Op::Cast, kind, &[value]) }
    }

    pub(super) fn reinterpret(&mut self, value: Id, kind: Kind) -> Id {
        if self.kind(value) == kind { value } else { self.op(Op::Reinterpret, kind, &[value]) }
    }

    pub(super) fn pack(&mut self, values: &[Id]) -> Id {
        let pair = |earlier, last| self.statement(Op::Pack, &[earlier, last]);
        values.iter().copied().reduce(pair).expect("a vector has lanes")
    }

    /// Adds a traced computation on these inputs, and gives its results.
    pub(super) fn splice(&mut self, fragment: &Fragment, inputs: &[Id]) -> Vec<Id> {
        let mut moved = inputs.to_vec();
        for node in &fragment.nodes[inputs.len()..] {
            let node = node.map_operands(|operand| moved[operand as usize]);
            moved.push(self.op(node.op, node.kind, &node.args));
        }
        fragment.results.iter().map(|&result| moved[result as usize]).collect()
    }

    /// The address of a new memory.
    pub(super) fn add_memory(&mut self, memory: Memory) -> Id {
        self.kernel.memories.push(memory);
        self.statement(Op::Memory, &[self.kernel.memories.len() as u32 - 1])
    }

    pub(super) fn site(&mut self, message: &'static str, has_index: bool) -> u32 {
        let site =
            Site { file: self.frame.instance.syntax.file, line: self.line, message, has_index };
        *self.site_numbers.entry(site).or_insert_with(|| {
            self.sites.push(site);
            self.sites.len() as u32 - 1
        })
    }

    /// Reports a fault unless `condition` holds.
    pub(super) fn check(&mut self, condition: Id, message: &'static str) {
        let site = self.site(message, false);
        self.statement(Op::Check, &[condition, Node::UNUSED, site]);
    }

    /// Reports a fault unless `index < len`, and gives that condition.
    pub(super) fn check_index(&mut self, index: Id, len: Id) -> Id {
        let inside = self.compare(Op::InBounds, index, len);
        if self.known(inside) != Some(1) {
            let details = if self.debug { self.pack(&[index, len]) } else { Node::UNUSED };
            let site = self.site("index out of bounds", self.debug);
            self.statement(Op::Check, &[inside, details, site]);
        }
        inside
    }

    /// Has the kernel refused if the control flow here, or `value`, can vary in these ways.
    pub(super) fn require_uniform(
        &mut self,
        value: Option<Id>,
        ways: Variance,
        message: &'static str,
    ) {
        let site = self.site(message, false);
        self.statement(Op::RequireUniform, &[value.unwrap_or(Node::UNUSED), ways.bits(), site]);
    }

    pub(super) fn barrier(&mut self) {
        let site = self.site(DIVERGENT, false);
        self.statement(Op::Barrier, &[site]);
    }

    pub(super) fn open(&mut self, node: Node) -> Id {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            self.note_mistake(format!(
                "blocks are nested more than {MAX_NESTING} deep, counting calls"
            ));
        }
        self.push(node)
    }

    /// Ends the block that `opener` began, with `End` or `Else`.
    pub(super) fn close(&mut self, opener: Id, last: Op) {
        self.in_scope[opener as usize..].fill(false);
        self.nesting -= usize::from(last == Op::End);
        self.statement(last, &[]);
    }

    /// Lowers `body` to run only if `condition` holds.
    pub(super) fn when(
        &mut self,
        condition: Id,
        body: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        if self.known(condition) == Some(1) {
            return body(self);
        }
        let opener = self.open(Node::statement(Op::If, &[condition]));
        reached(body(self))?;
        self.close(opener, Op::End);
        Ok(())
    }

    /// Lowers a loop from `start` to `end`. `body` gets its counter.
    pub(super) fn count(
        &mut self,
        [start, end]: [Id; 2],
        kind: LoopKind,
        body: impl FnOnce(&mut Self, Id) -> Flow<()>,
    ) -> Flow<()> {
        let counter = self.open(Node::new(Op::Loop, self.kind(end), &[end, start, kind as u32]));
        reached(body(self, counter))?;
        self.close(counter, Op::End);
        Ok(())
    }
}
