//! Buffers and views over the host's memory.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use safecl::{Buffer, Capabilities, Error, Float4, NdRange, Queue, UserEvent, ViewMut};

use crate::support::{
    SLOW_INCREMENT, assert_refused, handed_back, is_simulator, kernel, lacks, queue, second_queue,
    skip, slow_iterations,
};

fn shares_memory(queue: &Queue) -> bool {
    queue.device().capabilities().contains(Capabilities::UNIFIED_MEMORY)
}

#[test]
fn a_vector_is_used_in_place_and_handed_back() {
    let queue = queue();
    let values = vec![1u32, 2, 3, 4];
    let address = values.as_ptr();
    let mut buffer = Buffer::from_vec(&queue, values).unwrap();
    assert_eq!(buffer.map_read(&queue).unwrap().as_ptr() == address, shares_memory(&queue));
    buffer.split_at_mut(1).unwrap().1.fill(&second_queue(&queue), 9).unwrap();
    buffer.truncate(3);
    let buffer = handed_back(buffer.into_vec(&self::queue()), &["different contexts"]);
    let values = buffer.into_vec(&queue).unwrap();
    assert_eq!(values, [1, 9, 9]);
    assert!(values.as_ptr() == address || !shares_memory(&queue));

    let bytes = Buffer::from_vec(&queue, values).unwrap().into_reinterpreted::<u8>().unwrap();
    assert_eq!(
        bytes.into_vec(&queue).unwrap(),
        safecl::bytemuck::cast_slice::<u32, u8>(&[1, 9, 9])
    );
    let empty = Buffer::<u32>::from_vec(&queue, Vec::new()).unwrap();
    assert_eq!(empty.into_vec(&queue).unwrap(), [0; 0]);
}

#[test]
fn a_dropped_buffer_keeps_its_vector_for_its_commands() {
    if is_simulator() {
        return skip("Oclgrind hangs on a user event that is not set");
    }
    let queue = queue();
    let mut copy = Buffer::<u32>::zeroed(&queue, 1000).unwrap();
    let buffer = Buffer::from_vec(&queue, vec![7; 1000]).unwrap();
    // SAFETY: it is set below.
    let gate = unsafe { UserEvent::new(queue.context()) }.unwrap();
    queue.wait_for(gate.event()).unwrap();
    copy.copy_from(&queue, &buffer).unwrap();
    drop(buffer);
    let _successor = std::hint::black_box(vec![1u32; 1000]);
    gate.complete().unwrap();
    assert_eq!(copy.to_vec(&queue).unwrap(), [7; 1000]);
}

#[test]
fn a_scope_waits_for_its_commands_however_it_ends() {
    let queue = queue();
    let other = second_queue(&queue);
    let increment = kernel(&queue, SLOW_INCREMENT, "slow_increment");
    let launch = |view: &mut ViewMut<u32>| {
        let range = NdRange::new(view.len()).local(1);
        // SAFETY: each work-item touches its own element.
        unsafe { increment.launch(&other, range, (view, slow_iterations())) }
    };
    let mut host = vec![0; 103];
    for ending in 0..4 {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            queue.host_scope(|scope| {
                let mut view = scope.view_mut(&mut host[1..102])?;
                std::mem::forget(view.map_host(&queue)?);
                launch(&mut view)?;
                match ending {
                    0 => std::mem::forget(view.start_read(&other, vec![0; 101])?),
                    1 => drop(view.slice(200..)?.len()),
                    2 => resume_unwind(Box::new(())),
                    _ => {}
                }
                Ok(ending)
            })
        }));
        match outcome {
            Ok(Ok(value)) => assert!(value == ending && [0, 3].contains(&ending)),
            Ok(Err(error)) => assert!(ending == 1 && matches!(error, Error::Memory(_))),
            Err(_) => assert_eq!(ending, 2),
        }
        assert_eq!(host, [&[0][..], &[ending + 1; 101], &[0]].concat());
    }
}

#[test]
fn read_only_memory_is_lent_and_never_written() {
    static TABLE: [u32; 4] = [1, 2, 3, 4];
    let queue = queue();
    let source =
        "kernel void add(global uint* x, global uint* a, constant uint* b) { *x = *a + *b; }";
    let (add, mut sum) = (kernel(&queue, source, "add"), [0u32]);
    let outcome = queue.host_scope(|scope| {
        let (a, b) = (scope.view(&TABLE)?.slice(1..)?, scope.view(&TABLE[2..])?);
        assert!(scope.view::<u32>(&[])?.is_empty());
        // SAFETY: the one work-item touches the first elements.
        unsafe { add.launch(&queue, 1, (scope.view_mut(&mut sum)?, a, b)) }
    });
    outcome.unwrap();
    assert_eq!(sum, [5]);
}

#[test]
fn a_slice_is_used_in_place_at_its_own_alignment() {
    if lacks(Capabilities::UNIFIED_MEMORY) {
        return;
    }
    let (queue, mut vectors) = (queue(), [Float4::new([0.0; 4]); 2]);
    let host = &mut safecl::bytemuck::cast_slice_mut::<_, f32>(&mut vectors)[1..5];
    let address = host.as_ptr();
    let outcome = queue.host_scope(|scope| {
        let mut view = scope.view_mut(host)?;
        assert_refused(view.reinterpret::<Float4>(), &["not aligned to 16 bytes"]);
        assert_refused(view.reinterpret::<[f32; 2]>(), &["not aligned to 8 bytes"]);
        assert_eq!(view.map_read(&queue)?.as_ptr(), address);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
#[cfg(feature = "algorithms")]
fn algorithms_work_on_a_slice_at_any_address() {
    let queue = queue();
    let mut host = Vec::from_iter((0..1003u32).rev());
    let sum = queue.host_scope(|scope| {
        let mut view = scope.view_mut(&mut host[1..1002])?;
        view.sort(&queue)?;
        view.iter().sum(&queue)
    });
    assert_eq!(sum.unwrap(), 1001 * 1002 / 2);
    assert_eq!(host, Vec::from_iter([1002].into_iter().chain(1..1002).chain([0])));
}

/// Generated code moves such an element in one access, which the host's type is not aligned for.
#[test]
#[cfg(feature = "algorithms")]
fn wide_elements_work_at_any_address() {
    let (queue, mut vectors) = (queue(), vec![Float4::new([0.0; 4]); 301]);
    let words = &mut safecl::bytemuck::cast_slice_mut::<_, u32>(&mut vectors)[1..1201];
    let host = safecl::bytemuck::cast_slice_mut::<_, [u32; 4]>(words);
    host.iter_mut().zip(0..).for_each(|(element, i)| *element = [i, 1, 2, 3]);
    queue.host_scope(|scope| scope.view_mut(host)?.reverse(&queue)).unwrap();
    assert_eq!(host, Vec::from_iter((0..300).rev().map(|i| [i, 1, 2, 3])));
}

#[test]
fn a_slice_is_filled_at_any_address() {
    let queue = queue();
    for start in [1, 4, 8, 16] {
        let mut host = vec![0u8; 5000];
        let part = &mut host[start..start + 4096];
        queue.host_scope(|scope| scope.view_mut(part)?.fill(&queue, 7)).unwrap();
        assert_eq!(host, [vec![0; start], vec![7; 4096], vec![0; 904 - start]].concat());
    }
}
