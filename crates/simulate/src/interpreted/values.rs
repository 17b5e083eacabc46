//! The values of open inputs: those to suggest, and those that are typed.

use karri_data::{Constraint, Failure, Reader, SortId, Value, deep};
use karri_lts::{Budget, Halt, Relabel};
use karri_process::Tuples;
use karri_source::Diagnostic;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Interpreted;
use super::menu::EXAMPLES;
use crate::moves::distinct;
use crate::{Refusal, listed};

/// Up to this many tuples, trying each is quicker than narrowing.
const FEW: u64 = 1024;
/// How many tuples narrowing may give, and how many are drawn from a larger set.
const MAX_DRAWN: u64 = 4096;
/// Up to this many are all tried.
const MAX_TRIED: u64 = 1 << 16;

/// Each way to take one piece from each column.
pub(super) struct Candidates {
    columns: Vec<Tuples>,
    /// Whether no other tuple can fit.
    is_whole: bool,
}

impl Candidates {
    fn count(&self) -> u64 {
        self.columns.iter().fold(1, |count, column| count.saturating_mul(column.len() as u64))
    }

    /// Whether [`Self::tuples`] gives all that can fit.
    pub fn is_exhaustive(&self) -> bool {
        self.is_whole && self.count() <= MAX_TRIED
    }

    /// In order, and then at random if they are too many. With a seed, some random ones come first.
    pub fn tuples(&self, seed: Option<u64>) -> impl Iterator<Item = Vec<Value>> {
        let count = self.count();
        let draws = move |seed, most| {
            let mut random = None;
            (0..most).map(move |_| {
                random.get_or_insert_with(|| ChaCha8Rng::seed_from_u64(seed)).random_range(0..count)
            })
        };
        let first = seed.filter(|_| count > 1).into_iter().flat_map(move |seed| draws(seed, FEW));
        let (ordered, drawn) = if count <= MAX_TRIED { (count, 0) } else { (FEW, MAX_DRAWN) };
        first.chain(0..ordered).chain(draws(0, drawn)).map(|number| nth(&self.columns, number))
    }
}

/// The last column changes fastest.
pub(super) fn nth(columns: &[Tuples], mut number: u64) -> Vec<Value> {
    let mut tuple = Vec::new();
    for column in columns.iter().rev() {
        tuple.extend(column[(number % column.len() as u64) as usize].iter().rev().cloned());
        number /= column.len() as u64;
    }
    tuple.reverse();
    tuple
}

impl<Function: Relabel> Interpreted<Function> {
    /// Tuples that include all that fit, if such a list is quick to make.
    pub(super) fn listed(
        &self,
        sorts: &[SortId],
        constraint: &Constraint,
        budget: &Budget,
    ) -> Result<Option<Tuples>, Halt> {
        let (domains, signature) = (self.interpreter().domains(), self.signature());
        let is_few = domains.small_count(signature, sorts).is_some_and(|count| count <= FEW);
        if !is_few && constraint.conditions().next().is_some() {
            match domains.superset(signature, sorts, &[], constraint, MAX_DRAWN, budget) {
                Ok(Some(tuples)) => return Ok(Some(tuples)),
                Err(Failure::Budget(limit)) => return Err(limit.into()),
                _ => {}
            }
        }
        Ok(domains.small(signature, sorts))
    }

    pub(super) fn candidates(
        &self,
        sorts: &[SortId],
        constraint: &Constraint,
        budget: &Budget,
    ) -> Result<Candidates, Halt> {
        if sorts.is_empty() {
            return Ok(Candidates { columns: Vec::new(), is_whole: true });
        }
        Ok(match self.listed(sorts, constraint, budget)? {
            Some(tuples) => Candidates { columns: vec![tuples], is_whole: true },
            None => Candidates {
                columns: self.samples(sorts, constraint, &[], budget),
                is_whole: false,
            },
        })
    }

    /// The tuples that generation tries. Where it could not, some, with the values in `offers`.
    pub(super) fn all_or_some(
        &self,
        sorts: &[SortId],
        constraint: &Constraint,
        offers: &[&str],
        budget: &Budget,
    ) -> Result<Tuples, Halt> {
        match self.interpreter().domains().candidates(self.signature(), sorts, constraint, budget) {
            Ok(tuples) => Ok(tuples),
            Err(Failure::Budget(limit)) => Err(limit.into()),
            Err(_) => {
                let columns = self.samples(sorts, constraint, offers, budget);
                Ok(Candidates { columns, is_whole: false }.tuples(None).collect())
            }
        }
    }

