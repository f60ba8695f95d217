//! The types of one source that was compiled on its own: decides what to ask the compiler, and
//! puts its answers together.

use std::{cell::OnceCell, collections::BTreeSet, ops::Bound};

use super::{
    device_type::{DeviceType, Member, Record},
    members::{Declarations, Members},
    probe::{self, Answer, Answers, IMAGE, SCALARS},
    scalars,
    words::{Words, is_padding},
};
use crate::{
    context::Context,
    element::{ElementType, ScalarType, Shape},
    program::compile::Unit,
};

/// Longer lists slow the compiler, so they are made only when a larger struct is passed.
const USUAL_STRUCT_BYTES: usize = 1024;
/// A saved binary gets no more members once it has this many answers.
const MAX_SAVED_ANSWERS: usize = 4096;

pub(super) struct Scope {
    /// `None` for a saved binary, which has only answers.
    unit: Option<Unit>,
    words: OnceCell<Words>,
    declarations: OnceCell<Declarations>,
    pub(super) answers: Answers,
}

impl Scope {
    pub(super) fn new(unit: Option<Unit>, answers: Answers) -> Self {
        Self { unit, words: OnceCell::new(), declarations: OnceCell::new(), answers }
    }

    pub(super) fn words(&self) -> &Words {
        self.words.get_or_init(|| match &self.unit {
            Some(Unit { source, .. }) => Words::of(&source.text, source.unknown.is_none()),
            None => Words::of(&[], true),
        })
    }

