//! Builds one text with its options, through the cache.

#![allow(unsafe_code)]

use std::{hash::Hash, sync::Arc};

use xxhash_rust::xxh3::Xxh3Default;

use super::{
    ProgramCache, Signature,
    cache::{SharedBuilds, Slot},
    driver::{self, ProgramHandle},
    options,
    package::Package,
    parameterless, recursion,
    reflect::signature,
    source::{Flattened, Headers, Input, PROBE_KERNEL, SourceMap, flatten},
    strict,
};
use crate::{
    context::Context,
    error::{Diagnostic, ParsedLog, Result, Severity},
    logging::report,
};

/// Makes drivers describe kernels' parameters.
pub(super) const ARGUMENT_INFO: &str = "-cl-kernel-arg-info";

/// All that a compiler is given.
#[derive(Clone)]
pub(super) struct Unit {
    pub(super) source: Flattened,
    pub(super) options: String,
    pub(super) cache: ProgramCache,
    /// The other parts, if it is one part of a linked program.
    pub(super) link_with: Vec<Arc<Part>>,
}

/// A unit that has been compiled.
pub(super) struct Part {
    pub(super) handle: Arc<ProgramHandle>,
    pub(super) unit: Unit,
}

/// A program that is ready to make kernels.
pub(super) struct Executable {
    pub(super) handle: ProgramHandle,
    pub(super) signatures: Vec<Signature>,
    /// One for each device.
    pub(super) logs: Vec<String>,
    pub(super) from_cache: bool,
}

impl Executable {
    pub(super) fn link(context: &Context, parts: &[Arc<Part>]) -> Result<Self> {
        let must_ask = context.device().quirks().links_need_argument_info;
        let link = |handles: Vec<&ProgramHandle>| {
            let options = if must_ask { ARGUMENT_INFO } else { "" };
            Self::describe(
                context,
                driver::on_large_stack(|| driver::link(context, &handles, options))?,
            )
        };
        let first = link(parts.iter().map(|part| &*part.handle).collect());
        let units: Vec<_> = parts.iter().map(|part| &part.unit).collect();
        parameterless::complete(context, first, &units, |units| {
            let compiled = units.iter().map(|unit| unit.compile(context));
            link(compiled.collect::<Result<Vec<_>>>()?.iter().collect())
        })
    }

    /// Asks the driver about a program that it has built.
    pub(super) fn describe(context: &Context, handle: ProgramHandle) -> Result<Self> {
        recursion::refuse_in_binary(context, &handle)?;
        let signatures = driver::on_large_stack(|| signature::read_all(&handle))?;
        let logs = driver::logs(context, &handle)?;
        Ok(Self { handle, signatures, logs, from_cache: false })
    }
}

impl Unit {
    /// Reads the sources and puts their headers in. `options` go to the driver unchecked.
    pub(super) fn assemble(
        context: &Context,
        inputs: &[Input<'_>],
        headers: &Headers,
        options: &str,
        cache: &ProgramCache,
    ) -> Result<Self> {
        static PROBES: SharedBuilds<Executable> = SharedBuilds::new();
        let source = flatten(inputs, headers, |probe| {
            let probe = Self::new(probe, &strict::relaxed(options), cache.clone());
            let executable = probe.share(&PROBES, context, || probe.build(context))?;
            let run = |device| driver::read_text(context, device, &executable.handle, PROBE_KERNEL);
            context.devices().iter().map(run).collect()
        })?;
        Ok(Self::new(source, options, cache.clone()))
    }

    /// Calls `build`, unless the same unit is being built in this context, or is still in use there.
    pub(super) fn share<T>(
        &self,
        builds: &SharedBuilds<T>,
        context: &Context,
        build: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        // A forked child must not wait for a build of its parent.
        crate::fork::check()?;
        if self.hidden_input().is_some() {
            return build().map(Arc::new);
        }
        let mut hasher = Xxh3Default::new();
        // No other context can have this address while a program of this one is alive.
        (Arc::as_ptr(&context.0), &self.source.text, &self.options, &self.cache).hash(&mut hasher);
        builds.get_or_build(hasher.digest128(), || build().map(Arc::new))
    }

    /// Why the same text and options could give another program, if they could.
    pub(super) fn hidden_input(&self) -> Option<&'static str> {
        let reads_files = !options::are_self_contained(&self.options);
        self.source.unknown.or(reads_files.then_some("an option may read a file"))
    }

