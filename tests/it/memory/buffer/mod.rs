mod rect;

use safecl::{Buffer, Double16, Element, Error, Float3, Float4, UChar3, error::MemoryError};

use crate::support::{assert_refused, handed_back, queue};

#[test]
fn data_survives_the_round_trip_at_any_size() {
    let queue = queue();
    for len in [0, 1, 3, 1000, 65_537, 1_200_001] {
        let values: Vec<u32> = (0..len).collect();
        let mut buffer = Buffer::from_slice(&queue, &values).unwrap();
        assert_eq!((buffer.len(), buffer.is_empty()), (values.len(), len == 0));
        assert!(buffer.to_buffer(&queue).unwrap().to_vec(&queue).unwrap() == values);

        let reversed: Vec<u32> = (0..len).rev().collect();
        let mut read = values;
        buffer.write(&queue, &reversed).unwrap();
        buffer.read(&queue, &mut read).unwrap();
        assert!(read == reversed);
    }
}

#[test]
fn views_reach_only_their_part() {
    let queue = queue();
    let mut buffer = Buffer::from_slice(&queue, &[0u8, 1, 2, 3, 4, 5, 6, 7]).unwrap();
    let other = Buffer::from_slice(&queue, &[10u8, 11, 12]).unwrap();
    let mut tail = buffer.slice_mut(1..).unwrap();
    tail.slice_mut(..=1).unwrap().copy_from(&queue, &other.slice(1..).unwrap()).unwrap();
    tail.slice_mut(3..4).unwrap().write(&queue, &[40]).unwrap();
    tail.slice_mut(7..).unwrap().fill(&queue, 99).unwrap();
    assert_eq!(buffer.to_vec(&queue).unwrap(), [0, 11, 12, 3, 40, 5, 6, 7]);
    assert_eq!(buffer.slice(2..6).unwrap().slice(1..3).unwrap().to_vec(&queue).unwrap(), [3, 40]);
}

#[test]
fn copy_within_matches_the_slice_method() {
    let queue = queue();
    for (from, to) in [(0..3, 5), (0..6, 2), (2..8, 0), (1..4, 1), (8..8, 8)] {
        let mut expected = [0u16, 1, 2, 3, 4, 5, 6, 7];
        let mut buffer = Buffer::from_slice(&queue, &expected).unwrap();
        expected.copy_within(from.clone(), to);
        buffer.copy_within(&queue, from, to).unwrap();
        assert_eq!(buffer.to_vec(&queue).unwrap(), expected);
    }
}

#[test]
fn fill_takes_elements_of_any_size() {
    fn check<T: Element + PartialEq + std::fmt::Debug>(value: T) {
        let queue = queue();
        for len in [2, 3, 66, 30_001] {
            let mut buffer = Buffer::<T>::zeroed(&queue, len).unwrap();
            buffer.slice_mut(1..len - 1).unwrap().fill(&queue, value).unwrap();
            let mut expected = vec![value; len];
            (expected[0], expected[len - 1]) = (T::zeroed(), T::zeroed());
            assert!(buffer.to_vec(&queue).unwrap() == expected, "{len} of {value:?}");
        }
    }
    check(7u8);
    check(0x0102u16);
    check(1.5f64);
    check([1u8, 2, 3]);
    check([1.0f32, 2.0, 3.0]);
    check([5u32; 3]);
    check([Float3::new([1.0, 2.0, 3.0]), Float3::splat(4.0), Float3::splat(5.0)]);
    check(Double16::new(std::array::from_fn(|index| index as f64)));
    check::<[u32; 64]>(std::array::from_fn(|index| index as u32));
}

#[test]
fn vectors_have_the_devices_layout() {
    assert_eq!((size_of::<Float3>(), align_of::<Float3>()), (16, 16));
    assert_eq!((size_of::<UChar3>(), align_of::<Double16>()), (4, 128));
    let mut vector = Float3::from([1.0, 2.0, 3.0]);
    vector[0] = 3.0;
    assert_eq!(<[f32; 3]>::from(vector), [3.0, 2.0, 3.0]);
    assert_eq!(vector, Float3::new([3.0, 2.0, 3.0]));
}

