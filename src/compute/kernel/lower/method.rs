//! Finds the built-in that a method call or an associated function names.

use super::{
    Flow, Lowering,
    place::Place,
    value::{Form, MAX_PARTS, Object, Value},
};
use crate::compute::{
    ir::{Id, Kind, Op, Type},
    kernel::syntax::{BinaryOp, Expr},
    random::TracedStream,
    trace::{Expr as Traced, Fragment, NUMBER_METHODS},
};

/// The built-ins besides the methods of numbers.
#[rustfmt::skip]
const OTHER_NAMES: &[&str] = &[
    // Values.
    "clone", "cast", "into", "from", "default", "from_bits", "from_fn", "new", "splat",
    "x", "y", "z", "w", "dot", "cross", "length", "normalize",
    "is_some", "is_none", "is_some_and", "unwrap", "unwrap_or", "map_or", "then_some", "contains",
    // Arrays, slices, grids and iterators.
    "len", "is_empty", "get", "get_or", "swap", "iter", "iter_mut", "into_iter", "shape", "width", "height",
    "row", "clamped", "wrapped", "rev", "step_by", "skip", "take", "enumerate", "copied", "cloned",
    "map", "zip", "fold", "sum",
    // Work-items and groups.
    "position", "index", "range", "is_inside", "local_position", "local_index", "group_position",
    "group_index", "origin", "size", "barrier", "tile", "share", "fill", "atomics", "reduce", "scan",
    "exclusive_scan", "broadcast", "any", "all",
    // Outputs, atomics, images and random numbers.
    "set", "get_at", "set_at", "position_at", "load", "store", "fetch_add", "fetch_sub", "fetch_min",
    "fetch_max", "fetch_and", "fetch_or", "fetch_xor", "compare_and_swap", "sample", "bits",
    "uniform", "normal", "is_raised",
];

pub(crate) const fn is_built_in_name(name: &str) -> bool {
    const fn contains(mut list: &[&str], name: &str) -> bool {
        while let [first, rest @ ..] = list {
            if first.eq_ignore_ascii_case(name) {
                return true;
            }
            list = rest;
        }
        false
    }
    contains(NUMBER_METHODS, name) || contains(OTHER_NAMES, name)
}

impl Lowering {
    pub(super) fn method_call(
        &mut self,
        receiver: &'static Expr,
        name: &str,
        arguments: &'static [Expr],
        ty: Option<usize>,
    ) -> Flow<Value> {
        let place = self.place(receiver)?;
        if name == "into_iter" {
            let items = self.read(&place).and_then(|value| self.iterator(&value))?;
            return Ok(Object::Iter(items).into());
        }
        let place = self.resolve(place)?;
        let ty = ty.map(|ty| self.named_type(ty)).transpose()?;
        // These borrow an array. The others copy their receiver, before the arguments can change it.
        if let Some((Form::Array | Form::Vector, len)) = self.form(&place)
            && matches!(name, "len" | "is_empty" | "get" | "swap" | "iter" | "iter_mut")
        {
            let arguments = self.values(arguments)?;
            return self.array_method(place, len, name, &arguments);
        }
        let (receiver, arguments) = (self.read(&place)?, self.values(arguments)?);
        match (&receiver, name, &arguments[..], ty.as_ref()) {
            (_, "clone", [], _) => Ok(receiver),
            (Value::Object(object), ..) => {
                self.object_method(object, &receiver, name, &arguments, ty.as_ref())
            }
            (_, "cast" | "into", [], Some(ty)) => self.convert(&receiver, ty),
            _ if let Some((is_some, value)) = receiver.as_option() => {
                self.option_method(is_some, value, name, &arguments)
            }
            (Value::Parts(Form::Array | Form::Vector, parts), "map", [map], _) => {
                let mapped = parts.iter().map(|part| self.call_closure(map, vec![part.clone()]));
                Ok(Value::Parts(Form::Array, mapped.collect::<Flow<_>>()?))
            }
            // A vector may stand for the array that it dereferences to, whose `min` is another.
            (Value::Parts(Form::Vector, _), _, _, Some(Type::Array(..))) => self.host_method(name),
            (Value::Parts(Form::Vector, lanes), ..) => {
                self.vector_method(&receiver, lanes, name, &arguments)
            }
            (_, "then_some", [value], _) => {
                Ok(Value::option(self.scalar(&receiver, Kind::Bool)?, value.clone()))
            }
            (Value::Scalar(_), ..) => self
                .number_method(name, &[std::slice::from_ref(&receiver), &arguments[..]].concat()),
            _ => self.host_method(name),
        }
    }

