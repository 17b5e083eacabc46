//! A step for each strand, in turn: the best that puts no node on another.
//!
//! In a small graph, several such steps are compared by how clear they leave the picture.

use foldhash::HashMap;
use karri_lts::{Budget, Limit};

use super::lattice::{Lattice, Seats, Site, are_parallel, moved};
use super::strands::{Forest, Strand};
use crate::{Diagram, Point};

/// Shared among the comparisons, in pairs of a node and an edge.
const COMPARISONS_WORK: usize = 6_000_000;
const MAX_COMPARED: usize = 40;
/// More than any clutter.
const OBLIQUE: f64 = 1e6;

pub(super) struct Placement {
    /// By node. All differ.
    pub sites: Vec<Site>,
    /// By strand.
    pub steps: Vec<Site>,
}

impl Placement {
    /// The sites after a change of steps.
    pub fn with_steps(&self, forest: &Forest, steps: &[Site]) -> Vec<Site> {
        let mut sites = self.sites.clone();
        for branch in forest.strands.iter().flat_map(|strand| &strand.branches) {
            let carried = moved(sites[branch.parent], self.sites[branch.parent], -1);
            let change = moved(steps[branch.strand], self.steps[branch.strand], -1);
            sites[branch.node] = moved(moved(sites[branch.node], carried, 1), change, branch.sign);
        }
        sites
    }
}

pub(super) fn place(
    diagram: &Diagram,
    forest: &Forest,
    lattice: &Lattice,
    budget: &Budget,
) -> Result<Placement, Limit> {
    let count = diagram.nodes.len();
    let mut board = Board {
        diagram,
        lattice,
        sites: vec![None; count],
        taken: Seats::new(lattice),
        steps: Vec::new(),
    };
    board.sites[diagram.root] = Some([0; 3]);
    board.taken.take([0; 3]);
    let pairs = count * (count + diagram.edges.len()) * forest.strands.len().min(12);
    let compared = (COMPARISONS_WORK / pairs).clamp(1, MAX_COMPARED);
    let mut habits: HashMap<(u32, bool), Site> = HashMap::default();
    for strand in &forest.strands {
        budget.poll()?;
        let movers = board.movers(strand);
        let mut rivals: Vec<Site> =
            strand.rivals.iter().filter_map(|&rival| board.steps.get(rival).copied()).collect();
        rivals.sort_unstable();
        rivals.dedup();
        let habit = habits.get(&(strand.action, strand.concurrent)).copied();
        let wished = if strand.concurrent { habit } else { Some(lattice.down) };
        let steps = wished.into_iter().chain(thinned(&lattice.steps));
        let apart = steps.filter(|&step| !rivals.iter().any(|&rival| are_parallel(rival, step)));
        let mut best = (f64::INFINITY, lattice.steps[board.steps.len() % lattice.steps.len()]);
        let free = apart.filter(|&step| board.is_free(&movers, step)).take(compared);
        for (rank, step) in free.enumerate() {
            if rank as f64 >= best.0 {
                break;
            }
            let clutter = if compared > 1 { board.clutter(&movers, step, &rivals) } else { 0.0 };
            let slant = if strand.concurrent && lattice.is_oblique(step) { OBLIQUE } else { 0.0 };
            let cost = rank as f64 + clutter + slant;
            if cost < best.0 {
                best = (cost, step);
            }
        }
        habits.entry((strand.action, strand.concurrent)).or_insert(best.1);
        board.put(&movers, best.1);
    }
    Ok(Placement { sites: board.sites.into_iter().flatten().collect(), steps: board.steps })
}

/// The first steps, then ever fewer of the others.
fn thinned(steps: &[Site]) -> impl Iterator<Item = Site> {
    let indices = std::iter::successors(Some(0), |index| Some(index + 1 + index / 96));
    indices.map_while(|index| steps.get(index).copied())
}

/// A node that lies at `base` plus so many `times` the step that is being chosen.
struct Mover {
    node: usize,
    base: Site,
    times: i32,
    /// It is on another node whatever the step.
    doomed: bool,
}

struct Board<'a> {
    diagram: &'a Diagram,
    lattice: &'a Lattice,
    sites: Vec<Option<Site>>,
    taken: Seats<'a>,
    /// Of the strands so far.
    steps: Vec<Site>,
}

