//! The naive relations: on the pairs that tell them apart in textbooks, and on the laws that tie
//! them together.

use karri_testkit::naive::Relation::{self, *};
use karri_testkit::naive::{self, NaiveGraph, are_related, classes, minimal, related};
use karri_testkit::random;

/// Each relation, and one that is coarser with none in between.
const INCLUSIONS: [(Relation, Relation); 12] = [
    (Strong, DivBranching),
    (DivBranching, Branching),
    (Branching, Delay),
    (Delay, Observational),
    (Delay, TauStarA),
    (Observational, Safety),
    (TauStarA, Safety),
    (Safety, WeakTrace),
    (Strong, Simulation),
    (Simulation, Safety),
    (Simulation, Trace),
    (Trace, WeakTrace),
];

fn implies(finer: Relation, coarser: Relation) -> bool {
    finer == coarser
        || INCLUSIONS.into_iter().any(|(from, next)| from == finer && implies(next, coarser))
}

/// The pair is related by the `finest` relations and those that they imply, and by no other.
#[track_caller]
fn check(left: &str, right: &str, is_preorder: bool, finest: &[Relation]) {
    let (left, right) = (NaiveGraph::parse(left), NaiveGraph::parse(right));
    for relation in Relation::ALL {
        let expected = finest.iter().any(|&finer| implies(finer, relation));
        assert_eq!(are_related(&left, &right, relation, is_preorder), expected, "{relation:?}");
    }
}

#[test]
fn textbook_pairs_tell_each_equivalence_from_its_neighbours() {
    let check = |left: &str, right: &str, finest: &[Relation]| check(left, right, false, finest);
    check("0 -a-> 0", "0 -a-> 1 -a-> 0", &[Strong]);
    check("0 -a-> 1 -i-> 2 -b-> 3", "0 -a-> 1 -b-> 2", &[DivBranching]);
    check("0 -i-> 0 -a-> 1", "0 -i-> 1 -i-> 0; 1 -a-> 2", &[DivBranching]);
    check("0 -i-> 0 -a-> 1", "0 -a-> 1", &[Branching]);
    // Milner's second and third laws.
    check("0 -i-> 1 -a-> 2; 0 -b-> 2", "0 -i-> 1 -a-> 2; 0 -b-> 2; 0 -a-> 2", &[Delay]);
    let third = "0 -a-> 1 -i-> 2 -b-> 3; 1 -c-> 3";
    check(third, &format!("{third}; 0 -a-> 2"), &[Observational]);
    check("0 -i-> 1 -a-> 2; 0 -b-> 2", "0 -a-> 1; 0 -b-> 1", &[TauStarA]);
    check("0 -a-> 1 -b-> 2; 0 -a-> 2", "0 -a-> 1 -b-> 2", &[Simulation]);
    check("0 -a-> 1 -b-> 2; 0 -a-> 2", "0 -i-> 1 -a-> 2 -b-> 3", &[Safety]);
    let early = "0 -a-> 1 -b-> 3; 0 -a-> 2 -c-> 3";
    check(early, "0 -a-> 1 -b-> 2; 1 -c-> 2", &[Trace]);
    check(early, "0 -a-> 1 -b-> 2; 1 -i-> 3 -c-> 2", &[WeakTrace]);
    check("0 -a-> 1", "0 -b-> 1", &[]);
}

#[test]
fn a_divergence_that_drops_a_choice_is_another_divergence() {
    let late = "0 -a-> 2; 0 -i-> 1 -i-> 1";
    check(late, &format!("{late}; 0 -i-> 0"), false, &[Branching]);
}

#[test]
fn textbook_pairs_tell_each_preorder_from_its_neighbours() {
    let check = |left: &str, right: &str, finest: &[Relation]| check(left, right, true, finest);
    let (early, late) = ("0 -a-> 1 -b-> 3; 0 -a-> 2 -c-> 3", "0 -a-> 1 -b-> 2; 1 -c-> 2");
    check(early, late, &[Strong]);
    check(late, early, &[Trace]);
    check("0 -i-> 1 -a-> 2", "0 -a-> 1; 0 -b-> 1", &[DivBranching]);
    check("0 -i-> 0", "0 -a-> 1", &[Branching]);
    check("0 -a-> 1; 0 -b-> 1", "0 -i-> 1 -a-> 2; 0 -b-> 2", &[Delay]);
    check(late, "0 -i-> 4 -a-> 1 -b-> 3; 0 -a-> 2 -c-> 3", &[WeakTrace]);
    check("0 -a-> 1 -a-> 2", "0 -a-> 1", &[]);
}

