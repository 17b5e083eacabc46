//! Events, patterns and variables, as text.

use std::sync::Arc;

use karri_data::{Constraint, Value, VariableId, deep};
use karri_lts::{Halt, Label, Model, Relabel};
use karri_process::{BehaviourId, Bound, Participant, Rendezvous, ValueChoice};
use karri_source::Span;

use super::{Changes, Interpreted};
use crate::{Event, Kind, Process, SourceAction};

impl<Function: Relabel> Interpreted<Function> {
    pub(super) fn span(&self, behaviour: BehaviourId) -> Span {
        self.program().behaviours[behaviour].span
    }

    fn owner(&self, behaviour: BehaviourId) -> Arc<str> {
        self.program().processes[self.interpreter().owner(behaviour)].name.as_str().into()
    }

    fn action(&self, Participant { behaviour, unit }: Participant) -> SourceAction {
        SourceAction { process: self.owner(behaviour), span: Some(self.span(behaviour)), unit }
    }

    /// What the relabelling makes of a text, or of the internal action.
    pub(super) fn shown(&self, text: Option<&Arc<str>>) -> Result<(Kind, Arc<str>), Halt> {
        let label = match text {
            Some(text) if self.changes == Changes::Nothing => {
                return Ok((Kind::Visible, text.clone()));
            }
            Some(text) => self.interpreter().labels().intern(text),
            None => Label::INTERNAL,
        };
        let label = self.model.renamed(label)?;
        let kind = if label == Label::INTERNAL { Kind::Hidden } else { Kind::Visible };
        Ok((kind, self.model.labels().text(label)))
    }

    fn event_named(&self, rendezvous: &Rendezvous, unhidden: Arc<str>) -> Result<Event, Halt> {
        let (kind, label) = self.shown((!rendezvous.is_hidden).then_some(&unhidden))?;
        let actions = rendezvous.participants.iter().map(|&it| self.action(it)).collect();
        Ok(Event { kind, label, unhidden, actions })
    }

    pub(super) fn event(&self, rendezvous: &Rendezvous, values: &[Value]) -> Result<Event, Halt> {
        let gate = self.program().channel_name(rendezvous.channel);
        self.event_named(rendezvous, self.signature().label(gate, values).into())
    }

    /// Hiding goes by the values, so a pattern is hidden if its first example is.
    pub(super) fn open_event(
        &self,
        rendezvous: &Rendezvous,
        example: Option<&[Value]>,
    ) -> Result<Event, Halt> {
        let event = self.event_named(rendezvous, self.pattern(rendezvous).into())?;
        Ok(match example.map(|values| self.event(rendezvous, values)).transpose()? {
            Some(Event { kind: Kind::Hidden, label, .. }) => {
                Event { kind: Kind::Hidden, label, ..event }
            }
            Some(example) if example.label == example.unhidden || event.kind == Kind::Hidden => {
                Event { kind: Kind::Visible, label: event.unhidden.clone(), ..event }
            }
            _ => event,
        })
    }

    /// As in `PUT ?n:Nat !TRUE [n < 5]`.
    pub(super) fn pattern(&self, rendezvous: &Rendezvous) -> String {
        let mut text = self.program().channel_name(rendezvous.channel).to_string();
        for (at, (_, value)) in rendezvous.offers.iter().enumerate() {
            text += &match (value, rendezvous.inputs.iter().find(|input| input.0 == at)) {
                (Some(value), _) => format!(" !{}", value.text(self.signature())),
                (_, Some(input)) => format!(" ?{}", self.declaration(input.1)),
                _ => " !<error>".to_string(),
            };
        }
        let variables: Vec<_> = rendezvous.inputs.iter().map(|input| input.1).collect();
        text + &self.predicate(&rendezvous.constraint, &variables)
    }

    fn declaration(&self, variable: VariableId) -> String {
        let variable = &self.program().variables[variable];
        format!("{}:{}", variable.name, self.signature().sorts[variable.sort].name)
    }

    fn predicate(&self, constraint: &Constraint, variables: &[VariableId]) -> String {
        match constraint.conditions().next() {
            Some(_) => format!(" [{}]", self.constraint_text(constraint, variables)),
            None => String::new(),
        }
    }

    pub(super) fn constraint_text(&self, constraint: &Constraint, names: &[VariableId]) -> String {
        let names = names.iter().map(|&it| self.program().variables[it].name.clone());
        self.constraint_in_names(constraint, &names.collect::<Vec<_>>())
    }

    /// It takes the name of each variable.
    pub fn constraint_in_names(&self, constraint: &Constraint, names: &[String]) -> String {
        let name = |it: VariableId| names[it.as_u32() as usize].clone();
        let (parts, word, empty) = match constraint {
            Constraint::Holds(test) => return self.signature().condition_text(test, true, &name),
            Constraint::All(parts) => (parts, ") and (", "true"),
            Constraint::Any(parts) => (parts, ") or (", "false"),
        };
        let texts = parts.iter().map(|part| deep(|| self.constraint_in_names(part, names)));
        match &texts.filter(|text| text != empty).collect::<Vec<_>>()[..] {
            [] => empty.to_string(),
            [only] => only.clone(),
            texts => format!("({})", texts.join(word)),
        }
    }

    /// One that no relabelling applies to.
    pub(super) fn bare_event(&self, kind: Kind, text: String, by: Participant) -> Event {
        let label = Arc::<str>::from(text);
        Event { kind, unhidden: label.clone(), label, actions: vec![self.action(by)] }
    }

    /// As in `choose ?x:Nat [x > 5]`.
    pub(super) fn open_choice(&self, choice: &ValueChoice) -> Event {
        let inputs = choice.variables.iter().map(|&it| format!(" ?{}", self.declaration(it)));
        let predicate = self.predicate(&choice.constraint, &choice.variables);
        let text = format!("choose{}{predicate}", inputs.collect::<String>());
        self.bare_event(Kind::Choice, text, choice.by)
    }

    /// As in `choose !7`.
    pub(super) fn choice_event(&self, choice: &ValueChoice, values: &[Value]) -> Event {
        self.bare_event(Kind::Choice, self.signature().label("choose", values), choice.by)
    }

    pub(super) fn variables<'a>(
        &self,
        values: impl IntoIterator<Item = &'a (VariableId, Value)>,
    ) -> Vec<(String, String)> {
        let named = |(variable, value): &(VariableId, Value)| {
            (self.program().variables[*variable].name.clone(), value.text(self.signature()))
        };
        values.into_iter().map(named).collect()
    }

    pub(super) fn process(&self, bound: &Bound, is_stopped: bool) -> Process {
        Process {
            name: self.owner(bound.behaviour),
            span: Some(self.span(bound.behaviour)),
            is_stopped,
            variables: self.variables(&bound.values),
            offers: Vec::new(),
        }
    }
}
