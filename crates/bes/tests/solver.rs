//! The solver against nested fixed-point iteration, and its evidence against the definition.

use karri_bes::{Equation, Evidence, Operand, Operator, Rank, Solver, System};
use karri_lts::{Budget, Limit};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Row = (Equation, Vec<Operand>);

/// A system given by a function. Where that gives nothing, the variable is unknown.
struct Rule<F>(F);

impl<F: Fn(u32) -> Option<Row>> System for Rule<F> {
    type Error = Limit;

    fn equation(&mut self, it: u32, into: &mut Vec<Operand>) -> Result<Option<Equation>, Limit> {
        let (equation, operands) = self.0(it).unzip();
        into.extend(operands.into_iter().flatten());
        Ok(equation)
    }
}

fn listed(rows: &[Row]) -> impl System<Error = Limit> {
    Rule(|variable: u32| rows.get(variable as usize).cloned())
}

fn row(operator: Operator, rank: Rank, operands: &[u32]) -> Row {
    (Equation { operator, rank }, operands.iter().copied().map(Operand::step).collect())
}

fn random_system(seed: u64) -> Vec<Row> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let count = random.random_range(1..if seed.is_multiple_of(4) { 80 } else { 12 });
    let (levels, constants) = (random.random_range(1..4), random.random_range(0.0..0.3));
    let greatest = [0.0, 0.5, 0.5, 1.0][random.random_range(0..4)];
    let mut rows = Vec::new();
    for _ in 0..count {
        let operator = if random.random() { Operator::And } else { Operator::Or };
        let kind = if random.random_bool(greatest) { Rank::greatest } else { Rank::least };
        let rank = kind(random.random_range(0..levels));
        let width = if random.random_bool(constants) { 0 } else { random.random_range(1..4) };
        let operands =
            (0..width).map(|_| Operand::new(random.random_range(0..count), random.random()));
        rows.push((Equation { operator, rank }, operands.collect()));
    }
    rows
}

fn naive_values(rows: &[Row]) -> Vec<bool> {
    fn iterate(rows: &[Row], ranks: &[Rank], values: &mut Vec<bool>) {
        let Some((&rank, inner)) = ranks.split_first() else { return };
        let block = || rows.iter().enumerate().filter(|(_, row)| row.0.rank == rank);
        block().for_each(|(variable, _)| values[variable] = rank.is_greatest());
        loop {
            iterate(rows, inner, values);
            let old = values.clone();
            for (variable, (equation, operands)) in block() {
                let mut operands = operands.iter().map(|it| old[it.variable() as usize]);
                values[variable] = match equation.operator {
                    Operator::And => operands.all(|value| value),
                    Operator::Or => operands.any(|value| value),
                };
            }
            if *values == old {
                return;
            }
        }
    }
    let mut ranks: Vec<_> = rows.iter().map(|row| row.0.rank).collect();
    ranks.sort();
    ranks.dedup();
    let mut values = vec![false; rows.len()];
    iterate(rows, &ranks, &mut values);
    values
}

/// Per variable, the least depth of a proof of `value` without cycles.
fn naive_depths(rows: &[Row], value: bool) -> Vec<Option<u32>> {
    let mut depths = vec![None; rows.len()];
    loop {
        let deepen = |(equation, operands): &Row| {
            let through =
                |it: &Operand| Some(depths[it.variable() as usize]? + u32::from(it.is_step()));
            if equation.operator.decisive() == value {
                operands.iter().filter_map(through).min()
            } else {
                operands.iter().try_fold(0, |deepest, it| Some(deepest.max(through(it)?)))
            }
        };
        let next: Vec<Option<u32>> = rows.iter().map(deepen).collect();
        if std::mem::replace(&mut depths, next) == depths {
            return depths;
        }
    }
}

/// The evidence keeps operands of the system, drops only those it may, and has the value alone.
fn check_evidence(rows: &[Row], evidence: &Evidence, root: u32, value: bool) {
    let spoiler = if value { Operator::Or } else { Operator::And };
    let mut kept = vec![row(spoiler, Rank::least(0), &[]); rows.len()];
    let (mut is_seen, mut pending) = (vec![false; rows.len()], vec![root]);
    while let Some(variable) = pending.pop() {
        if !std::mem::replace(&mut is_seen[variable as usize], true) {
            let (equation, all) = &rows[variable as usize];
            let operands: Vec<_> = evidence.operands(variable).collect();
            if equation.operator.decisive() == value {
                assert!(operands.len() == 1 && all.contains(&operands[0]));
            } else {
                assert_eq!(&operands, all);
            }
            pending.extend(operands.iter().map(|operand| operand.variable()));
            kept[variable as usize] = (*equation, operands);
        }
    }
    assert_eq!(naive_values(&kept)[root as usize], value);
    if let Some(height) = evidence.height(root) {
        assert_eq!(naive_depths(&kept, value)[root as usize], Some(height.depth));
    }
}

