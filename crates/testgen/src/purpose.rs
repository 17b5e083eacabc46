//! A test purpose: an automaton on patterns, with states that accept and states that refuse.

use std::collections::VecDeque;

use karri_labels::Coverage;
use karri_lts::{Graph, Label, Labels, Model};
use karri_source::{Diagnostic, Span};
use karri_testcase::SILENCE;

use crate::NONE;
use crate::patterns::{INTERNAL, Patterns, Vocabulary};

/// All accepting states are this one, and all refusing states the next.
pub(crate) const ACCEPT: u32 = 0;
pub(crate) const REFUSE: u32 = 1;

/// What a label of a purpose means.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Ends(u32),
    Otherwise,
    Silence,
    Pattern(u32),
}

/// Each spelling, and whether a model may have a gate of that name.
const MARKERS: [(&str, Meaning, bool); 15] = [
    ("TESTOR_ACCEPT", Meaning::Ends(ACCEPT), false),
    ("ACCEPT", Meaning::Ends(ACCEPT), true),
    ("accept", Meaning::Ends(ACCEPT), true),
    ("TESTOR_REFUSE", Meaning::Ends(REFUSE), false),
    ("REFUSE", Meaning::Ends(REFUSE), true),
    ("refuse", Meaning::Ends(REFUSE), true),
    ("*", Meaning::Otherwise, false),
    ("TESTOR_OTHERWISE", Meaning::Otherwise, false),
    ("OTHERWISE", Meaning::Otherwise, true),
    (SILENCE, Meaning::Silence, false),
    ("DELTA", Meaning::Silence, true),
    ("LOCK", Meaning::Silence, true),
    ("OUTPUTLOCK", Meaning::Silence, true),
    ("DEADLOCK", Meaning::Silence, true),
    ("LIVELOCK", Meaning::Silence, true),
];

#[derive(Clone, Default)]
pub(crate) struct State {
    /// Patterns and targets, in order.
    pub steps: Vec<(u32, u32)>,
    /// The targets for a label that no pattern of the state matches, and for silence.
    pub otherwise: Vec<u32>,
    pub silence: Vec<u32>,
    /// The fewest steps to acceptance, or [`NONE`].
    pub distance: u32,
}

/// What a test aims at, bound to the gates of one model.
pub struct Purpose {
    pub(crate) initial: u32,
    pub(crate) states: Vec<State>,
    pub(crate) patterns: Patterns,
    pub(crate) can_refuse: bool,
    /// Where it is first marked.
    acceptance: Option<Span>,
}

impl Purpose {
    /// Reads a graph, whose internal action stands for the model's. `place` tells where a label is
    /// written.
    pub fn new(
        graph: &Graph,
        name: &str,
        mut place: impl FnMut(&str) -> Span,
        vocabulary: Vocabulary,
    ) -> Result<Self, Diagnostic> {
        let (mut patterns, names) = (Patterns::default(), graph.labels().table());
        let mut numbers = vec![None; names.count()];
        let mut steps = Vec::new();
        for (source, label, target) in graph.rows().iter() {
            let text = if label == Label::INTERNAL { INTERNAL } else { names.text(label) };
            let is_marker = |&&(word, meaning, may_be_gate): &&(&str, Meaning, bool)| {
                let is_loop = matches!(meaning, Meaning::Ends(_)) && source == target;
                word == text && (is_loop || !(may_be_gate && vocabulary.shows(word)))
            };
            let meaning = MARKERS.iter().find(is_marker).map(|marker| marker.1);
            let meaning = meaning.unwrap_or_else(|| {
                let add = || patterns.add(text, place(text), vocabulary);
                Meaning::Pattern(*numbers[label.index()].get_or_insert_with(add))
            });
            steps.push((source, meaning, target));
        }
        patterns.finish(vocabulary)?;
        let Some(accepts) = steps.iter().position(|step| step.1 == Meaning::Ends(ACCEPT)) else {
            return Err(no_acceptance(name, &patterns));
        };
        let acceptance = Some(place(names.text(graph.rows().labels[accepts])));
        let mut renumbered: Vec<u32> = (2..).take(graph.states()).collect();
        for end in [ACCEPT, REFUSE] {
            let marks = steps.iter().filter(|step| step.1 == Meaning::Ends(end));
            marks.for_each(|step| renumbered[step.0 as usize] = end);
        }
        let mut states = vec![State::default(); 2 + graph.states()];
        for (source, meaning, target) in steps {
            let (state, target) = (&mut states[2 + source as usize], renumbered[target as usize]);
            match meaning {
                Meaning::Pattern(pattern) => state.steps.push((pattern, target)),
                Meaning::Otherwise => state.otherwise.push(target),
                Meaning::Silence => state.silence.push(target),
                Meaning::Ends(_) => {}
            }
        }
        let initial = renumbered[graph.initial_state() as usize];
        let can_refuse = renumbered.contains(&REFUSE);
        Ok(Purpose { initial, states, patterns, can_refuse, acceptance }.completed())
    }

