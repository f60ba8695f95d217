//! Asks the compiler about types, without running anything.
//!
//! The source is built once more, with a kernel whose parameters are like `char (*)[sizeof(T)]`.
//! The driver reports such a type as `char[48]*`, and so gives the answer away.
//!
//! A question is a type's name with a path into it, such as `struct T.a[0]`; or `IMAGE` and a name.

use std::collections::{BTreeMap, BTreeSet};

use super::device_type::{DeviceType, IMAGES, LANES};
use crate::{
    context::Context,
    element::ScalarType,
    error::{Error, ProgramBuildFailure, Result, Severity},
    logging::report,
    program::{Signature, strict, unit::Unit},
};

/// Marks a question about an image, which has no size to ask for.
pub(super) const IMAGE: &str = "image ";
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
    /// The position in `classes`, or past its end.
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
}

/// The types that a probe tells apart, in the order that it tries them.
fn classes() -> impl Iterator<Item = DeviceType> {
    let numbers = ScalarType::ALL
        .into_iter()
        .flat_map(|scalar| LANES.map(|(lanes, _)| DeviceType::Number(scalar, lanes)));
    // Depth images are an extension, which not every compiler can name.
    let images = IMAGES.into_iter().filter(|image| !image.contains("depth"));
    [DeviceType::Enum(4), DeviceType::Bool, DeviceType::Object("sampler_t")]
        .into_iter()
        .chain(numbers)
        .chain(images.map(DeviceType::Object))
}

pub(super) fn ask(context: &Context, unit: &Unit, questions: Vec<String>) -> Result<Answers> {
    report!(Debug, "asking the compiler about the types {questions:?}");
    let mut answers: Answers = questions.into_iter().map(|question| (question, None)).collect();
    let mut open: Vec<_> = answers.keys().cloned().collect();
    for _ in 0..MAX_BUILDS {
        if open.is_empty() {
            break;
        }
        match with_questions(unit, &open).build(context) {
            Ok(probe) => {
                let found = read_answers(&probe.signatures, open.len());
                answers.extend(open.into_iter().zip(found));
                break;
            }
            Err(Error::ProgramBuildFailure(failure)) => {
                let refused = refused_lines(&failure);
                if refused.is_empty() {
                    return Err(failure.into());
                }
                let numbered = open.into_iter().zip(1..);
                open =
                    numbered.filter(|(_, line)| !refused.contains(line)).map(|(q, _)| q).collect();
            }
            Err(error) => return Err(error),
        }
    }
    Ok(answers)
}

fn refused_lines(failure: &ProgramBuildFailure) -> BTreeSet<usize> {
    let errors = failure.diagnostics().iter().filter(|found| found.severity() == Severity::Error);
    errors
        .filter(|error| error.file() == Some(QUESTIONS))
        .filter_map(|error| error.line())
        .collect()
}

fn with_questions(unit: &Unit, questions: &[String]) -> Unit {
    let mut probe = unit.clone();
    let lines =
        questions.iter().enumerate().map(|(index, question)| question_line(index, question));
    probe.source.append("<type probe>", &prelude(questions));
    probe.source.append(QUESTIONS, &lines.collect::<String>());
    probe.source.append("<type answers>", &answer_kernels(questions.len()));
    probe.options = strict::relaxed(&unit.options);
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
        "{undefine}{}#define SAFECL_CLASS(T) ({of_values}{other})\n\
         #define SAFECL_IMAGE_CLASS(T) ({of_images}{other})\n",
        include_str!("probe.cl")
    )
}

fn question_line(index: usize, question: &str) -> String {
    let [size, align, offset, class] = match question.strip_prefix(IMAGE) {
        Some(name) => ["0".into(), "0".into(), "0".into(), format!("SAFECL_IMAGE_CLASS({name})")],
        None => {
            let ty = type_at(question);
            let member = question.rsplit_once('.').filter(|_| !question.ends_with(']'));
            let offset = member.map_or("0".into(), |(parent, member)| {
                format!("__builtin_offsetof({}, {member})", type_at(parent))
            });
            [
                format!("sizeof({ty})"),
                format!("__alignof__({ty})"),
                offset,
                format!("SAFECL_CLASS({ty})"),
            ]
        }
    };
    // An array cannot be empty, so each number is one more than the answer.
    format!(
        "enum {{ safecl_a{index} = 1 + {size}, safecl_b{index} = 1 + {align}, \
         safecl_c{index} = 1 + {offset}, safecl_d{index} = 1 + {class} }};\n"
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
