//! What a trace records: functions as lists of operations in the order they were made.

use std::{mem, ops::Range};

use super::kind::Kind;

/// How many captured values become kernel arguments. The others travel in a buffer, since a device
/// may allow only 1,024 bytes of arguments.
pub(crate) const CAPTURED_ARGUMENTS: usize = 32;

/// Stands for generated source, and is much quicker to make.
pub(crate) type Key = Vec<[u64; 2]>;

/// Static strings are keyed by address and length.
#[inline]
pub(crate) fn text_key(text: &'static str) -> [u64; 2] {
    [text.as_ptr().addr() as u64, text.len() as u64]
}

/// What a node does. Unless a variant says otherwise, its `args` are the nodes of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub(crate) enum Op {
    /// `args` are the low and high halves of the bits.
    Literal,
    /// `args[0]` indexes [`Graph::captured`].
    Captured,
    /// `args[0]` indexes [`Graph::names`].
    Parameter,
    /// The same, and `args[1]` is the number of a field of that struct.
    Field,
    /// `args[0]` indexes [`Graph::tables`].
    TableLen,
    /// The table's `TableLen`, the index, and the value for an index out of bounds.
    TableGetOr,
    /// The table's `TableLen`, the index, and whether to read at all, unless that is certain.
    TableGetIf,

    /// Loop state with its first value: the only node that changes.
    Variable,
    /// Opens a loop with the given limit, and counts its turns.
    Loop,
    BreakUnless,
    /// A value as it is now, so that variables can be assigned all at once.
    Snapshot,
    /// The variable, and its new value.
    Assign,
    End,
    /// The next field of the function's result.
    Return,

    Select,
    Cast,
    Reinterpret,
    Less,
    LessOrEqual,
    Equal,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Neg,
    Abs,
    Pow,

    And,
    Or,
    Xor,
    Not,
    Shl,
    Shr,
    CountOnes,
    LeadingZeros,
    /// The halves of a block of Philox4x32-10, from the halves of the counter and from the key.
    PhiloxLow,
    PhiloxHigh,

    Powi,
    Fma,
    Copysign,
    Floor,
    Ceil,
    Round,
    Rint,
    Trunc,
    Sqrt,

    // From here on, each is a long routine.
    Cbrt,
    Hypot,
    Exp,
    Exp2,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
}

