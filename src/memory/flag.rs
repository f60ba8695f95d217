//! A word that the host sets and running kernels read.

use std::{
    fmt,
    hash::{Hash, Hasher},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use crate::{
    context::Context,
    error::Result,
    ffi::{Handle, kind, sys},
    runtime::SharedWords,
};

/// A flag that the host raises to tell kernels to stop, even while they run. Clones are cheap, and
/// any thread may raise one.
///
/// Pass `&flag` for a `volatile global const uint*`, which then reads as 0 or not, or for a safe
/// kernel's `&Flag`. A GPU reads it across the bus, so look at it only now and then.
///
/// ```
/// use safecl::{Buffer, Flag, Program};
/// # let context = safecl::Context::new(&safecl::Device::best()?)?;
/// # let queue = safecl::Queue::new(&context)?;
///
/// let source = "kernel void count(global uint* n, volatile global const uint* stop) {
///     while (*n < 1000 && !*stop) ++*n;
/// }";
/// let count = Program::build(&context, source)?.kernel("count")?;
/// let (stop, mut n) = (Flag::new(&context)?, Buffer::<u32>::zeroed(&queue, 1)?);
/// // SAFETY: the one work-item touches the one element of each.
/// unsafe { count.launch(&queue, 1, (&mut n, &stop))? };
/// stop.raise();
/// println!("it counted to {}", n.to_vec(&queue)?[0]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone)]
pub struct Flag(Arc<Shared>);

assert_send_sync!(Flag);

struct Shared {
    /// Taken by the drop.
    storage: Option<Storage>,
    context: Context,
}

enum Storage {
    /// Host memory that kernels load from.
    OnHost(SharedWords),
    /// A launch gets one of two constant words.
    AtLaunch { is_raised: AtomicBool, lowered: Handle<kind::Memory>, raised: Handle<kind::Memory> },
}

impl Flag {
    /// A flag that is not raised.
    #[allow(unsafe_code)]
    pub fn new(context: &Context) -> Result<Self> {
        let state = &context.0;
        state.check()?;
        let word = |value: u32| {
            state.handle.create_buffer_with(sys::CL_MEM_READ_WRITE, &value.to_ne_bytes())
        };
        // SAFETY: the drop keeps the words for the commands so far.
        let storage = match unsafe { SharedWords::new(state)? } {
            Some(shared) => Storage::OnHost(shared),
            None => {
                Storage::AtLaunch { is_raised: false.into(), lowered: word(0)?, raised: word(1)? }
            }
        };
        Ok(Self(Arc::new(Shared { storage: Some(storage), context: context.clone() })))
    }

    /// Raises it. This is one store to memory, so a signal handler may do it too.
    pub fn raise(&self) {
        self.set(true);
    }

    /// Lowers it for more launches. A kernel that has not ended may never see that it was raised.
    pub fn lower(&self) {
        self.set(false);
    }

    /// Whether it is raised. Safe kernels call this too.
    pub fn is_raised(&self) -> bool {
        match self.storage() {
            Storage::OnHost(shared) => shared.words()[0].load(SeqCst) != 0,
            Storage::AtLaunch { is_raised, .. } => is_raised.load(SeqCst),
        }
    }

    /// Whether kernels see a change after their launch, as on PoCL, Intel's CPU runtime, and NVIDIA
    /// on Linux. Elsewhere a kernel sees the flag as it was when the launch was enqueued.
    pub fn reaches_running_kernels(&self) -> bool {
        matches!(self.storage(), Storage::OnHost(_))
    }

    /// The context whose kernels can take it.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    fn set(&self, raised: bool) {
        match self.storage() {
            // Both halves, as kernels read the first four bytes.
            Storage::OnHost(shared) => {
                shared.words()[0].store(u64::from(raised) * (1 << 32 | 1), SeqCst)
            }
            Storage::AtLaunch { is_raised, .. } => is_raised.store(raised, SeqCst),
        }
    }

    fn storage(&self) -> &Storage {
        self.0.storage.as_ref().expect("taken only by `drop`")
    }

    /// The buffer for a launch that is made now.
    pub(crate) fn memory(&self) -> &Handle<kind::Memory> {
        match self.storage() {
            Storage::OnHost(shared) => shared.memory(),
            Storage::AtLaunch { raised, .. } if self.is_raised() => raised,
            Storage::AtLaunch { lowered, .. } => lowered,
        }
    }
}

impl Drop for Shared {
    /// Kernels may still be reading the word.
    fn drop(&mut self) {
        let context = self.context.0.clone();
        match self.storage.take() {
            // Unmapping it blocks, so it is left to a helper thread.
            Some(Storage::OnHost(SharedWords::Mapped(mapped))) => crate::ffi::clean_up(move || {
                context.clean_up_later(&context.queues.all(), || drop(mapped))
            }),
            Some(Storage::OnHost(own)) => context.release_after_commands(Arc::new(own)),
            _ => {}
        }
    }
}

impl PartialEq for Flag {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Flag {}

impl Hash for Flag {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Flag").field("is_raised", &self.is_raised()).finish()
    }
}
