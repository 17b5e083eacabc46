//! The `karri` command: reads its arguments, calls the library, and shows the report.

mod arguments;
mod json;
mod machine;
mod monitor;
mod units;
mod view;

use std::time::Instant;

use clap::Parser;
use karri::{Budget, Diagnostic, Loader, Outputs, Report};

use arguments::{Arguments, Command, Search};
use monitor::{Monitor, Phase};
use view::{BAD_INPUT, View};

fn main() {
    let Arguments { command, json, quiet } = Arguments::try_parse().unwrap_or_else(|e| refuse(&e));
    let budget = budget(&command);
    machine::catch_signals(&budget.interrupt);
    let timeout = command.common().timeout.unwrap_or_default();
    let Budget { max_states, max_memory, .. } = budget;
    let view = View { json, quiet, max_states, max_memory, timeout };
    let monitor = Monitor::start(&budget, &view);
    let report = run(&command, &budget, &monitor);
    view.exit_with(&monitor.finish(report))
}

/// Ends with a usage error, or with the help that was asked for.
fn refuse(error: &clap::Error) -> ! {
    let mut options = std::env::args_os().take_while(|argument| argument != "--");
    if error.exit_code() == BAD_INPUT && options.any(|option| option == "--json") {
        let text = error.to_string();
        let first_paragraph = text.trim_start_matches("error: ").split("\n\n").next();
        let words: Vec<_> = first_paragraph.unwrap_or_default().split_whitespace().collect();
        let report = Report::default().failed(Diagnostic::error(words.join(" ")));
        let _ = View { json: true, ..View::default() }.print_result(&report);
    }
    error.exit()
}

fn budget(command: &Command) -> Budget {
    let common = command.common();
    let threads = common.threads.or_else(|| std::thread::available_parallelism().ok());
    Budget {
        threads: threads.map_or(1, |threads| threads.get().min(machine::max_threads())),
        max_states: command.search().and_then(|search| search.max_states).unwrap_or(u64::MAX),
        max_memory: common.max_memory.unwrap_or_else(machine::default_max_memory),
        max_rewrites: match command {
            Command::Eval { rewrites, .. } => rewrites.max_rewrites,
            _ => command.search().and_then(|search| search.rewrites.max_rewrites),
        },
        deadline: common.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
        ..Budget::default()
    }
}

fn run(command: &Command, budget: &Budget, monitor: &Monitor) -> Report {
    let mut include = command.common().include.clone();
    let path = std::env::var_os("KARRI_PATH").unwrap_or_default();
    include.extend(std::env::split_paths(&path).filter(|folder| !folder.as_os_str().is_empty()));
    let loader = Loader { include, ..Loader::default() };
    let (search, graph) = match command {
        Command::Check { files, root, .. } => {
            return Loader { root: root.root.clone(), ..loader }.check(files);
        }
        Command::Eval { file, term, .. } => return loader.eval(file, term, budget),
        Command::Generate { output, search } => (search, output.as_deref()),
        Command::Deadlock(search) => (search, None),
    };
    let Search { model, root, ranges, evidence, .. } = search;
    let opened =
        match (Loader { root: root.root.clone(), ranges: ranges.clone(), ..loader }).open(model) {
            Ok(opened) => opened,
            Err(report) => return *report,
        };
    let outputs = Outputs { graph, evidence: evidence.as_deref() };
    let has_files = outputs.graph.or(outputs.evidence).is_some();
    monitor.enter(if has_files { Phase::SearchingIntoFiles } else { Phase::Searching });
    match command {
        Command::Deadlock(_) => opened.deadlock(budget, outputs),
        _ => opened.generate(budget, outputs),
    }
}
