//! Passes views that the driver cannot take as their whole buffer.
//!
//! Such a view becomes a sub-buffer. Where the driver would refuse that, a CPU that can follow host
//! pointers gets the view's address, mapped around the launch. Elsewhere the view is copied, so that
//! a program behaves the same on every device.

#![allow(unsafe_code)]

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Arg, Kernel, Value};
use crate::{
    error::Result,
    ffi::{Raw, WorkSizes},
    logging::report,
    memory::{Relocated, ScopedMappings},
    queue::Queue,
    runtime::{Access, Completion, Span, SubBuffer, TrackedEvent},
};

impl Kernel {
    /// The argument's span and whether it is written, unless its whole buffer can be passed for it.
    /// A `constant` pointer needs the exact size, since the driver checks that against its limit.
    #[inline(always)]
    pub(super) fn partial_view<'a>(&self, index: usize, arg: &Arg<'a>) -> Option<(Span<'a>, bool)> {
        let Value::Memory { span, writes } = arg.value else { return None };
        (span.bytes > 0 && (span.offset > 0 || self.is_constant(index))).then_some((span, writes))
    }

    /// # Safety
    ///
    /// The launch must have been checked, and keep the contract of [`launch`](Self::launch).
    #[inline(never)]
    pub(super) unsafe fn submit_with_views(
        &self,
        queue: &Queue,
        range: &WorkSizes,
        args: &[Arg<'_>],
        reached: &[Access<'_>],
        completion: Completion,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        args.iter()
            .try_for_each(|arg| queue.state.prepare_access(arg.value.access().as_slice()))?;
        // An address is no memory object, so it could leave an image as the launch's only one.
        let has_object = || args.iter().any(|arg| matches!(arg.value, Value::Object { .. }));
        let may_map = !(queue.device().bugs().lone_buffer_image_crashes && has_object());
        let mut mappings = ScopedMappings::new(queue);
        let mut substitutes = SmallVec::<[_; 32]>::new();
        for (index, arg) in args.iter().enumerate() {
            if let Some((span, writes)) = self.partial_view(index, arg) {
                let mappings = may_map.then_some(&mut mappings);
                substitutes.push((index, Substitute::new(queue, span, writes, mappings)?));
            }
        }
        let mut args = SmallVec::<[_; 32]>::from_slice(args);
        for (index, substitute) in &substitutes {
            args[*index].value = substitute.value();
        }
        let has_mapped = !mappings.after.is_empty();
        let completion = if has_mapped { Completion::WithEvent } else { completion };
        // SAFETY: each substitute has the same elements as its view, and is unmapped afterwards.
        let event =
            unsafe { self.submit(queue, range, &&args[..], reached, &mappings.after, completion)? };
        if has_mapped {
            mappings.after = Vec::from_iter(event.clone());
        }
        for (_, substitute) in &substitutes {
            if let Substitute::Copy { copy, writes: true } = substitute {
                copy.write_back(queue)?;
            }
        }
        Ok(event)
    }
}

/// What a kernel gets in the place of a view.
enum Substitute<'a> {
    SubBuffer(SubBuffer, Access<'a>),
    Address(Raw, Access<'a>),
    Copy { copy: Box<Relocated<'a>>, writes: bool },
}

impl<'a> Substitute<'a> {
    fn new(
        queue: &Queue,
        span: Span<'a>,
        writes: bool,
        mappings: Option<&mut ScopedMappings<'a>>,
    ) -> Result<Self> {
        let access = Access { writes, ..span.read() };
        if let Some(sub_buffer) = span.sub_buffer(&queue.state)? {
            return Ok(Self::SubBuffer(sub_buffer, access));
        }
        if let Some(mappings) = mappings
            && ScopedMappings::suits(queue.device())?
        {
            return Ok(Self::Address(mappings.map(span, writes)?, access));
        }
        report!(
            Warning,
            "copying a view of {} bytes at byte {} for a launch, as the driver cannot pass it; \
             most want multiples of the device's alignment, {}",
            span.bytes,
            span.offset,
            queue.device().mem_base_addr_align() / 8
        );
        Ok(Self::Copy { copy: Box::new(Relocated::new(queue, span)?), writes })
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::SubBuffer(sub_buffer, access) => Value::object(sub_buffer, *access),
            &Self::Address(pointer, access) => Value::Svm { pointer, access },
            Self::Copy { copy, writes } => Value::Memory { span: copy.span(), writes: *writes },
        }
    }
}
