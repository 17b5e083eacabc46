//! Checks processes and lowers them to the calculus.
//!
//! After an error, lowering goes on with a stand-in, to find further errors. The program is then
//! thrown away.

mod behaviours;
mod functionality;
mod operators;
mod root;

use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap};
use karri_data::{Condition, Signature, SortId, Term, VariableId};
use karri_process::{
    Behaviour, BehaviourId, Gate, GateId, Node, Process, ProcessId, Program, Variable,
};
use karri_source::{Diagnostic, Span};

use self::functionality::Functionality;
use crate::context::{Bindings, Context};
use crate::data::{Catalogue, Compiled, Resolver, SortKey, Variables, View};
use crate::scopes::{ScopeId, Scopes};
use crate::syntax::{self, Name, Premise, Symbol};

/// A sort with the text that asks for it; `None` after an error.
type Wanted = Option<(SortKey, Span)>;

/// What a caller needs to know of a process.
struct Header {
    parameters: Vec<(Name, Wanted)>,
    functionality: Functionality,
}

pub(crate) struct Lowering<'l, 'a> {
    context: &'l mut Context<'a>,
    catalogue: &'l Catalogue,
    compiled: &'l mut Compiled,
    scopes: &'l Scopes,
    views: PrimaryMap<ScopeId, Rc<View>>,
    headers: PrimaryMap<ProcessId, Rc<Header>>,
    /// Its signature stays in `compiled`.
    program: Program,
    scope: ScopeId,
    gates: Bindings<GateId>,
    variables: Variables,
    /// The process being lowered.
    process: ProcessId,
    /// The sorts that an `exit` here should have, which settle overloading in it.
    exit_sorts: Rc<[Option<SortKey>]>,
}

impl<'l, 'a> Lowering<'l, 'a> {
    /// Lowers every process. Each keeps the number that it has in the syntax.
    pub fn run(
        context: &'l mut Context<'a>,
        scopes: &'l Scopes,
        catalogue: &'l Catalogue,
        compiled: &'l mut Compiled,
    ) -> Self {
        let mut views = PrimaryMap::<ScopeId, Rc<View>>::new();
        for scope in scopes.scopes.values() {
            let outer = scope.parent.map(|parent| views[parent].clone()).unwrap_or_default();
            views.push(match scope.types.is_empty() {
                true => outer,
                false => Rc::new(catalogue.widen(&outer, scope.types.values().copied())),
            });
        }
        let program = Program {
            signature: Signature::default(),
            gates: PrimaryMap::new(),
            variables: PrimaryMap::new(),
            behaviours: PrimaryMap::new(),
            processes: PrimaryMap::new(),
            root: ProcessId::new(0),
            omitted_actions: Vec::new(),
        };
        let definitions = &context.syntax.processes;
        let mut lowering = Lowering {
            context,
            catalogue,
            compiled,
            scopes,
            views,
            headers: PrimaryMap::new(),
            process: program.root,
            program,
            scope: scopes.main,
            gates: Bindings::new(),
            variables: Variables::new(),
            exit_sorts: Rc::default(),
        };
        definitions.keys().for_each(|id| lowering.header(id));
        definitions.keys().for_each(|id| lowering.process(id));
        lowering
    }

    fn header(&mut self, id: ProcessId) {
        let definition = &self.context.syntax.processes[id];
        self.scope = self.scopes.homes[id];
        let parameters = self.declarations(&definition.parameters);
        let functionality = match &definition.exit {
            None => Functionality::NoExit,
            Some(names) => {
                let sorts: Vec<_> = names.iter().map(|name| self.resolver().sort(*name)).collect();
                Functionality::exit(sorts, definition.functionality_span)
            }
        };
        self.headers.push(Rc::new(Header { parameters, functionality }));
    }

    fn process(&mut self, id: ProcessId) {
        let (definition, header) = (&self.context.syntax.processes[id], self.headers[id].clone());
        (self.process, self.scope) = (id, self.scopes.bodies[id]);
        self.exit_sorts = header.functionality.sorts().iter().copied().map(Some).collect();
        self.context.report.begin_definition();
        let gates = self.bind_gates(&definition.gates);
        let parameters = self.bind_variables(&header.parameters);
        let (body, functionality) = self.behaviour(definition.body);
        self.check_body(definition, &header.functionality, &functionality);
        self.gates.release(0);
        self.variables.release(0);
        let span = definition.name.span;
        let name = self.context.text(span).to_owned();
        self.program.processes.push(Process { name, span, gates, parameters, body });
    }

    fn resolver(&mut self) -> Resolver<'_, 'a> {
        self.resolver_and_variables().0
    }

    fn resolver_and_variables(&mut self) -> (Resolver<'_, 'a>, &Variables) {
        let view = &self.views[self.scope];
        (
            Resolver {
                context: self.context,
                catalogue: self.catalogue,
                view,
                within: None,
                scope: Some(self.scope),
            },
            &self.variables,
        )
    }

