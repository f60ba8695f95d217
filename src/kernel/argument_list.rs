//! Lists of arguments.

use std::fmt;

use smallvec::SmallVec;

use super::{Arg, KernelArg};
use crate::error::Result;

/// All the arguments of a launch: a tuple of up to 32 [`KernelArg`]s, [`Args`], or
/// [`args!`](crate::args) with their names.
///
/// A buffer that the kernel writes can be passed twice only with [`SameAs`](crate::SameAs):
///
/// ```compile_fail,E0502
/// # fn f(queue: &safecl::Queue, kernel: &safecl::Kernel, mut x: safecl::Buffer<f32>) {
/// unsafe { kernel.launch(queue, 1, (&mut x, &x)) };
/// # }
/// ```
#[diagnostic::on_unimplemented(note = "a single argument needs a trailing comma: `(&mut buffer,)`")]
pub trait KernelArgs: sealed::KernelArgs {}

impl<A: sealed::KernelArgs> KernelArgs for A {}

pub(super) mod sealed {
    use super::{Arg, Result, SmallVec};

    pub trait KernelArgs {
        fn count(&self) -> usize;

        /// The parameter that each argument is for, unless they come in order.
        #[inline(always)]
        fn names(&self) -> Option<&[&str]> {
            None
        }

        /// A tuple unrolls this, so each visit is compiled for its own kind of argument.
        fn try_each<'a>(&'a self, visit: impl FnMut(usize, Arg<'a>) -> Result<()>) -> Result<()>;

        fn with_args<R>(&self, use_args: impl FnOnce(&[Arg<'_>]) -> Result<R>) -> Result<R> {
            let mut args = SmallVec::<[_; 32]>::new();
            self.try_each(|_, arg| {
                args.push(arg);
                Ok(())
            })?;
            use_args(&args)
        }
    }
}

/// A list of arguments that is built at run time. Launch with `&mut args` to use it again.
///
/// ```
/// use safecl::{Args, Buffer, Program};
/// # let context = safecl::Context::new(&safecl::Device::best()?)?;
/// # let queue = safecl::Queue::new(&context)?;
///
/// let source = "kernel void sum(global int* out, int a, int b) { *out = a + b; }";
/// let sum = Program::build(&context, source)?.kernel("sum")?;
/// let mut out = Buffer::<i32>::zeroed(&queue, 1)?;
///
/// let mut args = Args::new();
/// args.push(&mut out);
/// args.extend([2, 3]);
/// // SAFETY: the one work-item writes the one element.
/// unsafe { sum.launch(&queue, 1, args)? };
/// assert_eq!(out.to_vec(&queue)?, [5]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Default)]
pub struct Args<'a>(pub(super) Vec<BoxedArg<'a>>);

pub(super) type BoxedArg<'a> = Box<dyn KernelArg + Send + Sync + 'a>;

assert_send_sync!(Args<'_>);

impl<'a> Args<'a> {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the next argument.
    pub fn push(&mut self, argument: impl KernelArg + Send + Sync + 'a) -> &mut Self {
        self.0.push(Box::new(argument));
        self
    }

    /// The number of arguments.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a, A: KernelArg + Send + Sync + 'a> Extend<A> for Args<'a> {
    fn extend<I: IntoIterator<Item = A>>(&mut self, arguments: I) {
        for argument in arguments {
            self.push(argument);
        }
    }
}

impl fmt::Debug for Args<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|argument| argument.as_arg())).finish()
    }
}

impl sealed::KernelArgs for Args<'_> {
    fn count(&self) -> usize {
        self.len()
    }

    fn try_each<'a>(&'a self, mut visit: impl FnMut(usize, Arg<'a>) -> Result<()>) -> Result<()> {
        self.0.iter().enumerate().try_for_each(|(index, argument)| visit(index, argument.as_arg()))
    }
}

// Not `&Args`, through which two threads could write one buffer at once.
impl sealed::KernelArgs for &mut Args<'_> {
    fn count(&self) -> usize {
        self.len()
    }

    fn try_each<'a>(&'a self, visit: impl FnMut(usize, Arg<'a>) -> Result<()>) -> Result<()> {
        (**self).try_each(visit)
    }
}

impl sealed::KernelArgs for &[Arg<'_>] {
    #[inline]
    fn count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn try_each<'a>(&'a self, mut visit: impl FnMut(usize, Arg<'a>) -> Result<()>) -> Result<()> {
        self.iter().enumerate().try_for_each(|(index, arg)| visit(index, *arg))
    }
}

/// Calls `$with!(A B …)` for every tuple length from 0 to 32.
macro_rules! for_each_tuple {
    ($with:ident) => {
        for_each_tuple!($with: A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16 A17 A18 A19
            A20 A21 A22 A23 A24 A25 A26 A27 A28 A29 A30 A31);
    };
    ($with:ident:) => { $with!(); };
    ($with:ident: $first:ident $($rest:ident)*) => {
        $with!($first $($rest)*);
        for_each_tuple!($with: $($rest)*);
    };
}
pub(crate) use for_each_tuple;

macro_rules! tuple {
    ($($arg:ident)*) => {
        impl<'a, $($arg: KernelArg + Send + Sync + 'a),*> From<($($arg,)*)> for Args<'a> {
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn from(($($arg,)*): ($($arg,)*)) -> Self {
                Self(vec![$(Box::new($arg)),*])
            }
        }

        impl<$($arg: KernelArg),*> sealed::KernelArgs for ($($arg,)*) {
            #[inline]
            fn count(&self) -> usize {
                <[&str]>::len(&[$(stringify!($arg)),*])
            }

            #[inline(always)]
            #[allow(non_snake_case, unused, reason = "one macro serves every length")]
            fn try_each<'a>(
                &'a self,
                mut visit: impl FnMut(usize, Arg<'a>) -> Result<()>,
            ) -> Result<()> {
                let (($($arg,)*), mut index) = (self, 0);
                $(
                    visit(index, $arg.as_arg())?;
                    index += 1;
                )*
                Ok(())
            }
        }
    };
}

for_each_tuple!(tuple);
