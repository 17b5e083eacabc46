//! Checks one sequence of steps as they come, in memory that does not grow with it.

use karri_lts::Halt;

use crate::repairs::{self, Repairs};
use crate::{Allowed, Follower, Position};

/// How many steps before the first bad one a change may lie.
pub const WINDOW: usize = 1000;
/// How many of the steps before it are told.
const RECENT: usize = 10;

/// The visible steps of one sequence.
pub trait Steps {
    /// The next, with its line if it has one. Once there is none, there is none again.
    fn next(&mut self) -> Result<Option<(&str, Option<usize>)>, Halt>;

    /// The verdict is in, so only the steps that are at hand are still to come.
    fn hurry(&mut self) {}

    /// Once there is no next step: whether the sequence ends there, rather than being given up.
    fn is_whole(&self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// From 1, among the visible steps of its sequence.
    pub number: u64,
    pub line: Option<usize>,
    pub label: String,
}

#[derive(Clone, Debug)]
pub struct Checked {
    /// How many steps were valid.
    pub steps: u64,
    pub ending: Ending,
}

#[derive(Clone, Debug)]
pub enum Ending {
    Valid,
    Invalid(Box<Rejection>),
    /// With the step that the model could not decide. Without one, the steps could not be read.
    Halted(Halt, Option<Step>),
}

#[derive(Clone, Debug)]
pub struct Rejection {
    /// The first that the model does not allow.
    pub step: Step,
    /// The last few before it.
    pub before: Vec<String>,
    /// `None` if a limit came first.
    pub allowed: Option<Allowed>,
    /// Says which value of the step lies outside the type of its input.
    pub misfit: Option<String>,
    /// The error came after the verdict.
    pub repairs: Result<Repairs, Halt>,
}

/// Some steps in a row, and the position before them.
#[derive(Default)]
struct Stretch {
    start: Position,
    texts: String,
    /// Where each text ends, and its line.
    ends: Vec<(usize, Option<usize>)>,
}

impl Stretch {
    fn steps(&self) -> impl Iterator<Item = (&str, Option<usize>)> {
        let starts = [0].into_iter().chain(self.ends.iter().map(|end| end.0));
        starts.zip(&self.ends).map(|(start, &(end, line))| (&self.texts[start..end], line))
    }
}

impl Follower<'_> {
    /// Follows a sequence from the initial state, and shows each valid step to `keep`.
    ///
    /// Unless it `explains`, a rejection has only its step.
    pub fn check(
        &mut self,
        steps: &mut dyn Steps,
        explains: bool,
        keep: &mut dyn FnMut(&str),
    ) -> Checked {
        self.reset();
        let [mut older, mut newer] =
            [(); 2].map(|()| Stretch { start: self.position().clone(), ..Stretch::default() });
        let mut count = 0;
        let ending = loop {
            let (label, line) = match steps.next() {
                Ok(Some((label, line))) => (self.spelled(label), line),
                Ok(None) => break Ending::Valid,
                Err(halt) => break Ending::Halted(halt, None),
            };
            let is_taken = self.step_as_spelled(&label);
            if !matches!(is_taken, Ok(true)) {
                let step = Step { number: count + 1, line, label: label.into() };
                break match is_taken {
                    Err(halt) => Ending::Halted(halt, Some(step)),
                    Ok(_) => Ending::Invalid(
                        self.reject([&older, &newer], step, explains.then_some(steps)).into(),
                    ),
                };
            }
            keep(&label);
            count += 1;
            newer.texts.push_str(&label);
            newer.ends.push((newer.texts.len(), line));
            if newer.ends.len() == WINDOW {
                std::mem::swap(&mut older, &mut newer);
                newer.start.clone_from(self.position());
                newer.texts.clear();
                newer.ends.clear();
            }
        };
        Checked { steps: count, ending }
    }

    fn reject(
        &mut self,
        past: [&Stretch; 2],
        step: Step,
        rest: Option<&mut dyn Steps>,
    ) -> Rejection {
        let Some(rest) = rest else {
            return Rejection {
                step,
                before: Vec::new(),
                allowed: None,
                misfit: None,
                repairs: Ok(Repairs::default()),
            };
        };
        let first = step.number - past.iter().map(|it| it.ends.len() as u64).sum::<u64>();
        let numbered =
            |((label, line), number): ((&str, _), _)| Step { number, line, label: label.into() };
        let mut known: Vec<_> =
            past.iter().flat_map(|it| it.steps()).zip(first..).map(numbered).collect();
        let before =
            known[known.len().saturating_sub(RECENT)..].iter().map(|it| it.label.clone()).collect();
        known.push(step.clone());
        let (allowed, misfit) = (self.allowed().ok(), self.misfit(&step.label));
        Rejection {
            step,
            before,
            allowed,
            misfit,
            repairs: repairs::find(self, &past[0].start, known, rest),
        }
    }
}
