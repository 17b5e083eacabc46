//! The values that an open input or a choice ranges over, as words.
//!
//! `karri_data` finds them on plain values, which is slow, so results are kept under the words that
//! they depend on. To depend on fewer, it is first asked for a superset, with some variables left
//! unknown: `(n lt 5) and (n notin s)` gives 0 to 4 for every `s`. Generated code refutes the extra
//! values. Should it fail on one, the state is expanded again, with the exact set.
//!
//! Tuples that are few enough to list are all tried, by definition. *Sifting* only spares those
//! that are surely refused without a fault.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use karri_data::{Constraint, SortId, Term, VariableId, deep};
use karri_lts::BitWriter;
use karri_network::{NodeId, Step};

use super::candidates::Candidate;
use super::sampling::below;
use super::tree::{self, Set};
use super::{Outcome, Worker};
use crate::compiled::Compiled;
use crate::data::{Form, Tuples};
use crate::plan::{Group, Source, Token};
use crate::runtime::{Context, FAILED, Problem};

const MAX_CACHED_WORDS: usize = 1 << 22;

/// So few tuples are tried faster than they are sifted.
const MAX_UNSIFTED: u64 = 8;
/// So few are tried faster than a smaller set is looked up.
const MAX_FIXED: usize = 32;
/// How many look-ups one sifting costs, and by how much those may outweigh the look-ups that hit.
const SIFTING_COST: u32 = 32;
const MAX_DEFICIT: u32 = 1 << 16;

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
    small: HashMap<Vec<SortId>, Arc<Tuples>>,
    /// What sifting by the values of numbers has cost, less what it has saved.
    deficit: u32,
    /// `None` where there is no superset, or none small enough.
    narrowed: HashMap<Vec<u64>, Option<Arc<Tuples>>>,
    cached_words: usize,
    /// The question at hand: its sorts, what tells its constraint from others, and its inputs.
    sorts: Vec<SortId>,
    /// How many tuples those have, if they can be listed.
    count: Option<u64>,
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

    fn begin(&mut self, compiled: &Compiled, sorts: impl Iterator<Item = SortId>, owner: u64) {
        self.sorts.clear();
        self.sorts.extend(sorts);
        self.count = compiled.domains.small_count(&compiled.data.signature, &self.sorts);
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
    if let Some(tuples) = worker.steering.as_mut().and_then(|it| it.pinned_tuples(node)) {
        worker.enumerations.result = tuples;
        return worker.enumerations.result.as_ptr() as u64;
    }
    let sum = &worker.compiled.plan.sums[&node];
    // SAFETY: passed on.
    let words = unsafe { std::slice::from_raw_parts(known as *const u64, sum.known.len()) };
    // The plan or the cache keeps the tuples alive.
    let dice = worker.sampling.value_dice();
    let describe = |tuples: &Tuples| match dice.filter(|_| tuples.count() > 0) {
        Some(dice) => [1, tuples.get(below(tuples.count(), dice)).as_ptr() as u64],
        None => [tuples.count() as u64, tuples.words().as_ptr() as u64],
    };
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
        let Step::Sum { variables, bound, next } = graph.step(node) else {
            unreachable!("it is in the plan's sums")
        };
        let sort = |variable: &VariableId| graph.variables[*variable].sort;
        self.enumerations.begin(
            self.compiled,
            variables.iter().map(sort),
            2 * u64::from(node.as_u32()),
        );
        self.enumerations.inputs.extend(sum.known.iter().map(sort).zip(words.iter().copied()));
        let is_sifted = self.enumerations.count.is_some();
        self.tuples(Some(&sum.fixed_tuples), true, |_, inputs| {
            let terms: HashMap<_, _> = sum
                .known
                .iter()
                .zip(inputs)
                .chain(variables.iter().zip((0..).map(numbered)))
                .collect();
            let guards =
                is_sifted.then(|| graph.leading_guards(*next, |it| terms.contains_key(&it)));
            guards.as_ref().unwrap_or(bound).substitute(&mut |variable| terms[&variable].clone())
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
        self.enumerations.begin(
            compiled,
            open.iter().map(|&at| transition.sorts[at]),
            2 * index as u64 + 1,
        );
        let is_fixed = !transition.wide && !self.is_supplied(transition);
        let mut fixed = is_fixed.then_some(&transition.fixed_tuples);
        let candidates = &self.matcher.candidates;
        let has_predicate =
            |at: u32| compiled.plan.moves[candidates[at as usize].id].predicate.is_some();
        let is_constrained = self
            .enumerations
            .count
            .is_none_or(|count| count > MAX_UNSIFTED && live.members().any(has_predicate));
        if is_constrained {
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
        self.tuples(fixed, is_constrained, |worker, inputs| {
            worker.constraint(tree, live, &mut inputs.into_iter())
        })
    }

    /// What the open positions of one combination must satisfy in this world.
    pub(super) fn known_constraint(&self, tree: &[Token], combination: &impl Set) -> Constraint {
        let mut inputs = combination.members().flat_map(|member| {
            let Candidate { id, frame } = self.matcher.candidates[member as usize];
            let inputs = self.compiled.plan.moves[id].inputs.iter();
            inputs.filter(|it| self.open_index(it.1).is_none()).map(move |&(variable, source)| {
                let sort = self.compiled.network.graph.variables[variable].sort;
                self.term((sort, self.read(source, frame)))
            })
        });
        self.constraint(tree, combination, &mut inputs)
    }

    fn term(&self, (sort, word): Input) -> Term {
        // SAFETY: it is a variable's value.
        Term::Value(unsafe { self.context.value(sort, word) }, sort)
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

    fn all_tuples(&mut self) -> Arc<Tuples> {
        let Enumerations { small, sorts, .. } = &mut self.enumerations;
        if let Some(known) = small.get(sorts) {
            return known.clone();
        }
        let values = self.compiled.domains.small(self.context.signature, sorts).unwrap_or_default();
        let tuples = Arc::new(Tuples::new(self.context.representation, sorts, &values));
        small.entry(sorts.clone()).or_insert(tuples).clone()
    }

    /// Answers the question at hand. `fixed` gets tuples that serve in every state.
    fn tuples(
        &mut self,
        fixed: Option<&OnceLock<Arc<Tuples>>>,
        is_constrained: bool,
        constraint: impl Fn(&Self, Vec<Term>) -> Constraint,
    ) -> Outcome<Arc<Tuples>> {
        let fix = |tuples: Arc<Tuples>| {
            fixed.map_or(tuples.clone(), |fixed| fixed.get_or_init(|| tuples).clone())
        };

        let inputs = &self.enumerations.inputs;
        let numerals = inputs.iter().filter(|input| self.is_known(input, Known::Numerals)).count();
        let (is_closed, is_mixed) = (inputs.is_empty(), (1..inputs.len()).contains(&numerals));
        if let Some(count) = self.enumerations.count {
            let is_sifted = is_constrained && count > MAX_UNSIFTED;
            let sifted = if is_sifted { self.narrow(Known::None, &constraint)? } else { None };
            let tuples = sifted.unwrap_or_else(|| self.all_tuples());
            // Whether a state passes the limit on rewrites must not depend on a thread's past.
            let has_given_up = self.enumerations.deficit > MAX_DEFICIT && !self.careful;
            if numerals == 0 || tuples.count() <= MAX_FIXED || has_given_up {
                return Ok(fix(tuples));
            }
            let known = self.enumerations.narrowed.len();
            let fewer = self.narrow(Known::Numerals, &constraint)?.unwrap_or(tuples);
            let Enumerations { deficit, narrowed, .. } = &mut self.enumerations;
            *deficit = if narrowed.len() > known {
                deficit.saturating_add(SIFTING_COST)
            } else {
                deficit.saturating_sub(1)
            };
            return Ok(fewer);
        }
        if !self.careful && !is_closed {
            if let Some(tuples) = self.narrow(Known::None, &constraint)? {
                return Ok(fix(tuples));
            }
            if is_mixed && let Some(tuples) = self.narrow(Known::Numerals, &constraint)? {
                return Ok(tuples);
            }
        }
        let exact = match self.narrow(Known::All, &constraint) {
            Err(problem) if self.steering.is_some() => {
                let inputs = self.enumerations.inputs.iter().map(|&input| self.term(input));
                let constraint = constraint(self, inputs.collect());
                let (owner, sorts) = (self.enumerations.shape[0], self.enumerations.sorts.clone());
                let sum = owner.is_multiple_of(2).then(|| NodeId::from_u32((owner / 2) as u32));
                return self.guess_tuples(problem, (sum, &sorts), &constraint);
            }
            exact => exact?.expect("only a superset can be lacking"),
        };
        Ok(if is_closed { fix(exact) } else { exact })
    }

    fn is_known(&self, &(sort, _): &Input, known: Known) -> bool {
        let is_number = self.context.representation.form(sort) == Form::Numeral
            || self.context.signature.scalar(sort).is_some();
        known == Known::All || (known == Known::Numerals && is_number)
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
        let terms = inputs.iter().map(|input| {
            if self.is_known(input, known) {
                return self.term(*input);
            }
            unknown.push(input.0);
            numbered(sorts.len() + unknown.len() - 1)
        });
        let (domains, constraint) = (&self.compiled.domains, constraint(self, terms.collect()));
        let values = match known {
            _ if self.enumerations.count.is_some() => {
                domains.sifted(signature, sorts, &unknown, &constraint, budget)
            }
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
