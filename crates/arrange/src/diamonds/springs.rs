//! Places for a graph with cycles, where no direction can be "down".
//!
//! On a lattice, the step that closes a cycle runs back along all the others, and its squares are
//! slivers. Here a cycle opens into a polygon: springs pull each two nodes to their distance in the
//! graph (Kamada and Kawai, 1989), nodes push off nodes and edges, and squares resist being flat.
//! Every move is one that [`Freedom`] allows, so parallelograms are exact.

use karri_lts::{Budget, Limit};

use super::events::Events;
use super::freedom::Freedom;
use crate::dice::Dice;
use crate::{Diagram, Point};

/// In pairs of a node with a node or an edge.
const MAX_WORK: usize = 24_000_000;
const ROUNDS: usize = 240;
const MAX_STARTS: usize = 10;
/// Lengths are in edges. Nodes push what is nearer than these.
const NODE_ROOM: f64 = 0.6;
const EDGE_ROOM: f64 = 0.24;
/// The least area of a square that does not resist.
const SQUARE_ROOM: f64 = 0.55;

/// Across, down, and away from the eye.
type Place = [f64; 3];

/// Several placements with edges about 1 long, each a centre and a depth by node.
/// A large graph gets none.
pub(super) fn settled(
    diagram: &Diagram,
    events: &Events,
    is_solid: bool,
    budget: &Budget,
) -> Result<Vec<Vec<(Point, f64)>>, Limit> {
    let count = diagram.nodes.len();
    let starts = (MAX_WORK / ROUNDS / (count * (count + diagram.edges.len()))).min(MAX_STARTS);
    if starts == 0 {
        return Ok(Vec::new());
    }
    let (springs, mut dice) = (Springs::new(diagram, events), Dice::default());
    let mut settle = |_| {
        let sides = [1.0, 1.0, f64::from(is_solid)];
        let start: Vec<Place> = (0..count).map(|_| sides.map(|side| side * dice.share())).collect();
        Ok(upright(&springs.settle(&start, budget)?, diagram.root))
    };
    (0..starts).map(&mut settle).collect()
}

/// Turned so that the root is straight above the middle.
fn upright(places: &[Place], root: usize) -> Vec<(Point, f64)> {
    let from_root = |place: &Place| seen(place) - seen(&places[root]);
    let down = places.iter().map(from_root).fold(Point::new(0.0, 1e-9), |sum, at| sum + at);
    let turned = |place: &Place| from_root(place).turned(down.x.atan2(down.y));
    places.iter().map(|place| (turned(place), place[2] - places[root][2])).collect()
}

fn seen(place: &Place) -> Point {
    Point::new(place[0], place[1])
}

struct Springs<'a> {
    freedom: Freedom,
    /// Each pair of neighbours once.
    edges: Vec<(usize, usize)>,
    distances: Vec<Vec<f64>>,
    corners: &'a [[usize; 3]],
}

impl<'a> Springs<'a> {
    fn new(diagram: &Diagram, events: &'a Events) -> Self {
        let count = diagram.nodes.len();
        let edges: Vec<(usize, usize)> = diagram.joints().map(|(_, it)| (it.from, it.to)).collect();
        let mut distances = vec![vec![f64::INFINITY; count]; count];
        for &(from, to) in &edges {
            (distances[from][to], distances[to][from]) = (1.0, 1.0);
        }
        for via in 0..count {
            let onward = distances[via].clone();
            for row in &mut distances {
                let first = row[via];
                row.iter_mut().zip(&onward).for_each(|(all, rest)| *all = all.min(first + rest));
            }
        }
        // What no path joins is kept about as far apart as the picture is wide.
        let apart = distances.iter_mut().flatten().filter(|distance| distance.is_infinite());
        apart.for_each(|distance| *distance = (count as f64).sqrt());
        let freedom = Freedom::new(diagram, events);
        Springs { freedom, edges, distances, corners: &events.corners }
    }

    /// Gradient descent with momentum and shrinking strides. At first only the springs act, so
    /// that nodes can pass through edges.
    fn settle(&self, start: &[Place], budget: &Budget) -> Result<Vec<Place>, Limit> {
        let mut places = self.freedom.nearest(start);
        let mut speeds = vec![[0.0; 3]; places.len()];
        for round in 0..ROUNDS {
            budget.poll()?;
            let done = round as f64 / ROUNDS as f64;
            let mut forces = self.pulls(&places);
            if done > 0.3 {
                self.push(&places, 30.0 * (done - 0.3), &mut forces);
            }
            let forces = self.freedom.nearest(&forces);
            let squares: f64 = forces.iter().flatten().map(|part| part * part).sum();
            let stride = 0.2 * (1.0 - done).powi(2) / (squares / places.len() as f64 + 1e-9).sqrt();
            let parts = speeds.as_flattened_mut().iter_mut().zip(forces.as_flattened());
            for (place, (speed, force)) in places.as_flattened_mut().iter_mut().zip(parts) {
                *speed = 0.6 * *speed + stride * force;
                *place += *speed;
            }
        }
        Ok(self.freedom.nearest(&places))
    }

    fn pulls(&self, places: &[Place]) -> Vec<Place> {
        let mut forces = vec![[0.0; 3]; places.len()];
        for (one, &[x, y, z]) in places.iter().enumerate() {
            for (other, (place, rest)) in places[..one].iter().zip(&self.distances[one]).enumerate()
            {
                let gap = [place[0] - x, place[1] - y, place[2] - z];
                let length = (gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2] + 1e-9).sqrt();
                let pull = (length - rest) / (length * rest * rest);
                for axis in 0..3 {
                    forces[one][axis] += pull * gap[axis];
                    forces[other][axis] -= pull * gap[axis];
                }
            }
        }
        forces
    }

    /// Adds the forces that keep the picture clear, as it is seen.
    fn push(&self, places: &[Place], strength: f64, forces: &mut [Place]) {
        let points: Vec<Point> = places.iter().map(seen).collect();
        let mut add = |node: usize, force: Point| {
            forces[node][0] += strength * force.x;
            forces[node][1] += strength * force.y;
        };
        let repulsion = |gap: Point, room: f64| {
            (gap.dot(gap) < room * room).then(|| gap.unit() * (room - gap.length()))
        };
        for (node, &point) in points.iter().enumerate() {
            for (other, &near) in points[..node].iter().enumerate() {
                let Some(force) = repulsion(point - near, NODE_ROOM) else { continue };
                add(node, force * 2.0);
                add(other, force * -2.0);
            }
        }
        for &(from, to) in &self.edges {
            let way = points[to] - points[from];
            let scaled = way * (1.0 / (way.dot(way) + 1e-9));
            for (node, &point) in points.iter().enumerate() {
                let share = scaled.dot(point - points[from]);
                if share > 0.0 && share < 1.0 && node != to {
                    let gap = point - points[from] - way * share;
                    let Some(force) = repulsion(gap, EDGE_ROOM) else { continue };
                    add(node, force * 2.0);
                    add(from, force * (2.0 * (share - 1.0)));
                    add(to, force * (-2.0 * share));
                }
            }
        }
        for &[at, one, other] in self.corners {
            let [first, second] = [one, other].map(|end| (points[end] - points[at]).across());
            let area = first.dot(points[other] - points[at]);
            let lack = (SQUARE_ROOM - area.abs()).max(0.0).copysign(area) * 0.5;
            add(other, first * lack);
            add(one, second * -lack);
            add(at, (second - first) * lack);
        }
    }
}
