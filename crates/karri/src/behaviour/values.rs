//! What a node stands for, and the ways from there to a network, a model or a graph.
//!
//! A single model is left alone for as long as can be: a specification may be infinite until an
//! interface restricts it, and a graph may be too large to copy. Hiding and renaming wait too, as
//! `--hide` does: a specification can then still be split, and a hidden `exit` is no deadlock.

use std::sync::Arc;

use karri_compose::{By, Network, Part, Product, Scope, Term};
use karri_explore::{Counts, Exploration};
use karri_formats::Format;
use karri_labels::{Relabelling, Rewrite};
use karri_lts::{Limit, Model};
use karri_source::Diagnostic;

use super::evaluator::{Evaluator, Pass};
use super::inventory::Place;
use super::sets::{Change, Changes, EXIT};
use super::{Evaluated, Stop};
use crate::loader::Loaded;
use crate::marks::has_marks;
use crate::opened::Source;
use crate::search::Searched;
use crate::{Loader, Opened, Outcome, Report};

/// With the hidings and renamings that are still to be applied.
pub struct Value(pub Body, pub Changes);

pub enum Body {
    /// The leaf at this place, which is not loaded yet.
    Specification(Place),
    Graph(Part),
    /// The graph file at this place, which memory cannot hold. Only a reduction can take it.
    TooLarge(Place, Format),
    Term(Term),
}

impl From<Body> for Value {
    fn from(body: Body) -> Self {
        Value(body, Changes::default())
    }
}

impl From<Part> for Value {
    fn from(part: Part) -> Self {
        Body::Graph(part).into()
    }
}

impl From<Term> for Value {
    fn from(term: Term) -> Self {
        Body::Term(term).into()
    }
}

pub fn name_of(network: &Network) -> String {
    const MORE: &str = " and others";
    let first = network.parts[0].name.trim_end_matches(MORE);
    if network.parts.len() > 1 { format!("{first}{MORE}") } else { network.parts[0].name.clone() }
}

