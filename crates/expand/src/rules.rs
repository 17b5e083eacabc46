//! The operational rules, on terms: where a condition is open, both ways are taken.
//!
//! They follow the interpreter's. Whatever is in tail position goes through a work list, and a closure
//! is not entered again under more conditions than before, which ends idle loops. Other loops are cut.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use karri_data::{Arithmetic, Domains, Failure, Rewriter, VariableId, deep};
use karri_lts::{Budget, Limit};
use karri_process::{
    Behaviour, BehaviourId, CallGates, Channel, Port, Program, Synchronised, Table, Usage,
};
use karri_source::Span;

use crate::agent::{Agent, Closure, itself};
use crate::path::{Path, Step, choose_inputs, turns};
use crate::rendezvous::{Move, offered};
use crate::solver::{FEW_TURNS, Solver};
use crate::terms::Terms;
use crate::tree::{Cut, Edge};

/// How often one path may go round a loop on unknown values, before any action.
const MAX_TURNS: usize = 20;
/// A loop that branches multiplies the paths with each turn. So a node that is cut by a loop anyway
/// starts again with half the turns, if it goes on for so many more forks.
const FORKS_AFTER_CUT: usize = 1000;
/// These bound the work for one node.
const MAX_STEPS: usize = 500_000;
const MAX_FORKS: usize = 20_000;
const MAX_NESTED_STARTS: usize = 2000;

pub struct Engine<'a> {
    pub program: &'a Program,
    pub usages: Table<Usage>,
    pub terms: Terms<'a>,
    pub solver: Solver<'a>,
    budget: &'a Budget,
    /// How many facts each path of the node in hand starts with.
    pub known: usize,
    pub errors: Vec<Edge>,
    /// Set if some moves were left out.
    pub cut: Option<Cut>,
    /// The behaviour in hand.
    pub span: Span,
    steps: usize,
    pub forks: usize,
    most_forks: usize,
    most_turns: usize,
    /// The operators that are being started, with their values.
    starting: HashSet<Closure>,
}

/// The closures in tail position that are still to be entered.
pub type Pending = Vec<(Closure, Path)>;

