//! Builds the rows of classes from the rows of their states, in parallel and without duplicates.

use std::ops::Range;

use karri_lts::{Budget, Columns, Label, Limit, array};
use rayon::prelude::*;

use crate::Partition;
use crate::keys::{KeySet, key};
use crate::steps::Steps;

/// About how many classes and transitions one task takes.
const TASK: usize = 1 << 16;

/// What becomes of the internal steps inside a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loops {
    Keep,
    Drop,
    /// They become one loop with this label, last in the row.
    Mark(Label),
}

/// The classes that one task merges, and its room in the result.
struct Task<'a> {
    first: u32,
    /// Per class, where its row ends in this task's room.
    ends: &'a mut [u32],
    labels: &'a mut [Label],
    targets: &'a mut [u32],
}

/// The rows of `firsts`, one state of each class that has no inert step, with classes for targets.
pub(crate) fn merge_firsts(
    steps: Steps,
    partition: &Partition,
    firsts: &[u32],
    budget: &Budget,
) -> Result<Columns, Limit> {
    let place = |number: u32| number as usize..number as usize + 1;
    merge_rows(steps, partition, firsts, place, Loops::Keep, budget)
}

/// Gives each class the transitions of all its states, in order, with classes for targets.
pub(crate) fn merge_all(
    steps: Steps,
    partition: &Partition,
    loops: Loops,
    budget: &Budget,
) -> Result<Columns, Limit> {
    let members = partition.members()?;
    merge_rows(steps, partition, members.all(), |number| members.range(number), loops, budget)
}

/// A class takes the rows of the states at its `place` in `states`.
fn merge_rows(
    steps: Steps,
    partition: &Partition,
    states: &[u32],
    place: impl Fn(u32) -> Range<usize> + Sync,
    loops: Loops,
    budget: &Budget,
) -> Result<Columns, Limit> {
    let (class, classes) = (&partition.class[..], partition.count);
    let room =
        |number| states[place(number)].iter().map(|&state| steps.row(state).len()).sum::<usize>();
    let shares = share_out(classes, room);
    let total = shares.iter().map(|(_, room)| room).sum();
    budget.afford(steps.bytes() + 4 * class.len() + 8 * classes + 8 * total)?;
    let mut merged = Columns {
        starts: array::zeroed(classes + 1)?,
        labels: array::zeroed(total)?,
        targets: array::zeroed(total)?,
    };
    let (mut ends, mut labels, mut targets) =
        (&mut merged.starts[1..], &mut merged.labels[..], &mut merged.targets[..]);
    let tasks = shares.iter().map(|(numbers, room)| Task {
        first: numbers.start as u32,
        ends: take(&mut ends, numbers.len()),
        labels: take(&mut labels, *room),
        targets: take(&mut targets, *room),
    });
    tasks.collect::<Vec<_>>().into_par_iter().try_for_each_init(KeySet::default, |set, task| {
        let mut len = 0;
        for (end, number) in task.ends.iter_mut().zip(task.first..) {
            let (mut seen, mut has_loop) = (set.start(), false);
            for position in place(number) {
                steps.prefetch(states, position, |target| array::prefetch(class, target));
                for (label, target) in steps.successors(states[position]) {
                    let target = class[target as usize];
                    let is_loop =
                        (loops != Loops::Keep) & (label == Label::INTERNAL) & (target == number);
                    (task.labels[len], task.targets[len]) = (label, target);
                    len += usize::from(seen.insert(key(label, target)) & !is_loop);
                    has_loop |= is_loop;
                }
            }
            if let (Loops::Mark(label), true) = (loops, has_loop) {
                (task.labels[len], task.targets[len]) = (label, number);
                len += 1;
            }
            *end = len as u32;
        }
        budget.poll()
    })?;
    close_gaps(&mut merged, &shares);
    Ok(merged)
}

fn take<'a, T>(rest: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    rest.split_off_mut(..len).expect("the shares add up to the whole")
}

/// Runs of classes, each with the most transitions that it can have.
fn share_out(classes: usize, room: impl Fn(u32) -> usize) -> Vec<(Range<usize>, usize)> {
    let (mut shares, mut first, mut taken) = (Vec::new(), 0, 0);
    for number in 0..classes {
        taken += room(number as u32);
        if taken + number - first >= TASK || number + 1 == classes {
            shares.push((first..number + 1, taken));
            (first, taken) = (number + 1, 0);
        }
    }
    shares
}

fn close_gaps(merged: &mut Columns, shares: &[(Range<usize>, usize)]) {
    let (mut from, mut len) = (0, 0);
    for (numbers, room) in shares {
        let used = merged.starts[numbers.end] as usize;
        if from != len {
            merged.labels.copy_within(from..from + used, len);
            merged.targets.copy_within(from..from + used, len);
        }
        merged.starts[1..][numbers.clone()].iter_mut().for_each(|end| *end += len as u32);
        (from, len) = (from + room, len + used);
    }
    merged.labels.truncate(len);
    merged.targets.truncate(len);
    merged.labels.shrink_to_fit();
    merged.targets.shrink_to_fit();
}
