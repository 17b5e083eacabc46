//! Paints a drawing: arrows, then labels over them, then states.

use std::f64::consts::FRAC_PI_4;

use karri_picture::{Colour, Paint, Pen, Point, Rect, Scene, Size, Tag};

use crate::looks::{ENTRY, STATE_FONT, StateLook, StepLook};
use crate::palette::Palette;
use crate::{Arrow, Drawing, legend};

const MARGIN: f64 = 14.0;

/// What a picture tells beside the graph.
#[derive(Clone, Debug, Default)]
pub struct Accents {
    pub title: String,
    /// The steps of a path that stands out.
    pub lit: Vec<usize>,
    /// By step, or else empty. The tags of an arrow's steps all enclose it, the first innermost.
    pub tags: Vec<Tag>,
    /// Whether states are blank, as their numbers mean nothing.
    pub unnumbered: bool,
    /// The index of a state that the picture is about.
    pub focus: Option<usize>,
    /// A larger page of PDF or PostScript shrinks to this.
    pub fit: Option<Size>,
}

impl Accents {
    /// By step, whether it is lit.
    pub(crate) fn lights(&self, steps: usize) -> Vec<bool> {
        let mut lights = vec![false; steps];
        self.lit.iter().filter(|&&step| step < steps).for_each(|&step| lights[step] = true);
        lights
    }
}

impl Drawing {
    pub fn scene(&self, accents: &Accents) -> Scene {
        let mut scene = Scene::new(&accents.title, self.extent());
        scene.fit = accents.fit;
        let (palette, lights) = (self.palette(accents), accents.lights(self.figure.steps.len()));
        let look = |index: usize| {
            let Arrow { hidden, steps, .. } = &self.arrows[index];
            StepLook::of(*hidden, steps.iter().any(|&s| lights[s])).in_colour(palette.colour(index))
        };
        if let Some(&centre) = accents.focus.and_then(|state| self.layout.centres.get(state)) {
            scene.circle(centre, self.radius + 6.0, Paint::fill(Colour::Mark));
        }
        let arrows = || self.arrows.iter().zip(&self.layout.routes).enumerate();
        let is_tagged = !accents.tags.is_empty();
        for (index, (arrow, route)) in arrows().filter(|_| !is_tagged) {
            let tag = Tag::new("arrow", index).tooltip(self.tooltip(arrow));
            scene.group(tag, |scene| look(index).paint(scene, &route.path, route.tip));
        }
        for (index, (arrow, route)) in arrows() {
            let tags = arrow.steps.iter().rev().filter_map(|&step| accents.tags.get(step).cloned());
            let own = (!is_tagged).then(|| Tag::new("label", index).tooltip(self.tooltip(arrow)));
            scene.groups(tags.chain(own), |scene| {
                if is_tagged {
                    look(index).paint(scene, &route.path, route.tip);
                }
                scene.lines(route.label, &arrow.lines, look(index).pen().haloed());
            });
        }
        if let Some([from, tip]) = self.entry() {
            let look = StepLook { line: Colour::Accent, width: 2.0, hidden: false };
            look.paint_straight(&mut scene, from, tip);
            scene.bounds = scene.bounds.union(Rect::around(from, Size::default()));
        }
        for state in self.far_to_near() {
            self.paint_state(&mut scene, state, accents);
        }
        let has_path = !accents.lit.is_empty();
        scene.group(Tag::new("legend", ""), |scene| {
            legend::add(scene, &self.figure, &palette, has_path)
        });
        scene.bounds = scene.bounds.grown(MARGIN);
        scene
    }

    /// A path stands out only among plain steps.
    pub(crate) fn palette(&self, accents: &Accents) -> Palette {
        if accents.lit.is_empty() { Palette::of(self) } else { Palette::default() }
    }

    /// A label may have been moved since the layout was measured.
    fn extent(&self) -> Rect {
        let labels = self.arrows.iter().zip(&self.layout.routes);
        labels.fold(self.layout.bounds, |all, (a, route)| {
            all.union(Rect::around(route.label, a.size))
        })
    }

    fn tooltip(&self, arrow: &Arrow) -> String {
        let [from, to] = [arrow.from, arrow.to].map(|state| self.figure.states[state].text());
        format!("{from} → {to}\n{}", arrow.labels(&self.figure).join("\n"))
    }

    fn far_to_near(&self) -> Vec<usize> {
        let mut states: Vec<usize> = (0..self.figure.states.len()).collect();
        if let Some(space) = &self.space {
            let depth = |&state: &usize| self.camera.depth(space[state]);
            states.sort_by(|first, second| depth(second).total_cmp(&depth(first)));
        }
        states
    }

    fn paint_state(&self, scene: &mut Scene, index: usize, accents: &Accents) {
        let (state, centre) = (&self.figure.states[index], self.layout.centres[index]);
        let is_initial = self.figure.initial == Some(index);
        let look = StateLook::of(state.kind, is_initial);
        let text = if accents.unnumbered { String::new() } else { state.text() };
        let name = (!accents.unnumbered).then(|| format!("state {text}"));
        let facts = [name.as_deref(), is_initial.then_some("initial"), state.kind.meaning()];
        let tooltip = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        scene.group(Tag::new("state", state.number).tooltip(tooltip), |scene| {
            look.paint(scene, centre, self.radius);
            scene.text(centre, &text, Pen::new(STATE_FONT, look.text).centred());
        });
    }

    /// The start and the tip of the arrow to the initial state: from above, unless that is in use.
    pub fn entry(&self) -> Option<[Point; 2]> {
        let initial = self.figure.initial?;
        let centre = self.layout.centres[initial];
        let reach = self.radius + ENTRY;
        let mut obstacles: Vec<Rect> = Vec::new();
        for (arrow, route) in self.arrows.iter().zip(&self.layout.routes) {
            obstacles.push(Rect::around(route.label, arrow.size));
            let ends = [(arrow.from, route.path.first()), (arrow.to, Some(&route.tip))];
            for end in ends.into_iter().filter(|end| end.0 == initial).filter_map(|end| end.1) {
                let near = centre + (*end - centre).unit() * (self.radius + ENTRY / 2.0);
                obstacles.push(Rect::around(near, Size::new(12.0, 12.0)));
            }
        }
        let others = self.layout.centres.iter().filter(|&&other| other != centre);
        obstacles.extend(others.map(|&at| Rect::around(at, Size::default()).grown(self.radius)));
        let crowding = |direction: &Point| {
            let middle = centre + *direction * (self.radius + ENTRY / 2.0);
            let room = Rect::around(middle, Size::new(14.0, 14.0));
            obstacles.iter().map(|obstacle| obstacle.overlap(&room)).sum::<f64>()
        };
        let eighths = [0.0, -2.0, -1.0, 1.0, 2.0, -3.0, 3.0, 4.0].map(|turn: f64| turn * FRAC_PI_4);
        let directions = eighths.map(|angle| Point::new(angle.sin(), -angle.cos()));
        let best = directions.into_iter().min_by(|a, b| crowding(a).total_cmp(&crowding(b)))?;
        Some([centre + best * reach, centre + best * (self.radius + 1.0)])
    }
}
