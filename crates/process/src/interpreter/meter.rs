//! Bounds the work of one expansion, and polls the run's budget.

use karri_lts::{Budget, Halt, Limit};
use karri_source::{Diagnostic, Span};

use super::closure::Closure;

/// Past this much work, the next call is taken to be part of an endless recursion. A data step
/// costs 1.
const MAX_WORK: u64 = 4_000_000;
/// A call costs more, as it is remembered.
const JUMP_COST: u64 = 4;
/// How many parts of the values of a call cost 1.
const PARTS_PER_COST: u64 = 8;
/// How many actions, partial rendezvous and transitions one state may have.
const MAX_MOVES: u64 = 10_000_000;
/// Roughly what each of those takes.
const BYTES_PER_MOVE: u64 = 200;
const TICKS_PER_POLL: u32 = 4096;

pub(super) struct Meter<'a> {
    pub budget: &'a Budget,
    work: u64,
    moves: u64,
    ticks: u32,
}

impl<'a> Meter<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Meter { budget, work: 0, moves: 0, ticks: 0 }
    }

    pub fn start_state(&mut self) {
        (self.work, self.moves) = (0, 0);
    }

    pub fn tick(&mut self) -> Result<(), Limit> {
        self.ticks = (self.ticks + 1) % TICKS_PER_POLL;
        if self.ticks == 0 { self.budget.poll() } else { Ok(()) }
    }

    pub fn count_step(&mut self) -> Result<(), Limit> {
        self.work += 1;
        self.tick()
    }

    /// Counts a closure that is about to be hashed, and tells whether the recursion may go on.
    pub fn count_jump(&mut self, closure: &Closure) -> bool {
        let parts: usize = closure.values.iter().map(|(_, value)| value.parts().count()).sum();
        self.work += JUMP_COST + parts as u64 / PARTS_PER_COST;
        self.work <= MAX_WORK.max(self.budget.max_rewrites.unwrap_or(0))
    }

    pub fn count_move(&mut self, span: Span) -> Result<(), Halt> {
        self.moves += 1;
        if self.moves * BYTES_PER_MOVE > self.budget.max_memory {
            return Err(Limit::Memory.into());
        }
        if self.moves > MAX_MOVES {
            return Err(cut(Diagnostic::error(format!(
                "one state offers more than {MAX_MOVES} ways to move"
            ))
            .at(span, "the limit was reached here")
            .help("narrow the inputs and choices that are open at the same time")));
        }
        Ok(self.tick()?)
    }
}

pub(super) fn cut(diagnostic: Diagnostic) -> Halt {
    Halt::Cut(Limit::Step(Box::new(diagnostic)))
}