impl Op {
    fn cost(self) -> usize {
        match self {
            Self::Literal | Self::Captured | Self::Parameter | Self::Field | Self::Return => 0,
            Self::Loop => 2048,
            Self::PhiloxLow | Self::PhiloxHigh => 30,
            Self::Div | Self::Rem | Self::Pow | Self::Powi | Self::Sqrt => 10,
            _ if self >= Self::Cbrt => 100,
            _ => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    pub op: Op,
    pub kind: Kind,
    pub args: [u32; 3],
}

impl Node {
    /// Fills the places in `args` that an operation does not use.
    pub const UNUSED: u32 = u32::MAX;

    pub fn operands(&self) -> impl Iterator<Item = u32> {
        self.args.into_iter().filter(|&arg| arg != Self::UNUSED)
    }

    /// Whether the driver's library has a long routine for it.
    pub fn is_long_routine(&self) -> bool {
        self.op >= Op::Cbrt || (self.kind.is_float() && matches!(self.op, Op::Rem | Op::Pow))
    }

    fn cost(&self) -> usize {
        match self.op {
            Op::Rem if self.kind.is_float() => self.own_turns() as usize / 3,
            op => op.cost(),
        }
    }

    /// The most turns of the loop inside the operation. `fmod` makes one for each binade.
    fn own_turns(&self) -> u64 {
        match (self.op, self.kind) {
            (Op::Rem, Kind::F32) => 300,
            (Op::Rem, Kind::F64) => 2100,
            (Op::Pow | Op::Powi, _) => 32,
            _ => 0,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Function {
    /// The name of the struct that it returns.
    pub result: &'static str,
    pub name: &'static str,
    pub parameters: &'static str,
    pub nodes: Range<usize>,
}

/// The functions of one kernel, and the values that they captured.
#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) functions: Vec<Function>,
    pub(crate) names: Vec<&'static str>,
    /// The element type of each table.
    pub(crate) tables: Vec<Kind>,
    pub(crate) captured: Vec<u64>,
    cost: usize,
    uses_f64: bool,
}

impl Graph {
    /// The bits of each captured value.
    pub(crate) fn captured(&self) -> &[u64] {
        &self.captured
    }

    /// Empties it, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        let Self { nodes, functions, names, tables, captured, cost, uses_f64 } = self;
        nodes.clear();
        functions.clear();
        names.clear();
        tables.clear();
        captured.clear();
        (*cost, *uses_f64) = (0, false);
    }

    #[inline]
    pub(crate) fn push(&mut self, node: Node) {
        self.cost += node.cost();
        self.uses_f64 |= node.kind == Kind::F64;
        self.nodes.push(node);
    }

    /// Removes the nodes and the captured values from these positions on, and returns them.
    pub(crate) fn split_off(&mut self, node: usize, value: usize) -> (Vec<Node>, Vec<u64>) {
        let nodes = self.nodes.split_off(node);
        self.cost -= nodes.iter().map(Node::cost).sum::<usize>();
        (nodes, self.captured.split_off(value))
    }

    /// Appends what two graphs share only if their source is the same.
    pub(crate) fn write_key(&self, key: &mut Key) {
        let join = |low: usize, high: usize| low as u64 | (high as u64) << 32;
        key.push([
            join(self.nodes.len(), self.functions.len()),
            join(self.names.len(), self.tables.len()),
        ]);
        key.extend(self.nodes.iter().map(|&Node { op, kind, args }| {
            let [a, b, c] = args.map(|arg| arg as usize);
            [join(op as usize | (kind as usize) << 8, a), join(b, c)]
        }));
        for Function { result, name, parameters, nodes } in &self.functions {
            let [result, name, parameters] = [*result, name, parameters].map(text_key);
            key.extend([result, name, parameters, [nodes.start as u64, nodes.end as u64]]);
        }
        key.extend(self.names.iter().copied().map(text_key));
        key.extend(self.tables.iter().map(|&kind| [kind as u64, 0]));
    }

    pub(crate) fn uses_f64(&self) -> bool {
        self.uses_f64
    }

    /// Whether it is free of loops and of long routines, either of which stops a loop vectoriser.
    pub(crate) fn is_straight(&self) -> bool {
        self.nodes
            .iter()
            .all(|node| node.op != Op::Loop && !node.is_long_routine() && node.own_turns() == 0)
    }

    /// Whether a function has so many divisions and long routines that a compiler takes many
    /// seconds over each copy of it.
    pub(crate) fn is_bulky(&self, function: &Function) -> bool {
        let is_bulky = |node: &&Node| node.op != Op::Loop && node.op.cost() > 1;
        self.nodes[function.nodes.clone()].iter().filter(is_bulky).count() > 32
    }

    /// Roughly how many instructions go into one item.
    pub(crate) fn cost(&self) -> usize {
        self.cost
    }

    /// The most turns of loops in `calls(name)` calls of each function, from what is known before
    /// they run.
    pub(crate) fn known_turns(&self, calls: impl Fn(&str) -> u64) -> u64 {
        let all_calls = |f: &Function| self.turns_of(f).saturating_mul(calls(f.name));
        self.functions.iter().map(all_calls).fold(0, u64::saturating_add)
    }

    fn turns_of(&self, function: &Function) -> u64 {
        // The turns so far, and for each open loop its limit and the turns before it.
        let (mut turns, mut open) = (0u64, Vec::<(u64, u64)>::new());
        for node in &self.nodes[function.nodes.clone()] {
            match node.op {
                Op::Loop => {
                    open.push((self.known_limit(node.args[0]), mem::replace(&mut turns, 1)))
                }
                Op::End => {
                    let (limit, before) = open.pop().expect("a finished trace has whole loops");
                    turns = turns.saturating_mul(limit).saturating_add(before);
                }
                _ => turns = turns.saturating_add(node.own_turns()),
            }
        }
        turns
    }

    /// An upper bound on the `u32` at `node`.
    fn known_limit(&self, node: u32) -> u64 {
        let constant = |node: u32| match self.nodes[node as usize] {
            Node { op: Op::Literal, args: [bits, ..], .. } => Some(bits.into()),
            Node { op: Op::Captured, args: [index, ..], .. } => Some(self.captured[index as usize]),
            _ => None,
        };
        let mut node = node;
        // After a filter, the limit is zero for the items that it dropped.
        while let Node { op: Op::Select, args: [_, then, otherwise], .. } =
            self.nodes[node as usize]
            && constant(otherwise) == Some(0)
        {
            node = then;
        }
        let bound = match self.nodes[node as usize] {
            Node { op: Op::And, args: [a, b, _], .. } => constant(a).or_else(|| constant(b)),
            _ => constant(node),
        };
        bound.unwrap_or(u32::MAX.into())
    }
}
