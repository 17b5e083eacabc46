//! Checks the verdicts of tests against a model, as TETRA does, for ioco.
//!
//! It is a breadth-first search of the pairs of a node of the tests and what the tester then knows of
//! the model. So each flaw comes with a shortest path, and loops are no more work than lines.
//!
//! Tested against the suspension automaton, on random models and tests.

mod blame;
mod findings;
mod knowledge;

use foldhash::HashSet;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use karri_lts::{Halt, Limit};
use karri_testcase::{Direction, Edge, Event, NodeId, Suite, Verdict, Ways};

pub use self::findings::{Flaw, Mistake, Move, Validation};
use self::knowledge::{Knowledge, Known};
use crate::Follower;

/// How a pair was reached.
#[derive(Clone)]
enum Origin {
    Test(usize),
    Edge(usize, Event),
    /// By an output that only `Otherwise` takes.
    Unlisted(usize, Box<str>),
}

struct Search<'s, 'a> {
    suite: &'s Suite,
    knowledge: Knowledge<'s, 'a>,
    pairs: IndexMap<(NodeId, Known), Origin, FixedState>,
    /// To the verdicts other than fail.
    hopes: Ways<'s>,
    blamed: HashSet<(NodeId, Event)>,
    result: Validation,
}

impl Follower<'_> {
    /// With `queues`, the tester may have so many inputs under way. Unless the directions were given,
    /// the model's labels go the way that they do in the tests.
    pub fn validate(
        &mut self,
        suite: &Suite,
        queues: Option<usize>,
        are_directions_given: bool,
    ) -> Validation {
        if !are_directions_given {
            let ways = suite.all_edges().iter().filter_map(|edge| match edge.event {
                Event::Send { label, .. } => Some((label, Direction::Input)),
                Event::Receive(label) => Some((label, Direction::Output)),
                Event::Silence | Event::Otherwise => None,
            });
            let ways = ways.collect::<HashSet<_>>().into_iter();
            let ways: Vec<_> = ways
                .map(|(label, way)| (self.spelled(suite.names.text(label)).into(), way))
                .collect();
            self.walker.sides.presume(ways);
        }
        let result = Validation { tests: suite.tests.len(), ..Validation::default() };
        let (knowledge, (pairs, blamed)) = (Knowledge::new(self, queues), Default::default());
        let hopes =
            match Ways::to(&[Verdict::Pass, Verdict::Inconclusive], suite, knowledge.budget()) {
                Ok(hopes) => hopes,
                Err(limit) => {
                    return Validation { halt: Some((limit.into(), Vec::new())), ..result };
                }
            };
        let mut search = Search { suite, knowledge, pairs, hopes, blamed, result };
        if let Err(limit) = search.run() {
            search.result.halt.get_or_insert((limit, Vec::new()));
        }
        search.result
    }
}

impl Search<'_, '_> {
    fn run(&mut self) -> Result<(), Halt> {
        let (suite, budget) = (self.suite, self.knowledge.budget());
        let (initial, mut is_met) = (self.knowledge.initial()?, vec![false; suite.nodes()]);
        for (index, test) in suite.tests.iter().enumerate() {
            self.pairs.entry((test.start, initial)).or_insert(Origin::Test(index));
        }
        for at in 0.. {
            let Some((&(node, _), _)) = self.pairs.get_index(at) else { break };
            budget.poll()?;
            budget.afford(96 * self.pairs.len() + self.knowledge.bytes)?;
            if self.knowledge.count() as u64 > budget.max_states {
                return Err(Limit::States.into());
            } else if !std::mem::replace(&mut is_met[node as usize], true) {
                self.count(at, node);
            }
            match self.check(at) {
                Err(halt) if halt.blames_state() => {
                    let is_limit = matches!(halt, Halt::Cut(_));
                    self.result.halt =
                        self.result.halt.take().or_else(|| Some((halt, self.path(at).1)));
                    // Each further pair could take as long to meet it.
                    if is_limit {
                        break;
                    }
                }
                checked => checked?,
            }
        }
        Ok(())
    }

    fn count(&mut self, at: usize, node: NodeId) {
        self.result.nodes += 1;
        self.result.branches += self.suite.edges(node).len();
        if self.suite.verdict(node).is_none() && !self.suite.is_controllable(node) {
            let (count, path) =
                self.result.uncontrollable.take().unwrap_or_else(|| (0, self.path(at).1));
            self.result.uncontrollable = Some((count + 1, path));
        }
    }

