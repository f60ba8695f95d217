//! Macros that the host defines. They reach the compiler as source lines, never as options.

use std::{collections::BTreeMap, fmt};

use bytemuck::pod_read_unaligned as read;

use super::{blank_comments, is_word_byte, string_literal};
use crate::{
    element::{Element, ElementType, ScalarType, Shape},
    error::{Result, SourceError},
};

/// The value of a [`define`](crate::ProgramBuilder::define). It displays as OpenCL C.
///
/// | Rust | OpenCL C |
/// |---|---|
/// | `i8`, `u8`, `i16`, `u16`, `i32`, `isize`, `usize` | `4`, which `#if` and `float##N` take too |
/// | `u32`, `i64`, `u64` | `4U`, `4L`, `4UL` |
/// | `f32`, `f64` | `0.1f`, `0.1`, with the exact value |
/// | `bool` | `1` or `0` |
/// | a vector or struct | `((float2)(1.0f, 2.0f))`, `((Pair){1, 2})` |
/// | an array | the initialiser `{1, 2, 3}` |
/// | an [`Element::TYPE`] | its [name](ElementType::opencl_name), such as `float` |
/// | `&str`, `String` | the text as code, such as a type or an expression |
/// | [`DefineValue::string`] | a string literal |
///
/// ```
/// use safecl::{DefineValue, Element};
///
/// assert_eq!(DefineValue::from(f64::TYPE).to_string(), "double");
/// assert_eq!(DefineValue::from(-0.5f32).to_string(), "(-0.5f)");
/// assert_eq!(DefineValue::string("a b").to_string(), "\"a b\"");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefineValue(String);

impl DefineValue {
    /// A string literal that holds `text`, whatever its characters.
    pub fn string(text: &str) -> Self {
        Self(string_literal(text))
    }

    /// Brackets keep a sign from merging with an operator before it.
    fn number(literal: String) -> Self {
        Self(if literal.starts_with('-') { format!("({literal})") } else { literal })
    }

    fn signed(value: i64, min: i64, suffix: &str) -> Self {
        // C has no negative literals, and the most negative value cannot be negated.
        Self::number(match value == min {
            true => format!("{}{suffix} - 1", value + 1),
            false => format!("{value}{suffix}"),
        })
    }

    /// `digits` is the literal for a finite value.
    fn float(value: f64, digits: String, cast: &str) -> Self {
        let sign = if value.is_sign_negative() { "-" } else { "" };
        match value {
            _ if value.is_nan() => Self(format!("({cast}NAN)")),
            _ if value.is_infinite() => Self(format!("({sign}{cast}INFINITY)")),
            _ => Self::number(digits),
        }
    }

    fn scalar(scalar: ScalarType, bytes: &[u8]) -> Self {
        let bytes = &bytes[..scalar.size()];
        match scalar {
            ScalarType::Char => Self::signed(read::<i8>(bytes).into(), i8::MIN.into(), ""),
            ScalarType::Short => Self::signed(read::<i16>(bytes).into(), i16::MIN.into(), ""),
            ScalarType::Int => Self::signed(read::<i32>(bytes).into(), i32::MIN.into(), ""),
            ScalarType::Long => Self::signed(read(bytes), i64::MIN, "L"),
            ScalarType::UChar => Self(bytes[0].to_string()),
            ScalarType::UShort => Self(read::<u16>(bytes).to_string()),
            ScalarType::UInt => Self(format!("{}U", read::<u32>(bytes))),
            ScalarType::ULong => Self(format!("{}UL", read::<u64>(bytes))),
            ScalarType::Half => Self(format!("as_half((ushort){})", read::<u16>(bytes))),
            ScalarType::Float => {
                let value: f32 = read(bytes);
                Self::float(value.into(), format!("{value:?}f"), "")
            }
            ScalarType::Double => {
                let value: f64 = read(bytes);
                Self::float(value, format!("{value:?}"), "(double)")
            }
        }
    }

