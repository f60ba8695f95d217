use safecl::{
    Buffer, Capabilities, FineSvm, In, InOut, Queue, Svm,
    memory::svm::{Grain, SharedSlice},
};

use crate::support::{
    SLOW_INCREMENT, assert_refused, kernel, queue_with, second_queue, slow_iterations,
};

fn coarse() -> Option<Queue> {
    queue_with(Capabilities::SVM, |queue| Svm::<u8>::zeroed(queue, 1))
}

fn fine() -> Option<Queue> {
    queue_with(Capabilities::SVM_FINE_GRAIN, |queue| FineSvm::<u8>::zeroed(queue, 1))
}

fn behaves_as_a_slice<G: Grain>(queue: &Queue) {
    let other = second_queue(queue);
    for len in [0, 1, 7, 30_000] {
        let values: Vec<u32> = (0..len as u32).collect();
        let mut shared = SharedSlice::<u32, G>::zeroed(queue, len).unwrap();
        assert_eq!(shared.to_vec(&other).unwrap(), vec![0; len]);
        shared.copy_from(&other, &Svm::from_slice(queue, &values).unwrap()).unwrap();
        let mut mapped = shared.map_host(queue).unwrap();
        assert_eq!(*mapped, values);
        mapped.reverse();
        std::mem::forget(mapped);
        let mut host = vec![0; len];
        shared.read(&other, &mut host).unwrap();
        assert!(host.iter().rev().eq(&values));

        let odd = SharedSlice::<[u32; 3], G>::filled(&other, len, [1, 2, 3]).unwrap();
        assert_eq!(odd.to_vec(queue).unwrap(), vec![[1, 2, 3]; len]);
    }
    assert_eq!(queue.context().pool_stats().used_bytes, 0);
}

#[test]
fn coarse_memory_behaves_as_a_slice() {
    let Some(queue) = coarse() else { return };
    behaves_as_a_slice::<safecl::memory::svm::Coarse>(&queue);
}

#[test]
fn fine_memory_behaves_as_a_slice() {
    let Some(queue) = fine() else { return };
    behaves_as_a_slice::<safecl::memory::svm::Fine>(&queue);
}

#[test]
fn the_host_sees_fine_memory_only_after_its_kernels() {
    let Some(first) = fine() else { return };
    let increment = kernel(&first, SLOW_INCREMENT, "slow_increment");
    let mut shared = FineSvm::<u32>::zeroed(&first, 256).unwrap();
    let mut queues = vec![first];
    for round in 1..4 {
        shared.as_mut_slice().unwrap().fill(10 * round);
        // SAFETY: each work-item touches its own element.
        unsafe {
            increment.launch(queues.last().unwrap(), 256, (&mut shared, slow_iterations())).unwrap()
        };
        assert_eq!(shared.as_slice().unwrap(), [10 * round + 1; 256]);
        queues.push(second_queue(&queues[0]));
    }
}

#[test]
fn memory_is_freed_only_after_its_commands() {
    let Some(first) = coarse() else { return };
    let increment = kernel(&first, SLOW_INCREMENT, "slow_increment");
    let mut queues = vec![first];
    for _ in 0..3 {
        let queue = queues.last().unwrap();
        let mut shared = Svm::<u32>::zeroed(queue, 1024).unwrap();
        // SAFETY: each work-item touches its own element.
        let event =
            unsafe { increment.launch_with_event(queue, 1024, (&mut shared, slow_iterations())) }
                .unwrap();
        drop(shared);
        assert!(event.is_complete().unwrap());
        queues.push(second_queue(queue));
    }
}

#[test]
fn a_kernel_follows_pointers_into_other_allocations() {
    let Some(queue) = coarse() else { return };
    let other = second_queue(&queue);
    let source = "kernel void double_each(global const ulong* pointers) {
        *(global uint*)pointers[get_global_id(0)] *= 2;
    }";
    let double_each = kernel(&queue, source, "double_each");
    for _ in 0..2 {
        let [mut a, mut b] =
            [1, 10].map(|unit| Svm::from_slice(&queue, &[unit, 2 * unit, 3 * unit]).unwrap());
        assert_eq!(a.address_of(3), None);
        let pointers =
            Svm::from_slice(&queue, &[a.address_of(2).unwrap(), b.address_of(0).unwrap()]).unwrap();
        // SAFETY: each work-item follows its own pointer, into memory that is borrowed mutably.
        unsafe { double_each.launch_reaching(&other, 2, (&pointers,), (&mut a, &mut b)).unwrap() };
        assert_eq!(
            [a, b].map(|shared| shared.to_vec(&queue).unwrap()),
            [[1u32, 2, 6], [20, 20, 30]]
        );

        let buffer = Buffer::<u32>::zeroed(&queue, 1).unwrap();
        // SAFETY: the launch is refused.
        let refused = unsafe { double_each.launch_reaching(&queue, 2, (&pointers,), (&buffer,)) };
        assert_refused(refused, &["shared memory", "item 0 is `Buffer<u32>`"]);
    }
}

#[test]
fn types_sizes_and_contexts_are_checked() {
    let Some(queue) = coarse() else { return };
    let source = "kernel void add(global uint* y, global const uint* x) { y[get_global_id(0)] += x[get_global_id(0)]; }";
    let add = kernel(&queue, source, "add");
    let (mut y, x) = (Svm::filled(&queue, 4, 1u32).unwrap(), Svm::filled(&queue, 4, 2u32).unwrap());
    let elsewhere = crate::support::queue();
    let (floats, stranger) =
        (Svm::<f32>::zeroed(&queue, 4).unwrap(), Svm::<u32>::zeroed(&elsewhere, 4).unwrap());
    // SAFETY: the first two are refused, and in the third each work-item touches its own element.
    unsafe {
        assert_refused(add.launch(&queue, 4, (&mut y, &floats)), &["argument 1", "f32"]);
        assert_refused(add.launch(&queue, 4, (&mut y, &stranger)), &["another context"]);
        add.typed::<(InOut<Svm<u32>>, In<Svm<u32>>)>()
            .unwrap()
            .launch(&queue, 4, (&mut y, &x))
            .unwrap();
    }
    assert_refused(y.write(&queue, &[0; 5]), &["5 elements into 4"]);
    assert_refused(y.fill(&elsewhere, 0), &["shared memory", "different contexts"]);
    assert_refused(Svm::<u64>::zeroed(&queue, usize::MAX), &["out of memory"]);
    queue.migrate((&y, &x)).unwrap();
    assert_eq!(y.to_vec(&queue).unwrap(), [3; 4]);
}

#[test]
fn an_argument_can_point_into_shared_memory() {
    let Some(queue) = coarse() else { return };
    let copy =
        kernel(&queue, "kernel void k(global int* to, global int* from) { *to = *from; }", "k");
    let from = Svm::from_slice(&queue, &[1, 2, 3]).unwrap();
    let mut to = Svm::<i32>::zeroed(&queue, 3).unwrap();
    // SAFETY: the one work-item touches one element of each.
    unsafe { copy.launch(&queue, 1, (to.offset_mut(1).unwrap(), from.offset(2).unwrap())) }
        .unwrap();
    assert_eq!(to.to_vec(&queue).unwrap(), [0, 3, 0]);
    assert_refused(from.offset(3), &["3..4", "3 elements"]);
}
