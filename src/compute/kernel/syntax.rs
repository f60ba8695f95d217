//! The syntax tree that the attributes write, and the checks that they have rustc make.
//!
//! All of this is public only for the code that they expand to. Other code could forge a tree, so
//! the lowering checks every type again.

#![allow(missing_docs, missing_debug_implementations, reason = "hidden from users")]

use std::marker::PhantomData;

use super::value::{Value, words_of};
use crate::compute::ir::Type;

/// A function with its generics chosen.
pub struct Instance {
    pub syntax: &'static Function,
    pub constants: Vec<Constant>,
    pub types: Vec<DeviceType>,
    pub callees: Vec<fn() -> Instance>,
}

/// A type, or why a kernel cannot hold it.
pub struct DeviceType(pub(super) Result<Type, String>);

pub struct Constant {
    pub(super) ty: DeviceType,
    /// The bits of each number in it.
    pub(super) words: Vec<u64>,
}

pub struct Function {
    pub name: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub variables: usize,
    pub parameters: &'static [Pattern],
    pub body: Expr,
}

type Child = &'static Expr;
type Children = &'static [Expr];

/// Numbers are positions among an [`Instance`]'s constants, types or callees, or else they tell
/// variables and labels apart. A function's body has a label too, so `return` is a `Break`.
pub enum Expr {
    At(u32, Child),
    Constant(usize),
    Variable(usize),
    Negate(Child),
    Not(Child),
    Binary(BinaryOp, Child, Child),
    And(Child, Child),
    Or(Child, Child),
    Cast(Child, usize),
    Assign(Child, Child),
    Update(BinaryOp, Child, Child),
    /// `_` on the left of `=`.
    Ignored,
    Borrow {
        mutable: bool,
        place: Child,
    },
    Deref(Child),
    Field(Child, &'static str),
    Index(Child, Child),
    Tuple(Children),
    Array(Children),
    Repeat(Child, usize),
    Struct {
        ty: usize,
        fields: &'static [(&'static str, Expr)],
        rest: Option<Child>,
    },
    Some(Children),
    Range {
        start: Option<Child>,
        end: Option<Child>,
        inclusive: bool,
    },
    /// Statements, and then the value.
    Sequence(Children),
    Let {
        pattern: &'static Pattern,
        value: Option<Child>,
        otherwise: Option<Child>,
    },
    /// `let` in a condition.
    Matches(Child, &'static Pattern),
    If {
        condition: Child,
        then: Child,
        otherwise: Child,
    },
    Match(Child, &'static [Arm]),
    Labelled(usize, Child),
    Loop {
        label: usize,
        condition: Option<Child>,
        body: Child,
    },
    For {
        label: usize,
        pattern: &'static Pattern,
        items: Child,
        body: Child,
    },
    Break(usize, Option<Child>),
    Continue(usize),
    Closure(&'static [Pattern], Child),
    Call(usize, Children),
    CallClosure(Child, Children),
    Method {
        receiver: Child,
        name: &'static str,
        arguments: Children,
        ty: Option<usize>,
    },
    Associated {
        name: &'static str,
        arguments: Children,
        ty: usize,
    },
    Assert(Child, &'static str),
    Panic(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Child>,
    pub body: Expr,
}

pub enum Pattern {
    Any,
    Bind {
        variable: usize,
        name: &'static str,
        mutable: bool,
        pattern: &'static Pattern,
    },
    Equal(Bound),
    Range {
        start: Option<&'static Bound>,
        end: Option<&'static Bound>,
        inclusive: bool,
    },
    Deref(&'static Pattern),
    /// A tuple or an array.
    Parts(&'static [Pattern]),
    /// `..` among parts.
    Rest,
    Struct(&'static [(&'static str, Pattern)]),
    Some(&'static Pattern),
    None,
    Or(&'static [Pattern]),
}

pub enum Bound {
    Integer(i128),
    Constant(usize),
}

/// The struct that stands for a kernel or a helper function.
pub trait Described {
    fn describe() -> Instance;
}

#[diagnostic::on_unimplemented(
    message = "this function is host code, and cannot be called in a kernel",
    label = "not marked `#[safecl::device]`",
    note = "a kernel can call built-in methods, and free functions that are marked `#[safecl::device]`"
)]
pub trait HelperFunction {
    type Checked: Described;
}

/// Stands for a function that has no struct of its own.
pub struct HostFunction;

impl HostFunction {
    pub const MARKER: PhantomData<Self> = PhantomData;
}

pub struct Callee<F>(PhantomData<F>);

impl<F> Callee<F> {
    pub fn get(&self) -> F {
        any()
    }
}

pub fn callee<F: HelperFunction>(_: PhantomData<F>) -> Callee<F::Checked> {
    Callee(PhantomData)
}

pub fn describer<F: Described>(_: Callee<F>) -> fn() -> Instance {
    F::describe
}

pub fn constant<T: Value>(value: &T) -> Constant {
    let ty = T::device_type();
    let words = if ty.is_ok() { words_of(value) } else { Vec::new() };
    Constant { ty: DeviceType(ty), words }
}

pub fn type_of<T: Value>(_: PhantomData<T>) -> DeviceType {
    DeviceType(T::device_type())
}

pub fn typed<T>(_: PhantomData<T>, value: T) -> T {
    value
}

/// A value behind some references. `Depth` counts them, which keeps the two impls apart.
pub trait Referent<Depth> {
    type Value;
}

impl<T: Value> Referent<()> for T {
    type Value = T;
}

impl<T: Referent<Depth>, Depth> Referent<(Depth,)> for &T {
    type Value = T::Value;
}

pub fn typed_referent<T: Referent<Depth>, Depth>(_: PhantomData<T::Value>, value: T) -> T {
    value
}

pub fn operand<T: super::value::BuiltIn>(value: T) -> T {
    value
}

pub fn built_in_type<T: super::value::BuiltIn>() {}

pub fn any<T>() -> T {
    unreachable!("the copy of a function's body is never run")
}
