//! Finds the one reading of a term, where names are overloaded on argument and result sorts.
//!
//! A pass from the leaves finds, for each subterm and each sort, the best way to read the subterm in
//! that sort. A pass from the root then selects. Both are loops over the term's nodes, so the time
//! is the term's size times the number of overloads.
//!
//! A reading costs nothing if it is one that ISO 8807 allows. It pays for each undeclared literal
//! and each use of a hidden sort, so those are chosen only where nothing else fits.

use std::rc::Rc;

use foldhash::HashMap;
use karri_data::{MAX_NUMBER, VariableId};
use karri_source::Span;
use karri_source::index::Role;

use super::catalogue::{Catalogue, Equality, FEW, Item, OperationKey, SortKey, Step, Steps, View};
use crate::context::{Bindings, Context};
use crate::scopes::ScopeId;
use crate::syntax::{Name, Premise, Symbol, Term, TermKind, TypeId};

/// A variable has no sort if its declaration has an error.
pub(crate) type Variables = Bindings<(VariableId, Option<SortKey>)>;

/// Resolves names at one place. A method that gives `None` has reported why, now or earlier.
pub(crate) struct Resolver<'r, 'a> {
    pub context: &'r mut Context<'a>,
    pub catalogue: &'r Catalogue,
    pub view: &'r View,
    /// The type that the place is in, if it is not a behaviour.
    pub within: Option<TypeId>,
    /// The scope that the place is in, if it is a behaviour.
    pub scope: Option<ScopeId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub sort: SortKey,
    cost: u32,
    /// `None` for brackets and `of`.
    pub step: Option<Step>,
    /// An operation that fits just as well.
    rival: Option<OperationKey>,
}

/// The readings of each node of a term, in order of sort. A node with an error has none.
pub(super) struct Analysis {
    root: Term,
    first: u32,
    readings: Vec<Reading>,
    /// Where each node's readings start, and where the last one's end.
    starts: Vec<u32>,
    /// By node, in their place: the readings of a constant of many sorts.
    shared: HashMap<u32, Rc<[Reading]>>,
}

