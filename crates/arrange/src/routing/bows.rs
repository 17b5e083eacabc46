//! How far an edge bows, to part from its twins and to pass the nodes in its way.

use crate::grid::Grid;
use crate::{Diagram, Edge, Point, Rect, curve};

/// The least room between an edge and a node that it passes.
const CLEARANCE: f64 = 3.0;
/// From one bow to the next.
const STEP: f64 = 18.0;

pub(super) struct Obstacles<'a> {
    diagram: &'a Diagram,
    centres: &'a [Point],
    nodes: Grid<usize>,
    /// How many wider bows an edge tries.
    tries: usize,
    /// How many nodes it may then dodge one by one.
    dodges: usize,
}

impl<'a> Obstacles<'a> {
    pub fn new(diagram: &'a Diagram, centres: &'a [Point]) -> Self {
        let mut nodes = Grid::among(centres);
        for (number, (node, &centre)) in diagram.nodes.iter().zip(centres).enumerate() {
            nodes.insert(Rect::around(centre, node.size).grown(CLEARANCE), number);
        }
        let tries = (40_000 / diagram.edges.len().max(1)).clamp(2, 8);
        let dodges = (60_000 / diagram.edges.len().max(1)).min(24);
        Obstacles { diagram, centres, nodes, tries, dodges }
    }

    /// For an edge that has this `place` among the `count` between its nodes.
    pub fn bends(&self, edge: &Edge, (place, count): (usize, usize)) -> Vec<Point> {
        let (from, to) = (self.centres[edge.from], self.centres[edge.to]);
        let way = if edge.from < edge.to { 1.0 } else { -1.0 };
        let fanned = way * (place as f64 - (count - 1) as f64 / 2.0) * STEP;
        // Wider bows skip the whole bundle, so that no two of its edges take the same.
        let stride = count as f64 * STEP;
        let outwards = if fanned < 0.0 { -stride } else { stride };
        let wider = |times: usize| fanned + outwards * times as f64;
        let offsets = (0..=self.tries).flat_map(|times| {
            let other_side = (times > 0 && count == 1).then(|| -wider(times));
            std::iter::once(wider(times)).chain(other_side)
        });
        let shapes = offsets.flat_map(|offset| {
            let squarer = (offset != fanned && self.tries > 2).then_some(&[0.2, 0.8][..]);
            std::iter::once(&[0.5][..]).chain(squarer).map(move |at| bow(from, to, offset, at))
        });
        let clear = shapes.into_iter().find(|bends| self.first_met(edge, bends).is_none());
        clear.or_else(|| self.slalom(edge, bow(from, to, fanned, &[0.5]))).unwrap_or_else(|| {
            // In a crowd it stays straight, unless it would then seem to end at a node on its way.
            let is_pierced = |node: usize| self.centres[node].distance_to_segment(from, to) < 1.0;
            let misleads = fanned == 0.0 && self.met(edge, [from, to]).any(is_pierced);
            bow(from, to, if misleads { wider(1) } else { fanned }, &[0.5])
        })
    }

    /// Adds a bend beside each node in the way, if there are not too many.
    fn slalom(&self, edge: &Edge, mut bends: Vec<Point>) -> Option<Vec<Point>> {
        for _ in 0..self.dodges {
            let Some((span, node, [from, to])) = self.first_met(edge, &bends) else {
                return Some(bends);
            };
            let (centre, normal) = (self.centres[node], (to - from).unit().across());
            let side = if normal.dot(from - centre) < 0.0 { normal * -1.0 } else { normal };
            let reach = self.diagram.nodes[node].reach(side) + 3.0 * CLEARANCE;
            let mut sides = [side, side * -1.0].into_iter().map(|side| centre + side * reach);
            bends.insert(span, sides.find(|&bend| self.met(edge, [bend, bend]).next().is_none())?);
        }
        None
    }

    /// The first node in the way of a curve, after the count of bends before it, and the piece
    /// that meets it.
    fn first_met(&self, edge: &Edge, bends: &[Point]) -> Option<(usize, usize, [Point; 2])> {
        let points = [&[self.centres[edge.from]], bends, &[self.centres[edge.to]]].concat();
        curve::spline(&points).windows(4).step_by(3).enumerate().find_map(|(span, curve)| {
            curve::flattened(curve).windows(2).find_map(|pair| {
                let piece = [pair[0], pair[1]];
                Some((span, self.met(edge, piece).next()?, piece))
            })
        })
    }

    /// The nodes in the way of a piece of an edge.
    fn met(&self, edge: &Edge, segment: [Point; 2]) -> impl Iterator<Item = usize> {
        self.nodes.along(segment).copied().filter(move |&node| {
            (node != edge.from && node != edge.to)
                && self.diagram.nodes[node].blocks(self.centres[node], segment, CLEARANCE)
        })
    }
}

/// Bends at some shares of the way, `offset` aside from the straight line.
fn bow(from: Point, to: Point, offset: f64, shares: &[f64]) -> Vec<Point> {
    let aside = (to - from).unit().across() * offset;
    let shares = if offset == 0.0 { &[] } else { shares };
    shares.iter().map(|&share| from.towards(to, share) + aside).collect()
}
