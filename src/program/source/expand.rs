//! Writes the sources as one text, with headers in the place of their includes.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use super::{
    Flattened, Headers, Input, MAX_BYTES,
    files::{File, Files},
    include::{Answers, Outcome, Site, Target},
    newlines,
    scan::{Directive, Kind},
    string_literal,
};
use crate::{
    error::{Result, SourceError},
    program::diagnostics::FileId,
};

/// Clang's own limit.
const MAX_DEPTH: usize = 200;
const MAX_INCLUDES: usize = 1 << 16;
/// The bytes of repeated headers that are put in just in case the compiler reaches them.
const SPARE_BYTES: usize = 1 << 20;
/// What each include counts for beyond its header's size.
const INCLUDE_BYTES: usize = 1 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// The program, before any probe.
    Unprobed,
    /// Only the directives, with a report at each include.
    Probe,
    /// The same, but only up to the first header that is missing from the text and may be needed.
    ProbePrefix,
    /// The program, with final answers.
    Probed,
}

pub(super) struct Expansion {
    pub(super) source: Flattened,
    /// With what the site's macro was taken to expand to.
    pub(super) outcomes: HashMap<Site, (Outcome, String)>,
    pub(super) is_cut_short: bool,
}

/// A program's files, which are read once however often they are expanded.
pub(super) struct Sources<'a> {
    files: Files<'a>,
    inputs: Vec<Rc<File>>,
    /// By the site that includes the file, the file, and the directive's offset in it.
    sites: HashMap<(Site, FileId, usize), Site>,
    /// How deep includes may be nested.
    pub(super) max_depth: usize,
}

impl<'a> Sources<'a> {
    pub(super) fn open(inputs: &[Input<'_>], headers: &'a Headers) -> Result<Self> {
        let mut files = Files::new(inputs, headers);
        let inputs = inputs.iter().map(|input| files.open(input)).collect::<Result<_>>()?;
        Ok(Self { files, inputs, sites: HashMap::new(), max_depth: MAX_DEPTH })
    }

    /// The text starts with `head`.
    pub(super) fn expand(
        &mut self,
        mode: Mode,
        answers: &Answers,
        head: &str,
    ) -> Result<Expansion> {
        let inputs = self.inputs.clone();
        let mut writer = Writer {
            sources: self,
            mode,
            answers,
            text: head.into(),
            lines: newlines(head.as_bytes()),
            copied: 0,
            spare: SPARE_BYTES,
            seen: HashSet::new(),
            open_files: Vec::new(),
            conditions: Vec::new(),
            unknown: None,
            expansions: HashMap::new(),
            outcomes: HashMap::new(),
            is_cut_short: false,
        };
        for (index, file) in inputs.iter().enumerate() {
            if let Some((offset, message)) = file.scan.unbalanced {
                return Err(writer.sources.files.error_at(file, offset, message));
            }
            writer.guarded(file.guard(), |writer| writer.put_file(file, Site(!index)))?;
        }
        let Writer { text, unknown, outcomes, is_cut_short, .. } = writer;
        let folders = if unknown.is_some() { self.files.all_folders() } else { Vec::new() };
        let (map, files) = (self.files.map.finish(), self.files.on_disk());
        let source = Flattened { text, map, unknown, folders, files };
        Ok(Expansion { source, outcomes, is_cut_short })
    }
}

struct Writer<'a, 'b> {
    sources: &'a mut Sources<'b>,
    mode: Mode,
    answers: &'a Answers,
    text: Vec<u8>,
    /// The newlines in `text`.
    lines: usize,
    /// The size of the files put in so far.
    copied: usize,
    /// What is left of `SPARE_BYTES`. It grows with the headers that are known to be reached, so
    /// that the number of probes grows only with the logarithm of theirs.
    spare: usize,
    seen: HashSet<FileId>,
    open_files: Vec<Rc<File>>,
    /// For each open `#if`, the number of `#line` marks before its current branch.
    conditions: Vec<usize>,
    unknown: Option<&'static str>,
    /// The latest answer for each directive, by its file and offset.
    expansions: HashMap<(FileId, usize), &'a str>,
    outcomes: HashMap<Site, (Outcome, String)>,
    is_cut_short: bool,
}

/// How far a file has been copied, and which file and line the compiler should take that for.
struct Cursor<'a> {
    file: &'a File,
    offset: usize,
    shown_as: FileId,
    line: usize,
}

impl<'a> Cursor<'a> {
    fn advance(&mut self, to: usize) -> &'a [u8] {
        let passed = &self.file.text[self.offset..to];
        self.offset = to;
        self.line += newlines(passed);
        passed
    }
}