impl Analysis {
    pub fn of(&self, term: Term) -> &[Reading] {
        if let Some(shared) = self.shared.get(&term.0) {
            return shared;
        }
        let index = (term.0 - self.first) as usize;
        &self.readings[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    fn whole(&self) -> &[Reading] {
        self.of(self.root)
    }
}

pub(super) fn in_sort(readings: &[Reading], sort: SortKey) -> Option<Reading> {
    readings.binary_search_by_key(&sort, |reading| reading.sort).ok().map(|index| readings[index])
}

fn cheapest(mut readings: Vec<Reading>) -> Vec<Reading> {
    let least = readings.iter().map(|reading| reading.cost).min();
    readings.retain(|reading| Some(reading.cost) == least);
    readings
}

impl Resolver<'_, '_> {
    pub fn sort(&mut self, name: Name) -> Option<SortKey> {
        let catalogue = self.catalogue;
        let visible = catalogue.visible_sorts(name.symbol, self.view);
        let innermost: Vec<_> =
            visible.filter(|sort| !catalogue.is_hidden(*sort, self.view)).collect();
        match innermost[..] {
            [] => self.unknown_sort(name),
            [sort] => {
                self.refer(name.span, &catalogue.sorts[sort].item);
                return Some(sort);
            }
            [first, second, ..] => self.ambiguous_sort(name, [first, second]),
        }
        None
    }

    /// The use of a copy is one of its original, and of the type that makes the copy.
    fn refer(&mut self, usage: Span, item: &Item) {
        let Context { index, syntax, .. } = &mut *self.context;
        index.refer(usage, item.name.span);
        if let Some(maker) = item.holders.first().map(|id| &syntax.types[*id])
            && !maker.span.contains(item.name.span)
        {
            index.refer_as(usage, maker.name.span, Role::Implied);
        }
    }

    /// Reads a term in the sort that the text at a span asks for. Without one, only checks names.
    pub fn term_of_sort(
        &mut self,
        term: Term,
        wanted: Option<(SortKey, Span)>,
        variables: &Variables,
    ) -> Option<Steps> {
        let analysis = self.analyse(term, variables);
        let ((sort, reason), _) = wanted.zip(analysis.whole().first())?;
        if in_sort(analysis.whole(), sort).is_none() {
            self.wrong_sort(term, analysis.whole(), sort, reason);
            return None;
        }
        self.select(&analysis, sort, variables)
    }

    /// Reads a term in the `preferred` sort if it can, or else in its only one.
    pub fn term(
        &mut self,
        term: Term,
        preferred: Option<SortKey>,
        variables: &Variables,
    ) -> Option<(Steps, SortKey)> {
        let analysis = self.analyse(term, variables);
        let sort = match preferred.filter(|sort| in_sort(analysis.whole(), *sort).is_some()) {
            Some(sort) => sort,
            None => self.only_sort(term, analysis.whole().to_vec())?,
        };
        Some((self.select(&analysis, sort, variables)?, sort))
    }

    fn only_sort(&mut self, term: Term, readings: Vec<Reading>) -> Option<SortKey> {
        match &cheapest(readings)[..] {
            [] => None,
            [reading] => Some(reading.sort),
            several => {
                self.ambiguous_sorts(term, several);
                None
            }
        }
    }

    pub fn premise(&mut self, premise: Premise, variables: &Variables) -> Option<Equality> {
        let left = self.analyse(premise.left, variables);
        let right = premise.right.map(|right| self.analyse(right, variables));
        let mut truths = Vec::new();
        let others = match &right {
            Some(right) => right.whole().first().map(|_| right.whole())?,
            None => {
                self.apply(Symbol::TRUE, false, &[], &mut truths);
                &truths
            }
        };
        left.whole().first()?;
        let common = left.whole().iter().filter_map(|reading| {
            Some(Reading { cost: reading.cost + in_sort(others, reading.sort)?.cost, ..*reading })
        });
        let common: Vec<_> = common.collect();
        if common.is_empty() {
            self.incomparable(premise, left.whole(), others);
        }
        let sort = self.only_sort(premise.left, common)?;
        let right = match &right {
            Some(right) => self.select(right, sort, variables)?,
            None => {
                let Some(Step::Apply(truth)) = in_sort(others, sort)?.step else { return None };
                let span = self.context.syntax.term(premise.left).span;
                let declared = self.catalogue.operations[truth].item.name.span;
                self.context.index.refer_as(span, declared, Role::Implied);
                vec![(Step::Apply(self.catalogue.meaning(truth)), span)]
            }
        };
        Some(Equality { left: self.select(&left, sort, variables)?, right, sort })
    }

    fn analyse(&mut self, root: Term, variables: &Variables) -> Analysis {
        let syntax = self.context.syntax;
        let first = syntax.term(root).first;
        let mut analysis = Analysis {
            root,
            first,
            readings: Vec::new(),
            starts: vec![0],
            shared: HashMap::default(),
        };
        let mut found = Vec::new();
        for term in (first..=root.0).map(Term) {
            let mut operands: Vec<_> =
                syntax.operands(term).map(|operand| analysis.of(operand)).collect();
            operands.reverse();
            match syntax.term(term).kind {
                TermKind::Brackets => found.extend(operands[0].iter().map(Reading::passed_on)),
                TermKind::Of(name) => {
                    if let Some(sort) = self.sort(name).filter(|_| !operands[0].is_empty()) {
                        found.extend(in_sort(operands[0], sort).as_ref().map(Reading::passed_on));
                        if found.is_empty() {
                            self.wrong_sort(Term(term.0 - 1), operands[0], sort, name.span);
                        }
                    }
                }
                TermKind::Apply { name, arity, infix } => {
                    match variables.get(name.symbol).filter(|_| arity == 0) {
                        Some((_, (variable, sort))) => {
                            found.extend(
                                sort.map(|sort| Reading::new(sort, 0, Step::Variable(variable))),
                            );
                        }
                        None if self.catalogue.broken.contains(&name.symbol) => {}
                        None => {
                            let key =
                                self.scope.filter(|_| arity == 0).map(|scope| (name.symbol, scope));
                            if let Some(known) =
                                key.and_then(|key| self.context.constants.get(&key))
                            {
                                analysis.shared.insert(term.0, known.clone());
                            } else {
                                self.apply(name.symbol, infix, &operands, &mut found);
                                if found.is_empty() {
                                    self.no_reading(term, name, infix, &operands, variables);
                                }
                                let key = key.filter(|_| found.len() > FEW);
                                self.context
                                    .constants
                                    .extend(key.map(|key| (key, found[..].into())));
                            }
                        }
                    }
                }
            }
            analysis.readings.append(&mut found);
            analysis.starts.push(analysis.readings.len() as u32);
        }
        analysis
    }

    /// Finds the best reading in each sort of a name with operands.
    fn apply(&self, name: Symbol, infix: bool, operands: &[&[Reading]], found: &mut Vec<Reading>) {
        let catalogue = self.catalogue;
        let narrowest =
            operands.iter().enumerate().take(2).min_by_key(|(_, readings)| readings.len());
        let sorts = narrowest.map(|(place, readings)| (place, readings.iter().map(|it| it.sort)));
        for key in catalogue.operations_taking(name, sorts, self.view) {
            let operation = &catalogue.operations[key];
            if operation.infix == infix && operation.parameters.len() == operands.len() {
                let pairs = operands.iter().zip(&operation.parameters);
                let cost: Option<u32> =
                    pairs.map(|(readings, sort)| Some(in_sort(readings, *sort)?.cost)).sum();
                found.extend(
                    cost.map(|cost| Reading::new(operation.result, cost, Step::Apply(key))),
                );
            }
        }
        let text = self.context.syntax.symbols.text(name);
        if operands.is_empty()
            && text.starts_with(|first: char| first.is_ascii_digit())
            && let Ok(number @ 0..=MAX_NUMBER) = text.parse()
        {
            for key in &catalogue.numeric {
                let sort = &catalogue.sorts[*key];
                if let Some(literals) = sort.literals.filter(|_| self.view.shows(&sort.item)) {
                    found.push(Reading::new(*key, literals as u32, Step::Number(number, *key)));
                }
            }
        }
        if found.len() < 2 {
            return;
        }
        let operation = |reading: &Reading| match reading.step {
            Some(Step::Apply(key)) => Some(key),
            _ => None,
        };
        let depth =
            |reading: &Reading| operation(reading).map(|key| catalogue.operations[key].item.depth);
        for reading in
            found.iter_mut().filter(|reading| catalogue.is_hidden(reading.sort, self.view))
        {
            reading.cost += 1;
        }
        found
            .sort_by_key(|reading| (reading.sort, reading.cost, std::cmp::Reverse(depth(reading))));
        found.dedup_by(|other, best| {
            if (other.sort, other.cost) == (best.sort, best.cost)
                && let Some((rival, chosen)) = operation(other).zip(operation(best))
            {
                let same_profile = catalogue.operations[rival].parameters
                    == catalogue.operations[chosen].parameters;
                let is_hidden = same_profile && depth(other) < depth(best);
                if !is_hidden && catalogue.meaning(rival) != catalogue.meaning(chosen) {
                    best.rival = Some(rival);
                }
            }
            other.sort == best.sort
        });
    }

    fn select(
        &mut self,
        analysis: &Analysis,
        sort: SortKey,
        variables: &Variables,
    ) -> Option<Steps> {
        let (syntax, catalogue) = (self.context.syntax, self.catalogue);
        let (mut wanted, mut steps) = (vec![sort], Vec::with_capacity(analysis.starts.len() - 1));
        for term in (analysis.first..=analysis.root.0).rev().map(Term) {
            let reading = in_sort(analysis.of(term), wanted.pop()?)?;
            let node = syntax.term(term);
            let (Some(mut step), TermKind::Apply { name, .. }) = (reading.step, node.kind) else {
                wanted.push(reading.sort);
                continue;
            };
            match &mut step {
                Step::Variable(_) => {
                    self.context.index.refer(name.span, variables.get(name.symbol)?.0.span)
                }
                Step::Number(_, sort) => self.refer(name.span, &catalogue.sorts[*sort].item),
                Step::Apply(key) => {
                    if let Some(rival) = reading.rival {
                        self.ambiguous_operations(term, name, [*key, rival]);
                        return None;
                    }
                    let operation = &catalogue.operations[*key];
                    wanted.extend(&operation.parameters);
                    *key = catalogue.meaning(*key);
                    self.refer(name.span, &operation.item);
                }
            }
            steps.push((step, node.span));
        }
        steps.reverse();
        Some(steps)
    }
}

impl Reading {
    fn new(sort: SortKey, cost: u32, step: Step) -> Reading {
        Reading { sort, cost, step: Some(step), rival: None }
    }

    fn passed_on(&self) -> Reading {
        Reading { step: None, rival: None, ..*self }
    }
}
