//! The thread's graph under construction.

use std::{
    cell::{Cell, RefCell},
    marker::PhantomData,
    mem::{self, ManuallyDrop},
    ops::Deref,
};

use crate::{
    compute::ir::{Function, Graph, Kind, Node, Op, reciprocal, reciprocal_kind},
    error::AlgorithmError,
};

const MAX_OPERATIONS: usize = 10_000;
const MAX_LOOP_DEPTH: usize = 16;
/// How many operations may lie between a divisor and the captured values that it follows from.
const DIVISOR_DEPTH: usize = 4;

/// A node of one particular trace.
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    /// Zero if it was made outside any trace.
    trace: u64,
    node: u32,
    pub(super) kind: Kind,
    /// Trace numbers are unique only within a thread.
    _not_send: PhantomData<*const ()>,
}

impl Handle {
    #[cfg(feature = "kernels")]
    pub(super) fn node(self) -> u32 {
        self.node
    }
}

#[derive(Debug, Default)]
struct Recorder {
    id: u64,
    graph: Graph,
    /// For each node, whether the function or loop that holds it is still open.
    in_scope: Vec<bool>,
    /// The first node of each open loop.
    loops: Vec<usize>,
    /// Whether a loop's body is being recorded only to be compared.
    is_trial: bool,
    /// Whether constants may differ from call to call.
    capturing: bool,
    /// When this is false, the values being computed will be thrown away.
    wanted: Option<Handle>,
    error: Option<AlgorithmError>,
}

thread_local! {
    /// `None` outside a trace. Without a destructor, it still serves those of other thread-locals.
    static RECORDER: RefCell<ManuallyDrop<Option<Box<Recorder>>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
    /// Kept so that the next trace need not allocate.
    static SPARE: Cell<Option<Box<Recorder>>> = const { Cell::new(None) };
    static LAST_ID: Cell<u64> = const { Cell::new(0) };
}

/// Outside a trace, `action` gets a recorder that records nothing.
#[inline]
fn with_recorder<R>(action: impl FnOnce(&mut Recorder) -> R) -> R {
    #[cold]
    #[inline(never)]
    fn outside<R>(action: impl FnOnce(&mut Recorder) -> R) -> R {
        action(&mut Recorder::default())
    }
    RECORDER.with_borrow_mut(|current| match current.as_deref_mut() {
        Some(recorder) => action(recorder),
        None => outside(action),
    })
}

fn replace_recorder(new: Option<Box<Recorder>>) -> Option<Box<Recorder>> {
    ManuallyDrop::into_inner(RECORDER.replace(ManuallyDrop::new(new)))
}

impl Recorder {
    fn restart(&mut self, new_id: u64) {
        let Self { id, graph, in_scope, loops, is_trial, capturing, wanted, error } = self;
        graph.clear();
        in_scope.clear();
        loops.clear();
        (*id, *is_trial, *capturing, *wanted, *error) = (new_id, false, false, None, None);
    }

    #[inline]
    fn push(&mut self, op: Op, kind: Kind, args: [u32; 3]) -> Handle {
        let node = self.graph.nodes.len();
        if node == MAX_OPERATIONS {
            self.fail(AlgorithmError::TooManyOperations { limit: node });
        }
        if self.is_recording() {
            self.graph.push(Node { op, kind, args });
            self.in_scope.push(true);
        }
        Handle { trace: self.id, node: node as u32, kind, _not_send: PhantomData }
    }

    fn is_recording(&self) -> bool {
        self.id != 0 && self.error.is_none()
    }

    fn fail(&mut self, error: AlgorithmError) {
        self.error.get_or_insert(error);
    }

    fn apply(&mut self, op: Op, kind: Kind, operands: &[Handle]) -> Handle {
        let mut args = [Node::UNUSED; 3];
        for (arg, operand) in args.iter_mut().zip(operands) {
            if operand.trace != self.id || self.in_scope.get(operand.node as usize) != Some(&true) {
                self.fail(AlgorithmError::EscapedExpr);
            }
            *arg = operand.node;
        }
        self.push(op, kind, args)
    }

    /// A device multiplies much faster than it divides, so a captured divisor gets a reciprocal.
    fn divide(&mut self, op: Op, dividend: Handle, divisor: Handle) -> Handle {
        let kind = dividend.kind;
        let Some((bits, true)) = self.graph.host_value(divisor.node, DIVISOR_DEPTH) else {
            return self.apply(op, kind, &[dividend, divisor]);
        };
        let node = (Op::Captured, reciprocal_kind(kind), 0);
        let reciprocal =
            self.push_listed(node, |g| &mut g.captured, reciprocal(kind, kind.truncate(bits)));
        self.apply(op, kind, &[dividend, divisor, reciprocal])
    }

