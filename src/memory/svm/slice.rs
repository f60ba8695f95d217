//! Allocating and freeing shared memory.

#![allow(unsafe_code)]

use std::{ffi::c_void, fmt, marker::PhantomData, ptr::dangling_mut};

use super::{Coarse, Fine, Grain};
use crate::{
    context::Context,
    element::{Element, type_of},
    error::{Error, Result},
    ffi::Raw,
    logging::report,
    queue::Queue,
    runtime::{Reservation, Resource},
};

/// An array that has one address on the host and on the devices, so that it can hold pointers. Use
/// its aliases, [`Svm`](crate::Svm) and [`FineSvm`](crate::FineSvm).
///
/// Like a [`Buffer`](crate::Buffer), it is initialised when created, has one owner, is ordered by its
/// borrows, and is passed for a `global` pointer. Dropping it waits for the commands that use it.
///
/// ```
/// use safecl::{Capabilities, Svm};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// if queue.device().capabilities().contains(Capabilities::SVM) {
///     let mut numbers = Svm::from_slice(&queue, &[3u32, 1, 2])?;
///     numbers.map_host(&queue)?.sort();
///     assert_eq!(numbers.to_vec(&queue)?, [1, 2, 3]);
/// }
/// # Ok::<(), safecl::Error>(())
/// ```
pub struct SharedSlice<T, G> {
    /// Aligned for `T`, and dangling if there are no elements.
    pub(super) start: Raw,
    len: usize,
    pub(crate) resource: Resource,
    _reservation: Option<Reservation>,
    types: PhantomData<(T, G)>,
}

/// Coarse-grained shared memory, which the host [maps](SharedSlice::map_host) to use. Needs
/// [`Capabilities::SVM`](crate::Capabilities::SVM).
pub type Svm<T> = SharedSlice<T, Coarse>;

/// Fine-grained shared memory, which the host also uses [directly](SharedSlice::as_slice). Needs
/// [`Capabilities::SVM_FINE_GRAIN`](crate::Capabilities::SVM_FINE_GRAIN).
///
/// ```
/// use safecl::{Capabilities, FineSvm};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// if queue.device().capabilities().contains(Capabilities::SVM_FINE_GRAIN) {
///     let mut numbers = FineSvm::filled(&queue, 2, 1u32)?;
///     numbers.as_mut_slice()?[0] = 5;
///     assert_eq!(numbers.as_slice()?, [5, 1]);
/// }
/// # Ok::<(), safecl::Error>(())
/// ```
pub type FineSvm<T> = SharedSlice<T, Fine>;

assert_send_sync!(Svm<f32>, FineSvm<f32>);

impl<T: Element, G: Grain> SharedSlice<T, G> {
    /// Shared memory with a copy of `values`.
    #[doc(alias = "clSVMAlloc")]
    pub fn from_slice(queue: &Queue, values: &[T]) -> Result<Self> {
        Self::create(queue, values.len(), |shared| shared.write(queue, values))
    }

    /// Shared memory of `len` elements whose bytes are all 0.
    pub fn zeroed(queue: &Queue, len: usize) -> Result<Self> {
        Self::create(queue, len, |shared| shared.fill_with(queue, &[0]))
    }

    /// Shared memory of `len` copies of `value`.
    pub fn filled(queue: &Queue, len: usize, value: T) -> Result<Self> {
        Self::create(queue, len, |shared| shared.fill_with(queue, bytemuck::bytes_of(&value)))
    }

    /// `initialise` must write every element.
    fn create(
        queue: &Queue,
        len: usize,
        initialise: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<Self> {
        let context = queue.context();
        context.require(G::NAME, G::NEEDS)?;
        context.check_alignment(T::TYPE)?;
        Reservation::make(&context.0, len as u128 * size_of::<T>() as u128, |reservation| {
            let start = match len {
                0 => dangling_mut::<T>().cast(),
                _ => context.0.handle.svm_alloc(G::FLAGS, len * size_of::<T>())?.0,
            };
            let mut shared = Self::wrap(context, start, len, Some(reservation));
            check_alignment::<T>(start)?;
            initialise(&mut shared).map(|()| shared)
        })
    }

    fn wrap(
        context: &Context,
        start: *mut c_void,
        len: usize,
        reservation: Option<Reservation>,
    ) -> Self {
        // Refuses zero-sized elements at compile time.
        type_of::<T>();
        let resource = Resource::new(&context.0, "shared memory");
        Self { start: Raw(start), len, resource, _reservation: reservation, types: PhantomData }
    }

    /// Takes over memory that other code allocated, and frees it when dropped. After an error it is
    /// still the caller's.
    ///
    /// # Safety
    ///
    /// `raw` must come from `clSVMAlloc` in this context and with this grain. It must hold `len`
    /// initialised elements, and be unmapped with no command pending. From now on, other code may
    /// use it only within [`Queue::run_foreign`], and must not free it.
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void, len: usize) -> Result<Self> {
        context.require(G::NAME, G::NEEDS)?;
        if raw.is_null() || len == 0 {
            return Err(Error::invalid_input("shared memory to adopt cannot be null or empty"));
        }
        check_alignment::<T>(raw)?;
        Ok(Self::wrap(context, raw, len, None))
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    /// The address of the element at `index`, as a kernel finds a pointer in memory on a device
    /// with 64-bit addresses. `None` if it is out of bounds.
    pub fn address_of(&self, index: usize) -> Option<u64> {
        (index < self.len)
            .then(|| self.start.0.cast::<T>().wrapping_add(index).expose_provenance() as u64)
    }

    /// The context that the memory lives in.
    pub fn context(&self) -> Context {
        Context(self.resource.context.clone())
    }

    /// The first element's address, valid while `self` lives, or null if there is none.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        if self.is_empty() { Raw::NULL.0 } else { self.start.0 }
    }
}

fn check_alignment<T: Element>(start: *mut c_void) -> Result<()> {
    if start.cast::<T>().is_aligned() {
        return Ok(());
    }
    Err(Error::invalid_input(format_args!(
        "the shared memory at {start:?} is not aligned to the {} bytes that `{}` needs",
        align_of::<T>(),
        T::TYPE
    )))
}

impl<T, G> Drop for SharedSlice<T, G> {
    /// Unlike a buffer, this memory is not kept alive by the commands that use it.
    fn drop(&mut self) {
        if self.len == 0 {
            return;
        }
        let unused = Resource::new(&self.resource.context, "shared memory");
        let (resource, start) = (std::mem::replace(&mut self.resource, unused), self.start);
        self.resource.context.clean_up(move || {
            // A failure has been logged, and a mapping ends with its memory.
            let _ = resource.unmap();
            if resource.wait_until_idle(true) {
                // SAFETY: the allocation is ours, and no command uses it any more.
                let _ = unsafe { resource.context.handle.svm_free(start) };
            } else {
                report!(Warning, "leaking shared memory, as a command may still be using it");
            }
        });
    }
}

impl<T: Element, G: Grain> fmt::Debug for SharedSlice<T, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}<{}>({} elements)", G::NAME, T::TYPE, self.len)
    }
}
