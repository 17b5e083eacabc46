//! What lasts from one line to the next, and which command a line is.

use std::path::Path;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use karri::simulation::{Move, NodeId, Simulation};
use karri::{Budget, Diagnostic, Halt, Limit, Outcome, Sources};

use super::commands::{COMMANDS, Done, first_word, mistake};
use super::picking::Asked;
use super::reply::{Describer, Reply};
use crate::json::limit_name;
use crate::replay::plain;
use crate::run::Job;
use crate::view::View;

pub struct Dialogue<'a> {
    pub simulation: Simulation,
    pub budget: Budget,
    pub has_quit: bool,
    /// The move that waits for its values.
    pub(super) pending: Option<(Move, Asked)>,
    pub(super) reply: Reply,
    pub(super) describer: Describer<'a>,
    menu: Option<(NodeId, Rc<[Move]>)>,
    /// What the moves listed must hold, and how many have been listed.
    pub(super) filter: String,
    pub(super) listed: usize,
    /// Until it has been shown.
    pub(super) seed: Option<u64>,
    pub(super) job: &'a Job<'a>,
    pub(super) view: &'a View,
}

impl<'a> Dialogue<'a> {
    pub fn new(
        simulation: Simulation,
        sources: &'a Sources,
        seed: u64,
        job: &'a Job,
        view: &'a View,
    ) -> Self {
        let (has_quit, pending, reply, menu, filter, listed) = Default::default();
        let (budget, describer, seed) = (job.budget.clone(), Describer::new(sources), Some(seed));
        Dialogue {
            simulation,
            budget,
            has_quit,
            pending,
            reply,
            describer,
            menu,
            filter,
            listed,
            seed,
            job,
            view,
        }
    }

    pub fn prompt(&self) -> String {
        match &self.pending {
            Some((entry, _)) => {
                let names: Vec<_> = entry.inputs.iter().map(|input| plain(&input.name)).collect();
                format!("{} = ", names.join(", "))
            }
            None => format!("[{}]> ", self.simulation.here().id),
        }
    }

    /// What completion offers.
    pub fn words(&self) -> impl Iterator<Item = String> {
        let menu = self.menu.iter().filter(|menu| menu.0 == self.simulation.here().id);
        let labels = menu.flat_map(|menu| &*menu.1).map(|entry| match entry.inputs.is_empty() {
            true => plain(&entry.event.unhidden),
            false => plain(first_word(&entry.event.unhidden).0),
        });
        COMMANDS.iter().map(|command| command.0.to_string()).chain(labels)
    }

    /// Forgets an interrupt, and gives the next command the whole timeout.
    pub fn renew_budget(&mut self) {
        self.budget.interrupt.store(false, Relaxed);
        self.budget.deadline =
            self.job.budget.deadline.and(Instant::now().checked_add(self.view.timeout));
    }

    /// Stops waiting for values.
    pub fn cancel(&mut self) {
        self.pending = None;
    }

    /// The command on a line, unless it is blank or a comment.
    pub fn meaning<'l>(&self, line: &'l str, is_typed: bool) -> Option<&'l str> {
        let line = line.trim_start_matches('\u{feff}').trim();
        match line.strip_prefix('#') {
            _ if line.is_empty() => is_typed.then_some("menu"),
            Some(rest) if self.pending.is_none() || rest.parse::<u64>().is_err() => None,
            _ => Some(if line == "?" { "help" } else { line }),
        }
    }

    pub fn start(&mut self, saved: Option<&Path>) -> Reply {
        self.answer(|it| match saved {
            Some(path) => it.resume(path),
            None => it.show_point(),
        })
    }

    pub fn write_evidence(&mut self, path: &Path) -> Reply {
        self.answer(|it| it.simulation.save(path, &it.budget))
    }

    pub fn run(&mut self, line: &str) -> Reply {
        let ((word, rest), pending) = (first_word(line), self.pending.take());
        self.answer(|it| {
            it.budget.poll()?;
            match (COMMANDS.iter().find(|command| command.0 == word), pending) {
                (Some((name, "", ..)), _) if !rest.is_empty() => Err(mistake(
                    format!("`{name}` takes nothing after it"),
                    "`help` lists the commands",
                )),
                (Some(command), _) => command.3(it, rest),
                (None, Some((entry, asked))) => {
                    it.give(&entry, line, asked).inspect_err(|_| it.pending = Some((entry, asked)))
                }
                (None, None) => it.pick(line, Asked::Take),
            }
        })
    }

    pub(super) fn answer(&mut self, command: impl FnOnce(&mut Self) -> Done) -> Reply {
        // A report that has already failed may have sources of its own.
        if let Err(refusal) = command(self)
            && self.reply.report.diagnostics.is_empty()
        {
            self.reply.report = self.simulation.refused(refusal);
        }
        let mut reply = std::mem::take(&mut self.reply);
        let cause = match &reply.report.outcome {
            Outcome::Inconclusive(Limit::Interrupt) => "interrupted".into(),
            Outcome::Inconclusive(limit) if !matches!(limit, Limit::Step(_)) => {
                format!("stopped at the limit on {}", limit_name(limit))
            }
            _ => return reply,
        };
        reply.report.diagnostics.push(Diagnostic::warning(format!("{cause}; no step is lost")));
        reply
    }

    pub(super) fn moves(&mut self) -> Result<Rc<[Move]>, Halt> {
        let here = self.simulation.here().id;
        let known = self.menu.take().filter(|menu| menu.0 == here);
        let menu = known
            .map_or_else(|| self.simulation.moves(&self.budget).map(|it| (here, it.into())), Ok)?;
        Ok(self.menu.insert(menu).1.clone())
    }
}