    fn error(&mut self, error: Diagnostic) {
        self.context.report.add(error);
    }

    fn node(&mut self, behaviour: Behaviour, span: Span) -> BehaviourId {
        self.program.behaviours.push(Node { behaviour, span })
    }

    fn new_gate(&mut self, name: Name) -> GateId {
        if name.symbol == Symbol::INTERNAL {
            let error = Diagnostic::error("`i` is the internal action, so it cannot name a gate");
            self.error(error.at(name.span, "").help("choose another name"));
        }
        let text = self.context.syntax.symbols.text(name.symbol).to_owned();
        let id = self.program.gates.push(Gate { name: text, span: name.span });
        self.gates.bind(name, id);
        id
    }

    fn bind_gates(&mut self, names: &[Name]) -> Vec<GateId> {
        self.context.distinct("gate", names.iter().copied());
        names.iter().map(|name| self.new_gate(*name)).collect()
    }

    /// The names that some groups declare, each with its sort.
    fn declarations<'s>(
        &mut self,
        groups: impl IntoIterator<Item = &'s syntax::Variables>,
    ) -> Vec<(Name, Wanted)> {
        let mut declared = Vec::new();
        for group in groups {
            let sort = self.resolver().sort(group.sort).map(|sort| (sort, group.sort.span));
            declared.extend(group.names.iter().map(|name| (*name, sort)));
        }
        self.context.distinct("variable", declared.iter().map(|(name, _)| *name));
        declared
    }

    fn sort_id(&self, sort: Option<SortKey>) -> SortId {
        sort.and_then(|sort| self.compiled.sort(sort)).unwrap_or(SortId::new(0))
    }

    fn new_variable(&mut self, name: &str, span: Span, sort: Option<SortKey>) -> VariableId {
        self.program.variables.push(Variable {
            name: name.to_owned(),
            sort: self.sort_id(sort),
            span,
        })
    }

    fn bind_variables(&mut self, declared: &[(Name, Wanted)]) -> Vec<VariableId> {
        let bind = |&(name, wanted): &(Name, Wanted)| {
            let sort = wanted.map(|(sort, _)| sort);
            let id = self.new_variable(self.context.text(name.span), name.span, sort);
            self.variables.bind(name, (id, sort));
            id
        };
        declared.iter().map(bind).collect()
    }

    fn term_of_sort(&mut self, term: syntax::Term, wanted: Wanted) -> Option<Term> {
        let (mut resolver, variables) = self.resolver_and_variables();
        let steps = resolver.term_of_sort(term, wanted, variables)?;
        self.compiled.term(self.context, self.catalogue, &steps, Span::default())
    }

    fn term(&mut self, term: syntax::Term, preferred: Option<SortKey>) -> Option<(Term, SortKey)> {
        let (mut resolver, variables) = self.resolver_and_variables();
        let (steps, sort) = resolver.term(term, preferred, variables)?;
        Some((self.compiled.term(self.context, self.catalogue, &steps, Span::default())?, sort))
    }

    fn condition(&mut self, premise: Premise) -> Option<Condition> {
        let (mut resolver, variables) = self.resolver_and_variables();
        let equality = resolver.premise(premise, variables)?;
        self.compiled.condition(self.context, self.catalogue, &equality, Span::default())
    }

    fn find_process(&self, name: Name) -> Option<ProcessId> {
        self.scopes
            .outwards(self.scope)
            .find_map(|scope| scope.processes.get(&name.symbol).copied())
    }

    fn gate(&mut self, name: Name) -> GateId {
        if let Some((declared, id)) = self.gates.get(name.symbol) {
            self.context.index.refer(name.span, declared.span);
            return id;
        }
        if self.context.report.is_first_here("gate", name.symbol) {
            let (text, within) = (
                self.context.text(name.span),
                self.context.syntax.processes[self.process].name.span,
            );
            let error = Diagnostic::error(format!("unknown gate `{text}`")).at(name.span, "");
            let error = if name.symbol == Symbol::INTERNAL {
                error.help(
                    "`i` is the internal action, which is only written `i;`; use a \
                            gate declared by `hide`",
                )
            } else if self.find_process(name).is_some() {
                error.help(format!(
                    "`{text}` is a process; to go on after it exits, write `>>` instead of `;`"
                ))
            } else if let Some(help) = self.context.nearest(name, self.gates.names()) {
                error.help(help)
            } else {
                error
                    .at(within, "this sees only its own gates")
                    .help(format!("add `{text}` to its gates, or declare it with `hide {text} in`"))
            };
            self.error(error);
        }
        GateId::new(0)
    }

    fn gate_list(&mut self, names: &[Name]) -> Vec<GateId> {
        names.iter().map(|name| self.gate(*name)).collect()
    }
}
