//! A thread beside the run: it shows progress on a terminal, and enforces what engines cannot.
//!
//! Loading polls no budget, and a search counts only the memory of its own store. So this thread
//! watches the clock, the interrupt and the resident memory. If the run holds no file, and does
//! not stop by itself, the thread reports for it and ends the process.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use karri::explore::Counts;
use karri::{Budget, Limit, Outcome, Report};

use crate::view::{self, View};
use crate::{events, machine, units};

const TICK: Duration = Duration::from_millis(50);

/// A shorter run shows no progress.
const TICKS_UNSEEN: u64 = 6;
const TICKS_PER_DRAWING: u64 = 4;

/// How long a search may take to notice an interrupt.
const TICKS_OF_GRACE: u64 = 40;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Phase {
    /// Reading, compiling or evaluating.
    #[default]
    Preparing,
    Searching,
    SearchingIntoFiles,
    Finished,
}

#[derive(Default)]
struct Shared {
    phase: Phase,
    /// Whether it was this thread that set the interrupt.
    is_out_of_memory: bool,
    has_line: bool,
    is_hidden: bool,
}

#[derive(Clone, Default)]
pub struct Monitor(Arc<Mutex<Shared>>);

impl Monitor {
    pub fn start(budget: &Budget, view: &View) -> Self {
        events::follow(budget);
        let monitor = Monitor::default();
        let (watcher, budget, view) = (monitor.clone(), budget.clone(), view.clone());
        // Without the thread, a search still keeps to its budget.
        let _ = thread::Builder::new().spawn(move || watcher.watch(&budget, &view));
        monitor
    }

    pub fn enter(&self, phase: Phase) {
        self.lock().phase = phase;
    }

    /// Leaves the terminal to other output, for the rest of the run.
    pub fn hide_progress(&self) {
        self.lock().hide();
    }

    /// Prints a line of progress that stays.
    pub fn say(&self, line: impl Display) {
        let mut shared = self.lock();
        shared.erase();
        // The workbench shows standard output as it comes.
        let out: &mut dyn Write =
            if events::are_on() { &mut io::stdout() } else { &mut io::stderr() };
        let _ = out.write_all(format!("{line}\n").as_bytes());
    }

    /// Stops watching, and gives the run's report its true reason.
    pub fn finish(&self, report: Report) -> Report {
        self.lock().finish(report)
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self, budget: &Budget, view: &View) {
        // The slack lets a search meet the limit by its own count, which is the same on every run.
        let slack = (budget.max_memory / 20).max(32 << 20);
        let ceiling = budget.max_memory.saturating_add(slack + machine::resident_memory());
        let is_shown = !view.quiet && view::is_on_terminal();
        let (started, mut ticks_interrupted) = (Instant::now(), 0);
        for tick in 1.. {
            thread::sleep(TICK);
            let memory = machine::resident_memory();
            let mut shared = self.lock();
            if shared.phase == Phase::Finished {
                return;
            }
            if memory > ceiling && !budget.interrupt.swap(true, Relaxed) {
                shared.is_out_of_memory = true;
            }
            // Work on a stored graph counts nothing.
            let counts = Some(counts_so_far(budget)).filter(|counts| counts.states > 0);
            if let Err(limit) = budget.poll() {
                ticks_interrupted += u64::from(limit == Limit::Interrupt);
                let is_stuck =
                    shared.phase == Phase::Searching && ticks_interrupted > TICKS_OF_GRACE;
                if is_stuck || shared.phase == Phase::Preparing {
                    let report = Report { counts, ..Report::default() }.halted(limit.into());
                    view.exit_with(&shared.finish(report));
                }
            }
            if tick % TICKS_PER_DRAWING == 1 {
                events::tell_progress(shared.phase, memory);
            }
            if is_shown
                && !shared.is_hidden
                && tick >= TICKS_UNSEEN
                && tick % TICKS_PER_DRAWING == 0
            {
                shared.draw(
                    counts,
                    budget.progress.streamed.load(Relaxed),
                    started.elapsed(),
                    memory,
                );
            }
        }
    }
}

fn counts_so_far(Budget { progress, .. }: &Budget) -> Counts {
    let [states, transitions, labels] = [&progress.states, &progress.transitions, &progress.labels]
        .map(|count| count.load(Relaxed));
    Counts { states, transitions, labels }
}

fn limit(outcome: &mut Outcome) -> Option<&mut Limit> {
    if let Outcome::Inconclusive(limit) = outcome { Some(limit) } else { None }
}

impl Shared {
    fn hide(&mut self) {
        self.is_hidden = true;
        self.erase();
    }

    fn erase(&mut self) {
        if std::mem::take(&mut self.has_line) {
            replace_line("");
        }
    }

    fn finish(&mut self, mut report: Report) -> Report {
        self.phase = Phase::Finished;
        self.hide();
        if self.is_out_of_memory {
            let results = report.results.iter_mut();
            let limits =
                results.flat_map(|it| [limit(&mut it.outcome), it.evidence.as_mut().err()]);
            for limit in limits.chain([limit(&mut report.outcome)]).flatten() {
                if *limit == Limit::Interrupt {
                    *limit = Limit::Memory;
                }
            }
        }
        report
    }

    fn draw(&mut self, counts: Option<Counts>, streamed: u64, elapsed: Duration, memory: u64) {
        let work = counts.map_or("working".to_string(), |counts| {
            let rate = (counts.states as f64 / elapsed.as_secs_f64()) as u64;
            let [states, transitions, labels, rate] =
                [counts.states, counts.transitions, counts.labels, rate].map(short);
            format!("{states} states, {transitions} transitions, {labels} labels, {rate} states/s")
        });
        let work = match streamed {
            0 => work,
            _ => format!("minimising from disk, {} transitions read", short(streamed)),
        };
        replace_line(&format!("{work}, {}, {} s", units::bytes(memory), elapsed.as_secs()));
        self.has_line = true;
    }
}

/// Wrapping is off meanwhile, and nothing pads the line, so neither a narrow terminal nor the echo
/// of Ctrl-C moves the cursor off it.
fn replace_line(text: &str) {
    let _ = io::stderr().write_all(format!("\r\x1b[?7l{text}\x1b[K\x1b[?7h").as_bytes());
}

/// Few enough characters for the line to fit 80 columns.
fn short(count: u64) -> String {
    match count {
        ..100_000 => count.to_string(),
        100_000..1_000_000_000 => format!("{:.1}M", count as f64 / 1e6),
        _ => format!("{:.2}G", count as f64 / 1e9),
    }
}
