//! Moving memory between a context's devices ahead of its use.

#![allow(unsafe_code)]

use super::{KernelArgs, Value, accesses_of};
use crate::{
    device::Version,
    error::Result,
    ffi::{ObjectRef, Raw},
    queue::Queue,
    runtime::Command,
};

impl Queue {
    /// Enqueues the move of `memory` to this queue's device: a tuple such as `(&a, &b)` of
    /// buffers, images and shared memory. A view moves its whole buffer, but a part of a
    /// mutable split moves nothing.
    ///
    /// Drivers move memory when a command needs it, so this only chooses the moment.
    ///
    /// ```
    /// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
    /// let weights = safecl::Buffer::from_slice(&queue, &[1.0f32, 2.0])?;
    /// queue.migrate((&weights,))?;
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "clEnqueueMigrateMemObjects", alias = "clEnqueueSVMMigrateMem")]
    pub fn migrate(&self, memory: impl KernelArgs) -> Result<()> {
        self.enqueue_migration(memory, false)
    }

    /// Like [`migrate`](Self::migrate), to the host's memory.
    pub fn migrate_to_host(&self, memory: impl KernelArgs) -> Result<()> {
        self.enqueue_migration(memory, true)
    }

    fn enqueue_migration(&self, memory: impl KernelArgs, to_host: bool) -> Result<()> {
        memory.with_args(|memory| {
            let accesses = accesses_of(memory)?;
            self.state.prepare_access(&accesses)?;
            let (mut objects, mut svm) = (Vec::new(), Vec::new());
            for arg in memory {
                match arg.value {
                    // The other parts may be in use.
                    Value::Memory { span, .. } if span.allocation.resource.is_split() => {}
                    Value::Memory { span, .. } => {
                        add(&mut objects, span.allocation.object(), ObjectRef::NULL)
                    }
                    Value::Object { handle, .. } => add(&mut objects, handle, ObjectRef::NULL),
                    Value::Svm { pointer, .. } => add(&mut svm, pointer, Raw::NULL),
                    _ => {}
                }
            }
            let command = Command::new("migrate", &accesses);
            if !svm.is_empty() {
                self.device().require_version("migrating shared memory", Version::V2_1)?;
                // SAFETY: the memory is borrowed, and waits for its commands before it is freed.
                self.state.submit(command, |args| unsafe { args.migrate_svm(&svm, to_host) })?;
            }
            if !objects.is_empty() {
                // SAFETY: `accesses_of` has refused samplers, and `prepare_access` other contexts.
                self.state.submit(command, |args| unsafe { args.migrate(&objects, to_host) })?;
            }
            Ok(())
        })
    }
}

/// Adds `item` unless it is `null` or is there already.
fn add<T: PartialEq>(list: &mut Vec<T>, item: T, null: T) {
    if item != null && !list.contains(&item) {
        list.push(item);
    }
}
