//! Replaces each `#include` with its header.
//!
//! Conditions are left to the compiler, so a header is put in wherever it might be needed. All that
//! is tracked here is which macros are surely defined: enough to leave out a guarded header that is
//! already there, which keeps the text linear in size and ends cycles.

use std::collections::HashMap;

use super::{
    Flattened, Headers, Input, MAX_BYTES,
    files::{File, Files},
    map::FileId,
    newlines,
    scan::{Directive, HeaderName, Kind},
    string_literal,
};
use crate::error::{DeviceLog, Error, ProgramBuildFailure, Result, SourceError, Status};

/// Clang's own limit.
const MAX_DEPTH: usize = 200;
/// How often a file may be inside itself. Some include themselves on purpose, under a condition.
const MAX_RECURSION: usize = 8;
/// Starts the macro that tells which header another macro names.
const CHOICE: &str = "SAFECL_CHOICE_";
const MAX_CHOICES: usize = 64;
const MAX_INCLUDES: usize = 1 << 16;

pub(in crate::program) fn flatten(inputs: &[Input<'_>], headers: &Headers) -> Result<Flattened> {
    let mut flattener = Flattener {
        files: Files::new(inputs, headers),
        text: Vec::new(),
        lines: 0,
        copied: 0,
        includes: 0,
        unknown: None,
        open_files: Vec::new(),
        branches: Vec::new(),
        macros: HashMap::new(),
        made_sure: Vec::new(),
    };
    for input in inputs {
        let file = flattener.files.open(input)?;
        flattener.put_file(&file)?;
    }
    let Flattener { files, text, unknown, .. } = flattener;
    let folders = if unknown.is_some() { files.all_folders() } else { Vec::new() };
    Ok(Flattened { text, map: files.map, unknown, folders })
}

struct Flattener<'a> {
    files: Files<'a>,
    text: Vec<u8>,
    /// The newlines in `text`.
    lines: usize,
    /// The bytes in `text` that are the user's.
    copied: usize,
    includes: usize,
    unknown: Option<&'static str>,
    open_files: Vec<(FileId, String)>,
    branches: Vec<Branch>,
    macros: HashMap<String, Macro>,
    /// The macros that became surely defined, in order, for undoing at the end of a branch.
    made_sure: Vec<String>,
}

#[derive(Default)]
struct Macro {
    surely_defined: bool,
    /// The file and offset of its first definition.
    defined_at: Option<(FileId, usize)>,
    defined_elsewhere_too: bool,
    /// The header names among its values.
    headers: Vec<HeaderName>,
    has_other_values: bool,
}

/// The current branch of an open `#if`.
#[derive(Clone, Copy)]
struct Branch {
    /// An include guard: whatever it holds has been compiled by its end, now or earlier.
    is_guard: bool,
    /// This branch or an earlier one is surely taken, so no later one is.
    is_decided: bool,
    /// This includes the branches around it.
    reach: Reach,
    made_sure: usize,
    marks: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Never,
    Maybe,
    Always,
}

/// How far a file has been copied, and which file and line the compiler should take that for.
struct Cursor<'a> {
    file: &'a File,
    offset: usize,
    shown_as: FileId,
    line: usize,
}

impl Cursor<'_> {
    fn advance(&mut self, to: usize) -> &[u8] {
        let passed = &self.file.text[self.offset..to];
        self.offset = to;
        self.line += newlines(passed);
        passed
    }
}

