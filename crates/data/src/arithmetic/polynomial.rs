//! Polynomials with integer coefficients over a few variables that range over the naturals.
//!
//! An operation gives `None` where a coefficient, an exponent or the length would grow too large.

pub(super) const VARIABLES: usize = 4;
const MAX_TERMS: usize = 64;

/// The exponent of each variable.
type Monomial = [u8; VARIABLES];
const ONE: Monomial = [0; VARIABLES];

/// Sorted by monomial and without zero coefficients, so equal functions are equal values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Polynomial(Vec<(Monomial, i64)>);

impl Polynomial {
    pub fn constant(number: i64) -> Polynomial {
        Polynomial((number != 0).then_some((ONE, number)).into_iter().collect())
    }

    pub fn variable(index: usize) -> Polynomial {
        let mut monomial = ONE;
        monomial[index] = 1;
        Polynomial(vec![(monomial, 1)])
    }

    fn from_terms(mut terms: Vec<(Monomial, i64)>) -> Option<Polynomial> {
        terms.sort_unstable();
        let mut fits = true;
        terms.dedup_by(|next, kept| {
            if next.0 == kept.0 {
                let overflowed;
                (kept.1, overflowed) = kept.1.overflowing_add(next.1);
                fits &= !overflowed;
            }
            next.0 == kept.0
        });
        terms.retain(|(_, coefficient)| *coefficient != 0);
        (fits && terms.len() <= MAX_TERMS).then_some(Polynomial(terms))
    }

    pub fn plus(&self, other: &Polynomial) -> Option<Polynomial> {
        Polynomial::from_terms([&self.0[..], &other.0].concat())
    }

    pub fn shifted(&self, amount: i64) -> Option<Polynomial> {
        Polynomial::from_terms([&self.0[..], &[(ONE, amount)]].concat())
    }

    pub fn minus(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut terms = Vec::with_capacity(self.0.len() + other.0.len());
        terms.extend(&self.0);
        for (monomial, coefficient) in &other.0 {
            terms.push((*monomial, coefficient.checked_neg()?));
        }
        Polynomial::from_terms(terms)
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut terms = Vec::with_capacity(self.0.len() * other.0.len());
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut monomial = *left;
                for (exponent, more) in monomial.iter_mut().zip(right) {
                    *exponent = exponent.checked_add(*more)?;
                }
                terms.push((monomial, a.checked_mul(*b)?));
            }
        }
        Polynomial::from_terms(terms)
    }

    /// `self * base ** exponent`.
    pub fn times_power(self, base: &Polynomial, exponent: u8) -> Option<Polynomial> {
        (0..exponent).try_fold(self, |product, _| product.times(base))
    }

    pub fn substitute(&self, index: usize, value: &Polynomial) -> Option<Polynomial> {
        let mut terms = Vec::new();
        for &(mut monomial, coefficient) in &self.0 {
            match std::mem::take(&mut monomial[index]) {
                0 => terms.push((monomial, coefficient)),
                exponent => {
                    let rest = Polynomial(vec![(monomial, coefficient)]);
                    terms.extend(rest.times_power(value, exponent)?.0);
                }
            }
        }
        Polynomial::from_terms(terms)
    }

    /// Its value where all variables are 0.
    pub fn offset(&self) -> i64 {
        self.0.first().filter(|(monomial, _)| *monomial == ONE).map_or(0, |term| term.1)
    }

    /// `Some(true)` if it is never negative and `Some(false)` if it always is, by the signs of its
    /// coefficients.
    pub fn is_natural(&self) -> Option<bool> {
        if self.0.iter().all(|term| term.1 > 0) {
            Some(true)
        } else {
            (self.offset() < 0 && self.0.iter().all(|term| term.1 < 0)).then_some(false)
        }
    }

    /// The variables that occur, in ascending order.
    pub fn variables(&self) -> impl Iterator<Item = usize> {
        (0..VARIABLES).filter(|&index| self.0.iter().any(|(monomial, _)| monomial[index] > 0))
    }

    /// `(x, y)` if it is `x - y` plus a constant.
    pub fn as_difference(&self) -> Option<(usize, usize)> {
        let index = |monomial: &Monomial| {
            let degree: u32 = monomial.iter().map(|&exponent| u32::from(exponent)).sum();
            monomial.iter().position(|&exponent| exponent == 1).filter(|_| degree == 1)
        };
        match &self.0[usize::from(self.offset() != 0)..] {
            [(x, 1), (y, -1)] | [(y, -1), (x, 1)] => Some((index(x)?, index(y)?)),
            _ => None,
        }
    }
}
