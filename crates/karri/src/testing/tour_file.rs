//! A tour as a `.seq` file, with the comments by which it stays a sound test.
//!
//! Whether another output is allowed at some step depends on the model and on which labels are
//! inputs, and those may be named only when the tour is run. So a tour of a model with choices
//! ends in its graph, as `.kg` in base 64. The first line says so, lest a cut file pass for strict.

use std::io::{self, Cursor, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use karri_formats::{Format, WriteError, write_graph};
use karri_lts::{Budget, Graph, Halt, Label, Model};
use karri_refine::{Bisimulation, minimise};
use karri_testcase::{Direction, Directions};
use karri_tour::{Move, Tour};

use super::test_draft::commit_within;
use crate::draft::Draft;
use crate::{Trace, write_traces};

pub const HEAD: &str = "-- karri tour: the last lines tell `karri test` what else the model allows";
/// Starts each line of an `.io` file.
pub const IO: &str = "-- karri io:";
pub const MODEL: &str = "-- karri model:";
/// Stands for a step of silence, which other readers of the file must not see.
pub const THEN_SILENCE: &str = "-- karri then: silence";
/// The bytes of the model on one line.
const WIDTH: usize = 3 << 10;

pub(super) fn commit(
    draft: Draft,
    tour: &Tour,
    graph: &Graph,
    directions: &Directions,
    budget: &Budget,
) -> Result<(), Halt> {
    let silent = silent_states(graph, directions, budget)?;
    let needs_model = silent.is_none() || !is_spelled_as_usual(graph);
    // A file that needs no other comment stays plain.
    let silent = silent.filter(|_| directions.inputs.is_some() && !needs_model);
    commit_within(draft, budget, |out| {
        if needs_model {
            writeln!(out, "{HEAD}")?;
        }
        write_directions(out, directions)?;
        write_steps(out, tour, graph, silent.as_deref())?;
        if needs_model {
            write_model(out, graph, budget)?;
        }
        Ok(())
    })
}

/// Whether a reader can tell the internal steps without the model.
fn is_spelled_as_usual(graph: &Graph) -> bool {
    let names = graph.labels().table();
    let mut labels = (0..names.count()).map(Label::from_index);
    labels.all(|label| (label == Label::INTERNAL) == ["i", "tau"].contains(&names.text(label)))
}

/// Per state, whether no output is due there. `None` if a right program could leave a run.
fn silent_states(
    graph: &Graph,
    directions: &Directions,
    budget: &Budget,
) -> Result<Option<Vec<bool>>, Halt> {
    let names = graph.labels().table();
    let is_output = |index| {
        let direction = directions.of(names.text(Label::from_index(index)));
        index != Label::INTERNAL.index() && direction != Ok(Direction::Input)
    };
    let is_output: Vec<_> = (0..names.count()).map(is_output).collect();
    let labels = |graph: &Graph, state| graph.rows().labels[graph.rows().row(state)].to_vec();
    let speaks = |labels: &[Label]| labels.iter().any(|label| is_output[label.index()]);

    // This spares most graphs the reduction, which would keep such a choice.
    let has_open_choice = |state| {
        let mut visible = labels(graph, state);
        visible.retain(|&label| label != Label::INTERNAL);
        speaks(&visible) && visible.iter().any(|&label| label != visible[0])
    };
    if (0..graph.states() as u32).any(has_open_choice) {
        return Ok(None);
    }
    let reduced = minimise(graph.clone(), Bisimulation::DivBranching, budget)?;
    let is_silent = |class| {
        let mut labels = labels(&reduced.graph, class);
        labels.sort_unstable_by_key(|label| label.index());
        let are_inputs = !speaks(&labels) && !labels.contains(&Label::INTERNAL);
        let are_distinct = labels.windows(2).all(|pair| pair[0] != pair[1]);
        (labels.len() == 1 || are_inputs && are_distinct).then(|| !speaks(&labels))
    };
    let classes: Option<Vec<_>> = (0..reduced.graph.states() as u32).map(is_silent).collect();
    Ok(classes.map(|classes| reduced.class.iter().map(|&it| classes[it as usize]).collect()))
}

fn write_steps(
    out: &mut impl Write,
    tour: &Tour,
    graph: &Graph,
    silent: Option<&[bool]>,
) -> io::Result<()> {
    let (rows, names) = (graph.rows(), graph.labels().table());
    let lines = |labels: &[&str], out: &mut dyn Write| {
        write_traces(out, &[Trace { labels, cycle: &[], ends_in_deadlock: false }])
    };
    let end = |last: Option<usize>, out: &mut dyn Write| {
        let state = last.map_or(graph.initial_state(), |step| rows.targets[step]);
        let is_silent = silent.is_some_and(|silent| silent[state as usize]);
        if is_silent { writeln!(out, "{THEN_SILENCE}") } else { Ok(()) }
    };
    let (mut known, mut last) = (vec![Vec::new(); names.count()], None);
    for step in tour.moves() {
        let Move::Step(step) = step else {
            end(last.take(), out)?;
            out.write_all(b"[]\n")?;
            continue;
        };
        let label = rows.labels[*last.insert(step as usize)];
        if known[label.index()].is_empty() {
            lines(&[names.text(label)], &mut known[label.index()])?;
        }
        out.write_all(&known[label.index()])?;
    }
    if tour.steps == 0 {
        lines(&[], out)?;
    }
    end(last, out)
}

fn write_directions(out: &mut impl Write, directions: &Directions) -> io::Result<()> {
    let Some(selection) = &directions.inputs else { return Ok(()) };
    writeln!(out, "{IO} {}", if selection.is_all_but { "output" } else { "input" })?;
    let patterns = selection.patterns.iter().map(|pattern| pattern.source().text);
    // A pattern with a line break matches no label that a file can hold.
    let mut patterns = patterns.filter(|pattern| !pattern.contains(['\n', '\r']));
    patterns.try_for_each(|pattern| writeln!(out, "{IO} \"{pattern}\""))
}

fn write_model(out: &mut impl Write, graph: &Graph, budget: &Budget) -> io::Result<()> {
    let mut bytes = Cursor::new(Vec::new());
    write_graph(graph, Format::Kg, None, &mut bytes, budget).map_err(|error| match error {
        WriteError::Io(error) => error,
        WriteError::Cut(_) => io::ErrorKind::OutOfMemory.into(),
    })?;
    let mut lines = bytes.get_ref().chunks(WIDTH).map(|chunk| BASE64_STANDARD.encode(chunk));
    lines.try_for_each(|line| writeln!(out, "{MODEL} {line}"))
}
