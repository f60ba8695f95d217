//! Buffers and views whose elements stay in the host's memory.
//!
//! Devices that share that memory use it in place. The others get a copy in a buffer of their own,
//! which is what their drivers would make, but through the crate's faster transfers.

#![allow(unsafe_code)]

use std::{fmt, marker::PhantomData, ptr, slice, sync::Arc};

use super::{Buffer, Mapped, View, ViewMut, sealed::Source as _};
use crate::{
    element::Element,
    error::{Refused, Result},
    ffi::{MapAccess, Raw},
    lock::Lock,
    queue::Queue,
    runtime::{Allocation, Span, without_deadline},
};

impl<T: Element> Buffer<T> {
    /// A buffer that takes over the memory of `values`, if the context's devices have
    /// [unified memory](crate::Capabilities::UNIFIED_MEMORY). Other devices get a copy, and so do
    /// [loosely aligned](crate::manual::guide#buffers-over-the-hosts-memory) structs and arrays. An
    /// error hands back `values`.
    ///
    /// ```
    /// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
    /// let mut buffer = safecl::Buffer::from_vec(&queue, vec![1u32, 2, 3])?;
    /// buffer.slice_mut(1..)?.fill(&queue, 0)?;
    /// assert_eq!(buffer.into_vec(&queue)?, [1, 0, 0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "CL_MEM_USE_HOST_PTR")]
    pub fn from_vec(queue: &Queue, mut values: Vec<T>) -> Result<Self, Refused<Vec<T>>> {
        let (host, len) =
            (ptr::slice_from_raw_parts_mut(values.as_mut_ptr(), values.len()), values.len());
        // SAFETY: the allocation keeps the vector, whose elements do not move with it.
        match unsafe { allocate(queue, host, true) } {
            Ok(mut allocation) => {
                allocation.keep_owner(values);
                // SAFETY: the allocation holds the vector's elements.
                Ok(unsafe { Self::from_allocation(allocation, len) })
            }
            Err(cause) => Err(Refused { cause, value: values }),
        }
    }

    /// Waits for earlier commands, and gives the elements as a vector: the very one that
    /// [`from_vec`](Self::from_vec) took over, or else a copy. An error hands back the buffer.
    #[allow(clippy::result_large_err, reason = "the error hands back the buffer")]
    pub fn into_vec(mut self, queue: &Queue) -> Result<Vec<T>, Refused<Self>> {
        let values = if self.allocation.is_owned_by::<Vec<T>>() {
            update_host(queue, self.span()).map(|()| {
                let mut values: Vec<T> = self.allocation.take_owner();
                values.truncate(self.len());
                values
            })
        } else {
            self.to_vec(queue)
        };
        values.map_err(|cause| Refused { cause, value: self })
    }
}

/// What device code counts on. Buffers hold elements at multiples of their size, so it moves one in
/// the widest pieces that divide it, of up to 16 bytes.
pub(super) fn device_alignment<T>() -> usize {
    align_of::<T>().max(1 << (size_of::<T>() | 16).trailing_zeros())
}

/// `host` itself as device memory, or else a copy of it.
///
/// # Safety
///
/// `host` must be valid, and if `writable` be left alone, until the allocation's last command has
/// ended. Otherwise no command may write the allocation.
unsafe fn allocate<T: Element>(
    queue: &Queue,
    host: *mut [T],
    writable: bool,
) -> Result<Allocation> {
    let is_aligned = host.addr().is_multiple_of(device_alignment::<T>());
    if host.is_empty() || !is_aligned || !queue.state.context.shares_host_memory() {
        // SAFETY: the caller's promise.
        return Buffer::from_slice(queue, unsafe { &*host }).map(|buffer| buffer.allocation);
    }
    // SAFETY: the caller's promise.
    unsafe {
        Allocation::over(&queue.state, Raw(host.cast()), host.len() * size_of::<T>(), writable)
    }
}

/// Waits until no command uses the host's memory behind `span`, and that has what they wrote. Only
/// a mapping promises the latter. Nothing else may borrow the allocation.
fn update_host(queue: &Queue, span: Span<'_>) -> Result<()> {
    let resource = &span.allocation.resource;
    resource.join();
    // Nothing after the mapping gives up in time.
    resource.wait_in_time(true)?;
    Mapped::<u8>::new(queue, span, MapAccess::Read)?.unmap()?;
    resource.wait_until_idle(true);
    resource.context.check_failures()
}

