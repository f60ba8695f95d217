//! The kernels of a template and its traced functions.

#![allow(unsafe_code)]

use std::cell::Cell;

use smallvec::SmallVec;

use super::{
    argument::Scalar,
    bindings::Bindings,
    build::{ProgramInfo, build_cached},
    device::WARP,
    guess,
    template::{Define, Template},
};
use crate::{
    compute::ir::{CAPTURED_ARGUMENTS, Graph, Key, Kind, text_key},
    device::{Plan, Strategy, Warps},
    error::Result,
    kernel::{Arg, NdRange},
    memory::{Buffer, Source},
    queue::Queue,
    runtime::CachedKernels,
};

thread_local! {
    /// Kept so that the next lookup need not allocate.
    static SPARE_KEY: Cell<Key> = const { Cell::new(Key::new()) };
}

/// The traced part of a module: functions, and the buffers they use.
type Traced<'a> = Option<(&'a Graph, &'a Bindings<'a>)>;

/// The kernels of a [`Template`], ready to launch.
pub(crate) struct Module<'a> {
    queue: &'a Queue,
    group: usize,
    kernels: CachedKernels,
    traced: Traced<'a>,
    /// The captured values that are not arguments.
    overflow: Option<Box<Buffer<u64>>>,
}

impl<'a> Module<'a> {
    /// A template as it is, for the `plan` that chose `group` and `defines`: another thread may
    /// have changed the queue's since. Besides `defines`, it sees `GROUP`, `WARP`, `LOOK_BACK`,
    /// `LIMITS_LOOPS` and `CPU`.
    pub(crate) fn new(
        queue: &'a Queue,
        plan: &Plan,
        template: &Template,
        group: usize,
        defines: &[(&'static str, Define)],
    ) -> Result<Self> {
        Self::get(queue, plan, template, group, defines, None)
    }

    /// A template around traced functions. Each kernel's last parameters are those of `bindings`.
    pub(crate) fn traced(
        queue: &'a Queue,
        plan: &Plan,
        template: &Template,
        group: usize,
        defines: &[(&'static str, Define)],
        graph: &'a Graph,
        bindings: &'a Bindings<'a>,
    ) -> Result<Self> {
        let mut module = Self::get(queue, plan, template, group, defines, Some((graph, bindings)))?;
        if let Some(overflow @ [_, ..]) = graph.captured().get(CAPTURED_ARGUMENTS..) {
            module.overflow = Some(Box::new(Buffer::from_slice(queue, overflow)?));
        }
        Ok(module)
    }

    fn get(
        queue: &'a Queue,
        plan: &Plan,
        template: &Template,
        group: usize,
        defines: &[(&'static str, Define)],
        traced: Traced<'a>,
    ) -> Result<Self> {
        let recipe = Recipe { template, plan: *plan, group, defines, traced };
        let kernels = recipe.kernels(queue)?;
        Ok(Self { queue, group, kernels, traced, overflow: None })
    }

    /// Enqueues `groups` groups of the kernel `name`, at least one.
    ///
    /// # Safety
    ///
    /// The contract of [`Kernel::launch`](crate::Kernel::launch), and `args` match the kernel's
    /// first parameters.
    pub(crate) unsafe fn launch(&self, name: &str, groups: u64, args: &[Arg<'_>]) -> Result<()> {
        assert!(groups > 0);
        let kernel = self.kernels.iter().find(|kernel| kernel.name == name);
        let kernel = kernel.expect("the template has this kernel");
        #[cfg(feature = "kernels")]
        let record = match self.traced {
            Some((graph, _)) if graph.can_fault() => Some(self.queue.state.fault_record()?),
            _ => None,
        };
        let mut all = SmallVec::<[_; 24]>::new();
        args.iter().for_each(|arg| all.push(*arg));
        if let Some((graph, bindings)) = self.traced {
            bindings.for_each_arg(|arg| all.push(arg));
            for value in graph.captured().iter().take(CAPTURED_ARGUMENTS) {
                all.push(value.arg());
            }
            if let Some(values) = &self.overflow {
                all.push(Arg::allocation(values.as_view().span, false));
            }
        }
        #[cfg(feature = "kernels")]
        all.extend(record.as_ref().map(Arg::fault_record));
        let range = NdRange::new(groups as usize * self.group).local(self.group);
        // SAFETY: the caller vouches for the kernel. Traced functions are total, and check their
        // reads from tables.
        unsafe { kernel.launch(self.queue, range, &all) }
    }
}

/// Everything that decides a module's source.
struct Recipe<'a> {
    template: &'a Template,
    plan: Plan,
    group: usize,
    defines: &'a [(&'static str, Define)],
    traced: Traced<'a>,
}

impl Recipe<'_> {
    fn all_defines(&self) -> impl Iterator<Item = (&'static str, Define)> {
        let number = |number: usize| Define::Number(number as u64);
        let warps = match self.plan.warps {
            Warps::Ptx => "WARP_PTX",
            Warps::SubGroup(_) => "WARP_SUB_GROUP",
            Warps::Emulated => "WARP_EMULATED",
        };
        let own = [
            ("GROUP", number(self.group)),
            ("WARP", number(self.plan.warp(self.group))),
            (warps, Define::flag(true)),
            ("SHUFFLES", Define::flag(self.plan.has_shuffles)),
            ("LOOK_BACK", Define::flag(self.plan.look_back)),
            ("LIMITS_LOOPS", Define::flag(self.plan.limits_loops)),
            ("CPU", Define::flag(self.plan.strategy == Strategy::Cpu)),
        ];
        own.into_iter().chain(self.defines.iter().copied())
    }

    fn write_key(&self, key: &mut Key) {
        key.clear();
        key.extend([text_key(self.template.name), [self.defines.len() as u64, 0]]);
        self.all_defines().for_each(|(name, define)| {
            let value = match define {
                Define::Number(number) => [0, number],
                Define::Type(kind) => [1, kind as u64],
            };
            key.extend([text_key(name), value]);
        });
        if let Some((graph, bindings)) = self.traced {
            graph.write_key(key);
            bindings.write_key(key);
        }
    }

    /// `literals` are the numbers of the captured values to write into it.
    fn source(&self, literals: &[usize], opaque: bool) -> String {
        let define = |(name, define)| match define {
            Define::Number(n) => format!("#define {name} {n}\n"),
            Define::Type(kind) => format!("#define {name} {}\n", Kind::c_name(kind)),
        };
        let mut source: String = self.all_defines().map(define).collect();
        source += WARP;
        if let Some((graph, bindings)) = self.traced {
            source += &bindings.source();
            source +=
                &graph.with_literals(literals).source(&bindings.row().collect::<Vec<_>>(), opaque);
        }
        source + "\n" + &self.template.sources.join("\n")
    }

    fn kernels(&self, queue: &Queue) -> Result<CachedKernels> {
        let nodes: SmallVec<[_; 8]> = self.traced.iter().flat_map(|(g, _)| g.lists()).collect();
        let info = ProgramInfo {
            name: self.template.name,
            is_fragile: false,
            nodes: &nodes,
            sub_group_size: matches!(self.plan.warps, Warps::SubGroup(_))
                .then(|| self.plan.warp(self.group)),
        };
        // A thread that is ending has no spare key, and no use for one.
        let mut key = SPARE_KEY.try_with(Cell::take).unwrap_or_default();
        self.write_key(&mut key);
        let mut literals = SmallVec::new();
        if let Some((graph, _)) = self.traced {
            literals = guess::literals(graph, bytemuck::cast_slice(&key));
            key.extend(literals.iter().map(|&number| [number as u64, graph.captured()[number]]));
            key.push([literals.len() as u64, 0]);
        }
        let kernels = build_cached(queue, bytemuck::cast_slice(&key), &info, |opaque| {
            Ok(self.source(&literals, opaque))
        });
        let _ = SPARE_KEY.try_with(|spare| spare.set(key));
        kernels
    }
}
