//! Prints a whole kernel.
//!
//! Its parameters are its buffers and images, the work-group memory whose size is chosen at launch,
//! the queue's fault record, and the argument words. The last word numbers its first site.

use std::collections::{HashMap, HashSet};

use super::{
    body::Body,
    declarations::{Declarations, WORDS_IN_AN_ARGUMENT, address_space, field_name, number, word},
    faults::{self, Faults},
    layout,
    names::{Names, plain},
    routines::Routines,
    style::KernelStyle,
};
use crate::compute::ir::{AtomicOp, Id, Kernel, Kind, Node, Op, Sharing, Storage, Type, semantics};

impl Kernel {
    /// Whether it must be given a fault record.
    pub(crate) fn needs_fault_record(&self) -> bool {
        self.has(Op::Check) || self.has(Op::Faulted)
    }

    pub(super) fn uses_memory(&self, number: usize) -> bool {
        self.nodes.contains(&Node::statement(Op::Memory, &[number as u32]))
    }

    /// What must stand before [`source`](Self::source).
    pub(crate) fn prelude(&self) -> String {
        let features = [(Op::ImageRead, "#define IMAGES\n"), (Op::Shuffle, "#define SHUFFLES\n")];
        let defines =
            features.into_iter().filter(|&(op, _)| self.has(op)).map(|(_, define)| define);
        defines.chain([semantics::PRELUDE, include_str!("kernel.cl"), faults::REPORT]).collect()
    }

    pub(crate) fn source(&self, style: KernelStyle<'_>) -> String {
        let mut printer = Printer::new(self, style, word(self.argument_words), Names::default());
        printer.declare();
        (0..self.nodes.len() as Id).for_each(|id| printer.statement(id));
        printer.faults.report(&mut printer.body);

        let Declarations { mut before, mut parameters, .. } = printer.declarations;
        if Routines::are_many(&self.nodes) {
            before += &Routines::default().define(&self.nodes, style.opaque);
        }
        if self.needs_fault_record() {
            parameters.push("volatile global ulong* fault_record".to_owned());
        }
        let vectors = (self.argument_words + 1).div_ceil(WORDS_IN_AN_ARGUMENT);
        parameters
            .extend((0..vectors).map(|k| format!("const ulong{WORDS_IN_AN_ARGUMENT} words{k}")));
        let mut attributes = self.group.map_or(String::new(), |[x, y, z]| {
            format!("__attribute__((reqd_work_group_size({x}, {y}, {z})))\n")
        });
        if style.speculates_private_loads
            && layout::computes_private_indices(self, &printer.unrolled)
        {
            attributes += "__attribute__((intel_vec_len_hint(1)))\n";
        }
        format!(
            "{before}\n{attributes}kernel void rust_{}_kernel(\n    {}\n) {{\n{}}}\n",
            plain(style.name),
            parameters.join(",\n    "),
            printer.body.source,
        )
    }
}

pub(super) struct Printer<'a> {
    kernel: &'a Kernel,
    style: KernelStyle<'a>,
    pub body: Body<'a>,
    pub declarations: Declarations,
    /// The name of each.
    pub memories: Vec<String>,
    pub faults: Faults<'a>,
    pub unrolled: HashSet<Id>,
    /// What each address points to.
    types: HashMap<Id, Type>,
}

impl<'a> Printer<'a> {
    pub fn new(
        kernel: &'a Kernel,
        style: KernelStyle<'a>,
        first_site: String,
        names: Names,
    ) -> Self {
        let unrolled = layout::unrolled(kernel);
        let mut body = Body::new(&kernel.nodes, Routines::are_many(&kernel.nodes), style.opaque);
        body.names = names;
        body.labels = kernel.labels.clone();
        body.inlined = layout::inlined(kernel, style.opaque);
        Self {
            kernel,
            style,
            body,
            declarations: Declarations::default(),
            memories: Vec::new(),
            faults: Faults::new(kernel, style, &unrolled, first_site),
            unrolled,
            types: HashMap::new(),
        }
    }

    fn declare(&mut self) {
        let kernel = self.kernel;
        for (number, memory) in kernel.memories.iter().enumerate() {
            let is_used = kernel.uses_memory(number);
            let is_written = memory.sharing != Sharing::ReadOnly;
            let volatile = memory.sharing == Sharing::Atomic
                || (is_written && self.style.repeats_loads && kernel.has(Op::Barrier));
            let name = self.declarations.memory(memory, is_used, volatile, &mut self.body.names);
            self.memories.push(name);
        }
        self.declarations.inside.iter().for_each(|line| self.body.line(line));
        if let Some([width, ..]) = kernel.group.filter(|_| self.style.runs_spare_lanes) {
            self.body.line(&format!("if (get_local_id(0) >= {width}) return;"));
        }
        self.faults.declare(&mut self.body);
    }

