//! The layered layout (Sugiyama, Tagawa and Toda): nodes in rows, the root on top.
//!
//! The steps are those of Graphviz's `dot`: [`ranks`] gives each node a row; [`levels`] cuts edges
//! at the rows that they pass; [`order`] sorts the rows for few crossings; [`columns`] and
//! [`heights`] give coordinates; [`threading`] finds few bends that take each edge through.
//!
//! A small graph tries several rankings and keeps the best. In a large one, labels leave the rows
//! for the [`gaps`] between them, and edges that go to one node share their way.
//! A very tall picture ends with a [`folding`].
//!
//! Invariant: no node or label overlaps another.

mod clusters;
mod columns;
mod crossings;
mod folding;
mod gaps;
mod gates;
mod heights;
mod levels;
mod order;
mod ranks;
mod sides;
mod simplex;
mod threading;

use karri_lts::{Budget, Limit};

use self::levels::Levels;
use crate::{Diagram, Layout, Point, Rect, Route, curve, loops};

/// Places the nodes in rows, with routes and labels that overlap no node and no label.
pub fn layered(diagram: &Diagram, budget: &Budget) -> Result<Layout, Limit> {
    if diagram.nodes.is_empty() {
        let clusters = vec![Default::default(); diagram.clusters.len()];
        return Ok(Layout { clusters, ..Layout::default() });
    }
    let petals = loops::petals(diagram);
    let mut best: Option<(f64, Levels)> = None;
    for ranks in ranks::candidates(diagram, budget)? {
        let mut levels = Levels::new(diagram, &ranks, &petals);
        let crossings = order::sort(&mut levels, diagram, budget)?;
        let cost = crossings as f64 + levels.sprawl(diagram);
        if best.as_ref().is_none_or(|(least, _)| cost < *least) {
            best = Some((cost, levels));
        }
    }
    let (_, mut levels) = best.expect("there is always a ranking");
    sides::turn_labels(&mut levels);
    let mut x = columns::place(&levels, diagram, budget)?;
    if sides::turn_loops(&mut levels, &x) {
        x = columns::place(&levels, diagram, budget)?;
    }
    let bands = heights::bands(&levels, diagram, &x);
    let centre = |node: usize| Point::new(x[node], bands[levels.vertices[node].level].middle);
    let centres: Vec<Point> = (0..diagram.nodes.len()).map(centre).collect();
    let boxes = clusters::boxes(&levels, &x, &bands);

    let mut routes = vec![Route::default(); diagram.edges.len()];
    for ((&centre, petals), vertex) in centres.iter().zip(&petals).zip(&levels.vertices) {
        let side = if vertex.left > vertex.right { -1.0 } else { 1.0 };
        let place = |offset: Point| centre + Point::new(side * offset.x, offset.y);
        for petal in petals {
            let (edge, bends) = (&diagram.edges[petal.edge], vec![place(petal.apex)]);
            let label = place(petal.label.centre());
            routes[petal.edge] = Route { label, ..curve::through(diagram, &centres, edge, bends) };
        }
    }
    let spots = gaps::spots(&levels, diagram, &x, &bands, budget)?;
    let mut rows = gates::Rows::new(&levels, &bands, x);
    for (spot, edge) in spots.iter().zip(&diagram.edges) {
        spot.inspect(|spot| rows.widen(Rect::around(spot.label, edge.label)));
    }
    let mut waiting: Vec<usize> = (0..routes.len()).collect();
    waiting.retain(|&number| !diagram.edges[number].is_loop());
    waiting.sort_by_key(|&number| levels.chains[number].vertices.len());
    for number in waiting {
        budget.poll()?;
        let (edge, chain) = (&diagram.edges[number], &levels.chains[number]);
        let course = threading::thread(&mut rows, edge, chain, spots[number]);
        routes[number] = curve::through(diagram, &centres, edge, course.bends);
        routes[number].label = course.label.unwrap_or(routes[number].label);
    }
    let holds_node = |row: &[usize]| row.iter().any(|&vertex| vertex < centres.len());
    let node_bands = bands.iter().zip(&levels.rows).filter(|(_, row)| holds_node(row));
    let cuts: Vec<f64> = node_bands.skip(1).map(|(band, _)| band.top() - 2.0).collect();
    folding::fold(diagram, Layout::new(diagram, centres, routes, boxes), &cuts, budget)
}
