//! The sections of the report on `testgen` and `trace`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use karri_lts::Action;
use serde_json::Value;

use crate::checkout;
use crate::family::Instance;
use crate::graphs::Source;
use crate::measure::{self, Cost, best_of, capture};
use crate::report::{Table, count, duration, megabytes, times};
use crate::runner::Runner;

/// Where in a random run the three labels of a purpose are.
const MILESTONES: [usize; 3] = [10, 30, 60];

/// Of about a million transitions, and two a tenth as large.
const TOURED: [&str; 11] = [
    "scheduler:10",
    "scheduler:13",
    "philosophers:10",
    "chain:9",
    "fifo:12",
    "window:3",
    "snoop:6",
    "table:10",
    "random:25000",
    "random:250000",
    "tree:500000",
];

/// All but the last are deterministic.
const WALKED: [&str; 4] = ["fifo:13", "philosophers:13", "table:13", "jobs:7"];

/// Examples with hidden steps.
const PROTOCOLS: [&str; 2] = ["cashpoint.lnt", "abp.lotos"];

const LENGTHS: [u64; 2] = [1_000_000, 10_000_000];

/// Infinite, and a trace of it need repeat no label.
const ECHO: &str = "specification Echo [PUT, GET] : noexit
library NaturalNumber endlib
behaviour Echo [PUT, GET] where
process Echo [PUT, GET] : noexit := PUT ?n : Nat; GET !n; Echo [PUT, GET] endproc
endspec
";

pub fn purposes(instances: &[Instance], runner: &mut Runner) -> Result<Table> {
    let mut table = Table::new(
        "One test case",
        &["Model", "States", "Inputs", "Explored", "Test's states", "Time", "Counting / test"],
    );
    let (run, purpose) = (runner.scratch.join("run.seq"), runner.scratch.join("purpose.aut"));
    for &instance in instances {
        let (size, counting) = runner.count(instance, 2)?;
        let model = runner.lotos_file(instance)?;
        write_run(&model, 1000, &run, runner)?;
        let text = fs::read_to_string(&run)?;
        let lines = text.lines().take_while(|&line| line != "[]");
        let labels = lines.filter_map(|line| line.strip_prefix('"')?.strip_suffix('"'));
        let labels = Vec::from_iter(labels.filter(|&label| label != "i"));
        fs::write(&purpose, purpose_along(&labels))?;

        let input =
            format!("{}.*", Action::first_word(labels[0]).trim_end_matches(char::is_numeric));
        let mut karri = runner.karri.command("testgen", &model);
        karri.arg("--purpose").arg(&purpose).args(["--input", &input, "-o"]);
        let (report, cost) = timed(karri.arg(runner.scratch.join("test.aut")), runner)?;
        let abridged = if report["abridged"] == true { ", abridged" } else { "" };
        table.row([
            instance.to_string(),
            count(size.states),
            format!("`{input}`"),
            count(number(&report, "states")?),
            count(number(&report, "test_states")?) + abridged,
            duration(cost.seconds),
            times(counting.seconds / cost.seconds),
        ]);
    }
    Ok(table)
}

/// A run that ends early gives its last label in place of the later milestones.
fn purpose_along(run: &[&str]) -> String {
    let mut steps = MILESTONES.map(|step| step.min(run.len() - 1)).to_vec();
    steps.dedup();
    let last = steps.len();
    let mut text = format!("des (0, {0}, {0})\n({last}, ACCEPT, {last})\n", last + 1);
    for (state, step) in steps.into_iter().enumerate() {
        text += &format!("({state}, \"{}\", {})\n", run[step], state + 1);
    }
    text
}

pub fn tours(runner: &Runner) -> Result<Table> {
    let mut table =
        Table::new("Tours", &["Graph", "Transitions", "Steps", "Resets", "Time", "Peak memory"]);
    for name in TOURED {
        eprintln!("{name}: karri testgen --tour");
        let graph = Source::named(name)?.store(runner)?;
        let mut karri = runner.karri.command("testgen", &graph.path);
        let (report, cost) =
            timed(karri.args(["--tour", "-o"]).arg(runner.scratch.join("tour.seq")), runner)?;
        let mut row = vec![name.to_owned()];
        for field in ["transitions", "steps", "resets"] {
            row.push(count(number(&report, field)?));
        }
        table.row(row.into_iter().chain([duration(cost.seconds), megabytes(cost.peak_bytes)]));
    }
    Ok(table)
}

pub fn traces(runner: &Runner) -> Result<Table> {
    let mut table = Table::new(
        "Checking traces",
        &["Model", "Million labels a second", "Memory, 1M steps", "Memory, 10M steps"],
    );
    let trace = runner.scratch.join("trace.seq");
    let mut add = |name: &str, model: &Path, write: &dyn Fn(u64) -> Result<()>| {
        eprintln!("{name}: karri trace");
        let [short, long] = LENGTHS.map(|steps| {
            write(steps)?;
            timed(runner.karri.command("trace", model).arg(&trace), runner)
        });
        let ((_, short), (report, long)) = (short?, long?);
        table.row([
            name.to_owned(),
            format!("{:.1}", number(&report, "valid_steps")? as f64 / long.seconds / 1e6),
            megabytes(short.peak_bytes),
            megabytes(long.peak_bytes),
        ]);
        anyhow::Ok(())
    };
    let graph = Source::named("table:10")?.store(runner)?.path;
    let mut models = vec![("table:10 as a graph".to_owned(), graph)];
    for name in WALKED {
        models.push((name.to_owned(), runner.lotos_file(name.parse()?)?));
    }
    for name in PROTOCOLS {
        models.push((format!("`{name}`"), checkout().join("examples").join(name)));
    }
    for (name, model) in &models {
        add(name, model, &|steps| write_run(model, steps, &trace, runner))?;
    }
    let echo = runner.scratch.join("echo.lotos");
    fs::write(&echo, ECHO)?;
    add("`PUT ?n : Nat; GET !n`, each value new", &echo, &|steps| {
        let mut file = BufWriter::new(File::create(&trace)?);
        (0..steps / 2).try_for_each(|n| writeln!(file, "\"PUT !{n}\"\n\"GET !{n}\""))?;
        Ok(file.flush()?)
    })?;
    Ok(table)
}

fn write_run(model: &Path, steps: u64, file: &Path, runner: &Runner) -> Result<()> {
    measure::run(runner.karri.random_run(model, steps).stdout(File::create(file)?)).map(drop)
}

/// The report of a command that must succeed, and the cost of its best run.
fn timed(karri: &mut Command, runner: &Runner) -> Result<(Value, Cost)> {
    let (report, cost) = best_of(runner.repeats, || capture(karri))?;
    Ok((serde_json::from_str(&report)?, cost))
}

fn number(report: &Value, field: &str) -> Result<u64> {
    report[field].as_u64().with_context(|| format!("karri's report has no `{field}`: {report}"))
}
