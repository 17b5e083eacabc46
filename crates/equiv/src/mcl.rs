//! Writes a [`Formula`] in MCL 3, with modalities that skip what the relation hides.

use karri_lts::{Label, Labels};

use crate::formula::{Formula, Term};
use crate::rules::Answering;
use crate::{MAX_FORMULA_BYTES, NoFormula, Side};

const SKIP: &str = "tau*";

/// The words for a challenge by the first model, or their duals.
struct Words {
    open: &'static str,
    close: &'static str,
    junction: &'static str,
    neutral: &'static str,
    fixed_point: &'static str,
    divergence: &'static str,
}

const WORDS: [Words; 2] = [
    Words {
        open: "<",
        close: ">",
        junction: " and ",
        neutral: "true",
        fixed_point: "nu",
        divergence: "< tau > @",
    },
    Words {
        open: "[",
        close: "]",
        junction: " or ",
        neutral: "false",
        fixed_point: "mu",
        divergence: "not < tau > @",
    },
];

impl Words {
    fn of(side: Side) -> &'static Words {
        &WORDS[side.index()]
    }

    fn modality(&self, path: &str) -> Piece {
        Piece::Text(format!("{} {path} {} ", self.open, self.close))
    }

    /// Each term, followed by the junction.
    fn each(&self, terms: &[u32]) -> impl Iterator<Item = Piece> {
        terms.iter().flat_map(|&term| [Piece::Term(term), self.junction.into()])
    }

    fn joined(&self, terms: &[u32]) -> Vec<Piece> {
        match terms {
            [] => vec![self.neutral.into()],
            &[only] => vec![Piece::Term(only)],
            [others @ .., last] => {
                let opened = [Piece::from("(")].into_iter().chain(self.each(others));
                opened.chain([Piece::Term(*last), ")".into()]).collect()
            }
        }
    }
}

enum Piece {
    Text(String),
    Term(u32),
}

impl From<&str> for Piece {
    fn from(text: &str) -> Piece {
        Piece::Text(text.to_owned())
    }
}

struct Writer<'a> {
    formula: &'a Formula,
    answering: Answering,
    labels: &'a Labels,
}

pub fn write(
    formula: &Formula,
    answering: Answering,
    labels: &Labels,
) -> Result<String, NoFormula> {
    let writer = Writer { formula, answering, labels };
    let (mut text, mut pending) = (String::new(), vec![Piece::Term(formula.root)]);
    while let Some(piece) = pending.pop() {
        match piece {
            Piece::Text(piece) => text += &piece,
            Piece::Term(term) => pending.extend(writer.pieces(term)?.into_iter().rev()),
        }
        if text.len() > MAX_FORMULA_BYTES {
            return Err(NoFormula::TooLong);
        }
    }
    Ok(text)
}

impl Writer<'_> {
    fn action(&self, label: Label) -> Result<String, NoFormula> {
        let text = self.labels.text(label);
        match &*text {
            _ if label == Label::INTERNAL => Ok("tau".to_owned()),
            // The string alone would match the internal action too.
            "i" => Ok(r#"("i" and not tau)"#.to_owned()),
            // MCL's only escape is `\"`.
            _ if text.ends_with('\\') || text.contains("\\\"") || text.contains(['\n', '\r']) => {
                Err(NoFormula::Unspeakable(text.to_string()))
            }
            _ => Ok(format!("\"{}\"", text.replace('"', "\\\""))),
        }
    }

    /// A run of diamonds, or of boxes, is one modality.
    fn pieces(&self, mut index: u32) -> Result<Vec<Piece>, NoFormula> {
        let term = |index: u32| &self.formula.terms[index as usize];
        let words = Words::of(term(index).side);
        let mut path = Vec::new();
        let skip = |path: &mut Vec<String>| {
            if self.answering != Answering::Strong && path.last().is_none_or(|last| last != SKIP) {
                path.push(SKIP.to_owned());
            }
        };
        let rest = loop {
            let current @ Term { side, early, late, .. } = term(index);
            if current.label.is_none() && early.is_empty() {
                break vec![words.divergence.into()];
            }
            skip(&mut path);
            let Some(label) = current.label.filter(|_| early.is_empty()) else {
                break self.guarded(index)?;
            };
            if self.answering == Answering::Strong || label != Label::INTERNAL {
                path.push(self.action(label)?);
            }
            if self.answering == Answering::Weak && !late.is_empty() {
                skip(&mut path);
            }
            match late[..] {
                [only] if term(only).side == *side => index = only,
                _ => break words.joined(late),
            }
        };
        let modality = (!path.is_empty()).then(|| words.modality(&path.join(" . ")));
        Ok(modality.into_iter().chain(rest).collect())
    }

    /// A step or a divergence from a state with a condition of its own.
    fn guarded(&self, index: u32) -> Result<Vec<Piece>, NoFormula> {
        let Term { side, label, early, late } = &self.formula.terms[index as usize];
        let words = Words::of(*side);
        let (opening, path, rest) = match *label {
            None => {
                let opening = format!("({} X{index} . (", words.fixed_point);
                (opening, "tau".to_owned(), vec![Piece::Text(format!("X{index})"))])
            }
            Some(Label::INTERNAL) => ("(".to_owned(), "tau ?".to_owned(), words.joined(late)),
            Some(label) => ("(".to_owned(), self.action(label)?, words.joined(late)),
        };
        let guard = [Piece::Text(opening)].into_iter().chain(words.each(early));
        Ok(guard.chain([words.modality(&path)]).chain(rest).chain([")".into()]).collect())
    }
}
