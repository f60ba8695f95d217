use std::{
    any::Any,
    ffi::c_void,
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::Pin,
    ptr,
    sync::Arc,
    task::{self, Poll, ready},
};

use super::NativeArgs;
use crate::{
    device::Capabilities,
    error::{Error, Requirement, Result},
    ffi::{self, Raw},
    lock::Lock,
    memory::{Pending, ScopedMappings},
    queue::{Event, Queue},
    runtime::{Command, ContextState},
};

/// A closure on its way through a queue. [`wait`](Self::wait) or `.await` gives what it returned.
/// Dropping returns at once, and the closure still runs.
#[must_use = "dropping a task discards its result"]
pub struct NativeTask<R> {
    /// Keeps the job until the driver is done with it.
    pending: Pending<Arc<dyn Send + Sync>>,
    outcome: Outcome<R>,
}

assert_send_sync!(NativeTask<u32>);

type Outcome<R> = Arc<Lock<Option<std::thread::Result<R>>>>;

/// What the driver's thread needs.
struct Job<F, R> {
    /// Taken out while it runs, so that no lock is held, and put back, so that what it has
    /// captured is dropped on a thread that may use OpenCL.
    closure: Lock<Option<F>>,
    /// The start and the size in bytes of each argument.
    regions: Vec<(Raw, usize)>,
    outcome: Outcome<R>,
    deferred: Lock<ffi::DeferredCleanUp>,
    context: Arc<ContextState>,
}

impl Queue {
    /// Enqueues `closure`, to be called once with the elements of `args` as slices. It runs on a
    /// thread of the driver, ordered as a kernel with these arguments would be, and the host does
    /// not wait. Needs [`Capabilities::EXEC_NATIVE_KERNEL`].
    ///
    /// A panic becomes [`Error::NativeKernelPanic`] and poisons the context, as the slices may be
    /// half written. OpenCL calls from within the closure get an error, since they could wait for
    /// the closure itself. What it drops is freed when the task is waited for.
    ///
    /// ```
    /// use safecl::{Buffer, Capabilities};
    /// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
    ///
    /// if queue.device().capabilities().contains(Capabilities::EXEC_NATIVE_KERNEL) {
    ///     let mut numbers = Buffer::from_slice(&queue, &[3u32, 1, 2])?;
    ///     let least = queue.run_native((&mut numbers,), |(numbers,)| {
    ///         numbers.sort();
    ///         numbers[0]
    ///     })?;
    ///     assert_eq!(numbers.to_vec(&queue)?, [1, 2, 3]);
    ///     assert_eq!(least.wait()?, 1);
    /// }
    /// # Ok::<(), safecl::Error>(())
    /// ```
    ///
    /// A slice cannot leave the closure:
    ///
    /// ```compile_fail
    /// # fn f(queue: &safecl::Queue, numbers: &safecl::Buffer<u32>) {
    /// queue.run_native((numbers,), |(numbers,)| numbers);
    /// # }
    /// ```
    #[doc(alias = "clEnqueueNativeKernel")]
    pub fn run_native<A, F, R>(&self, args: A, closure: F) -> Result<NativeTask<R>>
    where
        A: NativeArgs,
        F: for<'s> FnMut(A::Slices<'s>) -> R + Send + 'static,
        R: Send + 'static,
    {
        self.device().require("a native kernel", Capabilities::EXEC_NATIVE_KERNEL)?;
        let memories = args.memories();
        let accesses: Vec<_> =
            memories.iter().map(|&(span, writes, _)| span.access(writes)).collect();
        if self.context().devices().len() > 1 && memories.iter().any(|(span, ..)| !span.may_map()) {
            let missing = Requirement::Feature("a context with one device".into());
            return Err(self.device().unsupported("a native kernel on a split buffer", missing));
        }
        self.state.context.verify_checked_launches()?;
        self.state.prepare_access(&accesses)?;
        let mut mappings = ScopedMappings::new(self);
        let regions = memories.iter().map(|&(span, writes, element)| {
            let start = mappings.map(span, writes)?;
            if start.0.addr().is_multiple_of(element.align()) {
                return Ok((start, span.bytes));
            }
            let missing = format!("memory aligned to {} bytes for `{element}`", element.align());
            Err(self.device().unsupported("this native kernel", Requirement::Feature(missing)))
        });
        // Before the job is made, so that an error drops the closure only after the mappings' lock.
        let regions = regions.collect::<Result<_>>()?;
        let outcome = Outcome::default();
        let job = Arc::new(Job {
            closure: Lock::new(Some(closure)),
            regions,
            outcome: outcome.clone(),
            deferred: Lock::default(),
            context: self.state.context.clone(),
        });

        let mut block = Arc::as_ptr(&job).expose_provenance().to_ne_bytes();
        let pending = Pending::new(self, job as Arc<dyn Send + Sync>, |_| {
            let command =
                Command { after: &mappings.after, ..Command::new("native kernel", &accesses) };
            // SAFETY: the block holds the job's address, and `Pending` keeps the job until the
            // command has ended.
            let event = self.state.submit_with_event(command, |args| unsafe {
                args.native_kernel(run::<A, F, R>, &mut block)
            })?;
            mappings.after = vec![event.clone()];
            // Before the flush, in which a driver may run the closure.
            drop(mappings);
            Ok(event)
        });
        let mut pending = pending?;
        pending.runs_user_code = true;
        Ok(NativeTask { pending, outcome })
    }
}

