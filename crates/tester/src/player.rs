//! Runs the tests of a suite. Where a test has a choice, it takes a shortest way to pass.

use std::collections::BTreeSet;
use std::mem::replace;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use karri_follow::{Follower, respelled};
use karri_lts::{Budget, Label, Limit};
use karri_testcase::{Direction, Edge, Event, NodeId, Suite, Test, Verdict, Ways};

use crate::session::Session;
use crate::{Due, Expected, Implementation, Reason, Run};

/// What the runs have left out, of the parts of their tests that lead to pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exercise {
    pub states: usize,
    pub reached: usize,
    /// The labels that no run sent or received, ascending.
    pub unseen: Vec<String>,
}

pub struct Player<'a> {
    suite: &'a Suite,
    /// How often a run may come back to one node.
    loops: u64,
    to_pass: Ways<'a>,
    /// The labels by their loose spelling. None where several share one.
    spellings: HashMap<String, Option<Label>>,
    /// By node and by label, over all runs.
    is_reached: Vec<AtomicBool>,
    is_seen: Vec<AtomicBool>,
    budget: &'a Budget,
}

impl<'a> Player<'a> {
    pub fn new(suite: &'a Suite, loops: u64, budget: &'a Budget) -> Result<Self, Limit> {
        let mut spellings = HashMap::default();
        for label in (1..suite.names.count()).map(Label::from_index) {
            let entry = spellings.entry(respelled(suite.names.text(label)).into_owned());
            entry.and_modify(|shared| *shared = None).or_insert(Some(label));
        }
        let flags = |count| (0..count).map(|_| AtomicBool::new(false)).collect();
        let (is_reached, is_seen) = (flags(suite.nodes()), flags(suite.names.count()));
        let to_pass = Ways::to(&[Verdict::Pass], suite, budget)?;
        Ok(Player { suite, loops, to_pass, spellings, is_reached, is_seen, budget })
    }

    /// Of these tests, by the runs so far.
    pub fn exercise(&self, tests: &[&Test]) -> Exercise {
        let (mut exercise, mut is_met) = (Exercise::default(), vec![false; self.suite.nodes()]);
        let mut open: Vec<_> = tests.iter().map(|test| test.start).collect();
        let mut unseen = BTreeSet::new();
        while let Some(node) = open.pop() {
            if replace(&mut is_met[node as usize], true) || self.suite.verdict(node).is_some() {
                continue;
            }
            exercise.states += 1;
            exercise.reached += usize::from(self.is_reached[node as usize].load(Relaxed));
            for edge in self.suite.edges(node).iter().filter(|it| self.to_pass.exists(it.target)) {
                open.push(edge.target);
                if let Event::Send { label, .. } | Event::Receive(label) = edge.event
                    && !self.is_seen[label.index()].load(Relaxed)
                {
                    unseen.insert(self.suite.names.text(label));
                }
            }
        }
        Exercise { unseen: unseen.into_iter().map(String::from).collect(), ..exercise }
    }

    /// A `model` has the last word on each output and silence, while it allows the test's sends.
    pub fn run(
        &self,
        test: &Test,
        implementation: &mut dyn Implementation,
        mut model: Option<&mut Follower>,
    ) -> Run {
        model.iter_mut().for_each(|model| model.reset());
        let mut session = Session::new(implementation, self.budget);
        let (mut node, mut visits) = (test.start, HashMap::<NodeId, (u64, u64)>::default());
        let mut actions = 0;
        let reason = loop {
            match self.suite.verdict(node) {
                Some(Verdict::Pass) => break Reason::Passed,
                Some(Verdict::Inconclusive) => break Reason::Missed,
                Some(Verdict::Fail) => break Reason::Rejected,
                None => {}
            }
            self.is_reached[node as usize].store(true, Relaxed);
            actions += u64::from(!session.is_silent());
            let (count, last) = visits.entry(node).or_default();
            // A program that is silent stays so, until it is sent something.
            if *count > self.loops || replace(last, actions) == actions {
                break Reason::Looped;
            }
            *count += 1;
            match self.step(node, *count - 1, &mut session, &mut model) {
                Ok(next) => node = next,
                Err(reason) => break reason,
            }
        };
        session.finish(test.name.clone(), None, reason)
    }

