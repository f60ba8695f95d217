use std::{any::Any, sync::Arc};

use crate::lock::Lock;

/// Caches that higher layers keep with a context or a queue, one of each type.
#[derive(Default)]
pub(crate) struct Attachments(Lock<Vec<Arc<dyn Any + Send + Sync>>>);

impl Attachments {
    pub(crate) fn get<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut all = self.0.lock();
        let found = all.iter().find(|attachment| attachment.is::<T>());
        found.and_then(|attachment| Arc::clone(attachment).downcast().ok()).unwrap_or_else(|| {
            let new = Arc::<T>::default();
            all.push(new.clone());
            new
        })
    }
}
