//! Finds, reads and scans the files of one program, each once.

use std::{
    cell::OnceCell,
    collections::HashMap,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
};

use super::{
    EmbeddedFolder, Headers, Input, MAX_BYTES,
    scan::{HeaderName, Scan, scan},
    tidy,
};
use crate::{
    error::{DeviceLog, Error, ProgramBuildFailure, Result, SourceError, Status},
    program::diagnostics::{FileId, SourceMap},
};

pub(super) struct File {
    pub(super) id: FileId,
    pub(super) name: String,
    /// Without a byte order mark, and with `\n` at the end of every line.
    pub(super) text: Arc<[u8]>,
    pub(super) scan: Scan,
    /// The folder part of its path or name.
    folder: PathBuf,
    /// Whether it has a path, on disk or in the embedded folder, and not just a name.
    has_path: bool,
    line_starts: OnceCell<Vec<usize>>,
}

impl File {
    /// The macro that makes the whole file count for nothing once it is defined.
    pub(super) fn guard(&self) -> Option<String> {
        self.scan.has_pragma_once.then(|| self.once_macro()).or_else(|| self.scan.guard.clone())
    }

    /// `#pragma once` means nothing in a single text, so it becomes a guard with this macro.
    pub(super) fn once_macro(&self) -> String {
        format!("SAFECL_ONCE_{}", self.id.0)
    }

    /// Both from 1, and the column in bytes.
    pub(super) fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            (0..self.text.len()).filter(|&at| at == 0 || self.text[at - 1] == b'\n').collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, offset - starts[line - 1] + 1)
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    InMemory(PathBuf),
    OnDisk(PathBuf),
    Embedded(usize),
}

type Found = Result<Option<Rc<File>>>;

pub(super) struct Files<'a> {
    pub(super) map: SourceMap,
    pub(super) embedded: Option<EmbeddedFolder>,
    in_memory: HashMap<PathBuf, &'a (String, Vec<u8>)>,
    /// The include folders, and then those of the sources.
    folders: Vec<PathBuf>,
    loaded: HashMap<Identity, Result<Rc<File>>>,
    found: HashMap<(FileId, HeaderName), Found>,
}

