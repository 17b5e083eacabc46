//! A run in progress: the implementation, what has passed so far, and the model that judges it.

use std::sync::Arc;
use std::time::Instant;

use karri_follow::{Follower, respelled};
use karri_lts::{Budget, Halt, Label, LabelTable};
use karri_testcase::{Direction, Verdict};

use crate::{Due, Expected, Implementation, Reason, Run, Step, Stop};

/// A step. Silence has no direction.
pub(crate) type Entry = Option<(Direction, Label)>;

/// Each error is the end of the run.
pub(crate) struct Session<'a> {
    implementation: &'a mut dyn Implementation,
    budget: &'a Budget,
    names: LabelTable,
    /// The steps since the last restart, and how many came before.
    trace: Vec<Entry>,
    earlier: u64,
    /// The implementation may now do anything.
    is_abandoned: bool,
    begun: Instant,
}

impl From<Stop> for Reason {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Mishap(mishap) => Reason::Mishap(mishap),
            Stop::Halt(halt) => Reason::Halted(halt),
        }
    }
}

impl From<Halt> for Reason {
    fn from(halt: Halt) -> Self {
        Reason::Halted(halt)
    }
}

impl<'a> Session<'a> {
    pub fn new(implementation: &'a mut dyn Implementation, budget: &'a Budget) -> Self {
        let names = LabelTable::with_internal("");
        let ((trace, earlier, is_abandoned), begun) = (Default::default(), Instant::now());
        Session { implementation, budget, names, trace, earlier, is_abandoned, begun }
    }

    pub fn length(&self) -> u64 {
        self.earlier + self.trace.len() as u64
    }

    pub fn is_silent(&self) -> bool {
        self.trace.last() == Some(&None)
    }

    pub fn has_ended(&self) -> bool {
        self.is_silent() && !self.is_abandoned
    }

    pub fn was_slow(&self) -> bool {
        self.implementation.was_slow()
    }

    pub fn entry(&mut self, direction: Direction, label: &str) -> Entry {
        Some((direction, self.names.intern(label)))
    }

    /// Puts the last steps in the order in which the implementation may have taken them.
    pub fn reorder(&mut self, last: &[Entry]) {
        let start = self.trace.len() - last.len();
        self.trace[start..].copy_from_slice(last);
    }

    pub fn abandon(&mut self) {
        self.is_abandoned = true;
    }

    fn settle(&mut self) -> Result<(), Stop> {
        if self.is_abandoned { Ok(()) } else { self.implementation.settle() }
    }

    pub fn restart(&mut self) -> Result<(), Reason> {
        self.settle()?;
        (self.earlier, self.is_abandoned) = (self.length(), false);
        self.trace.clear();
        Ok(self.implementation.restart()?)
    }

    fn poll(&self) -> Result<(), Stop> {
        self.budget.afford(size_of_val(&self.trace[..]) + self.names.bytes())?;
        Ok(self.budget.poll()?)
    }

    pub fn send(&mut self, label: &str) -> Result<(), Reason> {
        self.poll()?;
        self.trace.push(Some((Direction::Input, self.names.intern(label))));
        Ok(self.implementation.send(label)?)
    }

    /// The next output without its quotes, or silence. It is not yet noted.
    pub fn receive(&mut self, due: Due) -> Result<Option<String>, Reason> {
        self.poll()?;
        Ok(self.implementation.receive(due)?.map(|line| {
            match line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map(str::trim) {
                Some(label) if !label.is_empty() => label.into(),
                _ => line,
            }
        }))
    }

    pub fn note(&mut self, output: Option<&str>) {
        self.trace.push(output.map(|label| (Direction::Output, self.names.intern(label))));
    }

    /// Notes an output or a silence, and takes the model along it.
    pub fn judge(&mut self, output: Option<&str>, model: &mut Follower) -> Result<(), Reason> {
        let fits = match output {
            Some(label) => step_loosely(model, label).map(|own| {
                self.note(own.as_deref().or(output));
                own.is_some()
            }),
            None => model.silence().inspect(|_| self.note(None)),
        };
        if fits.inspect_err(|_| self.note(output))? {
            return Ok(());
        }
        let allowed = model.allowed()?;
        Err(Reason::Unexpected(Expected { outputs: allowed.outputs, silence: allowed.silence }))
    }

    pub fn finish(mut self, name: String, seed: Option<u64>, mut reason: Reason) -> Run {
        if reason.verdict().is_some_and(|it| it != Verdict::Fail)
            && let Err(stop) = self.settle()
        {
            reason = stop.into();
        }
        let (mut remains, length) = (self.implementation.finish(), self.length());
        let mut trace = Vec::new();
        if reason == Reason::Passed {
            remains = Default::default();
        } else {
            let labels = (0..self.names.count()).map(Label::from_index);
            let texts: Vec<Arc<str>> = labels.map(|label| self.names.text(label).into()).collect();
            trace.extend(self.trace.iter().map(|step| match step {
                Some((Direction::Input, label)) => Step::Sent(texts[label.index()].clone()),
                Some((Direction::Output, label)) => Step::Received(texts[label.index()].clone()),
                None => Step::Silence,
            }));
        }
        Run { name, seed, reason, length, trace, remains, time: self.begun.elapsed() }
    }
}

/// Gives the model's own spelling of an output that it has taken.
pub(crate) fn step_loosely(model: &mut Follower, output: &str) -> Result<Option<String>, Halt> {
    let own = model.step_as(output, Direction::Output)?;
    if own.is_some() || model.has_label(output) {
        return Ok(own);
    }
    let (wanted, allowed) = (respelled(output), model.allowed()?.outputs);
    let alike = allowed.iter().find(|label| respelled(label) == wanted);
    alike.map_or(Ok(None), |label| model.step_as(label, Direction::Output))
}
