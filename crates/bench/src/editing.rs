//! The section of the report on editing: `check`, `fmt` and each answer of `lsp`, on long files.

mod client;
mod texts;

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;

use self::client::Client;
use self::texts::{LANGUAGES, Language};
use crate::measure::capture;
use crate::report::{Table, count, duration, times};
use crate::runner::Runner;

const LINES: [usize; 2] = [5_000, 50_000];

/// Each with its method, and the part of its answer that must not be empty.
const ANSWERS: [(&str, &str, &str); 10] = [
    ("Definition", "definition", "/0"),
    ("References", "references", "/1"),
    ("Highlights", "documentHighlight", "/1"),
    ("Hover", "hover", "/contents"),
    ("Completion", "completion", "/items/0"),
    ("Outline", "documentSymbol", "/0/children/0"),
    ("Colours of the file", "semanticTokens/full", "/data/0"),
    ("Colours of 60 lines", "semanticTokens/range", "/data/0"),
    ("Formatting", "formatting", "/0"),
    ("Renaming", "rename", "/changes"),
];

type Times = Vec<(&'static str, f64)>;

pub fn table(runner: &Runner) -> Result<Table> {
    let (mut titles, mut columns) = (vec!["Answer".to_owned()], Vec::new());
    for language in &LANGUAGES {
        titles.extend(LINES.map(|it| format!("{}, {} lines", language.name, count(it as u64))));
        titles.push("Growth".into());
        columns.push([measure(language, LINES[0], runner)?, measure(language, LINES[1], runner)?]);
    }
    let mut table = Table::new("Editing", &Vec::from_iter(titles.iter().map(String::as_str)));
    for (row, &(name, _)) in columns[0][0].iter().enumerate() {
        let cells = columns.iter().flat_map(|[short, long]| {
            let (short, long) = (short[row].1, long[row].1);
            [duration(short), duration(long), times(long / short)]
        });
        table.row([name.to_owned()].into_iter().chain(cells));
    }
    table.note(format!(
        "Medians of {} runs. An editor's answer is timed from an edit, so it \
         includes a new analysis of the whole file.",
        runs(runner)
    ));
    Ok(table)
}

fn measure(language: &Language, lines: usize, runner: &Runner) -> Result<Times> {
    let (path, text) = (runner.scratch.join(language.file), language.text(lines));
    let mut times = Times::new();
    for (name, command) in [("`karri check`", "check"), ("`karri fmt`", "fmt")] {
        let run = || {
            fs::write(&path, &text)?;
            Ok(capture(Command::new(&runner.karri.binary).arg(command).arg(&path))?.1.seconds)
        };
        times.push((name, median(runner, run)?));
    }

    let mut client = Client::open(&runner.karri.binary, &path, &text)?;
    let (line, character) = Language::cursor(&text);
    let errors = || {
        let start = Instant::now();
        client.insert(line, "? ")?;
        let (report, end) = client.diagnostics()?;
        ensure!(report.is_array() && report != json!([]), "the broken text has no error");
        client.remove(line, 2)?;
        let (report, _) = client.diagnostics()?;
        ensure!(report == json!([]), "the text is not clean: {}", report[0]);
        Ok((end - start).as_secs_f64())
    };
    times.push(("Errors", median(runner, errors)?));
    let line_start = |line| json!({"line": line, "character": 0});
    let request = json!({
        "position": {"line": line, "character": character + 1},
        "range": {"start": line_start(line), "end": line_start(line + 60)},
        "context": {"includeDeclaration": true},
        "options": {"tabSize": 3, "insertSpaces": true},
        "newName": "Renamed",
    });
    for (name, method, part) in ANSWERS {
        let answer = || {
            let start = Instant::now();
            client.insert(line - 1, " ")?;
            let (answer, end) = client.ask(method, request.clone())?;
            ensure!(answer.pointer(part).is_some(), "`{method}` gave {answer}");
            Ok((end - start).as_secs_f64())
        };
        times.push((name, median(runner, answer)?));
    }
    client.close()?;
    Ok(times)
}

/// They are short, and so noisy.
fn runs(runner: &Runner) -> u32 {
    3 * runner.repeats
}

fn median(runner: &Runner, mut run: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut times = (0..runs(runner)).map(|_| run()).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}
