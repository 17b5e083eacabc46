//! How much to enlarge a picture so that its nodes and labels have room. Parallelograms survive it.

use karri_lts::{Budget, Limit};

use crate::grid::Grid;
use crate::routing::route_with_misfits;
use crate::{Camera, Diagram, Point, Point3, Rect, Size};

/// How many times the area of its nodes and labels a picture has at least, and how many if
/// trials cannot find how much it needs.
const LEAST_AIR: f64 = 5.0;
const AIR: f64 = 14.0;
/// Shared among the trial routings, in edges.
const TRIALS_WORK: usize = 16_000;
const MAX_TRIALS: usize = 7;
const GROWTH: f64 = 1.17;
/// So many trials also ask that no line cross a label.
const STRICT_TRIALS: usize = 2;

pub(super) fn fitted(
    diagram: &Diagram,
    points: Vec<Point3>,
    camera: Camera,
    budget: &Budget,
) -> Result<Vec<Point3>, Limit> {
    let zoom = needed(diagram, &camera.views(&points), budget)?;
    let zoomed = |Point3 { x, y, z }| Point3 { x: x * zoom, y: y * zoom, z: z * zoom };
    Ok(points.into_iter().map(zoomed).collect())
}

/// A factor of 1 or more.
fn needed(diagram: &Diagram, centres: &[Point], budget: &Budget) -> Result<f64, Limit> {
    let area = |size: Size| size.width * size.height;
    let nodes = || diagram.nodes.iter().map(|node| node.size);
    let sizes = || nodes().chain(diagram.edges.iter().map(|edge| edge.label));
    let extent = centres.iter().copied().map(Rect::at).reduce(Rect::union).unwrap_or_default();
    let trials = (TRIALS_WORK / diagram.edges.len().max(1)).min(MAX_TRIALS);
    let air = if trials == MAX_TRIALS { LEAST_AIR } else { AIR };
    let wanted = air * sizes().map(area).sum::<f64>();
    let mut zoom = (wanted / area(extent.grown(80.0).size())).sqrt().max(parting(diagram, centres));
    for trial in 0..trials {
        let zoomed: Vec<Point> = centres.iter().map(|&centre| centre * zoom).collect();
        let (_, misfits) = route_with_misfits(diagram, &zoomed, &[], budget)?;
        if misfits.strayed == 0 && (misfits.struck == 0 || trial >= STRICT_TRIALS) {
            break;
        }
        zoom *= GROWTH + misfits.strayed as f64 / diagram.edges.len() as f64;
    }
    Ok(zoom)
}

/// The least factor of 1 or more that leaves no node on another.
fn parting(diagram: &Diagram, centres: &[Point]) -> f64 {
    let (mut placed, mut zoom) = (Grid::<Rect>::new(), 1.0_f64);
    for (node, &centre) in diagram.nodes.iter().zip(centres) {
        let room = Rect::around(centre, node.size).grown(1.0);
        for other in placed.near(room) {
            let (gap, size) = (other.centre() - centre, other.size());
            let across = (size.width + room.size().width) / 2.0 / gap.x.abs();
            zoom = zoom.max(across.min((size.height + room.size().height) / 2.0 / gap.y.abs()));
        }
        placed.take(room);
    }
    zoom
}
