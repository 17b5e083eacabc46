//! Counts the crossings of links, and removes those that a swap of two neighbours can.

use super::levels::Levels;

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

            let pairs = |way: usize| left.links[way].len() * right.links[way].len();
            if left.kind.is_border() || right.kind.is_border() || pairs(0) + pairs(1) > MAX_PAIRS {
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

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::{Diagram, Edge, Node, Size, loops};

    fn naive(levels: &Levels, places: &[usize]) -> usize {
        let links = |row: &[usize]| -> Vec<(usize, usize)> {
            let below = |&upper: &usize| {
                levels.vertices[upper].links[1].iter().map(move |&to| (places[upper], places[to]))
            };
            row.iter().flat_map(below).collect()
        };
        let crossings = |links: Vec<(usize, usize)>| -> usize {
            links.iter().map(|a| links.iter().filter(|b| a.0 < b.0 && a.1 > b.1).count()).sum()
        };
        levels.rows.iter().map(|row| crossings(links(row))).sum()
    }

    #[test]
    fn the_count_is_that_of_all_pairs_and_swaps_never_raise_it() {
        for seed in 0..40 {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let edge = |_| {
                let [from, to] = [(); 2].map(|()| random.random_range(0..12));
                Edge { from, to, label: Size::default(), action: 0 }
            };
            let (nodes, edges) = (vec![Node::circle(5.0); 12], (0..30).map(edge).collect());
            let diagram = Diagram { nodes, edges, ..Diagram::default() };
            let ranks: Vec<usize> = (0..12).map(|node| node % 3).collect();
            let mut levels = Levels::new(&diagram, &ranks, &loops::petals(&diagram));
            levels.rows.iter_mut().for_each(|row| row.shuffle(&mut random));
            let mut places = levels.places();
            let before = count(&levels, &places);
            assert_eq!(before, naive(&levels, &places), "seed {seed}");
            let improved = transpose(&mut levels, &mut places, seed % 2 == 0);
            let after = naive(&levels, &places);
            assert!(if improved { after < before } else { after == before }, "seed {seed}");
        }
    }
}
