//! Some states of an atlas as a figure, the same for the graph view and for `draw`.

use std::collections::HashMap;

use karri_draw::{Figure, Kind, State, Step};
use karri_lts::Label;

use super::atlas::{Arrow, Atlas, Id};

impl Atlas<'_> {
    /// States that were expanded, with at most `most_parallel` steps from one to another. It sorts
    /// `ids` into the order of the figure, which is that of their numbers.
    pub fn figure(&self, ids: &mut [Id], most_parallel: usize) -> Figure {
        ids.sort_by_cached_key(|&id| (self.number(id).unwrap_or(u32::MAX), id));
        let indices: HashMap<Id, usize> = ids.iter().copied().zip(0..).collect();
        let mut figure = Figure { initial: indices.get(&0).copied(), ..Figure::default() };
        // By target: the last source, and how many steps that has to it.
        let mut parallel = vec![(usize::MAX, 0); ids.len()];
        for (from, &id) in ids.iter().enumerate() {
            let before = figure.steps.len();
            for &Arrow { label, target } in self.arrows(id) {
                let Some(&to) = indices.get(&target) else { continue };
                parallel[to] = (from, if parallel[to].0 == from { parallel[to].1 + 1 } else { 1 });
                if parallel[to].1 <= most_parallel {
                    let (hidden, label) = (label == Label::INTERNAL, self.text(label).to_string());
                    figure.steps.push(Step { from, to, label, hidden });
                }
            }
            let has_more = figure.steps.len() - before < self.arrows(id).len();
            let kind = if has_more { Kind::Unexplored } else { self.kind(id) };
            let name = self.number(id).is_none().then(|| self.name(id));
            figure.states.push(State { number: self.key(id), name, kind });
        }
        figure
    }
}
