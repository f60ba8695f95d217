//! Kernels that are generated and compiled once, and afterwards found by a key.

#![allow(unsafe_code)]

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use smallvec::SmallVec;

use super::{
    argument::Scalar,
    bindings::Bindings,
    check::Verdict,
    device::WARP,
    options::build_options,
    plan::Plan,
    strategy::{Strategy, Warps},
    template::{Define, Template},
};
use crate::{
    compute::ir::{CAPTURED_ARGUMENTS, Graph, Key, Kind, text_key},
    device::Version,
    error::Result,
    kernel::{Arg, Kernel, NdRange},
    lock::Lock,
    logging::report,
    memory::{Buffer, Source},
    program::{Built, Program},
    queue::Queue,
};

/// A queue's kernels. Each queue has its own, since setting arguments locks a kernel.
#[derive(Default)]
struct Kernels {
    /// By the bytes of their keys, which are compared in less time than they would be hashed.
    known: BTreeMap<Box<[u8]>, Arc<[Kernel]>>,
    /// Kept so that the next lookup need not allocate.
    key: Key,
}

impl Kernels {
    fn of(queue: &Queue, recipe: &Recipe<'_>) -> Result<Arc<[Kernel]>> {
        let cache = queue.attachment::<Lock<Self>>();
        let key = {
            let Self { known, key } = &mut *cache.lock();
            recipe.write_key(key);
            let key: &[u8] = bytemuck::cast_slice(key);
            match known.get(key) {
                Some(kernels) => return Ok(kernels.clone()),
                None => Box::from(key),
            }
        };
        let kernels = recipe.compile(queue)?;
        Ok(cache.lock().known.entry(key).or_insert(kernels).clone())
    }
}

/// A context's programs, by options and source.
#[derive(Default)]
struct Programs(Lock<HashMap<(String, String), Arc<Built>>>);

/// The traced part of a module: functions, and the buffers they use.
type Traced<'a> = Option<(&'a Graph, &'a Bindings<'a>)>;

/// The kernels of a [`Template`], ready to launch.
pub(crate) struct Module<'a> {
    queue: &'a Queue,
    group: usize,
    kernels: Arc<[Kernel]>,
    traced: Traced<'a>,
    /// The captured values that are not arguments.
    overflow: Option<Box<Buffer<u64>>>,
}

impl<'a> Module<'a> {
    /// A template as it is, for the `plan` that chose `group` and `defines`: another thread may
    /// have changed the queue's since. Besides `defines`, it sees `GROUP`, `WARP`, `LOOK_BACK` and
    /// `CPU`.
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
        let kernels = Kernels::of(queue, &recipe)?;
        Ok(Self { queue, group, kernels, traced, overflow: None })
    }

    /// Enqueues `groups` groups of the kernel `name`, at least one.
    ///
    /// # Safety
    ///
    /// The contract of [`Kernel::launch`], and `args` match the kernel's first parameters.
    pub(crate) unsafe fn launch(&self, name: &str, groups: u64, args: &[Arg<'_>]) -> Result<()> {
        assert!(groups > 0);
        let kernel = self.kernels.iter().find(|kernel| kernel.name() == name);
        let kernel = kernel.expect("the template has this kernel");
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
        let range = NdRange::new(groups as usize * self.group).local(self.group);
        // SAFETY: the caller vouches for the kernel. Traced functions are total, and check their
        // reads from tables.
        unsafe { kernel.launch_own(self.queue, range, &all) }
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
            ("LOOK_BACK", Define::flag(self.plan.look_back)),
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

    fn source(&self, opaque: bool) -> String {
        let define = |(name, define)| match define {
            Define::Number(n) => format!("#define {name} {n}\n"),
            Define::Type(kind) => format!("#define {name} {}\n", Kind::c_name(kind)),
        };
        let mut source: String = self.all_defines().map(define).collect();
        source += WARP;
        if let Some((graph, bindings)) = self.traced {
            source += &bindings.source();
            source += &graph.source(&bindings.row().collect::<Vec<_>>(), opaque);
        }
        source + "\n" + &self.template.sources.join("\n")
    }

    fn options(&self, queue: &Queue) -> Result<String> {
        let mut options = build_options(queue.context(), self.traced.is_some())?;
        match (self.plan.warps, queue.device().version()) {
            (Warps::SubGroup(_), version) if version >= Version::V3_0 => {
                options += " -cl-std=CL3.0"
            }
            (Warps::SubGroup(_), version) if version >= Version::V2_0 => {
                options += " -cl-std=CL2.0"
            }
            _ => {}
        }
        Ok(options)
    }

    #[cold]
    fn compile(&self, queue: &Queue) -> Result<Arc<[Kernel]>> {
        let verdict = Verdict::of(queue.context(), queue.device())?;
        verdict.check(queue.device(), self.traced.map(|(graph, _)| graph))?;
        let (context, key) = (queue.context(), (self.options(queue)?, self.source(verdict.opaque)));
        let cache = context.attachment::<Programs>();
        let cached = cache.0.lock().get(&key).cloned();
        let program = match cached {
            Some(built) => Program::from_built(context, built),
            None => {
                let (name, (options, source)) = (self.template.name, &key);
                report!(Debug, "compiling a generated {name} kernel");
                report!(Trace, "its options are `{options}`, and its source is:\n{source}");
                let program = Program::build_with_options(context, source, options)?;
                cache.0.lock().insert(key, program.built().clone());
                program
            }
        };
        program.kernel_names().into_iter().map(|name| program.kernel(name)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Kernels, Programs};
    use crate::{Buffer, Context, Device, Queue, lock::Lock};

    #[test]
    fn a_chain_is_compiled_once_for_all_values_lengths_offsets_and_queues() {
        let context = Context::new(&Device::best().unwrap()).unwrap();
        let queues = [(); 2].map(|()| Queue::new(&context).unwrap());
        let ones = Buffer::filled(&queues[0], 3000, 1u32).unwrap();
        let mut programs = Vec::new();
        for (queue, factor) in queues.iter().cycle().zip(1..7) {
            let view = ones.slice(factor as usize..500 * factor as usize).unwrap();
            let total = view.iter().map(|x| x * factor).sum(queue).unwrap();
            assert_eq!(total, 499 * factor * factor);
            programs.push(context.attachment::<Programs>().0.lock().len());
            assert_eq!(queue.attachment::<Lock<Kernels>>().lock().known.len(), programs[0]);
        }
        assert_eq!(programs, [programs[0]; 6]);
    }
}
