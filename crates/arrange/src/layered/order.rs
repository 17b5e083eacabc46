//! The order within each level, for few crossings.
//!
//! Sweeps sort each level by the mean place of the neighbours in the one before, and swaps mend
//! what is left. The smaller the graph, the more starts are tried.

use karri_lts::{Budget, Limit};

use super::levels::Levels;
use super::{clusters, crossings};
use crate::Diagram;
use crate::dice::Dice;

/// Shared among the starts, in vertices and links.
const STARTS_WORK: usize = 12_000;
/// Shared among the sweeps of one start.
const SWEEPS_WORK: usize = 600_000;

/// Returns how many crossings are left.
pub(super) fn sort(
    levels: &mut Levels,
    diagram: &Diagram,
    budget: &Budget,
) -> Result<usize, Limit> {
    let size: usize = levels.vertices.iter().map(|vertex| 1 + vertex.links[0].len()).sum();
    let mut sorter = Sorter {
        places: levels.places(),
        keys: vec![0.0; levels.vertices.len()],
        turns: (0..diagram.clusters.len()).collect(),
        dice: Dice::default(),
        levels,
        diagram,
    };
    let mut best = (usize::MAX, Vec::new(), sorter.turns.clone());
    for start in 0..(STARTS_WORK / size).clamp(1, 24) {
        sorter.turns.clone_from(&best.2);
        sorter.start(start);
        let (mut least, mut stale) = (usize::MAX, 0);
        for sweep in 0..(SWEEPS_WORK / size).clamp(4, 24) {
            budget.poll()?;
            if sweep > 0 {
                sorter.sweep((sweep + start) % 2);
            }
            for pass in 0..if size < STARTS_WORK { 8 } else { 2 } {
                let restless = sweep % 4 >= 2 && pass < 2;
                if !crossings::transpose(sorter.levels, &mut sorter.places, restless) && !restless {
                    break;
                }
            }
            let count = crossings::count(sorter.levels, &sorter.places);
            if count < best.0 {
                best = (count, sorter.levels.rows.clone(), sorter.turns.clone());
            }
            (least, stale) = if count < least { (count, 0) } else { (least, stale + 1) };
            if count == 0 || stale == 5 {
                break;
            }
        }
        if best.0 == 0 {
            break;
        }
    }
    levels.rows = best.1;
    Ok(best.0)
}

struct Sorter<'a> {
    levels: &'a mut Levels,
    diagram: &'a Diagram,
    places: Vec<usize>,
    keys: Vec<f64>,
    /// Orders sibling clusters.
    turns: Vec<usize>,
    dice: Dice,
}

impl Sorter<'_> {
    /// Orders the vertices as a depth-first search meets them, which draws a tree without
    /// crossings. The first start follows the order of the edges, the others shuffle it.
    fn start(&mut self, number: usize) {
        if number > 0 && self.turns.len() > 1 {
            let clusters = &self.diagram.clusters;
            let one = self.dice.roll(clusters.len());
            let is_sibling = |&other: &usize| clusters[other].parent == clusters[one].parent;
            let siblings: Vec<usize> = (0..clusters.len()).filter(is_sibling).collect();
            let other = siblings[self.dice.roll(siblings.len())];
            self.turns.swap(one, other);
        }
        let count = self.keys.len();
        let mut seen = vec![false; count];
        let mut stack: Vec<usize> = (0..count).rev().collect();
        stack.push(if number % 3 == 2 { self.dice.roll(count) } else { self.diagram.root });
        let mut met = 0.0;
        while let Some(vertex) = stack.pop() {
            if std::mem::replace(&mut seen[vertex], true) {
                continue;
            }
            self.keys[vertex] = met;
            met += 1.0;
            let (base, [above, below]) = (stack.len(), &self.levels.vertices[vertex].links);
            stack.extend(above.iter().filter(|_| !number.is_multiple_of(3)));
            stack.extend(below.iter().rev());
            for at in (base + 1..stack.len()).filter(|_| number > 1) {
                let other = base + self.dice.roll(at - base + 1);
                stack.swap(at, other);
            }
        }
        (0..self.levels.rows.len()).for_each(|level| self.sort_row(level));
    }

    /// Downwards by the links above if `way` is 0, or else upwards by those below.
    fn sweep(&mut self, way: usize) {
        let depth = self.levels.rows.len();
        for step in 1..depth {
            let level = if way == 0 { step } else { depth - 1 - step };
            // A vertex with no such link stays by its left neighbour.
            let mut key = 0.0;
            for &vertex in &self.levels.rows[level] {
                let links = &self.levels.vertices[vertex].links[way];
                if !links.is_empty() {
                    let sum: usize = links.iter().map(|&other| self.places[other]).sum();
                    key = sum as f64 / links.len() as f64;
                }
                self.keys[vertex] = key;
            }
            self.sort_row(level);
        }
    }

    fn sort_row(&mut self, level: usize) {
        let mut row = std::mem::take(&mut self.levels.rows[level]);
        if self.turns.is_empty() {
            row.sort_by(|&one, &other| self.keys[one].total_cmp(&self.keys[other]));
        } else {
            clusters::sort_row(&mut row, self.levels, self.diagram, &self.turns, &self.keys);
        }
        row.iter().enumerate().for_each(|(place, &vertex)| self.places[vertex] = place);
        self.levels.rows[level] = row;
    }
}
