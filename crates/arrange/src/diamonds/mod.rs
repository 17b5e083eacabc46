//! The layout that shows interleavings as parallelograms, as VISCOPE did.
//!
//! Opposite sides of the graph's commuting squares are one event ([`events`]). Events that follow
//! each other form a strand ([`strands`]), and each strand gets one step of a [`lattice`]
//! ([`steps`]). A node lies at the sum of the steps that lead to it, and sums commute.
//!
//! A clash of two nodes is mended by another step for a whole strand, which keeps every
//! parallelogram. Only a node that no step can part from another is moved by itself.

mod events;
mod lattice;
mod steps;
mod strands;

use karri_lts::{Budget, Limit};

use self::events::Events;
use self::lattice::Lattice;
use self::strands::Forest;
use crate::{Camera, Diagram, Point, Point3, layered};

/// The centres of the nodes in the plane. A graph with no square has those of [`layered`].
pub fn diamonds(diagram: &Diagram, budget: &Budget) -> Result<Vec<Point>, Limit> {
    Ok(match on_lattice(diagram, Lattice::plane, budget)? {
        Some(points) => points.iter().map(|point| Point::new(point.x, point.y)).collect(),
        None => layered(diagram, budget)?.centres,
    })
}

/// The centres of the nodes in space, where three independent actions are at right angles.
pub fn diamonds_3d(diagram: &Diagram, budget: &Budget) -> Result<Vec<Point3>, Limit> {
    let lift = |Point { x, y }| Point3 { x, y, z: 0.0 };
    Ok(match on_lattice(diagram, |diagram| Lattice::space(diagram, Camera::default()), budget)? {
        Some(points) => points,
        None => layered(diagram, budget)?.centres.into_iter().map(lift).collect(),
    })
}

fn on_lattice(
    diagram: &Diagram,
    lattice: impl Fn(&Diagram) -> Lattice,
    budget: &Budget,
) -> Result<Option<Vec<Point3>>, Limit> {
    if diagram.nodes.is_empty() {
        return Ok(None);
    }
    let events = Events::find(diagram, budget)?;
    if !events.concurrent.contains(&true) {
        return Ok(None);
    }
    let lattice = lattice(diagram);
    let sites = steps::place(diagram, &Forest::new(diagram, &events), &lattice, budget)?;
    Ok(Some(sites.into_iter().map(|site| lattice.point(site)).collect()))
}
