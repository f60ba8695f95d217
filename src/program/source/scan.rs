//! Finds the preprocessor directives of one file that matter for putting its headers in.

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
    /// An `#include` of whatever this macro stands for.
    IncludeMacro(String),
    /// A `__has_include(…)` in the condition that follows in the list.
    HasInclude(HeaderName),
    /// `header` is the macro's value, if that could be included.
    Define {
        name: String,
        header: Option<HeaderName>,
    },
    Undef(String),
    /// `when` is the macro of an `#ifdef` or `#if defined`, and `unless` that of their opposites.
    If {
        when: Option<String>,
        unless: Option<String>,
    },
    /// An `#else` or `#elif`.
    Else,
    EndIf,
    PragmaOnce,
    Line {
        number: usize,
        file: Option<String>,
    },
}

#[derive(Debug)]
pub(super) struct Directive {
    pub(super) kind: Kind,
    /// The whole logical line with its newline; for `HasInclude`, the call.
    pub(super) span: Range<usize>,
    /// Where the operand starts.
    pub(super) operand: usize,
}

#[derive(Debug, Default)]
pub(super) struct Scan {
    pub(super) directives: Vec<Directive>,
    /// The macro of an include guard around the whole file.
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
    let mut start = 0;
    for line in code.split_inclusive_mut(|&byte| byte == b'\n') {
        let span = start..start + line.len();
        start = span.end;
        let trimmed = line.trim_ascii_start();
        let Some(rest) = trimmed.strip_prefix(b"#").or(trimmed.strip_prefix(b"%:")) else {
            continue;
        };
        let (name, operand) = word(rest);
        let (name_at, operand_at) =
            (span.end - rest.trim_ascii_start().len(), span.end - operand.len());
        let kind = parse_directive(&name, operand).unwrap_or_else(|| {
            scan.unknown = Some("it has a directive that only the compiler understands");
            None
        });
        match kind {
            Some(Kind::If { .. }) => open_conditions.push(name_at),
            Some(Kind::Else | Kind::EndIf) if open_conditions.is_empty() => {
                scan.unbalanced.get_or_insert((name_at, "this directive has no #if"));
            }
            Some(Kind::EndIf) => drop(open_conditions.pop()),
            Some(Kind::PragmaOnce) => scan.has_pragma_once = true,
            _ => {}
        }
        if matches!(&*name, "if" | "elif") {
            take_has_includes(line, span.start, &mut scan.directives);
        }
        scan.directives.extend(kind.map(|kind| Directive { kind, span, operand: operand_at }));
    }
    let unclosed = open_conditions.pop().map(|at| (at, "unterminated conditional directive"));
    scan.unbalanced = scan.unbalanced.or(unclosed);
    scan.guard = find_guard(&code, &scan.directives);
    scan.unknown = scan.unknown.or_else(|| find_unknown(&code));
    scan
}

/// `None` for a directive that might read a file, and `Some(None)` for one that does not matter.
fn parse_directive(name: &str, operand: &[u8]) -> Option<Option<Kind>> {
    let (first, rest) = word(operand);
    Some(Some(match name {
        "include" => match header_name(operand) {
            Some((header, _)) => Kind::Include(header),
            None if rest.is_empty() && !first.is_empty() => Kind::IncludeMacro(first),
            None => return None,
        },
        "define" => {
            let header = header_name(rest).filter(|(_, after)| after.is_empty());
            Kind::Define { name: first, header: header.map(|(header, _)| header) }
        }
        "undef" => Kind::Undef(first),
        "ifndef" => Kind::If { when: None, unless: Some(first) },
        "ifdef" => Kind::If { when: Some(first), unless: None },
        "if" => Kind::If {
            when: defined(operand),
            unless: operand.strip_prefix(b"!").and_then(defined),
        },
        "else" | "elif" | "elifdef" | "elifndef" => Kind::Else,
        "endif" => Kind::EndIf,
        "pragma" if first == "once" => Kind::PragmaOnce,
        "pragma" if first == "pop_macro" => Kind::Undef(header_name(rest.get(1..)?)?.0.path),
        "pragma" | "error" | "warning" | "" => return Some(None),
        "line" => return Some(line_marker(&first, rest)),
        number => line_marker(number, operand)?,
    }))
}

/// The word at the start of `text`, and what follows, both without leading space.
fn word(text: &[u8]) -> (String, &[u8]) {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(text.iter().take_while(|&&byte| is_word_byte(byte)).count());
    (String::from_utf8_lossy(word).into_owned(), rest.trim_ascii_start())
}

fn header_name(text: &[u8]) -> Option<(HeaderName, &[u8])> {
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

fn defined(condition: &[u8]) -> Option<String> {
    let (operator, operand) = word(condition);
    let inside = operand.strip_prefix(b"(").and_then(|o| o.trim_ascii_end().strip_suffix(b")"));
    let (name, rest) = word(inside.unwrap_or(operand));
    (operator == "defined" && rest.is_empty()).then_some(name)
}

fn line_marker(number: &str, rest: &[u8]) -> Option<Kind> {
    let file = header_name(rest).map(|(header, _)| header.path.replace(r"\\", r"\"));
    Some(Kind::Line { number: number.parse::<u32>().ok()? as usize, file })
}

/// Lists each `__has_include(header)` of a line that starts at `offset`, and blanks it.
fn take_has_includes(line: &mut [u8], offset: usize, directives: &mut Vec<Directive>) {
    for start in 0..line.len() {
        let call = line[start..].strip_prefix(b"__has_include").and_then(|rest| {
            let (header, rest) = header_name(rest.trim_ascii_start().strip_prefix(b"(")?)?;
            Some((header, line.len() - rest.strip_prefix(b")")?.len()))
        });
        if let Some((header, end)) = call {
            line[start..end].fill(b'0');
            let span = offset + start..offset + end;
            directives.push(Directive {
                kind: Kind::HasInclude(header),
                operand: span.start,
                span,
            });
        }
    }
}

fn find_guard(code: &[u8], directives: &[Directive]) -> Option<String> {
    let (once, directives) = match directives.split_first()? {
        (Directive { kind: Kind::PragmaOnce, span, .. }, rest) => (span.clone(), rest),
        _ => (0..0, directives),
    };
    let [open, define, inner @ .., close] = directives else { return None };
    let (Kind::If { unless: Some(guard), .. }, Kind::Define { name, .. }, Kind::EndIf) =
        (&open.kind, &define.kind, &close.kind)
    else {
        return None;
    };
    let depth = inner.iter().try_fold(0usize, |depth, directive| match directive.kind {
        Kind::If { .. } => Some(depth + 1),
        Kind::EndIf => depth.checked_sub(1),
        Kind::Else if depth == 0 => None,
        _ => Some(depth),
    });
    let outside = [0..once.start, once.end..open.span.start, close.span.end..code.len()];
    let whole = outside.into_iter().all(|range| code[range].trim_ascii().is_empty());
    (guard == name && depth == Some(0) && whole).then(|| guard.clone())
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
