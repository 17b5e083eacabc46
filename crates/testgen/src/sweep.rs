//! A breadth-first search of the product itself, on all threads, beside a long search of its sets.
//!
//! There may be exponentially many sets. If no pair accepts, no set does, and this shows it in linear
//! time, with no row stored. If one does, the labels on the way there nearly always lead the sets to
//! pass too. With queues there is no sweep, as only a whole set tells which inputs are sent.

mod product;

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use karri_explore::{Ending, dead_end};
use karri_lts::{Budget, Halt, Label, Limit, States};

use crate::Stop;
use crate::automaton::Automaton;
use product::{Findings, Product};

/// The pairs between two turns of the other search: at first, and at most.
const GAPS: [usize; 2] = [1 << 17, 1 << 23];

pub enum Swept<T> {
    /// The labels that a tester sees on a way to acceptance.
    Accepts(Vec<Label>),
    Never,
    /// A turn broke off with this.
    Overtaken(T),
    /// It met a limit of size that the other search may yet keep within.
    TooLarge,
}

/// Pauses for each `turn` at an exact pair, so neither the clock nor the threads decide who wins.
pub fn sweep<T: Send>(
    automaton: &mut Automaton,
    mut turn: impl FnMut(&mut Automaton) -> Result<ControlFlow<T>, Stop> + Send,
) -> Result<Swept<T>, Stop> {
    let space = &automaton.members.space;
    let (product, whole) =
        (Product::new(space.sight.subject, automaton.members.purpose), &space.meter.budget);
    let budget = Budget { max_memory: whole.max_memory / 2, ..whole.clone() };
    let (mut left, mut gap, mut ended) = (GAPS[0], GAPS[0], None);
    let watch = Mutex::new(|pairs: &States| {
        let mut done = 0;
        while left < pairs.len() - done {
            done += left;
            if pairs.iter().take(done).any(|pair| product.accepts(pair)) {
                return None;
            }
            gap = GAPS[1].min(2 * gap);
            left = gap;
            let has_room =
                automaton.members.space.meter.passing().hold(budget.max_memory as usize).is_ok();
            match has_room.then(|| turn(automaton)) {
                Some(Ok(ControlFlow::Continue(()))) | None => continue,
                Some(Ok(ControlFlow::Break(result))) => ended = Some(Ok(Swept::Overtaken(result))),
                Some(Err(stop)) => ended = Some(Err(stop)),
            }
            return Some(done);
        }
        left -= pairs.len() - done;
        None
    });
    let watch = |pairs: &States| watch.lock().unwrap_or_else(PoisonError::into_inner)(pairs);
    let exploration = dead_end(&product, &budget, &watch);
    let space = &mut automaton.members.space;
    space.swept = exploration.counts;
    let (halt, path) = match exploration.ending {
        Ending::Cut(Limit::Interrupt | Limit::States | Limit::Memory, _)
            if let Some(ended) = ended =>
        {
            return ended;
        }
        Ending::Complete => {
            let Findings { has_left_out, stand_ins, has_internal_label } = *product.findings();
            space.is_swept_whole = !has_left_out;
            space.swept.transitions -= stand_ins;
            space.swept.labels -= u64::from(stand_ins > 0 && !has_internal_label);
            return Ok(Swept::Never);
        }
        Ending::Deadlock(path) => {
            return Ok(Swept::Accepts(product.observed(&path, &space.sight.names)?));
        }
        Ending::Cut(Limit::States | Limit::Memory, _) => return Ok(Swept::TooLarge),
        Ending::Cut(limit, path) => (Halt::Cut(limit), path),
        Ending::Fault(error, path) => (Halt::Fault(error), path),
    };
    // The space meets the same halt, and can then tell the trace.
    for pair in path.iter().flat_map(|path| path.states.iter()) {
        product.tags.with_state(pair, |state| space.visit(state))?;
    }
    Err(halt.into())
}
