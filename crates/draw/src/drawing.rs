//! A figure with a place for everything, which the user may change.

use std::collections::HashMap;

use karri_arrange::{self as arrange, Camera, Course, Diagram, Edge, Layout, Node, Point, Point3};
use karri_lts::{Budget, Limit};
use serde::{Deserialize, Serialize};

use crate::looks::STATE_FONT;
use crate::{Arrow, Figure, MOST_STATES, MOST_STEPS, Saved, SavedArrow, SavedState};

const LEAST_RADIUS: f64 = 11.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    #[default]
    Layered,
    Diamonds,
    #[serde(rename = "diamonds-3d")]
    Diamonds3d,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    TooLarge { states: usize, steps: usize },
    Limit(Limit),
}

impl From<Limit> for Refusal {
    fn from(limit: Limit) -> Self {
        Refusal::Limit(limit)
    }
}

#[derive(Clone, Debug)]
pub struct Drawing {
    pub figure: Figure,
    pub arrows: Vec<Arrow>,
    /// Centres by state, and routes by arrow.
    pub layout: Layout,
    /// Of every state.
    pub radius: f64,
    pub method: Method,
    pub camera: Camera,
    /// The places in three dimensions, of which the centres are the camera's view.
    pub space: Option<Vec<Point3>>,
    /// By arrow: whether the user chose its bends, which then outlast a move of its states.
    pub(crate) pinned: Vec<bool>,
    /// Whether another program's layers would do as well as these places.
    pub(crate) is_automatic: bool,
    diagram: Diagram,
}

impl Drawing {
    pub fn new(
        figure: Figure,
        method: Method,
        camera: Camera,
        budget: &Budget,
    ) -> Result<Drawing, Refusal> {
        let mut drawing = Drawing::unplaced(figure, method, camera)?;
        let diagram = &drawing.diagram;
        match method {
            Method::Layered => drawing.layout = arrange::layered(diagram, budget)?,
            Method::Diamonds => drawing.route(&arrange::diamonds(diagram, budget)?, &[], budget)?,
            Method::Diamonds3d => {
                drawing.space = Some(arrange::diamonds_3d(diagram, budget)?);
                drawing.turn(camera, budget)?;
            }
        }
        drawing.is_automatic = method == Method::Layered;
        Ok(drawing)
    }

    /// What `saved` knows keeps its place, and other states go near their neighbours.
    pub fn placed(figure: Figure, saved: &Saved, budget: &Budget) -> Result<Drawing, Refusal> {
        let mut drawing = Drawing::unplaced(figure, saved.method, saved.camera)?;
        let (camera, is_solid) = (saved.camera, saved.method == Method::Diamonds3d);
        let known: HashMap<u32, &SavedState> = saved.states.iter().map(|s| (s.number, s)).collect();
        let place =
            |state: &SavedState| Point3 { x: state.x, y: state.y, z: state.z.unwrap_or(0.0) };
        let places: Vec<Option<Point3>> =
            drawing.figure.states.iter().map(|s| known.get(&s.number).map(|s| place(s))).collect();
        let view = |at: Point3| if is_solid { camera.project(at) } else { Point::new(at.x, at.y) };
        let seen: Vec<Option<Point>> = places.iter().map(|place| place.map(view)).collect();
        let centres = arrange::extend(&drawing.diagram, &seen, budget)?;
        if is_solid {
            let lift = |(place, &centre): (&Option<Point3>, _)| {
                place.unwrap_or_else(|| camera.unproject(centre, 0.0))
            };
            drawing.space = Some(places.iter().zip(&centres).map(lift).collect());
        }

        let known: HashMap<_, &SavedArrow> =
            saved.arrows.iter().flatten().map(|a| ((a.from, a.to, a.hidden), a)).collect();
        let Drawing { figure, arrows, pinned, .. } = &mut drawing;
        let course = |(arrow, pinned): (&Arrow, &mut bool)| {
            let [from, to] = [arrow.from, arrow.to].map(|state| figure.states[state].number);
            let saved = known.get(&(from, to, arrow.hidden))?;
            *pinned = saved.pinned;
            let label = saved.label_at.filter(|_| saved.labels == arrow.labels(figure));
            let point = |[x, y]: [f64; 2]| Point::new(x, y);
            let bends = saved.bends.as_ref()?.iter().copied().map(point).collect();
            Some(Course { bends, label: label.map(point) })
        };
        let kept: Vec<Option<Course>> = arrows.iter().zip(pinned).map(course).collect();
        drawing.route(&centres, &kept, budget)?;
        Ok(drawing)
    }

