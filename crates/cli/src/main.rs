//! The `karri` command: reads its arguments, calls the library, and shows the report.

mod arguments;
mod browse;
mod cadp;
mod compile;
mod coverage;
mod directions;
mod draw;
mod events;
mod exhibits;
mod expand;
mod format;
mod formulas;
mod json;
mod labels;
mod lsp;
mod machine;
mod methods;
mod monitor;
mod options;
mod pattern;
mod printer;
mod random;
mod reason;
mod replay;
mod run;
mod script;
mod simulate;
mod steps;
mod supervision;
mod survey;
mod terminal;
mod test;
mod testgen;
mod text;
mod tour;
mod trace;
mod ui;
mod units;
mod validation;
mod verdicts;
mod view;
mod xref;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};
use karri::{Budget, Diagnostic, Report};

use arguments::{Arguments, Command};
use monitor::Monitor;
use printer::Kept;
use view::{BAD_INPUT, Topic, View};

fn main() {
    cadp::run_if_called();
    script::run_if_called();
    let matches = Arguments::command().try_get_matches().unwrap_or_else(|error| refuse(&error));
    let Arguments { command, json, quiet, supervision } =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|error| refuse(&error));
    let (_, matches) = matches.subcommand().expect("a command is required");
    supervision.begin();
    let command = match command {
        Command::Run(script) => script.run(matches, json, quiet, supervision),
        Command::Lsp(server) => server.run(),
        Command::Ui(workbench) => workbench.run(quiet),
        Command::Cadp { .. } => {
            let message = "`cadp` must be the first word; its tools take `KARRI_OPTIONS`";
            refuse(&Arguments::command().error(ErrorKind::ArgumentConflict, message))
        }
        Command::Test(ref test) if supervision.is_confined() => {
            test.require_agreement(supervision.agreement.as_deref());
            command
        }
        other => other,
    };
    let budget = budget(&command);
    machine::return_freed_arrays();
    machine::catch_signals(&budget.interrupt);
    let timeout = command.common().timeout.unwrap_or_default();
    let Budget { max_states, max_memory, .. } = budget;
    let topic = command.topic();
    let kept = (json && topic == Topic::Output).then(Kept::default);
    let view = View { json, quiet, topic, kept, max_states, max_memory, timeout, tool: None };
    let monitor = Monitor::start(&budget, &view);
    let report = run::run(&command, matches, &budget, &view, &monitor);
    view.exit_with(&monitor.finish(report))
}

/// Ends with a usage error, or with the help that was asked for.
fn refuse(error: &clap::Error) -> ! {
    let mut options = std::env::args_os().take_while(|argument| argument != "--");
    if error.exit_code() == BAD_INPUT && options.any(|option| option == "--json") {
        let report = Report::default().failed(Diagnostic::error(usage_error(error)));
        let _ = View { json: true, ..View::default() }.print_result(&report);
    }
    error.exit()
}

/// Its first paragraph, on one line.
fn usage_error(error: &clap::Error) -> String {
    let text = error.to_string();
    let first_paragraph = text.trim_start_matches("error: ").split("\n\n").next();
    first_paragraph.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn budget(command: &Command) -> Budget {
    let max_rewrites = match command {
        Command::Eval { rewrites, .. } => rewrites.max_rewrites,
        _ => command.search().and_then(|search| search.rewrites.max_rewrites),
    };
    command.common().budget(command.reading().and_then(|reading| reading.max_states), max_rewrites)
}
