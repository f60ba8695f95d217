//! Passes views that the driver cannot take as their whole buffer.
//!
//! Such a view becomes a sub-buffer. Where the driver would refuse that, a CPU that can follow host
//! pointers gets the view's address, mapped around the launch. Elsewhere the view is copied, so that
//! a program behaves the same on every device.
//!
//! A simulator sees a stray access only if it leaves a whole buffer, or writes to a read-only one.
//! So there each view, and each buffer that is only to be read, is copied to a buffer of its own.

#![allow(unsafe_code)]

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Arg, Kernel, Value, named::PerParameter};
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
    pub(super) fn partial_view<'a>(
        &self,
        queue: &Queue,
        index: usize,
        arg: &Arg<'a>,
    ) -> Option<(Span<'a>, bool)> {
        let Value::Memory { span, writes } = arg.value else { return None };
        let is_partial = if queue.device().is_simulator() {
            !(writes && span.fills_allocation())
        } else {
            span.bytes > 0 && (span.offset > 0 || self.is_constant(index))
        };
        is_partial.then_some((span, writes))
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
        let mut substitutes = SmallVec::<[(Span<'_>, Substitute<'_>); 32]>::new();
        let mut replaced = PerParameter::new();
        for (index, arg) in args.iter().enumerate() {
            let Some((span, writes)) = self.partial_view(queue, index, arg) else { continue };
            // A view that is passed twice must be the same memory both times.
            let earlier = substitutes.iter().position(|(earlier, _)| *earlier == span);
            replaced.push((index, earlier.unwrap_or(substitutes.len())));
            if earlier.is_none() {
                let mappings = may_map.then_some(&mut mappings);
                substitutes.push((span, Substitute::new(queue, span, writes, mappings)?));
            }
        }
        let mut args = PerParameter::from_slice(args);
        for (index, substitute) in replaced {
            args[index].value = substitutes[substitute].1.value();
        }
        let copies = substitutes.iter().filter_map(|(_, substitute)| match substitute {
            Substitute::Copy { copy, writes, .. } => Some((copy, *writes)),
            _ => None,
        });
        // A simulator reports any access to mapped memory, which makes padding a guard.
        let mut mappings = mappings;
        copies.clone().try_for_each(|(copy, _)| mappings.map(copy.padding(), true).map(drop))?;

        let has_mapped = !mappings.after.is_empty();
        let completion = if has_mapped { Completion::WithEvent } else { completion };
        // SAFETY: each substitute has the same elements as its view, and is unmapped afterwards.
        let event =
            unsafe { self.submit(queue, range, &&args[..], reached, &mappings.after, completion)? };
        if has_mapped {
            mappings.after = Vec::from_iter(event.clone());
        }
        drop(mappings);
        copies.filter(|&(_, writes)| writes).try_for_each(|(copy, _)| copy.write_back(queue))?;
        Ok(event)
    }
}

/// What a kernel gets in the place of a view.
enum Substitute<'a> {
    Null,
    SubBuffer(SubBuffer, Access<'a>),
    Address(Raw, Access<'a>),
    /// A copy with padding before it is passed as a sub-buffer.
    Copy {
        copy: Box<Relocated<'a>>,
        sub_buffer: Option<SubBuffer>,
        writes: bool,
    },
}

impl<'a> Substitute<'a> {
    fn new(
        queue: &Queue,
        span: Span<'a>,
        writes: bool,
        mappings: Option<&mut ScopedMappings<'a>>,
    ) -> Result<Self> {
        if span.bytes == 0 {
            return Ok(Self::Null);
        }
        if queue.device().is_simulator() {
            let copy = Box::new(Relocated::exact(queue, span, writes)?);
            let (memory, offset) = copy.span().start();
            let sub_buffer = (offset > 0).then(|| memory.create_sub_buffer(offset, span.bytes));
            return Ok(Self::Copy {
                sub_buffer: sub_buffer.transpose()?.map(Arc::new),
                copy,
                writes,
            });
        }
        if let Some(sub_buffer) = span.sub_buffer(&queue.state)? {
            return Ok(Self::SubBuffer(sub_buffer, span.access(writes)));
        }
        if let Some(mappings) = mappings
            && span.may_map()
            && ScopedMappings::suits(queue.device())?
        {
            return Ok(Self::Address(mappings.map(span, writes)?, span.access(writes)));
        }
        report!(
            Warning,
            "copying a view of {} bytes at byte {} for a launch, as the driver cannot pass it; \
             most want multiples of the device's alignment, {}",
            span.bytes,
            span.offset,
            queue.device().mem_base_addr_align() / 8
        );
        Ok(Self::Copy { copy: Box::new(Relocated::new(queue, span)?), sub_buffer: None, writes })
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::SubBuffer(sub_buffer, access) => Value::object(sub_buffer, *access),
            &Self::Address(pointer, access) => Value::Svm { pointer, access },
            Self::Copy { copy, sub_buffer: Some(sub_buffer), writes } => {
                Value::object(sub_buffer, copy.span().access(*writes))
            }
            Self::Copy { copy, sub_buffer: None, writes } => {
                Value::Memory { span: copy.span(), writes: *writes }
            }
        }
    }
}
