//! Dijkstra's search, backwards from all deficits, by the rise in price and then by hops.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use karri_lts::{Budget, Limit};

use super::network::{FAR, Network};

/// Nodes with their hops, by their rise.
type Levels = BTreeMap<u32, Vec<(u32, u32)>>;

impl Network {
    /// Gives each excess a tight path to a deficit. Returns those nodes, and the arcs looked at.
    pub(super) fn raise_prices(&mut self, budget: &Budget) -> Result<(Vec<u32>, usize), Limit> {
        let (mut batch, mut following, mut wanted) = (Vec::new(), Vec::new(), 0);
        for (node, number) in self.nodes.iter_mut().zip(0..) {
            wanted += usize::from(node.excess > 0);
            if node.excess < 0 {
                (node.rise, node.hops) = (0, 0);
                batch.push(number);
            }
        }
        let (mut level, mut later) = (Vec::<(u32, u32)>::new(), Levels::new());
        let (mut active, mut rise, mut hops, mut work) = (Vec::new(), 0, 0, 0);
        loop {
            let before = work;
            for (place, &number) in batch.iter().enumerate() {
                self.look_ahead(&batch[place..]);
                let node = &self.nodes[number as usize];
                if (node.rise, node.hops) == (rise, hops) {
                    active.extend((node.excess > 0).then_some(number));
                    work += self.relax(number, &mut following, &mut later);
                }
            }
            if before >> 18 != work >> 18 {
                budget.poll()?;
            }
            batch.clear();
            std::mem::swap(&mut batch, &mut following);
            if batch.is_empty() && level.is_empty() {
                if active.len() == wanted {
                    break;
                }
                (rise, level) = later.pop_first().expect("the network is strongly connected");
                level.sort_by_key(|&(hops, _)| Reverse(hops));
            }
            hops = level.last().filter(|_| batch.is_empty()).map_or(hops + 1, |next| next.0);
            while let Some((_, number)) = level.pop_if(|next| next.0 == hops) {
                batch.push(number);
            }
        }
        for node in &mut self.nodes {
            node.price = node.price.wrapping_add(node.rise.min(rise));
            node.hops = if node.rise > rise { FAR } else { node.hops };
        }
        Ok((active, work))
    }

    /// Offers a way through the node to those that can send to it. Returns the arcs looked at.
    #[inline]
    fn relax(&mut self, number: u32, following: &mut Vec<u32>, later: &mut Levels) -> usize {
        let node = self.nodes[number as usize];
        let [entering, leaving] = self.sides(&node).map(|side| &self.links[side]);
        let (price, hops) = (node.price.wrapping_add(node.rise), node.hops + 1);
        let mut offer = |sender: u32, cost: Option<u32>| {
            let other = &mut self.nodes[sender as usize];
            let rise =
                cost.map_or(node.rise, |it| price.wrapping_add(it).wrapping_sub(other.price));
            let key = |rise: u32, hops: u32| u64::from(rise) << 32 | u64::from(hops);
            if key(rise, hops) < key(other.rise, other.hops) {
                (other.rise, other.hops) = (rise, hops);
                if rise == node.rise {
                    following.push(sender);
                } else {
                    later.entry(rise).or_default().push((hops, sender));
                }
            }
        };
        for link in entering {
            offer(link.other(), Some(self.costs.of(link.other(), number)));
        }
        leaving.iter().filter(|link| link.carries()).for_each(|link| offer(link.other(), None));
        entering.len() + leaving.len()
    }
}
