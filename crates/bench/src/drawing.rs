//! The section of the report on `draw`, beside Graphviz.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::graphs::{Source, Stored};
use crate::karri::reported_size;
use crate::measure::{best_of, is_on_path, run_within};
use crate::report::{Table, count, duration, times};
use crate::runner::Runner;

/// Of about 50, 500 and 5,000 states.
const GRAPHS: [&str; 10] = [
    "table:3",
    "random:50",
    "jobs:2",
    "snoop:3",
    "tree:256",
    "random:500",
    "table:7",
    "snoop:4",
    "tree:2048",
    "random:5000",
];

/// Each with its layout and its file.
const DRAWINGS: [(&str, &str, &str); 3] = [
    ("Layered, SVG", "layered", "drawing.svg"),
    ("Layered, PDF", "layered", "drawing.pdf"),
    ("Diamonds, SVG", "diamonds", "drawing.svg"),
];

const DOT_SECONDS: u32 = 20;

pub fn table(runner: &Runner) -> Result<Table> {
    let drawings = DRAWINGS.map(|(title, ..)| title);
    let columns = [&["Graph", "States", "Transitions"], &drawings[..], &["`dot`", "`dot` / karri"]];
    let mut table = Table::new("Drawing", &columns.concat());
    for name in GRAPHS {
        eprintln!("{name}: karri draw");
        let graph = Source::named(name)?.store(runner)?;
        let mut seconds = Vec::new();
        for (_, layout, file) in DRAWINGS {
            seconds.push(draw(&graph, layout, &runner.scratch.join(file), runner)?);
        }
        let mut row = vec![name.into(), count(graph.size.states), count(graph.size.transitions)];
        row.extend(seconds.iter().copied().map(duration));
        if is_on_path("dot", "-V") {
            let (is_done, dot) = dot(&graph, runner)?;
            let bound = if is_done { "" } else { "over " };
            row.extend([duration(dot), times(dot / seconds[0])].map(|it| format!("{bound}{it}")));
        }
        table.row(row);
    }
    Ok(table)
}

fn draw(graph: &Stored, layout: &str, file: &Path, runner: &Runner) -> Result<f64> {
    let (size, cost) = best_of(runner.repeats, || {
        let mut karri = runner.karri.command("draw", &graph.path);
        reported_size(karri.args(["--layout", layout, "-o"]).arg(file))
    })?;
    ensure!(size.states == graph.size.states, "karri drew {size} of {}", graph.size);
    Ok(cost.seconds)
}

/// Whether Graphviz ended in time, and after how many seconds.
fn dot(graph: &Stored, runner: &Runner) -> Result<(bool, f64)> {
    let file = runner.scratch.join("drawing.dot");
    runner.karri.explore("convert", &graph.path, None, Some(&file))?;
    let mut dot = Command::new("dot");
    let (status, cost) = run_within(dot.args(["-Tsvg", "-O"]).arg(file), DOT_SECONDS, &[0])?;
    Ok((status.is_some(), cost.seconds))
}
