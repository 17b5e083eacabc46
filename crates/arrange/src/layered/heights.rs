//! The y of each level. The gap below a level grows with the slant of its links, with the labels
//! that it must hold, and with the width of the picture, so that this is no thin strip.

use super::gaps;
use super::levels::Levels;
use crate::Diagram;

/// What a picture has beyond this width is matched by height: at `ASPECT` if the gaps need not
/// grow much for that, and at `MAX_ASPECT` in any case.
const NARROW: f64 = 900.0;
const ASPECT: f64 = 2.0;
const MAX_ASPECT: f64 = 4.0;

/// The room of a level, and the free gap below it.
#[derive(Clone, Copy, Default)]
pub(super) struct Band {
    pub middle: f64,
    pub half: f64,
    pub gap_top: f64,
    pub gap_bottom: f64,
}

impl Band {
    pub fn top(&self) -> f64 {
        self.middle - self.half
    }

    pub fn bottom(&self) -> f64 {
        self.middle + self.half
    }
}

pub(super) fn bands(levels: &Levels, diagram: &Diagram, x: &[f64]) -> Vec<Band> {
    let depth = levels.rows.len();
    let (least, most) = if levels.crowded { (48.0, 400.0) } else { (15.0, 100.0) };
    let mut halves = vec![3.0_f64; depth];
    let mut heights = gaps::heights(levels, diagram, x);
    let mut slants = vec![0.0_f64; depth];
    let (mut left, mut right) = (f64::MAX, f64::MIN);
    for (number, vertex) in levels.vertices.iter().enumerate() {
        halves[vertex.level] = halves[vertex.level].max(vertex.height / 2.0);
        let spans = vertex.links[1].iter().map(|&lower| (x[lower] - x[number]).abs());
        slants[vertex.level] = spans.fold(slants[vertex.level], f64::max);
        (left, right) = (left.min(x[number] - vertex.left), right.max(x[number] + vertex.right));
    }
    for (height, slant) in heights.iter_mut().zip(&slants) {
        *height = height.max((0.14 * slant).clamp(least, most));
    }
    let (mut above, mut below) = (vec![0.0_f64; depth], vec![0.0_f64; depth]);
    for frame in &levels.frames {
        above[frame.first] = above[frame.first].max(frame.above);
        below[frame.last] = below[frame.last].max(frame.below);
    }
    let (solid, open) = (2.0 * halves.iter().sum::<f64>(), heights.iter().sum::<f64>());
    let stretch = |aspect: f64| ((right - left - NARROW) / aspect - solid) / open;
    let stretch = stretch(ASPECT).clamp(1.0, 3.0).max(stretch(MAX_ASPECT));
    // The added height goes where links slant, so that a fan's labels stay by their nodes.
    let added = (stretch - 1.0) * open / slants.iter().sum::<f64>().max(1.0);
    let mut y = 0.0;
    let band = |level: usize| {
        let (half, middle) = (halves[level], y + above[level] + halves[level]);
        let gap_top = middle + half + below[level];
        y = gap_top + (heights[level] + added * slants[level]).ceil();
        Band { middle, half, gap_top, gap_bottom: y }
    };
    (0..depth).map(band).collect()
}
