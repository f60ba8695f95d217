//! The least time in which the device moves a number of bytes, launch and wait included.

use std::collections::HashMap;

use safecl::{Buffer, Context, Kernel, NdRange, Program, Result, UInt4};

use crate::case::Case;

const SOURCE: &str = "
kernel void copy(global uint4* to, global const uint4* from) {
    to[get_global_id(0)] = from[get_global_id(0)];
}";
/// Elements are copied in multiples of this, so that the driver can pick any group size.
const GRAIN: usize = 256;

pub struct Floor {
    copy: Kernel,
    known: HashMap<usize, f64>,
}

impl Floor {
    pub fn new(context: &Context) -> Result<Self> {
        Ok(Self { copy: Program::build(context, SOURCE)?.kernel("copy")?, known: HashMap::new() })
    }

    /// The faster of a kernel and the driver at reading half of `bytes` and writing the other half.
    pub fn seconds(&mut self, case: &Case, bytes: usize) -> Result<f64> {
        let (queue, items) = (&case.queue, bytes.div_ceil(32).max(1).next_multiple_of(GRAIN));
        if let Some(&seconds) = self.known.get(&items) {
            return Ok(seconds);
        }
        let from = Buffer::filled(queue, 4 * items, 1u32)?;
        let mut to = Buffer::<u32>::zeroed(queue, 4 * items)?;
        let (from_vectors, range) = (from.reinterpret::<UInt4>()?, NdRange::new(items));
        let (kernel, ()) = case.time(bytes, || {
            let mut to = to.reinterpret_mut::<UInt4>()?;
            // SAFETY: each work-item copies its own vector.
            unsafe { self.copy.launch(queue, range, (&mut to, &from_vectors)) }
        })?;
        assert_eq!(to.slice(4 * items - 1..)?.to_vec(queue)?, [1]);
        let (driver, ()) = case.time(bytes, || to.copy_from(queue, &from))?;
        Ok(*self.known.entry(items).or_insert(kernel.seconds.min(driver.seconds)))
    }
}
