//! The operational rules: which moves an agent has.
//!
//! Whatever is in tail position (branches, bodies, calls, a disabler, what follows a silent
//! sequence) goes through a work list, and a closure is entered once per frame. That gives
//! unguarded tail recursion its least-fixed-point meaning, and lets long chains use no stack.
//!
//! A running operand gets a frame of its own. If an operator meets itself again within one, each
//! of its moves would come back wrapped once more, without end: the state is then cut, unless the
//! operator has no move at all.

use cranelift_entity::{PrimaryMap, entity_impl};
use foldhash::{HashMap, HashSet};
use karri_data::{Rewriter, Value, deep};
use karri_lts::{Budget, Halt};
use karri_source::{Diagnostic, Span};

use super::Interpreter;
use super::agent::{Agent, AgentId, Agents};
use super::closure::{Closure, DataStep, Port, Ports, Values, paired};
use super::code::Source;
use super::meter::{Meter, cut};
use super::rendezvous::{Move, Party, PartyId};
use super::situation::Observer;
use crate::{Behaviour, BehaviourId, Channel};

/// How many operators may start within one another before any action.
const MAX_NESTED_STARTS: usize = 100_000;
/// Clearing a table costs its capacity, so a larger one is dropped.
const MAX_KEPT_CAPACITY: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FrameId(u32);
entity_impl!(FrameId, "frame");

/// The place of a running operand.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub outer: Option<FrameId>,
    pub operator: AgentId,
    pub is_right: bool,
}

/// Where a closure runs.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// `None` at the root.
    pub frame: Option<FrameId>,
    /// The leaf of the source state that it comes from.
    pub unit: AgentId,
}

enum Task {
    Step(Closure),
    /// A step that may close a cycle, from a call, a repeat or a silent sequence.
    Jump(Closure, BehaviourId),
}

pub(super) struct Transition {
    pub channel: Channel,
    pub hidden: bool,
    pub party: PartyId,
    pub values: Vec<Value>,
}

/// The working memory for expanding states, one after the other.
pub(super) struct Expansion<'e, 'a> {
    pub interpreter: &'a Interpreter,
    pub rewriter: Rewriter<'a>,
    pub meter: Meter<'a>,
    pub source: Source<'e>,
    pub agents: Agents<'a>,
    pub frames: PrimaryMap<FrameId, Frame>,
    pub parties: PrimaryMap<PartyId, Party>,
    /// Those found so far. An operator filters and renames the ones that its operands added.
    pub moves: Vec<Move>,
    pub observer: Option<Observer<'e>>,
    pending: Vec<(Task, Site)>,
    entered: HashSet<(Option<FrameId>, Closure)>,
    /// The operators being started, and whether each has met itself.
    starting: HashMap<(BehaviourId, Values), bool>,
    last_jump: Option<Span>,
}

impl<'e, 'a> Expansion<'e, 'a> {
    pub fn new(interpreter: &'a Interpreter, budget: &'a Budget) -> Self {
        Expansion {
            interpreter,
            rewriter: interpreter.rewriter(budget),
            meter: Meter::new(budget),
            source: Source::default(),
            agents: Agents::new(interpreter),
            frames: PrimaryMap::new(),
            parties: PrimaryMap::new(),
            moves: Vec::new(),
            observer: None,
            pending: Vec::new(),
            entered: HashSet::default(),
            starting: HashMap::default(),
            last_jump: None,
        }
    }

    /// Finds the complete moves of a state, with their inputs still open.
    pub fn derive_state(&mut self, state: &'e [u64]) -> Result<(), Halt> {
        self.refuel();
        self.meter.start_state();
        self.frames.clear();
        self.parties.clear();
        self.entered.clear();
        self.entered.shrink_to(MAX_KEPT_CAPACITY);
        self.last_jump = None;
        let root = self.source.decode(state, &mut self.agents);
        self.number_units();
        self.derive(root, Site { frame: None, unit: root })
    }

    pub fn refuel(&mut self) {
        self.rewriter.refuel(self.meter.budget.max_rewrites.unwrap_or(Rewriter::DEFAULT_STEPS));
    }

