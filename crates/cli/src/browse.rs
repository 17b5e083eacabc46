//! The door of the workbench's graph view: a JSON request on each line, and a JSON reply to each.
//!
//! The first request is `open`. An interrupt cancels the request in hand. `request` has what may be
//! asked, `reply` the answers, and `scene` the drawing in them.

mod reply;
mod request;
mod scene;

use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use clap::Args;
use karri::browsing::{Browser, Opening};
use karri::charts::Exhibiting;
use karri::{Budget, Diagnostic, Loader, Opened, Report};

use self::reply::{Reply, Sent};
use self::request::{Open, Request};
use crate::machine;
use crate::options::Subject;
use crate::run::Job;
use crate::view::{BAD_INPUT, View};

#[derive(Args)]
pub struct Browse {
    #[command(flatten)]
    pub subject: Subject,
}

impl Browse {
    /// It prints as it goes, and ends the process itself.
    pub fn run(&self, job: &Job, _: &View) -> Result<Report, Box<Report>> {
        // Each search has a time of its own.
        let budget = Budget { deadline: None, ..job.budget.clone() };
        let loader = Loader { exhibiting: Some(Exhibiting::fully(&budget)), ..job.loader.clone() };
        let opened = Job { loader, ..*job }.open(&self.subject.model);
        job.monitor.finish(Report::default());
        machine::end_on_signals(&Arc::default());
        let ending = match &opened {
            Ok(opened) => converse(opened, &budget),
            Err(report) => {
                send(&Reply::noting(&report.diagnostics, &report.sources)).map(|()| false)
            }
        };
        std::process::exit(if ending.unwrap_or(false) { 0 } else { BAD_INPUT })
    }
}

/// Whether the model could be shown.
fn converse(opened: &Opened, budget: &Budget) -> io::Result<bool> {
    let (mut lines, sources) = (io::stdin().lines(), opened.sources());
    let Some(first) = lines.next().transpose()? else { return Ok(true) };
    let (mut browser, notes) = match parsed(&first).and_then(|it| open(opened, &it, budget)) {
        Ok(started) => started,
        Err(error) => return send(&Reply::noting(&[error], sources)).map(|()| false),
    };
    let mut sent = Sent::default();
    let inputs = Some(browser.inputs().iter().map(|path| path.display().to_string()).collect());
    send(&sent.completed(Reply { inputs, ..Reply::noting(&notes, sources) }, &browser))?;
    for line in lines {
        budget.interrupt.store(false, Relaxed);
        let reply = parsed(&line?).and_then(|request: Request| request.run(&mut browser));
        let reply = reply.unwrap_or_else(|error| Reply::noting(&[error], sources));
        send(&sent.completed(reply, &browser))?;
    }
    Ok(true)
}

fn open<'a>(
    opened: &'a Opened,
    Open::Open { layout, style, whole, edited }: &Open,
    budget: &'a Budget,
) -> Result<(Browser<'a>, Vec<Diagnostic>), Diagnostic> {
    let layout = layout.as_deref();
    opened.browse(Opening { layout, is_edited: *edited, wants_all: *whole, method: *style }, budget)
}

fn parsed<T: serde::de::DeserializeOwned>(line: &str) -> Result<T, Diagnostic> {
    serde_json::from_str(line).map_err(|error| Diagnostic::error(format!("bad request: {error}")))
}

fn send(reply: &Reply) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    serde_json::to_writer(&mut out, reply)?;
    writeln!(out)?;
    out.flush()
}
