//! Compares a Rust element with a type on the device.

use super::device_type::{DeviceType, Record};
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
        // A pointer walks through arrays on either side, so `[f32; 3]` fits `float*`.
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
    // Bits stand in for `half` in memory, but `1u16` for a value is surely a mistake.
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
        fields_fit(fields, record)?;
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
        (Shape::Vector(_, lanes), &DeviceType::Number(_, expected)) if lanes != expected => false,
        // Raw bytes may stand for a struct, and any member for a union.
        (Shape::Array(..), DeviceType::Record(_))
            if only_scalar(rust) == Some(ScalarType::UChar) =>
        {
            true
        }
        (_, DeviceType::Record(record)) if is_union(record) => true,
        _ => is_opaque(rust) || only_scalar(rust).is_some_and(|scalar| is_made_of(device, scalar)),
    };
    if same { Ok(()) } else { Err(format!("it is `{rust}` in Rust and `{device}` on the device")) }
}

fn fields_fit(fields: &[Field], record: &Record) -> Result<(), String> {
    fields.iter().try_for_each(|&Field { name, offset, element }| {
        let exact = record.members.iter().find(|member| member.name == name);
        let alike = || record.members.iter().find(|member| letters(&member.name).eq(letters(name)));
        let Some(member) = exact.or_else(|| alike().filter(|_| !is_padding(name))) else {
            return unnamed_field_fits(name, offset, element, record);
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

/// A name without its style, so that `rest_mass` is `restMass`.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&c| c != '_').map(|c| c.to_ascii_lowercase())
}

fn is_padding(name: &str) -> bool {
    name.starts_with('_') || ["pad", "reserved", "unused"].iter().any(|word| name.contains(word))
}

/// A field without a namesake must at least not put an integer where a float is, or the reverse.
fn unnamed_field_fits(
    name: &str,
    offset: usize,
    rust: &ElementType,
    record: &Record,
) -> Result<(), String> {
    let is_float = |scalar| matches!(scalar, ScalarType::Float | ScalarType::Double);
    let clash = record.members.iter().find(|member| {
        let same_place = member.offset == offset && member.ty.size() == Some(rust.size());
        let DeviceType::Number(theirs, _) = *member.ty.innermost() else { return false };
        same_place
            && !is_padding(&member.name)
            && only_scalar(rust).is_some_and(|ours| is_float(ours) != is_float(theirs))
    });
    match clash.filter(|_| !is_padding(name) && !is_union(record)) {
        Some(member) => Err(format!(
            "field `{name}: {rust}` lies where the device has `{} {}`",
            member.ty, member.name
        )),
        None => Ok(()),
    }
}

fn is_union(record: &Record) -> bool {
    record.members.windows(2).any(|pair| pair[0].end() > pair[1].offset)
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
            is_union(record) || record.members.iter().all(|member| is_made_of(&member.ty, scalar))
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
    lines
        .extend(device.members.iter().map(|m| format!("    {:>4}  {} {}", m.offset, m.ty, m.name)));
    lines.join("\n")
}
