//! Asks the compiler about types.
//!
//! The source is built once more, with a kernel whose parameters are like `char (*)[sizeof(T)]`.
//! The driver reports such a type as `char[48]*`, which gives the answer.
//!
//! Questions are strings, and saved binaries keep them with their answers:
//!
//! | Question | Asks about |
//! |---|---|
//! | `T`, `struct T` | a type |
//! | `T.a`, `T.a[0].b` | a member or an array's element, at any depth |
//! | `T.#` | the [scalars](super::scalars) of `T`. Each run of one type is an answer `T.#OFFSET` |
//! | `image T` | an image, which has no size to ask for |

use std::collections::{BTreeMap, BTreeSet};

use super::{
    device_type::{DeviceType, IMAGES, VECTOR_WIDTHS},
    scalars,
};
use crate::{
    context::Context,
    element::ScalarType,
    error::{Error, ProgramBuildFailure, Result, Severity},
    ffi,
    logging::report,
    program::{
        Signature,
        compile::{Executable, Unit, without_werror},
    },
    runtime::RawQueue,
};

pub(super) const IMAGE: &str = "image ";
pub(super) const SCALARS: &str = ".#";
/// What the log calls the lines that hold one question each.
const QUESTIONS: &str = "<type questions>";
const KERNEL: &str = "safecl_answers_";
/// Two pointers a question stay within the least `CL_DEVICE_MAX_PARAMETER_SIZE`.
const QUESTIONS_PER_KERNEL: usize = 48;
/// A compiler stops after some twenty errors, so finding all bad questions can take a few builds.
const MAX_BUILDS: usize = 8;

/// `None` for a question that makes no sense to the compiler.
pub(in crate::program) type Answers = BTreeMap<String, Option<Answer>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::program) struct Answer {
    pub(super) size: usize,
    pub(super) align: usize,
    /// Within the struct around it.
    pub(super) offset: usize,
    /// The position in `classes`, or past its end as `probe.cl` describes. Saved binaries keep it.
    class: usize,
}

impl Answer {
    pub(in crate::program) fn to_numbers(self) -> [usize; 4] {
        [self.size, self.align, self.offset, self.class]
    }

    pub(in crate::program) fn from_numbers([size, align, offset, class]: [usize; 4]) -> Self {
        Self { size, align, offset, class }
    }

    /// The type, unless it is made of others.
    pub(super) fn simple_type(self) -> Option<DeviceType> {
        classes().nth(self.class)
    }

    /// `None` if the compiler was not asked that, as it is not for a type's bare name.
    pub(super) fn is_array(self) -> Option<bool> {
        let other = classes().count();
        (self.class != other).then_some(self.class == other + 1)
    }

    pub(super) fn is_union(self) -> bool {
        self.class == classes().count() + 2
    }
}

/// The types that a probe tells apart, in the order that it tries them.
fn classes() -> impl Iterator<Item = DeviceType> {
    let numbers = ScalarType::ALL
        .into_iter()
        .flat_map(|scalar| VECTOR_WIDTHS.map(|(width, _)| DeviceType::Number(scalar, width)));
    // Depth images are an extension, which not every compiler can name.
    let images = IMAGES.into_iter().filter(|image| !image.contains("depth"));
    [DeviceType::Enum(4), DeviceType::Bool, DeviceType::Object("sampler_t")]
        .into_iter()
        .chain(numbers)
        .chain(images.map(DeviceType::Object))
}

/// Answers every question. Scalars are found in types of at most `max_bytes`; for a larger type, the
/// answer's size is less than the type's.
pub(super) fn ask(
    context: &Context,
    unit: &Unit,
    mut open: Vec<String>,
    max_bytes: usize,
) -> Answers {
    report!(Debug, "asking the compiler about the types {open:?}");
    let mut answers: Answers = open.iter().map(|question| (question.clone(), None)).collect();
    let mut builds = 0;
    while !open.is_empty() {
        let error = match with_questions(unit, &open, max_bytes).build(context) {
            Ok(probe) => {
                let found = read_answers(&probe.signatures, open.len());
                answers.extend(open.iter().cloned().zip(found));
                if let Err(error) = add_scalars(context, &probe, &open, max_bytes, &mut answers) {
                    report!(Warning, "cannot find the scalars in this program's structs: {error}");
                }
                break;
            }
            Err(error) => error,
        };
        builds += 1;
        let before = open.len();
        if let Error::ProgramBuildFailure(failure) = &error {
            let (refused, mut lines) = (refused_lines(failure), 1..);
            open.retain(|_| lines.next().is_some_and(|line| !refused.contains(&line)));
        }
        // With no line to blame, the likely cause is too much constant memory.
        if open.len() == before {
            open.retain(|question| !question.ends_with(SCALARS));
        }
        if builds == MAX_BUILDS {
            open.retain(|question| question.ends_with(SCALARS) || !question.contains('.'));
        }
        if open.len() == before || builds == 2 * MAX_BUILDS {
            report!(Warning, "cannot ask the compiler about this program's types: {error}");
            break;
        }
    }
    answers
}

