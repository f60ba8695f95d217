//! Arguments by name, bound arguments, and one buffer for two parameters.

use std::{collections::HashSet, sync::Arc};

use safecl::{
    Args, BoundKernel, Buffer, Kernel, Local, NdRange, Queue, Result, SameAs, args,
    kernel::{KernelArgs, Named},
};

use crate::support::{assert_refused, kernel, queue};

const AFFINE: &str = "
kernel void affine(global const int* in, global int* out, global int* table, int gain, int type,
                   local int* tile) {
    size_t i = get_global_id(0);
    tile[0] = in[i];
    out[i] = gain * tile[0] + table[type];
}";

fn setup() -> (Queue, Kernel, Buffer<i32>, Local<i32>) {
    let queue = queue();
    let affine = kernel(&queue, AFFINE, "affine");
    let table = Buffer::from_slice(&queue, &[100, 200]).unwrap();
    (queue, affine, table, Local::new(1))
}

fn pair() -> NdRange {
    NdRange::new(2).local(1)
}

/// The buffers here have two elements or more.
fn launch(kernel: &Kernel, queue: &Queue, args: impl KernelArgs) -> Result<()> {
    // SAFETY: each work-item touches its own elements, and is alone in its group.
    unsafe { kernel.launch(queue, pair(), args) }
}

fn launch_bound(kernel: &mut BoundKernel, queue: &Queue, args: impl KernelArgs) -> Result<()> {
    // SAFETY: as above.
    unsafe { kernel.launch(queue, pair(), args) }
}

#[test]
fn names_come_in_any_order() {
    let (queue, affine, table, tile) = setup();
    let input = Buffer::from_slice(&queue, &[1, 2]).unwrap();
    let mut out = Buffer::<i32>::zeroed(&queue, 2).unwrap();
    let named = args! { type: 1, tile, out: &mut out, gain: 3, table: &table, in: &input };
    launch(&affine, &queue, named).unwrap();
    assert_eq!(out.to_vec(&queue).unwrap(), [203, 206]);

    let names = "in out table gain r#type tile".to_owned();
    let names: Vec<_> = names.split(' ').collect();
    let values = Args::from((&input, &mut out, &table, 5, 0, tile));
    launch(&affine, &queue, Named::new(&names, values)).unwrap();
    assert_eq!(out.to_vec(&queue).unwrap(), [105, 110]);
}

#[test]
fn wrong_names_are_refused_with_the_right_ones() {
    let (queue, affine, table, tile) = setup();
    assert_eq!(
        launch(&affine, &queue, args! { gian: 1 }).unwrap_err().to_string(),
        "kernel `affine`: it has no parameter `gian`; its parameters are `in`, `out`, `table`, \
         `gain`, `type`, `tile`"
    );
    assert_eq!(
        launch(&affine, &queue, args! { gain: 1, tile, in: &table }).unwrap_err().to_string(),
        "kernel `affine`: no argument is given for `out`, `table`, `type`"
    );
    assert_refused(launch(&affine, &queue, args! { gain: 1, gain: 2 }), &["int gain", "twice"]);
    assert_refused(launch(&affine, &queue, Named::new(&["gain"], (1, 2))), &["1 names for 2"]);
    assert_refused(affine.bind(args! { gian: 1 }), &["`gian`", "`gain`"]);
    assert_refused(affine.bind(args! { gain: 1.5f32 }), &["int gain", "`f32`"]);
}

#[test]
fn a_bound_kernel_takes_the_rest_by_name_or_in_order() {
    let (queue, affine, table, tile) = setup();
    let mut bound: BoundKernel<'static> =
        affine.bind(args! { table: Arc::new(table), gain: 2, type: 0, tile }).unwrap();
    let input = Buffer::from_slice(&queue, &[1, 2]).unwrap();
    let mut out = Buffer::<i32>::zeroed(&queue, 2).unwrap();

    launch_bound(&mut bound, &queue, args! { out: &mut out, in: &input, gain: 10 }).unwrap();
    assert_eq!(out.to_vec(&queue).unwrap(), [110, 120]);
    launch_bound(&mut bound, &queue, (&input, &mut out)).unwrap();
    assert_eq!(out.to_vec(&queue).unwrap(), [102, 104]);

    assert_refused(bound.set(args! { gain: 7, type: 1u8 }), &["int type"]);
    bound.set(args! { type: 1, in: SameAs("out") }).unwrap();
    // SAFETY: as in `launch`.
    unsafe { bound.launch_with_event(&queue, pair(), (&mut out,)) }.unwrap().wait().unwrap();
    assert_eq!(out.to_vec(&queue).unwrap(), [404, 408]);

    assert_refused(launch_bound(&mut bound, &queue, ()), &["1 arguments (`global int* out`)"]);
    assert_refused(launch_bound(&mut bound, &queue, args! {}), &["given for `out`"]);
    let foreign = &mut Buffer::<i32>::zeroed(&self::queue(), 2).unwrap();
    assert_refused(launch_bound(&mut bound, &queue, (foreign,)), &["another context"]);
}

#[test]
fn a_kernel_works_in_place_at_any_offset() {
    let (queue, affine, table, tile) = setup();
    for start in [0, 1, 256] {
        let mut x = Buffer::filled(&queue, 300, 1).unwrap();
        let mut view = x.slice_mut(start..start + 2).unwrap();
        // `&mut` for a `const` pointer, with `&table` for one that is not, is no swap here.
        launch(&affine, &queue, (&mut view, SameAs(0), &table, 2, 0, tile)).unwrap();
        launch(&affine, &queue, (SameAs("out"), view, &table, 3, 1, tile)).unwrap();
        let mut expected = [1; 300];
        expected[start..start + 2].fill(506);
        assert_eq!(x.to_vec(&queue).unwrap(), expected);
    }
    let refusal = |first: usize| {
        launch(&affine, &queue, (SameAs(first), SameAs(2), &table, 0, 0, tile)).unwrap_err()
    };
    for original in [0, 1, 6] {
        assert_refused::<()>(Err(refusal(original)), &[&format!("points to argument {original}")]);
    }
    assert_refused::<()>(Err(refusal(3)), &["argument 0", "Buffer<i32>"]);
}

#[test]
#[allow(clippy::mutable_key_type, reason = "a kernel's hash is that of its handle")]
fn a_kernel_equals_only_its_clones() {
    let (_, affine, ..) = setup();
    let other = affine.program().kernel("affine").unwrap();
    assert_eq!(HashSet::from([affine.clone(), affine.clone(), other]).len(), 2);
}
