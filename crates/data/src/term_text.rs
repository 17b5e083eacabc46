//! Open terms, as people write them.
//!
//! A derived function has no place in any source, and is named after what it does. Where numbers are
//! finite, as in LNT, those names become that language's operators.

use cranelift_entity::EntityRef;
use karri_source::Span;

use crate::{
    Condition, Equation, Notation, OperationId, Pattern, Signature, Term, Value, VariableId, deep,
};

/// Each beside its negation.
const COMPARISONS: [[(&str, &str); 2]; 3] = [
    [("Equal", "=="), ("NotEqual", "!=")],
    [("Less", "<"), ("GreaterOrEqual", ">=")],
    [("Greater", ">"), ("LessOrEqual", "<=")],
];

const OPERATORS: &str = "And:and Or:or Implies:=> Add:+ Subtract:- Multiply:* Power:** Divide:div \
    Modulo:mod Remainder:rem Union:union Intersection:inter Difference:minus Subset:subset";

const FUNCTIONS: &str = "Not:not Minimum:min Maximum:max Ordinal:ord FromOrdinal:val Negate:- \
    Successor:succ Predecessor:pred Absolute:abs Sign:sign GreatestDivisor:gcd LeastMultiple:scm \
    IsEmpty:empty Length:length Head:head Tail:tail Reverse:reverse Member:member Append:append \
    Insert:insert Delete:delete Remove:remove Element:element Substring:substr LastIndex:rindex";

fn spelling(table: &'static str, name: &str) -> Option<&'static str> {
    table.split(' ').find_map(|entry| entry.strip_prefix(name)?.strip_prefix(':'))
}

#[derive(Clone)]
struct Text {
    text: String,
    is_infix: bool,
}

impl Text {
    fn plain(text: String) -> Text {
        Text { text, is_infix: false }
    }

    fn infix(operands: &[Text], operator: &str) -> Text {
        if let [only] = operands {
            return only.clone();
        }
        let operands: Vec<_> = operands.iter().map(Text::operand).collect();
        Text { text: operands.join(&format!(" {operator} ")), is_infix: true }
    }

    fn call(name: &str, arguments: &[Text]) -> Text {
        let arguments: Vec<_> = arguments.iter().map(|it| it.text.as_str()).collect();
        Text::plain(match arguments.is_empty() {
            true => name.to_owned(),
            false => format!("{name} ({})", arguments.join(", ")),
        })
    }

    fn negated_unless(self, holds: bool) -> Text {
        if holds { self } else { Text::call("not", &[self]) }
    }

    fn operand(&self) -> String {
        if self.is_infix { format!("({})", self.text) } else { self.text.clone() }
    }
}

impl Signature {
    /// A term in the notation of its source language, with values as labels show them.
    pub fn term_text(&self, term: &Term, name: &dyn Fn(VariableId) -> String) -> String {
        Writer { signature: self, variable: &|it| Text::plain(name(it)) }.term(term).text
    }

    /// The same for a term that is an offer, or an operand.
    pub fn operand_text(&self, term: &Term, name: &dyn Fn(VariableId) -> String) -> String {
        Writer { signature: self, variable: &|it| Text::plain(name(it)) }.term(term).operand()
    }

    /// The same for a condition, or for its negation.
    pub fn condition_text(
        &self,
        condition: &Condition,
        holds: bool,
        name: &dyn Fn(VariableId) -> String,
    ) -> String {
        let writer = Writer { signature: self, variable: &|it| Text::plain(name(it)) };
        writer.condition(condition, holds).text
    }

    /// The name of an operation that the language supplies, where it has a notation for those.
    pub fn derived_name(&self, id: OperationId) -> Option<&str> {
        let operation = &self.operations[id];
        let is_derived = operation.span == Span::default() && self.rank(id).is_none();
        (is_derived && self.has_finite_numbers()).then_some(&operation.name)
    }
}

struct Writer<'a> {
    signature: &'a Signature,
    variable: &'a dyn Fn(VariableId) -> Text,
}

