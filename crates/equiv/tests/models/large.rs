//! Stored graphs that are deep, wide, or rich in pairs.

use super::*;

/// The graph with a loop `extra` on its last state.
fn with_extra_loop(graph: &Graph) -> Graph {
    let (names, last) = (graph.labels().clone(), graph.states() as u32 - 1);
    let extra: (u32, Label, u32) = (last, names.intern("extra"), last);
    let rows = Columns::from_transitions(graph.states(), graph.rows().iter().chain([extra]));
    Graph::new(names, 0, rows.unwrap())
}

#[test]
fn large_shapes_need_neither_a_stack_nor_quadratic_time() {
    use Shape::*;
    for shape in [Chain, DistinctChain, InternalChain, AlternatingChain, InternalCycle] {
        let plain = shape.graph(30_000);
        let extended = with_extra_loop(&plain);
        for relation in Relation::ALL {
            let ask = |graphs: [&Graph; 2], question| {
                compare(graphs.map(Operand::Stored), question, &Budget::default())
            };
            assert_eq!(
                ask([&plain, &extended], included(relation, Method::Auto)),
                Comparison::Related
            );
            let reason = reason(ask([&plain, &extended], equal(relation, Method::Auto)));
            assert_eq!((reason.able, reason.ability), (Side::Second, action("extra")));
            let length = if shape == InternalCycle { 1 } else { plain.states() - 1 };
            assert_eq!(reason.paths[1].len(), length, "{shape:?} {relation}");
        }
    }
}

#[test]
fn graphs_with_too_many_pairs_still_get_a_reason() {
    let random =
        RandomGraph { states: 5000, transitions: 20_000, visible_labels: 2, internal_percent: 10 };
    for plain in [Shape::Comb.graph(5000), Shape::InternalStar.graph(5000), random.graph(1)] {
        let extended = with_extra_loop(&plain);
        for question in [
            equal(Strong, Method::Auto),
            equal(WeakTrace, Method::Auto),
            included(Branching, Method::Auto),
        ] {
            // It leaves the game no room, so the others must answer.
            let budget = Budget { max_memory: 32 << 20, ..Budget::default() };
            let reason =
                reason(compare([&extended, &plain].map(Operand::Stored), question, &budget));
            assert!(reason.paths[0].len() <= plain.states());
            assert!(reason.cause == Cause::Choice || reason.ability == action("extra"));
        }
    }
}
