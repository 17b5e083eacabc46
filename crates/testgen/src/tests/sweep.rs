//! The sweep alone, as only a long search starts it.

use std::ops::ControlFlow;

use karri_lts::Budget;
use karri_testkit::naive::ioco;

use super::naive::{complete_graph, random_purpose};
use super::{purpose, with_subject};
use crate::automaton::Automaton;
use crate::shorten::follow;
use crate::sweep::{Swept, sweep};

#[test]
fn a_sweep_misses_no_purpose_and_its_labels_nearly_always_pass() {
    let (mut reachable, mut followed, mut refuted, budget) = (0, 0, 0, &Budget::default());
    for seed in 0..300 {
        let (model, graph) = (ioco::model(seed), random_purpose(seed));
        let (exists, aim) = (complete_graph(&model, &graph).is_some(), purpose(&graph));
        reachable += u32::from(exists);
        with_subject(&model.to_graph(), |subject| {
            let automaton = &mut Automaton::new(subject, &aim, None, budget).unwrap();
            let start = automaton.initial().ok().unwrap();
            match sweep(automaton, |_| Ok(ControlFlow::<()>::Continue(()))).ok().unwrap() {
                Swept::Accepts(labels) => {
                    followed +=
                        u32::from(follow(automaton, start, &labels).ok().unwrap().is_some());
                }
                Swept::Never if !exists => refuted += 1,
                _ => panic!("seed {seed}"),
            }
        });
    }
    assert!(100 * followed >= 90 * reachable, "{followed} of {reachable}");
    assert!(100 * refuted >= 75 * (300 - reachable), "{refuted} beside {reachable}");
}
