//! Kernels that fault on purpose. Oclgrind shows that a bad index touches nothing.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use safecl::{
    Buffer, Capabilities, Queue, Result,
    compute::{Atomics, Block, Grid, Group, Item, Out},
    error::KernelFault,
};

use super::support::{assert_marked, buffer, fault, translations};
use crate::support::{assert_poisoned, device, kernel, lacks, queue, within_a_minute};

const TABLE: [u32; 6] = [1, 2, 3, 4, 5, 6];

/// Runs `launch` for each translation, in a context of its own, and checks the line of its fault.
#[track_caller]
fn faults(mark: &str, launch: impl Fn(&Queue) -> Result<()>) -> Vec<KernelFault> {
    let found = translations().into_iter().map(|queue| {
        let fault = fault(launch(&queue).and_then(|()| queue.finish()));
        assert_eq!(fault.file, file!());
        assert_marked(include_str!("faults.rs"), fault.line, mark);
        fault
    });
    found.collect()
}

#[safecl::device]
fn element(values: &[u32], index: usize) -> u32 {
    values[index] // helper
}

#[safecl::kernel]
fn indexing(
    item: Item,
    out: Out<u32, Block<2>>,
    chunk: &mut [u32],
    cells: &Atomics<u32>,
    (case, index): (u32, usize),
    values: &[u32],
    grid: &Grid<u32>,
) {
    let (mut long, mut short) = ([case; 8], [case; 2]);
    let index = if item.index() == 1 { index } else { 0 };
    match case {
        0 => out.set(values[index]),        // slice
        1 => out.set(grid[[index, 0]]),     // first axis
        2 => out.set(grid[[0, index]]),     // second axis
        3 => out.set(grid.row(index)[0]),   // row
        4 => out.set_at(index, 1),          // place
        5 => chunk[index] = 1,              // chunk
        6 => _ = cells[index].fetch_add(1), // atomic
        7 => cells[index].store(1),         // store
        8 => long[index] = 1,               // long array
        9 => short[index] = 1,              // short array
        10 => out.set(TABLE[index]),        // table
        11 => out.set(element(values, index)),
        12 => out.set(values[index..].iter().sum()), // range
        13 => out.set(values[1..3][index]),          // part
        14 => out.set(*values.get(index).unwrap()),  // unwrap
        15 => out.set(*values.get(index).expect("a value")), // expect
        16 => assert_eq!(index, 0, "not the first"), // assert
        17 if index > 0 => panic!("gave up"),        // panic
        18 => out.set((0..=index).fold(0, |sum, i| sum + values[i])), // loop
        _ => {}
    }
    out.set_at(1, long[item.index()] + short[item.index()]);
}

#[test]
fn a_bad_index_is_reported_with_its_line() {
    const BOUNDS: &str = "index out of bounds";
    let cases = [
        ("slice", 4, BOUNDS),
        // This position is within the buffer, in the next row.
        ("first axis", 2, BOUNDS),
        ("second axis", 2, BOUNDS),
        ("row", 1 << 29, BOUNDS),
        ("place", 2, BOUNDS),
        ("chunk", 2, BOUNDS),
        ("atomic", 4, BOUNDS),
        ("store", 1 << 29, BOUNDS),
        ("long array", 8, BOUNDS),
        ("short array", 2, BOUNDS),
        ("table", 6, BOUNDS),
        ("helper", 4, BOUNDS),
        ("range", 5, "range out of bounds"),
        ("part", 2, BOUNDS),
        ("unwrap", 4, "called `unwrap` on `None`"),
        ("expect", 4, "a value"),
        ("assert", 1, "not the first"),
        ("panic", 1, "gave up"),
        ("loop", 4, BOUNDS),
    ];
    for (case, (mark, index, message)) in (0..).zip(cases) {
        // Each case needs a new context, so only the disk cache saves it a build.
        let found = faults(mark, |queue| {
            let [mut out, mut chunk, mut cells, values] = [(); 4].map(|()| buffer(queue, 0..4));
            let grid = values.grid([2, 2])?;
            indexing(queue, 2, &mut out, &mut chunk, &mut cells, (case, index), &values, &grid)
        });
        for fault in found {
            assert_eq!((fault.kernel, fault.message), ("indexing", message));
            let has_index = cfg!(debug_assertions) && message == BOUNDS;
            assert_eq!(fault.index_and_len.map(|found| found.0), has_index.then_some(index as u64));
        }
    }
}

