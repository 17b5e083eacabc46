//! The parts of a network in a replay: which move, and on which lines of their own source.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use karri_compose::{Move, Part, Product};
use karri_lts::{Budget, Graph, Halt, Label, Model, States, Successors};
use karri_replay::{Actor, Claim, Replay, Step, Waiting};
use karri_source::{FileId, Sources, Span};

use super::traces::lasso;
use crate::loader::{Language, is_stream};
use crate::opened::Source;
use crate::{Loader, Opened};

pub(crate) struct Parts<'a> {
    loader: &'a Loader<'a>,
    model: &'a Opened,
    /// By the name of a part: the specification that it was generated from, if any.
    operands: HashMap<String, Option<Opened>>,
    specifications: Option<Vec<(PathBuf, Option<String>)>>,
}

/// A step of one part: its index in the replay, its index among the actors, its label and its target.
type OwnStep = (usize, usize, Label, u32);

/// What each part of a step does, and the state that it reaches.
type Moves = Vec<(Move, u32)>;

impl<'a> Parts<'a> {
    pub fn new(loader: &'a Loader, model: &'a Opened) -> Self {
        Parts { loader, model, operands: HashMap::new(), specifications: None }
    }

    /// The replay of any other model stays as it is.
    pub fn named(&mut self, mut replay: Replay, budget: &Budget) -> Result<Replay, Halt> {
        let Source::Network(product) = self.model.relabelled.inner() else { return Ok(replay) };
        let budget = &Budget { deadline: None, ..budget.clone() };
        let parts = &product.network().parts;
        let mut paths: Vec<Vec<OwnStep>> = vec![Vec::new(); parts.len()];
        let mut known = HashMap::new();
        for (index, (step, link)) in replay.steps.iter_mut().zip(&replay.links).enumerate() {
            budget.poll()?;
            let states = [link.from as usize, index + 1].map(|point| replay.states.get(point));
            let key = (states, step.unhidden.clone());
            if !known.contains_key(&key) {
                known.insert(key.clone(), with_parts(step, states, product, budget)?);
            }
            let (named, moves) = &known[&key];
            *step = Arc::clone(named);
            for (actor, &(Move { part, label }, target)) in moves.iter().enumerate() {
                paths[part].push((index, actor, label, target));
            }
        }
        let mut offsets = HashMap::new();
        for (index, (part, path)) in parts.iter().zip(&paths).enumerate() {
            let Some(operand) = replay.is_line().then(|| self.operand(&part.name)).flatten() else {
                continue;
            };
            if let Some(own) = own_replay(operand, &part.graph, path, budget)? {
                let offset = *offsets
                    .entry(&part.name)
                    .or_insert_with(|| adopt(&mut replay.sources, &own.sources));
                add_lines(&mut replay, index, path, own, offset);
            }
        }
        Ok(replay)
    }

    /// The model, and the specifications that its parts have been traced to.
    pub fn models(&self) -> impl Iterator<Item = &Opened> {
        self.operands.values().flatten().chain([self.model])
    }

    fn operand(&mut self, name: &str) -> Option<&Opened> {
        let specifications = self.specifications.get_or_insert_with(|| {
            let path = self.model.origin.as_ref().map(|origin| &origin.0);
            let network =
                path.filter(|it| matches!(Language::of(it), Ok(Language::Exp)) && !is_stream(it));
            network.map_or(Vec::new(), |path| self.loader.specifications_of_network(path))
        });
        let open = || {
            let mut named = specifications.iter().filter(|(path, call)| match call {
                Some(call) => call == name,
                None => path.display().to_string() == name,
            });
            let (path, root) = named.next().filter(|_| named.next().is_none())?.clone();
            let (changes, spelling) = Default::default();
            Loader { root, changes, spelling, are_ranges_optional: true, ..self.loader.clone() }
                .open(&path)
                .ok()
        };
        self.operands.entry(name.into()).or_insert_with(open).as_ref()
    }
}

