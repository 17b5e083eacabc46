//! Patterns. A variable in one is assigned, never compared.

use karri_data::{Condition, Pattern, SortId, Term, Value, VariableId};
use karri_source::{Diagnostic, Span, deep};
use karri_types::{Function, Shape};

use super::callables::Meaning;
use super::composites::Composite;
use super::readings::{Form, TreeId};
use super::types::List;
use super::{Checker, Outcome, refuse};

/// Patterns, each against a variable.
#[derive(Default)]
pub struct Matcher {
    pub subjects: Vec<VariableId>,
    pub patterns: Vec<Pattern>,
    /// Numbers and other constants are compared, as unnamed variables.
    pub premises: Vec<Condition>,
    /// Each variable that is set, with its value in terms of the subjects.
    pub picks: Vec<(VariableId, Term)>,
    /// Whether `as` or a conversion sets one of them, which the patterns then do not.
    pub has_alias: bool,
}

/// Where a part of a subject is.
struct Path<'a> {
    /// The larger part, with the function of a sort that picks this one from it.
    outer: Option<(&'a Path<'a>, Function, SortId)>,
    subject: VariableId,
}

impl Path<'_> {
    fn through(&self, function: Function, sort: SortId) -> Path<'_> {
        Path { outer: Some((self, function, sort)), subject: self.subject }
    }
}

/// A term after these assignments.
fn after(assignments: &[(VariableId, Term)], term: &Term) -> Term {
    let value = |variable| assignments.iter().find(|it| it.0 == variable).map(|it| it.1.clone());
    term.substitute(&mut |variable| value(variable).unwrap_or(Term::Variable(variable)))
}

