//! A whole script, as a list of shell lines, steps, properties and checks.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use karri::Report;
use karri_exp::{Cursor, Parsed, TokenKind, Word};
use karri_source::{Diagnostic, FileId, Files, Sources, Span, counted, read_source};

use crate::parser::{self, at_expectation, at_keyword};
use crate::step::Action;
use crate::values::{Hole, holes_in, holes_of};

/// A script without errors of syntax.
pub struct Script {
    pub(crate) sources: Arc<Sources>,
    pub(crate) items: Vec<Item>,
    pub(crate) properties: Vec<Property>,
    /// The offset of each line.
    pub(crate) lines: Vec<u32>,
}

/// The script is the only text of its sources.
pub(crate) const FILE: FileId = FileId(0);

pub(crate) enum Item {
    /// With its `%`.
    Shell(Span),
    Step(Entry),
    /// A shell line with its continuations, and the step that judges what it prints.
    Judged(Vec<Span>, Entry),
    /// The definition of this one of [`Script::properties`].
    Property(usize),
    Check(Check),
}

pub(crate) struct Property {
    pub name: String,
    pub parameters: Vec<String>,
    pub head: Entry,
    pub body: Vec<Item>,
    pub end: Span,
}

pub(crate) struct Check {
    pub name: Word,
    pub arguments: Vec<Word>,
}

/// What it takes to call a step.
pub(crate) struct Entry {
    pub place: Place,
    pub holes: Vec<Hole>,
    pub inner_lines: Vec<Span>,
    pub result: Option<String>,
}

/// Where something starts, and the whole lines that hold it. A step needs no more of the script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Place {
    pub line: u32,
    pub from: u32,
    pub start: u32,
    pub to: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}:{}", self.line, self.from, self.start, self.to)
    }
}

impl FromStr for Place {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let numbers: Result<Vec<u32>, _> = text.split(':').map(str::parse).collect();
        match numbers.as_deref() {
            Ok(&[line, from, start, to]) if from <= start && start <= to => {
                Ok(Place { line, from, start, to })
            }
            _ => Err(()),
        }
    }
}

impl Script {
    /// Reads a file. It runs nothing.
    pub fn read(path: &Path, files: &dyn Files) -> Result<Self, Box<Report>> {
        let mut sources = Sources::default();
        match read_source(path, files, &mut sources) {
            Ok(_) => Self::of(sources),
            Err(error) => Err(refusal(sources.into(), error)),
        }
    }

    /// `name` is for messages.
    pub fn parse(name: &str, text: &str) -> Result<Self, Box<Report>> {
        let mut sources = Sources::default();
        sources.add(name, text);
        Self::of(sources)
    }

    fn of(sources: Sources) -> Result<Self, Box<Report>> {
        let sources = Arc::new(sources);
        let ends = sources.text(FILE).match_indices('\n').map(|(at, _)| at as u32 + 1);
        let lines = [0].into_iter().chain(ends).collect();
        let mut script =
            Script { sources: sources.clone(), items: Vec::new(), properties: Vec::new(), lines };
        match script.parse_all(&mut Cursor::new(&sources, FILE)) {
            Ok(()) => Ok(script),
            Err(error) => Err(refusal(sources, error)),
        }
    }

    pub fn name(&self) -> &str {
        self.sources.name(FILE)
    }

    pub fn text(&self) -> &str {
        self.sources.text(FILE)
    }

    /// What follows the `%`.
    pub(crate) fn shell_line(&self, line: Span) -> &str {
        &self.text()[line.start as usize + 1..line.end as usize]
    }

    /// Counts from 1.
    pub(crate) fn line_of(&self, offset: u32) -> usize {
        self.lines.partition_point(|&start| start <= offset)
    }

    pub(crate) fn place(&self, span: Span) -> Place {
        let line = self.line_of(span.start);
        let to = self.lines.get(self.line_of(span.end)).map_or(self.text().len() as u32, |&it| it);
        Place { line: line as u32, from: self.lines[line - 1], start: span.start, to }
    }

    pub(crate) fn excerpt(&self, place: Place) -> &str {
        &self.text()[place.from as usize..place.to as usize]
    }

    /// The items at the top, then those in properties.
    pub(crate) fn all_items(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().chain(self.properties.iter().flat_map(|property| &property.body))
    }

    fn parse_all(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        if let Some(at) = self.text().find('\0') {
            let span = Span { file: FILE, start: at as u32, end: at as u32 + 1 };
            let error = Diagnostic::error("this is a binary file, or text in UTF-16").at(span, "");
            return Err(error.help("save the script as plain text in UTF-8"));
        }
        self.items = self.parse_items(cursor, None)?;
        self.match_checks()
    }

