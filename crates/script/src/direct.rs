//! Runs a script in this process, if all that it asks of the shell is to remember constants.

use std::collections::{BTreeSet, HashMap};

use karri_source::{Diagnostic, Span};

use crate::holes::{self, plain_name};
use crate::job::{self, Request};
use crate::record::Note;
use crate::runner::refused;
use crate::script::{Check, Entry, FILE, Item, Property, too_early};
use crate::transcript::Transcript;
use crate::values::holes_in;
use crate::variables::{PROPERTY, is_variable_name};
use crate::{Runner, Script};

/// Only a shell knows what these hold, or what setting them does.
const SHELLS_OWN: [&str; 11] =
    ["0", "CADP", "IFS", "LINENO", "OPTIND", "PATH", "PPID", "PWD", "RANDOM", "SECONDS", "TMPDIR"];

fn is_ordinary(name: &str) -> bool {
    !SHELLS_OWN.contains(&name) && !name.starts_with("KARRI_")
}

fn is_plain(hole: &str) -> bool {
    plain_name(hole).is_some_and(is_ordinary)
}

fn has_shells_holes(entry: &Entry) -> bool {
    !entry.holes.iter().all(|(_, hole)| is_plain(hole))
}

fn is_remark(line: &str) -> bool {
    line.trim_start().chars().next().is_none_or(|first| first == '#')
}

/// The name and value of `X=word`, `X='text'` or `X="text"`.
fn constant(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.trim_start_matches([' ', '\t']).split_once('=')?;
    let (value, rest) = match rest.chars().next() {
        Some('\'') => rest[1..].split_once('\'')?,
        Some('"') => rest[1..].split_once('"').filter(|it| !it.0.contains(['$', '`', '\\']))?,
        _ => {
            let is_plain = |letter: char| letter.is_alphanumeric() || "_./+-,:=@".contains(letter);
            rest.split_at(rest.find(|letter| !is_plain(letter)).unwrap_or(rest.len()))
        }
    };
    let after = rest.trim_start_matches([' ', '\t']);
    let is_alone = !rest.starts_with('#') && is_remark(after.strip_prefix(';').unwrap_or(after));
    (is_alone && is_variable_name(name) && is_ordinary(name)).then_some((name, value))
}

impl Script {
    /// Whether it has shell lines that do more than set constants, or variables that only a shell
    /// can replace.
    pub fn needs_shell(&self) -> bool {
        self.first_for_shell().is_some()
    }

    /// The number and text of each line that a shell would be given some part of.
    pub fn lines_for_shell(&self) -> Vec<(usize, &str)> {
        let of_entry = |entry: &Entry| {
            let whole = Span { file: FILE, start: entry.place.start, end: entry.place.to - 1 };
            entry
                .inner_lines
                .iter()
                .copied()
                .chain(has_shells_holes(entry).then_some(whole))
                .collect()
        };
        let spans = self.all_items().flat_map(|item| match item {
            Item::Shell(line) => vec![*line],
            Item::Judged(lines, entry) => [lines.clone(), of_entry(entry)].concat(),
            Item::Step(entry) => of_entry(entry),
            Item::Property(index) => of_entry(&self.properties[*index].head),
            Item::Check(Check { arguments, .. }) => arguments.iter().map(|it| it.span).collect(),
        });
        let numbers: BTreeSet<_> =
            spans.flat_map(|span| self.line_of(span.start)..=self.line_of(span.end)).collect();
        (1..).zip(self.text().lines()).filter(|(number, _)| numbers.contains(number)).collect()
    }

    fn first_for_shell(&self) -> Option<Span> {
        let in_entry = |entry: &Entry| {
            let span = Span { file: FILE, start: entry.place.start, end: entry.place.start };
            has_shells_holes(entry).then_some(span)
        };
        self.all_items().find_map(|item| match item {
            Item::Shell(line) => {
                let text = self.shell_line(*line);
                (!is_remark(text) && constant(text).is_none()).then_some(*line)
            }
            Item::Judged(lines, _) => Some(lines[0]),
            Item::Step(entry) => in_entry(entry),
            Item::Property(index) => in_entry(&self.properties[*index].head),
            Item::Check(Check { arguments, .. }) => (arguments.iter())
                .find(|word| !holes_in(word).unwrap_or_default().into_iter().all(is_plain))
                .map(|word| word.span),
        })
    }
}