#[test]
fn global_values_and_depths_agree_with_iteration() -> Result<(), Limit> {
    let budget = Budget::default();
    for seed in 0..3000 {
        let (rows, mut solver) = (random_system(seed), Solver::default());
        solver.solve_all(&mut listed(&rows), rows.len() as u32, &budget)?;
        let depths = [false, true].map(|value| naive_depths(&rows, value));
        for (variable, value) in (0..).zip(naive_values(&rows)) {
            assert_eq!(solver.value(variable), Some(value), "seed {seed}");
            let evidence = solver.evidence(value, &budget)?;
            let depth = evidence.height(variable).map(|height| height.depth);
            assert_eq!(depth, depths[usize::from(value)][variable as usize], "seed {seed}");
            if variable < 4 {
                check_evidence(&rows, &evidence, variable, value);
            }
        }
    }
    Ok(())
}

#[test]
fn local_values_agree_with_iteration_whatever_the_pauses() -> Result<(), Limit> {
    let budget = Budget::default();
    for seed in 0..3000 {
        let (rows, mut solver) = (random_system(seed), Solver::default());
        let system = &mut listed(&rows);
        for (root, value) in (0..4).zip(naive_values(&rows)) {
            let found = (0..400).find_map(|allowance| {
                solver.solve(system, root, allowance << (seed % 8), &budget).transpose()
            });
            assert_eq!(found, Some(Ok(value)), "seed {seed}");
            let is_least = solver.shorten(system, root, u64::MAX, &budget)?;
            let evidence = solver.evidence(value, &budget)?;
            check_evidence(&rows, &evidence, root, value);
            assert_eq!(is_least, evidence.height(root).is_some(), "seed {seed}");
            if let Some(height) = evidence.height(root) {
                assert_eq!(Some(height.depth), naive_depths(&rows, value)[root as usize]);
            }
        }
    }
    Ok(())
}

#[test]
fn value_is_found_exactly_when_unknown_variables_do_not_matter() -> Result<(), Limit> {
    for seed in 0..3000 {
        let rows = random_system(seed);
        let known = &rows[..rows.len() - rows.len() / 4];
        let [low, high] = [Operator::Or, Operator::And].map(|constant| {
            let mut filled = known.to_vec();
            filled.resize(rows.len(), row(constant, Rank::least(0), &[]));
            naive_values(&filled)[0]
        });
        let found = Solver::default().solve(&mut listed(known), 0, u64::MAX, &Budget::default())?;
        assert_eq!(found, (low == high).then_some(low), "seed {seed}");
    }
    Ok(())
}

#[test]
fn infinite_system_with_a_finite_cyclic_proof_ends() {
    let mut system = Rule(|n| match n {
        500 => Some(row(Operator::Or, Rank::greatest(0), &[501, 0])),
        _ => Some(row(Operator::Or, Rank::greatest(0), &[n + 1])),
    });
    let found = Solver::default().solve(&mut system, 0, u64::MAX, &Budget::default());
    assert_eq!(found, Ok(Some(true)));
}

#[test]
fn infinite_system_with_no_finite_proof_ends_at_a_limit() {
    let mut system = Rule(|n| Some(row(Operator::And, Rank::greatest(0), &[0, n + 1])));
    let budget = Budget { max_memory: 1 << 20, ..Budget::default() };
    assert_eq!(Solver::default().solve(&mut system, 0, u64::MAX, &budget), Err(Limit::Memory));
}

#[test]
fn long_chain_of_alternating_cycles_needs_no_stack() {
    const LAST: u32 = 200_000;
    // X = Y and the next X, as a greatest fixed point; Y = X or Y, as a least one inside it.
    let mut system = Rule(|n: u32| {
        Some(match n % 2 {
            0 => row(Operator::And, Rank::greatest(0), &[n + 1, LAST.min(n + 2)]),
            _ => row(Operator::Or, Rank::least(0), &[n, n - 1]),
        })
    });
    let found = Solver::default().solve(&mut system, 0, u64::MAX, &Budget::default());
    assert_eq!(found, Ok(Some(true)));
}
