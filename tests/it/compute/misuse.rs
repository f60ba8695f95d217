use std::{cell::Cell, panic, sync::mpsc, thread};

use safecl::{AlgorithmError, Buffer, Capabilities, Error, Expr, Queue, Result, Strategy, range};

use crate::support::{assert_refused, is_simulator, queue, skip};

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

#[test]
fn lengths_and_indices_are_checked() {
    let queue = &queue();
    let mut x = Buffer::from_slice(queue, &[3, 1, 2]).unwrap();
    let mut y = Buffer::from_slice(queue, &[1, 2]).unwrap();
    assert_refused(x.iter().reduce_by_key(queue, &y, |a, b| a + b), &["reduce_by_key", "3 and 2"]);
    assert_refused(x.iter().scan_by_key(queue, &y, |a, b| a + b), &["scan_by_key", "3 and 2"]);
    assert_refused(x.swap_with(queue, &mut y), &["swap_with", "3 and 2"]);
    assert_refused(x.rotate_left(queue, 4), &["rotate_left", "4", "3 elements"]);
    assert_refused(x.rotate_right(queue, usize::MAX), &["rotate_right", "3 elements"]);
    assert_refused(x.select_nth_unstable(queue, 3), &["select_nth_unstable", "3 elements"]);
    assert_refused(x.iter().zip(&y).rev().dedup().count(queue), &["zip", "3 and 2"]);
    assert_refused(x.iter().histogram(queue, usize::MAX), &["out of memory"]);
    assert_eq!(x.to_vec(queue).unwrap(), [3, 1, 2]);
}

#[test]
fn endless_ranges_are_refused_at_once() {
    let (queue, endless) = (&queue(), range(0..u64::MAX));
    let mut x = Buffer::from_slice(queue, &[0u64]).unwrap();
    assert_refused(endless.chain(endless).is_sorted(queue), &["too many"]);
    assert_refused(endless.chain(range(0..10u64)).count(queue), &["too many"]);
    assert_refused(endless.merge(queue, endless), &["too many"]);
    assert_refused(endless.histogram(queue, 1), &["too many"]);
    assert_refused(endless.run_lengths(queue), &["too many"]);
    assert_refused(x.gather(queue, endless), &["too many"]);
    assert_refused(x.scatter(queue, endless.zip(endless)), &["too many"]);
}

#[test]
fn a_long_chain_with_a_refused_side_writes_nothing() {
    let (own, other) = (&queue(), &queue());
    let foreign = Buffer::from_slice(other, &[1u32]).unwrap();
    let mut x = Buffer::<u32>::zeroed(own, 70_000).unwrap();
    let refusal = range(1..70_000u32).chain(&foreign).collect_into(own, &mut x);
    assert!(matches!(refusal, Err(Error::WrongContext(_))));
    assert_eq!(x.to_vec(own).unwrap(), [0; 70_000]);
}

#[test]
fn algorithms_with_kernels_of_their_own_refuse_another_context() {
    let (own, other) = (&queue(), &queue());
    let mut x = Buffer::from_slice(own, &[1u32, 2, 3]).unwrap();
    let results: [Result<()>; 7] = [
        x.reverse(other),
        x.rotate_left(other, 0),
        x.scatter(other, range(0..0u32).zip(range(0..0u32))),
        x.gather(other, range(0..1u32)).map(drop),
        x.iter().merge(other, range(0..1u32)).map(drop),
        x.iter().histogram(other, 0).map(drop),
        x.partition_in_place(other, |x| x.gt(1)).map(drop),
    ];
    assert!(results.iter().all(|result| matches!(result, Err(Error::WrongContext(_)))));
}