struct Interpreter<'a, 'sink> {
    runner: Runner<'a>,
    script: &'a Script,
    transcript: &'a mut Transcript<'sink>,
    variables: Variables<'a>,
    defined: HashMap<(&'a str, usize), &'a Property>,
    notes: Vec<Note>,
}

struct Variables<'a> {
    arguments: &'a [String],
    set: HashMap<&'a str, String>,
}

impl Variables<'_> {
    fn get(&self, name: &str) -> String {
        let value = match name.parse::<usize>() {
            Ok(number) => number.checked_sub(1).and_then(|it| self.arguments.get(it)).cloned(),
            Err(_) => self.set.get(name).cloned().or_else(|| std::env::var(name).ok()),
        };
        value.unwrap_or_default()
    }

    fn value(&self, hole: &str) -> Option<String> {
        plain_name(hole).map(|name| self.get(name))
    }
}

pub(crate) fn run(
    runner: Runner,
    script: &Script,
    transcript: &mut Transcript,
) -> Result<Vec<Note>, Diagnostic> {
    if let Some(span) = script.first_for_shell() {
        return Err(Diagnostic::error("this needs a shell, and none may run here").at(span, ""));
    }
    let given = runner.options.variables.iter().map(|(name, value)| (&**name, value.clone()));
    let set = given.chain([(PROPERTY, String::new())]).collect();
    let variables = Variables { arguments: &runner.options.arguments, set };
    let (defined, notes) = Default::default();
    let mut interpreter = Interpreter { runner, script, transcript, variables, defined, notes };
    interpreter.items(&script.items);
    Ok(interpreter.notes)
}

/// Each method gives `None` once the script is stopped.
impl<'a> Interpreter<'a, '_> {
    fn items(&mut self, items: &'a [Item]) -> Option<()> {
        items.iter().try_for_each(|item| match item {
            Item::Shell(line) => {
                let set = constant(self.script.shell_line(*line));
                self.variables.set.extend(set.map(|(name, value)| (name, value.to_string())));
                Some(())
            }
            Item::Judged(..) => unreachable!("it needs a shell"),
            Item::Step(entry) => self.step(entry),
            Item::Property(index) => {
                let property = &self.script.properties[*index];
                self.defined.insert((&property.name, property.parameters.len()), property);
                if property.parameters.is_empty() { self.check(property, &[]) } else { Some(()) }
            }
            Item::Check(Check { name, arguments }) => {
                let Some(&property) = self.defined.get(&(&name.text, arguments.len())) else {
                    let error = too_early().at(name.span, "");
                    self.notes.push(refused(&[error], &self.script.sources, self.transcript));
                    return None;
                };
                let fill = |text| holes::fill(text, |hole| self.variables.value(hole));
                let values: Vec<_> = arguments.iter().map(|word| fill(&word.text)).collect();
                self.check(property, &values)
            }
        })
    }

    /// Parameters are local to their property.
    fn check(&mut self, property: &'a Property, values: &[String]) -> Option<()> {
        let names = property.parameters.iter().map(String::as_str).chain([PROPERTY]);
        let outer: Vec<_> = names.clone().map(|name| (name, self.variables.get(name))).collect();
        let title = job::title(&property.name, values);
        self.variables.set.extend(names.zip(values.iter().cloned().chain([title])));
        self.step(&property.head)?;
        self.items(&property.body)?;
        self.variables.set.extend(outer);
        Some(())
    }

    fn step(&mut self, Entry { place, holes, result, .. }: &'a Entry) -> Option<()> {
        let variables = &self.variables;
        let request = Request {
            script: self.script.name(),
            place: *place,
            excerpt: self.script.excerpt(*place),
            values: holes.iter().filter_map(|(_, hole)| variables.value(hole)).collect(),
            output: String::new(),
            variable: &|name| variables.get(name),
        };
        let note = job::run(self.runner, &request, self.transcript);
        let answer = note.result.clone().unwrap_or_default();
        self.variables.set.extend(result.as_deref().map(|name| (name, answer)));
        let goes_on = note.stop.is_none();
        self.notes.push(note);
        goes_on.then_some(())
    }
}
