//! Rendezvous that can never happen.
//!
//! Actions lead outward along `wires`, through calls and parallel operators. One pass outward
//! gives the shapes that each side of an operator can offer, whatever its guards and its own
//! partners. One pass inward gives the shapes that some way out lets through. An action whose shape
//! is not among those never fires, from whichever call it is reached.
//!
//! Tested against the interpreter, on random programs.

mod wires;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fixedbitset::FixedBitSet;
use karri_source::{Diagnostic, MAX_MESSAGES, Sources, Span, counted};
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::{Bfs, EdgeRef, Reversed, Walker};

use self::wires::{ANYTHING, Barrier, Shape, Source, Wires};
use crate::Program;

/// Each wire has a set of shapes. Past this many bits in all, constants are not told apart.
const MAX_BITS: usize = 1 << 28;

impl Program {
    /// A warning for each action that no partner can ever meet, in the order of the text.
    ///
    /// A side that is just `stop`, as in `P |[g]| stop`, blocks on purpose and gets none. An
    /// action in another file than the operator may just be a part of a library that is not needed.
    /// It gets one only if its side never meets on that gate, and only the first such action does.
    pub fn lonely_actions(&self, sources: &Sources) -> Vec<Diagnostic> {
        let fits = |wires: &Wires| wires.graph.node_count() * wires.shapes.len() <= MAX_BITS;
        let wires = [true, false].into_iter().map(|exact| Wires::of(self, exact)).find(fits);
        let has_barrier = |wires: &Wires| wires.graph.edge_weights().any(Option::is_some);
        let Some(wires) = &wires.filter(has_barrier) else { return Vec::new() };
        let meetings = Meetings::new(self, wires);
        // One text may have been lowered several times.
        let mut lonely = BTreeMap::<Span, Option<NodeIndex>>::new();
        for wire in wires.graph.node_indices() {
            let Some(source) = wires.graph[wire] else { continue };
            let verdict = lonely.entry(source.span).or_insert(Some(wire));
            verdict.take_if(|_| meetings.welcome[wire.index()].contains(source.shape));
        }
        let mut blamed = BTreeSet::new();
        let warnings = lonely.into_values().flatten().filter_map(|wire| {
            let source = wires.graph[wire].filter(|it| it.shape != ANYTHING)?;
            let edge = meetings.obstacle(wire, source.shape)?;
            let barrier = wires.graph[edge].as_ref()?;
            let is_idle = meetings.matched[edge.index()].iter().all(FixedBitSet::is_clear);
            (source.span.file == barrier.span.file || is_idle && blamed.insert(edge))
                .then(|| meetings.warning(source, barrier, sources))
        });
        warnings.take(MAX_MESSAGES + 1).collect()
    }
}

struct Meetings<'a> {
    program: &'a Program,
    wires: &'a Wires,
    /// By wire, the shapes of the actions that lead to it.
    offered: Vec<FixedBitSet>,
    /// By edge, the shapes that have a partner, if it has a barrier.
    matched: Vec<Option<FixedBitSet>>,
    /// By wire, the shapes that have a way out.
    welcome: Vec<FixedBitSet>,
}

impl<'a> Meetings<'a> {
    fn new(program: &'a Program, wires: &'a Wires) -> Self {
        let (offered, matched, welcome) = Default::default();
        let mut meetings = Meetings { program, wires, offered, matched, welcome };
        let outermost_first = kosaraju_scc(&wires.graph);
        meetings.pass_outward(&outermost_first);
        meetings.match_shapes();
        meetings.pass_inward(&outermost_first.concat());
        meetings
    }

    fn pass_outward(&mut self, outermost_first: &[Vec<NodeIndex>]) {
        let graph = &self.wires.graph;
        self.offered = vec![FixedBitSet::new(); graph.node_count()];
        for cycle in outermost_first.iter().rev() {
            let mut shapes = FixedBitSet::new();
            for &wire in cycle {
                graph[wire].iter().for_each(|source| shapes.grow_and_insert(source.shape));
                for inner in graph.neighbors_directed(wire, Incoming) {
                    shapes.union_with(&self.offered[inner.index()]);
                }
            }
            cycle.iter().for_each(|wire| self.offered[wire.index()].clone_from(&shapes));
        }
    }

    fn match_shapes(&mut self) {
        let Wires { graph, shapes, .. } = self.wires;
        let is_open = |&shape: &usize| shapes[shape].constants.contains(&None);
        let open: FixedBitSet = (0..shapes.len()).filter(is_open).collect();
        let none = FixedBitSet::new();
        let matched = graph.edge_references().map(|edge| {
            let other = edge.weight().as_ref()?.other;
            let theirs = other.map_or(&none, |other| &self.offered[other.index()]);
            let their_open: Vec<_> = theirs.intersection(&open).collect();
            let has_partner = |&own: &usize| {
                let meets = |their: usize| shapes[own].meets(&shapes[their]);
                theirs.contains(ANYTHING)
                    || theirs.contains(own)
                    || their_open.iter().copied().any(meets)
                    || open.contains(own) && theirs.ones().any(meets)
            };
            Some(self.offered[edge.source().index()].ones().filter(has_partner).collect())
        });
        self.matched = matched.collect();
    }

