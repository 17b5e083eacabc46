//! Rendezvous at run time: values first, then partners.
//!
//! The tree of ready moves is pruned once for each value that is sent at the first position, then
//! at the second, and so on; then open positions are enumerated, and predicates prune it again.
//! Only then are combinations listed, so forty partners with three alternatives cost what their
//! matches cost.
//!
//! A failing offer or predicate refutes nothing. It is a fault only in a combination that nothing
//! else refutes, so the order of the partners never matters.

use karri_lts::Successors;
use karri_network::MoveId;

use super::merged::next_frame;
use super::tree::{self, Combinations};
use super::{Outcome, Worker};
use crate::compiled::NO_FRAME;
use crate::lower::Piece;
use crate::plan::{Sent, Source, Token, Transition};
use crate::runtime::{FAILED, Problem};

/// At a position of an offer or a rendezvous: nothing is sent.
pub const OPEN: u64 = FAILED - 1;

/// A problem and its site.
type Blame = Option<(Box<Problem>, u64)>;

/// One way in which a move is ready.
pub struct Candidate {
    pub id: MoveId,
    pub frame: u64,
    offer_failed: Blame,
    predicate_failed: Blame,
}

#[derive(Default)]
pub struct Scratch {
    pub candidates: Vec<Candidate>,
    /// Per candidate, a word for each position.
    sent: Vec<u64>,
    /// The positions that are being enumerated.
    pub open: Vec<usize>,
    chosen: Vec<MoveId>,
    spare_trees: Vec<Vec<Token>>,
    spare_combinations: Vec<Combinations>,
}

/// What stays the same while one transition is matched.
struct Meeting<'a> {
    index: usize,
    transition: &'a Transition,
    successors: &'a mut Successors,
}

