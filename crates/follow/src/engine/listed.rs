//! A model that lists its successors: a graph, a network, or any other.

use std::sync::Arc;

use foldhash::HashMap;
use karri_lts::{Budget, Expander, Halt, Label, Model, States, Successors};

use super::{Engine, Found, Offer};

/// A state with more successors is indexed by label, while the index has no more transitions in all.
const WIDE: usize = 48;
const MAX_INDEXED: usize = 1 << 21;

pub struct Listed<'a> {
    model: &'a dyn Model,
    budget: &'a Budget,
    expander: Box<dyn Expander + Send + 'a>,
    source: States,
    successors: Successors,
    is_listing: bool,
    text: String,
    /// `None` while the model has not met that text.
    sought: Option<Label>,
    wide: HashMap<Box<[u64]>, WideRow>,
    indexed: usize,
}

struct WideRow {
    /// The index of each label, and of its target. Ascending.
    steps: Vec<(u32, u32)>,
    targets: States,
}

impl WideRow {
    fn add_targets(&self, label: Label, targets: &mut States) {
        let label = label.index() as u32;
        let rest = &self.steps[self.steps.partition_point(|step| step.0 < label)..];
        let own = rest.iter().take_while(|step| step.0 == label);
        own.for_each(|step| targets.push(self.targets.get(step.1 as usize)));
    }
}

impl<'a> Listed<'a> {
    pub fn new(model: &'a dyn Model, budget: &'a Budget) -> Self {
        Listed {
            model,
            budget,
            expander: model.expander(budget),
            source: States::default(),
            successors: Successors::default(),
            is_listing: false,
            text: String::new(),
            sought: None,
            wide: HashMap::default(),
            indexed: 0,
        }
    }

    #[inline]
    fn sought(&mut self) -> Option<Label> {
        if self.sought.is_none() && !self.is_listing {
            self.sought = self.model.labels().find(&self.text);
        }
        self.sought.filter(|&label| label != Label::INTERNAL)
    }

    fn index(&mut self, state: &[u64]) {
        let Successors { labels, targets, .. } = &self.successors;
        let mut steps: Vec<_> = labels.iter().map(|it| it.index() as u32).zip(0..).collect();
        steps.sort_unstable();
        self.indexed += steps.len() * state.len();
        self.wide.insert(state.into(), WideRow { steps, targets: targets.clone() });
    }
}

impl Engine for Listed<'_> {
    fn initial(&mut self) -> Result<Vec<u64>, Halt> {
        self.model.initial(self.budget)
    }

    fn seek(&mut self, label: Option<&str>) {
        (self.is_listing, self.sought) = (label.is_none(), None);
        self.text.clear();
        self.text.push_str(label.unwrap_or_default());
    }

    fn expand(&mut self, state: &[u64], found: &mut Found) -> Result<(), Halt> {
        if !self.is_listing && self.indexed > 0 && self.wide.contains_key(state) {
            let (sought, row) = (self.sought(), &self.wide[state]);
            row.add_targets(Label::INTERNAL, &mut found.internal);
            sought.into_iter().for_each(|label| row.add_targets(label, &mut found.wanted));
            return Ok(());
        }
        self.source.clear();
        self.source.push(state);
        self.successors.clear();
        self.expander.expand(&self.source, &mut self.successors)?;
        let (sought, Successors { labels, targets, .. }) = (self.sought(), &self.successors);
        for (index, &label) in labels.iter().enumerate() {
            if label == Label::INTERNAL {
                found.internal.push(targets.get(index));
            } else if Some(label) == sought {
                found.wanted.push(targets.get(index));
            } else if self.is_listing {
                let text: Arc<str> = self.model.labels().text(label);
                found.offers.push(Offer::Label(text));
            }
        }
        if labels.len() > WIDE && !self.is_listing && self.indexed < MAX_INDEXED {
            self.index(state);
        }
        Ok(())
    }
}
