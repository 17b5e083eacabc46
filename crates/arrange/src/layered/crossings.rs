//! Counts the crossings of links, and removes those that a swap of two neighbours can.

use super::levels::{Kind, Levels};

/// Vertices with more pairs of links than this are not compared.
const MAX_PAIRS: usize = 400;

/// As inversions, with a Fenwick tree (Barth, Jünger and Mutzel, 2002).
pub(super) fn count(levels: &Levels, places: &[usize]) -> usize {
    let (mut crossings, mut tree) = (0, Vec::new());
    for pair in levels.rows.windows(2) {
        // The tree is indexed from the right, so that a prefix holds the links that end further.
        let width = pair[1].len();
        tree.clear();
        tree.resize(width + 1, 0);
        for &vertex in &pair[0] {
            let below = &levels.vertices[vertex].links[1];
            for &end in below {
                let mut at = width - places[end] - 1;
                while at > 0 {
                    crossings += tree[at];
                    at &= at - 1;
                }
            }
            for &end in below {
                let mut at = width - places[end];
                while at <= width {
                    tree[at] += 1;
                    at += at & at.wrapping_neg();
                }
            }
        }
    }
    crossings
}

/// One pass over all levels. With `restless`, a swap that changes nothing is made too, which
/// lets a crossing travel along a pair of long edges. Returns whether any crossing went.
pub(super) fn transpose(levels: &mut Levels, places: &mut [usize], restless: bool) -> bool {
    let mut improved = false;
    let Levels { rows, vertices, .. } = levels;
    for row in rows {
        for at in 1..row.len() {
            let (left, right) = (&vertices[row[at - 1]], &vertices[row[at]]);
            let is_border = |kind| matches!(kind, Kind::LeftBorder | Kind::RightBorder);
            let pairs = |way: usize| left.links[way].len() * right.links[way].len();
            if is_border(left.kind) || is_border(right.kind) || pairs(0) + pairs(1) > MAX_PAIRS {
                continue;
            }
            let (mut now, mut swapped) = (0, 0);
            for way in 0..2 {
                for &one in &left.links[way] {
                    for &other in &right.links[way] {
                        now += usize::from(places[one] > places[other]);
                        swapped += usize::from(places[one] < places[other]);
                    }
                }
            }
            if swapped < now || (restless && now > 0 && swapped == now) {
                improved |= swapped < now;
                places.swap(row[at - 1], row[at]);
                row.swap(at - 1, at);
            }
        }
    }
    improved
}
