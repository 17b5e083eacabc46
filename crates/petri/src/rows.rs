//! The net in rows, so that each transition is below all of its input places.
//!
//! Every link joins two rows that are neighbours. Arcs that pass a row do so on a track in the frame
//! of their place, which has one track for those that leave it and one for those that come back.

use std::collections::VecDeque;

use karri_arrange::{Diagram, Edge, Node, Size};

use crate::Net;

/// A piece of one or more arcs.
pub(crate) struct Link {
    pub upper: usize,
    pub lower: usize,
    /// That at the end of those arcs.
    pub place: usize,
    pub is_rising: bool,
}

pub(crate) struct Rows {
    /// Its nodes are the places, the transitions, a root that is not drawn, and points of tracks.
    pub diagram: Diagram,
    /// The row of each.
    pub rows: Vec<usize>,
    pub links: Vec<Link>,
    /// The nodes of each, from its place downwards.
    pub tracks: Vec<Vec<usize>>,
}

impl Rows {
    /// The diagram has a node for each place, and then for each transition.
    pub fn new(net: &Net, mut diagram: Diagram) -> Self {
        let (mut rows, places) = (rows(net), net.places.len());
        diagram.root = diagram.nodes.len();
        diagram.nodes.push(Node::circle(1.0));
        rows.push(0);
        let mut tracks: Vec<_> = (0..places).map(|place| [vec![place], vec![place]]).collect();
        let mut links = Vec::new();
        for (node, transition) in (places..).zip(&net.transitions) {
            let inputs = transition.inputs.iter().map(|&place| (place, false));
            for (place, is_rising) in inputs.chain(transition.outputs.iter().map(|&it| (it, true)))
            {
                if rows[place] > rows[node] {
                    links.push(Link { upper: node, lower: place, place, is_rising: false });
                    continue;
                }
                let (track, length) =
                    (&mut tracks[place][usize::from(is_rising)], rows[node] - rows[place]);
                while track.len() < length {
                    let (upper, lower) = (track[track.len() - 1], diagram.nodes.len());
                    diagram
                        .nodes
                        .push(Node { cluster: Some(net.places[place].unit), ..Node::circle(0.5) });
                    rows.push(rows[upper] + 1);
                    links.push(Link { upper, lower, place, is_rising });
                    track.push(lower);
                }
                links.push(Link { upper: track[length - 1], lower: node, place, is_rising });
            }
        }
        let edge = |from, to| Edge { from, to, label: Size::default(), action: 0 };
        diagram.edges.extend(links.iter().map(|it| edge(it.upper, it.lower)));
        let marked = (0..places).filter(|&it| net.places[it].is_marked);
        diagram.edges.extend(marked.map(|place| edge(diagram.root, place)));
        Rows { diagram, rows, links, tracks: tracks.into_flattened() }
    }
}

/// Of the places, and then of the transitions. A place is just below the first that marks it.
fn rows(net: &Net) -> Vec<usize> {
    let places = net.places.len();
    // The others wait for a later row, so that the picture is no thin strip.
    let most_in_row = net.transitions.len().isqrt().max(net.units.len()).max(5);
    let mut takers = vec![Vec::new(); places];
    for (index, transition) in net.transitions.iter().enumerate() {
        transition.inputs.iter().for_each(|&place| takers[place].push(index));
    }
    let mut missing: Vec<_> = net.transitions.iter().map(|it| it.inputs.len()).collect();
    let mut marked: Vec<_> = (0..places).filter(|&it| net.places[it].is_marked).collect();
    let (mut rows, mut ready) = (vec![0; places + missing.len()], VecDeque::new());
    for row in (1..).step_by(2) {
        for place in marked.drain(..) {
            if rows[place] == 0 {
                rows[place] = row;
                for &taker in &takers[place] {
                    missing[taker] -= 1;
                    ready.extend((missing[taker] == 0).then_some(taker));
                }
            }
        }
        if ready.is_empty() {
            break;
        }
        for index in ready.drain(..ready.len().min(most_in_row)) {
            rows[places + index] = row + 1;
            marked.extend(&net.transitions[index].outputs);
        }
    }
    rows
}