    /// Pushes a node that refers to the next entry of one of the graph's lists.
    fn push_listed<T>(
        &mut self,
        (op, kind, detail): (Op, Kind, u32),
        list: impl Fn(&mut Graph) -> &mut Vec<T>,
        entry: T,
    ) -> Handle {
        let index = list(&mut self.graph).len() as u32;
        if self.is_recording() {
            list(&mut self.graph).push(entry);
        }
        self.push(op, kind, [index, detail, Node::UNUSED])
    }
}

pub(super) fn apply(op: Op, kind: Kind, operands: &[Handle]) -> Handle {
    with_recorder(|recorder| match (op, operands) {
        (Op::Div | Op::Rem, &[a, b]) if kind.is_integer() => recorder.divide(op, a, b),
        _ => recorder.apply(op, kind, operands),
    })
}

pub(super) fn literal(kind: Kind, bits: u64) -> Handle {
    let args = [bits as u32, (bits >> 32) as u32, Node::UNUSED];
    with_recorder(|recorder| recorder.push(Op::Literal, kind, args))
}

pub(super) fn captured(kind: Kind, bits: u64) -> Handle {
    with_recorder(|recorder| {
        recorder.push_listed((Op::Captured, kind, 0), |g| &mut g.captured, bits)
    })
}

/// A constant in a user's closure.
pub(super) fn constant(kind: Kind, bits: u64) -> Handle {
    if with_recorder(|recorder| recorder.capturing) {
        with_recorder(|r| r.push_listed((Op::Captured, kind, 1), |g| &mut g.captured, bits))
    } else {
        literal(kind, bits)
    }
}

#[cfg(feature = "kernels")]
pub(super) fn fail(error: AlgorithmError) {
    with_recorder(|recorder| recorder.fail(error));
}

/// Records a call, and gives a function that makes each of its results in turn.
#[cfg(feature = "kernels")]
pub(super) fn call_with(
    callee: &'static crate::compute::ir::Callee,
    inputs: &[Handle],
) -> impl FnMut(Kind) -> Handle + use<> {
    let call = with_recorder(|recorder| {
        inputs.iter().for_each(|&input| _ = recorder.apply(Op::Pass, Kind::Bool, &[input]));
        let callees = &mut recorder.graph.callees;
        let number = callees.iter().position(|&known| std::ptr::eq(known, callee));
        let number = number.unwrap_or_else(|| {
            callees.push(callee);
            callees.len() - 1
        });
        // A result that will be thrown away may come from values that the closure must never see.
        let guard = recorder.wanted.filter(|_| callee.can_fault || callee.turns > 0);
        let guard = guard.map_or(Node::UNUSED, |guard| guard.node);
        recorder.push(Op::Call, Kind::Bool, [guard, number as u32, Node::UNUSED])
    });
    let mut results = (0..).zip(&callee.closure.results);
    move |_| {
        let (number, &kind) = results.next().expect("the closure has a result for each field");
        with_recorder(|r| r.push(Op::Outcome, kind, [call.node, number, Node::UNUSED]))
    }
}

/// The parameter `name` of the open function, or one of its fields.
pub(super) fn parameter(kind: Kind, name: &'static str, field: Option<usize>) -> Handle {
    let node = match field {
        Some(field) => (Op::Field, kind, field as u32),
        None => (Op::Parameter, kind, 0),
    };
    with_recorder(|recorder| recorder.push_listed(node, |g| &mut g.names, name))
}

/// Declares the next table, and gives its length.
pub(super) fn table(element: Kind) -> Handle {
    with_recorder(|recorder| {
        recorder.push_listed((Op::TableLen, Kind::U64, 0), |g| &mut g.tables, element)
    })
}

/// The length of a table that was declared before.
pub(super) fn table_again(slot: usize) -> Handle {
    let args = [slot as u32, 0, Node::UNUSED];
    with_recorder(|recorder| recorder.push(Op::TableLen, Kind::U64, args))
}

