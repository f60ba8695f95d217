//! What the check found out about a driver, and how that is remembered.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    cases::{INTEGERS, cases},
    probe::Probe,
    term::Term,
};
use crate::{
    compute::ir::{Kind, Node, Op},
    context::Context,
    device::{Capabilities, Device, FloatConfig},
    error::{Requirement, Result},
    lock::Lock,
    logging::report,
    program::DriverRecord,
};

const OPAQUE: &str = "opaque";
/// The driver's routines for these count on each step being rounded to its type.
const WRONG_ON_X87: [(Op, Kind); 6] = [
    (Op::Rem, Kind::F32),
    (Op::Rem, Kind::F64),
    (Op::Expm1, Kind::F32),
    (Op::Expm1, Kind::F64),
    (Op::Pow, Kind::F64),
    (Op::Round, Kind::F64),
];

/// The verdicts of this process, by device and driver. The lock is held during a check, so that it
/// runs once however many threads need it.
static KNOWN: Lock<BTreeMap<String, Verdict>> = Lock::new(BTreeMap::new());

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Verdict {
    /// Whether generated code must hide its values from the optimiser.
    pub opaque: bool,
    /// The operations that are wrong even then, each as [`describe`] gives it.
    pub(super) wrong: BTreeSet<String>,
}

impl Verdict {
    /// The verdict on one of the context's devices, from memory, from disk or from a new check.
    pub(crate) fn of(context: &Context, device: &Device) -> Result<Self> {
        let name = format!("{} with {}", device.name(), driver_name(device)?);
        let mut known = KNOWN.lock();
        if let Some(verdict) = known.get(&name) {
            return Ok(verdict.clone());
        }
        let record = DriverRecord::new(context, &format!("arithmetic of {name}"));
        let mut verdict = match record.read() {
            Some(text) => Self::parse(&String::from_utf8_lossy(&text)),
            None => {
                report!(Debug, "checking the arithmetic of {name}");
                // Its build takes longer than a short deadline allows, so it would never be done.
                let verdict = crate::runtime::without_deadline(|| Self::measure(device))?;
                record.write(verdict.to_text().as_bytes());
                verdict
            }
        };
        if device.bugs().keeps_excess_precision {
            // The check can miss this, as it depends on which values stay in registers.
            verdict.opaque = true;
            verdict.wrong.extend(WRONG_ON_X87.map(|(op, kind)| describe(op, kind, kind)));
        }
        if verdict.opaque {
            report!(Info, "{name} miscompiles some operations, so generated code works around it");
        }
        Ok(known.entry(name).or_insert(verdict).clone())
    }

    pub(super) fn measure(device: &Device) -> Result<Self> {
        let floats = exact_floats(device)?;
        let cases = cases(&floats);
        let probe = Probe::build(device, &[&INTEGERS[..], &floats].concat(), &cases)?;
        match &probe.failures(false)?[..] {
            [] => Ok(Self::default()),
            [first, ..] => {
                report!(Debug, "{device} gives a wrong value for {first:?}");
                Ok(Self::with_workaround(&probe.failures(true)?))
            }
        }
    }

    /// Blames the last operation of each case that still fails, unless it has a wrong one inside.
    pub(super) fn with_workaround(failures: &[&Term]) -> Self {
        let mut verdict = Self { opaque: true, wrong: BTreeSet::new() };
        for &case in failures {
            if let Term::Apply(op, kind, operands) = case
                && !verdict.explains(case)
            {
                verdict.wrong.insert(describe(*op, *kind, operands[0].kind()));
            }
        }
        verdict
    }

    fn explains(&self, term: &Term) -> bool {
        let Term::Apply(op, kind, operands) = term else { return false };
        self.wrong.contains(&describe(*op, *kind, operands[0].kind()))
            || operands.iter().any(|operand| self.explains(operand))
    }

    /// Refuses a program that would use a wrong operation, in `graph` or to compute its indices.
    pub(crate) fn check(&self, device: &Device, nodes: &[Node]) -> Result<()> {
        if self.wrong.is_empty() {
            return Ok(());
        }
        let mut used = BTreeSet::from_iter(nodes.iter().filter_map(|node| {
            Some(describe(node.op, node.kind, nodes.get(node.args[0] as usize)?.kind))
        }));
        for kind in [Kind::U32, Kind::U64] {
            use Op::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub, Xor};
            let arithmetic = [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr];
            used.extend(arithmetic.map(|op| describe(op, kind, kind)));
            used.extend([Op::Less, Op::Equal].map(|op| describe(op, Kind::Bool, kind)));
        }
        let Some(operation) = self.wrong.intersection(&used).next() else { return Ok(()) };
        let needs = format!("another driver, as {} gets {operation} wrong", driver_name(device)?);
        Err(device.unsupported("this computation", Requirement::Feature(needs)))
    }

    pub(super) fn to_text(&self) -> String {
        let opaque = self.opaque.then_some(OPAQUE).into_iter();
        Vec::from_iter(opaque.chain(self.wrong.iter().map(String::as_str))).join("\n")
    }

    pub(super) fn parse(text: &str) -> Self {
        let mut wrong = BTreeSet::from_iter(text.lines().map(str::to_owned));
        Self { opaque: wrong.remove(OPAQUE), wrong }
    }
}

fn describe(op: Op, result: Kind, operand: Kind) -> String {
    match op {
        Op::Cast => format!("the cast from {operand:?} to {result:?}"),
        Op::Select => format!("`select` of {result:?}"),
        _ => format!("`{op:?}` of {operand:?}"),
    }
    .to_lowercase()
}

fn driver_name(device: &Device) -> Result<String> {
    Ok(format!("{} {}", device.platform().name(), device.driver_version()?))
}

/// The float types for which the device promises IEEE 754 results. The embedded profile need not.
pub(super) fn exact_floats(device: &Device) -> Result<Vec<Kind>> {
    let needed = FloatConfig::INF_NAN | FloatConfig::ROUND_TO_NEAREST;
    Ok(match device.single_fp_config()?.contains(needed) {
        false => Vec::new(),
        true if device.capabilities().contains(Capabilities::FP64) => vec![Kind::F32, Kind::F64],
        true => vec![Kind::F32],
    })
}
