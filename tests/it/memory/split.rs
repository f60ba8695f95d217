//! Parts of one buffer that are used at once.

use safecl::{
    Buffer, Capabilities, Context, NdRange, Queue, UserEvent, View, Window, memory::Source,
};

use crate::support::{assert_refused, device, kernel, lacks, queue, skip, within_a_minute};

const ADD: &str = "kernel void add(global uint* to, global const uint* from) {
    to[get_global_id(0)] += from[get_global_id(0)];
}";

fn counting(queue: &Queue, len: u32) -> Buffer<u32> {
    Buffer::from_slice(queue, &Vec::from_iter(0..len)).unwrap()
}

#[test]
fn parts_are_those_of_a_slice() {
    let queue = queue();
    let (mut buffer, host) = (counting(&queue, 7), Vec::from_iter(0..7));
    let read = |view: View<u32>| view.to_vec(&queue).unwrap();
    for size in [1, 3, 7, 8, usize::MAX] {
        let expected: Vec<_> = host.chunks(size).collect();
        assert_eq!(buffer.chunks(size).unwrap().len(), expected.len());
        assert_eq!(Vec::from_iter(buffer.chunks(size).unwrap().map(read)), expected);
        let last = buffer.chunks_mut(size).unwrap().next_back().unwrap();
        assert_eq!(read(last.as_view()), *expected.last().unwrap());
    }
    for mid in [0, 2, 7] {
        let (left, right) = buffer.split_at(mid).unwrap();
        assert_eq!((&read(left)[..], &read(right)[..]), host.split_at(mid));
    }
    assert_eq!(buffer.slice_mut(3..3).unwrap().into_chunks(2).unwrap().len(), 0);
    assert_refused(buffer.split_at_mut(8), &["0..8", "7 elements"]);
    assert_refused(buffer.chunks_mut(0), &["chunks of 0"]);
}

#[test]
fn parts_are_arguments_of_one_command() {
    let queue = queue();
    let add = kernel(&queue, ADD, "add");
    for half in [3, 256] {
        let mut buffer = counting(&queue, 2 * half);
        let (mut left, mut right) = buffer.split_at_mut(half as usize).unwrap();
        let range = NdRange::new(left.len()).local(1);
        // SAFETY: each work-item touches its own element of each part.
        unsafe {
            add.launch(&queue, range, (&mut left, &right)).unwrap();
            add.launch(&queue, range, (&mut right, &mut left)).unwrap();
        }
        let expected = (0..half).map(|i| 2 * i + half).chain((0..half).map(|i| 3 * i + 2 * half));
        assert_eq!(buffer.to_vec(&queue).unwrap(), Vec::from_iter(expected));
    }

    let mut buffer = counting(&queue, 10);
    let (mut left, right) = buffer.split_at_mut(4).unwrap();
    let (to, from) = (Window::new([2, 2]), Window::new([3, 2]).at([1, 0]));
    left.copy_rect_from(&queue, to, &right, from, [2, 2]).unwrap();
    assert_eq!(left.to_vec(&queue).unwrap(), [5, 6, 8, 9]);
}

#[test]
#[cfg(feature = "kernels")]
fn generated_code_takes_parts_and_leaves_a_mapped_one_alone() {
    use safecl::compute::{Item, Out};

    #[safecl::kernel]
    fn sum_and_difference(item: Item, sum: Out<u32>, difference: Out<u32>, x: &[u32]) {
        sum.set(sum.get() + x[item.index()]);
        difference.set(difference.get() - x[item.index()]);
    }

    let queue = queue();
    let mut buffer = counting(&queue, 12);
    let parts: Vec<_> = buffer.chunks_mut(3).unwrap().collect();
    let [mut first, mut x, mut sum, mut difference] = parts.try_into().unwrap();
    let mut mapped = first.map_host(&queue).unwrap();
    sum_and_difference(&queue, 3, &mut sum, &mut difference, &x).unwrap();
    sum.iter().map(|value| value * 2).collect_into(&queue, &mut x).unwrap();
    queue.finish().unwrap();
    mapped.fill(7);
    drop(mapped);
    assert_eq!(buffer.to_vec(&queue).unwrap(), [7, 7, 7, 18, 22, 26, 9, 11, 13, 6, 6, 6]);
}

#[test]
fn parts_are_mapped_at_once() {
    let queue = queue();
    let mut buffer = counting(&queue, 8);
    let parts: Vec<_> = buffer.chunks_mut(2).unwrap().collect();
    let [mut a, mut b, mut c, mut d] = parts.try_into().unwrap();
    let (mut a, b) = (a.map_host(&queue).unwrap(), b.map_read(&queue).unwrap());
    let mut c = c.map_zeroed(&queue).unwrap();
    d.fill(&queue, 9).unwrap();
    queue.migrate_to_host((&d,)).unwrap();
    c[1] = b[0];
    drop((b, c));
    assert_eq!(d.to_vec(&queue).unwrap(), [9, 9]);
    a[0] += 5;
    drop(a);
    assert_eq!(buffer.to_vec(&queue).unwrap(), [5, 1, 2, 3, 0, 2, 9, 9]);
}

#[test]
fn a_part_does_not_wait_for_another_on_a_stalled_queue() {
    if device().platform().name() == "Oclgrind" {
        return skip("Oclgrind hangs on a user event that is not set");
    }
    within_a_minute(|| {
        let stalled = queue();
        let free = Queue::new(stalled.context()).unwrap();
        let mut buffer = counting(&stalled, 512);
        buffer.fill(&stalled, 3).unwrap();
        let (mut left, mut right) = buffer.split_at_mut(256).unwrap();
        // SAFETY: it is set below.
        let gate = unsafe { UserEvent::new(stalled.context()) }.unwrap();
        stalled.wait_for(gate.event()).unwrap();
        left.fill(&stalled, 1).unwrap();
        right.slice_mut(1..).unwrap().fill(&free, 2).unwrap();
        assert_eq!(right.to_vec(&free).unwrap()[..2], [3, 2]);
        gate.complete().unwrap();
        assert_eq!(buffer.to_vec(&free).unwrap()[255..258], [1, 3, 2]);
    });
}

#[test]
fn devices_write_their_parts_at_once() {
    if lacks(Capabilities::SUB_DEVICES) {
        return;
    }
    let context = Context::with_devices(&device().split_by_counts(&[1, 1]).unwrap()).unwrap();
    let queues = context.devices().iter().map(|device| Queue::builder(&context).device(device));
    let queues: Vec<_> = queues.map(|builder| builder.build().unwrap()).collect();
    let (add, ones) =
        (kernel(&queues[0], ADD, "add"), Buffer::filled(&queues[0], 1001, 1u32).unwrap());
    let mut buffer = counting(&queues[0], 2002);
    std::thread::scope(|scope| {
        for (mut part, queue) in buffer.chunks_mut(1001).unwrap().zip(&queues) {
            let (add, ones, range) = (&add, &ones, NdRange::new(1001).local(1));
            scope.spawn(move || {
                // SAFETY: each work-item touches its own elements.
                (0..50)
                    .for_each(|_| unsafe { add.launch(queue, range, (&mut part, ones)) }.unwrap());
            });
        }
    });
    assert_eq!(buffer.to_vec(&queues[1]).unwrap(), Vec::from_iter(50..2052));
}
