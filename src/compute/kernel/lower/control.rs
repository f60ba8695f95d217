//! Branches, loops and jumps.

use super::{Flow, Label, Lowering, Stop, reached, slot::Slot, value::Value};
use crate::compute::{
    ir::{Id, Kind, LoopKind, Node, Op},
    kernel::syntax::{Arm, Expr, Pattern},
};

/// A branch of up to this many cheap operations is computed whether it is needed or not.
const MOST_SPECULATED: usize = 24;

/// The parts of `a && b && ...`.
fn conjuncts(condition: &'static Expr) -> Vec<&'static Expr> {
    match *condition {
        Expr::And(left, right) => [conjuncts(left), conjuncts(right)].concat(),
        _ => vec![condition],
    }
}

impl Lowering {
    pub(super) fn control(&mut self, expr: &'static Expr) -> Flow<Value> {
        match *expr {
            Expr::Let { pattern, value: None, .. } => self.declare(pattern).map(|()| Value::unit()),
            Expr::Let { pattern, value: Some(value), otherwise } => {
                self.local(pattern, value, otherwise)
            }
            Expr::Matches(value, pattern) => {
                let place = self.place(value)?;
                self.matches(pattern, place, None).map(Value::Scalar)
            }
            Expr::And(left, right) => self.lazy(Op::And, left, right),
            Expr::Or(left, right) => self.lazy(Op::Or, left, right),
            Expr::If { condition, then, otherwise } => self.if_else(condition, then, otherwise),
            Expr::Match(value, arms) => self.match_arms(value, arms),
            Expr::Labelled(label, body) => self.block(Some(label), |this, _| this.value(body)),
            Expr::Loop { label, condition, body } => self.while_loop(label, condition, body),
            Expr::For { label, pattern, items, body } => {
                let items = self.value(items).and_then(|items| self.iterator(&items))?;
                self.for_each(&items, |this, block, item| {
                    this.bind(pattern, item)?;
                    this.within(Some(label), block, |this| this.value(body)).map(drop)
                })?;
                Ok(Value::unit())
            }
            Expr::Break(label, value) => {
                let value = value.map_or(Ok(Value::unit()), |value| self.value(value))?;
                self.leave(self.find_label(label)?, &value)
            }
            Expr::Continue(label) => match &self.labels[self.find_label(label)?] {
                &Label { block, is_loop: true, .. } => {
                    self.statement(Op::Continue, &[block]);
                    Err(Stop::Diverged)
                }
                _ => self.unsupported("`continue`"),
            },
            _ => self.unsupported("this expression"),
        }
    }

    fn local(
        &mut self,
        pattern: &Pattern,
        value: &'static Expr,
        otherwise: Option<&'static Expr>,
    ) -> Flow<Value> {
        let place = self.place(value)?;
        let matches = self.matches(pattern, place, None)?;
        if let Some(otherwise) = otherwise {
            let fails = self.not(matches);
            self.when(fails, |this| this.value(otherwise).map(drop))?;
        }
        Ok(Value::unit())
    }

    fn find_label(&self, id: usize) -> Flow<usize> {
        self.labels
            .iter()
            .rposition(|label| label.id == Some(id))
            .map_or_else(|| self.unsupported("this jump"), Ok)
    }

    /// Leaves the label at this position with a value.
    fn leave<T>(&mut self, position: usize, value: &Value) -> Flow<T> {
        let label = &mut self.labels[position];
        label.is_left = true;
        let (block, result) = (label.block, label.result.clone());
        self.write_slot(&result, value)?;
        self.statement(Op::Break, &[block]);
        Err(Stop::Diverged)
    }

    /// Lowers `body` as the inside of something that can be left.
    fn within(
        &mut self,
        id: Option<usize>,
        block: Id,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<(Option<Value>, Label)> {
        let is_loop = self.node(block).op == Op::Loop;
        self.labels.push(Label { id, block, is_loop, result: Slot::new(None), is_left: false });
        let value = reached(body(self));
        let label = self.labels.pop().expect("it was pushed above");
        Ok((value?, label))
    }

    /// `body` gets the position of the block's label.
    fn block(
        &mut self,
        id: Option<usize>,
        body: impl FnOnce(&mut Self, usize) -> Flow<Value>,
    ) -> Flow<Value> {
        let (block, position) = (self.statement(Op::Block, &[]), self.labels.len());
        let (value, label) = self.within(id, block, |this| body(this, position))?;
        if !label.is_left {
            // With no block after all, the value needs no variable to leave it.
            self.kernel.nodes[block as usize] = Node::literal(Kind::Bool, 0);
            return value.ok_or(Stop::Diverged);
        }
        if let Some(value) = value {
            self.write_slot(&label.result, &value)?;
        }
        self.nesting += 1;
        self.close(block, Op::End);
        self.read_slot(&label.result)
    }

    /// `&&` or `||`.
    fn lazy(&mut self, op: Op, left: &'static Expr, right: &'static Expr) -> Flow<Value> {
        let left = self.condition(left)?;
        let needed = if op == Op::And { left } else { self.not(left) };
        let right = self.branch(needed, |this| this.value(right), |_| Ok(Value::Scalar(left)))?;
        let right = self.scalar(&right, Kind::Bool)?;
        let right = match self.node(right) {
            Node { op: Op::Select, args: [test, alone, _], .. } if test == needed => alone,
            _ => right,
        };
        // Naming `left` again lets a later branch learn from it.
        Ok(Value::Scalar(self.apply(op, left, right)))
    }

    pub(super) fn branch(
        &mut self,
        condition: Id,
        then: impl FnOnce(&mut Self) -> Flow<Value>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        match self.known(condition) {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let opener = self.open(Node::statement(Op::If, &[condition]));
        let first = reached(then(self))?;
        let Some(first) = first.clone().filter(|_| self.speculate(opener)) else {
            return self.join(opener, first, otherwise);
        };
        let fails = self.not(condition);
        let opener = self.open(Node::statement(Op::If, &[fails]));
        match reached(otherwise(self))? {
            Some(second) if self.speculate(opener) => self.select(condition, &first, &second),
            second => self.join(opener, second, |_| Ok(first)),
        }
    }

    /// Ends a branch whose first arm gave `first`, with the other arm.
    fn join(
        &mut self,
        opener: Id,
        first: Option<Value>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let Some(first) = first else {
            self.close(opener, Op::End);
            return otherwise(self);
        };
        let result = Slot::new(None);
        self.write_slot(&result, &first)?;
        self.close(opener, Op::Else);
        reached(otherwise(self).and_then(|value| self.write_slot(&result, &value)))?;
        self.close(opener, Op::End);
        self.read_slot(&result)
    }

    /// Takes away the `If` at `opener`, if what follows it is cheap and harmless. A choice between
    /// values can be vectorised, and the range analysis can see through it.
    fn speculate(&mut self, opener: Id) -> bool {
        let is_harmless = |op: Op| op == Op::Snapshot || (op.is_pure() && op != Op::Bounded);
        let arm = &self.kernel.nodes[opener as usize + 1..];
        let is_cheap = arm.len() <= MOST_SPECULATED
            && arm.iter().all(|node| is_harmless(node.op) && node.op.cost() <= 1);
        if is_cheap {
            self.kernel.nodes[opener as usize] = Node::literal(Kind::Bool, 0);
            self.nesting -= 1;
        }
        is_cheap
    }

    fn if_else(
        &mut self,
        condition: &'static Expr,
        then: &'static Expr,
        otherwise: &'static Expr,
    ) -> Flow<Value> {
        let parts = conjuncts(condition);
        if parts[1..].iter().any(|part| matches!(part, Expr::Matches(..))) {
            return self.block(None, |this, label| {
                this.if_all(&parts, false, then, label)?;
                this.value(otherwise)
            });
        }
        let condition = self.condition(condition)?;
        self.branch(condition, |this| this.value(then), |this| this.value(otherwise))
    }

    /// If all the conditions hold, leaves the label with `body`. Each sees what those before it bound.
    /// Rust repeats a guard for each alternative of a pattern that matches, and a kernel does not.
    fn if_all(
        &mut self,
        conditions: &[&'static Expr],
        may_repeat: bool,
        body: &'static Expr,
        label: usize,
    ) -> Flow<()> {
        let [first, rest @ ..] = conditions else {
            return self.value(body).and_then(|value| self.leave(label, &value));
        };
        let (first, effects) = self.with_effects(|this| this.condition(first))?;
        if may_repeat && effects.any() {
            return self.refuse("a guard after `|` cannot change anything; write an arm for each");
        }
        self.when(first, |this| this.if_all(rest, may_repeat, body, label))
    }

    fn match_arms(&mut self, value: &'static Expr, arms: &'static [Arm]) -> Flow<Value> {
        let place = self.place(value)?;
        let Some((last, others)) = arms.split_last() else { return self.unsupported("`match`") };
        self.block(None, |this, label| {
            for Arm { pattern, guard, body } in others {
                let matches = this.matches(pattern, place.clone(), None)?;
                let guards = guard.map(conjuncts).unwrap_or_default();
                if this.known(matches) != Some(0) {
                    this.when(matches, |this| {
                        this.if_all(&guards, pattern.has_alternatives(), body, label)
                    })?;
                }
            }
            // rustc has checked that the arms cover every value. If they do before the last one,
            // that one is never reached.
            this.matches(&last.pattern, place, None)?;
            this.value(&last.body)
        })
    }

    fn while_loop(
        &mut self,
        id: usize,
        condition: Option<&'static Expr>,
        body: &'static Expr,
    ) -> Flow<Value> {
        let endless =
            Node::statement(Op::Loop, &[Node::UNUSED, Node::UNUSED, LoopKind::User as u32]);
        let (block, position) = (self.open(endless), self.labels.len());
        let (_, label) = self.within(Some(id), block, |this| {
            for part in condition.map(conjuncts).unwrap_or_default() {
                let fails = this.condition(part).map(|holds| this.not(holds))?;
                this.when(fails, |this| this.leave(position, &Value::unit()))?;
            }
            this.value(body)
        })?;
        self.close(block, Op::End);
        if label.is_left { self.read_slot(&label.result) } else { Err(Stop::Diverged) }
    }
}
