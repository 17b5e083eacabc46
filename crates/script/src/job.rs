//! Runs one step, from its own lines of the script and the values of its variables.

use std::sync::{Arc, Mutex, PoisonError};

use karri::charts::Exhibiting;
use karri::explore::Counts;
use karri::{Limit, Loader, Opened, Outcome, Report, Setting};
use karri_exp::{Behaviour, Cursor, Id, TokenKind, Word};
use karri_source::{Diagnostic, Sources, Span};

use crate::formula::{self, Filled};
use crate::record::Note;
use crate::script::{FILE, Place};
use crate::step::{Action, Step};
use crate::transcript::Transcript;
use crate::values::Values;
use crate::variables::{NETWORK_FLAGS, PROPERTY};
use crate::{Record, Runner, Stop, parser};

/// A longer statement keeps its line breaks when it is printed.
const LINE_WIDTH: usize = 160;

pub struct Request<'a> {
    pub script: &'a str,
    pub place: Place,
    /// The lines of that place.
    pub excerpt: &'a str,
    /// One for each hole.
    pub values: Vec<String>,
    /// What the shell line printed, for a step that judges one.
    pub output: String,
    /// Empty if it is not set.
    pub variable: &'a dyn Fn(&str) -> String,
}

pub struct Job<'a, 'sink> {
    pub runner: Runner<'a>,
    pub request: &'a Request<'a>,
    pub transcript: &'a mut Transcript<'sink>,
    /// The excerpt alone.
    pub sources: Arc<Sources>,
    /// The first word of the step.
    pub start: Span,
    pub record: Record,
    pub note: Note,
    /// The inline formula, once it is known.
    pub formula: Option<Filled>,
    /// Whether its diagnostic is a picture.
    pub is_drawn: bool,
}

/// How a property is called in what is printed.
pub fn title(name: &str, values: &[String]) -> String {
    if values.is_empty() { name.into() } else { format!("{name} ({})", values.join(", ")) }
}

pub fn run(runner: Runner, request: &Request, transcript: &mut Transcript) -> Note {
    let mut sources = Sources::default();
    sources.add_excerpt(request.script, request.excerpt, request.place.line as usize);
    let sources = Arc::new(sources);
    let mut cursor = Cursor::new(&sources, FILE);
    cursor.take_raw((request.place.start - request.place.from) as usize);
    let start = cursor.peek().span;
    let record = Record {
        line: request.place.line as usize,
        column: sources.locate(start).column,
        property: Some((request.variable)(PROPERTY)).filter(|title| !title.is_empty()),
        ..Record::default()
    };
    let (note, formula, is_drawn) = Default::default();
    let mut job = Job {
        runner,
        request,
        transcript,
        sources: sources.clone(),
        start,
        record,
        note,
        formula,
        is_drawn,
    };
    let mut stop = job.perform(cursor).err();
    if let Some(error) = job.transcript.failure.take() {
        stop = Some(job.refuse(Diagnostic::error(format!("cannot write the output: {error}"))));
    }
    let Job { record, note, .. } = job;
    let is_statement = !record.statement.is_empty() || stop.is_some();
    let record = is_statement.then_some(Record { stopped: stop, ..record });
    record.iter().for_each(|record| transcript.sink.ended(record));
    let stop = stop.filter(|stop| *stop != Stop::Error || !runner.options.keeps_going);
    Note { record, stop, ..note }
}

