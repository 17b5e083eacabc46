//! Removes the transitions that others imply, modulo observational or delay equivalence.
//!
//! A step is implied if an internal successor offers it too, or if it can be replaced by a sibling
//! with the same label and then internal steps. Without internal cycles, what is left is unique
//! and least, like a transitive reduction (Eloranta, BIT 1991).

use karri_lts::{Budget, Graph, Label, Limit, array};

use crate::closure::{Closure, Padding, Question};
use crate::rows::{internal_successors, retain};

/// The graph must have no internal cycle and no duplicate transition.
pub fn remove_implied(graph: Graph, padding: Padding, budget: &Budget) -> Result<Graph, Limit> {
    let rows = graph.rows();
    let mut is_implied = array::zeroed::<bool>(rows.transitions())?;
    let mut closure = Closure::of_states(rows, padding, is_implied.len(), budget)?;
    let (mut steps, mut parts, mut loose) = (Vec::new(), Vec::new(), Vec::new());
    for state in (0..rows.states() as u32).filter(|&state| rows.row(state).len() > 1) {
        if rows.successors(state).any(|(label, _)| label != Label::INTERNAL) {
            for successor in internal_successors(rows, state) {
                parts.push(closure.answer(Question::Offers, successor)?);
            }
        }
        let inherited = closure.sets.union_all(&mut parts, &mut loose)?;
        steps.clear();
        steps.extend(rows.successors(state).zip(rows.row(state)).map(
            |((label, target), index)| {
                (label.index() as u32, closure.block[target as usize], index)
            },
        ));
        // A target comes before those that its internal steps lead to.
        steps.sort_unstable();
        for siblings in steps.chunk_by(|left, right| left.0 == right.0) {
            let (label, _, first) = siblings[0];
            let may_drift =
                padding == Padding::BeforeAndAfter || rows.labels[first] == Label::INTERNAL;
            let mut covered = closure.sets.get(inherited, label);
            for (place, &(_, number, index)) in siblings.iter().enumerate() {
                let target = rows.targets[index];
                is_implied[index] = closure.sets.contains(covered, number);
                if may_drift && !is_implied[index] && place + 1 < siblings.len() {
                    covered = closure.cover(covered, target)?;
                }
            }
        }
    }
    Ok(retain(graph, |index, _, _, _| !is_implied[index]))
}
