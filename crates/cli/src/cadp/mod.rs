//! `karri cadp TOOL`: CADP's command names, flags and output lines, as a view of the library.
//!
//! [`tools`] lists the tools. Each has a table of flags, and a function from its [`line::Line`] to
//! a report. A [`job::Job`] does what they share: limits, messages, and the care of old results.

mod aldebaran;
mod conversion;
mod drawing;
mod flags;
mod generation;
mod information;
mod job;
mod line;
mod links;
mod listing;
mod opening;
mod results;
mod sequences;
mod settings;
mod shapes;
mod sources;
mod suffixes;
mod testing;
mod tools;
mod verdicts;

use std::ffi::OsString;
use std::path::Path;

use karri::Diagnostic;

pub use job::conclude;
pub use links::{make_links, names};
pub use settings::{Limits, Settings};
pub use sources::version_line;

use job::Job;
use tools::{Action, Place, Tool};

/// Runs a tool and exits, if the program has the name of one or its first argument is `cadp`.
pub fn run_if_called() {
    let words: Vec<OsString> = std::env::args_os().collect();
    let program = words.first().and_then(|path| Path::new(path).file_name()?.to_str());
    let program = program.map(|name| name.trim_end_matches(std::env::consts::EXE_SUFFIX));
    if let Some(tool) = program.and_then(tools::named).filter(|tool| tool.place() == Place::Path) {
        start(tool, &words[1..]);
    }
    if words.get(1).is_some_and(|word| word == "cadp") {
        match words.get(2).and_then(|word| tools::named(word.to_str()?)) {
            Some(tool) => start(tool, &words[3..]),
            None => Job::run("karri cadp", |job| listing::without_tool(job, &words[2..])),
        }
    }
}

fn start(tool: &'static Tool, words: &[OsString]) -> ! {
    let Tool { name, usage, .. } = *tool;
    match tool.action {
        Action::Whole(run) => run(words),
        Action::Command(run) => Job::run(name, |job| {
            let line = job.read(tool, words)?;
            run(job, &line)
        }),
        Action::Open(suffix) => Job::run(name, |job| opening::open(job, tool, suffix, words)),
        Action::Program(_) => Job::run(name, |job| {
            if words.iter().any(|word| word == "-help" || word == "--help") {
                job.read(tool, words)?;
            }
            let help = format!("write `bcg_open GRAPH {name} {usage}`, or use `lnt.open`");
            Err(Diagnostic::error(format!("`{name}` needs a model to run on")).help(help).into())
        }),
        Action::Missing(_) => Job::run(name, |_| Err(tool.absence().into())),
    }
}