    /// The value of type `ty` at the start of `bytes`, as it is written within braces.
    fn initialiser(ty: &ElementType, bytes: &[u8]) -> Self {
        let list = |parts: &mut dyn Iterator<Item = Self>| {
            Vec::from_iter(parts.map(|part| part.0)).join(", ")
        };
        let parts = match ty.shape() {
            Shape::Scalar(scalar) => return Self::scalar(scalar, bytes),
            Shape::Vector(scalar, width) => {
                let lanes = bytes.chunks(scalar.size()).take(width);
                let lanes = list(&mut lanes.map(|lane| Self::scalar(scalar, lane)));
                return Self(format!("(({})({lanes}))", ty.opencl_name()));
            }
            Shape::Array(part, len) => {
                list(&mut (0..len).map(|i| Self::initialiser(part, &bytes[i * part.size()..])))
            }
            Shape::Struct(fields) => {
                list(&mut fields.iter().map(|f| Self::initialiser(f.element, &bytes[f.offset..])))
            }
            Shape::Opaque => list(&mut bytes[..ty.size()].iter().map(|&byte| byte.into())),
        };
        Self(format!("{{{parts}}}"))
    }
}

/// The last definition of each name, in the order of the names. One without a value is an `#undef`.
pub(in crate::program) fn define_lines(
    defines: &[(String, Option<DefineValue>)],
) -> Result<String> {
    let mut lines = BTreeMap::new();
    for (name, value) in defines {
        lines.insert(name.split('(').next(), line(name, value.as_ref())?);
    }
    Ok(lines.into_values().collect())
}

/// `name` may have parameters.
fn line(name: &str, value: Option<&DefineValue>) -> Result<String> {
    let directive = if value.is_some() { "define" } else { "undef" };
    let value = value.map_or("", |value| value.0.trim_end_matches([' ', '\t']));
    let reason = if !is_macro_name(name) {
        "a name is an identifier, or one with parameters such as `F(x, y)`"
    } else if value.contains(|c: char| c.is_ascii_control() && c != '\t') {
        "its value has a line break, a NUL or another control character"
    } else if value.ends_with('\\') || value.contains("??/") || value.contains("??'") {
        "its value ends in a backslash or has a trigraph, which could join the next line to it"
    } else if blank_comments(value.as_bytes()).1.is_some() {
        "its value opens a comment and does not close it"
    } else {
        return Ok(format!("#{directive} {name} {value}\n"));
    };
    Err(SourceError::Define { name: name.to_owned(), reason }.into())
}

fn is_macro_name(name: &str) -> bool {
    let is_identifier = |word: &str| {
        word.bytes().all(is_word_byte) && word.starts_with(|c: char| !c.is_ascii_digit())
    };
    let Some((name, parameters)) = name.strip_suffix(')').and_then(|open| open.split_once('('))
    else {
        return is_identifier(name);
    };
    let mut each = parameters.split_terminator(',').map(|parameter| parameter.trim_matches(' '));
    is_identifier(name) && each.all(|parameter| parameter == "..." || is_identifier(parameter))
}

impl fmt::Display for DefineValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<T: Element> From<T> for DefineValue {
    fn from(value: T) -> Self {
        let initialiser = Self::initialiser(T::TYPE, bytemuck::bytes_of(&value));
        match T::TYPE.shape() {
            Shape::Struct(_) => Self(format!("(({}){initialiser})", T::TYPE.opencl_name())),
            _ => initialiser,
        }
    }
}

impl From<&ElementType> for DefineValue {
    fn from(ty: &ElementType) -> Self {
        Self(match ty.shape() {
            // In this form it can stand before a name, as other types do.
            Shape::Array(..) | Shape::Opaque => format!("__typeof__({})", ty.opencl_name()),
            _ => ty.opencl_name(),
        })
    }
}

impl From<isize> for DefineValue {
    fn from(value: isize) -> Self {
        Self::signed(value as i64, isize::MIN as i64, "")
    }
}

impl From<usize> for DefineValue {
    fn from(value: usize) -> Self {
        Self(value.to_string())
    }
}

impl From<bool> for DefineValue {
    fn from(value: bool) -> Self {
        u8::from(value).into()
    }
}

impl From<String> for DefineValue {
    fn from(code: String) -> Self {
        Self(code)
    }
}

impl From<&String> for DefineValue {
    fn from(code: &String) -> Self {
        Self(code.clone())
    }
}

impl From<&str> for DefineValue {
    fn from(code: &str) -> Self {
        Self(code.to_owned())
    }
}