impl<'a> Job<'a, '_> {
    fn perform(&mut self, cursor: Cursor) -> Result<(), Stop> {
        let mut step = parser::step(&mut { cursor }).map_err(|error| self.refuse(error))?;
        let Some(values) = Values::put_into(&mut step, &self.request.values) else {
            let error = Diagnostic::error("a variable here stands for several words, or for none");
            return Err(self.refuse(error.help("write `$*` for all the arguments")));
        };
        if let Action::Announce { name, values, description } = &step.action {
            self.announce(name, values, description);
            return Ok(());
        }
        self.record.statement = match step.action {
            Action::Judge => "the shell line before this".into(),
            _ => text_of(cursor, &step, &values),
        };
        self.record.expected = step.expected.as_ref().map(|word| word.text.clone());
        self.transcript.sink.working(&self.record);
        step.models.iter_mut().for_each(|model| self.apply_defaults(model, &values));
        match step.action {
            Action::Assign => self.assign(step),
            Action::Judge => {
                self.answer_with_output(&self.request.output, &step);
                Ok(())
            }
            _ => self.ask(step, &values),
        }
    }

    fn announce(&mut self, name: &str, values: &[Word], description: &[Word]) {
        let values: Vec<_> = values.iter().map(|word| word.text.clone()).collect();
        let mut text = format!("\nproperty {}\n", title(name, &values));
        let lines = description.iter().flat_map(|word| word.text.lines());
        text.extend(lines.map(|line| format!(" | {line}\n")));
        self.transcript.tell(text, true);
    }

    pub fn variable(&self, name: &str) -> String {
        (self.request.variable)(name)
    }

    /// Whether statements and sizes are printed, and not only logged.
    pub fn is_shown(&self) -> bool {
        self.record.property.is_none() && !self.runner.options.is_silent
    }

    pub fn tell_statement(&mut self) {
        self.transcript.tell(format!("\n{}\n", self.record.statement), self.is_shown());
        self.transcript.sink.working(&self.record);
    }

    pub fn loader(&self) -> Loader<'a> {
        let flags = self.variable(NETWORK_FLAGS);
        let has = |flag| flags.split_whitespace().any(|it| it == flag);
        let (keeps_case, frees_rates) =
            (self.runner.options.keeps_case || has("-case"), has("-rate"));
        Loader { keeps_case, frees_rates, are_ranges_optional: true, ..self.runner.loader.clone() }
    }

    /// Evaluates a behaviour, and tells the size of each graph on the way but for node `last`.
    pub fn open(&mut self, model: &Behaviour, last: Option<Id>) -> Result<Opened, Stop> {
        if self.transcript.failure.is_some() {
            // Nobody would hear of the work. The step's end says why.
            return Err(Stop::Error);
        }
        let (setting, is_shown) = (self.setting(), self.is_shown());
        let exhibiting = self.is_drawn.then(|| Exhibiting::fully(self.runner.budget));
        let loader = Loader { exhibiting, ..self.loader() };
        let transcript = Mutex::new(&mut *self.transcript);
        let lock = || transcript.lock().unwrap_or_else(PoisonError::into_inner);
        let on_result = |node: Id, counts: Counts| {
            if Some(node) != last {
                let text = format!("{:.LINE_WIDTH$}", model.shown(node).to_string());
                let text = text.strip_prefix('(').unwrap_or(&text).replace('\n', " ");
                let text = text.strip_suffix(')').unwrap_or(&text);
                // In memory, a state and a transition take two numbers each.
                let bytes = 8 * (counts.states + counts.transitions);
                lock().tell(format!("\n{text}\n{}", size_line(counts, bytes)), is_shown);
                lock().sink.working(&self.record);
            }
        };
        let on_step = |step: &karri::divide::Step| lock().log(format!("    {step}\n"));
        let setting = Setting { on_result: Some(&on_result), on_step: Some(&on_step), ..setting };
        let opened = loader.behaviour(model, (*self.sources).clone(), &setting, self.runner.budget);
        opened.map_err(|report| self.fail(*report))
    }

    /// Shows the report of a failure.
    pub fn fail(&mut self, report: Report) -> Stop {
        self.accept(report).err().unwrap_or(Stop::Error)
    }

    /// Shows an error whose places, if it has any, are in the step.
    pub fn refuse(&mut self, error: Diagnostic) -> Stop {
        self.show(vec![error], &self.sources.clone());
        Stop::Error
    }

    /// Shows the messages of a report, and gives it back unless it ended in an error or at a limit.
    pub fn accept(&mut self, mut report: Report) -> Result<Report, Stop> {
        self.show(std::mem::take(&mut report.diagnostics), &report.sources);
        let texts = |labels: &Vec<Arc<str>>| labels.iter().map(|it| it.to_string()).collect();
        self.record.trace = report.trace.as_ref().map(texts);
        self.record.cycle = report.cycle.as_ref().map(texts);
        match &report.outcome {
            Outcome::Error => {
                if let Some(trace) = report.trace.as_ref().filter(|trace| !trace.is_empty()) {
                    let steps: String = trace.iter().map(|it| format!("  {it}\n")).collect();
                    self.transcript.remark(&format!("this happens after:\n{steps}"));
                }
                Err(Stop::Error)
            }
            Outcome::Inconclusive(limit) => Err(self.cut(limit.clone())),
            _ => Ok(report),
        }
    }

    pub fn cut(&mut self, limit: Limit) -> Stop {
        if limit == Limit::Interrupt { self.transcript.sink.cause_of_interrupt() } else { limit }
            .into()
    }

    /// Gives each error a place in the script, and moves those of the formula there.
    fn show(&mut self, diagnostics: Vec<Diagnostic>, sources: &Sources) {
        if diagnostics.is_empty() {
            return;
        }
        let mut sources = sources.clone();
        let Request { script, excerpt, place, .. } = *self.request;
        let own = sources.add_excerpt(script, excerpt, place.line as usize);
        for mut diagnostic in diagnostics {
            for (span, _) in &mut diagnostic.places {
                match (sources.name(span.file), &self.formula) {
                    (formula::NAME, Some(it)) => *span = Span { file: own, ..it.origin(*span) },
                    (name, _) if name == script && sources.text(span.file) == excerpt => {
                        span.file = own;
                    }
                    _ => {}
                }
            }
            let is_placed = diagnostic.places.iter().any(|(span, _)| span.file == own);
            if diagnostic.places.is_empty() || diagnostic.is_error() && !is_placed {
                diagnostic = diagnostic.at(Span { file: own, ..self.start }, "in this statement");
            }
            self.transcript.message(&diagnostic, &sources, &mut self.note);
        }
    }
}

