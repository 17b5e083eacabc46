//! What one unit does from one place to the next: a half of a transition.
//!
//! The data steps before an action become its guards, and the assignments after it its effect. Paths
//! of data steps can be exponentially many, so they are cut where they join: there an ε-transition
//! leads to a place.

use std::collections::{HashMap, HashSet};

use karri_data::{Condition, Term, VariableId};
use karri_network::{Action, Network, NodeId, Port, Step, UnitId};

use crate::{MOST_TRANSITIONS, TooLarge};

#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub unit: UnitId,
    /// None at a parallel, which has no place: the tokens of its operands stand for it.
    pub input: Option<NodeId>,
    /// None for an ε-move.
    pub action: Option<End>,
    pub before: Vec<String>,
    pub offers: String,
    pub entered: Entered,
    /// The body that it interrupts.
    pub resets: Option<UnitId>,
}

/// An action, with the composite whose termination it meets, if it does.
pub(crate) type End = (NodeId, Option<NodeId>);

/// Where control comes to rest from a node.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entered {
    /// One for each unit that then runs, from left to right.
    pub places: Vec<NodeId>,
    /// The parallels on the way.
    forks: Vec<NodeId>,
    pub assignments: Vec<(UnitId, String)>,
}

pub(crate) struct Finder<'a> {
    network: &'a Network,
    predecessors: HashMap<NodeId, usize>,
    /// A number for each variable that has no name in the source.
    unnamed: HashMap<VariableId, usize>,
}

impl<'a> Finder<'a> {
    pub fn new(network: &'a Network) -> Self {
        let mut predecessors = HashMap::new();
        for node in network.graph.postorder() {
            for next in network.graph.step(node).successors() {
                *predecessors.entry(next).or_default() += 1;
            }
        }
        let unnamed = network.graph.variables.iter().filter(|it| it.1.name == "_");
        Finder { network, predecessors, unnamed: unnamed.map(|it| it.0).zip(1..).collect() }
    }

    /// The moves from every place that control can reach from `start`.
    pub fn all(&self, start: &Entered) -> Result<Vec<Move>, TooLarge> {
        let mut pending: Vec<_> = start.places.iter().chain(&start.forks).copied().collect();
        let (mut moves, mut seen) = (Vec::new(), HashSet::new());
        while let Some(place) = pending.pop() {
            if !seen.insert(place) {
                continue;
            }
            let known = moves.len();
            self.add_moves(place, &mut moves)?;
            let entered = moves[known..].iter().map(|it| &it.entered);
            pending.extend(entered.flat_map(|it| it.places.iter().chain(&it.forks)));
        }
        Ok(moves)
    }

