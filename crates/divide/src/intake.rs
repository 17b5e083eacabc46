//! From a network to an assembly.
//!
//! A refusal rule fires without moving. So each of its moves gets a label of its own, which is a
//! loop wherever the move could start. From then on it is a rule like any other, and a visible one.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use karri_compose::{Move, Network, REFUSAL, Rule};
use karri_lts::{Budget, Columns, Graph, Label, Limit, Model};

use crate::assembly::{Assembly, Effect, Frame, Link, Piece};
use crate::shape::{Shape, Shapes};

/// Whether there is room for a copy of the parts.
pub fn fits(network: &Network, budget: &Budget) -> bool {
    let mut seen = HashSet::default();
    let distinct = network.parts.iter().filter(|part| seen.insert(Arc::as_ptr(&part.graph)));
    budget.afford(distinct.map(|part| 2 * part.graph.rows().bytes()).sum()).is_ok()
}

/// A part's shape, and the number there of each label, then of each label's loop.
struct Taken {
    shape: Shape,
    numbers: Vec<Option<u32>>,
}

impl Assembly {
    pub fn of(network: Network, shapes: &mut Shapes, budget: &Budget) -> Result<Self, Limit> {
        let Network { parts, rules, rivals, labels, groups } = network;
        let mut looped = vec![Vec::new(); parts.len()];
        for own in rules.iter().filter(|rule| rule.is_refusal).flat_map(|rule| &rule.moves) {
            looped[own.part].push(own.label.index());
        }
        let (mut known, mut taken, mut pieces) = (HashMap::default(), Vec::new(), Vec::new());
        for (first, (part, mut looped)) in parts.iter().zip(looped).enumerate() {
            budget.poll()?;
            looped.sort_unstable();
            looped.dedup();
            let key = (Arc::as_ptr(&part.graph), looped);
            if !known.contains_key(&key) {
                known.insert(key.clone(), Rc::new(take(&part.graph, &key.1, shapes)?));
            }
            let (shape, name) = (known[&key].shape.clone(), part.name.as_str().into());
            pieces.push(Piece { shape, name, first, parts: 1, links: Vec::new() });
            taken.push(known[&key].clone());
        }

        let hidden = Effect { label: Label::INTERNAL, yields_to: Vec::new(), rival: None };
        let (mut effects, mut links) = (IndexSet::from([hidden]), Vec::new());
        let of_rivals = rivals.iter().enumerate();
        let of_rivals =
            of_rivals.flat_map(|(rival, rules)| rules.iter().map(move |it| (it, Some(rival))));
        for (rule, rival) in rules.iter().map(|rule| (rule, None)).chain(of_rivals) {
            let Rule { moves, label, yields_to, is_refusal, .. } = rule;
            let is_mark = *is_refusal && rival.is_none();
            let own = |&Move { part, label }: &Move| {
                let (plain, loops) = taken[part].numbers.split_at(taken[part].numbers.len() / 2);
                Some((part as u32, (*if is_mark { loops } else { plain }.get(label.index())?)?))
            };
            let Some(own) = moves.iter().map(own).collect() else { continue };
            let label = match (rival, is_mark) {
                (Some(_), _) => Label::INTERNAL,
                (None, true) => labels.intern(&format!("{REFUSAL}{}", labels.text(*label))),
                (None, false) => *label,
            };
            let effect =
                effects.insert_full(Effect { label, yields_to: yields_to.clone(), rival }).0;
            moves.iter().for_each(|it| pieces[it.part].links.push(links.len() as u32));
            links.push(Some(Link { moves: own, effect: effect as u32 }));
        }
        let effects = effects.into_iter().collect();
        let frame = Frame { effects, labels, rivals: rivals.len(), groups, parts: parts.len() };
        Ok(Assembly {
            live: (0..parts.len() as u32).collect(),
            unsettled: (0..parts.len() as u32).collect(),
            pieces: pieces.into_iter().map(Some).collect(),
            links,
            frame: Rc::new(frame),
        })
    }
}

fn take(graph: &Graph, looped: &[usize], shapes: &mut Shapes) -> Result<Taken, Limit> {
    let labels = graph.labels().count();
    let rows = if looped.is_empty() {
        graph.rows().clone()
    } else {
        let tested =
            graph.rows().iter().filter(|step| looped.binary_search(&step.1.index()).is_ok());
        let loops = tested
            .map(|(state, label, _)| (state, Label::from_index(labels + label.index()), state));
        Columns::from_transitions(graph.states(), graph.rows().iter().chain(loops))?
    };
    let (shape, numbers) = shapes.add(rows, graph.initial_state(), 2 * labels);
    Ok(Taken { shape, numbers })
}
