//! The x of each vertex: links as upright as the room in each level allows.
//!
//! Levels are relaxed one at a time, each to the closest places that keep its order (isotonic
//! regression). Where it is affordable, and for the straight borders of clusters, the simplex then
//! finds the least total slant, and a last relaxation centres what that left free to slide.

use karri_lts::{Budget, Limit};

use super::clusters::PADDING;
use super::levels::{Kind, Levels, Vertex};
use super::simplex::Program;
use crate::Diagram;

const MAX_EXACT_VERTICES: usize = 4000;
/// The weight of what must not move.
const FIXED: f64 = 1e12;
/// How much more a link pulls than what only breaks ties.
const FIRM: i64 = 8;

pub(super) fn place(
    levels: &Levels,
    diagram: &Diagram,
    budget: &Budget,
) -> Result<Vec<f64>, Limit> {
    let count = levels.vertices.len();
    let mut columns = Columns { levels, offsets: offsets(levels, diagram), x: vec![0.0; count] };
    for sweep in 0..(2_000_000 / count).clamp(12, 40) {
        budget.poll()?;
        let ways = if sweep < 3 { sweep % 2..sweep % 2 + 1 } else { 0..2 };
        columns.relax(sweep % 2 == 1, |vertex, x| {
            let links = levels.vertices[vertex].links[ways.clone()].iter().flatten();
            let (sum, total) = links.fold((0.0, 0.0), |(sum, total), &other| {
                let weight = weight(levels, vertex, other) as f64;
                (sum + weight * x[other], total + weight)
            });
            if total > 0.0 { (sum / total, total) } else { (x[vertex], 0.01) }
        });
    }
    if (count <= MAX_EXACT_VERTICES && !levels.crowded) || !diagram.clusters.is_empty() {
        columns.straighten(diagram, budget)?;
        for sweep in 0..12 {
            budget.poll()?;
            columns.relax(sweep % 2 == 1, |vertex, x| median(levels, vertex, x));
        }
    } else {
        columns.unshear();
    }
    Ok(columns.x)
}

/// Long edges are the first to be straight.
fn weight(levels: &Levels, one: usize, other: usize) -> i64 {
    match (levels.vertices[one].kind, levels.vertices[other].kind) {
        (Kind::Node, _) | (_, Kind::Node) => 1,
        _ => 3,
    }
}

/// The middle of the places where the links of a vertex slant least, and its weight.
fn median(levels: &Levels, vertex: usize, x: &[f64]) -> (f64, f64) {
    let Vertex { kind, links, .. } = &levels.vertices[vertex];
    if kind.is_border() {
        return (x[vertex], FIXED);
    }
    let repeated = |&other: &usize| (0..weight(levels, vertex, other)).map(move |_| x[other]);
    let mut wanted: Vec<f64> = links.iter().flatten().flat_map(repeated).collect();
    middle(&mut wanted).map_or((x[vertex], 0.01), |middle| (middle, wanted.len() as f64))
}

fn middle(values: &mut [f64]) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

/// The x of each vertex if its level is packed tight from 0.
fn offsets(levels: &Levels, diagram: &Diagram) -> Vec<f64> {
    // In a crowd, the labels of a node share a patch of the gap by it: this is its area.
    let mut areas = vec![0.0; levels.vertices.len()];
    for edge in diagram.edges.iter().filter(|edge| levels.crowded && !edge.is_loop()) {
        areas[edge.from] += edge.label.width * edge.label.height;
    }
    let mut offsets = vec![0.0; levels.vertices.len()];
    for pair in levels.rows.iter().flat_map(|row| row.windows(2)) {
        let (left, right) = (&levels.vertices[pair[0]], &levels.vertices[pair[1]]);
        let gap = match (left.kind, right.kind) {
            (Kind::Node, Kind::Node) => 24.0,
            (Kind::Lane, Kind::Lane) if levels.crowded => 6.0,
            (Kind::Lane, Kind::Lane) => 10.0,
            (Kind::LeftBorder, _) | (_, Kind::RightBorder) => PADDING + 2.0,
            (Kind::Label, _) | (_, Kind::Label) => 16.0,
            _ => 14.0,
        };
        let for_labels = 0.7 * (f64::sqrt(areas[pair[0]]) + f64::sqrt(areas[pair[1]]));
        let distance = (left.right + right.left + gap).max(for_labels);
        offsets[pair[1]] = offsets[pair[0]] + distance.ceil();
    }
    offsets
}

