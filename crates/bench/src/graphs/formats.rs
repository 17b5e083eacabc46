//! How fast `.aut` is read, and how small and how fast `.kg` is beside it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::Source;
use super::figure::{Figure, Ratios};
use super::source::Stored;
use super::timer::Timer;
use crate::report::{Table, count, duration, geometric_mean};

pub fn read(graphs: &[Stored], timer: &Timer) -> Result<Table> {
    let mut table = Table::new(
        "Reading `.aut` on one thread",
        &["Graph", "Bytes", "karri", "karri, MB/s", "`wc -l`, MB/s", "`wc -l`'s time / karri's"],
    );
    let (mut ratios, mut speeds) = (Ratios::default(), Vec::new());
    for graph in graphs {
        eprintln!("{}: reading", graph.source);
        let karri = load(graph, &graph.path, Some(1), timer)?;
        let lines = timer.seconds(graph, || {
            let mut wc = Command::new("wc");
            wc.arg("-l").arg(&graph.path);
            wc
        })?;
        let speed = |seconds| (graph.bytes as f64 / 1e6 / seconds) as u64;
        table.row([
            graph.source.to_string(),
            count(graph.bytes),
            duration(karri),
            count(speed(karri)),
            count(speed(lines)),
            ratios.add(graph, Some(Figure::exact(lines / karri))),
        ]);
        speeds.extend(graph.is_large().then_some((speed(karri), graph)));
    }
    if let Some((least, graph)) = speeds.iter().min_by_key(|entry| entry.0) {
        let mean = geometric_mean(&Vec::from_iter(speeds.iter().map(|entry| entry.0 as f64)));
        let name = &graph.source;
        table.note(format!(
            "Large graphs: geometric mean {mean:.0} MB/s, least {least} (`{name}`)."
        ));
    }
    ratios.summarise("Beside `wc -l`", &mut table);
    Ok(table)
}

pub fn kg(graphs: &[Stored], timer: &Timer) -> Result<Table> {
    let mut table = Table::new(
        "`.kg` against `.aut`",
        &[
            "Graph",
            "`.aut`, bytes a transition",
            "`.kg`, bytes a transition",
            "Loading `.aut`",
            "Loading `.kg`",
            "`.aut` / `.kg`",
            "The same on one thread",
        ],
    );
    let (karri, mut sizes) = (&timer.runner.karri, Vec::new());
    let (mut parallel, mut serial) = (Ratios::default(), Ratios::default());
    for graph in graphs {
        eprintln!("{}: .kg", graph.source);
        let folder = TempDir::new_in(&timer.runner.scratch)?;
        let binary = folder.path().join("graph.kg");
        timer.finish(graph, karri.convert(&graph.path, &binary))?;
        let (kept, _) = karri.explore("info", &binary, None, None)?;
        ensure!(kept == graph.size, "{} has {}, but its .kg {kept}", graph.source, graph.size);

        let both = |threads| -> Result<_> {
            Ok((load(graph, &graph.path, threads, timer)?, load(graph, &binary, threads, timer)?))
        };
        let ((aut, kg), alone) = (both(None)?, both(Some(1))?);
        let each = |bytes: u64| bytes as f64 / graph.size.transitions.max(1) as f64;
        let size = each(fs::metadata(&binary)?.len());
        let mut row = vec![
            graph.source.to_string(),
            format!("{:.1}", each(graph.bytes)),
            format!("{size:.2}"),
            duration(aut),
            duration(kg),
        ];
        row.push(parallel.add(graph, Some(Figure::exact(aut / kg))));
        row.push(serial.add(graph, Some(Figure::exact(alone.0 / alone.1))));
        table.row(row);
        sizes.extend((!matches!(graph.source, Source::Made(_))).then_some((size, graph)));
    }
    if let Some((most, graph)) = sizes.iter().max_by(|one, other| one.0.total_cmp(&other.0)) {
        let mean = geometric_mean(&Vec::from_iter(sizes.iter().map(|entry| entry.0)));
        table.note(format!(
            "Bytes a transition, families and files: geometric mean {mean:.2}, most {most:.2} (`{}`).",
            graph.source
        ));
    }
    parallel.summarise("Loading", &mut table);
    serial.summarise("Loading on one thread", &mut table);
    Ok(table)
}

/// The seconds that karri takes to read a file that holds `graph`.
fn load(graph: &Stored, file: &Path, threads: Option<u32>, timer: &Timer) -> Result<f64> {
    timer.seconds(graph, || timer.runner.karri.check(file, threads))
}
