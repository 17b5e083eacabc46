//! The strings and regular expressions of a pattern, and their letter case.
//!
//! CADP turns a pattern to upper case, as the labels of LOTOS are. A graph file's labels may be in
//! any case, so here a word matches as it is written too.

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use indexmap::map::Entry;
use karri_formats::{Item, Operator, Test};
use karri_labels::{Excerpt, Matching, Pattern, gate};
use karri_property::{ActionFormula, Atom};
use karri_source::{Diagnostic, Sources, Span};

#[derive(Debug)]
pub enum Spelling {
    Text(String, Span),
    Regex(Box<Pattern>),
}

/// A string or regular expression, which matches as it is written or else in upper case.
#[derive(Debug)]
pub struct Word {
    pub(crate) written: Spelling,
    /// If that differs.
    pub(crate) upper: Option<Spelling>,
    /// What a label must also match, for `written` to count.
    guard: Option<Box<Spelling>>,
}

pub struct Words<'a> {
    sources: &'a Sources,
    is_case_exact: bool,
    /// By text, and whether it is a regular expression.
    known: IndexMap<(&'a str, bool), Word, FixedState>,
}

impl Spelling {
    fn new(text: &str, span: Span, is_regex: bool) -> Result<Self, Diagnostic> {
        if !is_regex {
            return Ok(Spelling::Text(text.into(), span));
        }
        Ok(Spelling::Regex(Box::new(Pattern::new(Excerpt { text, span }, Matching::Total)?)))
    }

    pub fn atom(&self) -> Atom<'_> {
        match self {
            Spelling::Text(text, span) => Atom::Text(text, *span),
            Spelling::Regex(regex) => Atom::Regex(regex),
        }
    }

    fn matches(&self, label: &str) -> Result<bool, Diagnostic> {
        match self {
            Spelling::Text(text, _) => Ok(text == label),
            Spelling::Regex(regex) => regex.test(label),
        }
    }

    fn formula(&self) -> ActionFormula {
        match self {
            Spelling::Text(text, span) => ActionFormula::Text(text.clone(), *span),
            Spelling::Regex(regex) => ActionFormula::Regex(regex.repeated_at(regex.source().span)),
        }
    }
}

impl Word {
    pub fn new(
        text: &str,
        span: Span,
        is_regex: bool,
        is_case_exact: bool,
    ) -> Result<Self, Diagnostic> {
        let written = Spelling::new(text, span, is_regex)?;
        let upper =
            Some(upper_case(text, is_regex)).filter(|upper| upper != text && !is_case_exact);
        // A range such as `[Z-a]` has no upper case.
        let upper = upper.and_then(|upper| Spelling::new(&upper, span, is_regex).ok());
        // `[^a]` must not let in the `A` that it is meant to keep out.
        let needs_guard = is_regex && upper.is_some() && text.contains("[^");
        let guard = needs_guard.then(|| Spelling::new(".*[a-z].*", span, true).map(Box::new));
        Ok(Word { written, upper, guard: guard.transpose()? })
    }

    /// Whether it matches the whole of a text.
    pub fn matches(&self, label: &str) -> Result<bool, Diagnostic> {
        let guard = || self.guard.as_ref().map_or(Ok(true), |guard| guard.matches(label));
        Ok(self.upper.as_ref().map_or(Ok(false), |upper| upper.matches(label))?
            || self.written.matches(label)? && guard()?)
    }

    /// As it is written, then in upper case if that is tried.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        [&self.written].into_iter().chain(&self.upper).map(|spelling| match spelling {
            Spelling::Text(text, _) => text,
            Spelling::Regex(regex) => regex.source().text,
        })
    }

    fn formula(&self) -> ActionFormula {
        let written = match &self.guard {
            Some(guard) => ActionFormula::And(vec![self.written.formula(), guard.formula()]),
            None => self.written.formula(),
        };
        match &self.upper {
            Some(upper) => ActionFormula::Or(vec![upper.formula(), written]),
            None => written,
        }
    }
}

/// Leaves alone `i`, the gate `exit`, and what a regular expression has for syntax: `\w`, `[:alpha:]`.
fn upper_case(text: &str, is_regex: bool) -> String {
    let is_exit = gate(text).split(['.', '\\', '[']).next() == Some("exit");
    let mut kept = if is_exit { "exit".len() } else { usize::from(text == "i") };
    let convert = |(offset, letter): (usize, char)| {
        if offset < kept {
            return letter;
        } else if is_regex && letter == '\\' {
            kept = offset + 2;
        } else if let Some(name) = text[offset..].strip_prefix("[:").filter(|_| is_regex) {
            kept = offset + 2 + name.bytes().take_while(u8::is_ascii_lowercase).count();
        }
        letter.to_ascii_uppercase()
    };
    text.char_indices().map(convert).collect()
}

impl<'a> Words<'a> {
    pub fn new(sources: &'a Sources, is_case_exact: bool) -> Self {
        Words { sources, is_case_exact, known: IndexMap::default() }
    }

    pub fn into_list(self) -> Vec<Word> {
        self.known.into_values().collect()
    }

    /// Compiles the regular expressions of a line.
    pub fn check(&mut self, item: &Item) -> Result<(), Diagnostic> {
        match item {
            Item::Once(Test::Text(_)) => Ok(()),
            Item::Once(test) | Item::Star(test) | Item::Plus(test) => self.formula(test).map(drop),
            Item::Until(tests) => tests.iter().try_for_each(|test| self.formula(test).map(drop)),
        }
    }

    pub fn formula(&mut self, test: &Test) -> Result<ActionFormula, Diagnostic> {
        Ok(match test {
            Test::Any => ActionFormula::Constant(true),
            Test::Text(span) => self.word(*span, false)?.formula(),
            Test::Regex(span) => self.word(*span, true)?.formula(),
            Test::Not(test) => ActionFormula::Not(Box::new(self.formula(test)?)),
            Test::Operation(operator, tests) => {
                let operands = tests.iter().map(|test| self.formula(test));
                let operands = operands.collect::<Result<_, _>>()?;
                match operator {
                    Operator::And => ActionFormula::And(operands),
                    Operator::Or => ActionFormula::Or(operands),
                    Operator::Xor => parity(operands),
                }
            }
        })
    }

    fn word(&mut self, span: Span, is_regex: bool) -> Result<&Word, Diagnostic> {
        let text = &self.sources.text(span.file)[span.start as usize..span.end as usize];
        Ok(match self.known.entry((text, is_regex)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(free) => {
                free.insert(Word::new(text, span, is_regex, self.is_case_exact)?)
            }
        })
    }
}

/// A balanced tree, so that a long line is not a deep formula.
fn parity(mut operands: Vec<ActionFormula>) -> ActionFormula {
    if operands.len() == 1 {
        return operands.remove(0);
    }
    let right = operands.split_off(operands.len() / 2);
    ActionFormula::Xor(Box::new([parity(operands), parity(right)]))
}
