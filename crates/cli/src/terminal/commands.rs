//! The commands of the simulator. None that fails undoes a step.

use std::path::Path;
use std::rc::Rc;

use karri::simulation::{Move, NodeId, RandomEnd, Refusal, Simulation};
use karri::{Budget, Diagnostic, Halt, Sources};

use super::files::file;
use super::listing::{LAST_STEPS, PAGE};
use super::picking::Asked;
use super::reply::{Describer, Reply};
use crate::replay::plain;
use crate::run::Job;
use crate::units::{parse_count, plural};
use crate::view::View;

pub type Done = Result<(), Refusal>;
type Run = fn(&mut Dialogue, &str) -> Done;

/// Each with its arguments and what it does.
#[rustfmt::skip]
const COMMANDS: &[(&str, &str, &str, Run)] = &[
    ("take", "MOVE [VALUES]", "Make a move; the word `take` may be left out", |it, words| it.pick(words, Asked::Take)),
    ("preview", "MOVE [VALUES]", "Show what it would lead to", |it, words| it.pick(words, Asked::Preview)),
    ("values", "MOVE [COUNT]", "List values for its inputs", |it, words| it.list_values(words)),
    ("menu", "[TEXT|all]", "List the moves, or those that hold a text", |it, words| it.filter_menu(words)),
    ("more", "", "Go on with that list", |it, _| it.list_moves(it.listed, PAGE)),
    ("state", "", "Show the current behaviour, its variables and its offers", |it, _| it.show_state(&it.simulation.state().clone())),
    ("back", "[N]", "Undo steps", |it, words| it.shift(words, true)),
    ("forward", "[N]", "Redo them", |it, words| it.shift(words, false)),
    ("random", "[N]", "Take random steps; Ctrl-C stops them", |it, words| it.random(count(words, 1)?)),
    ("trace", "[all]", "Show the path from the start, with its source lines", |it, words| it.trace(words)),
    ("tree", "[all]", "Show every path tried", |it, words| it.tree(words)),
    ("goto", "NODE", "Jump to a node of that tree; 0 is the start", |it, words| it.go_to(words)),
    ("save", "FILE", "Save the tree and the current point; to a .seq or .aut, the path", |it, words| it.save(&file(words)?)),
    ("resume", "FILE", "Read a saved tree, as far as it fits the model", |it, words| it.resume(&file(words)?)),
    ("load", "TRACE", "Follow a trace from the start, such as any evidence", |it, words| it.load(&file(words)?)),
    ("expand", "[DEPTH [WIDTH]] [FILE]", "Show the symbolic tree from here, or write it as LOTOS", |it, words| it.expand(words)),
    ("help", "", "Show this", |it, _| it.help()),
    ("quit", "", "Leave; so does Ctrl-D", |it, _| it.quit()),
];

const GLOSSARY: &str = "
MOVE    its number in the menu, its label, or its gate: `2`, `PUT !3`, `PUT`
VALUES  one for each input, between commas, as in a label or as an expression: `2 5, TRUE`, `2 6 * 7`
        or `#3` for the third that `values` lists. If they are left out, the next line gives them";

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
    seed: Option<u64>,
    pub(super) job: &'a Job<'a>,
    pub(super) view: &'a View,
}

pub fn mistake(message: impl Into<String>, help: impl Into<String>) -> Refusal {
    Diagnostic::error(message).help(help).into()
}

pub fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (word, rest.trim())
}

pub fn count(word: &str, default: u64) -> Result<u64, Refusal> {
    match word {
        "" => Ok(default),
        _ => parse_count(word).map_err(|help| mistake(format!("`{word}` is not a count"), help)),
    }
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

    fn answer(&mut self, command: impl FnOnce(&mut Self) -> Done) -> Reply {
        // A report that has already failed may have sources of its own.
        if let Err(refusal) = command(self)
            && self.reply.report.diagnostics.is_empty()
        {
            self.reply.report = self.simulation.refused(refusal);
        }
        std::mem::take(&mut self.reply)
    }

    pub(super) fn moves(&mut self) -> Result<Rc<[Move]>, Halt> {
        let here = self.simulation.here().id;
        let known = self.menu.take().filter(|menu| menu.0 == here);
        let menu = known
            .map_or_else(|| self.simulation.moves(&self.budget).map(|it| (here, it.into())), Ok)?;
        Ok(self.menu.insert(menu).1.clone())
    }

    fn shift(&mut self, words: &str, is_back: bool) -> Done {
        let (from, wanted) = (self.simulation.here().id, count(words, 1)?);
        let moved =
            if is_back { self.simulation.back(wanted) } else { self.simulation.forward(wanted) };
        match (moved, is_back) {
            _ if moved == wanted => {}
            (0, true) => return Err(mistake("this is the start", "there is no step to undo")),
            (0, false) => {
                return Err(mistake("there is no step to redo", "pick a move from the menu"));
            }
            _ => self.reply.notes.push(format!("the path has only {}", plural(moved, "step"))),
        }
        if !is_back {
            self.show_steps(from, LAST_STEPS);
        }
        self.show_point()
    }

    fn go_to(&mut self, word: &str) -> Done {
        let node = word.trim_matches(['[', ']']).parse();
        let node =
            node.map_err(|_| mistake("`goto` needs the number of a node", "`tree` shows them"))?;
        self.simulation.go_to(node)?;
        self.show_point()
    }

    fn random(&mut self, count: u64) -> Done {
        let from = self.simulation.here().id;
        let end = self.simulation.random(count, &self.budget);
        self.show_steps(from, LAST_STEPS);
        self.reply.notes.extend(self.seed.take().map(|seed| format!("the seed is {seed}")));
        let end = end?;
        self.show_point()?;
        match end {
            RandomEnd::Length | RandomEnd::DeadEnd => Ok(()),
            RandomEnd::NoValue => {
                Err(mistake("no value was found that fits", "pick a move, and type its values"))
            }
            RandomEnd::Fault => {
                let fault = self.moves()?.iter().find_map(|entry| entry.fault.clone());
                fault.map_or(Ok(()), |fault| Err(Halt::Fault(fault.into()).into()))
            }
        }
    }

    fn help(&mut self) -> Done {
        let lines = COMMANDS
            .iter()
            .map(|(name, words, help, _)| format!("{:31}{help}", format!("{name} {words}")));
        self.reply.notes = lines.chain(GLOSSARY.lines().map(String::from)).collect();
        Ok(())
    }

    fn quit(&mut self) -> Done {
        self.has_quit = true;
        Ok(())
    }
}
