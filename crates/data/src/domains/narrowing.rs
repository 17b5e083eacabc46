//! Enumeration by narrowing: drop a tuple with holes once it is refuted, or else refine a hole.
//!
//! Infinite sets of tuples go first, so an input without a bound is reported before anything is
//! listed. Of the holes that the verdict needed, the least refined is split, so that one input's
//! bound can wait for another's. Numerals are split as intervals, which makes the cost of
//! `n lt 1000000` that of writing down the answer.

use std::cmp::Ordering;

use karri_lts::Budget;

use super::extents::Extents;
use super::intervals::INFINITY;
use super::judge::Judge;
use super::partial::{Hole, Partial};
use crate::{Arithmetic, Constraint, Failure, Signature, SortId, Value};

/// How many constructors an infinite set may grow, beyond the constraint's own size.
const MAX_GROWTH: u64 = 128;
/// How many finite sets may wait for the infinite ones.
const MAX_WAITING: usize = 1 << 16;

/// An item of a set is settled before the set grows, if it has at most this many values.
const MAX_SETTLED: u64 = 256;

/// How many sets sifting judges. Native code tests a tuple far faster.
const MAX_SIFTED: u64 = 512;

/// How many refuted sets of a larger domain are searched for a tuple that fails.
const MAX_SUSPECTS: u64 = 1024;

pub(super) struct Question<'a> {
    pub sorts: &'a [SortId],
    /// The sorts of the constraint's further variables, which may have any value.
    pub unknown: &'a [SortId],
    pub constraint: &'a Constraint,
    /// How many tuples may be the answer.
    pub most: u64,
    /// Whether to keep each tuple on which the constraint may fail, and all that is slow to judge.
    pub is_sifting: bool,
    /// How many sets may be judged, if fewer than the answer could take.
    pub patience: Option<u64>,
}

impl<'a> Question<'a> {
    /// The plain one: no unknown variable, no sifting, and full patience.
    pub fn new(sorts: &'a [SortId], constraint: &'a Constraint, most: u64) -> Self {
        Question { sorts, unknown: &[], constraint, most, is_sifting: false, patience: None }
    }
}

/// A set of tuples.
struct Region {
    tuple: Vec<Partial>,
    /// How many holes of infinite sorts were given a constructor on the way here.
    growth: u64,
}

struct Search<'a> {
    signature: &'a Signature,
    extents: &'a Extents,
    infinite: Vec<Region>,
    finite: Vec<Region>,
    holes: u64,
    /// Whether small holes go first. An invariant compares neighbours, and lets through far too
    /// many lists of intervals.
    settles_items: bool,
}

