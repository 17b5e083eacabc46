//! An offer with open inputs, which stands for many labels.

use karri_data::{Constraint, SortId, Value};
use karri_lts::{Budget, Halt};

use crate::engine::Data;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Open {
    pub gate: String,
    /// An input has no value.
    pub offers: Vec<(SortId, Option<Value>)>,
    /// Of each input.
    pub names: Vec<String>,
    pub constraint: Constraint,
}

impl Open {
    fn sorts(&self) -> Vec<SortId> {
        self.offers.iter().filter(|offer| offer.1.is_none()).map(|offer| offer.0).collect()
    }

    fn texts(&self, data: &Data, tuples: &[Vec<Value>]) -> Vec<String> {
        let label = |tuple: &Vec<Value>| {
            let mut inputs = tuple.iter();
            let values =
                self.offers.iter().filter_map(|it| it.1.as_ref().or_else(|| inputs.next()));
            data.interpreter().program().signature.label(&self.gate, values)
        };
        tuples.iter().map(label).collect()
    }

    /// At most `most` of its labels, and whether it has no other. With a seed they come at random.
    pub fn labels(
        &self,
        data: &Data,
        seed: Option<u64>,
        most: usize,
        budget: &Budget,
    ) -> Result<(Vec<String>, bool), Halt> {
        let (tuples, is_all) =
            data.fitting((&self.sorts(), &self.constraint), seed, most, budget)?;
        Ok((self.texts(data, &tuples), is_all))
    }

    /// At most `most` of its labels. Those with the values in `hints` come first.
    pub fn guesses(
        &self,
        data: &Data,
        hints: &[&str],
        most: usize,
        budget: &Budget,
    ) -> Vec<String> {
        self.texts(data, &data.guessed((&self.sorts(), &self.constraint), hints, most, budget))
    }

    /// As in `PUT ?n:Nat !TRUE [n < 5]`.
    pub fn pattern(&self, data: &Data) -> String {
        let (signature, mut names) = (&data.interpreter().program().signature, self.names.iter());
        let text = self.offers.iter().fold(self.gate.clone(), |text, (sort, value)| match value {
            Some(value) => format!("{text} !{}", value.text(signature)),
            None => {
                let name = names.next().expect("each input has one");
                format!("{text} ?{name}:{}", signature.sorts[*sort].name)
            }
        });
        match self.constraint.conditions().next() {
            Some(_) => {
                format!("{text} [{}]", data.constraint_in_names(&self.constraint, &self.names))
            }
            None => text,
        }
    }
}
