//! From what is typed to a move and its values.

use karri::Action;
use karri::simulation::{Move, Refusal, Step};

use super::commands::{Done, count, first_word, mistake};
use super::dialogue::Dialogue;
use super::listing::PAGE;
use super::reply::{self, Suggested};
use crate::units::plural;

/// How many numbers of moves a message names.
const MAX_NAMED: usize = 12;

/// What is to be done with a move.
#[derive(Clone, Copy)]
pub enum Asked {
    Take,
    Preview,
}

/// Values between commas, or else after marks or blanks as in a label.
fn split_values(text: &str, inputs: usize) -> Vec<String> {
    let (listed, label) = (Action::list(text), format!("G {text}"));
    let offers: Vec<_> = Action::parts(&label).1.collect();
    let is_as_label = text.starts_with('!') || listed.len() != inputs && offers.len() == inputs;
    (if is_as_label { offers } else { listed }).into_iter().map(String::from).collect()
}

fn has_gate(entry: &Move, gate: &str) -> bool {
    let texts = [&entry.event.label, &entry.event.unhidden];
    texts.iter().any(|text| Action::first_word(text).eq_ignore_ascii_case(gate))
}

impl Dialogue<'_> {
    /// The move that has this number, or the only one on this gate.
    pub(super) fn named(&mut self, word: &str) -> Result<Move, Refusal> {
        let moves = self.moves()?;
        if let Ok(number) = word.trim_end_matches('.').parse::<u128>() {
            let index = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
            let help = format!("the menu has {}", plural(moves.len(), "move"));
            let entry = index.and_then(|index| moves.get(index)).cloned();
            return entry.ok_or_else(|| mistake(format!("there is no move {number}"), help));
        }
        let numbers: Vec<_> = (1..).zip(&*moves).filter(|it| has_gate(it.1, word)).collect();
        match numbers[..] {
            _ if word.is_empty() => {
                Err(mistake("this needs a move", "give its number in the menu"))
            }
            [(_, only)] => Ok(only.clone()),
            [] => Err(mistake(
                format!("`{word}` is neither a command nor a gate of the menu"),
                "`help` lists the commands, `menu` the moves, and `quit` leaves",
            )),
            _ => {
                let named = numbers.iter().take(MAX_NAMED).map(|it| it.0.to_string());
                let named = named.chain((numbers.len() > MAX_NAMED).then(|| "...".into()));
                let help =
                    format!("pick one by its number: {}", named.collect::<Vec<_>>().join(", "));
                Err(mistake(format!("{} moves are on `{word}`", numbers.len()), help))
            }
        }
    }

    pub(super) fn pick(&mut self, words: &str, asked: Asked) -> Done {
        let (word, values) = first_word(words);
        let is_number = word.trim_end_matches('.').parse::<u128>().is_ok();
        if is_number || words.is_empty() {
            let entry = self.named(word)?;
            return self.give(&entry, values, asked);
        }
        let steps = self.simulation.steps_labelled(words, &self.budget)?;
        if let [only] = &steps[..] {
            return self.make(only.clone(), asked);
        }
        let gate = Action::first_word(words);
        let values = words[gate.len()..].trim();
        let is_known = self.moves()?.iter().any(|entry| has_gate(entry, gate));
        // After a mark stands an offer, which is the value of an input only if all are inputs.
        let takes_values = |entry: &Move| {
            let sends = values.starts_with('!') && entry.event.unhidden.contains(" !");
            !(entry.inputs.is_empty() || sends)
        };
        match self.named(gate) {
            Ok(entry) if values.is_empty() || takes_values(&entry) => {
                self.give(&entry, values, asked)
            }
            Err(refusal) if values.is_empty() || !is_known => Err(refusal),
            _ => Err(mistake(
                match steps.len() {
                    0 => format!("`{words}` is not possible here"),
                    count => format!("{count} steps have the label `{words}`"),
                },
                format!("`menu {gate}` lists the moves on that gate; pick one by its number"),
            )),
        }
    }

    /// Goes on with a move, or waits for its values if it has been given none.
    pub(super) fn give(&mut self, entry: &Move, text: &str, asked: Asked) -> Done {
        let values = match text.strip_prefix('#').map(str::parse::<usize>) {
            _ if text.is_empty() && (entry.inputs.is_empty() || entry.fault.is_some()) => {
                Vec::new()
            }
            _ if text.is_empty() => {
                self.pending = Some((entry.clone(), asked));
                self.reply.notes.push(
                    "type a value for each input, or a `#` of this list; any command cancels"
                        .into(),
                );
                return self.suggest(entry, PAGE);
            }
            Some(Ok(number)) if !entry.inputs.is_empty() => {
                let listed = self.simulation.values(entry, number, &self.budget)?.tuples;
                let picked = number.checked_sub(1).and_then(|index| listed.into_iter().nth(index));
                picked.ok_or_else(|| {
                    mistake(format!("there is no value #{number}"), "`values MOVE` lists them")
                })?
            }
            _ => split_values(text, entry.inputs.len()),
        };
        self.give_each(entry, &values, asked)
    }

    pub(super) fn give_each(&mut self, entry: &Move, values: &[String], asked: Asked) -> Done {
        let values: Vec<_> = values.iter().map(String::as_str).collect();
        let step = self.simulation.preview(entry, &values, &self.budget)?;
        self.make(step, asked)
    }

    fn make(&mut self, step: Step, asked: Asked) -> Done {
        if let Asked::Take = asked {
            let from = self.simulation.here().id;
            self.simulation.follow([step]);
            self.show_steps(from, 1);
            return self.show_point();
        }
        let action = self.describer.action(&step.event, &self.running(self.simulation.state()));
        self.reply.path = vec![reply::Step { node: None, skipped: 0, action }];
        self.show_state(&step.target)?;
        let moves = self.simulation.stepper().moves(&step.target, &self.budget)?;
        let menu = self.page(&step.target, moves.len(), (1..).zip(&moves).collect(), PAGE);
        let has_terminated = self.simulation.terminates(&step.event, &step.target);
        // `more` goes on with the current menu, not with this one.
        self.reply.menu = Some(reply::Menu { has_terminated, more: 0, ..menu });
        Ok(())
    }

    pub(super) fn list_values(&mut self, words: &str) -> Done {
        let (word, most) = first_word(words);
        let (entry, most) = (self.named(word)?, count(most, PAGE as u64)?);
        if entry.inputs.is_empty() {
            let message = format!("`{}` has no input", entry.event.unhidden);
            return Err(mistake(message, "an input shows as `?NAME:SORT`"));
        }
        self.suggest(&entry, usize::try_from(most).unwrap_or(usize::MAX))
    }

    fn suggest(&mut self, entry: &Move, most: usize) -> Done {
        let values = self.simulation.values(entry, most, &self.budget)?;
        self.reply.values = Some(Suggested::new(entry, values));
        Ok(())
    }
}
