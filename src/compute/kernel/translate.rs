//! What the translations of kernels and of closures share.

use std::{sync::OnceLock, thread};

use super::{
    lower::{Refusal, Site},
    syntax::Function,
};
use crate::{compute::ir::Kernel, error::KernelFault};

/// The lowering recurses as deeply as a kernel nests, which a caller's stack may not allow.
const STACK_BYTES: usize = 64 << 20;

/// Values that are made once for each key, and then kept. The list only grows, so finding one needs
/// no lock.
pub(super) struct Memo<K, V>(OnceLock<Box<Entry<K, V>>>);

struct Entry<K, V> {
    key: K,
    value: OnceLock<V>,
    next: Memo<K, V>,
}

impl<K: Copy + PartialEq, V> Memo<K, V> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// A failure is not kept.
    #[inline]
    pub fn get_or_make<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<&V, E> {
        let mut list = self;
        let entry = loop {
            let entry = list
                .0
                .get_or_init(|| Entry { key, value: OnceLock::new(), next: Self::new() }.into());
            if entry.key == key {
                break entry;
            }
            list = &entry.next;
        };
        match entry.value.get() {
            Some(value) => Ok(value),
            None => make().map(|made| entry.value.get_or_init(|| made)),
        }
    }
}

impl Function {
    pub(super) fn refusal(&self, message: String) -> Refusal {
        Refusal { file: self.file, line: self.line, message }
    }

    /// Runs `translate` on a thread that has a large stack.
    pub(super) fn translate_with<T: Send>(
        &self,
        translate: impl FnOnce() -> Result<T, Refusal> + Send,
    ) -> Result<T, Refusal> {
        thread::scope(|scope| {
            match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, translate) {
                Ok(thread) => {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(cause) => {
                    Err(self
                        .refusal(format!("no thread could be started to translate it: {cause}")))
                }
            }
        })
    }

    /// Runs the passes, and registers the sites. Gives the number of the first.
    pub(super) fn finish(&self, kernel: &Kernel, sites: &[Site]) -> Result<(Kernel, u64), Refusal> {
        let kernel = kernel.finish().map_err(|site| {
            let site = sites[site as usize];
            Refusal { file: site.file, line: site.line, message: site.message.to_owned() }
        })?;
        let faults = sites.iter().map(|site| KernelFault {
            kernel: self.name,
            file: site.file,
            line: site.line,
            message: site.message,
            index_and_len: site.has_index.then_some((0, 0)),
        });
        Ok((kernel, KernelFault::register(faults.collect())))
    }
}
