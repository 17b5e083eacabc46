//! Restores stability for new bottom states, which may lack some slices of their blocks.
//!
//! A bottom state's signature is its set of slices, and two with different signatures are not
//! bisimilar. Those that have every slice are like the old bottom states, and need nothing. Each
//! other signature gets a block, with the states that reach it; that makes no new bottom state.
//! Then the states that reach a slice outside the signature leave that block. All bottom states
//! of the part that leaves are new, and wait for the next round.
//!
//! A state's signature is computed once, when it becomes a bottom state.

use karri_lts::Limit;

use super::splitting::Splitter;

/// A bottom state that lacks a slice, and where its signature is.
struct Lacking {
    block: u32,
    state: u32,
    start: u32,
    end: u32,
}

#[derive(Default)]
pub(super) struct Signatures {
    lacking: Vec<Lacking>,
    slices: Vec<u32>,
}

impl Signatures {
    pub(super) fn bytes(states: usize, transitions: usize) -> usize {
        size_of::<Lacking>() * states + 4 * transitions
    }

    pub(super) fn settle(&mut self, splitter: &mut Splitter) -> Result<(), Limit> {
        while !splitter.new_bottom.is_empty() {
            self.collect(splitter);
            let Signatures { lacking, slices } = self;
            let key = |one: &Lacking| (one.block, &slices[one.start as usize..one.end as usize]);
            lacking.sort_unstable_by(|one, other| key(one).cmp(&key(other)));
            for alike in lacking.chunk_by(|one, other| key(one) == key(other)) {
                splitter.split_by_goals(alike.iter(), |_, one| one.state);
                splitter.split_by_missing_slices(alike[0].state);
                splitter.pace(alike.len())?;
            }
        }
        Ok(())
    }

    fn collect(&mut self, splitter: &mut Splitter) {
        let Splitter { blocks, bundles, slices, new_bottom, .. } = splitter;
        self.lacking.clear();
        self.slices.clear();
        for state in new_bottom.drain(..).filter(|&state| !blocks.is_alone(state)) {
            let (block, start) = (blocks.of(state), self.slices.len());
            self.slices.extend(bundles.of(state).filter_map(|bundle| slices.holding(bundle)));
            let end = self.slices.len();
            if slices.of(block).nth(end - start).is_some() {
                self.slices[start..].sort_unstable();
                self.lacking.push(Lacking { block, state, start: start as u32, end: end as u32 });
            } else {
                self.slices.truncate(start);
            }
        }
    }
}
