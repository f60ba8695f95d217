//! Reads compilers' logs.
//!
//! Every driver uses clang, and words a diagnostic in one of two ways:
//!
//! ```text
//! FILE:2:10: error: text
//! error: FILE:2:10 <Spelling=FILE:1:5>: text
//! ```

use std::collections::HashSet;

use super::{Diagnostic, Place, Severity};

/// A position as a log gives it. The column counts bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Position<'a> {
    pub(crate) file: &'a str,
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl Position<'_> {
    /// The place in a file whose text is not known.
    pub(crate) fn unmapped(self) -> Place {
        Place { file: self.file.into(), line: self.line, column: self.column, text: None }
    }
}

/// What the logs of one build say.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct ParsedLog {
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Lines that are not diagnostics, quoted source or known progress messages.
    pub(crate) unexplained: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Entry<'a> {
    severity: Severity,
    position: Option<Position<'a>>,
    message: &'a str,
    /// Where a macro has the token in its definition, in a log that gives no note for that.
    in_macro: Option<Position<'a>>,
}

const SEVERITIES: [(&str, Severity); 4] = [
    ("error: ", Severity::Error),
    ("fatal error: ", Severity::Error),
    ("warning: ", Severity::Warning),
    ("note: ", Severity::Note),
];

/// Lines that start like this say nothing about the program.
const IGNORED_LINES: [&str; 9] = [
    "Compilation ",
    "Linking ",
    "Device ",
    "Options used by backend compiler",
    "Failed to build device program",
    "Error executing LLVM compilation action",
    "remark: ",
    "(): Warning: Function ",
    "In file included from ",
];

impl ParsedLog {
    /// Parses the logs of all devices. What several of them say alike, or one twice, counts once.
    pub(crate) fn parse<'a>(
        logs: impl IntoIterator<Item = &'a str>,
        mut locate: impl FnMut(Position<'_>) -> Place,
    ) -> Self {
        let mut parsed = Self::default();
        let mut seen = HashSet::new();
        for log in logs {
            let mut lines = log.lines().peekable();
            let (mut repeated, mut after_caret) = (false, false);
            while let Some(line) = lines.next() {
                let is_quote = lines.next_if(|next| is_caret(next)).is_some();
                let is_suggestion = std::mem::replace(&mut after_caret, is_quote)
                    && line.starts_with(char::is_whitespace);
                if is_quote || is_suggestion {
                    continue;
                }
                let Some(entry) = parse_line(line) else {
                    if !line.trim().is_empty() && !IGNORED_LINES.iter().any(|c| line.starts_with(c))
                    {
                        parsed.unexplained.push(line.to_owned());
                    }
                    continue;
                };
                if entry.severity != Severity::Note {
                    repeated = !seen.insert(entry);
                }
                if !repeated {
                    parsed.diagnostics.push(Diagnostic {
                        severity: entry.severity,
                        message: entry.message.to_owned(),
                        place: entry.position.map(&mut locate),
                    });
                    parsed.diagnostics.extend(entry.in_macro.map(|position| Diagnostic {
                        severity: Severity::Note,
                        message: "expanded from this macro".to_owned(),
                        place: Some(locate(position)),
                    }));
                }
            }
        }
        parsed
    }
}

/// Whether this is the line that clang draws under quoted source.
fn is_caret(line: &str) -> bool {
    line.contains('^') && line.chars().all(|c| matches!(c, ' ' | '\t' | '|' | '^' | '~'))
}

fn parse_line(line: &str) -> Option<Entry<'_>> {
    if let Some((severity, rest)) = strip_severity(line) {
        let located = find_position(rest, |position, after| {
            let Some(spelling) = after.strip_prefix(" <Spelling=") else {
                return Some((position, None, after.strip_prefix(": ")?));
            };
            let spelt = find_position(spelling, |at, after| Some((at, after.strip_prefix(">: ")?)));
            let (spelling, message) = spelt.unwrap_or((position, after));
            // A token spelt after the macro's name is an argument, which is where others point.
            let is_argument = spelling.file == position.file
                && (spelling.line, spelling.column) > (position.line, position.column);
            // One that `##` or `#` has made is in no file.
            let is_in_macro =
                !is_argument && spelling != position && spelling.file != "<scratch space>";
            Some((
                if is_argument { spelling } else { position },
                is_in_macro.then_some(spelling),
                message,
            ))
        });
        let (position, in_macro, message) =
            located.map_or((None, None, rest), |(at, in_macro, text)| (Some(at), in_macro, text));
        return Some(Entry { severity, position, message, in_macro });
    }
    find_position(line, |position, after| {
        let (severity, message) = strip_severity(after.strip_prefix(": ")?)?;
        Some(Entry { severity, position: Some(position), message, in_macro: None })
    })
}

