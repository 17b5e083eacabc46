//! A chart from left to right: lifelines as close as their heads and their labels allow.

use std::collections::BTreeMap;

use crate::rows::{Content, Head, Row};

const SPACING: f64 = 14.0;

pub(crate) struct Columns {
    /// Of each lifeline, from the left of everything.
    pub xs: Vec<f64>,
    pub width: f64,
}

impl Columns {
    pub fn new(heads: &[Head], rows: &[Row], least_width: f64) -> Self {
        let half = |it: &Head| it.size().width.max(it.offers.padded().width) / 2.0;
        // Gap k is on the left of lifeline k, and the last is on the right of all.
        let mut gaps = vec![0.0_f64; heads.len() + 1];
        for (index, head) in heads.iter().enumerate() {
            gaps[index] += half(head) + SPACING / 2.0;
            gaps[index + 1] += half(head) + SPACING / 2.0;
        }
        // By its number of gaps and its first one, the length of the longest label on a line.
        let (mut spans, mut least_width) = (BTreeMap::<_, f64>::new(), least_width);
        let mut need = |count: usize, first: usize, width: f64| {
            let known = spans.entry((count, first)).or_default();
            *known = known.max(width);
        };
        for row in rows {
            match &row.content {
                Content::Step(step, label) => match step.reach() {
                    (left, right) if left == right => [left, left + 1]
                        .into_iter()
                        .for_each(|gap| need(1, gap, label.padded().width / 2.0 + SPACING)),
                    (left, right) => need(right - left, left + 1, label.size.width + 2.0 * SPACING),
                },
                Content::End(mark) => least_width = least_width.max(mark.padded().width),
                Content::Elision(_) | Content::Cycle => least_width = least_width.max(190.0),
            }
        }
        for ((count, first), width) in spans.into_iter().chain([((gaps.len(), 0), least_width)]) {
            let gaps = &mut gaps[first..first + count];
            let lacking = (width - gaps.iter().sum::<f64>()).max(0.0) / count as f64;
            gaps.iter_mut().for_each(|gap| *gap += lacking);
        }
        let mut width = 0.0;
        let mut advance = |gap: &f64| {
            width += gap;
            width
        };
        let xs = gaps.iter().map(&mut advance).take(heads.len()).collect();
        Columns { xs, width: gaps.iter().sum() }
    }
}
