//! Choices whose values the next label shows, as in `choice n : Nat [] OUT !n`.
//!
//! Only the values in the wanted label can matter to such a choice, so it needs no bound.

use foldhash::{HashMap, HashSet};
use karri_data::{SortId, Term};
use karri_network::{NodeId, Step};

use crate::compiled::Compiled;
use crate::steered::Role;

/// A choice of more variables could take too many tuples from one label.
const MAX_VARIABLES: usize = 4;

pub struct Pinned {
    sorts: Vec<SortId>,
    /// The tuples for the label at hand, one after the other.
    words: Vec<u64>,
}

impl Pinned {
    /// Each choice after which every action sends all its variables, and runs only when it is wanted.
    pub fn all(Compiled { network, plan, .. }: &Compiled, roles: &[Role]) -> HashMap<NodeId, Self> {
        let others = plan.transitions.iter().filter(|it| roles[it.rendezvous] != Role::Steered);
        let unsteered: HashSet<_> =
            others.flat_map(|it| &it.moves).map(|&id| network.moves[id].end).collect();
        let graph = &network.graph;
        let pinned = |&sum: &NodeId| {
            let Step::Sum { variables, next, .. } = graph.step(sum) else { return None };
            let (mut pending, mut seen) = (vec![*next], HashSet::default());
            while let Some(node) = pending.pop() {
                match graph.step(node) {
                    _ if !seen.insert(node) => {}
                    _ if unsteered.contains(&node) => return None,
                    Step::Action(action) => {
                        let is_sent = |&variable| {
                            action.offers.iter().any(|it| it.send == Some(Term::Variable(variable)))
                        };
                        variables.iter().all(is_sent).then_some(())?;
                    }
                    Step::Compose(_) => return None,
                    step if step.writes().iter().any(|it| variables.contains(it)) => return None,
                    step => pending.extend(step.successors()),
                }
            }
            let sorts = variables.iter().map(|&it| graph.variables[it].sort).collect();
            (1..=MAX_VARIABLES)
                .contains(&variables.len())
                .then(|| (sum, Pinned { sorts, words: Vec::new() }))
        };
        plan.sums.keys().filter_map(pinned).collect()
    }

    /// The number and the address of the tuples that these distinct values make. They last until the
    /// next call.
    pub fn tuples(&mut self, values: &[(SortId, u64)]) -> [u64; 2] {
        let column = |&sort: &SortId| values.iter().filter(move |it| it.0 == sort).map(|it| it.1);
        let count: usize = self.sorts.iter().map(|sort| column(sort).count()).product();
        self.words.clear();
        for mut number in 0..count {
            for sort in &self.sorts {
                let size = column(sort).count();
                self.words.extend(column(sort).nth(number % size));
                number /= size;
            }
        }
        [count as u64, self.words.as_ptr() as u64]
    }
}
