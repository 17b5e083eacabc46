//! Whether any tester could catch a mutant through queues, given time and luck.
//!
//! The tester does not see when the program takes an input. So a trace convicts only if the model
//! lacks it wherever the inputs are moved past later outputs, and never meets an input unprepared.

use std::collections::{BTreeSet, HashSet, VecDeque};

use karri_testkit::naive::ioco::{SILENCE, Suspension, is_input};
use karri_testkit::naive::{INTERNAL, NaiveGraph};

/// The states of the suspension automaton that explain a trace, each with the inputs yet to take.
type Belief = BTreeSet<(usize, Vec<usize>)>;

pub struct Judge {
    labels: Vec<String>,
    /// The suspension automaton, by state and label.
    next: Vec<Vec<Option<usize>>>,
    has_output: Vec<bool>,
}

impl Judge {
    pub fn new(model: &NaiveGraph) -> Self {
        let (automaton, _) = Suspension::new(model).automaton();
        let labels: BTreeSet<_> = automaton.transitions().map(|step| step.1.to_owned()).collect();
        let (states, steps) = (0..automaton.state_count(), |state| automaton.successors(state));
        let after = |state, label: &str| steps(state).find(|it| it.0 == label).map(|it| it.1);
        let next = states.clone().map(|state| labels.iter().map(|it| after(state, it)).collect());
        let has_output =
            states.map(|state| steps(state).any(|it| !is_input(it.0) && it.0 != SILENCE));
        let (next, has_output) = (next.collect(), has_output.collect());
        Judge { labels: labels.into_iter().collect(), next, has_output }
    }

    /// With at most so many inputs `under_way` while an output is allowed.
    pub fn can_catch(&self, mutant: &NaiveGraph, under_way: usize) -> bool {
        let (start, suspension) = ((0, Belief::from([(0, Vec::new())])), Suspension::new(mutant));
        let (mut seen, mut open) = (HashSet::from([start.clone()]), VecDeque::from([start]));
        while let Some((state, belief)) = open.pop_front() {
            let silence = suspension.is_quiescent(state).then_some((SILENCE, state));
            for (text, target) in mutant.successors(state).chain(silence) {
                let next = match self.labels.iter().position(|it| it == text) {
                    _ if text == INTERNAL => Some(belief.clone()),
                    None if is_input(text) => None,
                    None => return true,
                    Some(label) => self.after(&belief, label),
                };
                match next.filter(|it| it.iter().all(|(_, queue)| queue.len() <= under_way)) {
                    Some(next) if next.is_empty() => return true,
                    Some(next) if seen.insert((target, next.clone())) => {
                        open.push_back((target, next))
                    }
                    _ => {}
                }
            }
        }
        false
    }

    /// `None` if nothing can be judged any more.
    fn after(&self, belief: &Belief, label: usize) -> Option<Belief> {
        let (text, mut after) = (&self.labels[label], Belief::new());
        for (mut state, mut queue) in belief.iter().cloned() {
            match self.next[state][label] {
                _ if is_input(text) => queue.push(label),
                Some(next) if text != SILENCE || queue.is_empty() => state = next,
                _ => continue,
            }
            for (taken, &input) in queue.iter().enumerate() {
                if self.has_output[state] {
                    after.insert((state, queue[taken..].to_vec()));
                }
                state = self.next[state][input]?;
            }
            after.insert((state, Vec::new()));
        }
        Some(after)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_may_need_a_race_or_hide_behind_one() {
        let bounds = |model: &str, mutant: &str| {
            let (judge, mutant) =
                (Judge::new(&NaiveGraph::parse(model)), NaiveGraph::parse(mutant));
            [0, 1].map(|under_way| judge.can_catch(&mutant, under_way))
        };
        assert_eq!(bounds("0 -a?-> 1 -x-> 0", "0 -a?-> 1 -y-> 0"), [true, true]);
        let model = "0 -late-> 2; 0 -a?-> 1 -x-> 2";
        assert_eq!(bounds(model, "0 -late-> 2; 0 -a?-> 1 -y-> 2"), [false, true]);
        assert_eq!(bounds(model, "0 -late-> 2; 0 -a?-> 1 -late-> 2"), [false, false]);
    }
}
