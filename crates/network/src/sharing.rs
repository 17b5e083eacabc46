//! One place for equal futures: `a ?x; c !x; P [] b ?y; c !y; P` waits at `c` in one place only.
//!
//! Nodes are compared bottom-up, up to the names of their variables. A node on a cycle that is
//! still open equals only itself, which costs little, as cycles pass through calls.

use cranelift_entity::{EntitySet, SecondaryMap};
use foldhash::HashMap;
use indexmap::IndexSet;
use karri_data::{SortId, Term, VariableId};

use crate::{Graph, Liveness, NodeId, Places, Step, UnitId};

/// A node as an instance of the first of its shape: its live variables, in that one's order.
#[derive(Clone)]
struct Instance {
    class: NodeId,
    variables: Vec<VariableId>,
}

/// A step with variables numbered by first use and successors replaced by their classes.
#[derive(PartialEq, Eq, Hash)]
struct Shape {
    unit: UnitId,
    step: Step,
    passed_on: Vec<usize>,
    sorts: Vec<SortId>,
}

pub fn share_places(graph: &mut Graph, places: &Places, liveness: &Liveness) {
    let order = graph.postorder();
    let mut exits = EntitySet::new();
    for &node in &order {
        if let Step::Compose(composite) = graph.step(node) {
            exits.extend(composite.exits.iter().copied());
        }
    }
    let mut instances = SecondaryMap::<NodeId, Option<Instance>>::new();
    let mut classes = HashMap::<Shape, NodeId>::default();
    let mut first_places = HashMap::<NodeId, (NodeId, Vec<VariableId>)>::default();
    for node in order {
        let unit = graph.nodes[node].unit;
        let mut step = graph.step(node).clone();
        if exits.contains(node) || matches!(step, Step::Compose(_)) {
            continue;
        }
        let mut names = IndexSet::new();
        step.rename(|variable| VariableId::from_u32(names.insert_full(variable).0 as u32));
        let mut passed_on = Vec::new();
        for next in step.successors_mut() {
            // An open node is fixed as a class of its own, or its order could change later.
            let instance = instances[*next].get_or_insert_with(|| Instance {
                class: *next,
                variables: liveness.before(*next).iter().copied().collect(),
            });
            passed_on.extend(instance.variables.iter().map(|&name| names.insert_full(name).0));
            *next = instance.class;
        }
        if instances[node].is_some() {
            continue;
        }
        let sorts = names.iter().map(|&variable| graph.variables[variable].sort).collect();
        let class = *classes.entry(Shape { unit, step, passed_on, sorts }).or_insert(node);
        let live = liveness.before(node);
        let variables: Vec<_> = names.into_iter().filter(|name| live.contains(name)).collect();
        instances[node] = Some(Instance { class, variables: variables.clone() });

        if places.index(node).is_some() {
            let (first, theirs) = first_places.entry(class).or_insert((node, variables.clone()));
            if *first != node {
                let ours = variables.into_iter().map(Term::Variable);
                let assignments = theirs.iter().copied().zip(ours).collect();
                graph.nodes[node].step = Step::Assign { assignments, next: *first };
            }
        }
    }
}
