//! Refuses recursion, which OpenCL C forbids, on the drivers that crash on it.
//!
//! They build such a program, and crash later: rusticl when a kernel is created, and PoCL 3 when one
//! is launched or saved.

mod source;
mod spirv;

use std::{collections::HashMap, hash::Hash};

use super::{
    driver::{self, ProgramHandle},
    source::blank_comments,
};
use crate::{
    context::Context,
    error::{Result, SourceError},
};

/// Finds the recursion that the text shows plainly.
pub(super) fn refuse_in_source(context: &Context, text: &[u8]) -> Result<()> {
    if !context.device().quirks().crashes_on_recursion {
        return Ok(());
    }
    let code = blank_comments(text).0;
    let code = String::from_utf8_lossy(&code);
    source::call_graph(&code).map_or(Ok(()), |graph| graph.refuse_cycle(str::to_owned))
}

/// Finds all recursion in a built program, where the driver's binary can be read.
pub(super) fn refuse_in_binary(context: &Context, program: &ProgramHandle) -> Result<()> {
    let quirks = context.device().quirks();
    if !(quirks.crashes_on_recursion && quirks.binaries_hold_spirv) {
        return Ok(());
    }
    driver::binaries(context, program)?.iter().try_for_each(|binary| {
        let (graph, mut names) = spirv::call_graph(binary);
        graph.refuse_cycle(|id| names.entry(id).or_insert_with(|| format!("%{id}")).clone())
    })
}

#[derive(Default)]
struct CallGraph<F> {
    calls: HashMap<F, Vec<F>>,
    kernels: Vec<F>,
}

impl<F: Copy + Eq + Hash> CallGraph<F> {
    fn refuse_cycle(&self, name: impl FnMut(F) -> String) -> Result<()> {
        let Some(cycle) = self.find_cycle() else { return Ok(()) };
        let names: Vec<_> = cycle.into_iter().map(name).collect();
        Err(SourceError::Recursion { cycle: names.join(" -> ") }.into())
    }

    /// A cycle that a kernel reaches, with its first function repeated at the end.
    fn find_cycle(&self) -> Option<Vec<F>> {
        let mut is_on_path = HashMap::new();
        let mut path = vec![(None, self.kernels.iter())];
        while let Some((caller, callees)) = path.last_mut() {
            let Some(&callee) = callees.next() else {
                is_on_path.extend(caller.map(|caller| (caller, false)));
                path.pop();
                continue;
            };
            match (is_on_path.get(&callee), self.calls.get(&callee)) {
                (Some(true), _) => {
                    let callers = path.iter().filter_map(|&(caller, _)| caller);
                    return Some(callers.skip_while(|&f| f != callee).chain([callee]).collect());
                }
                (None, Some(next)) => {
                    is_on_path.insert(callee, true);
                    path.push((Some(callee), next.iter()));
                }
                _ => {}
            }
        }
        None
    }
}
