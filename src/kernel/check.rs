//! What is checked before the driver sees a launch. Drivers accept most of these mistakes, and then
//! crash or compute nonsense.

use std::sync::atomic::Ordering::Relaxed;

use super::{Arg, Kernel, KernelArgs, NdRange, Value, type_check::Pointers};
use crate::{
    device::{Capabilities, Device},
    error::{Error, LaunchError, LaunchProblem, Requirement, Result, Status},
    ffi::WorkSizes,
    program::{AddressSpace, ArgType, ImageAccess, Parameter},
    queue::Queue,
    runtime::Access,
};

impl Kernel {
    #[inline(always)]
    pub(super) fn check(
        &self,
        queue: &Queue,
        range: &NdRange,
        args: &impl KernelArgs,
    ) -> Result<WorkSizes> {
        if queue.context() != self.program().context() {
            return Err(Error::WrongContext("kernel"));
        }
        self.check_count(args.count())?;

        let (device, mut local_bytes) = (queue.device(), 0u128);
        let (mut passed, mut are_types_checked) = (Pointers::default(), false);
        args.try_each(
            #[inline(always)]
            |index, Arg { ty, value }| {
                // A key is the address of a constant, of which other code may have another copy. So
                // it is stored here, where it is compared.
                if let Some(key) = ty.map(|ty| ty.key())
                    && self.0.accepted[index].load(Relaxed) != key
                {
                    if !std::mem::replace(&mut are_types_checked, true) {
                        self.with_types(args, Self::check_types)?;
                    }
                    self.0.accepted[index].store(key, Relaxed);
                }
                if let Some(ArgType::Pointer { writes, .. }) = ty {
                    passed.add(index, writes);
                }
                if value
                    .context()
                    .is_some_and(|context| !std::ptr::eq(context, &*queue.state.context))
                {
                    return Err(self.refuse(Some(index), LaunchProblem::WrongContext));
                }
                match value {
                    Value::Local { bytes } => local_bytes = local_bytes.saturating_add(bytes),
                    Value::Memory { span, .. } => {
                        let (bytes, limit) = (span.bytes, device.max_constant_buffer_size());
                        if bytes as u64 > limit && self.is_constant(index) {
                            return Err(self.refuse(
                                Some(index),
                                LaunchProblem::ConstantMemory { bytes, limit },
                            ));
                        }
                    }
                    Value::Object { access, .. } => {
                        access.map_or(Ok(()), |access| self.check_format(index, access))?;
                        check_lone_buffer_image(device, ty, args)?;
                    }
                    _ => {}
                }
                Ok(())
            },
        )?;
        if passed.contradict(self.0.pointers) {
            self.with_types(args, Self::check_not_swapped)?;
        }
        self.check_sizes(queue, range, local_bytes)
    }

    /// `local_bytes` are those that the arguments add to the kernel's own.
    #[inline(always)]
    pub(super) fn check_sizes(
        &self,
        queue: &Queue,
        range: &NdRange,
        local_bytes: u128,
    ) -> Result<WorkSizes> {
        let (device, info) = (queue.device(), &self.0.work_groups[queue.state.device_index]);
        let local_bytes = local_bytes.saturating_add(info.local_mem_size.into());
        let limit = device.local_mem_size();
        if local_bytes > limit.into() {
            return Err(self.refuse(None, LaunchProblem::LocalMemory { bytes: local_bytes, limit }));
        }

        let non_uniform_groups = self.program().built().non_uniform_groups
            && device.capabilities().contains(Capabilities::NON_UNIFORM_WORK_GROUPS);
        range.check(device, info, non_uniform_groups).map_err(|problem| self.refuse(None, problem))
    }

    #[inline]
    pub(super) fn check_count(&self, found: usize) -> Result<()> {
        if found == self.0.accepted.len() {
            Ok(())
        } else {
            Err(self.refuse_count(found, |_| true))
        }
    }

    /// `is_open` tells which parameters needed an argument.
    #[cold]
    pub(super) fn refuse_count(&self, found: usize, is_open: impl Fn(usize) -> bool) -> Error {
        let open = (0..self.0.accepted.len()).filter(|&index| is_open(index));
        let expected = open.clone().count();
        let known: Vec<_> =
            open.filter_map(|index| self.parameter(index)).map(Parameter::to_string).collect();
        let parameters =
            if known.is_empty() { String::new() } else { format!(" (`{}`)", known.join(", ")) };
        self.refuse(None, LaunchProblem::ArgumentCount { expected, found, parameters })
    }

    /// A device may have an image format for reading only, or for writing only.
    fn check_format(&self, index: usize, access: Access<'_>) -> Result<()> {
        let (reads, writes, qualifier) = match self.parameter(index).and_then(|known| known.access)
        {
            Some(ImageAccess::ReadWrite) => (true, true, "read_write"),
            Some(ImageAccess::WriteOnly) => (false, true, "write_only"),
            None if access.writes => (false, true, "write_only"),
            Some(ImageAccess::ReadOnly) | None => (true, false, "read_only"),
        };
        if access.resource.kernel_access.allows(reads, writes) {
            return Ok(());
        }
        Err(self.refuse(Some(index), LaunchProblem::ImageFormat { qualifier }))
    }

    #[inline]
    pub(super) fn parameter(&self, index: usize) -> Option<&Parameter> {
        self.signature().parameters()?.get(index)
    }

    #[inline]
    pub(super) fn is_constant(&self, index: usize) -> bool {
        self.parameter(index).is_some_and(|known| known.address_space == AddressSpace::Constant)
    }

    /// Names the argument that the driver refused, where its type could not be checked here.
    #[cold]
    pub(super) fn explain_refusal(&self, index: usize, error: Error) -> Error {
        match error.status() {
            Some(
                status @ (Status::INVALID_ARG_SIZE
                | Status::INVALID_ARG_VALUE
                | Status::INVALID_MEM_OBJECT
                | Status::INVALID_SAMPLER),
            ) => self.refuse(Some(index), LaunchProblem::RefusedByDriver(status)),
            _ => error,
        }
    }

    #[cold]
    pub(super) fn refuse(&self, index: Option<usize>, problem: LaunchProblem) -> Error {
        let argument = index.map(|index| (index, self.parameter(index).map(Parameter::to_string)));
        LaunchError { kernel: self.name().to_owned(), argument, problem }.into()
    }
}

/// PoCL before version 7 crashes if a launch's only memory object is an image made from a buffer.
#[inline]
fn check_lone_buffer_image(
    device: &Device,
    ty: Option<ArgType>,
    args: &impl KernelArgs,
) -> Result<()> {
    let is_memory = |arg: &&Arg<'_>| match arg.value {
        Value::Memory { span, .. } => !span.allocation.raw().is_null(),
        Value::Object { access, .. } => access.is_some(),
        _ => false,
    };
    if device.bugs().lone_buffer_image_crashes
        && matches!(ty, Some(ArgType::Object(object)) if object.opencl_name == "image1d_buffer_t")
        && args.with_args(|args| Ok(args.iter().filter(is_memory).count()))? == 1
    {
        let missing = Requirement::Feature("a second buffer or image argument, or PoCL 7".into());
        return Err(device.unsupported("a launch with one `Image1dBuffer` alone", missing));
    }
    Ok(())
}
