//! Random kernels mean the same before and after the passes.

use std::panic::catch_unwind;

use super::{
    draft::{Array, Draft, GROUP},
    interpreter::{Launch, run},
};
use crate::compute::ir::{Id, Kernel, Kind, LoopKind, Node, Op, Sharing};

const KINDS: [Kind; 8] =
    [Kind::U64, Kind::I64, Kind::U32, Kind::I32, Kind::U8, Kind::I8, Kind::U16, Kind::I16];
const STEPS: usize = 5000;

/// What can be used at some point of a kernel.
#[derive(Clone, Default)]
struct Scope {
    integers: Vec<Id>,
    variables: Vec<Id>,
    targets: Vec<Id>,
}

struct Generator {
    rng: fastrand::Rng,
    draft: Draft,
    scope: Scope,
    inputs: [Array; 2],
    output: Array,
    position: Id,
    tile: Option<Array>,
}

fn pick<T: Copy>(rng: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[rng.u32(..choices.len() as u32) as usize]
}

/// Mostly small, and otherwise next to a power of two.
fn number(rng: &mut fastrand::Rng) -> u64 {
    let power = 1u64 << pick(rng, &[0, 7, 8, 16, 27, 30, 31, 32, 48, 62, 63]);
    if rng.u8(..4) == 0 { power.wrapping_sub(rng.u64(..4)) } else { rng.u64(..9) }
}

impl Generator {
    /// One of the latest integers more often than not, as the type `kind`.
    fn integer(&mut self, kind: Kind) -> Id {
        let all = &self.scope.integers;
        let id = match self.rng.u8(..8) {
            0 | 1 => return self.draft.push(Node::literal(kind, number(&mut self.rng))),
            2 => self.position,
            3 | 4 => pick(&mut self.rng, all),
            _ => pick(&mut self.rng, &all[all.len() - 3..]),
        };
        if self.draft.kind(id) == kind { id } else { self.draft.op(Op::Cast, kind, &[id]) }
    }

    fn kind(&mut self) -> Kind {
        let count = pick(&mut self.rng, &[1, 1, 2, 4, 8]);
        pick(&mut self.rng, &KINDS[..count])
    }

    fn condition(&mut self) -> Id {
        let (op, kind) = match self.rng.u8(..8) {
            0 => (pick(&mut self.rng, &[Op::And, Op::Or]), None),
            1 => {
                let inner = self.condition();
                return self.draft.add(Op::Not, &[inner]);
            }
            _ => {
                let comparisons = [Op::Less, Op::Less, Op::LessOrEqual, Op::Equal];
                (pick(&mut self.rng, &comparisons), Some(self.kind()))
            }
        };
        let operands = [(); 2].map(|()| match kind {
            Some(kind) => self.integer(kind),
            None => self.condition(),
        });
        self.draft.add(op, &operands)
    }

    fn arithmetic(&mut self) -> Id {
        use Op::*;
        let kind = self.kind();
        let (a, b) = (self.integer(kind), self.integer(kind));
        let all = [Add, Add, Sub, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr];
        let op = pick(&mut self.rng, &all);
        match self.rng.u8(..10) {
            0 | 1 => self.draft.extreme(a, b, self.rng.bool()),
            2 => {
                let condition = self.condition();
                self.draft.op(Select, kind, &[condition, a, b])
            }
            3 => self.draft.op(pick(&mut self.rng, &[Neg, Not]), kind, &[a]),
            4..=6 => self.draft.apply_to(op, a, number(&mut self.rng)),
            _ => self.draft.apply(op, a, b),
        }
    }

    fn read(&mut self) -> Id {
        let (array, mut index) = (pick(&mut self.rng, &self.inputs), self.integer(Kind::U64));
        if self.rng.bool() {
            let (other, op) = (self.integer(Kind::U64), pick(&mut self.rng, &[Op::Add, Op::Sub]));
            let scaled = self.draft.apply_to(Op::Mul, index, self.rng.u64(1..4));
            index = self.draft.apply(op, other, scaled);
        }
        let (draft, len) = (&mut self.draft, array.len);
        match self.rng.u8(..6) {
            0 => index = draft.apply(Op::Rem, index, len),
            1 => {
                let [signed, len] = [index, len].map(|id| draft.op(Op::Cast, Kind::I64, &[id]));
                let (zero, last) =
                    (draft.push(Node::literal(Kind::I64, 0)), draft.apply_to(Op::Sub, len, 1));
                let raised = draft.extreme(signed, zero, true);
                let clamped = draft.extreme(raised, last, false);
                index = draft.op(Op::Cast, Kind::U64, &[clamped]);
            }
            2 | 3 => {
                let inside = draft.add(Op::InBounds, &[index, len]);
                return draft.load(array, index, Some(inside));
            }
            _ => {}
        }
        draft.checked(array, index)
    }