pub(super) fn narrow(
    signature: &Signature,
    extents: &Extents,
    arithmetic: &Arithmetic,
    &Question { sorts, unknown, constraint, most, is_sifting, patience }: &Question,
    budget: &Budget,
) -> Result<Vec<Vec<Value>>, Failure> {
    let mut judge = Judge::new(signature, arithmetic, budget);
    let constraint = &judge.prepare(constraint)?;
    let max_growth = MAX_GROWTH + constraint.size();
    let settles_items = sorts.iter().any(|&sort| signature.invariants[sort].is_some());
    let mut search =
        Search { signature, extents, infinite: vec![], finite: vec![], holes: 0, settles_items };
    let whole = sorts.iter().map(|&sort| extents.whole(signature, sort, search.new_hole(0)));
    let tuple = whole.collect();
    search.add(Region { tuple, growth: 0 });

    // Where numbers are finite by definition, an input tries them all, and each fault counts.
    let mut suspects = if signature.has_finite_numbers() && !is_sifting { MAX_SUSPECTS } else { 0 };
    let (mut accepted, mut count, mut verdicts) = (Vec::new(), 0u64, 0);
    while let Some(region) = search.next() {
        verdicts += 1;
        if verdicts % 256 == 1 {
            budget.poll().map_err(Failure::Budget)?;
        }
        let others = unknown.iter().map(|&sort| Partial::anything(signature, sort));
        let verdict = match is_sifting && verdicts > MAX_SIFTED {
            true => Some(true),
            false => judge.verdict(constraint, region.tuple.iter().cloned().chain(others))?,
        };
        let size = extents.size(&region.tuple);
        let widest = || {
            let sizes = region.tuple.chunks(1).map(|input| extents.size(input));
            sizes.zip(sorts).rev().max_by_key(|(size, _)| *size).map_or(sorts[0], |(_, sort)| *sort)
        };
        let is_accepted = match verdict {
            Some(false) if is_sifting && judge.may_fail => !search.refine(&region, |_| true),
            Some(false) if suspects > 0 && judge.may_fail && size != INFINITY => {
                // Which tuples fail depends on the unknown values, so no few serve for all.
                if !unknown.is_empty() {
                    return Err(Failure::TooMany(widest()));
                }
                suspects -= 1;
                !search.refine(&region, |_| true)
            }
            Some(holds) => holds,
            None if size == INFINITY && region.growth > max_growth => true,
            None if judge.gave_up => !search.refine(&region, |_| true),
            None => {
                judge.needed.sort_unstable();
                // A finite set goes down to single tuples, whatever the verdict needed.
                !(search.refine(&region, |hole| judge.needed.binary_search(&hole).is_ok())
                    || size != INFINITY && !is_sifting && search.refine(&region, |_| true))
            }
        };
        if is_accepted && size == INFINITY {
            return Err(Failure::Unbounded(widest()));
        }
        count = count.saturating_add(if is_accepted { size } else { 0 });
        // Bisection down to every allowed tuple judges twice as many sets.
        if count > most || verdicts > patience.unwrap_or(4 * most + 4096) {
            return Err(Failure::TooMany(widest()));
        }
        accepted.extend(is_accepted.then_some(region.tuple));
    }

    let mut tuples = Vec::with_capacity(count as usize);
    for tuple in accepted {
        tuples.append(&mut extents.tuples(signature, &tuple));
    }
    tuples.sort_by(|left, right| canonical_order(signature, left, right));
    Ok(tuples)
}

impl Search<'_> {
    fn new_hole(&mut self, age: u32) -> Hole {
        self.holes += 1;
        Hole { age, identity: self.holes }
    }

    fn add(&mut self, region: Region) {
        match self.extents.size(&region.tuple) {
            INFINITY => self.infinite.push(region),
            _ => self.finite.push(region),
        }
    }

    fn next(&mut self) -> Option<Region> {
        if self.infinite.is_empty() || self.finite.len() > MAX_WAITING {
            self.finite.pop()
        } else {
            self.infinite.pop()
        }
    }

    /// Splits a region at the least refined of its needed holes. Says whether one could be split.
    fn refine(&mut self, region: &Region, is_needed: impl Fn(Hole) -> bool) -> bool {
        let choices = region.tuple.iter().flat_map(Partial::holes).filter_map(|part| {
            let hole = part.hole()?;
            let can_split = part.interval().is_none_or(|interval| interval.split().is_some());
            (can_split && is_needed(hole)).then_some((hole, part))
        });
        let can_wait = |part| {
            self.settles_items && self.extents.size(std::slice::from_ref(part)) > MAX_SETTLED
        };
        let Some((hole, part)) = choices.min_by_key(|&(hole, part)| (can_wait(part), hole)) else {
            return false;
        };
        let (signature, extents, mut growth) = (self.signature, self.extents, region.growth);
        let mut new_hole = || self.new_hole(hole.age + 1);
        let fillings: Vec<_> = match *part {
            Partial::Unknown(sort, _) => {
                growth += u64::from(extents.size_of_sorts(&[sort]) == INFINITY);
                extents.cases(signature, sort, new_hole)
            }
            _ => {
                let halves = part.interval().and_then(|interval| interval.split());
                let half = |half| Partial::range(half, Some(new_hole()));
                halves.into_iter().flatten().map(half).collect()
            }
        };
        for filling in fillings.iter().rev() {
            let tuple = region.tuple.iter().map(|input| input.fill(signature, hole, filling));
            self.add(Region { tuple: tuple.collect(), growth });
        }
        true
    }
}

fn canonical_order(signature: &Signature, left: &[Value], right: &[Value]) -> Ordering {
    let key = |value: &Value| match value {
        Value::Number(n) => Some(*n),
        Value::Constant(id) | Value::Compound(id, _) => signature.rank(*id).map(|rank| rank as u64),
    };
    let mut orders =
        left.iter().zip(right).map(|(a, b)| a.parts().map(key).cmp(b.parts().map(key)));
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}
