//! Which lifeline each process is on.
//!
//! A lifeline follows a thread of the interpreter, so no name or place decides who takes a step.
//! A thread keeps its lifeline while its parallel runs, for what it does afterwards.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use karri_process::{Casting, Shape, Shift, Thread};
use karri_replay::{Actor, Waiting};

/// What runs after so many steps.
#[derive(Default)]
pub struct Moment {
    pub processes: Vec<Waiting>,
    /// None for the parts of a network, which keep their numbers.
    pub shape: Option<Shape>,
    /// Of the last of those steps.
    pub casting: Option<Casting>,
}

#[derive(Default)]
pub(crate) struct Line {
    /// The process in which it starts.
    pub name: Arc<str>,
    /// The variables with which it starts, and that never have another value.
    pub constants: Vec<(String, String)>,
    /// Where it starts, among the parallel operators.
    pub sides: Vec<bool>,
    pub lives: Vec<Range<usize>>,
    pub has_acted: bool,
    /// The process in which it was last.
    now: Arc<str>,
}

#[derive(Default)]
pub(crate) struct Lineage {
    pub lines: Vec<Line>,
    /// The line of each process of the last moment.
    pub running: Vec<usize>,
    /// Those that have not stopped.
    alive: BTreeSet<usize>,
    shape: Option<Shape>,
    threads: BTreeMap<Thread, usize>,
    /// The lines that those have had since the shape last changed.
    held: BTreeSet<usize>,
    /// The others, for a process of that name that starts on the same sides.
    free: HashMap<(Arc<str>, Vec<bool>), Vec<usize>>,
}

impl Lineage {
    pub fn new(initial: Moment) -> Self {
        let mut lineage = Lineage::default();
        if initial.shape.is_none() {
            let part = |it: &Waiting| Line { name: it.process.clone(), ..Line::default() };
            lineage.lines = initial.processes.iter().map(part).collect();
            lineage.running = (0..lineage.lines.len()).collect();
        }
        lineage.step(0, &[], initial);
        lineage
    }

    /// Takes the step of this number. Gives the line of each actor.
    pub fn step(&mut self, number: usize, actors: &[Actor], after: Moment) -> Vec<usize> {
        let Moment { processes, shape, casting } = after;
        let (Casting { actors: threads, shifts }, known) =
            (casting.unwrap_or_default(), self.threads.len());
        let mut taken = Vec::new();
        for (index, actor) in actors.iter().enumerate() {
            let line = match threads.get(index) {
                Some(thread) => self.line(
                    thread,
                    &Waiting { process: actor.process.clone(), ..Waiting::default() },
                ),
                None if actor.unit < self.running.len() => self.running[actor.unit],
                None => break,
            };
            (self.lines[line].has_acted, self.lines[line].now) = (true, actor.process.clone());
            taken.push(line);
        }
        if shape != self.shape || !shifts.is_empty() || self.threads.len() > known {
            shifts.iter().for_each(|shift| self.shift(shift));
            self.recast(&shape.as_ref().map_or(Vec::new(), Shape::threads), &processes);
            self.shape = shape;
        }
        self.observe(number, &processes);
        taken
    }

    fn line(&mut self, thread: &Thread, process: &Waiting) -> usize {
        if let Some(&line) = self.threads.get(thread) {
            return line;
        }
        let key = (process.process.clone(), thread.iter().map(|it| it.is_right).collect());
        let line = self.free.get_mut(&key).and_then(Vec::pop).unwrap_or_else(|| {
            let ((name, sides), constants) = (key, process.variables.clone());
            self.lines.push(Line { name, sides, constants, ..Line::default() });
            self.lines.len() - 1
        });
        self.threads.insert(thread.clone(), line);
        self.held.insert(line);
        line
    }

    fn shift(&mut self, shift: &Shift) {
        let (Shift::Lifted(operand) | Shift::Nested(operand)) = shift;
        let depth = operand.len() - 1;
        let moved = |(mut thread, line): (Thread, usize)| {
            match (shift, thread.starts_with(operand)) {
                (Shift::Lifted(_), true) => drop(thread.remove(depth)),
                (Shift::Nested(_), true) => thread.insert(depth, operand[depth]),
                (Shift::Lifted(_), false) if is_within(&thread, &operand[..depth]) => return None,
                (_, false) => {}
            }
            Some((thread, line))
        };
        let all = std::mem::take(&mut self.threads);
        self.threads.extend(all.into_iter().filter_map(moved));
    }

    /// Ends the threads that are gone, and starts those that are new.
    fn recast(&mut self, threads: &[Thread], processes: &[Waiting]) {
        let now: BTreeMap<_, _> = threads.iter().zip(processes).collect();
        self.threads.retain(|old, _| {
            now.range::<&Thread, _>(old..).next().is_some_and(|it| it.0.starts_with(old))
        });
        let held = self.threads.values().copied().collect();
        for &line in std::mem::replace(&mut self.held, held).difference(&self.held) {
            let Line { name, sides, .. } = &self.lines[line];
            self.free.entry((name.clone(), sides.clone())).or_default().push(line);
        }
        let heirs = self
            .threads
            .iter()
            .filter_map(|(parent, &line)| Some((parent.clone(), self.heir(parent, &now)?, line)));
        for (parent, heir, line) in heirs.collect::<Vec<_>>() {
            self.threads.insert(heir, line);
            // Its disabler runs beside the heir.
            if now.contains_key(&parent) {
                self.threads.remove(&parent);
            }
        }
        self.running =
            threads.iter().zip(processes).map(|(it, process)| self.line(it, process)).collect();
    }

    /// A process that starts others goes on as the one of its own name, if there is just one.
    fn heir(&self, parent: &Thread, now: &BTreeMap<&Thread, &Waiting>) -> Option<Thread> {
        let next = self.threads.range::<Thread, _>(parent..).nth(1);
        if next.is_some_and(|it| it.0.starts_with(parent)) {
            return None;
        }
        let family = now.range::<&Thread, _>(parent..).take_while(|it| it.0.starts_with(parent));
        let namesakes = family.filter(|it| it.1.process == self.lines[self.threads[parent]].now);
        match namesakes.collect::<Vec<_>>()[..] {
            [(&heir, _)] if heir != parent => Some(heir.clone()),
            _ => None,
        }
    }

    fn observe(&mut self, number: usize, processes: &[Waiting]) {
        let mut alive = BTreeSet::new();
        for (&line, Waiting { process, variables, is_stopped, .. }) in
            self.running.iter().zip(processes).rev()
        {
            let Line { constants, now, .. } = &mut self.lines[line];
            constants.retain(|old| variables.iter().all(|new| new.0 != old.0 || new.1 == old.1));
            now.clone_from(process);
            alive.extend((!is_stopped).then_some(line));
        }
        for &line in alive.symmetric_difference(&self.alive) {
            match self.lines[line].lives.last_mut().filter(|life| life.end == usize::MAX) {
                Some(life) => life.end = number,
                None => self.lines[line].lives.push(number..usize::MAX),
            }
        }
        self.alive = alive;
    }
}

fn is_within<T: PartialEq>(thread: &[T], outer: &[T]) -> bool {
    thread.len() > outer.len() && thread.starts_with(outer)
}
