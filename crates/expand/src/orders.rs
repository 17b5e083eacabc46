//! Contradictions between comparisons of the same two terms, as in `x < y` and `y <= x`.

use karri_data::{Arithmetic, Condition, Primitive, Relation, Term, Value};

use crate::path::Step;

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const ANY: u8 = LESS | EQUAL | GREATER;

/// Whether a test leaves its two terms no order, together with those of a path.
pub fn contradicts(test: &Step, path: &[Step], arithmetic: &Arithmetic) -> bool {
    let Some((terms, own)) = orders(test, arithmetic) else { return false };
    let narrow = |left, (others, orders): ([&Term; 2], u8)| match others {
        _ if others == terms => left & orders,
        [one, other] if [other, one] == terms => left & (orders.reverse_bits() >> 5),
        _ => left,
    };
    path.iter().filter_map(|it| orders(it, arithmetic)).fold(own, narrow) == 0
}

/// The terms that a test compares, and how the first may then stand to the second.
fn orders<'s>(step: &'s Step, arithmetic: &Arithmetic) -> Option<([&'s Term; 2], u8)> {
    let Step::Test(Condition { left, right, .. }, holds) = step else { return None };
    let unless = |is_kept: bool, orders: u8| if is_kept { orders } else { ANY & !orders };
    if let (Term::Apply(id, arguments), Some(&Value::Constant(answer))) = (left, right.value())
        && let Some(Primitive::Compare { relation, yes, no }) = arithmetic.get(*id)
        && (answer == yes) != (answer == no)
    {
        let orders = match relation {
            Relation::Less => LESS,
            Relation::LessOrEqual => LESS | EQUAL,
            Relation::Equal => EQUAL,
            Relation::NotEqual => LESS | GREATER,
            Relation::Greater => GREATER,
            Relation::GreaterOrEqual => GREATER | EQUAL,
        };
        return Some(([&arguments[0], &arguments[1]], unless((answer == yes) == *holds, orders)));
    }
    Some(([left, right], unless(*holds, EQUAL)))
}
