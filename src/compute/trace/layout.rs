//! Where the numbers of an element lie in memory.
//!
//! To generated code, a buffer is an array of words, and each element is a few of them. Its numbers,
//! or leaves, are cut from those words and joined into them again. So no C struct has to match the
//! Rust one, and the compiler drops the loads of words that nothing uses. Bytes that belong to no
//! leaf, as in a vector of three, are written as zeros.

use smallvec::SmallVec;

use super::{
    element::{ExprOf, Traceable},
    recorder::{self, Handle},
    traced::Traced,
};
use crate::{
    compute::ir::{Kind, Op},
    element::{Element, ElementType, ScalarType, Shape},
};

/// Each leaf takes a register, and scans keep a warp's items in local memory.
const MAX_LEAVES: usize = 128;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    element: &'static ElementType,
    /// The type of the leaves, if each is one word. Otherwise an unsigned integer.
    pub word: Kind,
    /// How many words an element has.
    pub words: usize,
}

/// A number in an element.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    pub kind: Kind,
    /// In bytes.
    pub offset: usize,
}

/// The type of an element's widest leaves, whether all leaves have it, and how many there are.
const fn survey(element: &ElementType) -> (Kind, bool, usize) {
    match element.shape() {
        Shape::Scalar(scalar) => (kind_of(scalar), true, 1),
        Shape::Vector(scalar, lanes) => (kind_of(scalar), true, lanes),
        Shape::Array(part, len) => {
            let (widest, alike, count) = survey(part);
            (widest, alike, count * len)
        }
        Shape::Struct([first, rest @ ..]) => {
            let ((mut widest, mut alike, mut count), mut rest) = (survey(first.element), rest);
            while let [field, later @ ..] = rest {
                let (kind, is_uniform, leaves) = survey(field.element);
                alike &= is_uniform && kind as u8 == widest as u8;
                if kind.bytes() > widest.bytes() {
                    widest = kind;
                }
                (count, rest) = (count + leaves, later);
            }
            (widest, alike, count)
        }
        _ => panic!("closures cannot compute with an opaque element"),
    }
}

const fn kind_of(scalar: ScalarType) -> Kind {
    Kind::of(scalar).expect("closures cannot compute with `f16`")
}

fn collect_leaves(element: &ElementType, offset: usize, leaves: &mut SmallVec<[Leaf; 8]>) {
    match element.shape() {
        Shape::Scalar(scalar) => leaves.push(Leaf { kind: kind_of(scalar), offset }),
        Shape::Vector(scalar, lanes) => leaves.extend(
            (0..lanes).map(|i| Leaf { kind: kind_of(scalar), offset: offset + i * scalar.size() }),
        ),
        Shape::Array(part, len) => {
            (0..len).for_each(|i| collect_leaves(part, offset + i * part.size(), leaves));
        }
        Shape::Struct(fields) => {
            fields.iter().for_each(|f| collect_leaves(f.element, offset + f.offset, leaves));
        }
        _ => {}
    }
}

impl Layout {
    pub(crate) const fn of<T: Element>() -> Self {
        const {
            let element = crate::element::type_of::<T>();
            let (widest, alike, count) = survey(element);
            assert!(count <= MAX_LEAVES, "an item of a chain can hold at most 128 numbers");
            // Small numbers share a word, but every word of a buffer must be aligned.
            let mut bytes = if widest.bytes() > 4 { widest.bytes() } else { 4 };
            while !element.size().is_multiple_of(bytes) {
                bytes /= 2;
            }
            let word = match alike && bytes == widest.bytes() {
                true => widest,
                false => Kind::unsigned_dividing(bytes),
            };
            Self { element, word, words: element.size() / bytes }
        }
    }

    pub(crate) fn bytes(self) -> usize {
        self.element.size()
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self.element.shape(), Shape::Scalar(_))
    }

    /// In the order of the fields of the traced value.
    pub(crate) fn leaves(self) -> SmallVec<[Leaf; 8]> {
        let mut leaves = SmallVec::new();
        collect_leaves(self.element, 0, &mut leaves);
        leaves
    }

    /// Each word that holds some of `leaf`, and the bit of that word at which the leaf starts. Only
    /// in a packed struct are there several, and then that bit can be negative.
    fn pieces(self, leaf: Leaf) -> impl Iterator<Item = (usize, isize)> {
        let bytes = self.word.bytes();
        let end = (leaf.offset + leaf.kind.bytes()).div_ceil(bytes).min(self.words);
        (leaf.offset / bytes..end)
            .map(move |word| (word, 8 * (leaf.offset as isize - (word * bytes) as isize)))
    }

    fn extract(self, leaf: Leaf, words: &[Handle]) -> Handle {
        let convert = |op, kind, value: Handle| match value.kind == kind {
            true => value,
            false => recorder::apply(op, kind, &[value]),
        };
        let shift = |op, value: Handle, bits: isize| match bits {
            ..=0 => value,
            _ => {
                recorder::apply(op, value.kind, &[value, recorder::literal(Kind::U32, bits as u64)])
            }
        };
        let unsigned = leaf.kind.unsigned();
        let pieces = self.pieces(leaf).map(|(word, bit)| match shift(Op::Shr, words[word], bit) {
            whole if whole.kind.bytes() == leaf.kind.bytes() => shift(Op::Shl, whole, -bit),
            part => shift(Op::Shl, convert(Op::Cast, unsigned, part), -bit),
        });
        let bits = pieces.reduce(|low, high| recorder::apply(Op::Or, unsigned, &[low, high]));
        convert(Op::Reinterpret, leaf.kind, bits.expect("a leaf lies within its element"))
    }

    /// For each word, C that computes it from the fields of `item`, from number `first` on.
    pub(crate) fn packed(self, item: &str, first: usize) -> Vec<String> {
        let (word, unsigned) = (self.word.c_name(), self.word.unsigned().c_name());
        let mut terms = vec![Vec::new(); self.words];
        for (field, leaf) in (first..).zip(self.leaves()) {
            let bits = match leaf.kind.unsigned() {
                // A byte may be held in a wider field.
                Kind::U8 => format!("(uchar){item}.f{field}"),
                kind => format!("as_{}({item}.f{field})", kind.c_name()),
            };
            for (word, bit) in self.pieces(leaf) {
                terms[word].push(match bit {
                    0 => bits.clone(),
                    1.. => format!("({unsigned}){bits} << {bit}"),
                    _ => format!("{bits} >> {}", -bit),
                });
            }
        }
        let join = |terms: Vec<String>| match terms.is_empty() {
            true => "0".to_owned(),
            false => format!("as_{word}(({unsigned})({}))", terms.join(" | ")),
        };
        terms.into_iter().map(join).collect()
    }
}

/// The element whose words `read` gives, by their type and number.
pub(super) fn unpack<T: Traceable>(mut read: impl FnMut(Kind, usize) -> Handle) -> ExprOf<T> {
    let layout = Layout::of::<T>();
    let words: SmallVec<[Handle; 8]> = (0..layout.words).map(|i| read(layout.word, i)).collect();
    let mut leaves = layout.leaves().into_iter();
    Traced::from_fields(&mut |_| {
        layout.extract(leaves.next().expect("a leaf for each field"), &words)
    })
}

/// The element whose words are the fields of the struct parameter `name`, from number `first` on.
pub(crate) fn unpack_fields<T: Traceable>(name: &'static str, first: usize) -> ExprOf<T> {
    unpack::<T>(|kind, word| recorder::parameter(kind, name, Some(first + word)))
}
