//! The checks of arguments' types. A launch skips them while the types stay the same.

use smallvec::SmallVec;

use super::{Kernel, KernelArgs};
use crate::{
    error::{LaunchProblem, Requirement, Result},
    ffi::{self, RawArgument},
    program::{AddressSpace, ArgType, Parameter, Signature},
};

/// Which pointers are only read and which may be written, as bits `index % 64`. It spares nearly
/// every launch the exact search for swapped arguments.
#[derive(Clone, Copy, Default)]
pub(super) struct Pointers {
    read: u64,
    written: u64,
}

impl Pointers {
    pub(super) fn declared_in(signature: &Signature) -> Self {
        let mut pointers = Self::default();
        for (index, parameter) in signature.parameters().unwrap_or_default().iter().enumerate() {
            pointers.add(index, !is_read_only(parameter));
        }
        pointers
    }

    #[inline(always)]
    pub(super) fn add(&mut self, index: usize, writes: bool) {
        *(if writes { &mut self.written } else { &mut self.read }) |= 1 << (index % 64);
    }

    /// Whether they may differ from the `declared` ones in both directions.
    #[inline(always)]
    pub(super) fn contradict(self, declared: Self) -> bool {
        self.written & declared.read != 0 && self.read & declared.written != 0
    }
}

pub(super) fn is_read_only(pointer: &Parameter) -> bool {
    pointer.is_const || pointer.address_space == AddressSpace::Constant
}

impl Kernel {
    /// Calls `check` with the position and type of each argument.
    #[cold]
    pub(super) fn with_types(
        &self,
        args: &impl KernelArgs,
        check: impl FnOnce(&Self, &[(usize, ArgType)]) -> Result<()>,
    ) -> Result<()> {
        let mut types = SmallVec::<[_; 32]>::new();
        args.try_each(|index, arg| {
            types.extend(arg.ty.map(|ty| (index, ty)));
            Ok(())
        })?;
        check(self, &types)
    }

    pub(super) fn check_types(&self, types: &[(usize, ArgType)]) -> Result<()> {
        let (known, context) = (&self.program().built().types, self.program().context());
        // The compiler is asked only once, so not while it cannot be reached.
        context.0.check()?;
        ffi::check_not_in_callback()?;
        known
            .check_arguments(context, self.0.index, self.signature(), types)
            .map_err(|(index, problem)| self.refuse(Some(index), problem))?;
        for &(index, ty) in types {
            match ty {
                ArgType::Pointer { element, .. } | ArgType::Local(element) => {
                    context.check_alignment(element)?
                }
                ArgType::Value(element) if context.device().bugs().drops_struct_padding => {
                    self.find_value_size(index, element.size())?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Finds how much of the padding at the end of a struct the driver takes.
    fn find_value_size(&self, index: usize, size: usize) -> Result<()> {
        let Some(unpadded) = self.program().built().types.unpadded_size(self.signature(), index)
        else {
            return Ok(());
        };
        let (zeros, mut state) = (vec![0; size], self.0.state.lock());
        // SAFETY: the lock is held, and the parameter is a value.
        #[allow(unsafe_code)]
        let is_taken = |&len: &usize| unsafe {
            self.0.handle.set_argument(index, RawArgument::Bytes(&zeros[..len])).is_ok()
        };
        // The driver drops the padding of a nested struct too, and would then lose the last members.
        state.value_sizes[index] = (unpadded.min(size)..=size).find(is_taken).ok_or_else(|| {
            let missing = format!(
                "a driver that keeps the padding of nested structs; pass argument {index} of \
                 kernel `{}` in a buffer",
                self.name()
            );
            let device = self.program().context().device();
            device.unsupported("this struct by value", Requirement::Feature(missing))
        })?;
        Ok(())
    }

    /// `&` may be passed for a pointer that lacks `const`, and `&mut` for one that has it. Both at
    /// once, for one element type, mean that the two have changed places.
    pub(super) fn check_not_swapped(&self, types: &[(usize, ArgType)]) -> Result<()> {
        // The pointers that are borrowed in this way, though their declaration suggests the other.
        let contradicting = |exclusive: bool| {
            types.iter().filter_map(move |&(index, ty)| {
                let ArgType::Pointer { element, writes } = ty else { return None };
                let parameter = self.parameter(index)?;
                (writes == exclusive && is_read_only(parameter) == exclusive)
                    .then_some((index, parameter, element))
            })
        };
        for (index, _, element) in contradicting(true) {
            if let Some((other, parameter, _)) = contradicting(false).find(|o| o.2 == element) {
                let declaration = parameter.to_string();
                return Err(self.refuse(Some(index), LaunchProblem::Swapped { other, declaration }));
            }
        }
        Ok(())
    }
}
