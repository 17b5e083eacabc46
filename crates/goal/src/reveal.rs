//! Models whose hidden steps tell their real labels.

use karri_compose::{Network, Product};
use karri_labels::gate;
use karri_lts::{Budget, Expander, Explanation, Halt, Label, Labels, Model, States, Successors};

use crate::judge::Gates;

/// Starts the label of a step that the model hides.
pub const MARK: &str = "\0hidden ";

/// The product of a network. A hidden rule is told by what its first part does.
pub fn product(network: &Network) -> Product {
    let mut network = network.clone();
    for rule in network.rules.iter_mut().filter(|rule| !rule.is_refusal) {
        let first = rule.moves[0];
        if rule.label == Label::INTERNAL && first.label != Label::INTERNAL {
            let text = network.parts[first.part].graph.labels().text(first.label);
            rule.label = network.labels.intern(&format!("{MARK}{text}"));
        }
    }
    Product::strict(network)
}

/// The gates of a table of labels, some of which have the mark.
pub fn gates(names: &Labels) -> Gates {
    let (names, mut gates) = (names.table(), Gates::default());
    for text in (1..names.count()).map(|index| names.text(Label::from_index(index))) {
        match text.strip_prefix(MARK) {
            Some(hidden) => gates.hidden.insert(gate(hidden).into()),
            None => gates.visible.insert(gate(text).into()),
        };
    }
    gates
}

/// Any model, by way of its explanations, which is slow.
pub struct Explained<'a> {
    inner: &'a dyn Model,
    labels: Labels,
}

impl<'a> Explained<'a> {
    pub fn new(inner: &'a dyn Model) -> Self {
        Explained { inner, labels: Labels::with_internal(&inner.labels().text(Label::INTERNAL)) }
    }
}

impl Model for Explained<'_> {
    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn initial(&self, budget: &Budget) -> Result<Vec<u64>, Halt> {
        self.inner.initial(budget)
    }

    fn expander<'a>(&'a self, budget: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        Box::new(Explainer(self, budget))
    }

    fn explain(&self, state: &[u64], budget: &Budget) -> Result<Explanation, Halt> {
        let mut explanation = self.inner.explain(state, budget)?;
        for step in &mut explanation.steps {
            let text = self.inner.labels().text(step.label);
            step.label = match step.label == Label::INTERNAL && step.unhidden != *text {
                true => self.labels.intern(&format!("{MARK}{}", step.unhidden)),
                false => self.labels.intern(&text),
            };
        }
        Ok(explanation)
    }
}

struct Explainer<'a>(&'a dyn Model, &'a Budget);

impl Expander for Explainer<'_> {
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        for state in sources.iter() {
            let steps = self.0.explain(state, self.1)?.steps;
            steps.iter().for_each(|step| successors.push(step.label, &step.target));
            successors.end_source();
        }
        Ok(())
    }
}
