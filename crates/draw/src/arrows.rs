//! Parallel steps share one arrow, which lists their labels.

use std::collections::{HashMap, HashSet};

use karri_arrange::Size;

use crate::looks::LABEL_FONT;
use crate::{Figure, Method};

/// A label wraps at this width, unless it would then be taller than wide.
const USUAL_WIDTH: f64 = 190.0;
/// Labels wrap sooner, at blanks, where they decide the picture's size: in diamonds, which grow as
/// a whole, and among more arrows than `FEW`.
const NARROW_WIDTH: f64 = 105.0;
const FEW: usize = 60;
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
    pub(crate) fn all(figure: &Figure, method: Method) -> Vec<Arrow> {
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
        let has_room = method == Method::Layered && arrows.len() <= FEW;
        let least = if has_room { USUAL_WIDTH } else { NARROW_WIDTH };
        let mut blocks = HashMap::new();
        for step in &figure.steps {
            blocks.entry(step.label.as_str()).or_insert_with(|| wrapped(&step.label, least));
        }
        let wraps = blocks.values().any(|block| block.len() > 1);
        for arrow in &mut arrows {
            let labels = arrow.labels(figure);
            let is_short = |label: &&str| LABEL_FONT.width(label) <= USUAL_WIDTH;
            arrow.lines = if labels.len() > MOST_STACKED && labels.iter().all(is_short) {
                flowed(
                    &labels.into_iter().flat_map(|it| wrapped(it, USUAL_WIDTH)).collect::<Vec<_>>(),
                )
            } else {
                stacked(labels.into_iter().map(|label| blocks[label].clone()).collect(), wraps)
            };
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
    (3.0 * length * LABEL_FONT.line_height()).sqrt()
}

fn wrapped(label: &str, least: f64) -> Vec<String> {
    let label = if label.is_empty() { "\"\"" } else { label };
    let word = label.split(' ').map(|word| LABEL_FONT.width(word) + 0.1).fold(least, f64::max);
    let width = block_width(LABEL_FONT.width(label)).clamp(word.min(USUAL_WIDTH), GREATEST_WIDTH);
    LABEL_FONT.wrap(label, width, MOST_LINES)
}

/// Where some label of the picture `wraps`, a bullet tells a new label from one that goes on.
fn stacked(mut blocks: Vec<Vec<String>>, wraps: bool) -> Vec<String> {
    if wraps && blocks.len() > 1 {
        blocks.iter_mut().for_each(|block| block[0].insert_str(0, "• "));
    }
    blocks.concat()
}

/// Several labels a line, as many on each.
fn flowed(labels: &[String]) -> Vec<String> {
    let each = LABEL_FONT.measure(labels).width + LABEL_FONT.width(SEPARATOR);
    let columns = (block_width(each * labels.len() as f64).max(USUAL_WIDTH) / each) as usize;
    labels.chunks(columns.max(1)).map(|row| row.join(SEPARATOR)).collect()
}
