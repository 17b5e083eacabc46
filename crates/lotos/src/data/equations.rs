//! Checks a type's equations, and gives each to the operation that it defines.

use cranelift_entity::EntityRef;
use foldhash::HashMap;
use karri_data::VariableId;
use karri_source::Diagnostic;
use karri_source::index::Role;

use super::catalogue::{Equality, Equation, OperationKey, SortKey, Step};
use super::definitions::TypeMaker;
use super::overloading::Variables;
use crate::syntax::{self, EquationItem, TermKind};

impl TypeMaker<'_, '_> {
    pub fn equations(&mut self, items: &[EquationItem]) {
        let mut variables = Variables::new();
        let mut sorts: Vec<Option<SortKey>> = Vec::new();
        let (mut formal, mut group_sort, mut shared, mut after_ofsort) = (false, None, 0, false);
        for item in items {
            match item {
                EquationItem::Section { formal: is_formal } => {
                    (formal, group_sort, shared) = (*is_formal, None, 0);
                    variables.release(0);
                }
                EquationItem::OfSort(name) => {
                    variables.release(shared);
                    group_sort = self.resolver().sort(*name).map(|sort| (sort, name.span));
                }
                EquationItem::Forall(groups) => {
                    if !after_ofsort {
                        variables.release(shared);
                    }
                    self.context
                        .distinct("variable", groups.iter().flat_map(|g| &g.names).copied());
                    for group in groups {
                        let sort = self.resolver().sort(group.sort);
                        for name in &group.names {
                            variables.bind(*name, (VariableId::new(sorts.len()), sort));
                            sorts.push(sort);
                        }
                    }
                    if !after_ofsort {
                        shared = variables.mark();
                    }
                }
                EquationItem::Equation(equation) => {
                    let mut resolver = self.resolver();
                    let premises =
                        equation.premises.iter().map(|p| resolver.premise(*p, &variables));
                    let premises: Vec<_> = premises.collect();
                    let [left, right] = [equation.left, equation.right]
                        .map(|side| resolver.term_of_sort(side, group_sort, &variables));
                    if let Some(&(Step::Apply(head), _)) = left.as_ref().and_then(|it| it.last()) {
                        self.index_equation(equation, head);
                    }
                    // A formal equation is a requirement on actual types, not a rewrite rule.
                    if !formal
                        && let (Some(left), Some(right), Some((sort, _))) =
                            (left, right, group_sort)
                        && let Some(premises) = premises.into_iter().collect()
                    {
                        self.define(equation, premises, Equality { left, right, sort }, &sorts);
                    }
                }
            }
            after_ofsort = matches!(item, EquationItem::OfSort(_));
        }
    }

    /// An equation is part of its operation, which thereby needs the type that holds it.
    fn index_equation(&mut self, equation: &syntax::Equation, head: OperationKey) {
        let (syntax, item) = (self.context.syntax, &self.catalogue.operations[head].item);
        let index = &mut self.context.index;
        index.enclose(equation.span, item.name.span);
        if let TermKind::Apply { name, .. } = syntax.term(equation.left).kind {
            index.refer_as(name.span, item.name.span, Role::Mention);
        }
        if item.holders.first() != Some(&self.id) {
            index.refer_as(equation.span, syntax.types[self.id].name.span, Role::Implied);
        }
    }

    fn define(
        &mut self,
        source: &syntax::Equation,
        mut premises: Vec<Equality>,
        mut sides: Equality,
        sorts: &[Option<SortKey>],
    ) {
        let left_span = self.context.syntax.term(source.left).span;
        let Some(&(Step::Apply(head), _)) = sides.left.last() else {
            let error = Diagnostic::error("the left side of this equation applies no operation")
                .at(left_span, "")
                .help(
                    "equations rewrite from left to right; put the call that is defined \
                       on the left",
                );
            return self.context.report.add(error);
        };
        let defined = &self.catalogue.operations[head];
        if defined.derived.is_some() {
            let (name, operation) = (defined.item.name, defined.clone());
            let message = format!(
                "`{}` is derived, so it cannot have equations",
                self.context.spelling(name)
            );
            let help = format!(
                "to define your own, declare `{}` after `opns`",
                self.resolver().profile(&operation)
            );
            let error =
                Diagnostic::error(message).at(left_span, "").at(name.span, "derived from this");
            return self.context.report.add(error.help(help));
        }
        let (mut numbers, mut variables) = (HashMap::default(), Vec::new());
        for (step, _) in &mut sides.left {
            if let Step::Variable(variable) = step {
                *variable = *numbers.entry(*variable).or_insert_with(|| {
                    let number = VariableId::new(variables.len());
                    variables.extend(sorts[variable.index()]);
                    number
                });
            }
        }
        let tested = premises
            .iter_mut()
            .flat_map(|premise| premise.left.iter_mut().chain(&mut premise.right));
        for (step, span) in tested.chain(&mut sides.right) {
            let Step::Variable(variable) = step else { continue };
            let Some(number) = numbers.get(variable) else {
                if self.catalogue.operations[head].item.pragmas.external {
                    return;
                }
                let name = self.context.text(*span);
                let error = Diagnostic::error(format!("variable `{name}` has no value here"))
                    .at(*span, "")
                    .at(left_span, "it does not occur on the left side")
                    .help(
                        "equations rewrite from left to right, so only the left side \
                           binds variables",
                    );
                return self.context.report.add(error);
            };
            *variable = *number;
        }
        let equation = Equation { owner: self.id, variables, premises, sides, span: source.span };
        self.catalogue.operations[head].equations.push(equation);
    }
}
