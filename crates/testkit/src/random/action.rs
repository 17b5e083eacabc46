//! Random actions, exits and calls: the behaviours that have no operand of their own.

use super::behaviour::{Scope, Text, Writer};
use super::dice::arguments;
use super::expression::{Kind, Variable};
use super::specification::{Control, Header};

impl Writer<'_> {
    /// An action without its semicolon. What it receives enters the scope.
    pub(super) fn action(&mut self, scope: &mut Scope) -> String {
        scope.is_guarded = true;
        if self.dice.percent(7) {
            return "i".into();
        }
        if let Some(kind) = self.plan.fed
            && self.dice.percent(15)
        {
            return self.communication(scope, "feed", &[kind], &[true], true);
        }
        let profile = self.dice.weighted(&self.plan.profiles);
        let mut receives =
            |kind: &Kind| (kind.is_finite() || !kind.bounds().is_empty()) && self.dice.percent(45);
        let receives: Vec<_> = profile.iter().map(&mut receives).collect();
        let gate = self.dice.pick(&scope.gates);
        self.communication(scope, &gate, &profile, &receives, false)
    }

    /// `is_served` tells that a partner sends all that this receives.
    pub(super) fn communication(
        &mut self,
        scope: &mut Scope,
        gate: &str,
        profile: &[Kind],
        receives: &[bool],
        is_served: bool,
    ) -> String {
        let (mut text, mut received) = (gate.to_owned(), Vec::new());
        for (&kind, &receives) in profile.iter().zip(receives) {
            if receives {
                let variable = self.variable(kind);
                text += &format!(" ?{}", variable.declaration());
                received.push(variable);
            } else {
                text += &format!(" !{}", self.expressions(scope).any(kind));
            }
        }
        let bounds = if is_served { None } else { self.bounds(&received) };
        let has_condition = self.dice.percent(if received.is_empty() { 5 } else { 20 });
        scope.variables.extend(received);
        let has_condition = has_condition && !scope.variables.is_empty();
        scope.is_guarded = true;
        let predicate = match bounds {
            Some(bounds) if has_condition => {
                format!("{bounds} and {}", self.expressions(scope).any(Kind::Bool))
            }
            Some(bounds) => bounds,
            // Without an offer, the predicate would read as the gates of a call.
            None if has_condition && !profile.is_empty() => self.expressions(scope).premise(),
            None => return text,
        };
        format!("{text} [{predicate}]")
    }

    /// A Boolean that leaves a few values for the variables of infinite sorts, if there are any.
    pub(super) fn bounds(&mut self, variables: &[Variable]) -> Option<String> {
        let bound = |variable: &Variable| {
            Some(self.dice.any(variable.kind.bounds())?.replace('#', &variable.name))
        };
        let bounds: Vec<_> = variables.iter().filter_map(bound).collect();
        (!bounds.is_empty()).then(|| bounds.join(" and "))
    }

    pub(super) fn exit(&mut self, scope: &Scope, kinds: &[Kind]) -> Text {
        let mut result = |kind: &Kind| match kind.is_finite() && self.dice.percent(35) {
            true => format!("any {}", kind.sort()),
            false => self.expressions(scope).any(*kind),
        };
        let results: Vec<_> = kinds.iter().map(&mut result).collect();
        Text { text: format!("exit{}", arguments(&results)), exits: true }
    }

    /// A call, an exit or a stop.
    pub(super) fn ending(&mut self, scope: &Scope) -> Text {
        let wants_call = self.dice.percent(match &scope.results {
            _ if scope.is_root() => 95,
            Some(_) if scope.is_tail || self.plan.control == Control::Dynamic => 65,
            Some(_) => 25,
            None => 99,
        });
        if wants_call && let Some(call) = self.call(scope) {
            return call;
        }
        match &scope.results {
            Some(kinds) if self.dice.percent(96) => self.exit(scope, kinds),
            _ => Text { text: "stop".into(), exits: false },
        }
    }

    fn call(&mut self, scope: &Scope) -> Option<Text> {
        let is_dynamic = self.plan.control == Control::Dynamic;
        let weight = |header: &Header| {
            let fits = header.results.is_none() || header.results == scope.results;
            let may_recurse = header.group == scope.group && (scope.is_tail || is_dynamic);
            let weight = if may_recurse { 12 } else { u32::from(header.group < scope.group) };
            u32::from(fits) * weight * if header.results == scope.results { 4 } else { 1 }
        };
        let callees: Vec<_> = self.plan.processes.iter().map(|p| (weight(p), p)).collect();
        if callees.iter().all(|(weight, _)| *weight == 0) {
            return None;
        }
        let callee = self.dice.weighted(&callees);
        let mut gates = match self.dice.percent(if scope.is_root() { 30 } else { 60 }) {
            true => scope.gates.clone(),
            false => self.dice.shuffled(&scope.gates),
        };
        gates.resize_with(callee.gates.len(), || self.dice.pick(&scope.gates));
        if self.dice.percent(8) {
            gates[0] = gates[1].clone();
        }
        let argument = |kind: &Kind| self.expressions(scope).argument(*kind);
        let mut values: Vec<_> = callee.parameters.iter().map(argument).collect();
        if let Some(swapped) = self.swap(scope, &callee.parameters) {
            values = swapped;
        }
        let descends = callee.group == scope.group && !scope.is_tail;
        values.extend(is_dynamic.then(|| match descends {
            true => "monus (depth, 1)".into(),
            false if scope.is_root() => self.dice.weighted(&[(9, "1"), (1, "2")]).into(),
            false if callee.group < scope.group => "0".into(),
            false => "depth".into(),
        }));
        let call = format!("{} {}{}", callee.name, self.plan.gate_list(&gates), arguments(&values));
        let text = match &callee.results {
            _ if !descends => call,
            None => format!("([depth gt 0] -> {call})"),
            Some(kinds) => {
                format!(
                    "([depth gt 0] -> {call} [] [depth = 0] -> {})",
                    self.exit(scope, kinds).text
                )
            }
        };
        Some(Text { text, exits: callee.results.is_some() })
    }

    /// Sometimes, the caller's two parameters in reverse order, if they fit these kinds.
    fn swap(&mut self, scope: &Scope, kinds: &[Kind]) -> Option<Vec<String>> {
        let [first, second, ..] = &scope.variables[..] else { return None };
        let fits = second.is_parameter && kinds == [second.kind, first.kind];
        (fits && self.dice.percent(35)).then(|| vec![second.name.clone(), first.name.clone()])
    }
}
