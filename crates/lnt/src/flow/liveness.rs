//! The variables that may be read from each step on, before they are written.
//!
//! This also decides definite assignment: a variable may be read before it has a value exactly if
//! it is live where it is declared.

use cranelift_entity::{EntitySet, SecondaryMap};
use karri_data::{Term, VariableId};
use karri_process::{Offer, received};
use smallvec::SmallVec;

use super::{Call, Flow, NodeId, Step, Variables, pattern_variables};

impl Flow {
    /// The variables whose old value a step reads.
    fn reads(&self, node: NodeId) -> Vec<VariableId> {
        fn of<'t>(
            terms: impl IntoIterator<Item = &'t Term>,
            bound: &[VariableId],
        ) -> Vec<VariableId> {
            terms
                .into_iter()
                .flat_map(Term::variables)
                .filter(|variable| !bound.contains(variable))
                .collect()
        }
        match self.step(node) {
            Step::Assign(assignments, _) => of(assignments.iter().map(|it| &it.1), &[]),
            Step::If { test, .. } | Step::Hazard { test, .. } => of([test], &[]),
            Step::Match { subjects, arms, .. } => {
                let tested = arms.iter().flat_map(|arm| {
                    of(
                        arm.premises.iter().flat_map(|it| [&it.left, &it.right]),
                        &pattern_variables(&arm.patterns),
                    )
                });
                tested.chain(subjects.iter().copied()).collect()
            }
            Step::Raise { shown, .. } => of(shown.iter().map(|it| &it.0), &[]),
            Step::Return(terms) | Step::Call(Call { arguments: terms, .. }) => of(terms, &[]),
            Step::Action { offers, predicate, .. } => {
                let sent = offers.iter().filter_map(|offer| {
                    if let Offer::Send(term, _) = offer { Some(term) } else { None }
                });
                [of(sent, &[]), of(predicate, &Vec::from_iter(received(offers)))].concat()
            }
            _ => Vec::new(),
        }
    }

    pub fn find_live(&mut self) {
        let mut before = SecondaryMap::<NodeId, SmallVec<[NodeId; 4]>>::new();
        for node in self.nodes.keys() {
            self.edges(node).into_iter().for_each(|(next, _)| before[next].push(node));
        }
        let mut pending = self.postorder(self.nodes.keys());
        // Many jumps may lead into one long run of idle steps.
        for &node in &pending {
            self.landings[node] = Some(self.past_gotos(node));
        }
        pending.reverse();
        let mut is_pending = SecondaryMap::with_default(true);
        while let Some(node) = pending.pop() {
            is_pending[node] = false;
            let live = self.live_before(node);
            if live.count() > self.live[node].count() {
                self.live[node] = live;
                pending.extend(
                    before[node]
                        .iter()
                        .filter(|&&it| !std::mem::replace(&mut is_pending[it], true)),
                );
            }
        }
    }

    fn live_before(&self, node: NodeId) -> Variables {
        if let Step::Join { next, .. } = *self.step(node) {
            return self.written(node).intersection(&self.live[next]).collect();
        }
        let after = self.edges(node).into_iter().map(|(next, written)| {
            let mut after = self.live[next].clone();
            written.into_iter().for_each(|variable| after.remove(variable));
            after
        });
        let union = after.reduce(|mut live, after| {
            live.union_with(&after);
            live
        });
        let mut live = union.unwrap_or_default();
        live.extend(self.reads(node));
        live
    }

    /// The nearest step that reads a variable which is live at `start`.
    pub fn first_read(&self, start: NodeId, variable: VariableId) -> Option<NodeId> {
        let (mut pending, mut seen) = (std::collections::VecDeque::from([start]), EntitySet::new());
        while let Some(node) = pending.pop_front() {
            if self.live[node].contains(variable) && seen.insert(node) {
                if self.reads(node).contains(&variable) {
                    return Some(node);
                }
                pending.extend(
                    self.edges(node)
                        .into_iter()
                        .filter(|it| !it.1.contains(&variable))
                        .map(|it| it.0),
                );
            }
        }
        None
    }
}
