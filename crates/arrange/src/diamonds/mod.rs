//! The layout that shows interleavings as parallelograms, as VISCOPE did.
//!
//! Opposite sides of the graph's commuting squares are one event ([`events`]). Events that follow
//! each other form a strand ([`strands`]), and each strand gets one step of a [`lattice`]
//! ([`steps`]). A node lies at the sum of the steps that lead to it, and sums commute.
//!
//! A clash of two nodes is mended by another step for a whole strand, which keeps every
//! parallelogram. Only a node that no step can part from another is moved by itself.
//!
//! Unless that gives a plain grid or no edge goes up, [`springs`] may find a clearer picture.

mod blemishes;
mod events;
mod freedom;
mod lattice;
mod polish;
mod springs;
mod steps;
mod strands;
mod zoom;

use karri_lts::{Budget, Limit};

use self::blemishes::Judge;
use self::events::Events;
use self::lattice::{Lattice, Site, moved};
use self::strands::Forest;
use crate::{Diagram, Edge, Point, Point3, layered};

/// The share of the lattice's cost that springs must get below, as rows read more easily.
const CLEARLY: f64 = 0.8;
/// In points: what leaves a state clear of the edges that springs keep off it.
const LEAST_SPRING: f64 = 96.0;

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
    let camera = lattice.camera;
    if events.corners.is_empty() {
        let centres = layered(diagram, budget)?.centres;
        let points = centres.into_iter().map(|centre| camera.unproject(centre, 0.0)).collect();
        return zoom::fitted(diagram, points, camera, budget);
    }
    let sites = sites(diagram, &events, &lattice, budget)?;
    let step = |edge: &Edge| moved(sites[edge.to], sites[edge.from], -1);
    let is_grid = lattice.is_grid(diagram.edges.iter().map(step).collect());
    let points = sites.into_iter().map(|site| lattice.point(site)).collect();
    let points = zoom::fitted(diagram, points, camera, budget)?;
    let seen = camera.views(&points);
    let rises = |edge: &Edge| seen[edge.to].y < seen[edge.from].y;
    if is_grid || !diagram.edges.iter().any(rises) {
        return Ok(points);
    }
    Ok(rounder(diagram, &events, &lattice, &seen, budget)?.unwrap_or(points))
}

/// The best places that springs find, if they are clearly better than those that are `known`.
fn rounder(
    diagram: &Diagram,
    events: &Events,
    lattice: &Lattice,
    known: &[Point],
    budget: &Budget,
) -> Result<Option<Vec<Point3>>, Limit> {
    let (camera, usual) = (lattice.camera, lattice.usual());
    let mut judge = Judge::new(diagram, events, usual);
    judge.gravity = 0.0;
    let mut cost = |seen: &[Point]| judge.cost(seen, f64::INFINITY).unwrap_or(f64::INFINITY);
    let unit = usual.max(LEAST_SPRING);
    let lifted = |(centre, depth): (Point, f64)| camera.unproject(centre * unit, depth * unit);
    let settled = springs::settled(diagram, events, lattice.axes().len() == 3, budget)?.into_iter();
    let judged = settled.map(|places| {
        let points: Vec<Point3> = places.into_iter().map(lifted).collect();
        (cost(&camera.views(&points)), points)
    });
    let Some((_, best)) = judged.min_by(|one, other| one.0.total_cmp(&other.0)) else {
        return Ok(None);
    };
    let best = zoom::fitted(diagram, best, camera, budget)?;
    Ok((cost(&camera.views(&best)) < CLEARLY * cost(known)).then_some(best))
}

/// A small graph tries two forests, and keeps the better.
fn sites(
    diagram: &Diagram,
    events: &Events,
    lattice: &Lattice,
    budget: &Budget,
) -> Result<Vec<Site>, Limit> {
    let mut judge = Judge::new(diagram, events, lattice.usual());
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
