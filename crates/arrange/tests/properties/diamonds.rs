use std::collections::BTreeMap;

use karri_arrange::{Camera, Diagram, Point, diamonds, diamonds_3d, route};
use karri_lts::Budget;

use crate::faults;
use crate::graphs::{graph, interleaving, random};

/// The centres in the plane, and those in space as they are first seen.
fn views(diagram: &Diagram) -> [Vec<Point>; 2] {
    let space = diamonds_3d(diagram, &Budget::default()).unwrap();
    let seen = space.into_iter().map(|point| Camera::default().project(point));
    [diamonds(diagram, &Budget::default()).unwrap(), seen.collect()]
}

/// The one step of each action.
#[track_caller]
fn steps(diagram: &Diagram, centres: &[Point]) -> BTreeMap<u32, Point> {
    let mut steps = BTreeMap::new();
    for edge in &diagram.edges {
        let step = centres[edge.to] - centres[edge.from];
        assert!(steps.entry(edge.action).or_insert(step).distance(step) < 1e-6, "{edge:?}");
    }
    steps
}

#[test]
fn each_action_of_a_product_has_one_step_and_each_process_its_own_direction() {
    let finite: [&[usize]; 5] = [&[1, 1], &[3, 2], &[2, 2, 2], &[1; 5], &[3, 3, 3, 2, 1]];
    let cyclic: [&[usize]; 2] = [&[3, 4], &[2, 2, 3]];
    let products = finite.map(|at| (at, false)).into_iter().chain(cyclic.map(|at| (at, true)));
    for (lengths, is_cyclic) in products {
        let (name, diagram) = (format!("{lengths:?}"), interleaving(lengths, is_cyclic));
        for centres in views(&diagram) {
            let steps = steps(&diagram, &centres);
            for (action, one) in &steps {
                for (_, other) in steps.range(..action / 1000 * 1000) {
                    assert!((one.x * other.y - one.y * other.x).abs() > 1.0, "{name}: flat square");
                }
            }
            let falls = centres[1..].iter().all(|centre| centre.y > centres[0].y);
            assert!(falls || is_cyclic && lengths.len() > 2, "{name}");
            let layout = route(&diagram, &centres, &[], &Budget::default()).unwrap();
            faults::check(&name, &diagram, &layout);
        }
    }
}

#[test]
fn processes_with_one_label_still_make_parallelograms() {
    let named = interleaving(&[2, 2, 1], false);
    let mut hidden = named.clone();
    hidden.edges.iter_mut().for_each(|edge| edge.action = 0);
    for centres in views(&hidden) {
        assert_eq!(steps(&named, &centres).len(), 5);
    }
}

#[test]
fn branches_of_a_choice_that_meet_again_keep_their_parallelograms_and_go_down() {
    let left = [(0, 1, 1), (0, 2, 2), (1, 2, 5), (2, 1, 5)];
    let right = [(0, 3, 3), (0, 4, 4), (3, 4, 6), (4, 3, 6), (6, 5, 5)];
    let diagram = graph(8, left.into_iter().chain(right).chain([(5, 6, 7), (0, 7, 7)]));
    for centres in views(&diagram) {
        assert!(steps(&diagram, &centres).values().all(|step| step.y > 0.0));
    }
}

#[test]
fn a_ring_of_tasks_has_one_step_for_each_action_and_no_sliver() {
    // Milner's scheduler: tasks start in turn and end in any order. A state is the next to
    // start, and a bit for each that runs.
    let moves = |state: usize| {
        let next = state / 8;
        let start = (state, next as u32, (next + 1) % 3 * 8 + ((state % 8) | (1 << next)));
        let ends = (0..3).filter(move |task| state >> task & 1 == 1);
        let ends = ends.map(move |task| (state, 3 + task as u32, state ^ 1 << task));
        ends.chain((state >> next & 1 == 0).then_some(start))
    };
    let diagram = graph(24, (0..24).flat_map(moves));
    for centres in views(&diagram) {
        let steps: Vec<Point> = steps(&diagram, &centres).into_values().collect();
        let lengths = || steps.iter().map(|step| step.length());
        assert!(lengths().all(|one| lengths().all(|other| one < 3.0 * other)), "{steps:?}");
        let pairs = (0..6).flat_map(|one| (3..6).map(move |other| (one, other)));
        for (one, other) in pairs.filter(|(one, other)| one % 3 != other % 3) {
            let [one, other] = [one, other].map(|action: usize| steps[action].unit());
            assert!((one.x * other.y - one.y * other.x).abs() > 0.2, "{steps:?}");
        }
    }
}

#[test]
fn three_processes_are_at_right_angles_in_space() {
    let space = diamonds_3d(&interleaving(&[1, 1, 1], false), &Budget::default()).unwrap();
    let step =
        |to: usize| [space[to].x - space[0].x, space[to].y - space[0].y, space[to].z - space[0].z];
    for (one, other) in [(1, 2), (1, 4), (2, 4)] {
        let product = |a: usize, b: usize| (0..3).map(|at| step(a)[at] * step(b)[at]).sum::<f64>();
        assert!(product(one, other).abs() < 1e-6 && product(one, one) > 1.0);
    }
}

#[test]
fn any_graph_gets_distinct_places_the_same_each_time() {
    for seed in 0..8 {
        // Stray edges spoil a product in every way: they close cycles and fake squares.
        let mut diagram = interleaving(&[2, 1, 1], seed % 4 == 0);
        let strays = random(seed, diagram.nodes.len() + 3, 4 + 3 * seed as usize);
        diagram.nodes = strays.nodes;
        diagram.edges.extend(strays.edges);
        diagram.edges.iter_mut().for_each(|edge| edge.action %= 3);
        let [plane, seen] = views(&diagram);
        assert_eq!(diamonds(&diagram, &Budget::default()).unwrap(), plane);
        for centres in [plane, seen] {
            let layout = route(&diagram, &centres, &[], &Budget::default()).unwrap();
            faults::check(&format!("seed {seed}"), &diagram, &layout);
        }
    }
}

#[test]
fn a_camera_can_undo_its_projection() {
    let (camera, point) = (Camera { yaw: 130.0, pitch: -40.0 }, Point::new(3.0, -7.0));
    let solid = camera.unproject(point, 5.0);
    assert!(camera.project(solid).distance(point) < 1e-9);
    assert!((camera.depth(solid) - 5.0).abs() < 1e-9);
}
