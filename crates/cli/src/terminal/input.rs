//! Lines, from an editor with history and completion, or else as they come.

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
}

/// What a line may start with.
struct Words(Vec<String>);

impl Input {
    pub fn new(is_for_a_program: bool) -> Self {
        let is_typed = !is_for_a_program && io::stdin().is_terminal() && io::stdout().is_terminal();
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
        let editor = is_typed.then(|| Editor::with_config(config.build()).ok()).flatten();
        Input { editor, is_waiting: Arc::default() }
    }

    pub fn is_typed(&self) -> bool {
        self.editor.is_some()
    }

    /// Set while a script is being read, when Ctrl-C can only mean to end.
    pub fn is_waiting(&self) -> &Arc<AtomicBool> {
        &self.is_waiting
    }

    /// `None` at the end. Ctrl-C drops the line being typed.
    pub fn next(
        &mut self,
        prompt: &str,
        words: impl Iterator<Item = String>,
    ) -> io::Result<Option<String>> {
        let Some(editor) = &mut self.editor else {
            let mut line = Vec::new();
            self.is_waiting.store(true, Relaxed);
            let length = io::stdin().lock().read_until(b'\n', &mut line)?;
            self.is_waiting.store(false, Relaxed);
            return Ok((length > 0).then(|| String::from_utf8_lossy(&line).into_owned()));
        };
        editor.set_helper(Some(Words(words.collect())));
        loop {
            match editor.readline(prompt) {
                Ok(line) => return Ok(Some(line)),
                Err(ReadlineError::Eof) => return Ok(None),
                Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => {}
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {}
                Err(error) => return Err(io::Error::other(error)),
            }
        }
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
        let mut words: Vec<_> =
            self.0.iter().filter(|it| it.starts_with(&line[start..at])).collect();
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