    fn members(&self, path: &str) -> Members<'_> {
        let source = self.unit.as_ref().map(|unit| &unit.source);
        let read = || Declarations::of(source.map_or(&[], |source| &source.text));
        let mut members = self.declarations.get_or_init(read).members(path);
        members.are_all &= source.is_some_and(|source| source.unknown.is_none());
        members
    }

    fn answer(&self, question: &str) -> Option<Answer> {
        *self.answers.get(question)?
    }

    /// Asks about all the program's `names`, and the fields of the Rust types in `passed`. That
    /// takes one build, unless an answer shows that there is more to ask.
    pub(super) fn learn(
        &mut self,
        context: &Context,
        names: &BTreeSet<String>,
        passed: &[(String, Option<&ElementType>)],
    ) {
        let Some(unit) = &self.unit else { return };
        loop {
            let mut questions = BTreeSet::new();
            for name in names {
                questions.insert(name.clone());
                if !name.starts_with(IMAGE) {
                    questions.insert(format!("{name}{SCALARS}"));
                    self.list_questions(name, None, &mut questions);
                }
            }
            for (name, rust) in passed {
                self.list_questions(name, *rust, &mut questions);
            }
            questions.retain(|question| !self.answers.contains_key(question));
            let sizes = passed.iter().filter_map(|(_, rust)| Some((*rust)?.size()));
            let wanted = sizes.fold(USUAL_STRUCT_BYTES, usize::max);
            let mut max_bytes = wanted.min(scalars::MAX_BYTES.div_ceil(names.len()));
            if questions.is_empty() {
                let Some((question, size)) = passed.iter().find_map(|(n, _)| self.too_large(n))
                else {
                    return;
                };
                (questions, max_bytes) = ([question].into(), size);
            }
            self.answers.extend(probe::ask(context, unit, Vec::from_iter(questions), max_bytes));
        }
    }

    /// Asks about every member that the source shows, with one build for each level of nesting. A
    /// saved binary needs that, as it has no compiler to ask once it meets the Rust types.
    pub(super) fn learn_all_members(&mut self, context: &Context) {
        let Some(unit) = &self.unit else { return };
        loop {
            let paths = self.answers.keys().filter(|path| !path.contains(SCALARS));
            let questions: Vec<_> = (paths.flat_map(|path| self.paths_in(path)))
                .filter(|question| !self.answers.contains_key(question))
                .take(MAX_SAVED_ANSWERS.saturating_sub(self.answers.len()))
                .collect();
            if questions.is_empty() {
                return;
            }
            self.answers.extend(probe::ask(context, unit, questions, USUAL_STRUCT_BYTES));
        }
    }

    /// The paths of an array's element, or of a struct's members.
    fn paths_in(&self, path: &str) -> Vec<String> {
        match self.kind(path).filter(|kind| kind.simple_type().is_none()) {
            Some(kind) if kind.is_array() == Some(true) => vec![format!("{path}[0]")],
            Some(_) => {
                self.members(path).names.iter().map(|name| format!("{path}.{name}")).collect()
            }
            None => Vec::new(),
        }
    }

    /// The question for a type's scalars and its size, if they need a longer list than they had.
    fn too_large(&self, name: &str) -> Option<(String, usize)> {
        let (question, size) = (format!("{name}{SCALARS}"), self.answer(name)?.size);
        (self.answer(&question)?.size < size && size <= scalars::MAX_BYTES)
            .then_some((question, size))
    }

    /// The answer that tells arrays and unions from structs.
    fn kind(&self, path: &str) -> Option<Answer> {
        self.answer(&format!("{path}{SCALARS}")).or_else(|| self.answer(path))
    }

    /// Lists the paths inside `path` that `rust` suggests. Until the compiler has said otherwise, a
    /// member is taken to be an array if it is one in Rust.
    fn list_questions(&self, path: &str, rust: Option<&ElementType>, found: &mut BTreeSet<String>) {
        if self
            .answers
            .get(path)
            .is_some_and(|known| known.is_none_or(|a| a.simple_type().is_some()))
        {
            return;
        }
        let shape = rust.map(ElementType::shape);
        let element = if let Some(Shape::Array(element, _)) = shape { Some(element) } else { None };
        let guess = element.is_some() && path.contains('.');
        if self.kind(path).and_then(Answer::is_array).unwrap_or(guess) {
            let path = format!("{path}[0]");
            self.list_questions(&path, element.or(rust), found);
            found.insert(path);
        } else if element.is_some() {
            self.list_questions(path, element, found);
        } else if let Some(Shape::Struct(fields)) = shape {
            for field in fields {
                for member in self.spellings(path, field.name) {
                    let path = format!("{path}.{member}");
                    self.list_questions(&path, Some(field.element), found);
                    found.insert(path);
                }
            }
        }
    }

    /// The names that a member of `path` may have if it is the Rust field `name`.
    fn spellings<'a>(&'a self, path: &str, name: &'a str) -> Vec<&'a str> {
        let is_refused = self.answers.get(&format!("{path}.{name}")) == Some(&None);
        let members = self.members(path);
        let may_be_member = |word: &str| !members.are_all || members.names.contains(word);
        if self.words().may_have(name) && may_be_member(name) && !is_refused {
            return vec![name];
        }
        self.words().alike(name).filter(|word| may_be_member(word) && !is_padding(name)).collect()
    }

    /// The answered questions that start with `prefix`, without it.
    fn inside<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, Answer)> {
        let from = self.answers.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        from.map_while(move |(question, answer)| Some((question.strip_prefix(prefix)?, answer)))
            .filter_map(|(rest, answer)| Some((rest, (*answer)?)))
    }

    pub(super) fn meaning(&self, name: &str) -> Option<DeviceType> {
        let mut scalars = Vec::new();
        for (_, run) in self.inside(&format!("{name}{SCALARS}")).filter(|(at, _)| !at.is_empty()) {
            if let Some(DeviceType::Number(scalar, _)) = run.simple_type() {
                let offsets = (run.offset..run.offset + run.size).step_by(scalar.size());
                scalars.extend(offsets.map(|offset| (offset, scalar)));
            }
        }
        scalars.sort_by_key(|&(offset, _)| offset);
        self.type_at(name, 0, &scalars)
    }

    /// The type at `path`, which lies at `start` in a type that has these `scalars`.
    fn type_at(
        &self,
        path: &str,
        start: usize,
        scalars: &[(usize, ScalarType)],
    ) -> Option<DeviceType> {
        let (answer, kind) = (self.answer(path)?, self.kind(path)?);
        let Answer { size, align, .. } = answer;
        if path.starts_with(IMAGE) || answer.simple_type().is_some() {
            return answer.simple_type();
        }
        if kind.is_array() != Some(false)
            && let Some(element) = self.type_at(&format!("{path}[0]"), start, scalars)
        {
            return Some(DeviceType::Array { size, element: element.into() });
        }
        let prefix = format!("{path}.");
        let named = self.inside(&prefix).filter(|(name, _)| !name.contains(['.', '[', '#']));
        let mut members: Vec<_> = named
            .filter_map(|(name, Answer { offset, .. })| {
                let ty = self.type_at(&format!("{prefix}{name}"), start + offset, scalars)?;
                Some(Member { name: name.into(), offset, ty })
            })
            .collect();
        members.sort_by_key(|member| member.offset);
        let unnamed = (scalars.iter())
            .filter_map(|&(at, scalar)| Some((at.checked_sub(start)?, scalar)))
            .filter(|&(at, _)| at < size && !members.iter().any(|member| member.covers(at)))
            .collect();
        let is_union = kind.is_union() || members.windows(2).any(|m| m[0].end() > m[1].offset);
        Some(DeviceType::Record(Record { size, align, is_union, members, unnamed }))
    }
}

#[cfg(test)]
#[allow(unsafe_code, reason = "`element_struct!` has some, which counts only in this crate")]
mod tests {
    use super::{Answer, Scope};
    use crate::{
        Element,
        program::reflect::compare::{Passing, compare},
    };

    crate::element_struct! {
        struct Right { count: u32, weights: [f32; 2] }
        struct Swapped { weights: [f32; 2], count: u32 }
    }

    /// Version 0.1 saved every member by name, and no scalars.
    #[test]
    fn answers_in_an_old_binary_keep_their_meaning() {
        let saved = [
            ("T", [12, 4, 0, 75]),
            ("T.count", [4, 4, 0, 33]),
            ("T.weights", [8, 4, 4, 75]),
            ("T.weights[0]", [4, 4, 0, 57]),
        ];
        let answers = saved.map(|(path, found)| (path.into(), Some(Answer::from_numbers(found))));
        let device = Scope::new(None, answers.into()).meaning("T").unwrap();
        compare(Right::TYPE, &device, Passing::Value).unwrap();
        let message = compare(Swapped::TYPE, &device, Passing::Value).unwrap_err().0;
        assert!(message.ends_with("0  uint count\n       4  float[2] weights"), "{message}");
    }
}