/// # Safety
///
/// `block` must hold the address of a live `Job<F, R>` whose regions are those of `A`.
unsafe extern "system" fn run<A, F, R>(block: *mut c_void)
where
    A: NativeArgs,
    F: for<'s> FnMut(A::Slices<'s>) -> R,
{
    // SAFETY: the caller's promise. Drivers promise no alignment for their copy of the block.
    let job = unsafe {
        &*ptr::with_exposed_provenance::<Job<F, R>>(block.cast::<usize>().read_unaligned())
    };
    let deferred = ffi::as_callback(|| {
        // In a poisoned context, the closure would see stale data.
        let Some(mut closure) = job.context.check().ok().and_then(|()| job.closure.lock().take())
        else {
            return;
        };
        let regions: Vec<_> =
            job.regions.iter().map(|&(start, bytes)| (start.0.cast(), bytes)).collect();
        // SAFETY: while a command runs, the ordering lends it its memory as its borrows asked.
        let outcome = catch_unwind(AssertUnwindSafe(|| closure(unsafe { A::slices(&regions) })));
        if let Err(panic) = &outcome {
            job.context.poison(&panic_error(&**panic));
        }
        *job.closure.lock() = Some(closure);
        *job.outcome.lock() = Some(outcome);
    });
    *job.deferred.lock() = deferred;
}

fn panic_error(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<&str>().copied();
    let text = text.or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    Error::NativeKernelPanic(text.unwrap_or("no message").into())
}

/// `waited` is the result of a wait for the command.
fn take_result<R>(outcome: &Outcome<R>, waited: Result<Arc<dyn Send + Sync>>) -> Result<R> {
    let outcome = outcome.lock().take();
    match outcome {
        Some(Err(panic)) => Err(panic_error(&*panic)),
        Some(Ok(value)) => waited.map(|_| value),
        None => waited.and(Err(Error::invalid_input("the driver did not run the native kernel"))),
    }
}

impl<R> NativeTask<R> {
    /// Blocks until the closure has run, and gives what it returned.
    pub fn wait(self) -> Result<R> {
        take_result(&self.outcome, self.pending.wait())
    }

    /// The end of the command.
    pub fn event(&self) -> &Event {
        self.pending.event()
    }
}

impl<R> Future for NativeTask<R> {
    type Output = Result<R>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<R>> {
        let waited = ready!(Pin::new(&mut self.pending).poll(task));
        Poll::Ready(take_result(&self.outcome, waited))
    }
}

impl<R> fmt::Debug for NativeTask<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NativeTask").field("event", self.event()).finish_non_exhaustive()
    }
}
