//! Kernels, their arguments and their launches.
//!
//! [`Program::kernel`] gives a [`Kernel`]. A launch takes an [`NdRange`] and a tuple of
//! [`KernelArg`]s, and checks both against the kernel's signature and the device's limits before
//! the driver sees them. [`Args`] is a list that is built at run time, and a [`TypedKernel`] has
//! its parameters in its Rust type. [`args!`](crate::args) gives arguments by name, and a
//! [`BoundKernel`] keeps those that do not change. [`Queue::run_native`](crate::Queue::run_native)
//! enqueues a Rust closure in the place of a kernel.

mod argument;
mod argument_list;
mod bound;
mod check;
mod flag;
#[cfg(feature = "algorithms")]
mod internal;
mod launch;
mod migrate;
mod named;
mod native;
mod objects;
mod range;
mod sub_group;
mod svm;
mod type_check;
mod typed;
mod views;

use std::{
    ffi::c_void,
    fmt,
    hash::{Hash, Hasher},
    sync::{Arc, atomic::AtomicUsize},
};

pub(crate) use self::{
    argument::{Arg, Value, accesses_of, sealed::KernelArg as SealedArg},
    argument_list::for_each_tuple,
    typed::sealed::Param as SealedParam,
};
pub use self::{
    argument::{KernelArg, Local},
    argument_list::{Args, KernelArgs},
    bound::BoundKernel,
    named::{Named, SameAs},
    native::{NativeArg, NativeArgs, NativeTask},
    range::NdRange,
    sub_group::SubGroupInfo,
    svm::SvmOffset,
    typed::{In, InOut, Param, Params, TypedKernel},
};
use self::{argument_list::BoxedArg, type_check::Pointers};
pub use crate::ffi::WorkGroupInfo;
use crate::{
    device::Device,
    error::{Error, Result},
    ffi::{Handle, Raw, kind, sys},
    lock::Lock,
    program::{Program, Signature},
};

/// A function of a [`Program`] that a device can run. Clones are cheap and equal, and any number of
/// threads can launch one kernel at once.
///
/// ```
/// use safecl::{Buffer, Context, Device, Program, Queue};
///
/// let context = Context::new(&Device::best()?)?;
/// let queue = Queue::new(&context)?;
/// let source = "kernel void scale(global float* x, float a) { x[get_global_id(0)] *= a; }";
/// let scale = Program::build(&context, source)?.kernel("scale")?;
///
/// let mut x = Buffer::from_slice(&queue, &[1.0f32, 2.0])?;
/// // SAFETY: each work-item touches its own element of `x`.
/// unsafe { scale.launch(&queue, x.len(), (&mut x, 3.0f32))? };
/// assert_eq!(x.to_vec(&queue)?, [3.0, 6.0]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "cl_kernel")]
pub struct Kernel(Arc<Shared>);

assert_send_sync!(Kernel);

struct Shared {
    handle: Handle<kind::Kernel>,
    /// Locked from a launch's first argument until it is enqueued, as the driver keeps arguments in
    /// the kernel.
    state: Lock<State>,
    pointers: Pointers,
    /// For each parameter, the key of the type that it last accepted.
    accepted: Box<[AtomicUsize]>,
    /// For each of the context's devices.
    work_groups: Box<[WorkGroupInfo]>,
    /// The position among the program's kernels.
    index: usize,
    program: Program,
}

struct State {
    has_launched: bool,
    /// For each parameter, the most bytes of a value that the driver takes.
    value_sizes: Box<[usize]>,
}

impl Program {
    /// The kernel of this name.
    #[doc(alias = "clCreateKernel")]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let index = self.find_kernel(name)?;
        let handle = self.built().handle.create_kernel(&self.built().signatures[index].symbol)?;
        Kernel::new(self.clone(), index, handle)
    }
}

impl Kernel {
    /// `handle` must be the program's kernel at `index`, with no arguments set yet.
    pub(crate) fn new(
        program: Program,
        index: usize,
        handle: Handle<kind::Kernel>,
    ) -> Result<Self> {
        let devices = program.context().devices().iter();
        let signature = &program.built().signatures[index];
        let parameters = signature.parameter_count();
        Ok(Self(Arc::new(Shared {
            work_groups: devices
                .map(|device| handle.work_group_info(device.id()))
                .collect::<Result<_>>()?,
            accepted: (0..parameters).map(|_| AtomicUsize::new(0)).collect(),
            state: Lock::new(State {
                has_launched: false,
                value_sizes: vec![usize::MAX; parameters].into(),
            }),
            pointers: Pointers::declared_in(signature),
            handle,
            index,
            program,
        })))
    }

    /// Takes a new reference to a kernel that other code made from this program.
    ///
    /// # Safety
    ///
    /// `raw` must be a live `cl_kernel`. Other code, another `Kernel` included, must not set its
    /// arguments or enqueue it while this one is being launched.
    #[allow(unsafe_code)]
    pub unsafe fn from_raw(program: &Program, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the object.
        let handle: Handle<kind::Kernel> =
            unsafe { program.context().0.handle.adopt(raw, sys::CL_KERNEL_CONTEXT, "kernel")? };
        if handle.info::<Raw>(sys::CL_KERNEL_PROGRAM)?.0 != program.as_raw() {
            return Err(Error::invalid_input("the kernel was made from another program"));
        }
        // Its arguments may be set already, so its limits are read from a new one.
        let mut kernel = program.kernel(&handle.info::<String>(sys::CL_KERNEL_FUNCTION_NAME)?)?;
        Arc::get_mut(&mut kernel.0).expect("a new kernel has no clone").handle = handle;
        Ok(kernel)
    }

    /// The kernel's name.
    #[inline]
    pub fn name(&self) -> &str {
        self.signature().name()
    }

    /// The kernel's name and parameters.
    #[inline]
    #[doc(alias = "clGetKernelArgInfo")]
    pub fn signature(&self) -> &Signature {
        &self.0.program.built().signatures[self.0.index]
    }

    /// The program that the kernel is part of.
    pub fn program(&self) -> &Program {
        &self.0.program
    }

    /// The `__attribute__`s of the kernel's declaration, as the driver spells them.
    #[doc(alias = "clGetKernelInfo")]
    pub fn attributes(&self) -> Result<String> {
        self.0.handle.info(sys::CL_KERNEL_ATTRIBUTES)
    }

    /// The kernel's limits and needs on one of its context's devices.
    ///
    /// ```
    /// # let context = safecl::Context::new(&safecl::Device::best()?)?;
    /// let source = "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(int n) {}";
    /// let kernel = safecl::Program::build(&context, source)?.kernel("k")?;
    /// assert_eq!(kernel.work_group_info(context.device())?.required_size, Some([8, 1, 1]));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "clGetKernelWorkGroupInfo")]
    pub fn work_group_info(&self, device: &Device) -> Result<WorkGroupInfo> {
        Ok(self.0.work_groups[self.program().context().index_of(device)?])
    }

    /// The `cl_kernel`, valid while `self` lives. Every launch sets all its arguments anew.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle.raw()
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        self.as_raw() == other.as_raw()
    }
}

impl Eq for Kernel {}

impl Hash for Kernel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_raw().hash(state);
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&format_args!("{}", self.signature())).finish()
    }
}
