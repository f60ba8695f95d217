//! Guesses from the source which members a type has.
//!
//! The compiler can be asked about a member, but not for a list of them. Macros and conditions are
//! not evaluated here, so a guess may be wrong; that only costs a question without an answer.

use std::collections::{HashMap, HashSet, VecDeque};

use super::name::QUALIFIERS;
use crate::program::source::{blank_comments, is_word_byte};

/// How many typedefs are followed in a row, and how deep members are listed.
const MAX_DEPTH: usize = 16;
/// How many questions are asked about one type.
const MAX_PATHS: usize = 512;

#[derive(Default)]
pub(super) struct Declarations {
    /// By `struct Tag`, `union Tag`, or a made-up name for those without a tag.
    records: HashMap<String, Vec<Declared>>,
    typedefs: HashMap<String, Declared>,
    words: HashSet<String>,
}

/// A member or a typedef.
#[derive(Clone)]
struct Declared {
    /// Empty for an anonymous struct or union.
    name: String,
    /// Empty for a pointer.
    base: String,
    dimensions: usize,
}

impl Declarations {
    pub(super) fn parse(text: &[u8]) -> Self {
        let code = blank_comments(text).0;
        let code = String::from_utf8_lossy(&code);
        let mut parsed =
            Self { words: tokens(&code).map(str::to_owned).collect(), ..Self::default() };
        let (directives, lines): (Vec<_>, Vec<_>) =
            code.lines().partition(|line| line.trim_start().starts_with('#'));
        let macros: HashSet<_> = directives.into_iter().filter_map(defined_name).collect();
        let all = lines.into_iter().flat_map(tokens);
        parsed.read(all.filter(|word| !macros.contains(word) && !QUALIFIERS.contains(word)));
        parsed
    }

    fn read<'a>(&mut self, mut tokens: impl Iterator<Item = &'a str>) {
        // The statement so far, and for each open record its name and the statement around it.
        let mut statement: Vec<String> = Vec::new();
        let mut open: Vec<(String, Vec<String>)> = Vec::new();
        while let Some(token) = tokens.next() {
            let last = statement.last().map_or("", String::as_str);
            match token {
                "(" => {
                    skip_group(&mut tokens, "(", ")");
                    statement.pop_if(|word| word == "__attribute__");
                }
                "[" => {
                    skip_group(&mut tokens, "[", "]");
                    statement.push("[".into());
                }
                "{" if last.starts_with("struct ") || last.starts_with("union ") => {
                    let mut name = statement.pop().unwrap_or_default();
                    if name.ends_with(' ') {
                        name += &format!("#{}", self.records.len());
                    }
                    self.records.entry(name.clone()).or_default();
                    open.push((name, std::mem::take(&mut statement)));
                }
                "{" => {
                    skip_group(&mut tokens, "{", "}");
                    statement.clear();
                }
                "}" => {
                    if let Some((name, outer)) = open.pop() {
                        statement = outer;
                        statement.push(name);
                    }
                }
                ";" => {
                    self.declare(&std::mem::take(&mut statement), open.last().map(|(name, _)| name))
                }
                "struct" | "union" => statement.push(format!("{token} ")),
                _ if last.ends_with(' ') && token != "__attribute__" => {
                    *statement.last_mut().expect("`last` is in it") += token;
                }
                _ => statement.push(token.to_owned()),
            }
        }
    }

    fn declare(&mut self, statement: &[String], record: Option<&String>) {
        let is_typedef = statement.iter().any(|word| word == "typedef");
        let mut base = None;
        for declarator in statement.split(|token| token == ",") {
            let mut words = declarator
                .iter()
                .rev()
                .filter(|token| token.bytes().next().is_some_and(is_word_byte));
            let Some(name) = words.next() else { continue };
            let (name, own_base) =
                if name.contains('#') { ("", Some(name)) } else { (&**name, words.next()) };
            let base = *base.get_or_insert(own_base);
            let is_pointer = declarator.iter().any(|token| token == "*");
            let declared = Declared {
                name: name.to_owned(),
                base: base.filter(|_| !is_pointer).cloned().unwrap_or_default(),
                dimensions: declarator.iter().filter(|&token| token == "[").count(),
            };
            match record.and_then(|name| self.records.get_mut(name)) {
                _ if name.contains(' ') => {}
                Some(members) => members.push(declared),
                None if is_typedef => drop(self.typedefs.insert(name.to_owned(), declared)),
                None => {}
            }
        }
    }

    /// Whether the source has this identifier anywhere.
    pub(super) fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// `name`, and the paths into it that seem to exist, such as `T.a` and `T.a[0]`, outermost first.
    pub(super) fn paths(&self, name: &str) -> Vec<String> {
        let mut paths = vec![name.to_owned()];
        let mut pending = VecDeque::from([(name.to_owned(), name, 0, 0)]);
        let mut budget = MAX_PATHS * MAX_DEPTH;
        while let Some((path, base, dimensions, depth)) = pending.pop_front() {
            if depth > MAX_DEPTH || paths.len() >= MAX_PATHS {
                continue;
            }
            let mut visit = |step: &str, base, dimensions| {
                if budget > 0 {
                    budget -= 1;
                    paths.extend((!step.is_empty()).then(|| format!("{path}{step}")));
                    pending.push_back((format!("{path}{step}"), base, dimensions, depth + 1));
                }
            };
            if dimensions > 0 {
                visit("[0]", base, dimensions - 1);
            } else if let Some(typedef) = self.typedefs.get(base) {
                visit("", &typedef.base, typedef.dimensions);
            } else {
                for member in self.records.get(base).into_iter().flatten().take(MAX_PATHS) {
                    let dot = if member.name.is_empty() { "" } else { "." };
                    visit(&format!("{dot}{}", member.name), &member.base, member.dimensions);
                }
            }
        }
        paths
    }
}

