//! From a drawing to its saved layout.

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
            SavedState { number: state.number, x, y, z, unexplored, way: None }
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
}
