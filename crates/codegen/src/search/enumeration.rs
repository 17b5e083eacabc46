//! The values that an open input or a choice ranges over, as words.
//!
//! `karri_data` finds them on plain values, which is slow, so results are kept under the words that
//! they depend on. To depend on fewer, it is first asked for a superset, with some variables left
//! unknown: `(n lt 5) and (n notin s)` gives 0 to 4 for every `s`. Generated code refutes the extra
//! values. Should it fail on one, the state is expanded again, with the exact set.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use karri_data::{Constraint, SortId, Term, VariableId, deep};
use karri_lts::BitWriter;
use karri_network::{NodeId, Step};

use super::candidates::Candidate;
use super::tree::{self, Set};
use super::{Outcome, Worker};
use crate::data::{Form, Tuples};
use crate::plan::{Group, Source, Token};
use crate::runtime::{Context, FAILED, Problem};

const MAX_CACHED_WORDS: usize = 1 << 22;

/// Which variables an enumeration may look at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    None,
    Numerals,
    All,
}

/// A variable that a constraint reads, and its value.
type Input = (SortId, u64);

#[derive(Default)]
pub struct Enumerations {
    small: HashMap<Vec<SortId>, Option<Arc<Tuples>>>,
    /// `None` where there is no superset, or none small enough.
    narrowed: HashMap<Vec<u64>, Option<Arc<Tuples>>>,
    cached_words: usize,
    /// The question at hand: its sorts, what tells its constraint from others, and its inputs.
    sorts: Vec<SortId>,
    shape: Vec<u64>,
    inputs: Vec<Input>,
    key: BitWriter,
    /// What [`enumerate_sum`] last gave: a count and an address.
    result: [u64; 2],
}

impl Enumerations {
    /// Only between states, as worlds and frames may point into the tuples.
    #[inline]
    pub fn forget_if_large(&mut self) {
        if self.cached_words > MAX_CACHED_WORDS {
            self.narrowed.clear();
            self.cached_words = 0;
        }
    }

    fn begin(&mut self, sorts: impl Iterator<Item = SortId>, owner: u64) {
        self.sorts.clear();
        self.sorts.extend(sorts);
        self.shape.clear();
        self.shape.push(owner);
        self.inputs.clear();
    }
}

/// `Helper::Enumerate`.
///
/// # Safety
/// The context is that of a worker, and `known` has a live word for each variable that the sum's
/// bound reads.
pub unsafe extern "C" fn enumerate_sum(
    context: *mut Context,
    node: u64,
    known: u64,
    _: u64,
) -> u64 {
    // SAFETY: a worker starts with its context, and passes a pointer to the whole.
    let worker = unsafe { &mut *context.cast::<Worker>() };
    let node = NodeId::from_u32(node as u32);
    let sum = &worker.compiled.plan.sums[&node];
    // SAFETY: passed on.
    let words = unsafe { std::slice::from_raw_parts(known as *const u64, sum.known.len()) };
    // The plan or the cache keeps the tuples alive.
    let describe = |tuples: &Tuples| [tuples.count() as u64, tuples.words().as_ptr() as u64];
    worker.enumerations.result = match sum.fixed_tuples.get().filter(|_| !worker.careful) {
        Some(tuples) => describe(tuples),
        None => match worker.sum_tuples(node, words) {
            Ok(tuples) => describe(&tuples),
            Err(problem) => {
                worker.context.problem = Some(*problem);
                return FAILED;
            }
        },
    };
    worker.enumerations.result.as_ptr() as u64
}

