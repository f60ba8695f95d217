//! Prints how a kernel notes, reports and looks for faults.
//!
//! A failed check usually sets a variable, without a branch, and the end of the kernel reports it.
//! Only the first fault of a queue is kept, as later ones may follow from it.

use std::collections::HashSet;

use super::{body::Body, layout, style::KernelStyle};
use crate::compute::ir::{Id, Kernel, Node, Op, Sharing};

/// What the text from this module relies on.
pub(super) const REPORT: &str = include_str!("faults.cl");

pub(super) struct Faults<'a> {
    kernel: &'a Kernel,
    style: KernelStyle<'a>,
    /// The text for the number of the first site.
    first_site: String,
    /// Whether a failed check writes the record itself.
    reports_at_once: bool,
    /// Whether a loop looks for faults.
    looks: bool,
    /// Whether the index and the length are reported too.
    has_details: bool,
}

impl<'a> Faults<'a> {
    pub fn new(
        kernel: &'a Kernel,
        style: KernelStyle<'a>,
        unrolled: &HashSet<Id>,
        first_site: String,
    ) -> Self {
        let looks = kernel.has(Op::Faulted);
        // Another work-item may be looping on a bad value, and keep this one from reaching its end.
        let shares_values = kernel.nodes.iter().any(|node| node.op.is_collective())
            || kernel.memories.iter().any(|memory| memory.sharing == Sharing::Atomic);
        // Updating a variable in memory on every iteration costs more than a branch that is never taken.
        let would_spill = style.spills_at_barriers
            && kernel.has(Op::Barrier)
            && layout::checks_in_a_loop(kernel, unrolled);
        let has_details =
            kernel.nodes.iter().any(|node| node.op == Op::Check && node.arg(1).is_some());
        Self {
            kernel,
            style,
            first_site,
            reports_at_once: (looks && shares_values) || would_spill,
            looks,
            has_details,
        }
    }

    fn reports_at_the_end(&self) -> bool {
        !self.reports_at_once && self.kernel.has(Op::Check)
    }

    pub fn declare(&self, body: &mut Body<'_>) {
        if self.looks || self.reports_at_the_end() {
            body.line("uint fault = 0;");
        }
        if self.looks {
            body.line("ushort iterations = 0;");
        }
        if self.has_details && self.reports_at_the_end() {
            body.line("ulong fault_index = 0, fault_len = 0;");
        }
    }

    pub fn check(&self, body: &mut Body<'_>, node @ Node { args: [condition, _, site], .. }: Node) {
        let (holds, details) = (body.operand(condition), node.arg(1));
        let text = match details.map(|pack| self.kernel.node(pack).args) {
            _ if self.reports_at_once => format!(
                "if (FAILS({holds})) {{ {}if (!HAS_FAULT) REPORT_FAULT({} + {site}, {}) }}",
                if self.looks { "fault = 1; " } else { "" },
                self.first_site,
                details.map_or("0, 0", |pack| body.text(pack)),
            ),
            Some([index, len, _]) => format!(
                "if (!{holds} && !fault) fault = {}, fault_index = {}, fault_len = {};",
                site + 1,
                body.text(index),
                body.text(len)
            ),
            None => format!("fault = ({holds} | (fault != 0)) ? fault : {};", site + 1),
        };
        body.line(&format!("{text} // line {}", self.style.lines[site as usize]));
    }

    /// Now and then this reads the record too. As the read is volatile, no compiler can delete the
    /// loop and yet count on its exit.
    pub fn look(&self, body: &mut Body<'_>, id: Id) {
        match self.kernel.node(id).arg(0).map(|count| body.operand(count)) {
            Some(count) => {
                body.line(&format!("if ({count} >= 0xFFFFU - iterations && HAS_FAULT) fault = 1;"));
                body.line(&format!("iterations += {count};"));
            }
            None => body.line("if (++iterations == 0 && HAS_FAULT) fault = 1;"),
        }
        body.define(id, "fault != 0".to_owned());
    }

    pub fn report(&self, body: &mut Body<'_>) {
        let site = format!("{} + fault - 1", self.first_site);
        let report = match self.has_details {
            _ if !self.reports_at_the_end() => return,
            true => format!("{{ REPORT_FAULT({site}, fault_index, fault_len) }}"),
            false if self.style.reports_once => format!("{{ REPORT_FAULT({site}, 0, 0) }}"),
            false => format!("fault_record[1] = {site};"),
        };
        body.line(&format!("if (fault && !HAS_FAULT) {report}"));
    }
}
