//! Guesses from the source what a struct's members are called.
//!
//! The compiler can be asked about a name, but not for a list of names, and a wrong name costs a
//! failed build. A guess only chooses the questions. Every type and offset comes from the compiler.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::words::is_identifier;
use crate::program::source::{blank_comments, tokens};

/// What each `struct Tag`, `union Tag` and typedef is made of, in every branch of every condition.
#[derive(Default)]
pub(super) struct Declarations(HashMap<String, Vec<Part>>);

/// A member, or without a name, a type whose members count as those of the type around it.
struct Part {
    name: Option<String>,
    /// The name of its type, or of its arrays' elements.
    ty: String,
}

/// The members that are written out in a type's declarations.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Members<'a> {
    pub(super) names: BTreeSet<&'a str>,
    /// No macro can add to them.
    pub(super) are_all: bool,
}

impl Declarations {
    pub(super) fn of(source: &[u8]) -> Self {
        let code = blank_comments(source).0;
        let code = String::from_utf8_lossy(&code);
        let (directives, lines): (Vec<_>, Vec<_>) =
            code.lines().partition(|line| line.trim_start().starts_with('#'));
        let defines = directives.iter().map(|line| tokens(line).skip(1));
        let defines = defines.filter_map(|mut words| (words.next()? == "define").then_some(words));
        let (mut found, mut macros) = (Self::default(), HashSet::new());
        for mut words in defines {
            macros.extend(words.next());
            words.for_each(|word| found.add_unknown(word));
        }
        found.read(lines.into_iter().flat_map(tokens), &macros);
        found
    }

    fn read<'a>(&mut self, mut tokens: impl Iterator<Item = &'a str>, macros: &HashSet<&str>) {
        // For each open struct, its name and the statement around it.
        let mut open = Vec::<(String, Vec<String>)>::new();
        let (mut statement, mut anonymous) = (Vec::<String>::new(), 0);
        while let Some(token) = tokens.next() {
            let last = statement.last().map_or("", String::as_str);
            match token {
                "__attribute__" => drop(tokens.next().map(|_| group(&mut tokens, ["(", ")"]))),
                "[" => drop(group(&mut tokens, ["[", "]"])),
                "(" if macros.contains(last) => {
                    group(&mut tokens, ["(", ")"]).iter().for_each(|word| self.add_unknown(word))
                }
                "(" => drop(group(&mut tokens, ["(", ")"])),
                "{" if last.contains(' ') => {
                    let mut name = statement.pop().unwrap_or_default();
                    if name.ends_with(' ') {
                        anonymous += 1;
                        name += &anonymous.to_string();
                    }
                    open.push((name, std::mem::take(&mut statement)));
                }
                "{" => {
                    group(&mut tokens, ["{", "}"]);
                    statement.clear();
                    statement.extend(open.last().map(|_| "enum".to_owned()));
                }
                "}" => {
                    let Some((name, outer)) = open.pop() else { continue };
                    if !statement.is_empty() {
                        self.add_unknown(&name);
                    }
                    statement = outer;
                    statement.push(name);
                }
                ";" => {
                    let owner = open.last().map(|(name, _)| name.as_str());
                    self.declare(&std::mem::take(&mut statement), owner, macros);
                }
                "struct" | "union" => statement.push(format!("{token} ")),
                _ => match statement.last_mut().filter(|keyword| keyword.ends_with(' ')) {
                    Some(keyword) => *keyword += token,
                    None => statement.push(token.to_owned()),
                },
            }
        }
    }

    /// `owner` is the struct that the statement is in.
    fn declare(&mut self, statement: &[String], owner: Option<&str>, macros: &HashSet<&str>) {
        let has_macro = statement.iter().any(|word| macros.contains(word.as_str()));
        let mut shared_type = None;
        for declarator in statement.split(|token| token == ",") {
            let is_name = |word: &&String| is_identifier(word) && !macros.contains(word.as_str());
            let mut words = declarator.iter().rev().filter(|w| is_name(w) || w.contains(' '));
            let mut words = words.by_ref().filter(|&word| word != "const").peekable();
            let name = words.next_if(is_name).cloned();
            let ty = shared_type.get_or_insert(words.next().cloned().unwrap_or_default()).clone();
            let is_doubtful = has_macro || ty.is_empty();
            let (owner, name) = match (owner, name) {
                (Some(owner), name) => (owner.to_owned(), name),
                (None, Some(name)) if statement.iter().any(|word| word == "typedef") => {
                    (name, None)
                }
                (None, _) => continue,
            };
            if is_doubtful {
                self.add_unknown(&owner);
            }
            self.0.entry(owner).or_default().push(Part { name, ty });
        }
    }

    /// Notes that a macro may give this type other members.
    fn add_unknown(&mut self, name: &str) {
        self.0.entry(name.to_owned()).or_default().push(Part { name: None, ty: String::new() });
    }

    /// The members of the type at a path such as `T.a[0].b`.
    pub(super) fn members(&self, path: &str) -> Members<'_> {
        let mut steps = path.split('.').map(|step| step.trim_end_matches("[0]"));
        let (mut parts, mut are_all) = self.parts(steps.next().into_iter().collect());
        for step in steps {
            let named = parts.iter().filter(|part| part.name.as_deref() == Some(step));
            let (inner, inner_are_all) = self.parts(named.map(|part| &*part.ty).collect());
            (parts, are_all) = (inner, are_all && inner_are_all);
        }
        let names: BTreeSet<_> = parts.iter().filter_map(|part| part.name.as_deref()).collect();
        Members { are_all: are_all && !names.is_empty(), names }
    }

    /// The named parts of any of `types`, and whether they are sure to have no others.
    fn parts<'a: 'b, 'b>(&'a self, mut types: Vec<&'b str>) -> (Vec<&'a Part>, bool) {
        let (mut seen, mut named, mut are_all) = (HashSet::new(), Vec::new(), true);
        while let Some(ty) = types.pop() {
            if !seen.insert(ty) {
                continue;
            }
            // A macro's words are noted singly, so a tag is there without its keyword.
            let tag = ty.split_once(' ').and_then(|(_, tag)| self.0.get(tag));
            are_all &= self.0.contains_key(ty)
                && !tag.is_some_and(|parts| parts.iter().any(|part| part.ty.is_empty()));
            for part in self.0.get(ty).into_iter().flatten() {
                if part.name.is_some() { named.push(part) } else { types.push(&part.ty) }
            }
        }
        (named, are_all)
    }
}

