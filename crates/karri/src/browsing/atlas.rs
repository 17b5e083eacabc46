//! The states that a reader has come upon, with their transitions and their numbers.
//!
//! A reader may go deeper than any breadth-first search can follow, so a state has an [`Id`] from
//! the start, and a number only once the census has reached it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use karri_draw::Kind;
use karri_explore::shown;
use karri_lts::{
    Action, Budget, Expander, Explanation, Graph, Halt, Label, Limit, States, Successors,
};
use karri_source::{Diagnostic, Span};

use super::Transition;
use super::sweep::{Effort, Sweep};
use crate::Opened;
use crate::opened::Source;

/// Names a state for as long as its model is open. The initial one is 0.
pub type Id = u32;

/// A transition out of some state, after hiding and renaming.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Arrow {
    pub label: Label,
    pub target: Id,
}

struct Met {
    words: Arc<[u64]>,
    /// Absent until it is expanded.
    arrows: Option<Arc<[Arrow]>>,
    fault: Option<Box<Diagnostic>>,
    /// The first state that was seen to lead to it, and by which of its arrows.
    entry: Option<(Id, u32)>,
    /// Whether it is initial, or a label other than `exit` is known to enter it.
    is_entered: bool,
    follows_exit: bool,
}

pub(crate) struct Atlas<'a> {
    pub opened: &'a Opened,
    pub budget: &'a Budget,
    pub census: Sweep<'a>,
    expander: Box<dyn Expander + Send + 'a>,
    met: Vec<Met>,
    ids: HashMap<Arc<[u64]>, Id>,
    /// By label of the source: what it becomes, and whether it is `exit`.
    labels: HashMap<Label, (Label, bool)>,
}

impl<'a> Atlas<'a> {
    pub fn new(opened: &'a Opened, budget: &'a Budget) -> Result<Self, Halt> {
        let census = Sweep::new(opened.source(), budget)?;
        let (initial, expander) =
            (census.explorer.state(0).to_vec(), opened.source().expander(budget));
        let (met, ids, labels) = Default::default();
        let mut atlas = Atlas { opened, budget, census, expander, met, ids, labels };
        atlas.meet(&initial);
        atlas.met[0].is_entered = true;
        Ok(atlas)
    }