    fn new(source: Flattened, options: &str, cache: ProgramCache) -> Self {
        let mut options = format!("{ARGUMENT_INFO} {options}").trim_end().to_owned();
        for folder in &source.folders {
            let folder = if folder.as_os_str().is_empty() { Some(".") } else { folder.to_str() };
            match folder.filter(|folder| options::is_plain_word(folder)) {
                Some(folder) => options += &format!(" -I{folder}"),
                None => report!(Debug, "drivers cannot take {folder:?} as an include folder"),
            }
        }
        Self { source, options, cache, link_with: Vec::new() }
    }

    pub(super) fn into_part(self, context: &Context) -> Result<Arc<Part>> {
        let handle = match self.compile(context) {
            Err(error) if parameterless::may_explain(context, &error) => {
                parameterless::undescribed(&self).compile(context)
            }
            other => other,
        };
        Ok(Arc::new(Part { handle: handle?.into(), unit: self }))
    }

    fn compile(&self, context: &Context) -> Result<ProgramHandle> {
        self.translate(context, driver::compile)
    }

    fn build_from_source(&self, context: &Context) -> Result<Executable> {
        Executable::describe(context, self.translate(context, driver::build)?)
    }

    fn translate(
        &self,
        context: &Context,
        step: fn(&Context, &ProgramHandle, &str, &SourceMap) -> Result<()>,
    ) -> Result<ProgramHandle> {
        recursion::refuse_in_source(context, &self.source.text)?;
        let handle = driver::create_from_source(context, &self.source.text)?;
        let options = strict::driver_options(context, self);
        driver::on_large_stack(|| step(context, &handle, &options, &self.source.map))?;
        strict::enforce(context, self, &handle)?;
        Ok(handle)
    }

    pub(super) fn build(&self, context: &Context) -> Result<Executable> {
        if !self.link_with.is_empty() {
            let own = self.clone().into_part(context)?;
            return Executable::link(context, &[&self.link_with[..], &[own]].concat());
        }
        let slot = self.cache.slot(context, self);
        if let Some(cached) = slot.as_ref().and_then(|slot| load(context, slot)) {
            return Ok(cached);
        }
        let first = self.build_from_source(context);
        let executable = parameterless::complete(context, first, &[self], |units| {
            units[0].build_from_source(context)
        })?;
        if let Some(slot) = slot.filter(|_| !executable.signatures.is_empty()) {
            store(context, &slot, &executable);
        }
        Ok(executable)
    }

    /// The warnings in the logs of a good build, with their notes.
    pub(super) fn warnings(&self, logs: &[String]) -> Vec<Diagnostic> {
        let parsed = ParsedLog::parse(logs.iter().map(String::as_str), self.source.map.locator());
        let is_note = |diagnostic: &Diagnostic| diagnostic.severity() == Severity::Note;
        parsed.diagnostics.into_iter().skip_while(is_note).collect()
    }
}

fn load(context: &Context, slot: &Slot) -> Option<Executable> {
    let bytes =
        slot.read().inspect_err(|why| report!(Debug, "cache miss for {slot}: {why}")).ok()?;
    let loaded = Package::decode(&bytes, slot.key()).and_then(|package| {
        // SAFETY: the key and the checksum show that these are the bytes that this driver gave for
        // these devices, and only this user can write to the folder.
        let handle = unsafe { driver::load_binaries(context, &package.binaries)? };
        let Package { signatures, logs, .. } = package;
        Ok(Executable { handle, signatures, logs, from_cache: true })
    });
    match &loaded {
        Ok(_) => report!(Debug, "cache hit for {slot}"),
        Err(why) => report!(Debug, "cache miss for {slot}: {why}"),
    }
    loaded.ok()
}

fn store(context: &Context, slot: &Slot, executable: &Executable) {
    let binaries = driver::on_large_stack(|| driver::binaries(context, &executable.handle))
        .unwrap_or_default();
    if binaries.is_empty() || binaries.iter().any(Vec::is_empty) {
        report!(Debug, "not cached: the driver gave no binary");
        return;
    }
    let package = Package {
        binaries: binaries.iter().map(Vec::as_slice).collect(),
        signatures: executable.signatures.clone(),
        logs: executable.logs.clone(),
        ..Package::default()
    };
    match slot.write(&package.encode(slot.key())) {
        Ok(()) => report!(Debug, "cached as {slot}"),
        Err(why) => report!(Debug, "not cached as {slot}: {why}"),
    }
}
