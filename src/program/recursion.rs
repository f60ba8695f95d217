//! Refuses recursion, which OpenCL C forbids, on the drivers whose compilers crash on it.
//!
//! Only what is certain counts: code under a condition is ignored, as are names that are macros,
//! and a source that may overload functions is not judged at all.

use std::collections::{HashMap, HashSet};

use super::{
    source::blank_comments,
    types::{defined_name, tokens},
};
use crate::{
    context::Context,
    error::{Result, SourceError},
};

type Calls<'a> = HashMap<&'a str, Vec<&'a str>>;

pub(super) fn refuse(context: &Context, text: &[u8]) -> Result<()> {
    if !context.device().quirks().crashes_on_recursion {
        return Ok(());
    }
    let code = blank_comments(text).0;
    let code = String::from_utf8_lossy(&code);
    match call_graph(&code).and_then(|(calls, kernels)| find_cycle(&calls, kernels)) {
        Some(cycle) => Err(SourceError::Recursion { cycle: cycle.join(" -> ") }.into()),
        None => Ok(()),
    }
}

/// What each function calls, and which are kernels.
fn call_graph(code: &str) -> Option<(Calls<'_>, Vec<&str>)> {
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

    let (mut calls, mut kernels) = (Calls::new(), Vec::new());
    let (mut braces, mut brackets) = (0usize, 0usize);
    let (mut previous, mut declared, mut is_kernel, mut called) = ("", None, false, Vec::new());
    for token in certain.into_iter().flat_map(tokens) {
        match token {
            "kernel" | "__kernel" => is_kernel = true,
            "(" if braces > 0 => called.extend((!macros.contains(previous)).then_some(previous)),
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
                    if calls.insert(name, called).is_some() {
                        return None;
                    }
                    kernels.extend(is_kernel.then_some(name));
                }
                is_kernel = false;
            }
            _ => {}
        }
        previous = token;
    }
    (braces == 0).then_some((calls, kernels))
}

/// A cycle that a kernel reaches, with its first function repeated at the end.
fn find_cycle<'a>(calls: &Calls<'a>, kernels: Vec<&'a str>) -> Option<Vec<&'a str>> {
    let mut is_on_path = HashMap::new();
    let mut path = vec![("", kernels.iter())];
    while let Some((caller, callees)) = path.last_mut() {
        let Some(&callee) = callees.next() else {
            is_on_path.insert(*caller, false);
            path.pop();
            continue;
        };
        match (is_on_path.get(callee), calls.get(callee)) {
            (Some(true), _) => {
                let names = path.iter().map(|&(name, _)| name);
                return Some(names.skip_while(|&name| name != callee).chain([callee]).collect());
            }
            (None, Some(next)) => {
                is_on_path.insert(callee, true);
                path.push((callee, next.iter()));
            }
            _ => {}
        }
    }
    None
}