impl Flattener<'_> {
    fn put_file(&mut self, file: &File) -> Result<()> {
        let once = file.scan.has_pragma_once.then(|| once_macro(file));
        if once.iter().chain(&file.scan.guard).any(|guard| self.is_sure(guard)) {
            return Ok(());
        }
        self.copied += file.text.len() - 1;
        if self.copied > MAX_BYTES {
            return Err(SourceError::TooLarge { file: file.name.clone(), limit: MAX_BYTES }.into());
        }
        if let Some((offset, message)) = file.scan.unbalanced {
            return self.fail(file, offset, message);
        }
        self.unknown = self.unknown.or(file.scan.unknown);

        self.open_files.push((file.id, file.name.clone()));
        let depth = self.branches.len();
        if let Some(once) = &once {
            self.put(format!("#ifndef {once}\n"));
        }
        let mut cursor = Cursor { file, offset: 0, shown_as: file.id, line: 1 };
        self.mark(&cursor);
        for directive in &file.scan.directives {
            self.put_directive(&mut cursor, directive, depth)?;
        }
        self.put(cursor.advance(file.text.len()));
        if file.text.trim_ascii_end().ends_with(b"\\") {
            self.put("\n");
        }
        if once.is_some() {
            self.put("#endif\n");
        }
        self.open_files.pop();
        Ok(())
    }

    /// `depth` is the number of branches around the file.
    fn put_directive(
        &mut self,
        cursor: &mut Cursor<'_>,
        directive: &Directive,
        depth: usize,
    ) -> Result<()> {
        let Directive { kind, span, operand } = directive;
        let file = cursor.file;
        match kind {
            Kind::Include(header) => self.include(cursor, directive, Some(header))?,
            Kind::IncludeMacro(name) => {
                let known = self.macros.get(name).filter(|known| !known.has_other_values);
                match &known.map(|known| known.headers.clone()).unwrap_or_default()[..] {
                    [] => self.include(cursor, directive, None)?,
                    [only] => self.include(cursor, directive, Some(only))?,
                    several => self.include_one_of(cursor, directive, name, several)?,
                }
            }
            Kind::HasInclude(header) => self.answer_has_include(cursor, directive, header)?,
            Kind::Define { name, header } => {
                if let Some(choice) = self.define(name, (file.id, *operand), header.as_ref()) {
                    // A condition cannot compare header names, so each gets a number.
                    self.put(cursor.advance(span.end));
                    self.put(format!("#undef {CHOICE}{name}\n#define {CHOICE}{name} {choice}\n"));
                    self.mark(cursor);
                }
            }
            Kind::Undef(_) if self.reach() == Reach::Never => {}
            Kind::Undef(name) => {
                self.macros.entry(name.clone()).or_default().surely_defined = false
            }
            Kind::If { when, unless } => {
                let is_guard = self.branches.len() == depth && self.has_own_guard(file);
                let is_dead = unless.as_ref().is_some_and(|name| self.is_sure(name));
                let is_taken = when.as_ref().is_some_and(|name| self.is_sure(name));
                self.open_branch(is_guard, is_dead, is_taken);
            }
            Kind::Else | Kind::EndIf => {
                let Branch { marks, is_decided, .. } = self.close_branch();
                if *kind == Kind::Else {
                    self.open_branch(false, is_decided, is_decided);
                }
                // The compiler does not see the marks in a branch that it skips.
                if marks != self.files.map.marks() {
                    self.put(cursor.advance(span.end));
                    self.mark(cursor);
                }
            }
            Kind::PragmaOnce => {
                self.take_out(cursor, directive);
                self.put(format!("#define {}\n", once_macro(file)));
                self.define(&once_macro(file), (file.id, *operand), None);
                self.mark(cursor);
            }
            Kind::Line { number, file: name } => {
                self.take_out(cursor, directive);
                if let Some(name) = name {
                    cursor.shown_as = self.files.map.add_file(name, None);
                } else if cursor.shown_as == file.id {
                    cursor.shown_as = self.files.map.add_file(&file.name, None);
                }
                cursor.line = *number;
                self.mark(cursor);
            }
        }
        Ok(())
    }

    /// `header` is `None` if only the compiler can tell which one is meant.
    fn include(
        &mut self,
        cursor: &mut Cursor<'_>,
        directive: &Directive,
        header: Option<&HeaderName>,
    ) -> Result<()> {
        let file = cursor.file;
        if self.reach() == Reach::Never {
            return Ok(());
        }
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            let file = file.name.clone();
            return Err(SourceError::TooManyIncludes { file, limit: MAX_INCLUDES }.into());
        }
        let found = header.map(|header| self.files.find(file, header)).transpose()?.flatten();
        let outcome = match (found, header) {
            (Some(found), _) => self.refuse_nesting(&found).map_or(Ok(found), Err),
            (None, Some(header)) if header.quoted => Err(self.not_found(file, header)),
            // It may be one of the driver's own.
            (None, _) => {
                self.files.prefer_folder_of(file);
                self.unknown = Some("it has an `#include` that is left to the compiler");
                return Ok(());
            }
        };
        if cursor.offset < directive.span.end {
            self.take_out(cursor, directive);
        }
        match outcome {
            Ok(found) => self.put_file(&found)?,
            Err(message) => self.fail(file, directive.operand, &message)?,
        }
        self.mark(cursor);
        Ok(())
    }

    /// Puts in each header that the macro `name` may stand for, under the condition that it does.
    fn include_one_of(
        &mut self,
        cursor: &mut Cursor<'_>,
        directive: &Directive,
        name: &str,
        headers: &[HeaderName],
    ) -> Result<()> {
        for header in headers.iter().filter(|header| !header.quoted) {
            if self.files.find(cursor.file, header)?.is_none() {
                return self.include(cursor, directive, None);
            }
        }
        self.take_out(cursor, directive);
        self.put(format!("#ifndef {name}\n"));
        self.open_branch(false, false, false);
        self.fail(cursor.file, directive.operand, &format!("'{name}' is not defined"))?;
        self.close_branch();
        for (choice, header) in headers.iter().enumerate() {
            self.put(format!("#elif {CHOICE}{name} == {choice}\n"));
            self.open_branch(false, false, false);
            self.include(cursor, directive, Some(header))?;
            self.close_branch();
        }
        self.put("#endif\n");
        self.mark(cursor);
        Ok(())
    }

    fn answer_has_include(
        &mut self,
        cursor: &mut Cursor<'_>,
        directive: &Directive,
        header: &HeaderName,
    ) -> Result<()> {
        let found = self.files.find(cursor.file, header)?.is_some();
        if !found && !header.quoted {
            self.unknown = Some("it asks the compiler whether a header exists");
            return Ok(());
        }
        self.put(cursor.advance(directive.span.start));
        let call = cursor.advance(directive.span.end);
        let splices = "\\\n".repeat(newlines(call));
        self.put(format!("{:<1$}{splices}", u8::from(found), call.len().min(4096)));
        Ok(())
    }

    fn refuse_nesting(&self, header: &File) -> Option<String> {
        let entries: Vec<_> =
            (0..self.open_files.len()).filter(|&at| self.open_files[at].0 == header.id).collect();
        if let Some(&last) = entries.get(MAX_RECURSION - 1) {
            let cycle: String =
                self.open_files[last..].iter().map(|(_, name)| format!("{name} -> ")).collect();
            return Some(format!("include cycle: {cycle}{}; add an include guard", header.name));
        }
        (self.open_files.len() >= MAX_DEPTH)
            .then(|| format!("includes are nested more than {MAX_DEPTH} deep"))
    }

    fn not_found(&self, includer: &File, header: &HeaderName) -> String {
        let folders = self.files.searched(includer, header).into_iter().map(|folder| {
            let is_current = folder.as_os_str().is_empty();
            if is_current { "the current folder".into() } else { format!("'{}'", folder.display()) }
        });
        format!("'{}' file not found in {}", header.path, folders.collect::<Vec<_>>().join(", "))
    }

    /// Fails now if the compiler would surely get here, and else has it fail if it does.
    fn fail(&mut self, file: &File, offset: usize, message: &str) -> Result<()> {
        if self.reach() == Reach::Always {
            return Err(self.error_at(file, offset, message));
        }
        let (line, column) = file.line_and_column(offset);
        self.mark(&Cursor { file, offset, shown_as: file.id, line });
        let indent = " ".repeat(column.saturating_sub(2));
        self.put(format!("#{indent}error {}\n", string_literal(message)));
        Ok(())
    }

    fn error_at(&self, file: &File, offset: usize, message: &str) -> Error {
        let (line, column) = file.line_and_column(offset);
        let map = &self.files.map;
        let log = format!("{}:{line}:{column}: error: {message}\n", map.marker(file.id));
        let logs = vec![DeviceLog { device: String::new(), log }];
        ProgramBuildFailure::located(Status::BUILD_PROGRAM_FAILURE, logs, map.locator()).into()
    }

    fn reach(&self) -> Reach {
        self.branches.last().map_or(Reach::Always, |branch| branch.reach)
    }

    fn open_branch(&mut self, is_guard: bool, is_dead: bool, is_decided: bool) {
        let reach = match (is_dead, is_guard) {
            (true, _) => Reach::Never,
            (false, false) => Reach::Maybe,
            (false, true) => Reach::Always,
        };
        self.branches.push(Branch {
            is_guard,
            is_decided,
            reach: reach.min(self.reach()),
            made_sure: self.made_sure.len(),
            marks: self.files.map.marks(),
        });
    }

    fn close_branch(&mut self) -> Branch {
        let branch = self.branches.pop().expect("only files with balanced conditions are copied");
        if !branch.is_guard {
            for name in self.made_sure.split_off(branch.made_sure) {
                self.macros.entry(name).or_default().surely_defined = false;
            }
        }
        branch
    }

    /// Returns the position of `header` among the macro's headers.
    fn define(
        &mut self,
        name: &str,
        at: (FileId, usize),
        header: Option<&HeaderName>,
    ) -> Option<usize> {
        if self.reach() == Reach::Never {
            return None;
        }
        let known = self.macros.entry(name.to_owned()).or_default();
        known.defined_elsewhere_too |= *known.defined_at.get_or_insert(at) != at;
        if !std::mem::replace(&mut known.surely_defined, true) {
            self.made_sure.push(name.to_owned());
        }
        let header = header.filter(|_| known.headers.len() < MAX_CHOICES);
        known.has_other_values |= header.is_none();
        known.headers.extend(header.filter(|header| !known.headers.contains(header)).cloned());
        known.headers.iter().position(|other| Some(other) == header)
    }

    fn is_sure(&self, name: &str) -> bool {
        self.macros.get(name).is_some_and(|known| known.surely_defined)
    }

    /// Whether the file has a guard that no other file defines, to switch it off.
    fn has_own_guard(&self, file: &File) -> bool {
        file.scan.guard.as_ref().is_some_and(|guard| {
            self.macros.get(guard).is_none_or(|known| {
                !known.defined_elsewhere_too && known.defined_at.is_none_or(|(id, _)| id == file.id)
            })
        })
    }

    /// Copies up to the directive, and skips it.
    fn take_out(&mut self, cursor: &mut Cursor<'_>, directive: &Directive) {
        self.put(cursor.advance(directive.span.start));
        cursor.advance(directive.span.end);
    }

    fn mark(&mut self, cursor: &Cursor<'_>) {
        let mark = self.files.map.mark(self.lines + 1, cursor.shown_as, cursor.line);
        self.put(mark);
    }

    fn put(&mut self, text: impl AsRef<[u8]>) {
        self.lines += newlines(text.as_ref());
        self.text.extend_from_slice(text.as_ref());
    }
}

/// `#pragma once` means nothing in a single text, so it becomes a guard with this macro.
fn once_macro(file: &File) -> String {
    format!("SAFECL_ONCE_{}", file.id.0)
}
