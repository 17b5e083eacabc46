//! The reachable part of a graph.

use karri_lts::{Budget, Columns, Graph, Limit, array};

/// Drops the states that the initial one cannot reach, in place, and keeps the order of the rest.
///
/// If any was dropped, it also gives each remaining state's old number.
pub fn reachable(graph: Graph, budget: &Budget) -> Result<(Graph, Option<Vec<u32>>), Limit> {
    budget.afford(graph.rows().bytes() + 9 * graph.states())?;
    let is_reached = reach(graph.rows(), graph.initial_state(), budget)?;
    if !is_reached.contains(&false) {
        return Ok((graph, None));
    }
    let (names, initial, mut rows) = graph.into_parts();
    let kept: Vec<u32> =
        (0..rows.states() as u32).filter(|&old| is_reached[old as usize]).collect();
    let mut numbers = array::zeroed::<u32>(rows.states())?;
    kept.iter().zip(0..).for_each(|(&old, new)| numbers[old as usize] = new);
    let mut len = 0;
    for (new, &old) in kept.iter().enumerate() {
        let row = rows.row(old);
        rows.starts[new] = len as u32;
        for transition in row {
            rows.labels[len] = rows.labels[transition];
            rows.targets[len] = numbers[rows.targets[transition] as usize];
            len += 1;
        }
    }
    rows.starts.truncate(kept.len());
    rows.starts.push(len as u32);
    rows.labels.truncate(len);
    rows.targets.truncate(len);
    Ok((Graph::new(names, numbers[initial as usize], rows), Some(kept)))
}

fn reach(rows: &Columns, initial: u32, budget: &Budget) -> Result<Vec<bool>, Limit> {
    let mut is_reached = array::zeroed::<bool>(rows.states())?;
    is_reached[initial as usize] = true;
    // A search numbers each state after one that leads to it, so one pass in order finds them all.
    let in_order = (0..rows.states() as u32).take_while(|&state| {
        let is_found = is_reached[state as usize];
        if is_found {
            rows.targets[rows.row(state)].iter().for_each(|&to| is_reached[to as usize] = true);
        }
        is_found
    });
    let done = in_order.count();
    let mut queue = array::zeroed::<u32>(rows.states() - done + 1)?;
    let (mut next, mut len) = (0, 0);
    for state in (done..rows.states()).filter(|&state| is_reached[state]) {
        queue[len] = state as u32;
        len += 1;
    }
    while next < len {
        if next.is_multiple_of(1 << 18) {
            budget.poll()?;
        }
        for &target in &rows.targets[rows.row(queue[next])] {
            queue[len] = target;
            len += usize::from(!std::mem::replace(&mut is_reached[target as usize], true));
        }
        next += 1;
    }
    Ok(is_reached)
}
