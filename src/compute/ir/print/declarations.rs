//! Prints a kernel's types, tables, arrays and parameters.

use super::names::{Names, plain};
use crate::compute::ir::{Kind, Memory, Sharing, Storage, Type};

/// Plain values travel in vectors. Few arguments make a launch quick, and for a struct PoCL would
/// allocate memory each time.
pub(crate) const WORDS_IN_AN_ARGUMENT: usize = 8;

pub(super) fn word(number: usize) -> String {
    format!("words{}.s{}", number / WORDS_IN_AN_ARGUMENT, number % WORDS_IN_AN_ARGUMENT)
}

/// What stands before the kernel, in its parameter list, and at the top of its body.
#[derive(Default)]
pub(super) struct Declarations {
    pub before: String,
    pub parameters: Vec<String>,
    pub inside: Vec<String>,
    types: Vec<(Type, String)>,
}

pub(super) fn field_name(name: &str, position: usize) -> String {
    format!("{}_{position}", plain(name))
}

pub(super) fn address_space(memory: &Memory) -> &'static str {
    match memory.storage {
        Storage::Global { .. } | Storage::Image { .. } => "global",
        Storage::Local { .. } => "local",
        Storage::Private { .. } => "private",
        Storage::Constant { .. } => "constant",
    }
}

impl Declarations {
    /// The name of a type, which is declared if it is new.
    pub fn type_name(&mut self, ty: &Type, names: &mut Names) -> String {
        if let Some((_, name)) = self.types.iter().find(|(known, _)| known == ty) {
            return name.clone();
        }
        let (name, declaration) = match ty {
            Type::Scalar(kind) => return kind.c_name().to_owned(),
            Type::Vector(kind, lanes) => return format!("{}{lanes}", kind.c_name()),
            Type::Array(element, len) => {
                let (element, name) = (self.type_name(element, names), names.fresh("array"));
                (name.clone(), format!("{element} {name}[{}]", len.max(&1)))
            }
            Type::Struct(name, fields) => {
                let mut members =
                    String::from_iter(fields.iter().enumerate().map(|(i, (name, ty))| {
                        format!("{} {}; ", self.type_name(ty, names), field_name(name, i))
                    }));
                if members.is_empty() {
                    members += "uchar unused; ";
                }
                let name = names.fresh(name);
                (name.clone(), format!("struct {{ {members}}} {name}"))
            }
        };
        self.before += &format!("typedef {declaration};\n");
        self.types.push((ty.clone(), name.clone()));
        name
    }

    /// Declares a memory, and gives its name. One that a launch passes is declared even if unused.
    pub fn memory(
        &mut self,
        memory: &Memory,
        is_used: bool,
        volatile: bool,
        names: &mut Names,
    ) -> String {
        let name = names.fresh(memory.name);
        let element = self.type_name(&memory.element, names);
        let (qualifier, restrict) = match memory.sharing {
            Sharing::ReadOnly => ("const ", " restrict"),
            _ if volatile => ("volatile ", ""),
            Sharing::Owned => ("", " restrict"),
            _ => ("", ""),
        };
        match (&memory.storage, memory.local_len(&[])) {
            (Storage::Global { start }, _) => {
                self.parameters.push(format!("global {qualifier}{element}*{restrict} {name}"));
                // A compiler would add an offset in elements to every index, in 64 bits.
                let moved = format!("(global {qualifier}char*){name} + {}", word(*start as usize));
                self.inside.push(format!("{name} = (global {qualifier}{element}*)({moved});"));
            }
            (Storage::Image { axes }, _) => {
                let access = if memory.sharing == Sharing::ReadOnly { "read" } else { "write" };
                self.parameters.push(format!("{access}_only image{axes}d_t {name}"));
            }
            (Storage::Local { .. }, None) => {
                self.parameters.push(format!("local {qualifier}{element}* {name}"));
            }
            _ if !is_used => {}
            (Storage::Local { .. }, Some(len)) => {
                // With this alignment, a GPU can read neighbouring elements at once.
                let align = memory.element.align().max(16);
                self.inside.push(format!(
                    "local {qualifier}{element} {name}[{len}] __attribute__((aligned({align})));"
                ));
            }
            (&Storage::Private { len, zeroed }, _) => {
                let zeros = if zeroed { " = {0}" } else { "" };
                self.inside.push(format!("{qualifier}{element} {name}[{}]{zeros};", len.max(1)));
            }
            (Storage::Constant { len, words }, _) => {
                let whole = Type::Array(memory.element.clone().into(), *len);
                let values = initialiser(&whole, &mut words.iter().copied());
                self.before += &format!("constant {element} {name}[{len}] = {values};\n");
            }
        }
        name
    }
}

fn initialiser(ty: &Type, words: &mut impl Iterator<Item = u64>) -> String {
    let parts: Vec<_> = match ty {
        Type::Scalar(kind) => return number(*kind, words.next().unwrap_or(0)),
        Type::Vector(kind, lanes) => {
            let values = Vec::from_iter(words.take(*lanes).map(|bits| number(*kind, bits)));
            return format!("({}{lanes})({})", kind.c_name(), values.join(", "));
        }
        Type::Array(element, len) => (0..*len).map(|_| initialiser(element, words)).collect(),
        Type::Struct(_, fields) => fields.iter().map(|(_, ty)| initialiser(ty, words)).collect(),
    };
    if parts.is_empty() { "{0}".to_owned() } else { format!("{{{}}}", parts.join(", ")) }
}

/// A constant expression with the value and the type of a number, apart from the bits of a NaN.
pub(super) fn number(kind: Kind, bits: u64) -> String {
    let float = |value: f64, digits: String| match value {
        _ if value.is_finite() => digits,
        _ if value.is_nan() => "NAN".to_owned(),
        _ => if value > 0.0 { "INFINITY" } else { "-INFINITY" }.to_owned(),
    };
    let (single, double, value) =
        (f32::from_bits(bits as u32), f64::from_bits(bits), kind.integer(bits));
    let suffix = match kind {
        Kind::F32 => return float(single.into(), format!("{single:?}f")),
        Kind::F64 => return float(double, format!("{double:?}")),
        Kind::U32 => "U",
        Kind::U64 => "UL",
        Kind::I64 => "L",
        _ => "",
    };
    match kind {
        Kind::I32 | Kind::I64 if bits == kind.sign_bit() => format!("{}{suffix} - 1", value + 1),
        Kind::I8 | Kind::I16 | Kind::U8 | Kind::U16 => format!("({}){value}", kind.c_name()),
        _ => format!("{value}{suffix}"),
    }
}
