//! What the workbench has not been told yet. It does not grow with the tree, so neither does the
//! cost of a step.

use std::collections::HashSet;

use karri::simulation::{Move, NodeId};
use serde_json::{Value, json};

use super::dialogue::Dialogue;
use super::reply::{Branch, Part, Place, kind_name};
use super::{as_json, extend};

/// How many moves come with a point. The rest must be asked for.
pub const FIRST_MOVES: usize = 100;
/// How many offers of each process do, beside the first at each place of the source.
const FIRST_OFFERS: usize = 12;

#[derive(Default)]
pub struct News {
    /// How many nodes have been told, and how many of those recorded.
    told: usize,
    recorded: usize,
    here: Option<NodeId>,
}

impl News {
    /// The new `nodes` and their `record`, and the current `point` if it is another.
    pub fn tell(&mut self, dialogue: &mut Dialogue) -> Value {
        let here = dialogue.simulation.here().id;
        let point = (self.here.replace(here) != Some(here)).then(|| point(dialogue));
        dialogue.renew_budget();
        json!({ "point": point, "nodes": self.nodes(dialogue), "record": self.record(dialogue) })
    }

    fn nodes(&mut self, dialogue: &Dialogue) -> Vec<Value> {
        let Dialogue { simulation, budget, .. } = dialogue;
        let new: Vec<_> = (self.told..).map_while(|id| simulation.node(id)).collect();
        let parents: HashSet<_> = new.iter().filter_map(|node| Some(node.from?.0)).collect();
        self.told = simulation.node_count();
        let here = simulation.here().id;
        let described = new.into_iter().map(|node| {
            let mut object = json!(Branch::new((node, 0, false), here, 0));
            object["kind"] = json!(node.from.map(|it| kind_name(it.1.kind)));
            // A node with children goes on, and the point tells of its own end.
            if node.id != here && !parents.contains(&node.id) {
                let moves = simulation.stepper().moves(node.state, budget);
                let is_exit = node.from.is_some_and(|it| simulation.terminates(it.1, node.state));
                object["end"] = json!(moves.ok().and_then(|moves| end(&moves, is_exit)));
            }
            object
        });
        described.collect()
    }

    /// The `lines` of all answers and the `last` of one make a saved simulation, so the page can
    /// give its paths to another process. After a limit, the next answer has these lines too.
    fn record(&mut self, Dialogue { simulation, budget, .. }: &Dialogue) -> Option<Value> {
        let mut bytes = Vec::new();
        simulation.write_from(self.recorded, &mut bytes, budget).ok()?.ok()?;
        self.recorded = simulation.node_count();
        let text = String::from_utf8_lossy(&bytes);
        let (lines, last) = text.split_at(text.trim_end().rfind('\n').map_or(0, |at| at + 1));
        Some(json!({ "lines": lines, "last": last }))
    }
}

fn end(moves: &[Move], is_exit: bool) -> Option<&'static str> {
    match moves {
        [] => Some(if is_exit { "exit" } else { "deadlock" }),
        _ => moves.iter().any(|it| it.fault.is_some()).then_some("fault"),
    }
}

/// Gives how many are left out.
fn cut_offers(part: &mut Part) -> usize {
    let (count, mut kept, mut places) = (part.offers.len(), 0, HashSet::new());
    part.offers.retain(|offer| {
        let is_kept = places.insert(offer.place.as_ref().map(Place::end)) || kept < FIRST_OFFERS;
        kept += usize::from(is_kept);
        is_kept
    });
    count - kept
}

/// The replies of `state` and `menu` in one.
fn point(dialogue: &mut Dialogue) -> Value {
    let here = dialogue.simulation.here();
    let mut fields = json!({ "node": here.id, "steps": here.steps });
    let mut reply = dialogue.answer(|it| {
        it.show_state(&it.simulation.state().clone())?;
        fields["changed"] = json!(it.simulation.changed_variables(&it.budget)?);
        fields["end"] = json!(end(&it.moves()?, it.simulation.has_terminated()));
        it.filter.clear();
        it.list_moves(0, FIRST_MOVES)
    });
    fields["more_offers"] = reply.behaviour.iter_mut().map(cut_offers).collect();
    let mut object = as_json(&reply, dialogue.view);
    extend(&mut object, fields);
    object
}
