//! Transitions whose partners were fixed at compile time.

use karri_lts::Successors;

use super::{Outcome, Worker, Written};
use crate::compiled::NO_FRAME;
use crate::lower::{Piece, written_slots};
use crate::plan::{Fused, Transition};

/// The frame after this one on a move's list, or zero.
#[inline(always)]
pub fn next_frame(frame: u64) -> u64 {
    // SAFETY: a list holds frames of this state, and each starts with its link.
    if frame == NO_FRAME { 0 } else { unsafe { *(frame as *const u64) } }
}

impl Worker<'_> {
    /// Fires it for each way in which all its moves are ready.
    #[inline(always)]
    pub(super) fn fire_merged(
        &mut self,
        index: usize,
        transition: &Transition,
        successors: &mut Successors,
    ) -> Outcome {
        let list = |worker: &Self, id: karri_network::MoveId| worker.ready[id.as_u32() as usize];
        for &(position, id) in &transition.guarded {
            self.frames[position] = list(self, id);
            if self.frames[position] == 0 {
                return Ok(());
            }
        }
        if self.closure.has_pending() && !self.admits(index, &transition.moves) {
            return Ok(());
        }
        'combinations: loop {
            match transition.fused.get() {
                Some(fused) if !self.careful => {
                    self.fire_fused(fused, index, transition, successors)?
                }
                _ => self.fire_cold(index, transition, successors)?,
            }
            for &(position, id) in transition.guarded.iter().rev() {
                self.frames[position] = next_frame(self.frames[position]);
                if self.frames[position] != 0 {
                    continue 'combinations;
                }
                self.frames[position] = list(self, id);
            }
            return Ok(());
        }
    }

    #[inline(never)]
    fn fire_cold(
        &mut self,
        index: usize,
        transition: &Transition,
        successors: &mut Successors,
    ) -> Outcome {
        self.match_partners(index, successors)?;
        self.heat[index] = self.heat[index].saturating_add(1);
        let knows_values = transition.open.is_empty() || transition.fixed_tuples.get().is_some();
        if knows_values
            && transition.fused.get().is_none()
            && self.heat[index] > self.compiled.tuning.fuse_after
        {
            let entry =
                self.compiled.entry(&transition.fused_code, Piece::Fused(&transition.moves))?;
            let mut written = Written::default();
            written.set(
                &self.compiled.layout,
                written_slots(self.compiled, &transition.moves).into_iter(),
            );
            transition.fused.get_or_init(|| Fused { entry, written });
        }
        Ok(())
    }

    #[inline(always)]
    fn fire_fused(
        &mut self,
        fused: &Fused,
        index: usize,
        transition: &Transition,
        successors: &mut Successors,
    ) -> Outcome {
        let tuples = transition.fixed_tuples.get();
        for tuple in 0..tuples.map_or(1, |tuples| tuples.count()) {
            if let Some(tuples) = tuples {
                transition
                    .open
                    .iter()
                    .zip(tuples.get(tuple))
                    .for_each(|(&at, &word)| self.values[at] = word);
            }
            let frames = self.frames.as_ptr() as u64;
            if self.call(fused.entry, frames)? != 0 {
                self.emit(index, transition, &fused.written, successors)?;
            }
        }
        Ok(())
    }
}
