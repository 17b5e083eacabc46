//! From a drawing to its saved layout.

use std::collections::HashSet;

use crate::{Drawing, Kind, Point, Saved, SavedArrow, SavedState};

impl Drawing {
    pub fn saved(&self) -> Saved {
        let round = |length: f64| (length * 100.0).round() / 100.0;
        let pair = |point: &Point| [point.x, point.y].map(round);
        let states = self.figure.states.iter().enumerate().map(|(index, state)| {
            let solid = self.space.as_ref().map(|space| space[index]);
            let flat = solid.map_or(self.layout.centres[index], |at| Point::new(at.x, at.y));
            let ([x, y], z) = (pair(&flat), solid.map(|at| round(at.z)));
            let unexplored = state.kind == Kind::Unexplored;
            SavedState { number: state.number, x, y, z, unexplored }
        });
        let arrows = self.arrows.iter().enumerate().map(|(index, arrow)| SavedArrow {
            from: self.figure.states[arrow.from].number,
            to: self.figure.states[arrow.to].number,
            hidden: arrow.hidden,
            labels: arrow.labels(&self.figure).into_iter().map(str::to_owned).collect(),
            bends: Some(self.layout.routes[index].bends.iter().map(pair).collect()),
            label_at: Some(pair(&self.layout.routes[index].label)),
            pinned: self.pinned[index],
        });
        let (states, arrows) = (states.collect(), Some(arrows.collect()));
        Saved { method: self.method, camera: self.camera, states, arrows }
    }

    /// The text of a layout file. It names states by their numbers, so it lacks those with none.
    pub fn layout_file(&self) -> String {
        let unnumbered = self.figure.states.iter().filter(|state| state.name.is_some());
        let least = unnumbered.map(|state| state.number).min().unwrap_or(u32::MAX);
        let mut saved = self.saved();
        let cut = saved.arrows.iter().flatten().filter(|arrow| arrow.to >= least);
        let cut: HashSet<u32> = cut.map(|arrow| arrow.from).collect();
        saved.states.iter_mut().for_each(|state| state.unexplored |= cut.contains(&state.number));
        saved.states.retain(|state| state.number < least);
        saved.arrows.iter_mut().for_each(|all| all.retain(|it| it.from.max(it.to) < least));
        saved.to_text()
    }
}