/// Runs the probe's kernel if there is a struct to look into, on a queue of its own.
fn add_scalars(
    context: &Context,
    probe: &Executable,
    questions: &[String],
    max_bytes: usize,
    answers: &mut Answers,
) -> Result<()> {
    let asked: Vec<_> = questions.iter().filter(|question| question.ends_with(SCALARS)).collect();
    let compound = |question: &&String| answers[*question].filter(|a| a.simple_type().is_none());
    let sizes: Vec<_> = asked.iter().map(|q| compound(q).map_or(0, |a| a.size)).collect();
    if sizes.iter().all(|&size| size == 0) {
        return Ok(());
    }
    let queue = RawQueue::create(&context.0.handle, context.device(), 0)?;
    // SAFETY: the kernel writes at most `2 * max_bytes` for each of these questions.
    #[allow(unsafe_code)]
    let bytes = unsafe {
        let bytes = 2 * max_bytes * asked.len();
        let context = &context.0.handle;
        ffi::run_and_read(context, &queue.handle, &probe.handle, scalars::KERNEL, max_bytes, bytes)?
    };
    for ((question, size), bytes) in asked.into_iter().zip(sizes).zip(bytes.chunks(2 * max_bytes)) {
        let (widths, signs) = bytes.split_at(max_bytes);
        let found = scalars::read(&widths[..size], &signs[..size]);
        for run in found.chunk_by(|&(at, a), &(next, b)| a == b && at + a.size() == next) {
            let (offset, scalar) = run[0];
            let class = classes().take_while(|ty| *ty != DeviceType::Number(scalar, 1)).count();
            let answer = Answer { size: run.len() * scalar.size(), align: 1, offset, class };
            answers.insert(format!("{question}{offset}"), Some(answer));
        }
    }
    Ok(())
}

fn refused_lines(failure: &ProgramBuildFailure) -> BTreeSet<usize> {
    let errors = failure.diagnostics().iter().filter(|found| found.severity() == Severity::Error);
    errors
        .filter(|error| error.file() == Some(QUESTIONS))
        .filter_map(|error| error.line())
        .collect()
}

fn with_questions(unit: &Unit, questions: &[String], max_bytes: usize) -> Unit {
    let numbered = || questions.iter().enumerate();
    let lines = numbered().map(|(n, question)| question_line(n, question, max_bytes));
    let of_scalars: Vec<_> =
        numbered().filter(|(_, question)| question.ends_with(SCALARS)).map(|(n, _)| n).collect();
    let kernels = answer_kernels(questions.len()) + &scalars::kernel(&of_scalars, max_bytes);
    let mut probe = unit.clone();
    probe.source.append("<type probe>", &prelude(questions));
    probe.source.append(QUESTIONS, &lines.collect::<String>());
    probe.source.append("<type answers>", &kernels);
    probe.options = without_werror(&unit.options);
    probe
}

