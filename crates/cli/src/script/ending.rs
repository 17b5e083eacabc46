//! The end of a script: its last words, its JSON object and its exit status.

use std::io::{self, Write};

use karri::{Outcome, Report};
use karri_script::{Message, Record, Run};
use serde::Serialize;

use crate::events;
use crate::json::verdict_and_limit;
use crate::view::{BAD_INPUT, View};

#[derive(Serialize)]
struct Object<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
    /// That of the script's own `exit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<i32>,
    statements: &'a [Record],
    output: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    errors: &'a [Message],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [Message],
}

/// `svl` has the statuses of CADP's commands: either verdict is a success, and a shell line that
/// fails is the script's own business.
pub fn exit(script: &str, run: &Run, output: Vec<u8>, view: &View) -> ! {
    let (outcome, is_svl) = (run.outcome(), view.tool.is_some());
    let mut errors = run.errors.clone();
    // With standard error gone, there is nobody to tell.
    let mut words = Vec::new();
    if let Outcome::Inconclusive(_) = outcome {
        let line = run.line.map_or(String::new(), |line| format!(":{line}"));
        let _ = write!(words, "{script}{line}: ");
        let _ = view.explain(&Report { outcome: outcome.clone(), ..Report::default() }, &mut words);
    } else if let Some(tool) = run.failed_tools.first().filter(|_| !is_svl) {
        let message = format!("`{tool}` failed in a shell line of `{script}`");
        let _ = writeln!(words, "error: {message}");
        errors.push(Message { file: None, line: None, column: None, message, help: None });
    }
    let _ = io::stderr().write_all(&words);
    let mut status = match (run.stop, run.status, &outcome) {
        (Some(stop), ..) => stop.status(),
        (_, Some(own), _) => own,
        (.., Outcome::Error) if !is_svl => BAD_INPUT,
        (.., Outcome::Fails) if !is_svl => 1,
        _ => 0,
    };
    if view.json || events::are_on() {
        let (verdict, limit) = verdict_and_limit(&outcome, None);
        let (statements, output) = (&run.records, &String::from_utf8_lossy(&output));
        let (errors, warnings) = (&errors, &run.warnings);
        let object =
            Object { verdict, limit, status: run.status, statements, output, errors, warnings };
        let text = serde_json::to_string(&object).expect("its keys are strings");
        let written = match events::are_on() {
            true => events::tell_script(text),
            false => writeln!(io::stdout(), "{text}"),
        };
        if let Err(error) = written
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            let _ = writeln!(io::stderr(), "error: cannot write the result: {error}");
            status = BAD_INPUT;
        }
    }
    if let Some((tool, stop)) = view.tool.zip(run.stop) {
        karri_script::tool_failed(tool, stop);
    }
    std::process::exit(status)
}
