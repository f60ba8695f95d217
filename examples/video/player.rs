//! Upload, filter and download, each on a queue of its own.

use std::{collections::VecDeque, sync::Arc};

use safecl::{Buffer, Context, Kernel, Pending, Program, Queue, Result};

pub const SOURCE: &str = include_str!("filter.cl");
/// One frame for each stage.
pub const IN_FLIGHT: usize = 3;

pub struct Player {
    size: [usize; 2],
    queues: [Queue; 3],
    filter: Kernel,
    /// The input and output of each frame in flight.
    buffers: Vec<[Buffer<u32>; 2]>,
    /// Host memory for the results.
    spare: Vec<Vec<u32>>,
}

/// A frame whose three commands are enqueued.
struct InFlight {
    number: usize,
    upload: Pending<Arc<[u32]>>,
    download: Pending<Vec<u32>>,
}

impl Player {
    pub fn new(context: &Context, size: [usize; 2]) -> Result<Self> {
        let queues = [Queue::new(context)?, Queue::new(context)?, Queue::new(context)?];
        let buffer = || Buffer::zeroed(&queues[0], size[0] * size[1]);
        Ok(Self {
            size,
            filter: Program::build(context, SOURCE)?.kernel("soften")?,
            buffers: (0..IN_FLIGHT).map(|_| Ok([buffer()?, buffer()?])).collect::<Result<_>>()?,
            spare: Vec::new(),
            queues,
        })
    }

    /// Filters `frames`, and gives each result to `show` with its number, in order.
    pub async fn play(
        &mut self,
        frames: impl Iterator<Item = Arc<[u32]>>,
        mut show: impl FnMut(usize, &[u32]),
    ) -> Result<()> {
        let (mut frames, mut in_flight) = (frames.enumerate(), VecDeque::new());
        loop {
            for (number, frame) in frames.by_ref().take(IN_FLIGHT - in_flight.len()) {
                in_flight.push_back(self.start(number, frame)?);
            }
            let Some(InFlight { number, upload, download }) = in_flight.pop_front() else {
                return Ok(());
            };
            upload.await?;
            let filtered = download.await?;
            show(number, &filtered);
            self.spare.push(filtered);
        }
    }

    /// No events are needed: the borrows of the buffers order the commands across their queues.
    fn start(&mut self, number: usize, frame: Arc<[u32]>) -> Result<InFlight> {
        let [up, compute, down] = &self.queues;
        let [input, output] = &mut self.buffers[number % IN_FLIGHT];
        let upload = input.start_write(up, frame)?;
        // SAFETY: each work-item writes its own pixel, and clamps what it reads to the frame.
        unsafe { self.filter.launch(compute, self.size, (&mut *output, &*input))? };
        let result = self.spare.pop().unwrap_or_else(|| vec![0; output.len()]);
        Ok(InFlight { number, upload, download: output.start_read(down, result)? })
    }
}
