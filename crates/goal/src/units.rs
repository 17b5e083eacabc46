//! The relaxation of a compiled program.
//!
//! A *local* state is a unit's place, with the values of some of its variables; the others may be
//! anything. All local states are found from the initial ones, as if no unit ever left one. If they
//! are too many, the variables with the most values are given up, and the work starts again.

mod meetings;
mod runs;
mod survey;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;
use karri_codegen::NativeModel;
use karri_data::{Arithmetic, Domains, VariableId, deep};
use karri_lts::{Budget, Halt, Label, Labels, Model};
use karri_network::{Network, NodeId, Port, Step};

use self::meetings::{Meetings, Pattern, Slot};
use self::runs::Runner;
use self::survey::{Precision, Survey};
use crate::guide::{Guide, Sight};
use crate::judge::{Judge, Sketch};
use crate::relaxation::{Builder, Condition};

/// After so many tries, no value is followed.
const MAX_TRIES: usize = 12;

pub fn guide<'a>(
    model: &'a NativeModel,
    domains: &Domains,
    judge: &Judge,
    budget: &'a Budget,
) -> Result<Box<dyn Guide + 'a>, Halt> {
    let network = model.network();
    let arithmetic = Arithmetic::recognise(&network.graph.signature);
    let (mut precision, mut tries) = (Precision::full(), 1);
    let survey = loop {
        let mut survey = Survey::new(Runner::new(network, domains, &arithmetic, budget), precision);
        if survey.complete(budget)? {
            break survey;
        }
        precision = survey.coarser().filter(|_| tries < MAX_TRIES).unwrap_or_else(Precision::none);
        tries += 1;
    };
    let builder = relax(&survey, network, judge, model.labels());

    // For each place, the sets of variables that its local states know, the largest first.
    let mut views = SecondaryMap::<NodeId, BTreeSet<(Reverse<usize>, Vec<VariableId>)>>::new();
    for (place, known) in &survey.locals {
        views[*place].insert((Reverse(known.len()), known.iter().map(|it| it.0).collect()));
    }
    let (locals, mut reader) = (survey.locals, model.place_reader(budget));
    let mut key = (NodeId::from_u32(0), Vec::new());
    let read = move |state: &[u64], sight: &mut Sight, states: &mut Vec<_>| {
        let mut is_whole = true;
        let has_places = reader(state, &mut |place, values| {
            let unit = network.graph.nodes[place].unit.as_u32() as usize;
            sight.note(unit, place);
            values.iter().for_each(|(variable, value)| sight.note_parts(unit, variable, value));
            let local = views[place].iter().find_map(|(_, view)| {
                key.0 = place;
                key.1.clear();
                key.1.extend(values.iter().filter(|it| view.binary_search(&it.0).is_ok()).cloned());
                locals.get_index_of(&key)
            });
            let is_covered = local.is_some() || *network.graph.step(place) == Step::Stop;
            debug_assert!(is_covered, "every reachable state of a unit is in the survey");
            is_whole &= is_covered;
            states.extend(local.map(|local| (unit, local)));
        })?;
        Ok(has_places && is_whole)
    };
    Ok(builder.finish(read)?)
}

fn relax(survey: &Survey, network: &Network, judge: &Judge, names: &Labels) -> Builder {
    let mut builder = Builder::new(judge.goal_count(), survey.locals.len());
    for (rendezvous, events) in survey.events.iter().enumerate() {
        for (values, firings) in events.iter().filter(|event| !event.1.is_empty()) {
            let sketch = sketch(network, rendezvous, values, names);
            let Some(goals) = sketch.map_or(Some(Vec::new()), |it| judge.prospects(&it, names))
            else {
                continue;
            };
            let (meetings, sides) = (&survey.meetings, HashMap::default());
            let mut event = Event { builder: &mut builder, meetings, sides };
            let (whole, _) = event.side(rendezvous);
            goals.into_iter().for_each(|goal| event.builder.imply(whole, goal as Condition));
            for firing in firings {
                let (ready, partners) = event.side(firing.side);
                let (source, builder) = (event.builder.state(firing.source), &mut *event.builder);
                builder.imply(source, ready);
                let step = builder.step(source, partners);
                firing.targets.iter().for_each(|&to| builder.imply(step, builder.state(to)));
            }
        }
    }
    builder
}

/// The conditions of one rendezvous with given values.
struct Event<'a> {
    builder: &'a mut Builder,
    meetings: &'a Meetings,
    sides: HashMap<usize, (Condition, Option<Condition>)>,
}

impl Event<'_> {
    /// That a side is ready, and that all its partners are.
    fn side(&mut self, side: usize) -> (Condition, Option<Condition>) {
        if let Some(&known) = self.sides.get(&side) {
            return known;
        }
        let (ready, mut partners) = (self.builder.any(), None);
        if let Some((other, joint)) = self.meetings.partner(side) {
            let ((whole, outer), theirs) = (deep(|| self.side(joint)), self.builder.any());
            let both = self.builder.both([Some(ready), Some(theirs)]).expect("it has premises");
            self.builder.imply(both, whole);
            self.sides.insert(other, (theirs, self.builder.both([outer, Some(ready)])));
            partners = self.builder.both([outer, Some(theirs)]);
        }
        *self.sides.entry(side).or_insert((ready, partners))
    }
}

/// `None` for a rendezvous that is no step.
fn sketch(network: &Network, index: usize, values: &Pattern, names: &Labels) -> Option<Sketch> {
    let gate = match network.rendezvous[index].port {
        Port::Gate(gate) => &network.graph.gates[gate].name,
        Port::Exit => "exit",
        Port::Silent => return None,
        _ => return Some(Sketch::Whole(Label::INTERNAL)),
    };
    let text = network.graph.signature.label(gate, values.iter().map_while(Slot::value));
    Some(match values.iter().all(|slot| slot.value().is_some()) {
        true => Sketch::Whole(names.intern(&text)),
        false => Sketch::Start(text + " !"),
    })
}