    /// One that allows everything, and is never reached.
    pub(crate) fn endless() -> Self {
        let (states, patterns) = (vec![State::default(); 3], Patterns::default());
        let mut purpose =
            Purpose { initial: 2, states, patterns, can_refuse: false, acceptance: None }
                .completed();
        purpose.states[2].distance = 1;
        purpose
    }

    /// Adds the implicit loops and the distances.
    fn completed(mut self) -> Self {
        let mut sources = vec![Vec::new(); self.states.len()];
        for (number, state) in (0..).zip(&mut self.states) {
            state.steps.sort_unstable();
            for targets in [&mut state.otherwise, &mut state.silence] {
                if targets.is_empty() {
                    targets.push(number);
                }
            }
            let steps = state.steps.iter().filter(|step| !self.patterns.is_void(step.0));
            for &target in steps.map(|step| &step.1).chain(&state.otherwise).chain(&state.silence) {
                sources[target as usize].push(number);
            }
            state.distance = NONE;
        }
        self.states[ACCEPT as usize].distance = 0;
        let mut queue = VecDeque::from([ACCEPT]);
        while let Some(target) = queue.pop_front() {
            for &source in &sources[target as usize] {
                if self.states[source as usize].distance == NONE {
                    self.states[source as usize].distance = self.distance(target) + 1;
                    queue.push_back(source);
                }
            }
        }
        self
    }

    #[inline]
    pub(crate) fn distance(&self, state: u32) -> u32 {
        self.states[state as usize].distance
    }

    /// If so, the model must tell the labels of the steps that it hides.
    pub fn names_hidden_gates(&self) -> bool {
        self.patterns.name_hidden_gates()
    }

    /// A warning if its own steps never lead to acceptance, whatever the model does.
    pub fn dead_end(&self) -> Option<Diagnostic> {
        let is_dead = self.distance(self.initial) == NONE && !self.patterns.has_void();
        let warning = Diagnostic::warning("no path of the purpose leads to an accepting state");
        let help = "a path ends at the first state that refuses, even if that state also accepts";
        let warning = warning.at(self.acceptance.filter(|_| is_dead)?, "");
        Some(if self.can_refuse { warning.help(help) } else { warning })
    }

    /// Whether some state sends the labels that it does not name to refusal, `i` among them.
    pub fn refuses_internal_steps(&self) -> bool {
        let is_named = |step: &(u32, u32)| self.patterns.written(step.0).0 == INTERNAL;
        (self.states[2..].iter())
            .any(|it| it.otherwise.contains(&REFUSE) && !it.steps.iter().any(is_named))
    }

    /// A warning for each pattern that matches none of the model's labels. `hidden_mark` is that of
    /// the [`Subject`](crate::Subject).
    pub fn idle_patterns(
        &self,
        labels: &Labels,
        hidden_mark: &str,
        coverage: Coverage,
    ) -> Vec<Diagnostic> {
        self.patterns.idle(labels, hidden_mark, coverage)
    }
}

fn no_acceptance(name: &str, patterns: &Patterns) -> Diagnostic {
    let error = Diagnostic::error(format!("the purpose `{name}` has no accepting state"))
        .help("give one a loop labelled `ACCEPT`, or end a process with the gate `TESTOR_ACCEPT`");
    match ["ACCEPT", "PASS"].iter().find_map(|word| patterns.mentioning(word)) {
        Some(span) => error.at(span, "this is read as a label of the model"),
        None => error,
    }
}
