//! Reversing, rotating and swapping in place.

#![allow(unsafe_code)]

use crate::{
    compute::{
        engine::{
            Bindings, Define, MAX_WORK_ITEMS, Module, Plan, Scalar, Shape, Strategy, Template,
            start_of,
        },
        ir::Kind,
        iter::map,
        trace::{Layout, Traceable},
    },
    error::{AlgorithmError, Result},
    kernel::Arg,
    memory::{Buffer, Sink, ViewMut},
    queue::Queue,
};

static REVERSE: Template =
    Template { name: "reverse", sources: &[include_str!("reverse.cl"), include_str!("rotate.cl")] };

/// How many elements of a column a work-item moves. See `shift_columns`.
const DEPTH: u64 = 8;
/// Shorter rows waste most of each access to memory.
const MIN_STEP_BYTES: u64 = 128;

/// Reverses the elements, or with a `middle`, moves the element there to the front.
fn reverse_or_rotate<T: Traceable>(
    queue: &Queue,
    elements: ViewMut<'_, T>,
    middle: Option<usize>,
) -> Result<()> {
    queue.state.prepare_access(&[elements.span.read()])?;
    let (start, len) = (start_of(&elements), elements.len() as u64);
    let middle = middle.map(|middle| middle as u64);
    if len < 2 || middle.is_some_and(|middle| middle == 0 || middle == len) {
        return Ok(());
    }
    Plan::fit(queue, |plan| {
        let shape = match plan.strategy {
            Strategy::Cpu => Shape::serial(1 << 13),
            _ => Shape { group: plan.group(256), run: 1, rows: (16 / size_of::<T>()).clamp(1, 8) },
        };
        let tiles = |len: u64| (len / 2).div_ceil(shape.tile());
        plan.check_groups(tiles(len) + 1, shape, len)?;
        let bytes = Layout::of::<T>().bytes();
        let piece_bytes = 1 << bytes.trailing_zeros().min(4);
        let has_room = plan.strategy == Strategy::Cpu
            || (2 * shape.tile() + 1) * bytes as u64 <= plan.local_bytes as u64 * 2 / 3;
        let defines = [
            ("Word", Define::Type(Kind::unsigned_dividing(bytes))),
            ("PIECE_BYTES", Define::Number(piece_bytes)),
            ("PIECES", Define::Number(bytes as u64 / piece_bytes)),
            ("ROTATE_TILE", Define::flag(has_room)),
            ("ITEMS", Define::Number(shape.items())),
            ("DEPTH", Define::Number(DEPTH)),
        ];
        let module = Module::new(queue, plan, &REVERSE, shape.group, &defines)?;
        let memory = Arg::allocation(elements.span, true);
        let reverse_parts = |middle: u64| {
            let first_tiles = tiles(middle);
            let args = [memory, start.arg(), middle.arg(), len.arg(), first_tiles.arg()];
            match first_tiles + tiles(len - middle) {
                0 => Ok(()),
                // SAFETY: each work-item swaps pairs of its own, and both parts lie in the view.
                groups => unsafe { module.launch("reverse", groups, &args) },
            }
        };
        match middle {
            None => reverse_parts(0),
            // SAFETY: the one group reads the view before it writes it, each element once.
            Some(middle) if has_room && tiles(len) == 1 => unsafe {
                module.launch("rotate_tile", 1, &[memory, start.arg(), middle.arg(), len.arg()])
            },
            Some(middle) => match Shift::if_suitable::<T>(plan, len, middle) {
                // SAFETY: the module is this template's, for `T`, and `len` is that of the view.
                Some(shift) => unsafe { shift.run(queue, &module, shape, &elements) },
                None => reverse_parts(middle).and_then(|()| reverse_parts(0)),
            },
        }
    })
}

/// A rotation by `shift_columns`.
struct Shift {
    step: u64,
    backward: bool,
    columns: u64,
}