    /// The graph of a file, whose states have numbers of their own.
    pub fn stored(&self) -> Option<&'a Graph> {
        if let Source::Stored(graph) = self.opened.relabelled.inner() { Some(graph) } else { None }
    }

    pub fn meet(&mut self, words: &[u64]) -> Id {
        if let Some(&id) = self.ids.get(words) {
            return id;
        }
        let (id, words) = (self.met.len() as Id, Arc::<[u64]>::from(words));
        self.ids.insert(words.clone(), id);
        self.met.push(Met {
            words,
            arrows: None,
            fault: None,
            entry: None,
            is_entered: false,
            follows_exit: false,
        });
        id
    }

    pub fn words(&self, state: Id) -> Arc<[u64]> {
        self.met[state as usize].words.clone()
    }

    /// Its transitions, without duplicates. A state with a run-time error has none.
    pub fn expand(&mut self, state: Id) -> Result<Arc<[Arrow]>, Limit> {
        if self.met[state as usize].arrows.is_none() {
            let arrows = match self.successors(state) {
                Ok(arrows) => arrows,
                Err(Halt::Fault(fault) | Halt::Cut(Limit::Step(fault))) => {
                    self.met[state as usize].fault = Some(fault);
                    Vec::new()
                }
                Err(Halt::Cut(limit)) => return Err(limit),
            };
            self.met[state as usize].arrows = Some(arrows.into());
        }
        Ok(self.met[state as usize].arrows.clone().unwrap_or_default())
    }

    fn successors(&mut self, state: Id) -> Result<Vec<Arrow>, Halt> {
        self.budget.poll()?;
        let (mut source, mut found) = (States::default(), Successors::default());
        source.push(&self.met[state as usize].words);
        self.expander.expand(&source, &mut found)?;
        let (mut arrows, mut seen) = (Vec::new(), HashSet::new());
        for (&label, target) in found.labels.iter().zip(found.targets.iter()) {
            let ((label, is_exit), target) = (self.renamed(label)?, self.meet(target));
            let met = &mut self.met[target as usize];
            *(if is_exit { &mut met.follows_exit } else { &mut met.is_entered }) = true;
            arrows.extend(Some(Arrow { label, target }).filter(|&arrow| seen.insert(arrow)));
        }
        for (choice, arrow) in (0..).zip(&arrows) {
            self.met[arrow.target as usize].entry.get_or_insert((state, choice));
        }
        Ok(arrows)
    }

    /// What a label of the source becomes, and whether it is `exit` before that.
    pub fn renamed(&mut self, label: Label) -> Result<(Label, bool), Halt> {
        if let Some(&known) = self.labels.get(&label) {
            return Ok(known);
        }
        let mut renamed = [label];
        self.opened.rename(&mut renamed)?;
        let is_exit = Action::read(&self.opened.source().labels().text(label)).is_exit();
        Ok(*self.labels.entry(label).or_insert((renamed[0], is_exit)))
    }

    /// The transitions of a state that was expanded, and else none.
    pub fn arrows(&self, state: Id) -> &[Arrow] {
        self.met.get(state as usize).and_then(|met| met.arrows.as_deref()).unwrap_or_default()
    }

    /// Processes of one name are told apart by their places in the list, as in the simulator.
    pub fn explain(&self, state: Id) -> Result<Explanation, Halt> {
        let mut explanation = self.opened.source().explain(&self.words(state), self.budget)?;
        let mut bearers = HashMap::<_, usize>::new();
        explanation.units.iter().for_each(|it| *bearers.entry(it.name.clone()).or_default() += 1);
        for (number, unit) in (1..).zip(&mut explanation.units) {
            if bearers[&unit.name] > 1 {
                unit.name += &format!("#{number}");
            }
        }
        Ok(explanation)
    }

    /// By process, the actions of the first step of the source that makes this transition.
    pub fn actions(&mut self, transition: &Transition) -> Result<Vec<(String, Span)>, Halt> {
        let Explanation { units, steps } = self.explain(transition.from)?;
        let target = self.words(transition.to);
        for step in steps.iter().filter(|step| *step.target == *target) {
            let (label, _) = self.renamed(step.label)?;
            if self.text(label) == transition.label {
                let name = |unit: usize| units.get(unit).map(|it| it.name.clone());
                let named = |&(unit, span): &_| (name(unit).unwrap_or_default(), span);
                return Ok(step.actions.iter().map(named).collect());
            }
        }
        Ok(Vec::new())
    }

    pub fn text(&self, label: Label) -> Arc<str> {
        shown(self.opened.model().labels(), label)
    }

    /// A state without a number has one, and was met after its source.
    pub fn entry(&self, state: Id) -> Option<(Id, u32)> {
        self.met[state as usize].entry
    }

    pub fn fault(&self, state: Id) -> Option<&Diagnostic> {
        self.met[state as usize].fault.as_deref()
    }

    /// As far as is known. It is never `Unexplored`, which is a matter of what is shown.
    pub fn kind(&self, state: Id) -> Kind {
        let met = &self.met[state as usize];
        match met.arrows.as_deref() {
            _ if met.fault.is_some() => Kind::Faulty,
            Some([]) if met.follows_exit && !met.is_entered => Kind::Terminated,
            Some([]) => Kind::Deadlock,
            _ => Kind::Plain,
        }
    }

    /// As its file has it, or as `generate` gives it.
    pub fn number(&self, state: Id) -> Option<u32> {
        let words = &self.met[state as usize].words;
        if self.stored().is_some() {
            Some(words[0] as u32)
        } else {
            self.census.explorer.find(words)
        }
    }

    /// Its number, or else its id after a star.
    pub fn name(&self, state: Id) -> String {
        self.number(state).map_or_else(|| format!("*{state}"), |number| number.to_string())
    }

    /// The state with a number, if the model has so many.
    pub fn numbered(&mut self, number: u32, effort: Effort) -> Result<Option<Id>, Limit> {
        let words = match self.stored() {
            Some(graph) => ((number as usize) < graph.states()).then(|| vec![number.into()]),
            None => self.census.until(effort, |census, _| {
                (u64::from(number) < census.counts().states).then(|| census.state(number).to_vec())
            })?,
        };
        Ok(words.map(|words| self.meet(&words)))
    }

    /// Takes the census on until these states have numbers, if the effort is enough.
    pub fn number_all(&mut self, states: &[Id], effort: Effort) {
        let unnumbered = states.iter().filter(|&&state| self.number(state).is_none());
        let mut waiting: Vec<_> = unnumbered.map(|&state| self.words(state)).collect();
        let _ = self.census.until(effort, |census, _| {
            while waiting.pop_if(|words| census.find(words).is_some()).is_some() {}
            waiting.is_empty().then_some(())
        });
    }

    /// The states and transitions that are known to exist, and whether those are all.
    pub fn extent(&self) -> (u64, u64, bool) {
        let counts = self.census.explorer.counts();
        let stored = self.stored().map(|it| (it.states() as u64, it.transitions() as u64, true));
        stored.unwrap_or((counts.states, counts.transitions, self.census.is_over()))
    }
}
