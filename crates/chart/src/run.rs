//! The chart of a replay.

use std::collections::{HashMap, HashSet};

use karri_lts::{Halt, Limit};
use karri_replay::{Actor, Ending, Replay};
use karri_source::Span;

use crate::lineage::{Line, Lineage, Moment};
use crate::{Chart, End, Lifeline, MOST_LIFELINES, Party, Role, Step};

/// With more lifelines than this, those that take no step share one.
const MOST_WITH_IDLE: usize = 16;

/// A path or a lasso, with what a chart must know of its model.
pub struct Run<'a> {
    /// Its steps, or the first of them.
    pub replay: &'a Replay,
    pub length: usize,
    pub cycle_start: Option<usize>,
    /// Whether its last step is the exit of the whole model.
    pub has_terminated: bool,
    /// For the one lifeline of a model that has no processes.
    pub model: &'a str,
    /// How labels spell the internal action.
    pub internal: &'a str,
    /// After so many steps.
    pub moment: &'a dyn Fn(usize) -> Moment,
    pub role: &'a dyn Fn(Span) -> Role,
}

impl Run<'_> {
    /// Past `most_steps`, the middle of the run is left out.
    pub fn chart(&self, title: String, most_steps: usize) -> Chart {
        let (all, mut lineage) = (&self.replay.steps, Lineage::new((self.moment)(0)));
        let tail = if all.len() == self.length { most_steps / 2 } else { 0 };
        let mut steps = Vec::new();
        for (number, step) in (1..).zip(all) {
            let lines = lineage.step(number, &step.actors, (self.moment)(number));
            if number + tail <= most_steps || number + tail > all.len() {
                steps.push((number, step, lines));
            }
        }
        let (mut lifelines, columns) = lifelines(&lineage);
        for (process, line) in self.replay.processes.iter().zip(&lineage.running) {
            lifelines[columns[line]].offers.extend(process.offers.iter().map(|it| it.0.clone()));
        }
        // A step of a network may move no part, and a graph has none.
        let whole = lifelines.len();
        if whole == 0 || steps.iter().any(|it| it.2.is_empty()) {
            lifelines.push(always(self.model.into()));
        }
        let steps = steps.into_iter().map(|(number, step, lines)| {
            let columns = lines.iter().map(|line| columns[line]);
            self.step(number, step, columns.zip(&step.actors).collect(), whole)
        });
        let (steps, length, cycle_start) = (steps.collect(), self.length, self.cycle_start);
        Chart { title, lifelines, steps, length, cycle_start, end: self.end() }
    }

    fn step(
        &self,
        number: usize,
        step: &karri_replay::Step,
        actors: Vec<(usize, &Actor)>,
        whole: usize,
    ) -> Step {
        let is_hidden = &*step.label == self.internal;
        let label = match is_hidden || step.label == step.unhidden {
            true => step.unhidden.to_string(),
            false => format!("{} ({})", step.label, step.unhidden),
        };
        let (mut parties, mut details) = (Vec::<Party>::new(), Vec::new());
        for (lifeline, actor) in actors {
            let mut role = Role::default();
            for it in actor.inner.iter().chain([actor]) {
                let Some(span) = it.span else { continue };
                let (own, place) = ((self.role)(span), self.replay.sources.locate(span));
                role =
                    Role { sends: role.sends | own.sends, receives: role.receives | own.receives };
                details.push(format!("{}, {}:{}", it.process, place.file, place.line));
            }
            if parties.iter().all(|it| it.lifeline != lifeline) {
                parties.push(Party { lifeline, role });
            }
        }
        parties.sort_by_key(|it| it.lifeline);
        if parties.is_empty() {
            parties.push(Party { lifeline: whole, role: Role::default() });
        }
        Step { number, label, is_hidden, parties, details }
    }

    fn end(&self) -> End {
        match &self.replay.ending {
            Ending::Ordinary => End::Open,
            Ending::DeadEnd if self.has_terminated => End::Exit,
            Ending::DeadEnd => End::Deadlock,
            Ending::Misfit(misfit) => End::Misfit(misfit.to_string()),
            Ending::Faulty(halt) | Ending::Halted(halt) => End::Error(match halt {
                Halt::Fault(error) | Halt::Cut(Limit::Step(error)) => error.message.clone(),
                Halt::Cut(_) => "a limit came first".into(),
            }),
        }
    }
}

fn always(name: String) -> Lifeline {
    Lifeline { name, lives: vec![0..usize::MAX; 1], ..Lifeline::default() }
}

/// Those that are shown, and the index among them of each line.
fn lifelines(lineage: &Lineage) -> (Vec<Lifeline>, HashMap<usize, usize>) {
    let Lineage { lines, running, .. } = lineage;
    let running: HashSet<_> = running.iter().collect();
    let matters = |line: &usize| lines[*line].has_acted || running.contains(line);
    // They are numbered as they start, so that those of the initial state are as in a replay.
    let mut all: Vec<_> = (0..lines.len()).filter(matters).zip(1..).collect();
    all.sort_by_key(|it| &lines[it.0].sides);
    let mut namesakes = HashMap::<&str, Vec<&Line>>::new();
    for line in all.iter().map(|it| &lines[it.0]) {
        namesakes.entry(&line.name).or_default().push(line);
    }
    let (mut lifelines, mut columns, mut others) = (Vec::new(), HashMap::new(), Vec::new());
    for &(index, number) in &all {
        let Line { name, constants, lives, has_acted, .. } = &lines[index];
        if lifelines.len() == MOST_LIFELINES || !has_acted && all.len() > MOST_WITH_IDLE {
            others.push(index);
            continue;
        }
        let namesakes = &namesakes[&**name];
        let theirs = || namesakes.iter().flat_map(|other| &other.constants);
        let tells = |it: &&(String, String)| theirs().any(|its| its.0 == it.0 && its.1 != it.1);
        let note = constants.iter().filter(tells).take(2).map(|it| format!("{} = {}", it.0, it.1));
        // A long value would only be cut.
        let note = note.filter(|it| it.len() <= 32).collect::<Vec<_>>().join(", ");
        let name = if namesakes.len() == 1 { name.to_string() } else { format!("{name}#{number}") };
        columns.insert(index, lifelines.len());
        lifelines.push(Lifeline { name, note, lives: lives.clone(), offers: Vec::new() });
    }
    if !others.is_empty() {
        columns.extend(others.iter().map(|&it| (it, lifelines.len())));
        lifelines.push(always(format!("{} more", others.len())));
    }
    (lifelines, columns)
}