impl Queue {
    /// Runs `body` with a scope that lends the host's slices to devices as views. When it ends,
    /// also by an error or a panic, this waits for their commands, and the slices have what those
    /// wrote. No timeout cuts that wait short.
    ///
    /// Nothing is copied if the context's devices have
    /// [unified memory](crate::Capabilities::UNIFIED_MEMORY). Other devices get a copy, and so do
    /// [loosely aligned](crate::manual::guide#buffers-over-the-hosts-memory) structs and arrays. A
    /// copy is read back if it was lent mutably. If the context is poisoned meanwhile, such a slice
    /// may hold any values.
    ///
    /// ```
    /// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
    /// let (input, mut output) = ([1u32, 2, 3], [0; 3]);
    /// queue.host_scope(|scope| {
    ///     let input = scope.view(&input)?;
    ///     scope.view_mut(&mut output)?.copy_from(&queue, &input)
    /// })?;
    /// assert_eq!(output, [1, 2, 3]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    ///
    /// A slice stays borrowed for the whole scope, whatever becomes of its view:
    ///
    /// ```compile_fail,E0505
    /// # fn f(queue: &safecl::Queue, mut host: Vec<u32>) {
    /// queue.host_scope(|scope| {
    ///     std::mem::forget(scope.view_mut(&mut host)?);
    ///     Ok(drop(host))
    /// });
    /// # }
    /// ```
    ///
    /// And a view cannot leave it:
    ///
    /// ```compile_fail
    /// # fn f(queue: &safecl::Queue, host: &[u32]) {
    /// let view = queue.host_scope(|scope| scope.view(host));
    /// # }
    /// ```
    #[doc(alias = "CL_MEM_USE_HOST_PTR")]
    pub fn host_scope<'env, R>(
        &self,
        body: impl FnOnce(&HostScope<'env>) -> Result<R>,
    ) -> Result<R> {
        let mut scope =
            HostScope { queue: self.clone(), loans: Lock::default(), borrow: PhantomData };
        let outcome = body(&scope);
        let ended = scope.end();
        outcome.and_then(|value| ended.map(|()| value))
    }
}

/// Lends the host's slices to devices until [`Queue::host_scope`] returns.
pub struct HostScope<'env> {
    queue: Queue,
    loans: Lock<Vec<Loan>>,
    /// Invariant, so that a borrow cannot be made shorter than the scope.
    borrow: PhantomData<&'env mut &'env ()>,
}

assert_send_sync!(HostScope<'_>);

struct Loan {
    /// Views point to it, so it must not move.
    allocation: Arc<Allocation>,
    bytes: usize,
    /// The slice, if it was lent mutably.
    target: Option<Raw>,
}

impl<'env> HostScope<'env> {
    /// A view of `host`, for any of the context's queues to read.
    pub fn view<T: Element>(&self, host: &'env [T]) -> Result<View<'_, T>> {
        // SAFETY: it is borrowed for `'env`, and a `View` cannot write.
        unsafe { self.lend(ptr::from_ref(host).cast_mut(), false) }.map(View::new)
    }

    /// A view of `host`, for any of the context's queues to read and write.
    pub fn view_mut<T: Element>(&self, host: &'env mut [T]) -> Result<ViewMut<'_, T>> {
        // SAFETY: it is borrowed exclusively for `'env`.
        unsafe { self.lend(host, true) }.map(ViewMut::new)
    }

    /// # Safety
    ///
    /// `host` must be borrowed for `'env`, and exclusively if `writable`.
    unsafe fn lend<T: Element>(&self, host: *mut [T], writable: bool) -> Result<Span<'_>> {
        // SAFETY: `'env` outlasts the scope, which cannot be forgotten and waits for the commands.
        let allocation = Arc::new(unsafe { allocate(&self.queue, host, writable)? });
        let (shared, bytes) = (Arc::as_ptr(&allocation), host.len() * size_of::<T>());
        self.loans.lock().push(Loan {
            allocation,
            bytes,
            target: writable.then_some(Raw(host.cast())),
        });
        // SAFETY: a loan is removed only through `&mut self`.
        Ok(Span { allocation: unsafe { &*shared }, offset: 0, bytes })
    }

    /// Ends every loan, even after an error.
    fn end(&mut self) -> Result<()> {
        let outcomes =
            self.loans.get_mut().drain(..).map(|loan| without_deadline(|| loan.end(&self.queue)));
        let outcomes: Vec<_> = outcomes.collect();
        outcomes.into_iter().collect::<Result<()>>()?;
        self.queue.state.context.check()
    }
}

impl Loan {
    fn end(self, queue: &Queue) -> Result<()> {
        let span = Span { allocation: &self.allocation, offset: 0, bytes: self.bytes };
        match self.target {
            None => Ok(()),
            Some(_) if self.allocation.host_address().is_some() => update_host(queue, span),
            // SAFETY: the slice is still borrowed exclusively, and any bytes are valid elements.
            Some(target) => queue
                .state
                .download(span, unsafe { slice::from_raw_parts_mut(target.0.cast(), self.bytes) }),
        }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let resource = &self.allocation.resource;
        if self.allocation.host_address().is_some() {
            // A failure has been logged, and nothing will use the mapping again.
            let _ = resource.unmap();
            // Borrowed memory cannot be leaked. A driver whose wait fails twice has lost its
            // device, and the commands with it.
            let _ = resource.wait_until_idle(true) || resource.wait_until_idle(true);
        }
    }
}

impl Drop for HostScope<'_> {
    /// Loans are left only after a panic, which is then the failure to report.
    fn drop(&mut self) {
        let _ = self.end();
    }
}

impl fmt::Debug for HostScope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostScope").field("queue", &self.queue).finish_non_exhaustive()
    }
}
