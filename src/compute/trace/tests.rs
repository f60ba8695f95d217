use std::{cell::Cell, panic};

use super::{Expr, Recording, Trace, call, repeat};
use crate::{compute::ir::Key, error::AlgorithmError};

fn trace(f: impl Fn(Expr<f32>) -> Expr<f32>) -> Result<Recording, AlgorithmError> {
    let trace = Trace::begin();
    trace.function("Out", "f", "float x", || call(&f, |f| f(Expr::parameter("x"))));
    trace.finish()
}

fn key(f: impl Fn(Expr<f32>) -> Expr<f32>) -> Key {
    let mut key = Vec::new();
    trace(f).unwrap().write_key(&mut key);
    key
}

#[test]
fn shared_subexpressions_are_emitted_once() {
    let graph = trace(|x| (x + 1.0).sin() * (x + 1.0).sin()).unwrap();
    assert_eq!(graph.source(&[], false).matches("sin(").count(), 1);
}

#[test]
fn doubling_a_value_forty_times_gives_forty_lines() {
    let graph = trace(|x| (0..40).fold(x, |x, _| x + x)).unwrap();
    assert_eq!(graph.source(&[], false).matches(" + ").count(), 40);
}

#[test]
fn a_value_from_inside_a_loop_is_not_reused_after_it() {
    let graph = trace(|x| repeat(3, x, |_, y| y.sin()).sin()).unwrap();
    assert_eq!(graph.source(&[], false).matches("sin(").count(), 2);
}

#[test]
fn captured_values_are_not_part_of_the_key() {
    let line = |a: f32, b: f32| key(move |x| a * x + b);
    assert_eq!(line(1.0, 2.0), line(3.0, 3.0));
    assert_ne!(key(|x| x + 1.0), key(|x| x + 2.0));
    assert_ne!(key(|x| x + x), key(|x| x * x));
}

#[test]
fn oversized_expressions_are_refused() {
    let long = trace(|x| (0..1_000_000).fold(x, |x, _| x + x));
    assert_eq!(long.unwrap_err(), AlgorithmError::TooManyOperations { limit: 10_000 });

    fn endless(x: Expr<f32>) -> Expr<f32> {
        repeat(2, x, |_, x| endless(x))
    }
    let deep = trace(endless);
    assert_eq!(deep.unwrap_err(), AlgorithmError::LoopsTooDeep { limit: 16 });
}

#[test]
fn escaped_expressions_are_refused() {
    let outside = Expr::from(1.0f32);
    assert_eq!(trace(|x| x + outside).unwrap_err(), AlgorithmError::EscapedExpr);

    let kept = Cell::new(outside);
    let keep = |x| {
        kept.set(x);
        x
    };
    trace(keep).unwrap();
    assert_eq!(trace(|_| kept.get()).unwrap_err(), AlgorithmError::EscapedExpr);

    let from_loop = trace(|x| {
        let _ = repeat(2, x, |_, y| {
            kept.set(y + y);
            y
        });
        kept.get()
    });
    assert_eq!(from_loop.unwrap_err(), AlgorithmError::EscapedExpr);
}

#[test]
fn a_trace_survives_an_inner_one_that_panics() {
    let interrupted = key(|x| {
        let doubled = x + x;
        assert!(panic::catch_unwind(|| trace(|_| panic!("in a closure"))).is_err());
        doubled.sqrt()
    });
    assert_eq!(interrupted, key(|x| (x + x).sqrt()));
}

#[test]
fn a_loop_that_changes_outer_state_through_a_cell_is_refused() {
    let counts_on_the_host = trace(|x| {
        let calls = Cell::new(0.0);
        repeat(4, x, |_, sum| sum + calls.replace(calls.get() + 1.0))
    });
    assert_eq!(counts_on_the_host.unwrap_err(), AlgorithmError::LoopChangesOuterState);

    let counts_on_the_device = trace(|x| {
        let position = Cell::new(x);
        repeat(4, x, |_, sum| sum + position.replace(position.get() + 1.0))
    });
    assert_eq!(counts_on_the_device.unwrap_err(), AlgorithmError::EscapedExpr);

    let keeps_the_state = trace(|x| {
        let previous = Cell::new(x);
        let _ = repeat(4, x, |_, state| {
            previous.set(state);
            state + 1.0
        });
        previous.get()
    });
    assert_eq!(keeps_the_state.unwrap_err(), AlgorithmError::EscapedExpr);

    let only_in_an_inner_loop = trace(|x| {
        repeat(2, x, |_, outer| {
            let calls = Cell::new(0.0);
            repeat(4, outer, |_, sum| sum + calls.replace(calls.get() + 1.0))
        })
    });
    assert_eq!(only_in_an_inner_loop.unwrap_err(), AlgorithmError::LoopChangesOuterState);
}
