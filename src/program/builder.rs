//! Collects a program's sources and options.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::{Path, PathBuf},
};

use super::{
    built::Program,
    cache::ProgramCache,
    compile::{
        Unit,
        options::{self, BuildOption, RawOptions},
    },
    link::ProgramObject,
    source::{DefineValue, EmbeddedFolder, Headers, Input, define_lines},
};
use crate::{
    context::Context,
    device::Version,
    element::{Element, ElementType, opencl_definitions, type_of},
    error::{Error, Result, SourceError},
};

/// The sources and options of a [`Program`]. Nothing is read or checked until it is built, and it
/// can be built any number of times.
///
/// ```
/// use safecl::{BuildOption, Context, Device, Program};
///
/// let context = Context::new(&Device::best()?)?;
/// let program = Program::builder()
///     .header("scale.h", "REAL scaled(REAL x) { return x * FACTOR; }")
///     .source("scale.cl", "#include \"scale.h\"\nkernel void scale(global REAL* x) { *x = scaled(*x); }")
///     .define("REAL", "float")
///     .define("FACTOR", 0.5f32)
///     .option(BuildOption::MadEnable)
///     .build(&context)?;
/// assert_eq!(program.kernel_names(), ["scale"]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use = "a builder does nothing until it is built"]
pub struct ProgramBuilder {
    inputs: Vec<Input<'static>>,
    headers: Headers,
    defines: Vec<(String, Option<DefineValue>)>,
    structs: Vec<&'static ElementType>,
    language: Option<Version>,
    options: BTreeSet<BuildOption>,
    raw_options: Vec<String>,
    specializations: BTreeMap<u32, Vec<u8>>,
    cache: ProgramCache,
}

assert_send_sync!(ProgramBuilder);

impl Program {
    /// Builds a file, whose folder is searched for its headers.
    pub fn from_file(context: &Context, path: impl AsRef<Path>) -> Result<Self> {
        Self::builder().file(path).build(context)
    }

    /// Starts a program of several sources, or with headers, defines or options.
    pub fn builder() -> ProgramBuilder {
        ProgramBuilder::default()
    }
}

impl EmbeddedFolder {
    /// Builds the file at `path` in this folder.
    pub fn build(&self, context: &Context, path: impl AsRef<Path>) -> Result<Program> {
        self.builder().file(path).build(context)
    }

    /// Starts a program whose [files](ProgramBuilder::file) and
    /// [include folders](ProgramBuilder::include_dir) are in this folder, and never on disk.
    pub fn builder(&self) -> ProgramBuilder {
        let headers = Headers { embedded: Some(*self), ..Headers::default() };
        ProgramBuilder { headers, ..ProgramBuilder::default() }
    }
}

impl ProgramBuilder {
    /// Adds source text, which diagnostics call `name`. Sources and files are compiled as one, in
    /// the order that they were added.
    pub fn source(mut self, name: impl Into<String>, text: impl AsRef<[u8]>) -> Self {
        let (name, text) = (name.into().into(), text.as_ref().to_vec().into());
        self.inputs.push(Input::Text { name, text });
        self
    }

