//! From positions in a driver's log back to the user's files.
//!
//! The text marks every part with `#line`, which keeps `__LINE__` and `__FILE__` right. Most
//! drivers then name those files in their logs; NVIDIA and Oclgrind count lines of the whole text.

use std::{collections::HashMap, sync::Arc};

use crate::error::{Place, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::program) struct FileId(pub(in crate::program) usize);

#[derive(Clone, Default)]
pub(in crate::program) struct SourceMap {
    files: Vec<MappedFile>,
    by_marker: HashMap<String, FileId>,
    /// In the order of their starts.
    segments: Vec<Segment>,
}

#[derive(Clone)]
struct MappedFile {
    name: Arc<str>,
    /// Its name in `#line`: unique, and with nothing that needs escaping.
    marker: String,
    text: Option<Arc<[u8]>>,
}

/// From line `start` of the whole text on, lines are those of `file` from `line` on.
#[derive(Clone, Copy)]
struct Segment {
    start: usize,
    file: FileId,
    line: usize,
}

/// Whether a driver that ignores `#line` might call the whole text this.
fn names_whole_text(name: &str) -> bool {
    matches!(name, "<kernel>" | "input.cl") || name.bytes().all(|byte| byte.is_ascii_digit())
}

impl SourceMap {
    pub(in crate::program) fn add_file(&mut self, name: &str, text: Option<Arc<[u8]>>) -> FileId {
        let id = FileId(self.files.len());
        let mut marker = name
            .replace('\\', "/")
            .replace(|c: char| c.is_control() || matches!(c, '"' | '?'), "_")
            .replace(": ", "_ ");
        // A file that the user's own `#line` names is often named again.
        let same = self.by_marker.get(&marker).filter(|same| self.files[same.0].text.is_none());
        if let (Some(&same), None) = (same, &text) {
            return same;
        }
        while names_whole_text(&marker) || self.by_marker.contains_key(&marker) {
            marker += &format!("#{}", id.0);
        }
        self.by_marker.insert(marker.clone(), id);
        self.files.push(MappedFile { name: name.into(), marker, text });
        id
    }

    pub(in crate::program) fn marker(&self, file: FileId) -> &str {
        &self.files[file.0].marker
    }

    /// The `#line` directive to put on line `at` of the whole text.
    pub(in crate::program) fn mark(&mut self, at: usize, file: FileId, line: usize) -> String {
        self.segments.push(Segment { start: at + 1, file, line });
        format!("#line {line} \"{}\"\n", self.marker(file))
    }

    /// The map of the text that has just been written. This one starts again, with the same files.
    pub(in crate::program) fn finish(&mut self) -> Self {
        Self { segments: std::mem::take(&mut self.segments), ..self.clone() }
    }

    /// Comments to put before the text, whose line `n` shows line `n` of each file. The map
    /// allows for them from now on.
    pub(in crate::program) fn quote_files(&mut self) -> String {
        let mut quotes = Vec::<String>::new();
        for MappedFile { marker, text, .. } in &self.files {
            let text = String::from_utf8_lossy(text.as_deref().unwrap_or_default());
            // The last quote stays empty, so that a backslash cannot extend one into the text.
            quotes.resize(quotes.len().max(text.lines().count() + 1), String::new());
            let lines = quotes.iter_mut().zip(text.lines().map(str::trim));
            for (quote, line) in lines.filter(|(_, line)| !line.is_empty()) {
                let separator = if quote.is_empty() { " " } else { "  // " };
                quote.extend([separator, marker, ": ", line]);
            }
        }
        self.segments.iter_mut().for_each(|segment| segment.start += quotes.len());
        quotes.iter().flat_map(|quote| ["//", quote, "\n"]).collect()
    }

    pub(in crate::program) fn marks(&self) -> usize {
        self.segments.len()
    }

    /// A function that maps positions. It splits each file into lines once.
    pub(in crate::program) fn locator(&self) -> impl FnMut(Position<'_>) -> Place {
        let mut lines_of = HashMap::<FileId, Vec<&[u8]>>::new();
        let mut decoded = HashMap::<(FileId, usize), Arc<str>>::new();
        move |position| {
            let Some((id, line)) = self.resolve(position) else { return position.unmapped() };
            let file = &self.files[id.0];
            let mut place = Place { file: file.name.clone(), line, ..position.unmapped() };
            let lines = lines_of.entry(id).or_insert_with(|| {
                file.text.iter().flat_map(|text| text.split_inclusive(|&b| b == b'\n')).collect()
            });
            let (bytes, column) = match (lines.get(line.wrapping_sub(1)), lines.last()) {
                (Some(bytes), _) => (bytes, position.column),
                // An error at the end of the input belongs after the last thing written.
                (None, Some(last)) => {
                    place.line = lines.len();
                    (last, last.len())
                }
                (None, None) => return place,
            };
            let bytes = &bytes[..bytes.len() - 1];
            let before = &bytes[..column.saturating_sub(1).min(bytes.len())];
            place.column = 1 + String::from_utf8_lossy(before).chars().count();
            let text = decoded.entry((id, place.line));
            place.text =
                Some(text.or_insert_with(|| String::from_utf8_lossy(bytes).into()).clone());
            place
        }
    }

    fn resolve(&self, position: Position<'_>) -> Option<(FileId, usize)> {
        if !names_whole_text(position.file) {
            return Some((*self.by_marker.get(position.file)?, position.line));
        }
        let following = self.segments.partition_point(|segment| segment.start <= position.line);
        let segment = self.segments[..following].last()?;
        Some((segment.file, segment.line + (position.line - segment.start)))
    }
}
