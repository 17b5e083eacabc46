//! Transitions whose partners were fixed at compile time.

use karri_lts::Successors;

use super::{Outcome, Worker};
use crate::compiled::NO_FRAME;
use crate::layout::Written;
use crate::lower::{Piece, written_slots};
use crate::plan::Fused;

/// The frame after this one on a move's list, or zero.
#[inline(always)]
pub fn next_frame(frame: u64) -> u64 {
    // SAFETY: a list holds frames of this state, and each starts with its link.
    if frame == NO_FRAME { 0 } else { unsafe { *(frame as *const u64) } }
}

impl<'a> Worker<'a> {
    /// Fires a transition for each way in which its moves are ready. At most one has several.
    #[inline(always)]
    fn for_frames(
        &mut self,
        framed: &[(usize, usize)],
        mut fire: impl FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        framed.iter().for_each(|&(position, list)| self.frames[position] = self.ready[list]);
        'combinations: loop {
            fire(self)?;
            for &(position, list) in framed.iter().rev() {
                self.frames[position] = next_frame(self.frames[position]);
                if self.frames[position] != 0 {
                    continue 'combinations;
                }
                self.frames[position] = self.ready[list];
            }
            return Ok(());
        }
    }

    /// Any merged transition, in any world. Once it is hot, it gets a lane.
    #[inline(never)]
    pub(super) fn fire_merged(&mut self, index: usize, successors: &mut Successors) -> Outcome {
        let transition = &self.compiled.plan.transitions[index];
        if self.closure.has_pending() && !self.admits(index, &transition.moves) {
            return Ok(());
        }
        if let Some(fused) = transition.fused.get().filter(|_| !self.careful) {
            // A silent one must pass `admits` each time.
            self.lanes[transition.first_row] = Some(fused).filter(|_| !transition.silent);
            return self.fire_fused(fused, successors);
        }
        self.for_frames(&transition.framed, |worker| worker.match_partners(index, successors))?;
        self.heat[index] = self.heat[index].saturating_add(1);
        let tuples = transition.fixed_tuples.get();
        if self.heat[index] > self.compiled.tuning.fuse_after
            && (transition.open.is_empty() || tuples.is_some())
            && transition.fused.get().is_none()
            && transition.moves.iter().all(|&id| !self.compiled.awaits(id))
        {
            let entry =
                self.compiled.entry(&transition.fused_code, Piece::Fused(&transition.moves))?;
            let mut written = Written::default();
            written.set(
                &self.compiled.layout,
                written_slots(self.compiled, &transition.moves).into_iter(),
            );
            let label = transition.label.filter(|_| !transition.silent);
            let repeats = tuples.is_some() || !transition.framed.is_empty();
            transition.fused.get_or_init(|| Fused {
                entry,
                transition: index,
                label,
                repeats,
                written,
            });
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn fire_fused(&mut self, fused: &Fused, successors: &mut Successors) -> Outcome {
        if fused.repeats {
            self.fire_repeatedly(fused, successors)
        } else {
            self.fire_once(fused, successors)
        }
    }

    #[inline(never)]
    fn fire_repeatedly(&mut self, fused: &Fused, successors: &mut Successors) -> Outcome {
        let transition = &self.compiled.plan.transitions[fused.transition];
        let tuples = transition.fixed_tuples.get();
        let (count, start) = (tuples.map_or(1, |tuples| tuples.count()), successors.labels.len());
        let fire = |worker: &mut Self, tuple: usize, successors: &mut Successors| {
            let words = tuples.map_or(&[][..], |tuples| tuples.get(tuple));
            transition.open.iter().zip(words).for_each(|(&at, &word)| worker.values[at] = word);
            worker.fire_once(fused, successors)
        };
        // A sample needs only one tuple that the predicates allow.
        for _ in 0..count / 2 {
            let Some(tuple) = self.sampling.roll(count) else { break };
            self.for_frames(&transition.framed, |worker| fire(worker, tuple, successors))?;
            if successors.labels.len() > start {
                return Ok(());
            }
        }
        self.for_frames(&transition.framed, |worker| {
            (0..count).try_for_each(|tuple| {
                worker.poll(tuple as u64 + 1, successors)?;
                fire(worker, tuple, successors)
            })
        })
    }

    #[inline(always)]
    fn fire_once(&mut self, fused: &Fused, successors: &mut Successors) -> Outcome {
        if self.call(fused.entry, self.frames.as_ptr() as u64)? == 0 {
            return Ok(());
        }
        self.emit(fused.transition, fused.label, &fused.written, successors)
    }
}
