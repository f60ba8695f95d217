//! The compiler's switches.

use std::path::PathBuf;

use crate::{
    device::{Device, FloatConfig, Version},
    error::{Error, Requirement, Result, SourceError},
};

/// One of the compiler switches that OpenCL specifies, for
/// [`ProgramBuilder::option`](crate::ProgramBuilder::option).
///
/// ```
/// assert_eq!(safecl::BuildOption::FastRelaxedMath.flag(), "-cl-fast-relaxed-math");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum BuildOption {
    /// `-cl-single-precision-constant`: `0.1` is a `float`.
    SinglePrecisionConstant,
    /// `-cl-denorms-are-zero`: denormal numbers may be flushed to zero.
    DenormsAreZero,
    /// `-cl-fp32-correctly-rounded-divide-sqrt`, which the device must support.
    CorrectlyRoundedDivideSqrt,
    /// `-cl-opt-disable`: no optimisation.
    OptDisable,
    /// `-cl-mad-enable`: `a * b + c` may lose accuracy.
    MadEnable,
    /// `-cl-no-signed-zeros`: the sign of zero may be ignored.
    NoSignedZeros,
    /// `-cl-unsafe-math-optimizations`: arithmetic may break IEEE 754.
    UnsafeMathOptimizations,
    /// `-cl-finite-math-only`: no value is NaN or infinite.
    FiniteMathOnly,
    /// `-cl-fast-relaxed-math`: the two before, and less accurate functions.
    FastRelaxedMath,
    /// `-cl-uniform-work-group-size`: the local size always divides the global size, as it must
    /// anyway before OpenCL C 2.0.
    UniformWorkGroupSize,
    /// `-cl-no-subgroup-ifp`: sub-groups need not advance independently. It is left out on devices
    /// that promise no such progress anyway.
    NoSubgroupIfp,
    /// `-g`: more errors from device-side enqueues, and on some drivers debug information. It is
    /// left out where the driver would refuse it.
    Debug,
    /// `-w`: no warnings.
    NoWarnings,
    /// `-Werror`: warnings are errors.
    WarningsAsErrors,
}

impl BuildOption {
    /// Every switch.
    pub const ALL: [Self; 14] = [
        Self::SinglePrecisionConstant,
        Self::DenormsAreZero,
        Self::CorrectlyRoundedDivideSqrt,
        Self::OptDisable,
        Self::MadEnable,
        Self::NoSignedZeros,
        Self::UnsafeMathOptimizations,
        Self::FiniteMathOnly,
        Self::FastRelaxedMath,
        Self::UniformWorkGroupSize,
        Self::NoSubgroupIfp,
        Self::Debug,
        Self::NoWarnings,
        Self::WarningsAsErrors,
    ];

    /// How a compiler spells it.
    pub const fn flag(self) -> &'static str {
        match self {
            Self::SinglePrecisionConstant => "-cl-single-precision-constant",
            Self::DenormsAreZero => "-cl-denorms-are-zero",
            Self::CorrectlyRoundedDivideSqrt => "-cl-fp32-correctly-rounded-divide-sqrt",
            Self::OptDisable => "-cl-opt-disable",
            Self::MadEnable => "-cl-mad-enable",
            Self::NoSignedZeros => "-cl-no-signed-zeros",
            Self::UnsafeMathOptimizations => "-cl-unsafe-math-optimizations",
            Self::FiniteMathOnly => "-cl-finite-math-only",
            Self::FastRelaxedMath => "-cl-fast-relaxed-math",
            Self::UniformWorkGroupSize => "-cl-uniform-work-group-size",
            Self::NoSubgroupIfp => "-cl-no-subgroup-ifp",
            Self::Debug => "-g",
            Self::NoWarnings => "-w",
            Self::WarningsAsErrors => "-Werror",
        }
    }

    /// Whether the switch means anything to this device. Drivers refuse those that do not.
    fn applies(self, device: &Device, language: Option<Version>) -> Result<bool> {
        Ok(match self {
            Self::CorrectlyRoundedDivideSqrt
                if !device
                    .single_fp_config()?
                    .contains(FloatConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT) =>
            {
                let missing = Requirement::Feature("correctly rounded division".into());
                return Err(device.unsupported("`CorrectlyRoundedDivideSqrt`", missing));
            }
            Self::UniformWorkGroupSize => language >= Some(Version::V2_0),
            Self::NoSubgroupIfp => {
                device.version() >= Version::V2_1
                    && device.sub_group_independent_forward_progress()?
            }
            Self::Debug => device.version() >= Version::V2_0 && !device.bugs().refuses_debug_option,
            _ => true,
        })
    }
}

