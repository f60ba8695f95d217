//! Refuses invalid programs on the drivers that would crash on them.
//!
//! OpenCL C forbids recursion, but rusticl and PoCL 3 build it. rusticl then crashes when a kernel
//! is created, and PoCL 3 when one is launched or saved. Oclgrind ends the process when a link
//! finds a name defined twice.

mod call_graph;
mod definitions;
mod spirv;

use std::collections::{HashMap, HashSet};

pub(in crate::program) use self::spirv::spirv_words;
use self::{
    call_graph::CallGraph,
    definitions::{definitions, may_recurse},
};
use super::{
    driver::{self, ProgramHandle},
    unit::Unit,
};
use crate::{
    context::Context,
    error::{Result, SourceError, Status},
    logging::report,
    program::diagnostics::{self, SourceMap},
};

/// Judges the units of one program by their code, which `preprocess` gets from the compiler.
pub(super) fn check_code(
    context: &Context,
    units: &[&Unit],
    preprocess: impl Fn(&Unit) -> Result<String>,
) -> Result<()> {
    let bugs = context.device().bugs();
    let texts = units.iter().map(|unit| &*unit.source.text);
    // Preprocessing costs a build, so it is left out where the text shows no sign of recursion.
    let checks_calls = bugs.crashes_on_recursion && !bugs.binaries_hold_spirv && may_recurse(texts);
    let checks_names = context.device().is_simulator() && units.len() > 1;
    if !(checks_calls || checks_names) {
        return Ok(());
    }
    report!(Debug, "checking the preprocessed code for what would crash this driver");
    let codes = units.iter().map(|unit| preprocess(unit)).collect::<Result<Vec<_>>>();
    // The build that follows explains what is wrong with a source that cannot be preprocessed.
    let codes = codes.inspect_err(|why| report!(Debug, "not checked: {why}")).unwrap_or_default();
    let all: Vec<_> =
        codes.iter().flat_map(|code| definitions(code, &HashSet::new())).flatten().collect();

    if checks_names {
        let mut names = HashSet::new();
        let mut public = all.iter().filter(|found| !found.is_private && !found.is_overloaded);
        let Some(again) = public.find(|found| !names.insert(found.name)) else { return Ok(()) };
        let logs = std::iter::repeat(format!("error: `{}` is defined twice", again.name));
        return Err(diagnostics::failure(
            context,
            Status::LINK_PROGRAM_FAILURE,
            logs,
            &SourceMap::default(),
        ));
    }
    // A name with several meanings cannot be followed.
    let mut counts = HashMap::<_, usize>::new();
    all.iter().for_each(|found| *counts.entry(found.name).or_default() += 1);
    let mut graph = CallGraph::default();
    for found in all.into_iter().filter(|found| !found.is_overloaded && counts[found.name] == 1) {
        graph.roots.extend(found.is_kernel.then_some(found.name));
        graph.calls.insert(found.name, found.calls);
    }
    refuse_cycle(graph.find_cycle(), str::to_owned)
}

/// Finds all recursion in a built program, where the driver's binary can be read.
pub(super) fn check_binary(context: &Context, program: &ProgramHandle) -> Result<()> {
    let bugs = context.device().bugs();
    if !(bugs.crashes_on_recursion && bugs.binaries_hold_spirv) {
        return Ok(());
    }
    driver::binaries(context, program)?.iter().try_for_each(|binary| {
        let (graph, names) = spirv::call_graph(binary);
        refuse_cycle(graph.find_cycle(), |id| {
            names.get(&id).cloned().unwrap_or_else(|| format!("%{id}"))
        })
    })
}

fn refuse_cycle<F>(cycle: Option<Vec<F>>, name: impl Fn(F) -> String) -> Result<()> {
    let Some(cycle) = cycle else { return Ok(()) };
    let names: Vec<_> = cycle.into_iter().map(name).collect();
    Err(SourceError::Recursion { cycle: names.join(" -> ") }.into())
}