impl Checker<'_> {
    pub(super) fn add_pattern(
        &mut self,
        matcher: &mut Matcher,
        subject: VariableId,
        tree: TreeId,
    ) -> Outcome<()> {
        let pattern = self.pattern(
            tree,
            self.out.variables[subject].sort,
            &Path { outer: None, subject },
            matcher,
        )?;
        matcher.subjects.push(subject);
        matcher.patterns.push(pattern);
        Ok(())
    }

    /// Whether the subjects match, and then the guard holds.
    pub(super) fn matches(&mut self, matcher: &Matcher, guard: Option<&Term>) -> Term {
        let (always, boolean) = (self.out.types.truth(true), self.predefined.boolean);
        if matcher.premises.is_empty()
            && matcher.patterns.iter().all(|it| matches!(it, Pattern::Variable(_)))
        {
            return guard.map_or(always, |guard| after(&matcher.picks, guard));
        }
        if let Some(guard) = guard.filter(|_| matcher.has_alias) {
            let (matches, yes) =
                (self.matches(matcher, None), self.out.types.constructor(boolean, 1));
            let yes = Pattern::Constructor(yes, Vec::new());
            return self.conditional(
                vec![(matches, boolean)],
                vec![yes],
                &[],
                &after(&matcher.picks, guard),
                false,
            );
        }
        let subjects = matcher
            .subjects
            .iter()
            .map(|&it| (Term::Variable(it), self.out.variables[it].sort))
            .collect();
        self.conditional(
            subjects,
            matcher.patterns.clone(),
            &matcher.premises,
            guard.unwrap_or(&always),
            false,
        )
    }

    fn pattern(
        &mut self,
        tree: TreeId,
        sort: SortId,
        path: &Path,
        matcher: &mut Matcher,
    ) -> Outcome<Pattern> {
        deep(|| self.pattern_here(tree, sort, path, matcher))
    }

    fn pattern_here(
        &mut self,
        tree: TreeId,
        sort: SortId,
        path: &Path,
        matcher: &mut Matcher,
    ) -> Outcome<Pattern> {
        let (reading, span) = (self.reading(tree, sort)?, self.body.trees[tree].span);
        let meaning = reading.callable.map(|id| self.callables[id].meaning);
        let (derived, is_open) =
            (meaning.and_then(Meaning::derived), self.body.trees[tree].is_open);
        let base = self.base_of(sort).filter(|&base| derived == Some(Function::Convert(base)));
        let constructor = match (meaning, self.out.types.shape(sort)) {
            (Some(Meaning::Constructor(constructor)), _) => Some(constructor),
            (_, Shape::Subtype { .. }) if base.is_some() => {
                Some(self.out.types.constructor(sort, 0))
            }
            _ if derived == Some(Function::Successor)
                && sort == self.predefined.natural
                && is_open =>
            {
                Some(self.out.types.constructor(sort, 1))
            }
            _ => None,
        };
        if let Some(id) = reading.callable.filter(|_| self.index.is_on) {
            match self.body.trees[tree].form.clone() {
                Form::Call(application) => self.refer_to_callable(&application, id),
                _ => self.calls.push((span, id)),
            }
        }
        match (self.body.trees[tree].form.clone(), constructor.zip(reading.callable)) {
            (Form::Call(application), Some((constructor, id))) => {
                let callable = self.callables[id].clone();
                let fields = callable
                    .parameters
                    .iter()
                    .zip(application.arranged(&callable).map_err(|_| None)?)
                    .enumerate();
                let fields = fields.map(|(position, (field, actual))| match actual {
                    Some(&(_, tree)) => self.pattern(
                        tree,
                        field.sort,
                        &path.through(Function::Project(constructor, position), sort),
                        matcher,
                    ),
                    None => Ok(Pattern::Variable(self.temporary(field.sort, span))),
                });
                Ok(Pattern::Constructor(constructor, fields.collect::<Outcome<_>>()?))
            }
            (_, Some((constructor, _))) => Ok(Pattern::Constructor(constructor, Vec::new())),
            (Form::Variable(variable), _) if meaning.is_none() => {
                self.bind(variable, span, path, matcher).map(|()| Pattern::Variable(variable))
            }
            (Form::Any, _) => Ok(Pattern::Variable(self.temporary(sort, span))),
            (Form::As(variable, inner), _) => {
                self.bind(variable, span, path, matcher)?;
                matcher.has_alias = true;
                self.pattern(inner, sort, path, matcher)
            }
            (Form::List(items), _) if items.is_empty() || is_open => {
                self.list_pattern(&items, sort, path, matcher)
            }
            (Form::Call(application), _) if is_open => {
                // A range has no constructor, but `R (n)` can still name its value as a number.
                if let (Some(base), [(_, (_, inner))]) = (base, &application.arguments.given[..])
                    && let Form::Variable(_) | Form::Any = self.body.trees[*inner].form
                {
                    self.pattern(
                        *inner,
                        base,
                        &path.through(Function::Convert(sort), base),
                        matcher,
                    )?;
                    matcher.has_alias = true;
                    return Ok(Pattern::Variable(self.temporary(sort, span)));
                }
                if let Some(Meaning::Composite(sign @ (Composite::Positive | Composite::Negative))) =
                    meaning
                    && let [(_, (_, inner))] = application.arguments.given[..]
                    && let Form::Variable(_) | Form::Any = self.body.trees[inner].form
                {
                    return self.signed_pattern(sign == Composite::Negative, inner, path, matcher);
                }
                let message = format!(
                    "`{}` is not a constructor, so a pattern cannot look inside it",
                    application.name.text
                );
                refuse(
                    Diagnostic::error(message)
                        .at(span, "")
                        .help("a variable in a pattern is assigned; compare with `where`"),
                )
            }
            _ => {
                let (right, part) = (self.term(tree, sort)?, self.temporary(sort, span));
                matcher.premises.push(Condition { left: Term::Variable(part), right, sort });
                Ok(Pattern::Variable(part))
            }
        }
    }

    /// `Pos (n)` or `Neg (n)`.
    fn signed_pattern(
        &mut self,
        is_negative: bool,
        size: TreeId,
        path: &Path,
        matcher: &mut Matcher,
    ) -> Outcome<Pattern> {
        let (natural, integer) = (self.predefined.natural, self.predefined.integer);
        let next = path.through(Function::Successor, integer);
        let mirrored = next.through(Function::Negate, integer);
        let path = if is_negative { &mirrored } else { path };
        self.pattern(size, natural, &path.through(Function::Convert(integer), natural), matcher)?;
        matcher.has_alias = true;
        let (part, types) =
            (self.temporary(integer, self.body.trees[size].span), &mut self.out.types);
        let left = match Value::whole(&types.signature, integer, 0) {
            Some(zero) => {
                let sides = vec![Term::Variable(part), Term::Value(zero, integer)];
                types.apply(Function::Less, integer, sides, Span::default())
            }
            None => types.truth(types.reach(integer).1 < 0),
        };
        let (right, sort) = (types.truth(is_negative), types.boolean);
        matcher.premises.push(Condition { left, right, sort });
        Ok(Pattern::Variable(part))
    }

    fn list_pattern(
        &mut self,
        items: &[TreeId],
        sort: SortId,
        path: &Path,
        matcher: &mut Matcher,
    ) -> Outcome<Pattern> {
        let List { item, nil, cons, .. } = self.lists[&sort];
        let Some((&first, rest)) = items.split_first() else {
            return Ok(Pattern::Constructor(nil, Vec::new()));
        };
        let head =
            self.pattern(first, item, &path.through(Function::Project(cons, 0), sort), matcher)?;
        Ok(Pattern::Constructor(
            cons,
            vec![
                head,
                deep(|| {
                    self.list_pattern(
                        rest,
                        sort,
                        &path.through(Function::Project(cons, 1), sort),
                        matcher,
                    )
                })?,
            ],
        ))
    }

    fn bind(
        &mut self,
        variable: VariableId,
        span: Span,
        path: &Path,
        matcher: &mut Matcher,
    ) -> Outcome<()> {
        if matcher.picks.iter().any(|pick| pick.0 == variable) {
            return refuse(self.bound_twice(variable, span));
        }
        self.note_write(variable, span);
        let steps: Vec<_> = std::iter::successors(path.outer, |step| step.0.outer).collect();
        let value =
            steps.into_iter().rfold(Term::Variable(path.subject), |whole, (_, function, sort)| {
                self.out.types.apply(function, sort, vec![whole], Span::default())
            });
        matcher.picks.push((variable, value));
        Ok(())
    }

    pub(super) fn bound_twice(&self, variable: VariableId, span: Span) -> Diagnostic {
        let error = Diagnostic::error(format!(
            "`{}` would be given two values at once",
            self.out.variables[variable].name
        ));
        error.at(span, "").help("use another variable, and compare the two with `where`")
    }
}
