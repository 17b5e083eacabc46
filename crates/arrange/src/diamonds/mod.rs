//! The layout that shows interleavings as parallelograms.

use karri_lts::{Budget, Limit};

use crate::{Camera, Diagram, Point, Point3, layered};

pub fn diamonds(diagram: &Diagram, budget: &Budget) -> Result<Vec<Point>, Limit> {
    Ok(layered(diagram, budget)?.centres)
}

pub fn diamonds_3d(diagram: &Diagram, budget: &Budget) -> Result<Vec<Point3>, Limit> {
    let lift = |point| Camera::default().unproject(point, 0.0);
    Ok(diamonds(diagram, budget)?.into_iter().map(lift).collect())
}
