//! C identifiers for the user's names.

use std::collections::HashMap;

#[derive(Default)]
pub(super) struct Names(HashMap<String, usize>);

impl Names {
    /// A new identifier. It is in lower case and ends in a number, as no keyword or macro does.
    pub fn fresh(&mut self, name: &str) -> String {
        let stem = plain(name);
        let count = self.0.entry(stem.clone()).or_default();
        *count += 1;
        format!("{stem}_{count}")
    }
}

/// The ASCII letters, digits and underscores of a name, from its first letter on.
pub(super) fn plain(name: &str) -> String {
    let kept = name.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_');
    let stem = String::from_iter(kept.skip_while(|c| !c.is_ascii_alphabetic()).take(60));
    if stem.is_empty() { "x".to_owned() } else { stem.to_ascii_lowercase() }
}
