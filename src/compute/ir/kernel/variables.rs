//! The values that variables are known to hold, at some point of a kernel.

use std::collections::HashMap;

use crate::compute::ir::Id;

/// It notes each change, so that going back to an earlier point costs only what changed since.
#[derive(Default)]
pub(super) struct Variables {
    values: HashMap<Id, Id>,
    earlier: Vec<(Id, Option<Id>)>,
}

pub(super) struct Mark(usize);

impl Variables {
    pub fn get(&self, variable: Id) -> Option<Id> {
        self.values.get(&variable).copied()
    }

    pub fn set(&mut self, variable: Id, value: Id) {
        self.earlier.push((variable, self.values.insert(variable, value)));
    }

    pub fn forget(&mut self, variable: Id) {
        self.earlier.extend(self.values.remove(&variable).map(|value| (variable, Some(value))));
    }

    pub fn mark(&self) -> Mark {
        Mark(self.earlier.len())
    }

    pub fn go_back_to(&mut self, mark: Mark) {
        for (variable, value) in self.earlier.drain(mark.0..).rev() {
            match value {
                Some(value) => self.values.insert(variable, value),
                None => self.values.remove(&variable),
            };
        }
    }
}
