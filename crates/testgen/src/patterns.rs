//! The labels of a purpose, as patterns on those of the model.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use karri_labels::{Coverage, Excerpt, Matching, Pattern, gate, idle_warnings, nearest};
use karri_lts::{Label, Labels};
use karri_source::{Diagnostic, Span};

/// What is known of a model's labels before it runs.
#[derive(Clone, Copy)]
pub struct Vocabulary<'a> {
    /// All its visible gates, if they are known.
    pub visible: Option<&'a BTreeSet<String>>,
    /// The gates that the model itself hides.
    pub hidden: &'a BTreeSet<String>,
    /// All its visible labels, if they are known.
    pub labels: Option<&'a Labels>,
}

impl Vocabulary<'_> {
    pub(crate) fn shows(&self, name: &str) -> bool {
        self.visible.is_some_and(|gates| gates.contains(name))
    }
}

struct Entry {
    text: String,
    span: Span,
    /// Whether it begins with the name of a hidden gate, and so is about the steps on that gate.
    reveals: bool,
    /// Whether it is known to match nothing.
    is_void: bool,
}

/// Each matches the label with its own text, and what it matches as a regular expression.
#[derive(Default)]
pub struct Patterns {
    entries: Vec<Entry>,
    by_text: HashMap<String, u32>,
    regexes: Vec<(u32, Pattern)>,
    /// The texts that are no regular expressions, each with the reason.
    malformed: HashMap<u32, String>,
    gates: Vec<Arc<str>>,
}

/// How every model's internal action may be spelled in a purpose.
pub const INTERNAL: &str = "i";

impl Patterns {
    pub fn add(&mut self, text: &str, span: Span, vocabulary: Vocabulary) -> u32 {
        let number = self.entries.len() as u32;
        if text.contains(['.', '*', '[', '\\', '^', '$']) {
            // A place within the text would be wrong wherever a file has escaped a letter.
            match Pattern::new(Excerpt { text, span }, Matching::Total) {
                Ok(regex) => self.regexes.push((number, regex)),
                Err(error) => _ = self.malformed.insert(number, error.message),
            }
        }
        let name = text.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or(text);
        let reveals = vocabulary.hidden.contains(name) && !vocabulary.shows(name);
        let is_void = vocabulary.visible.is_some()
            && !(reveals || text == INTERNAL)
            && fixed_gate(text).is_some_and(|name| !vocabulary.shows(name));
        self.by_text.insert(text.into(), number);
        self.entries.push(Entry { text: text.into(), span, reveals, is_void });
        number
    }

    /// Learns what can be known once all are added.
    pub fn finish(&mut self, vocabulary: Vocabulary) -> Result<(), Diagnostic> {
        let gates = vocabulary.visible.into_iter().flatten().chain(vocabulary.hidden);
        self.gates = gates.map(|name| name.as_str().into()).collect();
        if let Some(labels) = vocabulary.labels {
            let used = self.used(labels, None)?;
            self.entries.iter_mut().zip(used).for_each(|(entry, is_used)| entry.is_void = !is_used);
        }
        Ok(())
    }

    pub fn is_void(&self, pattern: u32) -> bool {
        self.entries[pattern as usize].is_void
    }

