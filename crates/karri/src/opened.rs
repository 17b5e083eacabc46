//! A model that is ready to run.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use karri_codegen::NativeModel;
use karri_compose::Product;
use karri_data::Domains;
use karri_labels::{Coverage, Relabelling, idle_patterns};
use karri_lts::{Budget, Graph, Halt, Label, Labels, Model, Relabelled};
use karri_process::Program;
use karri_source::Diagnostic;

use crate::Report;
use crate::engine::{Engine, Running};
use crate::outputs::OutputRules;
use crate::stack::on_large_stack;

/// A model before any hiding or renaming.
#[derive(Clone)]
pub(crate) enum Source {
    Stored(Graph),
    Network(Product),
    Implicit(Arc<Implicit>),
}

/// Its fields are taken only to be dropped, which may recurse on syntax.
pub(crate) struct Implicit {
    model: Option<Arc<dyn Model + Send>>,
    /// The same model, if it is a compiled program.
    native: Option<Arc<NativeModel>>,
    /// What it was compiled from.
    program: Option<(Program, Domains)>,
}

impl Drop for Implicit {
    fn drop(&mut self) {
        on_large_stack(|| (self.model, self.native, self.program) = (None, None, None));
    }
}

impl Source {
    pub fn implicit(model: Box<dyn Model + Send>, program: Option<(Program, Domains)>) -> Self {
        Source::Implicit(Arc::new(Implicit { model: Some(model.into()), native: None, program }))
    }

    pub fn running(running: Running, program: (Program, Domains)) -> (Self, Engine) {
        let Running::Native(native) = running else {
            let (model, engine) = running.into_parts();
            return (Self::implicit(model, Some(program)), engine);
        };
        let (native, program) = (Arc::<NativeModel>::from(native), Some(program));
        let implicit = Implicit { model: Some(native.clone()), native: Some(native), program };
        (Source::Implicit(Arc::new(implicit)), Engine::Compiler)
    }

    pub fn native(&self) -> Option<&NativeModel> {
        if let Source::Implicit(implicit) = self { implicit.native.as_deref() } else { None }
    }

    pub fn program(&self) -> Option<&(Program, Domains)> {
        if let Source::Implicit(implicit) = self { implicit.program.as_ref() } else { None }
    }
}

impl Deref for Source {
    type Target = dyn Model;

    fn deref(&self) -> &Self::Target {
        match self {
            Source::Stored(graph) => graph,
            Source::Network(product) => product,
            Source::Implicit(it) => it.model.as_deref().expect("it is there until the drop"),
        }
    }
}

/// A model, with what reports need to know of its source.
pub struct Opened {
    pub(crate) relabelled: Relabelled<Source, Relabelling>,
    /// If not, the source serves as it is.
    pub(crate) is_relabelled: bool,
    pub(crate) name: Option<String>,
    pub(crate) rules: OutputRules,
    /// The warnings, sources and engine that every report starts from.
    pub(crate) preface: Report,
    /// Its file, and the folders of its imports.
    pub(crate) origin: Option<(PathBuf, Vec<PathBuf>)>,
}

impl Opened {
    /// Makes every operation available on a model of your own.
    pub fn new(model: Box<dyn Model + Send>) -> Self {
        Self::relabelled(Source::implicit(model, None), Relabelling::default(), None)
    }

    /// The same for a graph, which operations then use in place.
    pub fn from_graph(graph: Graph) -> Self {
        Self::relabelled(Source::Stored(graph), Relabelling::default(), None)
    }

    /// `internal` respells the internal action.
    pub(crate) fn relabelled(
        source: Source,
        relabelling: Relabelling,
        internal: Option<&str>,
    ) -> Self {
        let own = source.labels().text(Label::INTERNAL);
        let internal = internal.unwrap_or(&own);
        Opened {
            is_relabelled: !relabelling.steps.is_empty() || internal != &*own,
            relabelled: Relabelled::into_table(
                source,
                relabelling,
                Labels::with_internal(internal),
            ),
            name: None,
            rules: OutputRules::default(),
            preface: Report::default(),
            origin: None,
        }
    }

    /// The same model, for after an operation has consumed this one. A graph is copied.
    pub(crate) fn copy(&self) -> Self {
        let (source, function) = (self.relabelled.inner(), self.relabelled.function());
        let labels = self.relabelled.labels().clone();
        Opened {
            relabelled: Relabelled::into_table(source.clone(), function.clone(), labels),
            name: self.name.clone(),
            rules: self.rules.clone(),
            preface: self.preface.clone(),
            origin: self.origin.clone(),
            ..*self
        }
    }

    /// The model, with its labels hidden and renamed.
    pub fn model(&self) -> &dyn Model {
        if self.is_relabelled { &self.relabelled } else { self.source() }
    }

    /// The model before that.
    pub(crate) fn source(&self) -> &dyn Model {
        &**self.relabelled.inner()
    }

    pub(crate) fn is_stored(&self) -> bool {
        matches!(self.relabelled.inner(), Source::Stored(_))
    }

    /// The warnings for patterns that match no label, once the whole model has been seen.
    pub(crate) fn idle_patterns(&self, budget: &Budget) -> Result<Vec<Diagnostic>, Halt> {
        let names = self.source().labels();
        // A search may have skipped the relabelling, or the labels of unreachable states.
        for label in all_labels(names).take_while(|_| self.is_relabelled) {
            budget.poll()?;
            self.relabelled.renamed(label)?;
        }
        Ok(idle_patterns(&[self.relabelled.function()], Coverage::Complete, || {
            visible_texts(names)
        }))
    }
}

fn all_labels(names: &Labels) -> impl Iterator<Item = Label> {
    (0..names.count()).map(Label::from_index)
}

pub(crate) fn visible_texts(names: &Labels) -> Vec<Arc<str>> {
    let visible = all_labels(names).filter(|&label| label != Label::INTERNAL);
    visible.map(|label| names.text(label)).collect()
}
