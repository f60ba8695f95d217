//! Keys and values of any type as 64-bit words, which a sort can order and move.

use crate::compute::{
    ir::Kind,
    trace::{Expr, Traced, field_bits, from_field_bits, kinds},
};

fn word(bits: u64) -> Expr<u64> {
    Expr::literal(bits)
}

/// The bits in all the fields of `V`.
pub(super) fn width<V: Traced>() -> u32 {
    kinds::<V>().into_iter().map(Kind::bits).sum()
}

/// Joins fields into as few words as keep them whole, each above the next.
fn join(fields: impl IntoIterator<Item = (Kind, Expr<u64>)>) -> Vec<Expr<u64>> {
    let (mut words, mut used) = (Vec::<Expr<u64>>::new(), 0);
    for (kind, bits) in fields {
        used += kind.bits();
        match words.last_mut() {
            Some(last) if used <= u64::BITS => *last = *last << Expr::literal(kind.bits()) | bits,
            _ => {
                words.push(bits);
                used = kind.bits();
            }
        }
    }
    words
}

/// Undoes [`join`] for a single word, and passes each field through `decode`.
fn split<V: Traced>(joined: Expr<u64>, decode: impl Fn(Kind, Expr<u64>) -> Expr<u64>) -> V {
    let mut below = width::<V>();
    from_field_bits(|kind| {
        below -= kind.bits();
        decode(kind, joined >> Expr::literal(below) & word(kind.truncate(u64::MAX)))
    })
}

/// The word for a value whose [`width`] is at most 64.
pub(super) fn pack<V: Traced>(value: V) -> Expr<u64> {
    join(field_bits(value))[0]
}

pub(super) fn unpack<V: Traced>(packed: Expr<u64>) -> V {
    split(packed, |_, bits| bits)
}

/// How many words [`key_words`] gives.
pub(super) fn key_word_count<K: Traced>() -> usize {
    let mut used = u64::BITS;
    let starts_word = |kind: &Kind| {
        let starts = used + kind.bits() > u64::BITS;
        used = kind.bits() + if starts { 0 } else { used };
        starts
    };
    kinds::<K>().into_iter().filter(starts_word).count()
}

/// Words that are ordered as `sort_by_key` orders keys, and of which the first counts most. The two
/// zeros of a float are one key, and so are all NaNs.
pub(super) fn key_words<K: Traced>(key: K) -> Vec<Expr<u64>> {
    join(field_bits(key).into_iter().map(|(kind, bits)| {
        let sign = word(kind.sign_bit());
        if !kind.is_float() {
            return (kind, bits ^ sign);
        }
        let [infinity, nan] = match kind {
            Kind::F32 => [f32::INFINITY, f32::NAN].map(|x| x.to_bits().into()),
            _ => [f64::INFINITY, f64::NAN].map(f64::to_bits),
        };
        let magnitude = bits & !sign;
        let rank = bits.ge(sign).select(sign - magnitude, sign + magnitude);
        (kind, magnitude.gt(word(infinity)).select(sign | word(nan), rank))
    }))
}

/// The key that has only this word.
pub(super) fn key_of_word<K: Traced>(key: Expr<u64>) -> K {
    split(key, |kind, rank| {
        let sign = word(kind.sign_bit());
        match kind.is_float() {
            true => rank.ge(sign).select(rank - sign, (sign - rank) | sign),
            false => rank ^ sign,
        }
    })
}
