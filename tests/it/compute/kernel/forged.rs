//! Safe code can write the syntax tree itself, and so escape rustc's checks. It is still refused.

use safecl::compute::{
    Group, Out,
    private::{
        Described, Expr, Expr::*, Function, Instance, KernelFunction, Pattern, Translations,
        constant, source,
    },
};

use super::support::refusal;
use crate::support::queue;

const GROUP: &Expr = &Variable(0);
const OUT: &Expr = &Variable(1);
const INPUT: &Expr = &Variable(2);
const FLAG: &Expr = &Variable(3);
const LOCAL: &Expr = &Variable(4);
const INDEX: Expr = Constant(0);
const WORD: Expr = Constant(1);
const FLOAT: Expr = Constant(2);
const EIGHT: usize = 3;

const fn bind(variable: usize) -> Pattern {
    Pattern::Bind { variable, name: "x; }", mutable: variable == 4, pattern: &Pattern::Any }
}

const fn call(receiver: &'static Expr, name: &'static str, arguments: &'static [Expr]) -> Expr {
    Method { receiver, name, arguments, ty: None }
}

/// Declares the local variable only if the flag is set.
macro_rules! maybe_let {
    ($value:expr) => {
        If {
            condition: FLAG,
            then: &Let { pattern: &bind(4), value: Option::Some(&$value), otherwise: None },
            otherwise: &Tuple(&[]),
        }
    };
}

/// The source of a kernel with this body, and the parameters `GROUP` to `FLAG`.
macro_rules! forge {
    ($($statement:expr),+) => {{
        struct Forged;
        impl Described for Forged {
            fn describe() -> Instance {
                static SYNTAX: Function = Function {
                    name: "forged",
                    file: "forged",
                    line: 1,
                    variables: 5,
                    parameters: &[bind(0), bind(1), bind(2), bind(3)],
                    body: Sequence(&[$($statement),+]),
                };
                let constants = vec![constant(&0usize), constant(&1u32), constant(&1f32), constant(&8usize)];
                Instance { syntax: &SYNTAX, constants, types: Vec::new(), callees: Vec::new() }
            }
        }
        impl KernelFunction for Forged {
            type WorkItem = Group;
            type Parameters = (Out<u32>, (&'static [u32], (bool, ())));
            const NAMES: &'static [&'static str] = &[];
            const GROUP: Option<&'static [usize]> = Option::Some(&[4]);
            const HALO: Option<&'static [usize]> = None;
            const DEBUG: bool = false;

            fn translations() -> &'static Translations {
                static TRANSLATIONS: Translations = Translations::new();
                &TRANSLATIONS
            }
        }
        source::<Forged>(&queue())
    }};
}

#[test]
fn a_tree_that_rustc_would_reject_is_refused() {
    let valid = forge!(maybe_let!(WORD), call(OUT, "set", &[Index(INPUT, &INDEX)])).unwrap();
    assert!(!valid.contains("x; }"), "{valid}");

    let cases = [
        (forge!(Assign(&Index(INPUT, &INDEX), &WORD)), "cannot be assigned to"),
        (forge!(call(INPUT, "swap", &[INDEX, INDEX])), "cannot be assigned to"),
        (forge!(call(&Index(INPUT, &INDEX), "fetch_add", &[WORD])), "host code"),
        (forge!(Index(INPUT, &FLOAT)), "one for each axis"),
        (forge!(Index(OUT, &INDEX)), "cannot be used"),
        (forge!(call(OUT, "set", &[FLOAT])), "expected 1 numbers"),
        (forge!(Break(7, None)), "this jump"),
        (forge!(Call(0, &[]), Constant(9)), "this call"),
        (
            forge!(Assign(
                &Index(&call(&call(GROUP, "tile", &[]), "share", &[WORD]), &INDEX),
                &WORD
            )),
            "cannot be assigned to",
        ),
    ];
    for (result, expected) in cases {
        let (_, reason) = refusal(result);
        assert!(reason.contains(expected), "`{expected}` is missing from: {reason}");
    }
}

#[test]
fn memory_that_may_not_have_been_written_cannot_be_read() {
    const READ: Expr = call(OUT, "set", &[Index(LOCAL, &INDEX)]);
    for result in [
        forge!(maybe_let!(Repeat(&WORD, EIGHT)), READ),
        forge!(maybe_let!(call(&call(GROUP, "tile", &[]), "share", &[WORD])), READ),
    ] {
        assert!(refusal(result).1.contains("cannot leave it"));
    }
}
