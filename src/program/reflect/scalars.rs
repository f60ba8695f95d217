//! Finds the scalars in a struct without knowing its members' names.
//!
//! C lets a flat list of numbers initialise any struct, and converts each number to the type of the
//! scalar that it lands on. The probe has two such constants, and a kernel copies their bytes out.
//! Of a union, this shows the first member. A struct with a pointer refuses the list.

use crate::element::ScalarType;

/// The most bytes of structs that one probe looks into. It takes up to four times as much constant
/// memory, of which every device has 64 KiB.
pub(super) const MAX_BYTES: usize = 12 << 10;
/// An integer keeps as many of these bytes as it is wide.
const WIDTH_PATTERN: u64 = 0xa8a7_a6a5_a4a3_a2a1;
/// A signed integer makes -1 of this, and an unsigned one 0.
const SIGN_PATTERN: f32 = -1.5;

pub(super) const KERNEL: &str = "safecl_scalars";

/// Declares the constants for question `n`, on one line. They show `ty` if it has at most `len` bytes.
pub(super) fn declare(n: usize, ty: &str, len: usize) -> String {
    let widths = "SAFECL_WIDTH,".repeat(len);
    let signs = "SAFECL_SIGN,".repeat(len);
    format!(
        "SAFECL_HOLDER({n}, {ty}, {len}) safecl_w{n} = {{{widths}}}, safecl_s{n} = {{{signs}}};"
    )
}

pub(super) fn patterns() -> String {
    format!("#define SAFECL_WIDTH {WIDTH_PATTERN:#x}UL\n#define SAFECL_SIGN {SIGN_PATTERN}f\n")
}

/// A kernel of `len` work-items. For each of these questions in turn, it writes `len` bytes of the
/// first constant and `len` of the second.
pub(super) fn kernel(questions: &[usize], len: usize) -> String {
    let copies = questions.iter().enumerate().map(|(position, n)| {
        let start = 2 * position * len;
        format!("SAFECL_COPY(safecl_w{n}, {start}) SAFECL_COPY(safecl_s{n}, {})\n", start + len)
    });
    let copies: String = copies.collect();
    format!("__kernel void {KERNEL}(__global unsigned char* safecl_out) {{\n{copies}}}\n")
}

/// The offset and type of each scalar. Padding may hold anything, so both constants must agree.
pub(super) fn read(widths: &[u8], signs: &[u8]) -> Vec<(usize, ScalarType)> {
    let patterns = ScalarType::ALL.map(|scalar| (scalar, bytes_of(scalar)));
    let (mut found, mut offset) = (Vec::new(), 0);
    while offset < widths.len() {
        let matching = patterns.iter().filter(|(_, [width, sign])| {
            widths[offset..].starts_with(width) && signs[offset..].starts_with(sign)
        });
        let widest = matching.map(|&(scalar, _)| scalar).max_by_key(|scalar| scalar.size());
        found.extend(widest.map(|scalar| (offset, scalar)));
        offset += widest.map_or(1, ScalarType::size);
    }
    found
}

/// What the two patterns become in a scalar of this type.
fn bytes_of(scalar: ScalarType) -> [Vec<u8>; 2] {
    use ScalarType::{Char, Double, Float, Half, Int, Long, Short};
    let bits = match scalar {
        // Infinity, and -1.5.
        Half => [0x7c00, 0xbe00],
        Float => [WIDTH_PATTERN as f32, SIGN_PATTERN].map(|value| value.to_bits().into()),
        Double => [WIDTH_PATTERN as f64, SIGN_PATTERN.into()].map(f64::to_bits),
        Char | Short | Int | Long => [WIDTH_PATTERN, u64::MAX],
        _ => [WIDTH_PATTERN, 0],
    };
    bits.map(|bits| bits.to_le_bytes()[..scalar.size()].to_vec())
}