impl Board<'_> {
    fn movers(&self, strand: &Strand) -> Vec<Mover> {
        let (mut sums, mut seen) = (HashMap::default(), HashMap::default());
        let movers = strand.branches.iter().map(|branch| {
            let (base, times) =
                self.sites[branch.parent].map_or_else(|| sums[&branch.parent], |site| (site, 0));
            let (base, times) = match self.steps.get(branch.strand) {
                Some(&step) => (moved(base, step, branch.sign), times),
                None => (base, times + branch.sign),
            };
            sums.insert(branch.node, (base, times));
            let alike = seen.entry(times).or_insert_with(|| Seats::new(self.lattice));
            let doomed = (times == 0 && !self.taken.is_free(base)) || !alike.take(base);
            Mover { node: branch.node, base, times, doomed }
        });
        movers.collect()
    }

    fn is_free(&self, movers: &[Mover], step: Site) -> bool {
        let mut new = Seats::new(self.lattice);
        let sites =
            movers.iter().filter(|mover| !mover.doomed).map(|at| moved(at.base, step, at.times));
        sites.clone().all(|site| self.taken.is_free(site))
            && sites.into_iter().all(|site| new.take(site))
    }

    fn put(&mut self, movers: &[Mover], step: Site) {
        self.steps.push(step);
        for doomed in [false, true] {
            for mover in movers.iter().filter(|mover| mover.doomed == doomed) {
                let wanted = moved(mover.base, step, mover.times);
                let near = thinned(&self.lattice.steps).map(|aside| moved(wanted, aside, 1));
                let below = (1..).map(|times| moved(wanted, self.lattice.down, times));
                let mut sites = std::iter::once(wanted).chain(near).chain(below);
                self.sites[mover.node] = sites.find(|&site| self.taken.take(site));
            }
        }
    }

    /// What a step would spoil, counted in places down the list of steps: thin parallelograms,
    /// nodes that touch, edges that graze nodes, and the length of the edges that it closes.
    fn clutter(&self, movers: &[Mover], step: Site, rivals: &[Site]) -> f64 {
        let seen = |site: Site| self.lattice.seen(site);
        let mut points: Vec<Option<Point>> = self.sites.iter().map(|site| site.map(seen)).collect();
        let mut is_new = vec![false; points.len()];
        for mover in movers.iter().filter(|mover| !mover.doomed) {
            points[mover.node] = Some(seen(moved(mover.base, step, mover.times)));
            is_new[mover.node] = true;
        }
        let sine = |rival: &Site| seen(*rival).unit().across().dot(seen(step).unit()).abs();
        let thin: f64 = rivals.iter().map(|rival| 60.0 * (0.4 - sine(rival)).max(0.0)).sum();
        let placed: Vec<(usize, Point)> =
            points.iter().enumerate().filter_map(|(node, point)| Some((node, (*point)?))).collect();
        let new: Vec<(usize, Point)> = placed.iter().copied().filter(|at| is_new[at.0]).collect();
        let nodes = &self.diagram.nodes;
        let (mut spoilt, mut length, mut closed) = (0, 0.0, 0.0);
        for &(node, point) in &new {
            let margin = nodes[node].size.width / 2.0 + 12.0;
            let touches =
                |at: &&(usize, Point)| at.0 != node && nodes[at.0].holds(point - at.1, margin);
            spoilt += 2 * placed.iter().filter(touches).count();
        }
        for edge in &self.diagram.edges {
            let (Some(from), Some(to)) = (points[edge.from], points[edge.to]) else { continue };
            let is_closed = is_new[edge.from] || is_new[edge.to];
            if is_closed {
                (length, closed) = (length + from.distance(to), closed + 1.0);
            }
            // An edge back along the strand itself bows round it, whatever the step.
            let is_along = (to - from).unit().across().dot(seen(step).unit()).abs() < 1e-6;
            let is_return = is_along && from.distance(to) > 1.5 * seen(step).length();
            let grazed = |&&(node, point): &&(usize, Point)| {
                node != edge.from && node != edge.to && nodes[node].blocks(point, [from, to], 4.0)
            };
            if !is_return {
                spoilt += if is_closed { &placed } else { &new }.iter().filter(grazed).count();
            }
        }
        let stretch = length / f64::max(closed, 1.0) / self.lattice.usual();
        thin + 24.0 * spoilt as f64 / (new.len().max(1) as f64).sqrt() + 2.0 * stretch.max(1.0)
    }
}
