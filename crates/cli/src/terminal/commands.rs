//! The commands of the simulator. None that fails undoes a step.

use karri::simulation::{RandomEnd, Refusal};
use karri::{Diagnostic, Halt};

use super::dialogue::Dialogue;
use super::files::file;
use super::listing::{LAST_STEPS, PAGE};
use super::picking::Asked;
use crate::units::{parse_count, plural};

pub type Done = Result<(), Refusal>;
type Run = fn(&mut Dialogue, &str) -> Done;

/// Each with its arguments and what it does.
#[rustfmt::skip]
pub const COMMANDS: &[(&str, &str, &str, Run)] = &[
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
    ("save", "FILE", "Save the tree and the current point; to a .seq, .aut or .svg, the path", |it, words| it.save(&file(words)?)),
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

impl Dialogue<'_> {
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