    fn pass_inward(&mut self, outermost_first: &[NodeIndex]) {
        let Wires { graph, shapes, ends } = self.wires;
        self.welcome = vec![FixedBitSet::new(); graph.node_count()];
        let mut all = FixedBitSet::with_capacity(shapes.len());
        all.insert_range(..);
        ends.iter().for_each(|end| self.welcome[end.index()].clone_from(&all));
        let mut ranks = vec![0; graph.node_count()];
        outermost_first.iter().zip(0..).for_each(|(wire, rank)| ranks[wire.index()] = rank);
        let mut pending: BTreeSet<usize> = ends.iter().map(|end| ranks[end.index()]).collect();
        while let Some(wire) = pending.pop_first().map(|rank| outermost_first[rank]) {
            for edge in graph.edges_directed(wire, Incoming) {
                let mut passing = self.welcome[wire.index()].clone();
                self.matched[edge.id().index()].iter().for_each(|it| passing.intersect_with(it));
                let inner = edge.source().index();
                if !passing.is_subset(&self.welcome[inner]) {
                    self.welcome[inner].union_with(&passing);
                    pending.insert(ranks[inner]);
                }
            }
        }
    }

    /// The edge of the innermost barrier that stops a shape.
    fn obstacle(&self, wire: NodeIndex, shape: usize) -> Option<EdgeIndex> {
        let graph = &self.wires.graph;
        let stops = |edge: EdgeIndex| {
            self.matched[edge.index()].as_ref().is_some_and(|it| !it.contains(shape))
        };
        let (mut pending, mut seen) = (VecDeque::from([wire]), BTreeSet::new());
        loop {
            for edge in graph.edges_directed(pending.pop_front()?, Outgoing) {
                if stops(edge.id()) {
                    return Some(edge.id());
                }
                pending.extend(Some(edge.target()).filter(|&outer| seen.insert(outer)));
            }
        }
    }

    /// Of the actions that lead to a wire, the one that is most like a shape.
    fn nearest_miss(&self, wire: NodeIndex, own: &Shape) -> Option<Source> {
        let Wires { graph, shapes, .. } = self.wires;
        let sources = Bfs::new(graph, wire).iter(Reversed(graph)).filter_map(|it| graph[it]);
        sources.min_by_key(|source| {
            let their = &shapes[source.shape];
            let other_sorts = own.sorts.iter().zip(&their.sorts).filter(|(a, b)| a != b).count();
            let surplus = own.sorts.len().abs_diff(their.sorts.len());
            (surplus, other_sorts, own.clashes(their).count(), source.span)
        })
    }

    fn warning(
        &self,
        Source { span, gate, shape }: Source,
        barrier: &Barrier,
        sources: &Sources,
    ) -> Diagnostic {
        let own = &self.wires.shapes[shape];
        let [inner, outer] =
            [gate, barrier.gate].map(|gate| sources.slice(self.program.gates[gate].span));
        let message = format!("this rendezvous on `{inner}` can never happen");
        let warning = Diagnostic::warning(message);
        let needs = format!("this needs both sides to take part in `{outer}`");
        let Some(miss) = barrier.other.and_then(|other| self.nearest_miss(other, own)) else {
            let caption = format!("the other side has no action on `{outer}`");
            let help = format!("add one there, or do not synchronise on `{outer}`");
            return warning.at(span, caption).at(barrier.span, needs).help(help);
        };
        let (ours, theirs) = self.difference(own, &self.wires.shapes[miss.shape]);
        let theirs = format!("the nearest action on the other side {theirs}");
        warning.at(span, format!("it {ours}")).at(barrier.span, needs).at(miss.span, theirs)
    }

    /// What each of two shapes has where they first differ.
    fn difference(&self, own: &Shape, their: &Shape) -> (String, String) {
        let signature = &self.program.signature;
        let other_sort = own.sorts.iter().zip(&their.sorts).position(|(a, b)| a != b);
        let told = |shape: &Shape| {
            let at = other_sort.or(own.clashes(their).next());
            let Some(at) = at.filter(|_| own.sorts.len() == their.sorts.len()) else {
                return format!("has {}", counted(shape.sorts.len(), "offer"));
            };
            let what = match &shape.constants[at] {
                Some(value) if other_sort.is_none() => format!("`{:.60}`", value.text(signature)),
                _ => format!("a value of `{}`", signature.sorts[shape.sorts[at]].name),
            };
            format!("has {what} as offer {}", at + 1)
        };
        (told(own), told(their))
    }
}
