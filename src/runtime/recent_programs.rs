//! Keeps a context's latest programs alive, so that asking for one again builds nothing.

use std::{collections::VecDeque, mem, sync::Arc};

use crate::lock::Lock;

/// Drivers take 0.1 to 2 MB for each.
const MAX_PROGRAMS: usize = 64;

/// The least recently used comes first. It only owns them: `program` finds them by their sources.
#[derive(Default)]
pub(crate) struct RecentPrograms(Lock<VecDeque<Arc<dyn Send + Sync>>>);

impl RecentPrograms {
    /// `program` must not hold its context, or neither would ever be freed.
    pub(crate) fn keep(&self, program: Arc<dyn Send + Sync>) {
        // Declared first, so that the driver releases it after the lock is.
        let _evicted;
        let mut programs = self.0.lock();
        programs.retain(|kept| !Arc::ptr_eq(kept, &program));
        if programs.len() == MAX_PROGRAMS {
            _evicted = programs.pop_front();
        }
        programs.push_back(program);
    }

    pub(super) fn clear(&self) {
        let programs = mem::take(&mut *self.0.lock());
        drop(programs);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::{MAX_PROGRAMS, RecentPrograms};

    #[test]
    fn the_least_recently_used_program_makes_room() {
        let recent = RecentPrograms::default();
        let programs: Vec<_> = (0..=MAX_PROGRAMS).map(Arc::new).collect();
        for index in (0..MAX_PROGRAMS).chain([0, 0, MAX_PROGRAMS]) {
            recent.keep(programs[index].clone());
        }
        let dropped = programs.iter().filter(|program| Arc::strong_count(program) == 1);
        assert!(dropped.map(|program| **program).eq([1]));
    }
}
