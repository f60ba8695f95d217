use super::{
    Verdict,
    cases::{INTEGERS, cases, operations, with_operands},
    probe::Probe,
    reference::to_float,
    term::{EDGES, Term, edge_value},
    verdict::exact_floats,
};
use crate::{
    Device, Expr,
    compute::{
        ir::{Kind, Op},
        trace::Trace,
    },
};

fn device() -> Device {
    Device::best().unwrap()
}

/// A false alarm would slow all generated code down, or refuse it.
#[test]
fn only_rusticl_needs_the_workaround_and_no_driver_is_refused() {
    let device = device();
    let verdict = Verdict::measure(&device).unwrap();
    assert!(verdict.wrong.is_empty(), "{verdict:?}");
    if device.platform().name() != "rusticl" {
        assert!(!verdict.opaque);
    } else if device.driver_version().unwrap().starts_with("22.") {
        assert!(verdict.opaque);
    }
}

/// The check has few cases. This draws many others, to see that its verdict holds for them too.
#[test]
fn random_expressions_are_right_under_the_verdict() {
    let device = device();
    let kinds = [&INTEGERS[..], &exact_floats(&device).unwrap()].concat();
    let mut rng = fastrand::Rng::with_seed(1);
    let count = if std::env::var_os("SAFECL_TEST_ALL").is_some() { 400 } else { 60 };
    let terms =
        Vec::from_iter((0..count).map(|i| draw(&mut rng, &kinds, kinds[i % kinds.len()], 3)));
    let context = crate::Context::new(&device).unwrap();
    let opaque = Verdict::of(&context, &device).unwrap().opaque;
    let failures = Probe::build(&device, &kinds, &terms).unwrap().failures(opaque).unwrap();
    assert!(failures.is_empty(), "{failures:?}");
}

fn draw(rng: &mut fastrand::Rng, kinds: &[Kind], kind: Kind, depth: u32) -> Term {
    if depth == 0 {
        return match rng.usize(..3) {
            2 => Term::Literal(kind, edge_value(kind, rng.usize(..EDGES))),
            input => Term::Input(kind, input),
        };
    }
    let from = if rng.bool() { kind } else { *rng.choice(kinds).unwrap() };
    let (a, b) = (draw(rng, kinds, from, depth - 1), draw(rng, kinds, from, 0));
    // The quotients of floats are not known exactly, and would hide all that follows them.
    let ops = operations(from).into_iter().filter(|op| !from.is_float() || *op != Op::Div);
    let term = with_operands(rng.choice(Vec::from_iter(ops)).unwrap(), &a, &b);
    if term.kind() == kind { term } else { term.cast(kind) }
}

#[test]
fn a_device_that_flushes_subnormal_numbers_would_pass() {
    fn visit(term: &Term, edges: [usize; 2]) {
        if let (Kind::F32, Some(bits)) = (term.kind(), term.expected(edges)) {
            assert!(!(to_float(Kind::F32, bits) as f32).is_subnormal(), "{term:?}");
        }
        if let Term::Apply(_, _, operands) = term {
            operands.iter().for_each(|operand| visit(operand, edges));
        }
    }
    for case in cases(&[Kind::F32, Kind::F64]) {
        (0..EDGES * EDGES).for_each(|id| visit(&case, [id / EDGES, id % EDGES]));
    }
}

/// No real driver is known to fail with the workaround, so the failures are given.
#[test]
fn an_operation_that_stays_wrong_is_refused_with_the_name_of_the_driver() {
    let (device, x) = (device(), Term::Input(Kind::F32, 0));
    let floor = Term::apply(Op::Floor, [&x]);
    let verdict = Verdict::with_workaround(&[&floor, &Term::apply(Op::Add, [&floor, &x])]);
    assert_eq!(Verdict::parse(&verdict.to_text()), verdict);

    let check = |f: fn(Expr<f32>) -> Expr<f32>| {
        let trace = Trace::begin();
        trace.function("Out", "f", "float x", || f(Expr::parameter("x")));
        verdict.check(&device, &trace.finish().unwrap().nodes)
    };
    check(|x| x + x.ceil()).unwrap();
    let message = check(|x| x.floor()).unwrap_err().to_string();
    for part in ["`floor` of f32", device.platform().name(), &device.driver_version().unwrap()] {
        assert!(message.contains(part), "{message}");
    }

    // Every template computes indices.
    let index = Term::Input(Kind::U64, 0);
    let verdict = Verdict::with_workaround(&[&Term::apply(Op::Mul, [&index, &index])]);
    assert!(verdict.check(&device, &[]).is_err());
}
