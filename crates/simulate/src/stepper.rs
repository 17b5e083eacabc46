//! A model at source level, and the plain data that it gives.

use std::fmt::Display;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;
use karri_data::Value;
use karri_lts::{Budget, Halt, Limit};
use karri_process::{Casting, ChoicePlace, Shape};
use karri_source::{Diagnostic, Span};

/// A model at source level. Each answer depends on the state alone.
pub trait Stepper: Send + Sync {
    /// How labels spell the internal action.
    fn internal(&self) -> Arc<str>;

    fn initial(&self, budget: &Budget) -> Result<State, Halt>;

    /// What a state can do. Inputs stay open, and a fault is one of the entries.
    fn moves(&self, state: &State, budget: &Budget) -> Result<Vec<Move>, Halt>;

    /// Makes one of the state's [`moves`](Self::moves).
    fn take(
        &self,
        state: &State,
        id: usize,
        given: Given,
        budget: &Budget,
    ) -> Result<Step, Refusal>;

    /// At most `most` of the tuples that the inputs of a move can take.
    fn values(&self, _: &State, _id: usize, _most: usize, _: &Budget) -> Result<Values, Halt> {
        Ok(Values::of_no_input())
    }

    /// The distinct steps that have a label, in the order of the source, but for those that fault.
    ///
    /// Open inputs take their values from the label. Where it cannot tell, all values are tried, or
    /// a few if nothing bounds them.
    fn steps(&self, state: &State, wanted: Wanted, budget: &Budget) -> Result<Vec<Step>, Halt>;

    /// The sequential processes, from left to right.
    fn processes(&self, state: &State, budget: &Budget) -> Result<Vec<Process>, Halt>;

    /// The same without their offers, which may cost as much as a menu.
    fn places(&self, state: &State, budget: &Budget) -> Result<Vec<Process>, Halt>;

    /// The operators that still run, each before its operands. Empty if the model has none to show.
    fn outline(&self, _: &State) -> Vec<Outline> {
        Vec::new()
    }

    /// What tells the threads of a state's processes. `None` if they always keep their numbers.
    fn shape(&self, _: &State) -> Option<Shape> {
        None
    }

    /// The threads of the first of [`Self::steps`] that `fits`, if the model has a shape.
    fn casting(
        &self,
        _: &State,
        _: Wanted,
        _fits: &dyn Fn(&Step) -> bool,
        _: &Budget,
    ) -> Result<Option<Casting>, Halt> {
        Ok(None)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Wanted<'a> {
    /// As [`Event::label`].
    Label(&'a str),
    /// As [`Event::unhidden`].
    Unhidden(&'a str),
}

impl Wanted<'_> {
    pub fn is(self, event: &Event) -> bool {
        match self {
            Wanted::Label(text) => *event.label == *text,
            Wanted::Unhidden(text) => *event.unhidden == *text,
        }
    }
}

/// What the open inputs of a move take.
#[derive(Clone, Copy, Debug)]
pub enum Given<'a> {
    /// One for each input, as labels show it or as an expression of the model's language.
    Texts(&'a [&'a str]),
    /// Any values that fit, by this seed.
    Random(u64),
}

/// A state of the model, with the values given since the last step to its open choices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub(crate) words: Box<[u64]>,
    pub(crate) chosen: Vec<(ChoicePlace, Vec<Value>)>,
}

impl State {
    pub fn words(&self) -> &[u64] {
        &self.words
    }
}

impl From<&[u64]> for State {
    fn from(words: &[u64]) -> Self {
        State { words: words.into(), chosen: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Visible,
    Hidden,
    /// Gives values to a choice that has too many to list. It is no transition, and leaves every
    /// other move as it was.
    Choice,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub kind: Kind,
    /// After all hiding and renaming.
    pub label: Arc<str>,
    /// The real gate and values.
    pub unhidden: Arc<str>,
    /// Those that meet in it, from left to right. A graph has none.
    pub actions: Vec<SourceAction>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceAction {
    pub process: Arc<str>,
    pub span: Option<Span>,
    /// Its index in the [`Stepper::processes`] of the state before.
    pub unit: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub event: Event,
    pub target: State,
}

/// An entry of a menu.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// What its stepper calls it.
    pub id: usize,
    /// With inputs, its texts are patterns such as `PUT ?n:Nat !TRUE [n < 5]`.
    pub event: Event,
    pub inputs: Vec<Input>,
    /// The first few values that fit.
    pub examples: Values,
    /// The variables that tell it from other moves with the same event.
    pub chosen: Vec<(String, String)>,
    /// Why it cannot be taken.
    pub fault: Option<Diagnostic>,
}

impl Move {
    pub(crate) fn closed(id: usize, event: Event) -> Self {
        let examples = Values::of_no_input();
        Move { id, event, inputs: Vec::new(), examples, chosen: Vec::new(), fault: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub name: String,
    pub sort: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Values {
    /// Each has a value for each input, as labels show it.
    pub tuples: Vec<Vec<String>>,
    /// Whether no other tuple fits.
    pub is_all: bool,
}

impl Values {
    fn of_no_input() -> Self {
        Values { tuples: Vec::new(), is_all: true }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub name: Arc<str>,
    /// Where it waits, or where it stopped.
    pub span: Option<Span>,
    pub is_stopped: bool,
    /// Those that it may still read.
    pub variables: Vec<(String, String)>,
    /// What it is ready for, whether or not its partners are.
    pub offers: Vec<(String, Option<Span>)>,
}

/// A line of a behaviour's outline. Its operands follow it, one deeper.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    pub depth: usize,
    /// How many interleaved copies of it run.
    pub copies: u64,
    pub item: Item,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// An index in [`Stepper::processes`].
    Process(usize),
    Stop,
    /// With the gates on which the operands meet, unless it is all of them.
    Parallel(Option<Vec<String>>, Span),
    /// Its operands are what runs now, and an [`Item::Sequel`].
    Sequence(Span),
    /// What starts once the operand before it has ended.
    Sequel(Process),
    /// Its second operand can interrupt the first.
    Disable(Span),
}

/// Why nothing was done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// In what was asked.
    Mistake(Box<Diagnostic>),
    Halt(Halt),
}

impl From<Diagnostic> for Refusal {
    fn from(mistake: Diagnostic) -> Self {
        Refusal::Mistake(Box::new(mistake))
    }
}

impl From<Halt> for Refusal {
    fn from(halt: Halt) -> Self {
        Refusal::Halt(halt)
    }
}

impl From<Limit> for Refusal {
    fn from(limit: Limit) -> Self {
        Refusal::Halt(limit.into())
    }
}

pub(crate) fn no_such_move() -> Refusal {
    Diagnostic::error("this state has no such move").into()
}

/// The first few labels or values, for a message. `None` if there is none.
pub fn listed(texts: impl ExactSizeIterator<Item = impl Display>) -> Option<String> {
    const MAX_NAMED: usize = 8;
    let count = texts.len();
    let more = (count > MAX_NAMED).then(|| format!("{} more", count - MAX_NAMED));
    let named = texts.take(MAX_NAMED).map(|text| format!("`{text}`"));
    (count > 0).then(|| named.chain(more).collect::<Vec<_>>().join(", "))
}

/// Keeps the first of each.
pub(crate) fn distinct<T: Clone + Eq + Hash>(mut items: Vec<T>) -> Vec<T> {
    if items.len() > 1 {
        let mut seen = HashSet::default();
        items.retain(|item| seen.insert(item.clone()));
    }
    items
}
