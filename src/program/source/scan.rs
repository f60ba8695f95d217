//! Finds the preprocessor directives of one file.

use std::ops::Range;

/// The operand of an `#include`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct HeaderName {
    pub(super) path: String,
    /// `"path"` and not `<path>`.
    pub(super) quoted: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Include(HeaderName),
    /// An `#include` of whatever these tokens expand to.
    IncludeMacro(String),
    /// It defines, removes, saves or restores a macro.
    Macro,
    If,
    /// An `#else` or `#elif`.
    Else,
    EndIf,
    PragmaOnce,
    Line {
        number: usize,
        file: Option<String>,
    },
    /// Only the compiler understands it, and may read a file for it.
    Unknown,
}

#[derive(Debug)]
pub(super) struct Directive {
    pub(super) kind: Kind,
    /// The whole logical line with its newline.
    pub(super) span: Range<usize>,
    /// Where the operand starts.
    pub(super) operand: usize,
    /// Each `__has_include(header)` in it.
    pub(super) has_includes: Vec<(Range<usize>, HeaderName)>,
}

#[derive(Debug, Default)]
pub(super) struct Scan {
    pub(super) directives: Vec<Directive>,
    /// The macro of an `#ifndef` around the whole file.
    pub(super) guard: Option<String>,
    pub(super) has_pragma_once: bool,
    /// The offset of a comment or condition that would run on into other files, and the error.
    pub(super) unbalanced: Option<(usize, &'static str)>,
    /// Why the text alone does not determine what it compiles to, if it does not.
    pub(super) unknown: Option<&'static str>,
}

pub(in crate::program) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Words, and single characters of anything else. Literals are left out.
pub(in crate::program) fn tokens(code: &str) -> impl Iterator<Item = &str> {
    let mut rest = code;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_ascii_start();
            let (&first, after) = rest.as_bytes().split_first()?;
            if let b'"' | b'\'' = first {
                let mut escaped = false;
                let end = after.iter().position(|&byte| {
                    let ends = byte == b'\n' || (byte == first && !escaped);
                    escaped = byte == b'\\' && !escaped;
                    ends
                });
                rest = end.map_or("", |end| &rest[end + 2..]);
                continue;
            }
            let length = rest.bytes().take_while(|&byte| is_word_byte(byte)).count().max(1);
            let token;
            (token, rest) = rest.split_at(length);
            return Some(token);
        }
    })
}

/// `text` with spaces for its comments and line splices, so that offsets stay and lines are logical
/// ones; and the start of a comment that never ends.
pub(in crate::program) fn blank_comments(text: &[u8]) -> (Vec<u8>, Option<usize>) {
    enum State {
        Code,
        Literal(u8),
        LineComment,
        BlockComment(usize),
    }

    let mut code = vec![b' '; text.len()];
    let mut state = State::Code;
    let mut at = skip_splices(text, 0);
    while let Some(&byte) = text.get(at) {
        let second = skip_splices(text, at + 1);
        let (mut keep, mut takes_two) = (matches!(state, State::Code | State::Literal(_)), false);
        match (&state, byte, text.get(second)) {
            (State::Code, b'/', Some(b'/')) => (state, keep) = (State::LineComment, false),
            (State::Code, b'/', Some(b'*')) => {
                (state, keep, takes_two) = (State::BlockComment(at), false, true);
            }
            (State::Code, b'"' | b'\'', _) => state = State::Literal(byte),
            (State::Literal(_), b'\\', Some(&escaped)) if escaped != b'\n' => {
                (code[second], takes_two) = (escaped, true);
            }
            (&State::Literal(quote), ..) if byte == quote => state = State::Code,
            (State::Literal(_) | State::LineComment, b'\n', _) => {
                (state, keep) = (State::Code, true)
            }
            (State::BlockComment(_), b'*', Some(b'/')) => (state, takes_two) = (State::Code, true),
            _ => {}
        }
        if keep {
            code[at] = byte;
        }
        at = if takes_two { skip_splices(text, second + 1) } else { second };
    }
    (code, if let State::BlockComment(start) = state { Some(start) } else { None })
}

