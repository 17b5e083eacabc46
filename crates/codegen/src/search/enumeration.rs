//! The values that an open input or a choice ranges over, as words.
//!
//! `karri_data` finds them on plain values, which is slow, so results are kept under the words that
//! they depend on.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use karri_data::{Constraint, SortId, Term, VariableId, deep};
use karri_network::{NodeId, Step};

use super::matcher::Candidate;
use super::{Outcome, Worker, tree};
use crate::data::{BitWriter, Tuples};
use crate::plan::{Source, Token, Transition};
use crate::runtime::{Context, FAILED, Problem};

const MAX_CACHED_WORDS: usize = 1 << 22;

#[derive(Default)]
pub struct Enumerations {
    small: HashMap<Vec<SortId>, Option<Arc<Tuples>>>,
    narrowed: HashMap<Vec<u64>, Arc<Tuples>>,
    cached_words: usize,
    key: BitWriter,
    sorts: Vec<SortId>,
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
    let describe = |tuples: &Tuples| [tuples.count() as u64, tuples.words().as_ptr() as u64];
    worker.enumerations.result = match sum.fixed_tuples.get() {
        Some(tuples) => describe(tuples),
        // SAFETY: passed on. The cache keeps the tuples alive.
        None => match worker.sum_tuples(node, unsafe {
            std::slice::from_raw_parts(known as *const u64, sum.known.len())
        }) {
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
        let sum = &self.compiled.plan.sums[&node];
        let Step::Sum { variables, bound, .. } = self.compiled.network.graph.step(node) else {
            unreachable!("it is in the plan's sums")
        };
        self.begin_key(2 * u64::from(node.as_u32()));
        sum.known.iter().zip(words).for_each(|(&variable, &word)| self.add_to_key(variable, word));
        self.tuples(&sum.sorts, Some(&sum.fixed_tuples), words.is_empty(), |worker| {
            bound.substitute(&mut |variable| match sum
                .known
                .iter()
                .position(|&known| known == variable)
            {
                Some(index) => worker.constant(variable, words[index]),
                None => numbered(variables.iter().position(|&own| own == variable)),
            })
        })
    }

    /// The tuples for the matcher's open positions that some combination of the tree may accept.
    pub(super) fn open_tuples(
        &mut self,
        transition: &Transition,
        index: usize,
        tree: &[Token],
    ) -> Outcome<Arc<Tuples>> {
        let mut sorts = std::mem::take(&mut self.enumerations.sorts);
        sorts.clear();
        sorts.extend(self.matcher.open.iter().map(|&position| transition.sorts[position]));
        self.begin_key(2 * index as u64 + 1);
        let mut is_closed = true;
        if self.small_tuples(&sorts).is_none() {
            is_closed = self.describe_tree(tree);
            // The input to blame is the first of the position's.
            let first = tree::leaves(tree).next().map(|leaf| self.matcher.candidates[leaf].id);
            self.context.site =
                first.map_or(0, |id| self.compiled.network.moves[id].end.as_u32().into());
        }
        let fixed = (!transition.wide).then_some(&transition.fixed_tuples);
        let tuples = self.tuples(&sorts, fixed, is_closed, |worker| worker.constraint(tree));
        self.enumerations.sorts = sorts;
        tuples
    }

    fn small_tuples(&mut self, sorts: &[SortId]) -> Option<Arc<Tuples>> {
        if let Some(known) = self.enumerations.small.get(sorts) {
            return known.clone();
        }
        let values = self.compiled.domains.small(self.context.signature, sorts);
        let tuples =
            values.map(|values| Arc::new(Tuples::new(self.context.representation, sorts, &values)));
        self.enumerations.small.insert(sorts.to_vec(), tuples.clone());
        tuples
    }

    /// Looks up the current key, unless the sorts are small. `fixed` gets tuples that are the same
    /// in every state.
    fn tuples(
        &mut self,
        sorts: &[SortId],
        fixed: Option<&OnceLock<Arc<Tuples>>>,
        is_closed: bool,
        constraint: impl FnOnce(&Self) -> Constraint,
    ) -> Outcome<Arc<Tuples>> {
        let small = self.small_tuples(sorts);
        let fixed = fixed.filter(|_| is_closed || small.is_some());
        let Enumerations { narrowed, key, .. } = &mut self.enumerations;
        let key = key.finish();
        let tuples = match small.or_else(|| narrowed.get(key).cloned()) {
            Some(tuples) => tuples,
            None => {
                let (key, Context { signature, representation, budget, .. }) =
                    (key.to_vec(), &self.context);
                let values =
                    self.compiled.domains.candidates(signature, sorts, &constraint(self), budget);
                let tuples = Arc::new(Tuples::new(
                    representation,
                    sorts,
                    &values.map_err(Problem::Failure)?,
                ));
                self.enumerations.cached_words += 16 + key.len() + tuples.words().len();
                self.enumerations.narrowed.insert(key, tuples.clone());
                tuples
            }
        };
        fixed.inspect(|fixed| _ = fixed.get_or_init(|| tuples.clone()));
        Ok(tuples)
    }

    fn begin_key(&mut self, owner: u64) {
        self.enumerations.key.restart(&[], 0, 0);
        self.enumerations.key.push_numeral(owner);
    }

    fn add_to_key(&mut self, variable: VariableId, word: u64) {
        let representation = self.context.representation;
        let form = representation.form(self.compiled.network.graph.variables[variable].sort);
        // SAFETY: it is the variable's value.
        unsafe { representation.encode(form, word, &mut self.enumerations.key) };
    }

    fn constant(&self, variable: VariableId, word: u64) -> Term {
        let sort = self.compiled.network.graph.variables[variable].sort;
        // SAFETY: it is the variable's value.
        Term::Value(unsafe { self.context.value(sort, word) }, sort)
    }

    /// Which of the open positions a source is.
    fn open_index(&self, source: Source) -> Option<usize> {
        let Source::Received(position) = source else { return None };
        self.matcher.open.iter().position(|&open| open == position)
    }

    /// Adds to the key all that [`Self::constraint`] depends on. Tells whether that is no value.
    fn describe_tree(&mut self, tree: &[Token]) -> bool {
        let mut is_closed = true;
        for number in [self.matcher.open.len(), tree.len()].iter().chain(&self.matcher.open) {
            self.enumerations.key.push_numeral(*number as u64);
        }
        for &token in tree {
            let Candidate { id, frame, .. } = match token {
                Token::Leaf(leaf) => &self.matcher.candidates[leaf as usize],
                Token::All(length) | Token::Any(length) => {
                    let kind = u64::from(matches!(token, Token::Any(_)));
                    self.enumerations.key.push_numeral(4 * u64::from(length) + kind);
                    continue;
                }
            };
            let (id, frame, lacks_input) = (*id, *frame, self.lacks_input(*id));
            self.enumerations
                .key
                .push_numeral(4 * u64::from(id.as_u32()) + 2 + u64::from(lacks_input));
            is_closed &= !lacks_input;
            for &(variable, source) in &self.compiled.plan.moves[id].inputs {
                if !lacks_input && self.open_index(source).is_none() {
                    is_closed = false;
                    self.add_to_key(variable, self.read(source, frame));
                }
            }
        }
        is_closed
    }

    fn constraint(&self, tree: &[Token]) -> Constraint {
        let parts = || tree::parts(tree).map(|part| deep(|| self.constraint(part))).collect();
        let &Candidate { id, frame, .. } = match tree[0] {
            Token::All(_) => return Constraint::All(parts()),
            Token::Any(_) => return Constraint::Any(parts()),
            Token::Leaf(leaf) => &self.matcher.candidates[leaf as usize],
        };
        let predicate = self.compiled.action(id).and_then(|action| action.predicate.clone());
        let Some(predicate) = predicate.filter(|_| !self.lacks_input(id)) else {
            return Constraint::All(Vec::new());
        };
        let inputs = self.compiled.plan.moves[id].inputs.iter().map(|&(variable, source)| {
            let term = match self.open_index(source) {
                None => self.constant(variable, self.read(source, frame)),
                index => numbered(index),
            };
            (variable, term)
        });
        let inputs: HashMap<_, _> = inputs.collect();
        Constraint::Holds(predicate).substitute(&mut |variable| inputs[&variable].clone())
    }
}

fn numbered(index: Option<usize>) -> Term {
    Term::Variable(VariableId::from_u32(index.expect("it is one of those enumerated") as u32))
}
