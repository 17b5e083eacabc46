//! What a search needs of a model, and the two kinds of model that give it.

use std::sync::Arc;

use foldhash::HashMap;
use karri_lts::{Budget, Expander, Halt, Label, LabelTable, Limit, Model, States, Successors};
use karri_simulate::{Given, Kind, State, Stepper, Wanted};
use karri_source::Diagnostic;

/// A model, asked for one label at a time. The labels are the trace's.
pub(crate) trait Walker {
    fn text(&self, label: Label) -> Arc<str>;

    fn initial(&mut self) -> Result<Vec<u64>, Halt>;

    /// Appends where a label leads, the likeliest state first.
    fn targets(&mut self, state: &[u64], label: Label, targets: &mut States) -> Result<(), Limit>;

    /// Why those may not be all.
    fn doubt(&mut self, state: &[u64], label: Label) -> Option<Halt>;

    /// The labels that a state can do, unless something fails in it.
    fn menu(&mut self, state: &[u64]) -> Result<Vec<Arc<str>>, Halt>;
}

/// Passes on a limit of the whole run, and gives any other halt.
pub(crate) fn own_halt(halt: Halt) -> Result<Halt, Limit> {
    match halt {
        Halt::Cut(limit) if !halt.blames_state() => Err(limit),
        halt => Ok(halt),
    }
}

/// Any [`Model`]. It is fast, but lists every value of an input, and loses a faulty state's steps.
pub(crate) struct OnModel<'a> {
    model: &'a dyn Model,
    names: &'a LabelTable,
    budget: &'a Budget,
    expander: Box<dyn Expander + Send + 'a>,
    /// The last state that was expanded, and its successors.
    source: States,
    successors: Successors,
    halts: HashMap<Box<[u64]>, Halt>,
    /// By the trace's label: the model's, once it has met that.
    known: HashMap<Label, Option<Label>>,
}

impl<'a> OnModel<'a> {
    pub fn new(model: &'a dyn Model, names: &'a LabelTable, budget: &'a Budget) -> Self {
        let known = HashMap::from_iter([(Label::INTERNAL, Some(Label::INTERNAL))]);
        let (expander, (source, successors, halts)) = (model.expander(budget), Default::default());
        OnModel { model, names, budget, expander, source, successors, halts, known }
    }

    fn expand(&mut self, state: &[u64]) -> Result<(), Limit> {
        if self.source.iter().next() == Some(state) {
            return Ok(());
        }
        self.source.clear();
        self.source.push(state);
        self.successors.clear();
        if let Err(halt) = self.expander.expand(&self.source, &mut self.successors) {
            self.halts.insert(state.into(), own_halt(halt)?);
            self.successors.clear();
            self.expander = self.model.expander(self.budget);
        }
        Ok(())
    }
}

impl Walker for OnModel<'_> {
    fn text(&self, label: Label) -> Arc<str> {
        self.names.shown(label).into()
    }

    fn initial(&mut self) -> Result<Vec<u64>, Halt> {
        self.model.initial(self.budget)
    }

    fn targets(&mut self, state: &[u64], label: Label, targets: &mut States) -> Result<(), Limit> {
        self.expand(state)?;
        let own = self.known.entry(label).or_default();
        *own = own.or_else(|| self.model.labels().find(self.names.text(label)));
        let steps = self.successors.labels.iter().zip(self.successors.targets.iter());
        steps.filter(|step| Some(*step.0) == *own).for_each(|step| targets.push(step.1));
        Ok(())
    }

    fn doubt(&mut self, state: &[u64], _: Label) -> Option<Halt> {
        self.halts.get(state).cloned()
    }

    fn menu(&mut self, state: &[u64]) -> Result<Vec<Arc<str>>, Halt> {
        self.expand(state)?;
        let names = self.model.labels().table();
        let texts = self.successors.labels.iter().map(|&label| names.shown(label).into());
        self.halts.get(state).cloned().map_or(Ok(texts.collect()), Err)
    }
}

/// A model at source level. It is slow, but an open input takes its value from the label.
#[derive(Clone, Copy)]
pub(crate) struct OnSource<'a> {
    pub stepper: &'a dyn Stepper,
    pub names: &'a LabelTable,
    pub budget: &'a Budget,
}

impl Walker for OnSource<'_> {
    fn text(&self, label: Label) -> Arc<str> {
        if label == Label::INTERNAL {
            self.stepper.internal()
        } else {
            self.names.text(label).into()
        }
    }

    fn initial(&mut self) -> Result<Vec<u64>, Halt> {
        Ok(self.stepper.initial(self.budget)?.words().to_vec())
    }

    fn targets(&mut self, state: &[u64], label: Label, targets: &mut States) -> Result<(), Limit> {
        match self.stepper.steps(&State::from(state), Wanted::Label(&self.text(label)), self.budget)
        {
            Ok(steps) => steps.iter().for_each(|step| targets.push(step.target.words())),
            Err(halt) => drop(own_halt(halt)?),
        }
        Ok(())
    }

    fn doubt(&mut self, state: &[u64], label: Label) -> Option<Halt> {
        let moves = match self.stepper.moves(&State::from(state), self.budget) {
            Ok(moves) => moves,
            Err(halt) => return Some(halt),
        };
        moves.into_iter().find_map(|it| {
            let is_guessed = match it.event.kind {
                Kind::Choice => true,
                Kind::Hidden => label == Label::INTERNAL,
                Kind::Visible => it.event.label != it.event.unhidden,
            };
            if let Some(fault) = it.fault {
                return Some(Halt::Fault(Box::new(fault)));
            } else if !is_guessed || it.inputs.is_empty() || it.examples.is_all {
                return None;
            }
            let message = format!("the trace does not tell the values of `{}`", it.event.unhidden);
            let error = Diagnostic::error(message).help("bound them with `--range`");
            let at = |error: Diagnostic, span| error.at(span, "only the first few were tried");
            Some(Halt::Fault(Box::new(
                it.event.actions.iter().flat_map(|it| it.span).take(1).fold(error, at),
            )))
        })
    }

    fn menu(&mut self, state: &[u64]) -> Result<Vec<Arc<str>>, Halt> {
        let (state, mut labels) = (State::from(state), Vec::new());
        for it in self.stepper.moves(&state, self.budget)? {
            if let Some(fault) = it.fault {
                return Err(Halt::Fault(Box::new(fault)));
            } else if it.inputs.is_empty() || !it.examples.is_all || it.event.kind != Kind::Visible
            {
                labels.push(it.event.label);
                continue;
            }
            // A few labels say more than their pattern.
            for tuple in &it.examples.tuples {
                let texts: Vec<_> = tuple.iter().map(String::as_str).collect();
                let step = self.stepper.take(&state, it.id, Given::Texts(&texts), self.budget);
                labels.push(step.map_or(it.event.label.clone(), |step| step.event.label));
            }
        }
        Ok(labels)
    }
}
