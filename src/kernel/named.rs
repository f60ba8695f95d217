//! Arguments that go by name, or that repeat another, and how they are put in order.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use super::{
    Arg, Kernel, KernelArgs, SealedArg, Value, argument_list::sealed, type_check::is_read_only,
};
use crate::{
    error::{LaunchProblem, Result},
    program::{ArgType, Parameter},
};

/// The arguments of a launch by name, in any order: `args! { out: &mut y, gain: 2.0f32 }`.
///
/// As in a struct, a name alone stands for the variable of that name. It takes up to 32 arguments,
/// and gives a [`Named`](crate::kernel::Named).
///
/// ```
/// use safecl::{Buffer, Program, args};
/// # let context = safecl::Context::new(&safecl::Device::best()?)?;
/// # let queue = safecl::Queue::new(&context)?;
///
/// let source = "kernel void area(global int* out, int width, int height) { *out = width * height; }";
/// let area = Program::build(&context, source)?.kernel("area")?;
/// let (mut out, width) = (Buffer::<i32>::zeroed(&queue, 1)?, 3);
/// // SAFETY: the one work-item writes the one element.
/// unsafe { area.launch(&queue, 1, args! { width, height: 2, out: &mut out })? };
/// assert_eq!(out.to_vec(&queue)?, [6]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[macro_export]
macro_rules! args {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($($name:ident $(: $value:expr)?),* $(,)?) => {
        $crate::kernel::Named::new(
            &[$(::core::stringify!($name)),*],
            ($($crate::args!(@value $name $($value)?),)*),
        )
    };
}

/// A list of arguments with the name of each one's parameter. [`args!`](crate::args) makes one.
///
/// ```
/// use safecl::{Args, kernel::Named};
///
/// let settings = [("gain", 2.0f32), ("bias", 0.5)];
/// let mut values = Args::new();
/// values.extend(settings.map(|(_, value)| value));
/// let names = settings.map(|(name, _)| name);
/// let args = Named::new(&names, values);
/// ```
pub struct Named<'n, A> {
    pub(super) names: &'n [&'n str],
    pub(super) values: A,
}

impl<'n, A: KernelArgs> Named<'n, A> {
    /// `values` is a tuple or an [`Args`](crate::Args), with one argument for each of the `names`.
    #[inline]
    pub fn new(names: &'n [&'n str], values: A) -> Self {
        Self { names, values }
    }
}

impl<A> fmt::Debug for Named<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Named").field(&self.names).finish()
    }
}

impl<A: KernelArgs> sealed::KernelArgs for Named<'_, A> {
    #[inline]
    fn count(&self) -> usize {
        self.values.count()
    }

    #[inline]
    fn names(&self) -> Option<&[&str]> {
        Some(self.names)
    }

    #[inline]
    fn try_each<'a>(&'a self, visit: impl FnMut(usize, Arg<'a>) -> Result<()>) -> Result<()> {
        self.values.try_each(visit)
    }
}

/// Passes the argument of another parameter once more, so that a kernel can work in place. It
/// takes that parameter's position, from 0, or its name.
///
/// ```
/// use safecl::{Buffer, Program, SameAs};
/// # let context = safecl::Context::new(&safecl::Device::best()?)?;
/// # let queue = safecl::Queue::new(&context)?;
///
/// let source = "kernel void negate(global int* out, global const int* in) {
///     out[get_global_id(0)] = -in[get_global_id(0)];
/// }";
/// let negate = Program::build(&context, source)?.kernel("negate")?;
/// let mut x = Buffer::from_slice(&queue, &[1, 2])?;
/// // SAFETY: each work-item touches its own element, and neither pointer is `restrict`.
/// unsafe { negate.launch(&queue, 2, (&mut x, SameAs("out")))? };
/// assert_eq!(x.to_vec(&queue)?, [-1, -2]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "in_place", alias = "alias")]
pub struct SameAs<P>(pub P);

impl SealedArg for SameAs<usize> {
    #[inline]
    fn as_arg(&self) -> Arg<'_> {
        Arg { ty: None, value: Value::SameAs(Place::Position(self.0)) }
    }
}

impl SealedArg for SameAs<&str> {
    #[inline]
    fn as_arg(&self) -> Arg<'_> {
        Arg { ty: None, value: Value::SameAs(Place::Name(self.0)) }
    }
}

/// One of a kernel's parameters.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Position(usize),
    Name(&'a str),
}

