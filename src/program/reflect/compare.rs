//! Compares a Rust element with a type on the device.

use super::{
    device_type::{DeviceType, Record},
    scalars,
    words::{is_padding, letters},
};
use crate::element::{ElementType, Field, ScalarType, Shape};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passing {
    Value,
    Pointer,
    /// Through a pipe.
    Packet,
}

/// What to add to "expected this, found that"; often nothing.
#[derive(Debug, Default)]
pub(super) struct Mismatch(pub(super) String);

pub(super) fn compare(
    rust: &ElementType,
    device: &DeviceType,
    passing: Passing,
) -> Result<(), Mismatch> {
    let (mut rust, mut device) = (rust, device);
    if passing == Passing::Pointer {
        // A pointer to an array also points to its first element, so `[f32; 3]` fits `float*`.
        while fits(rust, device).is_err() {
            match (rust.shape(), device) {
                (_, DeviceType::Array { element, .. }) => device = element,
                (Shape::Array(element, _), _) if Some(rust.size()) != device.size() => {
                    rust = element
                }
                _ => break,
            }
        }
    }
    // A buffer of `u16` may hold `half`s, but `1u16` for a value is surely a mistake.
    let is_bits_for_half = passing == Passing::Value
        && (rust.shape(), device)
            == (Shape::Scalar(ScalarType::UShort), &DeviceType::Number(ScalarType::Half, 1));
    match (fits(rust, device), device) {
        (Ok(()), _) if is_bits_for_half => Err(Mismatch::default()),
        (Ok(()), _) => Ok(()),
        (Err(reason), DeviceType::Record(record)) => {
            Err(Mismatch(format!(": {reason}\n{}", both_layouts(rust, record))))
        }
        (Err(_), &DeviceType::Number(scalar, _))
            if passing == Passing::Pointer && only_scalar(rust) == Some(scalar) =>
        {
            Err(Mismatch("; to pass the same bytes on purpose, `reinterpret` the buffer".into()))
        }
        (Err(_), _) => Err(Mismatch::default()),
    }
}

/// The error says how they differ.
fn fits(rust: &ElementType, device: &DeviceType) -> Result<(), String> {
    let Some(size) = device.size() else { return Ok(()) };
    if let (Shape::Struct(fields), DeviceType::Record(record)) = (rust.shape(), device) {
        fields_fit(fields, record, device)?;
        // A stricter alignment in Rust does no harm.
        if rust.size() == size && rust.align() < record.align {
            let (ours, theirs) = (rust.align(), record.align);
            return Err(format!(
                "it is aligned to {ours} bytes in Rust and {theirs} on the device"
            ));
        }
    }
    if rust.size() != size {
        return Err(format!("it has {} bytes in Rust and {size} on the device", rust.size()));
    }
    let same = match (rust.shape(), device) {
        (Shape::Opaque, _) | (Shape::Struct(_), DeviceType::Record(_)) => true,
        (Shape::Array(inner, 1), _) | (Shape::Struct(&[Field { element: inner, .. }]), _) => {
            return fits(inner, device);
        }
        (Shape::Array(inner, _), DeviceType::Array { element, .. })
            if Some(inner.size()) == element.size() =>
        {
            return fits(inner, element);
        }
        (Shape::Vector(_, width), &DeviceType::Number(_, expected)) if width != expected => false,
        // Raw bytes may stand for a struct, and any member for a union.
        (Shape::Array(..), DeviceType::Record(_))
            if only_scalar(rust) == Some(ScalarType::UChar) =>
        {
            true
        }
        (_, DeviceType::Record(record)) if record.is_union => true,
        _ => is_opaque(rust) || only_scalar(rust).is_some_and(|scalar| is_made_of(device, scalar)),
    };
    if same { Ok(()) } else { Err(format!("it is `{rust}` in Rust and `{device}` on the device")) }
}

fn fields_fit(fields: &[Field], record: &Record, device: &DeviceType) -> Result<(), String> {
    fields.iter().try_for_each(|&Field { name, offset, element }| {
        let exact = record.members.iter().find(|member| member.name == name);
        let alike = || record.members.iter().find(|member| letters(&member.name).eq(letters(name)));
        let Some(member) = exact.or_else(|| alike().filter(|_| !is_padding(name))) else {
            return unnamed_field_fits(name, offset, element, device);
        };
        if offset != member.offset {
            let theirs = member.offset;
            return Err(format!(
                "field `{name}` is at byte {offset} in Rust and {theirs} on the device"
            ));
        }
        fits(element, &member.ty).map_err(|reason| format!("in field `{name}`, {reason}"))
    })
}

