//! Asks the compiler which includes it reaches, and what their macros stand for.
//!
//! An answer can depend on a header that the probe did not hold yet. So the probe is repeated with
//! the headers that were reached, until it reaches no other. Most programs need none, and few need
//! more than two.

use std::collections::HashMap;

use super::{
    Flattened, Headers, Input,
    expand::{Expansion, Mode, Sources},
    include::{Answers, Outcome, Site},
    scan::{Kind, blank_comments, scan},
};
use crate::error::{Error, Result};

/// Takes a buffer of bytes, with one work-item for each, and writes a C string to it.
pub(in crate::program) const PROBE_KERNEL: &str = "safecl_probe";
const MAX_PROBES: usize = 256;
/// A cycle whose macro keeps changing gains only a level with each probe. So a program that needs
/// more probes than this may nest its includes only this deep.
const MAX_PROBED_DEPTH: usize = 16;

/// The program as one text. `run` builds a probe, and returns what its kernel writes on each device.
pub(in crate::program) fn flatten(
    inputs: &[Input<'_>],
    headers: &Headers,
    run: impl Fn(Flattened) -> Result<Vec<String>>,
) -> Result<Flattened> {
    let (mut sources, mut answers) = (Sources::open(inputs, headers)?, Answers::new());
    let first = sources.expand(Mode::Unprobed, &answers, "")?;
    if first.outcomes.values().all(|(outcome, _)| *outcome != Outcome::LeftOut) {
        return Ok(first.source);
    }

    let (head, tail) = template();
    let mut mode = Mode::Probe;
    for probes in 0..MAX_PROBES {
        if probes == MAX_PROBED_DEPTH {
            sources.max_depth = MAX_PROBED_DEPTH;
        }
        let mut probe = sources.expand(mode, &answers, head)?;
        probe.source.append("<include probe>", tail);
        let reports = match run(std::mem::take(&mut probe.source)) {
            // A condition may use a macro of a header that is still left out.
            Err(Error::ProgramBuildFailure(_)) if mode == Mode::Probe => {
                (mode, answers) = (Mode::ProbePrefix, Answers::new());
                continue;
            }
            reports => reports?,
        };
        if record(&probe, &reports, &mut answers)? {
            return Ok(sources.expand(Mode::Probed, &answers, "")?.source);
        }
    }
    Err(Error::invalid_input(format_args!(
        "the program's includes depend on each other in more than {MAX_PROBES} steps"
    )))
}

/// A probe that reports the program's code after preprocessing. Each line of the report is the code
/// between two changes to macros, in parentheses, which keep its commas in one macro argument.
pub(in crate::program) fn code_probe(source: &Flattened) -> Flattened {
    const OPEN: &[u8] = b"SAFECL_EXPAND((\n";
    const CLOSE: &[u8] = b")) \"\\n\"\n";
    let ((head, tail), code) = (template(), blank_comments(&source.text).0);
    let mut text = [head.as_bytes(), OPEN].concat();
    for line in code.split_inclusive(|&byte| byte == b'\n') {
        if !matches!(line.trim_ascii_start(), [b'#', ..] | [b'%', b':', ..]) {
            text.extend(line);
            continue;
        }
        match scan(line).directives.first().map(|directive| &directive.kind) {
            Some(Kind::Macro) => text.extend([CLOSE, line, OPEN].concat()),
            Some(Kind::If | Kind::Else | Kind::EndIf) => text.extend(line),
            _ => {}
        }
    }
    text.extend([CLOSE, tail.as_bytes()].concat());
    Flattened { text, ..Flattened::default() }
}

/// The code in the report of a [`code_probe`].
pub(in crate::program) fn reported_code(report: &str) -> String {
    let pieces = report.lines().filter_map(|line| line.strip_prefix('(')?.strip_suffix(')'));
    pieces.collect::<Vec<_>>().join("\n")
}

fn template() -> (&'static str, &'static str) {
    include_str!("probe.cl").split_once("// REPORT").expect("the template has this line")
}

/// The tokens in a report of `SAFECL_LITERAL`.
fn unquote(literal: &str) -> String {
    let inside = literal.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.unwrap_or_default().replace(r#"\""#, "\"").replace(r"\\", r"\")
}

/// Adds the devices' reports to `answers`, and returns whether those are now final.
fn record(probe: &Expansion, reports: &[String], answers: &mut Answers) -> Result<bool> {
    let (mut reached, mut is_final) = (HashMap::new(), true);
    for report in reports {
        let lines = report.lines().map(|line| {
            let (site, operand) = line.split_once(' ')?;
            let site = Site(site.parse().ok()?);
            Some((site, unquote(operand), probe.outcomes.get(&site)?))
        });
        let lines: Vec<_> = lines.collect::<Option<_>>().ok_or_else(|| {
            Error::invalid_input("the driver gave a garbled list of the program's includes")
        })?;
        let stop = lines.iter().find_map(|(_, operand, (outcome, assumed))| match outcome {
            _ if operand != assumed => Some(false),
            Outcome::Included => None,
            Outcome::LeftOut => Some(false),
            // The compiler would stop here, so the rest does not matter.
            Outcome::Failed => Some(true),
        });
        is_final &= stop.unwrap_or(!probe.is_cut_short);
        for (site, operand, _) in lines {
            if let Some(other) = reached.insert(site, operand.clone()).filter(|o| *o != operand) {
                return Err(Error::invalid_input(format_args!(
                    "one `#include` means {other} on one device and {operand} on another; write \
                     an `#include` for each under an `#if`, or give each device its own context"
                )));
            }
        }
    }
    let answer = |site: &Site| (*site, reached.get(site).cloned());
    answers.extend(probe.outcomes.keys().map(answer));
    Ok(is_final)
}
