use safecl::{Buffer, Capabilities, NdRange, Queue};

use crate::support::{assert_refused, kernel, queue_with};

#[test]
fn sub_group_queries_agree_with_a_launch() {
    let plain = |queue: &Queue| {
        kernel(queue, "kernel void k(global int* x) {}", "k").sub_group_info(queue.device(), 8)
    };
    let Some(queue) = queue_with(Capabilities::SUB_GROUPS, plain) else { return };
    let source = "kernel void shape(global uint* out) {
        if (get_local_id(0) == 0) { out[0] = get_max_sub_group_size(); out[1] = get_num_sub_groups(); }
    }";
    let (context, device) = (queue.context(), queue.device());
    let shape = safecl::Program::build(context, source).unwrap().kernel("shape").unwrap();
    let mut out = Buffer::<u32>::zeroed(&queue, 2).unwrap();
    // SAFETY: one work-item of the one group writes the two elements.
    unsafe { shape.launch(&queue, NdRange::new(64).local(64), (&mut out,)).unwrap() };
    let info = shape.sub_group_info(device, 64).unwrap();
    assert_eq!(out.to_vec(&queue).unwrap(), [info.size as u32, info.count as u32]);

    let local = shape.local_size_for_sub_groups(device, 1).unwrap().unwrap();
    assert_eq!(shape.sub_group_info(device, local).unwrap().count, 1);
    assert_eq!(shape.local_size_for_sub_groups(device, usize::MAX).unwrap(), None);
    assert!(shape.max_sub_groups(device).unwrap() >= info.count);
    assert_eq!(shape.required_sub_groups(device).unwrap(), None);
    assert_refused(shape.sub_group_info(device, [0, 4]), &["[0, 4]"]);
}
