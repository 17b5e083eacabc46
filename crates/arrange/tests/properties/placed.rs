//! Routes between nodes that the user placed, and new nodes among them.

use karri_arrange::{Course, Point, extend, route};
use karri_lts::Budget;

use crate::faults;
use crate::graphs::{chain, graph, random, tree};

#[test]
fn edges_pass_the_nodes_in_their_way_and_part_from_their_twins() {
    let place = |node: usize| Point::new((node % 5) as f64, (node / 5) as f64) * 150.0;
    let centres: Vec<Point> = (0..20).map(place).collect();
    for seed in 0..30 {
        let (name, diagram) = (format!("seed {seed}"), random(seed, 20, 40));
        let layout = route(&diagram, &centres, &[], &Budget::default()).unwrap();
        faults::check(&name, &diagram, &layout);
        assert_eq!(faults::pierced(&diagram, &layout), [], "{name}");
        assert_eq!(faults::twins(&diagram, &layout), [], "{name}");
    }
}

#[test]
fn an_edge_passes_through_the_bends_that_it_keeps() {
    let bends = vec![Point::new(90.0, -40.0), Point::new(-70.0, 120.0)];
    let kept = [Some(Course { bends: bends.clone(), label: None })];
    let centres = [Point::new(0.0, 0.0), Point::new(0.0, 200.0)];
    let layout = route(&chain(2), &centres, &kept, &Budget::default()).unwrap();
    let line = faults::samples(&layout.routes[0].path);
    assert!(bends.iter().all(|&bend| line.iter().any(|point| point.distance(bend) < 1e-6)));
    assert!(faults::remotest_label(&chain(2), &layout) < 6.0);
}

#[test]
fn nodes_in_a_pile_or_far_apart_still_get_finite_routes() {
    let diagram = random(1, 12, 60);
    for spread in [0.0, 1.0, 1e12] {
        let centres: Vec<Point> =
            (0..12).map(|at| Point::new(1.0, 0.3) * (spread * f64::from(at))).collect();
        let layout = route(&diagram, &centres, &[], &Budget::default()).unwrap();
        let mut points =
            layout.routes.iter().flat_map(|at| at.path.iter().chain([&at.tip, &at.label]));
        assert!(points.all(|point| point.x.is_finite() && point.y.is_finite()), "{spread}");
    }
}

#[test]
fn unfolding_moves_nothing_and_covers_nothing() {
    let graphs = (0..10).map(|seed| random(seed, 60, 120));
    for whole in graphs.chain([tree(400, 399), graph(30, [])]) {
        let mut placed: Vec<Option<Point>> = Vec::new();
        for count in [1, 3, 10, 25, whole.nodes.len()] {
            let steps = whole.edges.iter().filter(|edge| edge.from.max(edge.to) < count);
            let part = graph(count, steps.map(|edge| (edge.from, edge.action, edge.to)));
            let centres = extend(&part, &placed, &Budget::default()).unwrap();
            assert_eq!(centres.len(), count);
            assert!(placed.iter().zip(&centres).all(|(old, new)| *old == Some(*new)));
            assert_eq!(faults::overlaps(&faults::nodes(&part, &centres)), []);
            placed = centres.into_iter().map(Some).collect();
        }
    }
}

#[test]
fn new_successors_go_below_and_new_predecessors_above() {
    let centres =
        extend(&chain(3), &[None, Some(Point::new(5.0, 5.0))], &Budget::default()).unwrap();
    assert!(centres[0].y < 5.0 && 5.0 < centres[2].y);
}
