//! The loops of a node: petals on one side of it, and their labels in columns beyond.

use crate::{Diagram, Node, Point, Rect};

/// How far a loop stands out of its node.
const REACH: f64 = 22.0;

/// The far end of a loop from the centre of its node, at an angle from rightwards.
pub(crate) fn apex(node: &Node, radians: f64) -> Point {
    let direction = Point::new(1.0, 0.0).turned(radians);
    direction * (node.reach(direction) + REACH)
}

/// A loop on the right of its node. Places are from the centre of the node.
#[derive(Clone, Copy)]
pub(crate) struct Petal {
    pub edge: usize,
    pub apex: Point,
    pub label: Rect,
}

/// For each node, its loops.
pub(crate) fn petals(diagram: &Diagram) -> Vec<Vec<Petal>> {
    let mut loops = vec![Vec::new(); diagram.nodes.len()];
    for (number, edge) in diagram.edges.iter().enumerate().filter(|(_, edge)| edge.is_loop()) {
        loops[edge.from].push(number);
    }
    diagram.nodes.iter().zip(loops).map(|(node, edges)| fan(diagram, node, &edges)).collect()
}

fn fan(diagram: &Diagram, node: &Node, edges: &[usize]) -> Vec<Petal> {
    let count = edges.len() as f64;
    let turn = (1.4 / (count - 1.0).max(1.0)).min(0.7);
    let label = |edge: &usize| diagram.edges[*edge].label;
    let mut petals = Vec::new();
    let mut left = apex(node, 0.0).x + 4.0;
    for column in edges.chunks(((5.0 * count).sqrt() as usize).max(8)) {
        let mut top = -column.iter().map(|edge| label(edge).height + 2.0).sum::<f64>() / 2.0;
        for edge in column {
            let size = label(edge);
            let centre = Point::new(left + size.width / 2.0, top + 1.0 + size.height / 2.0);
            let apex = apex(node, turn * (petals.len() as f64 - (count - 1.0) / 2.0));
            petals.push(Petal { edge: *edge, apex, label: Rect::around(centre, size) });
            top += size.height + 2.0;
        }
        left += column.iter().map(|edge| label(edge).width).fold(0.0, f64::max) + 8.0;
    }
    petals
}

/// The room of a node with its loops, from its centre.
pub(crate) fn room(node: &Node, petals: &[Petal]) -> Rect {
    let parts = petals.iter().flat_map(|petal| [petal.label, Rect::at(petal.apex).grown(4.0)]);
    parts.fold(Rect::around(Point::default(), node.size), Rect::union)
}
