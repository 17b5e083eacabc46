//! Proves by induction that an operation's equations compute a primitive.
//!
//! The arguments are polynomials over natural variables, chosen so that they cover the primitive's
//! region. The equations are run on them in textual order. When a pattern or a comparison is
//! undecided, the variables are split into two cases that together cover all values, and each
//! case starts over. Callees that are proven give their primitive, and others are unfolded.
//!
//! A recursive call gives the claimed primitive if its arguments are in the region and smaller.
//! One well-founded order must serve for the whole proof, so termination is proven as well.

use super::polynomial::Polynomial;
use super::{Arithmetic, Primitive, Relation};
use crate::{Equation, OperationId, Pattern, Signature, Term, Value, VariableId};

const MAX_SPLITS: u32 = 8;
/// Calls that one proof may unfold.
const MAX_STEPS: u32 = 400;

/// The variable that stands for `a ** (b - b.offset())` in the case at hand. It is never split.
const POWER: usize = 3;

#[derive(Clone, PartialEq)]
enum Symbolic {
    Number(Polynomial),
    Constant(OperationId),
}

enum Stop {
    /// The sign of this polynomial decides how to go on.
    Undecided(Polynomial),
    Unproven,
}

type Outcome<T> = Result<T, Stop>;
type Bindings = [Option<Symbolic>];

/// The arguments under study.
struct Case {
    a: Polynomial,
    b: Polynomial,
    /// `a div b`, in a proof about division.
    quotient: Polynomial,
}

struct Proof<'a> {
    signature: &'a Signature,
    arithmetic: &'a mut Arithmetic,
    operation: OperationId,
    claim: Primitive,
    /// Which orders each use of the hypothesis so far has descended in; see [`descents`].
    orders: [bool; 3],
    steps: u32,
}

pub(super) fn prove(
    signature: &Signature,
    arithmetic: &mut Arithmetic,
    operation: OperationId,
    claim: Primitive,
) -> bool {
    let mut proof = Proof { signature, arithmetic, operation, claim, orders: [true; 3], steps: 0 };
    Case::whole(claim).and_then(|case| proof.cover(&case, MAX_SPLITS)).is_some()
}

impl Case {
    /// All arguments in a primitive's region.
    fn whole(claim: Primitive) -> Option<Case> {
        let [x, y, z] = [0, 1, 2].map(Polynomial::variable);
        let quotient = Polynomial::default();
        Some(match claim {
            Primitive::Subtract => Case { a: x.plus(&y)?, b: x, quotient },
            Primitive::Divide | Primitive::Remainder => {
                let b = y.plus(&z)?.shifted(1)?;
                Case { a: x.times(&b)?.plus(&y)?, b, quotient: x }
            }
            _ => Case { a: x, b: y, quotient },
        })
    }

    /// Two cases that cover this one, and come closer to deciding the sign of `difference`.
    fn split(&self, difference: &Polynomial) -> Option<[Case; 2]> {
        if difference.variables().any(|index| index == POWER) {
            return None;
        }
        let with = |index, value: Polynomial| {
            let put = |polynomial: &Polynomial| polynomial.substitute(index, &value);
            Some(Case { a: put(&self.a)?, b: put(&self.b)?, quotient: put(&self.quotient)? })
        };
        if let Some((x, y)) = difference.as_difference() {
            let sum = Polynomial::variable(x).plus(&Polynomial::variable(y))?;
            return Some([with(y, sum.shifted(1)?)?, with(x, sum)?]);
        }
        let x = difference.variables().next()?;
        Some([with(x, Polynomial::default())?, with(x, Polynomial::variable(x).shifted(1)?)?])
    }

    /// A primitive's result; `None` outside its region.
    fn apply(
        &self,
        primitive: Primitive,
        a: &Polynomial,
        b: &Polynomial,
    ) -> Outcome<Option<Symbolic>> {
        let number = match primitive {
            Primitive::Compare { relation, yes, no } => {
                let holds = compare(a, relation, b)?;
                return Ok(Some(Symbolic::Constant(if holds { yes } else { no })));
            }
            Primitive::Add => a.plus(b),
            Primitive::Multiply => a.times(b),
            Primitive::Power => self.power(a, b),
            Primitive::Monus | Primitive::Subtract if at_least(a, b)? => a.minus(b),
            Primitive::Monus => Some(Polynomial::default()),
            Primitive::Subtract => return Ok(None),
            Primitive::Minimum => Some(if at_least(a, b)? { b } else { a }.clone()),
            Primitive::Maximum => Some(if at_least(a, b)? { a } else { b }.clone()),
            _ if !at_least(b, &Polynomial::constant(1))? => return Ok(None),
            Primitive::Divide => self.divide(a, b).map(|(quotient, _)| quotient),
            Primitive::Remainder => self.divide(a, b).map(|(_, remainder)| remainder),
        };
        number.map(|number| Some(Symbolic::Number(number))).ok_or(Stop::Unproven)
    }