pub fn size_line(Counts { states, transitions, .. }: Counts, bytes: u64) -> String {
    let kilobytes = bytes as f64 / 1024.0;
    format!("    (* {states} states, {transitions} transitions, {kilobytes:.1} Kbytes *)\n")
}

/// A statement as it is printed: without comments, and with the values of its variables.
fn text_of(mut cursor: Cursor, step: &Step, values: &Values) -> String {
    // Each run of tokens without a gap, after its offset and whether it starts a line.
    let mut runs: Vec<(u32, bool, String)> = Vec::new();
    let end = step.formula().map_or(step.span.end, |formula| formula.span.start);
    while cursor.peek().span.start < end && cursor.peek().kind != TokenKind::End {
        let gap = &cursor.rest()[..(cursor.peek().span.start - cursor.last().span.end) as usize];
        let token = cursor.advance();
        match runs.last_mut() {
            _ if token.kind == TokenKind::Shell => {}
            Some((.., text)) if gap.is_empty() => *text += token.text,
            _ => runs.push((token.span.start, gap.contains('\n'), token.text.into())),
        }
    }
    let lines = step.formula().into_iter().flat_map(|formula| formula.text.lines());
    let lines = lines.map(str::trim).filter(|line| !line.is_empty());
    runs.extend(lines.map(|line| (end, true, line.into())));
    let is_long = runs.iter().map(|run| run.2.len() + 1).sum::<usize>() > LINE_WIDTH;
    let mut whole = String::new();
    for (offset, starts_line, text) in runs {
        if !whole.is_empty() {
            whole += if starts_line && is_long { "\n    " } else { " " };
        }
        whole += &values.fill(offset, &text);
    }
    whole
}
