//! The ways in which nodes can move while every parallelogram stays one.
//!
//! That two edges have one vector is a linear equation on the places, so the places that satisfy
//! them all form a subspace. It is kept as the matrix that projects on it.

use foldhash::HashMap;

use super::events::Events;
use crate::dice::Dice;
use crate::{Diagram, Edge, Point};

const TINY: f64 = 1e-7;

pub(super) struct Freedom {
    rows: Vec<Vec<f64>>,
    /// Random places in the subspace: what coincides here, coincides in all of them.
    sample: Vec<Point>,
}

impl Freedom {
    /// The edges of an event get one vector, and then so do the concurrent events of an action.
    /// An equation is left out if it would put a node on another or flatten a square.
    pub fn new(diagram: &Diagram, events: &Events) -> Self {
        let (count, mut dice) = (diagram.nodes.len(), Dice::default());
        let row = |row| (0..count).map(|column| f64::from(row == column)).collect();
        let mut freedom = Freedom {
            rows: (0..count).map(row).collect(),
            sample: (0..count).map(|_| Point::new(dice.share(), dice.share())).collect(),
        };
        let mut equate = |one: usize, other: usize| {
            freedom.equate([one, other].map(|edge| &diagram.edges[edge]), &events.corners)
        };
        for edges in &events.edges {
            edges.iter().for_each(|&edge| equate(edges[0], edge));
        }
        let mut firsts = HashMap::default();
        for (edges, _) in events.edges.iter().zip(&events.concurrent).filter(|(_, is)| **is) {
            equate(*firsts.entry(diagram.edges[edges[0]].action).or_insert(edges[0]), edges[0]);
        }
        freedom
    }

    fn equate(&mut self, [one, other]: [&Edge; 2], corners: &[[usize; 3]]) {
        let part = |row: &Vec<f64>| row[one.to] - row[one.from] - row[other.to] + row[other.from];
        let mut lost: Vec<f64> = self.rows.iter().map(part).collect();
        let length = lost.iter().map(|part| part * part).sum::<f64>().sqrt();
        if length < TINY {
            return;
        }
        lost.iter_mut().for_each(|part| *part /= length);
        let parts = || self.sample.iter().zip(&lost);
        let along = parts().fold(Point::default(), |sum, (&point, &part)| sum + point * part);
        let sample: Vec<Point> = parts().map(|(&point, &part)| point - along * part).collect();
        if is_degenerate(&sample, corners) {
            return;
        }
        self.sample = sample;
        for (row, &share) in self.rows.iter_mut().zip(&lost) {
            row.iter_mut().zip(&lost).for_each(|(entry, part)| *entry -= share * part);
        }
    }

    /// The nearest places, or moves, that keep the parallelograms.
    pub fn nearest(&self, places: &[[f64; 3]]) -> Vec<[f64; 3]> {
        let weighed = |row: &Vec<f64>| {
            row.iter().zip(places).fold([0.0; 3], |[x, y, z], (share, place)| {
                [x + share * place[0], y + share * place[1], z + share * place[2]]
            })
        };
        self.rows.iter().map(weighed).collect()
    }
}

fn is_degenerate(points: &[Point], corners: &[[usize; 3]]) -> bool {
    let is_flat = |&[at, one, other]: &[usize; 3]| {
        (points[one] - points[at]).across().dot(points[other] - points[at]).abs() < TINY * TINY
    };
    let mut sorted = points.to_vec();
    sorted.sort_by(|one, other| one.x.total_cmp(&other.x));
    sorted.windows(2).any(|pair| pair[0].distance(pair[1]) < TINY) || corners.iter().any(is_flat)
}
