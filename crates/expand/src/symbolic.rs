//! The tree of a program: from a complete move to its edge and its target.

use karri_data::{Arithmetic, Condition, Failure, Term, VariableId};
use karri_lts::{Budget, Halt};
use karri_process::{Channel, Interpreter};
use karri_source::Diagnostic;

use crate::agent::Agent;
use crate::folding::{Placed, States};
use crate::path::{Path, Step, choose_inputs};
use crate::rendezvous::Move;
use crate::rules::Engine;
use crate::tree::{Cut, Edge, End, Extent, Space, Tree, grow};

/// Stands for the unknown rest of a label. No label of a program holds it.
pub const REST: char = '\u{1}';

/// A function on labels, where `None` is the internal action. From the first offer that is no value,
/// a label is just [`REST`].
pub type Relabel<'a> = &'a dyn Fn(Option<&str>) -> Result<Option<String>, Diagnostic>;

struct Symbolic<'a> {
    engine: Engine<'a>,
    states: States,
    relabel: Relabel<'a>,
}

enum Outcome {
    Error(Edge),
    Action(Complete),
}

/// A move that has all its partners.
struct Complete {
    made: Move,
    path: Path,
    /// The path, less the facts of its node.
    steps: Vec<Step>,
    values: Vec<Term>,
}

impl Tree {
    /// The symbolic tree of a program, from a state of its interpreter.
    pub fn of_program(
        interpreter: &Interpreter,
        state: &[u64],
        relabel: Relabel,
        extent: Extent,
        budget: &Budget,
    ) -> Result<Tree, Halt> {
        let program = interpreter.program();
        let arithmetic = Arithmetic::recognise(&program.signature);
        let engine = Engine::new(program, interpreter.domains(), &arithmetic, budget)?;
        let mut space = Symbolic { engine, states: States::default(), relabel };
        let root = Agent::of(program, &interpreter.tree(state));
        space.place(&root, &Path::new(), None).map_err(|it| space.halt(it))?;
        let mut nodes = grow(&mut space, extent, budget)?;
        nodes.iter_mut().zip(space.states.parameters()).for_each(|(node, it)| node.parameters = it);
        let main = &program.processes[program.root];
        Ok(Tree {
            nodes,
            signature: program.signature.clone(),
            variables: space.engine.solver.variables(),
            name: main.name.clone(),
            gates: main.gates.iter().map(|&it| program.gates[it].name.clone()).collect(),
        })
    }
}

impl Space for Symbolic<'_> {
    type Move = Outcome;

    fn moves(&mut self, node: usize) -> Result<(Vec<Outcome>, Option<Cut>), Halt> {
        let actions = self.actions(node).map_err(|it| self.halt(it))?;
        let mut errors = Vec::new();
        for error in std::mem::take(&mut self.engine.errors) {
            // A state that faults has no transitions.
            if error.steps.is_empty() && matches!(error.end, End::Error { is_sure: true, .. }) {
                return Ok((vec![Outcome::Error(error)], None));
            }
            errors.extend((!errors.contains(&error)).then_some(error));
        }
        Ok((errors.into_iter().map(Outcome::Error).chain(actions).collect(), self.engine.cut))
    }

    fn follow(&mut self, node: usize, outcome: Outcome) -> Result<(Edge, Option<usize>), Halt> {
        let (mut edge, target) = match outcome {
            Outcome::Error(edge) => return Ok((edge, None)),
            Outcome::Action(complete) => self.edge(node, complete).map_err(|it| self.halt(it))?,
        };
        self.relabel(&mut edge).map_err(|error| Halt::Fault(error.into()))?;
        Ok((edge, target))
    }
}

