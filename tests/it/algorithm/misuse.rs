use std::{cell::Cell, panic, sync::mpsc, thread};

use safecl::{AlgorithmError, Buffer, Capabilities, Error, Expr, Queue, Result, Strategy, range};

use crate::support::{is_simulator, queue, skip};

#[track_caller]
fn refusal<T>(result: Result<T>) -> AlgorithmError {
    match result.err() {
        Some(Error::Algorithm(error)) => *error,
        other => panic!("expected an algorithm's error, found {other:?}"),
    }
}

#[test]
fn unequal_lengths_are_refused_and_nothing_is_written() {
    let queue = queue();
    let mut three = Buffer::from_slice(&queue, &[1, 2, 3]).unwrap();
    let message = |result: Result<()>| refusal(result).to_string();
    assert_eq!(
        message(three.iter().zip(range(0..4)).count(&queue).map(drop)),
        "`zip` needs equal lengths, but got 3 and 4"
    );
    assert_eq!(
        message(three.update(&queue, range(0..0), |a, b| a + b)),
        "`update` needs equal lengths, but got 3 and 0"
    );
    assert_eq!(
        message(range(0..2).collect_into(&queue, &mut three)),
        "`collect_into` needs equal lengths, but got 2 and 3"
    );
    assert_eq!(
        message(range(0..9).scan_into(&queue, &mut three, |a, b| a + b)),
        "`scan_into` needs equal lengths, but got 9 and 3"
    );
    assert_eq!(three.to_vec(&queue).unwrap(), [1, 2, 3]);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let queue = queue();
    let deep = range(0..1).map(|x| (0..1_000_000).fold(x, |x, _| x + x));
    let limit = 10_000;
    assert_eq!(refusal(deep.sum(&queue)), AlgorithmError::TooManyOperations { limit });

    let (len, limit) = (u64::MAX, 1 << 40);
    assert_eq!(refusal(range(0..len).sum(&queue)), AlgorithmError::TooLong { len, limit });

    let eight = |n| (n, n, n, n, n, n, n, n);
    let wide = range(0..1).map(|n| (eight(n), eight(n), eight(n), eight(n)));
    let (count, limit) = (32, 28);
    assert_eq!(refusal(wide.collect(&queue)), AlgorithmError::TooManyBuffers { count, limit });
}

#[test]
fn an_algorithm_runs_in_the_destructor_of_a_thread_local() {
    struct Last(Queue, mpsc::Sender<u32>);
    impl Drop for Last {
        fn drop(&mut self) {
            self.1.send(range(0..5u32).sum(&self.0).unwrap()).unwrap();
        }
    }
    thread_local!(static LAST: Cell<Option<Last>> = const { Cell::new(None) });

    if is_simulator() {
        return skip("Oclgrind has destroyed thread-locals of its own by then");
    }
    let (queue, (sender, totals)) = (queue(), mpsc::channel());
    let ending = thread::spawn(move || {
        // Being the first that the thread uses, it is the last to be destroyed.
        LAST.set(Some(Last(queue.clone(), sender)));
        range(0..3u32).sum(&queue).unwrap()
    });
    assert_eq!((ending.join().unwrap(), totals.recv().unwrap()), (3, 10));
}

#[test]
fn a_long_expression_runs() {
    let long = range(0..3u32).map(|x| (0..1000).fold(x, |sum, _| sum * x + x));
    let expected =
        (0..3u32).map(|x| (0..1000).fold(x, |sum, _| sum.wrapping_mul(x).wrapping_add(x)));
    assert_eq!(long.sum(&queue()).unwrap(), expected.fold(0, u32::wrapping_add));
}

#[test]
fn an_expression_cannot_move_between_closures_that_run_apart() {
    let queue = queue();
    let kept = Cell::new(None);
    let keep = |x: Expr<i32>| {
        kept.set(Some(x));
        x
    };
    let stale = range(0..9).map(keep).reduce(&queue, |a, _| a + kept.get().unwrap());
    assert_eq!(refusal(stale), AlgorithmError::EscapedExpr);
}

#[test]
fn a_closure_may_panic_or_run_an_algorithm_itself() {
    let queue = queue();
    let panics = || range(0..4).map(|_| -> Expr<i32> { panic!("in a closure") }).sum(&queue);
    assert!(panic::catch_unwind(panic::AssertUnwindSafe(panics)).is_err());
    let nested = range(0..4).map(|x| x * range(0..5).sum(&queue).unwrap());
    assert_eq!(nested.sum(&queue).unwrap(), 60);
}

#[test]
fn a_buffer_of_another_context_is_refused() {
    let foreign = Buffer::from_slice(&queue(), &[1u8]).unwrap();
    assert!(matches!(foreign.iter().sum(&queue()), Err(Error::WrongContext(_))));
}

#[test]
fn what_the_device_lacks_is_refused() {
    let queue = queue();
    let doubles = range(0..4).map(|n| n.cast::<f64>()).sum(&queue);
    match queue.device().capabilities().contains(Capabilities::FP64) {
        true => assert_eq!(doubles.unwrap(), 6.0),
        false => assert!(matches!(doubles, Err(Error::Unsupported(_)))),
    }
    for strategy in [Strategy::Gpu, Strategy::Portable, Strategy::Cpu] {
        let supported = Strategy::supported(queue.device()).contains(&strategy);
        assert_eq!(queue.set_strategy(strategy).is_ok(), supported);
        assert_eq!(queue.strategy() == strategy, supported);
    }
    assert!(queue.limit_group_size(0).is_err());
}

#[test]
#[should_panic(expected = "cannot change its type")]
fn hidden_methods_cannot_forge_a_bool() {
    use safecl::compute::Traced;
    let forge = |n: safecl::Expr<u32>| {
        let mut handle = None;
        n.for_each_field(&mut |_, field| handle = Some(field));
        safecl::Expr::<bool>::from_fields(&mut |_| handle.unwrap())
    };
    let _ = safecl::range(0..100u32).filter(forge).source();
}
