//! One message of a compiler, and how it is shown.

use std::{fmt, sync::Arc};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// More about the diagnostic before it.
    Note,
    /// The program builds all the same.
    Warning,
    /// The program does not build.
    Error,
}

/// One message of the compiler, at its place in the user's own files. It displays as rustc's do.
///
/// ```
/// use safecl::{Context, Device, Error, Program, error::Severity};
///
/// let context = Context::new(&Device::best()?)?;
/// let built = Program::builder().source("k.cl", "kernel void k() { oops; }").build(&context);
/// let Err(Error::ProgramBuildFailure(failure)) = built else { panic!() };
///
/// let first = &failure.diagnostics()[0];
/// assert_eq!(first.severity(), Severity::Error);
/// assert_eq!((first.file(), first.line(), first.column()), (Some("k.cl"), Some(1), Some(19)));
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) place: Option<Place>,
}

/// A position in a file, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) file: Arc<str>,
    pub(crate) line: usize,
    pub(crate) column: usize,
    /// The line's text, if the file is known. `column` then counts characters, else bytes.
    pub(crate) text: Option<Arc<str>>,
}

impl Diagnostic {
    /// How serious it is.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What the compiler said, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file's path, or the name that a source or header in memory was given.
    pub fn file(&self) -> Option<&str> {
        self.place.as_ref().map(|place| &*place.file)
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.line)
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.column)
    }

    /// The text of that line, unless it is in one of the driver's own files.
    pub fn source_line(&self) -> Option<&str> {
        self.place.as_ref()?.text.as_deref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.severity {
            Severity::Note => Level::NOTE,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let group = Group::with_title(level.primary_title(&self.message));
        let group = match &self.place {
            None => group,
            Some(Place { file, line, column, text: None }) => {
                group.element(Origin::path(&**file).line(*line).char_column(*column))
            }
            Some(Place { file, line, column, text: Some(text) }) => group.element(
                Snippet::source(&**text)
                    .path(&**file)
                    .line_start(*line)
                    .annotation(AnnotationKind::Primary.span(word_at(text, *column))),
            ),
        };
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

/// The bytes of the word that starts at `column`; none if no word does.
fn word_at(text: &str, column: usize) -> std::ops::Range<usize> {
    let start = text.char_indices().nth(column.saturating_sub(1)).map_or(text.len(), |(at, _)| at);
    let after = text[start..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    start..text.len() - after.len()
}
