//! Frames to play, and what the filter should make of them.

use std::sync::Arc;

pub const FORMATS: [(&str, [usize; 2]); 2] = [("1080p", [1920, 1080]), ("4K", [3840, 2160])];

/// A few different frames of RGBA pixels in ordinary memory, as a decoder would give them.
pub struct Clip {
    size: [usize; 2],
    frames: Vec<Arc<[u32]>>,
    filtered: Vec<Vec<u32>>,
}

impl Clip {
    pub fn new(size @ [width, height]: [usize; 2]) -> Self {
        let noise = |seed: u32| {
            (0..(width * height) as u32).map(move |i| (i ^ seed).wrapping_mul(0x9e37_79b1))
        };
        let frames: Vec<Arc<[u32]>> = (0..2).map(|seed| noise(seed << 30).collect()).collect();
        let filtered = frames.iter().map(|frame| soften(frame, size)).collect();
        Self { size, frames, filtered }
    }

    /// The clip repeats for ever.
    pub fn frame(&self, number: usize) -> &Arc<[u32]> {
        &self.frames[number % self.frames.len()]
    }

    pub fn check(&self, number: usize, frame: &[u32]) {
        assert!(frame == self.filtered[number % self.frames.len()], "frame {number} is wrong");
    }

    /// Checks another row in each frame, since checking all takes longer than filtering them.
    pub fn check_a_row(&self, number: usize, frame: &[u32]) {
        let [width, height] = self.size;
        let start = number * 97 % height * width;
        let expected = &self.filtered[number % self.frames.len()][start..][..width];
        assert!(frame[start..][..width] == *expected, "frame {number} is wrong");
    }
}

/// What `filter.cl` computes.
fn soften(frame: &[u32], [width, height]: [usize; 2]) -> Vec<u32> {
    // Of each of the four bytes, rounded down.
    let mean = |a: u32, b: u32| (a & b) + ((a ^ b) >> 1 & 0x7f7f_7f7f);
    let mut softened = Vec::with_capacity(frame.len());
    for y in 0..height {
        let [above, row, below] =
            [y.saturating_sub(1), y, (y + 1).min(height - 1)].map(|y| &frame[y * width..][..width]);
        softened.extend((0..width).map(|x| {
            let across = mean(row[x.saturating_sub(1)], row[(x + 1).min(width - 1)]);
            mean(row[x], mean(across, mean(above[x], below[x])))
        }));
    }
    softened
}
