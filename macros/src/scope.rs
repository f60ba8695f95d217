//! Which variable or loop a name refers to.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, Lifetime, Result, ext::IdentExt};

use crate::refuse;

#[derive(Default)]
pub struct Scopes {
    variables: Vec<(Ident, usize)>,
    pub variable_count: usize,
    /// Macro hygiene can give one spelling two meanings, and only rustc sees that. So the
    /// bindings are repeated as a constant, in which each doubtful use asserts our reading of it.
    pub hygiene_check: TokenStream,
    /// Whether a name may also mean a variable of the host, which makes every use doubtful.
    pub can_capture: bool,
    targets: Vec<Target>,
    target_count: usize,
}

/// Something that `break`, `continue` or `return` can leave.
struct Target {
    id: usize,
    kind: TargetKind,
    label: Option<Lifetime>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TargetKind {
    Function,
    Loop,
    Block,
}

/// Where a scope began.
pub struct Mark(usize, TokenStream);

impl Scopes {
    pub fn enter(&mut self) -> Mark {
        Mark(self.variables.len(), std::mem::take(&mut self.hygiene_check))
    }

    pub fn leave(&mut self, Mark(len, outer): Mark) {
        self.variables.truncate(len);
        let inner = &self.hygiene_check;
        self.hygiene_check = quote!(#outer { #inner });
    }

    pub fn new_variable(&mut self) -> usize {
        self.variable_count += 1;
        self.variable_count - 1
    }

    pub fn bind(&mut self, bindings: Vec<(Ident, usize)>) {
        for (name, id) in &bindings {
            self.hygiene_check.extend(quote!(let #name = #id;));
        }
        self.variables.extend(bindings);
    }

    pub fn variable(&mut self, name: &Ident) -> Option<usize> {
        let mut found = self.variables.iter().rev().filter(|(n, _)| n.unraw() == name.unraw());
        let id = found.next()?.1;
        if self.can_capture || found.next().is_some() {
            self.confirm(name, id);
        }
        Some(id)
    }

    /// A variable that is called. Its name is always doubtful, as a function may have it too.
    pub fn closure(&mut self, name: &Ident) -> Option<usize> {
        self.variable(name).inspect(|&id| self.confirm(name, id))
    }

    pub fn confirm(&mut self, name: &Ident, id: usize) {
        let message = format!("a macro gives `{name}` two meanings in this kernel; rename one");
        self.hygiene_check.extend(quote!(::core::assert!(#name == #id, #message);));
    }

    pub fn push_target(&mut self, kind: TargetKind, label: Option<&Lifetime>) -> Result<usize> {
        if label.is_some() && self.targets.iter().any(|outer| outer.label.as_ref() == label) {
            return refuse(label, "a label that hides another", "rename it");
        }
        let id = self.target_count;
        self.target_count += 1;
        self.targets.push(Target { id, kind, label: label.cloned() });
        Ok(id)
    }

    pub fn pop_target(&mut self) {
        self.targets.pop();
    }

    /// The innermost target with this label, or else of this kind. Without one, rustc complains.
    pub fn target(&self, kind: TargetKind, label: Option<&Lifetime>) -> usize {
        let found = self.targets.iter().rev().find(|target| match label {
            Some(_) => target.label.as_ref() == label,
            None => target.kind == kind,
        });
        found.map_or(0, |target| target.id)
    }
}