    /// Folds a value into the work-item's output.
    fn observe(&mut self, value: Id) {
        let draft = &mut self.draft;
        let (old, value) =
            (draft.load(self.output, self.position, None), draft.op(Op::Cast, Kind::U64, &[value]));
        let scaled = draft.apply_to(Op::Mul, old, 0x9e37_79b9_7f4a_7c15);
        let new = draft.apply(Op::Add, scaled, value);
        draft.store(self.output, self.position, new);
    }

    /// The inside of `opener`, without its end.
    fn block(&mut self, opener: Id, depth: usize) {
        let outer = self.scope.clone();
        let node = self.draft.0.node(opener);
        if node.op != Op::If {
            self.scope.targets.push(opener);
        }
        if node.kind.is_integer() {
            self.scope.integers.extend([opener; 2]);
        }
        for _ in 0..self.rng.u32(1..4 + 3 * depth as u32) {
            if let Some(value) = self.statement(depth) {
                self.observe(value);
                self.scope.integers.push(value);
            }
        }
        self.scope = outer;
    }

    fn statement(&mut self, depth: usize) -> Option<Id> {
        let variable = self.rng.choice(self.scope.variables.iter().copied());
        match (self.rng.u8(..if depth == 0 { 14 } else { 20 }), variable) {
            (0..=2, _) => return Some(self.read()),
            (3, _) => {
                let kind = self.kind();
                let first = self.integer(kind);
                self.scope.variables.push(self.draft.op(Op::Variable, kind, &[first]));
            }
            (4, Some(variable)) => {
                let value = self.integer(self.draft.kind(variable));
                self.draft.add(Op::Assign, &[variable, value]);
            }
            (5 | 6, Some(variable)) => {
                return Some(self.draft.op(Op::Snapshot, self.draft.kind(variable), &[variable]));
            }
            (7, _) => {
                let (condition, target) =
                    (self.condition(), pick(&mut self.rng, &self.scope.targets));
                let repeats = self.draft.0.node(target).op == Op::Loop && self.rng.bool();
                self.draft.jump_if(
                    condition,
                    if repeats { Op::Continue } else { Op::Break },
                    target,
                );
            }
            (8, _) if let Some(tile) = self.tile => {
                let [value, index] = [(); 2].map(|()| self.integer(Kind::U64));
                self.draft.share(tile, value);
                let index = self.draft.apply_to(Op::Rem, index, GROUP);
                return Some(self.draft.checked(tile, index));
            }
            (14.., _) => self.control(depth - 1),
            _ => return Some(self.arithmetic()),
        }
        None
    }

    fn control(&mut self, depth: usize) {
        let opener = match self.rng.u8(..8) {
            0..=2 => {
                let condition = self.condition();
                let branch = self.draft.add(Op::If, &[condition]);
                self.block(branch, depth);
                self.draft.add(Op::Else, &[]);
                branch
            }
            3 => self.draft.add(Op::Block, &[]),
            // It ends at an element that is small, or at a fault.
            4 => {
                let (start, few) = (self.integer(Kind::U64), self.draft.size(8));
                let (index, opener) =
                    (self.draft.op(Op::Variable, Kind::U64, &[start]), self.draft.endless());
                let old = self.draft.op(Op::Snapshot, Kind::U64, &[index]);
                let (element, new) =
                    (self.draft.checked(self.inputs[0], old), self.draft.apply_to(Op::Add, old, 1));
                self.draft.add(Op::Assign, &[index, new]);
                let is_small = self.draft.add(Op::Less, &[element, few]);
                self.draft.jump_if(is_small, Op::Break, opener);
                opener
            }
            _ => {
                let kind = self.kind();
                let (mut start, mut end) = (self.integer(kind), self.integer(kind));
                match self.rng.u8(..4) {
                    0 => end = self.draft.apply_to(Op::Add, start, self.rng.u64(..5)),
                    1 => start = self.draft.apply_to(Op::Sub, end, self.rng.u64(..5)),
                    2 => [start, end] = [0, 3].map(|mask| self.draft.apply_to(Op::And, end, mask)),
                    _ => {}
                }
                self.draft.count(start, end, LoopKind::User)
            }
        };
        self.block(opener, depth);
        self.draft.end();
    }
}

