//! Min-cost flow where no arc has a capacity, by a primal-dual method that works from both ends.
//!
//! Invariant: no arc costs less than the drop in price along it, and one that carries flow costs
//! exactly that: it is *tight*. So the flow is optimal as soon as no node has an excess.
//!
//! A round raises the prices until each excess has a tight path to a deficit, and then pushes and
//! relabels on tight arcs, for somewhat less than that search took. Then the network is mirrored, so
//! that the next round pulls the deficits to the excesses. Flow moves in bulk both ways, and a long
//! chain takes a few rounds where a search from one end takes one for each unit.
//!
//! Rounds stall when much flow must go far, past small flows that each offer a slightly different
//! short cut. Flows below some *bulk* are then left out of the invariant, as in capacity scaling,
//! and are taken in again step by step once the large flows have shaped the prices.
//!
//! Each round lessens the total excess. Tested by its prices, which prove a flow optimal.

mod network;
mod prices;
mod waves;

use karri_lts::{Budget, Limit};

pub use network::Network;

/// Two rounds stall if they leave more than this percentage of the excess.
const STALLED: u64 = 85;
/// By how much the bulk grows or shrinks at once.
const SCALE: u64 = 4;
/// So few units are moved sooner one by one than by scaling.
const FEW: u64 = 30;

impl Network {
    pub fn solve(&mut self, budget: &Budget) -> Result<(), Limit> {
        self.balance(true, budget)?;
        while self.bulk > 1 {
            self.set_bulk(self.bulk / SCALE);
            self.balance(false, budget)?;
        }
        Ok(())
    }

    /// Moves the excess, but for what is small beside the bulk.
    fn balance(&mut self, may_scale: bool, budget: &Budget) -> Result<(), Limit> {
        let mut left = self.total_excess();
        while left > SCALE * (self.bulk - 1) {
            for _ in 0..2 {
                let (active, work) = self.raise_prices(budget)?;
                self.push_waves(active, work * 2 / 5, budget)?;
                self.mirror();
            }
            let before = std::mem::replace(&mut left, self.total_excess());
            if may_scale && left > FEW && left * 100 > before * STALLED {
                self.set_bulk(self.bulk * SCALE);
            }
        }
        Ok(())
    }
}
