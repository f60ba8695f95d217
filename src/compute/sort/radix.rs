//! The launches of a sort.

#![allow(unsafe_code)]

use super::layout::{DIGITS, Layout, Method, Widths};
use crate::{
    compute::{
        engine::{Define, Module, Plan, Scalar, Shape, Template, start_of},
        ir::Kind,
        iter::{RangeIndex, range},
        trace::{Integer, Number},
    },
    element::Element,
    error::Result,
    kernel::Arg,
    memory::{Buffer, Sink, Source, ViewMut},
    queue::Queue,
};

#[derive(Clone, Copy, Debug)]
pub enum Direction {
    Ascending,
    Descending,
}

impl Direction {
    /// The bits of a key in which 1 comes before 0. See `digits.cl`.
    fn flipped_bits(self, key: Kind) -> u64 {
        match self {
            Self::Ascending => key.sign_bit(),
            Self::Descending => !key.sign_bit(),
        }
    }
}

/// `u32` or `u64`, as the type that numbers the elements.
pub(super) trait Offset: Integer + RangeIndex<Item = Self> {}

impl Offset for u32 {}
impl Offset for u64 {}

/// Sorts `keys`, and `values` of the same length with them.
pub(super) fn sort<K: Number, V: Element>(
    queue: &Queue,
    keys: ViewMut<'_, K>,
    values: Option<ViewMut<'_, V>>,
    direction: Direction,
) -> Result<()> {
    match keys.len() {
        0 | 1 => {
            queue.state.prepare_access(&[keys.span.read()])?;
            values.map_or(Ok(()), |values| queue.state.prepare_access(&[values.span.read()]))
        }
        // Look-back keeps two flags in an offset.
        len if len < 1 << 30 => sort_with_offsets::<u32, K, V>(queue, keys, values, direction),
        _ => sort_with_offsets::<u64, K, V>(queue, keys, values, direction),
    }
}

pub(super) fn sort_with_offsets<O: Offset, K: Number, V: Element>(
    queue: &Queue,
    mut keys: ViewMut<'_, K>,
    mut values: Option<ViewMut<'_, V>>,
    direction: Direction,
) -> Result<()> {
    if !is_one_word::<V>()
        && let Some(values) = values
    {
        return sort_wide::<O, K, V>(queue, keys, values, direction);
    }
    Plan::fit(queue, |plan| {
        let values = values.as_mut().map(Sink::as_view_mut);
        let layout = Layout::new(plan, keys.len(), widths::<O, K, V>(values.is_some()));
        sort_words::<O, K, V>(queue, plan, layout, None, keys.as_view_mut(), values, direction)
    })
}

pub(super) fn is_one_word<V>() -> bool {
    Kind::unsigned_dividing(size_of::<V>()).bytes() == size_of::<V>()
}

pub(super) fn widths<O, K, V>(has_values: bool) -> Widths {
    let value = if has_values { size_of::<V>() } else { 0 };
    Widths { key: size_of::<K>(), value, offset: size_of::<O>() }
}

/// The allocation behind `sink`, as an argument that the kernel may write.
fn memory<T: Element>(sink: &mut impl Sink<T>) -> Arg<'_> {
    Arg::allocation(sink.as_view_mut().span, true)
}

/// Sorts keys with values that are one word each. Whatever can be refused comes before the first
/// element is moved.
///
/// `layout` is for these keys: as one sequence, or if `rows` is given, as that many equal rows.
pub(super) fn sort_words<O: Offset, K: Number, V: Element>(
    queue: &Queue,
    plan: &Plan,
    layout: Layout,
    rows: Option<usize>,
    mut keys: ViewMut<'_, K>,
    mut values: Option<ViewMut<'_, V>>,
    direction: Direction,
) -> Result<()> {
    let (len, height) = (keys.len() / rows.unwrap_or(1), rows.unwrap_or(1) as u64);
    let widths @ Widths { value, .. } = widths::<O, K, V>(values.is_some());
    let shape = Shape { group: layout.group, run: 1, rows: layout.items };
    let check = if rows.is_some() { Plan::check_launch } else { Plan::check_groups };
    check(plan, layout.groups as u64, shape, keys.len() as u64)?;
    let defines = [
        ("Key", Define::Type(K::KIND.unsigned())),
        ("Value", Define::Type(Kind::unsigned_dividing(value.max(1)))),
        ("Offset", Define::Type(O::KIND)),
        ("FLOAT_KEYS", Define::flag(K::KIND.is_float())),
        ("HAS_VALUES", Define::flag(values.is_some())),
        ("WIDE_OFFSETS", Define::flag(widths.offset == 8)),
        ("ITEMS", Define::Number(layout.items as u64)),
    ];
    let module = Module::new(queue, plan, layout.method.template(), layout.group, &defines)?;

    let starts = [start_of(&keys), values.as_ref().map_or(0, start_of)];
    let (length, flip) = (len as u64, direction.flipped_bits(K::KIND));
    // Without values, the kernels are given the keys in their place, and do not touch them.
    let own_keys = memory(&mut keys);
    let own_values = values.as_mut().map_or(own_keys, memory);
    let own = [own_keys, starts[0].arg(), own_values, starts[1].arg(), length.arg(), flip.arg()];
    let sort_all = |args: &[Arg<'_>]| {
        // SAFETY: one group has all `len` elements of a row of both views, and only permutes them.
        unsafe { module.launch("sort_all", layout.groups as u64, args) }
    };
    match layout.method {
        Method::OneTile => return sort_all(&own),
        Method::ShortRows => return sort_all(&[&own[..], &[height.arg()]].concat()),
        _ => {}
    }

    let spare_len = if rows.is_some() { len * layout.groups } else { len };
    // SAFETY: a pass reads the spare arrays only after the pass before has filled them.
    let (mut spare_keys, mut spare_values) = unsafe {
        let values = (value > 0).then(|| Buffer::<V>::uninit(queue, spare_len)).transpose()?;
        (Buffer::<K>::uninit(queue, spare_len)?, values)
    };
    let spare = memory(&mut spare_keys);
    let arrays = [&own[..], &[spare, spare_values.as_mut().map_or(spare, memory)]].concat();
    if rows.is_some() || layout.groups == 1 {
        return sort_all(&[&arrays[..], &[height.arg()]].concat());
    }
    // SAFETY: these are the `SORT_PARAMS`, with `len` elements in each array, and the module was
    // built for this layout.
    unsafe { make_passes::<O>(queue, &module, layout, widths.key, &arrays)? };

    // The only pass over keys of one byte leaves everything in the spare arrays.
    if widths.key == 1 {
        keys.copy_from(queue, &spare_keys)?;
        if let Some((mut values, spare)) = values.zip(spare_values) {
            values.copy_from(queue, &spare)?;
        }
    }
    Ok(())
}