impl Symbolic<'_> {
    fn halt(&self, limit: Failure) -> Halt {
        limit.halt(&self.engine.program.signature, self.engine.span)
    }

    fn actions(&mut self, node: usize) -> Result<Vec<Outcome>, Failure> {
        let ((agent, facts), mut actions) = (self.states.get(node), Vec::new());
        for made in self.engine.first_moves(&agent, &facts)? {
            let Some((path, values)) = self.engine.close(&made)? else { continue };
            let steps = self.engine.own_steps(&path);
            actions.push(Outcome::Action(Complete { made, path, steps, values }));
        }
        Ok(actions)
    }

    fn place(
        &mut self,
        agent: &Agent,
        facts: &Path,
        parent: Option<usize>,
    ) -> Result<Placed, Failure> {
        self.engine.begin(facts.len());
        let agent = self.engine.settle(agent, facts)?;
        self.states.place(&mut self.engine, &agent, facts, parent)
    }

    fn edge(
        &mut self,
        node: usize,
        mut complete: Complete,
    ) -> Result<(Edge, Option<usize>), Failure> {
        let (program, mut next) = (self.engine.program, complete.made.after(&complete.values));
        self.solve(&mut complete, &mut next)?;
        let Complete { made, path, steps, values } = complete;
        let offers = values.into_iter().zip(made.slots.iter().map(|it| it.sort)).collect();
        let gate = match made.channel {
            Channel::Internal => "i",
            Channel::Exit => "exit",
            Channel::Gate(gate) => &program.gates[gate].name,
        };
        let ends = made.channel == Channel::Exit && !made.hidden;
        let placed = (!ends).then(|| self.place(&next, &path, Some(node))).transpose()?;
        let (target, arguments) = placed.unzip();
        let edge = Edge {
            steps,
            end: End::Action { gate: gate.to_owned(), is_hidden: made.hidden, offers },
            actions: made.parties.iter().map(|it| program.behaviours[it.behaviour].span).collect(),
            arguments: arguments.unwrap_or_default(),
        };
        Ok((edge, target))
    }

    /// Each variable that the conditions fix gives way to its value.
    fn solve(&mut self, complete: &mut Complete, next: &mut Agent) -> Result<(), Failure> {
        let Complete { path, steps, values, .. } = complete;
        let (mut solved, mut unsolved) = (Path::new(), steps.clone());
        while let Some((variable, value)) = self.solution(path, &unsolved)? {
            let Engine { terms, solver, .. } = &mut self.engine;
            *next = next.map(&mut |_, term| terms.replace(term, variable, &value));
            *path = terms.replace_in(path, variable, &value);
            unsolved = terms.replace_in(&unsolved, variable, &value);
            // The edge itself can test first only what is in scope by then.
            let is_input = |it| steps.contains(&Step::Input(it));
            let is_named =
                |it| steps.iter().any(|step| matches!(step, Step::Let(own, _) if *own == it));
            if is_named(variable) || value.variables().any(|it| is_input(it) || is_named(it)) {
                continue;
            } else if !is_input(variable) {
                values.iter_mut().for_each(|it| *it = terms.replace(it, variable, &value));
            }
            *steps = terms.replace_in(steps, variable, &value);
            if steps.contains(&Step::Choose(variable)) && solver.offers(variable, &value)? {
                steps.retain(|it| *it != Step::Choose(variable));
                solved = terms.replace_in(&solved, variable, &value);
            } else {
                let (left, sort) = (Term::Variable(variable), solver.sort(variable));
                solved.push(Step::Test(Condition { left, right: value, sort }, true));
            }
        }
        steps.splice(..0, solved);
        Ok(())
    }

    /// A variable of some tests, with a term of constructors and other variables that it must equal.
    fn solution(
        &mut self,
        path: &Path,
        steps: &[Step],
    ) -> Result<Option<(VariableId, Term)>, Failure> {
        for step in steps {
            let Step::Test(Condition { left, right, .. }, true) = step else { continue };
            match (left, right) {
                (&Term::Variable(one), &Term::Variable(other)) => {
                    return Ok(Some((one.max(other), Term::Variable(one.min(other)))));
                }
                (&Term::Variable(variable), term)
                    if self.engine.terms.calls(term).next().is_none()
                        && term.variables().all(|it| it != variable) =>
                {
                    return Ok(Some((variable, term.clone())));
                }
                _ => {}
            }
        }
        for variable in steps.iter().filter(|it| it.is_fact()).flat_map(Step::variables) {
            if let Some(value) = self.engine.solver.only_value(path, variable)? {
                return Ok(Some((variable, value)));
            }
        }
        Ok(None)
    }

    fn relabel(&self, edge: &mut Edge) -> Result<(), Diagnostic> {
        let End::Action { gate, is_hidden, offers } = &mut edge.end else { return Ok(()) };
        let values: Vec<_> = offers.iter().map_while(|it| it.0.value()).collect();
        let is_whole = values.len() == offers.len();
        let mut text = self.engine.program.signature.label(gate, values);
        text.extend([' ', '!', REST].into_iter().filter(|_| !is_whole));
        let Some(new) = (self.relabel)((!*is_hidden).then_some(&text))? else {
            *is_hidden = true;
            return Ok(());
        };
        match new.strip_suffix(&text[gate.len()..]) {
            Some(start) if !*is_hidden && !start.contains(REST) => *gate = start.to_owned(),
            _ if !new.contains(REST) => {
                (*gate, *is_hidden, *offers) = (new, false, Vec::new());
                choose_inputs(&mut edge.steps);
            }
            _ => {
                let message =
                    format!("`expand` cannot rename `{text}` to `{new}`").replace(REST, "...");
                return Err(Diagnostic::error(message).help("rename its gate alone"));
            }
        }
        Ok(())
    }
}
