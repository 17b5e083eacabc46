//! Clusters, as a left and a right border in each level that they span.
//!
//! Invariant: in a level, the members of a cluster lie between its borders, and sibling clusters
//! come in the same order in all levels. Straight borders then make boxes that do not overlap.

use super::heights::Band;
use super::levels::{Kind, Levels, Vertex};
use crate::{Diagram, Edge, Point, Rect};

/// Between the box of a cluster and what it holds.
pub(super) const PADDING: f64 = 8.0;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub first: usize,
    pub last: usize,
    /// The left and the right border in the first level.
    pub borders: [usize; 2],
    /// How far the box goes above its first level, and below its last.
    pub above: f64,
    pub below: f64,
}

/// A cluster and those round it, from the inside out.
fn ancestors(diagram: &Diagram, cluster: Option<usize>) -> impl Iterator<Item = usize> {
    std::iter::successors(cluster, |&cluster| diagram.clusters[cluster].parent)
}

/// The innermost cluster that holds both ends of an edge.
pub(super) fn common(diagram: &Diagram, edge: &Edge) -> Option<usize> {
    let (mut one, mut other) = (diagram.nodes[edge.from].cluster, diagram.nodes[edge.to].cluster);
    while one != other {
        (one, other) = (one.min(other), diagram.clusters[one.max(other)?].parent);
    }
    one
}

/// The first and the last level of a cluster, unless it is empty.
pub(super) type Span = Option<(usize, usize)>;

pub(super) fn spans(levels: &Levels, diagram: &Diagram) -> Vec<Span> {
    let mut spans = vec![None; diagram.clusters.len()];
    for &Vertex { level, cluster, .. } in &levels.vertices {
        for cluster in ancestors(diagram, cluster) {
            let (first, last) = spans[cluster].unwrap_or((level, level));
            spans[cluster] = Some((first.min(level), last.max(level)));
        }
    }
    spans
}

/// The cluster in which an edge passes a level. It stays in those of its nearer end as long as
/// they reach, or else it would have to go round them.
pub(super) fn of_lane(
    levels: &Levels,
    diagram: &Diagram,
    spans: &[Span],
    edge: &Edge,
    level: usize,
) -> Option<usize> {
    let common = common(diagram, edge);
    let reaches = |&cluster: &usize| {
        spans[cluster].is_some_and(|(first, last)| (first..=last).contains(&level))
    };
    let mut ends = [edge.to, edge.from].map(|node| &levels.vertices[node]);
    ends.sort_by_key(|end| end.level.abs_diff(level));
    let own = |end: &Vertex| {
        ancestors(diagram, end.cluster).take_while(|&at| Some(at) != common).find(reaches)
    };
    ends.into_iter().find_map(own).or(common)
}

/// Adds the borders.
pub(super) fn frames(levels: &mut Levels, diagram: &Diagram) -> Vec<Frame> {
    let (spans, mut frames) = (spans(levels, diagram), Vec::<Frame>::new());
    for (number, cluster) in diagram.clusters.iter().enumerate() {
        let (first, last) = spans[number].unwrap_or_else(|| {
            let level = cluster.parent.map_or(0, |parent| frames[parent].first);
            (level, level)
        });
        let borders = [Kind::LeftBorder, Kind::RightBorder].map(|kind| {
            let top = levels.add(kind, first, Some(number));
            for level in first + 1..=last {
                let border = levels.add(kind, level, Some(number));
                levels.link(border - 1, border);
            }
            top
        });
        frames.push(Frame { first, last, borders, above: 0.0, below: 0.0 });
    }
    for (number, cluster) in diagram.clusters.iter().enumerate().rev() {
        frames[number].above += PADDING + cluster.title.height;
        frames[number].below += PADDING;
        let inner = frames[number];
        let Some(outer) = cluster.parent.map(|parent| &mut frames[parent]) else { continue };
        if inner.first == outer.first {
            outer.above = outer.above.max(inner.above);
        }
        if inner.last == outer.last {
            outer.below = outer.below.max(inner.below);
        }
    }
    frames
}

/// Sorts a level by `keys`, as far as the invariant allows. Siblings go by their `turns`.
pub(super) fn sort_row(
    row: &mut [usize],
    levels: &Levels,
    diagram: &Diagram,
    turns: &[usize],
    keys: &[f64],
) {
    let mut sums = vec![(0.0, 0.0); diagram.clusters.len()];
    let mut present = Vec::new();
    for &vertex in &*row {
        let cluster = levels.vertices[vertex].cluster;
        present.extend(cluster.filter(|_| levels.vertices[vertex].kind == Kind::LeftBorder));
        for cluster in ancestors(diagram, cluster) {
            sums[cluster] = (sums[cluster].0 + keys[vertex], sums[cluster].1 + 1.0);
        }
    }
    let whole = |key: f64| (key * 1024.0) as i64;
    let parent = |cluster: &usize| diagram.clusters[*cluster].parent;
    present.sort_by_key(|cluster| (parent(cluster), turns[*cluster]));
    let mut means = vec![0; sums.len()];
    for siblings in present.chunk_by(|one, other| parent(one) == parent(other)) {
        let mut wanted: Vec<i64> =
            siblings.iter().map(|&at| whole(sums[at].0 / sums[at].1)).collect();
        wanted.sort_unstable();
        siblings.iter().zip(wanted).for_each(|(&cluster, mean)| means[cluster] = mean);
    }
    row.sort_by_cached_key(|&vertex| {
        let own = match levels.vertices[vertex].kind {
            Kind::LeftBorder => i64::MIN,
            Kind::RightBorder => i64::MAX,
            _ => whole(keys[vertex]),
        };
        let outer = ancestors(diagram, levels.vertices[vertex].cluster);
        let mut path = vec![(own, 0)];
        path.extend(outer.map(|cluster| (means[cluster], 1 + turns[cluster])));
        path.reverse();
        path
    });
}

pub(super) fn boxes(levels: &Levels, x: &[f64], bands: &[Band]) -> Vec<Rect> {
    let rect = |frame: &Frame| Rect {
        min: Point::new(x[frame.borders[0]], bands[frame.first].top() - frame.above),
        max: Point::new(x[frame.borders[1]], bands[frame.last].bottom() + frame.below),
    };
    levels.frames.iter().map(rect).collect()
}