/// # Safety
///
/// `module` is the template of `layout`, for offsets `O` and keys of `passes` bytes. `arrays` are
/// its `SORT_PARAMS`, of the length that the layout is for.
unsafe fn make_passes<O: Offset>(
    queue: &Queue,
    module: &Module<'_>,
    layout: Layout,
    passes: usize,
    arrays: &[Arg<'_>],
) -> Result<()> {
    let launch = |name, groups: usize, more: &[Arg<'_>]| {
        // SAFETY: the kernels move each element to a place found by counting those same stored
        // elements, so the places are a permutation of `0..len`. The calls below give a state and a
        // table of the sizes that the kernels index.
        unsafe { module.launch(name, groups as u64, &[arrays, more].concat()) }
    };

    const STATE_HEADER_BYTES: usize = 64;
    let state_len = STATE_HEADER_BYTES / size_of::<O>() + passes * DIGITS;
    let mut state = Buffer::<O>::zeroed(queue, state_len)?;
    let state = memory(&mut state);
    // SAFETY: each count kernel writes the whole table, and each scan all the places.
    let new_table = || unsafe { Buffer::<O>::uninit(queue, layout.groups * DIGITS) };
    let mut table = new_table()?;

    if layout.method == Method::LookBack {
        // A group counts in 32 bits, which 2^18 tiles cannot overflow.
        let counters = (4 * Plan::of(queue).compute_units).max(layout.groups.div_ceil(1 << 18));
        let table = memory(&mut table);
        launch("count_all", counters.min(layout.groups), &[state, table])?;
        return (0..passes as u32)
            .try_for_each(|pass| launch("scatter", layout.groups, &[state, table, pass.arg()]));
    }

    let mut places = new_table()?;
    for pass in 0..passes as u32 {
        launch("count", layout.groups, &[state, memory(&mut table), pass.arg()])?;
        table.iter().exclusive_scan_into(queue, &mut places, O::ZERO, |a, b| a + b)?;
        launch("scatter", layout.groups, &[state, memory(&mut places), pass.arg()])?;
    }
    Ok(())
}

/// Sorts keys with values of several words, which are moved only once, after their indices have
/// been sorted. Whatever can be refused comes before the first key is moved.
fn sort_wide<O: Offset, K: Number, V: Element>(
    queue: &Queue,
    mut keys: ViewMut<'_, K>,
    mut values: ViewMut<'_, V>,
    direction: Direction,
) -> Result<()> {
    static GATHER: Template = Template { name: "gather", sources: &[include_str!("gather.cl")] };
    let (len, start, word) =
        (values.len() as u64, start_of(&values), Kind::unsigned_dividing(size_of::<V>()));
    let words = (size_of::<V>() / word.bytes()) as u64;
    let unsorted = values.to_buffer(queue)?;
    let mut order = range(O::ZERO..O::from_word(len)).collect(queue)?;
    Plan::fit(queue, |plan| {
        let shape = Shape { group: plan.group(256), run: 1, rows: 16 };
        let groups = (len * words).div_ceil(shape.tile());
        plan.check_groups(groups, shape, len)?;
        let defines = [
            ("Word", Define::Type(word)),
            ("Offset", Define::Type(O::KIND)),
            ("ITEMS", Define::Number(shape.items())),
        ];
        let module = Module::new(queue, plan, &GATHER, shape.group, &defines)?;
        // The sort is stable, so a second attempt changes nothing.
        sort_with_offsets::<O, K, O>(
            queue,
            keys.as_view_mut(),
            Some(order.as_view_mut()),
            direction,
        )?;
        let [from, order] = [unsorted.as_view().span, order.as_view().span]
            .map(|span| Arg::allocation(span, false));
        let args = [from, order, memory(&mut values), start.arg(), len.arg(), words.arg()];
        // SAFETY: `order` is a permutation of the indices, so each word of `values` is written
        // once.
        unsafe { module.launch("gather", groups, &args) }
    })
}
