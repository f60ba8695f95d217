//! Calls of closures in ordinary syntax, which are translated and not traced.

use smallvec::SmallVec;

use super::{
    recorder::{self, Handle},
    table::Table,
    traced::Traced,
    value::Expr,
};
use crate::{
    compute::ir::{Callee, Input, reciprocal_word},
    error::AlgorithmError,
};

/// The argument words of a call. The captured ones come first, and reciprocals last.
#[derive(Default)]
#[allow(missing_debug_implementations, unnameable_types, reason = "a sealed trait names it")]
pub struct Arguments {
    captured: SmallVec<[u64; 16]>,
    traced: SmallVec<[Handle; 8]>,
    /// Whether a traced value had another number of fields than its type on the host.
    is_wrong: bool,
}

impl Arguments {
    pub(crate) fn capture(&mut self, word: u64) {
        assert!(self.traced.is_empty(), "captured values come before items");
        self.captured.push(word);
    }

    pub(crate) fn captured_words(&self) -> usize {
        self.captured.len()
    }

    /// Safe code can give an element other fields on the host. A wrong count would put one table in the place of another.
    pub(crate) fn pass(&mut self, value: impl Traced, count: usize) {
        let end = self.traced.len() + count;
        value.for_each_field(&mut |_, handle| self.traced.push(handle));
        self.is_wrong |= self.traced.len() != end;
    }

    pub(crate) fn pass_table<T>(&mut self, table: Table<T>) {
        self.traced.push(table.len.handle);
    }

    /// `callee` must have been translated for arguments of these types, and for `R`.
    pub(crate) fn call<R: Traced>(self, callee: Result<&'static Callee, AlgorithmError>) -> R {
        let callee = match callee {
            Ok(callee) => callee,
            Err(error) => {
                recorder::fail(error);
                return R::from_fields(&mut |kind| recorder::literal(kind, 0));
            }
        };
        assert!(!self.is_wrong, "a traced value has the fields of its type on the host");
        let (Self { captured, traced, .. }, closure) = (&self, &callee.closure);
        let input = |&input: &Input| match input {
            Input::Table(word) => traced[word - captured.len()],
            Input::Word(word, kind) => match word.checked_sub(captured.len()) {
                None => recorder::captured(kind, captured[word]),
                Some(position) if position < traced.len() => {
                    assert_eq!(traced[position].kind, kind, "a value cannot change its type");
                    traced[position]
                }
                Some(position) => {
                    let divisor = &closure.kernel.divisors[position - traced.len()];
                    recorder::captured(kind, reciprocal_word(divisor, captured))
                }
            },
        };
        let mut inputs: SmallVec<[Handle; 16]> = closure.inputs.iter().map(input).collect();
        inputs.extend(callee.can_fault.then(|| Expr::captured(closure.first_site).handle));
        R::from_fields(&mut recorder::call_with(callee, &inputs))
    }
}
