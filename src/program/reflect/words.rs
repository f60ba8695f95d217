//! The identifiers in a source. Asking the compiler for a member that does not exist costs a build,
//! so only names that may exist are asked for.

use std::collections::{BTreeSet, HashMap};

use crate::program::source::blank_comments;

pub(super) struct Words {
    /// The spellings of each name, by its [`letters`].
    spellings: HashMap<String, BTreeSet<String>>,
    /// Whether the compiler may see others too, such as those that `##` makes.
    has_others: bool,
}

impl Words {
    pub(super) fn of(source: &[u8], is_complete: bool) -> Self {
        let code = blank_comments(source).0;
        let source = String::from_utf8_lossy(&code);
        let lines = source.lines().filter(|line| !line.starts_with("#line "));
        let words: BTreeSet<_> = lines.flat_map(|line| line.split(|c| !is_word_char(c))).collect();
        let mut spellings = HashMap::<_, BTreeSet<_>>::new();
        for word in words {
            spellings.entry(letters(word).collect()).or_default().insert(word.to_owned());
        }
        Self { spellings, has_others: !is_complete || source.contains("##") }
    }

    /// Whether the compiler may see this identifier.
    pub(super) fn may_have(&self, name: &str) -> bool {
        is_identifier(name)
            && ((self.has_others && !is_padding(name)) || self.alike(name).any(|word| word == name))
    }

    /// The identifiers that differ from `name` at most in case and underscores.
    pub(super) fn alike(&self, name: &str) -> impl Iterator<Item = &str> {
        let alike = self.spellings.get(&letters(name).collect::<String>());
        alike.into_iter().flatten().map(String::as_str).filter(|word| is_identifier(word))
    }
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$') || !c.is_ascii()
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_word_char)
}

/// A name without its style, so that `rest_mass` equals `restMass`.
pub(super) fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&c| c != '_').map(|c| c.to_ascii_lowercase())
}

pub(super) fn is_padding(name: &str) -> bool {
    name.starts_with('_') || ["pad", "reserved", "unused"].iter().any(|word| name.contains(word))
}
