//! Gates and values for the labels that are known only as text, as those of a graph are.

use foldhash::HashMap;
use karri_data::{Builtin, Definition, OperationId, Signature, SortId, Term, deep};
use karri_lts::Action;
use karri_process::Offer;
use karri_source::{Diagnostic, Span};

/// One sort, with a constructor for each name and number of fields that labels have.
#[derive(Default)]
pub struct Vocabulary {
    sort: Option<SortId>,
    constructors: HashMap<(String, usize), OperationId>,
    /// The first label that is not in capitals.
    respelt: Option<String>,
}

impl Vocabulary {
    fn sort(&mut self, signature: &mut Signature) -> SortId {
        *self.sort.get_or_insert_with(|| signature.add_sort("Value", Span::default()))
    }

    /// The gate and the offers of a visible label.
    pub fn read<'t>(
        &mut self,
        label: &'t str,
        signature: &mut Signature,
    ) -> Result<(&'t str, Vec<Offer>), Diagnostic> {
        let Action { gate, offers } = Action::read(label);
        let mut spelt = gate.to_owned();
        let offers = offers.iter().map(|offer| {
            spelt += " !";
            Some(Offer::Send(self.value(offer, signature, &mut spelt)?, self.sort(signature)))
        });
        let offers = offers.collect::<Option<_>>().filter(|_| is_name(gate) && spelt == label);
        if label.strip_prefix("exit").unwrap_or(label).contains(char::is_lowercase) {
            self.respelt.get_or_insert_with(|| label.to_owned());
        }
        offers.map(|offers| (gate, offers)).ok_or_else(|| {
            Diagnostic::error(format!(
                "the label `{}` cannot be written in LOTOS",
                label.escape_debug()
            ))
            .help("rename it to a gate with offers, such as `PUT !3 !PAIR (A, TRUE)`")
        })
    }

    /// Also appends the text that a label would show for it.
    fn value(
        &mut self,
        offer: &karri_lts::Offer,
        signature: &mut Signature,
        spelt: &mut String,
    ) -> Option<Term> {
        let (name, offers) = match *offer {
            karri_lts::Offer::Boolean(truth) => (truth.to_string().to_uppercase(), Vec::new()),
            karri_lts::Offer::Natural(number) => (number.to_string(), Vec::new()),
            karri_lts::Offer::Term(text) => {
                let Action { gate, offers } = Action::read(text);
                (is_name(gate).then(|| gate.to_owned())?, offers)
            }
            karri_lts::Offer::Integer(_) | karri_lts::Offer::String(_) => return None,
        };
        let (sort, mut fields) = (self.sort(signature), Vec::new());
        *spelt += &name;
        for offer in &offers {
            *spelt += if fields.is_empty() { " (" } else { ", " };
            fields.push(deep(|| self.value(offer, signature, spelt))?);
        }
        *spelt += if fields.is_empty() { "" } else { ")" };
        let constructor =
            self.constructors.entry((name, fields.len())).or_insert_with_key(|(name, arity)| {
                signature.add_constructor(sort, name, Span::default(), vec![sort; *arity])
            });
        Some(Term::Apply(*constructor, fields))
    }

    /// A term that fails.
    pub fn fault(&mut self, signature: &mut Signature) -> Term {
        let sort = self.sort(signature);
        let raise = signature.declare("raise", Span::default(), Vec::new(), sort);
        signature.operations[raise].definition = Definition::Builtin(Builtin::Raise(String::new()));
        Term::Apply(raise, Vec::new())
    }

    pub fn finish(self, signature: &mut Signature) -> Vec<Diagnostic> {
        // Labels would show a sort of one constant and one unary constructor as numbers.
        let is_odd =
            |&sort: &SortId| signature.numeral(sort).is_some() || self.constructors.is_empty();
        if let Some(sort) = self.sort.filter(is_odd) {
            signature.add_constructor(sort, "Unused", Span::default(), Vec::new());
        }
        let warning = |label| {
            Diagnostic::warning(format!("the output shows labels such as `{label}` in capitals"))
        };
        self.respelt.into_iter().map(warning).collect()
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}
