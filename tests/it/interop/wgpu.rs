use safecl::{Queue, interop::WgpuBuffer};
use wgpu::BufferUsages;

use crate::support::{assert_refused, queue, second_queue};

type Wgpu = (wgpu::Device, wgpu::Queue);

fn wgpu() -> Wgpu {
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()));
    let adapter = adapter.expect("install a Vulkan driver, such as mesa-vulkan-drivers");
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
}

/// One that shares memory if it can, and one that copies.
fn both_kinds(queue: &Queue, (device, wgpu_queue): &Wgpu, len: usize) -> [WgpuBuffer<u32>; 2] {
    [WgpuBuffer::zeroed, WgpuBuffer::zeroed_unshared]
        .map(|new| new(queue, (device, wgpu_queue), len, BufferUsages::STORAGE).unwrap())
}

#[test]
fn each_side_sees_the_others_writes() {
    const LEN: usize = 1000;
    let (queue, wgpu, mut rng) = (queue(), wgpu(), fastrand::Rng::with_seed(1));
    let other = second_queue(&queue);
    for mut shared in both_kinds(&queue, &wgpu, LEN) {
        let mut model = vec![0; LEN];
        for value in 1..40 {
            let start = rng.usize(..LEN);
            let part = start..rng.usize(start + 1..=LEN);
            model[part.clone()].fill(value);
            if rng.bool() {
                shared.opencl().unwrap().slice_mut(part).unwrap().fill(&other, value).unwrap();
            } else {
                let bytes = safecl::bytemuck::cast_slice(&model[part]);
                wgpu.1.write_buffer(shared.wgpu().unwrap(), 4 * start as u64, bytes);
            }
            if value % 4 == 3 {
                assert_eq!(shared.opencl().unwrap().to_vec(&queue).unwrap(), model);
            }
        }
    }
}

#[test]
fn wgpu_cannot_use_the_buffer_out_of_turn() {
    let (queue, wgpu) = (queue(), wgpu());
    for mut shared in both_kinds(&queue, &wgpu, 4) {
        let kept = shared.wgpu().unwrap().clone();
        let mut encoder = wgpu.0.create_command_encoder(&Default::default());
        encoder.clear_buffer(&kept, 0, None);
        let commands = encoder.finish();
        shared.opencl_for_overwriting().unwrap().fill(&queue, 7).unwrap();

        let scope = wgpu.0.push_error_scope(wgpu::ErrorFilter::Validation);
        wgpu.1.submit([commands]);
        assert!(pollster::block_on(scope.pop()).unwrap().to_string().contains("destroyed"));
        assert_eq!(shared.opencl().unwrap().to_vec(&queue).unwrap(), [7; 4]);
    }
}

#[test]
fn wgpus_buffer_outlives_its_owner() {
    let (queue, wgpu) = (queue(), wgpu());
    for (mut first, mut second) in
        both_kinds(&queue, &wgpu, 4).into_iter().zip(both_kinds(&queue, &wgpu, 4))
    {
        first.opencl().unwrap().fill(&queue, 9).unwrap();
        let kept = first.wgpu().unwrap().clone();
        drop(first);
        let mut encoder = wgpu.0.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&kept, 0, second.wgpu().unwrap(), 0, None);
        wgpu.1.submit([encoder.finish()]);
        assert_eq!(second.opencl().unwrap().to_vec(&queue).unwrap(), [9; 4]);
    }
}

#[test]
fn what_wgpu_cannot_do_is_an_error() {
    let (queue, (device, wgpu_queue), (_other_device, other_queue)) = (queue(), wgpu(), wgpu());
    let new = |len, usage| WgpuBuffer::<u8>::zeroed(&queue, (&device, &wgpu_queue), len, usage);
    assert_refused(new(0, BufferUsages::STORAGE), &["0 elements", "multiple of 4"]);
    assert_refused(new(6, BufferUsages::STORAGE), &["6 elements", "multiple of 4"]);
    assert_refused(new(1 << 30, BufferUsages::STORAGE), &["1073741824", "max_buffer_size"]);
    assert_refused(new(4, BufferUsages::MAP_READ), &["MAP_READ"]);

    let mixed = WgpuBuffer::<u8>::zeroed(&queue, (&device, &other_queue), 4, BufferUsages::STORAGE);
    assert_refused(mixed, &["not that of the wgpu device"]);
}