    /// At most `most` tuples that may satisfy a constraint, and whether no other does. With a seed
    /// they come at random, and may repeat.
    pub fn fitting(
        &self,
        (sorts, constraint): (&[SortId], &Constraint),
        seed: Option<u64>,
        most: usize,
        budget: &Budget,
    ) -> Result<(Vec<Vec<Value>>, bool), Halt> {
        let candidates = self.candidates(sorts, constraint, budget)?;
        let mut fitting =
            candidates.tuples(seed).filter(|it| self.may_hold(constraint, it, budget));
        let tuples = fitting.by_ref().take(most).collect();
        Ok((tuples, candidates.is_exhaustive() && fitting.next().is_none()))
    }

    /// At most `most` tuples that may satisfy a constraint. Those made of `offers` come first.
    pub fn guessed(
        &self,
        (sorts, constraint): (&[SortId], &Constraint),
        offers: &[&str],
        most: usize,
        budget: &Budget,
    ) -> Vec<Vec<Value>> {
        let reader = Reader::new(self.signature());
        let words = offers.iter().flat_map(|offer| offer.split(['(', ')', '{', '}', ',']));
        let texts = distinct(offers.iter().copied().chain(words).collect());
        let written = |&sort: &SortId| -> Tuples {
            let values = texts.iter().filter_map(|text| reader.read(sort, text));
            values.filter(|it| self.admits(sort, it, budget)).map(|it| vec![it]).collect()
        };
        let columns =
            [sorts.iter().map(written).collect(), self.samples(sorts, constraint, offers, budget)];
        let all = columns.map(|columns| Candidates { columns, is_whole: false });
        let tuples = all.iter().flat_map(|candidates| candidates.tuples(None));
        distinct(tuples.filter(|it| self.may_hold(constraint, it, budget)).take(most).collect())
    }

    /// Whether an input that nobody sends can take this value.
    pub fn admits(&self, sort: SortId, value: &Value, budget: &Budget) -> bool {
        self.is_canonical(sort, value, budget)
            && self.interpreter().domains().admits(self.signature(), sort, value)
    }

    fn is_canonical(&self, sort: SortId, value: &Value, budget: &Budget) -> bool {
        self.signature().invariants[sort].as_ref().is_none_or(|invariant| {
            self.interpreter().rewriter(budget).holds(invariant, &|_| value.clone()) == Ok(true)
        })
    }

    /// A condition that fails refutes nothing: its fault shows once the choice is made.
    pub(super) fn may_hold(
        &self,
        constraint: &Constraint,
        tuple: &[Value],
        budget: &Budget,
    ) -> bool {
        let holds = |part| deep(|| self.may_hold(part, tuple, budget));
        match constraint {
            Constraint::All(parts) => parts.iter().all(holds),
            Constraint::Any(parts) => parts.iter().any(holds),
            Constraint::Holds(test) => {
                let mut rewriter = self.interpreter().rewriter(budget);
                rewriter.holds(test, &|it| tuple[it.as_u32() as usize].clone()) != Ok(false)
            }
        }
    }

    /// A value as labels show it, in any letter case, or else an expression.
    pub(super) fn read(
        &self,
        reader: &Reader,
        sort: SortId,
        text: &str,
        budget: &Budget,
    ) -> Result<Value, Refusal> {
        let (signature, text) = (self.signature(), text.trim());
        let name = &signature.sorts[sort].name;
        let unknown = || Diagnostic::error(format!("`{text}` is not a value of `{name}`"));
        let upper = (!text.contains(['"', '\''])).then(|| text.to_ascii_uppercase());
        let value = reader.read(sort, upper.as_deref().unwrap_or(text));
        // A label must give its values back, so a real keeps the digits that it shows.
        let shown = match (value.filter(|it| self.is_canonical(sort, it, budget)), &self.evaluator)
        {
            (Some(value), _) => value.text(signature),
            (None, None) => return Err(unknown().into()),
            (None, Some(evaluate)) => evaluate(text, name, budget).map_err(|it| match it {
                Refusal::Mistake(reason) => unknown().help(reason.message).into(),
                halt => halt,
            })?,
        };
        let Some(value) = reader.read(sort, &shown) else {
            let all = self.candidates(&[sort], &Constraint::All(Vec::new()), budget)?;
            let some = all.tuples(None).take(EXAMPLES).map(|it| it[0].text(signature));
            let some = listed(some.collect::<Vec<_>>().iter());
            return Err(some
                .iter()
                .fold(unknown(), |it, some| it.help(format!("its values include {some}")))
                .into());
        };
        if self.admits(sort, &value, budget) {
            return Ok(value);
        }
        let range = self.interpreter().domains().restriction(sort);
        Err(Diagnostic::error(match range {
            Some((low, high)) => {
                format!("`{shown}` is outside the range {low}..{high} of `{name}`")
            }
            None => format!("`{shown}` holds a number that is outside its range"),
        })
        .into())
    }
}
