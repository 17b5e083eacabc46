//! The traces that only the command line knows: on standard input, and in what `--json` printed.

use std::io;
use std::path::{Path, PathBuf};

use karri::replay::{Claim, Dialect, Traces};
use karri::{Budget, Diagnostic, Files, Loader, Report, Sources, Span, has_extension};
use serde::Deserialize;

const STANDARD_INPUT: &str = "<stdin>";

/// The fields of a report, or of one formula's result, that tell of a path.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Printed {
    trace: Option<Vec<String>>,
    cycle: Vec<String>,
    dead_end: bool,
    matches: Vec<Vec<String>>,
    results: Vec<Printed>,
}

/// These bytes, whatever the path.
struct Held(Vec<u8>);

impl Files for Held {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.clone())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }
}

pub fn traces(
    path: &Path,
    dialect: &Dialect,
    loader: &Loader,
    budget: &Budget,
) -> Result<Traces, Box<Report>> {
    let (name, bytes) = if path == "-" {
        let mut bytes = Vec::new();
        (Path::new(STANDARD_INPUT), io::copy(&mut io::stdin(), &mut bytes).map(|_| bytes))
    } else if has_extension(path, &["json"]) {
        (path, loader.files.read(path))
    } else {
        return loader.traces(path, dialect, budget);
    };
    let bytes = bytes
        .map_err(|error| Diagnostic::error(format!("cannot read `{}`: {error}", name.display())))?;
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let extension = match text.trim_ascii_start() {
        _ if name == path => return printed(name, text, dialect),
        [b'{', ..] => return printed(name, text, dialect),
        [b'd' | b'D', b'e' | b'E', b's' | b'S', rest @ ..]
            if rest.trim_ascii_start().starts_with(b"(") =>
        {
            "aut"
        }
        [0x89, ..] => "kg",
        start if start.starts_with(b"nets ") => "fc2",
        _ => "",
    };
    Loader { files: &Held(bytes), ..loader.clone() }.traces(
        &name.with_extension(extension),
        dialect,
        budget,
    )
}

fn printed(name: &Path, bytes: &[u8], dialect: &Dialect) -> Result<Traces, Box<Report>> {
    let mut report: Printed =
        serde_json::from_slice(bytes).map_err(|it| mistake(name, bytes, &it))?;
    let dead_end = report.dead_end;
    let matches =
        report.matches.drain(..).map(|it| Printed { trace: Some(it), ..Printed::default() });
    let mut all: Vec<_> = matches.chain(report.results.drain(..)).collect();
    match all.first_mut() {
        Some(first) if first.trace == report.trace => first.dead_end |= dead_end,
        Some(_) => {}
        None => all.push(report),
    }
    all.retain(|it| it.trace.is_some());
    if all.is_empty() {
        let error = Diagnostic::error(format!("`{}` has no `trace`", name.display()));
        return Err(error.help("give the `--json` output of a command that found one").into());
    }
    let mut traces = Traces::default();
    for Printed { trace, cycle, dead_end, .. } in all {
        let claim = if dead_end { Claim::DeadEnd } else { Claim::MaybeEither };
        let added = traces.add(&trace.unwrap_or_default(), &cycle, &dialect.internal, claim);
        added.map_err(|limit| Report::default().halted(limit.into()))?;
    }
    Ok(traces)
}

fn mistake(name: &Path, bytes: &[u8], error: &serde_json::Error) -> Box<Report> {
    let line = bytes.split(|&byte| byte == b'\n').nth(error.line().saturating_sub(1));
    let (line, mut sources) =
        (String::from_utf8_lossy(line.unwrap_or_default()), Sources::default());
    let start = line.floor_char_boundary(error.column().saturating_sub(1));
    let shown = &line[..line.floor_char_boundary(start + 80)];
    let file = sources.add_excerpt(name.display().to_string(), shown, error.line().max(1));
    let message = error.to_string();
    let error = Diagnostic::error(message.split(" at line ").next().unwrap_or_default())
        .at(Span { file, start: start as u32, end: start as u32 }, "")
        .help("give what a command prints with `--json`");
    Box::new(Report { sources: sources.into(), ..Report::default() }.failed(error))
}
