//! Parallel steps share one arrow, which lists their labels.

use std::collections::{HashMap, HashSet};

use karri_arrange::Size;

use crate::Figure;
use crate::looks::LABEL_FONT;

/// A label wraps at this width, unless it would then be taller than wide.
const USUAL_WIDTH: f64 = 190.0;
const GREATEST_WIDTH: f64 = 600.0;
const MOST_LINES: usize = 24;

/// More labels than this share lines.
const MOST_STACKED: usize = 12;
const SEPARATOR: &str = "  •  ";

/// Its ends and `hidden` identify it.
#[derive(Clone, Debug, PartialEq)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub hidden: bool,
    /// Indices of [`Figure::steps`].
    pub steps: Vec<usize>,
    pub lines: Vec<String>,
    pub size: Size,
}

impl Arrow {
    /// In the order of their first steps.
    pub(crate) fn all(figure: &Figure) -> Vec<Arrow> {
        let (mut arrows, mut indices) = (Vec::new(), HashMap::new());
        for (index, step) in figure.steps.iter().enumerate() {
            let (from, to, hidden) = (step.from, step.to, step.hidden);
            let arrow = *indices.entry((from, to, hidden)).or_insert_with(|| {
                let (steps, lines, size) = Default::default();
                arrows.push(Arrow { from, to, hidden, steps, lines, size });
                arrows.len() - 1
            });
            arrows[arrow].steps.push(index);
        }
        let wraps = figure.steps.iter().any(|step| LABEL_FONT.width(&step.label) > USUAL_WIDTH);
        for arrow in &mut arrows {
            arrow.lines = lines(&arrow.labels(figure), wraps);
            arrow.size = LABEL_FONT.measure(&arrow.lines);
        }
        arrows
    }

    /// Each once, though a file may repeat a transition.
    pub(crate) fn labels<'a>(&self, figure: &'a Figure) -> Vec<&'a str> {
        let mut seen = HashSet::new();
        let labels = self.steps.iter().map(|&step| figure.steps[step].label.as_str());
        labels.filter(|label| self.steps.len() == 1 || seen.insert(*label)).collect()
    }
}

/// The width at which text of this length makes a block about three times as wide as tall.
fn block_width(length: f64) -> f64 {
    (3.0 * length * LABEL_FONT.line_height()).sqrt().max(USUAL_WIDTH)
}

fn wrapped(label: &str) -> Vec<String> {
    let label = if label.is_empty() { "\"\"" } else { label };
    let width = block_width(LABEL_FONT.width(label)).min(GREATEST_WIDTH);
    LABEL_FONT.wrap(label, width, MOST_LINES)
}

/// Where some label of the picture `wraps`, a bullet tells a new label from one that goes on.
fn lines(labels: &[&str], wraps: bool) -> Vec<String> {
    let mut blocks: Vec<Vec<String>> = labels.iter().map(|label| wrapped(label)).collect();
    if blocks.len() > MOST_STACKED && blocks.iter().all(|block| block.len() == 1) {
        return flowed(&blocks.concat());
    } else if wraps && blocks.len() > 1 {
        blocks.iter_mut().for_each(|block| block[0].insert_str(0, "• "));
    }
    blocks.concat()
}

/// Several labels a line, as many on each.
fn flowed(labels: &[String]) -> Vec<String> {
    let each = LABEL_FONT.measure(labels).width + LABEL_FONT.width(SEPARATOR);
    let columns = (block_width(each * labels.len() as f64) / each) as usize;
    labels.chunks(columns.max(1)).map(|row| row.join(SEPARATOR)).collect()
}
