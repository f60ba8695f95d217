//! Macros that the host defines. They reach the compiler as source lines, never as options.

use std::{collections::BTreeMap, fmt};

use super::{blank_comments, is_word_byte, string_literal};
use crate::error::{Result, SourceError};

/// The value of a [`define`](crate::ProgramBuilder::define). It displays as OpenCL C.
///
/// | Rust | OpenCL C |
/// |---|---|
/// | `i8`, `u8`, `i16`, `u16`, `i32`, `isize`, `usize` | `4`, which `#if` and `float##N` take too |
/// | `u32`, `i64`, `u64` | `4U`, `4L`, `4UL` |
/// | `f32`, `f64` | `0.1f`, `0.1`, with the exact value |
/// | `bool` | `1` or `0` |
/// | `&str`, `String` | the text as code, such as a type or an expression |
/// | [`DefineValue::string`] | a string literal |
///
/// ```
/// use safecl::DefineValue;
///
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

macro_rules! integers {
    ($($integer:ty: $suffix:literal),+) => {$(
        impl From<$integer> for DefineValue {
            fn from(value: $integer) -> Self {
                // C has no negative literals, and the most negative value cannot be negated.
                Self::number(if value == <$integer>::MIN && value != 0 {
                    format!("{}{} - 1", value + 1, $suffix)
                } else {
                    format!("{value}{}", $suffix)
                })
            }
        }
    )+};
}

integers!(i8: "", u8: "", i16: "", u16: "", i32: "", isize: "", usize: "");
integers!(u32: "U", i64: "L", u64: "UL");

macro_rules! floats {
    ($($float:ty: $suffix:literal, $cast:literal),+) => {$(
        impl From<$float> for DefineValue {
            fn from(value: $float) -> Self {
                let sign = if value.is_sign_negative() { "-" } else { "" };
                match value {
                    _ if value.is_nan() => Self(format!("({}NAN)", $cast)),
                    _ if value.is_infinite() => Self(format!("({sign}{}INFINITY)", $cast)),
                    _ => Self::number(format!("{value:?}{}", $suffix)),
                }
            }
        }
    )+};
}

floats!(f32: "f", "", f64: "", "(double)");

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
