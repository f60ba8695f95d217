//! Times the handover of a 4K frame from OpenCL to wgpu and back, through shared memory if the drivers
//! allow it, and through a copy: `cargo bench --features wgpu --bench wgpu`.

mod support;

use std::{error::Error, time::Duration};

use safecl::{Context, Device, Queue, interop::WgpuBuffer};

const PIXELS: usize = 3840 * 2160;

fn main() -> Result<(), Box<dyn Error>> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, wgpu_queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    println!("{} and {}", queue.device(), adapter.get_info().name);

    let (wgpu, usage) = ((&device, &wgpu_queue), wgpu::BufferUsages::STORAGE);
    let mut frames = [
        WgpuBuffer::<u32>::zeroed(&queue, wgpu, PIXELS, usage)?,
        WgpuBuffer::<u32>::zeroed_unshared(&queue, wgpu, PIXELS, usage)?,
    ];
    let mut last_pixel = WgpuBuffer::<u32>::zeroed(&queue, wgpu, 1, usage)?;

    // OpenCL fills the frame, and wgpu reads its last pixel.
    let hand_over = |frame: &mut WgpuBuffer<u32>, colour: u32, target: &wgpu::Buffer| {
        frame.opencl_for_overwriting().unwrap().fill(&queue, colour).unwrap();
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(frame.wgpu().unwrap(), 4 * (PIXELS as u64 - 1), target, 0, 4);
        wgpu_queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    };
    for (frame, colour) in frames.iter_mut().zip(1..) {
        hand_over(frame, colour, last_pixel.wgpu()?);
        assert_eq!(last_pixel.opencl()?.to_vec(&queue)?, [colour]);
    }

    let ([best, copied], target) = (&mut frames, last_pixel.wgpu()?);
    let transport = if best.shares_memory() { "shared" } else { "also copied" };
    let mut best_turn = || hand_over(best, 3, target);
    let mut copied_turn = || hand_over(copied, 4, target);
    let [best, copied] =
        support::race(Duration::from_millis(500), [&mut best_turn, &mut copied_turn]);
    println!("copied: {:.0} µs", copied * 1e6);
    println!("{transport}: {:.0} µs, {:.1} times as fast (target: 10)", best * 1e6, copied / best);
    Ok(())
}
