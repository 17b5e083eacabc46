//! The room that each level leaves to an edge, as gates that its curve must pass.
//!
//! Edges are drawn one by one. Each may use the slack round its lanes, and then leaves its lanes
//! and its label where its curve went.

use super::heights::Band;
use super::levels::{Kind, LABEL_GAP, Levels};
use crate::{ARROW, Point, Rect};

/// The least room between an edge and a node or label.
const CLEARANCE: f64 = 4.0;
/// The same for a label that is not its own: more than `LABEL_GAP`, to tell whose it is.
const ESTRANGED: f64 = 11.0;
/// The least room between two edges.
const LANE: f64 = 7.0;

/// A stretch of a horizontal line.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    pub y: f64,
    pub low: f64,
    pub high: f64,
    /// The x of the bend that takes a curve through.
    pub x: f64,
    /// From this gate to one above (-1) or below (1) where a bend is to be tried first.
    pub prior: isize,
}

impl Gate {
    /// From `low` to `high`, but wide enough for its bend.
    pub fn new(bend: Point, low: f64, high: f64) -> Self {
        Gate {
            y: bend.y,
            low: low.min(bend.x - 1.0),
            high: high.max(bend.x + 1.0),
            x: bend.x,
            prior: 0,
        }
    }
}

pub(super) struct Rows<'a> {
    pub levels: &'a Levels,
    bands: &'a [Band],
    x: Vec<f64>,
    /// The vertices on the left and on the right. Edges cross the borders of clusters freely.
    neighbours: Vec<[Option<usize>; 2]>,
    /// From where to where each vertex takes its level, with its line, and without.
    spans: Vec<[f64; 2]>,
    bodies: Vec<[f64; 2]>,
    /// The nearest node or label, on the left and on the right.
    solids: Vec<[Option<usize>; 2]>,
    /// The same for nodes.
    nodes: Vec<[Option<usize>; 2]>,
    /// The left and the right of the whole picture.
    pub sides: [f64; 2],
}

impl<'a> Rows<'a> {
    pub fn new(levels: &'a Levels, bands: &'a [Band], x: Vec<f64>) -> Self {
        let spans = levels.vertices.iter().zip(&x).map(|(at, x)| [x - at.left, x + at.right]);
        let spans: Vec<[f64; 2]> = spans.collect();

        Rows {
            levels,
            bands,
            x,
            neighbours: nearest(levels, |kind| !kind.is_border()),
            bodies: spans.clone(),
            solids: nearest(levels, |kind| matches!(kind, Kind::Node | Kind::Label)),
            nodes: nearest(levels, |kind| kind == Kind::Node),
            sides: extent(spans.as_flattened()),
            spans,
        }
    }

    /// Counts a label that is in no level as part of the picture.
    pub fn widen(&mut self, label: Rect) {
        self.sides = [self.sides[0].min(label.min.x), self.sides[1].max(label.max.x)];
    }

    pub fn band(&self, vertex: usize) -> &Band {
        &self.bands[self.levels.vertices[vertex].level]
    }

    pub fn point(&self, vertex: usize) -> Point {
        Point::new(self.x[vertex], self.band(vertex).middle)
    }

    /// The gate at the border of a node's level, for an edge that goes on to `next`.
    pub fn exit(&self, node: usize, next: Point) -> Gate {
        let centre = self.point(node);
        let (low, high) = between(&self.spans, self.nodes[node], 0.0);
        let own = &self.levels.vertices[node];
        // Only loops make a node wider on one side, and edges keep away from that.
        let (radius, half) = (own.left.min(own.right), self.band(node).half);
        let low = if own.left > radius { centre.x - radius } else { low };
        let high = if own.right > radius { centre.x + radius } else { high };
        // The bend that this may take must leave room for an arrow.
        let least = if own.left == own.right { 0.0 } else { radius.min(half) + ARROW + 1.0 };
        let drop = (half.max(least) + 1.0).copysign(next.y - centre.y);
        // Edges that slant more leave further out, so they do not meet at the corner.
        let slant = (next.x - centre.x) * drop / (next.y - centre.y);
        let room = if slant < 0.0 { centre.x - low } else { high - centre.x };
        let aside = slant / (1.0 + (slant / room).powi(2)).sqrt();
        Gate::new(centre + Point::new(aside, drop), low, high)
    }

