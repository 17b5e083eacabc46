//! How much to enlarge a picture so that its nodes and labels have room. Parallelograms survive it.

use karri_lts::{Budget, Limit};

use crate::grid::Grid;
use crate::{Diagram, Point, Rect, Size, route};

/// How many times the area of its nodes and labels a picture has, at least.
const AIR: f64 = 14.0;
/// Shared among the trial routings, in edges.
const TRIALS_WORK: usize = 3000;
const MAX_TRIALS: usize = 7;
const GROWTH: f64 = 1.17;

/// A factor of 1 or more.
pub(super) fn needed(diagram: &Diagram, centres: &[Point], budget: &Budget) -> Result<f64, Limit> {
    let area = |size: Size| size.width * size.height;
    let nodes = || diagram.nodes.iter().map(|node| node.size);
    let sizes = || nodes().chain(diagram.edges.iter().map(|edge| edge.label));
    let extent = centres.iter().copied().map(Rect::at).reduce(Rect::union).unwrap_or_default();
    let wanted = AIR * sizes().map(area).sum::<f64>();
    let mut zoom = (wanted / area(extent.grown(80.0).size())).sqrt().max(1.0);
    for _ in 0..(TRIALS_WORK / diagram.edges.len().max(1)).min(MAX_TRIALS) {
        let zoomed: Vec<Point> = centres.iter().map(|&centre| centre * zoom).collect();
        let labels =
            route(diagram, &zoomed, &[], budget)?.routes.into_iter().map(|route| route.label);
        let mut taken = Grid::new();
        let is_clear = zoomed.iter().copied().chain(labels).zip(sizes()).all(|(centre, size)| {
            let rect = Rect::around(centre, size);
            let is_free = taken.is_free(rect);
            taken.take(rect);
            is_free
        });
        if is_clear {
            break;
        }
        zoom *= GROWTH;
    }
    Ok(zoom)
}
