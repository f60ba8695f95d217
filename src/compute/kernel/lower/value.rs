//! What an expression evaluates to while it is lowered.

use std::{cell::Cell, rc::Rc};

use super::{
    Flow, Frame, Lowering,
    grid::Grid,
    image::Image,
    iterator::Iter,
    output::Out,
    place::{Address, Place},
};
use crate::compute::{
    ir::{Id, Kind, Op, Type},
    kernel::{
        syntax::{Expr, Pattern},
        value::{OPTION, OPTION_FIELDS, TUPLE, TUPLE_FIELDS},
    },
};

/// The most elements of an array, or numbers in a value.
pub(super) const MAX_PARTS: usize = 1 << 16;

#[derive(Clone)]
pub(super) enum Value {
    Scalar(Id),
    Parts(Form, Rc<[Value]>),
    Reference {
        place: Rc<Place>,
        mutable: bool,
    },
    /// Anything that is not data. A reference to it is the same thing.
    Object(Rc<Object>),
}

/// What parts make up.
#[derive(Clone, PartialEq)]
pub(super) enum Form {
    Vector,
    Array,
    /// The names of the struct and of its fields.
    Struct(&'static str, Rc<[&'static str]>),
}

pub(super) enum Object {
    /// The kernel's `Item` or `Group`.
    WorkItem,
    /// A row of the group.
    Row,
    /// A slice too.
    Grid(Grid),
    /// The address of its memory, once that is known.
    Tile(Cell<Option<Id>>),
    Out(Out),
    Atomic(Address),
    Image(Image),
    Random([Id; 2]),
    Range {
        start: Option<Id>,
        end: Option<Id>,
        inclusive: bool,
    },
    Iter(Iter),
    Closure {
        parameters: &'static [Pattern],
        body: &'static Expr,
        frame: Rc<Frame>,
    },
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        Self::Object(object.into())
    }
}

impl Form {
    pub fn of(ty: &Type) -> Option<Self> {
        match ty {
            Type::Scalar(_) => None,
            Type::Vector(..) => Some(Self::Vector),
            Type::Array(..) => Some(Self::Array),
            Type::Struct(name, fields) => {
                Some(Self::Struct(name, fields.iter().map(|f| f.0).collect()))
            }
        }
    }
}

impl Value {
    pub fn unit() -> Self {
        Self::tuple(Vec::new())
    }

    /// There must be names for as many parts.
    pub fn tuple(parts: Vec<Self>) -> Self {
        Self::Parts(Form::Struct(TUPLE, TUPLE_FIELDS[..parts.len()].into()), parts.into())
    }

    pub fn option(is_some: Id, value: Self) -> Self {
        Self::Parts(
            Form::Struct(OPTION, OPTION_FIELDS.into()),
            [Self::Scalar(is_some), value].into(),
        )
    }

    pub fn scalars(form: Form, ids: impl IntoIterator<Item = Id>) -> Self {
        Self::Parts(form, ids.into_iter().map(Self::Scalar).collect())
    }

    pub fn shared(place: Place) -> Self {
        Self::Reference { place: place.into(), mutable: false }
    }

    pub fn as_option(&self) -> Option<(Id, &Self)> {
        match self {
            Self::Parts(Form::Struct(OPTION, _), parts) => match &parts[..] {
                [Self::Scalar(is_some), value] => Some((*is_some, value)),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    /// Whether two values are certainly the same.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(a), Self::Scalar(b)) => a == b,
            (Self::Parts(_, a), Self::Parts(_, b)) => {
                Rc::ptr_eq(a, b)
                    || (a.len() == b.len() && a.iter().zip(&b[..]).all(|(a, b)| a.is(b)))
            }
            (Self::Reference { place: a, .. }, Self::Reference { place: b, .. }) => {
                Rc::ptr_eq(a, b)
            }
            (Self::Object(a), Self::Object(b)) => match (&**a, &**b) {
                (Object::Grid(a), Object::Grid(b)) => a == b,
                _ => Rc::ptr_eq(a, b),
            },
            _ => false,
        }
    }

    /// The numbers in it, in order.
    pub fn leaves(&self) -> Vec<Id> {
        match self {
            Self::Scalar(id) => vec![*id],
            Self::Parts(_, parts) => parts.iter().flat_map(Self::leaves).collect(),
            _ => Vec::new(),
        }
    }

    /// The same shape, with other numbers.
    pub fn map_leaves(&self, map: &mut impl FnMut(Id) -> Id) -> Self {
        match self {
            Self::Scalar(id) => Self::Scalar(map(*id)),
            Self::Parts(form, parts) => {
                Self::Parts(form.clone(), parts.iter().map(|part| part.map_leaves(map)).collect())
            }
            other => other.clone(),
        }
    }
}

impl Lowering {
    /// Builds a value of type `ty`, with `leaf` giving each number in turn.
    pub(super) fn assemble(
        &mut self,
        ty: &Type,
        leaf: &mut dyn FnMut(&mut Self, Kind) -> Id,
    ) -> Flow<Value> {
        if ty.size() > 8 * MAX_PARTS {
            return self.refuse("this value is too large for a kernel; put it in a buffer");
        }
        let parts: Flow<_> = match ty {
            Type::Scalar(kind) => return Ok(Value::Scalar(leaf(self, *kind))),
            Type::Vector(kind, lanes) => {
                (0..*lanes).map(|_| Ok(Value::Scalar(leaf(self, *kind)))).collect()
            }
            Type::Array(element, len) => (0..*len).map(|_| self.assemble(element, leaf)).collect(),
            Type::Struct(_, fields) => {
                fields.iter().map(|(_, ty)| self.assemble(ty, leaf)).collect()
            }
        };
        Ok(Value::Parts(Form::of(ty).expect("it has parts"), parts?))
    }

