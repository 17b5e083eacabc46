//! The relaxation of a network of graphs. Priorities are left out, which only adds runs.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use karri_compose::{Move, Network, Product};
use karri_lts::{Budget, Graph, Halt, Label, Limit, Lists};

use crate::guide::{Guide, Sight};
use crate::judge::{Judge, Sketch};
use crate::relaxation::{Builder, Condition};

/// Each part may have its share of so many transitions. A larger one is merged into classes.
const MAX_TRANSITIONS: usize = 50_000;
const MAX_CLASSES: u32 = 256;

pub fn guide<'a>(
    product: &'a Product,
    judge: &Judge,
    budget: &Budget,
) -> Result<Box<dyn Guide + 'a>, Halt> {
    let Network { parts, rules, labels, .. } = product.network();
    let mut prospects = HashMap::default();
    let mut leads = vec![HashSet::default(); parts.len()];
    for rule in rules {
        let of_label = || judge.prospects(&Sketch::Whole(rule.label), labels);
        if prospects.entry(rule.label).or_insert_with(of_label).iter().any(|it| !it.is_empty()) {
            rule.moves.iter().for_each(|own| _ = leads[own.part].insert(own.label));
        }
    }
    let is_small = parts.iter().map(|it| it.graph.transitions()).sum::<usize>() <= MAX_TRANSITIONS;
    let (mut classes, mut count) = (Vec::new(), 0);
    for (part, leads) in parts.iter().zip(&leads) {
        budget.poll()?;
        let mut own = match is_small || part.graph.transitions() <= MAX_TRANSITIONS / parts.len() {
            true => (0..part.graph.states() as u32).collect(),
            false => distances(&part.graph, leads)?,
        };
        own.iter_mut().for_each(|class| *class += count);
        count = own.iter().max().map_or(count, |last| last + 1);
        classes.push(own);
    }

    let mut builder = Builder::new(judge.goal_count(), count as usize);
    // For each label of a part: whether it is ready, and whether its partners are.
    let mut moves = HashMap::<Move, [Condition; 2]>::default();
    for rule in rules {
        let Some(goals) = &prospects[&rule.label] else { continue };
        let mut conditions =
            |own| *moves.entry(own).or_insert_with(|| [(); 2].map(|()| builder.any()));
        let own: Vec<_> = rule.moves.iter().copied().map(&mut conditions).collect();
        let mut before = vec![None];
        for (at, &[ready, _]) in own.iter().enumerate() {
            before.push(builder.both([before[at], Some(ready)]));
        }
        let (all, mut after) = (before[own.len()].expect("a rule has a move"), None);
        goals.iter().for_each(|&goal| builder.imply(all, goal as Condition));
        for (&[ready, welcome], &before) in own.iter().zip(&before).rev() {
            let others = builder.both([before, after]);
            builder.imply(others.unwrap_or(ready), welcome);
            after = builder.both([after, Some(ready)]);
        }
    }
    for (part, classes) in classes.iter().enumerate() {
        budget.poll()?;
        let mut seen = HashSet::default();
        for (source, label, target) in transitions(&parts[part].graph) {
            let [from, to] =
                [source, target].map(|it| builder.state(classes[it as usize] as usize));
            if let Some(&[ready, welcome]) = moves.get(&Move { part, label })
                && seen.insert((from, label, to))
            {
                builder.imply(from, ready);
                let step = builder.step(from, Some(welcome));
                builder.imply(step, to);
            }
        }
    }
    let read = move |state: &[u64], sight: &mut Sight, states: &mut Vec<_>| {
        for (part, classes) in classes.iter().enumerate() {
            let own = product.part_state(state, part);
            states.push((part, classes[own as usize] as usize));
            sight.note(part, own);
        }
        Ok(true)
    };
    Ok(builder.finish(read)?)
}

fn transitions(graph: &Graph) -> impl Iterator<Item = (u32, Label, u32)> {
    let row = |source| graph.successors(source).map(move |(label, to)| (source, label, to));
    (0..graph.states() as u32).flat_map(row)
}

/// For each state, how far it is from one of some labels, up to a limit; 0 if it has no way there.
fn distances(graph: &Graph, leads: &HashSet<Label>) -> Result<Vec<u32>, Limit> {
    let backward = || transitions(graph).map(|(source, _, target)| (target, source));
    let sources = Lists::counted_by(graph.states(), backward().map(|it| it.0), backward())?;
    let mut distances = vec![0; graph.states()];
    let ready = transitions(graph).filter(|(_, label, _)| leads.contains(label));
    let mut pending: VecDeque<_> = ready.map(|(source, ..)| (source, 1)).collect();
    while let Some((state, distance)) = pending.pop_front() {
        if distances[state as usize] == 0 {
            distances[state as usize] = distance;
            let further = MAX_CLASSES.min(distance + 1);
            pending.extend(sources.get(state).iter().map(|&source| (source, further)));
        }
    }
    Ok(distances)
}
