//! Sequences of labels as tests.
//!
//! Alone, a sequence is strict: whatever else the program does fails. With the model that it is a
//! run of, the test follows the suspension automaton, and what that allows is inconclusive.

use karri_lts::{Budget, Halt, Label, LabelTable};
use karri_testcase::{Direction, Edge, Event, NodeId, SILENCE, Suite, Test, Verdict};

use crate::automaton::{Automaton, DELTA};
use crate::{Purpose, Stop, Subject};

/// A line of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Label(Label),
    Silence,
    /// The next sequence starts.
    Reset,
}

/// Sequences from the initial state, with their labels after hiding and renaming.
pub struct Script<'a, Cues> {
    /// What its tests are called, before their numbers.
    pub name: &'a str,
    pub names: &'a LabelTable,
    pub cues: Cues,
    /// If not, only the subject's directions count.
    pub has_model: bool,
}

/// How far a sequence has come.
#[derive(Clone, Copy)]
enum Place {
    /// A node of the automaton. Once the test `has_waited` for a silence that the sequence does
    /// not have, the node may lack the sequence's next label.
    Node { node: u32, has_waited: bool },
    /// Off the model, or without one.
    Strict,
    /// No right program can be led further.
    Ended,
}

struct Writer<'a> {
    automaton: Automaton<'a>,
    suite: Suite,
    pass: NodeId,
    inconclusive: NodeId,
}

/// One test for each sequence. It needs a stack of [`karri_explore::STACK`] bytes.
pub fn scripted(
    subject: Subject,
    script: Script<impl Iterator<Item = Cue>>,
    budget: &Budget,
) -> Result<Suite, Halt> {
    let purpose = Purpose::endless();
    let automaton = Automaton::new(subject, &purpose, None, budget)?;
    let mut suite = Suite::new(LabelTable::with_internal(subject.internal));
    let [pass, inconclusive] =
        [Verdict::Pass, Verdict::Inconclusive].map(|verdict| suite.push_verdict(verdict));
    Writer { automaton, suite, pass, inconclusive }.write(subject, script).map_err(|it| match it {
        Stop::Halted(halt, _) => halt,
        Stop::Spent => unreachable!("the effort has no bound"),
    })
}

impl Writer<'_> {
    fn write(
        mut self,
        subject: Subject,
        Script { name, names, cues, has_model }: Script<impl Iterator<Item = Cue>>,
    ) -> Result<Suite, Stop> {
        let mut events = vec![None; names.count()];
        let first = match has_model {
            true => Place::Node { node: self.automaton.initial()?, has_waited: false },
            false => Place::Strict,
        };
        let (mut place, mut start) = (first, self.suite.nodes() as NodeId);
        for cue in cues.chain([Cue::Reset]) {
            place = match cue {
                Cue::Label(Label::INTERNAL) => place,
                Cue::Label(label) => {
                    let event = match events[label.index()] {
                        Some(event) => event,
                        None => self.event_of(names.text(label), subject)?,
                    };
                    events[label.index()] = Some(event);
                    self.take(place, event)?
                }
                Cue::Silence => self.take(place, Event::Silence)?,
                Cue::Reset => {
                    self.finish(place)?;
                    let name = format!("{name} {}", self.suite.tests.len() + 1);
                    self.suite.tests.push(Test { name, start });
                    start = self.suite.nodes() as NodeId;
                    first
                }
            };
        }
        self.suite.names = self.automaton.members.space.names.table().clone();
        Ok(self.suite)
    }

    fn event_of(&self, text: &str, subject: Subject) -> Result<Event, Stop> {
        if text == SILENCE {
            return Ok(Event::Silence);
        }
        let label = self.automaton.members.space.names.intern(text);
        Ok(match subject.directions.of(text)? {
            Direction::Input => Event::Send { label, races: false },
            Direction::Output => Event::Receive(label),
        })
    }

    fn take(&mut self, place: Place, event: Event) -> Result<Place, Stop> {
        let (node, has_waited) = match place {
            Place::Node { node, has_waited } => (node, has_waited),
            Place::Strict => return self.go_on(event).map(|()| Place::Strict),
            Place::Ended => return Ok(Place::Ended),
        };
        let label = match event {
            Event::Send { label, .. } | Event::Receive(label) => label,
            _ => DELTA,
        };
        self.automaton.row(node)?;
        let Some(edge) = self.automaton.edge_with(node, label) else {
            if !has_waited {
                return self.take(Place::Strict, event);
            }
            self.listen(node, None, self.inconclusive)?;
            return Ok(Place::Ended);
        };
        let silence = self.automaton.edge_with(node, DELTA);
        // Silence rules out the states that may speak, and so the race.
        if let Some(silence) = silence.filter(|_| self.automaton.races(node, edge)) {
            let calm = self.automaton.target(silence)?;
            if calm != node {
                self.listen(node, Some(silence), self.inconclusive)?;
                return self.take(Place::Node { node: calm, has_waited: true }, event);
            }
        }
        match self.automaton.is_send(node, edge) {
            true => self.go_on(self.automaton.event(node, edge))?,
            false => self.listen(node, Some(edge), self.inconclusive)?,
        }
        Ok(Place::Node { node: self.automaton.target(edge)?, has_waited })
    }

    /// With a model, a last look catches an output too many.
    fn finish(&mut self, place: Place) -> Result<(), Stop> {
        match place {
            Place::Node { node, .. } => self.listen(node, None, self.pass)?,
            Place::Strict => _ = self.suite.push_verdict(Verdict::Pass),
            Place::Ended => {}
        }
        Ok(())
    }

    /// Adds a node with one event, which leads to the next node.
    fn go_on(&mut self, event: Event) -> Result<(), Stop> {
        self.suite.push_node([Edge { event, target: self.suite.nodes() as NodeId + 1 }]);
        self.count(1)
    }

    /// Adds a node that takes all that the model allows. Only `planned` leads to the next node.
    fn listen(&mut self, node: u32, planned: Option<u32>, other: NodeId) -> Result<(), Stop> {
        self.automaton.row(node)?;
        let (next, receptions) =
            (self.suite.nodes() as NodeId + 1, self.automaton.receptions(node));
        self.suite.push_node(receptions.clone().map(|edge| Edge {
            event: self.automaton.event(node, edge),
            target: if planned == Some(edge) { next } else { other },
        }));
        self.count(receptions.len())
    }

    fn count(&mut self, edges: usize) -> Result<(), Stop> {
        self.automaton.members.space.meter.hold(16 + edges * size_of::<Edge>())?;
        self.automaton.spend(edges, 0)
    }
}
