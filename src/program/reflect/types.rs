//! What a program's type names mean, in each of the sources that it was linked from.

use std::collections::{BTreeSet, HashSet};

use super::{
    device_type::DeviceType,
    probe::{Answers, IMAGE},
    scope::Scope,
    type_name::{TypeName, number},
};
use crate::{
    context::Context,
    element::ElementType,
    lock::Lock,
    program::{Parameter, Signature, compile::Unit, signature::SIGNLESS},
};

#[derive(Default)]
pub(crate) struct Types {
    /// The kernel's position, the argument's position and its type's key, of arguments that fit.
    pub(super) accepted: Lock<HashSet<(usize, usize, usize)>>,
    /// The names in parameters that are not built in, as questions.
    names: BTreeSet<String>,
    /// One for each source that was compiled on its own. Locked while the compiler is asked, so
    /// that it is asked once.
    scopes: Lock<Vec<Scope>>,
}

/// `None` for a built-in type.
fn question(name: &TypeName) -> Option<String> {
    let prefix = if name.is_image { IMAGE } else { "" };
    name.builtin().is_none().then(|| format!("{prefix}{}", name.base))
}

impl Types {
    /// The sources are kept only if a parameter may need them.
    pub(in crate::program) fn of_units(
        signatures: &[Signature],
        units: impl IntoIterator<Item = Unit>,
    ) -> Self {
        let parameters = signatures.iter().filter_map(Signature::parameters).flatten();
        let names: BTreeSet<_> = parameters.filter_map(|p| question(&TypeName::of(p))).collect();
        let needed = units.into_iter().take_while(|_| !names.is_empty());
        let scopes = needed.map(|unit| Scope::new(Some(unit), Answers::new())).collect();
        Self { names, scopes: Lock::new(scopes), ..Self::default() }
    }

    pub(in crate::program) fn of_answers(answers: Answers) -> Self {
        Self { scopes: Lock::new(vec![Scope::new(None, answers)]), ..Self::default() }
    }

    /// What a saved binary needs to check arguments. Names with several meanings are left out.
    pub(in crate::program) fn all_answers(&self, context: &Context) -> Answers {
        let everything: Vec<_> = self.names.iter().map(|name| (name.clone(), None)).collect();
        let root = |question: &str| question.split(['.', '[']).next().map(str::to_owned);
        let (mut all, mut disputed) = (Answers::new(), BTreeSet::new());
        let mut meanings = Vec::new();
        for scope in self.scopes.lock().iter_mut() {
            scope.learn(context, &self.names, &everything);
            scope.learn_all_members(context);
            for (name, meaning) in self.names.iter().filter_map(|n| Some((n, scope.meaning(n)?))) {
                if meanings.iter().any(|(other, theirs)| *other == name && *theirs != meaning) {
                    disputed.extend(root(name));
                }
                meanings.push((name, meaning));
            }
            all.extend(scope.answers.clone().into_iter().filter(|(_, answer)| answer.is_some()));
        }
        all.retain(|question, _| root(question).is_none_or(|root| !disputed.contains(&root)));
        all
    }

    /// Asks the compiler what is needed to check these parameters against these Rust types.
    pub(super) fn learn<'a>(
        &self,
        context: &Context,
        kernel: &Signature,
        passed: impl Iterator<Item = (&'a Parameter, Option<&'static ElementType>)>,
    ) {
        let passed: Vec<_> =
            passed.filter_map(|(p, rust)| Some((question(&TypeName::of(p))?, rust))).collect();
        if !passed.is_empty() {
            self.for_each_scope(kernel, |scope| scope.learn(context, &self.names, &passed));
        }
    }

    /// What `name` may mean in `kernel`, as far as is known; at least one thing.
    pub(super) fn meanings(&self, kernel: &Signature, name: &TypeName) -> Vec<DeviceType> {
        if let Some(signed) = name.base.strip_prefix(SIGNLESS) {
            let either = [signed.to_owned(), format!("u{signed}")];
            return either.map(|name| number(&name).unwrap_or(DeviceType::Unknown)).into();
        }
        let mut meanings = Vec::from_iter(name.builtin());
        if let Some(question) = question(name) {
            self.for_each_scope(kernel, |scope| meanings.extend(scope.meaning(&question)));
        }
        if meanings.is_empty() { vec![DeviceType::Unknown] } else { meanings }
    }

    /// Visits the sources that may define `kernel`.
    fn for_each_scope(&self, kernel: &Signature, visit: impl FnMut(&mut Scope)) {
        let mut scopes = self.scopes.lock();
        let is_linked = scopes.len() > 1;
        let may_define = |scope: &&mut Scope| !is_linked || scope.words().may_have(kernel.name());
        scopes.iter_mut().filter(may_define).for_each(visit);
    }
}
