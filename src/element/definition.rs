//! Writes element types as OpenCL C.

use super::{ElementType, Field, GenericArgument, Shape};

impl ElementType {
    /// The type's name in OpenCL C. That of a generic struct has its arguments added, as in
    /// `Complex_float`, and an opaque type is an array of `uchar`.
    ///
    /// ```
    /// use safecl::{Element, UInt4};
    ///
    /// assert_eq!(f64::TYPE.opencl_name(), "double");
    /// assert_eq!(<[UInt4; 3]>::TYPE.opencl_name(), "uint4[3]");
    /// ```
    pub fn opencl_name(&self) -> String {
        let (base, lengths) = self.base_and_lengths();
        base + &lengths
    }

    /// What C writes before the name that is declared, and after it.
    fn base_and_lengths(&self) -> (String, String) {
        match self.shape() {
            Shape::Scalar(scalar) => (scalar.opencl_name().to_owned(), String::new()),
            Shape::Vector(scalar, width) => {
                (format!("{}{width}", scalar.opencl_name()), String::new())
            }
            Shape::Array(element, len) => {
                let (base, lengths) = element.base_and_lengths();
                (base, format!("[{len}]{lengths}"))
            }
            Shape::Struct(_) => {
                let arguments = self.arguments().iter().map(|argument| match argument {
                    GenericArgument::Type(ty) => {
                        ty.opencl_name().replace('[', "x").replace(']', "")
                    }
                    GenericArgument::Const(value) => value.to_string().replace('-', "minus"),
                });
                (
                    arguments.fold(self.name().to_owned(), |name, part| name + "_" + &part),
                    String::new(),
                )
            }
            Shape::Opaque => ("uchar".to_owned(), format!("[{}]", self.size())),
        }
    }

    /// OpenCL C that defines this struct with the layout that it has in Rust, after the structs
    /// inside it. It is empty for a type without structs.
    pub fn opencl_definition(&'static self) -> String {
        opencl_definitions(&[self])
    }
}

/// Defines each struct in `types` once.
pub(crate) fn opencl_definitions(types: &[&'static ElementType]) -> String {
    let mut structs = Vec::new();
    types.iter().for_each(|ty| collect_structs(ty, &mut structs));
    structs.into_iter().map(|(ty, fields)| define(ty, fields)).collect()
}

fn collect_structs(ty: &'static ElementType, found: &mut Vec<(&ElementType, &[Field])>) {
    match ty.shape() {
        Shape::Array(element, _) => collect_structs(element, found),
        Shape::Struct(fields) if !found.contains(&(ty, fields)) => {
            fields.iter().for_each(|field| collect_structs(field.element, found));
            found.push((ty, fields));
        }
        _ => {}
    }
}

fn define(ty: &ElementType, fields: &[Field]) -> String {
    let natural = fields.iter().map(|field| field.element.align()).max().unwrap_or(1);
    let attribute = match ty.align() {
        align if align < natural => format!("__attribute__((packed, aligned({align}))) "),
        align if align > natural => format!("__attribute__((aligned({align}))) "),
        _ => String::new(),
    };
    let members: String = fields
        .iter()
        .map(|field| format!("    {};\n", declare(field.element, field.name)))
        .collect();
    format!("typedef struct {attribute}{0} {{\n{members}}} {0};\n", ty.opencl_name())
}

fn declare(ty: &ElementType, name: &str) -> String {
    match ty.shape() {
        Shape::Array(element, len) => declare(element, &format!("{name}[{len}]")),
        Shape::Opaque => {
            format!("uchar {name}[{}] __attribute__((aligned({})))", ty.size(), ty.align())
        }
        _ => format!("{} {name}", ty.opencl_name()),
    }
}
