//! A child process as an implementation: one label a line, and silence as a timeout.
//!
//! The clock of silence runs only while the program has read all its input and is not computing.
//! So neither a slow start nor a loaded machine makes a right program fail.

mod activity;
mod keeper;
mod lines;
mod pipes;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

use karri_lts::{Budget, Halt};

use self::activity::Activity;
use self::pipes::Pipes;
use crate::{Due, Implementation, Mishap, Remains, Stop, Timing};

/// The longest time between two looks at the budget and at the program.
const LONGEST_TICK: Duration = Duration::from_millis(20);
const SHORTEST_TICK: Duration = Duration::from_millis(1);

/// Dropping it kills the program, and all that it has started.
pub struct Program<'a> {
    command: &'a [OsString],
    pipes: Pipes,
    timing: Timing,
    budget: &'a Budget,
    has_input: bool,
    /// It outlasted the patience, as one that polls would each time.
    is_ever_busy: bool,
    /// It is known to be past its start.
    has_started: bool,
    /// Nothing was sent or received since the last silence.
    is_silent: bool,
    is_broken: bool,
    was_slow: bool,
}

impl<'a> Program<'a> {
    /// No shell reads the command.
    pub fn start(
        command: &'a [OsString],
        timing: Timing,
        budget: &'a Budget,
    ) -> Result<Self, Halt> {
        Ok(Program {
            command,
            pipes: Pipes::start(command).map_err(|error| Halt::Fault(error.into()))?,
            timing: Timing { patience: timing.patience.max(timing.silence), ..timing },
            budget,
            has_input: false,
            is_ever_busy: false,
            has_started: false,
            is_silent: false,
            is_broken: false,
            was_slow: false,
        })
    }

    fn crash(&self) -> Result<(), Mishap> {
        match self.pipes.status.map(|status| (status.code(), status.signal())) {
            Some((Some(status @ 1..), _)) => Err(Mishap::Exited(status)),
            Some((_, Some(signal))) => Err(Mishap::Killed(signal)),
            _ => Ok(()),
        }
    }

    /// The next line, unless the program first stays idle for `silence`.
    fn wait(&mut self, due: Due, silence: Duration) -> Result<Option<String>, Stop> {
        let (begun, patience) = (Instant::now(), self.timing.patience);
        let (mut looked, mut tick) = (begun, SHORTEST_TICK);
        // Since when it has read nothing, been idle, and been blocked.
        let (mut stalled, mut idle, mut blocked) = (begun, None, None);
        let mut unread = u64::MAX;
        self.was_slow = false;
        loop {
            if let Some(line) = self.pipes.lines.take()? {
                self.has_started = true;
                return Ok(Some(line));
            }
            self.crash()?;
            if self.pipes.is_over() {
                return Ok(None);
            }
            self.budget.poll()?;
            let now = Instant::now();
            if now < looked + tick {
                self.pipes.pump(looked + tick - now, false);
                continue;
            }
            (looked, tick) = (now, (tick * 2).min(silence / 4).clamp(SHORTEST_TICK, LONGEST_TICK));
            let left = self.pipes.unread();
            if std::mem::replace(&mut unread, left) > left {
                stalled = now;
            }
            let seen = self.pipes.look();
            self.has_started |= seen.listens || self.has_input && unread == 0;
            let is_busy = seen.activity == Activity::Busy;
            let is_idle = unread == 0 && (!is_busy || self.is_ever_busy);
            idle = idle.or(Some(now)).filter(|_| is_idle);
            blocked = blocked.or(idle.and(Some(now)));
            blocked = blocked.filter(|_| is_idle && seen.activity == Activity::Blocked);
            let since = match due {
                Due::Output => blocked,
                Due::Either if !self.has_started => blocked,
                _ => idle,
            };
            let is_quiet = since.is_some_and(|since| now - since >= silence);
            if !is_quiet && now - stalled < patience {
                self.was_slow |= idle.is_some_and(|since| now - since >= silence.saturating_mul(2));
                continue;
            }
            // It may have printed, or ended, just before it was looked at.
            self.pipes.catch_up();
            let line = self.pipes.lines.take()?;
            if line.is_none() {
                self.crash()?;
                if self.pipes.unread() > 0 {
                    return Err(Mishap::Deaf(patience).into());
                }
            }
            self.is_ever_busy |= is_busy;
            self.has_started |= !is_quiet;
            return Ok(line);
        }
    }

    fn write(&mut self, mut bytes: &[u8]) -> Result<(), Stop> {
        let mut stalled = None;
        loop {
            let written = self.pipes.write(bytes);
            bytes = &bytes[written..];
            if bytes.is_empty() {
                return Ok(());
            }
            self.budget.poll()?;
            self.crash()?;
            let unread = self.pipes.unread();
            stalled.take_if(|&mut (_, before)| written > 0 || unread < before);
            if stalled.get_or_insert((Instant::now(), unread)).0.elapsed() >= self.timing.patience {
                return Err(Mishap::Deaf(self.timing.patience).into());
            }
            self.pipes.pump(LONGEST_TICK, true);
        }
    }

    fn noting<T>(&mut self, result: Result<T, Stop>) -> Result<T, Stop> {
        self.is_broken |= result.is_err();
        result
    }
}

impl Implementation for Program<'_> {
    fn send(&mut self, label: &str) -> Result<(), Stop> {
        (self.has_input, self.is_silent) = (true, false);
        let written = self.write(format!("{label}\n").as_bytes());
        self.noting(written)
    }

    fn receive(&mut self, due: Due) -> Result<Option<String>, Stop> {
        let line = self.wait(due, self.timing.silence);
        self.is_silent = matches!(line, Ok(None));
        self.noting(line)
    }

    fn was_slow(&self) -> bool {
        self.was_slow
    }

    fn restart(&mut self) -> Result<(), Stop> {
        self.finish();
        // The two may need the same port or lock.
        self.pipes.kill();
        let fresh = Program::start(self.command, self.timing, self.budget).map_err(Stop::Halt)?;
        *self = Program { is_ever_busy: self.is_ever_busy, ..fresh };
        Ok(())
    }

    fn settle(&mut self) -> Result<(), Stop> {
        if self.is_silent {
            return Ok(());
        }
        // No test judges the outputs that come after its verdict.
        let settled = match self.wait(Due::Silence, Duration::ZERO) {
            Err(Stop::Mishap(Mishap::LongLine(_) | Mishap::NotText(_))) => Ok(()),
            other => other.map(drop),
        };
        self.noting(settled)
    }

    /// Closes the input, and leaves the program the time of a silence to end by itself.
    fn finish(&mut self) -> Remains {
        let Pipes { status, has_printed, .. } = self.pipes;
        let unended = self.pipes.lines.unended();
        self.pipes.catch_up();
        // What it says of its closed input is no part of the test.
        let errors = self.pipes.errors.text();
        let was_busy = self.is_ever_busy;
        let mut withheld = None;
        if status.is_none() && !self.is_broken {
            self.pipes.close_input();
            let begun = Instant::now();
            while self.pipes.status.is_none()
                && !self.pipes.lines.is_full()
                && begun.elapsed() < self.timing.silence
                && self.budget.poll().is_ok()
            {
                self.pipes.pump(LONGEST_TICK.min(self.timing.silence), false);
            }
            withheld = self.pipes.lines.take().ok().flatten().filter(|_| self.is_silent);
        }
        let had_exited = status.is_some_and(|status| status.success());
        Remains {
            errors,
            unended,
            withheld,
            had_exited,
            was_busy,
            was_asleep: self.was_slow,
            has_printed,
        }
    }
}
