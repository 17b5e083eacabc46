//! Rename files: `rename`, then one rule `left -> right` a line.

use fancy_regex::Captures;
use karri_source::{Diagnostic, FileId, Sources};

use crate::{Excerpt, Matching, Pattern, lines};

/// In bytes, as for any label.
const MAX_LABEL: usize = 32 << 20;

/// What the left side of a rule matches, and so what the right side replaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RenameMode {
    /// The whole label.
    #[default]
    Total,
    /// The first part that matches.
    Single,
    /// Every part that matches.
    Multiple,
    /// The first word. The offers stay.
    Gate,
}

#[derive(Clone, Debug)]
enum Piece {
    Letter(char),
    /// 0 is the whole match.
    Group(usize),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub left: Pattern,
    right: Vec<Piece>,
    max_replacements: usize,
}

impl Rule {
    /// In `right`, `\1` to `\9` stand for the groups of `left`, and `&` for all that it matched.
    pub fn new(left: Excerpt, right: Excerpt, mode: RenameMode) -> Result<Self, Diagnostic> {
        let matching = match mode {
            RenameMode::Total => Matching::Total,
            RenameMode::Single | RenameMode::Multiple => Matching::Partial,
            RenameMode::Gate => Matching::Gate,
        };
        let left = Pattern::with_extent(left, matching)?;
        let right = pieces(right, left.groups)?;
        let max_replacements = if mode == RenameMode::Multiple { usize::MAX } else { 1 };
        Ok(Rule { left, right, max_replacements })
    }

    fn parse(line: Excerpt, mode: RenameMode) -> Result<Self, Diagnostic> {
        // An arrow inside a quoted side belongs to it.
        let ends_left = |&arrow: &usize| {
            let left = line.text[..arrow].trim_end();
            !left.starts_with('"') || left.len() > 1 && left.ends_with('"')
        };
        let arrows = || line.text.match_indices("->").map(|(arrow, _)| arrow);
        let arrow = arrows().find(ends_left).or(arrows().next());
        let sides = arrow.map(|arrow| [0..arrow, arrow + 2..line.text.len()]);
        match sides.map(|sides| sides.map(|side| line.slice(side).trim())) {
            Some([left, right]) if !right.text.is_empty() => {
                Rule::new(left.unquote()?, right.unquote()?, mode)
            }
            _ => Err(Diagnostic::error("expected a pattern, `->` and its replacement")
                .at(line.span, "")
                .help(r#"a rule reads `"PUT \(.*\)" -> "WRITE \1"`"#)),
        }
    }

    /// The new label, or `None` if it does not match.
    pub fn apply(&self, label: &str) -> Result<Option<String>, Diagnostic> {
        let refusal = |what: &str| {
            Diagnostic::error(format!("this rule renames `{label:.200}` to {what}"))
                .at(self.left.span, "")
        };
        let (mut renamed, mut copied) = (String::new(), None);
        for captures in self.left.captures(label).take(self.max_replacements) {
            let captures = captures?;
            let found = captures.get(0).expect("group 0 is the match");
            renamed += &label[copied.replace(found.end()).unwrap_or(0)..found.start()];
            self.replace(&captures, &mut renamed)
                .ok_or_else(|| refusal(&format!("more than {} MiB", MAX_LABEL >> 20)))?;
        }
        match copied.map(|copied| renamed + &label[copied..]) {
            Some(renamed) if renamed.is_empty() && !label.is_empty() => {
                Err(refusal("nothing").help("to hide a label, rename it to `i`"))
            }
            renamed => Ok(renamed),
        }
    }

    /// `None` if the label grows too long.
    fn replace(&self, captures: &Captures<str>, renamed: &mut String) -> Option<()> {
        self.right.iter().try_for_each(|piece| {
            match *piece {
                Piece::Letter(letter) => renamed.push(letter),
                Piece::Group(group) => renamed.extend(captures.get(group).map(|it| it.as_str())),
            }
            (renamed.len() <= MAX_LABEL).then_some(())
        })
    }
}

fn pieces(right: Excerpt, groups: usize) -> Result<Vec<Piece>, Diagnostic> {
    let (mut letters, mut pieces) = (right.text.char_indices().peekable(), Vec::new());
    while let Some((offset, letter)) = letters.next() {
        let is_escaped = |next: &(usize, char)| matches!(next.1, '0'..='9' | '&' | '\\');
        let escaped = letters.next_if(|next| letter == '\\' && is_escaped(next));
        pieces.push(match escaped.map(|(_, letter)| (letter, letter.to_digit(10))) {
            Some((_, Some(group))) if group as usize > groups => {
                return Err(Diagnostic::error(format!("the left side has no group {group}"))
                    .at(right.slice(offset..offset + 2).span, "")
                    .help("make a group with `\\(` and `\\)`; plain brackets match themselves"));
            }
            Some((_, Some(group))) => Piece::Group(group as usize),
            Some((letter, None)) => Piece::Letter(letter),
            None if letter == '&' => Piece::Group(0),
            None => Piece::Letter(letter),
        });
    }
    Ok(pieces)
}

/// Rules, of which the first that matches a label applies.
#[derive(Clone, Debug)]
pub struct Renaming {
    pub rules: Vec<Rule>,
}

impl Renaming {
    pub fn parse(
        sources: &Sources,
        file: FileId,
        mode: RenameMode,
    ) -> Result<Self, Vec<Diagnostic>> {
        let read = |line: Excerpt| Rule::parse(line, mode);
        let (_, rules) = lines::read_items(Excerpt::whole(sources, file), &["rename"], read)?;
        Ok(Renaming { rules })
    }

    /// The new label, or `None` if no rule matches.
    pub fn apply(&self, label: &str) -> Result<Option<String>, Diagnostic> {
        self.rules.iter().find_map(|rule| rule.apply(label).transpose()).transpose()
    }

    /// The same for the internal action, which a rule must name: `.*` leaves it alone.
    pub fn apply_to_internal(
        &self,
        is_its_name: impl Fn(&str) -> bool,
    ) -> Result<Option<String>, Diagnostic> {
        let rule = self.rules.iter().find(|rule| is_its_name(&rule.left.text));
        rule.map_or(Ok(None), |rule| rule.apply(&rule.left.text))
    }
}