    pub(super) fn zero(&mut self, ty: &Type) -> Flow<Value> {
        self.assemble(ty, &mut |this, kind| this.literal(kind, 0))
    }

    /// The type under which a value can lie in memory.
    pub(super) fn type_of(&self, value: &Value) -> Flow<Type> {
        Ok(match value {
            Value::Scalar(id) => Type::Scalar(self.kind(*id)),
            Value::Parts(Form::Struct(name, names), parts) => {
                let fields = names
                    .iter()
                    .zip(&parts[..])
                    .map(|(&name, part)| Ok((name, self.type_of(part)?)));
                Type::Struct(name, fields.collect::<Flow<_>>()?)
            }
            Value::Parts(form, parts) => {
                let first = parts.first().map(|first| self.type_of(first)).transpose()?;
                match (form, first.unwrap_or(Type::Scalar(Kind::U8))) {
                    (Form::Vector, Type::Scalar(kind)) => Type::Vector(kind, parts.len()),
                    (_, element) => Type::Array(element.into(), parts.len()),
                }
            }
            _ => {
                return self.refuse(
                    "references, closures and iterators cannot be kept in an array or a tile",
                );
            }
        })
    }

    /// A number of this type, perhaps behind references.
    pub(super) fn scalar(&mut self, value: &Value, kind: Kind) -> Flow<Id> {
        match self.number(value)? {
            id if self.kind(id) == kind => Ok(id),
            _ => self.unsupported("this operation"),
        }
    }

    pub(super) fn number(&mut self, value: &Value) -> Flow<Id> {
        match self.owned(value)? {
            Value::Scalar(id) => Ok(id),
            _ => self.unsupported("this operation"),
        }
    }

    /// What a value refers to, through any number of references.
    pub(super) fn owned(&mut self, value: &Value) -> Flow<Value> {
        match value {
            Value::Reference { place, .. } => self.read(place).and_then(|inner| self.owned(&inner)),
            _ => Ok(value.clone()),
        }
    }

    /// The numbers of an array of this type, or a single one.
    pub(super) fn numbers(&mut self, value: &Value, kind: Kind, count: usize) -> Flow<Vec<Id>> {
        let ids = self.owned(value)?.leaves();
        if ids.len() != count || ids.iter().any(|&id| self.kind(id) != kind) {
            return self.refuse(format!("expected {count} numbers here, one for each axis"));
        }
        Ok(ids)
    }

    /// One of two values, both of which have been computed.
    pub(super) fn select(&mut self, condition: Id, then: &Value, otherwise: &Value) -> Flow<Value> {
        Ok(match (then, otherwise) {
            _ if then.is(otherwise) => then.clone(),
            (&Value::Scalar(a), &Value::Scalar(b)) if self.kind(a) == self.kind(b) => {
                Value::Scalar(self.op(Op::Select, self.kind(a), &[condition, a, b]))
            }
            (Value::Parts(form, a), Value::Parts(_, b)) if a.len() == b.len() => {
                let parts = a.iter().zip(&b[..]).map(|(a, b)| self.select(condition, a, b));
                Value::Parts(form.clone(), parts.collect::<Flow<_>>()?)
            }
            (Value::Reference { place: a, mutable: false }, Value::Reference { place: b, .. }) => {
                let (a, b) = (self.read(a)?, self.read(b)?);
                Value::shared(Place::Temporary(self.select(condition, &a, &b)?))
            }
            _ => return self.refuse_choice(),
        })
    }

    pub(super) fn refuse_choice<T>(&self) -> Flow<T> {
        self.refuse(
            "a kernel cannot choose at run time between slices, grids, `&mut` references, closures \
             or iterators; choose an index or a value instead",
        )
    }
}
