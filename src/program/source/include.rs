//! One `#include`: what it refers to, and what is known about it.

use std::{collections::HashMap, rc::Rc};

use super::{
    files::{File, Files},
    scan::{Directive, HeaderName, Kind, header_name},
};
use crate::error::{Error, SourceError};

/// An `#include`, as reached through one chain of other includes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Site(pub(super) usize);

/// What probes found: `None` for a site that is not reached, and else what its macro expands to,
/// which is empty for a plain name.
pub(super) type Answers = HashMap<Site, Option<String>>;

/// What became of a site.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Included,
    /// The text is incomplete if the compiler reaches it.
    LeftOut,
    /// The program is in error if the compiler reaches it.
    Failed,
}

/// What a site refers to. Errors count only if the compiler reaches the directive.
pub(super) enum Target {
    Header(Rc<File>),
    /// A `<name>` that is not found, which may be one of the driver's own.
    DriverHeader,
    /// A macro that the compiler has not been asked about.
    Unknown,
    Unreadable(Error),
    /// An error at an offset in a file.
    Invalid(Rc<File>, usize, String),
}

impl Target {
    /// `directive` is in the last of `open_files`, each of which includes the next. `expansion` is
    /// that of its macro, if it has one and that is known.
    pub(super) fn of(
        files: &mut Files<'_>,
        open_files: &[Rc<File>],
        directive: &Directive,
        expansion: Option<&str>,
        max_depth: usize,
    ) -> Self {
        let file = open_files.last().expect("a directive is in a file");
        let invalid = |message| Self::Invalid(file.clone(), directive.operand, message);
        let name = match (&directive.kind, expansion) {
            (Kind::Include(name), _) => name.clone(),
            (_, None) => return Self::Unknown,
            (_, Some(text)) => match header_name(text.as_bytes()) {
                Some((name, _)) => name,
                None => return invalid(format!("expected \"name\" or <name>, found `{text}`")),
            },
        };
        match files.find(file, &name) {
            Err(error) => Self::Unreadable(error),
            Ok(None) if name.quoted || files.embedded.is_some() => {
                invalid(not_found(files, file, &name))
            }
            Ok(None) => Self::DriverHeader,
            Ok(Some(header)) => match header.scan.unbalanced {
                Some((offset, message)) => Self::Invalid(header, offset, message.into()),
                None if open_files.len() >= max_depth => invalid(too_deep(open_files, &header)),
                None => Self::Header(header),
            },
        }
    }
}

fn too_deep(open_files: &[Rc<File>], header: &File) -> String {
    let first = open_files.iter().enumerate().find_map(|(end, file)| {
        Some(open_files[..end].iter().position(|earlier| earlier.id == file.id)?..=end)
    });
    let Some(cycle) = first.filter(|_| open_files.iter().any(|open| open.id == header.id)) else {
        return format!("includes are nested more than {} deep", open_files.len());
    };
    let names: Vec<_> = open_files[cycle].iter().map(|file| &*file.name).collect();
    format!("include cycle: {}; add an include guard", names.join(" -> "))
}

fn not_found(files: &Files<'_>, includer: &File, header: &HeaderName) -> String {
    let folders = files.searched(includer, header).into_iter().map(|folder| {
        if let Some(embedded) = files.embedded {
            return format!("the embedded folder '{}'", embedded.locate(&folder).display());
        }
        let is_current = folder.as_os_str().is_empty();
        if is_current { "the current folder".into() } else { format!("'{}'", folder.display()) }
    });
    let folders = folders.collect::<Vec<_>>().join(", ");
    let advice = if files.embedded.is_some() { SourceError::IF_NEWLY_ADDED } else { "" };
    format!("'{}' file not found in {folders}{advice}", header.path)
}