#[test]
fn bytes_can_be_reinterpreted_on_purpose() {
    let queue = queue();
    let mut buffer = Buffer::from_slice(&queue, &[1.0f32; 9]).unwrap();
    buffer
        .slice_mut(4..8)
        .unwrap()
        .reinterpret_mut()
        .unwrap()
        .fill(&queue, Float4::splat(2.0))
        .unwrap();
    assert_refused(
        buffer.slice(1..5).unwrap().reinterpret::<Float4>(),
        &["16 bytes at byte 4", "Float4"],
    );

    let mut buffer: Buffer<f32> = handed_back(buffer.into_reinterpreted::<Float4>(), &["36 bytes"]);
    buffer.truncate(8);
    let vectors = buffer.into_reinterpreted::<Float4>().unwrap().to_vec(&queue).unwrap();
    assert_eq!(vectors, [Float4::splat(1.0), Float4::splat(2.0)]);
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn bad_sizes_are_refused_and_change_nothing() {
    let queue = queue();
    let mut buffer = Buffer::from_slice(&queue, &[1u32, 2, 3]).unwrap();
    assert_refused(buffer.slice(1..4), &["range 1..4", "3 elements"]);
    assert_refused(buffer.slice(2..1), &["range 2..1"]);
    assert_refused(buffer.slice_mut(..=usize::MAX), &["out of bounds"]);
    assert_refused(buffer.copy_within(&queue, 1.., usize::MAX), &["out of bounds"]);
    assert_refused(buffer.write(&queue, &[0; 4]), &["write 4 elements into 3"]);
    let host: Vec<u32> =
        handed_back(buffer.start_write(&queue, vec![8, 9]), &["write 2 elements into 3"]);
    assert_eq!(
        handed_back::<_, Vec<u32>>(buffer.start_read(&queue, host), &["read 3 elements into 2"]),
        [8, 9]
    );
    assert_refused(
        buffer.copy_from(&queue, &Buffer::zeroed(&queue, 2).unwrap()),
        &["copy 2 elements into 3"],
    );
    let Err(Error::Memory(error)) = buffer.read(&queue, &mut []) else { panic!() };
    assert!(matches!(*error, MemoryError::LengthMismatch { from: 3, to: 0, .. }));
    assert_eq!(buffer.to_vec(&queue).unwrap(), [1, 2, 3]);
}

#[test]
fn another_contexts_queue_is_refused() {
    let (own, other) = (queue(), queue());
    for len in [0, 2] {
        let mut buffer = Buffer::<u32>::zeroed(&own, len).unwrap();
        let parts = ["buffer", "different contexts"];
        assert_refused(buffer.to_vec(&other), &parts);
        assert_refused(buffer.fill(&other, 1), &parts);
        assert_refused(buffer.map_host(&other), &parts);
        let host: Vec<u32> = handed_back(buffer.start_read(&other, vec![7; len]), &parts);
        assert_eq!(
            handed_back::<_, Vec<u32>>(buffer.start_write(&other, host), &parts),
            vec![7; len]
        );
        assert_refused(buffer.to_buffer(&other), &parts);
    }
    assert_refused(other.wait_for(&own.marker().unwrap()), &["event", "different contexts"]);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn offsets_reach_past_four_gibibytes() {
    const FAR: usize = (1 << 32) + 4096;
    let queue = queue();
    if queue.device().max_mem_alloc_size() < 5 << 30 {
        return crate::support::skip("the device's buffers are too small");
    }
    let mut buffer = Buffer::filled(&queue, FAR + 11, 1u8).unwrap();
    let part = |buffer: &Buffer<u8>, start| {
        buffer.slice(start..start + 11).unwrap().to_vec(&queue).unwrap()
    };
    assert_eq!(part(&buffer, FAR), [1; 11], "filled");
    buffer.slice_mut(FAR + 1..FAR + 3).unwrap().write(&queue, &[2, 3]).unwrap();
    buffer.slice_mut(FAR + 4..FAR + 8).unwrap().fill(&queue, 4).unwrap();
    buffer.copy_within(&queue, FAR + 1..FAR + 3, FAR + 8).unwrap();
    assert_eq!(part(&buffer, FAR), [1, 2, 3, 1, 4, 4, 4, 4, 2, 3, 1]);
    let (mut column, rows) = ([0; 2], safecl::Window::new([4, 2]));
    let far = buffer.slice(FAR..).unwrap();
    far.read_rect(&queue, rows.at([1, 0]), &mut column, safecl::Window::new([1, 2]), [1, 2])
        .unwrap();
    assert_eq!(column, [2, 4]);
    // One rectangle whose two rows are more than 2 GiB apart.
    let halves = safecl::Window::new([FAR / 2, 2]).at([1 << 20, 0]);
    buffer
        .slice_mut(11..)
        .unwrap()
        .write_rect(&queue, halves, &[5, 6], safecl::Window::new([1, 2]), [1, 2])
        .unwrap();
    assert_eq!([11 + (1 << 20), 11 + (1 << 20) + FAR / 2].map(|at| part(&buffer, at)[0]), [5, 6]);

    let set = crate::support::kernel(&queue, "kernel void set(global uchar* x) { *x = 9; }", "set");
    // SAFETY: the one work-item writes the view's first element.
    unsafe { set.launch(&queue, 1, (buffer.slice_mut(FAR..).unwrap(),)).unwrap() };
    assert_eq!(part(&buffer, FAR)[..2], [9, 2]);
    assert_eq!(part(&buffer, 4096), [1; 11], "wrapped around");
}

#[test]
fn elements_larger_than_the_stack_never_pass_through_it() {
    type Huge = [f32; 1 << 20];
    let floats = |elements: &[Huge]| bytemuck::cast_slice::<_, f32>(elements).to_vec();
    let (queue, zeros) = (queue(), vec![0.0; 2 << 20]);
    let mut buffer = Buffer::<Huge>::zeroed(&queue, 2).unwrap();
    let mut host = safecl::Pinned::<Huge>::zeroed(&queue, 2).unwrap();
    assert!(floats(&buffer.to_vec(&queue).unwrap()) == zeros && floats(&host) == zeros);
    host[1][5] = 1.5;
    buffer.write(&queue, &host).unwrap();
    buffer.copy_within(&queue, 1.., 0).unwrap();
    assert_eq!(buffer.to_buffer(&queue).unwrap().map_host(&queue).unwrap()[0][5], 1.5);
    assert_eq!(Buffer::from_slice(&queue, &host).unwrap().to_vec(&queue).unwrap()[1][5], 1.5);
    if !crate::support::lacks(safecl::Capabilities::SVM) {
        let shared = safecl::Svm::<Huge>::zeroed(&queue, 2).unwrap();
        assert!(floats(&shared.to_vec(&queue).unwrap()) == zeros);
    }
}

#[test]
fn a_mapping_can_skip_either_copy() {
    let queue = queue();
    let mut buffer = Buffer::<u32>::mappable(&queue, 3).unwrap();
    assert_eq!(*buffer.map_read(&queue).unwrap(), [0; 3]);
    buffer.fill(&queue, 7).unwrap();
    buffer.slice_mut(1..).unwrap().map_zeroed(&queue).unwrap()[1] += 1;
    std::mem::forget(buffer.map_read(&queue).unwrap());
    assert_eq!(buffer.to_vec(&queue).unwrap(), [7, 0, 1]);
    assert!(Buffer::<u32>::mappable(&queue, 0).unwrap().is_empty());
}

#[test]
fn generic_code_learns_the_length_and_the_context() {
    fn describe(source: &dyn safecl::memory::Source<u8>) -> (usize, bool, safecl::Context) {
        (source.len(), source.is_empty(), source.context())
    }
    let queue = queue();
    let buffer = Buffer::zeroed(&queue, 5).unwrap();
    assert_eq!(describe(&buffer), (5, false, queue.context().clone()));
    assert_eq!(describe(&buffer.slice(5..).unwrap()), (0, true, queue.context().clone()));
}

#[test]
fn a_preview_shows_both_ends() {
    let queue = queue();
    let buffer =
        Buffer::from_slice(&queue, &Vec::from_iter((0..9).map(|i| i as f32 / 3.0))).unwrap();
    let shown = |len| format!("{:.1}", buffer.slice(..len).unwrap().preview(&queue).unwrap());
    assert_eq!(shown(0), "0 x f32: []");
    assert_eq!(shown(5), "5 x f32: [0.0, 0.3, 0.7, 1.0, 1.3]");
    assert_eq!(shown(8), "8 x f32: [0.0, 0.3, 0.7, 1.0, 1.3, 1.7, 2.0, 2.3]");
    assert_eq!(shown(9), "9 x f32: [0.0, 0.3, 0.7, 1.0, ..., 1.7, 2.0, 2.3, 2.7]");
}
