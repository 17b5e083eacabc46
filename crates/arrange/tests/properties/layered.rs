use karri_arrange::{Diagram, Layout, Rect, Size, layered, route};
use karri_lts::Budget;

use crate::faults::{self, holds};
use crate::graphs::{chain, clustered, graph, interleaving, random, tree};

#[track_caller]
fn checked(name: &str, diagram: &Diagram) -> Layout {
    let layout = layered(diagram, &Budget::default()).unwrap();
    faults::check(name, diagram, &layout);
    assert_eq!(faults::pierced(diagram, &layout), [], "{name}: edges through nodes");
    let top = layout.centres[diagram.root].y;
    assert!(layout.centres.iter().all(|centre| centre.y >= top), "{name}: the root is not on top");
    layout
}

fn aspect(layout: &Layout) -> f64 {
    let Size { width, height } = layout.bounds.size();
    (width / height).max(height / width)
}

#[test]
fn small_graphs_are_clear() {
    for seed in 0..60 {
        let count = 1 + seed as usize % 20;
        let (name, diagram) = (format!("seed {seed}"), random(seed, count, 2 * count + 2));
        let layout = checked(&name, &diagram);
        assert_eq!(faults::twins(&diagram, &layout), [], "{name}");
        assert_eq!(faults::struck(&diagram, &layout), [], "{name}");
        assert!(faults::remotest_label(&diagram, &layout) < 12.0, "{name}");
    }
}

#[test]
fn crowded_graphs_are_clear() {
    let complete = graph(16, (0..256).map(|at| (at / 16, at as u32 % 16, at % 16)));
    let parallel = graph(2, (0..1400).map(|at| (at % 2, at as u32, 1)));
    for (name, diagram) in
        [("complete", complete), ("parallel", parallel), ("dense", random(1, 40, 1200))]
    {
        let layout = checked(name, &diagram);
        assert!(faults::remotest_label(&diagram, &layout) < 12.0, "{name}");
    }
}

#[test]
fn a_label_the_size_of_a_wall_covers_nothing() {
    let mut diagram = random(2, 40, 500);
    diagram.edges.iter_mut().step_by(100).for_each(|edge| edge.label = Size::new(9000.0, 4000.0));
    faults::check("walls", &diagram, &layered(&diagram, &Budget::default()).unwrap());
}

#[test]
fn no_shape_makes_a_thin_strip() {
    let counter = graph(90, (1..90).flat_map(|node| [(node - 1, 1, node), (node, 2, node - 1)]));
    let reset = graph(180, (1..180).flat_map(|node| [(node - 1, 1, node), (node, 2, 0)]));
    let shapes = [chain(300), counter, reset, tree(150, 149), tree(255, 2), graph(200, [])];
    for (number, diagram) in shapes.iter().enumerate() {
        assert!(aspect(&checked(&format!("shape {number}"), diagram)) < 7.0, "shape {number}");
    }
}

#[test]
fn edges_too_long_for_lanes_go_round_the_nodes() {
    let back = (700..1100).map(|node| (node, 2, node % 3));
    let diagram = graph(1100, (1..1100).map(|node| (node - 1, 1, node)).chain(back));
    let mut layout = layered(&diagram, &Budget::default()).unwrap();
    layout.routes.drain(..layout.routes.len() - 2);
    assert_eq!(faults::pierced(&diagram, &layout), []);
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let job = || layered(&chain(10_000), &Budget::default()).unwrap().centres.len();
    let thread = std::thread::Builder::new().stack_size(128 << 10).spawn(job).unwrap();
    assert_eq!(thread.join().unwrap(), 10_000);
}

/// Both are planar with every edge going down, so the least count is 0.
#[test]
fn trees_and_grids_have_no_crossing() {
    for diagram in [tree(40, 3), interleaving(&[4, 3], false)] {
        let centres = checked("planar", &diagram).centres;
        for one in &diagram.edges {
            assert!(centres[one.from].y < centres[one.to].y);
            for other in diagram.edges.iter().filter(|at| centres[at.to].y == centres[one.to].y) {
                let above = centres[one.from].x - centres[other.from].x;
                assert!(above * (centres[one.to].x - centres[other.to].x) >= 0.0);
            }
        }
    }
}

#[test]
fn clusters_hold_their_own_and_nothing_else() {
    for seed in 0..25 {
        let (name, diagram) = (format!("seed {seed}"), clustered(seed, 24, 1 + seed as usize % 7));
        let layout = checked(&name, &diagram);
        let is_within = |inner: Option<usize>, outer: usize| {
            std::iter::successors(inner, |&at| diagram.clusters[at].parent).any(|at| at == outer)
        };
        let nodes = faults::nodes(&diagram, &layout.centres);
        for (number, (cluster, &frame)) in diagram.clusters.iter().zip(&layout.clusters).enumerate()
        {
            assert!(frame.size().width >= cluster.title.width, "{name}");
            let mut inside = frame;
            inside.min.y += cluster.title.height;
            let check = |rect: Rect, is_member: bool| match is_member {
                true => assert!(holds(inside, rect.min) && holds(inside, rect.max), "{name}"),
                false => assert_eq!(frame.overlap(&rect), 0.0, "{name}"),
            };
            for (node, &rect) in diagram.nodes.iter().zip(&nodes) {
                check(rect, is_within(node.cluster, number));
            }
            for other in number + 1..diagram.clusters.len() {
                check(layout.clusters[other], is_within(Some(other), number));
            }
        }
    }
}

#[test]
fn a_layout_is_the_same_each_time_and_comes_back_from_its_courses() {
    for diagram in [random(3, 25, 50), random(4, 30, 1200), chain(80), Diagram::default()] {
        let budget = Budget::default();
        let layout = layered(&diagram, &budget).unwrap();
        assert_eq!(layered(&diagram, &budget).unwrap(), layout);
        let kept: Vec<_> = layout.routes.iter().map(|route| Some(route.course())).collect();
        assert_eq!(route(&diagram, &layout.centres, &kept, &budget).unwrap(), layout);
    }
}
