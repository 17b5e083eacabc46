//! Lines, from an editor with history and completion, or else as they come.

use std::collections::VecDeque;
use std::io::{self, BufRead, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::DefaultHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, Helper};

pub struct Input {
    editor: Option<Editor<Words, DefaultHistory>>,
    is_waiting: Arc<AtomicBool>,
    /// The further lines of a text that was pasted.
    pasted: VecDeque<String>,
}

pub enum Line {
    Text(String),
    /// By Ctrl-C.
    Cancelled,
    End,
}

/// What a line may start with.
struct Words(Vec<String>);

impl Input {
    pub fn new(is_for_a_program: bool) -> Self {
        let is_typed = !is_for_a_program && io::stdin().is_terminal() && io::stdout().is_terminal();
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
        let editor = is_typed.then(|| Editor::with_config(config.build()).ok()).flatten();
        Input { editor, is_waiting: Arc::default(), pasted: VecDeque::new() }
    }

    pub fn is_typed(&self) -> bool {
        self.editor.is_some()
    }

    /// Set while a script is being read, when Ctrl-C can only mean to end.
    pub fn is_waiting(&self) -> &Arc<AtomicBool> {
        &self.is_waiting
    }

    pub fn next(&mut self, prompt: &str, words: impl Iterator<Item = String>) -> io::Result<Line> {
        let Some(editor) = &mut self.editor else {
            let mut line = Vec::new();
            self.is_waiting.store(true, Relaxed);
            let length = io::stdin().lock().read_until(b'\n', &mut line)?;
            self.is_waiting.store(false, Relaxed);
            let text = String::from_utf8_lossy(&line);
            return Ok(if length > 0 { Line::Text(text.into()) } else { Line::End });
        };
        if self.pasted.is_empty() {
            editor.set_helper(Some(Words(words.collect())));
            match editor.readline(prompt) {
                Ok(text) => {
                    self.pasted.extend(text.lines().filter(|it| !it.is_empty()).map(String::from))
                }
                Err(ReadlineError::Eof) => return Ok(Line::End),
                Err(ReadlineError::Io(error)) if error.kind() != io::ErrorKind::InvalidData => {
                    return Err(error);
                }
                Err(
                    ReadlineError::Interrupted | ReadlineError::Signal(_) | ReadlineError::Io(_),
                ) => {
                    return Ok(Line::Cancelled);
                }
                Err(error) => return Err(io::Error::other(error)),
            }
        }
        Ok(Line::Text(self.pasted.pop_front().unwrap_or_default()))
    }
}

impl Completer for Words {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let start = match line[..at].split_once(' ') {
            Some(("save" | "resume" | "load", _)) => {
                return FilenameCompleter::new().complete_path(line, at);
            }
            Some((command @ ("take" | "preview"), _)) => command.len() + 1,
            _ => 0,
        };
        let typed = &line[start..at];
        let mut words: Vec<_> = self.0.iter().filter(|it| it.starts_with(typed)).collect();
        if words.is_empty() {
            words.extend(self.0.iter().filter(|it| it.starts_with(&typed.to_ascii_uppercase())));
        }
        words.sort();
        words.dedup();
        let pair = |word: &String| Pair { display: word.clone(), replacement: word.clone() };
        Ok((start, words.into_iter().map(pair).collect()))
    }
}

impl Helper for Words {}
impl Highlighter for Words {}
impl Validator for Words {}
impl Hinter for Words {
    type Hint = String;
}
