//! Puts every term in standard form, and the bounds of sorts into predicates and guards.

use karri_data::{Condition, Domains, Term, Totality, VariableId};
use karri_lts::{Budget, Limit};
use karri_process::{Action, Behaviour, BehaviourId, Channel, Offer, Parts, Program};
use karri_source::{Diagnostic, Span};

use crate::data::{Data, Extent};
use crate::inputs::{self, Slots};

pub fn apply(
    program: &mut Program,
    data: &mut Data,
    domains: &Domains,
    warnings: &mut Vec<Diagnostic>,
    budget: &Budget,
) -> Result<(), Limit> {
    let source = data.source;
    let [ranged, defined] = [Some(domains), None].map(|ranges| Extent::new(source, ranges));
    let is_ranged = source.holders(|sort| domains.restriction(sort).is_some());
    let fed = inputs::separate_fed(program, &|sort| is_ranged.contains(sort), budget)?;
    let is_bounded = |sort| ranged.bounds(sort) || source.invariants[sort].is_some();
    let open = inputs::open(program, &is_bounded, budget)?;
    let totality = Totality::new(source);
    let mut bounding = Bounding { program, data, totality, ranged: &ranged, defined: &defined };
    let mut doubt = None;
    for id in bounding.program.behaviours.keys() {
        budget.poll()?;
        if bounding.behaviour(id, &open[id], &fed[id]) {
            doubt = doubt.or(Some(bounding.program.behaviours[id].span));
        }
    }
    warnings.extend(doubt.map(|span| {
        Diagnostic::warning("the output cannot hold the range of an input that a partner may feed")
            .at(span, "this may be sent a value, or stay open")
            .help("a predicate would limit the partner too; run the output with the same `--range`")
    }));
    Ok(())
}

struct Bounding<'a, 'b> {
    program: &'a mut Program,
    data: &'a mut Data<'b>,
    totality: Totality<'b>,
    ranged: &'a Extent<'a>,
    defined: &'a Extent<'a>,
}

impl<'a> Bounding<'a, '_> {
    /// Says whether an input was left without its range.
    fn behaviour(&mut self, id: BehaviourId, open: &Slots, fed: &Slots) -> bool {
        let (span, mut lacks_range) = (self.program.behaviours[id].span, false);
        let mut behaviour = self.program.behaviours[id].behaviour.clone();
        let mut is_total = true;
        if let Behaviour::Action(Action { predicate: Some(test), .. }) = &behaviour {
            is_total = self.totality.has_value(&test.left) && self.totality.has_value(&test.right);
        }
        Parts::of(&mut behaviour).terms.into_iter().for_each(|term| *term = self.data.term(term));
        self.program.behaviours[id].behaviour = match behaviour {
            Behaviour::If { condition, then, otherwise } => {
                let guards = [(self.data.negation(&condition), otherwise), (condition, then)];
                if let Behaviour::Stop = self.program.behaviours[then].behaviour {
                    let [(condition, body), _] = guards;
                    Behaviour::Guard { condition, body }
                } else {
                    let guards = guards.into_iter().rev();
                    Behaviour::Choice(
                        guards.map(|(test, body)| self.guarded(vec![test], body, span)).collect(),
                    )
                }
            }
            Behaviour::Sum { variables, body } => {
                let inputs: Vec<_> = variables.iter().map(|&it| (it, self.ranged)).collect();
                let tests = self.tests(&inputs).0;
                Behaviour::Sum { variables, body: self.guarded(tests, body, span) }
            }
            Behaviour::Action(action) => {
                let mut inputs = Vec::new();
                for (slot, offer) in inputs::slots(self.program, &action).iter().zip(&action.offers)
                {
                    if let (&Offer::Receive(variable), true) = (offer, open.contains(slot)) {
                        let is_fed = fed.contains(slot);
                        lacks_range |= is_fed;
                        inputs.push((variable, if is_fed { self.defined } else { self.ranged }));
                    }
                }
                self.action(action, &inputs, is_total, span)
            }
            other => other,
        };
        lacks_range
    }

    /// The bounds of these variables, then their invariants; and whether there is no invariant.
    fn tests(&mut self, inputs: &[(VariableId, &Extent)]) -> (Vec<Condition>, bool) {
        let (mut bounds, mut invariants) = (Vec::new(), Vec::new());
        for &(variable, extent) in inputs {
            let (sort, term) = (self.program.variables[variable].sort, Term::Variable(variable));
            bounds.extend(self.data.within(extent, sort, &term));
            if let Some(invariant) = &self.data.source.invariants[sort] {
                invariants.push(self.data.condition(invariant, &mut |_| term.clone()));
            }
        }
        let (all, is_total) = (self.data.conjunction(bounds), invariants.is_empty());
        (all.map(|it| self.data.holds(it)).into_iter().chain(invariants).collect(), is_total)
    }

    fn guarded(&mut self, tests: Vec<Condition>, body: BehaviourId, span: Span) -> BehaviourId {
        let guard = |body, condition| self.program.add(Behaviour::Guard { condition, body }, span);
        tests.into_iter().rev().fold(body, guard)
    }

    fn action(
        &mut self,
        mut action: Action,
        inputs: &[(VariableId, &'a Extent<'a>)],
        is_total: bool,
        span: Span,
    ) -> Behaviour {
        let (mut tests, has_no_invariant) = self.tests(inputs);
        tests.extend(action.predicate.take());
        if action.channel != Channel::Exit || tests.is_empty() {
            let sort = |variable| self.program.variables[variable].sort;
            action.predicate = self.data.all(tests, is_total && has_no_invariant, &sort);
            return Behaviour::Action(action);
        }
        // An exit has no predicate, so its values are chosen first.
        let mut variables = Vec::new();
        for offer in &mut action.offers {
            if let Offer::Receive(variable) = *offer
                && tests.iter().flat_map(Condition::variables).any(|it| it == variable)
            {
                variables.push(variable);
                *offer = Offer::Send(Term::Variable(variable), self.program.offer_sort(offer));
            }
        }
        let exit = self.program.add(Behaviour::Action(action), span);
        let body = self.guarded(tests, exit, span);
        match variables.is_empty() {
            true => self.program.behaviours[body].behaviour.clone(),
            false => Behaviour::Sum { variables, body },
        }
    }
}
