//! Oclgrind reports each breach of the launch contract, on the line that commits it.

use safecl::{Buffer, Program};

use crate::support::{in_new_process, is_simulator, queue, skip};

const HEADER: &str = "// A header.\nvoid clear(global int* x, int at) { x[at] = 0; }\n";
const SOURCE: &str = r#"#include "clear.h"
kernel void past_view(global int* x) { x[4] = 1; }
kernel void past_truncated(global int* x) { x[4] = 2; }
kernel void before_view(global int* x) { x[0] = x[-1]; }
kernel void before_odd_view(global int* x) { x[0] = x[-1]; }
kernel void through_shared(global int* x) { x[0] = 3; }
kernel void into_empty(global int* x) { x[0] = 4; }
kernel void into_sibling(global int* x, global int* y) { x[4] = y[1]; }
kernel void misaligned(global int* x) { *(global int4*)x = 5; }
kernel void in_header(global int* x) { clear(x, 4); }
kernel void sound(global int* x, global int* y) { x[0] = y[0]; x[3] = y[3]; }
"#;

fn breach_the_contract() {
    let queue = queue();
    let builder = Program::builder().header("clear.h", HEADER).source("mine.cl", SOURCE);
    let program = builder.build(queue.context()).unwrap();
    let mut x = Buffer::<i32>::zeroed(&queue, 128).unwrap();
    macro_rules! launch {
        ($name:literal: $($arg:expr),+) => {
            // SAFETY: the simulator stops stray accesses, and nothing trusts the results.
            unsafe { program.kernel($name).unwrap().launch(&queue, 1, ($($arg,)+)) }.unwrap()
        };
    }
    launch!("past_view": x.slice_mut(32..36).unwrap());
    launch!("before_view": x.slice_mut(32..).unwrap());
    launch!("before_odd_view": x.slice_mut(33..).unwrap());
    launch!("through_shared": &x);
    launch!("into_empty": x.slice_mut(..0).unwrap());
    launch!("misaligned": x.slice_mut(1..).unwrap());
    launch!("in_header": x.slice_mut(..4).unwrap());
    let (mut left, right) = x.split_at_mut(4).unwrap();
    launch!("into_sibling": &mut left, &right);
    launch!("sound": left, right.slice(..4).unwrap());
    x.truncate(4);
    launch!("past_truncated": &mut x);
    queue.finish().unwrap();
}

#[test]
fn every_breach_is_reported_on_its_line() {
    if !is_simulator() {
        return skip("only Oclgrind checks device code");
    }
    let Some(printed) = in_new_process(&[], breach_the_contract) else { return };
    let reports: Vec<_> = printed.stderr.split("Kernel: ").skip(1).collect();
    for (number, line) in (1..).zip(SOURCE.lines()).skip(1) {
        let name = line.split([' ', '(']).nth(2).unwrap();
        let report = reports.iter().find(|report| report.lines().next() == Some(name));
        let (file, number, line) = match name {
            "sound" => {
                assert_eq!(report, None);
                continue;
            }
            "in_header" => ("clear.h", 2, HEADER.lines().nth(1).unwrap()),
            _ => ("mine.cl", number, line),
        };
        let report = report.unwrap_or_else(|| panic!("`{name}` is not reported"));
        for part in [format!("At line {number} "), format!("of {file}:"), format!("{file}: {line}")]
        {
            assert!(report.contains(&part), "`{part}` is missing from: {report}");
        }
    }
}
