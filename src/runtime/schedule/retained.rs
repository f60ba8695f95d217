//! Keeps an object alive for the commands that use it, where a driver does not.
//!
//! PoCL takes no reference to a launch's samplers, nor to its images that are made of buffers.

use std::{ops::Deref, sync::Arc};

use crate::{
    ffi::{self, Handle, Kind},
    runtime::ContextState,
};

/// A handle that is released only after the commands that were enqueued before its drop.
pub(crate) struct Retained<K: Kind + Send + Sync + 'static> {
    handle: Arc<Handle<K>>,
    context: Arc<ContextState>,
}

impl<K: Kind + Send + Sync> Retained<K> {
    pub(crate) fn new(context: &Arc<ContextState>, handle: Handle<K>) -> Self {
        Self { handle: Arc::new(handle), context: context.clone() }
    }
}

impl<K: Kind + Send + Sync> Deref for Retained<K> {
    type Target = Handle<K>;

    #[inline]
    fn deref(&self) -> &Handle<K> {
        &self.handle
    }
}

impl<K: Kind + Send + Sync> Drop for Retained<K> {
    fn drop(&mut self) {
        self.context.release_after_commands(self.handle.clone());
    }
}

impl ContextState {
    /// Keeps `object` until the commands that are enqueued now have ended, without waiting.
    pub(crate) fn release_after_commands(self: &Arc<Self>, object: Arc<dyn Send + Sync>) {
        let context = self.clone();
        ffi::clean_up(move || {
            for queue in context.queues.all() {
                if context.queues.hold(&queue, object.clone()).is_err() {
                    // This poisons the context if a command has failed.
                    let _ = context.finish(&queue);
                }
            }
        });
    }
}
