//! Places for new nodes among nodes that must not move.

use std::collections::VecDeque;

use karri_lts::{Budget, Limit};

use crate::grid::Grid;
use crate::{Diagram, Point, Rect, Size, layered, loops};

const MARGIN: f64 = 20.0;
/// The least room between a node and the row of its successors.
const DROP: f64 = 56.0;

/// The centres of all nodes. Those in `placed` stay. The others go in a row below a placed
/// predecessor, or above a placed successor, and overlap nothing.
pub fn extend(
    diagram: &Diagram,
    placed: &[Option<Point>],
    budget: &Budget,
) -> Result<Vec<Point>, Limit> {
    let mut centres = placed.to_vec();
    centres.resize(diagram.nodes.len(), None);
    if centres.iter().all(Option::is_none) {
        return Ok(layered(diagram, budget)?.centres);
    }
    let petals = loops::petals(diagram);
    let rooms = diagram.nodes.iter().zip(&petals).map(|(node, petals)| loops::room(node, petals));
    let mut plan = Plan { rooms: rooms.collect(), centres, taken: Grid::new(), right: None };
    let mut order = Vec::new();
    for node in 0..diagram.nodes.len() {
        if let Some(centre) = plan.centres[node] {
            plan.put(node, centre);
            order.push(node);
        }
    }
    let mut neighbours = vec![[Vec::new(), Vec::new()]; diagram.nodes.len()];
    for edge in &diagram.edges {
        neighbours[edge.from][0].push((edge.to, edge.label));
        neighbours[edge.to][1].push((edge.from, edge.label));
    }
    // A node goes above a successor only when no predecessor can be placed first.
    let mut waiting = [VecDeque::from(order), VecDeque::new()];
    let mut strays = 0..diagram.nodes.len();
    loop {
        budget.poll()?;
        if let Some((node, way)) = (0..2).find_map(|way| Some((waiting[way].pop_front()?, way))) {
            let sign = if way == 0 { 1.0 } else { -1.0 };
            waiting[0].extend(plan.put_row(node, &neighbours[node][way], sign));
            waiting[1].extend((way == 0).then_some(node));
        } else if let Some(stray) = strays.find(|&node| plan.centres[node].is_none()) {
            let beyond = Point::new(DROP - plan.rooms[stray].min.x, 0.0);
            plan.put(stray, plan.right.unwrap_or_default() + beyond);
            waiting[0].push_back(stray);
        } else {
            return Ok(plan.centres.into_iter().flatten().collect());
        }
    }
}

struct Plan {
    /// Of each node with its loops, from its centre.
    rooms: Vec<Rect>,
    centres: Vec<Option<Point>>,
    taken: Grid<Rect>,
    /// The point that is most to the right.
    right: Option<Point>,
}

impl Plan {
    fn room(&self, node: usize, centre: Point) -> Rect {
        Rect { min: centre + self.rooms[node].min, max: centre + self.rooms[node].max }
    }

    fn put(&mut self, node: usize, centre: Point) {
        let room = self.room(node, centre);
        self.centres[node] = Some(centre);
        self.taken.take(room);
        if self.right.is_none_or(|right| right.x < room.max.x) {
            self.right = Some(Point::new(room.max.x, centre.y));
        }
    }

    /// Places those neighbours of a node that are new, and returns them.
    fn put_row(&mut self, node: usize, neighbours: &[(usize, Size)], sign: f64) -> Vec<usize> {
        let mut new = neighbours.to_vec();
        new.retain(|&(other, _)| self.centres[other].is_none());
        new.sort_by_key(|&(other, _)| other);
        new.dedup_by_key(|&mut (other, _)| other);
        let widths =
            new.iter().map(|&(other, label)| self.rooms[other].size().width.max(label.width));
        let pitch = widths.fold(0.0, f64::max) + 1.5 * MARGIN;
        let per_row = (2 * new.len().isqrt()).max(12);
        let tallest =
            new.iter().map(|&(other, _)| self.rooms[other].size().height).fold(0.0, f64::max);
        let label = new.iter().map(|(_, label)| label.height).fold(0.0, f64::max);
        let drop =
            self.rooms[node].size().height.max(tallest) + DROP + label * new.len().min(3) as f64;
        let origin = self.centres[node].unwrap_or_default();
        for (row, members) in new.chunks(per_row).enumerate() {
            let half = (members.len() - 1) as f64 / 2.0;
            let y = sign * (drop * (row + 1) as f64 + (half * pitch * 0.3 - DROP).max(0.0));
            // Siblings stay side by side, so that their edges do not cross those of their cousins.
            let size = Size::new(members.len() as f64 * pitch, tallest + 2.0 * MARGIN);
            let middle =
                self.free_near(origin + Point::new(0.0, y), size, Point::new(pitch, sign * drop));
            for (column, &(other, _)) in members.iter().enumerate() {
                let slot = middle + Point::new((column as f64 - half) * pitch, 0.0);
                self.put(other, slot - self.rooms[other].centre());
            }
        }
        new.into_iter().map(|(other, _)| other).collect()
    }

    /// Looks sideways, then in further rows, in rings that grow ever faster.
    fn free_near(&self, wanted: Point, size: Size, step: Point) -> Point {
        let rings = std::iter::successors(Some(0_u64), |ring| ring.checked_add(1 + ring / 8));
        let mut places = rings.flat_map(|ring| {
            let (x, y) = (ring as f64 * step.x / 2.0, (ring / 8) as f64 * step.y);
            [(x, 0.0), (-x, 0.0), (0.0, y), (x / 2.0, y), (-x / 2.0, y)]
                .map(|(x, y)| wanted + Point::new(x, y))
        });
        places.find(|&centre| self.taken.is_free(Rect::around(centre, size))).unwrap_or(wanted)
    }
}