    /// The transitions of a state. After an error, this expansion is of no further use.
    pub fn transitions(&mut self, state: &'e [u64]) -> Result<Vec<Transition>, Halt> {
        self.derive_state(state)?;
        let mut moves = std::mem::take(&mut self.moves);
        let mut transitions = Vec::with_capacity(moves.len());
        for complete in moves.drain(..) {
            let Move { channel, hidden, party, .. } = complete;
            self.close(complete, |values| {
                transitions.push(Transition { channel, hidden, party, values });
            })?;
        }
        self.moves = moves;
        Ok(transitions)
    }

    /// Adds all the moves of an agent.
    fn derive(&mut self, agent: AgentId, site: Site) -> Result<(), Halt> {
        let base = self.pending.len();
        self.agent(agent, site)?;
        while self.pending.len() > base
            && let Some((task, site)) = self.pending.pop()
        {
            match task {
                Task::Step(closure) => self.closure(closure, site)?,
                Task::Jump(closure, from) => self.jump(closure, site, from)?,
            }
        }
        Ok(())
    }

    /// Adds the moves of an agent's running operands, and leaves the rest pending.
    fn agent(&mut self, agent: AgentId, site: Site) -> Result<(), Halt> {
        let start = self.moves.len();
        match &self.agents[agent] {
            Agent::Stop(_) => {}
            Agent::Leaf(closure) => {
                let unit = if self.source.holds(agent) { agent } else { site.unit };
                self.pending.push((Task::Step(closure.clone()), Site { unit, ..site }));
            }
            &Agent::Parallel { operator, ref ports, left, right, .. } => {
                let (interpreter, ports) = (self.interpreter, ports.clone());
                let waits = |made: &mut Move| {
                    !made.hidden && interpreter.synchronises(operator, made.channel)
                };
                let frame = self.operand(left, agent, false, site)?;
                let lefts: Vec<_> = self.moves.extract_if(start.., waits).collect();
                let middle = self.moves.len();
                self.operand(right, agent, true, site)?;
                let rights: Vec<_> = self.moves.extract_if(middle.., waits).collect();
                self.meet(&lefts, &rights, frame, interpreter.span(operator))?;
                self.moves[start..].iter_mut().for_each(|made| rename(made, &ports));
            }
            &Agent::Sequence { first, ref rest } => {
                let rest = rest.clone();
                let frame = self.operand(first, agent, false, site)?;
                self.enable(start, &rest, frame, site)?;
            }
            &Agent::Disable { body, disabler } => {
                self.operand(body, agent, false, site)?;
                self.agent(disabler, site)?;
            }
        }
        Ok(())
    }

    fn operand(
        &mut self,
        operand: AgentId,
        operator: AgentId,
        is_right: bool,
        site: Site,
    ) -> Result<FrameId, Halt> {
        let frame = self.frames.push(Frame { outer: site.frame, operator, is_right });
        deep(|| self.derive(operand, Site { frame: Some(frame), ..site }))?;
        Ok(frame)
    }

    /// Accepts the exits among the moves from `start`, which a sequence's first operand added.
    fn enable(
        &mut self,
        start: usize,
        rest: &Closure,
        frame: FrameId,
        site: Site,
    ) -> Result<(), Halt> {
        let is_exit = |made: &mut Move| !made.hidden && made.channel == Channel::Exit;
        let interpreter = self.interpreter;
        let sequence = interpreter.sequence(rest.behaviour);
        for mut exit in self.moves.extract_if(start.., is_exit).collect::<Vec<_>>() {
            if !sequence.silent {
                exit.party = self.parties.push(Party::Enabling { frame, exit: exit.party });
                exit.hidden = true;
                self.moves.push(exit);
                continue;
            }
            let site = Site { unit: self.first_action(exit.party).1.unit, ..site };
            let mut results = Vec::new();
            self.close(exit, |values| results.push(values))
                .or_else(|halt| self.tolerate(halt, rest.behaviour, site))?;
            for values in results.iter().rev() {
                let accepted = |variable| paired(sequence.accept, values, variable);
                let second = interpreter.assign(rest, sequence.second, accepted);
                self.pending.push((Task::Jump(interpreter.trim(&second), rest.behaviour), site));
            }
        }
        Ok(())
    }

