//! Hiding and renaming, on labels of which only the start may be known.
//!
//! A pattern must treat alike all the labels that start so. That is told from its plain first letters,
//! and from a `.*` after them. Any other pattern is refused, rather than guessed at.

use karri_expand::REST;
use karri_labels::{Matching, Pattern, Relabelling, Step};
use karri_lts::{Label, Labels, Relabel};
use karri_source::Diagnostic;

/// `None` is the internal action.
pub fn apply(changes: &Relabelling, text: Option<&str>) -> Result<Option<String>, Diagnostic> {
    if changes.steps.is_empty() {
        return Ok(text.map(str::to_owned));
    }
    text.map_or(Ok(()), |text| check(changes, text.to_owned()))?;
    let (old, new) = (Labels::default(), Labels::default());
    let label = changes.relabel(text.map_or(Label::INTERNAL, |it| old.intern(it)), &old, &new)?;
    Ok((label != Label::INTERNAL).then(|| new.text(label).to_string()))
}

/// Whether each pattern that gets to see a label ignores the values in its rest.
fn check(changes: &Relabelling, mut text: String) -> Result<(), Diagnostic> {
    for step in &changes.steps {
        let patterns: Vec<_> = match step {
            Step::Hide(selection) => selection.patterns.iter().collect(),
            Step::Rename(renaming) => renaming.rules.iter().map(|rule| &rule.left).collect(),
            Step::Other(_) => Vec::new(),
        };
        let Some((start, _)) = text.split_once(REST) else { break };
        let verdicts: Vec<_> =
            patterns.iter().map(|it| verdict(it, start)).collect::<Result<_, _>>()?;
        let decisive = match step {
            Step::Hide(_) if verdicts.contains(&Some(true)) => None,
            _ => verdicts.iter().position(|it| *it != Some(false)),
        };
        if let Some(at) = decisive.filter(|&at| verdicts[at].is_none()) {
            let message = format!("`expand` cannot tell whether this pattern matches `{start}...`");
            let help = "match its gate alone, as `--hide-mode gate` and `--rename-mode gate` do";
            let error = Diagnostic::error(message)
                .at(patterns[at].source().span, "that may depend on a variable");
            return Err(error.help(help));
        }
        match step {
            Step::Hide(selection) if selection.contains(&text)? => break,
            Step::Rename(renaming) => text = renaming.apply(&text)?.unwrap_or(text),
            _ => {}
        }
    }
    Ok(())
}

/// Whether a pattern matches all longer labels with this start, or none.
fn verdict(pattern: &Pattern, start: &str) -> Result<Option<bool>, Diagnostic> {
    let source = pattern.source().text;
    let by_gate = pattern.test(karri_labels::gate(start))?;
    match pattern.matching {
        Matching::Gate => return Ok(Some(by_gate)),
        Matching::GateOrTotal if by_gate => return Ok(Some(true)),
        Matching::Partial => return Ok(None),
        _ if source.contains("\\|") && source.contains("\\(") => return Ok(None),
        _ => {}
    }
    let alternative = |source: &str| {
        let source = source.strip_prefix('^').unwrap_or(source);
        let (plain, rest) =
            source.split_at(source.find(['.', '[', '\\', '*', '$']).unwrap_or(source.len()));
        // A repetition takes the letter before it.
        let is_repeated = ["*", "\\{", "\\+", "\\?"].iter().any(|it| rest.starts_with(it));
        let plain = plain.strip_suffix(|_| is_repeated).unwrap_or(plain);
        match (start.starts_with(plain), rest) {
            (true, "") => Some(false),
            (true, ".*" | "\\(.*\\)") => Some(true),
            (false, _) if !plain.starts_with(start) => Some(false),
            _ => None,
        }
    };
    let verdicts: Vec<_> = source.split("\\|").map(alternative).collect();
    Ok(verdicts.iter().try_fold(false, |any, it| Some(any | (*it)?)))
}
