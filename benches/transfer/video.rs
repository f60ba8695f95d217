//! The `video` example, beside the same stages in plain C calls on the same ordinary memory.

#[path = "../../examples/video/clip.rs"]
mod clip;
#[path = "../../examples/video/player.rs"]
mod player;

use std::{ptr::null, time::Duration};

use clip::{Clip, FORMATS};
use player::{IN_FLIGHT, Player, SOURCE};
use safecl::{Buffer, Context, Kernel, Program, Queue, Result};

use crate::{
    support::{
        bare::{Ptr, call, enqueue, ok, set_arg, wait},
        race,
    },
    targets::faster,
};

/// The objects come from safecl, and only bare calls use them.
struct PlainPlayer {
    size: [usize; 2],
    queues: [Queue; 3],
    filter: Kernel,
    slots: Vec<([Buffer<u32>; 2], Vec<u32>)>,
}

impl PlainPlayer {
    fn new(context: &Context, size: [usize; 2]) -> Result<Self> {
        let queues = [Queue::new(context)?, Queue::new(context)?, Queue::new(context)?];
        let buffer = || Buffer::zeroed(&queues[0], size[0] * size[1]);
        let slots =
            (0..IN_FLIGHT).map(|_| Ok(([buffer()?, buffer()?], vec![0; size[0] * size[1]])));
        let slots = slots.collect::<Result<_>>()?;
        queues[0].finish()?;
        Ok(Self { size, queues, filter: Program::build(context, SOURCE)?.kernel("soften")?, slots })
    }

    /// With one frame in flight it makes blocking calls on one queue.
    fn play(&mut self, clip: &Clip, count: usize, in_flight: usize, show: impl Fn(usize, &[u32])) {
        let mut downloads = std::collections::VecDeque::new();
        for number in 0..count + in_flight {
            if let Some(done) = number.checked_sub(in_flight) {
                // SAFETY: we own the event.
                unsafe { wait(downloads.pop_front().unwrap()) };
                show(done, &self.slots[done % IN_FLIGHT].1);
            }
            if number < count {
                downloads.push_back(self.start(number, clip.frame(number), in_flight == 1));
            }
        }
    }

    fn start(&mut self, number: usize, frame: &[u32], blocks: bool) -> Ptr {
        let queues = [0, 1, 2].map(|stage| self.queues[if blocks { 0 } else { stage }].as_raw());
        let (buffers, result) = &mut self.slots[number % IN_FLIGHT];
        let [input, output] = buffers.each_ref().map(Buffer::as_raw);
        let (filter, size, blocks) = (self.filter.as_raw(), self.size.as_ptr(), blocks.into());
        let (bytes, from, to) =
            (size_of_val(frame), frame.as_ptr().cast(), result.as_mut_ptr().cast());
        // SAFETY: the slot's last frame has ended, and `play` waits for this one before it returns.
        unsafe {
            let upload =
                enqueue!(clEnqueueWriteBuffer(queues[0], input, blocks, 0, bytes, from) after &[]);
            ok(call!(clFlush(queues[0])));
            set_arg(filter, 0, &output);
            set_arg(filter, 1, &input);
            let launch = enqueue!(clEnqueueNDRangeKernel(queues[1], filter, 2, null(), size, null()) after &[upload]);
            ok(call!(clFlush(queues[1])));
            let download = enqueue!(clEnqueueReadBuffer(queues[2], output, blocks, 0, bytes, to) after &[launch]);
            ok(call!(clFlush(queues[2])));
            [upload, launch].into_iter().for_each(|event| ok(call!(clReleaseEvent(event))));
            download
        }
    }
}

pub fn run(queue: &Queue) -> Result<()> {
    println!(
        "\nThe video example, beside the quicker of blocking and overlapped C calls: µs a frame"
    );
    for ((name, size), count) in FORMATS.into_iter().zip([24, 8]) {
        let (clip, context) = (Clip::new(size), queue.context());
        let mut player = Player::new(context, size)?;
        let plain = std::cell::RefCell::new(PlainPlayer::new(context, size)?);
        let mut ours = |count, show: &dyn Fn(usize, &[u32])| {
            let frames = (0..count).map(|number| clip.frame(number).clone());
            pollster::block_on(player.play(frames, show)).unwrap();
        };
        let check = |number, frame: &[u32]| clip.check(number, frame);
        ours(2 * IN_FLIGHT, &check);
        plain.borrow_mut().play(&clip, IN_FLIGHT, IN_FLIGHT, check);

        let show = |number, frame: &[u32]| clip.check_a_row(number, frame);
        let theirs = |in_flight| plain.borrow_mut().play(&clip, count, in_flight, show);
        let [ours, blocking, overlapped] = race(
            Duration::from_millis(200),
            [&mut || ours(count, &show), &mut || theirs(1), &mut || theirs(IN_FLIGHT)],
        )
        .map(|seconds| seconds / count as f64);
        faster(
            &format!("{name}, {:.0} frames/s", 1.0 / ours),
            [ours, blocking.min(overlapped)],
            2.0,
        );
    }
    Ok(())
}