fn strip_severity(text: &str) -> Option<(Severity, &str)> {
    SEVERITIES.iter().find_map(|&(word, severity)| Some((severity, text.strip_prefix(word)?)))
}

/// Offers `accept` each `FILE:LINE:COLUMN` that `text` could start with, and what follows it.
fn find_position<'a, T>(
    text: &'a str,
    accept: impl Fn(Position<'a>, &'a str) -> Option<T>,
) -> Option<T> {
    text.match_indices(':').find_map(|(colon, _)| {
        let (line, rest) = strip_number(&text[colon..])?;
        let (column, rest) = strip_number(rest)?;
        accept(Position { file: &text[..colon], line, column }, rest)
    })
}

fn strip_number(text: &str) -> Option<(usize, &str)> {
    let digits = text.strip_prefix(':')?;
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let number: u32 = digits[..digits.len() - rest.len()].parse().ok()?;
    Some((number as usize, rest))
}

#[cfg(test)]
mod tests {
    use super::{ParsedLog, Severity};

    fn parse(log: &str) -> ParsedLog {
        ParsedLog::parse([log], |position| position.unmapped())
    }

    fn places(log: &str) -> Vec<(usize, usize)> {
        parse(log).diagnostics.iter().map(|d| (d.line().unwrap(), d.column().unwrap())).collect()
    }

    #[test]
    fn both_shapes_give_back_what_was_written() {
        let mut random = fastrand::Rng::with_seed(1);
        let files = ["<kernel>", "1", "/tmp/a b/é.cl", r"C:\src\k.cl", "a:1.cl"];
        let messages = ["expected ';'", "a:1:2: error: b", "error: twice", "x ? 1:2:3"];
        for _ in 0..500 {
            let (file, message) = (random.choice(files).unwrap(), random.choice(messages).unwrap());
            let (line, column) = (random.usize(1..100_000), random.usize(1..500));
            let (word, severity) = random.choice(super::SEVERITIES).unwrap();
            for log in [
                format!("{file}:{line}:{column}: {word}{message}\n"),
                format!("{word}{file}:{line}:{column}: {message}\r\n"),
            ] {
                let [found] = &parse(&log).diagnostics[..] else { panic!("{log}") };
                assert_eq!(
                    (found.severity(), found.file(), found.line(), found.column(), found.message()),
                    (severity, Some(file), Some(line), Some(column), message)
                );
            }
        }
    }

    #[test]
    fn a_macro_argument_is_blamed_and_a_macro_body_gets_a_note() {
        assert_eq!(places("error: k.cl:3:7 <Spelling=k.cl:3:9>: bad"), [(3, 9)]);
        assert_eq!(places("error: k.cl:3:7 <Spelling=k.cl:1:17>: bad"), [(3, 7), (1, 17)]);
        assert_eq!(places("error: k.cl:3:7 <Spelling=<scratch space>:9:1>: bad"), [(3, 7)]);
    }

    #[test]
    fn quoted_source_progress_and_repeats_are_dropped() {
        let warning = "k.cl:1:2: warning: hi\n#warning a:1:1: error: no\n ^\n ;\n";
        let log = format!("Compilation started\n{warning}{warning}something new\n");
        let parsed = parse(&log);
        assert_eq!(parsed.diagnostics.len(), 1);
        assert_eq!(parsed.diagnostics[0].severity(), Severity::Warning);
        assert_eq!(parsed.unexplained, ["something new"]);
    }

    #[test]
    fn any_text_parses_and_displays() {
        let pieces = [":", "1", "0", "99999999999", " ", "error: ", "é", "\n", "^", " <Spelling="];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..3000 {
            let log: String = (0..20).map(|_| random.choice(pieces).unwrap()).collect();
            let parsed = parse(&log);
            assert!(parsed.diagnostics.len() + parsed.unexplained.len() <= log.lines().count());
            assert!(parsed.diagnostics.iter().all(|found| found.to_string().starts_with("error")));
        }
    }

    /// Quadratic work would take hours.
    #[test]
    fn huge_logs_parse() {
        let many: String = (1..=100_000).map(|line| format!("k:{line}:1: error: no\n")).collect();
        assert_eq!(parse(&many).diagnostics.len(), 100_000);
        for piece in [":1", ":1:1 <Spelling="] {
            assert_eq!(parse(&format!("error: {}", piece.repeat(300_000))).diagnostics.len(), 1);
        }
    }
}
