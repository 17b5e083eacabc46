//! Finds little brothers by a [`Game`] for each pair of siblings that might be related.
//!
//! States are taken successors first, and each removal takes effect at once, so later games are
//! played on a smaller and more deterministic graph.

use karri_lts::{Budget, Columns, Limit};

use super::game::Game;
use super::rivals::Rivals;
use crate::measures::successors_first;
use crate::rows::{SortedRows, Step};

pub struct Siblings<'a> {
    game: Game<'a>,
    /// The states that may still have little brothers, the next one last.
    waiting: Vec<u32>,
    budget: &'a Budget,
}

impl<'a> Siblings<'a> {
    pub fn new(rows: &Columns, budget: &'a Budget) -> Result<Self, Limit> {
        let mut waiting = successors_first(rows, |_| true, budget)?;
        waiting.reverse();
        Ok(Siblings { game: Game::new(rows, budget)?, waiting, budget })
    }

    pub fn bytes(&self) -> usize {
        self.game.bytes()
    }

    /// Goes on until it is done, which it tells, or until all its work passes `max_work`.
    pub fn advance(&mut self, max_work: u64, other_bytes: usize) -> Result<bool, Limit> {
        self.game.other_bytes = other_bytes;
        let (mut row, mut kept) = (Vec::new(), Vec::new());
        while let Some(&state) = self.waiting.last() {
            row.clear();
            row.extend_from_slice(self.game.rows.row(state));
            kept.clear();
            for siblings in row.chunk_by_mut(|left, right| left.rank == right.rank) {
                if let [only] = siblings {
                    kept.push(*only);
                } else if !self.keep_greatest(siblings, &mut kept, max_work)? {
                    return Ok(false);
                }
            }
            kept.sort_unstable();
            self.game.rows.shrink(state, &kept);
            self.waiting.pop();
        }
        Ok(true)
    }

    /// The rows without little brothers, once it is done.
    pub fn into_rows(self) -> SortedRows {
        self.game.rows
    }

    /// Tells whether it got through them.
    fn keep_greatest(
        &mut self,
        siblings: &mut [Step],
        kept: &mut Vec<Step>,
        max_work: u64,
    ) -> Result<bool, Limit> {
        let game = &mut self.game;
        // The smallest come first, and each meets those just above it first. If the siblings form a
        // long series, those games are the short ones, and they share their positions.
        siblings.sort_unstable_by_key(|step| (game.summary(step.target).size(), step.target));
        let rivals = Rivals::new(siblings, &game.rows, self.budget)?;
        let summaries: Vec<_> = siblings.iter().map(|step| *game.summary(step.target)).collect();
        let mut survivors = Vec::new();
        'siblings: for (place, sibling) in siblings.iter().enumerate() {
            let (earlier, later) = rivals.around(place as u32);
            if earlier.len() + later.len() > 1 << 8 {
                self.budget.poll()?;
            }
            // An earlier sibling can be above this one only if their sizes are the same.
            let size = summaries[place].size();
            let ties =
                earlier.iter().rev().take_while(|&&it| summaries[it as usize].size() == size);
            for &rival in later.iter().chain(ties) {
                game.work += 1;
                if summaries[place].may_be_below(&summaries[rival as usize])
                    && (rival as usize > place || survivors.binary_search(&rival).is_ok())
                {
                    let pair = [sibling.target, siblings[rival as usize].target];
                    match game.is_below(pair, max_work)? {
                        Some(true) => continue 'siblings,
                        Some(false) => {}
                        None => return Ok(false),
                    }
                }
            }
            survivors.push(place as u32);
            kept.push(*sibling);
        }
        Ok(true)
    }
}