impl Shift {
    fn if_suitable<T>(plan: &Plan, len: u64, middle: u64) -> Option<Self> {
        let step = middle.min(len - middle);
        let columns = len.div_ceil(step * DEPTH) * step;
        let suits = plan.strategy != Strategy::Cpu
            && step * size_of::<T>() as u64 >= MIN_STEP_BYTES
            && columns <= MAX_WORK_ITEMS / 2;
        suits.then_some(Self { step, backward: step < middle, columns })
    }

    /// # Safety
    ///
    /// `module` is [`REVERSE`] for `T` and `shape`, and `self` was made for the length of
    /// `elements`.
    unsafe fn run<T: Traceable>(
        self,
        queue: &Queue,
        module: &Module<'_>,
        shape: Shape,
        elements: &ViewMut<'_, T>,
    ) -> Result<()> {
        // SAFETY: the first kernel writes those that the second reads.
        let mut saved = unsafe { Buffer::<T>::uninit(queue, self.columns as usize)? };
        let [memory, saved] =
            [elements.span, saved.as_view_mut().span].map(|span| Arg::allocation(span, true));
        let (start, len, backward) =
            (start_of(elements), elements.len() as u64, u32::from(self.backward));
        let args = [memory, start.arg(), len.arg(), self.step.arg(), backward.arg(), saved];
        let groups = self.columns.div_ceil(shape.group as u64);
        // SAFETY: no two columns share an element, and each is cut off at `len`. Those that start
        // below it are among the first `columns`.
        unsafe {
            module.launch("shift_columns", groups, &args)?;
            module.launch("place_saved", groups, &args)
        }
    }
}

fn check_rotation(operation: &'static str, count: usize, len: usize) -> Result<()> {
    if count <= len {
        return Ok(());
    }
    Err(AlgorithmError::IndexOutOfBounds { operation, index: count as i128, len: len as u64 }
        .into())
}

for_sinks! {
    T: Traceable;

    /// Reverses the order of the elements. [`Iter::rev`](crate::Iter::rev) does so lazily.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// x.reverse(&queue)?;
    /// assert_eq!(x.to_vec(&queue)?, [1, 4, 1, 3]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn reverse(&mut self, queue: &Queue) -> Result<()> {
        reverse_or_rotate(queue, self.as_view_mut(), None)
    }

    /// Moves the first `count` elements to the end. More than there are is an error.
    /// On a GPU, it takes up to half as much memory again.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5])?;
    /// x.rotate_left(&queue, 2)?;
    /// assert_eq!(x.to_vec(&queue)?, [3, 4, 5, 1, 2]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "rotate")]
    pub fn rotate_left(&mut self, queue: &Queue, count: usize) -> Result<()> {
        check_rotation("rotate_left", count, self.len())?;
        reverse_or_rotate(queue, self.as_view_mut(), Some(count))
    }

    /// Moves the last `count` elements to the front. More than there are is an error.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5])?;
    /// x.rotate_right(&queue, 2)?;
    /// assert_eq!(x.to_vec(&queue)?, [4, 5, 1, 2, 3]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn rotate_right(&mut self, queue: &Queue, count: usize) -> Result<()> {
        check_rotation("rotate_right", count, self.len())?;
        let middle = self.len() - count;
        reverse_or_rotate(queue, self.as_view_mut(), Some(middle))
    }

    /// Exchanges the elements with those of `other`, which must be as long.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[1, 2])?;
    /// let mut y = Buffer::from_slice(&queue, &[8, 9])?;
    /// x.swap_with(&queue, &mut y)?;
    /// assert_eq!(x.to_vec(&queue)?, [8, 9]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("swap_with_slice", "swap_ranges"))]
    pub fn swap_with(&mut self, queue: &Queue, other: &mut impl Sink<T>) -> Result<()> {
        let mut bindings = Bindings::default();
        let (own, other) = (bindings.output(self), bindings.output(other));
        AlgorithmError::equal_lengths("swap_with", own.len() as u64, other.len() as u64)?;
        map(queue, &other.iter().zip(own).0, bindings)
    }
}
