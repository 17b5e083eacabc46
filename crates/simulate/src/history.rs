//! The tree of all paths tried. Nodes share equal events and states, and nothing here recurses.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;

use crate::{Event, Kind, State, Step};

/// Nodes are numbered as they are first reached. The start is 0.
pub type NodeId = usize;

/// Roughly what a node, an event or a state takes beside its own text or words.
const BYTES_PER_ENTRY: usize = 160;

/// A point that some path has reached.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    pub id: NodeId,
    /// Its parent, and the event from there. The start has none.
    pub from: Option<(NodeId, &'a Event)>,
    pub state: &'a State,
    /// How many transitions lead to it.
    pub steps: usize,
    /// The first node that has the same state, which may be this one.
    pub first_visit: NodeId,
}

/// A parent, an event and a state.
type Edge = (NodeId, usize, usize);

struct Entry {
    edge: Edge,
    steps: usize,
    /// The child that was last entered or left.
    next: Option<NodeId>,
}

pub(crate) struct History {
    entries: Vec<Entry>,
    children: HashMap<Edge, NodeId>,
    events: Interned<Event>,
    states: Interned<State>,
    first_visits: Vec<NodeId>,
    pub bytes: usize,
}

struct Interned<T> {
    items: Vec<Arc<T>>,
    numbers: HashMap<Arc<T>, usize>,
}

impl<T: Eq + Hash> Interned<T> {
    fn new() -> Self {
        Interned { items: Vec::new(), numbers: HashMap::default() }
    }

    /// Its number, and whether it is new.
    fn add(&mut self, item: T) -> (usize, bool) {
        if let Some(&number) = self.numbers.get(&item) {
            return (number, false);
        }
        let item = Arc::new(item);
        self.numbers.insert(item.clone(), self.items.len());
        self.items.push(item);
        (self.items.len() - 1, true)
    }
}

impl History {
    pub fn new(initial: State) -> Self {
        let (entries, mut states) =
            (vec![Entry { edge: (0, 0, 0), steps: 0, next: None }], Interned::new());
        states.add(initial);
        let (children, events) = (HashMap::default(), Interned::new());
        History { entries, children, events, states, first_visits: vec![0], bytes: 0 }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn state_count(&self) -> usize {
        self.first_visits.len()
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        let Entry { edge: (parent, event, state), steps, .. } = self.entries[id];
        let from = (id > 0).then(|| (parent, &*self.events.items[event]));
        Node {
            id,
            from,
            state: &self.states.items[state],
            steps,
            first_visit: self.first_visits[state],
        }
    }

    pub fn next(&self, id: NodeId) -> Option<NodeId> {
        self.entries[id].next
    }

    /// The parent, which then leads forward to this node.
    pub fn leave(&mut self, id: NodeId) -> Option<NodeId> {
        let parent = self.node(id).from?.0;
        self.entries[parent].next = Some(id);
        Some(parent)
    }

    /// The child that a step leads to, which is new unless it was taken before.
    pub fn enter(&mut self, parent: NodeId, Step { event, target }: Step) -> NodeId {
        let steps = self.entries[parent].steps + usize::from(event.kind != Kind::Choice);
        let event_bytes = 2 * event.unhidden.len() + BYTES_PER_ENTRY * (1 + event.actions.len());
        let state_bytes = size_of_val(target.words()) + BYTES_PER_ENTRY;
        let ((event, is_new_event), (state, is_new_state)) =
            (self.events.add(event), self.states.add(target));
        self.first_visits.extend(is_new_state.then_some(self.entries.len()));
        self.bytes +=
            usize::from(is_new_event) * event_bytes + usize::from(is_new_state) * state_bytes;
        let edge = (parent, event, state);
        let child = *self.children.entry(edge).or_insert_with(|| {
            self.bytes += BYTES_PER_ENTRY;
            self.entries.push(Entry { edge, steps, next: None });
            self.entries.len() - 1
        });
        *self.entries[parent].next.insert(child)
    }

    /// Every node before its children, each with the number of branchings above it and whether it
    /// starts a branch.
    pub fn preorder(&self) -> impl Iterator<Item = (NodeId, usize, bool)> + use<> {
        // The start is nobody's child, so 0 ends a list.
        let (mut first_child, mut sibling) = (vec![0; self.len()], vec![0; self.len()]);
        for (id, entry) in self.entries.iter().enumerate().skip(1).rev() {
            sibling[id] = std::mem::replace(&mut first_child[entry.edge.0], id);
        }
        let mut pending = vec![(0, 0, false)];
        std::iter::from_fn(move || {
            let (id, level, is_branch) = pending.pop()?;
            pending.extend((sibling[id] != 0).then_some((sibling[id], level, true)));
            let child = first_child[id];
            let branches = sibling[child] != 0;
            pending.extend((child != 0).then_some((
                child,
                level + usize::from(branches),
                branches,
            )));
            Some((id, level, is_branch))
        })
    }
}