/// A kernel for one work-item, for a row of them or for a group, and some launches of it.
fn generate(seed: u64) -> (Kernel, Vec<Launch>) {
    let (mut rng, mut draft) = (fastrand::Rng::with_seed(seed), Draft::default());
    let (bits, is_row, is_group) = (pick(&mut rng, &[30, 30, 48]), seed % 3 == 1, seed % 3 == 2);
    let output = draft.buffer(Sharing::Owned, bits);
    let inputs = [(); 2].map(|()| draft.buffer(Sharing::ReadOnly, bits));
    let mut integers = vec![output.len, inputs[0].len, inputs[1].len];
    integers.push(draft.argument(Kind::U64, Some(bits)));
    integers.extend(KINDS[..4].iter().map(|&kind| draft.argument(kind, None)));
    let mut position = draft.op(Op::GlobalId, Kind::U64, &[0, bits]);
    if is_row {
        let start = draft.apply(Op::Bounded, position, output.len);
        let end = draft.apply_to(Op::Add, start, 7);
        let end = draft.extreme(end, output.len, false);
        position = draft.count(start, end, LoopKind::WorkItems);
    }
    integers.insert(if is_group { 0 } else { integers.len() }, position);
    let (tile, body) = (is_group.then(|| draft.tile()), draft.add(Op::Block, &[]));
    let scope = Scope { integers, ..Scope::default() };
    let mut generator = Generator { rng, draft, scope, inputs, output, position, tile };
    generator.block(body, 2 + usize::from(seed.is_multiple_of(4)));
    let Generator { mut rng, mut draft, .. } = generator;
    (0..=u8::from(is_row)).for_each(|_| draft.end());

    let (items, most) = (if is_group { GROUP } else { 1 }, 1u64 << bits);
    let launch = |_| {
        let range = pick(&mut rng, &[GROUP, 6, 12, 40, most]);
        let first = pick(&mut rng, &[0, 0, range - GROUP, (range - GROUP) / 2]);
        let mut arguments = vec![range];
        for _ in 0..3 {
            let (near, any) = (range - rng.u64(..3), number(&mut rng).min(most));
            arguments.push(pick(&mut rng, &[range, near, any, 100, most]));
        }
        arguments.extend((0..4).map(|_| number(&mut rng)));
        Launch { arguments, first, items }
    };
    (draft.0, (0..12).map(launch).collect())
}

/// How many launches ran without a fault, and how many with one.
fn compare(seed: u64) -> [u64; 2] {
    let ((written, launches), mut counts) = (generate(seed), [0; 2]);
    // A group may be refused for a barrier under varying control.
    let Ok(finished) = written.finish() else { return counts };
    let assuming = Kernel { preconditions: Some(Vec::new()), ..written.clone() }.finish().unwrap();
    for launch in launches {
        let holds = assuming.preconditions.iter().flatten().all(|one| one.holds(&launch.arguments));
        let finished = if holds && seed.is_multiple_of(2) { &assuming } else { &finished };
        let Some(before) = run(&written, &launch, STEPS) else { continue };
        let Some(after) = run(finished, &launch, 20 * STEPS) else {
            // A loop that is skipped for its fault leaves other values, and so other loops run longer.
            assert!(before.faulted, "it no longer ends");
            continue;
        };
        assert_eq!(before.faulted, after.faulted, "with {:?}", launch.arguments);
        assert!(before.faulted || before == after, "{before:?} became {after:?}");
        counts[usize::from(before.faulted)] += 1;
    }
    counts
}

fn compare_all(seeds: std::ops::Range<u64>) {
    let outcomes = Vec::from_iter(seeds.clone().map(|seed| catch_unwind(|| compare(seed)).ok()));
    let failed = Vec::from_iter(
        seeds.zip(&outcomes).filter_map(|(seed, counts)| counts.is_none().then_some(seed)),
    );
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
    for faulted in [0, 1] {
        let launches: u64 = outcomes.iter().flatten().map(|counts| counts[faulted]).sum();
        assert!(launches > outcomes.len() as u64, "too few launches test anything");
    }
}

#[test]
fn the_passes_keep_the_meaning() {
    let seeds = std::env::var("SAFECL_TEST_SEEDS").map_or(300, |count| count.parse().unwrap());
    compare_all(0..seeds);
}
