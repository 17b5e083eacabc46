//! Finds the sorts and operations that a run needs but that LOTOS alone does not define.

use cranelift_entity::EntitySet;
use karri_data::{Condition, OperationId, Signature, SortId, Term};
use karri_process::{Behaviour, Offer, Program};
use karri_source::{Diagnostic, Span};

use crate::data::Compiled;

enum Need {
    Sort(SortId),
    Operation(OperationId),
}

pub(crate) struct Needs<'a> {
    compiled: &'a Compiled,
    sorts: EntitySet<SortId>,
    operations: EntitySet<OperationId>,
    pending: Vec<Need>,
    pub unmet: Vec<Diagnostic>,
}

impl<'a> Needs<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        Needs {
            compiled,
            sorts: EntitySet::new(),
            operations: EntitySet::new(),
            pending: Vec::new(),
            unmet: Vec::new(),
        }
    }

    pub fn of_term(&mut self, term: &Term, span: Span) {
        self.term(term);
        self.follow(span);
    }

    /// Follows the behaviours that the root can reach.
    pub fn of_program(&mut self, program: &Program) {
        let mut seen = EntitySet::new();
        let mut behaviours = vec![program.processes[program.root].body];
        while let Some(id) = behaviours.pop() {
            if !seen.insert(id) {
                continue;
            }
            let node = &program.behaviours[id];
            match &node.behaviour {
                Behaviour::Action(action) => {
                    for offer in &action.offers {
                        self.pending.push(Need::Sort(program.offer_sort(offer)));
                        if let Offer::Send(term, _) = offer {
                            self.term(term);
                        }
                    }
                    action.predicate.iter().for_each(|condition| self.condition(condition));
                }
                Behaviour::Guard { condition, .. } => self.condition(condition),
                Behaviour::Sum { variables, .. } => {
                    self.pending
                        .extend(variables.iter().map(|id| Need::Sort(program.variables[*id].sort)));
                }
                Behaviour::Assign { assignments, .. } => {
                    assignments.iter().for_each(|(_, term)| self.term(term))
                }
                Behaviour::Call { process, arguments, .. } => {
                    arguments.iter().for_each(|term| self.term(term));
                    behaviours.push(program.processes[*process].body);
                }
                _ => {}
            }
            self.follow(node.span);
            behaviours.extend(node.behaviour.operands().into_iter().rev());
        }
    }

    fn condition(&mut self, condition: &Condition) {
        self.term(&condition.left);
        self.term(&condition.right);
    }

    fn term(&mut self, term: &Term) {
        self.pending.extend(term.subterms().filter_map(|term| match term {
            Term::Variable(_) => None,
            Term::Value(_, sort) => Some(Need::Sort(*sort)),
            Term::Apply(operation, _) => Some(Need::Operation(*operation)),
        }));
    }

    /// Follows what is pending, which the text at `span` needs.
    fn follow(&mut self, span: Span) {
        let signature: &Signature = &self.compiled.signature;
        while let Some(need) = self.pending.pop() {
            let (message, declared, help) = match need {
                Need::Sort(id) if self.sorts.insert(id) => {
                    let sort = &signature.sorts[id];
                    if self.compiled.sort_pragmas[id].external {
                        let help = "karri does not run C; remove `external`, and give the \
                                    sort constructors";
                        (format!("sort `{}` is implemented in C", sort.name), sort.span, help)
                    } else if sort.constructors.is_empty() {
                        let help = "give it an operation that heads no equation, or one \
                                    marked `(*! constructor *)`";
                        (
                            format!("sort `{}` has no constructor, so it has no values", sort.name),
                            sort.span,
                            help,
                        )
                    } else {
                        self.pending.extend(sort.constructors.iter().copied().map(Need::Operation));
                        continue;
                    }
                }
                Need::Operation(id) if self.operations.insert(id) => {
                    let operation = &signature.operations[id];
                    self.pending.extend(
                        operation
                            .parameters
                            .iter()
                            .chain([&operation.result])
                            .copied()
                            .map(Need::Sort),
                    );
                    for equation in signature.equations(id) {
                        equation.premises.iter().for_each(|premise| self.condition(premise));
                        self.term(&equation.result);
                    }
                    if !self.compiled.external[id] {
                        continue;
                    }
                    let help = "karri does not run C; remove `external`, and define the \
                                operation by equations";
                    (
                        format!("operation `{}` is implemented in C", operation.name),
                        operation.span,
                        help,
                    )
                }
                _ => continue,
            };
            self.unmet.push(
                Diagnostic::error(message)
                    .at(span, "this needs it")
                    .at(declared, "declared here")
                    .help(help),
            );
        }
    }
}