impl Writer<'_> {
    fn term(&self, term: &Term) -> Text {
        match term {
            Term::Variable(variable) => (self.variable)(*variable),
            Term::Value(value, _) => Text::plain(value.text(self.signature)),
            Term::Apply(..) if let Some(items) = self.items(term) => {
                let items: Vec<_> = items.iter().map(|it| deep(|| self.term(it)).text).collect();
                Text::plain(format!("{{{}}}", items.join(", ")))
            }
            Term::Apply(id, arguments) if self.signature.derived_name(*id) == Some("Test") => {
                deep(|| self.test(self.signature.equations(*id), arguments))
            }
            Term::Apply(id, arguments) => {
                let texts: Vec<_> = deep(|| arguments.iter().map(|it| self.term(it)).collect());
                self.derived(*id, &texts).unwrap_or_else(|| self.application(*id, &texts))
            }
        }
    }

    /// Those of a list in braces, if its length is known.
    fn items(&self, mut term: &Term) -> Option<Vec<Term>> {
        let (signature, mut items) = (self.signature, Vec::new());
        while let Term::Apply(id, fields) = term {
            let sort = signature.operations[*id].result;
            let list = signature.list(sort).filter(|it| it.cons == *id)?;
            (signature.sorts[sort].notation == Notation::Braces).then_some(())?;
            items.push(fields[0].clone());
            term = &fields[1];
            let known = term.value().into_iter().flat_map(Value::items);
            items.extend(known.map(|it| Term::Value(it.clone(), list.item)));
        }
        term.value().map(|_| items)
    }

    fn application(&self, id: OperationId, arguments: &[Text]) -> Text {
        let (signature, operation) = (self.signature, &self.signature.operations[id]);
        let is_sign = !operation.name.contains(char::is_alphanumeric);
        let is_wrapper = signature.rank(id).is_some()
            && signature.sorts[operation.result].notation == Notation::Transparent;
        match arguments {
            [_, _] if operation.infix || is_sign && signature.has_finite_numbers() => {
                Text::infix(arguments, &operation.name)
            }
            [only] if is_wrapper => only.clone(),
            _ => Text::call(&operation.name, arguments),
        }
    }

    fn derived(&self, id: OperationId, arguments: &[Text]) -> Option<Text> {
        let (signature, name) = (self.signature, self.signature.derived_name(id)?);
        let first = signature.operations[id].parameters.first()?;
        let field = |prefix| name.strip_prefix(prefix);
        let comparison = COMPARISONS.iter().flatten().find(|it| it.0 == name).map(|it| it.1);
        let text = match (name, arguments) {
            ("Divide", _) if signature.sorts[*first].notation == Notation::Real => {
                return Some(Text::infix(arguments, "/"));
            }
            ("Union", _) if signature.sorts[*first].notation == Notation::Text => {
                return Some(Text::infix(arguments, "&"));
            }
            ("Field_1" | "Field_2", _) if signature.list(*first).is_some() => {
                return Some(Text::call(
                    if name == "Field_1" { "head" } else { "tail" },
                    arguments,
                ));
            }
            (_, [_, _]) if let Some(sign) = comparison.or(spelling(OPERATORS, name)) => {
                return Some(Text::infix(arguments, sign));
            }
            ("Element", [array, index]) if signature.list(*first).is_none() => {
                format!("{} [{}]", array.operand(), index.text)
            }
            ("Store", [array, index, item]) => {
                format!("{}.{{[{}] -> {}}}", array.operand(), index.text, item.text)
            }
            (_, [record]) if let Some(field) = field("Get_").or(field("Field_")) => {
                format!("{}.{field}", record.operand())
            }
            (_, [record, value]) if let Some(field) = field("Set_") => {
                format!("{}.{{{field} -> {}}}", record.operand(), value.text)
            }
            _ if let Some(tried) = name.strip_suffix("_Fails") => {
                let call = match spelling(OPERATORS, tried) {
                    Some(sign) => Text::infix(arguments, sign),
                    None => Text::call(spelling(FUNCTIONS, tried).unwrap_or(tried), arguments),
                };
                return Some(Text::call("fails", &[call]));
            }
            _ => return Some(Text::call(spelling(FUNCTIONS, name)?, arguments)),
        };
        Some(Text::plain(text))
    }

    /// A match, or a connective that may skip its second operand: one equation, then a constant.
    fn test(&self, equations: &[Equation], terms: &[Term]) -> Text {
        let arguments: Vec<_> = terms.iter().map(|it| self.term(it)).collect();
        let (equation, is_conjunction) =
            (&equations[0], self.truth(&equations[1].result) == Some(false));
        let position = |it| equation.patterns.iter().position(|own| *own == Pattern::Variable(it));
        let variable = |variable: VariableId| {
            let is_read =
                equation.evaluated_terms().flat_map(Term::variables).any(|v| v == variable);
            match (position(variable), is_read) {
                (Some(at), _) => arguments[at].clone(),
                (None, true) => Text::plain(format!("_{}", variable.index() + 1)),
                (None, false) => Text::plain("any".to_owned()),
            }
        };
        let (inner, mut parts) = (Writer { variable: &variable, ..*self }, Vec::new());
        for (pattern, argument) in equation.patterns.iter().zip(&arguments) {
            let (pattern, argument) = (pattern.term(self.signature), argument.clone());
            parts.push(match (self.truth(&pattern), &pattern) {
                (Some(truth), _) => argument.negated_unless(truth == is_conjunction),
                (None, Term::Variable(_)) => continue,
                (None, _) => {
                    let sign = if pattern.value().is_some() { "==" } else { "matches" };
                    Text::infix(&[argument, inner.term(&pattern)], sign)
                        .negated_unless(is_conjunction)
                }
            });
        }
        parts.extend(equation.premises.iter().map(|it| inner.condition(it, is_conjunction)));
        if parts.is_empty() || self.truth(&equation.result) != Some(is_conjunction) {
            let known = |it| position(it).map(|at| &terms[at]).filter(|it| it.value().is_some());
            let result = equation
                .result
                .substitute(&mut |it| known(it).cloned().unwrap_or(Term::Variable(it)));
            parts.push(inner.term(&self.folded(&result)));
        }
        Text::infix(&parts, if is_conjunction { "and" } else { "or" })
    }

    fn folded(&self, term: &Term) -> Term {
        let Term::Apply(id, arguments) = term else { return term.clone() };
        let arguments = deep(|| arguments.iter().map(|it| self.folded(it)).collect());
        Term::Apply(*id, arguments).folded(self.signature)
    }

    fn truth(&self, term: &Term) -> Option<bool> {
        let Term::Value(Value::Constant(id), sort) = term else { return None };
        let is_boolean = self.signature.sorts[*sort].name.eq_ignore_ascii_case("Bool");
        self.signature.operations[*id].name.to_lowercase().parse().ok().filter(|_| is_boolean)
    }

    fn condition(&self, Condition { left, right, .. }: &Condition, holds: bool) -> Text {
        if let Some(truth) = self.truth(right) {
            return if truth == holds { self.term(left) } else { self.negation(left) };
        }
        let sides = [self.term(left), self.term(right)];
        match (self.signature.has_finite_numbers(), holds) {
            (true, _) => Text::infix(&sides, if holds { "==" } else { "!=" }),
            (false, _) => Text::infix(&sides, "=").negated_unless(holds),
        }
    }

    fn negation(&self, test: &Term) -> Text {
        if let Term::Apply(id, arguments) = test
            && let Some(name) = self.signature.derived_name(*id)
        {
            let texts: Vec<_> = arguments.iter().map(|it| self.term(it)).collect();
            for pair in COMPARISONS {
                if let Some(side) = pair.iter().position(|it| it.0 == name) {
                    return Text::infix(&texts, pair[1 - side].1);
                }
            }
            if name == "Not" {
                return texts[0].clone();
            }
        }
        self.term(test).negated_unless(false)
    }
}
