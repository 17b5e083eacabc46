//! A replay as text: for each step its label, then a line for each process that takes it.

use std::collections::HashMap;
use std::io::{self, Write};

use karri::replay::{Actor, Ending, Misfit, Replay, Step, Waiting};
use karri::{Halt, Limit, Report, Span};

use super::words::{MOST_QUOTED, Quoter, assignments, heading, numbered, plain};
use crate::{json, units};

/// How many labels a list names.
const MOST_LISTED: usize = 20;

/// The result of `--replay`.
pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    for (number, replay) in (1..).zip(&report.replays) {
        let name = match report.replays.len() {
            1 => "the trace".to_string(),
            _ => format!("{}trace {number}", if number > 1 { "\n" } else { "" }),
        };
        let count = units::plural(replay.cycle_start().unwrap_or(replay.steps.len()), "step");
        let (verdict, steps) = match &replay.ending {
            Ending::Misfit(misfit) if misfit.limit.is_some() => {
                ("does not fit exactly", format!("after {count}"))
            }
            Ending::Misfit(_) => ("does not fit", format!("after {count}")),
            Ending::Halted(_) => ("cannot be followed", format!("after {count}")),
            _ if replay.is_weak => {
                ("fits, but only with other internal steps", format!("in {count}"))
            }
            _ => ("fits", format!("in {count}")),
        };
        match replay.steps.len() {
            0 => writeln!(out, "{name} {verdict} in the initial state")?,
            _ if replay.cycle_start() == Some(0) => {
                writeln!(out, "{name} {verdict}, from the initial state")?
            }
            _ => writeln!(out, "{name} {verdict}, {steps}:")?,
        }
        let mut page = Page::new(replay);
        page.write_steps(out)?;
        match &replay.ending {
            Ending::Misfit(misfit) => write_misfit(out, misfit, replay)?,
            Ending::Faulty(Halt::Fault(error) | Halt::Cut(Limit::Step(error))) => writeln!(
                out,
                "it ends in a run-time error:\n{}",
                error.render(&replay.sources, false)
            )?,
            _ => {}
        }
        page.write_processes(out)?;
    }
    Ok(())
}

/// The steps and the last state of some evidence, below its heading.
pub fn write_explained(out: &mut impl Write, replay: &Replay) -> io::Result<()> {
    let mut page = Page::new(replay);
    page.write_steps(out)?;
    page.write_processes(out)
}

fn write_misfit(out: &mut impl Write, misfit: &Misfit, replay: &Replay) -> io::Result<()> {
    let Misfit { possible, limit, .. } = misfit;
    writeln!(out, "{}", plain(&misfit.to_string()))?;
    if possible.is_empty() {
        writeln!(out, "nothing is possible: that state has no successor")?;
    } else {
        let is_silent = replay.is_weak || possible.iter().any(|it| &**it == "i");
        writeln!(
            out,
            "possible{}:",
            if is_silent { ", at once or after internal steps" } else { "" }
        )?;
        write_list(out, possible.iter().map(|label| format!("  {}", plain(label))), "  ")?;
    }
    limit.iter().map(json::limit_name).try_for_each(|limit| {
        writeln!(out, "it may fit with other internal steps: a limit ({limit}) ended that search")
    })
}

fn write_list(
    out: &mut impl Write,
    lines: impl ExactSizeIterator<Item = String>,
    indent: &str,
) -> io::Result<()> {
    let more = lines.len().saturating_sub(MOST_LISTED);
    lines.take(MOST_LISTED).try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
    if more > 0 { writeln!(out, "{indent}and {more} more, which `--json` gives") } else { Ok(()) }
}

struct Page<'a> {
    replay: &'a Replay,
    quoter: Quoter<'a>,
    /// By the part around it and its name: where a process runs, or `None` if in several places.
    units: HashMap<(Option<usize>, &'a str), Option<usize>>,
    /// Of the columns of names and of places.
    widths: [usize; 2],
}

impl<'a> Page<'a> {
    fn new(replay: &'a Replay) -> Self {
        let mut page = Page {
            replay,
            quoter: Quoter::new(&replay.sources),
            units: HashMap::new(),
            widths: [0; 2],
        };
        let mut rows = std::collections::HashSet::new();
        for actor in replay.steps.iter().flat_map(|step| step.actors.iter().chain(&step.started)) {
            rows.insert((None, &*actor.process, actor.unit, actor.span));
            rows.extend(
                actor.inner.iter().map(|it| (Some(actor.unit), &*it.process, it.unit, it.span)),
            );
        }
        for (unit, waiting) in replay.processes.iter().enumerate() {
            let inner = waiting.inner.iter().enumerate().map(|(own, it)| (Some(unit), own, it));
            for (part, unit, it) in inner.chain([(None, unit, waiting)]) {
                rows.extend(
                    it.offers
                        .iter()
                        .map(|it| it.1)
                        .chain([it.span])
                        .map(|span| (part, &*it.process, unit, span)),
                );
            }
        }
        for &(part, name, unit, _) in &rows {
            page.units.entry((part, name)).or_insert(Some(unit)).take_if(|known| *known != unit);
        }
        for (part, name, unit, span) in rows {
            let cells = [page.name(part, name, unit), page.place(span)];
            page.widths =
                [0, 1].map(|it| page.widths[it].max(cells[it].chars().count().min(MOST_QUOTED)));
        }
        page
    }

