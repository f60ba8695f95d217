//! Turns sources, headers and defines into the one text that a driver compiles.
//!
//! Files are found and read here, not by the driver. So paths and encodings behave the same
//! everywhere, headers can live in memory, and the text is all that a cache key needs to cover.
//!
//! No condition is evaluated and no macro is expanded here. An `#include "name"` is replaced by its
//! header where it stands, and the compiler skips it or not. Where that is not enough, as for
//! `#include MACRO` or a header that includes itself, a probe program asks the compiler which
//! includes it reaches.

mod define;
mod embedded;
mod expand;
mod files;
mod include;
mod probe;
mod scan;
#[cfg(test)]
mod tests;

use std::{
    borrow::Cow,
    path::{Component, Path, PathBuf},
};

pub use self::{define::DefineValue, embedded::EmbeddedFolder};
pub(super) use self::{
    define::define_lines,
    probe::{PROBE_KERNEL, code_probe, flatten, reported_code},
    scan::{blank_comments, is_word_byte, tokens},
};
use super::diagnostics::SourceMap;

/// The most bytes of source in one program, headers included.
const MAX_BYTES: usize = 64 << 20;

/// One of the sources that are compiled one after the other.
#[derive(Clone)]
pub(super) enum Input<'a> {
    Text { name: Cow<'a, str>, text: Cow<'a, [u8]> },
    File(Cow<'a, Path>),
}

impl<'a> Input<'a> {
    pub(super) fn text(name: &'a str, text: &'a [u8]) -> Self {
        Self::Text { name: name.into(), text: text.into() }
    }

    pub(super) fn borrowed(&self) -> Input<'_> {
        match self {
            Self::Text { name, text } => Input::text(name, text),
            Self::File(path) => Input::File(Cow::Borrowed(path)),
        }
    }
}

/// Where headers are looked for, besides the folders of the files themselves.
#[derive(Clone, Default)]
pub(super) struct Headers {
    pub(super) in_memory: Vec<(String, Vec<u8>)>,
    pub(super) folders: Vec<PathBuf>,
    /// What takes the place of the disk, for sources too.
    pub(super) embedded: Option<EmbeddedFolder>,
}

/// A program as one text.
#[derive(Clone, Default)]
pub(super) struct Flattened {
    pub(super) text: Vec<u8>,
    pub(super) map: SourceMap,
    /// Why the text alone does not determine the program, if it does not.
    pub(super) unknown: Option<&'static str>,
    /// Where the driver should look for any header that is left to it.
    pub(super) folders: Vec<PathBuf>,
    /// The files on disk that were read for it, in order.
    pub(super) files: Vec<PathBuf>,
}

impl Flattened {
    /// Adds whole lines of the crate's own, which diagnostics will call `name`.
    pub(super) fn append(&mut self, name: &str, lines: &str) {
        let file = self.map.add_file(name, None);
        let mark = self.map.mark(newlines(&self.text) + 1, file, 1);
        self.text.extend(mark.bytes().chain(lines.bytes()));
    }
}

fn newlines(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}

/// `text` as a string literal of OpenCL C.
fn string_literal(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        match c {
            // Two question marks could start a trigraph.
            '"' | '\\' | '?' => literal.extend(['\\', c]),
            c if c.is_ascii_control() => literal += &format!("\\{:03o}", u32::from(c)),
            c => literal.push(c),
        }
    }
    literal + "\""
}

/// Resolves `.` and `..` in the name of a file that is not on disk.
fn tidy(name: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    name.components().for_each(|component| follow(&mut tidied, component));
    tidied
}

fn follow(path: &mut PathBuf, component: Component<'_>) {
    match component {
        Component::CurDir => {}
        Component::ParentDir if path.file_name().is_some() => drop(path.pop()),
        other => path.push(other),
    }
}
