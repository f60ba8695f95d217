//! Writes element types as OpenCL C.

use super::{ElementType, Field, Shape};

impl ElementType {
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
    format!("typedef struct {attribute}{0} {{\n{members}}} {0};\n", ty.name())
}

fn declare(ty: &ElementType, name: &str) -> String {
    match ty.shape() {
        Shape::Scalar(scalar) => format!("{} {name}", scalar.opencl_name()),
        Shape::Vector(scalar, width) => format!("{}{width} {name}", scalar.opencl_name()),
        Shape::Array(element, len) => declare(element, &format!("{name}[{len}]")),
        Shape::Struct(_) => format!("{} {name}", ty.name()),
        Shape::Opaque => {
            format!("uchar {name}[{}] __attribute__((aligned({})))", ty.size(), ty.align())
        }
    }
}