    fn name(&self, part: Option<usize>, name: &str, unit: usize) -> String {
        let is_shared = self.units.get(&(part, name)) == Some(&None);
        format!("{}{}", if part.is_some() { "  " } else { "" }, numbered(name, unit, is_shared))
    }

    fn place(&mut self, span: Option<Span>) -> String {
        span.map_or(String::new(), |span| self.quoter.quote(span).place())
    }

    fn row(&mut self, indent: usize, name: &str, span: Option<Span>, text: &str) -> String {
        let ([names, places], place) = (self.widths, self.place(span));
        let gap = if places > 0 { "  " } else { "" };
        format!("{:indent$}{name:names$}  {place:places$}{gap}{text}", "")
    }

    fn write_steps(&mut self, out: &mut impl Write) -> io::Result<()> {
        let Replay { steps, links, .. } = self.replay;
        let (digits, cycle_start) = (steps.len().to_string().len(), self.replay.cycle_start());
        let point = |point: u32| match point {
            0 => "the initial state".to_string(),
            _ => format!("the state after step {point}"),
        };
        for (index, (step, link)) in steps.iter().zip(links).enumerate() {
            if cycle_start == Some(index) {
                writeln!(out, "then for ever:")?;
            } else if link.from as usize != index {
                writeln!(out, "also, from {}:", point(link.from))?;
            }
            let back = link.rejoins.filter(|_| cycle_start.is_none());
            let back = back.map_or(String::new(), |it| format!(", back to {}", point(it)));
            writeln!(
                out,
                "  {:digits$}. {}{back}",
                index + 1,
                heading(&step.label, &step.unhidden)
            )?;
            self.write_actors(out, step, digits + 6)?;
        }
        Ok(())
    }

    fn write_actors(&mut self, out: &mut impl Write, step: &Step, indent: usize) -> io::Result<()> {
        let acting = step.actors.iter().flat_map(|actor| {
            [(None, actor, false)]
                .into_iter()
                .chain(actor.inner.iter().map(|it| (Some(actor.unit), it, false)))
        });
        for (part, actor, is_new) in acting.chain(step.started.iter().map(|it| (None, it, true))) {
            let Actor { process, unit, span, label, changes, .. } = actor;
            let mut text = match (label, span) {
                _ if is_new => "starts".into(),
                (Some(label), _) => plain(label),
                (None, span) => span.map_or(String::new(), |it| self.quoter.quote(it).text.clone()),
            };
            if !changes.is_empty() {
                text += &format!("  => {}", assignments(changes));
            }
            writeln!(
                out,
                "{}",
                self.row(indent, &self.name(part, process, *unit), *span, &text).trim_end()
            )?;
        }
        Ok(())
    }

    fn write_processes(&mut self, out: &mut impl Write) -> io::Result<()> {
        let Replay { processes, ending, .. } = self.replay;
        match (ending, processes.is_empty()) {
            (Ending::DeadEnd, true) => writeln!(out, "that state has no successor")?,
            (Ending::DeadEnd, false) => writeln!(out, "that state has no successor; in it:")?,
            (_, false) => writeln!(out, "in that state:")?,
            (_, true) => {}
        }
        for (unit, waiting) in processes.iter().enumerate() {
            self.write_waiting(out, &self.name(None, &waiting.process, unit), waiting)?;
            for (own, inner) in waiting.inner.iter().enumerate() {
                self.write_waiting(out, &self.name(Some(unit), &inner.process, own), inner)?;
            }
        }
        Ok(())
    }

    fn write_waiting(
        &mut self,
        out: &mut impl Write,
        name: &str,
        waiting: &Waiting,
    ) -> io::Result<()> {
        let Waiting { span, is_stopped, variables, offers, .. } = waiting;
        let idle = match self.replay.ending {
            _ if *is_stopped => "has stopped",
            Ending::Faulty(_) | Ending::Halted(_) => "is here",
            _ => "offers nothing",
        };
        let mut lines: Vec<_> =
            offers.iter().map(|(text, span)| (*span, format!("offers {}", plain(text)))).collect();
        lines.extend(offers.is_empty().then(|| (*span, idle.to_string())));
        let indent = self.row(2, "", None, "");
        let rows = lines.iter().enumerate().map(|(index, (span, text))| {
            self.row(2, if index == 0 { name } else { "" }, *span, text)
        });
        write_list(out, rows, &indent)?;
        if variables.is_empty() {
            Ok(())
        } else {
            writeln!(out, "{indent}with {}", assignments(variables))
        }
    }
}
