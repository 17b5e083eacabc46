//! What is written reads back the same, and its bytes depend on the graph alone.

use std::io::Cursor;

use karri_formats::{Format, GraphWriter, ReadOptions, WriteOptions};
use karri_lts::{Budget, Graph, Labels, Model, Rows, Sink};

use crate::support::*;

const READABLE: [(&str, Format); 3] =
    [("x.aut", Format::Aut), ("x.fc2", Format::Fc2), ("x.kg", Format::Kg)];

/// Writes as a search does: batches of this many states, on two lanes in turn.
fn write_in_batches(graph: &Graph, format: Format, batch: usize) -> Vec<u8> {
    let (mut file, budget, columns) = (Cursor::new(Vec::new()), threads(1), graph.rows());
    let options = WriteOptions { initial: graph.initial_state(), internal: None };
    let writer = GraphWriter::new(graph.labels(), format, options, &mut file, &budget);
    let mut lanes = [writer.lane(), writer.lane()];
    for (turn, first) in (0..graph.states()).step_by(batch).enumerate() {
        let starts = &columns.starts[first..=graph.states().min(first + batch)];
        let ends: Vec<_> = starts[1..].iter().map(|end| (end - starts[0]) as usize).collect();
        let range = starts[0] as usize..starts[ends.len()] as usize;
        let (labels, targets) = (&columns.labels[range.clone()], &columns.targets[range]);
        let rows = Rows { first: first as u32, ends: &ends, labels, targets };
        lanes[turn % 2].prepare(rows);
        lanes[turn % 2].append(rows).unwrap();
    }
    drop(lanes);
    writer.finish().unwrap();
    file.into_inner()
}

fn check(plain: &Plain, formats: &[(&str, Format)]) {
    let graph = plain.graph();
    let backwards = Labels::default();
    for (_, text, _) in plain.transitions.iter().rev() {
        backwards.intern(text);
    }
    let renumbered = plain.graph_with(backwards);
    for &(name, format) in formats {
        let bytes = write(&graph, format, &threads(1)).unwrap();
        assert!(write(&renumbered, format, &threads(4)).unwrap() == bytes, "{name}");
        for batch in [1, 1 << 20] {
            assert!(write_in_batches(&graph, format, batch) == bytes, "{name}");
        }
        let read = read_with(name, &Memory(&bytes), &ReadOptions::default(), &threads(3));
        assert!(Plain::of(&read.unwrap()) == *plain, "{name}");
    }
}

#[test]
fn small_random_graphs() {
    for seed in 0..300 {
        check(&Plain::random(seed, 1 + seed as u32 % 23, seed as usize % 40), &READABLE);
    }
}

#[test]
fn a_random_graph_of_several_blocks() {
    check(&Plain::random(7, 30_000, 140_000), &READABLE);
}

#[test]
fn rows_that_end_at_or_span_the_border_of_a_block() {
    for arms in [65_535, 65_536, 65_537, 270_000] {
        let transitions =
            (0..arms).map(|arm| (1, ["τ", "A"][arm as usize % 2].into(), arm)).collect();
        check(&Plain { initial: 1, states: arms as usize + 1, transitions }, &READABLE[2..]);
    }
}

#[test]
fn more_labels_than_a_block_or_a_cache_holds() {
    let label = |step| format!("{step} {}", "and some more words ".repeat(3));
    let transitions = (0..150_000).map(|step| (step, label(step % 75_000), step + 1)).collect();
    check(&Plain { initial: 0, states: 150_001, transitions }, &[READABLE[0], READABLE[2]]);
}

#[test]
fn limits_stop_readers_and_writers() {
    let graph = Plain::random(3, 2000, 5000).graph();
    let interrupted = Budget::default();
    interrupted.interrupt.store(true, std::sync::atomic::Ordering::Relaxed);
    let small = Budget { max_memory: 30_000, ..Budget::default() };
    for (name, format) in READABLE {
        let bytes = write(&graph, format, &threads(1)).unwrap();
        let read = |budget| read_with(name, &Memory(&bytes), &ReadOptions::default(), budget);
        assert_eq!(read(&interrupted).unwrap_err(), "Cut(Interrupt)");
        assert_eq!(read(&small).unwrap_err(), "Cut(Memory)");
        assert_eq!(write(&graph, format, &interrupted).unwrap_err(), "a limit was reached");
    }
}
