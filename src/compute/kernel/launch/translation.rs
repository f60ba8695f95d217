//! A kernel as it is for one kind of device: made at its first launch there, and then kept.

use std::any::TypeId;

use crate::{
    compute::{
        ir::{Kernel, KernelStyle, LoopKind, Op, Storage, WORDS_IN_AN_ARGUMENT},
        kernel::{
            lower::{Lowered, Refusal, lower},
            signature::{Arrangement, ParameterType, Target},
            syntax::{Function, Instance},
            translate::Memo,
        },
    },
    error::{LaunchError, LaunchProblem},
};

/// Every device takes this many bytes of arguments.
pub(super) const MAX_ARGUMENT_BYTES: usize = 1024;

/// Intel's optimiser has crashed on 76 barriers. This leaves room for the copies that it makes when
/// it unrolls a loop.
const MANY_BARRIERS: usize = 24;

/// What a kernel is, with its types erased.
pub(super) struct Definition {
    pub describe: fn() -> Instance,
    pub describe_parameters: fn(&mut Vec<Result<ParameterType, String>>),
    pub names: &'static [&'static str],
    pub arrangement: Arrangement,
    /// The size of group that a kernel of `Item`s asks for.
    pub preferred_group: Option<[usize; 3]>,
    pub debug: bool,
}

pub(super) struct Translation {
    pub name: &'static str,
    pub kernel: Kernel,
    /// Whether each work-item of the launch loops over a part of the range.
    pub has_loops: bool,
    pub needs_fault_record: bool,
    pub has_many_barriers: bool,
    /// The numbers of the memories whose size the launch gives.
    pub sized_at_launch: Vec<usize>,
    /// The number under which its first site is registered, and the line of each.
    pub first_site: u64,
    lines: Vec<u32>,
    target: Target,
}

/// A kernel's translations: one for each choice of generics and kind of device that has been used.
/// They hold no OpenCL object.
#[allow(missing_debug_implementations, missing_docs, reason = "hidden from users")]
pub struct Translations(Memo<(TypeId, Target), Translation>);

impl Translations {
    #[allow(clippy::new_without_default, missing_docs, reason = "it is only ever a static")]
    pub const fn new() -> Self {
        Self(Memo::new())
    }

    #[inline]
    pub(super) fn get(
        &self,
        key: (TypeId, Target),
        definition: &Definition,
    ) -> Result<&Translation, Box<LaunchError>> {
        self.0.get_or_make(key, || definition.translate(key.1))
    }
}

impl Definition {
    #[cold]
    pub fn refuse(&self, argument: Option<usize>, problem: LaunchProblem) -> LaunchError {
        let argument =
            argument.map(|index| (index, self.names.get(index).map(|&name| name.to_owned())));
        LaunchError { kernel: (self.describe)().syntax.name.to_owned(), argument, problem }
    }

    #[cold]
    fn translate(&self, target: Target) -> Result<Translation, Box<LaunchError>> {
        let syntax = (self.describe)().syntax;
        let outcome = syntax.translate_with(|| self.translate_here(syntax, target));
        let problem = |Refusal { file, line, message }| LaunchProblem::Untranslatable {
            file,
            line,
            reason: message,
        };
        outcome.map_err(|refusal| self.refuse(None, problem(refusal)).into())
    }

    fn translate_here(&self, syntax: &Function, target: Target) -> Result<Translation, Refusal> {
        let mut types = Vec::new();
        (self.describe_parameters)(&mut types);
        let name_of = |index: usize| self.names.get(index + 1).copied().unwrap_or("argument");
        let parameters = types.into_iter().enumerate().map(|(index, ty)| Ok((name_of(index), ty?)));
        let parameters: Vec<_> =
            parameters.collect::<Result<_, _>>().map_err(|reason| syntax.refusal(reason))?;

        let translate = |has_loops| {
            let instance = (self.describe)();
            lower(instance, &parameters, (self.arrangement, target), (self.debug, has_loops))
        };
        let mut lowered = translate(target.is_cpu && self.arrangement.group.is_none())?;
        if lowered.has_loops && target.vectorises_outer_loops && has_long_loop(&lowered.kernel) {
            lowered = translate(false)?;
        }
        let Lowered { mut kernel, sites, has_loops } = lowered;
        kernel.group = self.preferred_group.filter(|_| !has_loops);
        let (kernel, first_site) = syntax.finish(&kernel, &sites)?;
        // Reciprocals must not take a kernel past the limit, however its arguments are rounded up.
        let taken = kernel.argument_words + kernel.memories.len() + 2 * WORDS_IN_AN_ARGUMENT;
        let spare = (MAX_ARGUMENT_BYTES / 8).saturating_sub(taken);
        let kernel = kernel.with_reciprocals(kernel.argument_words, spare);

        let is_sized_at_launch = |&number: &usize| {
            let memory = &kernel.memories[number];
            matches!(memory.storage, Storage::Local { .. }) && memory.local_len(&[]).is_none()
        };
        Ok(Translation {
            name: syntax.name,
            has_loops,
            has_many_barriers: kernel.nodes.iter().filter(|node| node.op == Op::Barrier).count()
                >= MANY_BARRIERS,
            needs_fault_record: kernel.needs_fault_record(),
            sized_at_launch: (0..kernel.memories.len()).filter(is_sized_at_launch).collect(),
            first_site,
            lines: sites.iter().map(|site| site.line).collect(),
            target,
            kernel,
        })
    }
}

/// Whether a loop of the user's has a count that is not known yet, and so cannot be unrolled.
fn has_long_loop(kernel: &Kernel) -> bool {
    let is_literal = |id| kernel.node(id).op == Op::Literal;
    let mut loops = kernel.nodes.iter().filter(|node| node.is_loop(LoopKind::User));
    loops.any(|node| node.arg(0).is_none() || !node.operands().all(is_literal))
}

impl Translation {
    pub fn source(&self, opaque: bool) -> String {
        self.kernel.source(KernelStyle {
            name: self.name,
            lines: &self.lines,
            opaque,
            reports_once: self.target.is_simulator,
            runs_spare_lanes: self.target.limits_loops,
            spills_at_barriers: self.target.is_cpu,
            speculates_private_loads: self.target.speculates_private_loads,
            repeats_loads: self.target.repeats_loads,
        })
    }
}