    /// Adds a source file. Its folder is searched for headers.
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.inputs.push(Input::File(path.as_ref().to_owned().into()));
        self
    }

    /// Offers `text` to `#include "name"`, ahead of any file of that name.
    pub fn header(mut self, name: impl Into<String>, text: impl AsRef<[u8]>) -> Self {
        self.headers.in_memory.push((name.into(), text.as_ref().to_vec()));
        self
    }

    /// Adds a folder to search for headers.
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.headers.folders.push(folder.into());
        self
    }

    /// Defines a macro, replacing any earlier define of that name. A value that would not stay on
    /// its own line fails the build.
    pub fn define(mut self, name: impl Into<String>, value: impl Into<DefineValue>) -> Self {
        self.defines.push((name.into(), Some(value.into())));
        self
    }

    /// Puts the OpenCL C definition of an [`element_struct!`](crate::element_struct), and of the
    /// structs in it, before the sources.
    pub fn declare<T: Element>(mut self) -> Self {
        self.structs.push(type_of::<T>());
        self
    }

    /// Sets the version of OpenCL C. Most drivers default to 1.2.
    pub fn language(mut self, version: Version) -> Self {
        self.language = Some(version);
        self
    }

    /// Turns a compiler switch on.
    pub fn option(mut self, option: BuildOption) -> Self {
        self.options.insert(option);
        self
    }

    /// Adds options as a compiler takes them, such as a vendor's own.
    ///
    /// `-D` and `-I` become [`define`](Self::define) and [`include_dir`](Self::include_dir), and
    /// double quotes keep spaces in their values. `-U` undoes an earlier define. A stray word or a missing value fails the build.
    ///
    /// # Safety
    ///
    /// The other options must be ones that the driver can parse: some crash on those they cannot.
    #[allow(unsafe_code)]
    pub unsafe fn raw_options(mut self, options: impl Into<String>) -> Self {
        self.raw_options.push(options.into());
        self
    }

    /// Sets a specialization constant for [`build_il`](Self::build_il). A `bool` is a `u8`.
    #[doc(alias = "clSetProgramSpecializationConstant")]
    pub fn specialize<T: Element>(mut self, id: u32, value: T) -> Self {
        self.specializations.insert(id, bytemuck::bytes_of(&value).to_vec());
        self
    }

    /// Chooses the disk cache, overriding the environment.
    pub fn cache(mut self, cache: ProgramCache) -> Self {
        self.cache = cache;
        self
    }

    /// Builds the program for all the context's devices.
    #[doc(alias = "clBuildProgram", alias = "clCreateProgramWithSource")]
    pub fn build(&self, context: &Context) -> Result<Program> {
        Program::from_unit(context, self.unit(context)?, true)
    }

    /// Compiles the sources, to be [linked](Program::link) with others.
    #[doc(alias = "clCompileProgram")]
    pub fn compile(&self, context: &Context) -> Result<ProgramObject> {
        ProgramObject::compile(context, self.unit(context)?)
    }

    /// Builds a SPIR-V module, in the place of sources, with this builder's options and
    /// specialization constants.
    ///
    /// # Safety
    ///
    /// The contract of [`Program::from_il`].
    #[allow(unsafe_code)]
    pub unsafe fn build_il(&self, context: &Context, il: &[u8]) -> Result<Program> {
        let (raw, words) = self.words(context)?;
        if self.inputs.len() + self.defines.len() + self.structs.len() + raw.defines.len() > 0 {
            return Err(Error::invalid_input(
                "SPIR-V takes no sources or defines; use `specialize` to set its constants",
            ));
        }
        // SAFETY: the caller vouches for the module.
        unsafe {
            Program::from_specialized_il(context, il, &self.specializations, &words.join(" "))
        }
    }

    /// The raw options taken apart, and all the words for the driver.
    fn words(&self, context: &Context) -> Result<(RawOptions, Vec<String>)> {
        let mut raw = RawOptions::parse(&self.raw_options.join(" "))?;
        let options = self.options.iter().copied();
        let mut words = options::typed_words(context.devices(), self.language, options)?;
        words.append(&mut raw.words);
        Ok((raw, words))
    }

    fn unit(&self, context: &Context) -> Result<Unit> {
        if self.inputs.is_empty() {
            return Err(Error::invalid_input(
                "the program has no source; add a `source` or `file`",
            ));
        }
        if !self.specializations.is_empty() {
            return Err(Error::invalid_input(
                "only SPIR-V has specialization constants; use `define` for source",
            ));
        }
        let (raw, mut words) = self.words(context)?;
        if self.headers.embedded.is_some()
            && let Some(option) = words.iter().find(|word| options::includes_files(word))
        {
            let reason = "an embedded program reads no file; use #include or `include_dir`";
            return Err(SourceError::Option { option: option.clone(), reason }.into());
        }
        // Once NVIDIA's compiler has seen `-w`, it warns about no program of the process.
        let is_quiet =
            words.extract_if(.., |word| word == BuildOption::NoWarnings.flag()).count() > 0;
        let pragmas =
            if is_quiet { "#pragma clang diagnostic ignored \"-Weverything\"" } else { "" };
        let raw_defines =
            raw.defines.into_iter().map(|(name, value)| (name, value.map(Into::into)));
        let defines: Vec<_> = self.defines.iter().cloned().chain(raw_defines).collect();

        let preamble = [
            ("<options>", pragmas.to_owned()),
            ("<structs>", opencl_definitions(&self.structs)),
            ("<defines>", define_lines(&defines)?),
        ];
        let preamble = preamble.iter().filter(|(_, text)| !text.is_empty());
        let inputs: Vec<_> = preamble
            .map(|(name, text)| Input::text(name, text.as_bytes()))
            .chain(self.inputs.iter().map(Input::borrowed))
            .collect();
        let mut headers = Cow::Borrowed(&self.headers);
        if !raw.folders.is_empty() {
            headers.to_mut().folders.extend(raw.folders);
        }
        Unit::assemble(context, &inputs, &headers, &words.join(" "), &self.cache)
    }
}

impl fmt::Debug for ProgramBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.inputs.iter().map(|input| match input {
            Input::Text { name, .. } => Path::new(&**name),
            Input::File(path) => path,
        });
        f.debug_struct("ProgramBuilder")
            .field("sources", &names.collect::<Vec<_>>())
            .field("defines", &self.defines)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