    /// Up to the end of the text, or of the property that starts at `opening`.
    fn parse_items(&mut self, cursor: &mut Cursor, opening: Option<Span>) -> Parsed<Vec<Item>> {
        let mut items = Vec::new();
        loop {
            while cursor.eat(";") {}
            let first = cursor.peek();
            let is_outer = at_keyword(cursor, "property") || at_keyword(cursor, "check");
            let item = match (first.kind, opening) {
                (TokenKind::End, None) => return Ok(items),
                (_, Some(_)) if cursor.eat("end property") => return Ok(items),
                (kind, Some(opening)) if is_outer || kind == TokenKind::End => {
                    return Err(cursor.expected("`end property`").at(opening, "to close this"));
                }
                (TokenKind::Shell, _) => Item::Shell(cursor.advance().span),
                _ if at_keyword(cursor, "check") => Item::Check(check(cursor)?),
                _ if is_outer => self.property(cursor)?,
                _ if cursor.at("end") => return Err(cursor.expected("a statement")),
                _ if at_expectation(cursor) => {
                    Item::Judged(self.last_command(&mut items, first.span)?, self.entry(cursor)?.0)
                }
                _ => Item::Step(self.entry(cursor)?.0),
            };
            items.push(item);
        }
    }

    fn entry(&self, cursor: &mut Cursor) -> Parsed<(Entry, Action)> {
        let mut step = parser::step(cursor)?;
        let (place, holes) = (self.place(step.span.to(cursor.last().span)), holes_of(&mut step)?);
        let result = step.result.map(|name| name.text);
        Ok((Entry { place, holes, inner_lines: step.inner_lines, result }, step.action))
    }

    fn property(&mut self, cursor: &mut Cursor) -> Parsed<Item> {
        let opening = cursor.peek().span;
        let (head, Action::Announce { name, values, .. }) = self.entry(cursor)? else {
            unreachable!("the step starts with `property`")
        };
        let parameters = values.iter().map(|hole| hole.text[1..].to_string()).collect();
        let body = self.parse_items(cursor, Some(opening))?;
        self.properties.push(Property { name, parameters, head, body, end: cursor.last().span });
        Ok(Item::Property(self.properties.len() - 1))
    }

    /// Takes back the shell line before an expectation, with the lines that it continues.
    fn last_command(&self, items: &mut Vec<Item>, expectation: Span) -> Parsed<Vec<Span>> {
        let mut lines = Vec::new();
        while let Some(&Item::Shell(line)) = items.last()
            && (lines.is_empty() || self.shell_line(line).trim_end().ends_with(['\\', '|']))
        {
            lines.push(line);
            items.pop();
        }
        lines.reverse();
        if lines.is_empty() {
            return Err(Diagnostic::error("nothing before this has a verdict")
                .at(expectation, "")
                .help("put it after a statement or a shell line, inside the property"));
        }
        Ok(lines)
    }

    /// A check in a shell function may stand before its property.
    fn match_checks(&self) -> Parsed<()> {
        let mut definitions: HashMap<_, Vec<_>> = HashMap::new();
        for property in &self.properties {
            definitions.entry(&property.name).or_default().push(property.parameters.len());
        }
        for item in &self.items {
            let Item::Check(Check { name, arguments }) = item else { continue };
            let error = |message: String| Diagnostic::error(message).at(name.span, "");
            let Some(counts) = definitions.get(&name.text) else {
                let error = error(format!("there is no property `{name}`"));
                let mut names = self.properties.iter().map(|property| &property.name);
                return Err(error.help(
                    match names.find(|it| it.eq_ignore_ascii_case(&name.text)) {
                        Some(other) => format!("letter case counts: did you mean `{other}`?"),
                        None => {
                            format!("define it with `property {name} (...) is ... end property`")
                        }
                    },
                ));
            };
            if !counts.contains(&arguments.len()) {
                let wanted = counted(counts[0], "argument");
                let given = arguments.len();
                return Err(error(format!(
                    "`{name}` takes {wanted}, but this check gives {given}"
                )));
            }
        }
        Ok(())
    }
}

fn check(cursor: &mut Cursor) -> Parsed<Check> {
    cursor.advance();
    let name = parser::variable(cursor, "the name of a property")?;
    let mut arguments = Vec::new();
    if cursor.eat("(") && !cursor.eat(")") {
        arguments = cursor.separated(|cursor| parser::value(cursor, |_| false))?;
        cursor.expect(")")?;
    }
    arguments.iter().try_for_each(|argument| holes_in(argument).map(drop))?;
    Ok(Check { name, arguments })
}

pub(crate) fn refusal(sources: Arc<Sources>, error: Diagnostic) -> Box<Report> {
    Box::new(Report { sources, ..Report::default() }.failed(error))
}

/// The error of a check that runs when its property has not been passed yet.
pub(crate) fn too_early() -> Diagnostic {
    Diagnostic::error("this property is not defined yet").help("move its definition further up")
}
