//! Which games are played for a trace, and for how long.

use karri_lts::{Budget, Halt, Limit};

use crate::game::{Game, Rules, Stop};
use crate::run::Fit;
use crate::silence::Suspended;
use crate::space::Space;
use crate::walker::Walker;
use crate::{Claim, Ending, Trace};

/// How many pairs a game may try in vain before another gets its turn.
const FIRST_ALLOWANCE: usize = 1 << 17;

/// Past this many steps, a mere preference is not worth a second search.
const LONG: usize = 10_000;

/// Exactly if that can be done, or else with internal steps free. With a `patience`, it gives up
/// once a game has tried that many pairs in vain.
pub(crate) fn fit(
    trace: &Trace,
    walker: &mut dyn Walker,
    is_exact: bool,
    patience: Option<usize>,
    budget: &Budget,
) -> Result<Option<Fit>, Halt> {
    let mut suspended;
    let walker: &mut dyn Walker = match &trace.directions {
        Some(directions) => {
            suspended = Suspended { model: walker, directions, budget };
            &mut suspended
        }
        None => walker,
    };
    let mut space = Space::new(walker, budget)?;
    let Some(mut exact) = best(trace, &mut space, false, patience)? else { return Ok(None) };
    if is_exact || exact.ending.fits() {
        return Ok(Some(exact));
    }
    Ok(match (best(trace, &mut space, true, patience), &mut exact.ending) {
        (Err(limit), Ending::Misfit(misfit)) if limit != Limit::Interrupt => {
            misfit.limit = Some(limit);
            Some(exact)
        }
        // The run with the trace's own internal steps is the one that its author had in mind.
        (Ok(Some(Fit { ending: Ending::Misfit(weak), .. })), Ending::Misfit(misfit))
            if weak.taken == misfit.taken && !trace.branches() =>
        {
            *misfit = weak;
            Some(exact)
        }
        (weak, _) => weak?,
    })
}

/// The games take turns, with ever more time. Only the plain one can prove a misfit.
fn best(
    trace: &Trace,
    space: &mut Space,
    is_weak: bool,
    patience: Option<usize>,
) -> Result<Option<Fit>, Limit> {
    let plain = Rules { is_weak, is_choosy: false, is_shortest: false };
    let (claim, has_cycle) = (trace.claim(), trace.knot().is_some());
    let has_taste = has_cycle || claim.is_preference();
    let has_goal = has_cycle || matches!(claim, Claim::DeadEnd | Claim::Fault);
    let mut games = vec![plain];
    if has_taste && !is_weak {
        games.splice(
            ..0,
            [false, true].map(|is_shortest| Rules { is_choosy: true, is_shortest, ..plain }),
        );
    }
    games.extend((has_goal && !is_weak).then_some(Rules { is_shortest: true, ..plain }));
    let mut allowance = patience.unwrap_or(FIRST_ALLOWANCE);
    loop {
        for rules in games.clone() {
            if !games.contains(&rules) {
                continue;
            }
            let is_last = games.len() == 1 && patience.is_none();
            match Game::play(trace, space, rules, if is_last { usize::MAX } else { allowance }) {
                Ok(game) if game.is_won() || rules == plain => return game.into_fit().map(Some),
                Ok(_) => {
                    games.retain(|it| *it != rules && *it != Rules { is_shortest: true, ..rules })
                }
                Err(Stop::Cut(limit)) => return Err(limit),
                Err(Stop::Tired) if rules.is_choosy && !has_cycle && trace.steps() > LONG => {
                    games.retain(|it| !it.is_choosy);
                }
                Err(Stop::Tired) if patience.is_some() => return Ok(None),
                Err(Stop::Tired) => {}
            }
        }
        allowance = allowance.saturating_mul(4);
    }
}