    fn power(&self, base: &Polynomial, exponent: &Polynomial) -> Option<Polynomial> {
        let rest = if exponent.variables().next().is_none() {
            Polynomial::constant(1)
        } else if *base == self.a && exponent.minus(&self.b)?.variables().next().is_none() {
            Polynomial::variable(POWER)
        } else {
            return None;
        };
        rest.times_power(base, exponent.offset().try_into().ok()?)
    }

    /// Tries quotients near that of the case, and keeps one whose remainder is in `0..b`.
    fn divide(&self, a: &Polynomial, b: &Polynomial) -> Option<(Polynomial, Polynomial)> {
        [0, -1, 1].into_iter().find_map(|shift| {
            let quotient = self.quotient.shifted(shift)?;
            let remainder = a.minus(&quotient.times(b)?)?;
            let fits = quotient.is_natural()?
                && remainder.is_natural()?
                && !remainder.minus(b)?.is_natural()?;
            fits.then_some((quotient, remainder))
        })
    }
}

impl Proof<'_> {
    fn cover(&mut self, case: &Case, splits: u32) -> Option<()> {
        let arguments = [&case.a, &case.b].map(|number| Symbolic::Number(number.clone()));
        let agrees = self
            .unfold(case, self.operation, &arguments)
            .and_then(|result| Ok(case.apply(self.claim, &case.a, &case.b)? == Some(result)));
        match agrees {
            Ok(true) => Some(()),
            Err(Stop::Undecided(difference)) if splits > 0 => {
                case.split(&difference)?.iter().try_for_each(|case| self.cover(case, splits - 1))
            }
            _ => None,
        }
    }

    fn unfold(
        &mut self,
        case: &Case,
        operation: OperationId,
        arguments: &[Symbolic],
    ) -> Outcome<Symbolic> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(Stop::Unproven);
        }
        for equation in self.signature.equations(operation) {
            let mut bindings = vec![None; equation.variables.len()];
            if self.applies(case, equation, arguments, &mut bindings)? {
                return self.evaluate(case, &equation.result, &bindings);
            }
        }
        Err(Stop::Unproven)
    }

    fn applies(
        &mut self,
        case: &Case,
        equation: &Equation,
        arguments: &[Symbolic],
        bindings: &mut Bindings,
    ) -> Outcome<bool> {
        // One pattern that fails spares the split that another asks for.
        let mut doubt = Ok(());
        for (pattern, argument) in equation.patterns.iter().zip(arguments) {
            match matches(pattern, argument, bindings) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(stop) => doubt = doubt.and(Err(stop)),
            }
        }
        doubt?;
        for premise in &equation.premises {
            let left = self.evaluate(case, &premise.left, bindings)?;
            if !equal(&left, &self.evaluate(case, &premise.right, bindings)?)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn evaluate(&mut self, case: &Case, term: &Term, bindings: &Bindings) -> Outcome<Symbolic> {
        match term {
            Term::Variable(variable) => {
                bindings[variable.as_u32() as usize].clone().ok_or(Stop::Unproven)
            }
            Term::Value(Value::Number(n), _) => {
                Ok(Symbolic::Number(Polynomial::constant(*n as i64)))
            }
            Term::Value(Value::Constant(constant), _) => Ok(Symbolic::Constant(*constant)),
            Term::Value(Value::Compound(..), _) => Err(Stop::Unproven),
            Term::Apply(operation, terms) => crate::deep(|| {
                let arguments = terms.iter().map(|term| self.evaluate(case, term, bindings));
                let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
                self.call(case, *operation, &arguments)
            }),
        }
    }

    fn call(
        &mut self,
        case: &Case,
        operation: OperationId,
        arguments: &[Symbolic],
    ) -> Outcome<Symbolic> {
        if self.signature.rank(operation).is_some() {
            let sort = self.signature.operations[operation].result;
            return match (self.signature.numeral(sort), arguments) {
                (None, []) => Ok(Symbolic::Constant(operation)),
                (Some(_), []) => Ok(Symbolic::Number(Polynomial::default())),
                (Some(_), [Symbolic::Number(n)]) => {
                    n.shifted(1).map(Symbolic::Number).ok_or(Stop::Unproven)
                }
                _ => Err(Stop::Unproven),
            };
        }
        if let [Symbolic::Number(a), Symbolic::Number(b)] = arguments {
            let primitive = if operation == self.operation {
                self.descends(case, a, b).then_some(self.claim)
            } else {
                self.arithmetic.settle(self.signature, operation)
            };
            if let Some(primitive) = primitive
                && let Some(result) = case.apply(primitive, a, b)?
            {
                return Ok(result);
            }
        }
        self.unfold(case, operation, arguments)
    }

    /// Whether the hypothesis may be used on these arguments. If so, commits to the orders that allow it.
    fn descends(&mut self, case: &Case, a: &Polynomial, b: &Polynomial) -> bool {
        let descents = descents(case, a, b).unwrap_or_default();
        let orders = [0, 1, 2].map(|order| self.orders[order] && descents[order]);
        let descends = orders.contains(&true);
        if descends {
            self.orders = orders;
        }
        descends
    }
}