impl Evaluator<'_> {
    pub fn changed(&mut self, mut value: Value, change: Change) -> Evaluated<Value> {
        let can_wait = change.can_wait() && self.pass != Pass::Check;
        value.1.0.push(change);
        if can_wait { Ok(value) } else { self.term(value).map(Value::from) }
    }

    pub fn term(&mut self, Value(body, changes): Value) -> Evaluated<Term> {
        let alone =
            |it: &mut Self, Part { name, graph }| it.composer.add(&Network::of_graph(name, graph));
        let term = match body {
            Body::Term(term) => term,
            Body::TooLarge(..) => return Err(Limit::Memory.into()),
            Body::Graph(part) => alone(self, part),
            Body::Specification(place) => self.generated_leaf(place).map(|it| alone(self, it))?,
        };
        changes.0.iter().try_fold(term, |term, change| {
            Ok(self.composer.relabel(term, change.scope(), |text| change.apply(text))?)
        })
    }

    fn generated_leaf(&mut self, place: Place) -> Evaluated<Part> {
        let leaf = self.inventory.leaf_at[&place];
        if let Some(part) = self.generated.get(&leaf) {
            return Ok(part.clone());
        }
        let part = self.generate(Body::Specification(place).into())?;
        if self.inventory.leaves[leaf].mentions > 1 {
            self.generated.insert(leaf, part.clone());
        }
        Ok(part)
    }

    pub fn network(&mut self, value: Value) -> Evaluated<Network> {
        self.term(value).map(|term| self.composer.finish(term))
    }

    /// Its name and its model. In a model that `is_final`, the mark of a refusal is a fault.
    pub fn model(&mut self, value: Value, is_final: bool) -> Evaluated<(String, Loaded)> {
        let Value(body, mut changes) = value;
        let (name, loaded) = match body {
            Body::Specification(place) => self.specification(place)?,
            Body::Graph(Part { name, graph }) if !(is_final && has_marks(graph.labels())) => {
                (name, Loaded::of(Source::Stored(Arc::unwrap_or_clone(graph))))
            }
            body => {
                let term = self.term(body.into())?;
                // A product is faster with the changes in its rules.
                let waits = is_final && self.changes_exit(&term, &changes);
                let early = if waits { Changes::default() } else { std::mem::take(&mut changes) };
                let network = self.network(Value(Body::Term(term), early))?;
                let name = name_of(&network);
                let product =
                    if is_final { Product::strict(network) } else { Product::of(network) };
                (name, Loaded::of(Source::Network(product.trimmed())))
            }
        };
        let internal = self.vocabulary.internal_after(loaded.source.labels());
        let own_changes = (!changes.0.is_empty()).then(|| (Box::new(changes) as _, internal));
        Ok((name, Loaded { own_changes, ..loaded }))
    }

    fn changes_exit(&self, term: &Term, changes: &Changes) -> bool {
        let endings = self.composer.labels(term, Scope::Named(By::Gate, &[EXIT.into()]));
        endings
            .into_iter()
            .map(|it| Some(it.to_owned()))
            .any(|it| changes.rewrite(it.clone()).ok() != Some(it))
    }

    fn specification(&mut self, place: Place) -> Evaluated<(String, Loaded)> {
        let leaf = &self.inventory.leaves[self.inventory.leaf_at[&place]];
        let (loader, budget) =
            (Loader { root: leaf.call.clone(), ..self.loader.clone() }, self.budget());
        let loaded = self.named_at(place, |it| loader.load(&leaf.path, it.reading, &budget))?;
        for (unknown, here) in self.unknown_sorts.iter_mut().zip(&loaded.unknown_sorts) {
            unknown.take_if(|_| here.is_none());
        }
        self.engine.clone_from(&loaded.engine);
        Ok((leaf.call.clone().unwrap_or_else(|| leaf.path.display().to_string()), loaded))
    }

    /// An operand, on which any operation can run.
    pub fn opened(&mut self, value: Value) -> Evaluated<(String, Opened)> {
        let (name, loaded) = self.model(value, false)?;
        let plain = Loader::default();
        let mut opened =
            plain.finish("".as_ref(), loaded, Relabelling::default(), Report::default());
        opened.name = Some(name.clone());
        Ok((name, opened))
    }

    pub fn generate(&mut self, value: Value) -> Evaluated<Part> {
        let (name, opened) = self.opened(value)?;
        match karri_explore::graph(opened.model(), &self.budget()) {
            Ok((_, Some(graph))) => Ok(self.part(name, graph)),
            Ok((exploration, None)) => Err(self.halted(&opened, exploration)),
            Err(error) => Err(Diagnostic::error(error.to_string()).into()),
        }
    }

    pub fn halted(&mut self, opened: &Opened, exploration: Exploration) -> Stop {
        let mut report =
            opened.report(exploration, Searched::AfterHiding, Outcome::Done, &self.budget());
        if self.loader.exhibiting.is_some() {
            let mut alone = opened.copy();
            alone.preface.sources = self.reading.sources.clone().into();
            alone.keep_witness(&self.loader);
            crate::charts::exhibit(&mut report, &alone.rules.witnesses, false);
        }
        failed_alone(opened.name.as_deref().unwrap_or_default(), report)
    }

    /// The graph that the operator at this place has made.
    pub fn result(&mut self, place: Place, part: Part) -> Value {
        if let (Some(on_result), (0, id), Pass::Run) = (self.setting.on_result, place, self.pass) {
            on_result(id, Counts::of(&part.graph));
        }
        part.into()
    }
}

/// The report's trace is the operand's own, which the whole may never show.
pub fn failed_alone(name: &str, mut report: Report) -> Stop {
    if report.trace.is_some() {
        let note =
            Diagnostic::warning(format!("the trace is one of `{name}`, which runs on its own"));
        report
            .diagnostics
            .push(note.help("if its partners rule that out, restrict it with `abstraction`"));
    }
    Stop::Report(Box::new(report))
}
