//! Whole numbers that keep given gaps and are otherwise as close as their pulls ask.
//!
//! Both the ranks and the columns are this linear program (Gansner, Koutsofios, North and Vo,
//! 1993). Its dual is a circulation of least cost, in which a gap is an arc without bound and a
//! pull an arc with its weight as the bound both ways. The network simplex method solves that,
//! on strongly feasible trees so that it cannot cycle, and the potentials are the answer.

use karri_lts::{Budget, Limit};

const UNBOUNDED: i64 = i64::MAX / 4;
/// The steps after which the search settles for what it has.
const MAX_WORK: usize = 40_000_000;

#[derive(Default)]
pub(super) struct Program {
    /// `(a, b, gap)`: `x[b] - x[a] >= gap`. They must form no cycle.
    pub gaps: Vec<(usize, usize, i64)>,
    /// `(a, b, weight)`: `weight * |x[b] - x[a]|` is a cost.
    pub pulls: Vec<(usize, usize, i64)>,
}

impl Program {
    /// From a guess. The gaps hold even if the work runs out before the cost is least.
    pub fn solve(&self, guess: Vec<i64>, budget: &Budget) -> Result<Vec<i64>, Limit> {
        let mut network = Network::new(self, self.pushed_apart(guess));
        let real = 2 * (self.gaps.len() + self.pulls.len());
        let block = real.isqrt().max(16);
        let (mut next, mut idle) = (0, 0);
        while idle < real && network.work < MAX_WORK {
            let end = (next + block).min(real);
            let open = (next..end).filter(|&arc| network.arcs[arc].room > 0);
            match open.map(|arc| (network.reduced_cost(arc), arc)).min() {
                Some((..0, arc)) => {
                    budget.poll()?;
                    network.pivot(arc);
                    idle = 0;
                }
                _ => idle += end - next,
            }
            network.work += block;
            next = end % real;
        }
        network.values.pop();
        Ok(self.pushed_apart(network.values))
    }

    /// Raises values until every gap holds.
    fn pushed_apart(&self, mut values: Vec<i64>) -> Vec<i64> {
        let mut after = vec![Vec::new(); values.len()];
        let mut before = vec![0; values.len()];
        for &(a, b, gap) in &self.gaps {
            after[a].push((b, gap));
            before[b] += 1;
        }
        let mut ready: Vec<usize> = (0..values.len()).filter(|&at| before[at] == 0).collect();
        while let Some(a) = ready.pop() {
            for &(b, gap) in &after[a] {
                values[b] = values[b].max(values[a] + gap);
                before[b] -= 1;
                ready.extend((before[b] == 0).then_some(b));
            }
        }
        values
    }
}

/// Arc `n ^ 1` is the reverse of arc `n`.
struct Arc {
    head: usize,
    cost: i64,
    room: i64,
}

/// With a spanning tree, whose root is an extra node, the last.
struct Network {
    arcs: Vec<Arc>,
    values: Vec<i64>,
    /// The arc from each node to its parent.
    up: Vec<usize>,
    depths: Vec<usize>,
    /// Those of the root are not kept.
    children: Vec<Vec<usize>>,
    work: usize,
}

impl Network {
    fn new(program: &Program, mut values: Vec<i64>) -> Self {
        let root = values.len();
        let mut arcs = Vec::new();
        let mut join = |from, to, cost: i64, room, back| {
            arcs.extend([
                Arc { head: to, cost, room },
                Arc { head: from, cost: -cost, room: back },
            ]);
            arcs.len() - 2
        };
        for &(a, b, gap) in &program.gaps {
            join(b, a, -gap, UNBOUNDED, 0);
        }
        for &(a, b, weight) in &program.pulls {
            join(a, b, 0, weight, weight);
        }
        let up = (0..root).map(|node| join(node, root, -values[node], UNBOUNDED, 0)).collect();
        let mut depths = vec![1; root];
        depths.push(0);
        values.push(0);
        Network { arcs, values, up, depths, children: vec![Vec::new(); root + 1], work: 0 }
    }

    fn reduced_cost(&self, arc: usize) -> i64 {
        let Arc { head, cost, .. } = self.arcs[arc];
        cost + self.values[self.arcs[arc ^ 1].head] - self.values[head]
    }

    fn parent(&self, node: usize) -> usize {
        self.arcs[self.up[node]].head
    }

    /// Sends what it can round the cycle that `entering` closes, and drops the last full arc.
    fn pivot(&mut self, entering: usize) {
        let (mut tail, mut head) = (self.arcs[entering ^ 1].head, self.arcs[entering].head);
        let (mut cycle, mut rising) = (Vec::new(), Vec::new());
        while tail != head {
            if self.depths[tail] > self.depths[head] {
                cycle.push(self.up[tail] ^ 1);
                tail = self.parent(tail);
            } else {
                rising.push(self.up[head]);
                head = self.parent(head);
            }
        }
        cycle.reverse();
        let entry = cycle.len();
        cycle.push(entering);
        cycle.append(&mut rising);
        self.work += cycle.len();
        let rooms = cycle.iter().enumerate().rev().map(|(at, &arc)| (at, self.arcs[arc].room));
        let (full, flow) = rooms.min_by_key(|&(_, room)| room).expect("a cycle has arcs");
        for &arc in &cycle {
            self.arcs[arc].room -= flow;
            self.arcs[arc ^ 1].room += flow;
        }
        if full < entry {
            self.rehang(entering, self.arcs[cycle[full]].head);
        } else if full > entry {
            self.rehang(entering ^ 1, self.arcs[cycle[full] ^ 1].head);
        }
    }

    /// Cuts off the subtree of `cut`, and hangs it by `arc`, which starts in it.
    fn rehang(&mut self, mut arc: usize, cut: usize) {
        let (top, shift) = (self.arcs[arc ^ 1].head, self.reduced_cost(arc));
        let mut node = top;
        loop {
            let (old_parent, old_arc) = (self.parent(node), self.up[node]);
            self.children[old_parent].retain(|&child| child != node);
            self.children[self.arcs[arc].head].push(node);
            self.up[node] = arc;
            if node == cut {
                break;
            }
            (node, arc) = (old_parent, old_arc ^ 1);
        }
        let mut stack = vec![(top, self.depths[self.parent(top)] + 1)];
        while let Some((node, depth)) = stack.pop() {
            self.values[node] -= shift;
            self.depths[node] = depth;
            self.work += 1;
            stack.extend(self.children[node].iter().map(|&child| (child, depth + 1)));
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn the_cost_is_the_least_of_all_assignments() {
        for seed in 0..60 {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let mut triple = |low| {
                let a = random.random_range(0..3);
                (a, random.random_range(a + 1..4), random.random_range(low..3))
            };
            let gaps = (0..3).map(|_| triple(0)).collect();
            let program = Program { gaps, pulls: (0..5).map(|_| triple(1)).collect() };
            let cost = |x: &[i64]| {
                let holds = program.gaps.iter().all(|&(a, b, gap)| x[b] - x[a] >= gap);
                let pulls = program.pulls.iter();
                holds
                    .then(|| pulls.map(|&(a, b, weight)| weight * (x[a] - x[b]).abs()).sum::<i64>())
            };
            let all = (0..7 * 7 * 7 * 7).map(|n| [n % 7, n / 7 % 7, n / 49 % 7, n / 343]);
            let solved = program.solve(vec![9, 0, 4, 20], &Budget::default()).unwrap();
            assert_eq!(cost(&solved), all.filter_map(|x| cost(&x)).min(), "seed {seed}");
        }
    }
}
