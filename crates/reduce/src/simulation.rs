//! Removes little brothers: steps whose target is simulated by a sibling with the same label.
//!
//! Once none is left, states that simulate each other are bisimilar (Bustan and Grumberg, TOCL
//! 2003). There are two ways to find them. Games between [`Siblings`] look at few pairs in most
//! graphs, however deep. Where few labels leave many pairs alike, the [`Matrix`] of the whole
//! preorder is far quicker. Neither is known to win beforehand, so they take turns with growing
//! allowances of work, and the matrix is made only once the games have cost as much.

mod game;
mod matrix;
mod rivals;
mod siblings;
mod summary;
#[cfg(test)]
mod tests;

use karri_lts::{Budget, Columns, Graph, Limit};

use self::matrix::Matrix;
use self::siblings::Siblings;
use crate::rows::{SortedRows, Step, retain};

/// Every state stays equivalent to what it was. The graph must have no duplicate transition.
pub fn remove_little_brothers(graph: Graph, budget: &Budget) -> Result<Graph, Limit> {
    let kept = budget.in_pool(|| race(graph.rows(), budget))?;
    Ok(only(graph, &kept))
}

fn only(graph: Graph, kept: &SortedRows) -> Graph {
    retain(graph, |_, source, label, target| {
        kept.find(source, Step { rank: kept.ranks.of(label), target }).is_some()
    })
}

/// If one method runs out of memory, the other goes on alone.
fn race(rows: &Columns, budget: &Budget) -> Result<SortedRows, Limit> {
    let mut allowance = 256 * (rows.states() + rows.transitions()) as u64;
    let (mut siblings, mut matrix) = (Some(Siblings::new(rows, budget)?), None);
    let mut is_matrix_too_large = false;
    while siblings.is_some() || !is_matrix_too_large {
        if let Some(mut games) = siblings.take() {
            match games.advance(allowance, matrix.as_ref().map_or(0, Matrix::bytes)) {
                Ok(true) => return Ok(games.into_rows()),
                Ok(false) => siblings = Some(games),
                Err(Limit::Memory) => {}
                Err(limit) => return Err(limit),
            }
        }
        if !is_matrix_too_large {
            let mut rounds = matrix.take().map_or_else(|| Matrix::new(rows, budget), Ok)?;
            match rounds.advance(allowance, siblings.as_ref().map_or(0, Siblings::bytes)) {
                Ok(true) => return Ok(rounds.into_rows()),
                Ok(false) => matrix = Some(rounds),
                Err(Limit::Memory) => is_matrix_too_large = true,
                Err(limit) => return Err(limit),
            }
        }
        allowance = allowance.saturating_mul(2);
    }
    Err(Limit::Memory)
}