    pub fn has_void(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_void)
    }

    /// The place of one that has this word in any letter case.
    pub fn mentioning(&self, word: &str) -> Option<Span> {
        self.entries.iter().find(|it| it.text.to_uppercase().contains(word)).map(|it| it.span)
    }

    pub fn written(&self, pattern: u32) -> (&str, Span) {
        let entry = &self.entries[pattern as usize];
        (&entry.text, entry.span)
    }

    pub fn name_hidden_gates(&self) -> bool {
        self.entries.iter().any(|entry| entry.reveals)
    }

    fn of_text(&self, text: &str) -> Result<Vec<u32>, Diagnostic> {
        let mut found = Vec::from_iter(self.by_text.get(text).copied());
        for (number, regex) in &self.regexes {
            if found.first() != Some(number) && regex.test(text)? {
                found.push(*number);
            }
        }
        Ok(found)
    }

    /// Those that match a label, in order. `mark` starts the text of a step that the model hides.
    pub fn matching(
        &self,
        label: Label,
        names: &Labels,
        mark: Option<&str>,
    ) -> Result<Vec<u32>, Diagnostic> {
        let text = names.text(label);
        let hidden = mark.and_then(|mark| text.strip_prefix(mark));
        let mut found = hidden.map_or(Ok(Vec::new()), |text| self.of_text(text))?;
        found.retain(|&number| self.entries[number as usize].reveals);
        if found.is_empty() {
            let is_internal = hidden.is_some() || label == Label::INTERNAL;
            found = self.of_text(if is_internal { INTERNAL } else { &text })?;
        }
        found.sort_unstable();
        Ok(found)
    }

    /// For each pattern, whether one of these labels matches it.
    fn used(&self, names: &Labels, mark: Option<&str>) -> Result<Vec<bool>, Diagnostic> {
        let mut used = vec![false; self.entries.len()];
        for label in (0..names.count()).map(Label::from_index) {
            self.matching(label, names, mark)?.iter().for_each(|&it| used[it as usize] = true);
        }
        Ok(used)
    }

    /// A warning for each that matches none of the labels, as far as they cover the model.
    pub fn idle(&self, names: &Labels, mark: &str, coverage: Coverage) -> Vec<Diagnostic> {
        let Ok(used) = self.used(names, Some(mark)) else { return Vec::new() };
        let idle = (0..self.entries.len() as u32).filter(|&it| !used[it as usize]);
        let (sure, unsure): (Vec<_>, _) =
            idle.partition(|&it| coverage == Coverage::Complete || self.is_void(it));
        let texts = || {
            let texts = (1..names.count()).map(|index| names.text(Label::from_index(index)));
            let texts = texts.map(|text| text.strip_prefix(mark).map_or(text.clone(), Arc::from));
            // Threads may have raced to number them.
            Vec::from_iter(BTreeSet::from_iter(texts))
        };
        let written = |&it: &u32| (self.written(it).0.to_owned(), self.written(it).1);
        let slip = |&it: &u32, texts: &[Arc<str>]| self.slip(it, texts);
        let advice = |it: &u32, texts: &[Arc<str>]| {
            slip(it, texts).or_else(|| Some(self.nearest(*it, texts)))
        };
        let mut warnings = idle_warnings(&sure, Coverage::Complete, texts, written, advice);
        warnings.extend(match coverage == Coverage::PartialProof && sure.is_empty() {
            true => idle_warnings(&unsure, coverage, texts, written, advice),
            false => idle_warnings(&unsure, Coverage::Partial, texts, written, slip),
        });
        warnings
    }

    /// What is wrong with a pattern, if the labels make that plain.
    fn slip(&self, pattern: u32, labels: &[Arc<str>]) -> Option<String> {
        if let Some(reason) = self.malformed.get(&pattern) {
            return Some(format!("it is no regular expression either: {reason}"));
        }
        let matches = |text: &str| self.of_text(text).is_ok_and(|it| it.contains(&pattern));
        if let Some(label) = labels.iter().find(|label| matches(label)) {
            let rule = "only a pattern that begins with the name of its gate sees it";
            return Some(format!("the model hides `{label:.200}`: {rule}"));
        }
        if let Some(label) = labels.iter().find(|label| matches(gate(label))) {
            return Some(format!(
                "it must match the whole of `{label:.200}`: add ` .*` for the offers"
            ));
        }
        let (text, _) = self.written(pattern);
        let has = |letter| labels.iter().any(|label| label.contains(letter));
        if text.contains('|') && !text.contains(r"\|") && !has('|') {
            return Some(r"in a basic regular expression, a choice is `\(A\|B\)`".into());
        }
        let marker =
            ["ACCEPT", "REFUSE"].into_iter().find(|it| text.to_uppercase().ends_with(it))?;
        let is_gate = self.gates.iter().any(|name| **name == *text);
        (!is_gate).then(|| format!("the marker is `{marker}` or `TESTOR_{marker}`"))
    }

    fn nearest(&self, pattern: u32, labels: &[Arc<str>]) -> String {
        let (text, _) = self.written(pattern);
        let gates = self.gates.iter().map(|it| &**it).chain(labels.iter().map(|it| gate(it)));
        let Some((_, name)) = nearest(gate(text), gates) else {
            return "a purpose sees labels before `--hide` and `--rename`; it cannot see what was \
                    hidden before a graph was stored, or was renamed and then hidden in a network"
                .into();
        };
        let mut alike = labels.iter().map(|it| &**it).filter(|label| gate(label) == name);
        match (nearest(text, alike.clone()), alike.next()) {
            (Some((_, like)), _) => format!("did you mean `{like:.200}`?"),
            (None, Some(label)) => format!("the model has labels such as `{label:.200}`"),
            (None, None) => format!("the model has the gate `{name:.200}`"),
        }
    }
}

/// The gate of every label that a pattern can match, if it surely has just one.
fn fixed_gate(pattern: &str) -> Option<&str> {
    let name = gate(pattern);
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let may_go_on = pattern[name.len()..].get(1..).is_some_and(|it| it.starts_with(['*', '\\']));
    (is_plain && !name.is_empty() && !may_go_on && !pattern.contains(r"\|")).then_some(name)
}
