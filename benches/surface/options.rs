//! The command line.

use std::{path::PathBuf, time::Duration};

use crate::case::{Growth, Operation};

const USAGE: &str =
    "arguments: [PART-OF-A-NAME]... [LENGTH]... [--exact] [--quick] [--list] [--peer PROGRAM]...";

#[derive(Default)]
pub struct Options {
    /// Prints the names, and times nothing.
    pub list: bool,
    pub peers: Vec<PathBuf>,
    /// Whether a filter is a whole name.
    exact: bool,
    quick: bool,
    filters: Vec<String>,
    lengths: Vec<usize>,
}

impl Options {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Self::default();
        while let Some(word) = words.next() {
            match (word.as_str(), word.parse()) {
                ("--bench", _) => {}
                ("--quick", _) => options.quick = true,
                ("--exact", _) => options.exact = true,
                ("--list", _) => options.list = true,
                ("--peer", _) => options.peers.push(words.next().ok_or(USAGE)?.into()),
                (_, Ok(len @ 1..)) => options.lengths.push(len),
                (_, Err(_)) if !word.starts_with('-') => options.filters.push(word),
                _ => return Err(format!("`{word}` is not understood; {USAGE}")),
            }
        }
        Ok(options)
    }

    pub fn select<'a>(
        &self,
        all: impl Iterator<Item = &'a Operation> + Clone,
    ) -> Result<Vec<&'a Operation>, String> {
        let matches = |operation: &Operation, filter: &String| match self.exact {
            true => operation.name == filter,
            false => operation.name.contains(filter),
        };
        for filter in &self.filters {
            if !all.clone().any(|operation| matches(operation, filter)) {
                return Err(format!("no operation has `{filter}` in its name; try --list"));
            }
        }
        let wanted = |operation: &&Operation| {
            self.filters.is_empty() || self.filters.iter().any(|filter| matches(operation, filter))
        };
        Ok(all.filter(wanted).collect())
    }

    /// A small length, a large one and ten times that, unless others were asked for. None is near
    /// a power of two. The large ones are multiples of 512, as a peer that leaves the group size to
    /// the driver is many times slower at a length without small factors.
    pub fn lengths(&self, operation: &Operation, is_cpu: bool) -> Vec<usize> {
        let large = match (is_cpu, self.quick) {
            (true, true) => 71_680,
            (true, false) => 312_320,
            (false, true) => 1_203_200,
            (false, false) => 5_299_200,
        } / operation.divisor;
        match operation.growth {
            Growth::Fixed => vec![1],
            _ if self.lengths.is_empty() => vec![1237.min(large.div_ceil(10)), large, 10 * large],
            _ => self.lengths.iter().map(|len| len.div_ceil(operation.divisor)).collect(),
        }
    }

    /// How long one case is repeated.
    pub fn budget(&self) -> Duration {
        Duration::from_millis(if self.quick { 10 } else { 100 })
    }
}
