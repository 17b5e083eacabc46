//! The pieces of evidence in a report, and what to call each.

use std::borrow::Cow;

use karri_equiv::{Ability, Side};
use karri_explore::Rest;
use karri_lts::Limit;
use karri_replay::{Claim, Trace};

use super::{MOST_CHARTS, Subject};
use crate::replay::lasso;
use crate::{Compared, End, Evidence, Outcome, Report};

pub(super) struct Piece<'a> {
    pub subject: Subject,
    pub evidence: Cow<'a, Evidence>,
    /// Which of the models it is a run of.
    pub side: usize,
    /// In a comparison. Of the runs with these labels, only one that ends so shows the difference.
    pub prospect: Option<Prospect<'a>>,
}

/// What a model can or cannot do at the end of its path.
#[derive(Clone, Copy)]
pub(super) enum Prospect<'a> {
    Lacks { label: &'a str, is_weak: bool },
    Diverges(bool),
}

impl Prospect<'_> {
    pub fn at_end_of(self, Evidence { trace, internal, .. }: &Evidence) -> Result<Trace, Limit> {
        let path = |claim| lasso(trace, &[], internal, claim);
        match self {
            Prospect::Lacks { label, is_weak } => Ok(path(Claim::Nothing)?.lacking(label, is_weak)),
            Prospect::Diverges(does) => path(Claim::Diverges(does)),
        }
    }
}

/// `names` are those of the models.
pub(super) fn pieces<'a>(report: &'a Report, names: &[&str]) -> Vec<Piece<'a>> {
    let side = report.compared.as_ref().and_then(|it| it.halted).map_or(0, Side::index);
    if let (Some(compared), [evidence]) = (&report.compared, &report.evidence[..])
        && let Some(both) = of_comparison(compared, evidence)
    {
        return both;
    }
    let model = names.get(side).copied().unwrap_or_default();
    let titled = |what: String| if model.is_empty() { what } else { format!("{model}: {what}") };
    let own = (1..).zip(report.evidence.iter().take(MOST_CHARTS)).map(|(number, evidence)| {
        let name = (report.evidence.len() > 1).then(|| format!("match {number}"));
        let title = name.clone().map_or(model.into(), titled);
        let model = report.compared.as_ref().map(|_| model.to_string());
        let subject = Subject { title, name, model, ..Subject::default() };
        Piece { subject, evidence: Cow::Borrowed(evidence), side, prospect: None }
    });
    let of_formulas = report.results.iter().enumerate().filter_map(|(index, verdict)| {
        let evidence = verdict.evidence.as_ref().ok()?.as_ref()?;
        let what = match verdict.outcome {
            Outcome::Holds => "witness of",
            Outcome::Fails => "counterexample to",
            _ => "the way to an error in",
        };
        let formula = verdict.name.split_whitespace().collect::<Vec<_>>().join(" ");
        let (title, name) = (titled(format!("{what} {formula}")), Some(verdict.name.clone()));
        let subject = Subject { title, name, result: Some(index), model: None };
        Some(Piece { subject, evidence: Cow::Borrowed(evidence), side, prospect: None })
    });
    own.chain(of_formulas).collect()
}

/// The run of the model that can do more, and then how far the other follows it.
fn of_comparison<'a>(compared: &'a Compared, evidence: &'a Evidence) -> Option<Vec<Piece<'a>>> {
    let reason = compared.reason.as_ref()?.as_ref().ok()?;
    let (able, other) = (reason.able.index(), 1 - reason.able.index());
    let (names, is_weak) = (&compared.names, compared.question.relation.is_weak());
    let action = match &reason.ability {
        Ability::Action(label) => format!("do {label}"),
        Ability::Divergence => "take internal steps for ever".into(),
    };
    let piece = |side: usize, title, evidence| {
        let subject = Subject { title, model: Some(names[side].clone()), ..Subject::default() };
        let prospect = match &reason.ability {
            Ability::Action(_) if side == able => None,
            Ability::Action(label) => Some(Prospect::Lacks { label, is_weak }),
            Ability::Divergence => Some(Prospect::Diverges(side == able)),
        };
        Piece { subject, evidence, side, prospect }
    };
    let followed = Evidence {
        trace: reason.paths[other].iter().map(|it| it.as_str().into()).collect(),
        cycle: Vec::new(),
        internal: evidence.internal.clone(),
        states: Default::default(),
        is_shortest: false,
        end: End::Ordinary,
        rest: Rest::Nothing,
        subgraph_states: Default::default(),
        replay: None,
    };
    Some(vec![
        piece(able, format!("{} can {action} at the end", names[able]), Cow::Borrowed(evidence)),
        piece(other, format!("{} cannot {action} after this", names[other]), Cow::Owned(followed)),
    ])
}
