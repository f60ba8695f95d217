//! Lets those who want the same program in one context share its build.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock, Weak},
};

use crate::{error::Result, lock::Lock};

/// The builds that are running, and the programs that are still in use. It keeps no program alive:
/// each context does that for its own recent ones.
pub(in crate::program) struct SharedBuilds<T>(Lock<BTreeMap<u128, Entry<T>>>);

enum Entry<T> {
    Building(Arc<OnceLock<Result<Arc<T>>>>),
    Built(Weak<T>),
}

impl<T> SharedBuilds<T> {
    pub(in crate::program) const fn new() -> Self {
        Self(Lock::new(BTreeMap::new()))
    }

    /// Threads that wait for a build that fails get its error, and later ones try again.
    pub(in crate::program) fn get_or_build(
        &self,
        key: u128,
        build: impl FnOnce() -> Result<Arc<T>>,
    ) -> Result<Arc<T>> {
        let mut entries = self.0.lock();
        let running = match entries.get(&key) {
            Some(Entry::Building(running)) => running.clone(),
            Some(Entry::Built(built)) if let Some(built) = built.upgrade() => return Ok(built),
            _ => {
                entries
                    .retain(|_, entry| !matches!(entry, Entry::Built(b) if b.strong_count() == 0));
                let running = Arc::default();
                entries.insert(key, Entry::Building(Arc::clone(&running)));
                running
            }
        };
        drop(entries);
        let finish = || {
            let built = build();
            let weak = built.as_ref().map_or_else(|_| Weak::new(), Arc::downgrade);
            self.0.lock().insert(key, Entry::Built(weak));
            built
        };
        running.get_or_init(finish).clone()
    }
}
