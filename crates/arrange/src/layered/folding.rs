//! A tall and narrow layout, such as that of a counter, folded into columns like a ribbon.
//!
//! Every second column is turned upside down, so the edges that a cut meets make a short turn
//! into the next column, one inside the other. A turned box is still a box: nothing overlaps.

use karri_lts::{Budget, Limit};

use crate::{Diagram, Edge, Layout, Point, curve};

/// A layout is folded if it is taller than this, and so many times taller than wide.
const MAX_HEIGHT: f64 = 2400.0;
const MAX_ASPECT: f64 = 6.0;
/// On each side of a column.
const MARGIN: f64 = 24.0;
const GUARD: f64 = 8.0;
/// Many long edges make do with fewer columns, as each turns in all of them.
const MAX_TURNS: f64 = 30_000.0;

/// `cuts` are the heights, in order, at which no node or label lies.
pub(super) fn fold(
    diagram: &Diagram,
    layout: Layout,
    cuts: &[f64],
    budget: &Budget,
) -> Result<Layout, Limit> {
    let size = layout.bounds.size();
    if size.height <= MAX_HEIGHT.max(MAX_ASPECT * size.width) || !diagram.clusters.is_empty() {
        return Ok(layout);
    }
    let width = size.width + 2.0 * MARGIN;
    let drop = |edge: &Edge| (layout.centres[edge.from].y - layout.centres[edge.to].y).abs();
    let turns_per_column = diagram.edges.iter().map(drop).sum::<f64>() / size.height;
    let columns = (size.height / width).sqrt().min(MAX_TURNS / turns_per_column);
    let height = size.height / columns.round().max(2.0);
    let mut ribbon = Ribbon { left: layout.bounds.min.x - MARGIN, width, starts: vec![(0.0, 0.0)] };
    for &cut in cuts {
        let column = ribbon.starts.len() - 1;
        let y = ribbon.folded(column, Point::new(0.0, cut)).y;
        // The turns at the top stay below the root.
        if if column.is_multiple_of(2) { y >= height } else { y <= 0.4 * width + 120.0 } {
            ribbon.starts.push((cut, y));
        }
    }
    let place = |point: Point| ribbon.folded(ribbon.column(point), point);
    let centres: Vec<Point> = layout.centres.iter().copied().map(place).collect();
    let mut routes = layout.routes;
    for (edge, route) in diagram.edges.iter().zip(&mut routes) {
        budget.poll()?;
        let mut points = vec![layout.centres[edge.from]];
        points.extend(&route.bends);
        points.push(layout.centres[edge.to]);
        let mut bends = Vec::new();
        for span in curve::spline(&points).windows(4).step_by(3) {
            curve::flattened(span)
                .windows(2)
                .for_each(|pair| ribbon.turn(pair[0], pair[1], &mut bends));
            bends.push(place(span[3]));
        }
        bends.pop();
        let label = place(route.label);
        *route = curve::through(diagram, &centres, edge, bends);
        route.label = label;
    }
    Ok(Layout::new(diagram, centres, routes, Vec::new()))
}

struct Ribbon {
    left: f64,
    width: f64,
    /// The height at which each column starts, before the folding and after.
    starts: Vec<(f64, f64)>,
}

impl Ribbon {
    fn column(&self, point: Point) -> usize {
        self.starts[1..].partition_point(|&(cut, _)| cut <= point.y)
    }

    fn folded(&self, column: usize, point: Point) -> Point {
        let (cut, y) = self.starts[column];
        let offset = point - Point::new(self.left, cut);
        if column.is_multiple_of(2) {
            Point::new(column as f64 * self.width, y) + offset
        } else {
            Point::new((column + 1) as f64 * self.width, y) - offset
        }
    }

    /// Adds the bends of a turn for each cut that a segment crosses.
    fn turn(&self, from: Point, to: Point, bends: &mut Vec<Point>) {
        let (mut column, last) = (self.column(from), self.column(to));
        while column != last {
            let next = if column < last { column + 1 } else { column - 1 };
            let lower = column.max(next);
            let point = from.towards(to, (self.starts[lower].0 - from.y) / (to.y - from.y));
            let (entry, exit) = (self.folded(column, point), self.folded(next, point));
            let depth =
                0.15 * entry.distance(exit) * if lower.is_multiple_of(2) { -1.0 } else { 1.0 };
            let outer = |share| entry.towards(exit, share) + Point::new(0.0, depth);
            // A bend close by on each side keeps the turn from changing the rest of the curve.
            let guard = |column: usize, end: Point| {
                self.folded(column, point.towards(end, (GUARD / point.distance(end)).min(0.5)))
            };
            bends.extend([
                guard(column, from),
                entry,
                outer(0.2),
                outer(0.8),
                exit,
                guard(next, to),
            ]);
            column = next;
        }
    }
}