/// Whether `(a, b)` is surely below the case: by `a` then `b`, by `b` then `a`, and by their sum.
fn descents(case: &Case, a: &Polynomial, b: &Polynomial) -> Option<[bool; 3]> {
    let (first, second) = (case.a.minus(a)?, case.b.minus(b)?);
    let never_rises = |fall: &Polynomial| fall.is_natural() == Some(true);
    let falls = |fall: &Polynomial| never_rises(fall) && fall.offset() > 0;
    let in_order = |major, minor| falls(major) || never_rises(major) && falls(minor);
    Some([in_order(&first, &second), in_order(&second, &first), falls(&first.plus(&second)?)])
}

fn matches(pattern: &Pattern, value: &Symbolic, bindings: &mut Bindings) -> Outcome<bool> {
    match (pattern, value) {
        (Pattern::Variable(variable), _) => bind(*variable, value.clone(), bindings),
        (Pattern::Constructor(expected, _), Symbolic::Constant(found)) => Ok(expected == found),
        (Pattern::Constructor(..), Symbolic::Number(number)) => {
            let (successors, variable) = pattern.numeral();
            let successors = Polynomial::constant(successors as i64);
            let Some(variable) = variable else {
                return compare(number, Relation::Equal, &successors);
            };
            let rest = Symbolic::Number(number.minus(&successors).ok_or(Stop::Unproven)?);
            Ok(at_least(number, &successors)? && bind(variable, rest, bindings)?)
        }
    }
}

fn bind(variable: VariableId, value: Symbolic, bindings: &mut Bindings) -> Outcome<bool> {
    match &mut bindings[variable.as_u32() as usize] {
        Some(bound) => equal(bound, &value),
        unbound => {
            *unbound = Some(value);
            Ok(true)
        }
    }
}

fn equal(left: &Symbolic, right: &Symbolic) -> Outcome<bool> {
    match (left, right) {
        (Symbolic::Number(a), Symbolic::Number(b)) => compare(a, Relation::Equal, b),
        _ => Ok(left == right),
    }
}

fn compare(a: &Polynomial, relation: Relation, b: &Polynomial) -> Outcome<bool> {
    match relation {
        Relation::GreaterOrEqual => at_least(a, b),
        Relation::LessOrEqual => at_least(b, a),
        Relation::Equal => match (at_least(a, b), at_least(b, a)) {
            (Ok(false), _) | (_, Ok(false)) => Ok(false),
            (one, other) => one.and(other),
        },
        _ => compare(a, relation.negated(), b).map(|holds| !holds),
    }
}

fn at_least(a: &Polynomial, b: &Polynomial) -> Outcome<bool> {
    let difference = a.minus(b).ok_or(Stop::Unproven)?;
    difference.is_natural().ok_or(Stop::Undecided(difference))
}
