//! The dialogue with the workbench: one JSON text a line, and one answer to each.
//!
//! An answer is the command's reply, as `--json` has it, with the [`News`] since the last one. The
//! first comes unasked, and is only a report if the model cannot be opened. Ctrl-C stops a command.

use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::sync::Arc;

use karri::replay::{Claim, Traces};
use karri::simulation::{Goal, Simulation, Sought, State, Stepper};
use karri::{Diagnostic, Halt, Report};
use serde::Deserialize;
use serde_json::{Value, json};

use super::commands::{Done, mistake};
use super::dialogue::Dialogue;
use super::news::{FIRST_MOVES, News};
use super::picking::Asked;
use super::reply::Reply;
use super::{as_json, extend, text};
use crate::machine;
use crate::run::Job;
use crate::units::plural;
use crate::view::View;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    /// A command of the terminal.
    Run(String),
    /// The same, answered with the `text` that the terminal prints.
    Type(String),
    /// The move of this number, with a value for each input.
    Take {
        number: usize,
        values: Vec<String>,
    },
    /// Some of the moves that hold a text.
    List {
        filter: String,
        skipped: usize,
        most: Option<usize>,
    },
    /// The nearest label that holds a text, or else the nearest deadlock.
    Search {
        label: Option<String>,
    },
    Follow(Evidence),
    /// As `resume`, from the `record` of earlier answers. The answer says if it `is_whole`.
    Restore(String),
    /// So many of the last steps, as a `chart` in SVG.
    Chart(usize),
    Save(PathBuf),
    Resume(PathBuf),
    Load(PathBuf),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Evidence {
    trace: Vec<String>,
    cycle: Vec<String>,
    /// Those of the first steps, as a replay has them.
    ranks: Vec<Option<usize>>,
    is_dead_end: bool,
}

pub fn serve(
    simulation: Result<Simulation, Box<Report>>,
    seed: u64,
    job: &Job,
    view: &View,
) -> io::Result<()> {
    // The news has the menu, so no command need list it.
    let view = &View { quiet: true, json: false, ..view.clone() };
    let simulation = match simulation {
        Ok(simulation) => simulation,
        Err(report) => return send(&as_json(&Reply { report: *report, ..Reply::default() }, view)),
    };
    machine::end_on_signals(&Arc::default());
    let (sources, mut news) = (simulation.sources().clone(), News::default());
    let mut answer = as_json(&Reply { report: simulation.report(), ..Reply::default() }, view);
    let files: Vec<_> = simulation.inputs().iter().map(|it| it.display().to_string()).collect();
    extend(&mut answer, json!({ "files": files, "seed": seed }));
    let mut dialogue = Dialogue::new(simulation, &sources, seed, job, view);
    let mut lines = io::stdin().lock().split(b'\n');
    loop {
        dialogue.renew_budget();
        extend(&mut answer, news.tell(&mut dialogue));
        send(&answer)?;
        let Some(line) = lines.next().transpose()? else { return Ok(()) };
        dialogue.renew_budget();
        answer = match serde_json::from_slice(&line) {
            Ok(request) => dialogue.serve(request)?,
            Err(error) => {
                let error = Diagnostic::error(format!("this is no request: {error}"));
                as_json(&dialogue.answer(|_| Err(error.into())), view)
            }
        };
    }
}

fn send(answer: &Value) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(format!("{answer}\n").as_bytes()).and_then(|()| out.flush())
}

impl Dialogue<'_> {
    fn serve(&mut self, request: Request) -> io::Result<Value> {
        if !matches!(request, Request::Type(_)) {
            self.cancel();
        }
        let mut more = json!({});
        let reply = match request {
            Request::Run(line) => self.run(&line),
            Request::Type(line) => {
                let reply = self.meaning(&line, true).map(|it| self.run(it)).unwrap_or_default();
                let mut printed = Vec::new();
                text::write(&mut printed, &reply, self.view.topic)?;
                more = json!({ "text": String::from_utf8_lossy(&printed) });
                Reply { report: Report { expansion: None, ..reply.report }, ..Reply::default() }
            }
            Request::Take { number, values } => self.answer(|it| {
                let entry = it.named(&number.to_string())?;
                it.give_each(&entry, &values, Asked::Take)
            }),
            Request::List { filter, skipped, most } => self.answer(|it| {
                it.filter = filter.to_lowercase();
                it.list_moves(skipped, most.unwrap_or(FIRST_MOVES))
            }),
            Request::Search { label } => self.answer(|it| it.search(label.as_deref())),
            Request::Follow(evidence) => self.answer(|it| it.follow_evidence(evidence)),
            Request::Restore(record) => self.answer(|it| {
                let resumed = it.simulation.resume_text(("", &record), &it.budget);
                more = json!({ "is_whole": resumed.as_ref().is_ok_and(|it| it.0.dropped == 0) });
                it.show_resumed(resumed)
            }),
            Request::Chart(most) => self.answer(|it| {
                more = json!({ "chart": it.simulation.exhibit(most, &it.budget)?.chart_svg() });
                Ok(())
            }),
            Request::Save(path) => self.answer(|it| it.save(&path)),
            Request::Resume(path) => self.answer(|it| it.resume(&path)),
            Request::Load(path) => self.answer(|it| it.load(&path)),
        };
        let mut answer = as_json(&reply, self.view);
        extend(&mut answer, more);
        Ok(answer)
    }

    /// Labels may fit many runs. One of those is sought only if the ranks do not tell which is meant.
    fn follow_evidence(&mut self, Evidence { trace, cycle, ranks, is_dead_end }: Evidence) -> Done {
        let (labels, budget) = (trace.iter().chain(&cycle).map(String::as_str), &self.budget);
        let ranked = labels.zip(ranks.into_iter().chain(std::iter::repeat(None)));
        let fits = |stepper: &dyn Stepper, end: &State| {
            !is_dead_end || stepper.moves(end, budget).is_ok_and(|moves| moves.is_empty())
        };
        if self.simulation.retrace(ranked, fits, budget)? {
            return Ok(());
        }
        let (mut traces, internal) = (Traces::default(), &self.simulation.dialect().internal);
        let claim = if is_dead_end { Claim::DeadEnd } else { Claim::MaybeFault };
        traces.add(&trace, &cycle, internal, claim).map_err(Halt::from)?;
        self.follow(Ok(traces))
    }

    fn search(&mut self, label: Option<&str>) -> Done {
        let from = self.simulation.here().steps;
        let goal = label.map_or(Goal::Deadlock, Goal::Label);
        let what = label.map_or("deadlock".into(), |text| format!("label that holds `{text}`"));
        match self.simulation.search(goal, &self.budget)? {
            Sought::Found => {
                let steps = plural(self.simulation.here().steps - from, "step");
                self.reply.notes.push(format!("reached a {what} in {steps}"));
                Ok(())
            }
            Sought::Missing { states, is_sure } => {
                let searched = format!("the search met {}", plural(states, "state"));
                Err(match is_sure {
                    true => mistake(format!("no {what} can be reached from here"), searched),
                    false => mistake(
                        format!("no {what} was found, but there may be one"),
                        searched + ", and left out some values of inputs, or moves that fail",
                    ),
                })
            }
        }
    }
}
