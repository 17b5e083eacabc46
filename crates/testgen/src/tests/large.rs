//! Models that are far too large to generate.

use karri_lts::{
    Budget, Expander, Explanation, Halt, Label, Labels, Limit, Model, States, Successors,
};
use karri_testkit::naive::NaiveGraph;

use super::{purpose, run};
use crate::{Aim, Finding, Generation, Options};

/// Switches that each flip by a label of their own. `x` is given once the first `wanted` are on.
struct Switches {
    labels: Labels,
    flips: Vec<Label>,
    wanted: u32,
}

impl Switches {
    fn new(count: usize, suffix: &str, wanted: u32) -> Self {
        let labels = Labels::default();
        let flips = (0..count).map(|number| labels.intern(&format!("s{number}{suffix}"))).collect();
        Switches { labels, flips, wanted }
    }
}

impl Model for Switches {
    fn labels(&self) -> &Labels {
        &self.labels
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

impl Expander for &Switches {
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        for &state in sources.heads() {
            if state.trailing_ones() >= self.wanted {
                successors.push(self.labels.intern("x"), &[state]);
            }
            (0..).zip(&self.flips).for_each(|(bit, &it)| successors.push(it, &[state ^ 1 << bit]));
            successors.end_source();
        }
        Ok(())
    }
}

fn test_of(model: &dyn Model, aim: &str, effort: u64, max_states: u64) -> Generation {
    let (aim, options) =
        (purpose(&NaiveGraph::parse(aim)), Options { effort, ..Options::default() });
    run(model, Aim::Test(&aim), options, &Budget { max_states, ..Budget::default() })
}

const SEES_X: &str = "0 -x-> 1 -ACCEPT-> 1";

#[test]
fn a_deep_purpose_gets_a_shortest_test_from_a_small_part() {
    let generation = test_of(&Switches::new(40, "?", 8), SEES_X, 1000, 500_000);
    let Finding::Made(tests) = generation.finding else { panic!("there is a test") };
    assert_eq!((tests.way_to_pass.unwrap().len(), tests.is_abridged), (9, false));
}

#[test]
fn concurrent_outputs_abridge_a_test_and_a_limit_does_too() {
    for (effort, max_states) in [(2000, u64::MAX), (u64::MAX, 2000)] {
        let generation = test_of(&Switches::new(40, "", 1), SEES_X, effort, max_states);
        let Finding::Made(tests) = generation.finding else { panic!("there is a test") };
        assert!(tests.is_abridged && generation.counts.states < 3000);
    }
}

#[test]
fn a_search_that_is_cut_short_gives_no_verdict() {
    let finding = test_of(&Switches::new(40, "?", 64), SEES_X, 0, 1000).finding;
    assert!(matches!(finding, Finding::Halted(Halt::Cut(Limit::States), None)));
}

#[test]
fn a_purpose_is_found_unreachable_without_all_the_sets() {
    let mut model = NaiveGraph::parse("0 -a?-> 0 -b?-> 0 -a?-> 1");
    (1..60).for_each(|state| {
        ["a?", "b?"].iter().for_each(|it| model.add_transition(state, it, state + 1))
    });
    assert!(matches!(test_of(&model.to_graph(), SEES_X, 0, 100).finding, Finding::Unreachable));
}