impl Writer<'_, '_> {
    fn put_file(&mut self, file: &Rc<File>, parent: Site) -> Result<()> {
        self.copied += file.text.len() - 1;
        if self.copied > MAX_BYTES {
            return Err(SourceError::TooLarge { file: file.name.clone(), limit: MAX_BYTES }.into());
        }
        self.unknown = self.unknown.or(file.scan.unknown);
        if self.is_embedded() && file.scan.unknown.is_some() {
            self.put(include_str!("embedded.cl"));
        }
        self.seen.insert(file.id);
        self.open_files.push(file.clone());
        let depth = self.conditions.len();
        let mut cursor = Cursor { file, offset: 0, shown_as: file.id, line: 1 };
        self.mark(&cursor);
        for directive in &file.scan.directives {
            if self.is_cut_short {
                break;
            }
            self.put_code(cursor.advance(directive.span.start));
            self.put_directive(file, &mut cursor, directive, parent)?;
        }
        self.put_code(cursor.advance(file.text.len()));
        // Only a text that is cut short leaves conditions open.
        for _ in self.conditions.split_off(depth) {
            self.put("#endif\n");
        }
        self.open_files.pop();
        Ok(())
    }

    fn put_directive(
        &mut self,
        file: &Rc<File>,
        cursor: &mut Cursor<'_>,
        directive: &Directive,
        parent: Site,
    ) -> Result<()> {
        for (call, header) in &directive.has_includes {
            let is_found = !matches!(self.sources.files.find(file, header), Ok(None));
            if is_found || header.quoted || self.is_embedded() {
                self.put(cursor.advance(call.start));
                let splices = "\\\n".repeat(newlines(cursor.advance(call.end)));
                self.put(format!("{:<1$}{splices}", u8::from(is_found), call.len().min(4096)));
            } else {
                self.unknown = Some("it asks the compiler whether a header exists");
            }
        }
        let text = cursor.advance(directive.span.end);
        let is_embedded = self.is_embedded();
        let map = &mut self.sources.files.map;
        let marks = map.marks();
        match &directive.kind {
            Kind::Macro | Kind::If => {
                self.conditions.extend((directive.kind == Kind::If).then_some(marks));
                self.put(text);
                return Ok(());
            }
            Kind::Else | Kind::EndIf => {
                let marks_before = self.conditions.pop();
                self.conditions.extend((directive.kind == Kind::Else).then_some(marks));
                self.put(text);
                // The compiler does not see the marks in a branch that it skips.
                if marks_before == Some(marks) {
                    return Ok(());
                }
            }
            Kind::Include(_) | Kind::IncludeMacro(_) => self.include(file, directive, parent)?,
            Kind::Unknown if is_embedded => {
                let message = "an embedded program cannot use this directive, as the driver might \
                               read a file for it; use #include";
                self.put_error(file, directive.span.start, message);
            }
            Kind::Unknown => {
                self.put_code(text);
                return Ok(());
            }
            Kind::PragmaOnce => self.put(format!("#define {}\n", file.once_macro())),
            Kind::Line { number, file: name } => {
                if name.is_some() || cursor.shown_as == file.id {
                    cursor.shown_as = map.add_file(name.as_ref().unwrap_or(&file.name), None);
                }
                cursor.line = *number;
            }
        }
        self.mark(cursor);
        Ok(())
    }

    fn include(&mut self, file: &Rc<File>, directive: &Directive, parent: Site) -> Result<()> {
        if self.outcomes.len() >= MAX_INCLUDES {
            let file = file.name.clone();
            return Err(SourceError::TooManyIncludes { file, limit: MAX_INCLUDES }.into());
        }
        let next = Site(self.sources.sites.len());
        let site = *self.sources.sites.entry((parent, file.id, directive.operand)).or_insert(next);
        let answer = self.answers.get(&site).map(Option::as_deref);
        let (expansion, is_guess) = match answer {
            Some(Some(known)) => {
                self.expansions.insert((file.id, directive.operand), known);
                (Some(known), false)
            }
            // A directive that is reached again most likely means the same again.
            None if self.mode == Mode::Probe => {
                let guess = self.expansions.get(&(file.id, directive.operand)).copied();
                (guess, guess.is_some_and(|guess| !guess.is_empty()))
            }
            _ => (None, false),
        };
        let Sources { files, max_depth, .. } = &mut *self.sources;
        let target = Target::of(files, &self.open_files, directive, expansion, *max_depth);
        let guard = if let Target::Header(header) = &target { header.guard() } else { None };

        // A macro is reported outside the guard, which is known only while the macro is.
        let mut report = self.is_probe().then(|| format!("\"{} \"", site.0));
        if let Kind::IncludeMacro(tokens) = &directive.kind
            && let Some(report) = report.take()
        {
            self.put(format!("{report} SAFECL_LITERAL({tokens}) \"\\n\"\n"));
        }
        self.guarded(guard, |writer| {
            if let Some(report) = report {
                writer.put(format!("{report} \"\\n\"\n"));
            }
            let is_sure = writer.conditions.is_empty() && !is_guess;
            let is_reached = is_sure.then_some(true).or(answer.map(|known| known.is_some()));
            let outcome = writer.put_target(file, directive, target, site, is_reached)?;
            writer.outcomes.insert(site, (outcome, expansion.unwrap_or_default().to_owned()));
            writer.is_cut_short |= writer.mode == Mode::ProbePrefix
                && outcome != Outcome::Included
                && is_reached != Some(false);
            Ok(())
        })
    }

