//! An offer with open inputs, which stands for many labels.

use std::sync::Arc;

use karri_data::{Constraint, MAX_NUMBER, Reader, SortId, Style, Value};
use karri_lts::{Action, Budget, Halt};

use crate::engine::Data;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Open {
    pub gate: Arc<str>,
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

    /// Whether a label has its gate and as many offers.
    pub fn has_shape_of(&self, label: &str) -> bool {
        let (gate, offers) = Action::parts(label);
        *self.gate == *gate && self.offers.len() == offers.count()
    }

    /// Says which offer of a label of its shape is no value that the input there can take.
    pub fn misfit(&self, data: &Data, label: &str, budget: &Budget) -> Option<String> {
        let (signature, domains) =
            (&data.interpreter().program().signature, data.interpreter().domains());
        let reader = Reader::new(signature);
        let fits =
            |sort, text| reader.read(sort, text).is_some_and(|it| data.admits(sort, &it, budget));
        let mut offers = self.offers.iter().zip(Action::parts(label).1);
        let (&(sort, _), text) =
            offers.find(|(own, text)| own.1.is_none() && !fits(own.0, text))?;
        let scalar = signature.scalar(sort).filter(|it| it.style != Style::Character);
        let range = (domains.restriction(sort).or(scalar.map(|it| (it.low, it.high))))
            .or(signature.numeral(sort).map(|_| (0, MAX_NUMBER as i64)))
            .map_or(String::new(), |(low, high)| format!(", which has {low} to {high}"));
        Some(format!("`{text}` is no value of `{}`{range}", signature.sorts[sort].name))
    }

    /// As in `PUT ?n:Nat !TRUE [n < 5]`.
    pub fn pattern(&self, data: &Data) -> String {
        let (signature, mut names) = (&data.interpreter().program().signature, self.names.iter());
        let text =
            self.offers.iter().fold(self.gate.to_string(), |text, (sort, value)| match value {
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
