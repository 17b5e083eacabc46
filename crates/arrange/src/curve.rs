//! The smooth curve of an edge through its bends, cut at the borders of its nodes.
//!
//! It is a Catmull-Rom spline whose handles are in proportion to their own spans, so that a long
//! straight run stays straight and the short span next to it takes the turn.

use crate::{Diagram, Edge, Node, Point, Route, loops};

/// The room that a path leaves for the head of its arrow.
pub const ARROW: f64 = 8.0;
/// How far a handle may always go up or down.
const SWING: f64 = 7.0;

/// The route of an edge through `bends`, with the label at its middle.
pub(crate) fn through(
    diagram: &Diagram,
    centres: &[Point],
    edge: &Edge,
    bends: Vec<Point>,
) -> Route {
    let (source, target) = (&diagram.nodes[edge.from], &diagram.nodes[edge.to]);
    let (start, end) = (centres[edge.from], centres[edge.to]);
    let mut points = vec![start];
    for (number, &bend) in bends.iter().enumerate() {
        if source.holds(bend - start, 0.5) || target.holds(bend - end, 0.0) {
            continue;
        }
        // The last curve must have room for the arrow.
        let way = (bend - end).unit();
        let least = target.reach(way) + ARROW + 1.0;
        if bend.distance(end) >= least {
            points.push(bend);
        } else if number + 1 == bends.len() && points[points.len() - 1].distance(end) > least + 4.0
        {
            points.push(end + way * least);
        }
    }
    points.push(end);
    let mut path = match points[..] {
        [_, _] if edge.is_loop() => petal(source, start, start + loops::apex(source, 0.0)),
        [_, apex, _] if edge.is_loop() => petal(source, start, apex),
        _ => spline(&points),
    };
    path.reverse();
    cut_end(&mut path, |point| source.holds(point - start, 0.0));
    path.reverse();
    let tip = cut_end(&mut path, |point| target.holds(point - end, 0.0));
    cut_end(&mut path, |point| point.distance(tip) < ARROW);
    let label = along(&path, 0.5).0;
    Route { bends, path, tip, label }
}

/// The path through two points or more.
pub(crate) fn spline(points: &[Point]) -> Vec<Point> {
    let last = points.len() - 1;
    let tangent = |at: usize| {
        let softened = |step: Point| step.unit() * step.length().sqrt();
        (softened(points[at] - points[at - 1]) + softened(points[at + 1] - points[at])).unit()
    };
    let mut path = Vec::with_capacity(3 * last + 1);
    path.push(points[0]);
    for at in 0..last {
        let (from, to) = (points[at], points[at + 1]);
        let length = from.distance(to);
        let handle = |bend: usize, beyond: usize| {
            let full = (length / 3.0).min(1.5 * points[bend].distance(points[beyond]));
            // A span must not swing far past the heights of its ends.
            let tangent = tangent(bend);
            let rise = (0.55 * (to.y - from.y) * tangent.y.signum()).max(SWING);
            tangent * full.min(rise / tangent.y.abs().max(1e-9))
        };
        let leaving = (at > 0).then(|| from + handle(at, at - 1));
        let arriving = (at + 1 < last).then(|| to - handle(at + 1, at + 2));
        path.extend(match (leaving, arriving) {
            (Some(leaving), Some(arriving)) => [leaving, arriving, to],
            (Some(leaving), None) => [leaving, leaving.towards(to, 0.5), to],
            (None, Some(arriving)) => [from.towards(arriving, 0.5), arriving, to],
            (None, None) => [from.towards(to, 1.0 / 3.0), to.towards(from, 1.0 / 3.0), to],
        });
    }
    path
}

/// A loop from the centre of a node out to `apex` and back.
fn petal(node: &Node, centre: Point, apex: Point) -> Vec<Point> {
    let (out, length) = ((apex - centre).unit(), apex.distance(centre));
    let side = out.across() * (6.0 + 0.22 * (length - node.reach(out)));
    let waist = centre + out * (0.62 * length);
    let (going, coming) = (waist + side * 1.45, waist - side * 1.45);
    vec![centre, going, apex + side, apex, apex - side, coming, centre]
}

/// Removes the end of the last curve, as far as it is `inside`. Returns the new end.
fn cut_end(path: &mut [Point], inside: impl Fn(Point) -> bool) -> Point {
    let last = path.len() - 4;
    let curve = &mut path[last..];
    let (mut out, mut within) = (0.0, 1.0);
    for _ in 0..20 {
        let middle = (out + within) / 2.0;
        if inside(point_at(curve, middle)) { within = middle } else { out = middle }
    }
    let end = point_at(curve, out);
    let first = curve[0].towards(curve[1], out);
    let second = first.towards(curve[1].towards(curve[2], out), out);
    curve[1..].copy_from_slice(&[first, second, end]);
    end
}

fn point_at(curve: &[Point], t: f64) -> Point {
    let s = 1.0 - t;
    let (a, b, c, d) = (s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t);
    Point {
        x: a * curve[0].x + b * curve[1].x + c * curve[2].x + d * curve[3].x,
        y: a * curve[0].y + b * curve[1].y + c * curve[2].y + d * curve[3].y,
    }
}

/// The point at a share of a path, each curve counting the same, and the direction there.
pub(crate) fn along(path: &[Point], share: f64) -> (Point, Point) {
    let count = path.len() / 3;
    let index = ((share * count as f64) as usize).min(count - 1);
    let (curve, t) = (&path[3 * index..], share * count as f64 - index as f64);
    (point_at(curve, t), (point_at(curve, t + 0.01) - point_at(curve, t - 0.01)).unit())
}

/// A broken line close to a path.
pub(crate) fn flattened(path: &[Point]) -> Vec<Point> {
    const STEPS: usize = 8;
    let mut line = Vec::with_capacity(1 + path.len() / 3 * STEPS);
    line.push(path[0]);
    for curve in path.windows(4).step_by(3) {
        let is_on_chord = |point: Point| point.distance_to_segment(curve[0], curve[3]) < 0.2;
        if !is_on_chord(curve[1]) || !is_on_chord(curve[2]) {
            line.extend((1..STEPS).map(|step| point_at(curve, step as f64 / STEPS as f64)));
        }
        line.push(curve[3]);
    }
    line
}