/// The words for a language version and typed switches, if all `devices` can take them.
pub(in crate::program) fn typed_words(
    devices: &[Device],
    language: Option<Version>,
    options: impl IntoIterator<Item = BuildOption>,
) -> Result<Vec<String>> {
    let mut words = Vec::new();
    if let Some(language) = language {
        if !matches!((language.major, language.minor), (1, 1 | 2) | (2, 0) | (3, 0 | 1)) {
            return Err(Error::invalid_input(format_args!(
                "cannot ask for OpenCL C {language}; the versions are 1.1, 1.2, 2.0, 3.0 and 3.1"
            )));
        }
        for device in devices {
            device.require_version("this version of OpenCL C", language)?;
        }
        words.push(format!("-cl-std=CL{language}"));
    }
    for option in options {
        let applies = devices.iter().map(|device| option.applies(device, language));
        if !applies.collect::<Result<Vec<_>>>()?.contains(&false) {
            words.push(option.flag().to_owned());
        }
    }
    Ok(words)
}

/// Whether kernels built with `options` take a local size that does not divide the global size.
pub(in crate::program) fn allow_non_uniform_groups(options: &str) -> bool {
    ask_for_opencl_c_2(options)
        && !options.split_whitespace().any(|word| word == BuildOption::UniformWorkGroupSize.flag())
}

/// Whether `options` choose OpenCL C 2.0 or later.
pub(in crate::program) fn ask_for_opencl_c_2(options: &str) -> bool {
    let language = options.split_whitespace().rev().find_map(|word| word.strip_prefix("-cl-std="));
    language.is_some_and(|language| !language.to_ascii_uppercase().starts_with("CL1"))
}

/// Whether `options` are known to read no file. Any `-D` is the crate's own.
pub(in crate::program) fn are_self_contained(options: &str) -> bool {
    let is_typed = |word| BuildOption::ALL.iter().any(|option| option.flag() == word);
    options
        .split_whitespace()
        .all(|word| word.starts_with("-cl-") || word.starts_with("-D") || is_typed(word))
}

/// Whether this is one of clang's options for headers, such as `-include` or `-isystem`.
pub(in crate::program) fn includes_files(word: &str) -> bool {
    let name = word.trim_start_matches('-');
    ["include", "imacros", "isystem", "iquote", "idirafter"].iter().any(|o| name.starts_with(o))
}

/// An option string, taken apart.
#[derive(Debug, Default, PartialEq, Eq)]
pub(in crate::program) struct RawOptions {
    /// In order; a macro without a value is undefined.
    pub(in crate::program) defines: Vec<(String, Option<String>)>,
    pub(in crate::program) folders: Vec<PathBuf>,
    /// What is left for the driver.
    pub(in crate::program) words: Vec<String>,
}

impl RawOptions {
    /// Takes out `-D`, `-U` and `-I`, and refuses the forms that are known to crash drivers.
    pub(in crate::program) fn parse(text: &str) -> Result<Self> {
        const TAKE_A_VALUE: [&str; 9] =
            ["-D", "-I", "-U", "-x", "-s", "-include", "-isystem", "-Xclang", "-mllvm"];

        let mut parsed = Self::default();
        let mut words = split_words(text)?.into_iter();
        while let Some(word) = words.next() {
            let value = match TAKE_A_VALUE.contains(&&*word) {
                true => Some(words.next().ok_or_else(|| refuse(&word, "it needs a value"))?),
                false => None,
            };
            if let Some(joined) = word.strip_prefix("-D") {
                let define = value.as_deref().unwrap_or(joined);
                let (name, value) = define.split_once('=').unwrap_or((define, "1"));
                parsed.defines.push((name.to_owned(), Some(value.to_owned())));
            } else if let Some(joined) = word.strip_prefix("-U") {
                parsed.defines.push((value.as_deref().unwrap_or(joined).to_owned(), None));
            } else if let Some(joined) = word.strip_prefix("-I") {
                parsed.folders.push(value.as_deref().unwrap_or(joined).into());
            } else if word.len() < 2 || !word.starts_with('-') {
                return Err(refuse(&word, "an option starts with `-` and a name"));
            } else {
                for word in [word].into_iter().chain(value) {
                    if !is_plain_word(&word) {
                        return Err(refuse(&word, "only `-D` and `-I` take spaces or quotes"));
                    }
                    parsed.words.push(word);
                }
            }
        }
        Ok(parsed)
    }
}

/// Whether every driver takes this as one word.
pub(in crate::program) fn is_plain_word(word: &str) -> bool {
    !word.is_empty()
        && !word.contains(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '"' | '\''))
}

fn refuse(option: &str, reason: &'static str) -> Error {
    SourceError::Option { option: option.to_owned(), reason }.into()
}

/// Splits at spaces outside double quotes. `\"` is a quote that stays.
fn split_words(text: &str) -> Result<Vec<String>> {
    let (mut words, mut word, mut quoted) = (Vec::new(), None::<String>, false);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' if chars.next_if_eq(&'"').is_some() => word.get_or_insert_default().push('"'),
            '"' => {
                quoted = !quoted;
                word.get_or_insert_default();
            }
            c if c.is_whitespace() && !quoted => words.extend(word.take()),
            c => word.get_or_insert_default().push(c),
        }
    }
    if quoted {
        return Err(refuse(&word.unwrap_or_default(), "its quote is not closed"));
    }
    words.extend(word);
    Ok(words)
}
