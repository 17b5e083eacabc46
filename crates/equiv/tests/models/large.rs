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

/// A queue of one-bit cells, whose internal steps move the bits along.
fn queue(cells: u32, sticks_when_all_ones: bool) -> impl Model {
    model(move |state| {
        let cell = |place: u32| state / 3u64.pow(place) % 3;
        let mut steps = Steps::new();
        if cell(0) == 0 {
            steps.extend([("put 0", state + 1), ("put 1", state + 2)]);
        }
        for place in (1..cells).filter(|&place| cell(place) == 0 && cell(place - 1) != 0) {
            steps.push(("i", state + 2 * cell(place - 1) * 3u64.pow(place - 1)));
        }
        let last = cell(cells - 1);
        if last != 0 && !(sticks_when_all_ones && state == 3u64.pow(cells) - 1) {
            let label = ["get 0", "get 1"][last as usize - 1];
            steps.push((label, state - last * 3u64.pow(cells - 1)));
        }
        steps
    })
}

#[test]
fn deep_missing_trace_is_a_reason_for_every_preorder() {
    let models = [queue(8, false), queue(8, true)];
    for relation in [Trace, WeakTrace, Simulation, Safety, Branching] {
        let question = included(relation, Method::Partition);
        let reason = reason(ask([&models[0], &models[1]], question, u64::MAX));
        assert_eq!((reason.ability, reason.cause), (action("get 1"), Cause::Trace), "{relation}");
        assert_eq!(reason.paths[0].iter().filter(|label| *label == "put 1").count(), 8);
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
