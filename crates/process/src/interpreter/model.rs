//! The interpreter as a [`Model`]: labels, batches of states, and explanations.

use foldhash::HashMap;
use karri_lts::{
    BitWriter, Budget, Expander, ExplainedStep, Explanation, Halt, Label, Labels, Model, States,
    Successors, UnitState,
};

use super::Interpreter;
use super::agent::Agents;
use super::closure::{Closure, Ports, Values};
use super::code::Source;
use super::rules::{Expansion, Transition};
use super::settle::Settler;

impl Model for Interpreter {
    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn initial(&self, budget: &Budget) -> Result<Vec<u64>, Halt> {
        let root = &self.program.processes[self.program.root];
        let ports = Ports::identity(&self.facts[root.body].gates);
        let closure = Closure { behaviour: root.body, values: Values::default(), ports };
        let mut rewriter = self.rewriter(budget);
        let (mut agents, mut bits) = (Agents::new(self), BitWriter::default());
        let agent = Settler::new(&mut rewriter).closure(&mut agents, closure);
        Source::default().encode(&agents, agent, &mut bits);
        budget.poll()?;
        Ok(bits.finish().to_vec())
    }

    fn expander<'a>(&'a self, budget: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        Box::new(Worker { interpreter: self, budget, labels: HashMap::default() })
    }

    fn explain(&self, state: &[u64], budget: &Budget) -> Result<Explanation, Halt> {
        let mut expansion = Expansion::new(self, budget);
        let transitions = expansion.transitions(state)?;
        let leaves = expansion.agents.leaves(expansion.source.agent_count());
        let (ids, units): (Vec<_>, _) = leaves.map(|(id, leaf)| (id, self.unit(leaf))).unzip();
        let (mut steps, mut bits) = (Vec::new(), BitWriter::default());
        for transition in &transitions {
            let unhidden = self.text(transition);
            let label =
                if transition.hidden { Label::INTERNAL } else { self.labels.intern(&unhidden) };
            let actions = expansion.actions(transition.party);
            let actions = actions.map(|(closure, site)| {
                (ids.partition_point(|id| *id < site.unit), self.span(closure.behaviour))
            });
            let actions = actions.collect();
            expansion.target(transition, &mut bits)?;
            steps.push(ExplainedStep { label, unhidden, target: bits.finish().to_vec(), actions });
        }
        Ok(Explanation { units, steps })
    }
}

impl Interpreter {
    /// A transition's label, as it would be if nothing were hidden.
    fn text(&self, transition: &Transition) -> String {
        self.program
            .signature
            .label(self.program.channel_name(transition.channel), &transition.values)
    }

    fn unit(&self, leaf: &Closure) -> UnitState {
        let variables = leaf.values.iter().map(|(variable, value)| {
            (self.program.variables[*variable].name.clone(), value.text(&self.program.signature))
        });
        UnitState {
            name: self.owner_name(leaf.behaviour).to_owned(),
            span: Some(self.span(leaf.behaviour)),
            variables: variables.collect(),
        }
    }
}

struct Worker<'a> {
    interpreter: &'a Interpreter,
    budget: &'a Budget,
    /// Spares the lock of the shared table.
    labels: HashMap<String, Label>,
}

impl Expander for Worker<'_> {
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        self.budget.poll()?;
        let interpreter = self.interpreter;
        let mut expansion = Expansion::new(interpreter, self.budget);
        let mut bits = BitWriter::default();
        for state in sources.iter() {
            for transition in expansion.transitions(state)? {
                let label = if transition.hidden {
                    Label::INTERNAL
                } else {
                    let known = self.labels.entry(interpreter.text(&transition));
                    *known.or_insert_with_key(|text| interpreter.labels.intern(text))
                };
                expansion
                    .target(&transition, &mut bits)
                    .inspect_err(|_| successors.abandon_source())?;
                successors.push(label, bits.finish());
            }
            successors.end_source();
        }
        Ok(())
    }
}
