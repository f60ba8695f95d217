//! What profiles tell besides times.

use safecl::{Buffer, NdRange, Program, Queue, with_timeout};

use crate::support::{assert_refused, queue, skip};

fn measures_times(queue: &Queue) -> bool {
    let measures = queue.device().profiling_timer_resolution().unwrap() != 0;
    if !measures {
        skip("the driver measures no times");
    }
    measures
}

#[test]
fn records_carry_bytes_and_work_sizes_and_each_build_has_a_row() {
    let queue = Queue::builder(queue().context()).profiling(true).build().unwrap();
    if !measures_times(&queue) {
        return;
    }
    let [one, two] = [1, 2].map(|value| {
        let source =
            format!("kernel void set(global uint* x) {{ x[get_global_id(0)] = {value}; }}");
        Program::build(queue.context(), &source).unwrap()
    });
    let [mut x, mut y] = [(); 2].map(|()| Buffer::<u32>::zeroed(&queue, 4096).unwrap());
    queue.take_profile().unwrap();
    for (program, range) in [(&one, NdRange::new(8)), (&two, NdRange::new([8, 1]).local([4, 1]))] {
        // SAFETY: each work-item writes its own element.
        unsafe { program.kernel("set").unwrap().launch(&queue, range, (&mut x,)).unwrap() };
    }
    y.copy_from(&queue, &x).unwrap();
    y.slice_mut(..10).unwrap().fill(&queue, 3).unwrap();
    with_timeout(std::time::Duration::from_secs(600), || y.to_vec(&queue)).unwrap();

    let profile = queue.take_profile().unwrap();
    let commands = profile.commands().filter(|command| command.name != "marker");
    let found = commands.map(|c| (&*c.name, c.bytes, c.build, c.global_size(), c.local_size()));
    let expected = [
        ("set", None, Some(one.build_number()), Some(&[8][..]), None),
        ("set", None, Some(two.build_number()), Some(&[8, 1]), Some(&[4, 1][..])),
        ("copy", Some(16384), None, None, None),
        ("fill", Some(40), None, None, None),
        ("read", Some(16384), None, None, None),
    ];
    assert_eq!(Vec::from_iter(found), expected);

    let table = profile.to_string();
    let row = |title: &str| {
        let mut rows = table.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        rows.find(|row| row[0] == title).unwrap_or_else(|| panic!("no `{title}` in\n{table}"))
    };
    for program in [&one, &two] {
        assert_eq!(row(&format!("set#{}", program.build_number()))[1], "1");
    }
    let nanos = profile.commands().last().unwrap().timing.duration().as_nanos();
    let rate = (nanos > 0).then(|| format!("{:.2}", 16384.0 / nanos as f64));
    assert_eq!((row("read")[5], row("read").get(6).copied()), ("16384", rate.as_deref()));

    let mut trace = Vec::new();
    profile.write_trace(&mut trace).unwrap();
    let trace: serde_json::Value = serde_json::from_slice(&trace).unwrap();
    let args = Vec::from_iter(trace["traceEvents"].as_array().unwrap().iter().map(|e| &e["args"]));
    assert!(args.iter().any(|args| args["bytes"] == 40));
    assert!(args.iter().any(|args| args["local size"] == serde_json::json!([4, 1])));
}

#[test]
fn a_timing_queue_times_events_and_keeps_no_records() {
    let plain = queue();
    let queue = Queue::builder(plain.context()).timing(true).build().unwrap();
    assert!(!queue.is_profiling());
    assert_refused(queue.take_profile(), &["keeps no records", "profiling(true)"]);
    if measures_times(&queue) {
        let buffer = Buffer::<u8>::zeroed(&queue, 64).unwrap();
        let timing = buffer.start_read(&queue, vec![0; 64]).unwrap().event().timing().unwrap();
        assert!(timing.ended > 0);
    }
}
