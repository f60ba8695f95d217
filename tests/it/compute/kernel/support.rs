use safecl::{
    Buffer, Element, Error, Queue, Result, Strategy,
    error::{KernelFault, LaunchProblem, PoisonCause},
};

use crate::compute::support::queues;

/// A queue for the device's best translation, and in an exhaustive run for the portable one too.
pub fn translations() -> Vec<Queue> {
    let mut queues = queues();
    let best = queues[0].strategy();
    queues.retain(|queue| [best, Strategy::Portable].contains(&queue.strategy()));
    queues
}

pub fn buffer<T: Element>(queue: &Queue, items: impl IntoIterator<Item = T>) -> Buffer<T> {
    Buffer::from_slice(queue, &Vec::from_iter(items)).unwrap()
}

/// Asserts that a line of `source` ends in the comment `mark`.
#[track_caller]
pub fn assert_marked(source: &str, line: u32, mark: &str) {
    let text = source.lines().nth(line as usize - 1).unwrap();
    assert!(text.ends_with(&format!("// {mark}")), "expected `{mark}`, got line {line}: {text}");
}

/// The line and the reason for which a kernel was refused.
#[track_caller]
pub fn refusal<T: std::fmt::Debug>(result: Result<T>) -> (u32, String) {
    if let Err(Error::Launch(error)) = &result
        && let LaunchProblem::Untranslatable { line, reason, .. } = &error.problem
    {
        return (*line, reason.clone());
    }
    panic!("expected a refusal, got {result:?}");
}

#[track_caller]
pub fn fault<T: std::fmt::Debug>(result: Result<T>) -> KernelFault {
    match result {
        Err(Error::Poisoned(PoisonCause::KernelFault(fault))) => *fault,
        other => panic!("expected a fault, got {other:?}"),
    }
}