impl Worker<'_> {
    /// For a merged transition, `frames` says how its moves are ready.
    #[inline(never)]
    pub(super) fn match_partners(&mut self, index: usize, successors: &mut Successors) -> Outcome {
        let transition = &self.compiled.plan.transitions[index];
        self.matcher.candidates.clear();
        let ready = |worker: &mut Self, leaf: usize, output: &mut Vec<Token>| {
            worker.add_candidates(transition, leaf, output);
            Ok(())
        };
        self.with_pruned(&transition.tree, ready, |worker, tree| {
            let width = transition.sorts.len();
            worker.matcher.sent.resize(worker.matcher.candidates.len() * width, OPEN);
            tree::leaves(tree)
                .try_for_each(|candidate| worker.evaluate_offers(candidate, width))?;
            worker.matcher.open.clear();
            worker.agree(&mut Meeting { index, transition, successors }, 0, tree)
        })
    }

    /// Goes on with what remains of a tree, if anything does.
    #[inline]
    fn with_pruned(
        &mut self,
        tree: &[Token],
        mut leaf: impl FnMut(&mut Self, usize, &mut Vec<Token>) -> Outcome,
        then: impl FnOnce(&mut Self, &[Token]) -> Outcome,
    ) -> Outcome {
        let mut pruned = self.matcher.spare_trees.pop().unwrap_or_default();
        pruned.clear();
        tree::prune(tree, &mut pruned, &mut |index, output| leaf(self, index, output))?;
        if !pruned.is_empty() {
            then(self, &pruned)?;
        }
        self.matcher.spare_trees.push(pruned);
        Ok(())
    }

    #[inline]
    fn add_candidates(&mut self, transition: &Transition, leaf: usize, output: &mut Vec<Token>) {
        let (id, row) = (transition.moves[leaf], transition.first_row + leaf);
        let mut add = |frame: u64, output: &mut Vec<Token>| {
            output.push(Token::Leaf(self.matcher.candidates.len() as u32));
            self.matcher.candidates.push(Candidate {
                id,
                frame,
                offer_failed: None,
                predicate_failed: None,
            });
        };
        if !transition.wide {
            add(self.frames[leaf], output);
        } else if self.enabled[row / 64] >> (row % 64) & 1 == 0 {
        } else if !self.compiled.network.moves[id].guarded {
            add(NO_FRAME, output);
        } else {
            let (start, mut frame) = (output.len(), self.ready[id.as_u32() as usize]);
            output.push(Token::Any(0));
            while frame != 0 {
                add(frame, output);
                frame = next_frame(frame);
            }
            tree::close(output, start);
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

    /// Sets a fault aside. A limit ends the expansion at once.
    fn set_aside(&self, problem: Box<Problem>) -> Outcome<Blame> {
        match &*problem {
            Problem::Failure(failure) if failure.is_fault() => {
                Ok(Some((problem, self.context.site)))
            }
            _ => Err(problem),
        }
    }

    fn evaluate_offers(&mut self, candidate: usize, width: usize) -> Outcome {
        let Candidate { id, frame, .. } = self.matcher.candidates[candidate];
        for (position, sent) in self.compiled.plan.moves[id].sent.iter().enumerate() {
            self.matcher.sent[candidate * width + position] = match sent {
                Sent::Nothing => OPEN,
                Sent::Constant(word) => *word,
                Sent::Variable(source) => self.read(*source, frame),
                Sent::Computed(cache) => match self
                    .call(self.compiled.entry(cache, Piece::Offer(id, position))?, frame)
                {
                    Ok(word) => word,
                    Err(problem) => {
                        let blame = self.set_aside(problem)?;
                        let first = &mut self.matcher.candidates[candidate].offer_failed;
                        *first = first.take().or(blame);
                        FAILED
                    }
                },
            };
        }
        Ok(())
    }

    /// Tries each value that is sent at a position, and then none.
    fn agree(&mut self, meeting: &mut Meeting, position: usize, tree: &[Token]) -> Outcome {
        let width = meeting.transition.sorts.len();
        let Some(&sort) = meeting.transition.sorts.get(position) else {
            return self.enumerate(meeting, tree);
        };
        let representation = self.context.representation;
        let form = representation.form(sort);
        // SAFETY: offers are live values of the position's sort.
        let same = |a: u64, b: u64| {
            a == b || (a.max(b) < OPEN && unsafe { representation.equal(form, a, b) })
        };
        let sent =
            |worker: &Self, candidate: usize| worker.matcher.sent[candidate * width + position];
        for (count, candidate) in tree::leaves(tree).enumerate() {
            let value = sent(self, candidate);
            if tree::leaves(tree).take(count).any(|earlier| same(sent(self, earlier), value)) {
                continue;
            }
            self.values[position] = value;
            let agrees = |worker: &mut Self, candidate: usize, output: &mut Vec<Token>| {
                let own = sent(worker, candidate);
                if own == OPEN || (own == FAILED && value != OPEN) || same(own, value) {
                    output.push(Token::Leaf(candidate as u32));
                }
                Ok(())
            };
            let open = self.matcher.open.len();
            self.matcher.open.extend((value == OPEN).then_some(position));
            self.with_pruned(tree, agrees, |worker, tree| {
                worker.agree(meeting, position + 1, tree)
            })?;
            self.matcher.open.truncate(open);
        }
        Ok(())
    }

    /// Tries each tuple of values for the open positions.
    fn enumerate(&mut self, meeting: &mut Meeting, tree: &[Token]) -> Outcome {
        if self.matcher.open.is_empty() {
            return self.test(meeting, tree, &mut |worker, _, blame| worker.raise(blame));
        }
        // Bounds and faults are defined for each combination, but one enumeration serves them all
        // until either comes up.
        let is_single = !tree.iter().any(|token| matches!(token, Token::Any(_)));
        let alone = |worker: &mut Self, meeting: &mut Meeting, leaves: &[usize]| {
            let leaves = leaves.iter().map(|&leaf| Token::Leaf(leaf as u32));
            let tree: Vec<_> =
                [Token::All(leaves.len() as u32 + 1)].into_iter().chain(leaves).collect();
            worker.enumerate(meeting, &tree)
        };
        if is_single
            && !self.has_senders(meeting.transition, &tree::leaves(tree).collect::<Vec<_>>())
        {
            return Ok(());
        }
        let tuples = match self.open_tuples(meeting.transition, meeting.index, tree) {
            Err(_) if !is_single => {
                return self.for_combinations(meeting.transition, tree, |worker, leaves| {
                    alone(worker, meeting, leaves)
                });
            }
            tuples => tuples?,
        };
        let mut doubtful = indexmap::IndexSet::new();
        for tuple in 0..tuples.count() {
            self.matcher
                .open
                .iter()
                .zip(tuples.get(tuple))
                .for_each(|(&at, &word)| self.values[at] = word);
            self.test(meeting, tree, &mut |worker, leaves, blame| {
                if is_single {
                    return worker.raise(blame);
                }
                doubtful.insert(leaves.to_vec());
                Ok(())
            })?;
        }
        doubtful.iter().try_for_each(|leaves| alone(self, meeting, leaves))
    }

    fn raise(&mut self, (problem, site): (Box<Problem>, u64)) -> Outcome {
        self.context.site = site;
        Err(problem)
    }

    /// Prunes by the predicates, and fires each combination that remains and has not failed.
    fn test(
        &mut self,
        meeting: &mut Meeting,
        tree: &[Token],
        failed: &mut dyn FnMut(&mut Self, &[usize], (Box<Problem>, u64)) -> Outcome,
    ) -> Outcome {
        let accepts = |worker: &mut Self, candidate: usize, output: &mut Vec<Token>| {
            if worker.may_accept(candidate)? {
                output.push(Token::Leaf(candidate as u32));
            }
            Ok(())
        };
        self.with_pruned(tree, accepts, |worker, tree| {
            worker.for_combinations(meeting.transition, tree, |worker, leaves| {
                let candidates = leaves.iter().map(|&leaf| &worker.matcher.candidates[leaf]);
                let mut blames =
                    candidates.flat_map(|c| c.offer_failed.iter().chain(&c.predicate_failed));
                match blames.next().cloned() {
                    Some(blame) => failed(worker, leaves, blame),
                    None => worker.fire(meeting, leaves),
                }
            })
        })
    }

    /// Whether a move receives at a position whose offers have all failed.
    pub(super) fn lacks_input(&self, id: MoveId) -> bool {
        let mut positions = self.compiled.plan.moves[id].sent.iter().zip(&self.values);
        positions.any(|(sent, &value)| value == FAILED && matches!(sent, Sent::Nothing))
    }

    #[inline]
    fn may_accept(&mut self, candidate: usize) -> Outcome<bool> {
        let Candidate { id, frame, .. } = self.matcher.candidates[candidate];
        let Some(cache) = &self.compiled.plan.moves[id].predicate else { return Ok(true) };
        self.matcher.candidates[candidate].predicate_failed = None;
        if self.lacks_input(id) {
            return Ok(true);
        }
        match self.call(self.compiled.entry(cache, Piece::Predicate(id))?, frame) {
            Ok(holds) => Ok(holds != 0),
            Err(problem) => {
                self.matcher.candidates[candidate].predicate_failed = self.set_aside(problem)?;
                Ok(true)
            }
        }
    }

    fn for_combinations(
        &mut self,
        transition: &Transition,
        tree: &[Token],
        mut visit: impl FnMut(&mut Self, &[usize]) -> Outcome,
    ) -> Outcome {
        let mut combinations = self.matcher.spare_combinations.pop().unwrap_or_default();
        combinations.first(tree);
        for count in 1u64.. {
            if self.has_senders(transition, &combinations.leaves) {
                visit(self, &combinations.leaves)?;
            }
            if !combinations.advance(tree) {
                break;
            }
            self.poll(count)?;
        }
        self.matcher.spare_combinations.push(combinations);
        Ok(())
    }

    /// Whether someone here sends each value that is not open. Others are met under `OPEN`.
    fn has_senders(&self, transition: &Transition, leaves: &[usize]) -> bool {
        let width = transition.sorts.len();
        (0..width).filter(|position| !self.matcher.open.contains(position)).all(|position| {
            let mut sent = leaves.iter().map(|leaf| self.matcher.sent[leaf * width + position]);
            sent.any(|word| word < OPEN || word == self.values[position])
        })
    }

    fn fire(&mut self, meeting: &mut Meeting, leaves: &[usize]) -> Outcome {
        let Meeting { index, transition, ref mut successors } = *meeting;
        if self.closure.has_pending() || self.explained.is_some() {
            let mut chosen = std::mem::take(&mut self.matcher.chosen);
            chosen.clear();
            chosen.extend(leaves.iter().map(|&leaf| self.matcher.candidates[leaf].id));
            let is_admitted = self.admits(index, &chosen);
            self.matcher.chosen = chosen;
            if !is_admitted {
                return Ok(());
            }
        }
        match self.apply_effects(leaves) {
            Ok(()) => self.emit(index, transition, successors)?,
            Err(problem) => {
                self.late.seen += 1;
                if transition.silent || self.late.wanted == Some(self.late.seen) {
                    return Err(problem);
                }
                self.set_aside(problem)?;
                let source = self.closure.source().unwrap_or(self.world.state());
                let state = [source, &[self.late.seen, 0]].concat();
                successors.push(self.label(transition), &state);
            }
        }
        if self.explained.is_some() && !transition.silent {
            self.explain_step(transition, self.matcher.chosen.clone(), successors);
        }
        Ok(())
    }

    fn apply_effects(&mut self, leaves: &[usize]) -> Outcome {
        self.target.copy_from_slice(&self.world.words);
        for &leaf in leaves {
            let Candidate { id, frame, .. } = self.matcher.candidates[leaf];
            let plan = &self.compiled.plan.moves[id];
            match plan.step {
                Some((word, step)) => self.target[word] = self.target[word].wrapping_add(step),
                None => {
                    _ = self.call(self.compiled.entry(&plan.effect, Piece::Effect(id))?, frame)?
                }
            }
        }
        Ok(())
    }
}
