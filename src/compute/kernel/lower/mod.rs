//! Turns a kernel's syntax tree into the IR.
//!
//! The lowering walks the tree once, as an interpreter would, but with IR nodes for values. Helper
//! functions and closures are expanded where they are called, and tuples, structs and references
//! exist only here: the IR sees numbers, variables and addresses.

mod atomic;
mod call;
mod closure;
mod collective;
mod constant;
mod control;
mod effects;
mod emit;
mod entry;
mod expression;
mod grid;
mod group;
mod image;
mod iterator;
mod method;
mod operator;
mod output;
mod parameter;
mod pattern;
mod place;
mod slot;
mod value;

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    rc::Rc,
};

pub(super) use self::{closure::lower_closure, entry::lower, method::is_built_in_name};
use self::{constant::Constants, entry::WorkItem, place::Place, slot::Slot};
use super::{
    signature::{Arrangement, Target},
    syntax::{Function, Instance},
};
use crate::compute::ir::{Id, Kernel, Node};

/// A place in the user's code, and what has gone wrong if it is blamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub file: &'static str,
    pub line: u32,
    pub message: &'static str,
    pub has_index: bool,
}

pub(super) struct Lowered {
    pub kernel: Kernel,
    pub sites: Vec<Site>,
    /// Whether each work-item of the launch loops over a part of the range.
    pub has_loops: bool,
}

/// Why a kernel cannot be translated.
#[derive(Debug)]
pub(super) struct Refusal {
    pub file: &'static str,
    pub line: u32,
    pub message: String,
}

/// Why an expression has no value.
enum Stop {
    /// Control never gets past it.
    Diverged,
    Refused(Box<Refusal>),
}

type Flow<T> = Result<T, Stop>;

/// One call of a function or a closure.
struct Frame {
    instance: Rc<Instance>,
    /// Its function, after those that led to it.
    calls: Rc<[&'static Function]>,
    variables: RefCell<Vec<Option<Place>>>,
}

/// A block or a loop that can be left.
struct Label {
    /// `None` for one that the lowering added.
    id: Option<usize>,
    block: Id,
    is_loop: bool,
    result: Slot,
    is_left: bool,
}

struct Lowering {
    target: Target,
    arrangement: Arrangement,
    /// Whether a bad index is reported with its value.
    debug: bool,
    is_closure: bool,
    kernel: Kernel,
    /// For each node, whether the block that holds it is still open.
    in_scope: Vec<bool>,
    literals: HashMap<Node, Id>,
    /// The first mistake that was found where none could be returned.
    mistake: Option<Refusal>,
    sites: Vec<Site>,
    site_numbers: HashMap<Site, u32>,
    line: u32,
    frame: Rc<Frame>,
    /// Those of the current function or closure.
    labels: Vec<Label>,
    /// How deep the lowering has recursed, and how many blocks are open.
    recursion: usize,
    nesting: usize,
    steps: usize,
    private_bytes: usize,
    /// The numbers outside arrays that are among those bytes.
    counted: HashSet<Id>,
    /// The positions of the nodes that assign to a shared reference.
    reference_writes: HashSet<usize>,
    constants: Constants,
    item: WorkItem,
    /// The block that a panic leaves.
    kernel_block: Id,
}

impl Lowering {
    fn refusal(&self, message: impl Into<String>) -> Refusal {
        Refusal { file: self.frame.instance.syntax.file, line: self.line, message: message.into() }
    }

    fn refuse<T>(&self, message: impl Into<String>) -> Flow<T> {
        Err(Stop::Refused(self.refusal(message).into()))
    }

    /// Where to keep what is too large for a work-item.
    fn room_for_arrays(&self) -> &'static str {
        if self.is_closure { "write a kernel" } else { "use a tile, or a `&mut [T]` parameter" }
    }

    /// For what rustc accepts only through a user's own traits, or not at all.
    fn unsupported<T>(&self, what: &str) -> Flow<T> {
        self.refuse(format!("{what} cannot be used on this type in a kernel"))
    }
}

/// `None` if control does not get past.
fn reached<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Err(Stop::Diverged) => Ok(None),
        other => other.map(Some),
    }
}
