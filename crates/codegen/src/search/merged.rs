//! Transitions whose partners were fixed at compile time.

use karri_lts::Successors;

use super::{Outcome, Worker};
use crate::compiled::NO_FRAME;
use crate::layout::Written;
use crate::lower::{Piece, written_slots};
use crate::plan::{Fused, Transition};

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
        let is_matched = self.careful || !transition.open.is_empty() && self.is_steered(transition);
        if let Some(fused) = transition.fused.get().filter(|_| !is_matched) {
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
        if self.sampling.is_on() && self.fire_some_tuple(fused, successors)? {
            return Ok(());
        }
        self.for_frames(&transition.framed, |worker| {
            (0..tuples.map_or(1, |tuples| tuples.count())).try_for_each(|tuple| {
                worker.poll(tuple as u64 + 1, successors)?;
                worker.take_tuple(transition, tuples.map_or(&[], |tuples| tuples.get(tuple)));
                worker.fire_once(fused, successors)
            })
        })
    }

    /// A sample needs only one tuple that the predicates allow. Tells whether it drew one.
    #[inline(never)]
    fn fire_some_tuple(&mut self, fused: &Fused, successors: &mut Successors) -> Outcome<bool> {
        let transition = &self.compiled.plan.transitions[fused.transition];
        let Some(tuples) = transition.fixed_tuples.get() else { return Ok(false) };
        let start = successors.labels.len();
        for _ in 0..tuples.count() / 2 {
            let words = tuples.get(self.sampling.roll(tuples.count()).unwrap_or(0));
            self.for_frames(&transition.framed, |worker| {
                worker.take_tuple(transition, words);
                worker.fire_once(fused, successors)
            })?;
            if successors.labels.len() > start {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn take_tuple(&mut self, transition: &Transition, words: &[u64]) {
        transition.open.iter().zip(words).for_each(|(&at, &word)| self.values[at] = word);
    }

    #[inline(always)]
    fn fire_once(&mut self, fused: &Fused, successors: &mut Successors) -> Outcome {
        if self.call(fused.entry, self.frames.as_ptr() as u64)? == 0 {
            return Ok(());
        }
        self.emit(fused.transition, fused.label, &fused.written, successors)
    }
}