#[safecl::kernel(group = [3, 2])]
fn in_groups(group: Group<2>, out: Out<u32>, case: u32, values: &[u32]) {
    let (mut tile, mut index) = (group.tile(), group.local_index());
    let all = tile.share(values[0]);
    match case {
        0 => out.set(all[[index, 0]]),                 // across a tile
        1 => out.set(all[[0, index]]),                 // down a tile
        2 => out.set(group.row().broadcast(1, index)), // broadcast
        3 => loop {
            let is_key = values[index] == 99; // search together
            if group.all(is_key) {
                break;
            }
            index += 1;
        },
        _ => {
            let mut shared = 0;
            loop {
                let found = values[shared + index] == 99; // search before a barrier
                out.set(u32::from(found));
                if values.get(shared) == Some(&99) {
                    break;
                }
                shared += 1;
            }
            out.set(group.sum(shared as u32));
        }
    }
}

#[test]
fn a_group_survives_a_fault_of_some_of_its_work_items() {
    let marks =
        ["across a tile", "down a tile", "broadcast", "search together", "search before a barrier"];
    within_a_minute(move || {
        for (case, mark) in (0..).zip(marks) {
            faults(mark, |queue| {
                in_groups(queue, [3, 2], &mut buffer(queue, 0..6), case, &buffer(queue, 0..9))
            });
        }
    });
}

#[safecl::kernel]
fn search(item: Item, out: Out<u32>, values: &[u32], key: u32) {
    let mut index = item.index();
    loop {
        let value = values[index]; // search
        if value == key {
            break;
        }
        index += 1;
    }
    for step in 0..u64::from(key) << 40 {
        index += values[(step * step) as usize] as usize;
    }
    out.set(index as u32);
}

/// Starts a search that cannot succeed. The launch itself may be too early to know.
fn start_search(queue: &Queue) -> Buffer<u32> {
    let mut out = buffer(queue, 0..3);
    search(queue, 3, &mut out, &buffer(queue, 0..5), 99).unwrap();
    out
}

#[test]
fn a_fault_ends_loops() {
    within_a_minute(|| _ = faults("search", |queue| start_search(queue).to_vec(queue).map(drop)));
}

#[test]
fn nothing_sees_the_results_of_a_fault() {
    let first = queue();
    let other = Queue::new(first.context()).unwrap();
    fault(start_search(&first).to_vec(&other));

    let first = queue();
    let (out, mut copy) = (start_search(&first), Buffer::zeroed(&first, 3));
    let copied = copy.as_mut().map(|copy| search(&first, 3, copy, &out, 0));
    assert!(!matches!(copied, Ok(Ok(()))) || copy.unwrap().to_vec(&first).is_err());

    let first = queue();
    let unchecked = kernel(&first, "kernel void k(global uint* x) { x[0] = 1; }", "k");
    let mut out = start_search(&first);
    // SAFETY: the kernel writes one element of three.
    assert_poisoned(unsafe { unchecked.launch(&first, 1, (&mut out,)) });

    if !lacks(Capabilities::EXEC_NATIVE_KERNEL) {
        let (first, ran) = (queue(), Arc::new(AtomicBool::new(false)));
        let (out, noted) = (start_search(&first), ran.clone());
        let task = first.run_native((&out,), move |_| noted.store(true, SeqCst));
        assert_poisoned(task.and_then(|task| task.wait()));
        assert!(!ran.load(SeqCst));
    }
}

#[safecl::kernel]
fn far(item: Item, out: Out<u64>, values: &[u64], offset: usize) {
    out.set(values[item.index() + offset]); // far
}

#[test]
#[cfg(target_pointer_width = "64")]
fn an_index_is_not_cut_to_32_bits() {
    let launch =
        |queue: &Queue| far(queue, 1, &mut buffer(queue, [0]), &buffer(queue, 0..4), 1 << 32);
    for fault in faults("far", launch) {
        assert_eq!(fault.index_and_len, cfg!(debug_assertions).then_some((1 << 32, 4)));
    }
}