/// The rest of a group that has just been opened.
fn group<'a>(tokens: &mut impl Iterator<Item = &'a str>, [open, close]: [&str; 2]) -> Vec<&'a str> {
    let mut depth = 1usize;
    let is_inside = |token: &&str| {
        depth = depth + usize::from(*token == open) - usize::from(*token == close);
        depth > 0
    };
    tokens.take_while(is_inside).collect()
}

#[cfg(test)]
mod tests {
    use super::Declarations;

    #[test]
    fn members_are_all_known_unless_a_macro_may_add_some() {
        let source = b"
            #define MORE int hidden;
            #define PAIR(N) typedef struct { int re, im; } N;
            void f() { struct In { int shadow; } x; }
            struct In { unsigned int a, *p; /* int no; */ };
            typedef struct __attribute__((packed)) {
                const struct In in[N + 1];
                union { int i; float f; };
                enum { A, B } kind;
            } First;
            typedef First T;
            typedef struct { MORE int a; } Before;
            typedef struct { int a; FROM_AN_OPTION } After;
            #if X
            typedef struct { int a; } Either;
            #else
            PAIR(Either)
            #endif";
        let declarations = Declarations::of(source);
        for (path, names, are_all) in [
            ("T", &["f", "i", "in", "kind"][..], true),
            ("T.in[0]", &["a", "p"], true),
            ("Before", &["a"], false),
            ("After", &["a"], false),
            ("Either", &["a"], false),
            ("Missing", &[], false),
        ] {
            let members = declarations.members(path);
            assert_eq!(
                (&*Vec::from_iter(members.names), members.are_all),
                (names, are_all),
                "{path}"
            );
        }
    }
}
