//! Reasons worked out from theory, and models that are infinite, faulty or large.

mod endless;
mod large;
mod reasons;

use karri_equiv::*;
use karri_lts::{
    Budget, Columns, Expander, Explanation, Graph, Halt, Label, Labels, Limit, Model, States,
    Successors,
};
use karri_reduce::Relation::{self, *};
use karri_source::Diagnostic;
use karri_testkit::naive::{self, NaiveGraph};
use karri_testkit::random;
use karri_testkit::shapes::{RandomGraph, Shape};

type Steps = Vec<(&'static str, u64)>;

/// A model whose states are numbers. The label `fault` makes its source faulty.
struct Rule<F>(Labels, F);

fn model(rule: impl Fn(u64) -> Steps + Sync) -> impl Model {
    Rule(Labels::default(), rule)
}

impl<F: Fn(u64) -> Steps + Sync> Model for Rule<F> {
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

impl<F: Fn(u64) -> Steps> Expander for &Rule<F> {
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        for source in sources.iter() {
            for (label, target) in self.1(source[0]) {
                if label == "fault" {
                    return Err(Halt::Fault(Box::new(Diagnostic::error("a fault"))));
                }
                successors.push(self.0.intern(label), &[target]);
            }
            successors.end_source();
        }
        Ok(())
    }
}

const SEARCHES: [Method; 2] = [Method::Auto, Method::OnTheFly];

fn graph(text: &str) -> Graph {
    NaiveGraph::parse(text).to_graph()
}

fn equal(relation: Relation, method: Method) -> Question {
    Question { relation, is_preorder: false, method }
}

fn included(relation: Relation, method: Method) -> Question {
    Question { relation, is_preorder: true, method }
}

fn ask(models: [&dyn Model; 2], question: Question, max_states: u64) -> Comparison {
    compare(models.map(Operand::Implicit), question, &Budget { max_states, ..Budget::default() })
}

#[track_caller]
fn reason(comparison: Comparison) -> Reason {
    match comparison {
        Comparison::Different(Ok(reason)) => *reason,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn why(relation: Relation, first: &str, second: &str) -> Reason {
    reason(ask([&graph(first), &graph(second)], equal(relation, Method::Auto), u64::MAX))
}

fn action(label: &str) -> Ability {
    Ability::Action(label.to_owned())
}