    /// `is_reached` is `None` if only the compiler can tell.
    fn put_target(
        &mut self,
        file: &File,
        directive: &Directive,
        target: Target,
        site: Site,
        is_reached: Option<bool>,
    ) -> Result<Outcome> {
        let is_sure = is_reached == Some(true);
        match target {
            Target::Header(header) if self.should_put_in(&header, is_reached) => {
                self.put_file(&header, site).map(|()| Outcome::Included)
            }
            Target::DriverHeader if is_sure => {
                if !self.is_probe() {
                    self.unknown = Some("it has an `#include` that is left to the compiler");
                    self.mark_line_of(file, directive.span.start);
                    self.put(&file.text[directive.span.clone()]);
                }
                Ok(Outcome::Included)
            }
            Target::Header(_) | Target::DriverHeader | Target::Unknown => {
                let message = "this #include must not depend on the driver's own headers";
                self.put_error(file, directive.operand, message);
                Ok(Outcome::LeftOut)
            }
            Target::Unreadable(error) if is_sure && !self.is_probe() => Err(error),
            Target::Unreadable(error) => {
                self.put_error(file, directive.operand, &error.to_string());
                Ok(Outcome::Failed)
            }
            Target::Invalid(file, offset, message) if is_sure && !self.is_probe() => {
                Err(self.sources.files.error_at(&file, offset, &message))
            }
            Target::Invalid(file, offset, message) => {
                self.put_error(&file, offset, &message);
                Ok(Outcome::Failed)
            }
        }
    }

    /// A header that may be reached is put in once for free, and again while there is room.
    fn should_put_in(&mut self, header: &File, is_reached: Option<bool>) -> bool {
        let cost = header.text.len() + INCLUDE_BYTES;
        let fits = self.copied + cost <= MAX_BYTES / 2 && self.outcomes.len() < MAX_INCLUDES / 2;
        match is_reached {
            Some(true) if self.is_probe() => self.spare += 3 * cost,
            Some(is_reached) => return is_reached,
            // Inside itself, a guarded header is all but sure to be skipped.
            None if header.guard().is_some()
                && self.open_files.iter().any(|open| open.id == header.id) =>
            {
                return false;
            }
            None if fits && !self.seen.contains(&header.id) => {}
            None if fits && cost <= self.spare => self.spare -= cost,
            None => return false,
        }
        true
    }

    /// Runs `body` under `#ifndef guard`, so that an include which has no effect is not reached.
    fn guarded(
        &mut self,
        guard: Option<String>,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some(guard) = guard else { return body(self) };
        self.put(format!("#ifndef {guard}\n"));
        self.conditions.push(0);
        body(self)?;
        self.conditions.pop();
        self.put("#endif\n");
        Ok(())
    }

    /// Has the compiler fail if it gets here. A probe goes on, to report that it did.
    fn put_error(&mut self, file: &File, offset: usize, message: &str) {
        if !self.is_probe() {
            let indent = " ".repeat(self.mark_line_of(file, offset).saturating_sub(2));
            self.put(format!("#{indent}error {}\n", string_literal(message)));
        }
    }

    fn is_embedded(&self) -> bool {
        self.sources.files.embedded.is_some()
    }

    fn is_probe(&self) -> bool {
        matches!(self.mode, Mode::Probe | Mode::ProbePrefix)
    }

    /// Returns the column of `offset`.
    fn mark_line_of(&mut self, file: &File, offset: usize) -> usize {
        let (line, column) = file.line_and_column(offset);
        self.mark(&Cursor { file, offset, shown_as: file.id, line });
        column
    }

    fn mark(&mut self, cursor: &Cursor<'_>) {
        let mark = self.sources.files.map.mark(self.lines + 1, cursor.shown_as, cursor.line);
        self.put(mark);
    }

    /// A probe keeps only the code's line breaks.
    fn put_code(&mut self, code: &[u8]) {
        if self.is_probe() { self.put("\n".repeat(newlines(code))) } else { self.put(code) }
    }

    fn put(&mut self, text: impl AsRef<[u8]>) {
        self.lines += newlines(text.as_ref());
        self.text.extend_from_slice(text.as_ref());
    }
}
