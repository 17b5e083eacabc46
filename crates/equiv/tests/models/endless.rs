//! Infinite models, limits and faults.

use super::*;

#[test]
fn difference_in_infinite_models_is_found_however_deep() {
    let counter = model(|n| vec![("up", n + 1)]);
    for (depth, relations) in [(3, &Relation::ALL[..]), (100_000, &[Branching, Trace])] {
        let odd = model(|n| vec![(if n == depth { "down" } else { "up" }, n + 1)]);
        for (&relation, method) in relations.iter().flat_map(|it| SEARCHES.map(|m| (it, m))) {
            let reason = reason(ask([&counter, &odd], equal(relation, method), u64::MAX));
            assert_eq!(reason.paths[0].len() as u64, depth);
            // A label for each step of the path, and one for the difference.
            assert_eq!(reason.formula.unwrap().matches('"').count() as u64, 2 * (depth + 1));
        }
    }
}

#[test]
fn finite_model_can_be_included_in_an_infinite_one() {
    let small = graph("0 -up-> 1 -down-> 0");
    let stack = model(|n| {
        [("up", n + 1)].into_iter().chain(n.checked_sub(1).map(|it| ("down", it))).collect()
    });
    let restless = model(|n| vec![("i", n + 1), ("up", 0), ("down", 0)]);
    for (relation, method) in Relation::ALL.into_iter().flat_map(|it| SEARCHES.map(|m| (it, m))) {
        for large in [&stack as &dyn Model, &restless] {
            let comparison = ask([&small, large], included(relation, method), 1_000_000);
            assert_eq!(comparison, Comparison::Related, "{relation} {method}");
        }
    }
}

#[test]
fn endless_internal_path_hides_no_near_difference_and_proves_none() {
    let service = graph("0 -a-> 0");
    let late = model(|n| vec![("i", n + 1), (if n == 5 { "b" } else { "a" }, 0)]);
    let silent = model(|n| vec![("i", n + 1)]);
    for (relation, method) in Relation::ALL.into_iter().flat_map(|it| SEARCHES.map(|m| (it, m))) {
        reason(ask([&late, &service], equal(relation, method), 1000));
        if !matches!(relation, Strong | Simulation | Trace) {
            let comparison = ask([&service, &silent], equal(relation, method), 1000);
            assert_eq!(comparison, Comparison::Halted(Limit::States.into()), "{relation} {method}");
        }
    }
}

#[test]
fn limits_give_no_verdict() {
    let counter = model(|n| vec![("up", n + 1)]);
    let operands = [Operand::Implicit(&counter); 2];
    let interrupted = Budget::default();
    interrupted.interrupt.store(true, std::sync::atomic::Ordering::Relaxed);
    let budgets = [
        (Limit::States, Budget { max_states: 5000, ..Budget::default() }),
        (Limit::Memory, Budget { max_memory: 4 << 20, ..Budget::default() }),
        (Limit::Interrupt, interrupted),
    ];
    for (limit, budget) in budgets {
        for question in Method::ALL.into_iter().flat_map(|m| [equal(Branching, m), equal(Trace, m)])
        {
            assert_eq!(
                compare(operands, question, &budget),
                Comparison::Halted(limit.clone().into())
            );
        }
    }
}

#[test]
fn fault_is_reported_with_its_side_and_trace() {
    let faulty = model(|n| vec![(["a", "i", "b", "fault"][n as usize], n + 1)]);
    let sound = graph("0 -a-> 1 -i-> 2 -b-> 3");
    for (relation, method) in Relation::ALL.into_iter().flat_map(|it| Method::ALL.map(|m| (it, m)))
    {
        let Comparison::Halted(halted) = ask([&sound, &faulty], equal(relation, method), 99) else {
            panic!("{relation} {method} gave a verdict");
        };
        assert!(matches!(halted.halt, Halt::Fault(_)));
        assert_eq!(halted.side, Some(Side::Second));
        assert_eq!(halted.trace.unwrap(), ["a", "i", "b"]);
    }
}

#[test]
fn verdict_beside_a_fault_holds_whatever_the_faulty_state_does() {
    let mut counts = [0; 2];
    for seed in 0..200 {
        let [first, second] = random::graph_pair(seed);
        let broken = seed as usize % second.state_count();
        let steps = |state: u64| -> Steps {
            let known =
                |label| ["i", "a", "b", "c", "d"].into_iter().find(|&it| it == label).unwrap();
            let steps = second.successors(state as usize).map(|(it, to)| (known(it), to as u64));
            steps.chain((state as usize == broken).then_some(("fault", 0))).collect()
        };
        let stopped =
            NaiveGraph::from_transitions(second.transitions().filter(|it| it.0 != broken));
        for (relation, twin) in Relation::ALL.into_iter().zip(naive::Relation::ALL) {
            let question =
                Question { relation, is_preorder: seed % 2 == 0, method: Method::OnTheFly };
            let comparison = ask([&first.to_graph(), &model(steps)], question, u64::MAX);
            counts[usize::from(matches!(comparison, Comparison::Halted(_)))] += 1;
            if let Comparison::Halted(halted) = comparison {
                assert!(halted.side == Some(Side::Second) && halted.trace.is_some(), "seed {seed}");
                continue;
            }
            for mended in [&second, &stopped] {
                let expected = naive::are_related(&first, mended, twin, question.is_preorder);
                assert_eq!(comparison == Comparison::Related, expected, "seed {seed}");
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}

#[test]
fn threads_change_nothing() {
    let tree = |odd: u64| {
        model(move |n| vec![("a", 2 * n + 1), (if n == odd { "c" } else { "b" }, 2 * n + 2)])
    };
    let (first, second) = (tree(u64::MAX), tree(60_000));
    let [alone, together] = [1, 4].map(|threads| {
        let operands = [Operand::Implicit(&first), Operand::Implicit(&second)];
        reason(compare(
            operands,
            equal(Strong, Method::Auto),
            &Budget { threads, ..Budget::default() },
        ))
    });
    assert_eq!(alone.paths[0].len(), 15);
    assert_eq!(alone, together);
}
