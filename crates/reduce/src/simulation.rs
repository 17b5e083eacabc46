//! Removes little brothers: steps whose target is simulated by a sibling with the same label.
//!
//! Once none is left, states that simulate each other are bisimilar (Bustan and Grumberg, TOCL
//! 2003). So the preorder is needed only between siblings, and no table of all pairs is made.
//! States are taken successors first, and each removal takes effect at once, so later games are
//! played on a smaller and more deterministic graph.

mod game;
mod rivals;
mod summary;

use karri_lts::{Budget, Graph, Limit};
use karri_refine::components;

use self::game::Game;
use self::rivals::Rivals;
use crate::rows::{SortedRows, Step, grouped, retain};

/// Every state stays equivalent to what it was. The graph must have no duplicate transition.
pub fn remove_little_brothers(graph: Graph, budget: &Budget) -> Result<Graph, Limit> {
    let components = components(graph.rows(), |_| true, budget)?;
    let order = grouped(components.count, &components.component)?.1;
    let mut game = Game::new(graph.rows(), budget)?;
    let (mut row, mut kept) = (Vec::new(), Vec::new());
    for state in order {
        row.clear();
        row.extend_from_slice(game.rows.row(state));
        kept.clear();
        for siblings in row.chunk_by_mut(|left, right| left.rank == right.rank) {
            match siblings {
                [only] => kept.push(*only),
                _ => keep_greatest(siblings, &mut game, &mut kept, budget)?,
            }
        }
        kept.sort_unstable();
        game.rows.shrink(state, &kept);
    }
    let rows: SortedRows = game.rows;
    Ok(retain(graph, |_, source, label, target| {
        rows.find(source, Step { rank: rows.ranks.of(label), target }).is_some()
    }))
}

fn keep_greatest(
    siblings: &mut [Step],
    game: &mut Game,
    kept: &mut Vec<Step>,
    budget: &Budget,
) -> Result<(), Limit> {
    // The smallest come first, and each meets those just above it first. If the siblings form a
    // long series, those games are the short ones, and they share their positions.
    siblings.sort_unstable_by_key(|step| (game.summary(step.target).size(), step.target));
    let rivals = Rivals::new(siblings, &game.rows, budget)?;
    let summaries: Vec<_> = siblings.iter().map(|step| *game.summary(step.target)).collect();
    let mut survivors = Vec::new();
    'siblings: for (place, sibling) in siblings.iter().enumerate() {
        let (earlier, later) = rivals.around(place as u32);
        if earlier.len() + later.len() > 1 << 8 {
            budget.poll()?;
        }
        // An earlier sibling can be above this one only if their sizes are the same.
        let size = summaries[place].size();
        let ties = earlier.iter().rev().take_while(|&&it| summaries[it as usize].size() == size);
        for &rival in later.iter().chain(ties) {
            if summaries[place].may_be_below(&summaries[rival as usize])
                && (rival as usize > place || survivors.binary_search(&rival).is_ok())
                && game.is_below(sibling.target, siblings[rival as usize].target)?
            {
                continue 'siblings;
            }
        }
        survivors.push(place as u32);
        kept.push(*sibling);
    }
    Ok(())
}
