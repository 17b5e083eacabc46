//! What is too large to draw, and what to try instead.

use std::path::Path;

use karri_formats::is_known_large;
use karri_lts::Budget;
use karri_source::Diagnostic;

use super::selection::LARGEST;
use super::{Placing, Request};
use crate::Loader;
use crate::loader::{Language, is_stream};

/// A file with fewer states and transitions is read in a moment, and then gets a depth that fits.
const QUICKLY_READ: u64 = 2_000_000;

impl Loader<'_> {
    /// Fails now if this is a graph file that is far too large. [`Self::draw`] finds that too, but
    /// opening such a file takes long.
    pub fn check_drawable(
        &self,
        model: &Path,
        request: Request,
        budget: &Budget,
    ) -> Result<(), Diagnostic> {
        let Ok(Language::Graph(format)) = Language::of(model) else { return Ok(()) };
        let is_whole = matches!(
            request,
            Request { placing: Placing::By(_), around: None, reduction: None, .. }
        );
        let enough = |states: u64, transitions: u64| {
            states > LARGEST.0 as u64 && states.saturating_add(transitions) > QUICKLY_READ
        };
        if is_whole
            && !is_stream(model)
            && is_known_large(model, format, self.files, enough, budget)
        {
            return Err(request.refusal(LARGEST, Some(1)));
        }
        Ok(())
    }
}

impl Request<'_> {
    /// For more than so many states or steps, with a depth to propose.
    pub(super) fn refusal(self, (states, steps): (usize, usize), depth: Option<u32>) -> Diagnostic {
        let what = if self.around.is_some() { "neighbourhood" } else { "graph" };
        let part = match (depth, self.around) {
            (None, _) => "make the model's data or ranges smaller".to_owned(),
            (Some(depth), Some(_)) => format!("give `--depth {depth}`"),
            (Some(depth), None) => format!(
                "add `--depth {depth}` for its start, or `--around STATE --depth 1` for any state"
            ),
        };
        let smaller = match self.reduction {
            None => {
                "if it is finite, add `--reduce divbranching`, and `--hide GATE` for any detail"
            }
            Some(_) => "hide more gates with `--hide GATE`",
        };
        let ways = [&part, smaller, "unfold it a step at a time in `karri ui`"];
        let limits = format!("{states} states or {steps} transitions");
        Diagnostic::error(format!("this {what} is too large to draw: it has more than {limits}"))
            .help(ways.join(";\nor "))
    }
}
