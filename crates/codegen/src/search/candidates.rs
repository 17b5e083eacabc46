//! The ways in which the moves of a transition are ready in one world.

use karri_lts::BitReader;
use karri_network::MoveId;

use super::Worker;
use super::merged::next_frame;
use super::tree::{self, Set};
use crate::plan::{Group, Source, Token, Transition};

/// One way in which a move is ready.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub id: MoveId,
    pub frame: u64,
}

impl Worker<'_> {
    /// Appends what is ready of a tree of moves, and tells whether that has any combination.
    pub(super) fn gather(
        &mut self,
        transition: &Transition,
        moves: &[Token],
        tree: &mut Vec<Token>,
    ) -> bool {
        let (at, start) = (tree.len(), self.matcher.candidates.len());
        if let [leaves] = moves {
            return self.gather_leaves(transition, leaves, tree);
        }
        tree.push(moves[0]);
        for part in tree::parts(moves) {
            let is_ready = match part {
                [leaves] => self.gather_leaves(transition, leaves, tree),
                _ => tree::descend(part, || self.gather(transition, part, tree)),
            };
            if !is_ready && moves[0].group == Group::All {
                self.matcher.candidates.truncate(start);
                break;
            }
        }
        let (length, end) = ((tree.len() - at) as u32, self.matcher.candidates.len());
        tree[at] = Token { group: moves[0].group, length, start: start as u32, end: end as u32 };
        if end == start {
            tree.truncate(at);
        }
        end > start
    }

    #[inline(always)]
    fn gather_leaves(
        &mut self,
        transition: &Transition,
        leaves: &Token,
        tree: &mut Vec<Token>,
    ) -> bool {
        let start = self.matcher.candidates.len() as u32;
        self.add_candidates(transition, leaves);
        let end = self.matcher.candidates.len() as u32;
        tree.extend((end > start).then_some(Token { start, end, ..*leaves }));
        end > start
    }

    #[inline(always)]
    fn add_candidates(&mut self, transition: &Transition, leaves: &Token) {
        let (start, end) = (leaves.start as usize, leaves.end as usize);
        if !transition.wide {
            return self
                .matcher
                .candidates
                .push(Candidate { id: transition.moves[start], frame: self.frames[start] });
        }
        for first in (start..end).step_by(63) {
            let position = (transition.first_row + first) as u64;
            let rows =
                BitReader { words: &self.enabled, position }.take((end - first).min(63) as u64);
            for id in rows.members().map(|offset| transition.moves[first + offset as usize]) {
                let mut frame = self.ready[id.as_u32() as usize];
                while frame != 0 {
                    self.matcher.candidates.push(Candidate { id, frame });
                    frame = next_frame(frame);
                }
            }
        }
    }

    #[inline]
    pub(super) fn read(&self, source: Source, frame: u64) -> u64 {
        match source {
            Source::Stored(variable) => self.compiled.layout.read(variable, &self.world.words),
            // SAFETY: the move captures this variable, so its frames have this word.
            Source::Captured(offset) => unsafe { *(frame as *const u64).add(offset) },
            Source::Received(position) => self.values[position],
        }
    }
}
