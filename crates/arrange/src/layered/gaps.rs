//! The labels of a crowded graph, each by its edge in the gap next to the source.
//!
//! A gap holds no node, and has no end to the left and right: a free place always exists.

use karri_lts::{Budget, Limit};

use super::heights::Band;
use super::levels::{Chain, Levels};
use crate::grid::Grid;
use crate::{Diagram, Point, Rect};

/// How many times the area of its labels a gap has.
const AIR: f64 = 5.0;
/// Between edges that join the same two nodes.
const SPREAD: f64 = 12.0;
/// How many heights a label tries before it takes its edge aside.
const TRIES: usize = 24;
/// Among so many first places, it takes the one that the fewest links cross.
const COMPARED: usize = 12;
/// With longer links in all, no place is free of them.
const MAX_AVOIDED_LENGTH: f64 = 2e7;
const MAX_WEIGHED: usize = 100;

/// A point that an edge must pass, and the centre of its label.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub through: Point,
    pub label: Point,
}

/// The level above the gap where an edge starts.
fn level_above(levels: &Levels, chain: &Chain) -> usize {
    let level = |at: usize| levels.vertices[chain.vertices[at]].level;
    if level(1) < level(0) { level(0) - 1 } else { level(0) }
}

/// The height that the labels need below each level.
pub(super) fn heights(levels: &Levels, diagram: &Diagram, x: &[f64]) -> Vec<f64> {
    let mut needs = vec![(0.0, 0.0_f64, None::<Rect>); levels.rows.len()];
    for (edge, chain) in diagram.edges.iter().zip(&levels.chains) {
        if levels.crowded && !edge.is_loop() {
            let (area, tallest, extent) = &mut needs[level_above(levels, chain)];
            *area += edge.label.width * edge.label.height;
            *tallest = tallest.max(edge.label.height);
            for &end in &chain.vertices[..2] {
                let room = Rect::around(Point::new(x[end], 0.0), edge.label);
                *extent = Some(extent.map_or(room, |extent| extent.union(room)));
            }
        }
    }
    let height = |(area, tallest, extent): (f64, f64, Option<Rect>)| {
        let width = extent.map_or(0.0, |extent| extent.size().width).max((AIR * area).sqrt());
        AIR * area / width.max(1.0) + if area > 0.0 { tallest + 20.0 } else { 0.0 }
    };
    needs.into_iter().map(height).collect()
}

/// By edge. A graph that is not crowded has none.
pub(super) fn spots(
    levels: &Levels,
    diagram: &Diagram,
    x: &[f64],
    bands: &[Band],
    budget: &Budget,
) -> Result<Vec<Option<Spot>>, Limit> {
    let mut spots = vec![None; diagram.edges.len()];
    if !levels.crowded {
        return Ok(spots);
    }
    let point = |vertex: usize| Point::new(x[vertex], bands[levels.vertices[vertex].level].middle);
    let (mut taken, links) = (Grid::new(), links(levels, point));
    for (number, (place, count)) in diagram.bundles().into_iter().enumerate() {
        let (edge, chain) = (&diagram.edges[number], &levels.chains[number]);
        if edge.is_loop() {
            continue;
        }
        budget.poll()?;
        let [from, to] = [0, 1].map(|at| point(chain.vertices[at]));
        let Band { gap_top, gap_bottom, .. } = bands[level_above(levels, chain)];
        let margin = edge.label.height + 6.0;
        let (middle, range) = ((gap_top + gap_bottom) / 2.0, gap_bottom - gap_top - 2.0 * margin);
        let fanned = (place as f64 - (count - 1) as f64 / 2.0) * SPREAD;
        let spot = |attempt: usize| {
            // Multiples of the golden ratio fall evenly, however many are taken.
            let share = (0.5 + (attempt / 2) as f64 * 0.618_034).fract() - 0.5;
            let y = middle + share * range.max(0.0);
            let side = if attempt.is_multiple_of(2) { 1.0 } else { -1.0 };
            let rounds = (attempt / (2 * TRIES)) as f64;
            let aside = fanned + side * 20.0 * (1.5_f64.powf(rounds) - 1.0);
            let (on_line, normal) = if from.y == to.y {
                (from.towards(to, 0.5), Point::new(0.0, 1.0))
            } else {
                (
                    from.towards(to, (y - from.y) / (to.y - from.y)),
                    (to - from).unit().across() * side,
                )
            };
            let through = Point::new(on_line.x + aside, y);
            // An edge that goes round the picture turns sideways here.
            let normal =
                if chain.is_outside { Point::new(0.0, (to.y - from.y).signum()) } else { normal };
            Spot { through, label: edge.label.beside(through, normal) }
        };
        let room = |spot: &Spot| Rect::around(spot.label, edge.label);
        let is_free = |spot: &Spot| edge.label.is_empty() || taken.is_free(room(spot).grown(2.0));
        let crossings = |spot: &Spot| {
            let near = links.near(room(spot)).take(MAX_WEIGHED);
            near.filter(|[from, to]| room(spot).meets_segment(*from, *to)).count()
        };
        let best = (0..COMPARED).map(spot).filter(is_free).min_by_key(crossings);
        spots[number] = best.or_else(|| (COMPARED..).map(spot).find(is_free));
        if let Some(spot) = spots[number].filter(|_| !edge.label.is_empty()) {
            taken.take(room(&spot));
        }
    }
    Ok(spots)
}

/// The links as straight lines, unless they are too long.
fn links(levels: &Levels, point: impl Fn(usize) -> Point) -> Grid<[Point; 2]> {
    let mut links = Vec::new();
    for (upper, vertex) in levels.vertices.iter().enumerate() {
        links.extend(vertex.links[1].iter().map(|&lower| [point(upper), point(lower)]));
    }
    let mut grid = Grid::new();
    if links.iter().map(|[from, to]| from.distance(*to)).sum::<f64>() <= MAX_AVOIDED_LENGTH {
        links.into_iter().for_each(|link| grid.insert_along(link, link));
    }
    grid
}
