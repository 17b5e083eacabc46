//! Arithmetic on intervals of natural numbers.

use crate::{MAX_NUMBER, Primitive, Relation};

/// The missing end of an interval, and the size of an infinite set.
pub(super) const INFINITY: u64 = u64::MAX;

/// Bounds included; `high` may be [`INFINITY`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub low: u64,
    pub high: u64,
}

impl Interval {
    pub const ALL: Interval = Interval { low: 0, high: INFINITY };

    /// Numbers past [`MAX_NUMBER`] are not told apart.
    pub fn new(low: u64, high: u64) -> Interval {
        let high = if high > MAX_NUMBER { INFINITY } else { high };
        Interval { low: low.min(MAX_NUMBER + 1), high }
    }

    pub fn point(number: u64) -> Interval {
        Interval { low: number, high: number }
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Each number less `amount`, or 0.
    pub fn lowered(self, amount: Interval) -> Interval {
        let high = match self.high {
            INFINITY => INFINITY,
            high => high.saturating_sub(amount.low),
        };
        Interval { low: self.low.saturating_sub(amount.high), high }
    }

    /// Cuts a finite interval in the middle, and an infinite one at the square of its start.
    /// `None` if an infinite one already starts near the largest numeral.
    pub fn split(self) -> Option<[Interval; 2]> {
        let Interval { low, high } = self;
        let cut = match high {
            INFINITY => low.saturating_mul(low).max(low + 1).min(1 << 62),
            _ => low + (high - low).div_ceil(2),
        };
        (cut > low).then(|| [Interval { low, high: cut - 1 }, Interval { low: cut, high }])
    }

    /// Whether its numbers stand in this relation to those of `other`, if all pairs agree.
    pub fn compare(self, relation: Relation, other: Interval) -> Option<bool> {
        match relation {
            Relation::Less if self.high < other.low => Some(true),
            Relation::Less => (self.low >= other.high).then_some(false),
            Relation::Equal if self.high < other.low || other.high < self.low => Some(false),
            Relation::Equal => (self == other && self.low == self.high).then_some(true),
            Relation::Greater => other.compare(Relation::Less, self),
            _ => self.compare(relation.negated(), other).map(|holds| !holds),
        }
    }

    /// Bounds the results of a primitive; `None` for a comparison, or if some pair of arguments
    /// is outside the region where it is proven.
    pub fn apply(primitive: Primitive, a: Interval, b: Interval) -> Option<Interval> {
        let monotone = |f: fn(u64, u64) -> u64| Interval::new(f(a.low, b.low), f(a.high, b.high));
        Some(match primitive {
            Primitive::Add => monotone(u64::saturating_add),
            Primitive::Multiply => monotone(u64::saturating_mul),
            Primitive::Minimum => monotone(u64::min),
            Primitive::Maximum => monotone(u64::max),
            Primitive::Power => {
                // Powers of 0 fall as the exponent grows; all others rise.
                let at = |base: u64, exponent: u64| base.saturating_pow(exponent.min(64) as u32);
                let low = at(a.low, b.low).min(at(a.low, b.high));
                Interval::new(low, at(a.high, b.low).max(at(a.high, b.high)))
            }
            Primitive::Monus => a.lowered(b),
            Primitive::Subtract if a.low >= b.high => a.lowered(b),
            Primitive::Divide if b.low > 0 => {
                let high = if a.high == INFINITY { INFINITY } else { a.high / b.low };
                Interval::new(a.low / b.high, high)
            }
            Primitive::Remainder if b.low > 0 => {
                if a.high < b.low {
                    a
                } else if b.low == b.high && a.high != INFINITY && a.low / b.low == a.high / b.low {
                    Interval::new(a.low % b.low, a.high % b.low)
                } else {
                    Interval::new(0, a.high.min(b.high - 1))
                }
            }
            _ => return None,
        })
    }
}