/// A value for each of a kernel's parameters. Up to this many need no heap.
pub(super) type PerParameter<T> = SmallVec<[T; 64]>;

impl Kernel {
    /// The position of the parameter for each of `count` arguments with these names.
    pub(super) fn positions(&self, names: &[&str], count: usize) -> Result<PerParameter<usize>> {
        if names.len() != count {
            let problem = LaunchProblem::NameCount { names: names.len(), values: count };
            return Err(self.refuse(None, problem));
        }
        let mut is_taken: PerParameter<_> = smallvec![false; self.signature().parameter_count()];
        let mut positions = PerParameter::new();
        for name in names {
            let position = self.position(name, positions.last().map_or(0, |last| last + 1))?;
            if std::mem::replace(&mut is_taken[position], true) {
                return Err(self.refuse(Some(position), LaunchProblem::RepeatedName));
            }
            positions.push(position);
        }
        Ok(positions)
    }

    /// The search begins at `start`, since names mostly come in the order of the parameters.
    fn position(&self, name: &str, start: usize) -> Result<usize> {
        let Some(parameters) = self.signature().parameters() else {
            return Err(self.refuse(None, LaunchProblem::UnnamedParameters));
        };
        let name = name.strip_prefix("r#").unwrap_or(name);
        let mut positions = (start..parameters.len()).chain(0..start);
        positions.find(|&position| parameters[position].name == name).ok_or_else(|| {
            let parameters = self.parameter_names(|_| true);
            self.refuse(None, LaunchProblem::UnknownName { name: name.to_owned(), parameters })
        })
    }

    #[cold]
    fn parameter_names(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<String> {
        let parameters = self.signature().parameters().unwrap_or_default().iter().enumerate();
        let wanted = parameters.filter(|&(position, _)| is_wanted(position));
        wanted.map(|(_, Parameter { name, .. })| name.clone()).collect()
    }

    /// An argument for each parameter, none of them a [`SameAs`]. `bound` is empty, or has what
    /// is bound to each parameter. Without `names`, the `given` ones fill the others in order.
    pub(super) fn arrange<'a>(
        &self,
        bound: impl Iterator<Item = Option<Arg<'a>>>,
        given: &[Arg<'a>],
        names: Option<&[&str]>,
    ) -> Result<PerParameter<Arg<'a>>> {
        let mut slots: PerParameter<_> = bound.collect();
        slots.resize(self.signature().parameter_count(), None);
        if let Some(names) = names {
            let positions = self.positions(names, given.len())?;
            positions.iter().zip(given).for_each(|(&position, &arg)| slots[position] = Some(arg));
            if slots.iter().any(Option::is_none) {
                let names = self.parameter_names(|position| slots[position].is_none());
                return Err(self.refuse(None, LaunchProblem::MissingArguments { names }));
            }
        } else {
            if slots.iter().filter(|slot| slot.is_none()).count() != given.len() {
                return Err(self.refuse_count(given.len(), |position| slots[position].is_none()));
            }
            let free = slots.iter_mut().filter(|slot| slot.is_none());
            free.zip(given).for_each(|(slot, &arg)| *slot = Some(arg));
        }

        let mut args: PerParameter<_> = slots.iter().flatten().copied().collect();
        for position in 0..args.len() {
            if let Value::SameAs(place) = args[position].value {
                let original = self.original(&slots, position, place)?;
                args[position] = args[original];
                self.follow_declaration(position, &mut args[position]);
                self.follow_declaration(original, &mut args[original]);
            }
        }
        Ok(args)
    }

    /// The position of the argument that the one at `position` repeats.
    fn original(&self, args: &[Option<Arg<'_>>], position: usize, place: Place) -> Result<usize> {
        let original = match place {
            Place::Position(original) => original,
            Place::Name(name) => self.position(name, 0)?,
        };
        match args.get(original) {
            Some(Some(arg)) if !matches!(arg.value, Value::SameAs(_)) => Ok(original),
            _ => Err(self.refuse(Some(position), LaunchProblem::NoOriginal { original })),
        }
    }

    /// Keeps `&mut` for the `const` one of two equal pointers from being taken for a swap.
    fn follow_declaration(&self, position: usize, arg: &mut Arg<'_>) {
        if let Some(ArgType::Pointer { writes, .. }) = &mut arg.ty {
            *writes = arg.value.access().is_some_and(|access| access.writes)
                && !self.parameter(position).is_some_and(is_read_only);
        }
    }
}
