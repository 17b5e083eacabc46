//! `par` and `disrupt`: their operands, the gates on which branches meet, and shared variables.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;
use karri_process::GateId;
use karri_source::{Diagnostic, Span};

use super::{Checker, Outcome, refuse};
use crate::flow::{Branch, NodeId, Region, Step};
use crate::syntax::{Name, StatementId};

/// An operand of a `par` or a `disrupt`, with what it adds to the body's records.
pub struct Operand {
    pub entry: NodeId,
    reads: Range<usize>,
    writes: Range<usize>,
    gates: Range<usize>,
}

impl Checker<'_> {
    /// Checks a statement in a region of its own, in which `end` makes what follows it.
    pub(super) fn operand(
        &mut self,
        statement: StatementId,
        is_branch: bool,
        end: impl FnOnce(&mut Self) -> NodeId,
    ) -> Operand {
        let (outer, body) = (self.body.region, &mut self.body);
        let (reads, writes, gates) = (body.reads.len(), body.writes.len(), body.used_gates.len());
        let region = body.flow.regions.push(Region { outer, is_branch, ..Region::default() });
        body.region = Some(region);
        let next = end(self);
        let (entry, body) = (self.entry(statement, next), &mut self.body);
        body.region = outer;
        body.flow.regions[region].written =
            body.writes[writes..].iter().map(|write| write.0).collect();
        Operand {
            entry,
            reads: reads..body.reads.len(),
            writes: writes..body.writes.len(),
            gates: gates..body.used_gates.len(),
        }
    }

    fn named_gates<'n>(&mut self, names: impl Iterator<Item = &'n Name>) -> Outcome<Vec<GateId>> {
        names
            .map(|name| self.event("gate", name).and_then(|event| self.gate(event, name)))
            .collect()
    }

    pub(super) fn parallel(
        &mut self,
        common: &[(Name, Option<u64>)],
        branches: &[(Vec<Name>, StatementId)],
        [at, next]: [NodeId; 2],
        span: Span,
    ) -> Outcome<Step> {
        if let Some((name, _)) = common
            .iter()
            .find(|(_, count)| count.is_some_and(|count| count != branches.len() as u64))
        {
            let error = Diagnostic::error(
                "karri does not run `#`, the synchronisation of some branches among all, in LNT",
            );
            return refuse(
                error.at(name.span, "").help("give each group of partners a gate of its own"),
            );
        }
        let common = self.named_gates(common.iter().map(|gate| &gate.0))?;
        let (mut operands, mut lists, mut listings) =
            (Vec::new(), Vec::new(), HashMap::<GateId, usize>::default());
        for (interface, body) in branches {
            let meets: BTreeSet<_> = self
                .named_gates(interface.iter())?
                .into_iter()
                .chain(common.iter().copied())
                .collect();
            meets.iter().for_each(|&gate| *listings.entry(gate).or_default() += 1);
            lists.push(meets);
            operands.push(
                self.operand(*body, true, |this| {
                    this.node(Step::Join { parallel: at, next }, span)
                }),
            );
        }
        self.report_shared_variables(&operands);
        let branches =
            operands.into_iter().zip(lists).map(|(Operand { entry, gates, .. }, meets)| {
                let is_alone = |gate: &GateId| {
                    !meets.contains(gate) && listings.get(gate).is_some_and(|&count| count > 1)
                };
                let alone: BTreeSet<_> =
                    self.body.used_gates[gates].iter().copied().filter(is_alone).collect();
                Branch {
                    entry,
                    alone: alone.into_iter().collect(),
                    meets: meets.into_iter().collect(),
                }
            });
        Ok(Step::Parallel { branches: branches.collect(), next })
    }

    fn report_shared_variables(&mut self, branches: &[Operand]) {
        let mut writers = HashMap::default();
        for (index, branch) in branches.iter().enumerate() {
            for &(variable, span) in &self.body.writes[branch.writes.clone()] {
                writers.entry(variable).or_insert((index, span));
            }
        }
        for (index, branch) in branches.iter().enumerate() {
            let uses =
                [&self.body.writes[branch.writes.clone()], &self.body.reads[branch.reads.clone()]]
                    .concat();
            for (variable, span) in uses {
                if let Some(&(_, written)) =
                    writers.get(&variable).filter(|writer| writer.0 != index)
                {
                    writers.remove(&variable);
                    let message = format!(
                        "`{}` is shared between branches of a `par`",
                        self.out.variables[variable].name
                    );
                    let error = Diagnostic::error(message)
                        .at(span, "used here")
                        .at(written, "written here, in another branch");
                    self.report(error.help(
                        "declare a variable for each branch, or pass the value through a gate",
                    ));
                }
            }
        }
    }
}