    pub fn enter(&self, node: NodeId) -> Entered {
        let (graph, mut entered) = (&self.network.graph, Entered::default());
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            let unit = graph.nodes[node].unit;
            match graph.step(node) {
                Step::Assign { assignments, next } if !self.is_cut(node) => {
                    entered.assignments.extend(self.assigned(assignments).map(|it| (unit, it)));
                    pending.push(*next);
                }
                Step::Compose(composite) => {
                    match composite.disabler {
                        Some(_) => entered.places.push(node),
                        None => entered.forks.push(node),
                    }
                    pending
                        .extend(composite.children.iter().rev().map(|&it| graph.units[it].entry));
                }
                Step::Stop => entered.places.push(graph.units[unit].stop),
                _ => entered.places.push(node),
            }
        }
        entered
    }

    fn is_cut(&self, node: NodeId) -> bool {
        let Network { graph, places, .. } = self.network;
        let is_join = self.predecessors.get(&node).is_some_and(|&count| count > 1);
        let is_fork = match graph.step(node) {
            Step::Branch { then, otherwise, .. } => {
                [then, otherwise].iter().all(|&&next| *graph.step(next) != Step::Stop)
            }
            _ => false,
        };
        places.is_boundary(node) || places.is_loop_head(node) || is_join && is_fork
    }

    fn add_moves(&self, place: NodeId, moves: &mut Vec<Move>) -> Result<(), TooLarge> {
        let graph = &self.network.graph;
        let mut blank = Move {
            unit: graph.nodes[place].unit,
            input: Some(place),
            action: None,
            before: Vec::new(),
            offers: String::new(),
            entered: Entered::default(),
            resets: None,
        };
        let mut pending = match graph.step(place) {
            Step::Action(_) => vec![(place, Vec::new())],
            Step::Compose(composite) => {
                blank.input = composite.disabler.map(|_| place);
                moves.extend(composite.exits.iter().filter_map(|&exit| {
                    Some(self.acting((exit, Some(place)), graph.action(exit)?, blank.clone()))
                }));
                blank.resets = composite.children.first().copied();
                composite.disabler.iter().map(|&it| (it, Vec::new())).collect()
            }
            _ => self.next(place, &[]),
        };
        let mut seen = HashSet::new();
        while let Some((node, before)) = pending.pop() {
            if moves.len() > 4 * MOST_TRANSITIONS {
                return Err(TooLarge);
            } else if !seen.insert((node, before.clone())) {
                continue;
            }
            if let Some(action) = graph.action(node) {
                moves.push(self.acting((node, None), action, Move { before, ..blank.clone() }));
            } else if self.is_cut(node) {
                moves.push(Move { before, entered: self.enter(node), ..blank.clone() });
            } else {
                pending.extend(self.next(node, &before));
            }
        }
        Ok(())
    }

    /// The ways through a data step or a choice, the last first.
    fn next(&self, node: NodeId, before: &[String]) -> Vec<(NodeId, Vec<String>)> {
        let graph = &self.network.graph;
        let way = |next: NodeId, more: Vec<String>| (next, [before, &more].concat());
        match graph.step(node) {
            Step::Assign { assignments, next } => {
                vec![way(*next, self.assigned(assignments).collect())]
            }
            Step::Branch { condition, then, otherwise } => [(*otherwise, false), (*then, true)]
                .map(|(next, holds)| way(next, vec![self.guard(condition, holds)]))
                .into(),
            Step::Choice(branches) => {
                branches.iter().rev().map(|&it| way(it, Vec::new())).collect()
            }
            Step::Sum { variables, next, .. } => {
                let any = |&it: &VariableId| {
                    let sort = &graph.signature.sorts[graph.variables[it].sort].name;
                    format!("{} := any {sort}", self.name(it))
                };
                vec![way(*next, variables.iter().map(any).collect())]
            }
            Step::Stop | Step::Action(_) | Step::Compose(_) => Vec::new(),
        }
    }

    fn acting(&self, end: End, action: &Action, start: Move) -> Move {
        let graph = &self.network.graph;
        let offers = action.offers.iter().filter_map(|offer| match (&offer.send, offer.bind) {
            (Some(term), _) => {
                Some(format!("!{}", graph.signature.operand_text(term, &|it| self.name(it))))
            }
            (None, Some(variable)) => Some(format!("?{}", self.name(variable))),
            (None, None) => end.1.is_none().then(|| "?any".to_string()),
        });
        let predicate = action.predicate.iter().map(|it| self.guard(it, true));
        let offers = offers.chain(predicate).collect::<Vec<_>>().join(" ");
        // The parent goes on in its place.
        let ends_unit = action.port == Port::Exit && graph.units[start.unit].parent.is_some();
        let mut entered = if ends_unit { Entered::default() } else { self.enter(action.next) };
        let kept = action.offers.iter().filter_map(|it| it.bind.zip(it.send.clone()));
        let kept = self.assigned(&kept.collect::<Vec<_>>()).map(|it| (start.unit, it));
        entered.assignments.splice(..0, kept);
        Move { action: Some(end), offers, entered, ..start }
    }

    fn name(&self, variable: VariableId) -> String {
        match self.unnamed.get(&variable) {
            Some(number) => format!("_v{number}"),
            None => self.network.graph.variables[variable].name.clone(),
        }
    }

    fn guard(&self, condition: &Condition, holds: bool) -> String {
        let signature = &self.network.graph.signature;
        format!("[{}]", signature.condition_text(condition, holds, &|it| self.name(it)))
    }

    /// A copy into a variable of the same name says nothing. The others are simultaneous.
    fn assigned(&self, all: &[(VariableId, Term)]) -> std::option::IntoIter<String> {
        let signature = &self.network.graph.signature;
        let texts = all.iter().map(|(variable, term)| {
            (self.name(*variable), signature.term_text(term, &|it| self.name(it)))
        });
        let (names, values): (Vec<_>, Vec<_>) = texts.filter(|(name, value)| name != value).unzip();
        let text = format!("{} := {}", names.join(", "), values.join(", "));
        (!names.is_empty()).then_some(text).into_iter()
    }
}
