//! The message for a token that does not fit, with the likeliest way out.

use karri_source::Diagnostic;

use super::Parser;
use crate::lexer::{Kind, NAME};

impl Parser<'_> {
    /// `what` lists what would fit, with exact tokens between backquotes.
    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.peek() {
            Kind::End => "the end of the text".to_owned(),
            _ => format!("`{}`", self.slice(self.span())),
        };
        let help = self.common_slip().or_else(|| self.misspelling(what));
        Diagnostic::error(format!("expected {what}, found {found}"))
            .at(self.span(), "")
            .help(help.unwrap_or_else(|| self.completion(what)))
    }

    /// Habits from other languages.
    pub(super) fn common_slip(&self) -> Option<String> {
        let (previous, current) = (self.slice(self.previous()), self.slice(self.span()));
        let rest = &self.text[self.span().start as usize..];
        let is_unary = ["not", "-"].iter().any(|unary| unary.eq_ignore_ascii_case(previous));
        if ["--", "//", "/*"].iter().any(|opening| rest.starts_with(opening)) {
            Some("a comment is written `(* ... *)`".to_owned())
        } else if self.at(NAME) && is_unary && self.position > 0 {
            Some(format!("the argument needs brackets: `{previous} ({current})`"))
        } else if rest.starts_with("*)") {
            Some("comments do not nest: the first `*)` ends them all".to_owned())
        } else if matches!((previous, current), ("(", ")") | ("[", "]")) {
            Some("leave out brackets that hold nothing".to_owned())
        } else if matches!((previous, current), ("," | ";", ")" | "]") | (",", ",") | (";", ";")) {
            Some(format!("complete what follows the `{previous}`, or remove it"))
        } else {
            None
        }
    }

    fn misspelling(&self, what: &str) -> Option<String> {
        let word = self.slice(self.span()).to_ascii_lowercase();
        let is_close = |keyword: &&str| strsim::jaro_winkler(keyword, &word) > 0.9;
        let keyword = what.split('`').skip(1).step_by(2).find(is_close)?;
        self.at(NAME).then(|| format!("did you mean `{keyword}`?"))
    }

    fn completion(&self, what: &str) -> String {
        let previous = self.slice(self.previous());
        if self.position == 0 {
            format!("start with {what}")
        } else if what.starts_with("nothing") {
            format!("remove what follows `{previous}`")
        } else {
            let place = what.find(" after ").or(what.find(" before ")).unwrap_or(what.len());
            format!("write {} after `{previous}`", what[..place].replace(", or ", " or "))
        }
    }
}
