//! The operators of a state, from the outermost inwards.

use std::rc::Rc;

use karri_lts::Relabel;
use karri_process::{Behaviour, GateId, Port, Running, StateTree, Synchronised, renamed};

use super::Interpreted;
use crate::{Item, Outline, Process};

/// A node that is still to be listed.
#[derive(Clone)]
struct Pending {
    node: usize,
    /// Whether it stands for what follows that node, which is a sequence.
    is_sequel: bool,
    depth: usize,
    copies: u64,
    /// What the gates of the nearest parallel operator are called furthest out.
    names: Rc<[(GateId, GateId)]>,
    /// The line of the operator whose operand it is.
    operator: Option<usize>,
}

impl<Function: Relabel> Interpreted<Function> {
    pub(super) fn outline_of(&self, StateTree { nodes }: &StateTree) -> Vec<Outline> {
        let (program, mut lines, mut units) = (self.program(), Vec::<Outline>::new(), 0..);
        let (node, names) = (nodes.len() - 1, Rc::default());
        let mut pending =
            vec![Pending { node, is_sequel: false, depth: 0, copies: 1, names, operator: None }];
        while let Some(here) = pending.pop() {
            let (depth, operator) = (here.depth + 1, Some(lines.len()));
            let mut inner = Pending { depth, operator, copies: 1, ..here.clone() };
            let item = match &nodes[here.node] {
                Running::Stop(None) => Item::Stop,
                Running::Stop(Some(_)) | Running::At(_) => {
                    Item::Process(units.next().expect("there is no last"))
                }
                Running::Sequence { rest, .. } if here.is_sequel => {
                    let second = program.behaviours[rest.behaviour].behaviour.operands()[1];
                    let span = Some(self.span(second));
                    Item::Sequel(Process { span, ..self.process(rest, false) })
                }
                Running::Sequence { first, rest } => {
                    pending.push(Pending { is_sequel: true, ..inner.clone() });
                    pending.push(Pending { node: *first, ..inner });
                    Item::Sequence(self.span(rest.behaviour))
                }
                &Running::Disable { body, disabler } => {
                    pending.extend([disabler, body].map(|node| Pending { node, ..inner.clone() }));
                    let Running::At(disabler) = &nodes[disabler] else {
                        unreachable!("it is a leaf")
                    };
                    Item::Disable(self.span(disabler.behaviour))
                }
                &Running::Parallel { operator, ref gates, left, right, copies } => {
                    let outer = |&(gate, port): &(GateId, Port)| match port.hidden {
                        true => (gate, port.gate),
                        false => (gate, renamed(here.names.iter().copied(), port.gate)),
                    };
                    inner.names = gates.iter().map(outer).collect();
                    let name = |&gate: &GateId| {
                        program.gates[renamed(inner.names.iter().copied(), gate)].name.clone()
                    };
                    let met = match &program.behaviours[operator].behaviour {
                        Behaviour::Parallel { gates: Synchronised::Gates(gates), .. } => {
                            Some(gates.iter().map(name).collect())
                        }
                        _ => None,
                    };
                    // A chain of one operator is shown once, with all its operands.
                    let is_chained = here.copies == 1
                        && here.operator.is_some_and(
                            |line| matches!(&lines[line].item, Item::Parallel(it, _) if *it == met),
                        );
                    if is_chained {
                        (inner.depth, inner.operator) = (here.depth, here.operator);
                    }
                    let operands = [(right, copies[1]), (left, copies[0])];
                    pending.extend(operands.map(|(node, copies)| Pending {
                        node,
                        copies,
                        ..inner.clone()
                    }));
                    if is_chained {
                        continue;
                    }
                    Item::Parallel(met, self.span(operator))
                }
            };
            lines.push(Outline { depth: here.depth, copies: here.copies, item });
        }
        lines
    }
}
