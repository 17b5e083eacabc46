//! The arcs of a net. They are upright beside the nodes of a row, and so cross none.

use karri_arrange::Layout;
use karri_picture::{Colour, Paint, Point, Rect, Scene};

use crate::Net;
use crate::rows::{Link, Rows};

const ARROW: f64 = 7.0;
/// The most between two arcs at a node.
const SPACING: f64 = 12.0;

/// `colours` are those of the units.
pub(crate) fn paint(
    scene: &mut Scene,
    net: &Net,
    rows: &Rows,
    layout: &Layout,
    colours: &[Colour],
) {
    let Rows { diagram, links, .. } = rows;
    let mut halves = vec![0.0_f64; rows.rows.iter().max().map_or(0, |last| last + 1)];
    for (node, &row) in diagram.nodes.iter().zip(&rows.rows) {
        halves[row] = halves[row].max(node.size.height / 2.0);
    }
    let [starts, ends] = [1.0, -1.0].map(|side| ports(rows, layout, side));
    for (link, (start, end)) in links.iter().zip(starts.into_iter().zip(ends)) {
        let colour = colours[net.places[link.place].unit];
        let edge = |node: usize, side: f64| layout.centres[node].y + side * halves[rows.rows[node]];
        let (mut top, mut bottom) = (start, end);
        let (mut from, mut to) = (edge(link.upper, 1.0), edge(link.lower, -1.0));
        if link.is_rising && link.upper < diagram.root {
            top.y += ARROW;
            from = from.max(top.y);
            scene.arrowhead(top, start, colour);
        } else if !link.is_rising && link.lower < diagram.root {
            bottom.y -= ARROW;
            to = to.min(bottom.y);
            scene.arrowhead(bottom, end, colour);
        }
        let ([left, right], bend) =
            ([start.x, end.x].map(|x| move |y| Point { x, y }), 0.6 * (to - from));
        let (from, to, controls) = (left(from), right(to), [left(from + bend), right(to - bend)]);
        let path = [top, top, from, from, controls[0], controls[1], to, to, bottom, bottom];
        match top.x == bottom.x {
            true => scene.line(&[top, bottom], Paint::stroke(colour, 1.1)),
            false => scene.curve(&path, Paint::stroke(colour, 1.1)),
        }
    }
    for (node, transition) in (net.places.len()..).zip(&net.transitions) {
        let shape = Rect::around(layout.centres[node], diagram.nodes[node].size);
        let below = layout.centres[node].y + halves[rows.rows[node]] + 7.0;
        transition
            .resets
            .iter()
            .for_each(|&it| paint_reset(scene, shape, below, layout.clusters[it]));
    }
}

/// Where each link meets the bottom of its upper node if `side` is 1, or the top of the other if -1.
fn ports(Rows { diagram, links, .. }: &Rows, layout: &Layout, side: f64) -> Vec<Point> {
    let ends = |it: &Link| if side > 0.0 { (it.upper, it.lower) } else { (it.lower, it.upper) };
    let key = |&index: &usize| {
        let (node, other) = ends(&links[index]);
        (node, layout.centres[other].x as i64, links[index].is_rising)
    };
    let mut order: Vec<_> = (0..links.len()).collect();
    order.sort_by_key(key);
    let mut ports = vec![Point::default(); links.len()];
    for all in order.chunk_by(|one, other| key(one).0 == key(other).0) {
        let number = key(&all[0]).0;
        let (node, centre) = (diagram.nodes[number], layout.centres[number]);
        let (half, last) = (node.size.height / 2.0, all.len() as f64 - 1.0);
        let spacing = SPACING.min(0.75 * node.size.width / last.max(1.0));
        for (count, &index) in (0..).zip(all) {
            let x = (f64::from(count) - last / 2.0) * spacing;
            let y = if node.round { (half * half - x * x).sqrt() } else { half };
            ports[index] =
                if number > diagram.root { centre } else { centre + Point { x, y: side * y } };
        }
    }
    ports
}

/// From a transition to the nearest point on the frame that it empties. It runs at `y`, below the
/// other boxes of its row.
fn paint_reset(scene: &mut Scene, shape: Rect, y: f64, Rect { min, max }: Rect) {
    let x = if min.x < shape.min.x { shape.min.x + 5.0 } else { shape.max.x - 5.0 };
    let from = Point { x, y };
    let end = Point { x: from.x.clamp(min.x, max.x), y: from.y.clamp(min.y, max.y) };
    let paint = Paint::stroke(Colour::Bad, 1.2);
    scene.line(&[Point { x, y: shape.max.y }, from, Point { x: end.x, y }, end], paint.dashed());
    scene.circle(end, 5.5, paint.filled(Colour::Paper));
    for corner in [-2.6, 2.6].map(|y| Point { x: 2.6, y }) {
        scene.line(&[end - corner, end + corner], paint);
    }
}
