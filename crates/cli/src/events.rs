//! `--events FILE`: what a run tells the workbench beside its standard streams.
//!
//! Each event is one line, appended by one write, so the steps of a script can share the file.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use karri::{Budget, Progress, Report, fence};
use karri_web::{Event, MAX_LABELS, MAX_TEXT_BYTES, Sample, THE_REST};
use serde_json::{Value, json};

use crate::monitor::Phase;
use crate::view::{self, View};
use crate::{exhibits, json, machine, text};

/// A browser takes seconds to read more.
const MAX_REPORT_BYTES: usize = 32 << 20;

static EVENTS: OnceLock<Events> = OnceLock::new();

struct Events {
    file: File,
    progress: OnceLock<Arc<Progress>>,
    told_labels: AtomicUsize,
}

pub fn start(path: &Path) -> io::Result<()> {
    let file = File::options().create(true).append(true).open(path)?;
    EVENTS.get_or_init(|| Events { file, progress: OnceLock::new(), told_labels: 0.into() });
    Ok(())
}

pub fn are_on() -> bool {
    EVENTS.get().is_some()
}

/// Makes this budget's progress the one that is told.
pub fn follow(budget: &Budget) {
    if EVENTS.get().is_some_and(|events| events.progress.set(budget.progress.clone()).is_ok()) {
        budget.progress.wanted_labels.store(MAX_LABELS as u64, Relaxed);
    }
}

fn tell(event: &Event) -> io::Result<()> {
    let Some(Events { file, .. }) = EVENTS.get() else { return Ok(()) };
    (&*file).write_all((serde_json::to_string(event)? + "\n").as_bytes())
}

/// A run goes on if this is lost.
pub fn tell_progress(phase: Phase, memory: u64) {
    let Some(events) = EVENTS.get() else { return };
    let Some(progress) = events.progress.get() else { return };
    let phase = match phase {
        _ if progress.streamed.load(Relaxed) > 0 => "minimising from disk",
        Phase::Preparing => "preparing",
        _ => "searching",
    };
    let Progress { states, transitions, unexplored, labels, .. } = &**progress;
    let [states, transitions, unexplored, labels] =
        [states, transitions, unexplored, labels].map(|count| count.load(Relaxed));
    let sample = Sample { phase: phase.into(), states, transitions, unexplored, labels, memory };
    let _ = tell(&Event::Progress(sample));
    let met = progress.met_labels();
    let new = &met[events.told_labels.swap(met.len(), Relaxed)..];
    if !new.is_empty() {
        let _ = tell(&Event::Labels(new.iter().map(|label| label.to_string()).collect()));
    }
}

/// The last counts, and the files that were used.
pub fn tell_work() {
    if are_on() {
        tell_progress(Phase::Finished, machine::resident_memory());
        let (mut read, mut written) = (fence::files_read(), fence::files_written());
        // JSON cannot hold the other names.
        read.retain(|(path, _)| path.to_str().is_some());
        written.retain(|path| path.to_str().is_some());
        let _ = tell(&Event::Files { read, written });
    }
}

/// The verdict does not wait for the exhibits.
///
/// `has_text` is false if the command has printed its result in a way of its own.
pub fn tell_report(report: &Report, view: &View, has_text: bool) -> io::Result<()> {
    if !are_on() {
        return Ok(());
    }
    let mut room = vec![0; MAX_TEXT_BYTES];
    let mut out = io::Cursor::new(&mut room[..]);
    let is_cut = has_text && text::write_result(&mut out, report, view.topic).is_err();
    let length = out.position() as usize;
    let text = String::from_utf8_lossy(&room[..length]) + if is_cut { THE_REST } else { "" };
    let object = serde_json::to_string(&json::Object::new(report, view))?;
    if report.exhibits.is_empty() && report.untold.is_none() {
        return tell_result(json!({ "text": text }), object);
    }
    io::stdout().flush()?;
    let status = view::status(&report.outcome);
    tell_result(json!({ "text": text, "status": status, "exhibitsFollow": true }), object)?;
    machine::close_output();
    let told = report.untold.as_ref().map(|untold| untold.tell(report));
    tell(&Event::Exhibits(json!(exhibits::Json::new(told.as_ref().unwrap_or(&report.exhibits)))))
}

/// `object` is that of `--json`.
pub fn tell_script(object: String) -> io::Result<()> {
    tell_result(json!({}), object)
}

/// `object` stays a text, as its counts may be too large for the page's numbers.
pub fn tell_result(mut fields: Value, object: String) -> io::Result<()> {
    if object.len() <= MAX_REPORT_BYTES {
        fields["report"] = object.into();
    }
    tell_work();
    tell(&Event::Result(fields))
}