/// Skips backslashes that end a line. Clang allows spaces after them.
fn skip_splices(text: &[u8], mut at: usize) -> usize {
    while text.get(at) == Some(&b'\\') {
        let spaces = text[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if text.get(at + 1 + spaces) != Some(&b'\n') {
            break;
        }
        at += spaces + 2;
    }
    at
}

/// `text` must end its lines with `\n` alone.
pub(super) fn scan(text: &[u8]) -> Scan {
    let (mut code, unterminated_comment) = blank_comments(text);
    let unbalanced = unterminated_comment.map(|start| (start, "unterminated /* comment"));
    let mut scan = Scan { unbalanced, ..Scan::default() };
    let mut open_conditions = Vec::new();
    let (mut start, mut is_first) = (0, true);
    for line in code.split_inclusive_mut(|&byte| byte == b'\n') {
        let span = start..start + line.len();
        start = span.end;
        // Clang skips Unicode's spaces too, which come with code that is pasted from the web.
        let Some(first) = line.iter().position(u8::is_ascii_graphic) else { continue };
        let trimmed = &line[first..];
        let hashes: [&[u8]; 3] = [b"#", b"%:", b"??="];
        let rest = hashes.iter().find_map(|hash| trimmed.strip_prefix(*hash)).unwrap_or_default();
        let (name, operand) = word(rest);
        let (name_at, operand_at) =
            (span.end - rest.trim_ascii_start().len(), span.end - operand.len());
        let kind = parse_directive(&name, operand);
        if kind == Some(Kind::Unknown) {
            scan.unknown = Some("it has a directive that only the compiler understands");
        }
        if std::mem::take(&mut is_first) {
            scan.guard = negated_macro(&name, operand);
        } else if open_conditions.len() <= usize::from(kind == Some(Kind::Else)) {
            scan.guard = None;
        }
        match kind {
            Some(Kind::If) => open_conditions.push(name_at),
            Some(Kind::Else | Kind::EndIf) if open_conditions.is_empty() => {
                scan.unbalanced.get_or_insert((name_at, "this directive has no #if"));
            }
            Some(Kind::EndIf) => drop(open_conditions.pop()),
            Some(Kind::PragmaOnce) => scan.has_pragma_once = true,
            _ => {}
        }
        if let Some(kind) = kind {
            let has_includes = take_has_includes(line, span.start, &name);
            scan.directives.push(Directive { kind, span, operand: operand_at, has_includes });
        }
    }
    let unclosed = open_conditions.pop().map(|at| (at, "unterminated conditional directive"));
    scan.unbalanced = scan.unbalanced.or(unclosed);
    scan.unknown = scan.unknown.or_else(|| find_unknown(&code));
    scan
}

/// `None` for a line that does not matter.
fn parse_directive(name: &str, operand: &[u8]) -> Option<Kind> {
    let (first, rest) = word(operand);
    Some(match (name, &*first) {
        ("include", _) => match header_name(operand) {
            Some((header, _)) => Kind::Include(header),
            None => Kind::IncludeMacro(String::from_utf8_lossy(operand.trim_ascii()).into()),
        },
        ("define" | "undef", _) | ("pragma", "push_macro" | "pop_macro") => Kind::Macro,
        ("if" | "ifdef" | "ifndef", _) => Kind::If,
        ("else" | "elif" | "elifdef" | "elifndef", _) => Kind::Else,
        ("endif", _) => Kind::EndIf,
        ("pragma", "once") => Kind::PragmaOnce,
        ("pragma", "GCC" | "clang") if word(rest).0 == "dependency" => Kind::Unknown,
        ("pragma" | "error" | "warning", _) => return None,
        ("", _) if operand.is_empty() => return None,
        ("line", number) => line_marker(number, rest)?,
        (number, _) => line_marker(number, operand).unwrap_or(Kind::Unknown),
    })
}

/// The word at the start of `text`, and what follows, both without leading space.
fn word(text: &[u8]) -> (String, &[u8]) {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(text.iter().take_while(|&&byte| is_word_byte(byte)).count());
    (String::from_utf8_lossy(word).into_owned(), rest.trim_ascii_start())
}

/// The header name at the start of `text`, and what follows.
pub(super) fn header_name(text: &[u8]) -> Option<(HeaderName, &[u8])> {
    const LONGEST_PATH: usize = 4096;
    let (close, rest) = match text.trim_ascii_start().split_first()? {
        (b'"', rest) => (b'"', rest),
        (b'<', rest) => (b'>', rest),
        _ => return None,
    };
    let end = rest.iter().take(LONGEST_PATH).position(|&byte| byte == close)?;
    let path = String::from_utf8_lossy(&rest[..end]).into_owned();
    Some((HeaderName { path, quoted: close == b'"' }, rest[end + 1..].trim_ascii_start()))
}

/// The macro of an `#ifndef MACRO` or `#if !defined(MACRO)`.
fn negated_macro(directive: &str, operand: &[u8]) -> Option<String> {
    let operand = match directive {
        "ifndef" => operand,
        "if" => Some(word(operand.strip_prefix(b"!")?)).filter(|(word, _)| word == "defined")?.1,
        _ => return None,
    };
    let inside = operand.strip_prefix(b"(").and_then(|o| o.trim_ascii_end().strip_suffix(b")"));
    let (name, rest) = word(inside.unwrap_or(operand));
    (rest.is_empty() && !name.is_empty()).then_some(name)
}

fn line_marker(number: &str, rest: &[u8]) -> Option<Kind> {
    let file = header_name(rest).map(|(header, _)| header.path.replace(r"\\", r"\"));
    Some(Kind::Line { number: number.parse::<u32>().ok()? as usize, file })
}

/// Lists each `__has_include(header)` of a condition that starts at `offset`, and blanks it.
fn take_has_includes(
    line: &mut [u8],
    offset: usize,
    directive: &str,
) -> Vec<(Range<usize>, HeaderName)> {
    let searched = if matches!(directive, "if" | "elif") { line.len() } else { 0 };
    let calls = (0..searched).filter_map(|start| {
        let rest = line[start..].strip_prefix(b"__has_include")?;
        let (header, rest) = header_name(rest.trim_ascii_start().strip_prefix(b"(")?)?;
        let end = line.len() - rest.strip_prefix(b")")?.len();
        line[start..end].fill(b'0');
        Some((offset + start..offset + end, header))
    });
    calls.collect()
}

fn find_unknown(code: &[u8]) -> Option<&'static str> {
    (0..code.len()).find_map(|at| match &code[at..] {
        [b'?', b'?', b'=' | b'/', ..] => Some("it has trigraphs"),
        [b'_', b'_', name @ ..] if name.starts_with(b"DATE__") || name.starts_with(b"TIME") => {
            Some("it uses the time of the build")
        }
        [b'_', b'_', name @ ..] if name.starts_with(b"has_include") => {
            Some("it asks the compiler whether a header exists")
        }
        _ => None,
    })
}