    pub fn statement(&mut self, id: Id) {
        if !self.style.opaque && self.unrolled.contains(&id) {
            self.body.line("#pragma unroll");
        } else if layout::loops_around_routines(self.kernel, id, &self.unrolled) {
            self.body.line("AROUND_ROUTINES");
        } else if layout::updates_memory(self.kernel, id) {
            self.body.line("IN_ORDER");
        }
        let node = self.kernel.node(id);
        let (body, c_type, [a, b, c]) = (&mut self.body, node.kind.c_name(), node.args);
        match node.op {
            Op::Literal => {
                let bits = node.literal_bits().unwrap_or_default();
                let text = match body.opaque || node.kind.is_float() {
                    true => semantics::literal(node.kind, bits, body.opaque),
                    false => number(node.kind, bits),
                };
                body.refer(id, text);
            }
            Op::Argument if node.kind.is_float() => {
                body.define(id, super::from_word(node.kind, &word(a as usize)));
            }
            Op::Argument => body.define(id, word(a as usize)),
            Op::GlobalId => body.define(id, format!("get_global_id({a})")),
            Op::GroupId => body.define(id, format!("get_group_id({a})")),
            // The remainder changes nothing, but shows the compiler how small the number is.
            Op::LocalId => body.define(id, format!("(uint)get_local_id({a}) % {b}")),
            Op::Memory | Op::Element | Op::Member => self.address(id, node),
            Op::Pack => body.refer(id, format!("{}, {}", body.text(a), body.text(b))),
            Op::Lane => body.refer(id, format!("{}.s{b:x}", body.text(a))),
            Op::FlatIndex => {
                let [along, pitch, rest] = node.args.map(|operand| body.operand(operand));
                body.refer(id, format!("{along} * {pitch} + {rest}"));
            }
            Op::Load => self.load(id, node),
            Op::Store => {
                let value = match self.types[&a] {
                    Type::Vector(kind, lanes) => {
                        format!("({}{lanes})({})", kind.c_name(), body.text(b))
                    }
                    _ => body.text(b).to_owned(),
                };
                body.line(&format!("{} = {value};", body.text(a)));
            }
            Op::Atomic => {
                let space = address_space(&self.kernel.memories[self.kernel.memory_of(a)]);
                let prefix = if node.kind.bytes() == 8 { "atom" } else { "atomic" };
                let pointer = format!("(volatile {space} {c_type}*)&{}", body.text(a));
                body.define(
                    id,
                    format!("{prefix}_{}({pointer}, {})", atomic_name(c), body.text(b)),
                );
            }
            Op::ImageRead => {
                let (sampler, coordinate) =
                    if c == 1 { ("linear", "float") } else { ("nearest", "int") };
                let (suffix, position) = (image_suffix(node.kind), self.position(a, b, coordinate));
                let (name, image) = (self.body.name(id), self.body.text(a));
                let line = format!(
                    "const {c_type}4 {name} = read_image{suffix}({image}, {sampler}, {position});"
                );
                self.body.line(&line);
            }
            Op::ImageWrite => {
                let (suffix, position) = (image_suffix(node.kind), self.position(a, b, "int"));
                let (image, colour) = (self.body.text(a), self.body.text(c));
                let line =
                    format!("write_image{suffix}({image}, {position}, ({c_type}4)({colour}));");
                self.body.line(&line);
            }
            Op::Barrier => {
                let shares_buffers = self.kernel.memories.iter().any(|memory| {
                    memory.sharing == Sharing::Atomic
                        && matches!(memory.storage, Storage::Global { .. })
                });
                let global = if shares_buffers { " | CLK_GLOBAL_MEM_FENCE" } else { "" };
                body.line(&format!("barrier(CLK_LOCAL_MEM_FENCE{global});"));
            }
            Op::Shuffle => {
                body.define(id, format!("from_lane({}, {})", body.text(a), body.text(b)))
            }
            Op::Faulted => self.faults.look(body, id),
            Op::Check => self.faults.check(body, node),
            _ => body.statement(id),
        }
    }

    fn address(&mut self, id: Id, Node { op, args: [a, b, _], .. }: Node) {
        let (text, ty) = match (op, self.types.get(&a)) {
            (Op::Memory, _) => {
                let element = self.kernel.memories[a as usize].element.clone();
                (self.memories[a as usize].clone(), Type::Array(element.into(), 0))
            }
            (Op::Element, Some(Type::Array(element, _))) => {
                (format!("{}[{}]", self.body.text(a), self.body.text(b)), Type::clone(element))
            }
            (_, Some(Type::Struct(_, fields))) => {
                let (name, ty) = &fields[b as usize];
                (format!("{}.{}", self.body.text(a), field_name(name, b as usize)), ty.clone())
            }
            _ => unreachable!("an address follows its memory's type"),
        };
        self.types.insert(id, ty);
        self.body.refer(id, text);
    }

    fn load(&mut self, id: Id, node: Node) {
        let (ty, place) = (&self.types[&node.args[0]], self.body.text(node.args[0]).to_owned());
        let c_type = self.declarations.type_name(ty, &mut self.body.names);
        let value = match node.arg(1) {
            Some(guard) => format!("{} ? {place} : ({c_type})0", self.body.operand(guard)),
            None => place,
        };
        if let Type::Scalar(_) = ty {
            return self.body.define(id, value);
        }
        let name = self.body.name(id);
        self.body.line(&format!("const {c_type} {name} = {value};"));
    }

    fn position(&self, image: Id, position: Id, coordinate: &str) -> String {
        match self.kernel.memories[self.kernel.memory_of(image)].storage {
            Storage::Image { axes: 2 } => format!("({coordinate}2)({})", self.body.text(position)),
            _ => format!("({coordinate}4)({}, 0)", self.body.text(position)),
        }
    }
}

fn image_suffix(channel: Kind) -> &'static str {
    match channel {
        Kind::F32 => "f",
        Kind::I32 => "i",
        _ => "ui",
    }
}

fn atomic_name(op: u32) -> &'static str {
    use AtomicOp::*;
    let names = [(Add, "add"), (Sub, "sub"), (Min, "min"), (Max, "max"), (And, "and"), (Or, "or")];
    let mut all =
        names.into_iter().chain([(Xor, "xor"), (Exchange, "xchg"), (CompareExchange, "cmpxchg")]);
    all.find(|&(known, _)| known as u32 == op).expect("the lowering gave an atomic operation").1
}
