//! The split of visible labels into inputs and outputs, as `.io` files give it.

use karri_labels::{Matching, Selection, gate};
use karri_lts::Action;
use karri_source::{Diagnostic, FileId, Sources};

/// From the side of the implementation: the tester sends its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Input,
    Output,
}

/// Which labels are inputs. By default, those with a `?` in their first word.
#[derive(Clone, Debug, Default)]
pub struct Directions {
    pub inputs: Option<Selection>,
}

impl Directions {
    /// Reads `input` or `output`, then a pattern a line. All other labels go the other way.
    pub fn parse(
        sources: &Sources,
        file: FileId,
        matching: Matching,
    ) -> Result<Self, Vec<Diagnostic>> {
        let inputs = Selection::parse_either(sources, file, ["input", "output"], matching)?;
        Ok(Directions { inputs: Some(inputs) })
    }

    /// It runs the patterns, so callers ask once for each label.
    pub fn of(&self, label: &str) -> Result<Direction, Diagnostic> {
        let is_input = match &self.inputs {
            // A list of outputs need not name termination, which no tester can send.
            Some(inputs) if inputs.is_all_but && Action::read(label).is_exit() => {
                inputs.contains(label).map(|_| false)?
            }
            Some(inputs) => inputs.contains(label)?,
            None => gate(label).contains('?'),
        };
        Ok(if is_input { Direction::Input } else { Direction::Output })
    }
}
