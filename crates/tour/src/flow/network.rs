//! A graph whose steps cost 1, with a hub that every node leads to.

use std::ops::Range;

use karri_lts::{Budget, Columns, Limit, array};

pub(super) const FAR: u32 = u32::MAX;
/// Marks a link whose arc carries at least the bulk.
const CARRIES: u32 = 1 << 31;

/// Aligned, so that a visit reads one cache line.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Node {
    pub excess: i64,
    /// Only differences count, and those fit, so it wraps.
    pub price: u32,
    /// By how much the price must rise for a tight path to a deficit.
    pub rise: u32,
    /// No more than the arcs of such a path.
    pub hops: u32,
    /// Its links: those of the arcs that leave it, then of those that enter it.
    bounds: [u32; 3],
}

/// An arc, as one of its ends sees it.
#[derive(Clone, Copy)]
pub(super) struct Link(u32);

impl Link {
    #[inline]
    pub fn other(self) -> u32 {
        self.0 & !CARRIES
    }

    #[inline]
    pub fn carries(self) -> bool {
        self.0 & CARRIES != 0
    }
}

#[derive(Clone, Copy)]
struct Arc {
    flow: u64,
    links: [u32; 2],
}

/// Its arcs are the graph's transitions, then one from each state to the hub, which is free, and
/// last one from the hub to the initial state.
pub struct Network {
    pub(super) nodes: Vec<Node>,
    pub(super) links: Vec<Link>,
    arc_of_link: Vec<u32>,
    arcs: Vec<Arc>,
    pub(super) costs: Costs,
    /// A smaller flow counts as none, and its arc need not be tight.
    pub(super) bulk: u64,
    is_mirrored: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Costs {
    hub: u32,
    to_hub: u32,
    from_hub: u32,
}

impl Costs {
    #[inline]
    pub fn of(self, from: u32, to: u32) -> u32 {
        match self.hub {
            hub if hub == to => self.to_hub,
            hub if hub == from => self.from_hub,
            _ => 1,
        }
    }
}

impl Network {
    /// The hub's excess comes last, and all add up to 0. `initial` must reach every state.
    pub fn new(
        rows: &Columns,
        initial: u32,
        reset_cost: u64,
        excess: &[i64],
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let (hub, count) = (rows.states() as u32, rows.transitions() + rows.states() + 1);
        if hub >= 1 << 28 || count >= 1 << 31 {
            return Err(Limit::Memory);
        }
        budget.afford(64 * count + 64 * excess.len())?;
        let steps = rows.iter().map(|(from, _, to)| (from, to));
        let ends = steps.chain((0..hub).map(|from| (from, hub))).chain([(hub, initial)]);
        let keys = |(from, to): (u32, u32)| [2 * from, 2 * to + 1];
        let mut groups = array::Groups::count(2 * excess.len(), ends.clone().flat_map(keys))?;
        let mut links = array::collect(std::iter::repeat_n(Link(0), 2 * count))?;
        let (mut arc_of_link, mut arcs) = (array::zeroed(2 * count)?, array::with_capacity(count)?);
        ends.for_each(|(from, to)| {
            let places = keys((from, to)).map(|key| groups.place(key));
            for (place, other) in places.into_iter().zip([to, from]) {
                (links[place], arc_of_link[place]) = (Link(other), arcs.len() as u32);
            }
            arcs.push(Arc { flow: 0, links: places.map(|place| place as u32) });
        });
        let starts = groups.into_starts();
        let node = |(number, &excess): (usize, _)| {
            let bounds = std::array::from_fn(|part| starts[2 * number + part]);
            Node { excess, price: 0, rise: FAR, hops: FAR, bounds }
        };
        // To save one reset never takes as many steps as there are states.
        let costs = Costs { hub, to_hub: 0, from_hub: reset_cost.min(hub.into()) as u32 };
        let nodes = array::collect(excess.iter().enumerate().map(node))?;
        Ok(Network { nodes, links, arc_of_link, arcs, costs, bulk: 1, is_mirrored: false })
    }

    /// Per arc.
    pub fn flows(&self) -> impl Iterator<Item = u64> {
        self.arcs.iter().map(|arc| arc.flow)
    }

    /// Per node, above that of the hub.
    #[cfg(test)]
    pub fn prices(&self) -> Vec<i64> {
        let hub = self.nodes[self.costs.hub as usize].price;
        self.nodes.iter().map(|node| i64::from(node.price.wrapping_sub(hub) as i32)).collect()
    }

    /// The links of the arcs that enter the node, and of those that leave it.
    #[inline]
    pub(super) fn sides(&self, node: &Node) -> [Range<usize>; 2] {
        let [start, middle, end] = node.bounds.map(|bound| bound as usize);
        if self.is_mirrored { [start..middle, middle..end] } else { [middle..end, start..middle] }
    }

    /// Starts to fetch what the nodes of a list will need, each stage when the one before is there.
    #[inline]
    pub(super) fn look_ahead(&self, coming: &[u32]) {
        let links = |place: usize| {
            let bounds = self.nodes[*coming.get(place)? as usize].bounds;
            Some(bounds[0] as usize..bounds[2] as usize)
        };
        if let Some(&node) = coming.get(12) {
            array::prefetch(&self.nodes, node as usize);
        }
        if let Some(links) = links(6) {
            array::prefetch(&self.links, links.start);
            array::prefetch(&self.links, links.end - 1);
        }
        for link in links(2).into_iter().flat_map(|links| &self.links[links]).take(32) {
            array::prefetch(&self.nodes, link.other() as usize);
        }
    }

    #[inline]
    pub(super) fn flow(&self, link: usize) -> u64 {
        self.arcs[self.arc_of_link[link] as usize].flow
    }

    #[inline]
    pub(super) fn set_flow(&mut self, link: usize, flow: u64) {
        let arc = &mut self.arcs[self.arc_of_link[link] as usize];
        arc.flow = flow;
        let mark = if flow >= self.bulk { CARRIES } else { 0 };
        if self.links[link].0 & CARRIES != mark {
            arc.links.into_iter().for_each(|link| self.links[link as usize].0 ^= CARRIES);
        }
    }

    /// Takes back each flow that now counts, where its arc is not tight.
    pub(super) fn set_bulk(&mut self, bulk: u64) {
        self.bulk = bulk;
        for from in 0..self.nodes.len() {
            let [_, leaving] = self.sides(&self.nodes[from]);
            for link in leaving {
                let (mut flow, to) = (self.flow(link), self.links[link].other());
                let cost = self.costs.of(from as u32, to);
                let price = self.nodes[from].price.wrapping_sub(cost);
                if flow >= bulk && self.nodes[to as usize].price != price {
                    self.nodes[from].excess += flow as i64;
                    self.nodes[to as usize].excess -= std::mem::take(&mut flow) as i64;
                }
                self.set_flow(link, flow);
            }
        }
    }

    pub(super) fn total_excess(&self) -> u64 {
        self.nodes.iter().map(|node| node.excess.max(0) as u64).sum()
    }

    /// Turns every arc round, which changes neither the best flow nor the invariant.
    pub(super) fn mirror(&mut self) {
        for node in &mut self.nodes {
            (node.excess, node.price) = (-node.excess, node.price.wrapping_neg());
            (node.rise, node.hops) = (FAR, FAR);
        }
        std::mem::swap(&mut self.costs.to_hub, &mut self.costs.from_hub);
        self.is_mirrored = !self.is_mirrored;
    }
}
