//! The transitions that a given run checks as it is.
//!
//! The run is read backwards, with the set of the states that start the rest of it. Where that is
//! one state, the rest is a unique sequence.

use karri_lts::{Budget, Columns, Label, Limit, array};

use super::incoming::Incoming;

/// How many transitions may be looked at for each step, on top of the bound. Sets that stay larger
/// would check nothing.
const WORK_PER_STEP: u64 = 64;

/// Per transition, whether one of the runs follows it by a unique sequence of its target. Past the
/// bound, it misses some.
pub fn checked_by<'a>(
    runs: impl Iterator<Item = &'a [u32]>,
    rows: &Columns,
    bound: u64,
    budget: &Budget,
) -> Result<Vec<bool>, Limit> {
    let incoming = Incoming::of(rows)?;
    let mut is_checked = array::zeroed::<bool>(rows.transitions())?;
    // Per state, when it last joined each of the two sets.
    let mut stamps = array::zeroed::<[u64; 2]>(rows.states())?;
    let (mut starters, mut earlier) = (Vec::new(), Vec::new());
    let (mut stamp, mut work, mut allowed) = (0, 0, bound);
    for run in runs {
        starters.clear();
        starters.extend(0..rows.states() as u32);
        work += starters.len() as u64;
        for &step in run.iter().rev() {
            let (step, before) = (step as usize, work);
            if work > allowed {
                return Ok(is_checked);
            }
            is_checked[step] |= starters == [rows.targets[step]];
            let label = rows.labels[step];
            if label == Label::INTERNAL {
                continue;
            }
            (stamp, allowed) = (stamp + 1, allowed.saturating_add(WORK_PER_STEP));
            starters.iter().for_each(|&state| stamps[state as usize][0] = stamp);
            while let Some(target) = starters.pop() {
                work += incoming.to(target).len().max(1) as u64;
                for entry in incoming.to(target) {
                    let (side, set) = match entry.label {
                        Label::INTERNAL => (0, &mut starters),
                        other if other == label => (1, &mut earlier),
                        _ => continue,
                    };
                    if std::mem::replace(&mut stamps[entry.source as usize][side], stamp) != stamp {
                        set.push(entry.source);
                    }
                }
            }
            std::mem::swap(&mut starters, &mut earlier);
            if before >> 18 != work >> 18 {
                budget.poll()?;
            }
        }
    }
    Ok(is_checked)
}