    fn host_method<T>(&self, name: &str) -> Flow<T> {
        self.refuse(format!(
            "this type's `{name}` is host code, and cannot be called in a kernel; write it as a free \
             function marked `#[safecl::device]`"
        ))
    }

    fn object_method(
        &mut self,
        object: &Object,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
        ty: Option<&Type>,
    ) -> Flow<Value> {
        match (object, name, arguments) {
            (Object::WorkItem, ..) => self.work_item_method(name, arguments),
            (Object::Row, ..) => self.collective(true, name, arguments),
            (Object::Grid(grid), ..) => self.grid_method(grid, name, arguments),
            (Object::Tile(memory), ..) => self.tile_method(memory, name, arguments),
            (Object::Out(out), ..) => self.out_method(out, name, arguments),
            (Object::Atomic(address), ..) => self.atomic_method(address, name, arguments),
            (Object::Image(image), ..) => self.image_method(image, name, arguments),
            (Object::Random(stream), _, [index]) => self.random(*stream, name, index),
            (&Object::Range { start, end, inclusive }, "contains", [value]) => {
                let ends = [
                    (BinaryOp::Ge, start),
                    (if inclusive { BinaryOp::Le } else { BinaryOp::Lt }, end),
                ];
                let tests = ends
                    .into_iter()
                    .filter_map(|(op, end)| Some(self.binary(op, value, &Value::Scalar(end?))));
                let tests = tests.collect::<Flow<Vec<_>>>()?;
                Ok(Value::Scalar(self.all(tests.iter().flat_map(Value::leaves))))
            }
            _ => self
                .iterator(receiver)
                .and_then(|iter| self.iterator_method(iter, name, arguments, ty)),
        }
    }

    fn array_method(
        &mut self,
        place: Place,
        len: usize,
        name: &str,
        arguments: &[Value],
    ) -> Flow<Value> {
        Ok(match (name, arguments) {
            ("len", []) => Value::Scalar(self.size(len)),
            ("is_empty", []) => Value::Scalar(self.truth(len == 0)),
            ("iter" | "iter_mut", []) => {
                Object::Iter(self.elements(place, Some(name == "iter_mut"))?).into()
            }
            ("swap", [a, b]) => {
                let (a, b) = (self.index(place.clone(), a)?, self.index(place, b)?);
                self.swap(&a, &b)?
            }
            _ => self.as_grid(place).and_then(|grid| self.grid_method(&grid, name, arguments))?,
        })
    }

    pub(super) fn swap(&mut self, a: &Place, b: &Place) -> Flow<Value> {
        let (first, second) = (self.read(a)?, self.read(b)?);
        self.write(a, &second)?;
        self.write(b, &first).map(|()| Value::unit())
    }

    /// What one reference refers to.
    pub(super) fn copy(&mut self, reference: &Value) -> Flow<Value> {
        self.dereference(Place::Temporary(reference.clone())).and_then(|place| self.read(&place))
    }