impl<'a> Files<'a> {
    pub(super) fn new(inputs: &[Input<'_>], headers: &'a Headers) -> Self {
        let of_files = inputs.iter().filter_map(|input| match input {
            Input::File(path) => Some(folder_of(path)),
            Input::Text { .. } => None,
        });
        let in_memory = headers.in_memory.iter().map(|entry| (tidy(entry.0.as_ref()), entry));
        Self {
            map: SourceMap::default(),
            embedded: headers.embedded,
            in_memory: in_memory.collect(),
            folders: headers.folders.iter().cloned().chain(of_files).collect(),
            loaded: HashMap::new(),
            found: HashMap::new(),
        }
    }

    pub(super) fn open(&mut self, input: &Input<'_>) -> Result<Rc<File>> {
        match input {
            Input::Text { name, text } => self.add(Path::new(&**name), text, false),
            Input::File(path) => self.read(path),
        }
    }

    /// The header that `includer` means by `header`. The answer never changes.
    pub(super) fn find(&mut self, includer: &File, header: &HeaderName) -> Found {
        let key = (includer.id, header.clone());
        let found = self.found.get(&key).cloned().unwrap_or_else(|| self.search(includer, header));
        self.found.insert(key, found.clone());
        found
    }

    fn search(&mut self, includer: &File, header: &HeaderName) -> Found {
        let names = [tidy(&includer.folder.join(&header.path)), tidy(header.path.as_ref())];
        let in_memory =
            names.into_iter().find_map(|name| Some((*self.in_memory.get(&name)?, name)));
        if let Some(((name, text), tidied)) = in_memory {
            let add = |files: &mut Self| files.add(name.as_ref(), text, false);
            return self.once(Identity::InMemory(tidied), add).map(Some);
        }
        let mut paths = self.searched(includer, header).into_iter().map(|f| f.join(&header.path));
        let embedded = self.embedded;
        let exists = |path: &PathBuf| match embedded {
            Some(folder) => folder.find(path).is_some(),
            None => path.is_file(),
        };
        paths.find(exists).map(|path| self.read(&path)).transpose()
    }

    /// A failure as the compiler would report it.
    pub(super) fn error_at(&self, file: &File, offset: usize, message: &str) -> Error {
        let (line, column) = file.line_and_column(offset);
        let map = &self.map;
        let log = format!("{}:{line}:{column}: error: {message}\n", map.marker(file.id));
        let logs = vec![DeviceLog { device: String::new(), log }];
        ProgramBuildFailure::located(Status::BUILD_PROGRAM_FAILURE, logs, map.locator()).into()
    }

    /// The folders that are searched, in order. The empty path is the current one.
    pub(super) fn searched(&self, includer: &File, header: &HeaderName) -> Vec<PathBuf> {
        let beside = (includer.has_path && header.quoted).then(|| includer.folder.clone());
        let current = (!includer.has_path).then(PathBuf::new);
        let mut folders: Vec<_> =
            beside.into_iter().chain(self.folders.iter().cloned()).chain(current).collect();
        folders.dedup();
        folders
    }

    /// The files on disk that were opened, in order.
    pub(super) fn on_disk(&self) -> Vec<PathBuf> {
        let paths = self.loaded.keys().filter_map(|identity| match identity {
            Identity::OnDisk(path) => Some(path.clone()),
            _ => None,
        });
        let mut paths: Vec<_> = paths.collect();
        paths.sort();
        paths
    }

    /// Every folder on disk that a header could come from.
    pub(super) fn all_folders(&self) -> Vec<PathBuf> {
        if self.embedded.is_some() {
            return Vec::new();
        }
        let files = self.loaded.values().flatten().filter(|file| file.has_path);
        let mut others: Vec<_> = files.map(|file| file.folder.clone()).collect();
        others.sort();
        others.dedup();
        others.retain(|folder| !self.folders.contains(folder));
        [self.folders.clone(), others].concat()
    }

    fn once(
        &mut self,
        identity: Identity,
        load: impl FnOnce(&mut Self) -> Result<Rc<File>>,
    ) -> Result<Rc<File>> {
        let file = self.loaded.get(&identity).cloned().unwrap_or_else(|| load(self));
        self.loaded.insert(identity, file.clone());
        file
    }

    fn read(&mut self, path: &Path) -> Result<Rc<File>> {
        if let Some(folder) = self.embedded {
            let missing = || SourceError::NotEmbedded { path: path.into(), folder: folder.path };
            let (number, bytes) = folder.find(path).ok_or_else(missing)?;
            return self.once(Identity::Embedded(number), |files| files.add(path, bytes, true));
        }
        // A pipe has no canonical path, and a missing file is reported below.
        let identity = Identity::OnDisk(fs::canonicalize(path).unwrap_or_else(|_| path.into()));
        self.once(identity, |files| {
            let bytes = read_limited(path)
                .map_err(|cause| SourceError::Read { path: path.into(), cause: cause.into() })?;
            files.add(path, &bytes, true)
        })
    }

    fn add(&mut self, path: &Path, bytes: &[u8], has_path: bool) -> Result<Rc<File>> {
        let in_crate = self.embedded.filter(|_| has_path).map(|folder| folder.locate(path));
        let name = in_crate.as_deref().unwrap_or(path).display().to_string();
        if bytes.len() > MAX_BYTES {
            return Err(SourceError::TooLarge { file: name, limit: MAX_BYTES }.into());
        }
        if bytes.contains(&0) {
            let line = 1 + bytes.iter().take_while(|&&b| b != 0).filter(|&&b| b == b'\n').count();
            return Err(SourceError::Nul { file: name, line }.into());
        }
        let text: Arc<[u8]> = with_plain_lines(bytes).into();
        let id = self.map.add_file(&name, Some(text.clone()));
        Ok(Rc::new(File {
            id,
            name,
            scan: scan(&text),
            text,
            folder: folder_of(path),
            has_path,
            line_starts: OnceCell::new(),
        }))
    }
}

/// Reads at most one byte more than the limit.
fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(16 << 10);
    fs::File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Other bytes stay as they are, so a string literal keeps its value in any encoding.
fn with_plain_lines(bytes: &[u8]) -> Vec<u8> {
    let mut pieces = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).split(|&b| b == b'\r');
    let mut text = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        text.push(b'\n');
        text.extend(piece.strip_prefix(b"\n").unwrap_or(piece));
    }
    if !text.ends_with(b"\n") {
        text.push(b'\n');
    }
    // A last backslash must not join the next file's first line to this one.
    if text.trim_ascii_end().ends_with(b"\\") {
        text.push(b'\n');
    }
    text
}

fn folder_of(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).into()
}
