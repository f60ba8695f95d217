//! A group operation that some work-items might miss is refused, with its line.

use safecl::compute::{Atomics, Group, Out, PerGroup, PerRow};

use super::support::{assert_marked, buffer, refusal, translations};

#[safecl::device]
fn wait(group: Group<2>) -> bool {
    group.barrier(); // in a helper
    true
}

#[safecl::device]
fn is_first(group: Group<2>) -> bool {
    if group.local_index() == 0 {
        return true;
    }
    false
}

macro_rules! divergent {
    (|$group:ident, $own:ident, $out:ident, $cells:ident, $rows:ident, $whole:ident, $data:ident| $($mark:literal $body:block)+) => {$({
        #[safecl::kernel(group = [4, 2])]
        #[allow(unused_variables)]
        fn kernel(
            $group: Group<2>,
            $out: Out<u32>,
            $cells: &Atomics<u32>,
            $rows: Out<u32, PerRow>,
            $whole: Out<u32, PerGroup>,
            $data: &[u32],
        ) {
            let $own = $group.local_index();
            $body
        }
        for queue in translations() {
            let (line, reason) = refusal(kernel::source(&queue));
            assert_marked(include_str!("uniformity.rs"), line, $mark);
            assert!(reason.contains("work-items"), "{reason}");
        }
    })+};
}

#[test]
fn every_way_to_diverge_is_refused() {
    divergent! { |group, own, out, cells, rows, whole, data|
        "if" { if own == 0 { group.barrier(); } } // if
        "else" { if own == 0 { out.set(1); } else { group.sum(1u32); } } // else
        "match" { match own { 0 | 1 => out.set(1), _ => group.barrier() } } // match
        "and" { out.set(u32::from(own > 0 && group.any(true))); } // and
        "or" { out.set(u32::from(own > 0 || group.all(true))); } // or
        "count" { for _ in 0..own { group.tile().share(1u32); } } // count
        "break" { for i in 0..4 { group.barrier(); if i == own { break; } } } // break
        "continue" { for i in 0..4 { if i == own { continue; } group.barrier(); } } // continue
        "outer" { 'a: for _ in 0..4 { group.barrier(); for i in 0..4 { if i > own { break 'a; } } } } // outer
        "block" { 'a: { if own == 0 { break 'a; } group.barrier(); } } // block
        "return" { if !group.is_inside() { return; } group.barrier(); } // return
        "let else" { let Some(_) = data.get(own) else { return }; group.barrier(); } // let else
        "panic" { if own == 9 { panic!(); } group.barrier(); } // panic
        "in a helper" { if own == 0 { wait(group); } }
        "result" { if is_first(group) { group.barrier(); } } // result
        "closure" { _ = data.get(own).is_some_and(|_| group.any(true)); } // closure
        "input" { if data[own] == 0 { group.barrier(); } } // input
        "load" { if cells[0].load() == 0 { group.barrier(); } } // load
        "update" { while cells[0].fetch_add(1) < 9 { group.barrier(); } } // update
        "local" { if group.atomics([1], 0u32)[0].load() == 0 { group.barrier(); } } // local
        "output" { if out.get() == 0 { group.barrier(); } } // output
        "shared output" { if whole.get() == 0 { group.barrier(); } } // shared output
        "assigned" { let mut n = 0; if own == 0 { n = 1; } for _ in 0..n { group.barrier(); } } // assigned
        "carried" { let [mut a, mut b] = [0; 2]; while a < 4 { group.barrier(); a += b + 1; b = own; } } // carried
        "trips" { let mut n = 0; for _ in 0..own { n += 1; } if n == 0 { group.barrier(); } } // trips
        "array" { let mut a = [0; 8]; a[own] = 1; if a[0] == 0 { group.barrier(); } } // array
        "lane" { let mut a = [0; 2]; a[own % 2] = 1; if a[0] == 0 { group.barrier(); } } // lane
        "tile" { if group.tile().share(own)[[own % 4, 0]] == 0 { group.barrier(); } } // tile
        "row" { if group.row().any(own == 0) { group.barrier(); } } // row
        "scan" { if group.scan(1, |a, b| a + b) == 1 { group.barrier(); } } // scan
        "broadcast" { if group.broadcast(own, own) == 0 { group.barrier(); } } // broadcast
        "combine" { group.reduce(1u32, |a, b| group.sum(a + b)); } // combine
        "fill" { group.tile().fill([9], |_| group.sum(1u32)); } // fill
        "one row" { if group.local_position()[1] == 0 { group.row().sum(1u32); } } // one row
        "row output" { if own == 1 { rows.set(1); } } // row output
        "group output" { if group.local_position()[1] == 1 { whole.set(1); } } // group output
    }
}

#[safecl::kernel(group = [4, 2])]
fn uniform(group: Group<2>, out: Out<u32>, data: &[u32], limit: u32) {
    if group.group_position()[0] == 2 {
        return;
    }
    let (own, mut count) = (group.local_index() as u32, 0);
    for i in 0..own {
        if i == 5 {
            break;
        }
        count += 1;
    }
    assert!(count <= 5);
    // Unlike `any`, this would not end for a lane that reads only zeros.
    while !group.all(count >= limit) {
        count += 1;
    }
    for &step in data {
        if step == 0 {
            continue;
        }
        count += group.sum(step);
    }
    if group.tile().share(own)[[3, 1]] == 7 && wait(group) && group.broadcast(own, 2) == 2 {
        count += group.row().sum(100);
    }
    out.set(count);
}

#[test]
fn control_that_a_group_shares_is_accepted() {
    for queue in translations() {
        let mut out = buffer(&queue, [0; 24]);
        uniform(&queue, [12, 2], &mut out, &buffer(&queue, [1, 0, 2]), 3).unwrap();
        let count = |x: u32, y: u32| if x < 8 { (x % 4 + 4 * y).min(5) + 3 + 24 + 400 } else { 0 };
        let expected = Vec::from_iter((0..24).map(|i| count(i % 12, i / 12)));
        assert_eq!(out.to_vec(&queue).unwrap(), expected);
    }
}
