//! Exchanging rows and columns.

#![allow(unsafe_code)]

use super::{
    elements::{check_rows, height_of},
    view::GridView,
};
use crate::{
    compute::{
        engine::{
            Bindings, Define, LOAD_PARAMETERS, Module, Plan, STREAMS, Scalar, Shape, Strategy,
            Template, unroll_limit,
        },
        ir::{Graph, struct_bytes},
        iter::{Chain, Collect, IndexedChain, Iter, checked_extent, collect_all, only_output},
        trace::{Expr, Trace, Traceable, Traced, kinds},
    },
    error::Result,
    memory::{Buffer, Sink},
    queue::Queue,
};

static TRANSPOSE: Template =
    Template { name: "transpose", sources: &[STREAMS, include_str!("transpose.cl")] };

/// Writes the chain's rows of `width` items as the columns of the outputs, which are as long.
fn transpose<'a, C: Chain<Item: Traced>>(
    queue: &Queue,
    chain: &'a C,
    width: usize,
    mut bindings: Bindings<'a>,
) -> Result<()> {
    let (len, shape) = (checked_extent(chain)?, [width as u64, height_of(chain, width)]);
    check_rows(len, shape)?;
    if len == 0 || shape.contains(&1) {
        return chain.write(queue, bindings);
    }
    let trace = Trace::begin();
    trace.function("Output", "load", LOAD_PARAMETERS, || {
        chain.trace(Expr::parameter("index"), &mut bindings).0
    });
    let (graph, fields) = (trace.finish()?, kinds::<C::Item>());
    bindings.check(queue, &graph)?;
    bindings.assert_fits(len, len, &fields);
    Plan::fit(queue, |plan| {
        // A CPU pads structs. See `ir/prelude.cl`.
        let padding = if plan.strategy == Strategy::Cpu && fields.len() > 1 { 16 } else { 0 };
        launch(queue, plan, &graph, &bindings, shape, struct_bytes(&fields) + padding)
    })
}

fn launch(
    queue: &Queue,
    plan: &Plan,
    graph: &Graph,
    bindings: &Bindings<'_>,
    [width, height]: [u64; 2],
    item_bytes: usize,
) -> Result<()> {
    let power_of_two = |at_most: usize| 1usize << at_most.max(1).ilog2();
    // Half as much again is left for the spare items and the driver.
    let room = power_of_two((plan.local_bytes * 2 / 3).min(16 << 10) / item_bytes).min(4096);
    let (group, items) = match plan.strategy {
        Strategy::Cpu => (1, room),
        _ => {
            let group = power_of_two(plan.group(room.min(256)));
            (group, power_of_two((room / group).min(plan.max_items()).min(unroll_limit(graph))))
        }
    };
    let shape = Shape { group, run: 1, rows: items };

    // A tile is square, unless the matrix is too thin to fill it.
    let (tile, side) = (shape.tile(), 1 << shape.tile().ilog2().div_ceil(2));
    // Each shape of tile is a build, so there are few.
    let fitted = |len: u64| [4, 16].into_iter().find(|&thin| len <= thin).unwrap_or(side).min(side);
    let tile_width = if width <= height { fitted(width) } else { tile / fitted(height) };
    let tile_height = tile / tile_width;
    let across = width.div_ceil(tile_width);
    let groups = across * height.div_ceil(tile_height);
    plan.check_launch(groups, shape, width * height)?;
    plan.check_loops(queue.device(), graph, |_| shape.items())?;

    let [run, rows] = shape.defines();
    let defines = [
        run,
        rows,
        ("TILE_WIDTH", Define::Number(tile_width)),
        ("TILE_HEIGHT", Define::Number(tile_height)),
    ];
    let module = Module::traced(queue, plan, &TRANSPOSE, group, &defines, graph, bindings)?;
    // SAFETY: the tiles cover each of the `width * height` items once, and the streams and outputs
    // have that many.
    unsafe {
        module.launch("transpose", groups, &[width.arg(), height.arg(), (across as u32).arg()])
    }
}

impl<C: IndexedChain<Item: Collect>> Iter<C> {
    /// Takes the items as rows of `width`, and stores them column after column in a new buffer.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let pixels = Buffer::from_slice(&queue, &[1u8, 2, 3, 4, 5, 6])?;
    /// let planes = pixels.iter().map(|x| x.cast::<f32>()).transpose(&queue, 3)?;
    /// assert_eq!(planes.to_vec(&queue)?, [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn transpose(self, queue: &Queue, width: usize) -> Result<<C::Item as Collect>::Buffers> {
        collect_all::<C::Item>(queue, checked_extent(&self.0)?, |outputs| {
            transpose(queue, &self.0, width, outputs)
        })
    }
}

impl<T: Traceable> GridView<'_, T> {
    /// A new buffer whose rows are this grid's columns.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?;
    /// assert_eq!(x.grid([3, 2])?.transpose(&queue)?.to_vec(&queue)?, [1, 4, 2, 5, 3, 6]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn transpose(&self, queue: &Queue) -> Result<Buffer<T>> {
        self.iter().transpose(queue, self.shape()[0])
    }

    /// [`transpose`](Self::transpose) into a buffer or view with as many elements.
    pub fn transpose_into(&self, queue: &Queue, target: &mut impl Sink<T>) -> Result<()> {
        let elements = self.iter().0;
        let output = only_output("transpose_into", &elements, target)?;
        transpose(queue, &elements, self.shape()[0], output)
    }
}
