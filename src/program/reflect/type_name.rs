//! Reads the type names that drivers report, such as `uint4*`, `struct T` or `__global float [4]*`.

use super::{
    device_type::{DeviceType, IMAGES, VECTOR_WIDTHS},
    words::is_identifier,
};
use crate::{element::ScalarType, program::Parameter};

const QUALIFIERS: [&str; 20] = [
    "const",
    "volatile",
    "restrict",
    "pipe",
    "global",
    "__global",
    "local",
    "__local",
    "constant",
    "__constant",
    "private",
    "__private",
    "generic",
    "__generic",
    "read_only",
    "__read_only",
    "write_only",
    "__write_only",
    "read_write",
    "__read_write",
];

/// A parameter's type, or what it points to, without qualifiers and array lengths.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct TypeName {
    pub(super) base: String,
    pub(super) is_image: bool,
}

impl TypeName {
    pub(super) fn of(parameter: &Parameter) -> Self {
        let is_image = parameter.access.is_some() && !parameter.is_pipe;
        Self { base: base(&parameter.type_name), is_image }
    }

    /// What the name means, unless the compiler must be asked.
    pub(super) fn builtin(&self) -> Option<DeviceType> {
        let base = self.base.as_str();
        if let Some(object) = IMAGES.iter().chain(&["sampler_t", "queue_t"]).find(|&&o| o == base) {
            return Some(DeviceType::Object(object));
        }
        match base {
            "void" => Some(DeviceType::Void),
            "bool" => Some(DeviceType::Bool),
            _ => number(base).or_else(|| (!is_nameable(base)).then_some(DeviceType::Unknown)),
        }
    }
}

fn base(reported: &str) -> String {
    let declarator = reported.trim_end();
    let declarator = declarator.strip_suffix('*').unwrap_or(declarator);
    let element = declarator.split('[').next().unwrap_or_default();
    let words = element.split_whitespace().filter(|word| !QUALIFIERS.contains(word));
    let base = words.collect::<Vec<_>>().join(" ");
    // Some versions of clang spell vectors and atomics out.
    if let Some((scalar, width)) = base.split_once(" __attribute__((ext_vector_type(") {
        return format!("{scalar}{}", width.trim_end_matches(')'));
    }
    let atomic = base.strip_prefix("_Atomic(").and_then(|rest| rest.strip_suffix(')'));
    atomic.map_or_else(|| base.clone(), str::to_owned)
}

pub(super) fn number(name: &str) -> Option<DeviceType> {
    let name = match name {
        "unsigned" => "uint".to_owned(),
        "atomic_flag" => "int".to_owned(),
        _ => name.replace("unsigned ", "u").replace("signed ", ""),
    };
    let name = name.strip_prefix("atomic_").unwrap_or(&name);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let scalar = ScalarType::ALL.into_iter().find(|scalar| scalar.opencl_name() == stem)?;
    let (width, _) =
        VECTOR_WIDTHS.into_iter().find(|&(_, suffix)| suffix == &name[stem.len()..])?;
    Some(DeviceType::Number(scalar, width))
}

/// Whether source can name the type. An unnamed struct and a pointer are described, not named.
fn is_nameable(base: &str) -> bool {
    let tags = ["struct ", "union ", "enum "];
    let identifier = tags.iter().find_map(|tag| base.strip_prefix(tag)).unwrap_or(base);
    is_identifier(identifier)
}

#[cfg(test)]
mod tests {
    use super::{DeviceType, QUALIFIERS, ScalarType, TypeName, VECTOR_WIDTHS, base};

    fn meaning(reported: &str) -> Option<DeviceType> {
        TypeName { base: base(reported), is_image: false }.builtin()
    }

    #[test]
    fn numbers_are_read_under_any_qualifiers_and_declarators() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let scalar = random.choice(ScalarType::ALL).unwrap();
            let (width, suffix) = random.choice(VECTOR_WIDTHS).unwrap();
            let before: String = (0..random.usize(..3))
                .map(|_| format!("{} ", random.choice(QUALIFIERS).unwrap()))
                .collect();
            let after = random.choice(["", "*", " *", " [4]*", "[2][3]*"]).unwrap();
            let name = format!("{}{suffix}", scalar.opencl_name());
            let number = Some(DeviceType::Number(scalar, width));
            assert_eq!(meaning(&format!("{before}{name}{after}")), number);
            assert_eq!(meaning(&format!("{before}Po{name}{after}")), None);
            assert_eq!(meaning(&format!("{before}{name}_t{after}")), None);
        }
    }

    #[test]
    fn other_spellings() {
        use DeviceType::Number;
        use ScalarType as Scalar;
        assert_eq!(meaning("signed char*"), Some(Number(Scalar::Char, 1)));
        assert_eq!(meaning("unsigned int"), Some(Number(Scalar::UInt, 1)));
        assert_eq!(meaning("_Atomic(unsigned int)*"), Some(Number(Scalar::UInt, 1)));
        assert_eq!(meaning("atomic_int*"), Some(Number(Scalar::Int, 1)));
        let spelt_out = "float __attribute__((ext_vector_type(4)))*";
        assert_eq!(meaning(spelt_out), Some(Number(Scalar::Float, 4)));
        for asked in ["struct T*", "enum E", "size_t*", "float5", "float04"] {
            assert_eq!(meaning(asked), None, "{asked}");
        }
        for hopeless in ["", "*", "float**", "struct (unnamed at k.cl:1:2)*", "a;b"] {
            assert_eq!(meaning(hopeless), Some(DeviceType::Unknown), "{hopeless}");
        }
    }

    /// Quadratic work would take hours.
    #[test]
    fn a_huge_name_is_read() {
        let name = format!("{}float{}*", "const ".repeat(300_000), "[1]".repeat(300_000));
        assert_eq!(meaning(&name), Some(DeviceType::Number(ScalarType::Float, 1)));
    }
}