/// Words, and single characters of anything else. Literals are left out.
pub(in crate::program) fn tokens(code: &str) -> impl Iterator<Item = &str> {
    let mut rest = code;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_ascii_start();
            let (&first, after) = rest.as_bytes().split_first()?;
            if let b'"' | b'\'' = first {
                let mut escaped = false;
                let end = after.iter().position(|&byte| {
                    let ends = byte == b'\n' || (byte == first && !escaped);
                    escaped = byte == b'\\' && !escaped;
                    ends
                });
                rest = end.map_or("", |end| &rest[end + 2..]);
                continue;
            }
            let length = rest.bytes().take_while(|&byte| is_word_byte(byte)).count().max(1);
            let token;
            (token, rest) = rest.split_at(length);
            return Some(token);
        }
    })
}

pub(in crate::program) fn defined_name(directive: &str) -> Option<&str> {
    let mut words = tokens(directive).skip(1);
    words.next().filter(|&word| word == "define").and_then(|_| words.next())
}

/// Skips to the end of a group that has just been opened.
fn skip_group<'a>(tokens: &mut impl Iterator<Item = &'a str>, open: &str, close: &str) {
    let mut depth = 1usize;
    tokens.find(|&token| {
        depth = depth + usize::from(token == open) - usize::from(token == close);
        depth == 0
    });
}

#[cfg(test)]
mod tests {
    use super::{Declarations, MAX_DEPTH, MAX_PATHS};

    fn paths(source: &str, name: &str) -> String {
        let mut paths = Declarations::parse(source.as_bytes()).paths(name);
        paths.sort();
        paths.join(" ")
    }

    #[test]
    fn members_are_found_through_typedefs_arrays_and_attributes() {
        let source = "
            #define ALIGNED __attribute__((aligned(16)))
            typedef float Row[3];
            void f() { struct In { int shadow; } local_one; printf(\"}\"); }
            struct In { unsigned int a, *p; /* int no; */ };
            typedef struct __attribute__((packed)) Tag {
                const struct In in[N + 1];
                Row row ALIGNED;
                union { int i; float f; };
                enum { A, B } kind;
            } First, *Pointer;
            typedef First T;";
        assert_eq!(
            paths(source, "T"),
            "T T.f T.i T.in T.in[0] T.in[0].a T.in[0].p T.kind T.row T.row[0]"
        );
        assert_eq!(paths(source, "Pointer"), "Pointer");
        assert_eq!(paths(source, "struct In"), "struct In struct In.a struct In.p");
    }

    #[test]
    fn any_tokens_give_a_bounded_list_that_starts_with_the_name() {
        let pieces =
            "typedef struct union T T U { { } } ; ; , * [ ] ( ) \" é \n #define".split(' ');
        let pieces: Vec<_> = pieces.collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let source: Vec<_> = (0..30).map(|_| *random.choice(&pieces).unwrap()).collect();
            let paths = Declarations::parse(source.join(" ").as_bytes()).paths("T");
            assert!(paths[0] == "T" && paths.len() <= MAX_PATHS * MAX_DEPTH);
        }
    }

    /// Quadratic work would take hours, and recursion would overflow the stack.
    #[test]
    fn huge_sources_parse() {
        let nested = format!(
            "typedef {}int x;{} T;",
            "struct {".repeat(50_000),
            "} a, b;".repeat(49_999) + "}"
        );
        assert!(paths(&nested, "T").starts_with("T T.a T.a.a"));
        let many: String =
            (0..50_000).map(|n| format!("typedef struct {{ int a; }} T{n};")).collect();
        assert_eq!(paths(&many, "T49999"), "T49999 T49999.a");
    }
}
