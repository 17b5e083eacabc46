//! The meaning of MCL formulas, as sets of states. Fixed points are found by iteration.

use super::formula::{Formula, deeper, parse};
use super::{INTERNAL, NaiveGraph};

/// Per state or per transition, whether it is a member.
type Set = Vec<bool>;

/// Whether the initial state satisfies an MCL 3 formula that has no data, macro or regular
/// expression on labels. Panics on any other text.
pub fn holds(graph: &NaiveGraph, mcl: &str) -> bool {
    satisfying(graph, mcl)[0]
}

/// As [`holds`], for each state.
pub fn satisfying(graph: &NaiveGraph, mcl: &str) -> Vec<bool> {
    let (state_count, transitions) = (graph.state_count(), graph.transitions().collect());
    Evaluator { state_count, transitions }.states(&parse(mcl), &[])
}

struct Evaluator<'a> {
    state_count: usize,
    transitions: Vec<(usize, &'a str, usize)>,
}

impl Evaluator<'_> {
    fn states(&self, formula: &Formula, bound: &[(&str, &Set)]) -> Set {
        let atom = |atom: &Formula| match atom {
            Formula::Name(name) => match bound.iter().rfind(|binding| binding.0 == *name) {
                Some(binding) => binding.1.clone(),
                None => panic!("`{name}` is not bound"),
            },
            Formula::Diamond(path, then) => self.before(path, &self.states(then, bound)),
            Formula::Looping(path) => self.fixed_point(true, |set| self.before(path, set)),
            Formula::FixedPoint { is_greatest, variable, body } => self
                .fixed_point(*is_greatest, |set| {
                    self.states(body, &[bound, &[(*variable, set)]].concat())
                }),
            other => panic!("{other:?} is not a state formula"),
        };
        boolean(formula, self.state_count, &atom)
    }

    /// The states from which some path that matches `path` ends in `goal`.
    fn before(&self, path: &Formula, goal: &Set) -> Set {
        let or = |left: &Set, right: &Set| combine(left, right, |left, right| left || right);
        deeper(|| match path {
            Formula::Name("nil") => goal.clone(),
            Formula::Infix(".", first, then) => self.before(first, &self.before(then, goal)),
            Formula::Infix("|", one, other) => {
                or(&self.before(one, goal), &self.before(other, goal))
            }
            Formula::Postfix("?", inner) => or(goal, &self.before(inner, goal)),
            Formula::Postfix("*", inner) => {
                self.fixed_point(false, |set| or(goal, &self.before(inner, set)))
            }
            Formula::Postfix("+", inner) => {
                self.fixed_point(false, |set| self.before(inner, &or(goal, set)))
            }
            action => {
                let mut sources = vec![false; self.state_count];
                for (&(source, _, target), fits) in self.transitions.iter().zip(self.steps(action))
                {
                    sources[source] |= fits && goal[target];
                }
                sources
            }
        })
    }

    /// The transitions that match an action formula.
    fn steps(&self, action: &Formula) -> Set {
        let labelled = |label: &str| self.transitions.iter().map(|step| step.1 == label).collect();
        boolean(action, self.transitions.len(), &|atom| match atom {
            Formula::Name("tau") => labelled(INTERNAL),
            Formula::Label(label) => labelled(label),
            other => panic!("{other:?} is not an action formula"),
        })
    }

    fn fixed_point(&self, is_greatest: bool, next: impl Fn(&Set) -> Set) -> Set {
        let mut set = vec![is_greatest; self.state_count];
        for _ in 0..=self.state_count {
            let later = next(&set);
            if later == set {
                return set;
            }
            set = later;
        }
        panic!("a fixed point is not monotonic")
    }
}

/// The constants and connectives, on subsets of `size` things. `atom` gives the rest.
fn boolean(formula: &Formula, size: usize, atom: &dyn Fn(&Formula) -> Set) -> Set {
    let part = |part| boolean(part, size, atom);
    deeper(|| match formula {
        Formula::Name("true") => vec![true; size],
        Formula::Name("false") => vec![false; size],
        Formula::Not(inner) => part(inner).iter().map(|member| !member).collect(),
        Formula::Infix("and", left, right) => combine(&part(left), &part(right), |p, q| p && q),
        Formula::Infix("or", left, right) => combine(&part(left), &part(right), |p, q| p || q),
        Formula::Infix("xor", left, right) => combine(&part(left), &part(right), |p, q| p != q),
        Formula::Infix("equ", left, right) => combine(&part(left), &part(right), |p, q| p == q),
        Formula::Infix("implies", left, right) => {
            combine(&part(left), &part(right), |p, q| !p || q)
        }
        other => atom(other),
    })
}

fn combine(left: &Set, right: &Set, operator: fn(bool, bool) -> bool) -> Set {
    left.iter().zip(right).map(|(&left, &right)| operator(left, right)).collect()
}