    fn unplaced(figure: Figure, method: Method, camera: Camera) -> Result<Drawing, Refusal> {
        let (states, steps) = (figure.states.len(), figure.steps.len());
        if states > MOST_STATES || steps > MOST_STEPS {
            return Err(Refusal::TooLarge { states, steps });
        }
        let needed = figure.states.iter().map(|state| STATE_FONT.width(&state.text()) / 2.0 + 4.5);
        let radius = needed.fold(LEAST_RADIUS, f64::max).ceil();
        let arrows = Arrow::all(&figure, method);
        let mut actions = HashMap::new();
        let edge = |arrow: &Arrow| {
            let (mut labels, next) = (arrow.labels(&figure), actions.len() as u32);
            labels.sort_unstable();
            let action = *actions.entry((arrow.hidden, labels)).or_insert(next);
            Edge { from: arrow.from, to: arrow.to, label: arrow.size, action }
        };
        let diagram = Diagram {
            nodes: (0..states).map(|_| Node::circle(radius)).collect(),
            edges: arrows.iter().map(edge).collect(),
            clusters: Vec::new(),
            root: figure.top(),
        };
        let (pinned, layout) = (vec![false; arrows.len()], Layout::default());
        let (space, is_automatic) = (None, false);
        Ok(Drawing {
            figure,
            arrows,
            layout,
            radius,
            method,
            camera,
            space,
            pinned,
            is_automatic,
            diagram,
        })
    }

    /// Only the arrows of the state get new routes. In three dimensions, it keeps its depth.
    pub fn move_state(&mut self, state: usize, to: Point, budget: &Budget) -> Result<(), Limit> {
        let mut centres = self.layout.centres.clone();
        let shift = to - std::mem::replace(&mut centres[state], to);
        let course = |index: usize, arrow: &Arrow| {
            let mut course = self.layout.routes[index].course();
            if arrow.from == arrow.to {
                course.bends.iter_mut().chain(&mut course.label).for_each(|p| *p = *p + shift);
                return Some(course);
            }
            self.pinned[index].then_some(Course { label: None, ..course })
        };
        let own =
            self.arrows.iter().enumerate().filter(|(_, it)| [it.from, it.to].contains(&state));
        let changed = own.map(|(index, arrow)| (index, course(index, arrow))).collect();
        self.reroute(&centres, changed, budget)?;
        if let Some(space) = &mut self.space {
            space[state] = self.camera.unproject(to, self.camera.depth(space[state]));
        }
        Ok(())
    }

    /// Makes an arrow pass through these points, or else take the course that suits it.
    pub fn bend(
        &mut self,
        arrow: usize,
        bends: Option<Vec<Point>>,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.pinned[arrow] = bends.is_some();
        let course = bends.map(|bends| Course { bends, label: None });
        self.reroute(&self.layout.centres.clone(), vec![(arrow, course)], budget)
    }

    /// Bends lie in the plane of one view, so they are lost. A flat drawing stays as it is.
    pub fn turn(&mut self, camera: Camera, budget: &Budget) -> Result<(), Limit> {
        let Some(space) = &self.space else { return Ok(()) };
        self.route(&camera.views(space), &[], budget)?;
        self.camera = camera;
        self.pinned.fill(false);
        Ok(())
    }

    fn reroute(
        &mut self,
        centres: &[Point],
        changed: Vec<(usize, Option<Course>)>,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.layout =
            arrange::reroute(&self.diagram, centres, &self.layout.routes, changed, budget)?;
        self.is_automatic = false;
        Ok(())
    }

    fn route(
        &mut self,
        centres: &[Point],
        kept: &[Option<Course>],
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.layout = arrange::route(&self.diagram, centres, kept, budget)?;
        self.is_automatic = false;
        Ok(())
    }
}
