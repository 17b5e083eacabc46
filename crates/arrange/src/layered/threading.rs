//! Few bends that take the curve of an edge through all its gates.
//!
//! The edge starts straight. Between each two bends, the gate that the curve misses most gets a
//! bend, until it misses none. Bends that later ones made needless then go.

use super::gaps::Spot;
use super::gates::{Gate, Rows};
use super::levels::{Chain, LABEL_GAP};
use crate::{Course, Edge, Point, curve};

const MAX_ROUNDS: usize = 24;
/// An edge with more gates keeps its needless bends.
const MAX_PRUNED_GATES: usize = 100;
/// The radius of the corners of a bypass.
const CORNER: f64 = 8.0;

pub(super) fn thread(rows: &mut Rows, edge: &Edge, chain: &Chain, spot: Option<Spot>) -> Course {
    let (from, to) = (rows.point(edge.from), rows.point(edge.to));
    if from.y == to.y {
        return dip(rows, edge, chain, spot);
    }
    if let Some(spot) = spot.filter(|_| chain.is_outside) {
        return bypass(rows, edge, spot);
    }
    let mut vertices = chain.vertices.clone();
    let rises = to.y < from.y;
    if rises {
        vertices.reverse();
    }
    let (last, inner) = (vertices.len() - 1, &vertices[1..vertices.len() - 1]);
    let mut gates = vec![rows.exit(vertices[0], rows.point(vertices[1]))];
    gates.extend(inner.iter().flat_map(|&vertex| rows.passage(vertex)));
    gates.push(rows.exit(vertices[last], rows.point(vertices[last - 1])));
    if let Some(Spot { through, .. }) = spot {
        let at = if rises { gates.len() - 1 } else { 1 };
        gates.insert(at, Gate::new(through, through.x - 3.0, through.x + 3.0));
    }
    let (mut bends, line) = fit(if rises { [to, from] } else { [from, to] }, &gates);
    if rises {
        bends.reverse();
    }
    let mut label = spot.map(|spot| spot.label);
    if !rows.levels.crowded {
        let own_rims = |&vertex: &usize| {
            let (band, half) = (rows.band(vertex), rows.levels.vertices[vertex].height / 2.0);
            [band.top(), band.middle - half, band.middle, band.middle + half, band.bottom()]
        };
        let passed = crossings(&line, inner.iter().flat_map(own_rims));
        for (&vertex, &passed) in inner.iter().zip(passed.as_chunks().0) {
            label = rows.settle(vertex, passed).or(label);
        }
    }
    Course { bends, label }
}

/// The bends from the upper end to the lower, and the line through them.
fn fit([upper, lower]: [Point; 2], gates: &[Gate]) -> (Vec<Point>, Vec<Point>) {
    let line = |bends: &[Option<Point>]| {
        let mut points = vec![upper];
        points.extend(bends.iter().flatten());
        points.push(lower);
        curve::flattened(&curve::spline(&points))
    };
    let pass = |bends: &[Option<Point>]| crossings(&line(bends), gates.iter().map(|gate| gate.y));
    let miss =
        |passed: &[f64], at: usize| (gates[at].low - passed[at]).max(passed[at] - gates[at].high);
    let all: Vec<usize> = (0..gates.len()).collect();
    let mut bends = vec![None; gates.len()];
    let mut passed = pass(&bends);
    for _ in 0..MAX_ROUNDS {
        let worst = all.split(|&at| bends[at].is_some()).filter_map(|free| {
            let missed = free.iter().copied().filter(|&at| miss(&passed, at) > 0.5);
            missed.max_by(|&one, &other| miss(&passed, one).total_cmp(&miss(&passed, other)))
        });
        let worst: Vec<usize> = worst.collect();
        if worst.is_empty() {
            break;
        }
        for at in worst {
            let (gate, prior) = (&gates[at], at.wrapping_add_signed(gates[at].prior));
            if bends[prior].is_none() {
                bends[prior] = Some(Point::new(gates[prior].x, gates[prior].y));
            } else {
                bends[at] = Some(Point::new(passed[at].max(gate.low).min(gate.high), gate.y));
            }
        }
        passed = pass(&bends);
    }
    for at in (0..gates.len()).filter(|_| gates.len() <= MAX_PRUNED_GATES) {
        let Some(bend) = bends[at].take() else { continue };
        let without = pass(&bends);
        if all.iter().any(|&at| miss(&without, at) > 2.5) {
            bends[at] = Some(bend);
        }
    }
    (bends.iter().copied().flatten().collect(), line(&bends))
}

/// The x at which a descending line first comes to each of some heights, in order.
fn crossings(line: &[Point], heights: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut next = 1;
    let crossing = |y: f64| {
        while next + 1 < line.len() && line[next].y < y {
            next += 1;
        }
        let (above, below) = (line[next - 1], line[next]);
        above.towards(below, (y - above.y) / (below.y - above.y).max(1e-9)).x
    };
    heights.into_iter().map(crossing).collect()
}

/// An edge within a row hangs below it.
fn dip(rows: &mut Rows, edge: &Edge, chain: &Chain, spot: Option<Spot>) -> Course {
    let Spot { through, label } = spot.unwrap_or_else(|| {
        let (vertex, size) = (chain.vertices[1], edge.label);
        let (own, point) = (&rows.levels.vertices[vertex], rows.point(vertex));
        if chain.label.is_none() {
            return Spot { through: point, label: point };
        }
        let wanted = point.x - own.left + LABEL_GAP / 2.0;
        let x = rows.put_label(vertex, wanted, size.width) + size.width / 2.0;
        let top = rows.band(vertex).top();
        Spot { through: Point::new(x, top - 3.0), label: Point::new(x, top + size.height / 2.0) }
    });
    let exits = [edge.from, edge.to].map(|node| {
        let gate = rows.exit(node, through);
        Point::new(gate.x, gate.y + 3.0)
    });
    let passes = |node: usize| {
        let path =
            curve::spline(&[rows.point(node), through, rows.point(edge.from + edge.to - node)]);
        let gate = rows.exit(node, through);
        let line = curve::flattened(&path[..4]);
        gate.y < through.y && (gate.low..gate.high).contains(&crossings(&line, [gate.y])[0])
    };
    let is_clear = passes(edge.from) && passes(edge.to);
    let bends = if is_clear { vec![through] } else { vec![exits[0], through, exits[1]] };
    Course { bends, label: Some(label) }
}

/// An edge that got no lanes goes along the gaps by its ends, and round the side of the picture.
fn bypass(rows: &Rows, edge: &Edge, Spot { through, label }: Spot) -> Course {
    let (from, to) = (rows.point(edge.from), rows.point(edge.to));
    let [left, right] = rows.sides;
    let outwards = CORNER.copysign(from.x + to.x - left - right);
    // Only edges to one node should share a way, but the margin cannot be as wide as that needs.
    let x = if outwards < 0.0 { left } else { right } + outwards * (3 + edge.to % 16) as f64;
    let onwards = CORNER.copysign(to.y - from.y);
    let (exit, entry) = (rows.exit(edge.from, through), rows.exit(edge.to, Point::new(x, from.y)));
    let y = entry.y - 2.0 * onwards;
    let bends = [
        (exit.x, exit.y),
        (through.x, through.y),
        (x - outwards, through.y),
        (x, through.y + onwards),
        (x, y - onwards),
        (x - outwards, y),
        (entry.x + outwards, y),
        (entry.x, entry.y),
    ];
    Course { bends: bends.map(|(x, y)| Point::new(x, y)).to_vec(), label: Some(label) }
}