    fn option_method(
        &mut self,
        is_some: Id,
        value: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Flow<Value> {
        Ok(match (name, arguments) {
            ("is_some", []) => Value::Scalar(is_some),
            ("is_none", []) => Value::Scalar(self.not(is_some)),
            ("copied" | "cloned", []) => Value::option(is_some, self.copy(value)?),
            ("unwrap_or", [default]) => self.select(is_some, value, default)?,
            ("unwrap", []) => {
                self.check(is_some, "called `unwrap` on `None`");
                value.clone()
            }
            ("map_or", [default, map]) => self.branch(
                is_some,
                |this| this.call_closure(map, vec![value.clone()]),
                |_| Ok(default.clone()),
            )?,
            ("is_some_and", [test]) => self.branch(
                is_some,
                |this| this.call_closure(test, vec![value.clone()]),
                |_| Ok(Value::Scalar(is_some)),
            )?,
            _ => return self.unsupported(&format!("`{name}`")),
        })
    }

    pub(super) fn number_method(&mut self, name: &str, values: &[Value]) -> Flow<Value> {
        let inputs: Vec<_> = values.iter().map(|value| self.number(value)).collect::<Flow<_>>()?;
        let kinds = Vec::from_iter(inputs.iter().map(|&id| self.kind(id)));
        let Some(fragment) = Fragment::method(name, &kinds) else { return self.host_method(name) };
        Ok(match self.splice(&fragment, &inputs)[..] {
            [only] => Value::Scalar(only),
            [is_some, value] if name.starts_with("checked_") => {
                Value::option(is_some, Value::Scalar(value))
            }
            ref several => Value::tuple(several.iter().copied().map(Value::Scalar).collect()),
        })
    }

    fn vector_method(
        &mut self,
        vector: &Value,
        lanes: &[Value],
        name: &str,
        arguments: &[Value],
    ) -> Flow<Value> {
        match (name, arguments) {
            (_, [])
                if let Some(lane) =
                    ["x", "y", "z", "w"].iter().zip(lanes).find(|lane| *lane.0 == name) =>
            {
                Ok(lane.1.clone())
            }
            ("dot", [other]) => {
                let products = self.binary(BinaryOp::Mul, vector, other)?.leaves();
                Ok(Value::Scalar(
                    products[1..]
                        .iter()
                        .fold(products[0], |sum, &next| self.apply(Op::Add, sum, next)),
                ))
            }
            ("length", []) => {
                let square =
                    self.vector_method(vector, lanes, "dot", std::slice::from_ref(vector))?;
                self.number_method("sqrt", &[square])
            }
            ("normalize", []) => {
                let length = self.vector_method(vector, lanes, "length", &[])?;
                let factor = self.number_method("recip", &[length])?;
                self.binary(BinaryOp::Mul, vector, &factor)
            }
            ("cross", [other]) if lanes.len() == 3 => {
                let other = self
                    .number(&lanes[0])
                    .and_then(|lane| self.numbers(other, self.kind(lane), 3))?;
                let turned = |lanes: &[Id], by: usize| {
                    Value::scalars(Form::Vector, (0..3).map(|i| lanes[(i + by) % 3]))
                };
                let own = vector.leaves();
                let first = self.binary(BinaryOp::Mul, &turned(&own, 1), &turned(&other, 2))?;
                let second = self.binary(BinaryOp::Mul, &turned(&own, 2), &turned(&other, 1))?;
                self.binary(BinaryOp::Sub, &first, &second)
            }
            ("min" | "max" | "abs" | "mul_add", _) => self.lanewise(
                &[std::slice::from_ref(vector), arguments].concat(),
                &mut |this, ids| {
                    let result = this.number_method(
                        name,
                        &Vec::from_iter(ids.iter().copied().map(Value::Scalar)),
                    )?;
                    this.number(&result)
                },
            ),
            _ => self.host_method(name),
        }
    }

    /// Four numbers of a stream, from item `4 * index` on.
    fn random(&mut self, [seed, number]: [Id; 2], name: &str, index: &Value) -> Flow<Value> {
        let inputs = [seed, number, self.scalar(index, Kind::U64)?];
        let fragment = Fragment::trace(&[Kind::U64; 3], |inputs| {
            let stream = TracedStream { seed: inputs.next()?, number: inputs.next()? };
            let first = inputs.next::<u64>()? << Traced::literal(2u32);
            let items = [0, 1, 2, 3].map(|offset| first | Traced::literal(offset));
            Some(match name {
                "bits" => {
                    <(_, _, _, _)>::from(items.map(|item| stream.integer::<u32>(item))).into()
                }
                "uniform" => {
                    <(_, _, _, _)>::from(items.map(|item| stream.unit::<f32>(item))).into()
                }
                "normal" => {
                    <(_, _, _, _)>::from(items.map(|item| stream.standard_normal::<f32>(item)))
                        .into()
                }
                _ => return None,
            })
        });
        let Some(fragment) = fragment else { return self.host_method(name) };
        Ok(Value::scalars(Form::Array, self.splice(&fragment, &inputs)))
    }

    /// A call such as `f32::from_bits(x)`, whose result has the type `ty`.
    pub(super) fn associated(&mut self, name: &str, arguments: &[Value], ty: &Type) -> Flow<Value> {
        match (name, arguments, ty) {
            ("default", [], _) => self.zero(ty),
            ("from" | "new", [value], _) => self.convert(value, ty),
            ("splat", [value], &Type::Vector(kind, lanes)) => {
                Ok(Value::scalars(Form::Vector, vec![self.scalar(value, kind)?; lanes]))
            }
            ("from_bits", [bits], &Type::Scalar(kind)) if kind.is_float() => {
                let bits = self.scalar(bits, kind.unsigned())?;
                Ok(Value::Scalar(self.reinterpret(bits, kind)))
            }
            ("from_fn", [element], &Type::Array(_, len)) if len <= MAX_PARTS => {
                let parts = (0..len).map(|index| {
                    let index = Value::Scalar(self.size(index));
                    self.call_closure(element, vec![index])
                });
                Ok(Value::Parts(Form::Array, parts.collect::<Flow<_>>()?))
            }
            (_, [Value::Scalar(_), ..], _) => self.number_method(name, arguments),
            _ => self.host_method(name),
        }
    }
}