fn samples() -> impl Iterator<Item = NaiveGraph> {
    let pairs = (0..100).map(random::graph_pair).map(|[left, right]| left.beside(&right));
    (0..200).map(random::graph).chain(pairs)
}

fn is_within(smaller: &[Vec<bool>], larger: &[Vec<bool>]) -> bool {
    smaller.iter().flatten().zip(larger.iter().flatten()).all(|(small, large)| small <= large)
}

#[test]
fn the_relations_are_preorders_and_include_each_other_as_theory_says() {
    for graph in samples() {
        let all =
            |is_preorder| Relation::ALL.map(|relation| related(&graph, relation, is_preorder));
        let (equivalences, preorders) = (all(false), all(true));
        for (finer, coarser) in INCLUSIONS {
            for tables in [&equivalences, &preorders] {
                let holds = is_within(&tables[finer as usize], &tables[coarser as usize]);
                assert!(holds, "{finer:?} is not within {coarser:?} on\n{graph}");
            }
        }
        for (relation, pairs) in Relation::ALL.iter().zip(&preorders) {
            assert!(is_within(&equivalences[*relation as usize], pairs), "{relation:?}\n{graph}");
        }
        for pairs in equivalences.iter().chain(&preorders) {
            for (p, row) in pairs.iter().enumerate() {
                assert!(row[p], "not reflexive on\n{graph}");
                let mut above = pairs.iter().zip(row).filter(|(_, is_above)| **is_above);
                let is_transitive =
                    above.all(|(next, _)| next.iter().zip(row).all(|(q, p)| q <= p));
                assert!(is_transitive, "not transitive on\n{graph}");
            }
        }
        for weak in [Delay, TauStarA, Safety] {
            assert_eq!(preorders[weak as usize], preorders[Observational as usize], "{graph}");
        }
    }
}

/// Divergence is branching bisimulation once each state on an internal cycle says so by a loop.
#[test]
fn explicit_divergence_agrees_with_marking_the_cycles() {
    for graph in samples() {
        let mut marked = graph.clone();
        for (source, label, target) in graph.transitions() {
            if label == "i" && graph.closure(target, |label| label == "i").contains(&source) {
                marked.add_transition(source, "diverges", source);
            }
        }
        assert_eq!(classes(&graph, DivBranching), classes(&marked, Branching), "{graph}");
    }
}

#[test]
fn a_minimal_graph_is_equivalent_and_has_nothing_to_spare() {
    for graph in (0..120).map(random::graph) {
        let strong = minimal(&graph, Strong);
        let size = (strong.state_count(), strong.transition_count());
        assert_eq!(size, naive::minimal_size(&graph.reachable()), "{graph}");
        for relation in Relation::ALL {
            let least = minimal(&graph, relation);
            assert!(are_related(&graph, &least, relation, false), "{relation:?}\n{graph}");
            assert!(classes(&least, relation).into_iter().eq(0..least.state_count()), "{graph}");
            for (source, label, target) in least.transitions().take(6) {
                let mut less = least.clone();
                less.remove_transition(source, label, target);
                assert!(!are_related(&least, &less, relation, false), "{relation:?}\n{graph}");
            }
        }
    }
}

#[test]
fn random_pairs_fall_between_every_two_neighbours() {
    let verdicts = (0..1000).map(random::graph_pair).map(|[left, right]| {
        Relation::ALL.map(|relation| are_related(&left, &right, relation, false))
    });
    let verdicts: Vec<_> = verdicts.collect();
    for (finer, coarser) in INCLUSIONS {
        let between = verdicts.iter().filter(|v| v[coarser as usize] && !v[finer as usize]).count();
        assert!(between >= 10, "{between} pairs are {coarser:?} but not {finer:?}");
    }
    assert!(verdicts.iter().filter(|verdict| verdict[Strong as usize]).count() >= 100);
    assert!(verdicts.iter().filter(|verdict| !verdict[WeakTrace as usize]).count() >= 100);
}

#[test]
fn disguises_keep_a_graph_strongly_bisimilar() {
    for seed in 0..200 {
        let graph = random::graph(seed);
        let larger = random::with_unreachable(&graph, seed);
        assert!(larger.state_count() > graph.state_count());
        assert_eq!(larger.reachable().to_string(), graph.reachable().to_string());
        let stored = [graph.to_graph(), random::as_in_a_file(&graph, seed)];
        let read = stored.each_ref().map(NaiveGraph::from_graph);
        for same in read.into_iter().chain([random::renumbered(&graph, seed)]) {
            assert_eq!(same.state_count(), graph.state_count());
            assert_eq!(same.transition_count(), graph.transition_count());
            assert!(naive::strongly_bisimilar(&graph, &same), "{graph}");
        }
    }
}
