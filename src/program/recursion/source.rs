//! Reads calls from OpenCL C that has not been preprocessed.
//!
//! Only what is certain counts: code under a condition is ignored, as are names that are macros,
//! and a source that may overload functions is not judged at all.

use std::collections::HashSet;

use super::CallGraph;
use crate::program::source::is_word_byte;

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

/// `code` has no comments.
pub(super) fn call_graph(code: &str) -> Option<CallGraph<&str>> {
    if code.contains("overloadable") {
        return None;
    }
    let (mut certain, mut macros, mut conditions) = (Vec::new(), HashSet::new(), 0usize);
    for line in code.lines() {
        match line.trim_start().strip_prefix('#').map(str::trim_start) {
            Some(directive) if directive.starts_with("if") => conditions += 1,
            Some(directive) if directive.starts_with("endif") => {
                conditions = conditions.checked_sub(1)?
            }
            Some(_) => macros.extend(defined_name(line)),
            None if conditions == 0 => certain.push(line),
            None => {}
        }
    }

    let mut graph = CallGraph::default();
    let (mut braces, mut brackets) = (0usize, 0usize);
    let (mut previous, mut declared, mut is_kernel, mut called) = ("", None, false, Vec::new());
    let mut is_evaluated = true;
    for token in certain.into_iter().flat_map(tokens) {
        is_evaluated = token == ";" || (is_evaluated && !UNEVALUATED.contains(&token));
        match token {
            "kernel" | "__kernel" => is_kernel = true,
            "(" if braces > 0 => {
                called.extend((is_evaluated && !macros.contains(previous)).then_some(previous))
            }
            "(" => {
                if brackets == 0 && previous != "__attribute__" {
                    declared = Some(previous);
                }
                brackets += 1;
            }
            ")" if braces == 0 => brackets = brackets.checked_sub(1)?,
            "{" => braces += 1,
            "}" if braces != 1 => braces = braces.checked_sub(1)?,
            "}" | ";" if token == "}" || braces == 0 => {
                braces = 0;
                let called = std::mem::take(&mut called);
                if let Some(name) =
                    declared.take().filter(|name| token == "}" && !macros.contains(name))
                {
                    if graph.calls.insert(name, called).is_some() {
                        return None;
                    }
                    graph.kernels.extend(is_kernel.then_some(name));
                }
                is_kernel = false;
            }
            _ => {}
        }
        previous = token;
    }
    (braces == 0).then_some(graph)
}

/// Words, and single characters of anything else. Literals are left out.
fn tokens(code: &str) -> impl Iterator<Item = &str> {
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

fn defined_name(directive: &str) -> Option<&str> {
    let mut words = tokens(directive).skip(1);
    words.next().filter(|&word| word == "define").and_then(|_| words.next())
}
