//! The direction of each label, asked of the patterns only once.

use foldhash::{HashMap, HashSet};
use karri_lts::{Action, Halt};
use karri_testcase::{Direction, Directions};

/// Past so many labels, their directions are forgotten.
const MAX_KNOWN: usize = 1 << 15;

pub(crate) struct Sides {
    directions: Directions,
    /// These come before the patterns: labels, and then the gates of inputs.
    presumed: HashMap<String, Direction>,
    input_gates: HashSet<String>,
    known: HashMap<Box<str>, Direction>,
}

impl Sides {
    pub fn new(directions: Directions) -> Self {
        let (presumed, input_gates, known) = Default::default();
        Sides { directions, presumed, input_gates, known }
    }

    /// Lets these labels go these ways. A gate of which all are inputs has only inputs.
    pub fn presume(&mut self, mut labels: Vec<(String, Direction)>) {
        // One that goes both ways is an output, whatever the order in which they came.
        labels.sort_by_key(|it| it.1 == Direction::Output);
        for (label, direction) in labels {
            match direction {
                Direction::Input => self.input_gates.insert(Action::first_word(&label).into()),
                Direction::Output => self.input_gates.remove(Action::first_word(&label)),
            };
            self.presumed.insert(label, direction);
        }
        self.known.clear();
    }

    pub fn of(&mut self, label: &str) -> Result<Direction, Halt> {
        if let Some(&known) = self.known.get(label) {
            return Ok(known);
        } else if self.known.len() > MAX_KNOWN {
            self.known.clear();
        }
        let direction = match self.presumed.get(label) {
            Some(&presumed) => presumed,
            None if self.input_gates.contains(Action::first_word(label)) => Direction::Input,
            None => self.directions.of(label).map_err(|error| Halt::Fault(error.into()))?,
        };
        self.known.insert(label.into(), direction);
        Ok(direction)
    }

    /// The labels that were last asked for, in no order.
    pub fn met(&self) -> impl Iterator<Item = &str> {
        self.known.keys().map(|label| &**label)
    }
}
