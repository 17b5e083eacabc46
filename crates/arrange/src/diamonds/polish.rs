//! Better steps for a small graph, by simulated annealing.
//!
//! Steps that are chosen in turn cannot foresee where the branches of a choice will meet again.
//! Here any step may change, and all that hangs by it moves along, so parallelograms stay.

use foldhash::HashMap;
use karri_lts::{Budget, Limit};

use super::blemishes::Judge;
use super::lattice::{Lattice, Seats, Site, are_parallel, moved};
use super::steps::Placement;
use super::strands::Forest;
use crate::Point;
use crate::dice::Dice;

/// In pairs of nodes and edges that are compared.
const MAX_WORK: usize = 24_000_000;
/// A graph that cannot be judged so many times is left as it is.
const MIN_VERDICTS: usize = 60;
const MOVES_PER_GROUP: usize = 400;
/// A new step is one of the best so many, or close to the old one.
const GOOD_STEPS: usize = 24;

/// Returns the sites of the nodes, which all differ, and their cost if it was worked out.
pub(super) fn polish(
    forest: &Forest,
    lattice: &Lattice,
    judge: &mut Judge,
    start: Placement,
    budget: &Budget,
) -> Result<(Vec<Site>, Option<f64>), Limit> {
    if judge.pairs() > MAX_WORK / MIN_VERDICTS {
        return Ok((start.sites, None));
    }
    let seen =
        |sites: &[Site]| -> Vec<Point> { sites.iter().map(|&at| lattice.seen(at)).collect() };
    let (groups, mut steps) = (groups(forest, &start.steps), start.steps.clone());
    // The first strand to take each axis of the lattice keeps its direction.
    let first = |&axis: &Site| start.steps.iter().position(|&step| are_parallel(step, axis));
    let upright: Vec<usize> = lattice.axes().iter().filter_map(first).collect();
    judge.work = 0;
    let mut cost = judge.cost(&seen(&start.sites), f64::INFINITY).unwrap_or_default();
    let mut best = (start.sites.clone(), cost);
    let (mut dice, moves) = (Dice::default(), MOVES_PER_GROUP * groups.len());
    for done in 0..moves {
        budget.poll()?;
        let left = 1.0 - f64::max(done as f64 / moves as f64, judge.work as f64 / MAX_WORK as f64);
        if left <= 0.0 {
            break;
        }
        let tried = varied(&steps, &groups, lattice, &mut dice);
        let turns = |&strand: &usize| !are_parallel(steps[strand], tried[strand]);
        if tried == steps
            || upright.iter().any(turns)
            || !keeps_rivals_apart(forest, &steps, &tried)
        {
            continue;
        }
        let sites = start.with_steps(forest, &tried);
        judge.work += 40 * sites.len();
        let mut seats = Seats::new(lattice);
        if !sites.iter().all(|&site| seats.take(site)) {
            continue;
        }
        let tolerance = (0.03 * cost + 8.0) * left * (dice.roll(100) as f64 / 100.0).powi(2);
        if let Some(lower) = judge.cost(&seen(&sites), cost + tolerance) {
            (cost, steps) = (lower, tried);
            if cost < best.1 - 0.5 {
                best = (sites, cost);
            }
        }
    }
    Ok((best.0, Some(best.1)))
}

/// The strands that change together: those of one action that have one step.
fn groups(forest: &Forest, steps: &[Site]) -> Vec<Vec<usize>> {
    let (mut groups, mut numbers) = (Vec::<Vec<usize>>::new(), HashMap::default());
    for (number, strand) in forest.strands.iter().enumerate() {
        let group = *numbers.entry((strand.action, steps[number])).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[group].push(number);
    }
    groups
}

/// With another step for one group, or with changes to two that keep the sum of their steps.
fn varied(steps: &[Site], groups: &[Vec<usize>], lattice: &Lattice, dice: &mut Dice) -> Vec<Site> {
    let [one, other] = [(); 2].map(|()| &groups[dice.roll(groups.len())]);
    let mut nudge = [0; 3];
    nudge[dice.roll(lattice.axes().len())] = [-2, -1, 1, 2][dice.roll(4)];
    let (old, other_old) = (steps[one[0]], steps[other[0]]);
    let (new, other_new) = match dice.roll(7) {
        0 | 1 => (lattice.steps[dice.roll(GOOD_STEPS)], other_old),
        2 | 3 => (moved(old, nudge, 1), other_old),
        4 => (moved(old, nudge, 1), moved(other_old, nudge, -1)),
        5 => (moved(old, old.map(i32::signum), [-1, 1, 2][dice.roll(3)]), other_old),
        _ => (other_old, old),
    };
    let mut steps = steps.to_vec();
    other.iter().for_each(|&strand| steps[strand] = other_new);
    one.iter().for_each(|&strand| steps[strand] = new);
    steps
}

fn keeps_rivals_apart(forest: &Forest, old: &[Site], new: &[Site]) -> bool {
    (0..new.len()).filter(|&strand| new[strand] != old[strand]).all(|strand| {
        let mut rivals = forest.strands[strand].rivals.iter();
        rivals.all(|&rival| rival == strand || !are_parallel(new[rival], new[strand]))
    })
}