/// Records a loop of `count` iterations. `body` gets the counter.
///
/// The body is recorded twice. If the two differ, it changes something outside itself, which the
/// device would not repeat.
pub(super) fn repeatable_loop(count: Handle, body: &dyn Fn(Handle)) {
    let Some(counter) = begin_loop(count) else { return };
    let first = counter.node as usize + 1;
    let (captured, is_trial) =
        with_recorder(|r| (r.graph.captured.len(), mem::replace(&mut r.is_trial, true)));
    // Loops within a trial are recorded once, or the work would double with each level.
    let trial = (!is_trial).then(|| {
        body(counter);
        with_recorder(|recorder| {
            recorder.is_trial = false;
            recorder.in_scope.truncate(first);
            recorder.graph.split_off(first, captured)
        })
    });
    body(counter);
    with_recorder(|recorder| {
        if let Some((nodes, values)) = trial
            && (nodes != recorder.graph.nodes[first..]
                || values != recorder.graph.captured[captured..])
        {
            recorder.fail(AlgorithmError::LoopChangesOuterState);
        }
        recorder.apply(Op::End, Kind::Bool, &[]);
        if let Some(first) = recorder.loops.pop() {
            recorder.in_scope[first..].fill(false);
        }
    });
}

/// Opens a loop and gives its counter, or `None` if its body need not be traced.
fn begin_loop(count: Handle) -> Option<Handle> {
    with_recorder(|recorder| {
        if recorder.loops.len() == MAX_LOOP_DEPTH {
            recorder.fail(AlgorithmError::LoopsTooDeep { limit: MAX_LOOP_DEPTH });
        }
        let counter = recorder.apply(Op::Loop, Kind::U32, &[count]);
        recorder.is_recording().then(|| {
            recorder.loops.push(counter.node as usize);
            counter
        })
    })
}

pub(super) fn wanted() -> Option<Handle> {
    with_recorder(|recorder| recorder.wanted)
}

pub(super) fn set_wanted(wanted: Option<Handle>) {
    with_recorder(|recorder| recorder.wanted = wanted);
}

/// Calls a user's closure through `invoke`.
///
/// A trace cannot tell a captured value from one that was written out. But a closure of size zero
/// captures nothing, so its constants can be literals, which the compiler can fold. For other
/// closures, the engine guesses.
pub(crate) fn call<F, R>(closure: &F, invoke: impl FnOnce(&F) -> R) -> R {
    capturing(size_of::<F>() != 0, || invoke(closure))
}

pub(super) fn capturing<R>(capturing: bool, body: impl FnOnce() -> R) -> R {
    let set = |capturing| with_recorder(|r| mem::replace(&mut r.capturing, capturing));
    let outer = set(capturing);
    let result = body();
    set(outer);
    result
}

/// Records operations on this thread until it is finished or dropped.
pub(crate) struct Trace {
    /// A closure may itself run an algorithm, which suspends the trace that called it.
    outer: Option<Box<Recorder>>,
}

impl Trace {
    pub(crate) fn begin() -> Self {
        LAST_ID.set(LAST_ID.get() + 1);
        let mut recorder = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        recorder.restart(LAST_ID.get());
        Self { outer: replace_recorder(Some(recorder)) }
    }

    /// Records a function whose `body` ends by recording what it returns.
    pub(super) fn record_function(
        &self,
        result: &'static str,
        name: &'static str,
        parameters: &'static str,
        body: impl FnOnce(),
    ) {
        let first = with_recorder(|recorder| recorder.graph.nodes.len());
        body();
        with_recorder(|recorder| {
            if !recorder.loops.is_empty() {
                // The closure caught a panic from the body of a loop.
                recorder.fail(AlgorithmError::EscapedExpr);
            }
            recorder.in_scope[first..].fill(false);
            let nodes = first..recorder.graph.nodes.len();
            recorder.graph.functions.push(Function { result, name, parameters, nodes });
        });
    }

    pub(crate) fn finish(self) -> Result<Recording, AlgorithmError> {
        match with_recorder(|recorder| recorder.error.take()) {
            Some(error) => Err(error),
            None => Ok(Recording(replace_recorder(None))),
        }
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        replace_recorder(self.outer.take());
    }
}

/// The graph of a finished trace.
#[derive(Debug)]
pub(crate) struct Recording(Option<Box<Recorder>>);

impl Deref for Recording {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.0.as_ref().expect("taken only by `drop`").graph
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        // A thread that is ending has no use for it.
        let _ = SPARE.try_with(|spare| spare.set(self.0.take()));
    }
}
