//! A place for each label by its edge, on no node or label, and if it can be on no line.

use karri_lts::{Budget, Limit};

use crate::grid::Grid;
use crate::{Diagram, Edge, Point, Rect, Route, curve};

/// Where along an edge its label may stand, best first.
const SHARES: [f64; 11] = [0.5, 0.4, 0.6, 0.3, 0.7, 0.22, 0.78, 0.14, 0.86, 0.06, 0.94];
/// With more edges, no place is free of lines, and labels do not try to avoid them.
const MAX_AVOIDED_EDGES: usize = 1000;
/// Only so many lines near a place are weighed: a pile of edges must not cost its square.
const MAX_WEIGHED: usize = 200;
/// How many more places along its edge a label tries before it leaves it.
const SECOND_CHOICES: usize = 24;
const STRUCK: usize = 36;
const GOLDEN: f64 = 0.618_034;

/// How many labels found no good place.
#[derive(Default)]
pub(crate) struct Misfits {
    /// A line runs through them.
    pub struck: usize,
    /// They are away from their edge.
    pub strayed: usize,
}

/// Moves the labels of the routes that are `unlabelled`.
pub(super) fn place(
    diagram: &Diagram,
    centres: &[Point],
    routes: &mut [Route],
    unlabelled: &[bool],
    budget: &Budget,
) -> Result<Misfits, Limit> {
    let mut sheet = Sheet { boxes: Grid::new(), lines: Grid::new() };
    for (node, &centre) in diagram.nodes.iter().zip(centres) {
        sheet.boxes.take(Rect::around(centre, node.size));
    }
    let mut waiting = Vec::new();
    for (number, (edge, route)) in diagram.edges.iter().zip(&*routes).enumerate() {
        if diagram.edges.len() <= MAX_AVOIDED_EDGES {
            for pair in curve::flattened(&route.path).windows(2) {
                sheet.lines.insert_along([pair[0], pair[1]], (number, [pair[0], pair[1]]));
            }
            sheet.boxes.take(Rect::at(route.tip).grown(4.0));
        }
        match (edge.label.is_empty(), unlabelled[number]) {
            (true, _) => {}
            (false, true) => waiting.push(number),
            (false, false) => sheet.boxes.take(Rect::around(route.label, edge.label)),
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
    let mut misfits = Misfits::default();
    for number in waiting {
        budget.poll()?;
        let (edge, route) = (&diagram.edges[number], &mut routes[number]);
        let inside = if route.bends.is_empty() {
            middle
        } else {
            centres[edge.from].towards(centres[edge.to], 0.5)
        };
        let room = |centre: Point| Rect::around(centre, edge.label);
        let is_free = |centre: &Point| sheet.boxes.is_free(room(*centre).grown(1.5));
        let mut best: Option<(usize, usize, Point)> = None;
        for (rank, centre) in places(edge, route, inside).enumerate() {
            if best.is_some_and(|(cost, ..)| cost <= rank) {
                break;
            }
            if is_free(&centre) {
                let clutter = sheet.clutter(room(centre), number);
                if best.is_none_or(|(cost, ..)| rank + clutter < cost) {
                    best = Some((rank + clutter, clutter, centre));
                }
            }
        }
        misfits.struck += usize::from(best.is_some_and(|(_, clutter, _)| clutter >= STRUCK));
        misfits.strayed += usize::from(best.is_none());
        let found = best.map(|(.., centre)| centre).or_else(|| spiral(route.label).find(is_free));
        route.label = found.unwrap_or(route.label);
        sheet.boxes.take(room(route.label));
    }
    Ok(misfits)
}

/// Places ever further from a point, in all directions.
fn spiral(centre: Point) -> impl Iterator<Item = Point> {
    let radii = std::iter::successors(Some(6.0), |radius| Some(radius * 1.04 + 0.5));
    radii.take(400).enumerate().map(move |(turn, radius)| {
        centre + Point::new(radius, 0.0).turned(turn as f64 * GOLDEN * std::f64::consts::TAU)
    })
}

/// The centres that a label may have, best first. The side away from `inside` is the better.
fn places(edge: &Edge, route: &Route, inside: Point) -> impl Iterator<Item = Point> {
    let beside = move |share| {
        let (point, direction) = curve::along(&route.path, share);
        let normal = direction.across();
        let outwards = if normal.dot(point - inside) < -1e-6 { normal * -1.0 } else { normal };
        [outwards, outwards * -1.0].map(|normal| edge.label.beside(point, normal))
    };
    let astride = SHARES[..5].iter().map(|&share| curve::along(&route.path, share).0);
    let more = (1..=SECOND_CHOICES).map(|count| 0.05 + 0.9 * (count as f64 * GOLDEN).fract());
    let first = edge.is_loop().then_some(route.label).into_iter();
    first.chain(SHARES.into_iter().flat_map(beside)).chain(astride).chain(more.flat_map(beside))
}

/// What is drawn so far.
struct Sheet {
    boxes: Grid<Rect>,
    /// Each with its edge.
    lines: Grid<(usize, [Point; 2])>,
}

impl Sheet {
    /// What the lines by a place cost a label, in places down its list. One that runs through
    /// it costs `STRUCK`. Another edge that comes close might be taken for its own.
    fn clutter(&self, label: Rect, own: usize) -> usize {
        let (mut through, mut close) = (0, 0);
        let around = label.grown(5.0);
        for &(edge, [from, to]) in self.lines.near(around).take(MAX_WEIGHED) {
            if around.meets_segment(from, to) {
                through += usize::from(label.meets_segment(from, to));
                close += usize::from(edge != own);
            }
        }
        STRUCK * through.min(3) + STRUCK / 3 * close.min(2)
    }
}
