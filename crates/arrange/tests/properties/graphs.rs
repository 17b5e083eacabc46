//! Graphs to lay out.

use karri_arrange::{Cluster, Diagram, Edge, Node, Size};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const RADIUS: f64 = 12.0;

/// From `(from, action, to)`. The size of a label depends on its action.
pub fn graph(count: usize, steps: impl IntoIterator<Item = (usize, u32, usize)>) -> Diagram {
    let edge = |(from, action, to): (usize, u32, usize)| Edge {
        from,
        to,
        action,
        label: Size::new(f64::from(14 + action * 37 % 70), 12.0),
    };
    let edges = steps.into_iter().map(edge).collect();
    Diagram { nodes: vec![Node::circle(RADIUS); count], edges, ..Diagram::default() }
}

pub fn chain(count: usize) -> Diagram {
    graph(count, (1..count).map(|node| (node - 1, 1, node)))
}

pub fn tree(count: usize, arity: usize) -> Diagram {
    graph(count, (1..count).map(|node| ((node - 1) / arity, (node % arity) as u32, node)))
}

/// The interleavings of processes that each take so many steps. A `cyclic` one then starts again.
pub fn interleaving(lengths: &[usize], cyclic: bool) -> Diagram {
    let sizes: Vec<usize> = lengths.iter().map(|length| length + usize::from(!cyclic)).collect();
    let (count, mut steps) = (sizes.iter().product(), Vec::new());
    for node in 0..count {
        let mut stride = 1;
        for (process, &size) in sizes.iter().enumerate() {
            let local = node / stride % size;
            if cyclic || local + 1 < size {
                let to = node - local * stride + (local + 1) % size * stride;
                steps.push((node, (1000 * process + local) as u32, to));
            }
            stride *= size;
        }
    }
    graph(count, steps)
}

/// With loops, parallel edges, unreachable nodes, and labels from none to a paragraph.
pub fn random(seed: u64, count: usize, edges: usize) -> Diagram {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut step = |number: usize| {
        let to = if number < count { number } else { random.random_range(0..count) };
        let from = random.random_range(0..if number < count { number + 1 } else { count });
        (from, random.random_range(0..9), to)
    };
    let mut diagram = graph(count, (0..edges).map(&mut step));
    for edge in &mut diagram.edges {
        match random.random_range(0..16) {
            0 => edge.label = Size::default(),
            1 => edge.label = Size::new(190.0, 60.0),
            _ => {}
        }
    }
    diagram.root = random.random_range(0..count);
    diagram
}

/// Discs and boxes in nested clusters, some empty, as in a Petri net.
pub fn clustered(seed: u64, count: usize, clusters: usize) -> Diagram {
    let mut diagram = random(seed, count, count * 4 / 3);
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    for number in 0..clusters {
        let title = Size::new(random.random_range(0.0..150.0), 14.0);
        let parent = random.random_range(0..=number).checked_sub(1);
        diagram.clusters.push(Cluster { parent, title });
    }
    for node in &mut diagram.nodes {
        node.cluster = random.random_range(0..=clusters).checked_sub(1);
        if random.random() {
            node.round = false;
            node.size =
                Size::new(random.random_range(30.0..160.0), random.random_range(18.0..50.0));
        }
    }
    diagram.edges.iter_mut().for_each(|edge| edge.label = Size::default());
    diagram
}