#[safecl::kernel]
fn long_loop(_: Item, state: Out<u32>, turns: u32) {
    let mut value = state.get();
    for _ in 0..turns {
        value = value * value + 1;
    }
    state.set(value);
}

#[test]
fn a_loop_that_the_driver_cuts_short_gives_no_wrong_value() {
    let queue = queue();
    let mut state = buffer(&queue, [2]);
    let result = long_loop(&queue, 1, &mut state, 70_000).and_then(|()| state.to_vec(&queue));
    if device().name().starts_with("llvmpipe") {
        assert!(fault(result).message.contains("65,535"));
    } else {
        let expected = (0..70_000).fold(2u32, |value, _| value.wrapping_mul(value).wrapping_add(1));
        assert_eq!(result.unwrap(), [expected]);
    }
}

/// It never ends for 0, which is what a bad index reads.
#[safecl::device]
fn halvings(mut value: u32) -> u32 {
    let mut count = 0;
    while value != 1 {
        (value, count) = (value / 2, count + 1);
    }
    count
}

#[safecl::kernel(group = 2)]
fn loop_on_a_neighbour(group: Group, out: Out<u32>, values: &[u32]) {
    let mut tile = group.tile();
    let all = tile.share(values[group.index()]); // shared
    out.set(halvings(all[1 - group.local_index()]));
}

#[safecl::kernel]
fn copy_first(item: Item, out: Out<u32>, values: &[u32]) {
    out.set(values[item.index()]); // earlier
}

#[safecl::kernel]
fn loop_later(_: Item, out: Out<u32>) {
    out.set(halvings(out.get()));
}

#[safecl::kernel]
fn index_later(_: Item, out: Out<u32>, values: &[u32]) {
    out.set(values[out.get() as usize - 1]);
}

#[test]
fn a_fault_ends_the_loops_that_its_zeros_reach() {
    within_a_minute(|| {
        faults("shared", |queue| {
            loop_on_a_neighbour(queue, 2, &mut buffer(queue, [0; 2]), &buffer(queue, [4]))
        });
        faults("earlier", |queue| {
            let (mut out, values) = (buffer(queue, [0; 2]), buffer(queue, [1]));
            copy_first(queue, 2, &mut out, &values)?;
            loop_later(queue, 2, &mut out)?;
            index_later(queue, 2, &mut out, &values)
        });
    });
}

/// With a count of 0, each of these loops is as long as its type allows.
#[safecl::device]
fn churn(count: u32, case: u32) -> u32 {
    let (last, mut noise) = (count.wrapping_sub(1), case + 2);
    let short = last as u16;
    match case {
        0 => {
            for i in 0..last >> 1 {
                noise = noise.wrapping_mul(noise) ^ i;
            }
        }
        1 => {
            for i in 0..last {
                noise = noise.wrapping_mul(noise) ^ i;
            }
        }
        _ => {
            for _ in 0..short {
                for _ in 0..short {
                    for i in 0..short {
                        noise = noise.wrapping_mul(noise) ^ u32::from(i);
                    }
                }
            }
        }
    }
    noise
}

#[safecl::kernel]
fn churn_now(item: Item, out: Out<u32>, values: &[u32], case: u32) {
    out.set(churn(values[item.index()], case)); // bound
}

#[safecl::kernel]
fn churn_later(_: Item, out: Out<u32>, case: u32) {
    out.set(churn(out.get(), case));
}

#[test]
fn a_loop_does_not_start_with_a_bound_from_a_bad_read() {
    let queue = queue();
    for case in 0..3 {
        let mut out = buffer(&queue, [0]);
        churn_now(&queue, 1, &mut out, &buffer(&queue, [3]), case).unwrap();
        assert_eq!(out.to_vec(&queue).unwrap(), [churn(3, case)]);
    }
    within_a_minute(|| {
        for case in 0..3 {
            faults("bound", |queue| {
                churn_now(queue, 200, &mut buffer(queue, [0; 200]), &buffer(queue, [1]), case)
            });
            faults("earlier", |queue| {
                let mut out = buffer(queue, [0; 200]);
                copy_first(queue, 200, &mut out, &buffer(queue, [1]))?;
                churn_later(queue, 200, &mut out, case)
            });
        }
    });
}