    fn distance(&self, edge: &Edge) -> u32 {
        self.to_pass.distance(edge.target)
    }

    /// Each time round, it tries another of the best sends.
    fn send(&self, node: NodeId, round: u64) -> Option<(Label, bool, &Edge)> {
        let sends = self.suite.edges(node).iter().filter_map(|edge| match edge.event {
            Event::Send { label, races } => Some((label, races, edge)),
            _ => None,
        });
        let least = sends.clone().map(|send| self.distance(send.2)).min()?;
        let mut best = sends.filter(|send| self.distance(send.2) == least);
        best.nth((round % best.clone().count() as u64) as usize)
    }

    fn step(
        &self,
        node: NodeId,
        round: u64,
        session: &mut Session,
        model: &mut Option<&mut Follower>,
    ) -> Result<NodeId, Reason> {
        let Some((label, races, send)) = self.send(node, round) else {
            let Expected { outputs, silence } = self.expected(node);
            let output = session.receive(Due::of(!outputs.is_empty(), silence))?;
            return self.observe(node, output.as_deref(), session, model);
        };
        let is_nearer = |edge: &&Edge| self.distance(edge) < self.distance(send);
        let mut nearer = self.suite.edges(node).iter().filter(is_nearer);
        let wants_silence = nearer.clone().any(|edge| edge.event == Event::Silence);
        if wants_silence || !session.is_silent() && (races || nearer.next().is_some()) {
            let output = session.receive(Due::Either)?;
            if output.is_some() || wants_silence {
                return self.observe(node, output.as_deref(), session, model);
            }
            // An input that only a state with outputs takes is still judged, so this is no step.
            if let Some(model) = model
                && !model.allowed()?.silence
            {
                session.judge(None, model)?;
            }
        }
        let text = self.suite.names.text(label);
        if let Some(follower) = model
            && follower.step_as(text, Direction::Input)?.is_none()
        {
            return Err(Reason::Unspecified(text.into()));
        }
        self.is_seen[label.index()].store(true, Relaxed);
        session.send(text)?;
        Ok(send.target)
    }

    fn observe(
        &self,
        node: NodeId,
        output: Option<&str>,
        session: &mut Session,
        model: &mut Option<&mut Follower>,
    ) -> Result<NodeId, Reason> {
        let (names, edges) = (&self.suite.names, self.suite.edges(node));
        let label = output
            .and_then(|it| names.find(it).or_else(|| *self.spellings.get(&*respelled(it))?));
        let label = label.filter(|&label| {
            let is_own =
                |it| it != names.text(label) && model.as_ref().is_some_and(|m| m.has_label(it));
            !output.is_some_and(is_own)
        });
        label.inspect(|label| self.is_seen[label.index()].store(true, Relaxed));
        let output = label.map(|label| names.text(label)).or(output);
        match model {
            Some(model) => session.judge(output, model)?,
            None => session.note(output),
        }
        let find = |event| edges.iter().find(|edge| edge.event == event);
        let edge = match output {
            Some(_) => label.and_then(|it| find(Event::Receive(it))).or(find(Event::Otherwise)),
            None => find(Event::Silence),
        };
        let races = edges.iter().any(|edge| matches!(edge.event, Event::Send { races: true, .. }));
        match edge {
            Some(edge) if !self.fails(edge) => Ok(edge.target),
            None if races => Err(Reason::Raced),
            _ if model.is_some() => Err(Reason::Disputed),
            _ => Err(Reason::Unexpected(self.expected(node))),
        }
    }

    fn fails(&self, edge: &Edge) -> bool {
        self.suite.verdict(edge.target) == Some(Verdict::Fail)
    }

    fn expected(&self, node: NodeId) -> Expected {
        let mut expected = Expected::default();
        for edge in self.suite.edges(node).iter().filter(|edge| !self.fails(edge)) {
            match edge.event {
                Event::Receive(label) => expected.outputs.push(self.suite.names.text(label).into()),
                Event::Otherwise => expected.outputs.push("*".into()),
                Event::Silence => expected.silence = true,
                Event::Send { .. } => {}
            }
        }
        expected
    }
}
