//! Starts a fresh program for each run, several at once if that was asked for.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::thread;

use karri_follow::Follower;
use karri_lts::{Budget, Halt, Labels};
use karri_testcase::{Directions, Verdict};
use karri_tester::{Implementation, Reason, Run};

use super::Setup;
use crate::Opened;
use crate::stack::on_large_stack;

/// Each takes four open files, of the usual 1,024.
const MOST_JOBS: usize = 128;

pub(super) struct Schedule<'a> {
    pub setup: &'a Setup<'a>,
    pub model: Option<&'a (Opened, Directions)>,
    /// It gets the model's labels that the runs meet.
    pub met: &'a Labels,
    pub budget: &'a Budget,
}

impl Schedule<'_> {
    /// The runs in order, the same for any number of jobs. A halt ends the work, and the runs after
    /// it share it; if `is_open_ended` they are left out, as are those after a failure.
    pub fn run(
        &self,
        count: u64,
        is_open_ended: bool,
        name: impl Fn(u64) -> String + Sync,
        test: impl Fn(u64, &mut dyn Implementation, Option<&mut Follower>) -> Run + Sync,
    ) -> Vec<Run> {
        let (next, end, done) = (AtomicU64::new(0), AtomicU64::new(count), Mutex::new(Vec::new()));
        let work = || {
            let model =
                self.model.map(|(model, directions)| model.follower(directions, self.budget));
            let mut model = model.transpose();
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for index in indices.take_while(|&index| index < end.load(Relaxed)) {
                let run = model
                    .as_mut()
                    .map_err(|halt| halt.clone())
                    .and_then(|model| Ok(test(index, &mut *self.start()?, model.as_mut())));
                let run = run.unwrap_or_else(|halt| Run::halted(name(index), halt));
                if run.verdict().is_none_or(|it| is_open_ended && it == Verdict::Fail) {
                    end.fetch_min(index + 1, Relaxed);
                }
                done.lock().unwrap_or_else(PoisonError::into_inner).push((index, run));
            }
            for label in model.iter().flatten().flat_map(Follower::met) {
                self.met.intern(label);
            }
        };
        thread::scope(|scope| {
            for _ in 1..count.min(self.setup.jobs.min(MOST_JOBS) as u64) {
                // With fewer threads it only takes longer.
                let _ = thread::Builder::new().spawn_scoped(scope, || on_large_stack(work));
            }
            on_large_stack(work);
        });
        let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        done.sort_by_key(|(index, _)| *index);
        let mut runs: Vec<_> = done.into_iter().map(|(_, run)| run).collect();
        let halt = runs.iter().find_map(|run| match &run.reason {
            Reason::Halted(halt) => Some(halt.clone()),
            _ => None,
        });
        if is_open_ended {
            runs.truncate(end.into_inner() as usize);
        } else if let Some(halt) = halt {
            runs.extend((runs.len() as u64..count).map(|it| Run::halted(name(it), halt.clone())));
        }
        runs
    }

    fn start(&self) -> Result<Box<dyn Implementation + '_>, Halt> {
        self.budget.poll()?;
        #[cfg(unix)]
        let started =
            karri_tester::Program::start(self.setup.command, self.setup.timing, self.budget);
        #[cfg(not(unix))]
        let started: Result<karri_tester::Simulated, _> = Err(Halt::Fault(
            karri_source::Diagnostic::error("testing a program needs Unix").into(),
        ));
        Ok(Box::new(started?))
    }
}
