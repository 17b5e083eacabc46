//! Sequences of labels as tests.
//!
//! Alone, a sequence is strict: whatever else the program does fails. With the model that it is a
//! run of, the test follows the suspension automaton. After another output that this allows, the
//! test goes on as a cover's would, and may still fail, but it ends as inconclusive.

use karri_lts::{Budget, Halt, Label, LabelTable};
use karri_testcase::{Direction, Edge, Event, NodeId, SILENCE, Suite, Test, Verdict};

use crate::automaton::{Automaton, DELTA};
use crate::cover::Route;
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
    /// About how many there are.
    pub steps: usize,
    /// If not, only the subject's directions count.
    pub has_model: bool,
}

/// One sequence, as far as it has come.
#[derive(Default)]
struct Course {
    /// The part that is a run of the automaton, with the node and the edge of each step.
    route: Option<Route>,
    planned: Vec<(u32, u32)>,
    /// The node that it has reached, unless it has left the model or has none.
    node: Option<u32>,
    /// Whether the test waits for a silence that the sequence lacks. That may rule out a later
    /// step, and no right program can then be led further: the course `is_stuck`.
    has_waited: bool,
    is_stuck: bool,
    /// The events off the model.
    strict: Vec<Event>,
}

struct Writer<'a> {
    automaton: Automaton<'a>,
    suite: Suite,
    pass: NodeId,
    inconclusive: NodeId,
}

/// What [`scripted`] made.
pub struct Scripted {
    pub suite: Suite,
    /// The first label that the model does not allow, by its place among the script's labels.
    pub departure: Option<usize>,
}

/// One test for each sequence. It needs a stack of [`karri_explore::STACK`] bytes.
pub fn scripted(
    subject: Subject,
    script: Script<impl Iterator<Item = Cue>>,
    budget: &Budget,
) -> Result<Scripted, Halt> {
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
        Script { name, names, cues, steps, has_model }: Script<impl Iterator<Item = Cue>>,
    ) -> Result<Scripted, Stop> {
        let (mut events, mut place, mut departure) = (vec![None; names.count()], 0, None);
        let mut course = self.start(has_model)?;
        for cue in cues.chain([Cue::Reset]) {
            match cue {
                Cue::Label(Label::INTERNAL) => {}
                Cue::Label(label) => {
                    let event = match events[label.index()] {
                        Some(event) => event,
                        None => self.event_of(names.text(label), subject)?,
                    };
                    events[label.index()] = Some(event);
                    let was_on_model = course.node.is_some();
                    self.take(&mut course, event)?;
                    if was_on_model && course.node.is_none() {
                        departure.get_or_insert(place);
                    }
                }
                Cue::Silence => self.take(&mut course, Event::Silence)?,
                Cue::Reset => {
                    let name = format!("{name} {}", self.suite.tests.len() + 1);
                    let start = self.finish(course, steps)?;
                    self.suite.tests.push(Test { name, start });
                    course = self.start(has_model)?;
                }
            }
            place += usize::from(matches!(cue, Cue::Label(_)));
        }
        self.suite.names = self.automaton.members.space.sight.names.table().clone();
        Ok(Scripted { suite: self.suite, departure })
    }

    fn event_of(&self, text: &str, subject: Subject) -> Result<Event, Stop> {
        if text == SILENCE {
            return Ok(Event::Silence);
        }
        let label = self.automaton.members.space.sight.names.intern(text);
        Ok(match subject.directions.of(text)? {
            Direction::Input => Event::Send { label, races: false },
            Direction::Output => Event::Receive(label),
        })
    }

    fn start(&mut self, has_model: bool) -> Result<Course, Stop> {
        let route = has_model.then(|| Route::new(&mut self.automaton)).transpose()?;
        let node = has_model.then(|| self.automaton.initial()).transpose()?;
        Ok(Course { route, node, ..Course::default() })
    }

    fn take(&mut self, course: &mut Course, event: Event) -> Result<(), Stop> {
        if course.is_stuck {
            return Ok(());
        }
        let label = match event {
            Event::Send { label, .. } | Event::Receive(label) => label,
            _ => DELTA,
        };
        let automaton = &mut self.automaton;
        let step = course.node.and_then(|node| Some((node, automaton.edge_with(node, label)?)));
        let (Some((node, edge)), Some(route)) = (step, &mut course.route) else {
            course.is_stuck = course.has_waited;
            if !course.is_stuck {
                course.node = None;
                course.strict.push(event);
            }
            return Ok(());
        };
        // Silence rules out the states that may speak, and so the race.
        let silence = automaton.edge_with(node, DELTA).filter(|_| automaton.races(node, edge));
        if silence.map(|it| automaton.target(it)).transpose()?.is_some_and(|calm| calm != node) {
            course.has_waited = true;
            self.take(course, Event::Silence)?;
            return self.take(course, event);
        }
        route.take(label, automaton)?;
        course.planned.push((node, edge));
        course.node = Some(automaton.target(edge)?);
        Ok(())
    }

    /// Adds the nodes of its test, and gives the first. All sequences have about so many `steps`.
    fn finish(&mut self, course: Course, steps: usize) -> Result<NodeId, Stop> {
        let has_choice = |automaton: &Automaton, (node, edge)| {
            !automaton.is_send(node, edge) && automaton.receptions(node).len() > 1
        };
        let may_stray = course.planned.iter().any(|&step| has_choice(&self.automaton, step));
        let stray = match course.route.filter(|_| may_stray) {
            Some(route) => {
                route.write(&mut self.suite, self.inconclusive, steps, &mut self.automaton)?
            }
            None => self.inconclusive,
        };
        let (start, mut edges) = (self.suite.nodes() as NodeId, Vec::new());
        for (place, &(node, edge)) in (0..).zip(&course.planned) {
            let event = self.automaton.event(node, edge);
            if has_choice(&self.automaton, (node, edge)) {
                edges.extend(self.suite.edges(stray + place).iter().filter(|it| it.event != event));
            }
            self.go_on(event, &mut edges)?;
        }
        course.strict.iter().try_for_each(|&event| self.go_on(event, &mut edges))?;
        let Some(node) = course.node else {
            self.suite.push_verdict(Verdict::Pass);
            return Ok(start);
        };
        // A last look catches an output too many.
        let target = if course.is_stuck { self.inconclusive } else { self.pass };
        let events = self.automaton.receptions(node).map(|edge| self.automaton.event(node, edge));
        edges.extend(events.map(|event| Edge { event, target }));
        self.push(&mut edges).map(|()| start)
    }

    /// Adds a node where the event leads to the next node, with these other edges.
    fn go_on(&mut self, event: Event, edges: &mut Vec<Edge>) -> Result<(), Stop> {
        edges.insert(0, Edge { event, target: self.suite.nodes() as NodeId + 1 });
        self.push(edges)
    }

    fn push(&mut self, edges: &mut Vec<Edge>) -> Result<(), Stop> {
        self.automaton.members.space.meter.hold(16 + size_of_val(&edges[..]))?;
        self.automaton.spend(edges.len(), 0)?;
        self.suite.push_node(edges.drain(..));
        Ok(())
    }
}
