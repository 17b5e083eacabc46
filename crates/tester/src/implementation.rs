//! What a tester can do with the thing that it tests.

use std::fmt;
use std::time::Duration;

use karri_lts::{Halt, Limit};

/// It begins in its initial state.
pub trait Implementation {
    /// Queues an input, and does not wait for it to be taken.
    fn send(&mut self, label: &str) -> Result<(), Stop>;

    /// The next output, or `None` for silence.
    fn receive(&mut self, due: Due) -> Result<Option<String>, Stop>;

    /// Whether it was idle for much longer than a silence in the last reception.
    fn was_slow(&self) -> bool {
        false
    }

    /// Goes back to the initial state, with empty queues.
    fn restart(&mut self) -> Result<(), Stop>;

    /// Waits until the inputs so far have been dealt with, as the last one may be fatal.
    fn settle(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// Ends the run, and tells what may explain a failure.
    fn finish(&mut self) -> Remains {
        Remains::default()
    }
}

/// What is allowed next, which decides how long to wait. The most patient comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Due {
    /// Silence fails, so a late output is worth waiting for.
    Output,
    /// An output that comes after its silence would be judged in the wrong state.
    Either,
    /// Giving up early can only miss a fault.
    Silence,
}

impl Due {
    pub(crate) fn of(allows_output: bool, allows_silence: bool) -> Self {
        match (allows_output, allows_silence) {
            (true, true) => Due::Either,
            (true, false) => Due::Output,
            (false, _) => Due::Silence,
        }
    }
}

/// Why a run cannot go on.
#[derive(Debug)]
pub enum Stop {
    Mishap(Mishap),
    Halt(Halt),
}

/// What no model allows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mishap {
    /// An exit status other than 0.
    Exited(i32),
    Killed(i32),
    /// It left its input unread for so long.
    Deaf(Duration),
    /// A line is longer than this many bytes.
    LongLine(usize),
    /// The start of a line that is not UTF-8, with escapes.
    NotText(String),
}

impl fmt::Display for Mishap {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Mishap::Exited(status) => write!(out, "the program exited with status {status}"),
            Mishap::Killed(signal) => {
                write!(out, "the program died of signal {signal}")?;
                signal_hook::low_level::signal_name(*signal)
                    .map_or(Ok(()), |name| write!(out, " ({name})"))
            }
            Mishap::Deaf(time) => {
                write!(out, "the program hangs: it has not read its input for {time:?}")
            }
            Mishap::LongLine(bytes) => {
                write!(out, "the program printed a line of more than {bytes} bytes")
            }
            Mishap::NotText(line) => {
                write!(out, "the program printed a line that is not UTF-8: `{line}`")
            }
        }
    }
}

/// What a program leaves behind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remains {
    /// The end of its standard error.
    pub errors: String,
    /// What it had printed without a line end.
    pub unended: Option<String>,
    /// The first line that came once its input was closed.
    pub withheld: Option<String>,
    /// Whether it had exited, with status 0, before the run ended.
    pub had_exited: bool,
    /// Whether it was still computing when the last wait ran out.
    pub was_busy: bool,
    /// Whether it slept, or waited for something other than its input, to the end of the last wait.
    pub was_asleep: bool,
    pub has_printed: bool,
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Stop::Halt(limit.into())
    }
}

impl From<Mishap> for Stop {
    fn from(mishap: Mishap) -> Self {
        Stop::Mishap(mishap)
    }
}

/// How long to wait for a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// An idle program that prints nothing for so long is silent.
    pub silence: Duration,
    /// The longest wait for one that owes an output, is starting or computing, or has input to read.
    pub patience: Duration,
}
