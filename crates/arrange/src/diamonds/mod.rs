//! The layout that shows interleavings as parallelograms, as VISCOPE did.
//!
//! Opposite sides of the graph's commuting squares are one event ([`events`]). Events that follow
//! each other form a strand ([`strands`]), and each strand gets one step of a [`lattice`]
//! ([`steps`]). A node lies at the sum of the steps that lead to it, and sums commute.
//!
//! A clash of two nodes is mended by another step for a whole strand, which keeps every
//! parallelogram. Only a node that no step can part from another is moved by itself.

mod blemishes;
mod events;
mod lattice;
mod polish;
mod steps;
mod strands;
mod zoom;

use karri_lts::{Budget, Limit};

use self::blemishes::Judge;
use self::events::Events;
use self::lattice::{Lattice, Site};
use self::strands::Forest;
use crate::{Diagram, Point, Point3, layered};

/// The centres of the nodes in the plane. A graph with no square has those of [`layered`].
pub fn diamonds(diagram: &Diagram, budget: &Budget) -> Result<Vec<Point>, Limit> {
    let points = place(diagram, Lattice::plane, budget)?;
    Ok(points.iter().map(|point| Point::new(point.x, point.y)).collect())
}

/// The centres of the nodes in space, where the first three strands are at right angles.
pub fn diamonds_3d(diagram: &Diagram, budget: &Budget) -> Result<Vec<Point3>, Limit> {
    place(diagram, Lattice::space, budget)
}

fn place(
    diagram: &Diagram,
    lattice: fn(&Diagram) -> Lattice,
    budget: &Budget,
) -> Result<Vec<Point3>, Limit> {
    if diagram.nodes.is_empty() {
        return Ok(Vec::new());
    }
    let (events, lattice) = (Events::find(diagram, budget)?, lattice(diagram));
    let points: Vec<Point3> = if events.concurrent.contains(&true) {
        let sites = sites(diagram, &events, &lattice, budget)?;
        sites.into_iter().map(|site| lattice.point(site)).collect()
    } else {
        let centres = layered(diagram, budget)?.centres;
        centres.into_iter().map(|centre| lattice.camera.unproject(centre, 0.0)).collect()
    };
    let seen: Vec<Point> = points.iter().map(|&point| lattice.camera.project(point)).collect();
    let zoom = zoom::needed(diagram, &seen, budget)?;
    let zoomed = |Point3 { x, y, z }| Point3 { x: x * zoom, y: y * zoom, z: z * zoom };
    Ok(points.into_iter().map(zoomed).collect())
}

/// A small graph tries two forests, and keeps the better.
fn sites(
    diagram: &Diagram,
    events: &Events,
    lattice: &Lattice,
    budget: &Budget,
) -> Result<Vec<Site>, Limit> {
    let mut judge = Judge::new(diagram, events, lattice.seen(lattice.steps[0]).length());
    let mut grown = |forest: &Forest| {
        let start = steps::place(diagram, forest, lattice, budget)?;
        polish::polish(forest, lattice, &mut judge, start, budget)
    };
    let forest = Forest::new(diagram, events, false);
    let (sites, cost) = grown(&forest)?;
    let other = cost.map(|_| Forest::new(diagram, events, true)).filter(|other| *other != forest);
    Ok(match other.as_ref().map(grown).transpose()? {
        Some((other_sites, other_cost)) if other_cost < cost => other_sites,
        _ => sites,
    })
}