/// A field whose name the device lacks must at least agree with it on where the floats are.
fn unnamed_field_fits(
    name: &str,
    offset: usize,
    rust: &ElementType,
    device: &DeviceType,
) -> Result<(), String> {
    let is_float = |scalar| matches!(scalar, ScalarType::Float | ScalarType::Double);
    let clash = (0..rust.size().min(scalars::MAX_BYTES)).find_map(|at| {
        let (ours, theirs) = (scalar_at(rust, at)?, device.scalar_at(offset + at)?);
        (ours != theirs && (is_float(ours) || is_float(theirs))).then_some(theirs.opencl_name())
    });
    match clash.filter(|_| !is_padding(name)) {
        Some(theirs) => Err(format!("field `{name}: {rust}` lies where the device has `{theirs}`")),
        None => Ok(()),
    }
}

/// The type of the scalar that covers this byte, unless it is padding or opaque.
fn scalar_at(rust: &ElementType, offset: usize) -> Option<ScalarType> {
    match rust.shape() {
        Shape::Scalar(scalar) => Some(scalar),
        Shape::Vector(scalar, width) => (offset < width * scalar.size()).then_some(scalar),
        Shape::Array(element, _) => scalar_at(element, offset.checked_rem(element.size())?),
        Shape::Struct(fields) => {
            let field = fields.iter().rfind(|field| field.offset <= offset)?;
            scalar_at(field.element, offset - field.offset).filter(|_| !is_padding(field.name))
        }
        Shape::Opaque => None,
    }
}

fn is_opaque(rust: &ElementType) -> bool {
    match rust.shape() {
        Shape::Array(element, _) => is_opaque(element),
        shape => shape == Shape::Opaque,
    }
}

/// The scalar type that the whole element consists of, if there is one.
fn only_scalar(rust: &ElementType) -> Option<ScalarType> {
    match rust.shape() {
        Shape::Scalar(scalar) | Shape::Vector(scalar, _) => Some(scalar),
        Shape::Array(element, _) => only_scalar(element),
        Shape::Struct(fields) => {
            let mut scalars = fields.iter().map(|field| only_scalar(field.element));
            let first = scalars.next()?;
            first.filter(|_| scalars.all(|other| other == first))
        }
        Shape::Opaque => None,
    }
}

/// Whether all that is known of `device` can be held by `scalar`s.
fn is_made_of(device: &DeviceType, scalar: ScalarType) -> bool {
    let is_integer = !matches!(scalar, ScalarType::Half | ScalarType::Float | ScalarType::Double);
    match device {
        DeviceType::Number(ScalarType::Half, _) if scalar == ScalarType::UShort => true,
        DeviceType::Number(expected, _) => *expected == scalar,
        DeviceType::Bool | DeviceType::Enum(_) => {
            is_integer && device.size() == Some(scalar.size())
        }
        DeviceType::Array { element, .. } => is_made_of(element, scalar),
        DeviceType::Record(record) => {
            let number = |&(_, theirs): &(usize, _)| DeviceType::Number(theirs, 1);
            record.is_union
                || (record.members.iter().all(|member| is_made_of(&member.ty, scalar))
                    && record.unnamed.iter().all(|other| is_made_of(&number(other), scalar)))
        }
        DeviceType::Unknown | DeviceType::Void | DeviceType::Object(_) => true,
    }
}

fn both_layouts(rust: &ElementType, device: &Record) -> String {
    let mut lines = vec![format!("  in Rust, {} bytes aligned to {}:", rust.size(), rust.align())];
    match rust.shape() {
        Shape::Struct(fields) => lines.extend(
            fields.iter().map(|f| format!("    {:>4}  {}: {}", f.offset, f.name, f.element)),
        ),
        _ => lines.push(format!("    {:>4}  {rust}", 0)),
    }
    lines.push(format!("  on the device, {} bytes aligned to {}:", device.size, device.align));
    let named = device.members.iter().map(|m| (m.offset, format!("{} {}", m.ty, m.name)));
    let runs = device.unnamed.chunk_by(|&(at, a), &(next, b)| a == b && at + a.size() == next);
    let unnamed = runs.map(|run| match (run[0], run.len()) {
        ((offset, scalar), 1) => (offset, scalar.opencl_name().to_owned()),
        ((offset, scalar), count) => (offset, format!("{count} x {}", scalar.opencl_name())),
    });
    let mut parts: Vec<_> = named.chain(unnamed).collect();
    parts.sort_by_key(|&(offset, _)| offset);
    lines.extend(parts.iter().map(|(offset, part)| format!("    {offset:>4}  {part}")));
    lines.join("\n")
}
