//! The state of checking one body: its scopes, and the graph that is being built.

use cranelift_entity::PrimaryMap;
use foldhash::HashSet;
use karri_data::{SortId, Term, VariableId};
use karri_process::{Gate, GateId, Variable};
use karri_source::{Diagnostic, Span};

use super::channels::ChannelId;
use super::readings::{Tree, TreeId};
use super::{Checker, Outcome, Table, refuse};
use crate::flow::{Flow, Handler, Node, NodeId, Region, RegionId, Step};
use crate::syntax::{Declaration, Name};

/// What each name stands for, from the outermost declaration inwards.
pub struct Scopes<T>(Table<Vec<T>>);

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Scopes(Table::default())
    }
}

impl<T: Copy> Scopes<T> {
    pub fn get(&self, name: &Name) -> Option<T> {
        self.0.get(&name.key())?.last().copied()
    }

    pub fn enter(&mut self, name: &Name, meaning: T) {
        self.0.entry(name.key()).or_default().push(meaning);
    }

    pub fn leave<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>) {
        for name in names {
            self.0.get_mut(&name.key()).and_then(Vec::pop);
        }
    }

    pub fn meanings(&self) -> impl Iterator<Item = T> {
        self.0.values().filter_map(|meanings| meanings.last().copied())
    }
}

/// A gate or an exception.
#[derive(Clone, Copy)]
pub struct Event {
    /// An exception of a `trap` has none.
    pub gate: Option<GateId>,
    pub channel: ChannelId,
    pub handler: Handler,
    pub span: Span,
}

/// A test, who takes over if it holds, and the call that it is about.
pub type Hazard = (Term, Handler, Span);

/// The call that a hazard's test compares with a constant, if it has that form.
fn asked(hazard: &Hazard) -> Option<&Term> {
    let Term::Apply(_, sides) = &hazard.0 else { return None };
    if let [call @ Term::Apply(..), Term::Value(..)] = &sides[..] { Some(call) } else { None }
}

/// How a `return` ends a function.
pub struct Ending {
    pub result: SortId,
    pub outputs: Vec<Term>,
    /// If it has postconditions: the variable for its result, and the first of them.
    pub ensures: Option<(VariableId, NodeId)>,
}

#[derive(Default)]
pub struct Body {
    pub flow: Flow,
    pub region: Option<RegionId>,
    /// A process has none.
    pub ending: Option<Ending>,
    pub variables: Scopes<VariableId>,
    pub events: Scopes<Event>,
    /// The `in` parameters.
    pub constants: HashSet<VariableId>,
    /// The enclosing loops: each one's label, and what follows it.
    pub loops: Vec<(Option<Name>, NodeId)>,
    pub trees: PrimaryMap<TreeId, Tree>,
    /// Tests that the terms made since the last step would raise an exception that may be caught.
    pub hazards: Vec<Hazard>,
    /// In the order of the text.
    pub reads: Vec<(VariableId, Span)>,
    pub writes: Vec<(VariableId, Span)>,
    pub used_gates: Vec<GateId>,
}