struct Columns<'a> {
    levels: &'a Levels,
    offsets: Vec<f64>,
    x: Vec<f64>,
}

impl Columns<'_> {
    /// Moves each level towards the places, with their weights, that `wish` gives its vertices.
    fn relax(&mut self, upwards: bool, wish: impl Fn(usize, &[f64]) -> (f64, f64)) {
        let rows = &self.levels.rows;
        // Runs of vertices that touch: where each starts, its shift and its weight.
        let mut runs: Vec<(usize, f64, f64)> = Vec::new();
        for step in 0..rows.len() {
            let row = &rows[if upwards { rows.len() - 1 - step } else { step }];
            for (mut start, &vertex) in row.iter().enumerate() {
                let (wanted, mut weight) = wish(vertex, &self.x);
                let mut shift = wanted - self.offsets[vertex];
                while let Some(run) = runs.pop_if(|run| run.1 > shift) {
                    shift = (shift * weight + run.1 * run.2) / (weight + run.2);
                    (start, weight) = (run.0, weight + run.2);
                }
                runs.push((start, shift, weight));
            }
            let mut end = row.len();
            while let Some((start, shift, _)) = runs.pop() {
                row[start..end].iter().for_each(|&at| self.x[at] = shift + self.offsets[at]);
                end = start;
            }
        }
    }

    /// Moves each level as a whole to where its links slant least. Means alone would lean a
    /// ladder whose rungs all slant one way.
    fn unshear(&mut self) {
        let levels = self.levels;
        for row in &levels.rows {
            let mut slants = Vec::new();
            for &vertex in row {
                for &upper in &levels.vertices[vertex].links[0] {
                    let slant = self.x[upper] - self.x[vertex];
                    slants.extend((0..weight(levels, vertex, upper)).map(|_| slant));
                }
            }
            let shift = middle(&mut slants).unwrap_or(0.0);
            row.iter().for_each(|&vertex| self.x[vertex] += shift);
        }
    }

    fn straighten(&mut self, diagram: &Diagram, budget: &Budget) -> Result<(), Limit> {
        let levels = self.levels;
        // All of a border is one unknown.
        let unknown = |vertex: usize| match levels.vertices[vertex] {
            Vertex { kind: Kind::LeftBorder, cluster: Some(at), .. } => {
                levels.frames[at].borders[0]
            }
            Vertex { kind: Kind::RightBorder, cluster: Some(at), .. } => {
                levels.frames[at].borders[1]
            }
            _ => vertex,
        };
        let mut program = Program::default();
        for pair in levels.rows.iter().flat_map(|row| row.windows(2)) {
            let gap = self.offsets[pair[1]] - self.offsets[pair[0]];
            program.gaps.push((unknown(pair[0]), unknown(pair[1]), gap as i64));
        }
        for (upper, vertex) in levels.vertices.iter().enumerate() {
            for &lower in vertex.links[1].iter().filter(|&&lower| unknown(lower) == lower) {
                program.pulls.push((upper, lower, FIRM * weight(levels, upper, lower)));
            }
        }
        // Among equal slants, ends above each other: a chain of two-way edges would drift aside.
        let edges = diagram.edges.iter().filter(|edge| !edge.is_loop());
        program.pulls.extend(edges.map(|edge| (edge.from, edge.to, 1)));
        for (frame, cluster) in levels.frames.iter().zip(&diagram.clusters) {
            let [left, right] = frame.borders;
            program.gaps.push((left, right, (cluster.title.width + 2.0 * PADDING).ceil() as i64));
            program.pulls.push((left, right, 4 * FIRM));
        }
        let solved = program.solve(self.x.iter().map(|&x| x as i64).collect(), budget)?;
        self.x = (0..solved.len()).map(|vertex| solved[unknown(vertex)] as f64).collect();
        Ok(())
    }
}
