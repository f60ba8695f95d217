//! A flag as a kernel argument.

use super::{Arg, In, Param, SealedArg, SealedParam, Value};
use crate::{memory::Flag, program::ArgType};

impl Flag {
    /// No command writes it, so it orders nothing.
    #[inline]
    pub(crate) fn arg(&self) -> Arg<'_> {
        let (handle, context) = (self.memory().into(), &*self.context().0);
        Arg { ty: Some(In::<Self>::TYPE), value: Value::Object { handle, context, access: None } }
    }
}

impl SealedArg for &Flag {
    #[inline]
    fn as_arg(&self) -> Arg<'_> {
        self.arg()
    }
}

impl SealedParam for In<Flag> {
    const TYPE: ArgType = ArgType::pointer::<u32>(false);
}

impl Param for In<Flag> {
    type Arg<'a> = &'a Flag;
}
