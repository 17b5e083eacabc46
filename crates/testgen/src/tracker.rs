//! Where a purpose goes on each label. Labels that match the same patterns form a *class*.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use karri_source::Diagnostic;

use crate::Purpose;

/// The class of the labels that match no pattern.
const UNNAMED: u32 = 0;
const MAX_OVERLAPS: usize = 5;

pub struct Tracker<'a> {
    pub purpose: &'a Purpose,
    classes: IndexSet<Vec<u32>, RandomState>,
    /// By state and class.
    moves: HashMap<(u32, u32), Vec<u32>>,
    /// Warnings of patterns that send one label different ways.
    pub overlaps: Vec<Diagnostic>,
}

impl<'a> Tracker<'a> {
    pub fn new(purpose: &'a Purpose) -> Self {
        let (moves, overlaps) = Default::default();
        Tracker { purpose, classes: IndexSet::from_iter([Vec::new()]), moves, overlaps }
    }

    pub fn class(&mut self, patterns: Vec<u32>) -> u32 {
        self.classes.insert_full(patterns).0 as u32
    }

    /// There is at least one.
    #[inline]
    pub fn targets(&mut self, state: u32, class: u32) -> &[u32] {
        if class == UNNAMED {
            return &self.purpose.states[state as usize].otherwise;
        }
        let Tracker { purpose, classes, moves, overlaps } = self;
        let compute = || targets(purpose, state, &classes[class as usize], overlaps);
        moves.entry((state, class)).or_insert_with(compute)
    }
}

#[cold]
fn targets(
    purpose: &Purpose,
    state: u32,
    class: &[u32],
    overlaps: &mut Vec<Diagnostic>,
) -> Vec<u32> {
    let state = &purpose.states[state as usize];
    let steps_on = |&pattern: &u32| {
        let later = &state.steps[state.steps.partition_point(|step| step.0 < pattern)..];
        later.iter().take_while(move |step| step.0 == pattern)
    };
    let steps: Vec<_> = class.iter().flat_map(steps_on).collect();
    let Some(first) = steps.first() else { return state.otherwise.clone() };
    if let Some(other) = steps.iter().find(|step| step.0 != first.0 && step.1 != first.1) {
        let [(first, here), (other, there)] =
            [first, other].map(|it| purpose.patterns.written(it.0));
        let message = format!(
            "`{first:.200}` and `{other:.200}` match the same label, and lead different ways"
        );
        let warning = Diagnostic::warning(message).at(here, "").at(there, "");
        let warning = warning.help("the test follows both, and refusal comes before acceptance");
        if overlaps.len() < MAX_OVERLAPS && !overlaps.contains(&warning) {
            overlaps.push(warning);
        }
    }
    steps.iter().map(|step| step.1).collect()
}
