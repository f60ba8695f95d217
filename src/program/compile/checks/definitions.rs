//! Reads from OpenCL C which functions and variables it defines, and what each function calls.

use std::collections::HashSet;

use super::call_graph::CallGraph;
use crate::program::source::{blank_comments, is_word_byte, tokens};

/// What follows these may look like a call without being one.
const UNEVALUATED: [&str; 9] = [
    "sizeof",
    "vec_step",
    "typeof",
    "__typeof",
    "__typeof__",
    "__alignof",
    "__alignof__",
    "_Alignof",
    "_Generic",
];

/// A function, or a variable with an initialiser, at file scope.
#[derive(Default)]
pub(super) struct Definition<'a> {
    pub(super) name: &'a str,
    pub(super) calls: Vec<&'a str>,
    pub(super) is_kernel: bool,
    /// Another unit may define the same name.
    pub(super) is_private: bool,
    pub(super) is_overloaded: bool,
}

/// `code` has no comments or directives, and each use of one of `macros` counts as a call. Gives
/// `None` if the brackets do not match.
pub(super) fn definitions<'a>(
    code: &'a str,
    macros: &HashSet<&str>,
) -> Option<Vec<Definition<'a>>> {
    let (mut all, mut current, mut overloaded) =
        (Vec::new(), Definition::default(), HashSet::new());
    let (mut braces, mut brackets, mut previous) = (0usize, 0usize, "");
    let (mut is_evaluated, mut is_initialiser) = (true, false);
    for token in tokens(code) {
        is_evaluated = token == ";" || (is_evaluated && !UNEVALUATED.contains(&token));
        match token {
            "{" => braces += 1,
            "}" if braces != 1 || is_initialiser => braces = braces.checked_sub(1)?,
            "}" | ";" if token == "}" || braces == 0 => {
                let found = std::mem::take(&mut current);
                overloaded.extend(found.is_overloaded.then_some(found.name));
                if !found.name.is_empty() && (token == "}" || is_initialiser) {
                    all.push(found);
                }
                (braces, is_initialiser) = (0, false);
            }
            _ if is_initialiser => {}
            "(" if braces > 0 && is_evaluated => current.calls.push(previous),
            _ if braces > 0 => current.calls.extend(macros.contains(token).then_some(token)),
            "(" | "[" | "=" => {
                let is_name = previous.bytes().all(is_word_byte) && previous != "__attribute__";
                if brackets == 0 && is_name {
                    current.name = previous;
                }
                is_initialiser = token == "=" && brackets == 0;
                brackets += usize::from(token != "=");
            }
            ")" | "]" => brackets = brackets.checked_sub(1)?,
            "kernel" | "__kernel" => current.is_kernel = true,
            "static" | "inline" | "__inline" | "__inline__" | "weak" | "__weak__" => {
                current.is_private = true
            }
            "overloadable" | "__overloadable__" => current.is_overloaded = true,
            _ => {}
        }
        previous = token;
    }
    for found in &mut all {
        found.is_overloaded = overloaded.contains(found.name);
    }
    (braces == 0).then_some(all)
}

/// Whether sources that have not been preprocessed show a cycle through their functions and macros,
/// with every branch of every condition taken.
pub(super) fn may_recurse<'a>(texts: impl Iterator<Item = &'a [u8]>) -> bool {
    let text: Vec<u8> = texts.flat_map(|text| blank_comments(text).0).collect();
    let text = String::from_utf8_lossy(&text);
    let (mut code, mut defines) = (String::new(), Vec::new());
    for line in text.lines() {
        match line.trim_start().strip_prefix('#').map(str::trim_start) {
            None => code.extend([line, "\n"]),
            // Pasted tokens count as one word.
            Some(directive) => defines.extend(
                directive
                    .strip_prefix("define")
                    .map(|define| define.split("##").map(str::trim).collect::<Vec<_>>().join("$")),
            ),
        }
    }
    let macros: HashSet<_> = defines.iter().filter_map(|define| tokens(define).next()).collect();
    let Some(mut all) = definitions(&code, &macros) else { return true };
    for define in &defines {
        let words: Vec<_> = tokens(define).collect();
        let Some(&name) = words.first() else { continue };
        let is_used = |at: &usize| {
            macros.contains(words[*at]) || words.get(at + 1).is_none_or(|&next| next == "(")
        };
        let calls =
            (1..words.len()).filter(is_used).map(|at| words[at]).filter(|&word| word != name);
        all.push(Definition { name, calls: calls.collect(), ..Definition::default() });
        // The macro may define whole functions.
        let inner = definitions(define, &macros).into_iter().flatten();
        all.extend(inner.filter(|found| {
            found.name != name && !["if", "for", "while", "switch"].contains(&found.name)
        }));
    }
    let mut graph = CallGraph::default();
    for found in all {
        graph.roots.push(found.name);
        graph.calls.entry(found.name).or_default().extend(found.calls);
    }
    graph.find_cycle().is_some()
}