impl Worker<'_> {
    fn sum_tuples(&mut self, node: NodeId, words: &[u64]) -> Outcome<Arc<Tuples>> {
        let (sum, graph) = (&self.compiled.plan.sums[&node], &self.compiled.network.graph);
        let Step::Sum { variables, bound, .. } = graph.step(node) else {
            unreachable!("it is in the plan's sums")
        };
        let sort = |variable: &VariableId| graph.variables[*variable].sort;
        self.enumerations.begin(variables.iter().map(sort), 2 * u64::from(node.as_u32()));
        self.enumerations.inputs.extend(sum.known.iter().map(sort).zip(words.iter().copied()));
        self.tuples(Some(&sum.fixed_tuples), |_, inputs| {
            let terms: HashMap<_, _> = sum
                .known
                .iter()
                .zip(inputs)
                .chain(variables.iter().zip((0..).map(numbered)))
                .collect();
            bound.substitute(&mut |variable| terms[&variable].clone())
        })
    }

    /// The tuples for the matcher's open positions that some combination may accept.
    pub(super) fn open_tuples(
        &mut self,
        index: usize,
        tree: &[Token],
        live: &impl Set,
    ) -> Outcome<Arc<Tuples>> {
        let (compiled, open) = (self.compiled, &self.matcher.open);
        let transition = &compiled.plan.transitions[index];
        self.enumerations.begin(open.iter().map(|&at| transition.sorts[at]), 2 * index as u64 + 1);
        let mut fixed = (!transition.wide).then_some(&transition.fixed_tuples);
        if self.small_tuples().is_none() {
            let open = self.matcher.open.iter().chain([&usize::MAX]);
            self.enumerations.shape.extend(open.map(|&position| position as u32 as u64));
            for member in live.members() {
                let Candidate { id, frame } = self.matcher.candidates[member as usize];
                let lacks_input = self.lacks_input(id);
                self.enumerations.shape.push(2 * u64::from(id.as_u32()) + u64::from(lacks_input));
                fixed = fixed.filter(|_| !lacks_input);
                for &(variable, source) in &compiled.plan.moves[id].inputs {
                    if !lacks_input && self.open_index(source).is_none() {
                        let input = (
                            compiled.network.graph.variables[variable].sort,
                            self.read(source, frame),
                        );
                        self.enumerations.inputs.push(input);
                    }
                }
            }
            let first = live.first().map(|member| self.matcher.candidates[member as usize].id);
            self.context.site =
                first.map_or(0, |id| compiled.network.moves[id].end.as_u32().into());
        }
        self.tuples(fixed, |worker, inputs| worker.constraint(tree, live, &mut inputs.into_iter()))
    }

    /// Which of the open positions a source is.
    fn open_index(&self, source: Source) -> Option<usize> {
        let Source::Received(position) = source else { return None };
        self.matcher.open.iter().position(|&open| open == position)
    }

    /// It takes the inputs in the order that [`Self::open_tuples`] listed them.
    fn constraint(
        &self,
        tree: &[Token],
        live: &impl Set,
        inputs: &mut dyn Iterator<Item = Term>,
    ) -> Constraint {
        if tree[0].group == Group::Leaves {
            let members = live.within(&tree[0]).members();
            return Constraint::Any(members.map(|member| self.predicate(member, inputs)).collect());
        }
        let parts =
            tree::parts(tree).map(|part| deep(|| self.constraint(part, live, inputs))).collect();
        if tree[0].group == Group::All { Constraint::All(parts) } else { Constraint::Any(parts) }
    }

    fn predicate(&self, candidate: u32, inputs: &mut dyn Iterator<Item = Term>) -> Constraint {
        let id = self.matcher.candidates[candidate as usize].id;
        let predicate = self.compiled.action(id).and_then(|action| action.predicate.clone());
        let Some(predicate) = predicate.filter(|_| !self.lacks_input(id)) else {
            return Constraint::All(Vec::new());
        };
        let terms = self.compiled.plan.moves[id].inputs.iter().filter_map(|&(variable, source)| {
            Some((variable, self.open_index(source).map(numbered).or_else(|| inputs.next())?))
        });
        let terms: HashMap<_, _> = terms.collect();
        Constraint::Holds(predicate).substitute(&mut |variable| terms[&variable].clone())
    }

    fn small_tuples(&mut self) -> Option<Arc<Tuples>> {
        let Enumerations { small, sorts, .. } = &mut self.enumerations;
        if let Some(known) = small.get(sorts) {
            return known.clone();
        }
        let values = self.compiled.domains.small(self.context.signature, sorts);
        let tuples =
            values.map(|values| Arc::new(Tuples::new(self.context.representation, sorts, &values)));
        small.insert(sorts.clone(), tuples.clone());
        tuples
    }

    /// Answers the question at hand. `fixed` gets tuples that serve in every state.
    fn tuples(
        &mut self,
        fixed: Option<&OnceLock<Arc<Tuples>>>,
        constraint: impl Fn(&Self, Vec<Term>) -> Constraint,
    ) -> Outcome<Arc<Tuples>> {
        let fix = |tuples: Arc<Tuples>| {
            fixed.map_or(tuples.clone(), |fixed| fixed.get_or_init(|| tuples).clone())
        };
        if let Some(tuples) = self.small_tuples() {
            return Ok(fix(tuples));
        }
        let inputs = &self.enumerations.inputs;
        let numerals = inputs.iter().filter(|input| self.is_known(input, Known::Numerals)).count();
        let (is_closed, is_mixed) = (inputs.is_empty(), (1..inputs.len()).contains(&numerals));
        if !self.careful && !is_closed {
            if let Some(tuples) = self.narrow(Known::None, &constraint)? {
                return Ok(fix(tuples));
            }
            if is_mixed && let Some(tuples) = self.narrow(Known::Numerals, &constraint)? {
                return Ok(tuples);
            }
        }
        let exact = self.narrow(Known::All, &constraint)?.expect("only a superset can be lacking");
        Ok(if is_closed { fix(exact) } else { exact })
    }

    fn is_known(&self, &(sort, _): &Input, known: Known) -> bool {
        known == Known::All
            || (known == Known::Numerals && self.context.representation.form(sort) == Form::Numeral)
    }

    fn narrow(
        &mut self,
        known: Known,
        constraint: &impl Fn(&Self, Vec<Term>) -> Constraint,
    ) -> Outcome<Option<Arc<Tuples>>> {
        let Context { signature, representation, budget, .. } = self.context;
        let mut key = std::mem::take(&mut self.enumerations.key);
        let Enumerations { sorts, shape, inputs, narrowed, .. } = &self.enumerations;
        key.restart(shape, u64::from(u32::MAX) << 2 | known as u64, 34);
        for &(sort, word) in inputs.iter().filter(|input| self.is_known(input, known)) {
            // SAFETY: it is a variable's value.
            unsafe { representation.encode(representation.form(sort), word, &mut key) }?;
        }
        if let Some(tuples) = narrowed.get(key.finish()).cloned() {
            self.enumerations.key = key;
            return Ok(tuples);
        }

        let mut unknown = Vec::new();
        let terms = inputs.iter().map(|input @ &(sort, word)| {
            if self.is_known(input, known) {
                // SAFETY: it is a variable's value.
                return Term::Value(unsafe { self.context.value(sort, word) }, sort);
            }
            unknown.push(sort);
            numbered(sorts.len() + unknown.len() - 1)
        });
        let (domains, constraint) = (&self.compiled.domains, constraint(self, terms.collect()));
        let values = match known {
            Known::All => domains.candidates(signature, sorts, &constraint, budget).map(Some),
            // Every extra value costs a test in every state.
            Known::Numerals => {
                domains.superset(signature, sorts, &unknown, &constraint, 4096, budget)
            }
            Known::None => domains.superset(signature, sorts, &unknown, &constraint, 64, budget),
        };
        let tuples = values
            .map_err(Problem::Failure)?
            .map(|values| Arc::new(Tuples::new(representation, sorts, &values)));
        let key = key.finish().to_vec();
        self.enumerations.cached_words +=
            16 + key.len() + tuples.as_ref().map_or(0, |tuples| tuples.words().len());
        self.enumerations.narrowed.insert(key, tuples.clone());
        Ok(tuples)
    }
}

fn numbered(index: usize) -> Term {
    Term::Variable(VariableId::from_u32(index as u32))
}
