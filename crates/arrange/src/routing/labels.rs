//! A place for each label by its edge: the first that is clear, or else the least covered.

use karri_lts::{Budget, Limit};

use crate::grid::Grid;
use crate::{Diagram, Edge, Point, Rect, Route, curve};

/// Where along an edge its label may stand, best first.
const SHARES: [f64; 11] = [0.5, 0.4, 0.6, 0.3, 0.7, 0.22, 0.78, 0.14, 0.86, 0.06, 0.94];
/// With more edges, no place is free of lines, and labels do not try to avoid them.
const MAX_AVOIDED_EDGES: usize = 1000;
/// Only so many neighbours of a place are weighed: a pile of labels must not cost its square.
const MAX_WEIGHED: usize = 200;

/// Moves the labels of the routes that are `unlabelled`.
pub(super) fn place(
    diagram: &Diagram,
    centres: &[Point],
    routes: &mut [Route],
    unlabelled: &[bool],
    budget: &Budget,
) -> Result<(), Limit> {
    let mut sheet = Sheet { boxes: Grid::new(), lines: Grid::new() };
    for (node, &centre) in diagram.nodes.iter().zip(centres) {
        let rect = Rect::around(centre, node.size);
        sheet.boxes.insert(rect, (rect, 3.0));
    }
    let mut waiting = Vec::new();
    for (number, (edge, route)) in diagram.edges.iter().zip(&*routes).enumerate() {
        if diagram.edges.len() <= MAX_AVOIDED_EDGES {
            for pair in curve::flattened(&route.path).windows(2) {
                sheet.lines.insert_along([pair[0], pair[1]], [pair[0], pair[1]]);
            }
            sheet.take(Rect::at(route.tip).grown(4.0));
        }
        match (edge.label.is_empty(), unlabelled[number]) {
            (true, _) => {}
            (false, true) => waiting.push(number),
            (false, false) => sheet.take(Rect::around(route.label, edge.label)),
        }
    }
    // Loops and short edges have the least choice.
    let length = |&number: &usize| {
        let edge = &diagram.edges[number];
        centres[edge.from].distance(centres[edge.to]) as u64
    };
    waiting.sort_by_cached_key(length);
    let middle = centres.iter().fold(Point::default(), |sum, &centre| sum + centre)
        * (1.0 / centres.len() as f64);
    for number in waiting {
        budget.poll()?;
        let (edge, route) = (&diagram.edges[number], &mut routes[number]);
        let inside = if route.bends.is_empty() {
            middle
        } else {
            centres[edge.from].towards(centres[edge.to], 0.5)
        };
        let mut best = (f64::INFINITY, route.label);
        for (rank, centre) in places(edge, route, inside).enumerate() {
            let reluctance = 2.0 * rank as f64;
            if reluctance >= best.0 {
                break;
            }
            let cost = reluctance + sheet.cost(Rect::around(centre, edge.label));
            if cost < best.0 {
                best = (cost, centre);
            }
        }
        route.label = best.1;
        sheet.take(Rect::around(route.label, edge.label));
    }
    Ok(())
}

/// The centres that a label may have, best first. The side away from `inside` is the better.
fn places(edge: &Edge, route: &Route, inside: Point) -> impl Iterator<Item = Point> {
    let beside = SHARES.into_iter().flat_map(move |share| {
        let (point, direction) = curve::along(&route.path, share);
        let normal = direction.across();
        let outwards = if normal.dot(point - inside) < -1e-6 { normal * -1.0 } else { normal };
        [outwards, outwards * -1.0].map(|normal| edge.label.beside(point, normal))
    });
    let astride = SHARES[..5].iter().map(|&share| curve::along(&route.path, share).0);
    edge.is_loop().then_some(route.label).into_iter().chain(beside).chain(astride)
}

/// What is drawn so far.
struct Sheet {
    /// Each with the harm of covering a unit of it.
    boxes: Grid<(Rect, f64)>,
    lines: Grid<[Point; 2]>,
}

impl Sheet {
    fn take(&mut self, rect: Rect) {
        self.boxes.insert(rect, (rect, 1.0));
    }

    fn cost(&self, label: Rect) -> f64 {
        let padded = label.grown(1.5);
        let covered = self.boxes.near(padded).take(MAX_WEIGHED).map(|(rect, harm)| {
            let area = rect.overlap(&padded);
            if area > 0.0 { harm * (area + 150.0) } else { 0.0 }
        });
        let lines = self.lines.near(label).take(MAX_WEIGHED);
        let crossing = lines.filter(|[from, to]| label.meets_segment(*from, *to)).take(3);
        covered.sum::<f64>() + 40.0 * crossing.count() as f64
    }
}
