//! Moving states, bending arrows and turning the view.

use karri_draw::{Camera, Method, Point};
use karri_lts::Budget;

use crate::drawn;

const SQUARE: [(usize, &str, usize); 4] = [(0, "a", 1), (0, "b", 2), (1, "b", 3), (2, "a", 3)];

#[test]
fn a_move_changes_only_the_arrows_of_its_state_and_keeps_chosen_bends() {
    let (mut drawing, budget) = (drawn(&SQUARE, Method::Layered), Budget::default());
    let (bend, place) = (Point::new(-200.0, 40.0), Point::new(500.0, 500.0));
    drawing.bend(2, Some(vec![bend]), &budget).unwrap();
    let before = drawing.layout.clone();
    drawing.move_state(3, place, &budget).unwrap();
    let routes = &drawing.layout.routes;
    assert_eq!(routes[..2], before.routes[..2]);
    assert_eq!(routes[2].bends, [bend]);
    assert!(routes[2..].iter().all(|it| (it.tip - place).length() < drawing.radius + 2.0));
}

#[test]
fn a_diamond_is_a_parallelogram_from_every_side() {
    let mut drawing = drawn(&SQUARE, Method::Diamonds3d);
    let first = drawing.layout.centres.clone();
    drawing.turn(Camera { yaw: 70.0, pitch: -15.0 }, &Budget::default()).unwrap();
    assert_ne!(drawing.layout.centres, first);
    for at in [first, drawing.layout.centres] {
        assert!((at[1] - at[0] - (at[3] - at[2])).length() < 0.01);
    }
}