    fn check(&mut self, at: usize) -> Result<(), Halt> {
        let (suite, &(node, known)) =
            (self.suite, self.pairs.get_index(at).expect("it is queued").0);
        match suite.verdict(node) {
            // No edge queues such a node, so a test starts there.
            Some(Verdict::Fail) => {
                return self.blame(
                    at,
                    Event::Otherwise,
                    None,
                    Mistake::FailsWhatIsAllowed { is_listed: true },
                );
            }
            Some(_) => return Ok(()),
            None => {}
        }
        let edges = suite.edges(node);
        edges.iter().try_for_each(|&edge| self.check_edge(at, known, edge))?;
        let otherwise = edges.iter().find(|edge| edge.event == Event::Otherwise);
        let waits = !edges.iter().any(|edge| matches!(edge.event, Event::Send { .. }));
        let unlisted = Mistake::FailsWhatIsAllowed { is_listed: false };
        if waits
            && edges.iter().all(|edge| edge.event != Event::Silence)
            && self.knowledge.after_event(known, Event::Silence, suite)?.is_some()
        {
            self.blame(at, Event::Silence, Some(Move::Silence), unlisted.clone())?;
        }
        if !waits && otherwise.is_none() {
            return Ok(());
        }
        let listed = edges.iter().filter_map(|edge| match edge.event {
            Event::Receive(label) => Some(self.knowledge.follower.spelled(suite.names.text(label))),
            _ => None,
        });
        let (listed, outputs): (HashSet<_>, _) = (listed.collect(), self.knowledge.outputs(known)?);
        for output in outputs.labels.iter().filter(|output| !listed.contains(output.as_str())) {
            let Some(edge) =
                otherwise.filter(|edge| suite.verdict(edge.target) != Some(Verdict::Fail))
            else {
                return self.blame(
                    at,
                    Event::Otherwise,
                    Some(Move::Receive(output.clone())),
                    unlisted,
                );
            };
            if let Some(next) = self.knowledge.after_output(known, output)? {
                self.pairs
                    .entry((edge.target, next))
                    .or_insert(Origin::Unlisted(at, output.as_str().into()));
            }
        }
        outputs.doubt.clone().map_or(Ok(()), Err)
    }

    fn check_edge(
        &mut self,
        at: usize,
        known: Known,
        Edge { event, target }: Edge,
    ) -> Result<(), Halt> {
        let suite = self.suite;
        let is_misdirected = match event {
            Event::Send { label, .. } => {
                self.knowledge.follower.direction(suite.names.text(label))? != Direction::Input
            }
            Event::Receive(label) => {
                self.knowledge.follower.direction(suite.names.text(label))? != Direction::Output
            }
            Event::Silence | Event::Otherwise => false,
        };
        let next =
            if is_misdirected { None } else { self.knowledge.after_event(known, event, suite)? };
        let fails = suite.verdict(target) == Some(Verdict::Fail);
        if let Some(next) = next.filter(|_| !fails) {
            self.pairs.entry((target, next)).or_insert(Origin::Edge(at, event));
        }
        let mistake = match (event, next) {
            (Event::Receive(_), None) if fails => return Ok(()),
            _ if is_misdirected => Mistake::WrongDirection,
            (Event::Send { .. }, None) if self.knowledge.is_full(known) => Mistake::Overflow,
            (Event::Send { .. }, None) => Mistake::UnspecifiedSend,
            (_, Some(_)) if fails => Mistake::FailsWhatIsAllowed { is_listed: true },
            (Event::Send { races: false, .. }, _) if self.knowledge.races(known)? => Mistake::Race,
            (_, Some(_)) => return Ok(()),
            (_, None) if !self.hopes.exists(target) => return Ok(()),
            (_, None) => {
                let shown = if self.is_explaining() { usize::MAX } else { 0 };
                let rest: Vec<_> = self.hopes.from(target).take(shown).collect();
                let verdict = suite
                    .verdict(rest.last().map_or(target, |edge| edge.target))
                    .unwrap_or(Verdict::Pass);
                Mistake::AcceptsWhatIsRefused {
                    then: rest.iter().map(|edge| self.told(edge.event)).collect(),
                    verdict,
                }
            }
        };
        self.blame(at, event, Some(self.told(event)), mistake)
    }
}
