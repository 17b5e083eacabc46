//! Push and relabel on the tight arcs.
//!
//! A wave takes the excesses from the farthest to the nearest, so that those on one path travel
//! together. What a node sends back waits for the next wave.

use karri_lts::{Budget, Limit};

use super::network::{FAR, Network};

impl Network {
    /// Ends with the first wave after which it has looked at `allowance` arcs.
    pub(super) fn push_waves(
        &mut self,
        mut waiting: Vec<u32>,
        allowance: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let (mut wave, mut batch, mut following) = (Vec::new(), Vec::new(), Vec::new());
        let mut work = 0;
        while !waiting.is_empty() && work <= allowance {
            wave.extend(waiting.drain(..).map(|node| (self.nodes[node as usize].hops, node)));
            wave.sort_unstable();
            let mut hops = 0;
            while !wave.is_empty() || !batch.is_empty() {
                hops = wave.last().filter(|_| batch.is_empty()).map_or_else(|| hops - 1, |it| it.0);
                while let Some((_, node)) = wave.pop_if(|next| next.0 == hops) {
                    batch.push(node);
                }
                for (place, &node) in batch.iter().enumerate() {
                    self.look_ahead(&batch[place..]);
                    work += self.discharge(node, |other, other_hops| {
                        if other_hops + 1 == hops { &mut following } else { &mut waiting }
                            .push(other)
                    });
                }
                batch.clear();
                std::mem::swap(&mut batch, &mut following);
            }
        }
        budget.poll()
    }

    /// Sends the node's excess to its tight neighbours of fewest hops, and tells which of them
    /// now have one. Returns the arcs looked at.
    #[inline]
    fn discharge(&mut self, number: u32, mut wake: impl FnMut(u32, u32)) -> usize {
        let mut node = self.nodes[number as usize];
        let ([entering, leaving], mut work) = (self.sides(&node), 0);
        while node.excess > 0 && node.hops != FAR {
            let mut nearest = FAR;
            // Flow is taken back first, so that none runs round a cycle that costs nothing.
            for link in entering.clone().chain(leaving.clone()) {
                work += 1;
                let (is_back, other) = (entering.contains(&link), self.links[link].other());
                let receiver = &self.nodes[other as usize];
                let is_open = match is_back {
                    true => self.links[link].carries(),
                    false => {
                        receiver.price.wrapping_add(self.costs.of(number, other)) == node.price
                    }
                };
                let hops = if is_open { receiver.hops } else { FAR };
                if hops >= node.hops {
                    nearest = nearest.min(hops);
                    continue;
                }
                let flow = self.flow(link) as i64;
                let amount = if is_back { node.excess.min(flow) } else { node.excess };
                self.set_flow(link, if is_back { flow - amount } else { flow + amount } as u64);
                let excess = &mut self.nodes[other as usize].excess;
                if (1 - amount..=0).contains(excess) {
                    wake(other, hops);
                }
                *excess += amount;
                node.excess -= amount;
                if node.excess == 0 {
                    break;
                }
            }
            if node.excess > 0 {
                node.hops = if (nearest as usize) < self.nodes.len() { nearest + 1 } else { FAR };
            }
        }
        self.nodes[number as usize] = node;
        work
    }
}