impl Checker<'_> {
    /// Starts a body afresh, and gives its entry.
    pub(super) fn open_body(&mut self, span: Span) -> NodeId {
        self.body = Body::default();
        self.body.region = Some(self.body.flow.regions.push(Region::default()));
        self.node(Step::Stop, span)
    }

    pub(super) fn is_in_function(&self) -> bool {
        self.body.ending.is_some()
    }

    pub(super) fn node(&mut self, step: Step, span: Span) -> NodeId {
        let region = self.body.region.expect("a body is open");
        self.body.flow.nodes.push(Node { step, span, region })
    }

    /// A node whose step is yet to be [`Self::put`].
    pub(super) fn blank(&mut self) -> NodeId {
        self.node(Step::Stop, Span::default())
    }

    /// Sets a node's step, after a test for each hazard of the terms in it.
    pub(super) fn put(&mut self, at: NodeId, step: Step, span: Span) {
        let at = self.put_hazards(at);
        let node = &mut self.body.flow.nodes[at];
        (node.step, node.span) = (step, span);
    }

    /// Gives the blank node that follows the tests.
    pub(super) fn put_hazards(&mut self, mut at: NodeId) -> NodeId {
        let hazards = std::mem::take(&mut self.body.hazards);
        let is_same_call = |a: &Hazard, b: &Hazard| asked(a).is_some() && asked(a) == asked(b);
        for call in hazards.chunk_by(is_same_call) {
            at = self.put_hazards_of_call(at, call);
        }
        at
    }

    /// A function with several exceptions is asked once which it raises, or recursion through it would
    /// take exponential time.
    fn put_hazards_of_call(&mut self, mut at: NodeId, hazards: &[Hazard]) -> NodeId {
        let mut answer = None;
        if let [first, _, ..] = hazards
            && let Some(question @ &Term::Apply(operation, _)) = asked(first)
        {
            let variable =
                self.temporary(self.out.types.signature.operations[operation].result, first.2);
            at = self.put_before(
                at,
                |next| Step::Assign(vec![(variable, question.clone())], next),
                first.2,
            );
            if hazards.iter().all(|hazard| matches!(hazard.1, Handler::Formal(_))) {
                self.body.flow.probes.push(variable);
            }
            answer = Some(Term::Variable(variable));
        }
        for (mut test, handler, span) in hazards.iter().cloned() {
            if let (Term::Apply(_, sides), Some(answer)) = (&mut test, &answer) {
                sides[0] = answer.clone();
            }
            let next = self.blank();
            let step = match handler {
                Handler::Formal(event) => Step::Hazard { test, event, next },
                Handler::Trap(then) => Step::If { test, then, otherwise: next },
                Handler::Fault => Step::Goto(next),
            };
            self.put(at, step, span);
            at = next;
        }
        at
    }

    /// Puts a step that goes on at a new node, which it gives.
    pub(super) fn put_before(
        &mut self,
        at: NodeId,
        step: impl FnOnce(NodeId) -> Step,
        span: Span,
    ) -> NodeId {
        let next = self.blank();
        self.put(at, step(next), span);
        next
    }

    pub(super) fn put_if(
        &mut self,
        at: NodeId,
        test: Term,
        [then, otherwise]: [NodeId; 2],
        span: Span,
    ) {
        let step = match test.value() {
            Some(_) => {
                Step::Goto(if test == self.out.types.truth(true) { then } else { otherwise })
            }
            None => Step::If { test, then, otherwise },
        };
        self.put(at, step, span);
    }

    /// A variable that the text does not name.
    pub(super) fn temporary(&mut self, sort: SortId, span: Span) -> VariableId {
        self.out.variables.push(Variable { name: "_".into(), sort, span })
    }

    pub(super) fn declare_variable(&mut self, name: &Name, sort: SortId) -> VariableId {
        let variable = self.out.variables.push(Variable {
            name: name.text.to_string(),
            sort,
            span: name.span,
        });
        self.body.variables.enter(name, variable);
        variable
    }

    /// Checks what `within` does from a new node, with these variables in scope.
    pub(super) fn with_variables(
        &mut self,
        declarations: &[Declaration],
        at: NodeId,
        span: Span,
        within: impl FnOnce(&mut Self, NodeId),
    ) {
        let names = || declarations.iter().map(|declaration| &declaration.name);
        self.report_repeats("variable", names());
        let declare = |declaration: &Declaration| {
            let sort = self.sort(&declaration.of);
            self.declare_variable(&declaration.name, sort)
        };
        let variables = declarations.iter().map(declare).collect();
        let inside = self.put_before(at, |next| Step::Declare(variables, next), span);
        within(self, inside);
        self.body.variables.leave(names());
    }

    pub(super) fn variable(&mut self, name: &Name) -> Outcome<VariableId> {
        let Some(variable) = self.body.variables.get(name) else {
            return self.unknown("variable", name);
        };
        self.index.refer(name.span, self.out.variables[variable].span);
        if self.out.variables[variable].sort == self.predefined.unknown {
            Err(None)
        } else {
            Ok(variable)
        }
    }

    pub(super) fn note_write(&mut self, variable: VariableId, span: Span) {
        self.body.writes.push((variable, span));
        if self.body.constants.remove(&variable) {
            let Variable { name, span: declared, .. } = &self.out.variables[variable];
            let warning =
                Diagnostic::warning(format!("`{name}` is an `in` parameter, but is assigned"))
                    .at(span, "");
            self.report(warning.at(*declared, "declared here").help("declare it `in var`"));
        }
    }

    pub(super) fn declare_gate(
        &mut self,
        name: &Name,
        channel: ChannelId,
        handler: Handler,
    ) -> GateId {
        if name.is("i") {
            self.report(
                Diagnostic::error("`i` is the internal action, so it cannot name a gate")
                    .at(name.span, "")
                    .help("give it another name"),
            );
        }
        let gate = self.out.gates.push(Gate { name: name.key().into(), span: name.span });
        self.body.events.enter(name, Event { gate: Some(gate), channel, handler, span: name.span });
        gate
    }

    /// A gate or an exception, which may be the predefined one.
    pub(super) fn event(&mut self, what: &'static str, name: &Name) -> Outcome<Event> {
        let unexpected = Event {
            gate: None,
            channel: ChannelId::EXIT,
            handler: Handler::Fault,
            span: Span::default(),
        };
        let Some(event) =
            self.body.events.get(name).or(name.is("unexpected").then_some(unexpected))
        else {
            return self.unknown(what, name);
        };
        self.index.refer(name.span, event.span);
        Ok(event)
    }

    /// What raising an event means here.
    pub(super) fn handler(&mut self, event: Event, span: Span) -> Outcome<Handler> {
        const REASON: &str = "leaves a branch of a `par`";
        match event.handler {
            Handler::Formal(index) if self.leaves_branch(Flow::ENTRY) => {
                self.body.flow.uncatchable.push((index, span, REASON));
                Ok(Handler::Fault)
            }
            Handler::Trap(handler) if self.leaves_branch(handler) => {
                refuse(uncatchable(REASON, span))
            }
            handler => Ok(handler),
        }
    }

    /// Whether a jump from here to a node would leave a branch of a `par`.
    pub(super) fn leaves_branch(&self, target: NodeId) -> bool {
        let flow = &self.body.flow;
        let outward = std::iter::successors(self.body.region, |&region| flow.regions[region].outer);
        outward
            .take_while(|&region| region != flow.nodes[target].region)
            .any(|region| flow.regions[region].is_branch)
    }
}

pub(crate) fn uncatchable(reason: &str, span: Span) -> Diagnostic {
    Diagnostic::error(format!("karri cannot trap an exception that {reason}"))
        .at(span, "raised here")
        .help("trap it nearer to here, or test for it beforehand")
}
