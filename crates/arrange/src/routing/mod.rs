//! Routes between nodes that are already placed.
//!
//! An edge is straight, or a bow if it shares its two nodes with others or a node is in its way.
//! Each edge and label tries a bounded number of places, so the time is linear.

mod bows;
mod labels;

use karri_lts::{Budget, Limit};

use self::bows::Obstacles;
use self::labels::Misfits;
use crate::loops::{self, Petal};
use crate::{Course, Diagram, Layout, Point, Route, curve};

/// The layout with these `centres`. An edge keeps the course that `kept` has for it, if any.
pub fn route(
    diagram: &Diagram,
    centres: &[Point],
    kept: &[Option<Course>],
    budget: &Budget,
) -> Result<Layout, Limit> {
    Ok(route_with_misfits(diagram, centres, kept, budget)?.0)
}

/// The same after an edit: only the `changed` edges get new routes, each by its course if it has
/// one. They must include the edges of every node that has moved.
pub fn reroute(
    diagram: &Diagram,
    centres: &[Point],
    routes: &[Route],
    changed: impl IntoIterator<Item = (usize, Option<Course>)>,
    budget: &Budget,
) -> Result<Layout, Limit> {
    let mut settled: Vec<_> = routes.iter().map(Some).collect();
    let mut courses = vec![None; routes.len()];
    for (edge, course) in changed {
        (settled[edge], courses[edge]) = (None, course);
    }
    Ok(route_unsettled(diagram, centres, courses, &settled, budget)?.0)
}

pub(crate) fn route_with_misfits(
    diagram: &Diagram,
    centres: &[Point],
    kept: &[Option<Course>],
    budget: &Budget,
) -> Result<(Layout, Misfits), Limit> {
    route_unsettled(diagram, centres, kept.to_vec(), &[], budget)
}

fn route_unsettled(
    diagram: &Diagram,
    centres: &[Point],
    mut courses: Vec<Option<Course>>,
    settled: &[Option<&Route>],
    budget: &Budget,
) -> Result<(Layout, Misfits), Limit> {
    courses.resize(diagram.edges.len(), None);
    let mut suggested = vec![None; courses.len()];
    let leans = leans(diagram, centres);
    for (node, petals) in loops::petals(diagram).iter().enumerate() {
        let side = if leans[node] > 0.0 { -1.0 } else { 1.0 };
        let place = |offset: Point| centres[node] + Point::new(side * offset.x, offset.y);
        for &Petal { edge, apex, label } in petals {
            if courses[edge].as_ref().is_none_or(|course| course.bends.is_empty()) {
                courses[edge].get_or_insert_default().bends = vec![place(apex)];
                suggested[edge] = Some(place(label.centre()));
            }
        }
    }
    let obstacles = Obstacles::new(diagram, centres);
    let (mut routes, mut unlabelled) = (Vec::new(), Vec::new());
    for (number, (course, bundle)) in courses.into_iter().zip(diagram.bundles()).enumerate() {
        if let Some(&Some(route)) = settled.get(number) {
            routes.push(route.clone());
            unlabelled.push(false);
            continue;
        }
        budget.poll()?;
        let edge = &diagram.edges[number];
        let Course { bends, label } =
            course.unwrap_or_else(|| Course { bends: obstacles.bends(edge, bundle), label: None });
        let mut route = curve::through(diagram, centres, edge, bends);
        route.label = label.or(suggested[number]).unwrap_or(route.label);
        unlabelled.push(label.is_none());
        routes.push(route);
    }
    let misfits = labels::place(diagram, centres, &mut routes, &unlabelled, budget)?;
    Ok((Layout::new(diagram, centres.to_vec(), routes, Vec::new()), misfits))
}

/// For each node, how much more its edges crowd its right side than its left.
fn leans(diagram: &Diagram, centres: &[Point]) -> Vec<f64> {
    let mut leans = vec![-1e-6; centres.len()];
    for edge in &diagram.edges {
        let lean = (centres[edge.to] - centres[edge.from]).unit().x.powi(3);
        leans[edge.from] += lean;
        leans[edge.to] -= lean;
    }
    leans
}
