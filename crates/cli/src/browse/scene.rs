//! A drawing as the page takes it, and the difference between two.

use std::collections::HashMap;

use karri::browsing::{Board, Id};
use karri::drawing::{Kind, Method, Point};
use serde::Serialize;

use super::request::Angles;

#[derive(Clone, Serialize)]
pub struct Scene {
    style: Method,
    #[serde(skip_serializing_if = "Option::is_none")]
    camera: Option<Angles>,
    /// The arrow that points at the initial state.
    entry: Option<[[f64; 2]; 2]>,
    states: Vec<State>,
    edges: Vec<Edge>,
    labels: Vec<Label>,
}

/// By index, what has changed.
#[derive(Serialize)]
pub struct Patch {
    #[serde(skip_serializing_if = "Option::is_none")]
    camera: Option<Angles>,
    entry: Option<[[f64; 2]; 2]>,
    states: Vec<(usize, State)>,
    edges: Vec<(usize, Edge)>,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct State {
    id: Id,
    name: String,
    at: [f64; 2],
    radius: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<[f64; 3]>,
    kind: Kind,
    beyond: usize,
    is_unfolded: bool,
}

#[derive(Clone, PartialEq, Serialize)]
struct Edge {
    from: usize,
    to: usize,
    label: usize,
    path: Vec<[f64; 2]>,
    tip: [f64; 2],
    at: [f64; 2],
    bends: Vec<[f64; 2]>,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Label {
    texts: Vec<String>,
    lines: Vec<String>,
    size: [f64; 2],
    is_hidden: bool,
    /// On light paper, and on dark.
    #[serde(skip_serializing_if = "Option::is_none")]
    colours: Option<[String; 2]>,
}

/// Further digits would double the size of a scene, and show nothing.
fn short(number: f64) -> f64 {
    (number * 10.0).round() / 10.0
}

fn pair(point: &Point) -> [f64; 2] {
    [short(point.x), short(point.y)]
}

impl Scene {
    pub fn new(Board { drawing, states, .. }: &Board) -> Self {
        let state = |index: usize| {
            let (drawn, shown) = (&drawing.figure.states[index], &states[index]);
            let place = drawing.space.as_ref().map(|space| space[index]);
            State {
                id: shown.id,
                name: drawn.text(),
                at: pair(&drawing.layout.centres[index]),
                radius: drawing.radius,
                place: place.map(|it| [it.x, it.y, it.z].map(short)),
                kind: drawn.kind,
                beyond: shown.beyond,
                is_unfolded: shown.is_unfolded,
            }
        };
        let (mut labels, mut indices) = (Vec::new(), HashMap::new());
        let arrows = drawing.arrows.iter().zip(&drawing.layout.routes).zip(drawing.colours());
        let edges = arrows.map(|((arrow, route), colour)| {
            let texts: Vec<_> =
                arrow.steps.iter().map(|&it| &drawing.figure.steps[it].label).collect();
            let label = *indices.entry((texts, arrow.hidden)).or_insert_with_key(|(texts, _)| {
                labels.push(Label {
                    texts: texts.iter().map(|&text| text.clone()).collect(),
                    lines: arrow.lines.clone(),
                    size: [short(arrow.size.width), short(arrow.size.height)],
                    is_hidden: arrow.hidden,
                    colours: colour.map(|it| [it.light(), it.dark()]),
                });
                labels.len() - 1
            });
            let [path, bends] = [&route.path, &route.bends].map(|it| it.iter().map(pair).collect());
            let (tip, at) = (pair(&route.tip), pair(&route.label));
            Edge { from: arrow.from, to: arrow.to, label, path, tip, at, bends }
        });
        let (edges, camera) = (edges.collect(), drawing.camera);
        let camera =
            drawing.space.is_some().then_some(Angles { yaw: camera.yaw, pitch: camera.pitch });
        let states = (0..states.len()).map(state).collect();
        let entry = drawing.entry().map(|ends| ends.each_ref().map(pair));
        Scene { style: drawing.method, camera, entry, states, edges, labels }
    }

    /// There is one only between scenes of the same shape.
    pub fn patch_to(&self, new: &Scene) -> Option<Patch> {
        let shape = |scene: &Scene| (scene.style, scene.states.len(), scene.edges.len());
        (shape(self) == shape(new) && self.labels == new.labels).then(|| Patch {
            camera: new.camera,
            entry: new.entry,
            states: changes(&self.states, &new.states),
            edges: changes(&self.edges, &new.edges),
        })
    }
}

fn changes<T: Clone + PartialEq>(old: &[T], new: &[T]) -> Vec<(usize, T)> {
    let changed = new.iter().enumerate().filter(|&(index, item)| *item != old[index]);
    changed.map(|(index, item)| (index, item.clone())).collect()
}
