//! The ten equivalences and their preorders.
//!
//! A simulation or bisimulation is a greatest fixed point: start from all pairs of states, and
//! strike out those that break the definition until none does. Traces are compared by following
//! every path of one state with the set of states that the other can then be in.
//!
//! No relation is computed from another, so the inclusions between them can be tested.

use std::collections::BTreeSet;

use super::steps::{StateSet, Steps};
use super::{INTERNAL, NaiveGraph};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Strong,
    Branching,
    DivBranching,
    Observational,
    Delay,
    TauStarA,
    Safety,
    Simulation,
    Trace,
    WeakTrace,
}

use Relation::*;

impl Relation {
    pub const ALL: [Relation; 10] = [
        Strong,
        Branching,
        DivBranching,
        Observational,
        Delay,
        TauStarA,
        Safety,
        Simulation,
        Trace,
        WeakTrace,
    ];
}

type Pairs = Vec<Vec<bool>>;

/// At `[p][q]`, whether `p` is equivalent to `q`, or for a preorder whether it is included in `q`.
pub fn related(graph: &NaiveGraph, relation: Relation, is_preorder: bool) -> Vec<Vec<bool>> {
    assert!(!graph.has_fault(), "the relations are defined on graphs without a fault");
    let (steps, count) = (Steps::new(graph), graph.state_count());
    let is_mutual_inclusion = matches!(relation, Simulation | Safety | Trace | WeakTrace);
    if is_mutual_inclusion && !is_preorder {
        let included = related(graph, relation, true);
        return table(count, |p, q| included[p][q] && included[q][p]);
    }
    if matches!(relation, Trace | WeakTrace) {
        return table(count, |p, q| has_no_more_traces(&steps, relation, p, q));
    }
    greatest(count, |pairs, p, q| {
        let holds = |p, q| {
            answers_steps(&steps, relation, pairs, p, q)
                && (relation != DivBranching
                    || answers_divergence(&steps, is_preorder, pairs, p, q))
        };
        holds(p, q) && (is_preorder || holds(q, p))
    })
}

/// As [`related`], for the initial states of two graphs.
pub fn are_related(
    left: &NaiveGraph,
    right: &NaiveGraph,
    relation: Relation,
    is_preorder: bool,
) -> bool {
    let (both, second) = (left.beside(right), left.state_count());
    if matches!(relation, Trace | WeakTrace) {
        let included = |p, q| has_no_more_traces(&Steps::new(&both), relation, p, q);
        return included(0, second) && (is_preorder || included(second, 0));
    }
    related(&both, relation, is_preorder)[0][second]
}

/// Per state, its equivalence class. Classes are numbered in the order of their first states.
pub fn classes(graph: &NaiveGraph, relation: Relation) -> Vec<usize> {
    super::bisimulation::number(related(graph, relation, false).into_iter())
}

fn table(count: usize, entry: impl Fn(usize, usize) -> bool) -> Pairs {
    (0..count).map(|p| (0..count).map(|q| entry(p, q)).collect()).collect()
}

/// The largest set of pairs that all pass a test, which more pairs can only make easier.
fn greatest(count: usize, passes: impl Fn(&Pairs, usize, usize) -> bool) -> Pairs {
    let mut pairs = table(count, |_, _| true);
    loop {
        let fewer = table(count, |p, q| pairs[p][q] && passes(&pairs, p, q));
        if fewer == pairs {
            return pairs;
        }
        pairs = fewer;
    }
}

/// Whether `q` answers each step of `p` in the way that the relation asks, and stays in `pairs`.
fn answers_steps(steps: &Steps, relation: Relation, pairs: &Pairs, p: usize, q: usize) -> bool {
    let answers = |(label, next): (&str, usize)| {
        let fits = |answer: usize| pairs[next][answer];
        match relation {
            Strong | Simulation => steps.single(q, label).any(fits),
            Branching | DivBranching => {
                let mut before = steps.silent(q).filter(|&before| pairs[p][before]);
                (label == INTERNAL && fits(q))
                    || before.any(|before| steps.single(before, label).any(fits))
            }
            Observational | Delay if label == INTERNAL => steps.silent(q).any(fits),
            Observational => steps.weak(q, label).any(fits),
            Delay | TauStarA | Safety => steps.delayed(q, label).any(fits),
            Trace | WeakTrace => unreachable!("traces are not compared step by step"),
        }
    };
    match relation {
        TauStarA | Safety => steps.visible(p).all(answers),
        _ => steps.graph.successors(p).all(answers),
    }
}

/// For the equivalence: each endless internal path from `p` has a state related to one that `q`
/// reaches by one internal step or more. Of the conditions of van Glabbeek, Luttik and Trčka
/// ("Branching bisimilarity with explicit divergence", 2009), this one suits a fixed point.
///
/// For the preorder: if `p` is on an internal cycle, `q` silently reaches one that includes `p`.
fn answers_divergence(steps: &Steps, is_preorder: bool, pairs: &Pairs, p: usize, q: usize) -> bool {
    if is_preorder {
        return !steps.is_on_internal_cycle(p)
            || steps.silent(q).any(|later| steps.is_on_internal_cycle(later) && pairs[p][later]);
    }
    !steps.diverges(p, |state| steps.delayed(q, INTERNAL).all(|later| !pairs[state][later]))
}

/// Whether each trace of `p` is one of `q`.
fn has_no_more_traces(steps: &Steps, relation: Relation, p: usize, q: usize) -> bool {
    let start = (p, StateSet::from([q]));
    let (mut seen, mut open) = (BTreeSet::from([start.clone()]), vec![start]);
    while let Some((state, others)) = open.pop() {
        for (label, next) in steps.graph.successors(state) {
            let others = others.iter().copied();
            let answers: StateSet = match relation {
                WeakTrace if label == INTERNAL => others.collect(),
                WeakTrace => others.flat_map(|other| steps.delayed(other, label)).collect(),
                _ => others.flat_map(|other| steps.single(other, label)).collect(),
            };
            if answers.is_empty() {
                return false;
            }
            if seen.insert((next, answers.clone())) {
                open.push((next, answers));
            }
        }
    }
    true
}
