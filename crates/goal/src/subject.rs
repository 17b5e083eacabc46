//! The search on each kind of model, and its evidence.

use karri_codegen::NativeModel;
use karri_data::Domains;
use karri_explore::{Counts, Evidence, Explorer, Finding, Inquiry, Path, STACK, path_through};
use karri_labels::Relabelling;
use karri_lts::{Budget, Halt, Label, Model, States};
use karri_network::{Network, Optimisations};
use karri_process::{Behaviour, GateId, Program};
use karri_source::Diagnostic;

use crate::guide::Guide;
use crate::judge::{Gates, Judge};
use crate::pursuit::Pursuit;
use crate::reveal::{Explained, MARK};
use crate::search::{Search, Stop};
use crate::shorten::shorten;
use crate::{Goals, parts, reveal, text, units};

/// What a model was made from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// Compiled with the default optimisations if that can be done, and else interpreted.
    Program(&'a Program, &'a Domains),
    /// Its product is [trimmed](karri_compose::Product::trimmed).
    Network(&'a karri_compose::Network),
    /// Its table has all its labels.
    Graph,
    Other,
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub source: Source<'a>,
    /// The model before `relabelling`, and after it.
    pub plain: &'a dyn Model,
    pub relabelling: &'a Relabelling,
    pub model: &'a dyn Model,
}

/// Looks for a run that has the goals in their order. The evidence is of [`Subject::model`].
///
/// Warnings are about goals that match no label. A goal that names no gate is an error.
pub fn reach(
    subject: Subject,
    goals: &Goals,
    warnings: &mut Vec<Diagnostic>,
    budget: &Budget,
) -> Result<Inquiry, Diagnostic> {
    let internal = subject.model.labels().text(Label::INTERNAL);
    let mut judge = Judge::new(goals, subject.relabelling, &internal);
    let mut run = |judge: &Judge,
                   searched: &dyn Model,
                   guide: Result<Option<Box<dyn Guide + '_>>, Halt>| {
        let mut counts = Counts::default();
        let pursuit = Pursuit::new(searched, judge);
        let finding = guide.and_then(|guide| subject.search(&pursuit, guide, &mut counts, budget));
        if matches!(finding, Ok(Finding::Absent)) {
            warnings.extend(judge.slips(searched.labels()));
        }
        Ok(Inquiry { counts, finding: finding.unwrap_or_else(Finding::from) })
    };
    stacker::maybe_grow(STACK, STACK, || match subject.source {
        Source::Program(program, domains) => {
            judge.bind(&Gates { is_partial: judge.renames(), ..gates_of(program) })?;
            match &compiled(program, domains) {
                Some(model) => {
                    run(&judge, model, units::guide(model, domains, &judge, budget).map(Some))
                }
                None => {
                    let explained = Explained::new(subject.plain);
                    let model = if judge.needs_hidden_gates() { &explained } else { subject.plain };
                    run(&judge, model, text::guide(program, domains, &judge, budget).map(Some))
                }
            }
        }
        Source::Network(network) => {
            let product = reveal::product(network);
            judge.bind(&judge.gates_of(product.labels())?)?;
            run(&judge, &product, parts::guide(&product, &judge, budget).map(Some))
        }
        Source::Graph | Source::Other => {
            let is_partial = matches!(subject.source, Source::Other);
            judge.bind(&Gates { is_partial, ..judge.gates_of(subject.plain.labels())? })?;
            run(&judge, subject.plain, Ok(None))
        }
    })
}

/// The gates of a model, before any hiding or renaming but its own.
pub fn gates(source: Source, plain: &dyn Model) -> Gates {
    match source {
        Source::Program(program, _) => gates_of(program),
        Source::Network(network) => reveal::gates(reveal::product(network).labels()),
        Source::Graph => reveal::gates(plain.labels()),
        Source::Other => Gates { is_partial: true, ..Gates::default() },
    }
}

/// The model in which each step that it hides has its own label, after [`MARK`]. None for a graph.
pub fn revealed<'a>(source: Source<'a>, plain: &'a dyn Model) -> Option<Box<dyn Model + 'a>> {
    Some(match source {
        Source::Program(program, domains) => match compiled(program, domains) {
            Some(model) => Box::new(model),
            None => Box::new(Explained::new(plain)),
        },
        Source::Network(network) => Box::new(reveal::product(network)),
        Source::Graph | Source::Other => return None,
    })
}

/// It has the states of the subject, whose network is made in the same way.
fn compiled(program: &Program, domains: &Domains) -> Option<NativeModel> {
    let mut network = Network::within(program, domains, Optimisations::default()).ok()?;
    network.reveal(MARK);
    NativeModel::new(network, domains.clone()).ok()
}

fn gates_of(program: &Program) -> Gates {
    let name = |&gate: &GateId| program.gates[gate].name.clone();
    let hidden =
        program.postorder().into_iter().flat_map(|id| match &program.behaviours[id].behaviour {
            Behaviour::Hide { gates, .. } => &gates[..],
            _ => &[],
        });
    let visible = program.processes[program.root].gates.iter().map(name).chain(["exit".into()]);
    Gates { visible: visible.collect(), hidden: hidden.map(name).collect(), is_partial: false }
}

impl Subject<'_> {
    fn search(
        &self,
        pursuit: &Pursuit,
        guide: Option<Box<dyn Guide + '_>>,
        counts: &mut Counts,
        budget: &Budget,
    ) -> Result<Finding, Halt> {
        let mut search = Search::new(Explorer::new(pursuit, budget)?, pursuit);
        let is_steered = guide.is_some();
        let outcome = search.run(guide);
        *counts = search.explorer.counts();
        drop(search);
        // What was found in time is not lost to the clock.
        let untimed = &Budget { deadline: None, ..budget.clone() };
        let path = |states| path_through(states, |_, _| true, pursuit, untimed);
        Ok(match outcome {
            Ok(()) => Finding::Absent,
            Err(Stop::Found(mut states)) => {
                if is_steered {
                    states = shorten(&path(states)?, pursuit, budget);
                }
                let replayed = self.replayed(path(states)?, pursuit, untimed)?;
                Finding::Found(Evidence::of_path(replayed, false, self.model, untimed))
            }
            Err(Stop::Halted(halt, states)) => {
                let replayed = states.map(|states| self.replayed(path(states)?, pursuit, untimed));
                Finding::Halted { halt, trace: replayed.transpose()?.map(|path| path.labels) }
            }
        })
    }

    /// The path of the model that a path of the pursuit stands for.
    fn replayed(&self, path: Path, pursuit: &Pursuit, budget: &Budget) -> Result<Path, Halt> {
        let mut states = States::default();
        for pair in path.states.iter() {
            pursuit.with_inner(pair, |mut state| {
                while let (Source::Network(_), [_, .., 0]) = (self.source, state) {
                    state = &state[..state.len() - 1];
                }
                states.push(state);
            });
        }
        let allows = |step: usize, label: Label| {
            let shown = (label != Label::INTERNAL).then(|| self.model.labels().text(label));
            pursuit.judge.see(path.labels[step], pursuit.labels()).is_ok_and(|it| it.shown == shown)
        };
        path_through(states, allows, self.model, budget)
    }
}
