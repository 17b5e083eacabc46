//! The tools that print runs in the SEQ format: `exhibitor`, `terminator` and `executor`. And `simulator`.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use karri::{
    Diagnostic, End, FindOptions, Formula, Gap, Halt, Outcome, Outputs, PatternOptions, Report,
    Search, VerifyMethod, Walk, WalkEnd,
};

use super::flags::{Flag, Takes, ignored, read};
use super::job::{Job, Ran};
use super::line::{Line, number};
use super::opening::Subject;
use super::results::{cannot_write, console};
use crate::printer::Printer;
use crate::run;
use crate::simulate::fresh_seed;
use crate::terminal::Terminal;
use crate::view::{Topic, View};

/// The bytes around these two make them comments.
const START: &str = "\x01<initial state>\x02";
const GOAL: &str = "\x01<goal state>\x02";
const DEADLOCK: &str = "<deadlock>";

pub const EXHIBITING: &[Flag] = &[
    read("-bfs -dfs -all -first -case"),
    read("-seqno -depth").taking(Takes::Word),
    // A search that finds nothing always names the labels that had a choice.
    ignored("-conflict"),
];

pub fn say_sequence(job: &mut Job, trace: &[Arc<str>], ends_in_deadlock: bool) {
    job.say(format!("*** diagnostic sequence found at depth {}\n\n{START}", trace.len()));
    job.text.extend(trace.iter().flat_map(|label| ["\"", label, "\"\n"]));
    job.say(if ends_in_deadlock { DEADLOCK } else { GOAL });
}

pub fn exhibit(job: &mut Job, line: &Line, subject: &Subject) -> Ran {
    let [] = line.exactly()?;
    let wide = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
    let sequence = line.number("-seqno")?.map(wide);
    if sequence == Some(0) {
        return Err(line.tool.misuse("`-seqno` counts sequences from 1").into());
    }
    let search = match (line.choice("-all -first"), line.choice("-bfs -dfs")) {
        (Some("-all"), _) => Search::All { max_count: None },
        (_, Some("-dfs")) => Search::DepthFirst,
        _ => Search::Shortest,
    };
    let max_depth = line.number("-depth")?.filter(|&depth| depth > 0).map(wide);
    let (pattern, model) = job.load(&[&subject.path], |loader, budget| {
        let reading = PatternOptions { sequence, is_case_exact: line.has("-case") };
        Ok((loader.pattern(&console("seq"), reading)?, loader.open_within(&subject.path, budget)?))
    })?;
    let mut report =
        model.find(&pattern, FindOptions { search, max_depth }, &job.budget, Outputs::default());
    for (index, found) in report.evidence.iter().enumerate() {
        if index > 0 {
            job.say("[]");
        }
        say_sequence(job, &found.trace, found.end == End::DeadEnd);
    }
    if report.gap.take_if(|gap| *gap == Gap::Depth).is_some() {
        report.outcome = Outcome::Done;
        let message = "there is no match within `-depth`, but the model goes deeper";
        report.diagnostics.push(Diagnostic::warning(message));
    }
    if let Some(limit) = report.omission.as_ref().and_then(crate::json::omission_name) {
        let message = format!("there may be more sequences: a limit ({limit}) ended the list");
        report.diagnostics.push(Diagnostic::warning(message));
    }
    Ok(report)
}

pub fn find_deadlock(job: &mut Job, line: &Line, subject: &Subject) -> Ran {
    if !numbers(line)?.is_empty() {
        let message =
            "`terminator` ignores its numbers: it tries every state, and gives a shortest run";
        job.objections.push(Diagnostic::warning(message));
    }
    let (formulas, model) = job.load(&[&subject.path], |loader, budget| {
        // Unlike `karri deadlock`, this counts the state after `exit`.
        let formulas = loader.formulas(&[Formula::Mcl("[ true* ] < true > true".into())])?;
        Ok((formulas, loader.open_within(&subject.path, budget)?))
    })?;
    let report = model.verify(&formulas, VerifyMethod::Auto, &job.budget, Outputs::default());
    match (&report.outcome, report.results.first().map(|verdict| &verdict.evidence)) {
        (Outcome::Fails, Some(Ok(Some(found)))) => say_sequence(job, &found.trace, true),
        // No output would mean no deadlock.
        (Outcome::Fails, Some(Err(limit))) => {
            return Ok(report.clone().halted(limit.clone().into()));
        }
        _ => {}
    }
    Ok(report)
}

fn numbers(line: &Line) -> Result<Vec<u64>, Diagnostic> {
    let error =
        |word: &Path| line.tool.misuse(format!("`{}` is not a whole number", word.display()));
    line.operands.iter().map(|word| number(word).ok_or_else(|| error(word.as_ref()))).collect()
}

pub fn execute(job: &mut Job, line: &Line, subject: &Subject) -> Ran {
    let (depth, seed) = match numbers(line)?[..] {
        [depth, 1] => (depth, None),
        [depth, 2] => (depth, Some(fresh_seed())),
        [depth, 3] => (depth, Some(0)),
        [depth, 3, seed] => (depth, Some(seed)),
        _ => {
            let help =
                "after the depth, 1 stops at a choice, 2 is random, and 3 SEED repeats a run";
            return Err(Diagnostic::error("`executor` needs a depth and a strategy")
                .help(help)
                .into());
        }
    };
    let model = job.open(&subject.path)?;
    let mut out = BufWriter::new(Printer::new(None, &job.monitor));
    let error = |error: io::Error| cannot_write(&console("seq"), error);
    let remark = seed.map_or(String::new(), |seed| format!("*** the seed is {seed}\n"));
    writeln!(out, "{remark}\n{START}").map_err(error)?;
    let mut print =
        |label: &str| writeln!(out, "\"{label}\"").map_err(|it| Halt::Fault(error(it).into()));
    let walk = Walk { max_steps: Some(depth).filter(|&depth| depth > 0), seed };
    let report = model.walk(walk, &job.budget, &mut print);
    out.flush().map_err(error)?;
    drop(out);
    match report.walk_end {
        Some(WalkEnd::DeadEnd) => job.say(DEADLOCK),
        Some(WalkEnd::Choice) => job.say(format!("{GOAL}\n*** this state has several successors")),
        Some(WalkEnd::Length) => job.say(GOAL),
        None => {}
    }
    Ok(report)
}

/// karri's own simulator, with its own commands.
pub fn simulate(job: &mut Job, line: &Line, subject: &Subject) -> Ran {
    if let Some(word) = line.operands.first() {
        return Err(line.tool.misuse(format!("`{}` is not a flag", word.display())).into());
    }
    let (loader, outputs, view) = (job.begin(&[&subject.path])?, Outputs::default(), &job.view);
    let diagnostics = std::mem::take(&mut job.objections);
    let _ = view.explain(&Report { diagnostics, ..Report::default() }, &mut io::stderr());
    let job = run::Job { loader, outputs, budget: &job.budget, monitor: &job.monitor };
    Terminal::default().run(
        &job,
        &subject.path,
        fresh_seed(),
        &View { topic: Topic::Other, ..view.clone() },
    )
}
