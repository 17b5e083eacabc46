//! How bad a picture with straight edges looks, counted in crossings.

use super::events::Events;
use crate::{Diagram, Point, Rect};

/// For an edge of the usual length, and in proportion for others.
const LENGTH: f64 = 1.0;
const RISING: f64 = 7.0;
const ABOVE_ROOT: f64 = 12.0;
const THIN: f64 = 20.0;
const GRAZE: f64 = 8.0;
const TOUCH: f64 = 30.0;
/// Two edges of a node make a thin angle if its sine is below this.
const THIN_SINE: f64 = 0.35;

pub(super) struct Judge<'a> {
    diagram: &'a Diagram,
    /// Each pair of nodes once, with whether its edge is the side of a square.
    edges: Vec<(usize, usize, bool)>,
    /// The length of the best step.
    usual: f64,
    /// How much it matters that edges go down, from 0 to 1.
    pub gravity: f64,
    /// The pairs compared so far.
    pub work: usize,
}

impl<'a> Judge<'a> {
    pub fn new(diagram: &'a Diagram, events: &Events, usual: f64) -> Self {
        let is_side = |number: usize| events.concurrent[events.of_edge[number]];
        let edges = diagram.joints().map(|(at, edge)| (edge.from, edge.to, is_side(at))).collect();
        Judge { diagram, edges, usual, gravity: 1.0, work: 0 }
    }

    /// The work of a whole verdict.
    pub fn pairs(&self) -> usize {
        (self.edges.len() + self.diagram.nodes.len()).pow(2) / 2
    }

    /// Nothing, as soon as the cost passes `limit`. What is quick to find is counted first.
    pub fn cost(&mut self, points: &[Point], limit: f64) -> Option<f64> {
        let within = |cost: f64| (cost <= limit).then_some(cost);
        let (nodes, top) = (&self.diagram.nodes, points[self.diagram.root].y);
        let above = points.iter().filter(|point| point.y < top + 1.0).count();
        let mut cost = self.gravity * ABOVE_ROOT * above as f64;
        let mut lines = Vec::with_capacity(self.edges.len());
        for &(from, to, _) in &self.edges {
            let (from, to) = (points[from], points[to]);
            let length = from.distance(to) / self.usual;
            cost += LENGTH * length.max(4.0 - 4.0 * length);
            // It grows with the rise, so that the search is led down.
            let rise = (from.y + 1.0 - to.y) / self.usual;
            cost +=
                if rise > 0.0 { self.gravity * RISING * (1.0 + rise.min(3.0) / 2.0) } else { 0.0 };
            lines.push((Rect::at(from).union(Rect::at(to)).grown(0.1), (to - from).unit()));
        }
        self.work += 8 * (points.len() + lines.len());
        for (node, &point) in points.iter().enumerate() {
            cost = within(cost)?;
            let room = Rect::around(point, nodes[node].size).grown(4.0);
            let margin = nodes[node].size.width / 2.0 + 12.0;
            let touches = |&other: &usize| nodes[other].holds(point - points[other], margin);
            cost += TOUCH * (0..node).filter(touches).count() as f64;
            for (&(from, to, _), (extent, _)) in self.edges.iter().zip(&lines) {
                let is_near = extent.overlap(&room) > 0.0 && node != from && node != to;
                if is_near && nodes[node].blocks(point, [points[from], points[to]], 4.0) {
                    cost += GRAZE;
                }
            }
            self.work += node + lines.len();
        }
        for (at, (&(a, b, is_side), (extent, way))) in self.edges.iter().zip(&lines).enumerate() {
            cost = within(cost)?;
            for (&(c, d, is_other_side), (other, other_way)) in self.edges[..at].iter().zip(&lines)
            {
                if a == c || b == d {
                    let sine = way.across().dot(*other_way).abs();
                    let weight = if is_side && is_other_side { THIN } else { THIN / 4.0 };
                    cost += weight * (THIN_SINE - sine).max(0.0);
                } else if extent.overlap(other) > 0.0 {
                    let parts = |origin: usize, way: &Point, one: usize, other: usize| {
                        let side = |end: usize| way.across().dot(points[end] - points[origin]);
                        side(one) * side(other) < -1.0
                    };
                    cost += f64::from(parts(a, way, c, d) && parts(c, other_way, a, b));
                }
            }
            self.work += at;
        }
        within(cost)
    }
}
