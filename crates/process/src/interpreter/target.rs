//! The state that a transition leads to: each party moves on, and its frames close around it.

use cranelift_entity::PrimaryMap;
use karri_data::{Value, deep};
use karri_lts::{BitWriter, Limit};

use super::agent::{Agent, AgentId, Agents};
use super::closure::{Ports, paired};
use super::code::Source;
use super::rendezvous::{Party, PartyId};
use super::rules::{Expansion, Frame, FrameId, Transition};
use super::settle::Settler;
use super::threads::{Operand, Shift, Thread, thread_in};
use crate::Channel;

impl Expansion<'_, '_> {
    /// Writes the code of a transition's target.
    pub(super) fn target(
        &mut self,
        transition: &Transition,
        bits: &mut BitWriter,
    ) -> Result<(), Limit> {
        let shared = self.agents.len();
        let target = if transition.channel == Channel::Exit && !transition.hidden {
            self.agents.add(Agent::Stop(None))
        } else {
            let mut builder = Builder {
                agents: &mut self.agents,
                settler: Settler::new(&mut self.rewriter),
                source: &self.source,
                frames: &self.frames,
                parties: &self.parties,
                values: &transition.values,
                shifts: self.observer.as_mut().map(|it| &mut it.shifts),
            };
            builder.after(transition.party, None)
        };
        self.source.encode(&self.agents, target, bits);
        self.agents.truncate(shared);
        // An interrupt may have stopped the settling, and no such target may be seen.
        self.meter.budget.poll()
    }
}

struct Builder<'b, 'a> {
    agents: &'b mut Agents<'a>,
    settler: Settler<'b, 'a>,
    source: &'b Source<'b>,
    frames: &'b PrimaryMap<FrameId, Frame>,
    parties: &'b PrimaryMap<PartyId, Party>,
    values: &'b [Value],
    /// Only an observer wants them.
    shifts: Option<&'b mut Vec<Shift>>,
}

impl Builder<'_, '_> {
    /// What a party makes of the operand of `until` that holds it, or else of the whole state.
    fn after(&mut self, party: PartyId, until: Option<AgentId>) -> AgentId {
        let interpreter = self.agents.interpreter;
        let (mut agent, mut frame) = match self.parties[party] {
            Party::Action(ref closure, site) => {
                let (action, _) = interpreter.action(closure.behaviour);
                let received = |variable| Some(self.values[action.position(variable)?].clone());
                let next = interpreter.assign(closure, action.next, received);
                (self.settler.closure(self.agents, next), site.frame)
            }
            Party::Meeting { frame, left, right } => {
                let Frame { outer, operator, .. } = self.frames[frame];
                let moved =
                    deep(|| [left, right].map(|side| Some(self.after(side, Some(operator)))));
                (self.rebuild(operator, outer, moved), outer)
            }
            Party::Enabling { frame, .. } => {
                let Frame { outer, operator, .. } = self.frames[frame];
                let Agent::Sequence { rest, .. } = &self.agents[operator] else {
                    unreachable!("only a sequence accepts an exit")
                };
                let sequence = interpreter.sequence(rest.behaviour);
                let accepted = |variable| paired(sequence.accept, self.values, variable);
                let second = interpreter.assign(rest, sequence.second, accepted);
                (self.settler.closure(self.agents, second), outer)
            }
        };
        while let Some(Frame { outer, operator, is_right }) = frame.map(|id| self.frames[id])
            && Some(operator) != until
        {
            let moved = if is_right { [None, Some(agent)] } else { [Some(agent), None] };
            (agent, frame) = (self.rebuild(operator, outer, moved), outer);
        }
        agent
    }

    /// An operator, with new operands for those that moved.
    fn rebuild(
        &mut self,
        operator: AgentId,
        outer: Option<FrameId>,
        mut moved: [Option<AgentId>; 2],
    ) -> AgentId {
        let (id, mut agent) = (operator, self.agents[operator].clone());
        if let Agent::Parallel { operator, left, right, copies, .. } = &mut agent
            && let Some(side) = (0..2).find(|&side| copies[side] > 1 && moved[side].is_some())
        {
            // The copies that stay become part of the other operand.
            copies[side] -= 1;
            let ports = Ports::identity(&self.agents.interpreter.facts[*operator].gates);
            let copies = std::mem::replace(copies, [1, 1]);
            let others =
                Agent::Parallel { operator: *operator, ports, left: *left, right: *right, copies };
            moved[1 - side] = Some(self.settler.operator(self.agents, others));
            self.tell(Shift::Nested, id, outer, &[1 - side]);
            if let Some(lifted) = self.settler.lifted {
                self.tell(Shift::Lifted, id, outer, &[1 - side, lifted]);
            }
        }
        let operands = match &mut agent {
            Agent::Parallel { left, right, .. } => [Some(left), Some(right)],
            Agent::Sequence { first: body, .. } | Agent::Disable { body, .. } => [Some(body), None],
            Agent::Stop(_) | Agent::Leaf(_) => [None, None],
        };
        for (operand, moved) in operands.into_iter().flatten().zip(moved) {
            *operand = moved.unwrap_or_else(|| self.settled(*operand));
        }
        let rebuilt = self.settler.operator(self.agents, agent);
        if let Some(lifted) = self.settler.lifted {
            self.tell(Shift::Lifted, id, outer, &[lifted]);
        }
        rebuilt
    }

    /// Of the operand that these sides lead to, from an agent that is a parallel.
    fn tell(
        &mut self,
        shift: fn(Thread) -> Shift,
        agent: AgentId,
        outer: Option<FrameId>,
        sides: &[usize],
    ) {
        if let (Some(shifts), &Agent::Parallel { operator, .. }) =
            (&mut self.shifts, &self.agents[agent])
        {
            let mut thread = thread_in(outer, self.frames, self.agents);
            thread.extend(sides.iter().map(|&side| Operand { operator, is_right: side == 1 }));
            shifts.push(shift(thread));
        }
    }

    /// An operand that did not move needs settling only if its operator has just started.
    fn settled(&mut self, operand: AgentId) -> AgentId {
        match &self.agents[operand] {
            Agent::Leaf(closure) if !self.source.holds(operand) => {
                let closure = closure.clone();
                self.settler.closure(self.agents, closure)
            }
            _ => operand,
        }
    }
}
