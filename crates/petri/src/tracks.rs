//! Straightens the tracks of a net, which the layout leaves to drift from row to row.

use karri_arrange::Layout;

use crate::Net;
use crate::rows::Rows;

/// Between a track and whatever is beside it.
const CLEARANCE: f64 = 11.0;

/// No point passes another node of its row, or the side of a frame.
pub(crate) fn straighten(
    net: &Net,
    Rows { diagram, rows, tracks, .. }: &Rows,
    layout: &mut Layout,
) {
    let mut order: Vec<_> = (0..rows.len()).collect();
    order.sort_by_key(|&node| (rows[node], layout.centres[node].x as i64));
    let mut neighbours = vec![[None; 2]; rows.len()];
    for pair in order.windows(2).filter(|it| rows[it[0]] == rows[it[1]]) {
        (neighbours[pair[0]][1], neighbours[pair[1]][0]) = (Some(pair[1]), Some(pair[0]));
    }
    // A track that has moved may have made room for one that came before it.
    for track in tracks.iter().chain(tracks).filter(|it| it.len() > 1) {
        let Layout { centres, clusters, .. } = &mut *layout;
        let room = |&point: &usize| {
            let (here, unit) = (centres[point], net.places[track[0]].unit);
            let inner = net.units.iter().zip(&*clusters).filter(|it| it.0.parent == Some(unit));
            let frames = inner.map(|it| it.1).filter(|it| (it.min.y..it.max.y).contains(&here.y));
            let nodes = neighbours[point].into_iter().flatten().map(|node| {
                [-0.5, 0.5].map(|side| centres[node].x + side * diagram.nodes[node].size.width)
            });
            let (mut low, mut high) = (clusters[unit].min.x, clusters[unit].max.x);
            for [left, right] in frames.map(|it| [it.min.x, it.max.x]).chain(nodes) {
                if left < here.x { low = low.max(right) } else { high = high.min(left) }
            }
            (here.x.min(low + CLEARANCE), here.x.max(high - CLEARANCE))
        };
        let rooms: Vec<_> = track[1..].iter().map(room).collect();
        let (mut x, mut done) = (centres[track[0]].x, 0);
        x += 6.0_f64.copysign(centres[track[1]].x - x);
        while let Some(&(mut low, mut high)) = rooms.get(done) {
            let mut overlaps = |room: &&(f64, f64)| {
                let both = (low.max(room.0), high.min(room.1));
                (both.0 <= both.1).then(|| (low, high) = both).is_some()
            };
            let count = rooms[done..].iter().take_while(&mut overlaps).count();
            x = x.clamp(low, high);
            track[1 + done..][..count].iter().for_each(|&point| centres[point].x = x);
            done += count;
        }
    }
}
