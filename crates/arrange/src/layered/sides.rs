//! The side on which an edge has its label, and a node its loops.

use super::levels::{Kind, Levels, Vertex};

/// Puts the label on the left of each edge that is on the left among those of its nodes.
pub(super) fn turn_labels(levels: &mut Levels) {
    let places = levels.places();
    for vertex in 0..places.len() {
        let Vertex { kind: Kind::Label, links, .. } = &levels.vertices[vertex] else { continue };
        let lean = |way: usize| -> i64 {
            let siblings = links[way].iter().flat_map(|&end| &levels.vertices[end].links[1 - way]);
            siblings.map(|&other| places[vertex].cmp(&places[other]) as i64).sum()
        };
        if lean(0) + lean(1) < 0 {
            turn(&mut levels.vertices[vertex]);
        }
    }
}

/// Puts the loops on the left of each node whose edges come more from its right. Returns whether
/// there was any, so that `x` no longer holds.
pub(super) fn turn_loops(levels: &mut Levels, x: &[f64]) -> bool {
    let mut any = false;
    for (number, vertex) in levels.vertices.iter_mut().enumerate() {
        let slant = |&other: &usize| ((x[other] - x[number]) / 60.0).clamp(-1.0, 1.0).powi(3);
        let has_loops = vertex.kind == Kind::Node && vertex.right > vertex.left;
        if has_loops && vertex.links.iter().flatten().map(slant).sum::<f64>() > 0.1 {
            turn(vertex);
            any = true;
        }
    }
    any
}

fn turn(vertex: &mut Vertex) {
    std::mem::swap(&mut vertex.left, &mut vertex.right);
}