    /// The gates of a lane or label at the top, middle and bottom of its level.
    pub fn passage(&self, vertex: usize) -> [Gate; 3] {
        let (own, band, point) =
            (&self.levels.vertices[vertex], self.band(vertex), self.point(vertex));
        let (mut low, mut high) = between(&self.spans, self.solids[vertex], 2.0 * CLEARANCE);
        let [before, after] = self.neighbours[vertex];
        let (near_low, near_high) = between(&self.spans, [before, after], ESTRANGED);
        if own.left > 0.0 {
            low = low.max(near_low) + own.left;
        }
        if own.right > 0.0 {
            high = high.min(near_high) - own.right;
        }
        let middle_low = before.map_or(low, |other| low.max(self.x[other] + LANE));
        let middle_high = after.map_or(high, |other| high.min(self.x[other] - LANE));
        let rim = |y: f64, prior| Gate { prior, ..Gate::new(Point::new(point.x, y), low, high) };
        [rim(band.top(), 1), Gate::new(point, middle_low, middle_high), rim(band.bottom(), -1)]
    }

    /// Notes the x at which a curve passed the top of the level, the top, middle and bottom of the
    /// vertex, and the bottom of the level. Returns the centre of the label, if the vertex has one.
    pub fn settle(&mut self, vertex: usize, passed: [f64; 5]) -> Option<Point> {
        let own = &self.levels.vertices[vertex];
        let ([low, high], middle) = (extent(&passed), passed[2]);
        self.x[vertex] = middle;
        self.spans[vertex] = [low, high];
        (own.kind == Kind::Label).then(|| {
            let width = own.left + own.right - LABEL_GAP;
            let [before, after] = extent(&passed[1..4]);
            let wanted = if own.left > 0.0 { before - own.left } else { after + LABEL_GAP };
            let left = self.put_label(vertex, wanted, width);
            self.spans[vertex] = [low.min(left), high.max(left + width)];
            Point::new(left + width / 2.0, self.band(vertex).middle)
        })
    }

    /// The left of a label, as near to `wanted` as the other labels allow.
    pub fn put_label(&mut self, vertex: usize, wanted: f64, width: f64) -> f64 {
        let (low, high) = between(&self.bodies, self.solids[vertex], ESTRANGED);
        let left = wanted.min(high - width).max(low);
        self.bodies[vertex] = [left, left + width];
        left
    }
}

/// The least and the greatest.
fn extent(values: &[f64]) -> [f64; 2] {
    values.iter().fold([values[0]; 2], |[low, high], &value| [low.min(value), high.max(value)])
}

/// For each vertex, the nearest of some kinds on its left and on its right.
fn nearest(levels: &Levels, counts: fn(Kind) -> bool) -> Vec<[Option<usize>; 2]> {
    let mut nearest = vec![[None; 2]; levels.vertices.len()];
    for row in &levels.rows {
        let mut last = [None; 2];
        for (&forwards, &backwards) in row.iter().zip(row.iter().rev()) {
            for (side, vertex) in [forwards, backwards].into_iter().enumerate() {
                nearest[vertex][side] = last[side];
                if counts(levels.vertices[vertex].kind) {
                    last[side] = Some(vertex);
                }
            }
        }
    }
    nearest
}

/// The free stretch between two vertices, less a margin.
fn between(spans: &[[f64; 2]], [left, right]: [Option<usize>; 2], margin: f64) -> (f64, f64) {
    (
        left.map_or(f64::NEG_INFINITY, |vertex| spans[vertex][1] + margin),
        right.map_or(f64::INFINITY, |vertex| spans[vertex][0] - margin),
    )
}
