//! The actions to reach and to avoid, as the user writes them.

use karri_find::Word;
use karri_labels::gate;
use karri_lts::Action;
use karri_source::{Diagnostic, FileId, Sources, Span};

/// Actions to reach in order, and actions to avoid on the way.
#[derive(Debug)]
pub struct Goals {
    pub(crate) wanted: Vec<Target>,
    pub(crate) avoided: Vec<Target>,
}

/// A gate or a whole label, as it is or as a regular expression.
#[derive(Debug)]
pub(crate) struct Target {
    pub text: String,
    pub span: Span,
    literal: Word,
    regex: Word,
}

/// How surely a target is about some gate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Naming {
    #[default]
    No,
    Maybe,
    Surely,
}

impl Goals {
    /// Each file is a list of patterns, which commas outside brackets and quotes separate.
    pub fn parse(
        sources: &Sources,
        wanted: &[FileId],
        avoided: &[FileId],
        is_case_exact: bool,
    ) -> Result<Self, Diagnostic> {
        let read = |files: &[FileId]| {
            let items = files.iter().flat_map(|&file| items(sources, file));
            items
                .map(|(text, span)| Target::new(text, span, is_case_exact))
                .collect::<Result<_, _>>()
        };
        Ok(Goals { wanted: read(wanted)?, avoided: read(avoided)? })
    }
}

fn items(sources: &Sources, file: FileId) -> impl Iterator<Item = (&str, Span)> {
    let mut offset = 0;
    Action::list(sources.text(file)).into_iter().map(move |item| {
        let (text, start) = (item.trim(), offset + item.len() - item.trim_start().len());
        offset += item.len() + 1;
        (text, Span { file, start: start as u32, end: (start + text.len()) as u32 })
    })
}

impl Target {
    fn new(text: &str, span: Span, is_case_exact: bool) -> Result<Self, Diagnostic> {
        let text = text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(text);
        if text.is_empty() {
            let error = Diagnostic::error("an action is missing here").at(span, "");
            return Err(error.help("write gates or labels between commas, as in `PUT, GET !3`"));
        }
        let word = |is_regex| Word::new(text, span, is_regex, is_case_exact);
        Ok(Target { text: text.into(), span, literal: word(false)?, regex: word(true)? })
    }

    pub fn matches(&self, label: &str) -> Result<bool, Diagnostic> {
        Ok(self.matches_all(gate(label))? || self.matches_all(label)?)
    }

    fn matches_all(&self, text: &str) -> Result<bool, Diagnostic> {
        Ok(self.literal.matches(text)? || self.regex.matches(text)?)
    }

    /// False only if it matches no label that has this start, which goes past the gate.
    pub fn may_match(&self, start: &str) -> bool {
        let spellings = self.regex.spellings().chain(self.literal.spellings());
        let mut branches = spellings.filter(|it| may_pass_gate(it)).flat_map(|it| it.split(r"\|"));
        self.matches_all(gate(start)) != Ok(false)
            || branches.any(|branch| {
                let fixed = fixed_start(branch);
                fixed.starts_with(start) || start.starts_with(fixed)
            })
    }

    pub fn naming(&self, name: &str) -> Naming {
        if self.matches_all(name) == Ok(true) || self.literal.spellings().any(|it| gate(it) == name)
        {
            Naming::Surely
        } else if " \t(!".chars().any(|mark| self.may_match(&format!("{name}{mark}"))) {
            Naming::Maybe
        } else {
            Naming::No
        }
    }
}

/// False only if a regular expression matches nothing but single words.
fn may_pass_gate(regex: &str) -> bool {
    let operators = [r"\(", r"\)", r"\|", r"\+", r"\?"];
    let rest = operators.iter().fold(regex.to_owned(), |text, it| text.replace(it, ""));
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_*[]-".contains(letter);
    !rest.chars().all(is_in_word) || regex.contains('[') && regex.contains('\\')
}

/// What every match of a regular expression without alternatives starts with.
fn fixed_start(regex: &str) -> &str {
    let (fixed, rest) =
        regex.split_at(regex.find(['.', '[', '*', '\\', '^', '$']).unwrap_or(regex.len()));
    // A repetition may leave out the letter before it.
    let is_repeated = ["*", r"\?", r"\{", r"\+"].iter().any(|mark| rest.starts_with(mark));
    if is_repeated { fixed.strip_suffix(|_| true).unwrap_or("") } else { fixed }
}