    /// Takes one step into a closure.
    fn closure(&mut self, closure: Closure, site: Site) -> Result<(), Halt> {
        self.meter.count_step()?;
        let (interpreter, behaviour) = (self.interpreter, closure.behaviour);
        let step = match interpreter.data_step(&closure, &mut self.rewriter) {
            Ok(step) => step,
            Err(failure) => {
                let halt = interpreter.halt(&failure, interpreter.span(behaviour));
                return self.tolerate(halt, behaviour, site);
            }
        };
        match step {
            DataStep::Blocked => {}
            DataStep::To(next) => self.pending.push((Task::Step(next), site)),
            DataStep::Jump(next) => {
                self.last_jump = Some(interpreter.span(behaviour));
                self.pending.push((Task::Jump(next, behaviour), site));
            }
            DataStep::NotData => match interpreter.behaviour(behaviour) {
                Behaviour::Action(_) => {
                    let made = self.offer(closure, site)?;
                    if let Some(observer) = &mut self.observer {
                        observer.offered.extend(made.clone());
                    }
                    self.moves.extend(made);
                }
                Behaviour::Choice(branches) => {
                    self.choose(branches.iter().map(|next| closure.at(*next)), site);
                }
                Behaviour::Sum { variables, body } => {
                    match self.instances(&closure, variables, *body, site) {
                        Ok(instances) => self.choose(instances.into_iter(), site),
                        Err(halt) => self.tolerate(halt, behaviour, site)?,
                    }
                }
                _ => self.start(interpreter.trim(&closure), site)?,
            },
        }
        Ok(())
    }

    fn choose(&mut self, branches: impl DoubleEndedIterator<Item = Closure>, site: Site) {
        self.pending.extend(branches.rev().map(|branch| (Task::Step(branch), site)));
    }

    /// Goes on with `next`, unless this frame has entered it already.
    fn jump(&mut self, next: Closure, site: Site, from: BehaviourId) -> Result<(), Halt> {
        if !self.meter.count_jump(&next) {
            return Err(self.unguarded(from, "keeps recursing, with new values,"));
        }
        if self.entered.insert((site.frame, next.clone())) {
            self.pending.push((Task::Step(next), site));
        }
        Ok(())
    }

    /// Starts an operator that has running operands.
    fn start(&mut self, closure: Closure, site: Site) -> Result<(), Halt> {
        // Gates are left out of the key, as they cannot end a recursion.
        let key = (closure.behaviour, closure.values.clone());
        if let Some(has_met_itself) = self.starting.get_mut(&key) {
            *has_met_itself = true;
            return Ok(());
        }
        if self.starting.len() < MAX_NESTED_STARTS {
            self.starting.insert(key.clone(), false);
            let before = (self.moves.len(), self.pending.len());
            let Ok(agent) = self.agents.start(&closure, |agents, operand| {
                Ok::<_, std::convert::Infallible>(agents.add(Agent::Leaf(operand)))
            });
            let agent = self.agents.add(agent);
            self.agent(agent, site)?;
            let has_met_itself = self.starting.remove(&key) == Some(true);
            if !has_met_itself || before == (self.moves.len(), self.pending.len()) {
                return Ok(());
            }
        }
        let how = match self.interpreter.behaviour(closure.behaviour) {
            Behaviour::Parallel { .. } => "recurses through a parallel operator",
            Behaviour::Sequence { .. } => "recurses on the left of `>>`",
            _ => "recurses on the left of `[>`",
        };
        Err(self.unguarded(closure.behaviour, how))
    }

    fn unguarded(&self, behaviour: BehaviourId, how: &str) -> Halt {
        let name = self.interpreter.owner_name(behaviour);
        let span = self.interpreter.span(behaviour);
        let mut diagnostic =
            Diagnostic::error(format!("unguarded recursion: `{name}` {how} before any action"));
        if let Some(call) = self.last_jump.filter(|call| *call != span) {
            diagnostic = diagnostic.at(call, "the last call before the limit");
        }
        cut(diagnostic
            .at(span, "this is reached again and again")
            .help("put an action before the recursive call, or bound the recursion with a guard"))
    }
}

/// Takes a move out of a parallel operator that has these ports.
pub(super) fn rename(made: &mut Move, ports: &Ports) {
    if let Channel::Gate(gate) = made.channel {
        let port = ports.outside(Port { gate, hidden: made.hidden });
        (made.channel, made.hidden) = (Channel::Gate(port.gate), port.hidden);
    }
}