/// A step with the parts that take it.
fn with_parts(
    step: &Step,
    [from, to]: [&[u64]; 2],
    product: &Product,
    budget: &Budget,
) -> Result<(Arc<Step>, Moves), Halt> {
    let mut all =
        product.explain(from, budget)?.steps.into_iter().zip(product.rules_from(from, budget)?);
    let rule = all.find(|(it, _)| it.target == to && *it.unhidden == *step.unhidden).map(|it| it.1);
    let to = product.untrimmed(to);
    let moves: Vec<_> = rule
        .iter()
        .flat_map(|it| &it.moves)
        .map(|&it| (it, product.part_state(&to, it.part)))
        .collect();
    let actor = |&(Move { part: unit, label }, target): &(Move, u32)| {
        let Part { name, graph } = &product.network().parts[unit];
        let (label, changes) = (
            Some(graph.labels().table().shown(label).into()),
            vec![("state".into(), target.to_string())],
        );
        Actor { process: name.as_str().into(), unit, label, changes, ..Actor::default() }
    };
    let actors = moves.iter().map(actor).collect();
    Ok((Arc::new(Step { actors, started: Vec::new(), ..step.clone() }), moves))
}

/// A part's steps in its own source. None if its graph is not the one that the source generates, as
/// after a reduction: its states then stand for many.
fn own_replay(
    operand: &Opened,
    graph: &Graph,
    path: &[OwnStep],
    budget: &Budget,
) -> Result<Option<Replay>, Halt> {
    let (model, mut at) = (operand.model(), graph.initial_state());
    let (mut states, mut expander) = (States::default(), model.expander(budget));
    states.push(&model.initial(budget)?);
    for step in path.iter().map(Some).chain([None]) {
        let (mut source, mut successors) = (States::default(), Successors::default());
        source.push(states.get(states.len() - 1));
        if let Err(halt) = expander.expand(&source, &mut successors) {
            return if halt.blames_state() { Ok(None) } else { Err(halt) };
        }
        // A search keeps the first of equal transitions, in the model's order.
        let mut seen = std::collections::HashSet::new();
        let row = successors.labels.iter().zip(successors.targets.iter());
        let row: Vec<_> = row.filter(|it| seen.insert(*it)).collect();
        let texts = row.iter().map(|it| model.labels().text(*it.0));
        if !texts.eq(graph.successors(at).map(|it| graph.labels().text(it.0))) {
            return Ok(None);
        }
        let Some(&(.., label, target)) = step else { break };
        let Some(index) = graph.successors(at).position(|it| it == (label, target)) else {
            return Ok(None);
        };
        states.push(row[index].1);
        at = target;
    }
    let labels: Vec<_> = path.iter().map(|it| graph.labels().text(it.2)).collect();
    let trace = lasso(&labels, &[], &graph.labels().text(Label::INTERNAL), Claim::Nothing)?;
    let stepper = operand.stepper();
    let mut replay = operand.replayer(&*stepper, budget).follow(&trace, &states)?;
    let last = replay.states.get(replay.steps.len()).into();
    replay.processes = stepper.processes(&last, budget)?.into_iter().map(Waiting::from).collect();
    Ok(Some(replay).filter(|it| it.ending.fits() && it.steps.len() == path.len()))
}

/// Copies an operand's files. Gives what their numbers gain.
fn adopt(sources: &mut Arc<Sources>, theirs: &Sources) -> u32 {
    let ours = Arc::make_mut(sources);
    let copies = theirs.files().map(|file| ours.add(theirs.name(file), theirs.text(file)));
    copies.collect::<Vec<_>>().first().map_or(0, |first| first.0)
}

fn add_lines(replay: &mut Replay, part: usize, path: &[OwnStep], own: Replay, offset: u32) {
    let shift = |span: &mut Option<Span>| {
        span.iter_mut().for_each(|it| it.file = FileId(it.file.0 + offset))
    };
    for (&(index, actor, ..), step) in path.iter().zip(&own.steps) {
        let whole = Arc::make_mut(&mut replay.steps[index]);
        let actor = &mut whole.actors[actor];
        actor.inner = step.actors.clone();
        actor.inner.iter_mut().for_each(|it| shift(&mut it.span));
        if actor.label.as_ref() == Some(&step.label) && step.label != step.unhidden {
            (actor.label, whole.unhidden) = (Some(step.unhidden.clone()), step.unhidden.clone());
        }
    }
    if let Some(waiting) = replay.processes.get_mut(part) {
        waiting.inner = own.processes;
        for process in &mut waiting.inner {
            shift(&mut process.span);
            process.offers.iter_mut().for_each(|offer| shift(&mut offer.1));
        }
    }
}
