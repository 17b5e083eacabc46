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

pub(super) fn thread(rows: &mut Rows, edge: &Edge, chain: &Chain, spot: Option<Spot>) -> Course {
    let (from, to) = (rows.point(edge.from), rows.point(edge.to));
    if from.y == to.y {
        return dip(rows, edge, chain, spot);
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
    let (mut bends, passed) = fit(if rises { [to, from] } else { [from, to] }, &gates);
    if rises {
        bends.reverse();
    }
    let mut label = spot.map(|spot| spot.label);
    if !rows.levels.crowded {
        for (&vertex, &passed) in inner.iter().zip(passed[1..].as_chunks().0) {
            label = rows.settle(vertex, passed).or(label);
        }
    }
    Course { bends, label }
}

/// The bends from the upper end to the lower, and the x at which the curve meets each gate.
fn fit([upper, lower]: [Point; 2], gates: &[Gate]) -> (Vec<Point>, Vec<f64>) {
    let pass = |bends: &[Option<Point>]| {
        let mut points = vec![upper];
        points.extend(bends.iter().flatten());
        points.push(lower);
        crossings(&curve::flattened(&curve::spline(&points)), gates)
    };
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
        if all.iter().all(|&at| miss(&without, at) <= 2.5) {
            passed = without;
        } else {
            bends[at] = Some(bend);
        }
    }
    (bends.into_iter().flatten().collect(), passed)
}

/// The x at which a descending line first comes to the height of each gate.
fn crossings(line: &[Point], gates: &[Gate]) -> Vec<f64> {
    let mut next = 1;
    let crossing = |gate: &Gate| {
        while next + 1 < line.len() && line[next].y < gate.y {
            next += 1;
        }
        let (above, below) = (line[next - 1], line[next]);
        above.towards(below, (gate.y - above.y) / (below.y - above.y).max(1e-9)).x
    };
    gates.iter().map(crossing).collect()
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
        Spot {
            through: Point::new(x, point.y - size.height / 2.0 - 2.0),
            label: Point::new(x, point.y),
        }
    });
    let [first, last] = [edge.from, edge.to].map(|node| {
        let gate = rows.exit(node, through);
        let straight = crossings(&[rows.point(node), through], &[gate])[0];
        (straight < gate.low || straight > gate.high).then_some(Point::new(gate.x, gate.y))
    });
    Course {
        bends: [first, Some(through), last].into_iter().flatten().collect(),
        label: Some(label),
    }
}
