//! The steps from sources to an executable.

use std::sync::Arc;

use super::{
    checks,
    driver::{self, ProgramHandle},
    executable::Executable,
    parameterless,
    unit::{ARGUMENT_INFO, Part, Unit},
    werror,
};
use crate::{
    context::Context,
    device::Capabilities,
    error::Result,
    program::{
        cache::{ProgramCache, SharedBuilds},
        source::{Headers, Input, code_probe, flatten, reported_code},
    },
};

impl Unit {
    /// Reads the sources and puts their headers in. `options` go to the driver unchecked.
    pub(in crate::program) fn assemble(
        context: &Context,
        inputs: &[Input<'_>],
        headers: &Headers,
        options: &str,
        cache: &ProgramCache,
    ) -> Result<Self> {
        let mut source = flatten(inputs, headers, |probe| {
            Self::new(probe, options, cache.clone()).run_probe(context)
        })?;
        if context.device().bugs().equal_programs_share_variables && options.contains("=CL2.0") {
            source.unknown = Some("the driver would give it another program's `global` variables");
        }
        if context.device().is_simulator() {
            // Its reports name the right file and line, but quote that line of the whole text.
            source.text.splice(..0, source.map.quote_files().into_bytes());
        }
        Ok(Self::new(source, options, cache.clone()))
    }

    /// One source, which diagnostics call `<source>`.
    pub(in crate::program) fn of_text(
        context: &Context,
        text: &str,
        options: &str,
    ) -> Result<Self> {
        let inputs = [Input::text("<source>", text.as_bytes())];
        Self::assemble(context, &inputs, &Headers::default(), options, &ProgramCache::default())
    }

    /// Builds this unit, which is a probe of the preprocessor, and returns each device's report.
    fn run_probe(mut self, context: &Context) -> Result<Vec<String>> {
        static PROBES: SharedBuilds<Executable> = SharedBuilds::new();
        self.options = werror::without_werror(&self.options);
        let probe = self.share(&PROBES, context, || self.build(context))?;
        self.keep(context, &probe);
        context
            .devices()
            .iter()
            .map(|device| driver::read_report(context, device, &probe.handle))
            .collect()
    }

    /// Refuses the units of one program, if they are invalid in a way that would crash the driver.
    pub(in crate::program) fn check(context: &Context, units: &[&Self]) -> Result<()> {
        checks::check_code(context, units, |unit| {
            let source = code_probe(&unit.source);
            let probe = Self { source, link_with: Vec::new(), ..unit.clone() };
            Ok(reported_code(&probe.run_probe(context)?[0]))
        })
    }

    pub(in crate::program) fn build(&self, context: &Context) -> Result<Executable> {
        if !self.link_with.is_empty() {
            let own = self.clone().into_part(context)?;
            return Executable::link(context, &[&self.link_with[..], &[own]].concat());
        }
        let entry =
            self.cache.entry(context, (&self.options, &self.source.text), self.hidden_input());
        if let Some(cached) = entry.as_ref().and_then(|entry| Executable::load(context, entry)) {
            return Ok(cached);
        }
        let build = |unit: &Self| {
            Executable::describe(context, unit.translate(context, ProgramHandle::build)?)
        };
        let executable =
            parameterless::complete(context, build(self), &[self], |units| build(&units[0]))?;
        if let Some(entry) = entry.filter(|_| !executable.signatures.is_empty()) {
            executable.store(context, &entry);
        }
        Ok(executable)
    }

    pub(in crate::program) fn into_part(self, context: &Context) -> Result<Arc<Part>> {
        let handle = match self.compile(context) {
            Err(error) if parameterless::may_explain(context, &error) => {
                parameterless::undescribed(&self).compile(context)
            }
            other => other,
        };
        Ok(Arc::new(Part { handle: handle?.into(), unit: self }))
    }

    fn compile(&self, context: &Context) -> Result<ProgramHandle> {
        self.translate(context, ProgramHandle::compile)
    }

    fn translate(
        &self,
        context: &Context,
        step: fn(&ProgramHandle, &str) -> Result<()>,
    ) -> Result<ProgramHandle> {
        context.require("building from source", Capabilities::COMPILER)?;
        let handle = context.0.handle.program_from_source(&self.source.text)?;
        let options = werror::driver_options(context, self);
        driver::translate(context, &handle, step, &options, &self.source.map)?;
        werror::enforce(context, self, &handle)?;
        Ok(handle)
    }
}

impl Executable {
    pub(in crate::program) fn link(context: &Context, parts: &[Arc<Part>]) -> Result<Self> {
        let must_ask = context.device().bugs().links_need_argument_info;
        let link = |handles: Vec<&ProgramHandle>| {
            let options = if must_ask { ARGUMENT_INFO } else { "" };
            Self::describe(context, driver::link(context, &handles, options)?)
        };
        let first = link(parts.iter().map(|part| &*part.handle).collect());
        let units: Vec<_> = parts.iter().map(|part| &part.unit).collect();
        parameterless::complete(context, first, &units, |units| {
            let compiled = units.iter().map(|unit| unit.compile(context));
            link(compiled.collect::<Result<Vec<_>>>()?.iter().collect())
        })
    }
}
