//! The first way to pass. A search of the sets takes turns with a sweep of the product.

use std::ops::ControlFlow::{Break, Continue};

use crate::automaton::{Automaton, LOST};
use crate::plan::Plan;
use crate::search::{Manner, Progress, Search};
use crate::shorten::follow;
use crate::sweep::{Swept, sweep};
use crate::{Options, Stop};

/// The work for which the search takes only the cheapest edges.
const CAREFUL_WORK: u64 = 200_000;
/// A turn of the search ends after so much work without progress in the purpose.
const TURN: u64 = 1_000_000;

/// Its edges. None if there is none, or none within the depth if [`Search::is_cut`].
pub fn first_way(
    automaton: &mut Automaton,
    search: &mut Search,
    start: u32,
    options: Options,
) -> Result<Option<Vec<u32>>, Stop> {
    if start == LOST {
        return Ok(None);
    }
    search.start(automaton, start, 0, Manner::SteeredAfter(CAREFUL_WORK));
    let mut turn = |automaton: &mut Automaton| loop {
        let distance = search.least_distance;
        match search.run(automaton, &Plan::default(), automaton.work + TURN)? {
            Progress::Found(path) => return Ok(Break(Some(path))),
            Progress::Absent => return Ok(Break(None)),
            Progress::Paused if search.least_distance < distance => {}
            Progress::Paused => return Ok(Continue(())),
        }
    };
    let mut may_sweep = options.depth.is_none() && options.queues.is_none();
    loop {
        if let Break(path) = turn(automaton)? {
            return Ok(path);
        } else if std::mem::take(&mut may_sweep) {
            match sweep(automaton, &mut turn)? {
                Swept::Never => return Ok(None),
                Swept::Overtaken(path) => return Ok(path),
                Swept::Accepts(labels) if let Some(path) = follow(automaton, start, &labels)? => {
                    return Ok(Some(path));
                }
                Swept::Accepts(_) | Swept::TooLarge => {}
            }
        }
    }
}