fn prelude(questions: &[String]) -> String {
    let (mut of_values, mut of_images) = (String::new(), String::new());
    for (class, ty) in classes().enumerate() {
        let is = format!("SAFECL_IS(T, {ty})");
        let test = match ty {
            DeviceType::Object(name) if IMAGES.contains(&name) => {
                of_images += &format!("SAFECL_IS_IMAGE(T, {name}) ? {class} : ");
                continue;
            }
            DeviceType::Enum(_) => "SAFECL_IS_ENUM(T)".to_owned(),
            DeviceType::Number(ScalarType::Char, 1) => format!("{is} || SAFECL_IS(T, signed char)"),
            DeviceType::Number(ScalarType::Half, 2..) => format!("SAFECL_FP16({is})"),
            DeviceType::Number(ScalarType::Double, _) => format!("SAFECL_FP64({is})"),
            _ => is,
        };
        of_values += &format!("{test} ? {class} : ");
    }
    // Type names are those that the compiler saw, so no macro of the user's may change them again.
    let numbers =
        classes().filter(|ty| matches!(ty, DeviceType::Number(..))).map(|ty| ty.to_string());
    // Members are spelt as in the source, where PoCL renames one like `length` with a macro.
    let asked = questions.iter().filter_map(|question| question.split(['.', '[']).next());
    let asked = asked.filter_map(|name| name.rsplit(' ').next()).map(str::to_owned);
    let names: BTreeSet<_> = numbers.chain(asked).collect();
    let undefine: String = names.into_iter().map(|name| format!("#undef {name}\n")).collect();
    let other = classes().count();
    format!(
        "{undefine}{}{}#define SAFECL_OTHER {other}\n\
         #define SAFECL_SIMPLE(T) ({of_values}{other})\n\
         #define SAFECL_IMAGE_CLASS(T) ({of_images}{other})\n",
        include_str!("probe.cl"),
        scalars::patterns()
    )
}

fn question_line(n: usize, question: &str, max_bytes: usize) -> String {
    // The typedef keeps a missing name from giving an error at each use.
    let ty = format!("safecl_t{n}");
    let mut before = format!("typedef {} {ty};", type_at(question.trim_end_matches(SCALARS)));
    let mut offset = "0".to_owned();
    let measure = |ty: &str| [format!("sizeof({ty})"), format!("__alignof__({ty})")];
    let ([size, align], class) = if let Some(name) = question.strip_prefix(IMAGE) {
        before.clear();
        (["0", "0"].map(String::from), format!("SAFECL_IMAGE_CLASS({name})"))
    } else if question.ends_with(SCALARS) {
        before += &scalars::declare(n, &ty, max_bytes);
        (measure(&format!("safecl_w{n}.safecl_value")), format!("SAFECL_CLASS({ty})"))
    } else if question.contains(['.', '[']) {
        if let Some((parent, member)) =
            question.rsplit_once('.').filter(|_| !question.ends_with(']'))
        {
            offset = format!("__builtin_offsetof({}, {member})", type_at(parent));
        }
        (measure(&ty), format!("SAFECL_CLASS({ty})"))
    } else {
        // It may be a sampler, to which `SAFECL_CLASS` could not form a pointer.
        (measure(&ty), format!("SAFECL_SIMPLE({ty})"))
    };
    // An array cannot be empty, so each number is one more than the answer.
    format!(
        "{before} enum {{ safecl_a{n} = 1 + {size}, safecl_b{n} = 1 + {align}, \
         safecl_c{n} = 1 + {offset}, safecl_d{n} = 1 + {class} }};\n"
    )
}

fn type_at(question: &str) -> String {
    match question.find(['.', '[']).map(|at| question.split_at(at)) {
        Some((name, path)) => format!("__typeof__((*({name}*)0){path})"),
        None => question.to_owned(),
    }
}

fn answer_kernels(count: usize) -> String {
    let parameters: Vec<_> = (0..count)
        .map(|n| {
            format!(
                "__global char (*safecl_p{n})[safecl_a{n}][safecl_b{n}], \
                 __global char (*safecl_q{n})[safecl_c{n}][safecl_d{n}]"
            )
        })
        .collect();
    let kernels = parameters.chunks(QUESTIONS_PER_KERNEL).enumerate();
    kernels
        .map(|(n, list)| format!("__kernel void {KERNEL}{n}({}) {{}}\n", list.join(",\n")))
        .collect()
}

fn read_answers(signatures: &[Signature], count: usize) -> impl Iterator<Item = Option<Answer>> {
    (0..count).map(|index| {
        let name = format!("{KERNEL}{}", index / QUESTIONS_PER_KERNEL);
        let kernel = signatures.binary_search_by(|kernel| kernel.name().cmp(&name)).ok()?;
        let pair = signatures[kernel].parameters()?.chunks(2).nth(index % QUESTIONS_PER_KERNEL)?;
        let lengths = pair.iter().flat_map(|parameter| parameter.type_name.split('[').skip(1));
        let numbers =
            lengths.map(|length| length.split(']').next()?.parse::<usize>().ok()?.checked_sub(1));
        Some(Answer::from_numbers(numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?))
    })
}
