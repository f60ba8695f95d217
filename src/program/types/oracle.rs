//! What a program's type names mean: decides what to ask the compiler, and keeps its answers.

use std::{collections::BTreeSet, ops::Bound};

use super::{
    Accepted,
    declarations::Declarations,
    device_type::{DeviceType, Member, Record},
    name::TypeName,
    probe::{self, Answers, IMAGE},
};
use crate::{
    context::Context,
    element::{ElementType, Shape},
    lock::Lock,
    logging::report,
    program::{Signature, unit::Unit},
};

#[derive(Default)]
pub(in crate::program) struct Types {
    pub(super) accepted: Lock<Accepted>,
    /// The names in parameters that are not built in, as questions.
    names: BTreeSet<String>,
    /// One for each source that was compiled on its own. Locked while the compiler is asked, so
    /// that it is asked once.
    scopes: Lock<Vec<Scope>>,
}

#[derive(Default)]
struct Scope {
    /// `None` for a saved binary, which has only answers.
    unit: Option<Unit>,
    declarations: Option<Declarations>,
    answers: Answers,
}

fn question(name: &TypeName) -> String {
    format!("{}{}", if name.is_image { IMAGE } else { "" }, name.base)
}

impl Types {
    /// The sources are kept only if a parameter may need them.
    pub(in crate::program) fn of_units(
        signatures: &[Signature],
        units: impl IntoIterator<Item = Unit>,
    ) -> Self {
        let parameters = signatures.iter().filter_map(Signature::parameters).flatten();
        let unresolved = parameters.map(TypeName::of).filter(|name| name.builtin().is_none());
        let names: BTreeSet<_> = unresolved.map(|name| question(&name)).collect();
        let needed = units.into_iter().take_while(|_| !names.is_empty());
        let scopes = needed.map(|unit| Scope { unit: Some(unit), ..Scope::default() }).collect();
        Self { names, scopes: Lock::new(scopes), ..Self::default() }
    }

    pub(in crate::program) fn of_answers(answers: Answers) -> Self {
        Self { scopes: Lock::new(vec![Scope { answers, ..Scope::default() }]), ..Self::default() }
    }

    /// What a saved binary needs to check arguments. Names with several meanings are left out.
    pub(in crate::program) fn all_answers(&self, context: &Context) -> Answers {
        let (mut all, mut disputed) = (Answers::new(), BTreeSet::new());
        for scope in self.scopes.lock().iter_mut() {
            scope.ask_about_names(context, &self.names);
            for (question, answer) in scope.answers.iter().filter(|(_, answer)| answer.is_some()) {
                if all.insert(question.clone(), *answer).is_some_and(|other| other != *answer) {
                    disputed.extend(question.split(['.', '[']).next().map(str::to_owned));
                }
            }
        }
        all.retain(|question, _| !disputed.contains(question));
        all
    }

    /// What `name` may mean in `kernel`; at least one thing. `element` is what is passed for it.
    pub(super) fn meanings(
        &self,
        context: &Context,
        kernel: &Signature,
        name: &TypeName,
        element: Option<&ElementType>,
    ) -> Vec<DeviceType> {
        if let Some(builtin) = name.builtin() {
            return vec![builtin];
        }
        let question = question(name);
        let mut scopes = self.scopes.lock();
        let is_linked = scopes.len() > 1;
        let mut meanings = Vec::new();
        for scope in scopes.iter_mut() {
            if is_linked && !scope.declarations().mentions(kernel.name()) {
                continue;
            }
            scope.ask_about_names(context, &self.names);
            if let Some(element) = element {
                scope.ask_about_fields(context, &question, element);
            }
            meanings.extend(scope.meaning(&question));
        }
        if meanings.is_empty() { vec![DeviceType::Unknown] } else { meanings }
    }
}

impl Scope {
    fn declarations(&mut self) -> &Declarations {
        self.declarations.get_or_insert_with(|| {
            Declarations::parse(self.unit.as_ref().map_or(&[], |unit| &unit.source.text))
        })
    }

    /// Asks about all the program's names at once, the first time that one is needed.
    fn ask_about_names(&mut self, context: &Context, names: &BTreeSet<String>) {
        if !self.answers.is_empty() {
            return;
        }
        let declarations = self.declarations();
        let questions = names.iter().flat_map(|name| declarations.paths(name)).collect();
        self.ask(context, questions);
    }

    /// Asks about Rust's fields where the source's own are hidden, as they are behind a macro.
    fn ask_about_fields(&mut self, context: &Context, question: &str, element: &ElementType) {
        let Some(meaning) = self.meaning(question) else { return };
        let mut questions = Vec::new();
        hidden_fields(self.declarations(), question, element, Some(&meaning), &mut questions);
        questions.retain(|question| !self.answers.contains_key(question));
        self.ask(context, questions);
    }

    fn ask(&mut self, context: &Context, questions: Vec<String>) {
        let Some(unit) = self.unit.as_ref().filter(|_| !questions.is_empty()) else { return };
        let answers = probe::ask(context, unit, questions.clone()).unwrap_or_else(|error| {
            report!(Warning, "cannot ask the compiler about this program's types: {error}");
            questions.into_iter().map(|question| (question, None)).collect()
        });
        self.answers.extend(answers);
    }

    fn meaning(&self, question: &str) -> Option<DeviceType> {
        let answer = (*self.answers.get(question)?)?;
        if question.starts_with(IMAGE) || answer.simple_type().is_some() {
            return answer.simple_type();
        }
        if let Some(element) = self.meaning(&format!("{question}[0]")) {
            return Some(DeviceType::Array { size: answer.size, element: element.into() });
        }
        let prefix = format!("{question}.");
        let inside = self.answers.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        let mut members: Vec<_> = inside
            .map_while(|(path, answer)| Some((path, path.strip_prefix(&prefix)?, answer)))
            .filter(|(_, name, _)| !name.contains(['.', '[']))
            .filter_map(|(path, name, answer)| {
                Some(Member {
                    name: name.into(),
                    offset: (*answer)?.offset,
                    ty: self.meaning(path)?,
                })
            })
            .collect();
        members.sort_by_key(|member| member.offset);
        Some(DeviceType::Record(Record { size: answer.size, align: answer.align, members }))
    }
}

/// Lists the paths of Rust fields that lie where no known member does, and that the source names.
fn hidden_fields(
    source: &Declarations,
    path: &str,
    rust: &ElementType,
    device: Option<&DeviceType>,
    found: &mut Vec<String>,
) {
    let members = match (rust.shape(), device) {
        (Shape::Array(inner, _), Some(DeviceType::Array { element, .. })) => {
            return hidden_fields(source, &format!("{path}[0]"), inner, Some(element), found);
        }
        (Shape::Array(inner, _), None) => {
            found.push(format!("{path}[0]"));
            return hidden_fields(source, &format!("{path}[0]"), inner, None, found);
        }
        (_, Some(DeviceType::Record(record))) => &record.members[..],
        (_, None) => &[],
        _ => return,
    };
    let Shape::Struct(fields) = rust.shape() else { return };
    for field in fields {
        let path = format!("{path}.{}", field.name);
        let end = field.offset + field.element.size();
        let is_covered =
            members.iter().any(|known| known.offset < end && field.offset < known.end());
        if let Some(member) = members.iter().find(|member| member.name == field.name) {
            hidden_fields(source, &path, field.element, Some(&member.ty), found);
        } else if !is_covered && source.mentions(field.name) {
            hidden_fields(source, &path, field.element, None, found);
            found.push(path);
        }
    }
}
