//! Models that are far too large to generate.

use karri_explore::Counts;
use karri_lts::{Budget, Expander, Explanation, Halt, Labels, Limit, Model, States, Successors};
use karri_testkit::naive::NaiveGraph;

use super::{purpose, run};
use crate::{Aim, Finding, Generation, Options};

type Steps = Vec<(String, u64)>;

/// A model whose states are numbers, from 0.
struct Rules<F>(Labels, F);

impl<F: Fn(u64) -> Steps + Sync> Model for Rules<F> {
    fn labels(&self) -> &Labels {
        &self.0
    }

    fn initial(&self, _: &Budget) -> Result<Vec<u64>, Halt> {
        Ok(vec![0])
    }

    fn expander<'a>(&'a self, _: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        Box::new(self)
    }

    fn explain(&self, _: &[u64], _: &Budget) -> Result<Explanation, Halt> {
        Ok(Explanation::default())
    }
}

impl<F: Fn(u64) -> Steps> Expander for &Rules<F> {
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        for &state in sources.heads() {
            self.1(state).iter().for_each(|(it, to)| successors.push(self.0.intern(it), &[*to]));
            successors.end_source();
        }
        Ok(())
    }
}

/// They each flip by a label of their own. `x` is given once the first `wanted` are on.
fn switches(count: u32, suffix: &'static str, wanted: u32) -> impl Model {
    Rules(Labels::default(), move |state: u64| {
        let seen = (state.trailing_ones() >= wanted).then(|| ("x".into(), state));
        let flips = (0..count).map(|bit| (format!("s{bit}{suffix}"), state ^ 1 << bit));
        seen.into_iter().chain(flips).collect()
    })
}

/// Six stocks of up to 15 items, each in four bits. The bits above hold the order to be answered.
fn shop() -> impl Model {
    Rules(Labels::default(), |state: u64| {
        let (stocks, count) = (state & 0xff_ffff, |item: u64| state >> (4 * item) & 15);
        let orders = |it: u64| {
            [
                (format!("add{it}?"), state | (2 + 2 * it) << 24),
                (format!("buy{it}?"), state | (3 + 2 * it) << 24),
            ]
        };
        let Some(item) = (state >> 25).checked_sub(1) else {
            let check = ((count(0), count(3)) == (9, 12)).then(|| ("check?".into(), state));
            return (0..6).flat_map(orders).chain(check).collect();
        };
        let (answer, target) = match (state >> 24 & 1, count(item)) {
            (0, 15) => ("full", stocks),
            (0, _) => ("added", stocks + (1 << (4 * item))),
            (_, 0) => ("empty", stocks),
            _ => ("sold", stocks - (1 << (4 * item))),
        };
        vec![(format!("{answer}{item}"), target)]
    })
}

fn test_of(model: &dyn Model, aim: &str, effort: u64, max_states: u64) -> Generation {
    let (aim, options) =
        (purpose(&NaiveGraph::parse(aim)), Options { effort, ..Options::default() });
    run(model, Aim::Test(&aim), options, &Budget { max_states, ..Budget::default() })
}

const SEES_X: &str = "0 -x-> 1 -ACCEPT-> 1";

#[test]
fn a_deep_purpose_gets_a_shortest_test_from_a_small_part() {
    let generation = test_of(&switches(40, "?", 8), SEES_X, 1000, 500_000);
    let Finding::Made(tests) = generation.finding else { panic!("there is a test") };
    assert_eq!((tests.way_to_pass.unwrap().len(), tests.is_abridged), (9, false));
}

#[test]
fn concurrent_outputs_abridge_a_test_and_a_limit_does_too() {
    for (effort, max_states) in [(2000, u64::MAX), (u64::MAX, 2000)] {
        let generation = test_of(&switches(40, "", 1), SEES_X, effort, max_states);
        let Finding::Made(tests) = generation.finding else { panic!("there is a test") };
        assert!(tests.is_abridged && generation.counts.states < 3000);
    }
}

#[test]
fn a_search_that_is_cut_short_gives_no_verdict() {
    let finding = test_of(&switches(40, "?", 64), SEES_X, 0, 1000).finding;
    assert!(matches!(finding, Finding::Halted(Halt::Cut(Limit::States), None)));
}

#[test]
fn a_purpose_is_found_unreachable_without_all_the_sets() {
    let mut model = NaiveGraph::parse("0 -a?-> 0 -b?-> 0 -a?-> 1");
    (1..60).for_each(|state| {
        ["a?", "b?"].iter().for_each(|it| model.add_transition(state, it, state + 1))
    });
    let Generation { finding, counts, .. } = test_of(&model.to_graph(), SEES_X, 0, 100);
    assert!(matches!(finding, Finding::Unreachable));
    assert_eq!(counts, Counts { states: 61, transitions: 121, labels: 2 });
}

#[test]
fn counters_that_answer_each_step_are_driven_up_and_down() {
    let aims = [
        ("0 -full4-> 1 -empty4-> 2 -full1-> 3 -ACCEPT-> 3", 96),
        ("0 -check?-> 1 -ACCEPT-> 1", 43),
    ];
    for (aim, shortest) in aims {
        let generation = test_of(&shop(), aim, 0, 2_000_000);
        let Finding::Made(tests) = generation.finding else { panic!("there is a test") };
        assert_eq!(tests.way_to_pass.unwrap().len(), shortest);
    }
}
