//! A tool's words, sorted into flags and operands by its tables.

use std::ffi::{OsStr, OsString};
use std::slice;

use karri::{Cut, Diagnostic, LabelChange, Matching, RenameMode};
use karri_script::flags::is_among;

use super::flags::{EVERYWHERE, Effect, Flag, Takes};
use super::suffixes::found;
use super::tools::{Action, Tool};

/// One flag as it was written.
pub struct Given {
    pub name: String,
    mode: Option<&'static str>,
    pub values: Vec<OsString>,
    /// How many operands come before it.
    pub position: usize,
}

pub struct Line {
    pub tool: &'static Tool,
    pub flags: Vec<Given>,
    /// For a tool that opens a model: that, and every word after it.
    pub operands: Vec<OsString>,
    /// For the flags that are refused or unknown, and those that only get a warning.
    pub objections: Vec<Diagnostic>,
    /// An unknown flag comes before the first operand, which may be its value. The second may then
    /// be the input, as in `-o OUTPUT INPUT`, and must not be removed as an old result.
    pub is_order_unsure: bool,
}

type Words<'a> = slice::Iter<'a, OsString>;

/// `-` alone is an operand.
pub fn is_flag(word: &OsStr) -> bool {
    word.len() > 1 && word.as_encoded_bytes()[0] == b'-'
}

/// Some callers leave blanks around a number.
pub fn number(word: &OsStr) -> Option<u64> {
    word.to_str()?.trim().parse().ok()
}

impl Line {
    pub fn new(tool: &'static Tool) -> Self {
        let (flags, operands, objections) = Default::default();
        Line { tool, flags, operands, objections, is_order_unsure: false }
    }

    pub fn add(&mut self, words: &[OsString]) {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if is_flag(word) {
                self.add_flag(word, self.tool.flags, &mut words);
            } else {
                self.operands.push(word.clone());
                if matches!(self.tool.action, Action::Open(_)) {
                    self.operands.extend(words.by_ref().cloned());
                }
            }
        }
    }

    /// Takes its values from `rest`.
    pub fn add_flag(&mut self, word: &OsStr, tables: &[&[Flag]], rest: &mut Words) {
        let (name, tool) = (word.to_string_lossy().into_owned(), self.tool.name);
        let mut known = tables.iter().chain(&[EVERYWHERE]).flat_map(|table| table.iter());
        let Some(flag) = known.find(|flag| is_among(flag.names, &name)) else {
            let error = self.tool.misuse(format!("`{tool}` has no flag `{name}` here"));
            self.objections.push(match name.starts_with("--") {
                true => error.help("give karri's own options in the variable `KARRI_OPTIONS`"),
                false => error,
            });
            self.is_order_unsure |= self.operands.is_empty();
            return;
        };
        let mut given =
            Given { name, mode: None, values: Vec::new(), position: self.operands.len() };
        let (is_whole, name) = (given.take_values(flag.takes, rest), &given.name);
        self.objections.extend(match flag.effect {
            Effect::Refused(reason, help) => {
                Some(Diagnostic::error(format!("`{tool} {name}` is refused: {reason}")).help(help))
            }
            _ if !is_whole => Some(self.tool.misuse(format!("`{name}` needs a value after it"))),
            Effect::Warned(difference) => {
                Some(Diagnostic::warning(format!("`{tool} {name}` has no effect: {difference}")))
            }
            Effect::Read | Effect::Ignored => None,
        });
        self.flags.extend(is_whole.then_some(given));
    }

    /// The last flag with any of these names, which blanks part.
    pub fn last(&self, names: &str) -> Option<&Given> {
        self.flags.iter().rfind(|given| is_among(names, &given.name))
    }

    /// Its name.
    pub fn choice(&self, names: &str) -> Option<&str> {
        self.last(names).map(|given| &*given.name)
    }

    pub fn has(&self, names: &str) -> bool {
        self.last(names).is_some()
    }

    pub fn value(&self, names: &str) -> Option<&OsStr> {
        self.last(names)?.values.first().map(OsString::as_os_str)
    }

    pub fn number(&self, name: &str) -> Result<Option<u64>, Diagnostic> {
        let error = || self.tool.misuse(format!("`{name}` needs a whole number after it"));
        self.value(name).map(|word| number(word).ok_or_else(error)).transpose()
    }

    /// The relation or reduction that the last of these flags spells.
    pub fn relation<T: std::str::FromStr>(&self, names: &str) -> Option<T> {
        self.choice(names)?[1..].parse().ok()
    }

    pub fn exactly<const COUNT: usize>(&self) -> Result<[&OsStr; COUNT], Diagnostic> {
        let words: Vec<_> = self.operands.iter().map(OsString::as_os_str).collect();
        let words = words.try_into().ok().filter(|_| COUNT < 2 || !self.is_order_unsure);
        words.ok_or_else(|| self.miscounted())
    }

    pub fn miscounted(&self) -> Diagnostic {
        let count = crate::units::plural(self.operands.len() as u64, "operand");
        self.tool.misuse(format!("`{}` cannot take {count}", self.tool.name))
    }

    /// What `-hide`, `-rename` and `-cut` ask for, in order.
    pub fn edits(&self) -> (Vec<LabelChange>, Vec<Cut>) {
        let (mut changes, mut cuts) = (Vec::new(), Vec::new());
        for given in &self.flags {
            let (Some(file), matching) = (given.values.first().map(Into::into), given.matching())
            else {
                continue;
            };
            match given.name.as_str() {
                "-hide" => {
                    changes.push(LabelChange::HideFile(found(file, ["hid", "hide"]), matching))
                }
                "-rename" => changes.push(LabelChange::RenameFile(
                    found(file, ["ren", "rename"]),
                    given.rename_mode(),
                )),
                "-cut" => cuts.push(Cut { file, matching, after: changes.len() }),
                _ => {}
            }
        }
        (changes, cuts)
    }
}

impl Given {
    /// Whether all that it needs are there.
    fn take_values(&mut self, takes: Takes, rest: &mut Words) -> bool {
        let count = match (takes, rest.as_slice()) {
            (Takes::Word, _) => 1,
            (Takes::TwoWords, _) => 2,
            (Takes::SpareWord, [next, others @ ..]) => {
                usize::from(!is_flag(next) && !others.iter().all(|word| is_flag(word)))
            }
            (Takes::Nothing | Takes::SpareWord, _) => 0,
            (Takes::Numbers, words) => words.iter().map_while(|word| number(word)).count(),
            (Takes::Rules(modes), words) => {
                self.mode =
                    modes.iter().copied().find(|&mode| words.first().is_some_and(|it| it == mode));
                if self.mode.is_some() {
                    rest.next();
                }
                1
            }
        };
        self.values.extend(rest.take(count).cloned());
        self.values.len() == count
    }

    pub fn matching(&self) -> Matching {
        match self.mode {
            Some("-partial") => Matching::Partial,
            Some("-gate") => Matching::Gate,
            _ => Matching::Total,
        }
    }

    fn rename_mode(&self) -> RenameMode {
        match self.mode {
            Some("-single") => RenameMode::Single,
            Some("-multiple") => RenameMode::Multiple,
            Some("-gate") => RenameMode::Gate,
            _ => RenameMode::Total,
        }
    }
}
