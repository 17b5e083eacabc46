//! The commands of the simulator. None that fails undoes a step.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use karri::expansion::{Form, Request};
use karri::simulation::{Move, NodeId, RandomEnd, Refusal, Simulation, State};
use karri::{Budget, Diagnostic, Halt, Report, Sources};

use super::picking::Asked;
use super::reply::{Branch, Describer, Menu, Reply, Step};
use crate::replay::plain;
use crate::run::Job;
use crate::units::{parse_count, plural};
use crate::view::View;

/// How many moves or values are listed at once.
pub const PAGE: usize = 20;
/// How many steps are shown after a command that took many, and by `trace`.
const LAST_STEPS: usize = 10;
const TRACE_STEPS: usize = 100;
/// A larger tree shows only the nodes this near to where paths part or end.
const WHOLE_TREE: usize = 200;
const NEAR: usize = 3;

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
    filter: String,
    listed: usize,
    /// Until it has been shown.
    seed: Option<u64>,
    job: &'a Job<'a>,
    view: &'a View,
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

/// The rest of the line, which may be in quotes.
fn file(words: &str) -> Result<PathBuf, Refusal> {
    match shlex::split(words).as_deref() {
        Some([]) => Err(mistake("this needs the name of a file", "write it after the command")),
        Some([name]) if cfg!(unix) => Ok(match (name.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => name.into(),
        }),
        _ => Ok(words.trim_matches('"').into()),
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

    /// What follows every command that moves.
    pub(super) fn show_point(&mut self) -> Done {
        (self.filter, self.listed) = (String::new(), 0);
        if self.view.quiet { Ok(()) } else { self.list_moves(0, PAGE) }
    }

    fn filter_menu(&mut self, text: &str) -> Done {
        self.filter = if text == "all" { String::new() } else { text.to_lowercase() };
        self.list_moves(0, if text == "all" { usize::MAX } else { PAGE })
    }

    fn list_moves(&mut self, skipped: usize, most: usize) -> Done {
        let (moves, filter) = (self.moves()?, &self.filter);
        let holds = |text: &str| text.to_lowercase().contains(filter);
        let is_listed = |&(_, entry): &(usize, &Move)| {
            let chosen = entry.chosen.iter().map(|(name, value)| format!("{name} = {value}"));
            let mut texts = entry
                .event
                .actions
                .iter()
                .map(|it| &it.process)
                .chain([&entry.event.label, &entry.event.unhidden]);
            filter.is_empty()
                || texts.any(|it| holds(it))
                || holds(&chosen.collect::<Vec<_>>().join(", "))
        };
        let listed: Vec<_> = (1..).zip(&*moves).filter(is_listed).skip(skipped).collect();
        if listed.is_empty() && !moves.is_empty() {
            self.reply
                .notes
                .push(if skipped > 0 { "that was all" } else { "no move holds that text" }.into());
        }
        let here = self.simulation.here();
        let (node, steps, has_terminated) =
            (Some(here.id), here.steps, self.simulation.has_terminated());
        let menu = Menu { node, steps, has_terminated, ..self.page(moves.len(), listed, most) };
        self.listed = skipped + menu.moves.len();
        self.reply.menu = Some(menu);
        Ok(())
    }

    /// The first of these moves; for a program, all.
    pub(super) fn page(&mut self, count: usize, listed: Vec<(usize, &Move)>, most: usize) -> Menu {
        let most = if self.view.json { usize::MAX } else { most };
        let more = listed.len().saturating_sub(most);
        let moves = listed.into_iter().take(most).map(|it| self.describer.entry(it)).collect();
        Menu { node: None, steps: 0, count, has_terminated: false, moves, more }
    }

    pub(super) fn show_state(&mut self, state: &State) -> Done {
        let stepper = self.simulation.stepper();
        let processes = stepper.processes(state, &self.budget)?;
        self.reply.behaviour = self.describer.behaviour(stepper.outline(state), &processes);
        if self.reply.behaviour.is_empty() {
            self.reply.notes.push(format!("state {}", state.words().first().unwrap_or(&0)));
        }
        Ok(())
    }

    /// The last of the steps that lead from a node to the current point.
    pub(super) fn show_steps(&mut self, from: NodeId, most: usize) {
        let mut shown = Vec::new();
        let mut node = self.simulation.here();
        while let Some((parent, event)) =
            node.from.filter(|_| node.id != from && shown.len() < most)
        {
            shown.push(Step {
                node: Some(node.id),
                skipped: 0,
                action: self.describer.action(event),
            });
            node = self.simulation.node(parent).expect("a parent is a node");
        }
        shown.reverse();
        if let Some((first, from)) = shown.first_mut().zip(self.simulation.node(from)) {
            first.skipped = node.steps - from.steps;
        }
        self.reply.path = shown;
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

    fn wants_all(&self, word: &str) -> Result<bool, Refusal> {
        match word {
            "" | "all" => Ok(word == "all" || self.view.json),
            _ => {
                Err(mistake(format!("`{word}` is not understood here"), "write `all`, or nothing"))
            }
        }
    }

    fn trace(&mut self, word: &str) -> Done {
        self.show_steps(0, if self.wants_all(word)? { usize::MAX } else { TRACE_STEPS });
        self.reply.notes.extend(self.reply.path.is_empty().then(|| "no step leads here".into()));
        Ok(())
    }

    fn tree(&mut self, word: &str) -> Done {
        let is_whole = self.wants_all(word)? || self.simulation.node_count() <= WHOLE_TREE;
        let (rows, here) = (self.simulation.tree().collect::<Vec<_>>(), self.simulation.here().id);
        let is_mark =
            |at: usize| at == 0 || rows.get(at).is_none_or(|row| row.2 || row.0.id == here);
        let mut skipped = 0;
        for (at, &row) in rows.iter().enumerate() {
            if is_whole || (at.saturating_sub(NEAR)..=at + NEAR).any(is_mark) {
                self.reply.tree.push(Branch::new(row, here, std::mem::take(&mut skipped)));
            } else {
                skipped += 1;
            }
        }
        Ok(())
    }

    fn save(&mut self, path: &Path) -> Done {
        self.simulation.save(path, &self.budget)?;
        let what = match Simulation::holds_only_the_path(path) {
            true => format!("the path, of {}", plural(self.simulation.here().steps, "step")),
            false => format!("the tree, of {}", plural(self.simulation.node_count() - 1, "step")),
        };
        self.reply.notes.push(format!("`{}` now holds {what}", plain(&path.to_string_lossy())));
        Ok(())
    }

    fn resume(&mut self, path: &Path) -> Done {
        match self.simulation.resume(path, self.job.loader.files, &self.budget) {
            Err(report) => self.reply.report = *report,
            Ok((resumed, report)) => {
                let mut note = format!("resumed {}", plural(resumed.kept, "step"));
                if resumed.dropped > 0 {
                    note += &format!(", and left out {}", resumed.dropped);
                }
                if !resumed.is_at_saved_point {
                    note += "; the saved point is among those, so this is the last node before it";
                }
                (self.reply.notes, self.reply.report) = (vec![note], report);
                self.show_point()?;
            }
        }
        Ok(())
    }

    fn load(&mut self, path: &Path) -> Done {
        let (has_moved, report) = match self.job.loader.traces(path, None, &self.budget) {
            Ok(traces) => (true, self.simulation.load(&traces, &self.budget)),
            Err(report) => (false, *report),
        };
        self.reply.report = Report { replays: Vec::new(), trace: None, cycle: None, ..report };
        if has_moved {
            self.show_steps(0, LAST_STEPS);
            self.show_point()?;
        }
        Ok(())
    }

    fn expand(&mut self, mut words: &str) -> Done {
        let mut number = || {
            let (word, rest) = first_word(words);
            word.parse::<usize>().ok().inspect(|_| words = rest)
        };
        let (depth, width) = (number().unwrap_or(3), number().filter(|&width| width > 0));
        let path = (!words.is_empty()).then(|| file(words)).transpose()?;
        let form = path.as_deref().map_or(Form::Tree, |path| Form::Lotos(Some(path)));
        self.reply.report = self.simulation.expand(Request { depth, width, form }, &self.budget);
        if let Some(path) = path.filter(|_| self.reply.report.outcome == karri::Outcome::Done) {
            self.reply
                .notes
                .push(format!("`{}` now holds the tree as LOTOS", plain(&path.to_string_lossy())));
        }
        Ok(())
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