impl<'a> Engine<'a> {
    pub fn new(
        program: &'a Program,
        domains: &'a Domains,
        arithmetic: &'a Arithmetic,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        Ok(Engine {
            program,
            usages: program.usages(CallGates::ActedOn, budget)?,
            terms: Terms::new(&program.signature, arithmetic, budget),
            solver: Solver::new(program, domains, arithmetic, budget),
            budget,
            known: 0,
            errors: Vec::new(),
            cut: None,
            span: Span::default(),
            steps: 0,
            forks: 0,
            most_forks: MAX_FORKS,
            most_turns: MAX_TURNS,
            starting: HashSet::default(),
        })
    }

    /// Starts on a node with this many facts.
    pub fn begin(&mut self, known: usize) {
        (self.known, self.cut, self.steps, self.forks) = (known, None, 0, 0);
        self.most_forks = MAX_FORKS;
        self.errors.clear();
        self.terms.rewriter.refuel(self.budget.max_rewrites.unwrap_or(Rewriter::DEFAULT_STEPS));
    }

    pub fn count_fork(&mut self) -> Result<(), Failure> {
        self.forks += 1;
        self.budget.poll().map_err(Failure::Budget)
    }

    /// Whether the node has had its share of work. If so, it is cut.
    pub fn is_spent(&mut self) -> bool {
        let can_start_again = self.most_forks < MAX_FORKS;
        let is_spent = self.forks > self.most_forks
            || self.steps > 2 * MAX_STEPS
            || can_start_again && self.solver.is_spent();
        self.cut = self.cut.or(is_spent.then_some(Cut::Size));
        is_spent
    }

    pub fn behaviour(&self, id: BehaviourId) -> &'a Behaviour {
        &self.program.behaviours[id].behaviour
    }

    pub fn trim(&self, closure: Closure) -> Closure {
        let usage = &self.usages[closure.behaviour];
        closure.trim(usage)
    }

    /// The moves of a node. Those that go round a loop come last, in the order of their turns.
    pub fn first_moves(&mut self, agent: &Agent, facts: &Path) -> Result<Vec<Move>, Failure> {
        self.most_turns = MAX_TURNS;
        loop {
            self.begin(facts.len());
            self.solver.narrowed = 0;
            let mut moves = self.moves(agent, facts)?;
            let loops =
                self.most_forks < MAX_FORKS || moves.iter().any(|it| turns(&it.path) > FEW_TURNS);
            if !(self.is_spent() && loops && self.most_turns > FEW_TURNS) {
                moves.sort_by_cached_key(|it| turns(&it.path).max(1));
                return Ok(moves);
            }
            self.most_turns /= 2;
        }
    }

    fn moves(&mut self, agent: &Agent, path: &Path) -> Result<Vec<Move>, Failure> {
        let (mut pending, mut entered) = (Pending::new(), HashMap::<_, Vec<Path>>::default());
        let mut moves = self.running(agent, path, &mut pending)?;
        while let Some((closure, mut path)) = pending.pop().filter(|_| !self.is_spent()) {
            let (id, span) = (closure.behaviour, self.program.behaviours[closure.behaviour].span);
            (self.span, self.steps) = (span, self.steps + 1);
            let behaviour = self.behaviour(id);
            if !matches!(
                behaviour,
                Behaviour::Guard { .. } | Behaviour::If { .. } | Behaviour::Assign { .. }
            ) {
                let earlier = entered.entry(self.trim(closure.clone())).or_default();
                if earlier.iter().any(|it| path.starts_with(it)) {
                    continue;
                }
                earlier.push(path.clone());
            }
            // Only these close a cycle.
            if let Behaviour::Call { .. } | Behaviour::Repeat(_) = behaviour {
                self.budget.poll().map_err(Failure::Budget)?;
                let turn = Step::Turn(id);
                let is_last = path.iter().filter(|it| **it == turn).count() >= self.most_turns;
                if is_last && self.most_turns > FEW_TURNS {
                    self.most_forks = (self.forks + FORKS_AFTER_CUT).min(self.most_forks - 1);
                }
                if is_last || self.steps > MAX_STEPS {
                    self.cut = Some(Cut::Loop(span));
                    continue;
                }
                let mut latest = path.iter().rev().take_while(|it| matches!(it, Step::Turn(_)));
                path.extend((!latest.any(|it| *it == turn)).then_some(turn));
            }
            match behaviour {
                Behaviour::Action(action) => moves.push(self.offer(action, closure, path)?),
                Behaviour::Choice(branches) => {
                    pending.extend(branches.iter().rev().map(|&it| (closure.at(it), path.clone())));
                }
                _ if let Some(agent) = self.start(&closure) => {
                    // Gates cannot end a recursion.
                    let key = Closure { ports: Rc::default(), ..self.trim(closure) };
                    if self.starting.len() < MAX_NESTED_STARTS && self.starting.insert(key.clone())
                    {
                        moves.append(&mut self.running(&agent, &path, &mut pending)?);
                        self.starting.remove(&key);
                    } else {
                        self.cut = Some(Cut::Loop(span));
                    }
                }
                _ => pending.extend(self.data_step(closure, path)?.into_iter().rev()),
            }
        }
        Ok(moves)
    }

    /// An operator that has running operands, before they have done anything.
    pub fn start(&self, closure: &Closure) -> Option<Agent> {
        let leaf = |id| Rc::new(Agent::Leaf(closure.at(id)));
        Some(match *self.behaviour(closure.behaviour) {
            Behaviour::Parallel { left, right, .. } => {
                let operator = self.trim(Closure { values: Rc::default(), ..closure.clone() });
                let inside = closure.clone().connect(operator.ports.keys().copied().map(itself));
                Agent::Parallel(operator, [left, right].map(|it| Agent::Leaf(inside.at(it))).into())
            }
            Behaviour::Sequence { first, ref accept, second, .. } => {
                let mut usage = self.usages[second].clone();
                usage.variables =
                    usage.variables.iter().copied().filter(|it| !accept.contains(it)).collect();
                Agent::Sequence(leaf(first), closure.clone().trim(&usage))
            }
            Behaviour::Disable { body, disabler } => {
                Agent::Disable(leaf(body), self.trim(closure.at(disabler)))
            }
            _ => return None,
        })
    }

    /// The moves of an agent's running operands. The rest is left pending.
    fn running(
        &mut self,
        agent: &Agent,
        path: &Path,
        pending: &mut Pending,
    ) -> Result<Vec<Move>, Failure> {
        let is_exit = |it: &mut Move| !it.hidden && it.channel == Channel::Exit;
        Ok(match agent {
            Agent::Stop => Vec::new(),
            Agent::Leaf(closure) => {
                pending.push((closure.clone(), path.clone()));
                Vec::new()
            }
            Agent::Parallel(operator, operands) => {
                deep(|| self.parallel(operator, operands, path))?
            }
            Agent::Sequence(first, rest) => {
                let mut moves = deep(|| self.moves(first, path))?;
                let exits: Vec<_> = moves.extract_if(.., is_exit).collect();
                moves
                    .iter_mut()
                    .for_each(|it| it.next = Agent::Sequence(it.next.clone().into(), rest.clone()));
                let (accept, second, is_silent) = self.sequel(rest);
                for exit in exits {
                    if !is_silent {
                        let values = accept.iter().copied().zip((0..).map(offered));
                        let next = Agent::Leaf(second.clone().assign(values));
                        moves.push(Move { hidden: true, next, ..exit });
                    } else if let Some((mut path, values)) = self.close(&exit)? {
                        choose_inputs(&mut path);
                        let values = self.named(accept.iter().copied().zip(values), &mut path);
                        pending.push((second.clone().assign(values), path));
                    }
                }
                moves
            }
            Agent::Disable(body, disabler) => {
                let mut moves = deep(|| self.moves(body, path))?;
                moves.iter_mut().for_each(|it| {
                    it.next = Agent::Disable(it.next.clone().into(), disabler.clone())
                });
                pending.push((disabler.clone(), path.clone()));
                moves
            }
        })
    }

    /// What a sequence accepts, its second operand, and whether it is silent.
    pub fn sequel(&self, rest: &Closure) -> (&'a [VariableId], Closure, bool) {
        match self.behaviour(rest.behaviour) {
            Behaviour::Sequence { accept, second, silent, .. } => {
                (accept, rest.at(*second), *silent)
            }
            _ => unreachable!("a running sequence points at its operator"),
        }
    }

    fn parallel(
        &mut self,
        operator: &Closure,
        operands: &[Agent; 2],
        path: &Path,
    ) -> Result<Vec<Move>, Failure> {
        let behaviour = self.behaviour(operator.behaviour);
        let waits = |it: &mut Move| match (behaviour, it.channel) {
            _ if it.hidden => false,
            (
                Behaviour::Parallel { gates: Synchronised::Gates(gates), .. },
                Channel::Gate(gate),
            ) => gates.contains(&gate),
            _ => true,
        };
        let (mut moves, mut waiting) = (Vec::new(), [Vec::new(), Vec::new()]);
        for side in 0..2 {
            let mut own = self.moves(&operands[side], path)?;
            waiting[side] = own.extract_if(.., waits).collect();
            for mut alone in own {
                let mut next = operands.clone();
                next[side] = alone.next;
                alone.next = Agent::Parallel(operator.clone(), next.into());
                moves.push(alone);
            }
        }
        for (left, right) in
            waiting[0].iter().flat_map(|it| waiting[1].iter().map(move |other| (it, other)))
        {
            moves.extend(self.meet(left, right, operator)?);
        }
        for made in moves.iter_mut().filter(|it| !it.hidden) {
            if let Channel::Gate(gate) = made.channel {
                let Port { gate, hidden } = operator.ports[&gate];
                (made.channel, made.hidden) = (Channel::Gate(gate), hidden);
            }
        }
        Ok(moves)
    }
}
